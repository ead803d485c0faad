//! From C as it is written to [`Step`]s: macros are expanded, and registers get numbers.
//!
//! A macro's argument is lowered wherever its parameter stands, as C's preprocessor would do it.

use super::Macros;
use super::code::{Formula, Mode, Operation, Primitive, Step, StepKind};
use super::macros::Macro;
use super::parse::DEEPEST;
use super::syntax::{Call, Expression, Name, Operator, Statement, StatementKind, Thread};
use crate::Settings;
use crate::machine::Register;
use rustc_hash::FxHashMap;
use source::{Diagnostic, Nesting};

/// The most statements and expressions in a test, once its macros are expanded.
const LARGEST: u32 = 100_000;
/// The most expressions in one statement, apart from the statements in it.
const WIDEST: u32 = 1000;

pub(super) type Lowered<T> = Result<T, Diagnostic>;

/// The registers of a thread by name.
pub(crate) type Registers<'a> = FxHashMap<&'a str, Register>;

/// The call of a macro whose body is being lowered.
pub(super) struct Expansion<'a, 'e> {
    call: &'a Call,
    parameters: &'a [Name],
    /// The line of the definition.
    defined: u32,
    /// Where the call stands, and so what its arguments mean.
    outer: Within<'a, 'e>,
}

/// `None` in the test's own text.
pub(super) type Within<'a, 'e> = Option<&'e Expansion<'a, 'e>>;

/// Follows a macro's parameter to its argument.
pub(super) fn substituted<'a, 'e>(
    mut expression: &'a Expression,
    mut within: Within<'a, 'e>,
) -> (&'a Expression, Within<'a, 'e>) {
    while let (Expression::Name(name), Some(expansion)) = (expression, within)
        && let Some(place) = expansion.parameters.iter().position(|parameter| parameter == name)
    {
        (expression, within) = (&expansion.call.arguments[place], expansion.outer);
    }
    (expression, within)
}

pub(crate) struct Lowering<'a> {
    file: &'a str,
    pub(super) settings: &'a Settings<'a>,
    /// The tags that the test uses, by [`Tag`](super::code::Tag).
    pub tags: Vec<&'a str>,
    registers: Registers<'a>,
    /// The line of the test that is being lowered.
    line: u32,
    nesting: Nesting,
    /// The statements and expressions so far.
    pub(super) size: u32,
    /// Those before the current statement.
    statement: u32,
}

impl<'a> Lowering<'a> {
    pub fn new(file: &'a str, settings: &'a Settings<'a>) -> Self {
        let (tags, registers) = Default::default();
        let nesting = Nesting::new(2 * DEEPEST);
        Lowering { file, settings, tags, registers, line: 0, nesting, size: 0, statement: 0 }
    }

    /// `named` has the thread's registers that the initial state and the condition name.
    pub fn thread(
        &mut self,
        thread: &'a Thread,
        named: impl Iterator<Item = &'a str>,
    ) -> Lowered<(Vec<Step>, Registers<'a>)> {
        for name in named {
            self.register(name)?;
        }
        let runs = |statement: &&Statement| !matches!(statement.kind, StatementKind::Empty);
        let steps = thread.body.iter().filter(runs).map(|statement| self.step(statement, None));
        Ok((steps.collect::<Lowered<_>>()?, std::mem::take(&mut self.registers)))
    }

    fn register(&mut self, name: &'a str) -> Lowered<Register> {
        let next = u16::try_from(self.registers.len());
        let next = next.map_err(|_| self.error("a thread has at most 65536 variables", None))?;
        Ok(*self.registers.entry(name).or_insert(Register(next)))
    }

    pub(super) fn error(&self, message: impl Into<String>, within: Within) -> Diagnostic {
        let mut message = message.into();
        if let (Some(expansion), Some(macros)) = (within, self.settings.macros) {
            let Expansion { call, defined, .. } = expansion;
            message += &format!(" (in the macro `{}`, {}:{defined})", call.name, macros.file);
        }
        Diagnostic::at(self.file, self.line, message)
    }

    /// Counts statements and expressions, if the limits allow so many more.
    pub(super) fn grow(&mut self, more: u32, within: Within) -> Lowered<()> {
        self.size += more;
        let (what, most) = match self.size > LARGEST {
            true => ("the test", LARGEST),
            false if self.size - self.statement > WIDEST => ("this statement", WIDEST),
            false => return Ok(()),
        };
        Err(self.error(format!("{what} has more than {most} parts"), within))
    }

    /// Runs `lower` one level further down, if the limits allow it.
    fn nested<T>(
        &mut self,
        within: Within,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        self.grow(1, within)?;
        let outside = self.nesting;
        self.nesting = outside.inside().map_err(|it| {
            self.error(format!("with the macros expanded, {it}; does one call itself?"), within)
        })?;
        let lowered = lower(self);
        self.nesting = outside;
        lowered
    }

    fn step(&mut self, statement: &'a Statement, within: Within<'a, '_>) -> Lowered<Step> {
        if within.is_none() {
            self.line = statement.line;
        }
        let (line, site) = (self.line, self.size);
        self.statement = site;
        let kind = self.nested(within, |this| this.step_kind(statement, within))?;
        Ok(Step { line, site, kind })
    }

