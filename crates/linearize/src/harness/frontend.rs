//! The harness answers for what it adds, and passes all else on to the library.

use super::{FLAG_BYTES, Harness};
use bytecode::{
    Activation, Assist, Call, Callee, DebugInfo, Frontend, Function, FunctionId, Global,
    Instruction, Object, Op, Operand, Part, Startup, Summary, Symbol, Target, Treatment, TypeId,
    Typed, Volatile,
};
use graph::Address;
use source::{Location, Site};

/// The functions that tell one thread from another, and so one call from an earlier one of its thread.
const THREAD_STATE: [&str; 6] = [
    "pthread_self",
    "thrd_current",
    "pthread_getspecific",
    "tss_get",
    "gettid",
    Assist::ThreadPointer.name(),
];

/// Parts of the symbols of thread-locals by which no call can tell what its thread did before: the
/// seed of Rust's hash tables, and the arguments of C++'s `call_once`.
const SCRATCH: [&str; 3] = ["11RandomState3new4KEYS", "St15__once_callable", "St11__once_call"];

impl Harness {
    fn is_own(&self, function: FunctionId) -> bool {
        function >= self.thread_state || self.bodies.contains_key(&function)
    }

    fn own_name(&self, global: Address, offset: u64) -> Option<String> {
        match global.0.wrapping_add(offset).checked_sub(self.flags.0) {
            _ if global < self.result || global > self.flags => None,
            Some(offset) => Some(format!("returned[{}]", offset / FLAG_BYTES + 1)),
            None => Some("result".into()),
        }
    }

    fn uses_thread_state(&self, op: &Op) -> bool {
        if let Op::ThreadLocal { image, .. } = op {
            let global = self.globals.iter().find(|it| it.address == *image);
            return !global.is_some_and(|it| SCRATCH.iter().any(|part| it.name.contains(part)));
        }
        let Op::Call(call) = op else { return false };
        let Callee::Direct(callee) = call.callee else { return false };
        let gettid = if self.target() == Target::X86_64 { 186 } else { 178 };
        match &*self.symbols[callee.0 as usize].name {
            // A number that is no constant here may be that of `gettid`.
            name if name == "syscall" || name == Assist::SystemCall.name() => {
                !matches!(call.arguments.first(), Some(Operand::Const(it)) if *it != gettid)
            }
            name => THREAD_STATE.contains(&name),
        }
    }

    /// Makes a function of the library tell when it uses state of its thread.
    fn watched(&self, mut function: Function) -> Function {
        let callee = Callee::Direct(self.thread_state);
        for block in &mut function.blocks {
            if let Some(at) = block.body.iter().position(|it| self.uses_thread_state(&it.op)) {
                let call = Call { results: Vec::new(), callee, arguments: Vec::new(), rest: None };
                let (op, site) = (Op::Call(Box::new(call)), block.body[at].site);
                block.body.insert(at, Instruction { op, site });
            }
        }
        function
    }

    fn debug(&self) -> &dyn DebugInfo {
        self.library.debug_info().expect("the harness has it only if the library has")
    }
}

impl Frontend for Harness {
    fn target(&self) -> Target {
        self.library.target()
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
        let own = self.bodies.get(&function).cloned();
        own.unwrap_or_else(|| self.watched(self.library.lower(function)))
    }

    fn summarise(&self, function: FunctionId) -> Option<Function> {
        if self.is_own(function) { None } else { self.library.summarise(function) }
    }

    fn treatment(&self, function: FunctionId) -> Treatment {
        if self.is_own(function) { Treatment::Full } else { self.library.treatment(function) }
    }

    fn routine(&self, routine: Summary) -> Option<FunctionId> {
        self.library.routine(routine)
    }

    fn volatile(&self) -> Volatile {
        self.library.volatile()
    }

    fn is_volatile(&self, site: Site) -> bool {
        self.library.is_volatile(site)
    }

    fn locate(&self, site: Site) -> Option<Location> {
        self.library.locate(site)
    }

    fn name(&self, object: Object, offset: u64, size: u64) -> Option<String> {
        let own =
            if let Object::Global(global) = object { self.own_name(global, offset) } else { None };
        own.or_else(|| self.library.name(object, offset, size))
    }

    fn debug_info(&self) -> Option<&dyn DebugInfo> {
        self.library.debug_info().map(|_| self as &dyn DebugInfo)
    }

    fn is_never_cleared(&self, global: Address) -> bool {
        self.library.is_never_cleared(global)
    }

    fn is_library_state(&self, global: &Global) -> bool {
        self.library.is_library_state(global)
    }
}

impl DebugInfo for Harness {
    fn lower_with_sites(&self, function: FunctionId) -> Function {
        let own = self.bodies.get(&function).cloned();
        own.unwrap_or_else(|| self.watched(self.debug().lower_with_sites(function)))
    }

    fn site_of(&self, function: FunctionId) -> Option<Site> {
        if self.is_own(function) { None } else { self.debug().site_of(function) }
    }

    fn activations(&self, site: Site) -> Vec<Activation> {
        self.debug().activations(site)
    }

    fn allocated(&self, stack: &[Site], size: u64) -> Option<Typed> {
        self.debug().allocated(stack, size)
    }

    fn pointed_to(&self, ty: TypeId, size: u64) -> Option<Typed> {
        self.debug().pointed_to(ty, size)
    }

    fn type_name(&self, ty: TypeId) -> String {
        self.debug().type_name(ty)
    }

    fn part(&self, object: Typed, offset: u64, size: u64) -> Option<Part> {
        let own =
            if let Typed::Global(global) = object { self.own_name(global, offset) } else { None };
        let own = own.map(|path| Part { path, ..Part::default() });
        own.or_else(|| self.debug().part(object, offset, size))
    }

    fn enumerator(&self, ty: TypeId, value: u128, size: u64) -> Option<String> {
        self.debug().enumerator(ty, value, size)
    }

    fn within_package<'f>(&self, file: &'f str) -> &'f str {
        self.debug().within_package(file)
    }

    fn readable(&self, symbol: &str) -> String {
        self.debug().readable(symbol)
    }
}
