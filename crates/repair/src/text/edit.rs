//! Edits of a text. Those of expressions that hold each other nest as the expressions do.

use super::File;
use std::cmp::Reverse;
use std::ops::Range;

/// The order of edits that start at the same byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// After an expression of this length.
    Closing(usize),
    Opening(Reverse<usize>),
    Replacing,
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub bytes: Range<usize>,
    pub text: String,
    rank: Rank,
}

impl Edit {
    pub fn replace(bytes: Range<usize>, text: impl Into<String>) -> Edit {
        Edit { bytes, text: text.into(), rank: Rank::Replacing }
    }

    pub fn before(what: &Range<usize>, text: impl Into<String>) -> Edit {
        Edit {
            rank: Rank::Opening(Reverse(what.len())),
            ..Edit::replace(what.start..what.start, text)
        }
    }

    pub fn after(what: &Range<usize>, text: impl Into<String>) -> Edit {
        Edit { rank: Rank::Closing(what.len()), ..Edit::replace(what.end..what.end, text) }
    }

    /// Before all that starts at an offset.
    pub fn outside(offset: usize, text: impl Into<String>) -> Edit {
        Edit::before(&(offset..usize::MAX), text)
    }
}

/// The edited text, and where in it each edit starts. One within what another replaces is dropped.
pub fn apply(text: &[u8], edits: &[Edit]) -> (Vec<u8>, Vec<usize>) {
    let mut order = Vec::from_iter(0..edits.len());
    order.sort_by_key(|&it| (edits[it].bytes.start, edits[it].rank));
    let (mut edited, mut starts, mut done) = (Vec::new(), vec![0; edits.len()], 0);
    for index in order {
        let Edit { bytes, text: new, .. } = &edits[index];
        edited.extend(&text[done..bytes.start.max(done)]);
        starts[index] = edited.len();
        if bytes.start >= done {
            edited.extend(new.as_bytes());
            done = bytes.end;
        }
    }
    edited.extend(&text[done..]);
    (edited, starts)
}

/// Gives orders to a call that has none.
pub fn pass_orders(
    call: &Range<usize>,
    name_end: Option<usize>,
    has_arguments: bool,
    orders: &str,
) -> Vec<Edit> {
    let comma = if has_arguments { ", " } else { "" };
    let suffix = name_end.map(|end| Edit::after(&(call.start..end), "_explicit"));
    let orders = Edit::replace(call.end - 1..call.end, format!("{comma}{orders})"));
    suffix.into_iter().chain([orders]).collect()
}

/// Removes a statement, with its line if that holds nothing else.
pub fn removal(file: &File, statement: &Range<usize>) -> Edit {
    let line = file.line_start(statement.start)..file.line_end(statement.end);
    let is_blank = |bytes: Range<usize>| file.text[bytes].trim_ascii().is_empty();
    if is_blank(line.start..statement.start) && is_blank(statement.end..line.end) {
        return Edit::replace(line, "");
    }
    let spaces = file.text[statement.end..].iter().take_while(|&&it| it == b' ').count();
    Edit::replace(statement.start..statement.end + spaces, "")
}
