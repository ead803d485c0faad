//! From the places that a test names to slots, and from its question to a [`Condition`].

use super::Register;
use super::builder::Setup;
use super::layout::Layout;
use crate::format::{Atom, Constant, Info, Location, Place, Proposition, Shape};
use crate::outcome::{Cell, Comparison, Notation, Shown};
use crate::{Condition, Slot, SlotId, Value, VariableId};
use rustc_hash::FxHashMap;
use source::Diagnostic;
use std::collections::BTreeMap;

/// A register that an initial state or a condition names.
#[derive(Clone, Debug)]
pub(crate) struct NamedRegister {
    pub thread: usize,
    pub register: Register,
    /// States show a thread's registers by rising rank, and then by name.
    pub rank: u16,
    /// As it is printed, without the thread.
    pub name: String,
}

/// What the initial state and the condition say about registers.
#[derive(Debug, Default)]
pub(super) struct Registers {
    pub initial: FxHashMap<(usize, Register), Value>,
    pub slots: BTreeMap<(usize, Register), SlotId>,
}

/// A place, in the order of a printed state.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Register { thread: usize, rank: u16, name: String, register: Register },
    Variable(VariableId),
    Element(VariableId, u32),
}

struct Observer<'a> {
    setup: &'a Setup<'a, 'a>,
    layout: &'a Layout,
    notation: Notation,
    registers: Registers,
    /// Of the registers to which the initial state gives a type.
    shapes: FxHashMap<(usize, Register), Shape>,
    slots: Vec<Slot>,
    elements: FxHashMap<(VariableId, u32), Cell>,
}

pub(super) fn observe(
    setup: &Setup,
    layout: &Layout,
) -> Result<(Condition, Registers), Diagnostic> {
    let (word, hexadecimal) = (setup.machine.word, setup.settings.hexadecimal);
    let mut observer = Observer {
        setup,
        layout,
        notation: Notation {
            variables: layout.names(),
            instructions: layout.instructions.clone(),
            word,
            hexadecimal,
        },
        registers: Registers::default(),
        shapes: FxHashMap::default(),
        slots: Vec::new(),
        elements: FxHashMap::default(),
    };
    observer.read_init()?;
    let question = &setup.frame.question;
    let mut shown = BTreeMap::new();
    for place in question.shown() {
        let key = observer.key(place)?;
        shown.entry(key).or_insert_with_key(|key| observer.shown(key));
    }
    let mut text = String::new();
    question.proposition.replace(&mut |atom| observer.text(atom))?.write(&mut text);
    let mut convert =
        |from: &Proposition<Atom>| from.replace(&mut |atom| observer.comparison(atom));
    let condition = Condition {
        quantifier: question.quantifier,
        proposition: convert(&question.proposition)?,
        filter: question.filter.as_ref().map(convert).transpose()?,
        shown: shown.into_values().collect(),
        slots: observer.slots,
        tries_unknowns: false,
        text,
        notation: observer.notation,
    };
    Ok((condition, observer.registers))
}

