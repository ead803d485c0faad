//! A lock whose orders are all too strong.
#![deny(warnings)]
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, fence};

static LOCKED: AtomicBool = AtomicBool::new(false);
static COUNT: AtomicU32 = AtomicU32::new(0);

fn add() {
    while LOCKED.compare_exchange(false, true, SeqCst, SeqCst).is_err() {}
    fence(SeqCst);
    COUNT.store(COUNT.load(SeqCst) + 1, SeqCst);
    LOCKED.store(false, SeqCst);
}

fn main() {
    let other = std::thread::spawn(add);
    add();
    other.join().unwrap();
    assert_eq!(COUNT.load(SeqCst), 2);
}
