//! Jumps: counting the iterations of loops, bounding them, and picking where to look for a wait.

use super::{Flow, Machine, Stop, headway};
use crate::code::Code;
use crate::frame::Turns;
use crate::{Action, Blocked, Reason, Step, limits};
use bytecode::BlockId;
use graph::{Bound, Cut, Origin};
use optimize::LoopId;
use smallvec::SmallVec;
use source::Site;

/// A loop with no events is looked at in its first iterations, while the stretch's allowance
/// lasts; and from this count on at each power of two and the next arrival.
const LONG_LOOP: u32 = 1024;

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn go(&mut self, to: BlockId) -> Flow {
        let (code, from) = (self.call.code, self.call.block);
        (self.call.block, self.call.index) = (to, 0);
        let shape = code.shape(to);
        if shape.innermost != code.shape(from).innermost {
            self.cross(from, to)
        } else if shape.is_header {
            self.turn()
        } else {
            Ok(())
        }
    }

    /// Follows an edge that leaves or enters loops.
    #[inline(never)]
    fn cross(&mut self, from: BlockId, to: BlockId) -> Flow {
        let analysis = &self.call.code.analysis;
        let left: SmallVec<[LoopId; 2]> = analysis.left(from, to).collect();
        if !left.is_empty() {
            self.at_exit(self.turns.iter().rev().take(left.len()).any(|it| it.eventful > 0))?;
        }
        for id in left {
            self.turns.pop();
            self.left_loop(id)?;
        }
        if analysis.back_edge(from, to).is_some() {
            return self.turn();
        }
        let entered: SmallVec<[LoopId; 2]> = analysis.entered(from, to).collect();
        self.enter_loops(&entered)
    }

    /// Enters loops, given innermost first.
    pub(super) fn enter_loops(&mut self, loops: &[LoopId]) -> Flow {
        let events = self.counters.events;
        self.turns.extend(loops.iter().rev().map(|&id| Turns::new(id, events)));
        match loops.first() {
            Some(&id) if self.watch.take_allowance() => self.at_header(id, 0),
            _ => Ok(()),
        }
    }

    /// Takes a back edge of the innermost loop.
    #[inline]
    fn turn(&mut self) -> Flow {
        let turns = self.turns.last_mut().expect("a back edge lies in its loop");
        let events =
            self.counters.events - std::mem::replace(&mut turns.events, self.counters.events);
        turns.taken = turns.taken.saturating_add(1);
        turns.eventful += u32::from(events > 0);
        turns.quiet = if events > 0 { 0 } else { turns.quiet.saturating_add(1) };
        let turns = *turns;
        let unroll = self.program.options().unroll;
        let look = match turns.quiet {
            0 => true,
            1..=2 => self.watch.take_allowance(),
            quiet => quiet >= LONG_LOOP && (quiet & !1).is_power_of_two(),
        };
        if look || unroll.is_some_and(|bound| self.unrolled(turns) >= bound) {
            self.at_header(turns.id, events)?;
            self.bound(turns, events)?;
        }
        if self.is_stepwise { self.offer_turn(turns.id) } else { Ok(()) }
    }

    /// The iterations that count towards `unroll`. A library has private loops that the user cannot
    /// know of, such as one over a name's bytes in each spawn, and a small bound would block them all.
    fn unrolled(&self, turns: Turns) -> u32 {
        if self.program.has_library { turns.eventful } else { turns.taken }
    }

    fn bound(&mut self, turns: Turns, events: u32) -> Flow {
        let (code, origin) = (self.call.code, self.loop_origin(turns.id));
        let most = match self.program.options().is_impatient {
            true => limits::SUSPECT_ITERATIONS,
            false => limits::EVENTFUL_ITERATIONS,
        };
        let action = match self.program.options().unroll {
            Some(bound) if self.unrolled(turns) > bound => {
                self.memory.bounded(Bound::Unroll(bound));
                Action::Blocked(Blocked::new(Reason::Unrolled, 0, 0))
            }
            None if events > 0
                && !self.is_stepwise
                && turns.eventful == most
                && !headway::is_counted(code, turns.id) =>
            {
                Action::Cut(Cut::Loop(origin))
            }
            _ => return Ok(()),
        };
        Err(Box::new(Step { action, origin }))
    }

    pub fn loop_origin(&self, id: LoopId) -> Origin {
        Origin { stack: self.origin().stack, ..origin_of(self.call.code, id, self.call.site) }
    }

    /// Cuts a thread that has run for too long, and blames the loop that has turned most often.
    pub(super) fn endless(&mut self) -> Stop {
        let top = self.snapshot();
        let loops =
            top.chain().flat_map(|frame| frame.turns.iter().map(move |turns| (frame, turns)));
        let origin =
            loops.max_by_key(|(_, turns)| turns.taken).map_or(self.origin(), |(frame, it)| {
                origin_of(self.program.code(frame.point.code), it.id, frame.site)
            });
        Box::new(Step { action: Action::Cut(Cut::Loop(origin)), origin })
    }
}

/// The place of a loop, or `reached_from` if it has no source.
fn origin_of(code: &Code, id: LoopId, reached_from: Site) -> Origin {
    let site = code.analysis.loops()[id.0 as usize].site;
    Origin { site: if site == Site::NONE { reached_from } else { site }, ..Origin::NONE }
}
