//! What is particular to Rust: the run of rustc, the entry, and the names of symbols.

mod barrier;
mod bookkeeping;
mod channels;
mod compile;
mod entry;
mod glances;
mod guards;
mod omitted;
mod rewrite;
mod summaries;
mod tests;
mod treatment;

pub use compile::{compile, read_module, rule};
pub use entry::calls_thread_body;
pub use omitted::replacement;
pub use summaries::summary;
pub use tests::{Test, tests};
pub use treatment::treatment;

/// The path that a symbol stands for, without its hash. `None` if it is not one of Rust's.
pub fn demangle(symbol: &str) -> Option<String> {
    rustc_demangle::try_demangle(symbol).ok().map(|name| format!("{name:#}"))
}

/// Whether a symbol is one of the statics that `std` keeps for itself.
pub fn is_library_state(symbol: &str) -> bool {
    demangle(symbol).is_some_and(|path| path.trim_start_matches('<').starts_with("std::"))
}

/// Whether a source file belongs to the standard library, or to a crate that it is built from.
pub fn is_library_file(file: &str) -> bool {
    file.starts_with("/rustc/")
        || file.starts_with("/rust/deps/")
        || file.contains("lib/rustlib/src/rust/library/")
}
