//! The candidates that have a test's outcome, as plain data, for judges that are no cat model.
//!
//! One that goes wrong, as by reading through a null pointer, counts unless its known values rule out
//! the outcome. The access that has no address is left out.

use crate::candidate::Candidate;
use crate::routes::{self, Route, Routes};
use crate::skeleton::{Skeleton, Vocabulary};
use crate::{Behaviour, Behaviours, Node};
use graph::{EventId, Relation};
use litmus::{Address, Program, Size};
use model::{Given, Input};
use source::Diagnostic;
use std::sync::Arc;

/// The accesses and fences of one route for each thread.
#[derive(Clone, Debug)]
pub struct Outline {
    /// Thread by thread, in program order. There are no initial writes.
    pub events: Vec<Operation>,
    /// The pairs of each of [`Candidates::RELATIONS`].
    pub relations: Vec<(&'static str, Vec<[Node; 2]>)>,
    /// There is at least one.
    pub choices: Vec<Choice>,
}

/// An access or a fence.
#[derive(Clone, Debug)]
pub struct Operation {
    /// Its thread.
    pub thread: usize,
    /// The line of the test.
    pub line: u32,
    /// How pictures name it: `DMB ISH`.
    pub text: String,
    /// The sets that a model sees it in, but for `R`, `W` and `M`.
    pub sets: Vec<String>,
    /// A fence has none.
    pub address: Option<Address>,
    /// That of an access, in a test for a processor.
    pub size: Option<Size>,
    /// Whether it reads.
    pub reads: bool,
    /// If it writes: its number among the writes to its address, from 1.
    pub write: Option<u32>,
}

/// The writes that give an outline the outcome. Each is named by its number; the initial one is 0.
#[derive(Clone, Debug)]
pub struct Choice {
    /// By event: the write that it reads, and the value.
    pub seen: Vec<Option<(u32, Arc<str>)>>,
    /// By event: the value that it writes.
    pub written: Vec<Option<Arc<str>>>,
    /// The events that are the last writes, to the addresses that the test observes.
    pub finals: Vec<Node>,
}

/// All ways to a test's outcome: to what satisfies an `exists`, or breaks a `forall`.
#[derive(Clone, Debug, Default)]
pub struct Candidates {
    /// The names of the variables.
    pub variables: Vec<String>,
    /// The value of each address at first.
    pub initial: Vec<(Address, Arc<str>)>,
    /// The routes that can have the outcome.
    pub outlines: Vec<Outline>,
    /// The label of a loop that was cut at its bound, so that some may be missing.
    pub cut: Option<String>,
    /// What is allowed in the test, but looks like a mistake.
    pub warnings: Vec<Diagnostic>,
}

struct Lister<'p> {
    program: &'p Program,
    vocabulary: &'p Vocabulary<'p>,
    routes: &'p Routes<'p>,
    expected: Option<&'p Behaviours>,
    stop: &'p dyn Fn() -> bool,
    found: Candidates,
    count: usize,
}

impl Candidates {
    /// The relations that an outline has. The program must be made with these as its names.
    pub const RELATIONS: [&str; 4] = ["rmw", "addr", "data", "ctrl"];

    /// The most that a test may have.
    pub const MOST: usize = 200_000;

    /// Those with an `expected` behaviour are left out. If the test names no outcome, all others have
    /// it. Once `stop` has held, some candidates may be missing.
    ///
    /// # Errors
    /// There are too many, or the test has locks, barriers for threads, or accesses of mixed sizes.
    pub fn of(
        program: &Program,
        expected: Option<&Behaviours>,
        stop: &dyn Fn() -> bool,
    ) -> Result<Candidates, Diagnostic> {
        let (routes, vocabulary) = (&routes::routes(program, true)?, &Vocabulary::of(program));
        let found = Candidates {
            variables: program.variables.clone(),
            warnings: program.warnings.clone(),
            ..Candidates::default()
        };
        let mut lister = Lister { program, vocabulary, routes, expected, stop, found, count: 0 };
        lister.choose_routes(&mut vec![&routes.initial])?;
        Ok(lister.found)
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.outlines.iter().map(|it| it.choices.len()).sum()
    }

    fn too_many(file: &str) -> Diagnostic {
        let message = format!(
            "more than {} executions have the outcome; name more registers in the condition",
            Self::MOST
        );
        Diagnostic::at(file, 0, message)
    }
}

impl Outline {
    /// The pairs of one of [`Candidates::RELATIONS`].
    pub fn pairs(&self, relation: &str) -> &[[Node; 2]] {
        self.relations.iter().find(|it| it.0 == relation).map_or(&[], |it| &it.1)
    }
}

/// An outline, while its choices are listed.
struct Draft<'p> {
    candidate: Candidate<'p>,
    /// By event of the outline: that of the skeleton.
    ids: Vec<EventId>,
    outline: Outline,
}

impl<'p> Lister<'p> {
    fn choose_routes(&mut self, routes: &mut Vec<&'p Route<'p>>) -> Result<(), Diagnostic> {
        let Some(options) = self.routes.threads.get(routes.len() - 1) else {
            return self.enter(routes);
        };
        for route in options {
            if !(self.stop)() {
                routes.push(route);
                self.choose_routes(routes)?;
                routes.pop();
            }
        }
        Ok(())
    }

