//! Searching again and again, until a search's assumptions hold and nothing is left to ask.

use crate::fairness::Lasso;
use crate::layout::{Layout, MOST_PINNED};
use crate::lessons::{Assumptions, Lesson};
use crate::local::Locals;
use crate::search::{End, Flaw, Pool, Search};
use crate::sharing::Sharing;
use crate::{Settings, Survey, Unconfirmed, trace};
use bytecode::Frontend;
use explore::Monitor;
use graph::{Address, Cut, Origin, Outcome, Verdict};
use std::collections::BTreeSet;
use std::sync::Arc;
use storebuffer::Rules;
use vm::{Options, Program, Vocabulary};

/// A buffer holds so many copies of a store at first, before one stands for any number.
const FIRST_COPIES: u32 = 2;

/// What one search has come to.
enum Round {
    /// It has shown what it could, and reusing blocks of these sizes may show more.
    Over(Box<Outcome>, BTreeSet<u64>),
    Again,
    /// The layout has to change first.
    Pins(Vec<Lesson>),
}

pub struct Driver<'a> {
    settings: &'a Settings,
    monitor: &'a Monitor,
    watched: Option<&'a [(Address, u8)]>,
    pool: Pool,
    assumptions: Assumptions,
    pub survey: Survey,
}

impl<'a> Driver<'a> {
    pub fn new(
        settings: &'a Settings,
        monitor: &'a Monitor,
        watched: Option<&'a [(Address, u8)]>,
    ) -> Self {
        let assumptions = Assumptions {
            sharing: Sharing::default(),
            loners: BTreeSet::new(),
            copies: FIRST_COPIES,
            keeps_results: watched.is_some(),
        };
        let pool = Pool::new(settings.jobs.get());
        Driver { settings, monitor, watched, pool, assumptions, survey: Survey::default() }
    }

    fn confirm(&self, search: &Search, flaw: &Flaw, lasso: &Lasso) -> Result<Verdict, Unconfirmed> {
        if let Flaw::Unsupported(origin, message) = flaw {
            return Ok(Verdict::Unsupported { origin: *origin, message: message.clone() });
        }
        let Locals { program, layout, .. } = *search.locals;
        let rules = Rules { program, buffering: self.settings.buffering, reused: &layout.reused };
        let script =
            trace::script(search, flaw, lasso).ok_or("a store is flushed too often".to_owned());
        match script.and_then(|script| storebuffer::replay(rules, &script)) {
            Ok(witness) if Some(witness.kind) == flaw.kind() => {
                Ok(Verdict::Violation(Box::new(witness)))
            }
            Ok(witness) => Err(Unconfirmed(format!("it ends in a {}", witness.kind.name()))),
            Err(why) => Err(Unconfirmed(why)),
        }
    }

    fn round(&mut self, locals: &Locals) -> Result<Round, Unconfirmed> {
        let assumed = self.assumptions.clone();
        let mut search = Search::new((locals, &self.pool), self.settings, &assumed, self.watched);
        let verdict = match search.run() {
            End::Refuted => None,
            End::Stopped => Some(Verdict::Inconclusive(self.monitor.cause())),
            End::Complete => Some(match search.findings.cut.clone() {
                Some(cut) => Verdict::Inconclusive(cut),
                None if search.has_whole_run() => Verdict::Ok,
                None if self.monitor.is_stopped() => Verdict::Inconclusive(self.monitor.cause()),
                None => Verdict::Inconclusive(Cut::AllBlocked),
            }),
            End::Flawed(flaw, lasso) => match self.confirm(&search, &flaw, &lasso) {
                Err(_) if search.findings.has_repeats => {
                    self.assumptions.copies *= 2;
                    None
                }
                verdict => Some(verdict?),
            },
        };
        let Some(verdict) = verdict else {
            let mut pins = Vec::new();
            for &lesson in &search.findings.lessons {
                match lesson {
                    Lesson::Loner(function) => _ = self.assumptions.loners.insert(function),
                    Lesson::Pin(..) => pins.push(lesson),
                }
            }
            // What twins touch counts as touched by several threads.
            let has_loners = pins.len() < search.findings.lessons.len();
            self.assumptions.sharing = if has_loners { Sharing::default() } else { search.sharing };
            return Ok(if pins.is_empty() { Round::Again } else { Round::Pins(pins) });
        };
        self.survey.errors.append(&mut search.survey.errors);
        self.survey.final_states.append(&mut search.survey.final_states);
        self.survey.is_widened |= search.findings.has_repeats;
        let has_buffers = self.settings.buffering == crate::Buffering::Queued;
        let counts = |it: &graph::Bound| has_buffers || *it != graph::Bound::Bookkeeping;
        let bounds = search.findings.bounds.iter().copied().filter(counts).collect();
        let census = Some(search.census());
        let outcome = Outcome { bounds, census, ..Outcome::new(verdict, search.counts) };
        self.assumptions.sharing = search.sharing;
        Ok(Round::Over(Box::new(outcome), search.findings.reusable))
    }

