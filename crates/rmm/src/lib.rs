//! RMM, the language of Memorax, with `process(*)` for any number of copies.
//!
//! `lexer` and `macros` make tokens, `parser` makes `syntax` of them, and `control` makes a graph for
//! each process, whose edges `effects` runs. [`Program`] is those graphs as a [`finite::Program`].
//! `rewrite` gives the text with some writes locked. Depends on `finite` and `source`.

mod control;
mod effects;
mod lexer;
mod macros;
mod parser;
mod program;
mod rewrite;
mod scope;
mod syntax;

pub use program::{Program, Write};

use source::{MOST_TOKENS, Nesting};

/// The most registers times tokens, over all processes. Each statement knows which registers are live.
const MOST_LIVENESS: usize = 1 << 26;

/// The most processes.
const MOST_PROCESSES: usize = 1 << 10;

/// The most values that a variable takes, and that a register may start with.
const MOST_VALUES: usize = 1 << 12;

/// How deep statements, brackets and calls of macros nest.
const OUTSIDE: Nesting = Nesting::new(256);

/// Why a text is refused, and at which line.
#[derive(Debug)]
struct Error(u32, String);

type Result<T> = std::result::Result<T, Error>;
