// check => ok
// check -- --cfg silent => deadlock
#![allow(unexpected_cfgs)]
use std::sync::atomic::{AtomicBool, Ordering::*};
use std::sync::{mpsc, Barrier, Condvar, Mutex, OnceLock, RwLock};
use std::thread::{park, spawn};
use std::time::Duration;

extern "C" {
    fn __VERIFIER_nondet_bool() -> bool;
}

static READY: Mutex<bool> = Mutex::new(false);
static CHANGED: Condvar = Condvar::new();

fn announce() {
    *READY.lock().unwrap() = true;
    if !cfg!(silent) {
        CHANGED.notify_one();
    }
}

fn condition() {
    let other = spawn(announce);
    assert!(*CHANGED.wait_while(READY.lock().unwrap(), |ready| !*ready).unwrap());
    other.join().unwrap();
}

fn timed_condition() {
    let (other, hour) = (spawn(announce), Duration::from_secs(3600));
    let waited = CHANGED.wait_timeout_while(READY.lock().unwrap(), hour, |ready| !*ready);
    assert!(waited.is_ok_and(|(ready, wait)| *ready != wait.timed_out()));
    other.join().unwrap();
}

fn read_write_lock() {
    static PAIR: RwLock<(u8, u8)> = RwLock::new((0, 0));
    let other = spawn(|| *PAIR.write().unwrap() = (1, 1));
    let (left, right) = *PAIR.read().unwrap();
    assert_eq!(left, right);
    other.join().unwrap();
}

fn once() {
    static VALUE: OnceLock<u8> = OnceLock::new();
    let other = spawn(|| *VALUE.get_or_init(|| 1));
    assert_eq!(*VALUE.get_or_init(|| 2), other.join().unwrap());
}

fn parking() {
    static DONE: AtomicBool = AtomicBool::new(false);
    let other = spawn(|| {
        while !DONE.load(Relaxed) {
            park();
        }
    });
    DONE.store(true, Relaxed);
    other.thread().unpark();
    other.join().unwrap();
}

fn barrier() {
    static BARRIER: Barrier = Barrier::new(2);
    let other = spawn(|| BARRIER.wait().is_leader());
    assert_ne!(BARRIER.wait().is_leader(), other.join().unwrap());
}

fn rendezvous() {
    let (sender, receiver) = mpsc::sync_channel(0);
    let other = spawn(move || sender.send(7).unwrap());
    assert_eq!(receiver.recv(), Ok(7));
    other.join().unwrap();
}

fn main() {
    for case in [condition, timed_condition, read_write_lock, once, parking, barrier, rendezvous] {
        if unsafe { __VERIFIER_nondet_bool() } {
            return case();
        }
    }
}
