// parking_lot@0.13.0 => ok
use parking_lot::{Condvar, Mutex, RwLock};
use std::thread;

#[test]
fn a_mutex_loses_no_increment() {
    static COUNT: Mutex<u32> = Mutex::new(0);
    let other = thread::spawn(|| *COUNT.lock() += 1);
    *COUNT.lock() += 1;
    other.join().unwrap();

    assert_eq!(*COUNT.lock(), 2);
}

#[test]
fn a_reader_sees_a_whole_write() {
    static PAIR: RwLock<(u32, u32)> = RwLock::new((0, 0));
    let writer = thread::spawn(|| *PAIR.write() = (1, 1));
    let (left, right) = *PAIR.read();
    writer.join().unwrap();

    assert_eq!(left, right);
}

#[test]
#[ignore = "too many executions"]
fn a_condvar_loses_no_notification() {
    static VALUE: Mutex<Option<u32>> = Mutex::new(None);
    static FILLED: Condvar = Condvar::new();
    let other = thread::spawn(|| {
        *VALUE.lock() = Some(7);
        FILLED.notify_one();
    });

    let mut value = VALUE.lock();
    while value.is_none() {
        FILLED.wait(&mut value);
    }
    assert_eq!(*value, Some(7));

    drop(value);
    other.join().unwrap();
}

#[test]
#[ignore = "too many executions"]
fn three_threads_lose_no_increment() {
    static COUNT: Mutex<u32> = Mutex::new(0);
    // This parks, and so makes the table of parked threads, for which the three would else race.
    let guard = COUNT.lock();
    assert!(COUNT.try_lock_for(std::time::Duration::ZERO).is_none());
    drop(guard);
    let others = [(); 2].map(|()| thread::spawn(|| *COUNT.lock() += 1));
    *COUNT.lock() += 1;
    others.into_iter().for_each(|other| other.join().unwrap());

    assert_eq!(*COUNT.lock(), 3);
}
