//! The searches of one program under one set of settings: the first, and those that it calls for.

use crate::layout::Layout;
use crate::omissions::Omissions;
use crate::pool::{Stop, Tally};
use crate::sampling::{Campaign, Finding, Pace};
use crate::search::BoundedJob;
use crate::settings::{Monitor, Settings};
use crate::worker::Job;
use bytecode::Frontend;
use graph::{Counts, Cut, Origin, Reduction, Samples, Verdict};
use model::Model;
use source::Site;
use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::Arc;
use vm::{Program, Residue};

pub(super) struct Check<'a> {
    frontend: &'a Arc<dyn Frontend>,
    pub settings: Settings<'a>,
    monitor: &'a Monitor,
    pub budget: u64,
    /// Those up to the sample that gave the verdict, if one did.
    samples: Option<Samples>,
    /// The last search stopped before its first branch.
    pub is_straight: bool,
    /// A search has left it to a choice whether a back-off object gives up.
    pub has_guessed: bool,
    /// See [`Program::has_packed`].
    pub has_packed: bool,
    /// A search has taken an iteration for a wait because its changes cancel out.
    pub has_reversal: bool,
    /// A search has tested a deadline in a loop.
    has_deadline: bool,
    /// See [`Program::residues`].
    residues: BTreeSet<Residue>,
    /// See [`Program::loops_seen_by_attempts`].
    seen_loops: Vec<Site>,
}

pub(super) struct Found {
    pub verdict: Verdict,
    pub counts: Counts,
    pub facts: crate::facts::Facts,
}

impl<'a> Check<'a> {
    pub fn new(
        frontend: &'a Arc<dyn Frontend>,
        settings: Settings<'a>,
        monitor: &'a Monitor,
    ) -> Self {
        let (budget, samples) = (u64::MAX, None);
        Self {
            frontend,
            settings,
            monitor,
            budget,
            samples,
            is_straight: false,
            has_guessed: false,
            has_packed: false,
            has_reversal: false,
            has_deadline: false,
            residues: BTreeSet::new(),
            seen_loops: Vec::new(),
        }
    }

    /// The first search and those that it calls for, with the counts of the last that reused addresses.
    pub fn searches(&mut self) -> (Found, Option<Counts>) {
        let Found { mut verdict, counts, mut facts } = self.search();
        self.settings.observer = None;
        let (mut with_reuse, mut has_just_kept) = (None, false);
        while verdict == Verdict::Ok {
            let reuses = self.allow_reuse(facts.reuse_matters());
            // A race needs one failed iteration, so what is left out after a kept one does not matter.
            if !reuses && (has_just_kept || !self.keep_iterations(&facts.omissions)) {
                break;
            }
            has_just_kept = !reuses;
            let further = self.search();
            facts.omissions = Omissions::default();
            facts.absorb(further.facts);
            verdict = further.verdict;
            if reuses {
                with_reuse = Some(further.counts);
            }
        }
        if verdict == Verdict::Ok && (self.meet_deadlines() || self.follow_residues()) {
            let (further, _) = self.searches();
            facts.absorb(further.facts);
            verdict = further.verdict;
        }
        (Found { verdict, counts, facts }, with_reuse)
    }

