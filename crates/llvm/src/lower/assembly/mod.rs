//! Inline assembly, as concurrent libraries write it for x86-64 and AArch64.
//!
//! `template` cuts the text into statements, `constraints` says where each operand is, `machine`
//! keeps the registers and the control flow, and a module for each processor has its instructions.
//!
//! Every access to memory is atomic, with an order that the usual mapping of C11 compiles to that
//! instruction or to a weaker one. So the model allows whatever the processor does, but for load
//! buffering, and for what an [`Assist`](bytecode::Assist) tells the `vm`. Without the clobber
//! `memory` the compiler may move other accesses across the statement, and its own are relaxed.

mod aarch64;
mod constraints;
mod hints;
mod machine;
mod registers;
mod sharing;
mod template;
mod x86;

pub(super) use hints::Barrier;

use super::value::widths;
use super::{Lowered, Lowering, Operands, processor, unsupported};
use crate::ir::{Assembly, Call, Label, Type};
use bytecode::{BlockId, Target, Terminator};
use constraints::{Constraint, Role};
use machine::Machine;
use registers::Slot;
use template::Statement;

/// What differs between the processors.
struct Dialect {
    /// The register that a constraint such as `{ax}` names.
    register: fn(&str) -> Option<Slot>,
    /// The condition that a constraint such as `{@ccz}` names.
    condition: fn(&mut Machine, &str) -> Option<bytecode::Operand>,
    /// `None` if the statement is not supported.
    lower: fn(&mut Machine, &Statement) -> Option<()>,
}

impl Lowering<'_> {
    pub(super) fn assembly(
        &mut self,
        code: &Assembly,
        call: &Call,
        ty: &Type,
    ) -> Lowered<Operands> {
        let Assembly { text, constraints, .. } = code;
        let quoted = || {
            let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
            let text = Vec::from_iter(lines).join("; ").replace("$$", "$").replace('\t', " ");
            format!("the inline assembly `{text}`")
        };
        let target = self.program.target;
        if processor::is_cpuid(&hints::statements(text, target)) && !ty.is_void() {
            return self.cpuid(constraints, call)?.map_or_else(|| unsupported(quoted()), Ok);
        }
        let operands = constraints::parse(constraints, call, ty);
        if let Some(barriers) = hints::barriers(text, target) {
            if barriers.iter().try_for_each(|it| it.emit(&mut self.out, self.program)).is_none() {
                return unsupported(quoted());
            }
            let unset = || unsupported(format!("{} with an output that nothing sets", quoted()));
            return self.pass_through(&operands)?.map_or_else(unset, Ok);
        }
        if code.is_intel {
            return unsupported(format!("{}, in Intel's syntax,", quoted()));
        }
        // It gets blocks of its own, so that none of it runs if some of it is refused.
        let (before, first) = (self.out.current(), self.out.block());
        self.out.enter(first);
        let results = self.instructions(code, &operands, call);
        let last = self.out.current();
        self.out.enter(before);
        match results? {
            Ok(results) => {
                self.out.end(Terminator::Jump(first));
                self.out.enter(last);
                Ok(results)
            }
            Err(part) if part.trim_matches('`') == text.trim() => unsupported(quoted()),
            Err(part) => unsupported(format!("{part} in {}", quoted())),
        }
    }

    /// The results, or the part that is not supported.
    fn instructions(
        &mut self,
        code: &Assembly,
        operands: &[Constraint],
        call: &Call,
    ) -> Lowered<Result<Operands, String>> {
        let dialect = match self.program.target {
            Target::X86_64 => &x86::DIALECT,
            Target::AArch64 => &aarch64::DIALECT,
        };
        let arguments = operands.iter().map(|it| it.argument.map(|it| self.value(it)).transpose());
        let arguments = arguments.collect::<Lowered<Vec<_>>>()?;
        let clobbers = || {
            code.constraints.split(',').filter_map(|it| it.strip_prefix("~{")?.strip_suffix('}'))
        };
        let orders = clobbers().any(|it| it == "memory");
        let statements = template::statements(&code.text, self.program.target);
        let mut machine = Machine::new(&mut self.out, self.program, orders);
        machine.sharing.writable.extend(clobbers().filter_map(dialect.register));
        let mut run = || {
            machine.bind(operands, &arguments, dialect)?;
            let exit = machine.run(&statements, dialect)?;
            Ok((machine.outputs(operands, &arguments, dialect)?, exit))
        };
        Ok(run().map(|(results, exit)| {
            self.exit = Some(exit).filter(|_| !call.exits.is_empty());
            results
        }))
    }

    /// The end of the block of an `asm goto`.
    pub(super) fn assembly_exit(&mut self, call: &Call) -> Option<Terminator> {
        let block = |label: &Label| BlockId(label.0 as u32);
        let (value, cases) = (self.exit.take()?, (1..).zip(call.exits.iter().map(block)).collect());
        Some(Terminator::Switch { value, cases, default: block(call.then.as_ref()?) })
    }

    /// The results of assembly that writes no operand: each keeps the value that it came in with.
    fn pass_through(&mut self, operands: &[Constraint]) -> Lowered<Option<Operands>> {
        let mut results = Vec::new();
        for (index, output) in operands.iter().enumerate().filter(|it| it.1.role == Role::Output) {
            let tied = operands.iter().find(|it| it.tie() == Some(index));
            match (output.argument, tied.and_then(|it| it.argument), output.ty) {
                (Some(_), None, _) => {}
                (Some(address), Some(input), _) => {
                    let address = self.scalar(address)?;
                    self.store(address, input, None)?;
                }
                (None, Some(input), Some(ty)) => {
                    let parts = self.parts(input)?;
                    results.extend(self.out.repack(&parts, &widths(ty)?));
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(results))
    }
}
