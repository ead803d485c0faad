//! What must hold of `simulate`, for any test and model.

use super::statement::Verdict;
use super::value::Pairs;
use super::{Execution, Truth};
use litmus::{Program, Quantifier};
use model::Cat;
use simulate::{Broken, Effort, Options, Outcome, Picture, Show, Step, Why};
use std::sync::atomic::AtomicBool;

const PICTURES: usize = 12;

/// A property that fails, and the evidence.
#[derive(Clone, Debug)]
pub struct Mismatch {
    pub property: &'static str,
    pub detail: String,
}

type Checked<T = ()> = Result<T, Mismatch>;

fn demand(holds: bool, property: &'static str, detail: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(Mismatch { property, detail: detail() }) }
}

fn equal(property: &'static str, found: &Outcome, expected: &Outcome) -> Checked {
    let brief = |outcome: &Outcome| {
        let Outcome { satisfying, others, undefined, flags, cut, pictures, why, .. } = outcome;
        let states = Vec::from_iter(outcome.states.iter().map(ToString::to_string));
        let (pictures, why) = (pictures.len(), why.is_some());
        format!(
            "{satisfying}+{others} {flags:?} undefined={undefined} cut={cut:?} \
             pictures={pictures} why={why} {states:?}"
        )
    };
    demand(found == expected, property, || {
        format!("   found {}\nexpected {}", brief(found), brief(expected))
    })
}

/// The outcome with nothing in it that depends on the order of the search.
fn bare(outcome: &Outcome) -> Outcome {
    let cut = outcome.cut.as_ref().map(|_| String::new());
    Outcome { pictures: Vec::new(), why: None, cut, ..outcome.clone() }
}

pub struct Comparison<'a> {
    pub program: &'a Program,
    pub cat: &'a Cat,
    pub truth: &'a Truth,
    /// Whether the model's answer is the same whichever member a `match` takes first.
    pub is_determined: bool,
}

impl Comparison<'_> {
    /// Checks every property, and gives the outcome.
    pub fn check(&self) -> Checked<Outcome> {
        let plain = self.run(&Options::default())?;
        let naive = self.run(&Options { naive: true, ..Options::default() })?;
        self.check_against_oracle(&naive)?;
        equal("pruning changes no answer", &bare(&plain), &bare(&naive))?;
        self.check_witnesses(&plain)?;

        let show = plain.flags.first().map_or(Show::All, |flag| Show::Flag(flag.clone()));
        let options = Options { show, pictures: PICTURES, why: true, ..Options::default() };
        let pictured = self.run(&options)?;
        equal("pictures change no answer", &bare(&pictured), &bare(&plain))?;
        let shared =
            self.run(&Options { spare: simulate::Spare::new(2), eager: true, ..options.clone() })?;
        equal("several jobs give what one gives", &shared, &pictured)?;
        if self.is_exact() {
            self.check_pictures(&pictured.pictures, &options.show)?;
            // Only the names in the cycle are asked for: one that is never used may be very costly.
            let mut also_show = Vec::new();
            if let Some(Why::Axiom(broken)) = &pictured.why {
                add_names(&broken.steps, &mut also_show);
            }
            self.check_why(self.run(&Options { also_show, pictures: 0, ..options })?.why.as_ref())?;
        }
        Ok(Outcome { why: pictured.why, ..plain })
    }

    /// Whether the oracle's answer is more than a bound.
    pub fn is_exact(&self) -> bool {
        self.is_determined && !self.truth.doubts.missing && !self.truth.doubts.extra
    }

    fn run(&self, options: &Options) -> Checked<Outcome> {
        let outcome = simulate::run(self.program, self.cat, options, &AtomicBool::new(false));
        let refused =
            |error| Mismatch { property: "nothing is refused", detail: format!("{error}") };
        Ok(outcome.map_err(refused)?.expect("nothing stops the search"))
    }

    fn decisive(&self) -> bool {
        self.program.condition.quantifier != Quantifier::Forall
    }

    fn expected(&self, wanted: impl Fn(&Execution) -> bool) -> Outcome {
        let mut outcome =
            Outcome { cut: self.truth.is_cut.then(String::new), ..Outcome::default() };
        for execution in self.truth.allowed().filter(|execution| wanted(execution)) {
            outcome.states.insert(execution.state.clone());
            *if execution.holds { &mut outcome.satisfying } else { &mut outcome.others } += 1;
            outcome.undefined |= execution.remarks.undefined;
            outcome.flags.extend(execution.remarks.flags.iter().cloned());
        }
        outcome
    }

    fn check_against_oracle(&self, found: &Outcome) -> Checked {
        let (found, expected) = (&bare(found), &self.expected(|_| true));
        let is_within = |a: &Outcome, b: &Outcome| {
            a.states.is_subset(&b.states)
                && a.flags.is_subset(&b.flags)
                && a.satisfying <= b.satisfying
                && a.others <= b.others
        };
        let is_fine = match (self.truth.doubts.missing, self.truth.doubts.extra) {
            _ if !self.is_determined => true,
            (false, false) => false,
            (true, false) => is_within(expected, found),
            (false, true) => is_within(found, expected),
            (true, true) => true,
        };
        if is_fine { Ok(()) } else { equal("the outcome is the oracle's", found, expected) }
    }

    fn check_witnesses(&self, all: &Outcome) -> Checked {
        let counts = |outcome: &Outcome| match self.decisive() {
            true => (outcome.satisfying, outcome.others),
            false => (outcome.others, outcome.satisfying),
        };
        for (effort, most) in [(Effort::Witnesses, u64::MAX), (Effort::FirstWitness, 1)] {
            let found = self.run(&Options { effort, ..Options::default() })?;
            let expected = (counts(all).0.min(most), 0);
            let agrees = counts(&found) == expected && found.states.is_subset(&all.states);
            demand(agrees, "witnesses agree with the counts", || format!("{effort:?}: {found:?}"))?;
            if effort == Effort::Witnesses && self.is_exact() {
                let expected = self.expected(|execution| execution.holds == self.decisive());
                let [found, expected] =
                    [bare(&found), expected].map(|it| Outcome { cut: None, ..it });
                equal("the witnesses are the oracle's", &found, &expected)?;
            }
        }
        Ok(())
    }

    fn check_pictures(&self, pictures: &[Picture], show: &Show) -> Checked {
        let is_shown = |execution: &&Execution| match show {
            Show::Flag(flag) => execution.remarks.flags.contains(flag),
            _ => true,
        };
        let mut left = Vec::from_iter(self.truth.allowed().filter(is_shown));
        let detail = || format!("{} of {}", pictures.len(), left.len());
        demand(pictures.len() == left.len().min(PICTURES), "no picture is missing", detail)?;
        for picture in pictures {
            let place = left.iter().position(|execution| is_picture_of(picture, execution));
            demand(place.is_some(), "each picture is of another execution", || {
                format!("{picture:?}")
            })?;
            left.swap_remove(place.unwrap_or_default());
        }
        Ok(())
    }

    fn check_why(&self, why: Option<&Why>) -> Checked {
        let syntax = self.cat.syntax();
        let wanted = self.truth.executions.iter().filter(|it| it.holds == self.decisive());
        let is_allowed = wanted.clone().any(|it| matches!(it.verdict, Verdict::Allowed));
        let furthest = wanted.clone().map(|it| it.remarks.statements).max();
        // Inside a `forall`, how far a candidate gets depends on the order of the set.
        let is_loop = |it: &cat::Statement| matches!(it.kind, cat::StatementKind::Forall(..));
        let has_loop = syntax.statements.iter().any(is_loop);
        let mut furthest = wanted.filter(|it| has_loop || Some(it.remarks.statements) == furthest);
        let is_right = match why {
            None => is_allowed,
            Some(_) if is_allowed => false,
            Some(Why::NoCandidate) => furthest.next().is_none(),
            Some(Why::NoChoice(at)) => {
                has_loop
                    || furthest.any(|it| {
                        matches!(it.verdict, Verdict::NoChoice(span) if syntax.location(span) == *at)
                    })
            }
            Some(Why::Axiom(broken)) => {
                demand(is_sound(broken), "a cycle is in its picture", || format!("{broken:?}"))?;
                has_loop
                    || furthest.any(|it| match &it.verdict {
                        Verdict::Broken(span, subject) => {
                            syntax.location(*span) == broken.location
                                && is_picture_of(&broken.picture, it)
                                && breaks(broken, subject)
                        }
                        _ => false,
                    })
            }
        };
        demand(is_right, "the reason is that of a furthest candidate", || format!("{why:?}"))
    }
}

