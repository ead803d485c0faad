//! Expressions, with their types. Constants are folded.

use super::*;
use Operator::*;

/// With how tightly each binds.
const OPERATORS: [(&str, Operator, u8); 19] = [
    ("->", Implies, 1),
    ("||", Or, 2),
    ("&&", And, 3),
    ("|", Or, 4),
    ("^", Xor, 5),
    ("&", And, 6),
    ("<", Less, COMPARISON),
    ("<=", AtMost, COMPARISON),
    ("=", Equal, COMPARISON),
    ("!=", Unequal, COMPARISON),
    (">=", AtLeast, COMPARISON),
    (">", Greater, COMPARISON),
    ("<<", ShiftLeft, 8),
    (">>", ShiftRight, 8),
    ("+", Add, 9),
    ("-", Subtract, 9),
    ("*", Multiply, 10),
    ("/", Divide, 10),
    ("%", Remainder, 10),
];
const COMPARISON: u8 = 7;
const UNARY: u8 = 11;

pub(super) fn constant(value: i64, ty: TypeId, line: u32) -> Expr {
    Expr { kind: ExprKind::Constant(value), ty, line }
}

fn binary(operator: Operator, left: Expr, right: Expr) -> Expr {
    let ty = match operator {
        Implies | Less | AtMost | Equal | Unequal | AtLeast | Greater => TypeId::BOOLEAN,
        Or | And | Xor if left.ty == TypeId::BOOLEAN => TypeId::BOOLEAN,
        _ => TypeId::INTEGER,
    };
    let line = left.line;
    match left.constant().zip(right.constant()).and_then(|(a, b)| operator.apply(a, b)) {
        Some(value) => constant(value, ty, line),
        None => Expr { kind: ExprKind::Binary(operator, Box::new([left, right])), ty, line },
    }
}

/// Whether the constants make a condition false.
pub(super) fn never_holds(condition: &Expr) -> bool {
    match &condition.kind {
        ExprKind::Binary(And, operands) => operands.iter().any(never_holds),
        _ => condition.constant() == Some(0),
    }
}

impl Parser {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        let condition = self.operations(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let yes = self.nested(Self::expression)?;
        self.expect(":")?;
        let no = self.nested(Self::expression)?;
        let (ty, line) = (if yes.constant().is_some() { no.ty } else { yes.ty }, condition.line);
        Ok(match (condition.constant(), yes.constant().and(no.constant())) {
            (Some(0), Some(_)) => no,
            (Some(_), Some(_)) => yes,
            _ => Expr { kind: ExprKind::Conditional(Box::new([condition, yes, no])), ty, line },
        })
    }

    pub(super) fn condition(&mut self) -> Parsed<Expr> {
        let expr = self.expression()?;
        if expr.ty != TypeId::BOOLEAN {
            return refuse(expr.line, "expected a condition, of the type boolean");
        }
        Ok(expr)
    }

    /// The operators that bind at least so tightly.
    fn operations(&mut self, least: u8) -> Parsed<Expr> {
        self.nested(|parser| {
            parser.chain(|parser| {
                let mut left = parser.operand()?;
                while let Some(&(_, operator, binding)) =
                    OPERATORS.iter().find(|it| it.0 == parser.fixed() && it.2 >= least)
                {
                    parser.next += 1;
                    parser.lengthen()?;
                    left = binary(operator, left, parser.operations(binding + 1)?);
                }
                Ok(left)
            })
        })
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let Token { word, line, .. } = self.token().clone();
        let number = |value| constant(value, TypeId::INTEGER, line);
        let truth = |value: bool| constant(value.into(), TypeId::BOOLEAN, line);
        let start = self.next;
        self.next += 1;
        match word {
            Word::Number(value) => Ok(number(value)),
            Word::Name(name) => self.named(&name, line),
            Word::Fixed(word @ ("true" | "false")) => Ok(truth(word == "true")),
            Word::Fixed("!") => Ok(binary(Equal, self.operations(COMPARISON)?, truth(false))),
            Word::Fixed("~") => Ok(binary(Xor, self.operations(UNARY)?, number(-1))),
            Word::Fixed("-") => Ok(binary(Subtract, number(0), self.operations(UNARY)?)),
            Word::Fixed("+") => self.operations(UNARY),
            Word::Fixed("(") => self.expression().and_then(|it| self.expect(")").map(|()| it)),
            Word::Fixed("isundefined") => {
                let kind = ExprKind::IsUndefined(Box::new(self.operations(UNARY)?));
                Ok(Expr { kind, ty: TypeId::BOOLEAN, line })
            }
            Word::Fixed(word @ ("forall" | "exists")) => self.scoped(|parser| {
                let over = Box::new(parser.quantifier()?);
                parser.expect("do")?;
                let body = Box::new(parser.condition()?);
                parser.end(word)?;
                let kind = ExprKind::Quantified { is_universal: word == "forall", over, body };
                Ok(Expr { kind, ty: TypeId::BOOLEAN, line })
            }),
            _ => {
                self.next = start;
                self.expected("an expression")
            }
        }
    }

