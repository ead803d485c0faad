//! The instructions of x86-64.
//!
//! A load acquires and a store releases, which is weaker than the processor: so do de Vilhena, Lahav,
//! Vafeiadis and Raad, "Extending the C/C++ Memory Model with Inline Assembly" (OOPSLA 2024), where
//! such accesses meet C's. Departure: among themselves they keep TSO's order only under `tso`.

mod operand;
mod update;

use super::Dialect;
use super::machine::{Conditions, Machine, Test};
use super::registers::{CARRY, OVERFLOW, SIGN, Slot, ZERO_FLAG};
use super::template::Statement;
use crate::lower::emit::{BIT, ONE, ZERO};
use bytecode::{Assist, Binary, Operand, Unary, Width};
use operand::{Argument, RAX, RCX, RDX};
use update::Target;

pub const DIALECT: Dialect = Dialect {
    register: |name| operand::register(name).map(|it| it.0),
    condition: |machine, name| machine.condition(CONDITIONS, name),
    lower,
};

const CONDITIONS: Conditions = &[
    (&["e", "z"], &["ne", "nz"], Test::Flag(ZERO_FLAG)),
    (&["b", "c", "nae"], &["nb", "nc", "ae"], Test::Flag(CARRY)),
    (&["s"], &["ns"], Test::Flag(SIGN)),
    (&["o"], &["no"], Test::Flag(OVERFLOW)),
    (&["be", "na"], &["nbe", "a"], Test::BelowOrEqual),
    (&["l", "nge"], &["nl", "ge"], Test::Less),
    (&["le", "ng"], &["nle", "g"], Test::LessOrEqual),
];

const SUFFIXES: [(char, u8); 4] = [('b', 8), ('w', 16), ('l', 32), ('q', 64)];

const PREFETCHES: &[&str] = &["", "w", "t0", "t1", "t2", "nta"];

#[derive(Clone, Copy)]
enum Kind {
    Move,
    Address,
    Arithmetic(Binary),
    /// `adc` and `sbb`.
    WithCarry(Binary),
    /// It only sets the flags.
    Compare(Binary),
    /// `inc` and `dec`.
    Count(Binary),
    Negate,
    Not,
    Shift(Binary),
    Exchange,
    ExchangeAndAdd,
    CompareAndExchange,
    Bit(Option<Binary>),
    /// `bsf` and `bsr`, by the zeros that they count.
    Scan(Unary),
    SwapBytes,
}

/// Those that take a suffix for their width.
const INSTRUCTIONS: &[(&str, Kind)] = &[
    ("mov", Kind::Move),
    ("movabs", Kind::Move),
    ("lea", Kind::Address),
    ("add", Kind::Arithmetic(Binary::Add)),
    ("sub", Kind::Arithmetic(Binary::Sub)),
    ("and", Kind::Arithmetic(Binary::And)),
    ("or", Kind::Arithmetic(Binary::Or)),
    ("xor", Kind::Arithmetic(Binary::Xor)),
    ("adc", Kind::WithCarry(Binary::Add)),
    ("sbb", Kind::WithCarry(Binary::Sub)),
    ("cmp", Kind::Compare(Binary::Sub)),
    ("test", Kind::Compare(Binary::And)),
    ("inc", Kind::Count(Binary::Add)),
    ("dec", Kind::Count(Binary::Sub)),
    ("neg", Kind::Negate),
    ("not", Kind::Not),
    ("shl", Kind::Shift(Binary::Shl)),
    ("sal", Kind::Shift(Binary::Shl)),
    ("shr", Kind::Shift(Binary::LShr)),
    ("sar", Kind::Shift(Binary::AShr)),
    ("xchg", Kind::Exchange),
    ("xadd", Kind::ExchangeAndAdd),
    ("cmpxchg", Kind::CompareAndExchange),
    ("bt", Kind::Bit(None)),
    ("bts", Kind::Bit(Some(Binary::Or))),
    ("btr", Kind::Bit(Some(Binary::And))),
    ("btc", Kind::Bit(Some(Binary::Xor))),
    ("bsf", Kind::Scan(Unary::TrailingZeros)),
    ("bsr", Kind::Scan(Unary::LeadingZeros)),
    ("bswap", Kind::SwapBytes),
];

fn suffix(letter: char) -> Option<Width> {
    SUFFIXES.iter().find(|it| it.0 == letter).map(|it| Width(it.1))
}

/// The instruction, and the width that its suffix gives.
fn find(name: &str) -> Option<(Kind, Option<Width>)> {
    let named = |name| INSTRUCTIONS.iter().find(|it| it.0 == name).map(|it| it.1);
    named(name).map(|kind| (kind, None)).or_else(|| {
        let width = suffix(name.chars().last()?)?;
        Some((named(&name[..name.len() - 1])?, Some(width)))
    })
}