fn add_names(steps: &[Step], names: &mut Vec<String>) {
    for step in steps {
        names.extend_from_slice(&step.names);
        add_names(&step.parts, names);
    }
}

fn relation(picture: &Picture, name: &str) -> Option<Pairs> {
    let (_, pairs) = picture.relations.iter().find(|relation| relation.0 == name)?;
    let has = |a, b| pairs.iter().any(|(from, to)| (from.0, to.0) == (a, b));
    Some(Pairs::of(picture.events.len(), has))
}

fn is_picture_of(picture: &Picture, execution: &Execution) -> bool {
    let is_same = |name: &str, pairs| relation(picture, name).as_ref() == Some(pairs);
    is_same("rf", &execution.reads_from)
        && execution.remarks.shown.iter().all(|(name, pairs)| is_same(name, pairs))
}

/// Whether the steps show that the relation lacks the axiom's property.
fn breaks(broken: &Broken, subject: &Pairs) -> bool {
    let has = |step: &Step| subject.has(step.from.0, step.to.0);
    match &broken.steps[..] {
        [] => broken.text.starts_with('~') || subject.closure().is_irreflexive(),
        [first, ..]
            if !broken.text.contains("empty") && subject.has(first.from.0, first.from.0) =>
        {
            true
        }
        steps => steps.iter().all(has),
    }
}

/// Whether the cycle closes, and every step is in the relations that it names.
fn is_sound(broken: &Broken) -> bool {
    fn is_path(steps: &[Step], from: usize, to: usize, picture: &Picture) -> bool {
        let follow = |at: usize, step: &Step| {
            let (from, to) = (step.from.0, step.to.0);
            let is_named =
                |name: &String| relation(picture, name).is_none_or(|it| it.has(from, to));
            let has_parts = step.parts.is_empty() || is_path(&step.parts, from, to, picture);
            (at == from && has_parts && step.names.iter().all(is_named)).then_some(to)
        };
        steps.iter().try_fold(from, follow) == Some(to)
    }
    broken.steps.first().is_none_or(|first| {
        let end = if broken.text.starts_with("empty") { first.to } else { first.from };
        is_path(&broken.steps, first.from.0, end.0, &broken.picture)
    })
}
