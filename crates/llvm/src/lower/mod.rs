//! Lowers a function to bytecode, instruction by instruction.
//!
//! A value becomes one operand for each scalar in it. Nothing is optimised here. An instruction
//! that cannot be lowered ends its block with `Terminator::Unsupported`.

mod arithmetic;
mod assembly;
mod atomic_library;
mod call;
mod cleanup;
mod complex;
mod emit;
mod float;
mod float_lanes;
mod integer;
mod intrinsic;
mod lanes;
mod lifetime;
mod loading;
mod memory;
mod processor;
mod unwind;
mod value;
mod variadic;
mod volatile;
mod wide;

pub use float::library_function;
pub use volatile::is_whole_and_volatile;

use crate::debug;
use crate::ir::{Body, Instruction, Label, LocalId, Operation, Tail, Type, Typed};
use crate::program::{Origin, Program, Unit};
use bytecode::{Block, BlockId, Function, FunctionId, Operand, Reg, Terminator};
use emit::Emitter;
use lifetime::{Lifetimes, Scoping};
use source::Site;

/// Why control does not get past an instruction.
enum Stop {
    /// What is not supported, as a phrase.
    Unsupported(String),
    Trap(&'static str),
}

impl Stop {
    fn terminator(self) -> Terminator {
        match self {
            Stop::Unsupported(what) => Terminator::Unsupported(format!("{what} is not supported")),
            Stop::Trap(what) => Terminator::Trap(what.into()),
        }
    }
}

type Lowered<T> = Result<T, Stop>;

/// The scalars of a value, in the order of their addresses.
type Operands = Vec<Operand>;

fn unsupported<T>(what: impl Into<String>) -> Lowered<T> {
    Err(Stop::Unsupported(what.into()))
}

pub fn lower(program: &Program, function: FunctionId) -> Function {
    lower_showing(program, function, false)
}

/// The same instructions, with sites in the library's functions too.
pub fn lower_with_sites(program: &Program, function: FunctionId) -> Function {
    lower_showing(program, function, true)
}

fn lower_showing(program: &Program, function: FunctionId, shows_library: bool) -> Function {
    let refusal = |what, site| {
        let block = Block { body: Vec::new(), end: Stop::Unsupported(what).terminator(), site };
        Function { parameters: 0, registers: 0, blocks: vec![block] }
    };
    let Some(&Some(Origin { unit, symbol })) = program.definitions.get(function.0 as usize) else {
        return refusal("a function without a body".into(), Site::NONE);
    };
    let unit = &program.units[unit];
    let start = unit.site(unit.module.symbol(symbol).offset);
    if unit.module.text.is_rust()
        && let Some(replacement) = crate::rust::replacement(&unit.module.symbol(symbol).name)
    {
        return replacement;
    }
    match unit.module.body(symbol) {
        Ok(body) => {
            let mut lowering = Lowering::new(program, unit, body, function == program.startup.main);
            lowering.hidden &= !shows_library;
            lowering.calls_thread_body =
                crate::rust::calls_thread_body(&unit.module.symbol(symbol).name);
            let function = lowering.function(start);
            if unit.module.text.tail.as_ref().is_some_and(Tail::has_failed) {
                return refusal("IR whose file can no longer be read".into(), start);
            }
            function
        }
        Err(error) => refusal(format!("this compiler's IR ({})", error.message), start),
    }
}

struct Lowering<'a> {
    program: &'a Program,
    unit: &'a Unit,
    body: &'a Body,
    out: Emitter,
    /// By local. Set at its definition, or to new registers at a use earlier in the text.
    values: Vec<Option<Operands>>,
    /// By local: the registers through which a `phi` gets its value. Predecessors write them and
    /// only the `phi` reads them, so all `phi`s of a block change at once, and no edge is split.
    inboxes: Vec<Option<Vec<Reg>>>,
    /// By block: the values that it hands to `phi`s.
    handovers: Vec<Vec<(LocalId, &'a Typed)>>,
    /// By local: it is loaded as bytes, not as a value.
    bytes: Vec<bool>,
    /// By local: another thread may learn its address. Empty unless `volatile` is atomic.
    escapes: Vec<bool>,
    lifetimes: Lifetimes<'a>,
    /// The buffer for variadic arguments.
    rest: Option<variadic::Buffer>,
    /// It comes from a library's header, so the line to show is its caller's.
    hidden: bool,
    /// It is a part of Rust's `std` that comes optimised.
    precompiled: bool,
    /// Whether the call just made has unwound, if it can.
    unwound: Option<Operand>,
    /// Which of its exits the `asm goto` just made has taken, from 1; or 0 for none.
    exit: Option<Operand>,
    way_out: Option<BlockId>,
    is_main: bool,
    /// A panic that leaves it ends a Rust thread.
    calls_thread_body: bool,
}

impl<'a> Lowering<'a> {
    fn new(program: &'a Program, unit: &'a Unit, body: &'a Body, is_main: bool) -> Self {
        let mut handovers = vec![Vec::new(); body.blocks.len()];
        for instruction in &body.instructions {
            if let (Operation::Phi(incoming), Some(phi)) =
                (&instruction.operation, instruction.result)
            {
                incoming.iter().for_each(|(value, from)| handovers[from.0].push((phi, value)));
            }
        }
        Lowering {
            program,
            unit,
            body,
            out: Emitter::new(body.blocks.len()),
            values: vec![None; body.locals.len()],
            inboxes: vec![None; body.locals.len()],
            handovers,
            bytes: loading::loaded_as_bytes(&unit.module, body),
            escapes: volatile::escapes(&unit.module, body),
            lifetimes: Lifetimes::new(&unit.module, body, is_main),
            rest: None,
            unwound: None,
            exit: None,
            way_out: None,
            is_main,
            calls_thread_body: false,
            precompiled: unit.module.text.is_rust()
                && debug::is_precompiled(&unit.module, body.subprogram),
            hidden: debug::is_library_code(&unit.module, body),
        }
    }

