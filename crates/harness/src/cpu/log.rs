//! Reading what a harness prints.
//!
//! ```text
//! weakmem-harness FINGERPRINT cores 2
//! 4071 near 0:EAX=0 1:EAX=&0+4
//! end
//! ```
//!
//! A row has a count, a course, and for each probe a number, or a variable and an offset. Lines
//! before and after are left out, since a simulator prints its own. Several such blocks add up.

use super::Harness;
use crate::{Course, Tally};
use litmus::{Address, Value, VariableId};
use source::Diagnostic;
use std::collections::BTreeSet;

impl Harness {
    /// Adds the counts of a log. `file` is for messages.
    ///
    /// # Errors
    /// It is of another test, or is damaged.
    pub fn read_log(&self, file: &str, text: &str, tally: &mut Tally) -> Result<(), Diagnostic> {
        let (mut open, mut sizes) = (None, BTreeSet::new());
        for (line, text) in (1..).zip(text.lines()) {
            let error = |message: &str| Diagnostic::at(file, line, message);
            match (open, &Vec::from_iter(text.split_whitespace())[..]) {
                (None, ["weakmem-harness", fingerprint, "cores", cores]) => {
                    if *fingerprint != self.fingerprint {
                        return Err(error("this log is of another test, or of other options"));
                    }
                    sizes.insert(cores.parse().map_err(|_| error("expected a number"))?);
                    open = Some(line);
                }
                (None, _) | (_, []) => {}
                (Some(_), ["end"]) => open = None,
                (Some(_), words) => {
                    let (count, course, values) =
                        self.row(words).ok_or_else(|| error("this is no row of the harness"))?;
                    tally.add(course, values, count);
                }
            }
        }
        match (open, sizes.first().zip(sizes.last())) {
            (Some(line), _) => {
                Err(Diagnostic::at(file, line, "this log is cut off before its `end`"))
            }
            (None, None) => Err(Diagnostic::at(file, 0, "this is no log of a harness")),
            (None, Some((&fewest, &most))) => {
                self.describe(fewest, most, tally);
                Ok(())
            }
        }
    }

    /// The blocks of one log can differ in their number of cores.
    fn describe(&self, fewest: usize, most: usize, tally: &mut Tally) {
        let threads = self.test.registers.len();
        let from = if fewest < most { format!("{fewest} to ") } else { String::new() };
        tally.machine = format!("{from}{most} core{}", if most == 1 { "" } else { "s" });
        let shared = || format!("{threads} threads took turns on {}", tally.machine);
        tally.shortfalls = Vec::from_iter((most < threads).then(shared));
    }

    fn row(&self, words: &[&str]) -> Option<(u64, Course, Vec<Value>)> {
        let [count, course, values @ ..] = words else { return None };
        let course = match *course {
            "near" => Course::Near,
            "far" => Course::Far,
            "stuck" => Course::Stuck,
            "alone" => Course::Alone,
            _ => return None,
        };
        let values = values.iter().map(|it| self.value(it.split_once('=')?.1));
        let values = values.collect::<Option<Vec<_>>>()?;
        let count = count.parse().ok().filter(|&it| it > 0)?;
        (values.len() == self.test.probes.len()).then_some((count, course, values))
    }

    fn value(&self, text: &str) -> Option<Value> {
        let Some(pointer) = text.strip_prefix('&') else {
            let number: u64 = text.parse().ok()?;
            return Some(Value::Integer(self.test.word.sign_extend(number as i64)));
        };
        let (variable, offset) = pointer.split_once('+')?;
        let variable = VariableId(variable.parse().ok()?);
        self.test.variables.get(variable.0 as usize)?;
        Some(Value::Address(Address { variable, offset: offset.parse().ok()? }))
    }
}
