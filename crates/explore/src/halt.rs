//! The ways in which a search ends before it has seen everything.

use crate::clock::Pos;
use crate::memory::Hazard;
use graph::{Cut, Origin, ThreadId};

#[derive(Debug)]
pub enum Halt {
    /// The trail shows an error.
    Failure(Failure),
    Unsupported(Origin, String),
    Cut(Cut),
    /// The layout has grown, and the search has to start again.
    Outgrown,
    /// The monitor said so.
    Stopped,
    /// The path of a unit is not one of this search.
    Astray,
}

/// An error, as little as the search knows of it. The witness works out the rest.
#[derive(Debug)]
pub enum Failure {
    /// The thread's next action is a fault.
    Fault(ThreadId),
    /// The top event, or the stretch after it, must not touch this memory.
    Hazard(Hazard),
    /// The thread's next atomic access names memory that it may not.
    Unreachable(ThreadId),
    /// The top event reads what is not initialised.
    Uninitialized,
    Leak,
    /// The judge of a library's client says so. The threads are as in `Stuck`, and may be none.
    Rejected(graph::Rejection, Vec<(ThreadId, Vec<Pos>)>),
    /// These threads will never move, each because of those reads.
    Stuck(Vec<(ThreadId, Vec<Pos>)>),
}
