//! One thread of a test in PTX.
//!
//! `ptxas` optimises. Left alone, it merges weak loads, drops weak stores that are overwritten, lifts
//! weak loads out of loops, and folds false dependencies away. So:
//!
//! - each access adds a zero to its address that the assembler cannot see through;
//! - each value that is loaded is used, after the test;
//! - the operands of all arithmetic are hidden in the same way;
//! - before a conditional jump stands another that is never taken, and that would skip all the rest.
//!
//! OpenCL's sequentially consistent accesses get a `fence.sc` on each side. One before would do
//! for C++20, but not for the stronger axiom that OpenCL's model has.

use super::barriers::Meetings;
use super::launch::{LAPS, WARP};
use litmus::executable::{Change, Executable, Mode, Operand, Operation, Order, Pointer};
use litmus::executable::{RegisterId, Routine, Scope};
use litmus::{Binary, VariableId};
use source::Diagnostic;
use std::collections::BTreeSet;

type Written<T = ()> = Result<T, String>;

struct Writer<'a> {
    test: &'a Executable,
    thread: usize,
    meetings: &'a Meetings,
    /// The variables that the code names.
    variables: BTreeSet<VariableId>,
    /// The statements that load.
    loads: Vec<usize>,
    text: String,
}

/// Adds lines of code, each a format string.
macro_rules! emit {
    ($writer:expr, $($line:literal),+ $(,)?) => {{
        $($writer.text += &["    ", &format!($line), ";\n"].concat();)+
    }};
}

mod surround;

pub fn write(
    test: &Executable,
    thread: usize,
    routine: &Routine,
    meetings: &Meetings,
) -> Result<String, Diagnostic> {
    let (variables, loads, text) = Default::default();
    let mut writer = Writer { test, thread, meetings, variables, loads, text };
    for (at, statement) in routine.statements.iter().enumerate() {
        writer.text += &format!("P{thread}_{at}: // line {}\n", statement.line);
        writer.statement(at, &statement.operation).map_err(|what| {
            Diagnostic::at(
                &test.file,
                statement.line,
                format!("{what} cannot be run: PTX has none"),
            )
        })?;
    }
    writer.label(routine.statements.len());
    writer.finish();
    let body = std::mem::replace(&mut writer.text, format!("\nP{thread}:\n"));
    writer.start(routine);
    Ok(writer.text + &body)
}

fn register(register: RegisterId) -> String {
    format!("%r{}", register.0)
}

fn scope(mode: Mode) -> &'static str {
    match mode.scope {
        Scope::Group => "cta",
        Scope::Device => "gpu",
        Scope::System => "sys",
    }
}

/// What follows `ld`, `st` or `atom`. `strongest` is the most that the instruction can have.
fn qualifiers(mode: Mode, strongest: &str) -> String {
    let order = match mode.order {
        Order::Plain => return "weak.global".into(),
        Order::Relaxed => "relaxed",
        Order::Acquire => "acquire",
        Order::Release => "release",
        Order::AcquireRelease | Order::Sequential => strongest,
    };
    format!("{order}.{}.global", scope(mode))
}

fn comparison(operation: Binary) -> Option<&'static str> {
    Some(match operation {
        Binary::Equal => "eq",
        Binary::NotEqual => "ne",
        Binary::Less => "lt",
        Binary::LessOrEqual => "le",
        Binary::Greater => "gt",
        Binary::GreaterOrEqual => "ge",
        _ => return None,
    })
}

