//! The switches of a program. A checkpoint holds them, so a new one needs a default.

use crate::{Residue, Reversal, SharedCode, Vocabulary, library};
use graph::Address;
use serde::{Deserialize, Serialize};
use source::Site;
use std::collections::BTreeSet;

/// What changes the meaning of a program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Options {
    /// A weak compare-and-swap never fails spuriously.
    pub strong_cas: bool,
    /// Each time a loop is entered, it runs at most so many iterations.
    pub unroll: Option<u32>,
    /// Allocations of these sizes may get the address of a freed block of the same size.
    pub reuse: BTreeSet<u64>,
    /// Locking one of these mutexes and unlocking it again is an effect, since a `trylock` sees it.
    pub observed_locks: BTreeSet<Address>,
    /// Each thread goes on after the first failed iteration that would stop it at one of these.
    pub kept_loops: BTreeSet<Site>,
    /// The locks of Rust's `std` and back-off objects run as they are written.
    pub no_summaries: bool,
    /// A back-off object gives up when its count says so, and not by a choice.
    pub counts_tries: bool,
    /// If there is a set, an iteration that takes its changes back is a wait, and the other threads
    /// may see these changes at any time. An error may then be one that the program does not have.
    pub reversals: Option<BTreeSet<Reversal>>,
    /// An iteration is a wait though it sets hazard pointers. See [`Program::overlooked_hazards`](crate::Program::overlooked_hazards).
    pub overlooks_hazards: bool,
    /// The default bound on a loop is much lower, so that one which may be endless shows early.
    pub is_impatient: bool,
    /// No time passes before the first reading of the clock in a loop, or after a wake.
    pub meets_deadlines: bool,
    /// What waits leave behind, of which this search takes account.
    #[serde(default)]
    pub residues: BTreeSet<Residue>,
    /// A C++ thread gets a copy of its function and arguments, so that equal ones give equal entries.
    /// Errors of memory and refusals may then be false: see [`Program::has_packed`](crate::Program::has_packed).
    pub packs_arguments: bool,
    /// No loop is taken for a wait or a retry. For testing those rules, with `unroll`.
    pub literal_loops: bool,
    /// The threads are run [stepwise](crate::Stepwise).
    pub stepwise: bool,
    /// The engine is that of `prove`. It has `__VERIFIER_spawn_many`, and refuses the fixed answers
    /// of the clock and of `rand`.
    pub proves: bool,
    /// The engine is told what each access and action [depends](crate::Memory::depends) on.
    pub tracks_dependencies: bool,
    /// Which primitives the model gives a meaning to.
    pub vocabulary: Vocabulary,
    /// `int __weakmem_token(void)` gives the calling thread its [token](crate::names::token).
    pub tokens: bool,
    /// The program is a Rust test target, and this is the number of the test to run.
    pub test: Option<usize>,
    /// That test has `#[should_panic]`, so a thread that dies of a panic is no error by itself.
    pub expects_panic: bool,
    /// Where to keep the optimised code for other tests of the same program.
    #[serde(skip)]
    pub shared_code: Option<SharedCode>,
    /// What its `#[should_panic]` asks for, if it has one.
    #[serde(skip)]
    pub panic_rule: library::PanicRule,
    /// The calls to make, if the program is the client of a library.
    pub script: library::Script,
}
