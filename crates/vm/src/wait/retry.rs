//! The second rule: a retry that starts from the value just read could have started from it at once.
//!
//! In `old = load(x); while (!cas(x, &old, old + 1));` a failed compare-and-swap leaves the thread
//! where the load would have left it, had the load read the same write. That execution has fewer
//! events, and no more synchronisation if the earlier read's order is no stronger than the later's.
//! No event lies between the earlier read and the pending one there, so it has no fence that this
//! execution lacks.
//!
//! The two executions are compared at the next event, and before that at a loop's header and at its
//! exit: the value may make the thread leave the loop, which then has no next event.

use super::footprint::Access;
use super::history::{Checkpoint, Entry, Outcome};
use super::recur::droppable;
use super::same_event;
use super::sandbox::Sandbox;
use crate::frame::Frame;
use crate::machine::{Flow, Machine, Stop};
use crate::state::{Event, Role};
use crate::{Action, Blocked, Input, Operation, Reason};
use graph::{Address, Order};

/// How many earlier reads are tried.
const CANDIDATES: usize = 3;

/// Where the two executions are to meet.
#[derive(Clone, Copy)]
pub(super) enum Meeting<'a> {
    Event(&'a Event),
    Header,
    /// On an edge that leaves a loop.
    Exit,
}

/// For a trial that is to meet the real run between two events.
pub(super) enum Goal {
    Sought(Checkpoint),
    Reached,
}

