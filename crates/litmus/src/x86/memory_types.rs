//! The memory types of x86-64. A line `MT=x:WC,y:UC` puts the accesses to each variable in the set
//! of its type. All other accesses are in `WB`.

use crate::format::{Frame, Info};
use crate::{Label, Program, Term, Value};
use source::Diagnostic;

const WRITE_BACK: &str = "WB";
const TYPES: [&str; 4] = ["UC", "WC", "WT", WRITE_BACK];

/// The variables that are not write-back, each with the name of its set.
#[derive(Debug, Default)]
pub(super) struct MemoryTypes(Vec<(String, &'static str)>);

impl MemoryTypes {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn read(frame: &Frame) -> Result<MemoryTypes, Diagnostic> {
        let mut types = Vec::new();
        let line = Info::find(&frame.info, "MT").or_else(|| Info::find(&frame.info, "MemoryType"));
        let Some(Info { value, line, .. }) = line else { return Ok(MemoryTypes(types)) };
        let mut words = value.split([',', ':', ' ', '\t']).filter(|word| !word.is_empty());
        while let Some(variable) = words.next() {
            let given = words.next();
            let Some(set) = TYPES.into_iter().find(|&known| Some(known) == given) else {
                let message = format!("the memory type of `{variable}` must be UC, WC, WT or WB");
                return Err(frame.error(*line, message));
            };
            types.extend((set != WRITE_BACK).then(|| (variable.into(), set)));
        }
        Ok(MemoryTypes(types))
    }

    pub fn mark(&self, program: &mut Program) -> Result<(), Diagnostic> {
        let Program { file, variables, sets, initial, threads, .. } = program;
        let label = |set| sets.iter().position(|name| name == set).map(|at| Label(at as u16));
        let write_back = label(WRITE_BACK);
        for path in threads.iter_mut().flatten().chain([initial]) {
            for event in &mut path.events {
                let Some(address) = event.access.address else { continue };
                let own = match path.terms[address.0 as usize] {
                    _ if self.0.is_empty() => None,
                    Term::Constant(Value::Address(address)) => {
                        let name = &variables[address.variable.0 as usize];
                        self.0.iter().find(|entry| entry.0 == *name)
                    }
                    _ => {
                        let message = "with memory types, no address may depend on a read";
                        return Err(Diagnostic::at(&*file, event.line, message));
                    }
                };
                event.sets.extend(own.map_or(write_back, |entry| label(entry.1)));
            }
        }
        Ok(())
    }
}
