//! The bug of docs/tutorial.md in Rust: the receiver may see the flag, and still miss the message.

use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Default)]
pub struct Mailbox {
    message: UnsafeCell<u32>,
    ready: AtomicBool,
}

// SAFETY: `ready` is meant to order the one write of `message` before each read.
unsafe impl Sync for Mailbox {}

impl Mailbox {
    /// # Safety
    /// It may be called only once.
    pub unsafe fn send(&self, message: u32) {
        *self.message.get() = message;
        self.ready.store(true, Ordering::Relaxed);
    }

    pub fn receive(&self) -> Option<u32> {
        self.ready.load(Ordering::Acquire).then(|| unsafe { *self.message.get() })
    }
}

#[test]
fn starts_empty() {
    assert_eq!(Mailbox::default().receive(), None);
}

#[test]
fn the_message_arrives_whole() {
    let mailbox = Mailbox::default();
    std::thread::scope(|scope| {
        scope.spawn(|| unsafe { mailbox.send(42) });
        assert!(matches!(mailbox.receive(), None | Some(42)));
    });
}
