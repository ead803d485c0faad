//! The guards that every parser shares: on nesting, and on the number of tokens.

use std::fmt;

/// The most tokens of one text. They and their tree take many times the room of their letters.
pub const MOST_TOKENS: usize = 1 << 22;

/// Refuses a text of which so many tokens have been read.
///
/// # Errors
/// They are more than [`MOST_TOKENS`].
#[inline]
pub fn check_tokens(count: usize) -> Result<(), String> {
    if count > MOST_TOKENS {
        return Err(format!("the text has more than {MOST_TOKENS} tokens"));
    }
    Ok(())
}

/// Something is nested past this limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooDeep(pub u32);

impl fmt::Display for TooDeep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "this is nested more than {} deep", self.0)
    }
}

/// How deep a reader is. It bounds the height of the tree that is read, so that whoever walks or
/// drops that may recurse.
#[derive(Clone, Copy, Debug)]
pub struct Nesting {
    most: u32,
    /// How many nodes enclose the one that is being read.
    depth: u32,
    /// The greatest depth of a node in the innermost [chain](Recursive::chain).
    deepest: u32,
}

impl Nesting {
    /// Outside everything, with room for so many levels.
    pub const fn new(most: u32) -> Self {
        Self { most, depth: 0, deepest: 0 }
    }

    /// One level further down, for a reader that passes its depth along.
    ///
    /// # Errors
    /// That is too deep.
    #[inline]
    pub fn inside(self) -> Result<Self, TooDeep> {
        let depth = self.depth + 1;
        if depth > self.most {
            return Err(TooDeep(self.most));
        }
        Ok(Self { depth, deepest: self.deepest.max(depth), ..self })
    }
}

/// A reader that keeps its depth in a field. Each of its recursions goes through [`Self::nested`].
pub trait Recursive: Sized {
    /// Its refusals.
    type Error;

    /// That field.
    fn nesting(&mut self) -> &mut Nesting;

    /// The refusal, at the place that is being read.
    fn too_deep(&self, limit: TooDeep) -> Self::Error;

    /// Reads something one level further down.
    ///
    /// # Errors
    /// That is too deep, or `read` fails.
    #[inline]
    fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, Self::Error>,
    ) -> Result<T, Self::Error> {
        *self.nesting() = self.nesting().inside().map_err(|it| self.too_deep(it))?;
        let result = read(self);
        self.nesting().depth -= 1;
        result
    }

    /// Reads an operand and the postfix or left-associative operators after it. Each of those pushes
    /// all before it down with no recursion, and must call [`Self::lengthen`].
    ///
    /// # Errors
    /// Those of `read`.
    #[inline]
    fn chain<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, Self::Error>,
    ) -> Result<T, Self::Error> {
        let nesting = self.nesting();
        let outside = std::mem::replace(&mut nesting.deepest, nesting.depth);
        let result = read(self);
        let nesting = self.nesting();
        nesting.deepest = nesting.deepest.max(outside);
        result
    }

    /// Puts a node above all that the innermost chain has so far.
    ///
    /// # Errors
    /// Its lowest node is then too deep.
    #[inline]
    fn lengthen(&mut self) -> Result<(), Self::Error> {
        let nesting = self.nesting();
        nesting.deepest += 1;
        let Nesting { most, deepest, .. } = *nesting;
        if deepest > most { Err(self.too_deep(TooDeep(most))) } else { Ok(()) }
    }
}
