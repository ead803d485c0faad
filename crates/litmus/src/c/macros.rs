//! Macro files (`.def`), which define the functions that a test in C may call.

use source::Diagnostic;

/// The definitions of a macro file.
#[derive(Debug, Default)]
pub struct Macros {}

impl Macros {
    /// Reads a macro file. `file` is for messages.
    pub fn parse(file: &str, text: &str) -> Result<Macros, Diagnostic> {
        let _ = (file, text);
        Ok(Macros {})
    }
}
