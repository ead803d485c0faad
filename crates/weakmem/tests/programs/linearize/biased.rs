// The thread that has called `init` never sees a store.
// linearize --spec register --ops 2 => not-linearizable
use std::cell::Cell;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

static WORD: AtomicI32 = AtomicI32::new(0);
thread_local!(static IS_OWNER: Cell<bool> = const { Cell::new(false) });

fn init() {
    IS_OWNER.set(true);
}

fn store(value: i32) {
    WORD.store(value, SeqCst);
}

fn load() -> i32 {
    if IS_OWNER.get() { 0 } else { WORD.load(SeqCst) }
}
