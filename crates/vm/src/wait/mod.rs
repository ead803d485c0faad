//! Waits and retries: loop iterations that need not be repeated. All of it is found at run time.
//!
//! An *effect* is what other threads could tell from its absence: an atomic write that changes the
//! word, a spawn, a join, `malloc`, `free`, a real choice, a plain write that may race with no error. A thread keeps a *quiet history* of the
//! events since its last effect, with [`Checkpoint`]s of its state at events and loop headers. The
//! plain writes since then are the [`Overlay`], and count as part of the state.
//!
//! - `recur`: the state of a checkpoint comes back, so the iteration is a wait.
//! - `retry`: an earlier read would have led to this state, had it read what the last one did.
//! - `detour`: fewer reads would have, had they all read what the last one did.
//! - `reversal`: the same as `recur`, where the iteration takes its changes back. `transient` shows
//!   them to other threads.
//! - `private`: lets `recur` apply to an iteration that sets and clears a word of its own.
//! - `hazards`: the same as `recur`, where the iteration sets hazard pointers.
//! - `counted`: all comes back but a count of tries, so the loop is run out with no more events.
//!
//! Each rule stops only an execution that a shorter one with no more synchronisation covers. To
//! forget history is therefore always sound; it only finds a wait later, or not at all. The
//! shorter execution lacks the accesses that only a failed iteration makes: `omit` answers for those.

mod counted;
mod detour;
mod footprint;
mod hazards;
mod history;
mod omit;
mod overlay;
mod private;
mod recur;
mod retry;
pub(crate) mod reversal;
mod sandbox;
mod transient;

use crate::frame::{Frame, Local};
use crate::machine::{Flow, Machine};
use crate::state::{Event, Role};
use crate::{Action, Atomic, Bits, Input, Operation, Options, Serial};
use counted::RunOut;
use footprint::{Access, Footprint, Kind};
use graph::Address;
pub(crate) use history::History;
use history::{Approach, Checkpoint, Outcome};
use optimize::LoopId;
use overlay::Overlay;
use recur::Place;
use retry::{Goal, Meeting};
use std::rc::Rc;

/// How many early arrivals at loop headers one stretch looks at.
const ALLOWANCE: u32 = 24;

/// How many checkpoints of one stretch are kept.
const HEADERS: usize = 12;

/// How many protected blocks are watched. One more counts as an effect.
const PROTECTED: usize = 16;

/// What the rules know during a stretch.
pub(crate) struct Watch {
    history: History,
    overlay: Overlay,
    /// Off from an overflow of the overlay to the next checkpoint, which spares long plain loops.
    tracks_writes: bool,
    /// A store has been made since a write in the overlay, so another thread may have replaced it.
    is_exposed: bool,
    footprint: Footprint,
    /// The stretch's checkpoints since the last effect: the latest for each place.
    headers: Vec<Checkpoint>,
    allowance: u32,
    applies_rules: bool,
    /// Counted spins, detours and covered successes let one read stand for others. That does not
    /// hold where later events depend on which it was.
    skips_reads: bool,
    /// The stretch began with a read that stored nothing new, and has had no effect since.
    follows_read: bool,
    has_effect: bool,
    run_out: Option<RunOut>,
    goal: Option<Goal>,
}

impl Watch {
    pub fn new(history: History, options: &Options) -> Watch {
        let overlay = history.overlay();
        let applies_rules = !options.literal_loops && !options.stepwise;
        let skips_reads = !options.tracks_dependencies;
        Watch {
            history,
            applies_rules,
            skips_reads,
            tracks_writes: applies_rules,
            ..Watch::trial(overlay)
        }
    }

    /// For a run that only finds out where the thread would get to.
    fn trial(overlay: Overlay) -> Watch {
        Watch {
            history: History::default(),
            overlay,
            tracks_writes: true,
            is_exposed: false,
            footprint: Footprint::default(),
            headers: Vec::new(),
            allowance: ALLOWANCE,
            applies_rules: false,
            skips_reads: false,
            follows_read: false,
            has_effect: false,
            run_out: None,
            goal: None,
        }
    }

    /// Notes an effect in the course of a stretch.
    pub fn effect(&mut self) {
        self.forget();
        (self.follows_read, self.has_effect) = (false, true);
    }

    /// Notes a jump that no edge of a function shows.
    pub fn jumped(&mut self) {
        self.effect();
        self.run_out = None;
    }

    fn forget(&mut self) {
        self.history.clear();
        self.headers.clear();
        self.overlay.clear();
        self.is_exposed = false;
    }

    /// Whether a write looks like a repetition that another thread may have made a change.
    #[inline]
    pub fn doubts(&self, address: Address, size: u8) -> bool {
        self.is_exposed
            && (0..size.into()).any(|at| self.overlay.byte(address.offset(at)).is_some())
    }

    /// Makes such a write an effect, unless the bytes that it replaces are still the overlay's.
    pub fn verify(&mut self, address: Address, size: u8, replaced: Bits) {
        let is_intact = |at: u64| {
            let byte = |bits: u128| (bits >> (8 * at)) as u8;
            let found = (byte(replaced.value), byte(replaced.undefined));
            self.overlay.byte(address.offset(at)).is_none_or(|written| written == found)
        };
        if !(0..size.into()).all(is_intact) {
            self.effect();
        }
    }

