//! What a model's text lets a search assume, and so which checker it gets.
//!
//! `read` turns the text into `term`s over the classes of events that programs have (`universe`).
//! `growth` tells how those change with a graph, and `prover` that some axioms imply another.
//! `properties` asks them the questions in `known.cat`. No model is known by its name or its text.
//!
//! A spawn and the start of its thread, and a thread's end and its join, are `acq_rel`
//! read-modify-writes of a location of their own. So a model need not speak of them.

mod algebra;
mod automaton;
mod coarse;
mod facts;
mod filter;
mod growth;
mod items;
mod kernel;
mod known;
mod matcher;
mod properties;
mod prover;
mod read;
mod sketch;
mod term;
mod universe;
mod updates;
mod words;

pub use filter::Filter;

use crate::{Analysed, Assumptions, Cat, Causality, Checker, Dialect, Model, Sequences, Tuned};
use cat::{Consequence, Span, Syntax};
use known::Topic;
use properties::Subject;
use read::{Check, Failure};
use source::Diagnostic;
use std::sync::Arc;
use term::Terms;
use universe::Universe;

/// The first words of the titles that tie a model to the instructions of a processor.
const MACHINES: &[&str] =
    &["X86", "X86_64", "AArch64", "ARM", "PPC", "RISCV", "RISC-V", "MIPS", "BPF", "ASL"];

/// The tuned models, strongest first.
const TUNED: [Tuned; 6] = [
    Tuned { model: Model::Sc, sequences: Sequences::Cpp20 },
    Tuned { model: Model::Tso, sequences: Sequences::Cpp20 },
    Tuned { model: Model::Rc11, sequences: Sequences::Cpp20 },
    Tuned { model: Model::Rc11, sequences: Sequences::Cpp11 },
    Tuned { model: Model::Ra, sequences: Sequences::Cpp20 },
    Tuned { model: Model::Ra, sequences: Sequences::Cpp11 },
];

/// The fastest checker that is sound for a model, or why there is none.
pub(crate) fn checker(name: &str, cat: Cat) -> Result<Checker, Diagnostic> {
    let refuse = Refusal { name, syntax: cat.syntax() };
    if let Some(machine) = cat.syntax().architecture.as_deref().filter(|it| MACHINES.contains(it)) {
        return Err(refuse.whole(&format!(
            "its title says that it is for {machine} instructions, which a program in C, C++ or \
             Rust does not have"
        )));
    }
    if cat.syntax().dialect == cat::Dialect::Memalloy {
        return Err(refuse.whole("it is in Memalloy's dialect, which is only for litmus tests"));
    }
    let dialect = dialect(&cat)?;
    let names_attempts = dialect == Dialect::C11 && cat.names().contains("ATTEMPT");
    let admit = |universe: Universe| {
        let universe = if names_attempts { universe.with_attempts() } else { universe };
        Admitted::new(dialect, universe, &refuse)
    };
    let whole = admit(Universe::of(dialect));
    let splits_updates = whole.is_err();
    let mut model = whole.or_else(|refusal| match dialect {
        Dialect::C11 => admit(Universe::with_halves()).or(Err(refusal)),
        Dialect::Kernel => Err(refusal),
    })?;
    let Admitted { causality, extensible, .. } = model;
    if (dialect, causality, splits_updates) == (Dialect::C11, Causality::ProgramOrder, false)
        && let Some(checker) = model.tuned(names_attempts)
    {
        return Ok(checker);
    }
    let assumptions = Assumptions {
        dialect,
        splits_updates,
        causality,
        extensible,
        uses_dependencies: model.subject.uses_dependencies(),
        defines_races: !model.marks.is_empty(),
        synchronises: model.subject.synchronises(),
    };
    let flags = model.marks.iter().filter(|mark| mark.consequence == Consequence::Flag);
    let race_flags = flags.filter_map(|flag| flag.name).collect();
    Ok(Checker::General(Arc::new(Analysed { cat, assumptions, race_flags })))
}

/// A model of which all is proved that every checker needs.
struct Admitted {
    subject: Subject,
    marks: Vec<Check>,
    causality: Causality,
    extensible: bool,
}

impl Admitted {
    fn new(dialect: Dialect, universe: Universe, refuse: &Refusal) -> Result<Self, Diagnostic> {
        let mut terms = Terms::new(universe);
        let checks = read::checks(refuse.syntax, &mut terms).map_err(|it| refuse.unread(it))?;
        let (axioms, marks) = sorted(checks, refuse)?;
        let against_updates = axioms.iter().find(|it| updates::are_forbidden(&terms, it.claim));
        let mut subject = Subject::new(terms, dialect, &axioms, &marks);
        let (causality, extensible) = require_basics(&mut subject, &axioms, refuse)?;
        if let Some(axiom) = against_updates {
            let why = "forbids read-modify-writes, and with them locks. Each is one event here, so \
                       `rf^-1; co` leads from it to itself; `(rf^-1; co) \\ id` would not";
            return Err(refuse.check(axiom, why));
        }
        if let Some(place) = subject.first_no_race() {
            let why = "may object to an execution with no plain access, so it is no data race";
            return Err(refuse.check(&marks[place], why));
        }
        subject.hurry();
        Ok(Self { subject, marks, causality, extensible })
    }

