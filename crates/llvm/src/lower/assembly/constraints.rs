//! The operands of a piece of assembly: where each is, and how values get in and out.
//!
//! Of the places that a constraint allows, this takes an immediate, else a register of its own, else
//! memory.

use super::Dialect;
use super::machine::Machine;
use super::registers::Slot;
use super::sharing::Picker;
use crate::ir::{Call, Kind, Type, Typed, Value};
use crate::lower::Operands;
use bytecode::{Operand, Width};

const IMMEDIATES: &str = "inIJKLMNeZ";
const REGISTERS: &str = "rqQRXp";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Output,
    Input,
    /// A label of `asm goto`.
    Exit,
}

pub struct Constraint<'a> {
    pub role: Role,
    /// It is an output that shares no register with an input.
    is_early: bool,
    /// The argument is its address.
    is_indirect: bool,
    codes: &'a str,
    pub argument: Option<&'a Typed>,
    /// That of its value.
    pub ty: Option<&'a Type>,
}

impl Constraint<'_> {
    /// The output whose place an input shares.
    pub fn tie(&self) -> Option<usize> {
        self.codes.split('|').next()?.parse().ok()
    }

    fn allows(&self, letters: &str) -> bool {
        self.codes.contains(|it| letters.contains(it))
    }

    /// Most letters have a small range. A register is right for any value, if one is allowed.
    fn takes_immediate(&self, value: u128) -> bool {
        // On AArch64, `Z` is only for 0.
        let is_small = value == 0 || (value < 32 && !self.allows("Z"));
        let is_sure = is_small || self.allows("ine") || !self.allows(REGISTERS);
        self.allows(IMMEDIATES) && is_sure
    }

    /// What it has in braces.
    fn name(&self) -> Option<&str> {
        Some(self.codes.split_once('{')?.1.split_once('}')?.0)
    }

    fn condition(&self) -> Option<&str> {
        self.name()?.strip_prefix("@cc")
    }

    fn width(&self) -> Option<Width> {
        let bits = self.ty?.bits().filter(|bits| matches!(bits, 1 | 8 | 16 | 32 | 64))?;
        Some(Width(bits.max(8) as u8))
    }

    fn refusal(&self) -> String {
        let ty = self.ty.map(|ty| format!(" on {ty}")).unwrap_or_default();
        format!("the constraint `{}`{ty}", self.codes)
    }
}

pub fn parse<'a>(constraints: &'a str, call: &'a Call, ty: &'a Type) -> Vec<Constraint<'a>> {
    let mut arguments = call.arguments.iter();
    let mut results = (0..).map(|index| match ty.kind() {
        Kind::Struct(_) => ty.member(index).map_or(ty, |(_, member)| member),
        _ => ty,
    });
    let constraint = |text: &'a str| {
        let codes = text.trim_start_matches(['=', '&', '*', '%', '!']);
        let has = |mark| text[..text.len() - codes.len()].contains(mark);
        let argument = (has('*') || !(has('=') || has('!'))).then(|| arguments.next()).flatten();
        // Before version 15, a label is also an argument.
        let is_label = argument.is_some_and(|it| matches!(it.0.value, Value::BlockAddress(..)));
        let role = match has('=') {
            true => Role::Output,
            false if has('!') || (is_label && !call.exits.is_empty()) => Role::Exit,
            false => Role::Input,
        };
        let ty = match argument {
            Some((_, passing)) if has('*') => passing.element.as_ref(),
            Some((value, _)) => Some(&value.ty),
            None => has('=').then(|| results.next()).flatten(),
        };
        let argument = argument.map(|it| &it.0);
        Constraint { role, is_early: has('&'), is_indirect: has('*'), codes, argument, ty }
    };
    constraints
        .split(',')
        .filter(|it| !it.is_empty() && !it.starts_with('~'))
        .map(constraint)
        .collect()
}

#[derive(Clone, Copy)]
pub enum Place {
    Register(Slot, Width),
    Memory(Operand),
    /// Extended as the compiler prints it.
    Immediate(u64),
    /// By its number, from 1.
    Exit(u128),
    /// An output that is read from the flags.
    Condition,
}