    fn set_site(&mut self, site: Site) {
        self.out.site = if self.hidden { Site::NONE } else { site };
    }

    fn function(mut self, start: Site) -> Function {
        self.set_site(start);
        let parameters = match self.parameters() {
            Ok(parameters) => parameters,
            Err(stop) => {
                let block = Block { body: Vec::new(), end: stop.terminator(), site: self.out.site };
                return Function { parameters: 0, registers: 0, blocks: vec![block] };
            }
        };
        let mut labels: Vec<usize> = (0..self.body.blocks.len()).collect();
        labels.sort_unstable_by_key(|&label| self.body.blocks[label].start);
        for label in labels {
            self.out.enter(BlockId(label as u32));
            let end = self.block(Label(label)).unwrap_or_else(Stop::terminator);
            self.out.end(end);
        }
        self.allocate_rest();
        self.close_way_out(self.is_main);
        let mut function = self.out.finish(parameters);
        if self.program.unwinding.is_some() {
            unwind::mark_returns(&mut function, self.way_out);
        }
        function
    }

    /// Gives the number of registers that they take.
    fn parameters(&mut self) -> Lowered<u32> {
        for parameter in &self.body.parameters {
            let registers = self.registers(&parameter.ty)?;
            self.values[parameter.local.0] =
                Some(registers.into_iter().map(Operand::Reg).collect());
        }
        let count = self.out.registers();
        self.body.parameters.iter().for_each(|parameter| self.copy_byval(parameter));
        Ok(count)
    }

    fn block(&mut self, label: Label) -> Lowered<Terminator> {
        for index in self.body.blocks[label.0].clone() {
            let instruction = &self.body.instructions[index];
            self.set_site(self.unit.site(instruction.offset));
            let end = match self.scope(label, index)? {
                Some(Scoping::Done) => None,
                Some(Scoping::Leaves(end)) => Some(end),
                None => match self.terminator(&instruction.operation)? {
                    None => self.instruction(instruction)?,
                    end => end,
                },
            };
            if let Some(end) = end {
                return self.hand_over(label).map(|()| end);
            }
        }
        unsupported("a block that does not end")
    }