    #[inline]
    pub fn read(
        &mut self,
        at: Address,
        size: u8,
        serial: Option<Serial>,
        guarded: bool,
        bits: Bits,
    ) {
        let kind = if serial.is_some() { Kind::Speculation } else { Kind::Read };
        self.footprint.add(Access { address: at, size: size.into(), kind, guarded }, serial, bits);
    }

    #[inline]
    pub fn wrote(&mut self, address: Address, size: u8, guarded: bool, bits: Bits) {
        let access = Access { address, size: size.into(), kind: Kind::Write, guarded };
        self.footprint.add(access, None, bits);
        self.overwrite(address, size, bits);
    }

    /// Makes a write part of the state.
    #[inline]
    pub fn overwrite(&mut self, address: Address, size: u8, bits: Bits) {
        if self.tracks_writes && !self.overlay.write(address, size, bits) {
            self.effect();
            self.tracks_writes = false;
        }
    }

    pub fn used(&mut self, serial: Serial) {
        self.footprint.used(serial);
    }

    pub fn ended(&mut self, Local { address, size }: Local) {
        let access = Access { address, size, kind: Kind::End, guarded: false };
        self.footprint.add(access, None, Bits::default());
        self.overlay.remove(address, size);
    }

    /// Whether an early arrival at a header is to be looked at.
    pub fn take_allowance(&mut self) -> bool {
        let granted = self.allowance > 0;
        self.allowance -= u32::from(granted);
        granted
    }
}

