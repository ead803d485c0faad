//! Quoting a line of a model in a message.

use std::ops::Range;

/// How many characters of a long line are shown on each side of the start of the mark.
const CONTEXT: usize = 100;

/// Two lines: the line of `text` in which `marked` starts, and carets under what it marks there.
pub(crate) fn underlined(text: &str, marked: Range<usize>) -> String {
    let line_start = text[..marked.start].rfind('\n').map_or(0, |newline| newline + 1);
    let before = text[line_start..marked.start].trim_start();
    let indent = before.chars().count();
    let before = before.chars().skip(indent.saturating_sub(CONTEXT));
    let after = text[marked.start..].lines().next().unwrap_or_default().trim_end();
    // One column for each character keeps the carets in place, and escapes off the terminal.
    let line: String = before
        .chain(after.chars().take(CONTEXT))
        .map(|character| if character.is_control() { ' ' } else { character })
        .collect();
    let width = after[..marked.len().min(after.len())].chars().count().clamp(1, CONTEXT);
    format!("    {line}\n    {}{}", " ".repeat(indent.min(CONTEXT)), "^".repeat(width))
}
