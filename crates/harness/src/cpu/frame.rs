//! The words through which a thread gets its registers and addresses, and gives its registers back.

use litmus::VariableId;
use litmus::executable::{Executable, Probe, RegisterId};
use std::collections::BTreeSet;

/// `WM_FRAME_OWN`: the words before these are the runtime's.
const OWN: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Word {
    Register(RegisterId),
    /// The machine's address of a variable.
    Address(VariableId),
}

/// The thread's own words, sorted.
pub struct Frame(pub Vec<Word>);

impl Frame {
    /// With the words that the code uses, and the registers that are set or observed.
    pub fn new(test: &Executable, thread: usize, used: impl Iterator<Item = Word>) -> Frame {
        let observed = test.probes.iter().filter_map(|(_, probe)| match *probe {
            Probe::Register(owner, register) if owner == thread => Some(Word::Register(register)),
            _ => None,
        });
        let set = test.registers[thread].keys().map(|&it| Word::Register(it));
        Frame(BTreeSet::from_iter(used.chain(set).chain(observed)).into_iter().collect())
    }

    /// The place of a word among the thread's own.
    pub fn rank(&self, word: Word) -> usize {
        self.0.partition_point(|&other| other < word)
    }

    /// Its place in the whole frame.
    pub fn place(&self, word: Word) -> usize {
        OWN + self.rank(word)
    }

    pub fn registers(&self) -> impl Iterator<Item = RegisterId> {
        self.0.iter().filter_map(|word| match word {
            Word::Register(register) => Some(*register),
            Word::Address(_) => None,
        })
    }
}
