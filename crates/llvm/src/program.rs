//! The linked program.
//!
//! A [`Site`] is the place of an instruction in the texts of all modules, laid end to end. So
//! sites need no table, and do not depend on the order in which functions are lowered.

use crate::cpp::RUNTIME_PATH;
use crate::ir::{Body, Module, Node, Offset, SymbolId, Text};
use crate::{debug, lower};
use bytecode::{
    DebugInfo, Frontend, Function, FunctionId, Global, Object, Startup, Symbol, Target, Treatment,
    Volatile,
};
use graph::Address;
use rustc_hash::FxHashMap;
use source::{Location, Site};

/// What a module's symbol stands for in the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Function(FunctionId),
    /// A variable, or null for a weak symbol that nothing defines.
    Data(Address),
    /// A thread-local, by its image.
    ThreadLocal(Address),
    /// An intrinsic, or a list for the linker.
    Reserved,
}

/// A module within the program.
pub struct Unit {
    pub module: Module,
    /// By [`SymbolId`].
    pub bindings: Vec<Binding>,
    /// The site of its first byte.
    pub base: u32,
}

impl Unit {
    pub fn site(&self, offset: Offset) -> Site {
        Site(self.base + offset)
    }
}

/// A symbol of one of the units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    pub unit: usize,
    pub symbol: SymbolId,
}

/// The functions that unwinding calls.
#[derive(Clone, Copy)]
pub struct Unwinding {
    pub raise: FunctionId,
    /// Gives the exception that is in flight.
    pub land: FunctionId,
    /// Whether a type in `catch` fits an exception.
    pub catches: FunctionId,
    /// Is told of an exception that leaves `main`.
    pub uncaught: Option<FunctionId>,
    /// Is told that a Rust panic leaves the closure of a thread.
    pub ends_thread: Option<FunctionId>,
}

pub struct Program {
    /// `None` if nothing can raise an exception.
    pub unwinding: Option<Unwinding>,
    pub target: Target,
    pub units: Vec<Unit>,
    pub symbols: Vec<Symbol>,
    /// For each of `symbols`, its definition.
    pub definitions: Vec<Option<Origin>>,
    /// The libm functions that intrinsics stand for, and the routines of summaries and of assembly.
    pub library: FxHashMap<String, FunctionId>,
    pub globals: Vec<Global>,
    /// For each of `globals`, its unit and its `DIGlobalVariableExpression` there.
    pub descriptions: Vec<Option<(usize, Node)>>,
    /// For each of `globals`, the unit that defines it.
    pub homes: Vec<usize>,
    pub startup: Startup,
    /// Whether the code of Rust's locks, and of its threads, is as their summaries expect.
    pub has_expected_locks: std::sync::OnceLock<bool>,
    pub has_expected_threads: std::sync::OnceLock<bool>,
    /// Whether it can turn the write guard of a Rust lock into a read guard.
    pub downgrades: std::sync::OnceLock<bool>,
}

/// A place within a function.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub unit: &'a Unit,
    pub function: SymbolId,
    /// `None` if it cannot be parsed.
    pub body: Option<&'a Body>,
    pub offset: Offset,
}

impl Program {
    pub fn place(&self, site: Site) -> Option<Place<'_>> {
        let unit = &self.units[self.units.partition_point(|unit| unit.base <= site.0) - 1];
        let offset = site.0 - unit.base;
        if offset as usize >= unit.module.text.content.len() {
            return None;
        }
        let after = unit.module.symbols.partition_point(|symbol| symbol.offset <= offset);
        let function = SymbolId(after.checked_sub(1)?);
        Some(Place { unit, function, body: unit.module.body(function).ok(), offset })
    }

    /// The text of the module that defines a global.
    fn home(&self, global: Address) -> Option<&Text> {
        let index = self.globals.binary_search_by_key(&global, |it| it.address).ok()?;
        Some(&self.units[self.homes[index]].module.text)
    }

    /// The index of the global that holds an address, or that the address has just overrun.
    pub fn global_at(&self, address: Address) -> Option<usize> {
        self.globals.partition_point(|global| global.address <= address).checked_sub(1)
    }
}

impl Frontend for Program {
    fn target(&self) -> Target {
        self.target
    }

    fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    fn globals(&self) -> &[Global] {
        &self.globals
    }

    fn startup(&self) -> &Startup {
        &self.startup
    }

    fn lower(&self, function: FunctionId) -> Function {
        lower::lower(self, function)
    }

    fn debug_info(&self) -> Option<&dyn DebugInfo> {
        let has_library = |unit: &Unit| {
            unit.module.text.is_rust() || crate::cpp::is_source(unit.module.text.path.as_ref())
        };
        self.units.iter().any(has_library).then_some(self)
    }

    fn authorship(&self) -> Option<&dyn bytecode::Authorship> {
        Some(self)
    }

    fn routine(&self, routine: bytecode::Summary) -> Option<FunctionId> {
        self.library.get(routine.name()).copied()
    }

    fn summarise(&self, function: FunctionId) -> Option<Function> {
        let Origin { unit, .. } = (*self.definitions.get(function.0 as usize)?)?;
        self.units[unit].module.text.is_rust().then(|| crate::rust::summary(self, function))?
    }

    fn treatment(&self, function: FunctionId) -> Treatment {
        crate::rust::treatment(self, function).unwrap_or(Treatment::Full)
    }

    fn is_never_cleared(&self, global: Address) -> bool {
        self.home(global).is_some_and(|text| text.is_rust() || text.path.starts_with(RUNTIME_PATH))
    }

    fn is_library_state(&self, global: &Global) -> bool {
        crate::rust::is_library_state(&global.name)
    }

    fn volatile(&self) -> Volatile {
        self.units.first().map_or(Volatile::Plain, |unit| unit.module.text.volatile)
    }

    fn is_volatile(&self, site: Site) -> bool {
        let place = self.place(site).filter(|it| !it.unit.module.text.is_rust());
        let Some(Place { body: Some(body), offset, .. }) = place else { return false };
        body.index_at(offset).is_some_and(|it| lower::is_whole_and_volatile(&body.instructions[it]))
    }

    fn locate(&self, site: Site) -> Option<Location> {
        debug::locate(self.place(site)?)
    }

    fn name(&self, object: Object, offset: u64, size: u64) -> Option<String> {
        debug::name(self, object, offset, size)
    }
}
