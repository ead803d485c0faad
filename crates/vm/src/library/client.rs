//! What the generated client of a library needs. One such program stands for every client: it reads
//! its calls from a [`Script`], so all share their optimised code.

use super::Body::Rust;
use super::Table;
use crate::machine::{Flow, Machine};
use crate::{Action, Exit};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub(super) const TABLE: Table = &[
    (Script::WORD, Rust(word)),
    (Script::LEAVE, Rust(|m| Err(m.stop(Action::Exit(Exit::Thread(0)))))),
    (Script::UNCAUGHT, Rust(super::unwind::check_returned)),
    (Script::THREAD_STATE, Rust(note_thread_state)),
];

/// Words for a program to read, and what it has told of itself. Clones share that.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Script {
    words: Arc<[u64]>,
    #[serde(skip)]
    has_thread_state: Arc<AtomicBool>,
}

impl Script {
    /// The function that gives the word at an index, or 0 past the end.
    pub const WORD: &str = "__weakmem_script_word";
    /// The function that ends the main thread alone, and runs no destructor.
    pub const LEAVE: &str = "__weakmem_script_leave";
    /// The function that fails if an exception is in flight.
    pub const UNCAUGHT: &str = "__weakmem_script_uncaught";
    /// The function by which a thread tells that it uses state of its own.
    pub const THREAD_STATE: &str = "__weakmem_script_thread_state";

    /// A script of these words.
    pub fn new(words: Vec<u64>) -> Self {
        Self { words: words.into(), has_thread_state: Arc::default() }
    }

    /// Whether a thread other than the main one has called [`Self::THREAD_STATE`].
    pub fn has_thread_state(&self) -> bool {
        self.has_thread_state.load(Relaxed)
    }

    pub(crate) fn note_thread_state(&self) {
        self.has_thread_state.store(true, Relaxed);
    }
}

impl PartialEq for Script {
    fn eq(&self, other: &Self) -> bool {
        self.words == other.words
    }
}

impl Eq for Script {}

fn word(m: &mut Machine) -> Flow<u128> {
    let index = m.word(0)? as usize;
    Ok(m.program.options().script.words.get(index).map_or(0, |word| (*word).into()))
}

fn note_thread_state(m: &mut Machine) -> Flow<u128> {
    if m.id != graph::ThreadId::MAIN {
        m.program.options().script.note_thread_state();
    }
    Ok(0)
}
