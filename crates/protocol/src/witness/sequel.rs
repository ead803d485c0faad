//! Letting a run go on, until its loads show what so far only the order of its commits does.

use super::run::Run;
use crate::murphi::machine::Machine;
use crate::murphi::{Context, Rule};
use crate::{Event, Mark, Protocol};
use itertools::Itertools;
use std::collections::{HashSet, VecDeque};

/// The most loads that are added, and the most states that are looked at for each.
const MOST_LOADS: usize = 12;
const MOST_STATES: usize = 5_000;

/// The most instances of one rule.
const MOST_INSTANCES: usize = 10_000;

/// Each rule with each of its [`choices`].
pub fn instances(protocol: &Protocol) -> Vec<(&Rule, Vec<i64>)> {
    let rules = protocol.program.rules.iter().filter(|it| !it.is_start);
    rules.flat_map(|rule| choices(protocol, &rule.context).map(move |it| (rule, it))).collect()
}

/// Each choice of the arguments of some rulesets, but with only one value.
pub fn choices(protocol: &Protocol, context: &Context) -> impl Iterator<Item = Vec<i64>> + use<> {
    let Protocol { program, signature, .. } = protocol;
    let mut machine = Machine::new(program, signature.value);
    let domains = Vec::from_iter(context.parameters.iter().map(|over| {
        let most = if program[over.variable].ty == signature.value { 1 } else { MOST_INSTANCES };
        Vec::from_iter(machine.domain(over).into_iter().flatten().take(most))
    }));
    domains.into_iter().multi_cartesian_product().take(MOST_INSTANCES)
}

/// A way on, with no further store, to a run that `is_forbidden`. It adds one load at a time.
pub fn telling<'a>(
    protocol: &'a Protocol,
    run: &Run<'a>,
    is_forbidden: impl Fn(&[Event]) -> bool,
) -> Option<Run<'a>> {
    let instances = instances(protocol);
    let longer = std::iter::successors(Some(run.clone()), |run| with_news(run, &instances));
    longer.take(1 + MOST_LOADS).find(|run| is_forbidden(&run.events))
}

/// A shortest way on to a load that tells its core something.
fn with_news<'a>(run: &Run<'a>, instances: &[(&'a Rule, Vec<i64>)]) -> Option<Run<'a>> {
    let mut seen = HashSet::from([run.machine.state()]);
    let mut queue = VecDeque::from([run.clone()]);
    while let Some(mut run) = queue.pop_front().filter(|_| seen.len() < MOST_STATES) {
        for (rule, arguments) in instances {
            if run.machine.enables(rule, arguments) != Ok(true) {
                continue;
            }
            let mut next = run.clone();
            let is_fine = next.fire(rule, arguments.clone()).is_ok() && next.misuse.is_none();
            let mut added = run.events.len()..next.events.len();
            if !is_fine || added.clone().any(|at| next.events[at].mark == Mark::Store) {
                continue;
            }
            if added.any(|at| is_news(&next.events[at], &next.events[..at])) {
                return Some(next);
            }
            if seen.insert(next.machine.state()) {
                queue.push_back(next);
            }
        }
    }
    None
}

/// Whether it loads another value than its core last loaded or stored there.
fn is_news(event: &Event, before: &[Event]) -> bool {
    let mut accesses = before.iter().filter(|it| matches!(it.mark, Mark::Load | Mark::Store));
    let last = accesses.rfind(|it| (it.core, it.address) == (event.core, event.address));
    event.mark == Mark::Load && last.is_none_or(|it| it.value != event.value)
}
