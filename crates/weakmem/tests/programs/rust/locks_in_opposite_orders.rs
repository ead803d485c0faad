// check => deadlock "locks_in_opposite_orders.rs:10"
use std::sync::Mutex;
use std::thread;

static A: Mutex<()> = Mutex::new(());
static B: Mutex<()> = Mutex::new(());

fn lock_both(first: &Mutex<()>, second: &Mutex<()>) {
    let _first = first.lock().unwrap();
    let _second = second.lock().unwrap();
}

fn main() {
    let other = thread::spawn(|| lock_both(&A, &B));
    lock_both(&B, &A);
    other.join().unwrap();
}
