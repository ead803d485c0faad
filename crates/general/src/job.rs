//! What a search is given, and the ways in which it stops early.

use crate::layout::{Growth, Layout};
use explore::journal::Shift;
use explore::{Monitor, Settings};
use graph::{Cut, ErrorKind, Origin, Problem};
use model::{Analysed, Assumptions};
use source::Diagnostic;
use vm::Program;

/// What all workers of one search know.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub model: &'a Analysed,
    pub program: &'a Program,
    pub layout: &'a Layout,
    pub settings: &'a Settings<'a>,
    pub monitor: &'a Monitor,
    /// How many moves a worker may make.
    pub budget: u64,
    /// A grace period of RCU may never end.
    pub graces_stall: bool,
    /// When the workers pause.
    pub shift: Option<&'a dyn Shift>,
}

impl Job<'_> {
    #[inline]
    pub fn assumes(&self) -> &Assumptions {
        &self.model.assumptions
    }
}

/// What ends a search, if the graph in which it happens is one that the model allows.
#[derive(Clone, Debug)]
pub enum Failure {
    /// The events that the problem names are those of the trace, so they mean something only in a
    /// world that keeps one.
    Error(ErrorKind, Problem),
    Unsupported(Origin, String),
    Cut(Cut),
}

/// Why a search stops before its end.
#[derive(Debug)]
pub enum Halt {
    Failure(Failure),
    Outgrown(Growth),
    /// The model cannot be run.
    Model(Diagnostic),
    /// By the monitor, by the budget, or because an earlier part of the search has halted.
    Stopped,
    /// The shift is over. No move is under way, so the search can go on from here.
    Paused,
}

pub type Flow<T = ()> = Result<T, Box<Halt>>;

impl From<Failure> for Box<Halt> {
    fn from(failure: Failure) -> Self {
        Box::new(Halt::Failure(failure))
    }
}

impl From<Growth> for Box<Halt> {
    fn from(growth: Growth) -> Self {
        Box::new(Halt::Outgrown(growth))
    }
}

impl From<Diagnostic> for Box<Halt> {
    fn from(error: Diagnostic) -> Self {
        Box::new(Halt::Model(error))
    }
}
