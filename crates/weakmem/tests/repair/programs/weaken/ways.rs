// Each way to give an order in Rust. After `// =` stands the same line with its order written out.
use std::sync::atomic::{fence, AtomicU32, Ordering, Ordering::*};
use std::sync::{Arc, Mutex};

static FLAG: [Shim; 3] = [const { Shim(AtomicU32::new(0)) }; 3];
static mut DATUM: [u32; 3] = [0; 3];

struct Shim(AtomicU32);

impl Shim {
    fn get(&self, order: Ordering) -> bool {
        self.0.load(order) != 0
    }

    #[inline(always)]
    fn put(&self, order: Ordering) {
        self.0.store(1, order)
    }
}

#[inline(always)]
fn write_barrier() {
    fence(Release)
}

fn main() {
    let count = Arc::new(Mutex::new(0));
    let copy = count.clone();
    let other = std::thread::spawn(move || unsafe {
        DATUM[0] = 1;
        FLAG[0].put(Release);
        DATUM[1] = 1;
        write_barrier(); // = fence(Release);
        FLAG[1].put(Relaxed);
        DATUM[2] = 1;
        FLAG[2].put(SeqCst);
        write_barrier(); // = fence(Release);
        *copy.lock().unwrap() += 1;
    });
    let read = |index: usize| assert!(unsafe { DATUM[index] } == 1);
    if FLAG[0].get(Acquire) {
        read(0);
    }
    if FLAG[1].0.compare_exchange(0, 2, AcqRel, Acquire).is_err() {
        read(1);
    }
    if FLAG[2].0.fetch_update(Release, Acquire, |it| (it == 0).then_some(2)).is_err() {
        read(2);
    }
    *count.lock().unwrap() += 1;
    other.join().unwrap();
}