impl Machine<'_> {
    /// Adds the event that was just answered to the history.
    pub fn record(&mut self, event: Event, input: Input) {
        let outcome = match event.role {
            Some(Role::Acquire(lock) | Role::Release(lock))
                if self.program.options().observed_locks.contains(&lock) =>
            {
                Outcome::of(&Event { role: None, ..event.clone() }, input)
            }
            _ => Outcome::of(&event, input),
        };
        let may_be_undone = outcome == Outcome::Effect && self.may_be_undone(&event);
        let outcome = if may_be_undone { Outcome::Changed } else { outcome };
        let reads_unpublished = matches!(&event.action,
            Action::Atomic(atomic) if self.counters.is_unpublished(self.id, atomic.address));
        let watch = &mut self.watch;
        watch.follows_read = outcome.is_read();
        let Some(mut approach) =
            watch.history.take_approach().filter(|_| outcome != Outcome::Effect)
        else {
            self.counters.protected.clear();
            return watch.forget();
        };
        // A store hands the plain writes before it to other threads, which may then replace them.
        // So they leave the overlay, and it is as if an effect had come just before. Locals, which
        // are seldom shared, stay, and are verified when they are written again.
        let publishes = outcome.stores() && watch.overlay.remove_foreign(self.id);
        // The same goes for unpublished stores, if they are read or published.
        let reveals = || outcome.stores() || (outcome.is_read() && reads_unpublished);
        // Others can also tell if a local differs between two such stores.
        let alters = outcome.releases()
            && watch.history.released_other_than(&watch.overlay, &approach.at.frame);
        if publishes || alters || (reveals() && watch.history.has(Outcome::Unpublished)) {
            watch.history.clear();
            approach.headers.clear();
            approach.at.overlay = watch.overlay.clone();
        }
        watch.is_exposed = approach.is_exposed || outcome.stores();
        watch.history.push(approach, event, input, outcome);
        // To learn of a retire changes what the same code does next time, as no register shows.
        if self.counters.protected.iter().any(|block| self.memory.is_retired(*block)) {
            self.counters.protected.clear();
            self.watch.effect();
        }
    }

    fn may_be_undone(&self, event: &Event) -> bool {
        self.program.options().reversals.is_some()
            && matches!(
                (&event.action, event.role),
                (Action::Atomic(_), None | Some(Role::Amid(_)))
            )
    }

    /// Notes that a hazard pointer guards a block, which it would not if that were known to be retired.
    pub fn note_protected(&mut self, block: Address) {
        if !self.counters.protected.contains(&block) {
            if self.counters.protected.len() == PROTECTED {
                self.counters.protected.clear();
                self.watch.effect();
            }
            self.counters.protected.push(block);
        }
    }

    /// Applies the rules at an event, and gives the history that the thread keeps there.
    pub fn before_event(&mut self, frame: &Rc<Frame>, event: &Event) -> Flow<History> {
        // A wait that the program declares needs its history, whatever its loop counts.
        let in_loop = frame.in_loop
            || self.counters.spin_start.is_some() && frame.chain().any(|it| !it.turns.is_empty());
        if !self.watch.applies_rules || !(frame.may_loop || in_loop) {
            return Ok(History::default());
        }
        let at = self.checkpoint(frame.clone());
        if in_loop {
            self.block_if_recurring(&at, Place::Event(event), self.origin())?;
            self.block_if_retrying(&at, Meeting::Event(event))?;
        }
        if self.watch.skips_reads {
            self.block_if_detour(&at, event)?;
        }
        if Outcome::is_always_effect(event) && !self.may_be_undone(event) {
            return Ok(History::default());
        }
        let success_is_covered =
            in_loop && self.watch.skips_reads && self.success_is_covered(&at, event);
        let harmless = self.stretch_is_harmless(&[]);
        let last = self.watch.history.entries().last();
        let has_woken = last.is_some_and(|it| it.outcome == Outcome::SpuriousWake);
        let only_repeats = harmless || has_woken && self.stretch_only_repeats(&[]);
        let watch = &mut self.watch;
        let (mut history, mut headers) =
            (std::mem::take(&mut watch.history), std::mem::take(&mut watch.headers));
        if !in_loop {
            // Nothing so far can recur. Only this event may matter, as the read before a retry loop.
            history.clear();
            headers.clear();
        }
        let (accesses, is_exposed) = (watch.footprint.accesses(), watch.is_exposed);
        let earlier = if in_loop { watch.footprint.earlier() } else { Some(Box::default()) };
        history.approach(Approach {
            headers,
            accesses,
            earlier,
            harmless,
            only_repeats,
            is_exposed,
            success_is_covered,
            at,
        });
        Ok(history)
    }

    /// Applies the rules at the header of a loop, `events` events after the last arrival.
    #[inline(never)]
    pub fn at_header(&mut self, id: LoopId, events: u32) -> Flow {
        if !self.watch.applies_rules {
            return self.stop_at_goal();
        }
        if !self.may_repeat() {
            return Ok(());
        }
        let frame = self.snapshot();
        let at = self.checkpoint(frame);
        self.block_if_recurring(&at, Place::Header, self.loop_origin(id))?;
        if events > 0 {
            self.block_if_retrying(&at, Meeting::Header)?;
        }
        if events == 1 && self.watch.skips_reads {
            self.run_out_if_counted(&at, id);
        }
        self.keep(at);
        Ok(())
    }

    /// Applies the rules on an edge that leaves loops, while the frame still counts their turns.
    pub fn at_exit(&mut self, has_turned: bool) -> Flow {
        if !self.watch.applies_rules {
            return self.stop_at_goal();
        }
        if !has_turned || !self.watch.follows_read || self.watch.history.entries().len() < 2 {
            return Ok(());
        }
        let frame = self.snapshot();
        let at = self.checkpoint(frame);
        self.block_if_retrying(&at, Meeting::Exit)
    }

    /// Applies the rules just before a wait on a condition variable.
    pub fn before_sleep(&mut self) -> Flow {
        if !self.watch.applies_rules {
            return Ok(());
        }
        let frame = self.snapshot();
        if frame.in_loop {
            let at = self.checkpoint(frame.clone());
            self.block_if_recurring(&at, Place::Sleep, self.origin())?;
            // The unlock that follows would do the same, and lose the checkpoint.
            if self.watch.overlay.remove_foreign(self.id) {
                self.watch.history.clear();
                self.watch.headers.clear();
            }
            let at = self.checkpoint(frame);
            self.keep(at);
        }
        Ok(())
    }

    fn checkpoint(&self, frame: Rc<Frame>) -> Checkpoint {
        let (overlay, private) = (self.watch.overlay.clone(), self.private.clone());
        let (backoff, next_read) = (self.counters.backoff, self.memory.next_read());
        Checkpoint { frame, overlay, private, flows: self.flows(), backoff, next_read }
    }

    fn keep(&mut self, at: Checkpoint) {
        let watch = &mut self.watch;
        watch.headers.retain(|earlier| earlier.frame.point != at.frame.point);
        if watch.headers.len() == HEADERS {
            watch.headers.remove(HEADERS / 2);
        }
        watch.headers.push(at);
        watch.tracks_writes = true;
    }

    /// Whether the stretch can be taken away with the read before it: each of its plain accesses is
    /// to memory that no other thread knows, repeats an earlier one, or is among `made_anyway`.
    fn stretch_is_harmless(&self, made_anyway: &[Access]) -> bool {
        self.watch.follows_read && self.stretch_only_repeats(made_anyway)
    }

    fn stretch_only_repeats(&self, made_anyway: &[Access]) -> bool {
        let watch = &self.watch;
        watch.footprint.all(|access| {
            self.counters.is_unpublished(self.id, access.address)
                || made_anyway.iter().any(|other| other.covers(access))
                || watch.history.recent_accesses().any(|earlier| earlier.covers(access))
        })
    }
}

/// The access but for whether it may fail spuriously, which is a bound and not behaviour.
fn essence(atomic: &Atomic) -> Atomic {
    let mut atomic = *atomic;
    if let Operation::CompareExchange { may_fail, .. } = &mut atomic.operation {
        *may_fail = false;
    }
    atomic
}

fn same_event(left: &Event, right: &Event) -> bool {
    match (&left.action, &right.action) {
        (Action::Atomic(a), Action::Atomic(b)) => {
            essence(a) == essence(b) && left.role == right.role
        }
        _ => left == right,
    }
}
