//! The formats of `printf`.

use super::format_float;
use super::numbers::long_double;
use crate::machine::{Flow, Machine, float};
use crate::value::Value;
use bytecode::{Float, Target, Width};
use graph::Address;

/// The largest width or precision.
const LONGEST_FIELD: usize = 1 << 24;

/// Where the next value to format is.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// Among the call's arguments, at this place.
    Arguments(usize),
    /// In memory, in the layout of [`Call::rest`](bytecode::Call::rest).
    Memory(Address),
}

impl Source {
    /// The values of the `va_list` that an argument points to.
    pub fn list(m: &mut Machine, argument: usize) -> Flow<Source> {
        Source::values_of_list(m, argument).map(Source::Memory)
    }

    /// Where those are. Front ends mark the list's register areas as spent, so only its pointer to
    /// the stack counts.
    pub fn values_of_list(m: &mut Machine, argument: usize) -> Flow<Address> {
        let offset = match m.program.frontend.target() {
            Target::X86_64 => 8,
            Target::AArch64 => 0,
        };
        let list = m.pointer(argument)?;
        Ok(Address(m.read_value(list.offset(offset), 8)? as u64))
    }

    /// The source that starts so many values later, none of which may be a `long double`.
    pub fn skip(self, values: usize) -> Source {
        match self {
            Source::Arguments(next) => Source::Arguments(next + values),
            Source::Memory(next) => Source::Memory(next.offset(8 * values as u64)),
        }
    }

    pub fn take(&mut self, m: &mut Machine, width: Width) -> Flow<u128> {
        let value = match self {
            Source::Arguments(next) => {
                *next += 1;
                m.argument(*next - 1)
            }
            Source::Memory(next) => {
                let slot = if width.0 > 64 { 16 } else { 8 };
                let at = Address(next.0.wrapping_add(slot - 1) & !(slot - 1));
                *next = at.offset(slot);
                Value::loaded(m.read(at, width.0 / 8, None)?, at, None)
            }
        };
        m.demand(value, width.mask(), "a formatted argument")
    }
}

/// Passes the digits at the start of a template, and gives their number. It saturates.
pub(super) fn decimal(template: &mut &[u8]) -> usize {
    let mut number = 0u32;
    while let [digit @ b'0'..=b'9', rest @ ..] = template {
        number = number.saturating_mul(10).saturating_add((digit - b'0').into());
        *template = rest;
    }
    number as usize
}

/// Passes an `n$`, and gives the number of values before the one that it names.
pub(super) fn position(template: &mut &[u8]) -> Option<usize> {
    let mut rest = *template;
    let before = decimal(&mut rest).checked_sub(1)?;
    *template = rest.strip_prefix(b"$")?;
    Some(before)
}

/// Passes a length modifier, if there is one, and gives it with the width of an integer under it.
pub(super) fn length(template: &mut &[u8]) -> (&'static str, u8) {
    let found = LENGTHS.into_iter().find(|it| template.starts_with(it.0.as_bytes()));
    let (length, bits) = found.unwrap_or(("", 32));
    *template = &template[length.len()..];
    (length, bits)
}

/// What stands between a `%` and its conversion.
#[derive(Default)]
pub(super) struct Spec {
    pub left: bool,
    pub plus: bool,
    pub space: bool,
    pub alternative: bool,
    pub zeros: bool,
    pub width: usize,
    pub precision: Option<usize>,
}

/// A converted value. Zeros that pad it go between the two parts.
pub(super) struct Field {
    pub prefix: String,
    pub body: Vec<u8>,
    pub takes_zeros: bool,
}

impl Spec {
    pub fn sign(&self, is_negative: bool) -> &'static str {
        let signs = [(is_negative, "-"), (self.plus, "+"), (self.space, " ")];
        signs.iter().find(|sign| sign.0).map_or("", |sign| sign.1)
    }

    fn pad(&self, field: &Field, out: &mut Vec<u8>) {
        let gap = self.width.saturating_sub(field.prefix.len() + field.body.len());
        let [before, inside, after] = match (self.left, self.zeros && field.takes_zeros) {
            (true, _) => [0, 0, gap],
            (false, true) => [0, gap, 0],
            (false, false) => [gap, 0, 0],
        };
        out.resize(out.len() + before, b' ');
        out.extend(field.prefix.bytes());
        out.resize(out.len() + inside, b'0');
        out.extend(&field.body);
        out.resize(out.len() + after, b' ');
    }
}

impl Field {
    fn text(body: impl Into<Vec<u8>>) -> Field {
        Field { prefix: String::new(), body: body.into(), takes_zeros: false }
    }
}

/// The length modifiers, the longer spellings first, with the width of an integer under each.
const LENGTHS: [(&str, u8); 9] = [
    ("hh", 8),
    ("h", 16),
    ("ll", 64),
    ("l", 64),
    ("q", 64),
    ("L", 64),
    ("j", 64),
    ("z", 64),
    ("t", 64),
];

/// Where a text goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sink {
    Output,
    /// The program can read it there.
    Memory,
}

struct Formatter<'m, 'a> {
    m: &'m mut Machine<'a>,
    sink: Sink,
    template: &'m [u8],
    source: Source,
    /// Where the first value is.
    first: Source,
    out: Vec<u8>,
}