    fn enter(&mut self, routes: &[&'p Route<'p>]) -> Result<(), Diagnostic> {
        let program = self.program;
        if !program.admits(&Vec::from_iter(routes[1..].iter().map(|it| it.number))) {
            return Ok(());
        }
        let skeleton = Skeleton::new(program, self.vocabulary, routes)?;
        let is_choosy = skeleton.cut().is_none() && !program.condition.is_void();
        let wanted = is_choosy.then(|| crate::decisive(&program.condition));
        let Some(candidate) = Candidate::new(skeleton, &self.routes.cells, wanted) else {
            return Ok(());
        };
        if let Some(label) = candidate.skeleton.cut() {
            self.found.cut.get_or_insert_with(|| label.into());
            return Ok(());
        }
        let initial = candidate.skeleton.events.iter().filter(|it| it.strand == 0);
        let initial = initial.filter_map(|it| Some((it.address?, shown(&candidate, it.writes?))));
        self.found.initial = initial.collect();
        let mut draft = Draft::new(candidate)?;
        self.choose_sources(&mut draft, 0)?;
        self.found.outlines.extend(Some(draft.outline).filter(|it| !it.choices.is_empty()));
        Ok(())
    }

    fn is_expected(&self, candidate: &mut Candidate) -> bool {
        self.expected.is_some_and(|all| all.contains(&Behaviour::of(candidate)))
    }

    fn choose_sources(&mut self, draft: &mut Draft, next: usize) -> Result<(), Diagnostic> {
        let candidate = &mut draft.candidate;
        let open = (next..candidate.sources.len()).find(|&it| candidate.picked[it].is_none());
        let checkpoint = candidate.values.checkpoint();
        let Some(source) = open else {
            if candidate.values.close_cycles(&candidate.skeleton)
                && candidate.is_wanted()
                && !self.is_expected(candidate)
            {
                self.count += 1;
                draft.outline.choices.push(draft.choice());
            }
            draft.candidate.values.undo(checkpoint);
            let is_within = self.count <= Candidates::MOST;
            return is_within.then_some(()).ok_or_else(|| Candidates::too_many(&self.program.file));
        };
        for option in 0..candidate.sources[source].options.len() {
            if !(self.stop)() && draft.candidate.link(source, option) {
                draft.candidate.picked[source] = Some(option);
                self.choose_sources(draft, source + 1)?;
                draft.candidate.picked[source] = None;
            }
            draft.candidate.values.undo(checkpoint);
        }
        Ok(())
    }
}

fn shown(candidate: &Candidate, term: crate::skeleton::Global) -> Arc<str> {
    candidate.values.get(term).map_or("?".into(), |it| candidate.skeleton.program.show(it).into())
}

fn relation(skeleton: &Skeleton, name: &str) -> Relation {
    match skeleton.given(name) {
        Some(Given::Relation(relation)) => relation,
        _ => Relation::new(skeleton.events.len()),
    }
}

impl<'p> Draft<'p> {
    fn new(candidate: Candidate<'p>) -> Result<Self, Diagnostic> {
        let (skeleton, mut ids, mut events) =
            (&candidate.skeleton, Vec::new(), Vec::<Operation>::new());
        let Program { file, sets, .. } = skeleton.program;
        for (id, placed) in skeleton.numbered() {
            let (strand, event) = (&skeleton.strands[placed.strand], placed.event);
            let sets = Vec::from_iter(event.sets.iter().map(|it| sets[usize::from(it.0)].clone()));
            let is_access = placed.reads.or(placed.writes).is_some();
            let is_split = strand
                .route
                .path
                .groups
                .iter()
                .any(|it| it.len() > 1 && it.contains(&strand.index(id)));
            let Some(thread) = strand.thread else { continue };
            let has_meeting = sets.iter().any(|it| it == "BAR");
            if is_split || has_meeting || placed.address.is_some() && !is_access {
                let message = format!(
                    "`{}` is not one read, write or fence, so it has no micro-op",
                    event.text
                );
                return Err(Diagnostic::at(file, event.line, message));
            } else if placed.address.is_some() || sets.iter().any(|it| it == "F") {
                let earlier =
                    events.iter().filter(|it| it.address == placed.address && it.write.is_some());
                let write = placed.writes.map(|_| earlier.count() as u32 + 1);
                let (text, reads) = (event.text.to_string(), placed.reads.is_some());
                events.push(Operation {
                    thread,
                    line: event.line,
                    text,
                    sets,
                    address: placed.address,
                    size: event.size,
                    reads,
                    write,
                });
                ids.push(id);
            }
        }
        let pairs = |name| {
            let node = |id| ids.binary_search(&id).ok().map(Node);
            let relation = relation(skeleton, name);
            (
                name,
                relation.pairs().filter_map(|(from, to)| Some([node(from)?, node(to)?])).collect(),
            )
        };
        let outline = Outline {
            events,
            relations: Candidates::RELATIONS.map(pairs).into(),
            choices: Vec::new(),
        };
        Ok(Draft { candidate, ids, outline })
    }

    fn choice(&self) -> Choice {
        let (candidate, node) = (&self.candidate, |id| self.ids.binary_search(&id).ok());
        let written =
            self.ids.iter().map(|&it| Some(shown(candidate, candidate.skeleton.event(it).writes?)));
        let mut choice = Choice {
            seen: vec![None; self.ids.len()],
            written: written.collect(),
            finals: Vec::new(),
        };
        for (source, picked) in candidate.sources.iter().zip(&candidate.picked) {
            for link in picked.iter().flat_map(|&it| &source.options[it]) {
                match (source.input, node(link.pair.0), node(link.pair.1)) {
                    (Input::ReadsFrom, write, Some(read)) => {
                        let number =
                            write.and_then(|it| self.outline.events[it].write).unwrap_or(0);
                        choice.seen[read] = Some((number, shown(candidate, link.reader)));
                    }
                    (_, write, _) => choice.finals.extend(write.map(Node)),
                }
            }
        }
        choice
    }
}