fn lower(m: &mut Machine, statement: &Statement) -> Option<()> {
    let (name, prefix) = (statement.mnemonic.as_str(), statement.prefix.as_deref());
    if let (Some(condition), [target], None) =
        (name.strip_prefix('j'), &statement.operands[..], prefix)
    {
        let holds = if condition == "mp" { ONE } else { m.condition(CONDITIONS, condition)? };
        return m.jump_if(holds, target);
    }
    let is_locked = prefix.map_or(Some(false), |it| (it == "lock").then_some(true))?;
    let arguments =
        statement.operands.iter().map(|it| m.argument(it)).collect::<Option<Vec<_>>>()?;
    let pair = |place, bits| Target { place, width: Width(bits), is_locked };
    match (find(name), name, &arguments[..]) {
        (Some((kind, width)), ..) => {
            let own = arguments.iter().rev().find_map(|it| match it {
                Argument::Register(_, width) => Some(*width),
                _ => None,
            });
            let (&place, sources) = arguments.split_last()?;
            m.sized(kind, sources, Target { place, width: width.or(own)?, is_locked })
        }
        (_, "cmpxchg8b", &[place]) => m.cmpxchg_pair(pair(place, 64)),
        (_, "cmpxchg16b", &[place]) => m.cmpxchg_pair(pair(place, 128)),
        _ if is_locked => None,
        _ => m.special(name, &arguments),
    }
}

