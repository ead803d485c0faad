//! Joins modules by symbol, and gives each function a number and each variable an address.

mod image;
mod startup;

pub use image::evaluate;

use crate::ir::{Linkage, Module, Operation, Symbol, SymbolKind, Typed, Value, Variable};
use crate::program::{Binding, Origin, Program, Unit};
use crate::{cpp, debug, lower, rust};
use bytecode::{Assist, FunctionId, Global, Startup, Storage, Target};
use graph::{Address, Area};
use rustc_hash::FxHashMap;
use source::Diagnostic;

/// Functions that programs declare weak, and that glibc always defines.
const ALWAYS_DEFINED: &[&str] =
    &["__pthread_unwind_next", "__cxa_thread_atexit_impl", "getrandom", "gettid"];

/// The least number of unused addresses on each side of a global.
const GAP: u64 = 4096;

/// How long a chain of aliases may be.
const ALIAS_LIMIT: usize = 64;

/// The bytes of all initial values, each up to its last that is not zero.
const IMAGES_LIMIT: usize = 256 << 20;

pub fn link(modules: Vec<Module>) -> Result<Program, Diagnostic> {
    link_with(modules, Linker::main)
}

/// A program whose `main` is left to whoever calls it.
pub fn link_library(modules: Vec<Module>) -> Result<Program, Diagnostic> {
    link_with(modules, |_| Ok(FunctionId(u32::MAX)))
}

fn link_with(
    modules: Vec<Module>,
    main: fn(&Linker) -> Result<FunctionId, Diagnostic>,
) -> Result<Program, Diagnostic> {
    let mut linker = Linker::new(modules)?;
    linker.choose()?;
    linker.place()?;
    linker.bind()?;
    linker.add_library();
    linker.program.unwinding = linker.unwinding();
    linker.add_assists();
    linker.initialize()?;
    linker.program.startup = linker.startup(main(&linker)?)?;
    Ok(linker.program)
}

struct Linker {
    program: Program,
    /// The variables and aliases of each unit, by symbol.
    variables: Vec<Vec<Option<Variable>>>,
    /// For each name that modules share, the symbol that stands for it.
    chosen: FxHashMap<Box<str>, Origin>,
    /// For each global of the program, its symbol.
    placed: Vec<Origin>,
}

fn common_target(modules: &[Module]) -> Result<Target, Diagnostic> {
    let mut stated = modules.iter().filter_map(|module| Some((&module.text.path, module.target?)));
    let Some((first, target)) = stated.next() else { return Ok(Target::X86_64) };
    match stated.find(|(_, other)| *other != target) {
        Some((path, _)) => {
            Err(Diagnostic::at(path, 0, format!("it is for another processor than {first}")))
        }
        None => Ok(target),
    }
}

fn variables(module: &Module) -> Result<Vec<Option<Variable>>, Diagnostic> {
    let parse = |id| (module.symbol(id).kind != SymbolKind::Function).then(|| module.variable(id));
    let parsed: Result<_, _> = module.symbol_ids().map(|id| parse(id).transpose()).collect();
    parsed.map_err(|error| module.text.diagnose(&error))
}

impl Linker {
    fn new(modules: Vec<Module>) -> Result<Linker, Diagnostic> {
        let target = common_target(&modules)?;
        let variables = modules.iter().map(variables).collect::<Result<_, _>>()?;
        let mut next = 0;
        let units = modules.into_iter().map(|module| {
            let base = next;
            next += module.text.size() as u32;
            Unit { bindings: vec![Binding::Reserved; module.symbols.len()], module, base }
        });
        let program = Program {
            unwinding: None,
            target,
            units: units.collect(),
            symbols: Vec::new(),
            definitions: Vec::new(),
            library: FxHashMap::default(),
            globals: Vec::new(),
            descriptions: Vec::new(),
            homes: Vec::new(),
            downgrades: Default::default(),
            has_expected_locks: Default::default(),
            has_expected_threads: Default::default(),
            startup: Startup { constructors: vec![], main: FunctionId(0), destructors: vec![] },
        };
        Ok(Linker { program, variables, chosen: FxHashMap::default(), placed: Vec::new() })
    }

    fn module(&self, origin: Origin) -> &Module {
        &self.program.units[origin.unit].module
    }

    fn symbol(&self, origin: Origin) -> &Symbol {
        self.module(origin).symbol(origin.symbol)
    }

    fn variable(&self, origin: Origin) -> Option<&Variable> {
        self.variables[origin.unit][origin.symbol.0].as_ref()
    }

    fn binding(&self, origin: Origin) -> Binding {
        self.program.units[origin.unit].bindings[origin.symbol.0]
    }

    fn set_binding(&mut self, origin: Origin, binding: Binding) {
        self.program.units[origin.unit].bindings[origin.symbol.0] = binding;
    }