    /// What begins with a name, after that name.
    pub(super) fn named(&mut self, name: &str, line: u32) -> Parsed<Expr> {
        match self.meaning(name) {
            Some(Meaning::Constant(value, ty)) => Ok(constant(value, ty, line)),
            Some(Meaning::Variable(id)) => {
                let whole = Expr { kind: ExprKind::Variable(id), ty: self.program[id].ty, line };
                self.chain(|parser| parser.selections(whole))
            }
            Some(Meaning::Routine(routine)) => {
                let Some(ty) = self.program[routine].result else {
                    return refuse(line, format!("the procedure `{name}` has no value"));
                };
                Ok(Expr { kind: ExprKind::Call(self.call(routine, line)?), ty, line })
            }
            Some(Meaning::Unfinished) => {
                refuse(line, format!("`{name}` calls itself, and recursion is not supported"))
            }
            Some(Meaning::Type(_)) => refuse(line, format!("`{name}` is a type, not a value")),
            None if mark_named(name).is_some() => {
                refuse(line, format!("`{name}` is a procedure, and has no value"))
            }
            None if name.starts_with("mark_") => {
                let marks = Mark::ALL.map(Mark::procedure).join(", ");
                refuse(line, format!("`{name}` is not declared; the marks are {marks}"))
            }
            None => refuse(line, format!("`{name}` is not declared")),
        }
    }

    fn selections(&mut self, mut whole: Expr) -> Parsed<Expr> {
        loop {
            let line = whole.line;
            let (kind, ty) = if self.eat(".") {
                let name = self.name()?;
                let Shape::Record(_) = &self.program[whole.ty].shape else {
                    return refuse(line, format!("`.{name}` follows something that is no record"));
                };
                let Some(&(before, ty)) = self.fields.get(&(whole.ty, name.clone())) else {
                    return refuse(line, format!("this record has no field `{name}`"));
                };
                (ExprKind::Field(Box::new(whole), before), ty)
            } else if self.eat("[") {
                let Shape::Array { element, .. } = self.program[whole.ty].shape else {
                    return refuse(line, "`[` follows something that is no array");
                };
                let index = self.expression()?;
                self.expect("]")?;
                (ExprKind::Element(Box::new(whole), Box::new(index)), element)
            } else {
                return Ok(whole);
            };
            self.lengthen()?;
            whole = Expr { kind, ty, line };
        }
    }

    /// Expressions between commas, and the word that closes them.
    pub(super) fn list(&mut self, close: &str) -> Parsed<Vec<Expr>> {
        let mut all = Vec::new();
        while !self.eat(close) {
            all.push(self.expression()?);
            if !self.eat(",") {
                return self.expect(close).map(|()| all);
            }
        }
        Ok(all)
    }

    pub(super) fn call(&mut self, routine: RoutineId, line: u32) -> Parsed<Call> {
        self.expect("(")?;
        let (open, arguments) = (self.behind(), self.list(")")?);
        let Routine { name, parameters, .. } = &self.program[routine];
        if arguments.len() != parameters.len() {
            let (wanted, given) = (parameters.len(), arguments.len());
            return refuse(line, format!("`{name}` takes {wanted} arguments, and gets {given}"));
        }
        Ok(Call { routine, arguments, open })
    }

    /// Declares its variable in the current scope.
    pub(super) fn quantifier(&mut self) -> Parsed<Quantifier> {
        let (line, name) = (self.line(), self.name()?);
        let (ty, domain) = if self.eat(":=") {
            let from = self.expression()?;
            self.expect("to")?;
            let mut steps = vec![from, self.expression()?];
            if self.eat("by") {
                steps.push(self.expression()?);
            }
            (TypeId::INTEGER, Domain::Steps(steps))
        } else {
            self.expect(":")?;
            (self.simple_type()?, Domain::Type)
        };
        Ok(Quantifier { variable: self.add_variable(name, ty, Role::Bound, line)?, domain })
    }
}
