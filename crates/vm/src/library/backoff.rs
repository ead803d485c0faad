//! What takes the place of a back-off object that may give up (see `optimize::backoff`).

use super::Body::{Emitted, Rust};
use super::Table;
use super::emit::{Emit, choose};
use crate::machine::{Flow, Machine};
use bytecode::{Builder, Summary};
use graph::Choice;

pub(super) const TABLE: Table = &[
    (Summary::GivesUp.name(), Emitted(0, gives_up)),
    (Summary::BackOff.name(), Rust(back_off)),
    (Summary::RestartBackOff.name(), Rust(restart)),
];

fn gives_up(b: &mut Builder) {
    let ask = |m: &mut Machine| {
        m.program.notes().has_guessed = true;
        choose(m, Choice::GiveUp, 2)
    };
    let answer = b.native(ask, &[]);
    b.ret(answer);
}

fn back_off(m: &mut Machine) -> Flow<u128> {
    m.counters.backoff.advances += 1;
    Ok(0)
}

fn restart(m: &mut Machine) -> Flow<u128> {
    m.counters.backoff.restarts += 1;
    Ok(0)
}
