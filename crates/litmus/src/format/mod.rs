//! The parts of a litmus file that all dialects share, read as herd7 reads them.

mod condition;
mod hash;
mod init;
mod location;
mod proposition;
mod sections;
pub(crate) mod table;
mod tokens;
mod variants;

pub(crate) use condition::{Atom, Question};
pub(crate) use init::{Initial, Shape, Type};
pub(crate) use location::{Constant, Location, Place};
pub(crate) use proposition::Proposition;
pub(crate) use sections::{Info, Section, Sections};
pub(crate) use tokens::{Cursor, Token, TokenKind};
pub(crate) use variants::refusal;
pub use variants::variant_refusal;

use source::Diagnostic;

const MOST_THREADS: usize = 1024;

/// Refuses a thread with a number past the limit.
pub(crate) fn admit_thread(number: usize) -> Result<(), String> {
    if number >= MOST_THREADS {
        return Err(format!("a test has at most {MOST_THREADS} threads"));
    }
    Ok(())
}

/// All of a test but its code.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub file: String,
    /// The `Key=value` lines before the initial state.
    pub info: Vec<Info>,
    /// No location is here twice.
    pub init: Vec<Initial>,
    pub question: Question,
}

impl Frame {
    pub fn parse(sections: &Sections) -> Result<Frame, Diagnostic> {
        let tokens = sections.init.tokens()?;
        let init = Initial::parse_all(&mut sections.init.cursor(&tokens))?;
        Frame::with_init(sections, init)
    }

    /// For a dialect that reads its initial state itself.
    pub fn with_init(sections: &Sections, init: Vec<Initial>) -> Result<Frame, Diagnostic> {
        let tokens = sections.condition.tokens()?;
        let question = Question::parse(&mut sections.condition.cursor(&tokens))?;
        Ok(Frame { file: sections.file.into(), info: sections.info.clone(), init, question })
    }

    /// Calls `change` on each value other than an array, with its line.
    pub fn change_values<E>(
        &mut self,
        mut change: impl FnMut(&mut Constant, u32) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut each = |value: &mut Constant, line| {
            value.scalars_mut().iter_mut().try_for_each(|scalar| change(scalar, line))
        };
        self.init.iter_mut().try_for_each(|item| each(&mut item.value, item.line))?;
        let Question { filter, proposition, .. } = &mut self.question;
        filter.iter_mut().chain([proposition]).try_for_each(|part| {
            part.change_atoms(&mut |atom| match atom {
                Atom::Is(place, value) => each(value, place.line),
                _ => Ok(()),
            })
        })
    }

    pub fn error(&self, line: u32, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at(&self.file, line, message)
    }
}
