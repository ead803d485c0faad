//! What a search covered, what bounded it, and why it was cut.

use crate::words::{self, at, counted, grouped};
use crate::{Report, share};
use bytecode::Volatile;
use graph::{Bound, Counts, Cut, Reduction, Reductions, ScheduleBound, ThreadId, Verdict};
use model::Model;
use source::Location;

/// Why a search was inconclusive.
pub struct Reason {
    /// The spelling in JSON.
    pub name: &'static str,
    pub location: Option<Location>,
    pub message: String,
    pub way_out: &'static str,
}

const SMALLER: &str = "Give it a larger --timeout, or make the test smaller: fewer threads, fewer \
    operations, --strong-cas, or --unroll N.";

const BOUNDED: &str = "If nothing bounds it, no state comes back: let it wrap round at a small \
    number, leave it out, or pass --unroll N. Else give the search more time or memory.";

impl Report<'_> {
    pub(crate) fn reason(&self, cut: &Cut) -> Reason {
        let location = match cut {
            Cut::Loop(origin)
            | Cut::Recursion(origin)
            | Cut::Threads(origin)
            | Cut::Assumption(origin)
            | Cut::LateThread { origin, .. }
            | Cut::Crowd { origin, .. }
            | Cut::Buffer { origin, .. }
            | Cut::Allocation { origin, .. } => words::locate(self.program, *origin),
            Cut::Timeout | Cut::Memory | Cut::Interrupt | Cut::Units(_) => None,
            Cut::AllBlocked | Cut::Sampled => None,
        };
        let at = at(location.as_ref());
        let when = if self.program.is_none() { " while compiling" } else { "" };
        let (name, message, way_out) = match cut {
            Cut::Loop(_) if self.outcome.census.is_none() => (
                "loop",
                format!("the loop{at} did not end within the default bound, and is not a wait"),
                "If it is meant to run for ever, pass --engine stateful, which checks such programs \
                 under tso or sc. Else make it end, or pass --unroll N to check the executions in \
                 which no loop runs more than N times.",
            ),
            Cut::Buffer { stores, .. } => (
                "buffer",
                format!(
                    "the store{at} found its buffer full, with {stores} stores that had not reached memory"
                ),
                "If a loop stores again and again with no fence, no buffer is large enough. Pass \
                 --buffer N to check the runs in which no buffer holds more than N stores.",
            ),
            Cut::Crowd { most, .. } => (
                "threads",
                format!("the program had more than {most} threads{at}"),
                "Make the test start fewer threads: most bugs need only two or three.",
            ),
            Cut::Loop(_) => (
                "loop",
                format!("the loop{at} did not end within the default bound, and is not a wait"),
                "Make the loop end, or pass --unroll N to check the executions in which no loop \
                 runs more than N times.",
            ),
            Cut::Recursion(_) => (
                "recursion",
                format!("the recursion{at} went deeper than the limit"),
                "Make the recursion end, or make it shallower.",
            ),
            Cut::Allocation { size, .. } => (
                "allocation",
                format!("an allocation of {}{at} went over the limit", counted(*size, "byte")),
                "Make the test allocate less.",
            ),
            Cut::Threads(_) => (
                "threads",
                format!("the program started more than {} threads{at}", ThreadId::LIMIT - 1),
                "Make the test start fewer threads: most bugs need only two or three.",
            ),
            Cut::LateThread { first, .. } => (
                "threads",
                format!("a thread other than the first {first} waited or took a read lock{at}"),
                "Make the test start fewer threads: most bugs need only two or three.",
            ),
            Cut::Timeout => ("timeout", format!("the time limit ran out{when}"), SMALLER),
            Cut::Memory => (
                "memory",
                format!("the memory limit was reached{when}"),
                "Give it a larger --memory or fewer --jobs, or make the test smaller.",
            ),
            Cut::Interrupt => (
                "interrupt",
                format!("interrupted{when}"),
                "Let it run for longer, or make the test smaller.",
            ),
            Cut::Units(count) => (
                "units",
                format!("{} of work left to run", counted((*count).into(), "unit")),
                "Run each with `weakmem work`, and then this command again.",
            ),
            Cut::Sampled => (
                "sampled",
                "only random executions were checked".to_owned(),
                "Leave out --sample to check every execution, or try a larger one or another --seed.",
            ),
            Cut::Assumption(_) => (
                "assumption",
                format!(
                    "the assumption{at} stops a call where the specification does not let it wait"
                ),
                "If it stands for a wait, the library is wrong: write it as a loop to get a trace. If \
                 it stands for a capacity, make that larger, or --ops smaller.",
            ),
            Cut::AllBlocked => (
                "all-blocked",
                "no execution ran to its end".to_owned(),
                self.outcome.bounds.iter().rev().find_map(way_past).unwrap_or(
                    "Each stopped at an assume or in a wait. Check that the assumptions can hold.",
                ),
            ),
        };
        match self.growth() {
            Some((_, growth, location)) => {
                Reason { name, location, message: format!("{message}: {growth}"), way_out: BOUNDED }
            }
            None => Reason { name, location, message, way_out },
        }
    }

    /// The names of the reductions that may have left out complete executions.
    pub(crate) fn reductions(&self) -> Vec<&'static str> {
        let used = self.outcome.reduced.iter().filter(|it| !Reductions::EXACT.has(*it));
        let of_states = self.outcome.census.iter().filter(|_| self.outcome.verdict == Verdict::Ok);
        used.map(Reduction::name).chain(of_states.flat_map(|it| it.reductions.clone())).collect()
    }

    pub(crate) fn has_atomic_volatile(&self) -> bool {
        self.program.is_some_and(|it| it.volatile() == Volatile::Atomic)
    }

    /// The lines that close every text report.
    pub(crate) fn coverage(&self) -> Vec<String> {
        let outcome = self.outcome;
        let mut lines = vec![format!("Explored: {}", counts(outcome.counts))];
        if let Some(again) = outcome.with_reuse {
            lines.push(format!("Explored again, with freed addresses reused: {}", counts(again)));
        }
        let last = lines.len() - 1;
        match (&outcome.verdict, outcome.estimate) {
            (Verdict::Violation(_), _) if outcome.samples.is_none() => {
                lines[last] += " before this one";
            }
            (Verdict::Inconclusive(_), Some(all)) => {
                lines[last] += &format!(", of {} in all", share::size(all));
            }
            _ => {}
        }
        if let Some(census) = &outcome.census {
            let reused = outcome.with_reuse.map_or("", |_| ", with freed addresses reused");
            let counts = outcome.with_reuse.unwrap_or(outcome.counts);
            lines = vec![format!("Explored: {}{reused}", crate::census::explored(census, counts))];
        }
        if outcome.samples.is_some() && outcome.counts == Counts::default() {
            lines.clear();
        }
        lines.extend(share::lines(outcome).filter(|_| self.library.is_none()));
        lines.extend(self.library_coverage());
        let reductions = self.reductions();
        lines.extend(
            (!reductions.is_empty()).then(|| format!("Reduced by: {}", reductions.join(", "))),
        );
        lines.push(format!("Model: {} ({})", self.model_name(), self.model_meaning()));
        if self.has_atomic_volatile() {
            lines.push("Volatile: aligned scalars are taken as relaxed atomics".into());
        }
        lines.extend(self.library_bound().map(|bound| format!("Bound: {bound}")));
        lines.extend(outcome.bounds.iter().map(|&cut| format!("Bound: {}", bound(cut))));
        lines
    }
}