pub(super) fn format(
    m: &mut Machine,
    template: &[u8],
    source: Source,
    sink: Sink,
) -> Flow<Vec<u8>> {
    let mut formatter = Formatter { m, sink, template, source, first: source, out: Vec::new() };
    while let Some(&byte) = formatter.template.split_off_first() {
        match byte {
            b'%' => formatter.directive()?,
            _ => formatter.out.push(byte),
        }
    }
    Ok(formatter.out)
}

impl Formatter<'_, '_> {
    fn skip(&mut self, word: &str) -> bool {
        self.template.strip_prefix(word.as_bytes()).map(|rest| self.template = rest).is_some()
    }

    /// A value to show.
    fn take(&mut self, bits: u8) -> Flow<u128> {
        let value = self.source.take(self.m, Width(bits))?;
        self.m.key_on(value);
        if self.sink == Sink::Memory && !self.m.is_stepwise {
            self.m.notice_scrambled(value);
        }
        Ok(value)
    }

    fn take_pointer(&mut self) -> Flow<u64> {
        Ok(self.source.take(self.m, Width::POINTER)? as u64)
    }

    fn seek(&mut self, position: Option<usize>) {
        self.source = position.map_or(self.source, |before| self.first.skip(before));
    }

    /// A width or a precision.
    fn number(&mut self) -> Flow<isize> {
        let number = if self.skip("*") {
            let position = position(&mut self.template);
            self.seek(position);
            self.take(32)? as i32 as isize
        } else {
            decimal(&mut self.template) as isize
        };
        if number.unsigned_abs() > LONGEST_FIELD {
            return Err(self.m.unsupported(format!("a field of more than {LONGEST_FIELD} bytes")));
        }
        Ok(number)
    }

    fn spec(&mut self) -> Flow<Spec> {
        let mut spec = Spec::default();
        while let [flag, rest @ ..] = self.template {
            match flag {
                b'-' => spec.left = true,
                b'+' => spec.plus = true,
                b' ' => spec.space = true,
                b'#' => spec.alternative = true,
                b'0' => spec.zeros = true,
                b'\'' => {}
                _ => break,
            }
            self.template = rest;
        }
        let width = self.number()?;
        (spec.width, spec.left) = (width.unsigned_abs(), spec.left || width < 0);
        if self.skip(".") {
            spec.precision = usize::try_from(self.number()?).ok();
        }
        Ok(spec)
    }

    fn directive(&mut self) -> Flow {
        let start = self.template;
        let position = position(&mut self.template);
        let spec = self.spec()?;
        self.seek(position);
        let (length, bits) = length(&mut self.template);
        let conversion = self.template.split_off_first().copied().unwrap_or(0);
        let field = match (conversion, length) {
            (b'%', _) => {
                self.out.push(b'%');
                return Ok(());
            }
            (b'n', _) => {
                let place = Address(self.take_pointer()?);
                return self.m.write_value(place, bits / 8, self.out.len() as u64);
            }
            (b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'b', _) => {
                integer(&spec, conversion, Width(bits), self.take(bits)?)
            }
            (b'c', "") => Field::text([self.take(8)? as u8]),
            (b's', "") => self.string(&spec)?,
            (b'p', _) => match self.take(64)? {
                0 => Field::text("(nil)"),
                address => integer(&spec, b'p', Width::POINTER, address),
            },
            (b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A', _) => {
                let is_long = matches!(length, "L" | "ll" | "q");
                if is_long && position.is_some() && matches!(self.source, Source::Memory(_)) {
                    return Err(self.m.unsupported("a numbered `long double` in a `va_list`"));
                }
                let format = if is_long { long_double(self.m) } else { Float::Double };
                format_float::field(&spec, conversion, format, self.take(float::width(format).0)?)
            }
            _ => {
                let spelling = String::from_utf8_lossy(&start[..start.len() - self.template.len()]);
                return Err(self.m.unsupported(format!("the format `%{spelling}`")));
            }
        };
        spec.pad(&field, &mut self.out);
        self.m.spend((spec.width + field.body.len()) as u64)
    }

    fn string(&mut self, spec: &Spec) -> Flow<Field> {
        let limit = spec.precision.map_or(u64::MAX, |precision| precision as u64);
        Ok(match self.take_pointer()? {
            0 => Field::text(if limit < 6 { "" } else { "(null)" }),
            address => Field::text(self.m.string_at(Address(address), limit)?),
        })
    }
}

fn integer(spec: &Spec, conversion: u8, width: Width, bits: u128) -> Field {
    let signed = width.signed(bits);
    let marked = |mark| if spec.alternative && bits != 0 { mark } else { "" };
    let pointer_mark = format!("{}0x", spec.sign(false));
    let (prefix, digits) = match conversion {
        b'd' | b'i' => (spec.sign(signed < 0), signed.unsigned_abs().to_string()),
        b'o' => ("", format!("{bits:o}")),
        b'x' => (marked("0x"), format!("{bits:x}")),
        b'X' => (marked("0X"), format!("{bits:X}")),
        b'b' => (marked("0b"), format!("{bits:b}")),
        b'p' => (pointer_mark.as_str(), format!("{bits:x}")),
        _ => ("", bits.to_string()),
    };
    let digits = digits.trim_start_matches('0');
    let octal_mark = usize::from(conversion == b'o' && spec.alternative);
    let zeros = spec.precision.unwrap_or(1).saturating_sub(digits.len()).max(octal_mark);
    let body = ("0".repeat(zeros) + digits).into();
    Field { prefix: prefix.into(), body, takes_zeros: spec.precision.is_none() }
}