    fn hand_over(&mut self, label: Label) -> Lowered<()> {
        for (phi, value) in std::mem::take(&mut self.handovers[label.0]) {
            let operands = self.value(value)?;
            let inbox = self.inbox(phi, &value.ty)?;
            self.out.assign(&inbox, &operands);
        }
        Ok(())
    }

    fn inbox(&mut self, phi: LocalId, ty: &Type) -> Lowered<Vec<Reg>> {
        let inbox = match self.inboxes[phi.0].take() {
            Some(inbox) => inbox,
            None => self.registers(ty)?,
        };
        Ok(self.inboxes[phi.0].insert(inbox).clone())
    }

    /// `None` for what is no terminator, or is also a call.
    fn terminator(&mut self, operation: &Operation) -> Lowered<Option<Terminator>> {
        let block = |label: &Label| BlockId(label.0 as u32);
        Ok(Some(match operation {
            Operation::Return(None) => Terminator::Return(Vec::new()),
            Operation::Return(Some(value)) => Terminator::Return(self.value(value)?),
            Operation::Jump(label) => Terminator::Jump(block(label)),
            Operation::Branch { condition, then, otherwise } => Terminator::Branch {
                condition: self.scalar(condition)?,
                then: block(then),
                otherwise: block(otherwise),
            },
            Operation::Switch { value, cases, default } => Terminator::Switch {
                value: self.scalar(value)?,
                cases: cases
                    .iter()
                    .filter_map(|(case, to)| Some((case.literal()?, block(to))))
                    .collect(),
                default: block(default),
            },
            Operation::IndirectBranch { address, targets } => {
                let case = |label: &Label| (self.body.block_address(*label).into(), block(label));
                let mut cases: Vec<(u128, BlockId)> = targets.iter().map(case).collect();
                cases.sort_unstable();
                cases.dedup();
                let default = self.out.trap("a computed goto to what is no label of this function");
                Terminator::Switch { value: self.scalar(address)?, cases, default }
            }
            Operation::Resume(landed) => self.resume(landed)?,
            Operation::Unreachable => return Err(Stop::Trap("unreachable code was reached")),
            _ => return Ok(None),
        }))
    }

    /// Gives a terminator if the instruction is a call that ends its block.
    fn instruction(&mut self, instruction: &Instruction) -> Lowered<Option<Terminator>> {
        let Instruction { operation, ty, result, .. } = instruction;
        let mut end = None;
        let operands = match (operation, *result) {
            _ if wide::is_deferred(operation, ty) => return Ok(None),
            (Operation::Phi(_), Some(phi)) => {
                let inbox = self.inbox(phi, ty)?;
                inbox.into_iter().map(|register| self.out.copy(Operand::Reg(register))).collect()
            }
            (Operation::Alloca { element, count, align }, _) => {
                vec![self.alloca(element, count.as_ref(), *align)?]
            }
            (Operation::Load { address, order, volatile, .. }, _) => {
                let how = self.loading(
                    instruction,
                    order.or(self.volatile_order(instruction)),
                    *volatile,
                );
                let address = self.scalar(address)?;
                self.load(address, ty, how)?
            }
            (Operation::Store { address, value, order, .. }, _) => {
                let address = self.scalar(address)?;
                let order = order.or(self.volatile_order(instruction));
                self.store(address, value, order).map(|()| Vec::new())?
            }
            (Operation::Rmw { op, address, operand, order }, _) => {
                vec![self.rmw(*op, address, operand, *order)?]
            }
            (Operation::CompareExchange(exchange), _) => self.compare_exchange(exchange)?,
            (Operation::Fence(order), _) => {
                order.iter().for_each(|order| self.out.fence(*order));
                Vec::new()
            }
            (Operation::VaArg(list), _) => self.va_arg(list, ty)?,
            (Operation::Call(call), _) => {
                let results = self.call(call, ty)?;
                end = self.assembly_exit(call).or_else(|| self.after_call(call.then, call.pad));
                results
            }
            (Operation::LandingPad(catches), _) => self.landing_pad(catches)?,
            _ => self.pure(operation, ty)?,
        };
        if let Some(result) = result {
            self.define(*result, ty, operands)?;
        }
        Ok(end)
    }
}