    /// Searches until one layout fits. Gives the sizes whose reuse may show more.
    fn settle(
        &mut self,
        program: &Program,
        layout: &mut Layout,
    ) -> Result<(Outcome, BTreeSet<u64>), Unconfirmed> {
        loop {
            let locals = Locals::new(program, layout, self.monitor);
            let pins = loop {
                match self.round(&locals)? {
                    Round::Over(outcome, reusable) => return Ok((*outcome, reusable)),
                    Round::Again => {}
                    Round::Pins(pins) => break pins,
                }
            };
            drop(locals);
            for lesson in pins {
                if let Lesson::Pin(kind, pin) = lesson
                    && !layout.pin(kind, pin)
                {
                    let origin = Origin { site: layout.kind(kind).site, ..Origin::NONE };
                    let message = format!(
                        "computing with the addresses of blocks of more than {MOST_PINNED} sizes and lines is not \
                         supported by the stateful engine"
                    );
                    let verdict = Verdict::Unsupported { origin, message };
                    return Ok((Outcome::new(verdict, Default::default()), BTreeSet::new()));
                }
            }
        }
    }

    pub fn run(&mut self, frontend: &Arc<dyn Frontend>) -> Result<Outcome, Unconfirmed> {
        let (reuse, vocabulary) = (BTreeSet::new(), Vocabulary::Strong);
        let mut options = Options {
            stepwise: true,
            counts_tries: true,
            reuse,
            vocabulary,
            ..self.settings.program.clone()
        };
        let mut layout = Layout::default();
        layout.reused.clone_from(&self.settings.program.reuse);
        let mut earlier: Option<Outcome> = None;
        let mut program = Program::new(frontend.clone(), options.clone());
        loop {
            let (mut outcome, reusable) = self.settle(&program, &mut layout)?;
            let may_go_on = match &outcome.verdict {
                Verdict::Ok => true,
                Verdict::Inconclusive(cut) => cut.is_default_bound() || *cut == Cut::AllBlocked,
                Verdict::Violation(_) | Verdict::Unsupported { .. } => false,
            };
            if let Some(earlier) = earlier.take() {
                outcome = joined(earlier, outcome, layout.reused != self.settings.program.reuse);
            }
            if may_go_on && self.watched.is_none() && !reusable.is_subset(&layout.reused) {
                layout.reused.extend(reusable);
            } else if may_go_on && program.has_deadline() && !options.meets_deadlines {
                options.meets_deadlines = true;
                program = Program::new(frontend.clone(), options.clone());
            } else if may_go_on && !program.residues().is_subset(&options.residues) {
                options.residues.extend(program.residues());
                program = Program::new(frontend.clone(), options.clone());
            } else {
                return Ok(outcome);
            }
            earlier = Some(outcome);
        }
    }
}

/// The outcome of two searches, of which the first has found no error.
fn joined(first: Outcome, mut second: Outcome, reuses: bool) -> Outcome {
    second.bounds =
        BTreeSet::from_iter(first.bounds.into_iter().chain(second.bounds)).into_iter().collect();
    if reuses {
        second.with_reuse = Some(std::mem::replace(&mut second.counts, first.counts));
    }
    second.verdict = match (first.verdict, second.verdict) {
        (Verdict::Ok, Verdict::Inconclusive(Cut::AllBlocked))
        | (Verdict::Inconclusive(Cut::AllBlocked), Verdict::Ok) => Verdict::Ok,
        (earlier, Verdict::Ok) => earlier,
        (_, later) => later,
    };
    second
}
