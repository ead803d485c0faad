//! From what a dialect says about its instructions to the paths of its threads.
//!
//! A dialect runs a thread in plain sequential code on a [`Thread`]. Where the thread can go two
//! ways it asks which, and [`Builder::thread`] runs it again from the start for each other answer.
//! The events, and the sets and relations that a model gets without defining them, are herd7's.

mod access;
pub(crate) mod assembly;
mod builder;
mod choices;
mod dependencies;
mod event;
mod exclusive;
mod export;
mod finish;
mod initial;
mod layout;
mod listing;
mod mistakes;
pub(crate) mod mnemonic;
mod observe;
mod quoting;
mod terms;
mod thread;
mod values;
mod vocabulary;

pub(crate) use builder::{Builder, CodeLabel, Setup};
pub(crate) use event::{Data, Events, Link, Role, Tag};
pub(crate) use exclusive::StoreConditional;
pub(crate) use mistakes::words;
pub(crate) use observe::NamedRegister;
pub(crate) use thread::Thread;

use crate::Size;

/// How often a backward jump is taken if nobody says.
pub(crate) const DEFAULT_UNROLL: u32 = 2;

/// A register of a thread, numbered by its dialect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Register(pub u16);

/// What dialects differ in, apart from their instructions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Machine {
    /// The size of registers and pointers: `Word` or `Quad`. Values of 32 bits are sign-extended.
    pub word: Size,
    pub big_endian: bool,
    /// The names of the dialect's own sets of events.
    pub sets: &'static [&'static str],
    /// Whether `po` relates events of one instruction, where `iico` does.
    pub po_within_instructions: bool,
    /// Whether `addr`, `data` and `ctrl` follow `iico_ctrl` as well as `iico_data`.
    pub dependencies_follow_control: bool,
    /// Whether `rmw` can relate atomic events of two instructions.
    pub rmw_across_instructions: bool,
    /// Whether accesses of two sizes to one place are an error without `-variant mixed`.
    pub checks_sizes: bool,
}

impl Machine {
    /// What most assembly dialects have.
    pub const USUAL: Machine = Machine {
        word: Size::Quad,
        big_endian: false,
        sets: &[],
        po_within_instructions: false,
        dependencies_follow_control: false,
        rmw_across_instructions: true,
        checks_sizes: false,
    };
}
