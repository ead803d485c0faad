//! An instruction as text, with holes for what a harness chooses.

use super::RegisterId;
use crate::{Size, VariableId};

/// One instruction of a test. It may take several of the machine's, with `;` between them.
#[derive(Clone, Debug)]
pub struct Instruction {
    /// The line of the test.
    pub line: u32,
    /// Its text, in order.
    pub pieces: Vec<Piece>,
}

/// A part of an instruction's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    /// Mnemonics, numbers and punctuation. It holds no name that the user chose.
    Text(String),
    /// A register.
    Register(RegisterId, Width),
    /// In x86, the memory of a variable.
    Variable(VariableId),
    /// In 32-bit x86, the memory that a register points to.
    Indirect(RegisterId),
    /// The goal of a jump: a place in the thread's instructions, or their length.
    Target(usize),
}

/// The bits of a register that an instruction names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// The lowest.
    Low(Size),
    /// Bits 8 to 15.
    HighByte,
}

/// Cuts a text at the words that `register` knows. A `target` takes the place of the last operand.
pub(crate) fn spelled(
    text: &str,
    target: Option<usize>,
    register: impl Fn(&str) -> Option<Piece>,
) -> Vec<Piece> {
    let last_operand = text.rfind([' ', ',']).filter(|_| target.is_some());
    let text = last_operand.map_or(text, |at| &text[..=at]);
    let is_gap = |c: char| !c.is_ascii_alphanumeric();
    let mut pieces = Vec::new();
    for part in text.split_inclusive(is_gap) {
        let word = part.trim_end_matches(is_gap);
        match register(word) {
            Some(piece) => pieces.extend([piece, Piece::Text(part[word.len()..].into())]),
            None => pieces.push(Piece::Text(part.into())),
        }
    }
    pieces.extend(target.map(Piece::Target));
    pieces
}
