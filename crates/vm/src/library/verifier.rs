//! The `__VERIFIER_*` functions that programs written for GenMC and SV-COMP call.

use super::Body::{Inert, Rust};
use super::arguments::pointer;
use super::emit::choose;
use super::{Table, heap, process, runtime};
use crate::machine::{Flow, Machine};
use crate::state::Role;
use crate::{Ending, Habit};
use graph::{Address, Bound, Choice, ErrorKind};

pub(super) const TABLE: Table = &[
    ("__VERIFIER_assume", Rust(assume)),
    ("__VERIFIER_error", Rust(|m| Err(m.fault(ErrorKind::Assertion, "an error is reached", None)))),
    ("__VERIFIER_assert_fail", Rust(process::assertion_failed)),
    ("__VERIFIER_nondet_bool", Rust(|m| choose(m, Choice::Value, 2))),
    ("__VERIFIER_nondet_char", Rust(open_value::<8>)),
    ("__VERIFIER_nondet_uchar", Rust(open_value::<8>)),
    ("__VERIFIER_nondet_short", Rust(open_value::<16>)),
    ("__VERIFIER_nondet_ushort", Rust(open_value::<16>)),
    ("__VERIFIER_nondet_int", Rust(open_value::<32>)),
    ("__VERIFIER_nondet_uint", Rust(open_value::<32>)),
    ("__VERIFIER_nondet_unsigned", Rust(open_value::<32>)),
    ("__VERIFIER_nondet_long", Rust(open_value::<64>)),
    ("__VERIFIER_nondet_ulong", Rust(open_value::<64>)),
    ("__VERIFIER_nondet_longlong", Rust(open_value::<64>)),
    ("__VERIFIER_nondet_ulonglong", Rust(open_value::<64>)),
    ("__VERIFIER_nondet_size_t", Rust(open_value::<64>)),
    ("__VERIFIER_opt_begin", Rust(optional)),
    // Hints for reductions that need none here.
    ("__VERIFIER_loop_begin", Inert),
    ("__VERIFIER_annotate_begin", Inert),
    ("__VERIFIER_annotate_end", Inert),
    ("__VERIFIER_spin_start", Rust(spin_start)),
    ("__VERIFIER_spin_end", Rust(spin_end)),
    ("__VERIFIER_hazptr_alloc", Rust(new_hazard)),
    ("__VERIFIER_hazptr_protect", Rust(protect)),
    ("__VERIFIER_hazptr_clear", Rust(|m| set_hazard(m, Some(0)))),
    ("__VERIFIER_hazptr_free", Rust(|m| set_hazard(m, None))),
    ("__VERIFIER_hazptr_retire", Rust(retire)),
    ("__weakmem_token", Rust(token)),
];

/// The first argument, which callers declare as a `bool` or as an `int`.
fn condition(m: &mut Machine) -> Flow<bool> {
    let defined = !m.argument(0).undefined;
    Ok(m.bits(0, defined | 1)? != 0)
}

fn assume(m: &mut Machine) -> Flow<u128> {
    m.rest_on_arguments();
    if condition(m)? { Ok(0) } else { Err(m.assumption_failed()) }
}

fn optional(m: &mut Machine) -> Flow<u128> {
    m.role = Some(Role::Optional);
    choose(m, Choice::Value, 2)
}

fn spin_start(m: &mut Machine) -> Flow<u128> {
    m.counters.spin_start = Some((m.counters.events, m.memory.next_read()));
    Ok(0)
}

fn spin_end(m: &mut Machine) -> Flow<u128> {
    m.rest_on_arguments();
    match (condition(m)? || m.is_stepwise, m.counters.spin_start) {
        (true, _) => Ok(0),
        (false, Some((start, read))) => {
            Err(m.declared_wait((m.counters.events - start) as usize, read))
        }
        (false, None) => Err(m.assumption_failed()),
    }
}

/// The next of a fixed sequence of values, which is another for each thread (SplitMix64).
/// A stepwise thread gets each value of a small type.
fn open_value<const BITS: u32>(m: &mut Machine) -> Flow<u128> {
    if m.is_stepwise && BITS <= 16 {
        return choose(m, Choice::Value, 1u32.unbounded_shl(BITS));
    }
    m.memory.bounded(Bound::FixedValues);
    m.distinguish_self();
    m.private_mut().open_values += 1;
    let seed = m.private.open_values + (u64::from(m.id.0) << 32);
    let mut bits = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    Ok(((bits ^ bits >> 31) >> (64 - BITS)).into())
}

fn token(m: &mut Machine) -> Flow<u128> {
    if !m.program.options().tokens {
        return Err(m.unsupported("`__weakmem_token` outside `weakmem linearize`"));
    }
    Ok(crate::names::token(m.id).into())
}

fn new_hazard(m: &mut Machine) -> Flow<u128> {
    m.enlist();
    let hazards = &mut m.private_mut().hazards;
    let index = hazards.iter().position(Option::is_none).unwrap_or(hazards.len());
    if index == runtime::MOST_OBJECTS as usize {
        return Err(
            m.unsupported(format!("having more than {index} hazard pointers in one thread"))
        );
    }
    hazards.resize(hazards.len().max(index + 1), None);
    hazards[index] = Some(0);
    pointer(runtime::hazard(m.id, index as u64))
}

fn protect(m: &mut Machine) -> Flow<u128> {
    // Lock-free structures keep marks in the low and the high bits of a pointer.
    let block = m.pointer(1)?.0 & ((1 << 47) - 8);
    let index = hazard_index(m)?;
    m.note_habit(Habit::Hazards);
    // Once a block is retired it may be freed at any time, unless it is guarded already.
    if m.private.hazards[index] == Some(block) {
        return Ok(0);
    }
    let origin = m.origin();
    let guards = match m.is_stepwise {
        true => m.stepper().guards(Address(block), origin).map_err(|it| m.denied(it))?,
        false => !m.memory.is_retired(Address(block)),
    };
    if guards && block != 0 {
        m.note_protected(Address(block));
    }
    set_hazard(m, Some(if guards { block } else { 0 }))
}

fn set_hazard(m: &mut Machine, guarded: Option<u64>) -> Flow<u128> {
    let index = hazard_index(m)?;
    m.private_mut().hazards[index] = guarded;
    Ok(0)
}

fn hazard_index(m: &mut Machine) -> Flow<usize> {
    let index = (m.pointer(0)?.0.wrapping_sub(runtime::hazard(m.id, 0).0) / 8) as usize;
    if let Some(Some(_)) = m.private.hazards.get(index) {
        return Ok(index);
    }
    let message = "the hazard pointer was freed, or is not this thread's";
    Err(m.fault(ErrorKind::InvalidAccess, message, None))
}

fn retire(m: &mut Machine) -> Flow<u128> {
    match m.pointer(0)? {
        Address(0) => Ok(0),
        block => heap::end(m, block, Ending::Retire).map(|()| 0),
    }
}
