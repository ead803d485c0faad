//! The depth-first search over executions.
//!
//! Follows TruSt (Kokologiannakis, Marmanis, Gladstein and Vafeiadis, POPL 2022). Events are added
//! one at a time. A read tries each write that it may see; a write tries each place in `co`, and
//! revisits earlier reads. No execution is reached twice, and none is stored.
//!
//! Departures: there is one graph, changed in place, and an explicit stack in place of recursion; a
//! read-modify-write is one event; the next thread is any function of the graph (`schedule`); and
//! subtrees in which a thread waits in vain are left out (`waits`).

mod assumptions;
mod bounding;
mod ending;
mod locks;
mod moves;
mod probe;
mod reductions;
mod revisit;
mod sample;
mod schedule;
mod split;
mod waits;

pub use bounding::BoundedJob;
pub use probe::{Guess, Prober};
pub use sample::Profile;

use crate::clock::{Clock, Pos};
use crate::halt::Halt;
use crate::judge::Court;
use crate::sampling::Turns;
use crate::settings::Observer;
use crate::trail::{Flags, Kind, Step};
use crate::unit::{Path, Share, Unit};
use crate::world::World;
use graph::{Counts, ThreadId};
use probe::Tours;
use reductions::Scout;
use revisit::Rewrite;
use std::ops::Range;

type Progress<T = ()> = Result<T, Box<Halt>>;

/// Past this many events, listing the moves of one access can take seconds.
const LONG: Pos = Pos(2048);

/// One way to go on.
#[derive(Clone, Copy)]
struct Move {
    /// The event to add; of a split access, its last part.
    step: Step,
    /// The other parts, in `Search::parts`.
    parts: (u32, u32),
    /// The read that this write revisits, if any.
    revisit: Pos,
    /// For a revisit: what the write depends on, in `Search::prefixes`.
    prefix: u32,
}

impl Move {
    #[inline(always)]
    fn forward(step: Step) -> Move {
        Move { step, parts: (0, 0), revisit: Pos::NONE, prefix: 0 }
    }

    #[inline(always)]
    fn parts(&self) -> Range<usize> {
        self.parts.0 as usize..self.parts.1 as usize
    }
}

/// A read that a revisit has taken out of the graph, and that comes back after the write.
#[derive(Clone, Copy)]
struct Reader {
    thread: ThreadId,
    stamp: u32,
}

/// A point with several moves.
struct Frame {
    /// Where its moves start in `Search::moves`, and end.
    first: u32,
    last: u32,
    /// Counted from `first`: the move being explored, and the end of this worker's share.
    taken: u32,
    end: u32,
    // What to go back to.
    trail: Pos,
    rewrites: u32,
    parts: u32,
    prefixes: u32,
    stamp: u32,
    reader: Option<Reader>,
}

impl Frame {
    /// The move being explored, and this worker's later ones.
    fn share(&self) -> Share {
        Share { start: self.taken, end: self.end, of: self.last - self.first }
    }
}

/// How a descent picks among moves.
enum Guide {
    /// The first, or what is left of a unit's path.
    Path(std::vec::IntoIter<Share>),
    Random(Box<Tours>),
}

impl Guide {
    fn first() -> Guide {
        Guide::Path(Vec::new().into_iter())
    }
}

pub struct Search<'a, C> {
    pub world: World<'a, C>,
    pub counts: Counts,
    /// Other workers have the layout, so it must not grow.
    pub shared_threads: Option<usize>,
    /// What interrupts the search.
    pub turns: Turns<'a>,
    pub court: Option<Court<'a, C>>,
    /// What the executions so far say for the plan, while that is being made.
    pub scout: Option<Scout>,
    leaks: bool,
    observer: Option<&'a dyn Observer>,
    frames: Vec<Frame>,
    moves: Vec<Move>,
    parts: Vec<Step>,
    prefixes: Vec<C>,
    rewrites: Vec<Rewrite>,
    /// The steps that each rewrite replaced.
    replaced: Vec<Step>,
    /// Scratch for a rewrite: the new position of each step.
    renumbered: Vec<Pos>,
    stamp: u32,
    /// The read that has to come next.
    reader: Option<Reader>,
    /// The threshold for depending on a write that left a waiting read stale, while there is one.
    stale: Option<C>,
    /// How many writes, from the last back, each part of a split access is offered.
    reach: usize,
    guide: Guide,
    /// Whether the first execution of the unit has been reached.
    started: bool,
    /// A branch on the way there was not as the unit says.
    is_astray: bool,
}

