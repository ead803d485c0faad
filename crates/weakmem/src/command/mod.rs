//! What the binaries `weakmem` and `cargo-weakmem` share. It is no part of the library's interface.

pub mod batch;
pub mod console;
pub mod engine;
pub mod files;
pub mod long_run;
pub mod manual;
pub mod options;
pub mod plan;
pub mod reports;
pub mod supervise;
pub mod watch;
pub mod weakening;

/// What a command prints on standard output, and how it exits.
pub type Answer = Result<(String, console::Status), crate::Diagnostic>;
