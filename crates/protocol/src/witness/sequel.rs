//! Letting a run go on, until its loads show what so far only the order of its commits does.

use super::run::Run;
use crate::murphi::Rule;
use crate::murphi::machine::Machine;
use crate::{Event, Mark, Protocol};
use itertools::Itertools;
use std::collections::{HashSet, VecDeque};

/// The most runs that are looked at.
const MOST_RUNS: usize = 20_000;

/// The most instances of one rule.
const MOST_INSTANCES: usize = 10_000;

/// Each rule with each choice of its arguments, but with only one value.
pub fn instances(protocol: &Protocol) -> Vec<(&Rule, Vec<i64>)> {
    let Protocol { program, signature, .. } = protocol;
    let (mut machine, mut all) = (Machine::new(program, signature.value), Vec::new());
    for rule in program.rules.iter().filter(|it| !it.is_start) {
        let domains = Vec::from_iter(rule.context.parameters.iter().map(|over| {
            let most =
                if program[over.variable].ty == signature.value { 1 } else { MOST_INSTANCES };
            Vec::from_iter(machine.domain(over).into_iter().flatten().take(most))
        }));
        let choices = domains.into_iter().multi_cartesian_product().take(MOST_INSTANCES);
        all.extend(choices.map(|arguments| (rule, arguments)));
    }
    all
}

/// A shortest way on, with no further store, to a run that `is_forbidden`.
pub fn telling<'a>(
    protocol: &'a Protocol,
    run: &Run<'a>,
    is_forbidden: impl Fn(&[Event]) -> bool,
) -> Option<Run<'a>> {
    let (instances, known) = (instances(protocol), run.events.len());
    let (mut seen, mut queue) = (HashSet::new(), VecDeque::from([run.clone()]));
    while let Some(mut run) = queue.pop_front().filter(|_| seen.len() < MOST_RUNS) {
        for (rule, arguments) in &instances {
            if run.machine.enables(rule, arguments) != Ok(true) {
                continue;
            }
            let mut next = run.clone();
            let is_fine = next.fire(rule, arguments.clone()).is_ok() && next.misuse.is_none();
            let added = &next.events[known..];
            // To repeat a load or a fence tells little, and the order between cores nothing.
            let told = added.iter().map(|it| (it.core, it.mark, it.address, it.value)).unique();
            let told = Vec::from_iter(told.sorted_by_key(|it| it.0));
            let has_store = added.iter().any(|it| it.mark == Mark::Store);
            if !is_fine || has_store || !seen.insert((next.machine.state(), told)) {
                continue;
            }
            let has_loaded = next.events[run.events.len()..].iter().any(|it| it.mark == Mark::Load);
            if has_loaded && is_forbidden(&next.events) {
                return Some(next);
            }
            queue.push_back(next);
        }
    }
    None
}