impl<'a, C: Clock> Search<'a, C> {
    pub fn new(world: World<'a, C>, leaks: bool, observer: Option<&'a dyn Observer>) -> Self {
        Self {
            world,
            counts: Counts::default(),
            shared_threads: None,
            turns: Turns::new(None, u64::MAX),
            scout: None,
            court: None,
            leaks,
            observer,
            frames: Vec::new(),
            moves: Vec::new(),
            parts: Vec::new(),
            prefixes: Vec::new(),
            rewrites: Vec::new(),
            replaced: Vec::new(),
            renumbered: Vec::new(),
            stamp: 1,
            reader: None,
            stale: None,
            reach: usize::MAX,
            guide: Guide::first(),
            started: false,
            is_astray: false,
        }
    }

    /// Goes back to the empty graph, keeping the cache.
    fn rewind(&mut self, guide: Guide) {
        self.world.undo_to(Pos(1));
        self.world.trail.steps.truncate(1);
        self.world.cut = None;
        self.frames.clear();
        self.moves.clear();
        self.parts.clear();
        self.prefixes.clear();
        self.rewrites.clear();
        self.replaced.clear();
        (self.stamp, self.reader, self.guide, self.started) = (1, None, guide, false);
    }

    /// Makes `unit` the work to do.
    pub fn begin(&mut self, unit: Unit) {
        self.rewind(Guide::Path(unit.into_shares().into_iter()));
    }

    /// Explores until about that much work is done. Says whether any of the unit is left.
    pub fn advance(&mut self, work: u64) -> Progress<bool> {
        let until = self.world.work + work;
        if !std::mem::replace(&mut self.started, true) {
            let descent = self.descend::<false>(None);
            let is_short = matches!(&self.guide, Guide::Path(rest) if rest.len() > 0);
            if std::mem::take(&mut self.is_astray) || (is_short && descent.is_ok()) {
                return Err(Box::new(Halt::Astray));
            }
            descent?;
            self.pilot()?;
        }
        loop {
            while self.frames.last().is_some_and(|frame| frame.taken + 1 == frame.end) {
                self.frames.pop();
            }
            if self.frames.is_empty() || self.world.work >= until {
                return Ok(!self.frames.is_empty());
            }
            let next = self.backtrack()?;
            self.descend::<false>(Some(next))?;
        }
    }

    /// Where the search is.
    pub fn path(&self) -> Path {
        Path(self.frames.iter().map(|frame| frame.taken).collect())
    }

    /// The present execution alone.
    pub fn here(&self) -> Unit {
        Unit::new(self.frames.iter().map(|frame| frame.share().first()).collect())
    }

    /// What is left after [`Self::advance`], for another search to go on with.
    pub fn remainder(&self) -> Unit {
        let mut shares: Vec<_> = self.frames.iter().map(Frame::share).collect();
        if let Some(top) = shares.last_mut() {
            top.start += 1;
        }
        Unit::new(shares)
    }

    /// Gives up the later half of the moves that are nearest the root: most likely the largest
    /// subtrees, and after all that this search keeps.
    pub fn donate(&mut self) -> Option<Unit> {
        let depth = self.frames.iter().position(|frame| frame.taken + 1 < frame.end)?;
        let frame = &mut self.frames[depth];
        let given = Share { start: frame.end - (frame.end - frame.taken) / 2, ..frame.share() };
        frame.end = given.start;
        let above = self.frames[..depth].iter().map(|frame| frame.share().first());
        Some(Unit::new(above.chain([given]).collect()))
    }

    /// Restores the graph of the top frame, and gives its next move.
    #[inline(always)]
    fn backtrack(&mut self) -> Progress<Move> {
        let top = self.frames.len() - 1;
        let frame = &mut self.frames[top];
        frame.taken += 1;
        let next = self.moves[(frame.first + frame.taken) as usize];
        self.moves.truncate(frame.last as usize);
        self.parts.truncate(frame.parts as usize);
        self.prefixes.truncate(frame.prefixes as usize);
        (self.stamp, self.reader) = (frame.stamp, frame.reader);
        let (trail, rewrites) = (frame.trail, frame.rewrites as usize);
        while self.rewrites.len() > rewrites {
            self.undo_rewrite();
        }
        // A revisit works on the steps alone, and would only undo these events again.
        if next.revisit.is_some() {
            self.world.undo_to(next.revisit);
        } else {
            self.world.move_to(trail)?;
        }
        self.world.trail.steps.truncate(trail.0 as usize);
        Ok(next)
    }