    /// Searches, again and again until nothing that the search rests on turns out false.
    pub fn search(&mut self) -> Found {
        let mut layout = Layout::new(self.settings.reductions);
        let mut program = Program::new(self.frontend.clone(), self.settings.program.clone());
        loop {
            self.monitor.reset();
            let (settings, monitor, budget) = (&self.settings, self.monitor, self.budget);
            let beside = Pace::new(Campaign::new(self.frontend, &program, settings, monitor));
            let is_exact = settings.program.reversals.is_none();
            let pace = (budget == u64::MAX && is_exact).then_some(&beside);
            let job = &Job { program: &program, settings, monitor, budget, pace, shift: None };
            let keeper = settings.keeper.filter(|_| budget == u64::MAX);
            let Tally { stop, counts, mut facts, abandoned, is_straight } =
                match (settings.bound, keeper) {
                    (Some(bound), _) => layout.clone().run(BoundedJob(job, bound)),
                    (None, Some(keeper)) => crate::journal::kept(job, keeper, layout.clone()),
                    (None, None) => layout.clone().run(job),
                };
            if facts.distinguished.iter().any(|thread| *thread != graph::ThreadId::MAIN) {
                settings.judge.inspect(|judge| judge.notice_distinction(&facts.distinguished));
            }
            settings.observer.inspect(|it| it.distinguished(&facts.distinguished));
            self.has_guessed |= program.has_guessed();
            self.has_packed |= program.has_packed();
            self.has_reversal |= program.reversals().is_some_and(|it| !it.is_empty());
            self.has_deadline |= program.has_deadline();
            self.residues.extend(program.residues());
            self.seen_loops = program.loops_seen_by_attempts();
            if let Some(finding) = beside.campaign.finding() {
                let head_start = finding.scout.and_then(|scout| beside.head_start(scout));
                return self.first_of(finding, head_start, counts);
            }
            self.is_straight = is_straight;
            if stop.is_none()
                && !abandoned
                && let Some(refuted) = facts.refuted(&program)
            {
                self.settings.reductions = self.settings.reductions.without(refuted);
                layout = Layout::new(self.settings.reductions);
                self.settings.observer.inspect(|it| it.restart());
                continue;
            }
            if self.has_reversal || program.overlooked_hazards() == Some(true) {
                facts.reduced = facts.reduced.with(Reduction::Reversals);
            }
            facts.omissions.merge(&facts.families);
            let found = |verdict| Found { verdict, counts, facts };
            match stop {
                Some(Stop::Verdict(verdict)) => return found(verdict),
                Some(Stop::Hearsay { .. }) => unreachable!("the execution was run again"),
                _ if abandoned => return found(Verdict::Inconclusive(monitor.cause())),
                Some(Stop::Outgrown(larger)) => {
                    // What the program has noted may come from executions that it does not have.
                    if layout.locks.are_split() {
                        program = Program::new(self.frontend.clone(), settings.program.clone());
                    }
                    layout = larger;
                }
                None if layout.locks.are_rehearsed() => layout.locks.end_rehearsal(),
                None => {
                    let Some(reversals) = program.reversals() else {
                        return found(Verdict::Inconclusive(Cut::Loop(Origin::NONE)));
                    };
                    let options = &mut self.settings.program;
                    let assumed = options.clone();
                    options.observed_locks.extend(program.observed_locks());
                    options.reversals.iter_mut().for_each(|known| known.extend(&reversals));
                    options.overlooks_hazards &= program.overlooked_hazards().is_some();
                    if *options == assumed {
                        return found(Verdict::Ok);
                    }
                    program = Program::new(self.frontend.clone(), self.settings.program.clone());
                }
            }
            if let Some(observer) = self.settings.observer {
                observer.restart();
            }
        }
    }

    /// A sample has ended a search, at a point that depends on timing. If the search has a head
    /// start, one worker does that much again, and what it stops at comes first.
    fn first_of(&mut self, finding: Finding, head_start: Option<u64>, mut counts: Counts) -> Found {
        if let Some(budget) = head_start {
            (self.settings.jobs, self.budget) = (NonZeroUsize::MIN, budget);
            let found = self.search();
            if matches!(found.verdict, Verdict::Violation(_) | Verdict::Unsupported { .. })
                || matches!(&found.verdict, Verdict::Inconclusive(cut) if cut.is_default_bound())
            {
                return found;
            }
            counts = found.counts;
        }
        self.samples = Some(finding.samples);
        Found { verdict: finding.verdict, counts, facts: Default::default() }
    }

    /// The samples that go with a verdict. After a default bound it takes some, which may change it.
    pub fn samples_for(
        &self,
        verdict: &mut Verdict,
        settings: &Settings<'_>,
        is_straight: bool,
    ) -> Option<Samples> {
        match verdict {
            // There is no other execution, unless the bound has kept other threads from running.
            Verdict::Inconclusive(cut) if is_straight && !matches!(cut, Cut::Threads(_)) => {
                return None;
            }
            Verdict::Inconclusive(cut) if cut.is_default_bound() => self.monitor.reset(),
            Verdict::Inconclusive(cut) if cut.is_stop() => {
                return self.monitor.progress().samples;
            }
            _ => return self.samples,
        }
        let program = Program::new(self.frontend.clone(), settings.program.clone());
        match Campaign::new(self.frontend, &program, settings, self.monitor).run_briefly() {
            Some(Finding { verdict: found @ Verdict::Violation(_), samples, .. }) => {
                *verdict = found;
                Some(samples)
            }
            _ => self.monitor.progress().samples,
        }
    }

    /// Lets allocations of those sizes reuse addresses. Says whether any could not before.
    fn allow_reuse(&mut self, sizes: impl Iterator<Item = u64>) -> bool {
        let reuse = &mut self.settings.program.reuse;
        let before = reuse.len();
        reuse.extend(sizes);
        reuse.len() > before
    }

    /// Lets short deadlines be met, if one was tested. Says whether they were not before.
    fn meet_deadlines(&mut self) -> bool {
        self.has_deadline && !std::mem::replace(&mut self.settings.program.meets_deadlines, true)
    }

    /// Follows what waits leave behind, where the program could tell. Says whether any is new.
    fn follow_residues(&mut self) -> bool {
        let followed = &mut self.settings.program.residues;
        let before = followed.len();
        followed.extend(&self.residues);
        followed.len() > before
    }

    /// Keeps a failed iteration of the loops that may hide a race. Says whether any had none before.
    fn keep_iterations(&mut self, omissions: &Omissions) -> bool {
        let kept = &mut self.settings.program.kept_loops;
        let before = kept.len();
        // Where every read synchronises, nothing lags.
        if !matches!(self.settings.model, Model::Sc | Model::Tso) {
            kept.extend(omissions.suspects());
            kept.extend(&self.seen_loops);
        }
        kept.len() > before
    }
}
