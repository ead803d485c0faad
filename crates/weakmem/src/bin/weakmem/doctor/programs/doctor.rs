use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

fn main() {
    let count = AtomicU32::new(0);
    std::thread::scope(|scope| {
        scope.spawn(|| count.fetch_add(1, Relaxed));
        count.fetch_add(1, Relaxed);
    });
    assert_eq!(count.into_inner(), 2);
}
