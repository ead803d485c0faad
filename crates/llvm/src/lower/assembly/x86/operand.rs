//! The operands of x86's instructions, in AT&T's syntax.

use super::super::constraints::Place;
use super::super::machine::Machine;
use super::super::registers::Slot;
use super::super::template::number;
use bytecode::{Assist, Binary, Operand, Width};
use graph::Order;

pub const RAX: Slot = Slot(0);
pub const RCX: Slot = Slot(1);
pub const RDX: Slot = Slot(2);
pub const RBX: Slot = Slot(3);

/// By slot: the 16-bit name and the 8-bit one. The stack is not the program's to address.
const NAMES: [Option<(&str, &str)>; 8] = [
    Some(("ax", "al")),
    Some(("cx", "cl")),
    Some(("dx", "dl")),
    Some(("bx", "bl")),
    None,
    None,
    Some(("si", "sil")),
    Some(("di", "dil")),
];

/// The letters that stand for widths after an operand's number.
const MODIFIERS: [(char, u8); 4] = [('b', 8), ('w', 16), ('k', 32), ('q', 64)];

#[derive(Clone, Copy)]
pub enum Argument {
    Register(Slot, Width),
    Immediate(u64),
    Memory(Operand),
    /// `%fs:0`.
    ThreadPointer,
}

pub fn register(name: &str) -> Option<(Slot, Width)> {
    let old = NAMES.iter().enumerate().filter_map(|(slot, names)| Some((slot, (*names)?)));
    let old = old.map(|(slot, (word, byte))| {
        (slot, [byte.into(), word.into(), format!("e{word}"), format!("r{word}")])
    });
    let new = (8..16).map(|slot| (slot, ["b", "w", "d", ""].map(|end| format!("r{slot}{end}"))));
    old.chain(new).find_map(|(slot, names)| {
        let size = names.iter().position(|it| it.eq_ignore_ascii_case(name))?;
        Some((Slot(slot), Width(8 << size)))
    })
}

impl Machine<'_> {
    pub(super) fn argument(&mut self, text: &str) -> Option<Argument> {
        if let Some(literal) = text.strip_prefix("$$") {
            return self.constant(literal).map(Argument::Immediate);
        }
        if let Some(offset) = text.strip_prefix("%fs:") {
            return (self.constant(offset)? == 0).then_some(Argument::ThreadPointer);
        }
        if let Some((displacement, rest)) = text.split_once('(') {
            return self
                .address(displacement.trim(), rest.strip_suffix(')')?)
                .map(Argument::Memory);
        }
        if let Some(name) = text.strip_prefix('%') {
            return register(name).map(|(slot, width)| Argument::Register(slot, width));
        }
        Some(match self.operand(text)? {
            (Place::Register(slot, width), None) => Argument::Register(slot, width),
            (Place::Register(slot, _), Some('a')) => {
                Argument::Memory(self.read(slot, Width::POINTER))
            }
            (Place::Memory(address), None | Some('P')) => Argument::Memory(address),
            (Place::Memory(address), Some('H')) => Argument::Memory(self.out.offset(address, 8)),
            (Place::Immediate(value), None) => Argument::Immediate(value),
            (place, modifier) => {
                let &(_, bits) = MODIFIERS.iter().find(|it| Some(it.0) == modifier)?;
                match place {
                    Place::Register(slot, _) => Argument::Register(slot, Width(bits)),
                    Place::Memory(address) => Argument::Memory(address),
                    Place::Immediate(value) => Argument::Immediate(value),
                    Place::Exit(_) | Place::Condition => return None,
                }
            }
        })
    }

    /// A literal, or an immediate without its sign.
    fn constant(&mut self, text: &str) -> Option<u64> {
        number(text).or_else(|| match self.operand(text)? {
            (Place::Immediate(value), Some('c' | 'P')) => Some(value),
            _ => None,
        })
    }

    /// `displacement(base, index, scale)`.
    fn address(&mut self, displacement: &str, inside: &str) -> Option<Operand> {
        let parts = Vec::from_iter(inside.split(',').map(str::trim));
        let mut whole = |text| match self.argument(text)? {
            Argument::Register(slot, Width::POINTER) => Some(self.read(slot, Width::POINTER)),
            _ => None,
        };
        let (base, index) = match parts[..] {
            [base] => (whole(base)?, None),
            [base, index] => (whole(base)?, Some((whole(index)?, 1))),
            [base, index, scale] => (whole(base)?, Some((whole(index)?, self.constant(scale)?))),
            _ => return None,
        };
        let start = index.map_or(base, |(index, scale)| {
            let offset = self.out.binary(Binary::Mul, Width::POINTER, index, scale.into());
            self.out.binary(Binary::Add, Width::POINTER, base, offset)
        });
        let bytes = if displacement.is_empty() { 0 } else { self.constant(displacement)? };
        Some(self.out.offset(start, bytes))
    }

    pub(super) fn get(&mut self, from: Argument, width: Width) -> Option<Operand> {
        match from {
            Argument::Register(slot, own) => (own == width).then(|| self.read(slot, width)),
            Argument::Immediate(value) => Some(Operand::Const(u128::from(value) & width.mask())),
            Argument::Memory(address) => Some(self.load(address, width, Order::Acquire)),
            Argument::ThreadPointer if width == Width::POINTER => {
                self.assist(Assist::ThreadPointer, Vec::new())
            }
            Argument::ThreadPointer => None,
        }
    }

    pub(super) fn put(&mut self, to: Argument, width: Width, value: Operand) -> Option<()> {
        match to {
            Argument::Register(slot, own) if own == width => self.write(slot, width, value),
            Argument::Memory(address) => self.store(address, width, value, Order::Release),
            _ => return None,
        }
        Some(())
    }
}
