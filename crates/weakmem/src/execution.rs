//! The parts of a [`Witness`](crate::Witness): its events, with `rf` and `co`.

pub use graph::{
    Access, Address, Area, Chain, Choice, Event, EventId, Execution, Kind, Mode, Order, Origin,
    Read, Run, Source, Stack, StackId, Stuck, ThreadId,
};
pub use source::Site;