    /// The tuned checker that it is the same as, or else the strongest one that a filter turns into it.
    fn tuned(&mut self, names_attempts: bool) -> Option<Checker> {
        let mut weaker = Vec::new();
        // Under `tso` a compare-and-swap that fails is more than a load, which a model has to say.
        for tuned in TUNED.into_iter().filter(|it| it.model != Model::Tso || names_attempts) {
            if self.subject.is_at_least(tuned) {
                match self.subject.beyond(tuned) {
                    rest if rest.is_empty() => return Some(Checker::Tuned(tuned)),
                    rest => weaker.push((tuned, rest)),
                }
            }
        }
        // A tuned checker reports races, so with a filter it would add some to a model that has none.
        // A filter cannot tell an attempt from a load.
        let can_filter = self.extensible && !self.marks.is_empty() && !names_attempts;
        weaker.into_iter().filter(|_| can_filter).find_map(|(tuned, rest)| {
            Some(Checker::Filtered(tuned, Arc::new(self.subject.filter(tuned, &rest)?)))
        })
    }
}

fn dialect(cat: &Cat) -> Result<Dialect, Diagnostic> {
    let declarations = cat.declarations()?;
    let declares = |tag| declarations.enums.iter().any(|(_, tags)| tags.iter().any(|it| it == tag));
    Ok(if declares("ONCE") && declares("MB") { Dialect::Kernel } else { Dialect::C11 })
}

/// The axioms, and the checks that report a race, without those that hold in any execution.
fn sorted(checks: Vec<Check>, refuse: &Refusal) -> Result<(Vec<Check>, Vec<Check>), Diagnostic> {
    let (mut axioms, mut marks) = (Vec::new(), Vec::new());
    for check in checks {
        // A flag is raised if it holds.
        let wants_pairs = check.negated != (check.consequence == Consequence::Flag);
        match check.consequence {
            Consequence::Deadness => {}
            _ if check.claim.term == Terms::EMPTY && !wants_pairs => {}
            Consequence::Assert => return Err(refuse.check(&check, "may not hold of a program")),
            _ if wants_pairs => {
                let why = "asks for a pair or a cycle, which a part of an execution may lack";
                return Err(refuse.check(&check, why));
            }
            Consequence::Axiom => axioms.push(check),
            Consequence::Flag | Consequence::UndefinedUnless => marks.push(check),
        }
    }
    Ok((axioms, marks))
}

/// Proves what every checker needs. Gives the causality, and whether the model is extensible.
fn require_basics(
    subject: &mut Subject,
    axioms: &[Check],
    refuse: &Refusal,
) -> Result<(Causality, bool), Diagnostic> {
    let lacks = |what: &str, cure: &str| {
        refuse.whole(&format!("its axioms are not known to {what}; `{cure}` would"))
    };
    if !subject.prove(Topic::Atomicity) {
        let cure = match subject.dialect {
            Dialect::C11 => "acyclic rf | co | fr",
            Dialect::Kernel => "empty rmw & (fre; coe)",
        };
        return Err(lacks("make read-modify-writes atomic", cure));
    }
    if !subject.prove(Topic::Coherence) {
        return Err(lacks("keep each location coherent", "acyclic po-loc | rf | co | fr"));
    }
    let causality = if subject.prove(Topic::Porf) {
        Causality::ProgramOrder
    } else if subject.prove(Topic::Dependencies) {
        Causality::Dependencies
    } else {
        return Err(refuse.whole(
            "its axioms are not known to rule out values that come out of thin air; \
             `acyclic po | rf` would, and so would `acyclic addr | data | ctrl | rf`",
        ));
    };
    if let Some(place) = subject.first_not_closed() {
        let why =
            "may forbid a part of an execution that it allows: it is not known to be monotone";
        return Err(refuse.check(&axioms[place], why));
    }
    match subject.first_not_extensible() {
        Some(place) if causality == Causality::Dependencies => {
            let why = "may leave a thread with no way to go on: it is not known to be extensible";
            Err(refuse.check(&axioms[place], why))
        }
        first => Ok((causality, first.is_none())),
    }
}

/// Words why a model is refused.
struct Refusal<'a> {
    name: &'a str,
    syntax: &'a Syntax,
}

impl Refusal<'_> {
    fn text(&self, why: &str) -> String {
        format!("the model `{}` cannot be explored completely: {why}", self.name)
    }

    fn whole(&self, why: &str) -> Diagnostic {
        Diagnostic::at(self.name, 0, self.text(why))
    }

    fn at(&self, span: Span, why: &str) -> Diagnostic {
        self.syntax.diagnostic(span, self.text(why))
    }

    fn check(&self, check: &Check, why: &str) -> Diagnostic {
        let kind = if check.consequence == Consequence::Axiom { "axiom" } else { "check" };
        match check.name.map(|name| self.syntax.names.spelling(name)) {
            Some(name) => self.at(check.span, &format!("the {kind} `{name}` {why}")),
            None => self.at(check.span, &format!("this {kind} {why}")),
        }
    }

    fn unread(&self, failure: Failure) -> Diagnostic {
        match failure {
            Failure::Unreadable(span, what) => self.at(span, &format!("it has {what}")),
            Failure::Undefined(span, name) => {
                let why = format!(
                    "neither it nor a program defines `{}`; if a bell file declares that, name the \
                     file with --bell",
                    self.syntax.names.spelling(name)
                );
                self.at(span, &why)
            }
        }
    }
}
