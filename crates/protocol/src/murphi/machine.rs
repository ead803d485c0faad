//! A plain interpreter, which replays the runs that Rumur finds and shares no code with it.
//!
//! Cells of the type of values have no upper limit here, so that each store can have its own.

use super::*;

/// How many statements one rule may run.
const MOST_STATEMENTS: u32 = 10_000_000;

/// `None` is undefined.
pub type Cell = Option<i64>;

/// Why a rule did not come to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// Its guard or an assumption is false.
    Disabled,
    Failed(PropertyId),
    /// At this line it uses an undefined value, leaves a range, or does not end.
    Trapped(u32),
}

type Ran<T> = Result<T, Halt>;

enum Flow {
    Next,
    Return(Vec<Cell>),
}

#[derive(Clone)]
pub struct Machine<'a> {
    program: &'a Program,
    unlimited: TypeId,
    pub cells: Vec<Cell>,
    /// By variable: its first cell, which for an alias or a reference changes.
    places: Vec<usize>,
    /// The marks that the last rule has called, with their arguments.
    pub marks: Vec<(SiteId, Vec<Cell>)>,
    /// The line of the last rule's latest loop that has counted down without a `by`.
    pub counted_down: Option<u32>,
    statements: u32,
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program, unlimited: TypeId) -> Self {
        let places = program.variables.iter().map(|it| it.cell).collect();
        let cells = vec![None; program.cells];
        Machine {
            program,
            unlimited,
            cells,
            places,
            marks: Vec::new(),
            counted_down: None,
            statements: 0,
        }
    }

    /// The cells of the state variables.
    pub fn state(&self) -> Vec<Cell> {
        let state = self.program.variables.iter().filter(|it| matches!(it.role, Role::State));
        state.flat_map(|it| &self.cells[it.cell..][..self.program[it.ty].cells]).copied().collect()
    }

    /// Whether the guard of a rule holds. It changes no state variable.
    pub fn enables(&mut self, rule: &Rule, arguments: &[i64]) -> Ran<bool> {
        self.holds(&rule.context, arguments, rule.guard.as_ref())
    }

    /// The same for any condition inside rulesets and aliases.
    pub fn holds(
        &mut self,
        context: &Context,
        arguments: &[i64],
        condition: Option<&Expr>,
    ) -> Ran<bool> {
        self.marks.clear();
        (self.counted_down, self.statements) = (None, 0);
        for (parameter, &argument) in context.parameters.iter().zip(arguments) {
            self.cells[self.places[parameter.variable.0]] = Some(argument);
        }
        self.bind(&context.aliases)?;
        condition.map_or(Ok(true), |it| Ok(self.number(it)? != 0))
    }

    pub fn fire(&mut self, rule: &Rule, arguments: &[i64]) -> Ran<()> {
        if !self.enables(rule, arguments)? {
            return Err(Halt::Disabled);
        }
        self.body(&rule.locals, &rule.body).map(drop)
    }

    /// The values that a quantifier takes.
    pub fn domain(&mut self, over: &Quantifier) -> Ran<impl Iterator<Item = i64> + use<>> {
        let [from, to, by] = match &over.domain {
            Domain::Type => {
                let values = self.program.values(self.program[over.variable].ty);
                [*values.start(), *values.end(), 1]
            }
            Domain::Steps(it) => self.steps(it)?,
        };
        let all = std::iter::successors(Some(from), move |it| it.checked_add(by));
        Ok(all.take_while(move |&it| if by > 0 { it <= to } else { it >= to }))
    }

    /// From, to and by. In Rumur no loop is empty: it counts towards its end, or is an error.
    fn steps(&mut self, steps: &[Expr]) -> Ran<[i64; 3]> {
        let (from, to, line) = (self.number(&steps[0])?, self.number(&steps[1])?, steps[0].line);
        let by = match steps.get(2) {
            Some(by) => self.number(by)?,
            None if to < from => {
                self.counted_down = Some(line);
                -1
            }
            None => 1,
        };
        let ends = by > 0 && from <= to || by < 0 && from >= to;
        if ends { Ok([from, to, by]) } else { Err(Halt::Trapped(line)) }
    }

    fn body(&mut self, locals: &[VariableId], body: &[Stmt]) -> Ran<Flow> {
        for &local in locals {
            let Variable { cell, ty, .. } = self.program[local];
            self.cells[cell..][..self.program[ty].cells].fill(None);
        }
        self.block(body)
    }

    fn bind(&mut self, aliases: &[VariableId]) -> Ran<()> {
        for &alias in aliases {
            if let Role::Alias(target) = &self.program[alias].role {
                self.refer(alias, target)?;
            }
        }
        Ok(())
    }

    /// Makes a variable stand for `target`, or for its value if it has no place.
    fn refer(&mut self, variable: VariableId, target: &Expr) -> Ran<()> {
        let Variable { cell, ty, .. } = self.program[variable];
        self.places[variable.0] = match self.place(target)? {
            Some(place) => place,
            None => {
                let value = self.value(target)?;
                self.write(cell, ty, &value, target.line).map(|()| cell)?
            }
        };
        Ok(())
    }

    fn place(&mut self, expr: &Expr) -> Ran<Option<usize>> {
        Ok(match &expr.kind {
            ExprKind::Variable(variable) => Some(self.places[variable.0]),
            ExprKind::Field(record, before) => self.place(record)?.map(|it| it + before),
            ExprKind::Element(array, index) => {
                let (start, at) = (self.place(array)?, self.number(index)?);
                let Shape::Array { index, .. } = self.program[array.ty].shape else {
                    return Err(Halt::Trapped(expr.line));
                };
                let at = self.program.values(index).position(|it| it == at);
                let before = at.ok_or(Halt::Trapped(expr.line))? * self.program[expr.ty].cells;
                start.map(|it| it + before)
            }
            _ => None,
        })
    }

    fn target(&mut self, expr: &Expr) -> Ran<usize> {
        self.place(expr)?.ok_or(Halt::Trapped(expr.line))
    }

    fn write(&mut self, place: usize, ty: TypeId, value: &[Cell], line: u32) -> Ran<()> {
        let is_outside = matches!((self.program.limits(ty), value), (Some((low, high)), [Some(it)])
            if ty != self.unlimited && !(low..=high).contains(it));
        if is_outside || value.len() != self.program[ty].cells {
            return Err(Halt::Trapped(line));
        }
        self.cells[place..][..value.len()].copy_from_slice(value);
        Ok(())
    }

    fn value(&mut self, expr: &Expr) -> Ran<Vec<Cell>> {
        match &expr.kind {
            ExprKind::Call(call) => self.call(call),
            ExprKind::Conditional(operands) => {
                let chosen = if self.number(&operands[0])? != 0 { 1 } else { 2 };
                self.value(&operands[chosen])
            }
            _ => Ok(match self.place(expr)? {
                Some(place) => self.cells[place..][..self.program[expr.ty].cells].to_vec(),
                None => vec![Some(self.number(expr)?)],
            }),
        }
    }

    fn number(&mut self, expr: &Expr) -> Ran<i64> {
        let number = match &expr.kind {
            ExprKind::Constant(value) => Some(*value),
            ExprKind::Binary(operator, operands) => self.binary(*operator, operands)?,
            ExprKind::IsUndefined(inner) => Some((self.value(inner)? == [None]).into()),
            ExprKind::Quantified { is_universal, over, body } => {
                for value in self.domain(over)? {
                    self.cells[self.places[over.variable.0]] = Some(value);
                    if (self.number(body)? != 0) != *is_universal {
                        return Ok((!is_universal).into());
                    }
                }
                Some((*is_universal).into())
            }
            ExprKind::Call(_) | ExprKind::Conditional(_) => self.value(expr)?.pop().flatten(),
            _ => self.target(expr).map(|place| self.cells[place])?,
        };
        number.ok_or(Halt::Trapped(expr.line))
    }

    fn binary(&mut self, operator: Operator, [left, right]: &[Expr; 2]) -> Ran<Option<i64>> {
        if self.program.limits(left.ty).is_none() {
            let are_equal = self.value(left)? == self.value(right)?;
            return Ok(operator.apply(are_equal.into(), 1));
        }
        let first = self.number(left)?;
        match operator.decided_by(first).filter(|_| left.ty == TypeId::BOOLEAN) {
            Some(result) => Ok(Some(result)),
            None => Ok(operator.apply(first, self.number(right)?)),
        }
    }

    fn call(&mut self, call: &Call) -> Ran<Vec<Cell>> {
        let routine = &self.program[call.routine];
        // An argument may call the same routine, so none is passed until all are known.
        let mut passed = Vec::new();
        for (&parameter, argument) in routine.parameters.iter().zip(&call.arguments) {
            let is_reference = matches!(self.program[parameter].role, Role::ByReference);
            let place = if is_reference { self.place(argument)? } else { None };
            let value = if place.is_none() { self.value(argument)? } else { Vec::new() };
            passed.push((parameter, place, value, argument.line));
        }
        for (parameter, place, value, line) in passed {
            let Variable { cell, ty, .. } = self.program[parameter];
            self.places[parameter.0] = place.unwrap_or(cell);
            if place.is_none() {
                self.write(cell, ty, &value, line)?;
            }
        }
        Ok(match self.body(&routine.locals, &routine.body)? {
            Flow::Return(value) => value,
            Flow::Next => Vec::new(),
        })
    }

    fn block(&mut self, block: &[Stmt]) -> Ran<Flow> {
        for stmt in block {
            self.tick(stmt.line)?;
            if let flow @ Flow::Return(_) = self.statement(stmt)? {
                return Ok(flow);
            }
        }
        Ok(Flow::Next)
    }

    fn tick(&mut self, line: u32) -> Ran<()> {
        self.statements += 1;
        if self.statements > MOST_STATEMENTS { Err(Halt::Trapped(line)) } else { Ok(()) }
    }

    fn statement(&mut self, stmt: &Stmt) -> Ran<Flow> {
        match &stmt.kind {
            StmtKind::Assign(target, value) => {
                let (value, place) = (self.value(value)?, self.target(target)?);
                self.write(place, target.ty, &value, stmt.line)?;
            }
            StmtKind::Alias(aliases, body) => {
                return self.bind(aliases).and_then(|()| self.block(body));
            }
            StmtKind::If(arms) => {
                for (condition, body) in arms {
                    if self.number(condition)? != 0 {
                        return self.block(body);
                    }
                }
            }
            StmtKind::Switch(subject, arms) => {
                let subject = self.number(subject)?;
                for (cases, body) in arms {
                    let cases: Ran<Vec<i64>> = cases.iter().map(|it| self.number(it)).collect();
                    if cases.map(|all| all.is_empty() || all.contains(&subject))? {
                        return self.block(body);
                    }
                }
            }
            StmtKind::For(over, body) => {
                for value in self.domain(over)? {
                    self.cells[self.places[over.variable.0]] = Some(value);
                    if let flow @ Flow::Return(_) = self.block(body)? {
                        return Ok(flow);
                    }
                }
            }
            StmtKind::While(condition, body) => {
                while self.number(condition)? != 0 {
                    self.tick(stmt.line)?;
                    if let flow @ Flow::Return(_) = self.block(body)? {
                        return Ok(flow);
                    }
                }
            }
            StmtKind::Clear(target) | StmtKind::Undefine(target) => {
                let (place, is_clear) =
                    (self.target(target)?, matches!(stmt.kind, StmtKind::Clear(_)));
                for (at, (_, ty)) in self.program.parts("", target.ty).into_iter().enumerate() {
                    self.cells[place + at] = self.program.values(ty).next().filter(|_| is_clear);
                }
            }
            StmtKind::Return(None) => return Ok(Flow::Return(Vec::new())),
            StmtKind::Return(Some(value)) => return self.value(value).map(Flow::Return),
            StmtKind::Call(call) => drop(self.call(call)?),
            StmtKind::Mark(site, arguments) => {
                let cells = arguments.iter().map(|it| Ok(self.value(it)?.pop().flatten()));
                let cells = cells.collect::<Ran<_>>()?;
                self.marks.push((*site, cells));
            }
            StmtKind::Property(property, condition) => {
                match (self.program[*property].category, self.number(condition)?) {
                    (Category::Assumption, 0) => return Err(Halt::Disabled),
                    (Category::Assertion | Category::Error, 0) => {
                        return Err(Halt::Failed(*property));
                    }
                    _ => {}
                }
            }
            StmtKind::Put => {}
        }
        Ok(Flow::Next)
    }
}
