// check => data-race "race_through_a_raw_pointer.rs:15" "race_through_a_raw_pointer.rs:17"
use std::thread;

struct Shared(*mut u32);
unsafe impl Send for Shared {}

fn main() {
    let mut total = 0;
    let pointer = &raw mut total;
    let shared = Shared(pointer);
    thread::scope(|scope| {
        scope.spawn(move || {
            // The whole struct moves in, not only its field.
            let shared = shared;
            unsafe { *shared.0 = 1 };
        });
        unsafe { *pointer = 2 };
    });
}
