//! Writing the library's bytecode.

use super::Native;
use crate::machine::{Flow, Machine};
use crate::{Action, Blocked, Reason};
use bytecode::{
    Binary, Builder, Call, Callee, Function, FunctionId, Instruction, Op, Operand, Reg, Terminator,
    Width,
};
use graph::Choice;
use std::cell::RefCell;

thread_local! {
    /// The natives that the function being built calls. A [`Builder`] has no room for them.
    static NATIVES: RefCell<Vec<Native>> = const { RefCell::new(Vec::new()) };
}

/// A slice of operands, from anything that converts to one.
macro_rules! operands {
    ($($operand:expr),*) => { &[$(bytecode::Operand::from($operand)),*] };
}
pub(super) use operands;

/// The first `N` parameters.
pub(super) fn parameters<const N: usize>() -> [Reg; N] {
    std::array::from_fn(|index| Reg(index as u32))
}

fn register(native: Native) -> FunctionId {
    NATIVES.with_borrow_mut(|natives| {
        natives.push(native);
        FunctionId(natives.len() as u32 - 1)
    })
}

/// A function and the natives that its direct calls name. Its result goes through `convert`.
pub(super) fn build(
    parameters: u32,
    emit: fn(&mut Builder),
    convert: Option<Native>,
) -> (Function, Vec<Native>) {
    let mut builder = Builder::new(parameters);
    emit(&mut builder);
    let status = builder.register();
    let mut function = builder.finish();
    if let Some(callee) = convert.map(register).map(Callee::Direct) {
        for block in &mut function.blocks {
            if let Terminator::Return(results) = &mut block.end {
                let arguments = std::mem::replace(results, vec![status.into()]);
                let call = Call { results: vec![status], callee, arguments, rest: None };
                block.body.push(Instruction { op: Op::Call(Box::new(call)), site: block.site });
            }
        }
    }
    (function, NATIVES.take())
}

/// What the library's bytecode needs beyond a [`Builder`].
pub(super) trait Emit {
    /// Calls a native function.
    fn native(&mut self, native: Native, arguments: &[Operand]) -> Reg;

    /// `left op right`, at 64 bits.
    fn op(&mut self, left: impl Into<Operand>, op: Binary, right: impl Into<Operand>) -> Reg;

    /// Calls a function of the program.
    fn call_back(&mut self, function: Reg, arguments: &[Operand]) -> Reg;

    /// Whether the thread runs stepwise. No word may then hold a count that only grows.
    fn is_stepwise(&mut self) -> Reg {
        self.native(|m| Ok(m.is_stepwise.into()), &[])
    }

    /// Blocks the thread, since the read just made has to give another value.
    fn park(&mut self) {
        self.native(|m| block(m, Reason::Parked, 1), &[]);
    }

    /// Blocks the thread, since a value that it read was out of date. The execution in which it
    /// was not covers this one, which adds only `reads` reads of one word.
    fn discard(&mut self, reads: u32) {
        self.native(
            |m| m.unsigned(0).and_then(|n| block(m, Reason::Redundant, n)),
            operands![reads],
        );
    }
}

impl Emit for Builder {
    fn call_back(&mut self, function: Reg, arguments: &[Operand]) -> Reg {
        let result = self.call_pointer(function, arguments);
        self.native(super::unwind::check_returned, &[]);
        result
    }

    fn native(&mut self, native: Native, arguments: &[Operand]) -> Reg {
        self.call(register(native), arguments)
    }

    fn op(&mut self, left: impl Into<Operand>, op: Binary, right: impl Into<Operand>) -> Reg {
        self.binary(op, Width::POINTER, left, right)
    }
}

/// Ends the thread, with nothing but `reads` reads to show for its last attempt.
pub(super) fn block(m: &mut Machine, reason: Reason, reads: u32) -> Flow<u128> {
    Err(m.stop(Action::Blocked(Blocked::new(reason, reads, reads))))
}

/// Comes before a read-modify-write that the real function does not make.
pub(super) fn keep_books(b: &mut Builder) {
    let note = |m: &mut Machine| {
        m.memory.bounded(graph::Bound::Bookkeeping);
        Ok(0)
    };
    b.native(note, &[]);
}

/// A number below `options`, which the engine picks.
pub(super) fn choose(m: &mut Machine, choice: Choice, options: u32) -> Flow<u128> {
    if options < 2 { Ok(0) } else { Err(m.stop(Action::Choose { choice, options })) }
}