impl Machine<'_> {
    /// Ends a trial that has come to its goal in fewer iterations.
    pub(super) fn stop_at_goal(&mut self) -> Flow {
        let goal = match &self.watch.goal {
            Some(Goal::Sought(goal)) if goal.frame.point == self.call.point() => goal.clone(),
            _ => return Ok(()),
        };
        if !self.has_come_sooner_to(&goal) {
            return Ok(());
        }
        self.watch.goal = Some(Goal::Reached);
        Err(self.stop(Action::Denied))
    }

    fn has_come_sooner_to(&mut self, at: &Checkpoint) -> bool {
        let frame = self.snapshot();
        let reached = self.checkpoint(frame);
        reached.same(at) && saves_iteration(&reached.frame, &at.frame)
    }

    pub(super) fn block_if_retrying(&mut self, at: &Checkpoint, meeting: Meeting) -> Flow {
        let entries = self.watch.history.entries();
        let Some((last, read)) = entries.last().and_then(|it| Some((it, it.read()?))) else {
            return Ok(());
        };
        let order = match last.outcome {
            Outcome::WriteBack => read.order,
            _ => read.order_without_store(),
        };
        let Some((index, accesses)) = self.find_shortcut(order, at, meeting) else { return Ok(()) };
        let harmless = self.stretch_is_harmless(&accesses);
        let droppable = if harmless { droppable(&entries[index..]) } else { 0 };
        if self.may_omit(entries.len() - index) { Err(self.redundant(droppable)) } else { Ok(()) }
    }

    /// Whether the pending event is a compare-and-swap whose success a shorter execution covers.
    ///
    /// A failure order weaker than the load's makes a retry less synchronised than a first try, so
    /// it has to be explored. But a success whose order is as strong as the load's makes up for
    /// that: the load could have read the very write that the success reads.
    pub(super) fn success_is_covered(&mut self, at: &Checkpoint, event: &Event) -> bool {
        let (Action::Atomic(next), None) = (&event.action, event.role) else { return false };
        let Operation::CompareExchange { expected, .. } = next.operation else { return false };
        let Some(last) = self.watch.history.entries().last() else { return false };
        let Some(read) = last.read() else { return false };
        let is_candidate = last.location() == Some((next.address, next.size))
            && last.input.value == expected
            && strength(read.order_without_store()) < strength(next.order);
        let found = is_candidate.then(|| self.find_shortcut(next.order, at, Meeting::Event(event)));
        let found = found.flatten().filter(|(index, accesses)| {
            // A shared access after an SC load gives the SC axiom edges that the success lacks.
            let first = self.watch.history.entries()[*index].read();
            let is_sc = first.is_some_and(|it| it.order_without_store() == Order::SeqCst);
            let is_own = |it: &Access| self.counters.is_unpublished(self.id, it.address);
            self.stretch_is_harmless(accesses) && (!is_sc || accesses.iter().all(is_own))
        });
        let Some((index, _)) = found.filter(|_| !self.is_kept_loop()) else { return false };
        self.omit(self.watch.history.entries().len() - index);
        true
    }

    /// Blocks the thread, if the answer is a success that [`Self::success_is_covered`] foresaw.
    pub fn block_if_covered(&self, event: &Event, input: Input) -> Flow {
        let succeeds = matches!(&event.action,
            Action::Atomic(atomic) if !input.spurious && atomic.stores(input.value).is_some());
        if succeeds && self.watch.history.success_is_covered() {
            return Err(self.redundant(1));
        }
        Ok(())
    }

    pub(super) fn redundant(&self, droppable: u32) -> Stop {
        self.stop(Action::Blocked(Blocked::new(Reason::Redundant, 0, droppable)))
    }

    /// The place in the history of a read no stronger than `order` that has a shortcut to here, and
    /// the shortcut's plain accesses.
    fn find_shortcut(
        &self,
        order: Order,
        at: &Checkpoint,
        meeting: Meeting,
    ) -> Option<(usize, Box<[Access]>)> {
        let (last, earlier) = self.watch.history.entries().split_last()?;
        // A counter is dead after its loop, so there it would no longer tell iterations apart.
        let is_uncounted = |first: &Entry| {
            !matches!(meeting, Meeting::Exit)
                || first.approach.at.frame.same(&last.approach.at.frame)
        };
        (earlier.iter().enumerate().rev())
            .take_while(|(_, it)| can_be_skipped(it))
            .filter(|(_, it)| could_read(it, order, last) && is_uncounted(it))
            .take(CANDIDATES)
            .find_map(|(index, first)| Some((index, self.shortcut(first, last, at, meeting)?)))
    }

    /// Runs on from `first` with the value that `last` read. If that leads to the present state in
    /// fewer iterations, this gives the plain accesses on the way.
    fn shortcut(
        &self,
        first: &Entry,
        last: &Entry,
        at: &Checkpoint,
        meeting: Meeting,
    ) -> Option<Box<[Access]>> {
        let (start, end) = (&first.approach.at, &last.approach.at);
        // The other execution sees what the last stretch saw, unless a dropped stretch wrote it.
        let byte = |address: Address| {
            let unchanged = start.overlay.byte(address) == end.overlay.byte(address);
            self.watch.footprint.initial_byte(address).filter(|_| unchanged)
        };
        let mut source = |address, _| byte(address);
        let mut sandbox = Sandbox::new(&mut source);
        let limit = 2 * self.instructions;
        let mut trial = sandbox.machine(self.program, self.id, start, self.counters.clone(), limit);
        trial.answer(&first.event, Input { value: last.input.value, spurious: false });
        let meets = if let Meeting::Event(event) = meeting {
            let step = trial.run();
            same_event(&trial.event(&step)?, event) && trial.has_come_sooner_to(at)
        } else {
            trial.watch.goal = Some(Goal::Sought(at.clone()));
            trial.run();
            matches!(trial.watch.goal, Some(Goal::Reached))
        };
        (meets && !trial.watch.has_effect).then(|| trial.watch.footprint.accesses())
    }
}

fn can_be_skipped(entry: &Entry) -> bool {
    entry.outcome.is_read()
        || entry.outcome == Outcome::Unpublished
        || matches!(entry.event.action, Action::Fence(_))
        || entry.persists()
        || (entry.event.role == Some(Role::Optional) && entry.input.value == 0)
}

pub(super) fn strength(order: Order) -> u8 {
    u8::from(order.acquires()) + u8::from(order == Order::SeqCst)
}

/// Whether `first` could take the place of `last`, with no stronger an order than the one given.
fn could_read(first: &Entry, order: Order, last: &Entry) -> bool {
    first.read().is_some_and(|earlier| {
        first.location() == last.location()
            && earlier.stores(last.input.value).is_none()
            && strength(earlier.order_without_store()) <= strength(order)
    })
}

/// Whether a loop that both are in has turned less often in `short`. Where only a counter tells
/// iterations apart this never holds, so straight-line code and counted loops are left alone.
fn saves_iteration(short: &Frame, long: &Frame) -> bool {
    let mut loops = short.pairs(long).flat_map(|(short, long)| short.turns.iter().zip(&long.turns));
    loops.any(|(short, long)| short.taken < long.taken)
}
