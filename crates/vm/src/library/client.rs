//! What the generated client of a library needs. One such program stands for every client: it reads
//! its calls from a [`Script`], so all share their optimised code.

use super::Body::Rust;
use super::Table;
use crate::machine::{Flow, Machine};
use crate::{Action, Exit};
use graph::{ErrorKind, ThreadId};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

pub(super) const TABLE: Table = &[
    (Script::WORD, Rust(word)),
    (Script::ENTER, Rust(enter)),
    (Script::LEAVE, Rust(leave)),
    (Script::UNCAUGHT, Rust(super::unwind::check_returned)),
    (Script::THREAD_STATE, Rust(note_thread_state)),
];

/// What a library does, by which it matters which thread makes a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Habit {
    /// A thread other than the main one uses state of its own, or asks which it is.
    ThreadState = 1,
    /// The main thread does.
    MainState = 2,
    /// It sets hazard pointers, which guard less once a retire happens before them.
    Hazards = 4,
}

/// Words for a program to read, and what it has told of itself. Clones share that.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Script {
    words: Arc<[u64]>,
    /// The sum of its [`Habit`]s.
    #[serde(skip)]
    habits: Arc<AtomicU8>,
}

impl Script {
    /// The function that gives the word at an index, or 0 past the end.
    pub const WORD: &str = "__weakmem_script_word";
    /// The function by which a thread tells that it makes calls, and so must not exit in one.
    pub const ENTER: &str = "__weakmem_script_enter";
    /// The message if it does.
    pub const ENDS_THREAD: &str = "the library ends the thread that has called it";
    /// The function that ends the main thread alone, and runs no destructor.
    pub const LEAVE: &str = "__weakmem_script_leave";
    /// The function that fails if an exception is in flight.
    pub const UNCAUGHT: &str = "__weakmem_script_uncaught";
    /// The function by which a thread tells that it uses state of its own.
    pub const THREAD_STATE: &str = "__weakmem_script_thread_state";

    /// A script of these words.
    pub fn new(words: Vec<u64>) -> Self {
        Self { words: words.into(), habits: Arc::default() }
    }

    /// Whether the program has shown this habit.
    pub fn has(&self, habit: Habit) -> bool {
        self.habits() & habit as u8 != 0
    }

    pub(crate) fn habits(&self) -> u8 {
        self.habits.load(Relaxed)
    }

    pub(crate) fn add_habits(&self, habits: u8) {
        self.habits.fetch_or(habits, Relaxed);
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
    m.note_thread_state();
    Ok(0)
}

fn enter(m: &mut Machine) -> Flow<u128> {
    m.private_mut().makes_calls = true;
    Ok(0)
}

fn leave(m: &mut Machine) -> Flow<u128> {
    m.note_kept_locks();
    Err(m.stop(Action::Exit(Exit::Thread(0))))
}

impl Machine<'_> {
    /// Whether the program is the client of a library.
    pub(super) fn has_script(&self) -> bool {
        !self.program.options().script.words.is_empty()
    }

    pub(super) fn note_habit(&self, habit: Habit) {
        if self.has_script() {
            self.program.options().script.add_habits(habit as u8);
        }
    }

    /// The thread does something by which a call could tell it from another, or what it did before.
    pub(super) fn note_thread_state(&self) {
        let is_main = self.id == ThreadId::MAIN;
        self.note_habit(if is_main { Habit::MainState } else { Habit::ThreadState });
    }

    /// The thread is done. A lock that it still holds would treat a further call of its own unlike others.
    pub(super) fn note_kept_locks(&self) {
        if !self.private.held.is_empty() {
            self.note_thread_state();
            self.note_habit(Habit::ThreadState);
        }
    }

    /// Fails if the thread is one of a client's.
    pub(super) fn check_may_exit(&self) -> Flow {
        if self.private.makes_calls || self.id == ThreadId::MAIN && self.has_script() {
            return Err(self.fault(ErrorKind::Trap, Script::ENDS_THREAD, None));
        }
        Ok(())
    }
}
