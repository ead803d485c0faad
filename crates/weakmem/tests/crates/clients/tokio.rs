// tokio@1.55.1+sync => ok
//! Three threads at each of tokio's primitives, with no runtime. They share plain data, so a lack of
//! order is a race, and a wake that is lost is a livelock.
use std::cell::{Cell, UnsafeCell};
use std::future::{poll_fn, Future};
use std::pin::pin;
use std::ptr::null;
use std::sync::atomic::{AtomicBool, Ordering::*};
use std::task::{Context, Poll, RawWaker, RawWakerVTable, Waker};
use std::thread;
use tokio::sync::{mpsc, oneshot, watch, Mutex, Notify, Semaphore};

/// A waker points to a flag that is never freed, so its clones need no count.
static WAKING: RawWakerVTable =
    RawWakerVTable::new(|flag| RawWaker::new(flag, &WAKING), wake, wake, |_| {});

thread_local! {
    /// The flag of the future that this thread polls, until that future wakes itself.
    static POLLED: Cell<*const ()> = const { Cell::new(null()) };
}

/// A future that wakes itself is polled again with no change that others could see, which is a wait.
unsafe fn wake(flag: *const ()) {
    if POLLED.get() == flag {
        POLLED.set(null());
    } else {
        (*flag.cast::<AtomicBool>()).swap(true, Release);
    }
}

fn block_on<T>(future: impl Future<Output = T>) -> T {
    let woken: &AtomicBool = Box::leak(Box::default());
    let waker = unsafe { Waker::new(std::ptr::from_ref(woken).cast(), &WAKING) };
    let mut future = pin!(future);
    loop {
        POLLED.set(waker.data());
        if let Poll::Ready(result) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
            return result;
        }
        while !POLLED.get().is_null() && !woken.swap(false, Acquire) {}
    }
}

/// Runs three functions side by side, the last in this thread.
fn together(first: impl FnOnce() + Send, second: impl FnOnce() + Send, third: impl FnOnce()) {
    thread::scope(|scope| {
        scope.spawn(first);
        scope.spawn(second);
        third();
    });
}

#[derive(Default)]
struct Plain(UnsafeCell<u32>);

unsafe impl Sync for Plain {}

impl Plain {
    fn add(&self) {
        unsafe { *self.0.get() += 1 }
    }

    fn get(&self) -> u32 {
        unsafe { *self.0.get() }
    }
}

#[test]
fn a_mutex_loses_no_increment() {
    let count = Mutex::new(0);
    let add = || *block_on(count.lock()) += 1;
    together(add, add, add);

    assert_eq!(count.into_inner(), 3);
}

#[test]
fn a_semaphore_hands_two_permits_to_one_waiter() {
    let (semaphore, data) = (Semaphore::new(0), <[Plain; 2]>::default());
    let give = |datum: &Plain| {
        datum.add();
        semaphore.add_permits(1);
    };
    together(
        || give(&data[0]),
        || give(&data[1]),
        || {
            block_on(semaphore.acquire_many(2)).unwrap().forget();
            assert_eq!(data[0].get() + data[1].get(), 2);
        },
    );
}

#[test]
fn a_notification_is_passed_from_one_waiter_to_the_next() {
    let (notify, count) = (Notify::new(), Plain::default());
    let pass = || {
        count.add();
        notify.notify_one();
    };
    let relay = |polls: usize| {
        // A poll that no wake has asked for takes a path without the lock.
        let mut notified = pin!(notify.notified());
        block_on(poll_fn(|context| {
            let is_ready = (0..polls).any(|_| notified.as_mut().poll(context).is_ready());
            if is_ready {
                Poll::Ready(())
            } else {
                Poll::Pending
            }
        }));
        pass();
    };
    together(|| relay(1), || relay(2), pass);

    assert_eq!(count.get(), 3);
}

#[test]
fn a_channel_takes_letters_from_two_senders() {
    let (sender, mut receiver) = mpsc::unbounded_channel();
    let put = |number| sender.send(Box::new(number)).unwrap();
    let mut take = || *block_on(receiver.recv()).unwrap();
    together(|| put(1), || put(2), || assert_eq!(take() + take(), 3));
}

#[test]
fn a_letter_passes_through_two_oneshots() {
    let ((first, from_first), (second, from_second)) = (oneshot::channel(), oneshot::channel());
    together(
        || first.send(Box::new(7)).unwrap(),
        || second.send(block_on(from_first).unwrap()).unwrap(),
        || assert_eq!(*block_on(from_second).unwrap(), 7),
    );
}

#[test]
fn two_watchers_see_a_change() {
    let ((sender, mut first), datum) = (watch::channel(0), Plain::default());
    let mut second = first.clone();
    let look = |receiver: &mut watch::Receiver<u32>| {
        block_on(receiver.changed()).unwrap();
        assert_eq!((datum.get(), *receiver.borrow()), (1, 7));
    };
    together(
        || look(&mut first),
        || look(&mut second),
        || {
            datum.add();
            sender.send(7).unwrap();
        },
    );
}
