//! The routines behind the summaries of `std`'s locks. They use the words as `std` does, but never
//! mark one as having sleepers, so that code which has inlined an unlock wakes nobody.

mod lasting;
mod read_write;
mod scope;

use super::Patience::{self, Timed, Wait};
use super::{condition, futex, held, meeting, mutex, own_bit, split};
use crate::Residue;
use crate::library::Body::{Emitted, Inert, Rust};
use crate::library::Table;
use crate::library::emit::{Emit, choose, operands, parameters};
use crate::library::libc::system;
use crate::machine::{Flow, Machine};
use bytecode::{Builder, Reg, Rmw, Summary};
use graph::{Choice, Order};

pub(super) const TABLE: Table = &[
    (Summary::Wait.name(), Emitted(0, wait)),
    (Summary::Pass.name(), Inert),
    (Summary::Lock.name(), Emitted(1, lock)),
    (Summary::TryLock.name(), Emitted(1, try_lock)),
    (Summary::Unlock.name(), Emitted(1, unlock)),
    (Summary::Sleep.name(), Emitted(2, |b| sleep(b, Wait))),
    (Summary::SleepFor.name(), Emitted(4, |b| sleep(b, Timed))),
    (Summary::NotifyOne.name(), Emitted(1, |b| notify(b, 1))),
    (Summary::NotifyAll.name(), Emitted(1, |b| notify(b, i32::MAX))),
    (Summary::Read.name(), Emitted(1, |b| read_write::read(b, Wait, true))),
    (Summary::ReadAgain.name(), Emitted(1, |b| read_write::read(b, Wait, false))),
    (Summary::TryRead.name(), Emitted(1, |b| read_write::read(b, Patience::Try, true))),
    (Summary::EndRead.name(), Emitted(1, read_write::end_read)),
    (Summary::Write.name(), Emitted(1, |b| read_write::write(b, true))),
    (Summary::WriteAgain.name(), Emitted(1, |b| read_write::write(b, false))),
    (Summary::TryWrite.name(), Emitted(1, read_write::try_write)),
    (Summary::EndWrite.name(), Emitted(1, read_write::end_write)),
    (Summary::Meet.name(), Emitted(2, meet)),
    (Summary::Park.name(), Emitted(1, |b| park(b, Wait))),
    (Summary::PassTime.name(), Rust(let_time_pass)),
    (Summary::SleepOnTry.name(), Rust(sleep_on_try)),
    (Summary::ParkFor.name(), Emitted(3, |b| park(b, Timed))),
    (Summary::ParkOpenly.name(), Emitted(1, park_openly)),
    (Summary::ParkForOpenly.name(), Emitted(3, park_for_openly)),
    (Summary::MakeLasting.name(), Rust(lasting::make)),
    (Summary::MakeId.name(), Rust(lasting::make_id)),
    (Summary::GetOwner.name(), Emitted(1, lasting::get_owner)),
    (Summary::NoteOwner.name(), Rust(lasting::note_owner)),
    (Summary::MakeSeat.name(), Rust(scope::make_seat)),
    (Summary::TakeSeat.name(), Emitted(1, scope::take_seat)),
    (Summary::LeaveSeat.name(), Emitted(2, scope::leave_seat)),
    (Summary::AwaitSeats.name(), Emitted(1, scope::await_seats)),
    (Summary::LeavePacket.name(), Emitted(1, scope::leave_packet)),
    (Summary::AdoptPacket.name(), Rust(scope::adopt_packet)),
    (Summary::CountOwners.name(), Emitted(1, scope::count_owners)),
];

fn wait(b: &mut Builder) {
    b.park();
    b.ret(0);
}

fn lock(b: &mut Builder) {
    let [lock] = parameters();
    split::enter(b, lock, 1);
    mutex::take(b, lock, Wait);
    mutex::hold(b, lock);
    b.ret(1);
}

fn try_lock(b: &mut Builder) {
    let [lock] = parameters();
    held::note_attempt(b, lock, Patience::Try);
    let (_, taken) = mutex::attempt(b, lock);
    b.if_else(taken, |b| mutex::hold(b, lock), |b| held::note_tried(b, lock));
    b.ret(taken);
}

/// Precompiled code may have taken the lock, and then the thread does not know that it holds it.
fn let_go(b: &mut Builder, lock: Reg) {
    b.native(held::remove, operands![lock]);
    held::releasing(b, lock);
    b.atomic_store(lock, 0, 4, Order::Release);
}

