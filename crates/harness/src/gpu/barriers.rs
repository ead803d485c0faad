//! The barriers of a test, as those of the hardware.
//!
//! A hardware barrier waits for whole warps, and no bound can end that wait. So a test is taken only
//! if every instance passes the same barriers in the same order, and they all open.

use itertools::Itertools;
use litmus::executable::{Barrier, Executable, Operation, Routine};
use source::Diagnostic;
use std::collections::{BTreeMap, BTreeSet};

/// How many barriers a block has.
const HARDWARE: usize = 16;

/// One opening of a barrier. Each has a hardware barrier of its own, so none is used twice.
#[derive(Clone, Copy, Debug)]
pub struct Meeting {
    pub number: usize,
    /// How many threads of the test come to it.
    pub threads: usize,
}

/// By the thread, and the place in its statements.
pub type Meetings = BTreeMap<(usize, usize), Meeting>;

struct Arrival {
    thread: usize,
    at: usize,
    line: u32,
    barrier: Barrier,
    /// How often the thread has been at this barrier before.
    round: usize,
}

type Refusal = (u32, &'static str);

pub fn meetings(
    test: &Executable,
    routines: &[Routine],
    groups: &[Vec<usize>],
) -> Result<Meetings, Diagnostic> {
    let mut meetings = Meetings::new();
    for group in groups {
        let arrivals = group.iter().map(|&it| arrivals(it, &routines[it])).try_collect();
        arrivals.and_then(|it: Vec<_>| number(&it, &mut meetings)).map_err(|(line, why)| {
            Diagnostic::at(&test.file, line, format!("this barrier cannot be run: {why}"))
        })?;
    }
    Ok(meetings)
}

fn arrivals(thread: usize, routine: &Routine) -> Result<Vec<Arrival>, Refusal> {
    let mut all = Vec::<Arrival>::new();
    for (at, statement) in routine.statements.iter().enumerate() {
        let Operation::Barrier(barrier) = statement.operation else { continue };
        let crosses = routine.statements.iter().enumerate().any(|(from, it)| {
            matches!(it.operation, Operation::Jump(_, to) if (from < at) != (to <= at))
        });
        if crosses {
            return Err((statement.line, "it is under a condition or in a loop"));
        }
        let round = all.iter().filter(|it| it.barrier.name == barrier.name).count();
        all.push(Arrival { thread, at, line: statement.line, barrier, round });
    }
    Ok(all)
}

/// Plays the arrivals of one group through.
fn number(threads: &[Vec<Arrival>], meetings: &mut Meetings) -> Result<(), Refusal> {
    let key = |it: &Arrival| (it.barrier.name, it.round);
    let members = |of: &Arrival| {
        let names = |all: &&Vec<Arrival>| all.iter().any(|it| it.barrier.name == of.barrier.name);
        threads.iter().filter(names).count()
    };
    let keys = Vec::from_iter(threads.iter().flatten().map(key).unique());
    for arrival in threads.iter().flatten() {
        let number = keys.iter().take_while(|&&it| it != key(arrival)).count();
        if number >= HARDWARE {
            return Err((arrival.line, "a block has only 16"));
        } else if arrival.barrier.quorum.is_some_and(|it| it != members(arrival) as i64) {
            return Err((arrival.line, "its count is not that of the threads that name it"));
        }
        meetings
            .insert((arrival.thread, arrival.at), Meeting { number, threads: members(arrival) });
    }
    let mut open = BTreeSet::new();
    loop {
        // A thread gets as far as the first barrier at which it waits, and that is shut.
        let is_held = |it: &Arrival| it.barrier.waits && !open.contains(&key(it));
        let reached =
            threads.iter().flat_map(|all| all.iter().take_while_inclusive(|it| !is_held(it)));
        let counts = reached.map(key).counts();
        let mut shut = threads.iter().flatten().filter(|it| !open.contains(&key(it)));
        match (shut.clone().next(), shut.find(|it| counts.get(&key(it)) == Some(&members(it)))) {
            (_, Some(opens)) => _ = open.insert(key(opens)),
            (Some(first), None) => return Err((first.line, "it never opens")),
            (None, None) => return Ok(()),
        }
    }
}
