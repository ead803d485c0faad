//! The search: every graph that the model allows, once each.
//!
//! Threads run in program order, and the graph only grows. A write takes each place in `co`. A read
//! sees each write that the graph has, or *sleeps*, and then sees only later ones. If all threads
//! sleep, each waits for a write behind the sleep of another, which is load buffering. Then one
//! read runs *ahead*: it takes a value on trust, and a later write of that value is *linked* to it.
//! The moves of a choice exclude each other, so no graph is reached twice.
//!
//! Whether a read has to sleep, and which values it may take on trust, is learnt in the subtrees
//! in which it saw an existing write: see `rivals`.
//!
//! Postponing a read for a write that was seen later follows RSMC (Abdulla, Atig, Jonsson and
//! Leonardsson, CAV 2016). Running ahead only after a load-buffering race follows WMC (Moiseenko,
//! Kokologiannakis and Vafeiadis, OOPSLA 2022). Departure: neither revisits nor re-executions, so
//! the model need not say what its preserved program order is.

mod bookmark;
mod ending;
mod moves;
mod rivals;
mod share;

pub use bookmark::Bookmark;
pub use share::{Path, Stop, Tally, search};

use crate::events::{Id, LocationId};
use crate::job::{Flow, Halt, Job};
use crate::judge::Judge;
use crate::world::{Mark, State, Way, World};
use explore::Stealing;
use explore::journal::Shift;
use graph::{Counts, ThreadId};
use rivals::Findings;
use serde::{Deserialize, Serialize};
use share::{Crew, Helper};
use smallvec::SmallVec;
use vm::{Bits, Stacks};

/// After so many steps a worker looks up from its work.
const PERIOD: u64 = 256;
/// The same, in a search that tests its pauses. Both are powers of two.
const RESTLESS_PERIOD: u64 = 8;

/// What a choice is about.
#[derive(Clone, Copy)]
enum Topic {
    /// An access, with the writes that the graph has.
    Access(ThreadId, LocationId),
    /// A read that sleeps, when no thread can move.
    Standstill(ThreadId, LocationId),
    Choice(ThreadId),
    /// Whether a read that is ahead sees a new write.
    Link {
        read: Id,
        write: Id,
    },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Move {
    Take(Way),
    Sleep,
    /// Reads the last write after all, and so waits for good.
    Wait,
    Choose(u32),
    Link(bool),
}

/// To look at so many events for the model counts as one step of a budget.
const EVENTS_IN_A_STEP: u64 = 64;

/// How often the model has cut the search short.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Refusals {
    all: u64,
    /// Those after which a maximal step may have been the one at fault.
    blind: u64,
}

/// A choice on the present path.
struct Frame<'s> {
    mark: Mark,
    topic: Topic,
    /// The moves that are yet to be made, the next one last.
    moves: SmallVec<[Move; 4]>,
    current: Option<Move>,
    findings: Findings,
    /// The values that have been taken on trust, and in how many rounds.
    tried: Vec<Bits>,
    rounds: u8,
    refusals: Refusals,
    /// Those that have been given later moves, the earliest last.
    helpers: Vec<Helper<'s>>,
}

/// One worker.
pub struct Search<'s, 'a> {
    pub world: World<'a>,
    pub judge: Judge<'a>,
    frames: Vec<Frame<'s>>,
    counts: Counts,
    /// The part of the counts that the monitor has not been told of.
    untold: Counts,
    refusals: Refusals,
    steps: u64,
    period: u64,
    crew: Option<Crew<'s, 'a>>,
    /// It pauses before the next move.
    is_tired: bool,
}

impl<'s, 'a> Search<'s, 'a> {
    pub fn new(job: Job<'a>, is_traced: bool, stacks: Option<&'a Stacks>) -> Flow<Self> {
        let (world, judge) = (World::new(job, is_traced, stacks)?, Judge::new(job.model)?);
        let (frames, counts, untold, refusals) = Default::default();
        let is_restless = job.shift.is_some() && job.settings.stealing == Stealing::EveryBranch;
        let period = if is_restless { RESTLESS_PERIOD } else { PERIOD };
        Ok(Self {
            world,
            judge,
            period,
            frames,
            counts,
            untold,
            refusals,
            steps: 0,
            crew: None,
            is_tired: false,
        })
    }

    /// Makes all the moves of the choices from a depth on, of which the first is on the path.
    fn exhaust(&mut self, depth: usize) -> Flow {
        while self.frames.len() > depth {
            if self.is_tired {
                return Err(Box::new(Halt::Paused));
            }
            match self.next_move()? {
                Some(next) => self.follow(next)?,
                None => self.frames.truncate(self.frames.len() - 1),
            }
        }
        Ok(())
    }