fn unlock(b: &mut Builder) {
    let [lock] = parameters();
    split::leave(b, lock);
    let_go(b, lock);
    b.ret(0);
}

fn meet(b: &mut Builder) {
    let [barrier, threads] = parameters();
    meeting::meet(b, barrier, threads, meeting::Results { elected: 2, others: 1 });
    b.ret(0);
}

/// The futex queue of a condition variable. The look at its word finds one that is gone.
fn queue(b: &mut Builder, variable: Reg) -> Reg {
    b.atomic_load(variable, 4, Order::Relaxed);
    b.native(futex::queue, operands![variable, futex::PRIVATE])
}

/// `(seconds, nanoseconds)`.
fn let_time_pass(m: &mut Machine) -> Flow<u128> {
    let seconds = m.word(0)?.saturating_add((m.unsigned(1)? > 0).into());
    Ok(system::sleep(m, seconds))
}

fn sleep(b: &mut Builder, patience: Patience) {
    let [variable, lock, seconds, nanoseconds] = parameters();
    b.native(|m| m.before_sleep().map(|()| 0), &[]);
    let is_in_time = b.variable(1);
    let unsignalled = b.native(condition::wakes_spuriously, &[]);
    if patience == Timed {
        b.unless(unsignalled, |b| {
            let times_out = b.native(|m| choose(m, Choice::Timeout, 2), &[]);
            b.when(times_out, |b| {
                b.native(let_time_pass, operands![seconds, nanoseconds]);
                b.set(is_in_time, 0);
            });
            b.set(unsignalled, times_out);
        });
    }
    b.unless(unsignalled, |b| {
        let queue = queue(b, variable);
        let bit = b.native(|m| own_bit(m, 64), &[]);
        b.rmw(Rmw::Or, queue, bit, futex::QUEUE_SIZE, Order::Relaxed);
    });
    let_go(b, lock);
    b.unless(unsignalled, |b| condition::sleep(b, patience));
    mutex::take(b, lock, Wait);
    mutex::hold(b, lock);
    b.ret(is_in_time);
}

fn notify(b: &mut Builder, most: i32) {
    let [variable] = parameters();
    let queue = queue(b, variable);
    let old = b.atomic_load(queue, futex::QUEUE_SIZE, Order::Relaxed);
    let sleepers = b.native(|m| Ok(m.word(0)?.into()), operands![old]);
    b.unless(sleepers, |b| b.ret(0));
    let most = b.variable(most);
    futex::wake_from(b, queue, old, most);
}

/// `(is_endless)`: whether a channel has to enrol and park after all. A stepwise thread keeps no
/// history to sleep on.
fn sleep_on_try(m: &mut Machine) -> Flow<u128> {
    if m.bits(0, 1)? == 0 || m.is_stepwise || m.leaves(Residue::Token) {
        return Ok(1);
    }
    m.sleep_on_iteration().map(|()| 0)
}

/// For a caller that can tell what `std` has done with its token.
fn heed_token(b: &mut Builder) {
    let seek = |m: &mut Machine| {
        m.seeks(Residue::Token);
        Ok(0)
    };
    b.native(seek, &[]);
    scope::wake_by_stray_token(b, b.parameter(0));
}

fn park_openly(b: &mut Builder) {
    heed_token(b);
    park(b, Wait);
}

/// Only the clock tells a token from a timeout.
fn park_for_openly(b: &mut Builder) {
    let knows_time = b.native(|m| Ok(m.knows_time().into()), &[]);
    b.when(knows_time, heed_token);
    park(b, Timed);
}

fn park(b: &mut Builder, patience: Patience) {
    const NOTIFIED: u32 = 1;
    let [token, seconds, nanoseconds] = parameters();
    if patience == Timed {
        let times_out = b.native(|m| choose(m, Choice::Timeout, 2), &[]);
        b.when(times_out, |b| {
            let has_token = b.atomic_load(token, 4, Order::Relaxed);
            b.when(has_token, |b| b.discard(1));
            b.native(let_time_pass, operands![seconds, nanoseconds]);
            b.ret(NOTIFIED);
        });
    }
    let (_, taken) =
        b.compare_exchange(token, NOTIFIED, 0, 4, (Order::Acquire, Order::Relaxed), false);
    b.unless(taken, |b| if patience == Timed { b.discard(1) } else { b.park() });
    b.ret(NOTIFIED);
}
