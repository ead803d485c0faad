//! The harness answers for what it adds, and passes all else on to the library.

use super::{FLAG_BYTES, Harness};
use bytecode::{
    Assist, Call, Callee, Frontend, Function, FunctionId, Global, Instruction, Layer, Op, Operand,
    Startup, Symbol, Target,
};
use graph::Address;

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
}

impl Layer for Harness {
    fn below(&self) -> &dyn Frontend {
        &*self.library
    }

    fn body(&self, function: FunctionId, lower: &dyn Fn(FunctionId) -> Function) -> Function {
        self.bodies.get(&function).cloned().unwrap_or_else(|| self.watched(lower(function)))
    }

    fn original(&self, function: FunctionId) -> Option<FunctionId> {
        (function < self.thread_state && !self.bodies.contains_key(&function)).then_some(function)
    }

    fn all_symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    fn all_globals(&self) -> &[Global] {
        &self.globals
    }

    fn start(&self) -> &Startup {
        &self.startup
    }

    fn own_name(&self, global: Address, offset: u64) -> Option<String> {
        match global.0.wrapping_add(offset).checked_sub(self.flags.0) {
            _ if global < self.result || global > self.flags => None,
            Some(offset) => Some(format!("returned[{}]", offset / FLAG_BYTES + 1)),
            None => Some("result".into()),
        }
    }
}