    /// Makes a move, and descends. Accesses that are unordered only in a graph that the model
    /// forbids need no cells.
    #[inline]
    fn follow(&mut self, next: Move) -> Flow {
        let went =
            self.make(next).and_then(|goes_on| if goes_on { self.descend() } else { Ok(()) });
        let outgrows = went.as_ref().is_err_and(|halt| matches!(**halt, Halt::Outgrown(_)));
        if outgrows && !self.is_allowed()? { Ok(()) } else { went }
    }

    /// Goes on to the next choice, which it puts on the path, or to the end of the execution.
    pub fn descend(&mut self) -> Flow {
        loop {
            self.steps += 1;
            if self.steps & (self.period - 1) == 0 {
                self.look_up()?;
            }
            if let Some((read, write)) = self.world.next_offer() {
                let moves = [Move::Link(false), Move::Link(true)];
                return self.enter(Topic::Link { read, write }, moves.into_iter().collect());
            }
            self.world.run_all()?;
            if !self.settle(false)? {
                return Ok(());
            }
            let (thread, is_standstill) = match self.schedule() {
                Some(thread) => (thread, false),
                None => match self.sleeper_to_move() {
                    Some(thread) => (thread, true),
                    None => return self.end_execution(),
                },
            };
            if let State::Choosing(options) = self.world.runner(thread).state {
                return self
                    .enter(Topic::Choice(thread), (0..options).rev().map(Move::Choose).collect());
            }
            let Some(location) = self.world.locate(thread)? else { continue };
            if is_standstill {
                return self.enter(Topic::Standstill(thread, location), SmallVec::new());
            }
            let mut moves = SmallVec::new();
            self.world.ways(thread, location, |way| moves.push(Move::Take(way)));
            match moves[..] {
                [Move::Take(way)] if !self.world.request(thread).reads() => {
                    let write = self.world.take(thread, location, way, 0)?;
                    self.note_rivals(write)?;
                }
                _ => {
                    moves.reverse();
                    return self.enter(Topic::Access(thread, location), moves);
                }
            }
        }
    }

    /// Writes go first, so that few reads have to sleep, and reads that were woken go last.
    #[inline]
    fn schedule(&self) -> Option<ThreadId> {
        let graph = &self.world.graph;
        let urgency = |(thread, runner): (ThreadId, &crate::world::Runner)| {
            let urgency = match (&runner.state, runner.sleep) {
                (State::Accessing(request), None) => u8::from(request.reads()),
                (State::Choosing(_), _) => 1,
                (State::Accessing(_), Some(sleep)) => {
                    graph[sleep.location].writes.iter().any(|&id| id >= sleep.since).then_some(2)?
                }
                _ => return None,
            };
            Some((urgency, thread))
        };
        self.world.runners().filter_map(urgency).min().map(|(_, thread)| thread)
    }

    fn enter(&mut self, topic: Topic, moves: SmallVec<[Move; 4]>) -> Flow {
        if (moves.len() > 1 || matches!(topic, Topic::Standstill(..))) && !self.is_allowed()? {
            return Ok(());
        }
        let findings = self.inherited(topic);
        let (mark, refusals) = (self.world.mark(), self.refusals);
        let (tried, helpers) = (Vec::new(), Vec::new());
        self.frames.push(Frame {
            mark,
            topic,
            moves,
            current: None,
            findings,
            tried,
            rounds: 0,
            refusals,
            helpers,
        });
        Ok(())
    }

    /// Asks the model, unless all steps since it last allowed the graph were maximal.
    #[inline]
    fn is_allowed(&mut self) -> Flow<bool> {
        if self.world.status.is_doubtful && !self.judge.allows(&self.world)? {
            self.refusals.all += 1;
            self.refusals.blind += u64::from(self.world.status.is_unsure);
            return Ok(false);
        }
        self.world.status.is_doubtful = false;
        Ok(true)
    }

    #[cold]
    fn look_up(&mut self) -> Flow {
        let job = self.world.job;
        job.monitor.count(std::mem::take(&mut self.untold));
        let is_cancelled = self.crew.as_ref().is_some_and(Crew::is_cancelled);
        let work = self.steps + self.judge.effort / EVENTS_IN_A_STEP;
        if job.monitor.is_stopped() || is_cancelled || work > job.budget {
            return Err(Box::new(Halt::Stopped));
        }
        let is_over = |shift: &dyn Shift| shift.gone() >= 1.0 || job.monitor.is_winding_up();
        // A replay does not tire, so each leg makes a move.
        self.is_tired = self.crew.is_some() && job.shift.is_some_and(is_over);
        self.share();
        Ok(())
    }
}