impl Writer<'_> {
    fn operand(&mut self, operand: Operand) -> String {
        match operand {
            Operand::Number(number) => number.to_string(),
            Operand::Register(it) => register(it),
            Operand::Variable(variable) => {
                self.variables.insert(variable);
                format!("%variable{}", variable.0)
            }
        }
    }

    /// Puts two operands in `%a` and `%b`, each hidden in another way. A product alone would not
    /// hide the number 0.
    fn hide(&mut self, sides: [Operand; 2]) {
        let [left, right] = sides.map(|it| self.operand(it));
        emit!(self, "add.s32 %a, %zero, {left}", "mad.lo.s32 %b, %one, {right}, %zero");
    }

    /// Puts the address in `%at`.
    fn address(&mut self, pointer: Pointer) {
        let base = self.operand(pointer.base);
        let offset = pointer.offset.map_or("0".into(), |it| self.operand(it));
        emit!(self, "mov.s32 %a, {base}");
        if !matches!(pointer, Pointer { base: Operand::Variable(_), offset: None }) {
            emit!(self, "add.s32 %a, %a, {offset}", "sub.u32 %b, %a, %memory");
            emit!(self, "setp.lt.u32 %p, %b, %bytes", "and.b32 %b, %a, 3", "setp.eq.u32 %q, %b, 0");
            emit!(self, "and.pred %p, %p, %q", "selp.b32 %a, %a, %dump, %p");
            emit!(self, "selp.b32 %laps, %laps, {LAPS}, %p");
        }
        emit!(self, "add.u64 %drift, %drift, %still", "cvt.u64.u32 %wide, %a");
        emit!(self, "add.u64 %at, %drift, %wide");
    }

    fn fence_if_sequential(&mut self, mode: Mode) {
        let scope = scope(mode);
        if mode.order == Order::Sequential {
            emit!(self, "fence.sc.{scope}");
        }
    }

    fn access(&mut self, pointer: Pointer, mode: Mode, instruction: String) {
        self.address(pointer);
        self.fence_if_sequential(mode);
        emit!(self, "{instruction}");
        self.fence_if_sequential(mode);
    }

    fn keep(&mut self, at: usize, to: RegisterId) {
        let to = register(to);
        self.loads.push(at);
        emit!(self, "mov.u32 {to}, %loaded{at}");
    }

    fn statement(&mut self, at: usize, operation: &Operation) -> Written {
        match *operation {
            Operation::Move(to, from) => {
                let (to, from) = (register(to), self.operand(from));
                emit!(self, "mov.s32 {to}, {from}");
            }
            Operation::Compute(to, operation, sides) => self.compute(to, operation, sides)?,
            Operation::Load(to, from, mode) => {
                let qualifiers = qualifiers(mode, "acquire");
                self.access(from, mode, format!("ld.{qualifiers}.u32 %loaded{at}, [%at]"));
                self.keep(at, to);
            }
            Operation::Store(to, value, mode) => {
                let (qualifiers, value) = (qualifiers(mode, "release"), self.operand(value));
                self.access(to, mode, format!("st.{qualifiers}.s32 [%at], {value}"));
            }
            Operation::Update(old, to, change, value, mode) => {
                self.update(at, to, change, value, mode)?;
                self.keep(at, old);
            }
            Operation::Fence(mode) => match (mode.order, scope(mode)) {
                (Order::Plain | Order::Relaxed, _) => {}
                (Order::Sequential, scope) => emit!(self, "fence.sc.{scope}"),
                (_, scope) => emit!(self, "fence.acq_rel.{scope}"),
            },
            Operation::Barrier(barrier) => {
                let meeting = self.meetings[&(self.thread, at)];
                let (number, lanes) = (meeting.number, meeting.threads * WARP);
                let kind = if barrier.waits { "sync" } else { "arrive" };
                emit!(self, "barrier.{kind} {number}, {lanes}");
            }
            Operation::Jump(condition, target) => self.jump(at, condition, target)?,
        }
        Ok(())
    }

    fn compute(&mut self, to: RegisterId, operation: Binary, sides: [Operand; 2]) -> Written {
        let to = register(to);
        self.hide(sides);
        let name = match (operation, comparison(operation)) {
            (_, Some(name)) => {
                emit!(self, "setp.{name}.s32 %p, %a, %b", "selp.b32 {to}, 1, 0, %p");
                return Ok(());
            }
            (Binary::Add, _) => "add.s32",
            (Binary::Subtract, _) => "sub.s32",
            (Binary::Multiply, _) => "mul.lo.s32",
            (Binary::Divide, _) => "div.s32",
            (Binary::And, _) => "and.b32",
            (Binary::Or, _) => "or.b32",
            (Binary::Xor, _) => "xor.b32",
            (other, _) => return Err(format!("the operation {other:?}")),
        };
        emit!(self, "{name} {to}, %a, %b");
        Ok(())
    }

    /// A `red` is an `atom` too: models let its read acquire, which that of a real one does not.
    fn update(
        &mut self,
        at: usize,
        to: Pointer,
        how: Change,
        value: Operand,
        mut mode: Mode,
    ) -> Written {
        let mut operands = self.operand(value);
        let name = match how {
            Change::Replace => "exch.b32",
            Change::Apply(Binary::Add) => "add.s32",
            Change::Apply(Binary::And) => "and.b32",
            Change::Apply(Binary::Or) => "or.b32",
            Change::Apply(Binary::Xor) => "xor.b32",
            Change::Apply(Binary::Subtract) => {
                emit!(self, "sub.s32 %c, %zero, {operands}");
                operands = "%c".into();
                "add.s32"
            }
            Change::Apply(Binary::Multiply) => return Err("an atomic multiplication".into()),
            Change::Apply(_) => return Err("an atomic division".into()),
            Change::Compare { expected, failure, .. } => {
                operands = format!("{}, {operands}", self.operand(expected));
                mode.order = mode.order.join(failure);
                "cas.b32"
            }
        };
        let qualifiers = qualifiers(mode, "acq_rel");
        self.access(to, mode, format!("atom.{qualifiers}.{name} %loaded{at}, [%at], {operands}"));
        if let Change::Compare { expected, success, .. } = how {
            let (expected, success) = (self.operand(expected), register(success));
            emit!(self, "setp.eq.s32 %p, %loaded{at}, {expected}", "selp.b32 {success}, 1, 0, %p");
        }
        Ok(())
    }

    /// A thread that gives up falls out of its loops, and so still comes to its barriers.
    fn jump(&mut self, at: usize, condition: Option<(Binary, [Operand; 2])>, to: usize) -> Written {
        let thread = self.thread;
        match condition {
            Some((operation, sides)) => {
                let name = comparison(operation).ok_or("such a jump")?;
                self.hide(sides);
                // Not `or`: a hidden 0 is `%zero`, and `(%a | %zero) & %zero` does not need `%a`.
                emit!(self, "xor.b32 %c, %a, %b", "and.b32 %c, %c, %zero", "setp.ne.u32 %p, %c, 0");
                emit!(self, "@%p bra DONE", "setp.{name}.s32 %p, %a, %b");
            }
            None => emit!(self, "setp.eq.u32 %p, 0, 0"),
        }
        if to <= at {
            emit!(self, "@%p add.u32 %laps, %laps, 1", "setp.lt.u32 %q, %laps, {LAPS}");
            emit!(self, "and.pred %p, %p, %q");
        }
        emit!(self, "@%p bra P{thread}_{to}");
        Ok(())
    }
}
