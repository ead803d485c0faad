//! A run as a trace for the crate `monitor`, which judges it and writes its litmus test.

use super::cycle::Execution;
use crate::{Event, Mark, Model};
use itertools::Itertools;
use monitor::{Dialect, Trace};
use std::collections::HashMap;

/// The program and what its loads return, in Axe's format.
fn program(events: &[Event]) -> String {
    // A load that only repeats its core's last one adds nothing, and takes a register.
    let mut last = HashMap::new();
    let events = events.iter().filter(|it| it.mark != Mark::Commit).filter(|it| {
        let access = (it.mark, it.address, it.value);
        last.insert(it.core, access) != Some(access)
    });
    let lines = events.map(|&Event { mark, core, address, value, .. }| match mark {
        Mark::Load => format!("{core}: M[{address}] == {value}\n"),
        Mark::Store => format!("{core}: M[{address}] := {value}\n"),
        _ => format!("{core}: sync\n"),
    });
    lines.collect()
}

/// The trace, if the model forbids it.
fn forbidden(text: &str, model: Model) -> Option<Trace> {
    let model = match model {
        Model::Sc => monitor::Model::sc(),
        Model::Tso => monitor::Model::tso(),
    };
    Trace::parse("run", text).ok().filter(|trace| monitor::allows(trace, &model) == Ok(false))
}

/// Whether no order of the stores explains the loads.
pub fn is_forbidden(events: &[Event], model: Model) -> bool {
    forbidden(&program(events), model).is_some()
}

/// A test that the model forbids, with as little of `co` as that takes, and whether it has any.
pub fn forbidden_test(execution: &Execution, model: Model) -> Option<(String, bool)> {
    let by_address = execution.co.iter().into_group_map_by(|it| it.address);
    let (mut finals, mut observers) = (String::new(), String::new());
    let first_free = execution.events.iter().map(|it| it.core + 1).max()?;
    for (address, stores) in by_address.iter().sorted_by_key(|it| it.0) {
        if let [_, .., last] = stores[..] {
            finals += &format!("final M[{address}] == {}\n", last.value);
        }
        // A thread that sees each value in turn fixes the order of the rest.
        for store in stores.iter().filter(|_| stores.len() > 2) {
            observers += &format!("{}: M[{address}] == {}\n", first_free + address, store.value);
        }
    }
    let program = program(execution.events);
    let texts = [program.clone(), format!("{program}{finals}"), program + &observers + &finals];
    let (at, trace) =
        texts.iter().enumerate().find_map(|(at, text)| Some((at, forbidden(text, model)?)))?;
    // The second has more registers.
    let mut dialects = [Dialect::X86_64, Dialect::RiscV].into_iter();
    Some((dialects.find_map(|it| monitor::litmus(&trace, it, "protocol").ok())?, at > 0))
}
