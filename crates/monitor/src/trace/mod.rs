//! Traces in Axe's format, with byte masks and repeated values.

mod line;
mod read;

pub use read::Reader;

use rustc_hash::FxHashMap;
use source::Diagnostic;
use std::fmt;

/// The bytes of a value that an access has: bit `i` is for the byte with weight 256^`i`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mask(pub u8);

impl Mask {
    /// The whole value.
    pub const ALL: Mask = Mask(u8::MAX);

    /// Those bytes of a value, in their places.
    pub fn of(self, value: u64) -> u64 {
        if self == Mask::ALL {
            return value;
        }
        let byte = |place: usize| if self.0 >> place & 1 == 1 { u8::MAX } else { 0 };
        value & u64::from_le_bytes(std::array::from_fn(byte))
    }

    pub(crate) fn meets(self, other: Mask) -> bool {
        self.0 & other.0 != 0
    }
}

/// What an operation does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// `M[a] == read`
    Load,
    /// `M[a] := written`
    Store,
    /// `{ M[a] == read; M[a] := written }`
    Update,
    /// `sync`
    Sync,
    /// `final M[a] == read`, which belongs to no thread.
    Final,
}

/// One line of a trace. A field that its action lacks is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    /// Its line in the file.
    pub line: u32,
    /// Who does it.
    pub thread: u32,
    /// What it does.
    pub action: Action,
    /// Where.
    pub address: u64,
    /// To which bytes there.
    pub mask: Mask,
    /// The value that it gets, in those bytes.
    pub read: u64,
    /// The value that it leaves.
    pub written: u64,
    /// When it is issued: the latest such time that its thread has given so far, or 0.
    pub begin: u64,
    /// When its response comes, or [`Operation::NEVER`].
    pub end: u64,
}

impl Operation {
    /// The end of an operation for which none is given.
    pub const NEVER: u64 = u64::MAX;

    /// Whether it gets a value.
    pub fn reads(&self) -> bool {
        matches!(self.action, Action::Load | Action::Update | Action::Final)
    }

    /// Whether it leaves one.
    pub fn writes(&self) -> bool {
        matches!(self.action, Action::Store | Action::Update)
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Operation { thread, address, .. } = self;
        let value = |it| if self.mask == Mask::ALL { format!("{it}") } else { format!("{it:#x}") };
        let load = format!("M[{address}] == {}", value(self.read));
        let store = format!("M[{address}] := {}", value(self.written));
        match self.action {
            Action::Load => write!(f, "{thread}: {load}")?,
            Action::Store => write!(f, "{thread}: {store}")?,
            Action::Update => write!(f, "{thread}: {{ {load}; {store} }}")?,
            Action::Sync => return write!(f, "{thread}: sync"),
            Action::Final => write!(f, "final {load}")?,
        }
        if self.mask != Mask::ALL {
            write!(f, " mask {:#04x}", self.mask.0)?;
        }
        match (self.begin, self.end) {
            (0, Self::NEVER) => Ok(()),
            (0, end) => write!(f, " @ :{end}"),
            (begin, Self::NEVER) => write!(f, " @ {begin}:"),
            (begin, end) => write!(f, " @ {begin}:{end}"),
        }
    }
}

/// What the threads of one run did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    /// How messages name its file.
    pub file: String,
    /// Those of one thread are in program order.
    pub operations: Vec<Operation>,
}

impl Trace {
    /// The first trace of a text, or else an empty one.
    pub fn parse(file: &str, text: &str) -> Result<Trace, Diagnostic> {
        Ok(Reader::new(file, text.as_bytes()).next().transpose()?.unwrap_or_default())
    }

    /// Whether something may depend on one of its operations.
    pub fn has_responses(&self) -> bool {
        self.operations.iter().any(|it| it.end != Operation::NEVER)
    }

    /// An access that overlaps an earlier one in part.
    pub fn mixed_access(&self) -> Option<&Operation> {
        let mut masks = FxHashMap::<u64, Vec<Mask>>::default();
        self.operations.iter().filter(|it| it.action != Action::Sync).find(|it| {
            let known = masks.entry(it.address).or_default();
            !known.contains(&it.mask) && {
                let is_mixed = known.iter().any(|other| other.meets(it.mask));
                known.push(it.mask);
                is_mixed
            }
        })
    }

    /// Drops all times.
    pub fn forget_times(&mut self) {
        self.operations.iter_mut().for_each(|it| (it.begin, it.end) = (0, Operation::NEVER));
    }

    pub(crate) fn refusal(&self, operation: &Operation, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at(&self.file, operation.line, message)
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.operations.iter().try_for_each(|it| writeln!(f, "{it}"))
    }
}
