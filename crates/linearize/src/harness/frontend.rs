//! The harness answers for what it adds, and passes all else on to the library.

use super::{FLAG_BYTES, Harness};
use bytecode::{
    Block, Call, Callee, Frontend, Function, FunctionId, Global, Instruction, Layer, Op, Startup,
    Symbol,
};
use graph::Address;

/// Parts of the symbols of thread-locals by which no call can tell what its thread did before: the
/// seed of Rust's hash tables, and the arguments of C++'s `call_once`.
const SCRATCH: [&str; 3] = ["11RandomState3new4KEYS", "St15__once_callable", "St11__once_call"];

impl Harness {
    fn uses_thread_state(&self, op: &Op) -> bool {
        let Op::ThreadLocal { image, .. } = op else { return false };
        let global = self.globals.iter().find(|it| it.address == *image);
        !global.is_some_and(|it| SCRATCH.iter().any(|part| it.name.contains(part)))
    }

    /// Makes a function of the library tell when it uses a thread-local. The `vm`'s own tell of the rest.
    fn watched(&self, mut function: Function) -> Function {
        for block in &mut function.blocks {
            if let Some(at) = block.body.iter().position(|it| self.uses_thread_state(&it.op)) {
                call_before(block, at, self.thread_state);
            }
        }
        function
    }
}

/// Puts a call with no arguments before an instruction.
pub fn call_before(block: &mut Block, at: usize, function: FunctionId) {
    let callee = Callee::Direct(function);
    let call = Call { results: Vec::new(), callee, arguments: Vec::new(), rest: None };
    let site = block.body.get(at).map_or(block.site, |it| it.site);
    block.body.insert(at, Instruction { op: Op::Call(Box::new(call)), site });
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
