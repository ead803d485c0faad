//! The reports of `uarch` and `stack`.

mod grid;
mod json;
mod picture;
pub mod rtl;
pub mod run;
mod text;

use graph::Cut;
use source::{Diagnostic, Location};
use uarch::Finding;
use uspec::Design;

/// One test on one design.
#[derive(Clone, Debug)]
pub struct Trial {
    /// Its file, or the name of a generated test.
    pub file: String,
    /// The orders in the blanks of a template.
    pub variant: Option<String>,
    /// Whether the model allows the outcome.
    pub is_allowed: bool,
    /// Whether the outcome is narrowed to its forbidden executions, since the design shows one.
    pub is_partial: bool,
    /// What the design does.
    pub finding: Finding,
    /// The axioms that forbid the outcome, if they were looked for.
    pub why: Option<Vec<(String, Location)>>,
    /// The label of a loop that was cut at its bound.
    pub cut: Option<String>,
    /// Its text, if no file has that.
    pub litmus: Option<String>,
    /// What the design has run, if not the test itself.
    pub compiled: Option<Compiled>,
}

/// A compiled test.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// Its text.
    pub litmus: String,
    /// Whether the model of the instruction set allows the outcome.
    pub is_allowed: bool,
    /// Whether it allows that of any of the forms that the source can be compiled to.
    pub some_is_allowed: bool,
    /// Whether the design breaks that model on any of them.
    pub some_is_bug: bool,
}

/// How a design stands to a model, on one test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Forbidden, but observable.
    Bug,
    /// Allowed, but unobservable.
    Stricter,
    /// Allowed and observable.
    Allowed,
    /// Forbidden and unobservable.
    Forbidden,
    /// No execution has the outcome, whatever the model and the design.
    Void,
}

impl Standing {
    /// Each, with the title of its count.
    const TITLES: [(Standing, &str); 4] = [
        (Standing::Allowed, "Allowed and observable"),
        (Standing::Forbidden, "Forbidden and unobservable"),
        (Standing::Stricter, "Stricter than needed"),
        (Standing::Bug, "Bugs"),
    ];

    /// That of an outcome.
    pub fn of(is_allowed: bool, is_observable: bool) -> Standing {
        match (is_allowed, is_observable) {
            (false, true) => Standing::Bug,
            (true, false) => Standing::Stricter,
            (true, true) => Standing::Allowed,
            (false, false) => Standing::Forbidden,
        }
    }

    pub(crate) fn words(self) -> &'static str {
        match self {
            Standing::Bug => "bug",
            Standing::Stricter => "stricter than needed",
            Standing::Allowed => "allowed and observable",
            Standing::Forbidden => "forbidden and unobservable",
            Standing::Void => "nothing to run",
        }
    }
}

impl Trial {
    /// Whether the design shows the outcome.
    pub fn is_observable(&self) -> bool {
        matches!(self.finding, Finding::Observable(_))
    }

    fn standing(&self) -> Standing {
        match self.finding {
            Finding::Impossible => Standing::Void,
            _ => Standing::of(self.is_allowed, self.is_observable()),
        }
    }

    /// For a bug in a compiled test.
    fn blame(&self) -> Option<&'static str> {
        let compiled = self.compiled.as_ref().filter(|_| self.standing() == Standing::Bug)?;
        Some(if compiled.is_allowed { "mapping" } else { "design" })
    }

    fn name(&self) -> String {
        self.variant.as_ref().map_or(self.file.clone(), |it| format!("{} [{it}]", self.file))
    }
}

/// What a whole run comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// No test is a bug.
    Ok,
    /// Some test is.
    Violation,
    /// None of those that ran is, but some were refused.
    Refused,
    /// None so far is, but a limit or the default bound on loops has cut the run; or nothing ran.
    Inconclusive,
}

/// The trials of a design, ready to be shown.
pub struct Trials<'a> {
    /// It is missing if a limit came before it was read.
    pub design: Option<&'a Design>,
    /// Those that have ended, in the order of the input.
    pub trials: &'a [Trial],
    /// Why other tests could not run.
    pub refusals: &'a [Diagnostic],
    /// What stopped the run.
    pub cut: Option<&'a Cut>,
    /// The bound on loops, if the user chose one.
    pub unroll: Option<u32>,
    /// Those on the tests that were generated.
    pub bounds: &'a [String],
}

impl Trials<'_> {
    /// The first trial whose outcome may be observable beyond the bound on loops.
    fn looping(&self) -> Option<&Trial> {
        self.trials.iter().find(|it| it.cut.is_some() && !it.is_observable())
    }

    /// What the run comes to.
    pub fn verdict(&self) -> Verdict {
        if self.trials.iter().any(|it| it.standing() == Standing::Bug) {
            Verdict::Violation
        } else if !self.refusals.is_empty() {
            Verdict::Refused
        } else if self.doubt().is_some() {
            Verdict::Inconclusive
        } else {
            Verdict::Ok
        }
    }

    fn bounds(&self) -> Vec<String> {
        let loops = self.unroll.filter(|_| self.looping().is_some());
        self.bounds.iter().cloned().chain(loops.map(|it| format!("--unroll {it}"))).collect()
    }

    /// Signs that the verdict says less than it seems to.
    pub fn warnings(&self) -> Vec<String> {
        let count = |is: &dyn Fn(&Trial) -> bool| {
            let first = self.trials.iter().find(|it| is(it))?;
            Some(match self.trials.iter().filter(|it| is(it)).count() - 1 {
                0 => (first, first.name()),
                more => (first, format!("{} and {more} more", first.name())),
            })
        };
        let stuck = count(&|it| matches!(it.finding, Finding::Stuck)).map(|(first, names)| {
            let axioms = Vec::from_iter(first.why.iter().flatten().map(|it| format!("`{}` at {}", it.0, it.1)));
            format!(
                "nothing at all may be observable for {names}: the design cannot run the test even with \
                 harmless values, because of {}",
                crate::words::listed(&axioms)
            )
        });
        let impossible = count(&|it| matches!(it.finding, Finding::Impossible)).map(|(_, names)| {
            format!("nothing was run for {names}: the reads cannot have its outcome, or it names none and the model forbids none")
        });
        let hides = |trial: &Trial, layer, is_wrong: bool| is_wrong && trial.blame() != Some(layer);
        let mapping = |it: &Trial| {
            !it.is_allowed && it.compiled.as_ref().is_some_and(|it| it.some_is_allowed)
        };
        let mapping = count(&|it| hides(it, "mapping", mapping(it))).map(|(_, names)| {
            format!("the mapping is wrong for {names}, though this design does not show that")
        });
        let design = |it: &Trial| it.compiled.as_ref().is_some_and(|it| it.some_is_bug);
        let design = count(&|it| hides(it, "design", design(it))).map(|(_, names)| {
            format!("the design breaks the model of its instruction set for {names}, though no bug rests on that alone")
        });
        [stuck, impossible, mapping, design].into_iter().flatten().collect()
    }
}
