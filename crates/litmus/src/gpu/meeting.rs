//! Barriers tie the paths of different threads together: each path guesses what its barriers do,
//! and only tuples of paths whose guesses fit are executions.

use crate::Program;

/// What a path assumes about the other threads. Only GPU tests assume anything.
#[derive(Clone, Debug, Default)]
pub struct Waits {
    /// The barriers that it reaches, in order.
    pub(super) arrivals: Vec<Arrival>,
    pub(super) stake: Stake,
}

/// Why a path is in its program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Stake {
    /// For its outcome.
    #[default]
    Outcome,
    /// For the way in which it ends: stuck, cut or refused.
    Cause,
    /// Only to go with another thread's `Cause`.
    Bystander,
}

/// A barrier. Threads meet if their barriers are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Barrier {
    /// The CTA or work-group, numbered across all devices.
    pub group: u32,
    /// The first operand in PTX, and the label in OpenCL.
    pub instance: i64,
    /// The second operand in PTX.
    pub resource: Option<i64>,
}

/// A thread at a barrier.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arrival {
    pub barrier: Barrier,
    /// How often the thread has reached this barrier before.
    pub round: u32,
    pub opens: Opens,
    pub passage: Passage,
    /// Whether it comes after a quorum is full, so that nobody learns of it.
    pub late: bool,
    /// Whether the others wait for this thread. They do not, if what it reads decides the barrier.
    pub expected: bool,
    /// Whether it is in the iterations that repeat for ever.
    pub repeats: bool,
}

/// When a barrier opens.
#[derive(Clone, Copy, Debug)]
pub(super) enum Opens {
    /// When all the expected threads have come, of which there are so many.
    All(usize),
    /// When any so many have come.
    Quorum(usize),
}

/// Whether a thread goes on from a barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Passage {
    /// At once: `bar.arrive`.
    Free,
    /// When the barrier opens.
    Opened,
    /// Never.
    Blocked,
}

impl Program {
    /// Whether these paths, one place for each thread, can be taken together.
    pub fn admits(&self, paths: &[usize]) -> bool {
        let waits = || self.threads.iter().zip(paths).map(|(all, &path)| &all[path].waits);
        let some = |stake| waits().any(|waits| waits.stake == stake);
        if some(Stake::Bystander) && !some(Stake::Cause) {
            return false;
        }
        waits().all(|waits| waits.arrivals.is_empty())
            || fit(&waits().map(|waits| &waits.arrivals[..]).collect::<Vec<_>>())
    }
}

/// Lets each thread run until its barrier is shut. The guesses fit if all get to their ends, and
/// those that end at a barrier still find it shut.
fn fit(threads: &[&[Arrival]]) -> bool {
    // Each thread has passed so many barriers, and stands at the next.
    let mut passed = vec![0; threads.len()];
    let can_pass = |passed: &[usize], thread: usize| {
        threads[thread].get(passed[thread]).is_some_and(|arrival| match arrival.passage {
            Passage::Free => true,
            Passage::Blocked => false,
            Passage::Opened => is_open(arrival, reached(threads, passed).filter(|a| !a.late)),
        })
    };
    while let Some(thread) = (0..threads.len()).find(|&thread| can_pass(&passed, thread)) {
        passed[thread] += 1;
    }
    let all = || threads.iter().copied().flatten();
    let at_end = threads.iter().zip(&passed).all(|(arrivals, &passed)| {
        arrivals.get(passed).is_none_or(|next| next.passage == Passage::Blocked)
    });
    at_end
        && all().all(|arrival| match arrival.passage {
            Passage::Blocked => {
                !is_open(arrival, all())
                    && !all().any(|other| other.repeats && other.barrier == arrival.barrier)
            }
            Passage::Free if arrival.late => is_open(arrival, all().filter(|a| !a.late)),
            Passage::Free => true,
            Passage::Opened => !arrival.repeats || is_open(arrival, all().filter(|a| a.repeats)),
        })
}

fn reached<'a>(threads: &[&'a [Arrival]], passed: &[usize]) -> impl Iterator<Item = &'a Arrival> {
    threads.iter().zip(passed).flat_map(|(arrivals, &passed)| arrivals.iter().take(passed + 1))
}

fn is_open<'a>(arrival: &Arrival, present: impl Iterator<Item = &'a Arrival>) -> bool {
    let met = present.filter(|a| (a.barrier, a.round) == (arrival.barrier, arrival.round));
    match arrival.opens {
        Opens::All(members) => met.filter(|other| other.expected).count() >= members,
        Opens::Quorum(quorum) => met.count() >= quorum,
    }
}
