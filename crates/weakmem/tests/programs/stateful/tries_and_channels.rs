// check --model tso -- --cfg tries => assertion
// check --engine stateful -- --cfg tries => assertion
// check --engine stateful => deadlock
use std::sync::atomic::{AtomicBool, Ordering::*};

/// A try that only looks at the lock is no fence.
#[cfg(tries)]
fn main() {
    static LOCK: std::sync::RwLock<()> = std::sync::RwLock::new(());
    static FLAGS: [AtomicBool; 2] = [const { AtomicBool::new(false) }; 2];
    let _held = LOCK.write();
    let other = std::thread::spawn(|| {
        FLAGS[0].store(true, Relaxed);
        assert!(LOCK.try_read().is_err() && LOCK.try_write().is_err());
        FLAGS[1].load(Relaxed)
    });
    FLAGS[1].store(true, SeqCst);
    assert!(FLAGS[0].load(SeqCst) | other.join().unwrap());
}

#[cfg(not(tries))]
fn main() {
    let (sender, receiver) = std::sync::mpsc::sync_channel(1);
    let kept = sender.clone();
    std::thread::spawn(move || sender.send(AtomicBool::new(true)));
    assert!(receiver.recv().unwrap().load(Relaxed));
    drop((receiver.recv(), kept));
}