/// For each operand, the scalars of its argument.
type Arguments = [Option<Operands>];

impl Machine<'_> {
    /// Gives each operand its place, and each input its value.
    pub fn bind(
        &mut self,
        operands: &[Constraint],
        arguments: &Arguments,
        dialect: &Dialect,
    ) -> Result<(), String> {
        for (operand, argument) in operands.iter().zip(arguments) {
            let value = argument.as_ref().and_then(|it| it.first().copied());
            let place = self.place(operand, value, dialect).ok_or_else(|| operand.refusal())?;
            if let (Role::Input, Place::Register(slot, _)) = (operand.role, place) {
                let (value, width) = value.zip(operand.width()).ok_or_else(|| operand.refusal())?;
                match value {
                    // A constant is loaded into a whole register.
                    Operand::Const(_) => self.registers.write(slot, Width::POINTER, value),
                    _ => self.registers.write_low(slot, width, value),
                }
                self.sharing.add_input(slot);
            }
            let picker = if operand.name().is_some() { Picker::Author } else { Picker::Compiler };
            let is_at_risk = match place {
                Place::Register(slot, _) if operand.role == Role::Output => {
                    self.sharing.writable.push(slot);
                    if !operand.is_early {
                        self.sharing.add_late_output(slot, picker);
                    }
                    false
                }
                Place::Register(slot, _) => !self
                    .places
                    .iter()
                    .any(|it| matches!(it.0, Place::Register(own, _) if own == slot)),
                Place::Memory(address) => !matches!(address, Operand::Const(_)),
                _ => false,
            };
            self.places.push((place, is_at_risk.then_some(picker)));
        }
        Ok(())
    }

    fn place(
        &mut self,
        it: &Constraint,
        value: Option<Operand>,
        dialect: &Dialect,
    ) -> Option<Place> {
        let literal = it.argument.and_then(Typed::literal).filter(|_| !it.is_indirect);
        Some(match (it.role, it.tie(), it.name()) {
            (Role::Exit, ..) => {
                let earlier = self.places.iter().filter(|it| matches!(it.0, Place::Exit(_)));
                Place::Exit(earlier.count() as u128 + 1)
            }
            (Role::Output, ..) if it.condition().is_some() => Place::Condition,
            (Role::Input, Some(output), _) => match self.places.get(output)?.0 {
                Place::Register(slot, _) => Place::Register(slot, it.width()?),
                _ => return None,
            },
            (_, _, Some(name)) => Place::Register((dialect.register)(name)?, it.width()?),
            _ if literal.is_some_and(|value| it.takes_immediate(value)) => {
                let (value, width) = literal.zip(it.width())?;
                let is_unsigned = it.allows("LNZ") && !it.allows("in");
                Place::Immediate(if is_unsigned {
                    value as u64
                } else {
                    width.signed(value) as u64
                })
            }
            _ if it.is_indirect && (it.role == Role::Input || !it.allows("rq")) => {
                Place::Memory(value?)
            }
            // What will be a constant once it is inlined has a register here.
            _ if it.allows(REGISTERS) || it.allows(IMMEDIATES) => {
                Place::Register(self.registers.add(self.out), it.width()?)
            }
            _ => return None,
        })
    }

    /// Stores the outputs that have an address, and gives the others.
    pub fn outputs(
        &mut self,
        operands: &[Constraint],
        arguments: &Arguments,
        dialect: &Dialect,
    ) -> Result<Operands, String> {
        let mut results = Vec::new();
        for (index, it) in operands.iter().enumerate().filter(|it| it.1.role == Role::Output) {
            let value = match self.places[index].0 {
                Place::Register(slot, width) => Some(self.read(slot, width)),
                Place::Condition => it.condition().and_then(|it| (dialect.condition)(self, it)),
                _ => continue,
            };
            let (value, width) = value.zip(it.width()).ok_or_else(|| it.refusal())?;
            match arguments[index].as_deref() {
                Some(&[address]) => self.out.store(address, value, width.0 / 8, None),
                _ => results.push(self.out.copy(value)),
            }
        }
        Ok(results)
    }
}
