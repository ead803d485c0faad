//! Looking up the name of an instruction, and saying why one is refused.

use crate::format::Cursor;
use source::Diagnostic;

/// Kinds of instructions that are refused, each with its mnemonics in lower case. A mnemonic that
/// ends in `*` stands for all that start so.
pub(crate) type Refused = [(&'static str, &'static [&'static str])];

/// The row of a table that has this name.
pub(crate) fn row<T: Copy>(table: &[(&'static str, T)], name: &str) -> Option<T> {
    table.iter().find(|row| row.0 == name).map(|row| row.1)
}

/// The error for a mnemonic that a dialect does not know.
pub(crate) fn unknown(
    cell: &Cursor,
    mnemonic: &str,
    language: &str,
    refused: &Refused,
) -> Diagnostic {
    let name = mnemonic.to_ascii_lowercase();
    let fits = |pattern: &&str| match pattern.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name == *pattern,
    };
    cell.error(match refused.iter().find(|kind| kind.1.iter().any(fits)) {
        Some((kind, _)) => format!("`{mnemonic}` is not supported ({kind})"),
        None => format!("unknown {language} instruction `{mnemonic}`"),
    })
}