impl Observer<'_> {
    fn register(&self, location: &Location, line: u32) -> Result<NamedRegister, Diagnostic> {
        let message = match (location, (self.setup.register)(location)) {
            (Location::Register(thread, _), _) if *thread >= self.setup.threads => {
                format!("the test has no thread P{thread}")
            }
            (_, Some(register)) => return Ok(register),
            (Location::Symbolic(name), None) => {
                format!("`%{name}` is not used by exactly one thread")
            }
            (Location::Register(thread, name), None) => match (self.setup.respell)(name) {
                Some(name) => format!(
                    "`{location}` is not a register; outside the code, write `{thread}:{name}`"
                ),
                None => format!("`{location}` is not a register"),
            },
            (_, None) => format!("`{location}` is not a register"),
        };
        Err(self.setup.frame.error(line, message))
    }

    fn read_init(&mut self) -> Result<(), Diagnostic> {
        let frame = self.setup.frame;
        for item in frame.init.iter().filter(|item| !matches!(item.location, Location::Variable(_)))
        {
            let error = |message| frame.error(item.line, message);
            let NamedRegister { thread, register, .. } =
                self.register(&item.location, item.line)?;
            let value = self.layout.value(&item.value).map_err(error)?;
            if self.registers.initial.insert((thread, register), value).is_some() {
                return Err(error(format!("`{}` is initialized twice", item.location)));
            }
            match item.kind.shape(self.setup.machine.word) {
                Ok(shape) => drop(self.shapes.insert((thread, register), shape)),
                // The type of a register matters only if the register is observed.
                Err(message) if self.is_observed(&item.location) => return Err(error(message)),
                Err(_) => {}
            }
        }
        Ok(())
    }

    fn is_observed(&self, location: &Location) -> bool {
        self.setup.frame.question.observed().iter().any(|place| place.location == *location)
    }

    fn key(&self, place: &Place) -> Result<Key, Diagnostic> {
        let address = match &place.location {
            Location::Variable(name) => self.layout.address(name),
            _ => None,
        };
        let Some(variable) = address.map(|address| address.variable) else {
            let NamedRegister { thread, register, rank, name } =
                self.register(&place.location, place.line)?;
            return Ok(Key::Register { thread, rank, name, register });
        };
        match (place.index, self.layout.shape(variable).length) {
            (None, _) => Ok(Key::Variable(variable)),
            (Some(index), Some(length)) if index < length => Ok(Key::Element(variable, index)),
            _ => Err(self.setup.frame.error(place.line, format!("`{place}` is not in an array"))),
        }
    }

    fn name(&self, key: &Key) -> String {
        let name = |variable: &VariableId| &self.notation.variables[variable.0 as usize];
        match key {
            Key::Register { thread, name, .. } => {
                let name = format!("{thread}:{name}");
                self.renamed(&name).map_or(name, |other| format!("{thread}:{other}"))
            }
            Key::Variable(array) if self.layout.shape(*array).length.is_some() => {
                name(array).clone()
            }
            Key::Variable(variable) => format!("[{}]", name(variable)),
            Key::Element(variable, index) => format!("{}[{index}]", name(variable)),
        }
    }

    /// What a line such as `Mapping=0:X2=r0,1:X2=r1` calls a register in states and conditions.
    fn renamed(&self, register: &str) -> Option<&str> {
        let pairs = Info::find(&self.setup.frame.info, "Mapping")?.value.split([',', '=', ' ']);
        let mut words = pairs.filter(|word| !word.is_empty());
        std::iter::from_fn(|| words.next().zip(words.next()))
            .find(|pair| pair.0 == register)
            .map(|pair| pair.1)
    }

    fn shown(&mut self, key: &Key) -> Shown {
        Shown { name: self.name(key), shape: self.shape(key), cells: self.cells(key) }
    }

    fn shape(&self, key: &Key) -> Shape {
        match *key {
            Key::Register { thread, register, .. } => {
                self.shapes.get(&(thread, register)).copied().unwrap_or(Shape::INT)
            }
            Key::Variable(variable) | Key::Element(variable, _) => self.layout.shape(variable),
        }
    }

    fn cells(&mut self, key: &Key) -> Vec<Cell> {
        let Shape { size, length, .. } = self.shape(key);
        let slots = &mut self.slots;
        let (variable, elements) = match *key {
            Key::Register { thread, register, .. } => {
                let slot = self.registers.slots.entry((thread, register)).or_insert_with(|| {
                    slots.push(Slot::Register);
                    SlotId(slots.len() as u32 - 1)
                });
                return vec![Cell { slots: slot.0 as usize..slot.0 as usize + 1, size }];
            }
            Key::Variable(variable) => (variable, 0..length.unwrap_or(1)),
            Key::Element(variable, index) => (variable, index..index + 1),
        };
        let cell = |element| {
            let cell = self.elements.entry((variable, element)).or_insert_with(|| {
                let start = slots.len();
                slots.extend(self.layout.pieces(variable, element).map(Slot::Memory));
                Cell { slots: start..slots.len(), size }
            });
            cell.clone()
        };
        elements.map(cell).collect()
    }

    fn values(&self, constant: &Constant, line: u32) -> Result<Vec<Value>, Diagnostic> {
        let values = constant.scalars().iter().map(|scalar| self.layout.value(scalar));
        values.collect::<Result<_, _>>().map_err(|message| self.setup.frame.error(line, message))
    }

    fn comparison(&mut self, atom: &Atom) -> Result<Proposition<Comparison>, Diagnostic> {
        let mut cells = |place| self.key(place).map(|key| self.cells(&key));
        let parts: Option<Vec<_>> = match atom {
            Atom::Numbers(left, right) => (left == right).then(Vec::new),
            Atom::Ordered(sides, order) => match **sides {
                Atom::Numbers(left, right) => (left.cmp(&right) == *order).then(Vec::new),
                _ => {
                    let ordered = |it: &Comparison| Comparison::Ordered(it.clone().into(), *order);
                    let sides = self.comparison(sides)?;
                    return sides.replace(&mut |it| Ok(Proposition::Atom(ordered(it))));
                }
            },
            Atom::Is(place, constant) => {
                let (cells, values) = (cells(place)?, self.values(constant, place.line)?);
                let same_length = cells.len() == values.len();
                let parts = cells.into_iter().zip(values).map(|(a, b)| Comparison::Is(a, b));
                same_length.then(|| parts.collect())
            }
            Atom::Same(left, right) => {
                let (left, right) = (cells(left)?, cells(right)?);
                let same_length = left.len() == right.len();
                let parts = left.into_iter().zip(right).map(|(a, b)| Comparison::Same(a, b));
                same_length.then(|| parts.collect())
            }
        };
        Ok(match parts {
            Some(mut parts) if parts.len() == 1 => Proposition::Atom(parts.remove(0)),
            Some(parts) => Proposition::And(parts.into_iter().map(Proposition::Atom).collect()),
            None => Proposition::Or(Vec::new()),
        })
    }

    fn text(&self, atom: &Atom) -> Result<Proposition<String>, Diagnostic> {
        let name = |place| self.key(place).map(|key| self.name(&key));
        Ok(Proposition::Atom(match atom {
            Atom::Numbers(left, right) => format!("{left}={right}"),
            Atom::Ordered(sides, order) => {
                let mut text = String::new();
                self.text(sides)?.write(&mut text);
                text.replacen('=', if order.is_lt() { "<" } else { ">" }, 1)
            }
            Atom::Same(left, right) => format!("{}={}", name(left)?, name(right)?),
            Atom::Is(place, constant) => {
                let array = matches!(constant, Constant::Array(_));
                let mut text = match (&place.location, place.index) {
                    (Location::Variable(name), None) if !array => format!("[{name}]"),
                    _ => name(place)?,
                };
                text.push_str(if array { "={" } else { "=" });
                for (position, value) in self.values(constant, place.line)?.into_iter().enumerate()
                {
                    text.push_str(if position == 0 { "" } else { "," });
                    self.notation.write(&mut text, value, None);
                }
                text + if array { "}" } else { "" }
            }
        }))
    }
}
