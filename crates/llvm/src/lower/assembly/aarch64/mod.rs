//! The instructions of AArch64.

mod memory;

use super::Dialect;
use super::constraints::Place;
use super::machine::{Conditions, Machine, Test};
use super::registers::{CARRY, OVERFLOW, SIGN, Slot, ZERO_FLAG};
use super::template::{Statement, number};
use crate::lower::emit::{BIT, ONE, ZERO};
use bytecode::{Assist, Binary, Operand, Unary, Width};

pub const DIALECT: Dialect = Dialect {
    register: |name| register(name).map(|it| it.0),
    condition: |machine, name| machine.condition(CONDITIONS, name),
    lower,
};

/// The carry is kept as its negation.
const CONDITIONS: Conditions = &[
    (&["eq"], &["ne"], Test::Flag(ZERO_FLAG)),
    (&["lo", "cc"], &["hs", "cs"], Test::Flag(CARRY)),
    (&["mi"], &["pl"], Test::Flag(SIGN)),
    (&["vs"], &["vc"], Test::Flag(OVERFLOW)),
    (&["ls"], &["hi"], Test::BelowOrEqual),
    (&["lt"], &["ge"], Test::Less),
    (&["le"], &["gt"], Test::LessOrEqual),
];

/// Each with whether it inverts its second operand. With a final `s` it sets the flags.
const ARITHMETIC: &[(&str, Binary, bool)] = &[
    ("add", Binary::Add, false),
    ("sub", Binary::Sub, false),
    ("and", Binary::And, false),
    ("orr", Binary::Or, false),
    ("eor", Binary::Xor, false),
    ("bic", Binary::And, true),
    ("orn", Binary::Or, true),
];

#[derive(Clone, Copy)]
enum Argument {
    /// With no slot it is the zero register.
    Register(Option<Slot>, Width),
    Immediate(u64),
}

fn register(name: &str) -> Option<(Slot, Width)> {
    let (width, number) =
        name.strip_prefix('w').map(|it| (32, it)).or(name.strip_prefix('x').map(|it| (64, it)))?;
    Some((Slot(number.parse().ok().filter(|it| *it < 29)?), Width(width)))
}

fn lower(m: &mut Machine, statement: &Statement) -> Option<()> {
    let name = statement.mnemonic.as_str();
    let texts = Vec::from_iter(statement.operands.iter().map(String::as_str));
    match (name, &texts[..]) {
        _ if statement.prefix.is_some() => None,
        ("b", [target]) => m.jump_if(ONE, target),
        ("cbz" | "cbnz", [value, target]) => {
            let (value, width) = m.source(value)?;
            let op = if name == "cbz" { Binary::Eq } else { Binary::Ne };
            let holds = m.out.binary(op, width, value, ZERO);
            m.jump_if(holds, target)
        }
        ("brk" | "udf", [_]) => {
            m.trap();
            Some(())
        }
        ("svc", [_]) => m.system_call([8, 0, 1, 2, 3, 4, 5], Slot(0)),
        ("prfm", [_, _]) => Some(()),
        (_, [target]) if name.starts_with('b') => {
            let holds = m.condition(CONDITIONS, name[1..].trim_start_matches('.'))?;
            m.jump_if(holds, target)
        }
        (_, [registers @ .., place])
            if ["ld", "st", "cas", "swp"].iter().any(|it| name.starts_with(it)) =>
        {
            m.access(name, registers, place)
        }
        ("cmp", [left, right]) => m.operate("subs", left, right).map(drop),
        ("cmn", [left, right]) => m.operate("adds", left, right).map(drop),
        ("tst", [left, right]) => m.operate("ands", left, right).map(drop),
        (_, [to, sources @ ..]) => {
            let Argument::Register(slot, width) = m.term(to)? else { return None };
            let value = m.evaluate(name, sources, width)?;
            slot.into_iter().for_each(|slot| m.write(slot, width, value));
            Some(())
        }
        _ => None,
    }
}

impl Machine<'_> {
    fn term(&mut self, text: &str) -> Option<Argument> {
        let text = text.trim_start_matches('#').to_ascii_lowercase();
        if !text.starts_with('$') {
            let zero = [("wzr", 32), ("xzr", 64)].into_iter().find(|it| it.0 == text);
            let named = register(&text).map(|(slot, width)| Argument::Register(Some(slot), width));
            let zero = zero.map(|it| Argument::Register(None, Width(it.1)));
            return zero.or(named).or(number(&text).map(Argument::Immediate));
        }
        let (place, modifier) = self.operand(&text)?;
        let width = match modifier {
            Some('w') => Width(32),
            Some('x') | None => Width(64),
            Some(_) => return None,
        };
        match place {
            Place::Register(slot, _) => Some(Argument::Register(Some(slot), width)),
            Place::Immediate(0) if modifier.is_some() => Some(Argument::Register(None, width)),
            Place::Immediate(value) => Some(Argument::Immediate(value)),
            _ => None,
        }
    }

    /// The low bits of a register or an immediate.
    fn bits(&mut self, argument: Argument, width: Width) -> Operand {
        match argument {
            Argument::Register(slot, _) => slot.map_or(ZERO, |slot| self.read(slot, width)),
            Argument::Immediate(value) => Operand::Const(u128::from(value) & width.mask()),
        }
    }

    /// The value and the width of a register.
    fn source(&mut self, text: &str) -> Option<(Operand, Width)> {
        let register @ Argument::Register(_, width) = self.term(text)? else { return None };
        Some((self.bits(register, width), width))
    }

    /// The value of an immediate, or of a register of that width.
    fn second(&mut self, text: &str, width: Width) -> Option<Operand> {
        match self.term(text)? {
            Argument::Register(_, own) if own != width => None,
            argument => Some(self.bits(argument, width)),
        }
    }

    fn evaluate(&mut self, name: &str, sources: &[&str], width: Width) -> Option<Operand> {
        let zero = if width == Width(32) { "wzr" } else { "xzr" };
        match (name, sources) {
            ("mov", [from]) => self.second(from, width),
            ("mvn", [from]) => self.operate("orn", zero, from),
            ("neg", [from]) => self.operate("sub", zero, from),
            ("clz" | "rbit", [from]) => {
                let op = if name == "clz" { Unary::LeadingZeros } else { Unary::ReverseBits };
                self.second(from, width).map(|value| self.out.unary(op, width, value))
            }
            ("cset", [condition]) => self.condition(CONDITIONS, &condition.to_ascii_lowercase()),
            ("mrs", [register]) => match &*register.to_ascii_lowercase() {
                "tpidr_el0" => self.assist(Assist::ThreadPointer, Vec::new()),
                "cntvct_el0" => self.assist(Assist::CycleCounter, Vec::new()),
                _ => None,
            },
            (_, [left, right]) => self.operate(name, left, right),
            _ => None,
        }
    }

    fn operate(&mut self, name: &str, left: &str, right: &str) -> Option<Operand> {
        let bare = name.strip_suffix('s').unwrap_or(name);
        let &(_, op, inverts) = ARITHMETIC.iter().find(|it| it.0 == bare)?;
        let (left, width) = self.source(left)?;
        let mut right = self.second(right, width)?;
        if inverts {
            right = self.out.binary(Binary::Xor, width, right, width.mask().into());
        }
        if bare == name {
            return Some(self.out.binary(op, width, left, right));
        }
        let result = self.compute(op, width, left, right);
        if op != Binary::Sub {
            let carry = self.read(CARRY, BIT);
            let negated = self.out.binary(Binary::Eq, BIT, carry, ZERO);
            self.set(CARRY, negated);
        }
        Some(result)
    }
}
