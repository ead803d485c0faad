//! A forbidden outcome that was seen, as a picture. A machine shows final states and no execution,
//! so the picture is of the cycle by which the model forbids the test's outcome.

use super::{Trials, spelling};
use crate::picture::{Picture, Place, Remark};
use crate::simulation::refutation;
use crate::words::{counted, grouped};
use harness::{Standing, Trial};

impl Trials<'_> {
    /// One for each test that has shown a forbidden state.
    pub fn pictures(&self) -> Vec<Picture> {
        self.trials.iter().filter(|it| it.is_violation()).map(|it| self.picture(it)).collect()
    }

    fn picture(&self, trial: &Trial) -> Picture {
        let test = &trial.expectation;
        let forbidden =
            Vec::from_iter(trial.rows.iter().filter(|it| it.standing == Standing::Forbidden));
        let why = self.reasons.get(&test.file).filter(|_| forbidden.iter().any(|it| it.is_outcome));
        let mut picture = why.and_then(|it| refutation(it, &test.file)).unwrap_or_default();
        let rows = trial.rows.iter().map(|it| {
            format!("{:>13}  {:12}  {}\n", grouped(it.count), spelling(it.standing), it.state)
        });
        picture.list("The states that were seen", &String::from_iter(rows));
        let count =
            counted(forbidden.iter().fold(0, |sum: u64, it| sum.saturating_add(it.count)), "run");
        let message =
            format!("{count} on {} ended in a state that {} forbids", trial.machine, test.model);
        picture.notes.extend(forbidden.iter().take(3).map(|it| format!("Forbidden: {}", it.state)));
        let blamed = vec![Remark::at(Place::new(&test.file, 0), &message)];
        Picture {
            kind: Some("forbidden".to_owned()),
            name: test.file.clone(),
            message,
            blamed,
            ..picture
        }
    }
}
