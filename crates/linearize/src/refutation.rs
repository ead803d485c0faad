//! A find, checked again by code that did not make it: on the graph of the client that shows it,
//! with `hb` from the model's cat file, and by trying every order of the calls.

use crate::client::{Call, Client, Reply};
use crate::flags::{self, Ends, Places};
use crate::harness::Stage;
use crate::order;
use crate::specification::{Sequential, State};
use graph::{
    CallId, Calls, ErrorKind, EventId, Execution, Kind, Mode, Problem, Rejection, Witness,
    each_call,
};
use model::Model;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Why a client can tell the library from its specification.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Refutation {
    /// What each call returned, if it did.
    pub replies: Vec<Option<Reply>>,
    /// The client makes the first of each pair return before the second begins.
    pub order: Vec<(CallId, CallId)>,
    /// Empty if the specification cannot give those replies. Else, wherever it does, the first of one
    /// of these pairs begins before the second returns, by `hb`; and here none does.
    pub unsynchronised: Vec<(CallId, CallId)>,
    /// The replies are right, but leave no state in which the other calls may wait. The error is then
    /// a deadlock or a livelock.
    pub is_stuck: bool,
}

struct Orders<'o, 's> {
    specification: &'o mut Sequential<'s>,
    calls: Vec<Call>,
    replies: &'o [Option<Reply>],
    /// The calls that must be free to wait at the end.
    waiting: Calls,
    /// The calls that return before each begins.
    before: Vec<Calls>,
    /// The calls that begin before each returns.
    synchronised: Vec<Calls>,
    /// Whether the specification gives the replies of the calls that are left.
    endings: FxHashMap<(Calls, State), bool>,
    unsynchronised: BTreeSet<(CallId, CallId)>,
}

/// Adds the client's flags to the witness. Fails with the reason if that is then no refutation.
pub(crate) fn confirm(
    witness: &mut Witness,
    rejection: Rejection,
    (stage, client): (&Stage, &Client),
    (specification, model): (&mut Sequential, Model),
) -> Result<Refutation, String> {
    let (Rejection { results, order, mut stuck }, places) = (rejection, Places::new(stage, client));
    let (execution, former) = flags::added(&witness.execution, &places, &order)
        .ok_or("the client's order has a cycle")?;
    witness.execution = execution;
    let calls = Vec::from_iter(client.calls());
    let reply = |(call, word): (&Call, Option<u64>)| {
        word.map(|word| Reply::of(word, stage.operations[call.operation].gives))
    };
    let replies = Vec::from_iter(calls.iter().zip(results).map(reply));
    let mut before = client.program_order().to_vec();
    order.iter().for_each(|(from, to)| before[*to] |= 1 << from);
    let returned = order::returned(&replies);
    let mut orders = Orders {
        specification,
        calls,
        replies: &replies,
        waiting: 0,
        before,
        synchronised: synchronised(&witness.execution, &places, model),
        endings: FxHashMap::default(),
        unsynchronised: BTreeSet::new(),
    };
    if !orders.has_linearization(returned, State::default(), &mut Default::default()) {
        let unsynchronised = orders.unsynchronised.into_iter().collect();
        return Ok(Refutation { replies, order, unsynchronised, is_stuck: false });
    }
    orders.waiting = order::waiters(&replies, &client.program_order());
    if orders.has_linearization(returned, State::default(), &mut Default::default()) {
        return Err("the calls have a linearization".into());
    }
    for read in stuck.iter_mut().flat_map(|it| &mut it.reads) {
        let place = former.iter().position(|it| it == read).ok_or("a waiting read is lost")?;
        *read = EventId(place as u32);
    }
    let spins = stuck.iter().any(|it| it.spinning);
    witness.kind = if spins { ErrorKind::Livelock } else { ErrorKind::Deadlock };
    witness.problem = Problem::Stuck(stuck);
    Ok(Refutation { replies, order, unsynchronised: Vec::new(), is_stuck: true })
}

fn synchronised(execution: &Execution, places: &Places, model: Model) -> Vec<Calls> {
    let matters = |id: &EventId| match &execution.events[id.index()].kind {
        Kind::Access(access) => matches!(access.mode, Mode::Atomic(_)),
        kind => matches!(
            kind,
            Kind::Start | Kind::End | Kind::Spawn(_) | Kind::Join(_) | Kind::Fence(_)
        ),
    };
    let kept = Vec::from_iter((0..execution.events.len() as u32).map(EventId).filter(matters));
    let execution = flags::selected(execution, &kept);
    let (hb, ends) = (model.happens_before(&execution), places.ends(&execution));
    let first = |Ends { after, last }: Ends| {
        let is_own = |id: &EventId| {
            execution.events[id.index()].thread == execution.events[after.index()].thread
        };
        (after.0 + 1..last.0).map(EventId).find(is_own).unwrap_or(last)
    };
    let row = |to: &Option<Ends>| {
        let reaches = |from: &CallId| {
            ends[*from].zip(*to).is_some_and(|(from, to)| hb.contains(first(from), to.last))
        };
        (0..ends.len()).filter(reaches).map(|from| 1 << from).sum()
    };
    ends.iter().map(row).collect()
}

impl Orders<'_, '_> {
    /// Each call that can come next by its reply, with the state after it and what it lacks.
    fn steps(&mut self, left: Calls, state: State) -> Vec<(CallId, State, Calls)> {
        let step = |call: CallId| {
            let reply = self.replies[call].filter(|_| self.before[call] & left == 0)?;
            let step = self.specification.step(state, &self.calls, call, reply)?;
            Some((call, step.state, step.needs & !self.synchronised[call]))
        };
        each_call(left).filter_map(step).collect()
    }

    fn has_ending(&mut self, left: Calls, state: State) -> bool {
        if let Some(known) = self.endings.get(&(left, state)) {
            return *known;
        }
        let mut steps = self.steps(left, state).into_iter();
        let found =
            left == 0 || steps.any(|(call, next, _)| self.has_ending(left & !(1 << call), next));
        self.endings.insert((left, state), found);
        found
    }

    /// Notes the first lack of each order that gives the replies.
    fn has_linearization(
        &mut self,
        left: Calls,
        state: State,
        seen: &mut rustc_hash::FxHashSet<(Calls, State)>,
    ) -> bool {
        if left == 0 {
            return each_call(self.waiting)
                .all(|call| self.specification.may_wait(state, &self.calls, call));
        }
        if !seen.insert((left, state)) {
            return false;
        }
        self.steps(left, state).into_iter().any(|(call, next, lacks)| {
            let left = left & !(1 << call);
            if lacks != 0 && self.has_ending(left, next) {
                self.unsynchronised.extend(each_call(lacks).map(|from| (from, call)));
            }
            lacks == 0 && self.has_linearization(left, next, seen)
        })
    }
}