    fn all(&self) -> Vec<Origin> {
        let units = self.program.units.iter().enumerate();
        units
            .flat_map(|(unit, it)| {
                it.module.symbol_ids().map(move |symbol| Origin { unit, symbol })
            })
            .collect()
    }

    /// The symbols that are part of the program, and not LLVM's own.
    fn ordinary(&self) -> Vec<Origin> {
        let mut all = self.all();
        all.retain(|&origin| !self.symbol(origin).name.starts_with("llvm."));
        all
    }

    /// An error at the definition of a symbol.
    fn error(&self, origin: Origin, message: impl Into<String>) -> Diagnostic {
        let debug = self.variable(origin).and_then(|variable| variable.debug);
        let location = debug::locate_symbol(self.module(origin), origin.symbol, debug);
        Diagnostic { location: Some(location), ..Diagnostic::new(message) }
    }

    fn choose(&mut self) -> Result<(), Diagnostic> {
        let strength = |linker: &Linker, origin| {
            let linkage = linker.symbol(origin).linkage;
            let common = linker.variable(origin).filter(|_| linkage == Linkage::Common);
            (linkage, common.map(|variable| variable.ty.size()))
        };
        for origin in self.ordinary() {
            let symbol = self.symbol(origin);
            let name = symbol.link_name();
            let rival = self.chosen.get(name).copied();
            match (symbol.linkage, rival) {
                (Linkage::Internal, _) => {}
                (Linkage::Appending, _) => {
                    return Err(self.error(origin, "`appending` linkage is not supported"));
                }
                (Linkage::Strong, Some(rival)) if self.symbol(rival).linkage == Linkage::Strong => {
                    let first = self.error(rival, "").location.map(|place| place.to_string());
                    let first = first.unwrap_or_default();
                    return Err(self.error(
                        origin,
                        format!("`{}` is defined twice: also at {first}", debug::readable(name)),
                    ));
                }
                (_, Some(rival)) if strength(self, rival) >= strength(self, origin) => {}
                _ => _ = self.chosen.insert(name.into(), origin),
            }
        }
        Ok(())
    }

    /// The symbol that stands for a symbol in the program.
    fn resolve(&self, origin: Origin) -> Origin {
        let symbol = self.symbol(origin);
        let shared =
            self.chosen.get(symbol.link_name()).filter(|_| symbol.linkage != Linkage::Internal);
        shared.copied().unwrap_or(origin)
    }

    fn place(&mut self) -> Result<(), Diagnostic> {
        for origin in self.ordinary() {
            let symbol = self.symbol(origin);
            let binding = match symbol.kind {
                _ if self.resolve(origin) != origin => continue,
                _ if symbol.linkage == Linkage::WeakDeclaration
                    && !ALWAYS_DEFINED.contains(&symbol.link_name()) =>
                {
                    Binding::Data(Address(0))
                }
                SymbolKind::Alias => continue,
                SymbolKind::Variable => self.add_global(origin)?,
                SymbolKind::Function => {
                    let definition = symbol.is_defined().then_some(origin);
                    Binding::Function(self.add_function(symbol.link_name().into(), definition))
                }
            };
            self.set_binding(origin, binding);
        }
        Ok(())
    }

    fn is_rust(&self, definition: Option<Origin>) -> bool {
        definition.is_some_and(|origin| self.module(origin).text.is_rust())
    }

    fn add_function(&mut self, name: String, definition: Option<Origin>) -> FunctionId {
        let name = if definition.is_some() { name } else { cpp::demangle(&name).unwrap_or(name) };
        let name = rust::demangle(&name).filter(|_| self.is_rust(definition)).unwrap_or(name);
        self.program.symbols.push(bytecode::Symbol { name, defined: definition.is_some() });
        self.program.definitions.push(definition);
        FunctionId(self.program.symbols.len() as u32 - 1)
    }

    fn add_global(&mut self, origin: Origin) -> Result<Binding, Diagnostic> {
        let Some(variable) = self.variable(origin) else { return Ok(Binding::Reserved) };
        let (storage, size) = match variable {
            Variable { value: None, .. } => (Storage::External, variable.ty.size().max(8)),
            Variable { thread_local: true, .. } => (Storage::ThreadLocal, variable.ty.size()),
            Variable { constant: true, .. } => (Storage::Constant, variable.ty.size()),
            _ => (Storage::Variable, variable.ty.size()),
        };
        let symbol = self.symbol(origin).link_name();
        let missing = variable.value.is_none().then(|| cpp::demangle(symbol)).flatten();
        let name = missing.unwrap_or_else(|| symbol.to_owned());
        let (start, last) = (Area::Global.base().0, self.program.globals.last());
        let free = last.map_or(start, |last| last.address.0 + last.size);
        let address = Address((free + GAP).next_multiple_of(variable.align.max(64)));
        if address.0 + size + GAP > start + Area::SIZE {
            let limit = Area::SIZE >> 30;
            let message = format!("`{name}` is too large: all globals must fit in {limit} GiB");
            return Err(self.error(origin, message));
        }
        self.program.descriptions.push(variable.debug.map(|node| (origin.unit, node)));
        self.program.globals.push(Global { name, address, size, storage, initial: Vec::new() });
        self.program.homes.push(origin.unit);
        self.placed.push(origin);
        Ok(match storage {
            Storage::ThreadLocal => Binding::ThreadLocal(address),
            _ => Binding::Data(address),
        })
    }