    /// Takes moves until an execution ends.
    #[inline(always)]
    fn descend<const PROBING: bool>(&mut self, mut next: Option<Move>) -> Progress {
        loop {
            if PROBING && matches!(&self.guide, Guide::Random(tours) if tours.is_at_end()) {
                break;
            }
            let first = self.moves.len();
            match next {
                Some(chosen) if chosen.revisit.is_some() => self.revisit(&chosen)?,
                Some(chosen) if !self.add(&chosen)? => break,
                _ => match self.reader.take() {
                    Some(reader) => self.reread_moves(reader)?,
                    None if self.schedule()? => {}
                    None => {
                        self.end_execution()?;
                        break;
                    }
                },
            }
            next = match self.moves.len() - first {
                0 => break,
                1 => self.moves.pop(),
                _ => Some(self.branch(first as u32)),
            };
        }
        if let Some(cut) = self.world.cut.take() {
            return Err(Box::new(Halt::Cut(cut)));
        }
        if self.shared_threads.is_some_and(|known| self.world.layout.threads() > known) {
            return Err(Box::new(Halt::Outgrown));
        }
        Ok(())
    }

    /// Comes between two writes that an access tries. In a long execution each try may look at the
    /// whole graph, so the samples and the limits cannot wait for the end of the slice.
    #[inline(always)]
    fn breathe(&mut self) -> Progress {
        if self.world.trail.end() > LONG { self.take_turn_early() } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    fn take_turn_early(&mut self) -> Progress {
        self.turns.besides += u64::from(self.world.trail.end().0 / 64);
        self.take_turn()
    }

    /// Lets the samples that are due run. Fails if the search is not to go on.
    pub fn take_turn(&mut self) -> Progress {
        let world = &self.world;
        if self.turns.take(world.work, world.effort()) || world.monitor.is_stopped() {
            return Err(Box::new(Halt::Stopped));
        }
        Ok(())
    }

    /// Opens a frame for the moves from `first` on, and picks one.
    #[inline(always)]
    fn branch(&mut self, first: u32) -> Move {
        let last = self.moves.len() as u32;
        let whole = Share::whole(last - first);
        let share = match &mut self.guide {
            Guide::Path(path) => match path.next() {
                Some(share) if share.fits(whole.of) => share,
                misfit => {
                    self.is_astray |= misfit.is_some();
                    whole
                }
            },
            Guide::Random(tours) => Share {
                end: tours.pick(&mut self.moves[first as usize..], self.frames.len()),
                ..whole
            },
        };
        self.frames.push(Frame {
            first,
            last,
            taken: share.start,
            end: share.end,
            trail: self.world.trail.end(),
            rewrites: self.rewrites.len() as u32,
            parts: self.parts.len() as u32,
            prefixes: self.prefixes.len() as u32,
            stamp: self.stamp,
            reader: self.reader,
        });
        self.moves[(first + share.start) as usize]
    }

    /// Adds an event and the stretch after it. Says whether that leads anywhere.
    #[inline(always)]
    fn add(&mut self, chosen: &Move) -> Progress<bool> {
        self.stamp += 1;
        if self.world.trail.end().0 + split::MOST_PARTS + 1 >= C::LIMIT.0 {
            self.world.layout.long = true;
            return Err(Box::new(Halt::Outgrown));
        }
        if self.world.monitor.is_stopped() {
            return Err(Box::new(Halt::Stopped));
        }
        if !self.world.passes(&chosen.step, !chosen.parts().is_empty())? {
            return Ok(false);
        }
        if self.world.layout.is_mixed() && chosen.step.kind >= Kind::Sleep {
            return self.add_mixed(chosen);
        }
        let pos = self.world.push(chosen.step);
        if chosen.step.flags.has(Flags::SUSPECT) {
            self.world.inspect(pos)?;
        }
        if !chosen.step.edge.is_some() {
            self.world.follow(pos);
        }
        self.world.settle::<true>(pos)?;
        if self.world.is_reducing {
            self.audit_event(pos)?;
        }
        Ok(true)
    }
}
