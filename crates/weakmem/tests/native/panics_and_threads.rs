use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, OnceLock};
use std::thread;

struct Loud(&'static str);

impl Drop for Loud {
    fn drop(&mut self) {
        println!("drop {}, panicking: {}", self.0, thread::panicking());
    }
}

thread_local!(static LOCAL: Loud = Loud("thread-local"));

fn message(result: thread::Result<impl Sized>) -> String {
    let Err(payload) = result else { return "no panic".into() };
    let literal = payload.downcast_ref::<&str>().map(|text| text.to_string());
    literal.or(payload.downcast_ref::<String>().cloned()).unwrap_or("another payload".into())
}

fn main() {
    // Standard error is not compared.
    panic::set_hook(Box::new(|info| println!("line {}", info.location().unwrap().line())));
    let nested = || {
        let _outer = Loud("outer");
        let inner = panic::catch_unwind(|| {
            let _inner = Loud("inner");
            panic!("number {}", std::hint::black_box(7));
        });
        panic::resume_unwind(inner.unwrap_err());
    };
    println!("{}", message(panic::catch_unwind(nested)));
    let (list, cell) = (vec![1u8, 255], RefCell::new(0));
    println!("{}", message(panic::catch_unwind(|| list[list.len()])));
    println!("{}", message(panic::catch_unwind(|| list[0] + list[1])));
    println!("{}", message(panic::catch_unwind(|| panic::panic_any(5))));
    let twice = AssertUnwindSafe(|| drop((cell.borrow(), cell.borrow_mut())));
    println!("{}", message(panic::catch_unwind(twice)));

    static LOCK: Mutex<u32> = Mutex::new(0);
    static NAME: OnceLock<String> = OnceLock::new();
    let worker = thread::Builder::new().name("worker".into()).spawn(|| {
        LOCAL.with(|_| NAME.get_or_init(|| thread::current().name().unwrap().into()));
        let _guard = LOCK.lock();
        panic!("in a thread");
    });
    println!("{}", message(worker.unwrap().join()));
    println!("{} {:?} {:?}", LOCK.is_poisoned(), NAME.get(), thread::current().name());
    println!("{}", std::env::args().count());
}