impl Machine<'_> {
    fn sized(&mut self, kind: Kind, sources: &[Argument], target: Target) -> Option<()> {
        use Argument::{Memory, Register};
        let Target { place, width, is_locked } = target;
        // `xor %eax, %eax` and its like do not depend on the register, which may be undefined.
        if let (
            Kind::Arithmetic(Binary::Xor | Binary::Sub) | Kind::WithCarry(Binary::Sub),
            &[Register(one, _)],
            Register(other, _),
        ) = (kind, sources, place)
            && one == other
        {
            self.put(place, width, ZERO)?;
        }
        match (kind, sources) {
            (Kind::Arithmetic(op), &[source]) => {
                let operand = self.get(source, width)?;
                self.calculate(target, op, operand)?;
            }
            (Kind::Count(op), []) => {
                let carry = self.read(CARRY, BIT);
                self.calculate(target, op, ONE)?;
                self.set(CARRY, carry);
            }
            (Kind::Negate, []) => self.negate(target)?,
            (Kind::Not, []) => _ = self.modify(target, Some(Binary::Xor), width.mask().into())?,
            (Kind::Exchange, &[source]) => {
                let (register, place) =
                    if let Memory(_) = source { (place, source) } else { (source, place) };
                let is_locked = is_locked || matches!(place, Memory(_));
                let value = self.get(register, width)?;
                let old = self.modify(Target { place, width, is_locked }, None, value)?;
                self.put(register, width, old)?;
            }
            (Kind::ExchangeAndAdd, &[source @ Register(..)]) if matches!(place, Memory(_)) => {
                let operand = self.get(source, width)?;
                let old = self.calculate(target, Binary::Add, operand)?;
                self.put(source, width, old)?;
            }
            (Kind::CompareAndExchange, &[source @ Register(..)]) => {
                let new = self.get(source, width)?;
                self.cmpxchg(target, new)?;
            }
            (Kind::Bit(op), &[number]) => self.bit(target, op, number)?,
            _ if is_locked => return None,
            _ => self.unlockable(kind, sources, place, width)?,
        }
        Some(())
    }

    fn unlockable(
        &mut self,
        kind: Kind,
        sources: &[Argument],
        place: Argument,
        width: Width,
    ) -> Option<()> {
        let result = match (kind, sources) {
            (Kind::Move, &[source]) => self.get(source, width)?,
            (Kind::Address, &[Argument::Memory(address)]) => {
                self.out.resize(address, Width::POINTER, width)
            }
            (Kind::Compare(op), &[source]) => {
                let (right, left) = (self.get(source, width)?, self.get(place, width)?);
                self.compute(op, width, left, right);
                return Some(());
            }
            (Kind::WithCarry(op), &[source]) => {
                let (right, left) = (self.get(source, width)?, self.get(place, width)?);
                self.with_carry(op, width, left, right)
            }
            (Kind::Shift(op), [] | [_]) => {
                let count = sources.first().map_or(Some(ONE), |it| self.get(*it, Width(8)))?;
                let value = self.get(place, width)?;
                self.shift(op, width, value, count)
            }
            (Kind::Scan(op), &[source]) => {
                let (value, before) = (self.get(source, width)?, self.get(place, width)?);
                let zeros = self.out.unary(op, width, value);
                let last = if op == Unary::LeadingZeros { u32::from(width.0 - 1) } else { 0 };
                let found = self.out.binary(Binary::Xor, width, zeros, last.into());
                let is_zero = self.out.binary(Binary::Eq, width, value, ZERO);
                self.spoil_flags();
                self.set(ZERO_FLAG, is_zero);
                self.out.select(is_zero, before, found)
            }
            (Kind::SwapBytes, []) if width >= Width(32) => {
                let value = self.get(place, width)?;
                self.out.unary(Unary::SwapBytes, width, value)
            }
            _ => return None,
        };
        self.put(place, width, result)
    }

    fn with_carry(&mut self, op: Binary, width: Width, left: Operand, right: Operand) -> Operand {
        let carry = self.read(CARRY, BIT);
        let partial = self.compute(op, width, left, right);
        let first = [CARRY, OVERFLOW].map(|flag| (flag, self.read(flag, BIT)));
        let result = self.compute(op, width, partial, carry);
        for (flag, first) in first {
            let second = self.read(flag, BIT);
            let either = self.out.binary(Binary::Xor, BIT, first, second);
            self.set(flag, either);
        }
        result
    }

    /// It leaves the carry and the overflow undefined.
    fn shift(&mut self, op: Binary, width: Width, value: Operand, count: Operand) -> Operand {
        let wide = width.max(Width(32));
        let count = self.out.binary(Binary::And, Width(8), count, u32::from(wide.0 - 1).into());
        let value =
            if op == Binary::AShr { self.out.resize_signed(value, width, wide) } else { value };
        let result = self.out.binary(op, wide, value, count);
        let result = self.out.resize(result, wide, width);
        let before = [ZERO_FLAG, SIGN].map(|flag| (flag, self.read(flag, BIT)));
        self.spoil_flags();
        for ((flag, before), test) in before.into_iter().zip([Binary::Eq, Binary::SLt]) {
            let after = self.out.binary(test, width, result, ZERO);
            let value = self.out.select(count, after, before);
            self.set(flag, value);
        }
        result
    }

    /// The instructions whose names hold a condition or two widths, and those with no operands.
    fn special(&mut self, name: &str, arguments: &[Argument]) -> Option<()> {
        match (name, arguments) {
            ("syscall", []) => self.system_call([0, 7, 6, 2, 10, 8, 9], RAX)?,
            ("rdtsc" | "rdtscp", []) => {
                let (cycles, half) = (self.assist(Assist::CycleCounter, Vec::new())?, Width(32));
                let halves = self.out.repack(&[(cycles, Width::POINTER)], &[half; 2]);
                let count = if name == "rdtscp" { 3 } else { 2 };
                for (slot, value) in
                    [(RAX, halves[0]), (RDX, halves[1]), (RCX, ZERO)].into_iter().take(count)
                {
                    self.write(slot, half, value);
                }
            }
            ("ud2", []) => self.trap(),
            (_, [Argument::Memory(_)])
                if name.strip_prefix("prefetch").is_some_and(|it| PREFETCHES.contains(&it)) => {}
            (_, &[to]) => {
                let holds = self.condition(CONDITIONS, name.strip_prefix("set")?)?;
                self.put(to, Width(8), holds)?;
            }
            (_, &[from, to @ Argument::Register(_, width)]) => {
                let value = match name.strip_prefix("cmov") {
                    Some(condition) => self.conditional(condition, [from, to], width)?,
                    None => self.extended(name, from, width)?,
                };
                self.put(to, width, value)?;
            }
            _ => return None,
        }
        Some(())
    }

    fn conditional(
        &mut self,
        condition: &str,
        [from, to]: [Argument; 2],
        width: Width,
    ) -> Option<Operand> {
        let bare = condition.strip_suffix(|it| suffix(it) == Some(width));
        let holds =
            self.condition(CONDITIONS, condition).or_else(|| self.condition(CONDITIONS, bare?))?;
        let (then, otherwise) = (self.get(from, width)?, self.get(to, width)?);
        Some(self.out.select(holds, then, otherwise))
    }

    /// `movzbl`, `movslq` and their like.
    fn extended(&mut self, name: &str, from: Argument, width: Width) -> Option<Operand> {
        let [b'm', b'o', b'v', how @ (b'z' | b's'), narrow, wide] = *name.as_bytes() else {
            return None;
        };
        let narrow = suffix(narrow.into()).filter(|_| suffix(wide.into()) == Some(width))?;
        let value = self.get(from, narrow).filter(|_| narrow < width)?;
        Some(if how == b's' { self.out.resize_signed(value, narrow, width) } else { value })
    }
}
