//! Reading operands, while writing them down as herd7 hashes them.

use super::instruction::{Addressing, Condition, Operand, Shift};
use super::register::{self, Reg};
use crate::format::Cursor;
use crate::machine::Register;
use crate::machine::assembly::{Names, Target};
use crate::{Size, Unary};
use source::Diagnostic;
use std::fmt::{Display, Write};
use std::ops::RangeInclusive;

const SHIFTS: [(&str, Shift); 4] = [
    ("LSL", Shift::Left),
    ("LSR", Shift::Right),
    ("ASR", Shift::RightSigned),
    ("ROR", Shift::Rotate),
];

const EXTENSIONS: [(&str, Unary); 8] = [
    ("UXTB", Unary::Mask(Size::Byte)),
    ("UXTH", Unary::Mask(Size::Half)),
    ("UXTW", Unary::Mask(Size::Word)),
    ("UXTX", Unary::Mask(Size::Quad)),
    ("SXTB", Unary::SignExtend(Size::Byte)),
    ("SXTH", Unary::SignExtend(Size::Half)),
    ("SXTW", Unary::SignExtend(Size::Word)),
    ("SXTX", Unary::SignExtend(Size::Quad)),
];

const INDEX_EXTENSIONS: [(&str, Option<Unary>); 4] = [
    ("LSL", None),
    ("SXTX", None),
    ("UXTW", Some(Unary::Mask(Size::Word))),
    ("SXTW", Some(Unary::SignExtend(Size::Word))),
];

pub(super) type Parsed<T> = Result<T, Diagnostic>;

pub(super) struct Operands<'a, 'b> {
    pub cursor: &'b mut Cursor<'a>,
    pub names: &'b mut Names,
    /// The instruction so far.
    pub text: String,
    /// Whether an operand was read, so that the next one follows a comma.
    started: bool,
}

impl<'a, 'b> Operands<'a, 'b> {
    pub fn new(cursor: &'b mut Cursor<'a>, names: &'b mut Names, mnemonic: &str) -> Self {
        let mut text = String::with_capacity(32);
        text.push_str(mnemonic);
        Operands { cursor, names, text, started: false }
    }

    pub fn write(&mut self, part: impl Display) {
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{part}");
    }

    /// Starts the text again.
    pub fn rewrite(&mut self, text: impl Display) {
        self.text.clear();
        self.write(text);
    }

    /// Takes the comma before an operand, unless it is the first.
    fn next_operand(&mut self) -> Parsed<()> {
        self.text.push(if self.started { ',' } else { ' ' });
        if std::mem::replace(&mut self.started, true) { self.cursor.expect(",") } else { Ok(()) }
    }

