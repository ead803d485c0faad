//! `rand` and its kin, with glibc's sequences. Each thread has a generator of its own, so that what
//! it draws does not depend on the schedule.
//!
//! Only a draw that something depends on changes the state that waits compare, so a wait with a
//! random delay is still a wait.

use super::system::make_up;
use crate::Residue;
use crate::library::Body::Rust;
use crate::library::Table;
use crate::machine::{Flow, Machine};
use graph::Bound;
use std::hash::BuildHasher;
use std::sync::Arc;

pub(super) const TABLE: Table = &[
    ("rand", Rust(draw)),
    ("random", Rust(draw)),
    ("srand", Rust(seed)),
    ("srandom", Rust(seed)),
    ("rand_r", Rust(rand_r)),
    ("getrandom", Rust(get_random)),
    ("getentropy", Rust(|m| get_random(m).map(|_| 0))),
];

const LAG: usize = 31;
const SHORT_LAG: usize = 3;

/// The last values of an additive lagged Fibonacci sequence, oldest first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Generator(Arc<[u32; LAG]>);

impl Generator {
    fn new(seed: u32) -> Generator {
        let mut word = i64::from(seed.max(1) as i32);
        let mut words = [word as u32; LAG];
        for slot in &mut words[1..] {
            word = (word * 16807).rem_euclid(i32::MAX.into());
            *slot = word as u32;
        }
        words.rotate_left(SHORT_LAG);
        let mut generator = Generator(Arc::new(words));
        (0..10 * LAG).for_each(|_| _ = generator.draw());
        generator
    }

    fn draw(&mut self) -> u32 {
        let words = Arc::make_mut(&mut self.0);
        words[0] = words[0].wrapping_add(words[LAG - SHORT_LAG]);
        words.rotate_left(1);
        words[LAG - 1] >> 1
    }
}

fn draw(m: &mut Machine) -> Flow<u128> {
    let seed = u32::from(m.id.0) + 1;
    if !m.result_is_idle(0) {
        make_up(m, "a random number")?;
        m.distinguish_self();
        m.private_mut().draws += 1;
        m.seeks(Residue::Draws);
        m.memory.bounded(Bound::Random);
    } else if m.is_stepwise {
        return Ok(0);
    } else {
        m.note_idle_draw();
    }
    Ok(m.counters.generator.get_or_insert_with(|| Generator::new(seed)).draw().into())
}

fn seed(m: &mut Machine) -> Flow<u128> {
    m.private_mut().draws += 1;
    m.counters.generator = Some(Generator::new(m.unsigned(0)?));
    Ok(0)
}

fn rand_r(m: &mut Machine) -> Flow<u128> {
    let place = m.pointer(0)?;
    let (mut state, mut result) = (m.read_value(place, 4)? as u32, 0);
    // This seed is in memory, where every change counts. So in a wait it has to stand still.
    if m.may_repeat() && m.result_is_idle(0) {
        return m.write_value(place, 4, state).map(|()| 0);
    }
    for bits in [11, 10, 10] {
        state = state.wrapping_mul(1_103_515_245).wrapping_add(12345);
        result = (result << 10) ^ ((state >> 16) % (1 << bits));
    }
    m.write_value(place, 4, state).map(|()| result.into())
}

/// `(buffer, size)`: fills it with the next words of the thread's own fixed sequence.
pub(in crate::library) fn get_random(m: &mut Machine) -> Flow<u128> {
    let (buffer, size) = (m.pointer(0)?, m.word(1)?);
    make_up(m, "a random number")?;
    m.distinguish_self();
    m.memory.bounded(Bound::Random);
    for offset in (0..size).step_by(8) {
        m.private_mut().entropy += 1;
        let word = rustc_hash::FxBuildHasher.hash_one((m.private.entropy, m.id.0));
        let length = (size - offset).min(8) as usize;
        m.write_bytes(buffer.offset(offset), &word.to_le_bytes()[..length])?;
    }
    Ok(size.into())
}