    fn bind(&mut self) -> Result<(), Diagnostic> {
        for origin in self.ordinary() {
            let binding = self.follow_aliases(origin).ok_or_else(|| {
                self.error(origin, "this alias does not lead to a function or a variable")
            })?;
            self.set_binding(origin, binding);
        }
        Ok(())
    }

    fn follow_aliases(&self, mut origin: Origin) -> Option<Binding> {
        let mut offset = 0u64;
        for _ in 0..ALIAS_LIMIT {
            origin = self.resolve(origin);
            if self.symbol(origin).kind != SymbolKind::Alias {
                return match self.binding(origin) {
                    Binding::Data(address) => Some(Binding::Data(address.offset(offset))),
                    Binding::Reserved => None,
                    binding => (offset == 0).then_some(binding),
                };
            }
            let mut value: &Typed = self.variable(origin)?.value.as_ref()?.uncast();
            while let Value::Expression(operation) = &value.value {
                let Operation::Address { base, constant, scaled } = &**operation else {
                    return None;
                };
                offset = scaled.is_empty().then_some(offset.wrapping_add(*constant))?;
                value = base.uncast();
            }
            let Value::Symbol(symbol) = value.value else { return None };
            origin.symbol = symbol;
        }
        None
    }

    fn function_named(&self, name: &str) -> Option<FunctionId> {
        match self.binding(*self.chosen.get(name)?) {
            Binding::Function(function) => Some(function),
            _ => None,
        }
    }

    fn unwinding(&mut self) -> Option<crate::program::Unwinding> {
        let raise = self.function_named("_Unwind_RaiseException")?;
        let [land, catches] = ["__weakmem_land", "__weakmem_catches"].map(|name| {
            self.function_named(name).unwrap_or_else(|| self.add_function(name.into(), None))
        });
        let uncaught = self.function_named("__weakmem_uncaught");
        let ends_thread = self.function_named("__weakmem_thread_unwinds");
        Some(crate::program::Unwinding { raise, land, catches, uncaught, ends_thread })
    }

    fn add_library(&mut self) {
        // `dlsym` gives its address.
        if self.function_named("dlsym").is_some() && self.function_named("getrandom").is_none() {
            self.add_function("getrandom".into(), None);
        }
        if self.program.units.iter().any(|unit| unit.module.text.is_rust()) {
            for name in bytecode::Summary::ALL.iter().map(|it| it.name()) {
                let function = self.add_function(name.into(), None);
                self.program.library.insert(name.into(), function);
            }
        }
        for origin in self.all() {
            let Some(name) = lower::library_function(&self.symbol(origin).name) else { continue };
            if self.program.library.contains_key(&name) {
                continue;
            }
            let function = match self.chosen.get(&*name).map(|&origin| self.binding(origin)) {
                Some(Binding::Function(function)) => function,
                _ => self.add_function(name.clone(), None),
            };
            self.program.library.insert(name, function);
        }
    }

    fn add_assists(&mut self) {
        // Nearly all Rust has some assembly that is empty. Only its barriers for Arm need an assist.
        let has_assembly = |unit: &Unit| {
            let text = &unit.module.text;
            let has = |word: &str| memchr::memmem::find(text.content.as_bytes(), word.as_bytes());
            let mut words = ["dmb", "dsb", "DMB", "DSB"].into_iter();
            (!text.is_rust() && has(" asm ").is_some()) || words.any(|it| has(it).is_some())
        };
        if self.program.units.iter().any(has_assembly) {
            for name in Assist::ALL.map(Assist::name) {
                let function = self.add_function(name.into(), None);
                self.program.library.insert(name.into(), function);
            }
        }
    }

    fn initialize(&mut self) -> Result<(), Diagnostic> {
        let mut bytes = 0;
        for (index, &origin) in self.placed.iter().enumerate() {
            let Some(value) = self.variable(origin).and_then(|it| it.value.as_ref()) else {
                continue;
            };
            let image = image::image(&self.program.units[origin.unit], value).map_err(|cause| {
                let name = self.symbol(origin).link_name();
                self.error(origin, format!("cannot initialise `{name}`: {cause}"))
            })?;
            bytes += image.len();
            if bytes > IMAGES_LIMIT {
                let message = format!(
                    "the initial values of all globals take more than {} MiB",
                    IMAGES_LIMIT >> 20
                );
                return Err(self.error(origin, message));
            }
            self.program.globals[index].initial = image;
        }
        Ok(())
    }
}