/// What to do if a bound that the user chose may have stopped every execution.
fn way_past(bound: &Bound) -> Option<&'static str> {
    match bound {
        Bound::Unroll(_) => {
            Some("Each stopped at a bound or an assume. Try a larger --unroll, or none.")
        }
        Bound::Schedule(ScheduleBound::Preemptions(_)) => {
            Some("Each stopped at a bound or an assume. Try a larger --preemptions, or none.")
        }
        Bound::Schedule(ScheduleBound::Rounds(_)) => Some(
            "Each stopped at a bound or an assume. Try a larger --rounds: a thread that joins or \
             waits for a later one needs a further round.",
        ),
        Bound::SpuriousFailure
        | Bound::SpuriousWake
        | Bound::FixedValues
        | Bound::Buffer(_)
        | Bound::StoreBarrier
        | Bound::NoReturn
        | Bound::Assumption
        | Bound::Clock
        | Bound::Random
        | Bound::Migration
        | Bound::Bookkeeping => None,
    }
}

fn counts(counts: Counts) -> String {
    let complete = counted(counts.complete, "complete execution");
    match counts.blocked {
        0 => complete,
        blocked => format!("{complete} and {} blocked", grouped(blocked)),
    }
}

pub fn meaning(model: Model) -> &'static str {
    match model {
        Model::Rc11 => "C11 atomics; load buffering is left out",
        Model::Ra => "C11 atomics with seq_cst as release/acquire; load buffering is left out",
        Model::Sc => "sequential consistency: every access is taken as seq_cst",
        Model::Tso => "x86: stores wait in a buffer, and nothing else is reordered",
    }
}

/// Starts with a name that scripts can match.
pub fn bound(bound: Bound) -> String {
    match bound {
        Bound::Unroll(most) => {
            format!("unroll {most}: no loop ran more than {}", counted(most.into(), "iteration"))
        }
        Bound::SpuriousFailure => {
            "spurious-failure: a weak compare-and-swap fails spuriously at most once in a row"
                .into()
        }
        Bound::SpuriousWake => {
            "spurious-wake: a wait wakes spuriously at most once in a row".into()
        }
        Bound::Buffer(most) => {
            format!(
                "buffer {most}: no store buffer held more than {}",
                counted(most.into(), "store")
            )
        }
        Bound::FixedValues => {
            "fixed-values: __VERIFIER_nondet_int gave one fixed sequence, not every value".into()
        }
        Bound::Assumption => "assumption: some that failed were taken for retries, and their \
            executions were left out"
            .into(),
        Bound::Clock => "clock: each thread had its own, and only a few timings were tried".into(),
        Bound::Random => "random: the numbers came from one fixed sequence for each thread".into(),
        Bound::Bookkeeping => "bookkeeping: a `notify` of C++, or a `free` whose block may be \
            reused, is assumed to order as a read-modify-write does. --model rc11 does not assume that"
            .into(),
        Bound::Migration => "migration: no thread moved to another processor".into(),
        Bound::StoreBarrier => "store-barrier: `dmb ishst` is assumed to order earlier loads too, \
            which Arm does not. --model lkmm does not assume that"
            .into(),
        Bound::NoReturn => "no-return: `dmb ishld` is assumed to order an earlier update with no \
            result, such as `stadd`, which Arm does not"
            .into(),
        Bound::Schedule(ScheduleBound::Preemptions(most)) => {
            let preemptions = counted(most.into(), "preemption");
            format!("preemptions {most}: no schedule had more than {preemptions}")
        }
        Bound::Schedule(ScheduleBound::Rounds(most)) => {
            let rounds = counted(most.into(), "round");
            format!("rounds {most}: the threads took turns, for at most {rounds} after the first")
        }
    }
}