    /// Takes a word if the table has it.
    fn keyword<T: Copy>(&mut self, table: &[(&'static str, T)]) -> Option<(&'static str, T)> {
        let found = table.iter().find(|entry| entry.0.eq_ignore_ascii_case(self.cursor.peek()))?;
        self.cursor.take();
        Some(*found)
    }

    fn bare_register(&mut self, size: Option<Size>) -> Parsed<Reg> {
        let name = self.cursor.peek();
        let Some(found) =
            register::general(name).filter(|it| size.is_none_or(|size| size == it.size))
        else {
            return Err(match (other_register(name), size) {
                (Some(feature), _) => {
                    self.cursor.error(format!("`{name}` is not supported ({feature})"))
                }
                (None, None) => self.cursor.expected("a register"),
                (None, Some(Size::Quad)) => self.cursor.expected("an X register"),
                (None, Some(_)) => self.cursor.expected("a W register"),
            });
        };
        self.cursor.take();
        self.write(found);
        Ok(found)
    }

    /// A register of either size.
    pub fn any(&mut self) -> Parsed<Reg> {
        self.next_operand()?;
        self.bare_register(None)
    }

    pub fn sized(&mut self, size: Size) -> Parsed<Reg> {
        self.next_operand()?;
        self.bare_register(Some(size))
    }

    pub fn system(&mut self) -> Parsed<Register> {
        self.next_operand()?;
        let found = register::system(self.cursor.peek());
        let found = found.ok_or_else(|| self.cursor.expected("a system register"))?;
        self.cursor.take();
        self.write(Reg::wide(found));
        Ok(found)
    }

    /// Whether a number comes after so many tokens.
    fn number_at(&self, ahead: usize) -> bool {
        self.cursor.peek_at(ahead).starts_with(|c: char| c.is_ascii_digit() || "#+-".contains(c))
    }

    pub fn immediate_follows(&self) -> bool {
        self.cursor.peek() == "," && self.number_at(1)
    }

    fn number(&mut self) -> Parsed<i64> {
        self.cursor.eat("#");
        self.cursor.eat("+");
        self.cursor.integer()
    }

    fn number_in(&mut self, range: RangeInclusive<i64>) -> Parsed<i64> {
        let number = self.number()?;
        let outside = || format!("{number} is not between {} and {}", range.start(), range.end());
        if range.contains(&number) { Ok(number) } else { Err(self.cursor.error(outside())) }
    }

    pub fn immediate(&mut self, range: RangeInclusive<i64>) -> Parsed<i64> {
        self.next_operand()?;
        let number = self.number_in(range)?;
        self.write(format_args!("#{number}"));
        Ok(number)
    }

    /// The amount in `,LSL #16`, if that follows. It is not written down.
    pub fn left_shift(&mut self) -> Parsed<Option<i64>> {
        if !self.cursor.eat(",") {
            return Ok(None);
        }
        self.keyword(&SHIFTS[..1]).ok_or_else(|| self.cursor.expected("`LSL`"))?;
        self.number_in(0..=63).map(Some)
    }

    pub fn condition(&mut self) -> Parsed<Condition> {
        self.next_operand()?;
        let condition = Condition::named(self.cursor.peek());
        let condition =
            condition.ok_or_else(|| self.cursor.expected("a condition such as `EQ`"))?;
        self.cursor.take();
        self.write(condition.name());
        Ok(condition)
    }

    /// A label, or `.+8`: so many bytes from this instruction.
    pub fn target(&mut self) -> Parsed<Target> {
        self.next_operand()?;
        if !self.cursor.eat(".") {
            let (target, text) = self.names.label(self.cursor)?;
            self.write(text);
            return Ok(target);
        }
        let bytes = self.number()?;
        if bytes % 4 != 0 {
            return Err(self.cursor.error("instructions are 4 bytes apart"));
        }
        self.write(format_args!(".{bytes:+}"));
        Ok(self.names.here().moved(bytes / 4))
    }

    /// The last operand of an arithmetic instruction on registers of this size.
    pub fn last(&mut self, size: Size) -> Parsed<Operand> {
        if self.immediate_follows() {
            let number = self.immediate(i64::MIN..=i64::MAX)?;
            let amount = self.left_shift()?.unwrap_or(0);
            if amount != 0 {
                self.write(format_args!(",LSL #{amount}"));
            }
            return Ok(Operand::Immediate(number << amount));
        }
        let source = self.any()?;
        let modified = self.cursor.eat(",");
        if let Some((name, extension)) = self.keyword(&EXTENSIONS).filter(|_| modified) {
            self.write(format_args!(",{name}"));
            let amount = self.number_at(0).then(|| self.number_in(0..=63)).transpose()?;
            amount.inspect(|amount| self.write(format_args!(" #{amount}")));
            return Ok(Operand::Extended(source, extension, amount.unwrap_or(0)));
        } else if source.size != size {
            return Err(self
                .cursor
                .error(format!("`{source}` has another size than the other operands")));
        } else if !modified {
            return Ok(Operand::Shifted(source, Shift::Left, 0));
        }
        let (name, shift) = self.keyword(&SHIFTS).ok_or_else(|| self.cursor.expected("a shift"))?;
        let amount = self.number_in(0..=63)?;
        if amount != 0 {
            self.write(format_args!(",{name} #{amount}"));
        }
        Ok(Operand::Shifted(source, shift, amount))
    }

    /// An operand in brackets, and what follows it.
    pub fn address(&mut self) -> Parsed<(Register, Addressing)> {
        self.next_operand()?;
        self.cursor.expect("[")?;
        self.write('[');
        let base = self.bare_register(Some(Size::Quad))?;
        if base.is_zero() {
            return Err(self.cursor.error("`XZR` cannot hold an address"));
        }
        let has_offset = self.immediate_follows();
        let mut addressing = match (has_offset, self.cursor.eat(",")) {
            (true, _) => Addressing::Offset(self.number()?),
            (false, true) => self.index()?,
            (false, false) => Addressing::Offset(0),
        };
        self.cursor.expect("]")?;
        match addressing {
            Addressing::Offset(offset) if has_offset && self.cursor.eat("!") => {
                self.write(format_args!(",#{offset}]!"));
                addressing = Addressing::PreIndex(offset);
            }
            Addressing::Offset(_) if !has_offset && self.cursor.eat(",") => {
                let offset = self.number()?;
                self.write(format_args!("]#{offset}"));
                addressing = Addressing::PostIndex(offset);
            }
            Addressing::Offset(offset) if offset != 0 => self.write(format_args!(",#{offset}]")),
            _ => self.write(']'),
        }
        Ok((base.register, addressing))
    }

    fn index(&mut self) -> Parsed<Addressing> {
        self.write(',');
        let index = self.bare_register(None)?.register;
        if !self.cursor.eat(",") {
            return Ok(Addressing::Indexed(index, None, 0));
        }
        let found = self.keyword(&INDEX_EXTENSIONS);
        let (name, extension) =
            found.ok_or_else(|| self.cursor.expected("`LSL` or an extension"))?;
        let amount = if self.number_at(0) { self.number_in(0..=63)? } else { 0 };
        match (name, amount) {
            ("LSL", 0) => {}
            (_, 0) => self.write(format_args!(",{name}")),
            _ => self.write(format_args!(",{name} #{amount}")),
        }
        Ok(Addressing::Indexed(index, extension, amount))
    }

    /// A register in brackets.
    pub fn base(&mut self) -> Parsed<Register> {
        match self.address()? {
            (base, Addressing::Offset(0)) => Ok(base),
            _ => Err(self.cursor.error("this instruction takes no offset")),
        }
    }
}

/// The feature that a register belongs to, if it is one that is refused.
fn other_register(name: &str) -> Option<&'static str> {
    let (letter, rest) = name.split_at_checked(1)?;
    let numbered = rest.starts_with(|c: char| c.is_ascii_digit());
    match letter.to_ascii_uppercase().as_str() {
        "C" if numbered || rest.eq_ignore_ascii_case("ZR") => Some("Morello's capabilities"),
        "V" | "B" | "H" | "S" | "D" | "Q" | "Z" | "P" if numbered => Some("vector instructions"),
        _ => None,
    }
}
