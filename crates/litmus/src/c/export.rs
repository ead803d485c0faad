//! C11 as a list of statements. Operands are evaluated from left to right.

use super::code::{self, Formula, Primitive, Step, StepKind};
use crate::Binary;
use crate::executable::{Change, Home, Mode, Operand, Operation, Order, Pointer};
use crate::executable::{RegisterId, Routine, Scope, Statement};
use source::Diagnostic;

const ZERO: Operand = Operand::Number(0);

type Flat<T> = Result<T, Diagnostic>;

struct Flattening<'a> {
    file: &'a str,
    line: u32,
    routine: Routine,
}

/// `registers` is how many the thread names.
pub(super) fn routine(file: &str, steps: &[Step], registers: u32) -> Flat<Routine> {
    let routine = Routine { home: Home::default(), registers, statements: Vec::new() };
    let mut flattening = Flattening { file, line: 0, routine };
    steps.iter().try_for_each(|step| flattening.step(step))?;
    Ok(flattening.routine)
}

fn everywhere(order: Order) -> Mode {
    Mode { order, scope: Scope::System }
}

impl Flattening<'_> {
    fn here(&self) -> usize {
        self.routine.statements.len()
    }

    fn emit(&mut self, operation: Operation) {
        self.routine.statements.push(Statement { line: self.line, operation });
    }

    fn temporary(&mut self) -> RegisterId {
        self.routine.registers += 1;
        RegisterId(self.routine.registers - 1)
    }

    /// A jump that [`Self::land`] completes.
    fn jump_ahead(&mut self, condition: Option<(Binary, [Operand; 2])>) -> usize {
        self.emit(Operation::Jump(condition, 0));
        self.here() - 1
    }

    fn land(&mut self, jump: usize) {
        let here = self.here();
        if let Operation::Jump(_, target) = &mut self.routine.statements[jump].operation {
            *target = here;
        }
    }

    fn jump_unless(&mut self, condition: &Formula) -> Flat<usize> {
        let value = self.value(condition)?;
        Ok(self.jump_ahead(Some((Binary::Equal, [value, ZERO]))))
    }

    fn step(&mut self, step: &Step) -> Flat<()> {
        self.line = step.line;
        match &step.kind {
            StepKind::Compute(register, formula) => {
                let value = self.value(formula)?;
                if let Some(register) = register {
                    self.emit(Operation::Move(RegisterId(register.0.into()), value));
                }
            }
            StepKind::Block(steps) => steps.iter().try_for_each(|it| self.step(it))?,
            StepKind::If(condition, then, otherwise) => {
                let mut open = self.jump_unless(condition)?;
                self.step(then)?;
                if let Some(otherwise) = otherwise {
                    let skipped = std::mem::replace(&mut open, self.jump_ahead(None));
                    self.land(skipped);
                    self.step(otherwise)?;
                }
                self.land(open);
            }
            StepKind::While(condition, body) => {
                let head = self.here();
                let exit = self.jump_unless(condition)?;
                self.step(body)?;
                self.emit(Operation::Jump(None, head));
                self.land(exit);
            }
        }
        Ok(())
    }

    fn value(&mut self, formula: &Formula) -> Flat<Operand> {
        Ok(match formula {
            Formula::Constant(number) => Operand::Number(*number as i32),
            Formula::Register(register) => Operand::Register(RegisterId(register.0.into())),
            Formula::Binary(operator, sides) => {
                let sides = [self.value(&sides[0])?, self.value(&sides[1])?];
                let result = self.temporary();
                self.emit(Operation::Compute(result, operator.operation(), sides));
                Operand::Register(result)
            }
            Formula::Operation(operation) => Operand::Register(self.operation(operation)?),
        })
    }

    fn kernel(&self) -> Diagnostic {
        let message = "the Linux kernel's primitives cannot be run, only C11's";
        Diagnostic::at(self.file, self.line, message)
    }

    fn order(&self, mode: &code::Mode) -> Flat<Order> {
        let order = match mode {
            code::Mode::Plain => return Ok(Order::Plain),
            code::Mode::Tags(_) => return Err(self.kernel()),
            code::Mode::Order(order) => order,
        };
        Ok(match order {
            code::Order::Relaxed => Order::Relaxed,
            code::Order::Consume | code::Order::Acquire => Order::Acquire,
            code::Order::Release => Order::Release,
            code::Order::AcquireRelease => Order::AcquireRelease,
            code::Order::SequentiallyConsistent => Order::Sequential,
        })
    }

    /// Gives the register of its result.
    fn operation(&mut self, operation: &code::Operation) -> Flat<RegisterId> {
        let mode = everywhere(self.order(&operation.mode)?.join(self.order(&operation.write)?));
        let operands = operation.operands.iter().map(|it| self.value(it));
        let operands = operands.collect::<Flat<Vec<_>>>()?;
        let (result, at) = (self.temporary(), |base| Pointer { base, offset: None });
        let update =
            |to, change, value, mode| Operation::Update(result, at(to), change, value, mode);
        match (operation.primitive, &operands[..]) {
            (Primitive::Fence, []) => self.emit(Operation::Fence(mode)),
            (Primitive::Load, &[from]) => self.emit(Operation::Load(result, at(from), mode)),
            (Primitive::Store, &[to, value]) => self.emit(Operation::Store(at(to), value, mode)),
            (Primitive::Exchange { .. }, &[to, value]) => {
                self.emit(update(to, Change::Replace, value, mode));
            }
            (Primitive::Fetch { operator, .. }, &[to, value]) => {
                self.emit(update(to, Change::Apply(operator.operation()), value, mode));
            }
            (Primitive::CompareExchange { strong, .. }, &[to, home, value]) => {
                let (wanted, success) = (self.temporary(), self.temporary());
                let (failure, plain) = (self.order(&operation.failure)?, everywhere(Order::Plain));
                self.emit(Operation::Load(wanted, at(home), plain));
                let expected = Operand::Register(wanted);
                let change = Change::Compare { expected, failure, is_weak: !strong, success };
                self.emit(update(to, change, value, mode));
                let has_written = (Binary::NotEqual, [Operand::Register(success), ZERO]);
                let done = self.jump_ahead(Some(has_written));
                self.emit(Operation::Store(at(home), Operand::Register(result), plain));
                self.land(done);
                return Ok(success);
            }
            (Primitive::MutexLock, &[lock]) => {
                let (head, mode) = (self.here(), everywhere(Order::Acquire));
                self.emit(update(lock, Change::Replace, Operand::Number(1), mode));
                let is_taken = (Binary::NotEqual, [Operand::Register(result), ZERO]);
                self.emit(Operation::Jump(Some(is_taken), head));
            }
            (Primitive::Unlock, &[lock]) => {
                self.emit(Operation::Store(at(lock), ZERO, everywhere(Order::Release)));
            }
            _ => return Err(self.kernel()),
        }
        Ok(result)
    }
}
