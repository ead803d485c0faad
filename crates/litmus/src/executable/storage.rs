//! The memory and the registers of a test, as its program has laid them out.

use super::{Executable, Probe, RegisterId, Threads, Variable};
use crate::machine::Register;
use crate::{Address, Program, Size, Slot, SlotId, Term, Test, Value, VariableId};
use rustc_hash::FxHashMap;
use source::Diagnostic;
use std::collections::BTreeMap;

/// What a [`Program`] keeps of its initial state, beyond the events.
#[derive(Clone, Debug)]
pub(crate) struct Storage {
    pub word: Size,
    /// With mixed sizes, the size of a slot in memory.
    pub piece: Option<Size>,
    /// The size of an element and the first values, of each variable that is no label.
    pub variables: Vec<(Size, Vec<Value>)>,
    pub initial: FxHashMap<(usize, Register), Value>,
    pub slots: BTreeMap<(usize, Register), SlotId>,
}

impl Program {
    pub(crate) fn variable(&self, name: &str) -> VariableId {
        let place = self.variables.iter().position(|it| it == name);
        VariableId(place.expect("the layout has each variable of the code") as u32)
    }

    /// The whole test around its code. `register` names a register, and numbers a general one.
    pub(crate) fn executable(
        &self,
        test: &Test,
        unroll: u32,
        threads: Threads,
        register: impl Fn(usize, Register) -> (String, Option<RegisterId>),
    ) -> Result<Executable, Diagnostic> {
        let refuse = |message: String| Diagnostic::at(&test.file, test.line, message);
        let Storage { word, piece, initial, slots, .. } = &self.storage;
        let variables = self.memory().map_err(refuse)?;
        self.check_accesses(&variables)?;
        let general = |&(thread, own): &(usize, Register)| match register(thread, own) {
            (name, Some(id)) => Ok((format!("{thread}:{name}"), id)),
            (name, None) => Err(refuse(format!(
                "`{thread}:{name}` cannot be set or observed in a run: it is no general register"
            ))),
        };
        let mut registers = vec![BTreeMap::new(); self.threads.len()];
        for (key, &value) in BTreeMap::from_iter(initial) {
            registers[key.0].insert(general(key)?.1, self.data(value).map_err(refuse)?);
        }
        let owners = BTreeMap::from_iter(slots.iter().map(|(key, slot)| (slot.0, key)));
        let probe = |(number, slot): (u32, &Slot)| match *slot {
            Slot::Register => general(owners[&number])
                .map(|(name, id)| (name, Probe::Register(owners[&number].0, id))),
            Slot::Memory(address) => {
                let name = self.show(self.data(Value::Address(address)).map_err(refuse)?);
                let element = variables[address.variable.0 as usize].element;
                Ok((name, Probe::Memory(address, piece.unwrap_or(element).min(*word))))
            }
        };
        Ok(Executable {
            file: test.file.clone(),
            line: test.line,
            name: test.name.clone(),
            architecture: test.architecture,
            word: *word,
            unroll,
            probes: (0..).zip(&self.condition.slots).map(probe).collect::<Result<_, _>>()?,
            variables,
            registers,
            threads,
        })
    }

    /// Refuses a value that stands for code.
    fn data(&self, value: Value) -> Result<Value, String> {
        match value {
            Value::Integer(_) => Ok(value),
            Value::Address(it) if (it.variable.0 as usize) < self.storage.variables.len() => {
                Ok(value)
            }
            _ => Err(format!("`{}` cannot be a value in a run: it is code", self.show(value))),
        }
    }

    fn memory(&self) -> Result<Vec<Variable>, String> {
        let Storage { word, piece, variables, .. } = &self.storage;
        let variable = |((size, values), name): (&(Size, Vec<Value>), &String)| {
            let element = if piece.is_none() && values.len() <= 1 { *word } else { *size };
            let values = values.iter().map(|&it| self.data(it)).collect::<Result<_, _>>()?;
            Ok(Variable { name: name.clone(), element, values })
        };
        variables.iter().zip(&self.variables).map(variable).collect()
    }

    /// Without mixed sizes a model gives each address a place of its own, whatever the size of an
    /// access. Real accesses must then neither overlap in part nor leave their variable.
    fn check_accesses(&self, variables: &[Variable]) -> Result<(), Diagnostic> {
        let mut sizes = BTreeMap::<Address, Size>::new();
        for path in self.threads.iter().flatten() {
            for event in &path.events {
                let address = event.access.address.map(|it| path.terms[it.0 as usize]);
                let Some(Term::Constant(Value::Address(address))) = address else { continue };
                let refuse = |message| Err(Diagnostic::at(&self.file, event.line, message));
                let Some(variable) = variables.get(address.variable.0 as usize) else {
                    return refuse("an access to code cannot be run".into());
                };
                let (None, Some(size)) = (self.storage.piece, event.size) else { continue };
                let (name, element) = (&variable.name, variable.element);
                if !(0..variable.bytes() as i32).contains(&address.offset) {
                    return refuse(format!("this access is outside `{name}`"));
                } else if *sizes.entry(address).or_insert(size) != size
                    || size > element
                    || address.offset % element.bytes() != 0
                {
                    return refuse(format!(
                        "the accesses to `{name}` have mixed sizes, which need `--variant mixed`"
                    ));
                }
            }
        }
        Ok(())
    }
}
