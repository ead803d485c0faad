//! The syntax of an instruction, and its spelling in the hash.

use super::{Formula, Instruction, Kind, Lisa, Operand};
use crate::format::Cursor;
use crate::machine::Register;
use crate::machine::assembly::{Dialect, Names};
use crate::{Binary, Size, bell};
use source::Diagnostic;

/// The hash has the first name of each.
const OPERATIONS: [(&[&str], Binary); 5] = [
    (&["add"], Binary::Add),
    (&["xor"], Binary::Xor),
    (&["and"], Binary::And),
    (&["eq"], Binary::Equal),
    (&["neq", "ne"], Binary::NotEqual),
];

struct Reader<'a, 'b> {
    cell: &'b mut Cursor<'a>,
    names: &'b mut Names,
    /// What was read, as the hash has it.
    text: String,
}

pub(super) fn instruction(
    cell: &mut Cursor,
    names: &mut Names,
) -> Result<(Instruction, String), Diagnostic> {
    let start = *cell;
    let word = cell.word("an instruction")?;
    let tags = if word == "mov" { Vec::new() } else { tags(cell)? };
    let text = if word == "mov" { word.to_owned() } else { format!("{word}[{}]", tags.join(",")) };
    let mut reader = Reader { cell, names, text };
    let kind = match word {
        "r" => Kind::Read(reader.register()?, reader.address()?),
        "w" => Kind::Write(reader.address()?, reader.register_or_number(" ")?),
        "rmw" => Kind::Update(reader.register()?, reader.formula()?, reader.address()?),
        "mov" => Kind::Move(reader.register()?, reader.formula()?),
        "b" => reader.branch()?,
        "f" if reader.cell.peek() == "{" => {
            return Err(start.error("a fence between sets of labels is not supported"));
        }
        "f" => Kind::Fence,
        "call" if tags == ["sync"] => Kind::Fence,
        "call" => return Err(start.error("`call` is supported only as `call[sync]`")),
        _ => return Err(start.error(format!("unknown instruction `{word}`"))),
    };
    Ok((Instruction { kind, tags }, reader.text))
}

fn tags(cell: &mut Cursor) -> Result<Vec<String>, Diagnostic> {
    let mut tags = Vec::new();
    if cell.eat("[") {
        while if tags.is_empty() { cell.peek() != "]" } else { cell.eat(",") } {
            tags.push(bell::name(cell, "a tag")?);
        }
        cell.expect("]")?;
    }
    Ok(tags)
}

impl Reader<'_, '_> {
    /// `gap` stands before it in the hash.
    fn operand(&mut self, gap: &str) -> Result<Operand, Diagnostic> {
        self.text.push_str(gap);
        if self.cell.at_integer() {
            let number = self.cell.integer()?;
            self.text += &number.to_string();
            return Ok(Operand::Number(number));
        }
        let word = self.cell.word("a register, a variable or a number")?;
        if let Some(register) = Lisa::register(word) {
            self.text += &Lisa::register_name(register);
            return Ok(Operand::Register(register));
        }
        self.text.push_str(word);
        self.names.variable(word);
        Ok(Operand::Variable(word.to_owned()))
    }

    fn register(&mut self) -> Result<Register, Diagnostic> {
        let start = *self.cell;
        match self.operand(" ") {
            Ok(Operand::Register(register)) => Ok(register),
            _ => Err(start.expected("a register")),
        }
    }

    fn register_or_number(&mut self, gap: &str) -> Result<Operand, Diagnostic> {
        let start = *self.cell;
        match self.operand(gap) {
            Ok(Operand::Variable(_)) | Err(_) => Err(start.expected("a register or a number")),
            other => other,
        }
    }

    /// `x`, `r1` or `x+r2`
    fn address(&mut self) -> Result<Formula, Diagnostic> {
        if self.cell.at_integer() {
            return Err(self.cell.expected("a register or a variable"));
        }
        self.names.access(Size::Quad);
        let base = self.operand(" ")?;
        let offset = self.cell.eat("+").then(|| self.register_or_number("+")).transpose()?;
        Ok(Formula(base, offset.map(|offset| (Binary::Add, offset))))
    }

    /// `r1` or `(add r1 1)`
    fn formula(&mut self) -> Result<Formula, Diagnostic> {
        if !self.cell.eat("(") {
            return Ok(Formula(self.operand(" ")?, None));
        }
        let found = OPERATIONS.iter().find(|(names, _)| names.contains(&self.cell.peek()));
        let (names, operation) = found.ok_or_else(|| self.cell.expected("an operation"))?;
        self.cell.take();
        self.text.extend([" (", names[0]]);
        let formula = Formula(self.operand(" ")?, Some((*operation, self.operand(" ")?)));
        self.cell.expect(")")?;
        self.text.push(')');
        Ok(formula)
    }

    fn branch(&mut self) -> Result<Kind, Diagnostic> {
        let condition = Lisa::register(self.cell.peek()).map(|_| self.register()).transpose()?;
        let (target, label) = self.names.label(self.cell)?;
        self.text.extend([" ", &label]);
        Ok(Kind::Branch(condition, target))
    }
}
