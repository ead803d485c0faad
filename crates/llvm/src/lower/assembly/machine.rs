//! What the processors have in common: flags, accesses, labels and jumps.

use super::constraints::Place;
use super::registers::{CARRY, OVERFLOW, Registers, SIGN, Slot, ZERO_FLAG};
use super::sharing::{Mistake, Picker, Sharing};
use super::template::{self, Label, Statement};
use super::{Dialect, hints};
use crate::lower::emit::{BIT, Emitter, ZERO};
use crate::program::Program;
use bytecode::{
    Assist, Binary, BlockId, Call, Callee, CompareExchange, Loading, Op, Operand, Reg, Rmw,
    Terminator, Width,
};
use graph::Order;

/// What a conditional instruction tests, as x86 names it.
#[derive(Clone, Copy)]
pub enum Test {
    Flag(Slot),
    BelowOrEqual,
    Less,
    LessOrEqual,
}

/// The names of a test, those of its negation, and the test.
pub type Conditions = &'static [(&'static [&'static str], &'static [&'static str], Test)];

pub struct Machine<'a> {
    pub out: &'a mut Emitter,
    program: &'a Program,
    pub registers: Registers,
    /// By operand, with who picks its register if an output may have that too.
    pub places: Vec<(Place, Option<Picker>)>,
    pub sharing: Sharing,
    /// The compiler keeps other accesses on their side of it.
    pub orders: bool,
    /// Those that something may jump to, each with the number of its statement and, if it is
    /// an entry, its block.
    labels: Vec<(String, usize, Option<BlockId>)>,
    /// The number of the statement in hand.
    position: usize,
    /// Where an `asm goto` notes its exit, and goes on.
    exit: (Reg, BlockId),
    /// The operand, the width and the order of the last exclusive load.
    pub reservation: Option<(String, Width, Order)>,
}

impl<'a> Machine<'a> {
    pub fn new(out: &'a mut Emitter, program: &'a Program, orders: bool) -> Self {
        Machine {
            registers: Registers::new(out),
            exit: (out.register(), out.block()),
            out,
            program,
            places: Vec::new(),
            sharing: Sharing::default(),
            orders,
            labels: Vec::new(),
            position: 0,
            reservation: None,
        }
    }

    /// Gives the number of the exit taken, or 0; or else the part that is not supported.
    pub fn run(&mut self, statements: &[Statement], dialect: &Dialect) -> Result<Operand, String> {
        let operands = || statements.iter().flat_map(|it| &it.operands);
        for (position, statement) in statements.iter().enumerate() {
            for Label { name, is_entry } in &statement.labels {
                if operands().any(|it| it == name || it.strip_suffix(['b', 'f']) == Some(name)) {
                    self.labels.push((name.clone(), position, is_entry.then(|| self.out.block())));
                }
            }
        }
        self.out.emit(Op::Move { dst: self.exit.0, src: ZERO });
        for (position, statement) in statements.iter().enumerate() {
            self.position = position;
            let here = self.labels.iter().filter(|it| it.1 == position).filter_map(|it| it.2);
            Vec::from_iter(here).into_iter().for_each(|block| self.fall_into(block));
            let text = statement.text();
            let lowered = match hints::barriers(&text, self.program.target) {
                Some(barriers) => {
                    barriers.iter().try_for_each(|it| it.emit(self.out, self.program))
                }
                None => (dialect.lower)(self, statement),
            };
            let why = match (lowered, self.sharing.mistake) {
                (Some(()), None) => continue,
                (None, _) => "",
                (_, Some(Mistake::LateUse)) => ", after a write to an output that lacks `&`,",
                (_, Some(Mistake::StrayWrite)) => {
                    ", which writes a register that is no output and no clobber,"
                }
            };
            return Err(format!("`{}`{why}", text.replace("$$", "$")));
        }
        if self.places.iter().any(|it| matches!(it.0, Place::Exit(_))) {
            self.fall_into(self.exit.1);
        }
        Ok(self.exit.0.into())
    }

    fn fall_into(&mut self, block: BlockId) {
        self.registers.save(self.out);
        self.out.end(Terminator::Jump(block));
        self.out.enter(block);
        self.registers.restore(self.out);
    }

    /// Jumps to a label unless the condition is 0.
    pub fn jump_if(&mut self, condition: Operand, target: &str) -> Option<()> {
        let (taken, otherwise) = (self.out.block(), self.out.block());
        self.out.end(Terminator::Branch { condition, then: taken, otherwise });
        self.out.enter(taken);
        let to = if let Some((index, _)) = template::reference(target) {
            let &(Place::Exit(number), _) = self.places.get(index)? else { return None };
            self.out.emit(Op::Move { dst: self.exit.0, src: number.into() });
            self.exit.1
        } else {
            let (position, block) = self.label(target)?;
            if position < self.position {
                self.sharing.repeat_from(position);
            }
            block
        };
        self.registers.save(self.out);
        self.out.end(Terminator::Jump(to));
        self.out.enter(otherwise);
        Some(())
    }

    /// The number of the statement that a jump leads to, and its block.
    fn label(&self, target: &str) -> Option<(usize, BlockId)> {
        let is_numeric = |name: &&str| name.parse::<u32>().is_ok();
        let named = |name| self.labels.iter().filter(move |it: &&(String, _, _)| it.0 == name);
        let &(_, position, block) = if let Some(name) = target.strip_suffix('b').filter(is_numeric)
        {
            named(name).rfind(|it| it.1 <= self.position)?
        } else if let Some(name) = target.strip_suffix('f').filter(is_numeric) {
            named(name).find(|it| it.1 > self.position)?
        } else {
            named(target).find(|_| !is_numeric(&target))?
        };
        Some((position, block?))
    }

    pub fn trap(&mut self) {
        self.out.end(Terminator::Trap("an instruction that traps was reached".into()));
        let rest = self.out.block();
        self.out.enter(rest);
    }

    /// The place and the modifier of `$0` or `${0:w}`.
    pub fn operand(&mut self, text: &str) -> Option<(Place, Option<char>)> {
        let (index, modifier) = template::reference(text)?;
        let &(place, picker) = self.places.get(index)?;
        if let Some(picker) = picker {
            self.sharing.use_input(self.position, picker);
        }
        Some((place, modifier))
    }

    pub fn read(&mut self, slot: Slot, width: Width) -> Operand {
        self.registers.read(self.out, slot, width)
    }

    pub fn write(&mut self, slot: Slot, width: Width, value: Operand) {
        self.sharing.write(slot);
        self.registers.write(slot, width, value);
    }

    pub fn set(&mut self, flag: Slot, value: Operand) {
        self.registers.write_low(flag, BIT, value);
    }

    /// Leaves all flags undefined.
    pub fn spoil_flags(&mut self) {
        for flag in [ZERO_FLAG, SIGN, CARRY, OVERFLOW] {
            self.set(flag, Operand::Undefined(BIT));
        }
    }

    /// `left op right`, which sets the flags.
    pub fn compute(&mut self, op: Binary, width: Width, left: Operand, right: Operand) -> Operand {
        let out = &mut *self.out;
        let result = out.binary(op, width, left, right);
        let (carry, overflow) = match op {
            Binary::Add | Binary::Sub => {
                // A difference and its subtrahend are the terms of a sum.
                let (term, sum) = if op == Binary::Add { (left, result) } else { (result, left) };
                let [one, other] = [term, right].map(|it| out.binary(Binary::Xor, width, it, sum));
                let both = out.binary(Binary::And, width, one, other);
                let carry = out.binary(Binary::ULt, width, sum, right);
                (carry, out.binary(Binary::SLt, width, both, ZERO))
            }
            _ => (ZERO, ZERO),
        };
        let is_zero = match op {
            Binary::Sub => out.binary(Binary::Eq, width, left, right),
            _ => out.binary(Binary::Eq, width, result, ZERO),
        };
        let sign = out.binary(Binary::SLt, width, result, ZERO);
        for (flag, value) in
            [(ZERO_FLAG, is_zero), (SIGN, sign), (CARRY, carry), (OVERFLOW, overflow)]
        {
            self.set(flag, value);
        }
        result
    }

    /// 1 if the condition of that name holds, and else 0.
    pub fn condition(&mut self, table: Conditions, name: &str) -> Option<Operand> {
        let (_, negations, test) =
            table.iter().find(|it| it.0.contains(&name) || it.1.contains(&name))?;
        let holds = self.test(*test);
        Some(if negations.contains(&name) {
            self.out.binary(Binary::Eq, BIT, holds, ZERO)
        } else {
            holds
        })
    }

    fn test(&mut self, test: Test) -> Operand {
        let (op, left, right) = match test {
            Test::Flag(flag) => return self.read(flag, BIT),
            Test::BelowOrEqual => (Binary::Or, Test::Flag(CARRY), ZERO_FLAG),
            Test::Less => (Binary::Xor, Test::Flag(SIGN), OVERFLOW),
            Test::LessOrEqual => (Binary::Or, Test::Less, ZERO_FLAG),
        };
        let (left, right) = (self.test(left), self.read(right, BIT));
        self.out.binary(op, BIT, left, right)
    }

    fn order(&self, order: Order) -> Order {
        if self.orders { order } else { Order::Relaxed }
    }

    pub fn load(&mut self, address: Operand, width: Width, order: Order) -> Operand {
        self.out.load(address, width.0 / 8, Loading::Atomic(self.order(order)))
    }

    pub fn store(&mut self, address: Operand, width: Width, value: Operand, order: Order) {
        self.out.store(address, value, width.0 / 8, Some(self.order(order)));
    }

    /// Gives the value read.
    pub fn update(
        &mut self,
        op: Rmw,
        (address, width): (Operand, Width),
        operand: Operand,
        order: Order,
    ) -> Operand {
        let (size, order) = (width.0 / 8, self.order(order));
        self.out.compute(|dst| Op::Rmw { dst, op, address, operand, size, order })
    }

    /// Gives the value read, and whether it stored.
    pub fn compare_exchange(
        &mut self,
        (address, width): (Operand, Width),
        [expected, new]: [Operand; 2],
        orders: [Order; 2],
        weak: bool,
    ) -> (Operand, Operand) {
        let (old, stored, size) = (self.out.register(), self.out.register(), width.0 / 8);
        let [success, failure] = orders.map(|it| self.order(it));
        let exchange =
            CompareExchange { old, stored, address, expected, new, size, success, failure, weak };
        self.out.emit(Op::CompareExchange(exchange.into()));
        (old.into(), stored.into())
    }

    pub fn assist(&mut self, assist: Assist, arguments: Vec<Operand>) -> Option<Operand> {
        call_assist(self.out, self.program, assist, arguments)
    }

    /// With the registers of its number and its arguments, and that of its result.
    pub fn system_call(&mut self, inputs: [usize; 7], result: Slot) -> Option<()> {
        let arguments = inputs.map(|it| self.read(Slot(it), Width::POINTER));
        let value = self.assist(Assist::SystemCall, arguments.into())?;
        self.write(result, Width::POINTER, value);
        Some(())
    }
}

/// `None` if the program lacks it.
pub fn call_assist(
    out: &mut Emitter,
    program: &Program,
    assist: Assist,
    arguments: Vec<Operand>,
) -> Option<Operand> {
    let callee = Callee::Direct(*program.library.get(assist.name())?);
    let call = |dst| Op::Call(Call { results: vec![dst], callee, arguments, rest: None }.into());
    Some(out.compute(call))
}