    fn step_kind(&mut self, statement: &'a Statement, within: Within<'a, '_>) -> Lowered<StepKind> {
        Ok(match &statement.kind {
            StatementKind::Empty => StepKind::Block(Vec::new()),
            StatementKind::Evaluate(expression) => self.effect(expression, within)?,
            StatementKind::Assign(place, value) => {
                let (place, value) = (self.value(place, within)?, self.value(value, within)?);
                match place {
                    Formula::Register(register) => StepKind::Compute(Some(register), value),
                    Formula::Operation(mut access) if access.primitive == Primitive::Load => {
                        access.primitive = Primitive::Store;
                        access.operands.push(value);
                        StepKind::Compute(None, Formula::Operation(access))
                    }
                    _ => return Err(self.error("only a variable or `*p` can be assigned", within)),
                }
            }
            StatementKind::Block(statements) => {
                let steps = statements.iter().map(|statement| self.step(statement, within));
                StepKind::Block(steps.collect::<Lowered<_>>()?)
            }
            StatementKind::If(condition, then, otherwise) => StepKind::If(
                self.condition(condition, within)?,
                Box::new(self.step(then, within)?),
                otherwise.as_ref().map(|it| self.step(it, within).map(Box::new)).transpose()?,
            ),
            StatementKind::While(condition, body) => StepKind::While(
                self.condition(condition, within)?,
                Box::new(self.step(body, within)?),
            ),
        })
    }

    /// An expression whose value is not used.
    fn effect(&mut self, expression: &'a Expression, within: Within<'a, '_>) -> Lowered<StepKind> {
        if let (Expression::Call(call), within) = substituted(expression, within)
            && let Some(definition) = self.find(call, |macros| &macros.statements)
        {
            let expansion = self.expansion(call, definition, within)?;
            return Ok(self.step(&definition.body, Some(&expansion))?.kind);
        }
        Ok(StepKind::Compute(None, self.formula(expression, within)?))
    }

    fn condition(&mut self, condition: &'a Expression, within: Within<'a, '_>) -> Lowered<Formula> {
        Ok(match self.value(condition, within)? {
            comparison @ Formula::Binary(operator, _) if operator.compares() => comparison,
            other => Formula::Binary(Operator::NotEqual, Box::new([other, Formula::Constant(0)])),
        })
    }

    /// An expression whose value is used.
    pub(super) fn value(
        &mut self,
        expression: &'a Expression,
        within: Within<'a, '_>,
    ) -> Lowered<Formula> {
        match self.formula(expression, within)? {
            Formula::Operation(operation) if !operation.primitive.has_value() => {
                Err(self.error("this call has no value", within))
            }
            formula => Ok(formula),
        }
    }

    fn formula(&mut self, expression: &'a Expression, within: Within<'a, '_>) -> Lowered<Formula> {
        let (expression, within) = substituted(expression, within);
        self.nested(within, |this| match expression {
            &Expression::Number(number) => this.number(number, within),
            Expression::Name(name) if name.starts_with("memory_order_") => {
                Err(this.error(format!("expected a value, found `{name}`"), within))
            }
            Expression::Name(name) => this.register(name).map(Formula::Register),
            Expression::Operator(_) => {
                Err(this.error("expected a value, found an operator", within))
            }
            Expression::Dereference(address) => {
                let operands = vec![this.value(address, within)?];
                let load = Operation::new(Primitive::Load, operands, Mode::Plain);
                Ok(Formula::Operation(Box::new(load)))
            }
            Expression::Binary(operator, operands) => {
                let left = this.value(&operands[0], within)?;
                let right = this.value(&operands[1], within)?;
                Ok(Formula::Binary(*operator, Box::new([left, right])))
            }
            Expression::Call(call) => this.call(call, within),
        })
    }

    fn number(&self, number: i64, within: Within) -> Lowered<Formula> {
        match i32::try_from(number).is_ok() || super::is_wide(self.settings) {
            true => Ok(Formula::Constant(number)),
            false => Err(self.error(format!("{number} does not fit in 32 bits"), within)),
        }
    }

    fn call(&mut self, call: &'a Call, within: Within<'a, '_>) -> Lowered<Formula> {
        if within.is_none() {
            self.line = call.line;
        }
        if let Some(definition) = self.find(call, |macros| &macros.expressions) {
            let expansion = self.expansion(call, definition, within)?;
            return self.formula(&definition.body, Some(&expansion));
        }
        if self.find(call, |macros| &macros.statements).is_some() {
            return Err(self.error(format!("`{}` has no value", call.name), within));
        }
        Ok(Formula::Operation(Box::new(self.operation(call, within)?)))
    }

    fn find<Body>(
        &self,
        call: &Call,
        table: fn(&Macros) -> &FxHashMap<Name, Macro<Body>>,
    ) -> Option<&'a Macro<Body>> {
        table(self.settings.macros?).get(&call.name).filter(|_| call.tags.is_empty())
    }

    fn expansion<'e, Body>(
        &self,
        call: &'a Call,
        definition: &'a Macro<Body>,
        outer: Within<'a, 'e>,
    ) -> Lowered<Expansion<'a, 'e>> {
        let parameters = &definition.parameters;
        match parameters.len() == call.arguments.len() {
            true => Ok(Expansion { call, parameters, defined: definition.line, outer }),
            false => Err(self.miscounted(call, parameters.len(), outer)),
        }
    }

    pub(super) fn miscounted(&self, call: &Call, expected: usize, within: Within) -> Diagnostic {
        let (name, given) = (&call.name, call.arguments.len());
        let noun = if expected == 1 { "argument" } else { "arguments" };
        self.error(format!("`{name}` takes {expected} {noun}, not {given}"), within)
    }
}
