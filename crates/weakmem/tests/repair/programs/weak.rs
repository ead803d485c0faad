//! Three data are published with orders that are too weak.
mod slots;

use std::sync::atomic::{AtomicU32, Ordering};

const ON_READ: Ordering = Ordering::Relaxed;

static SLOT: slots::Slot = slots::Slot::new();
static FLAGS: [AtomicU32; 4] = [const { AtomicU32::new(0) }; 4];
static DATA: [AtomicU32; 2] = [const { AtomicU32::new(0) }; 2];

fn main() {
    let writer = std::thread::spawn(|| {
        DATA[0].store(1, Ordering::Relaxed);
        SLOT.fill(Ordering::Relaxed);
        DATA[1].store(1, Ordering::Relaxed);
        FLAGS[0].store(1, Ordering::Relaxed);
        FLAGS[1].store(1, Ordering::Relaxed);
        FLAGS[2].fetch_add(1, Ordering::Relaxed);
    });
    if SLOT.is_full() {
        assert_eq!(DATA[0].load(Ordering::Relaxed), 1);
    }
    if unsafe { FLAGS.get_unchecked(..).iter().any(|flag| flag.load(ON_READ) == 1) } == true {
        assert_eq!(DATA[1].load(Ordering::Relaxed), 1);
    }
    writer.join().unwrap();
}
