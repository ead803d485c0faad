//! The search: routes, then writes for the reads and the model's own choices, then the verdict.
//!
//! Every candidate that herd7 would list is a leaf of one tree. Before each choice the axioms are
//! tried on the bounds of the partial candidate, and a subtree is left out only if one of them
//! fails there, or the values do. Memory is that of one branch.

use crate::candidate::Candidate;
use crate::findings::Findings;
use crate::routes::{self, Route, Routes};
use crate::skeleton::{Skeleton, Vocabulary};
use crate::stage::{Decision, Stage};
use crate::tree::{Halt, Tree};
use crate::{Behaviour, Options, picture};
use graph::EventId;
use litmus::{Ending, Program};
use model::{Cat, Choice, Chosen, Circuit, Events, Input, Mark, Part, Position};
use smallvec::SmallVec;
use source::Diagnostic;

type Flow = Result<(), Halt>;

/// What is looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    /// The executions that the options ask for.
    Executions,
    /// One candidate with the outcome that passes all statements before this one.
    Survivor(Position),
}

/// What all workers know.
pub(crate) struct Problem<'p> {
    pub program: &'p Program,
    pub cat: &'p Cat,
    pub options: &'p Options,
    pub vocabulary: Vocabulary<'p>,
    pub routes: Routes<'p>,
    /// Whether the behaviour of each execution is wanted too.
    pub lists_behaviours: bool,
}

impl<'p> Problem<'p> {
    pub fn new(
        program: &'p Program,
        cat: &'p Cat,
        options: &'p Options,
    ) -> Result<Self, Diagnostic> {
        let routes = routes::routes(program, options.keeps_stray_reads)?;
        let vocabulary = Vocabulary::of(program);
        Ok(Problem { program, cat, options, vocabulary, routes, lists_behaviours: false })
    }
}

/// One worker.
pub(crate) struct Search<'p> {
    pub problem: &'p Problem<'p>,
    pub goal: Goal,
    pub tree: Tree<'p>,
    pub findings: Findings,
}

/// A worker's search within one skeleton.
struct Descent<'s, 'p> {
    search: &'s mut Search<'p>,
    candidate: Candidate<'p>,
    /// What the circuits before the present one have chosen, and the marks that they make.
    chosen: Vec<Chosen>,
    marks: Vec<Mark>,
    /// Whether the skeleton alone is reason to refuse the test.
    is_faulty: bool,
}

impl<'p> Search<'p> {
    /// Chooses routes for the threads that have none.
    pub fn choose_routes(&mut self, routes: &mut Vec<&'p Route<'p>>) -> Flow {
        let Some(options) = self.problem.routes.threads.get(routes.len() - 1) else {
            return self.enter_skeleton(routes);
        };
        self.tree.enter(options.len());
        while let Some(option) = self.tree.next()? {
            routes.push(&options[option]);
            // One candidate that meets the bound on loops is enough to say so.
            let is_cut = routes.iter().any(|route| matches!(route.path.ending, Ending::Cut(_)));
            let is_known =
                self.findings.cut.as_ref().is_some_and(|(place, _)| self.tree.is_after(place));
            if !is_cut || !is_known && self.goal == Goal::Executions {
                self.choose_routes(routes)?;
            }
            routes.pop();
        }
        Ok(())
    }

    fn enter_skeleton(&mut self, routes: &[&'p Route<'p>]) -> Flow {
        let Problem { program, vocabulary, options, .. } = self.problem;
        let paths: SmallVec<[usize; 8]> = routes[1..].iter().map(|route| route.number).collect();
        if !program.admits(&paths) {
            return Ok(());
        }
        let skeleton =
            Skeleton::new(program, vocabulary, routes).map_err(|error| self.fail(error))?;
        let wants_all = self.goal == Goal::Executions && options.effort == crate::Effort::All;
        let wanted = (!wants_all).then(|| crate::decisive(&program.condition));
        let Some(candidate) = Candidate::new(skeleton, &self.problem.routes.cells, wanted) else {
            return Ok(());
        };
        self.tree.poll()?;
        let is_faulty = candidate.skeleton.refusal().is_some();
        let mut descent =
            Descent { search: self, candidate, chosen: Vec::new(), marks: Vec::new(), is_faulty };
        let events = descent.candidate.count();
        let circuit = match descent.candidate.skeleton.cut() {
            Some(_) if !program.judges_cuts => Circuit::trivial(events, None),
            _ if options.naive => Circuit::trivial(events, Some(Position::START)),
            _ => descent.compile(None)?,
        };
        descent.run(circuit)
    }

    fn fail(&mut self, error: Diagnostic) -> Halt {
        self.findings.fail(self.tree.place(), error);
        self.tree.end_here()
    }
}

