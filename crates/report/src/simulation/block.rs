//! herd7's block for one test. Scripts and `mcompare7` parse it, so every byte is fixed.

use super::{Simulation, why};
use std::fmt::{self, Write};
use std::time::Duration;

impl Simulation {
    /// The block, with the empty line that ends it. An explanation comes after the `Hash=` line,
    /// where readers of logs skip all up to the next test.
    pub fn block(&self, time: Duration) -> String {
        let mut text = String::with_capacity(512);
        self.write_block(&mut text, time).expect("a string takes any text");
        text
    }

    fn write_block(&self, out: &mut String, time: Duration) -> fmt::Result {
        let Self { name, outcome, .. } = self;
        writeln!(out, "Test {name} {}\nStates {}", self.kind(), outcome.states.len())?;
        for state in &outcome.states {
            writeln!(out, "{state}")?;
        }
        writeln!(out, "{}{}", if outcome.cut.is_some() { "Loop " } else { "" }, self.result())?;
        let (positive, negative) = self.witnesses();
        writeln!(out, "Witnesses\nPositive: {positive} Negative: {negative}")?;
        for flag in self.flags() {
            writeln!(out, "Flag {flag}")?;
        }
        writeln!(out, "Condition {}", self.condition)?;
        let observation = self.observation();
        writeln!(
            out,
            "Observation {name} {observation} {} {}",
            outcome.satisfying, outcome.others
        )?;
        let hundredths = (time.as_millis() + 5) / 10;
        writeln!(out, "Time {name} {}.{:02}", hundredths / 100, hundredths % 100)?;
        writeln!(out, "Hash={}", self.hash)?;
        if let Some(why) = &outcome.why {
            out.push_str(&why::text(why, self.condition.quantifier, outcome.cut.is_some()));
        }
        writeln!(out)
    }
}
