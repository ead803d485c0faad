//! The calls that a client makes of a library, as small numbers and sets of them.

/// How many calls a client may make.
pub const MOST_CALLS: usize = 24;

/// The place of a call in its client: thread by thread, and in program order within each.
pub type CallId = usize;

/// A set of calls, one bit for each.
pub type Calls = u32;

/// A set of calls for each call.
pub type CallRows = [Calls; MOST_CALLS];

/// The members of a set, in rising order.
#[inline]
pub fn each_call(mut calls: Calls) -> impl Iterator<Item = CallId> {
    std::iter::from_fn(move || {
        let call = (calls != 0).then(|| calls.trailing_zeros() as usize);
        calls &= calls.wrapping_sub(1);
        call
    })
}

/// Why the calls in an execution do not meet their specification.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    /// The word that each call gave, if it returned.
    pub results: Vec<Option<u64>>,
    /// A client can make the first of each pair return before the second begins, and still have
    /// this execution.
    pub order: Vec<(CallId, CallId)>,
    /// The threads that wait for good. A witness has them, and a judge need not.
    pub stuck: Vec<crate::Stuck>,
}