impl Descent<'_, '_> {
    fn part(&self, from: Option<Position>) -> Part<'_> {
        let until = match self.search.goal {
            Goal::Survivor(until) => Some(until),
            Goal::Executions => None,
        };
        let (naive, stop) = (self.search.problem.options.naive, Some(self.search.tree.stop()));
        Part { from, chosen: &self.chosen, until, naive, stop }
    }

    fn compile(&mut self, from: Option<Position>) -> Result<Circuit, Halt> {
        let compiled = self.search.problem.cat.compile(&self.candidate, self.part(from));
        if compiled.is_err() {
            // A request to stop is no fault of the model.
            self.search.tree.poll()?;
        }
        compiled.map_err(|error| self.search.fail(error))
    }

    fn run(&mut self, circuit: Circuit) -> Flow {
        if circuit.forbidden {
            return Ok(());
        }
        let mut stage = Stage::new(circuit, &self.candidate);
        self.descend(&mut stage, 0)
    }

    /// Makes the decisions of the agenda from `next` on.
    fn descend(&mut self, stage: &mut Stage, mut next: usize) -> Flow {
        loop {
            match stage.agenda.get(next) {
                None => return self.judge(stage),
                Some(&Decision::Source(source)) if self.candidate.picked[source].is_some() => {
                    next += 1
                }
                Some(&Decision::Source(source)) => {
                    return self.pick_source(stage, source, next + 1);
                }
                Some(&Decision::Choice(choice)) => match &stage.circuit.choices[choice] {
                    Choice::Order(_) if stage.unplaced[choice].is_empty() => next += 1,
                    Choice::Order(_) => return self.place_event(stage, choice, next),
                    Choice::OneOf(options) => {
                        return self.pick_option(stage, choice, options.count(), next + 1);
                    }
                    &Choice::Index(count) => {
                        return self.pick_option(stage, choice, count, next + 1);
                    }
                },
            }
        }
    }

    /// Runs `each` for the options of a choice, unless the candidate is doomed already.
    fn branch(
        &mut self,
        stage: &mut Stage,
        count: usize,
        mut each: impl FnMut(&mut Self, &mut Stage, usize) -> Flow,
    ) -> Flow {
        if count == 1 {
            return each(self, stage, 0);
        }
        if count == 0 || !stage.is_viable(self.search.tree.depth(), false) {
            return Ok(());
        }
        self.search.tree.enter(count);
        while let Some(option) = self.search.tree.next()? {
            if !self.is_superfluous() {
                each(self, stage, option)?;
            }
        }
        Ok(())
    }

    /// Whether this is a cut skeleton, and an earlier candidate has shown that there is one.
    fn is_superfluous(&self) -> bool {
        let known =
            self.search.findings.cut.as_ref().filter(|_| self.candidate.skeleton.cut().is_some());
        known.is_some_and(|(place, _)| self.search.tree.is_after(place))
    }

    fn pick_source(&mut self, stage: &mut Stage, source: usize, next: usize) -> Flow {
        let count = self.candidate.sources[source].options.len();
        self.branch(stage, count, |this, stage, option| {
            let checkpoint = this.candidate.values.checkpoint();
            if this.candidate.link(source, option) {
                this.set_source(stage, source, option, true);
                this.descend(stage, next)?;
                this.set_source(stage, source, option, false);
            }
            this.candidate.values.undo(checkpoint);
            Ok(())
        })
    }

    fn set_source(&mut self, stage: &mut Stage, place: usize, option: usize, on: bool) {
        self.candidate.picked[place] = on.then_some(option);
        let source = &self.candidate.sources[place];
        let own = &source.options[option];
        own.iter()
            .for_each(|link| stage.bounds.include(source.input, link.pair.0, link.pair.1, on));
        if stage.bounds.needs_exclusions(source.input) {
            let others = source
                .options
                .iter()
                .flatten()
                .filter(|link| own.iter().all(|own| own.pair != link.pair));
            others
                .for_each(|link| stage.bounds.exclude(source.input, link.pair.0, link.pair.1, on));
        }
    }

    /// Chooses the next event of an order. If that is an update, its read is chosen right after.
    fn place_event(&mut self, stage: &mut Stage, choice: usize, next: usize) -> Flow {
        let unplaced = &stage.unplaced[choice];
        let mut firsts: SmallVec<[usize; 8]> = (0..unplaced.len()).collect();
        if unplaced.len() > 1 {
            let precedes = stage.bounds.known_order(choice);
            firsts.retain(|first| !unplaced.iter().any(|&other| precedes(other, unplaced[*first])));
        }
        self.branch(stage, firsts.len(), |this, stage, option| {
            let event = stage.unplaced[choice].remove(firsts[option]);
            set_place(stage, choice, event, true);
            match stage.partners[event.index()]
                .filter(|&source| this.candidate.picked[source].is_none())
            {
                Some(source) => this.pick_source(stage, source, next)?,
                None => this.descend(stage, next)?,
            }
            set_place(stage, choice, event, false);
            stage.unplaced[choice].insert(firsts[option], event);
            Ok(())
        })
    }

    fn pick_option(&mut self, stage: &mut Stage, choice: usize, count: usize, next: usize) -> Flow {
        let set = |stage: &mut Stage, option: Option<usize>| match &stage.circuit.choices[choice] {
            Choice::OneOf(options) => stage.bounds.pick(options, option),
            _ => stage.index = option.unwrap_or(0),
        };
        self.branch(stage, count, |this, stage, option| {
            set(stage, Some(option));
            this.descend(stage, next)
        })?;
        set(stage, None);
        Ok(())
    }

    /// All decisions of a stage are made.
    fn judge(&mut self, stage: &mut Stage) -> Flow {
        if self.candidate.is_complete {
            return self.judge_complete(stage);
        }
        let checkpoint = self.candidate.values.checkpoint();
        if self.candidate.values.close_cycles(&self.candidate.skeleton)
            && self.candidate.is_wanted()
        {
            self.set_values(stage, true);
            self.judge_complete(stage)?;
            self.set_values(stage, false);
        }
        self.candidate.values.undo(checkpoint);
        Ok(())
    }

    fn set_values(&mut self, stage: &mut Stage, on: bool) {
        self.candidate.is_complete = on;
        if stage.bounds.needs(Input::DifferentValues) {
            for (a, b, differ) in self.candidate.differences() {
                stage.bounds.include(Input::DifferentValues, a, b, on && differ);
                stage.bounds.exclude(Input::DifferentValues, a, b, on && !differ);
            }
        }
    }

    fn judge_complete(&mut self, stage: &mut Stage) -> Flow {
        if !stage.is_viable(self.search.tree.depth(), true) {
            return Ok(());
        }
        let (chosen, marks) = (self.chosen.len(), self.marks.len());
        let Search { findings, problem, .. } = &*self.search;
        stage.bounds.marks(|mark| findings.wants(mark, problem), &mut self.marks);
        match stage.circuit.rest {
            None => self.accept(stage)?,
            rest => {
                stage.bounds.chosen(stage.index, &mut self.chosen);
                self.search.tree.poll()?;
                let circuit = self.compile(rest)?;
                self.run(circuit)?;
            }
        }
        self.chosen.truncate(chosen);
        self.marks.truncate(marks);
        Ok(())
    }

    /// The model allows the candidate, as far as it was compiled.
    fn accept(&mut self, stage: &mut Stage) -> Flow {
        let Problem { cat, options, .. } = self.search.problem;
        if let Some(label) = self.candidate.skeleton.cut() {
            self.search.findings.note_cut(self.search.tree.place(), label);
            return Ok(());
        }
        if let Goal::Survivor(from) = self.search.goal {
            let (picture, stop) = self.inspect(stage, Some(from))?;
            self.search.findings.note_survivor(Some((self.search.tree.place(), picture, stop)));
            return Err(self.search.tree.end_here());
        }
        if let Some(error) = self.refusal(cat) {
            return Err(self.search.fail(error));
        }
        if self.search.problem.lists_behaviours {
            self.search.findings.behaviours.insert(Behaviour::of(&mut self.candidate));
        }
        let holds = self.search.findings.count(&mut self.candidate, &self.marks);
        let Search { findings, problem, tree, .. } = &*self.search;
        if findings.wants_picture(holds, &self.marks, problem, tree) {
            let (picture, _) = self.inspect(stage, None)?;
            self.search.findings.add_picture(self.search.tree.place(), picture, options.pictures);
        }
        match options.effort {
            crate::Effort::FirstWitness => Err(self.search.tree.end_here()),
            _ => Ok(()),
        }
    }

    fn refusal(&self, cat: &Cat) -> Option<Diagnostic> {
        if self.is_faulty || self.candidate.values.undefined().is_some() {
            return self.candidate.refusal();
        }
        self.marks.iter().find_map(|mark| match *mark {
            Mark::Assertion(span, name) => {
                let (syntax, place) = (cat.syntax(), cat.syntax().location(span));
                let text = name.map_or(syntax.text(span), |name| syntax.names.spelling(name));
                let message =
                    format!("the model's assertion `{text}` at {place} fails for this test");
                Some(Diagnostic::at(&self.search.problem.program.file, 0, message))
            }
            _ => None,
        })
    }

    fn inspect(
        &mut self,
        stage: &mut Stage,
        from: Option<Position>,
    ) -> Result<(crate::Picture, Option<model::Stop>), Halt> {
        let Problem { cat, options, .. } = self.search.problem;
        stage.bounds.chosen(stage.index, &mut self.chosen);
        let part = Part { from, chosen: &self.chosen, naive: true, ..Part::WHOLE };
        let inspection = cat
            .inspect(&self.candidate, part, &options.also_show)
            .map_err(|error| self.search.fail(error))?;
        Ok((picture::picture(&self.candidate, inspection.shown), inspection.stop))
    }
}

fn set_place(stage: &mut Stage, choice: usize, event: EventId, on: bool) {
    if let Choice::Order(order) = &stage.circuit.choices[choice] {
        stage.bounds.place(order, event, &stage.unplaced[choice], on);
    }
}
