//! A design's statements, and the files that it includes. docs/uspec.md has the language.

mod expand;
mod predicates;
mod terms;

use crate::Shape;
use crate::formula::Formula;
use crate::tokens::{Class, Cursor, Parsed, Token, add_tokens};
use expand::{Expander, Macro};
use indexmap::{IndexMap, IndexSet};
use source::{Diagnostic, FileKind, Includes, Location};
use std::collections::BTreeMap;
use std::path::Path;

/// The most files that a design is read from.
const MOST_FILES: usize = 64;

/// Gives the text of a file.
pub type Files<'f> = &'f dyn Fn(FileKind, &Path) -> Result<String, Diagnostic>;

/// The number in a `StageName`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Stage(pub u16);

/// A relation that a design asks about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RelationId(usize);

/// A microarchitecture.
#[derive(Debug)]
pub struct Design {
    /// The file, as messages name it.
    pub file: String,
    /// The first name of each stage.
    pub stages: BTreeMap<Stage, String>,
    /// In the order of the text.
    pub axioms: Vec<Axiom>,
    /// Those that the axioms ask about.
    pub(crate) relations: IndexSet<String>,
    pub(crate) flags: IndexSet<String>,
}

/// What every execution satisfies, on each core.
#[derive(Debug)]
pub struct Axiom {
    /// Two may have the same.
    pub name: String,
    /// Where it starts.
    pub location: Location,
    /// What it says.
    pub formula: Formula,
    /// Whether it has `c`.
    names_core: bool,
}

impl Axiom {
    /// The values of `c` for which it says different things.
    pub fn cores(&self, shape: &Shape) -> std::ops::Range<u32> {
        0..if self.names_core { shape.cores() } else { 1 }
    }
}

struct File {
    name: String,
    tokens: Vec<Token>,
}

/// The statements of all files.
#[derive(Default)]
struct Statements<'t> {
    stages: IndexMap<&'t str, Stage>,
    macros: IndexMap<&'t str, Macro<'t>>,
    /// By name: those of the last file that has it.
    axioms: IndexMap<&'t str, Vec<Cursor<'t>>>,
}

impl Design {
    /// Reads a design, and what it includes.
    ///
    /// # Errors
    /// A file cannot be read, a statement is wrong, or a name is unknown.
    pub fn read(path: &Path, read: Files) -> Result<Design, Diagnostic> {
        let (text, mut includes) =
            (read(FileKind::Uarch, path)?, Includes::new(FileKind::Uarch, MOST_FILES));
        includes.add(&path.to_string_lossy(), &text)?;
        let mut gathering = Gathering { read, includes, tokens: 0, files: Vec::new() };
        gathering.add(path, &text)?;
        let (files, mut statements) = (gathering.files, Statements::default());
        for File { name, tokens } in &files {
            split(name, tokens)?.into_iter().try_for_each(|it| statements.add(it))?;
        }
        let file = path.to_string_lossy().into_owned();
        let mut expander = Expander::new(&statements.stages, &statements.macros, &files);
        let mut axioms = Vec::new();
        for (&name, bodies) in &statements.axioms {
            for &body in bodies {
                let (formula, names_core) = expander.axiom(body)?;
                let location = Location { file: body.file.into(), line: body.line, function: None };
                axioms.push(Axiom { name: name.into(), location, formula, names_core });
            }
        }
        let [relations, flags] = expander.finish()?;
        if axioms.is_empty() {
            return Err(Diagnostic::at(file, 0, "the design has no Axiom"));
        }
        let stages = statements.stages.iter().rev().map(|(&name, &stage)| (stage, name.into()));
        Ok(Design { file, stages: stages.collect(), axioms, relations, flags })
    }

    /// The stage with this name.
    pub fn stage(&self, name: &str) -> Option<Stage> {
        self.stages.iter().find(|it| it.1 == name).map(|it| *it.0)
    }

    /// The name of a relation.
    pub fn relation(&self, id: RelationId) -> &str {
        &self.relations[id.0]
    }

    /// Whether some axiom asks about a relation.
    pub fn asks_about(&self, relation: &str) -> bool {
        self.relations.contains(relation)
    }
}

/// The files of a design, while they are read.
struct Gathering<'f> {
    read: Files<'f>,
    includes: Includes,
    /// How many the files have together.
    tokens: usize,
    files: Vec<File>,
}

impl Gathering<'_> {
    /// Adds a file after those that it includes.
    fn add(&mut self, path: &Path, text: &str) -> Parsed<()> {
        let (name, mut tokens) = (path.to_string_lossy().into_owned(), Vec::new());

        (1..).zip(text.lines()).try_for_each(|line| add_tokens(&name, line, &mut tokens))?;
        self.tokens += tokens.len();
        source::check_tokens(self.tokens).map_err(|it| Diagnostic::at(&name, 0, it))?;
        for mut statement in split(&name, &tokens)? {
            if statement.eat("Include") {
                let other =
                    path.with_file_name(statement.take(Class::Quoted, "a file, in quotes")?);
                statement.end("`.`")?;
                let text = (self.read)(FileKind::Uarch, &other)
                    .or_else(|it| statement.error(it.to_string()))?;
                let counted = self.includes.add(&name, &text);
                counted.or_else(|it| statement.error(it.message + "; does one include itself?"))?;
                self.add(&other, &text)?;
            }
        }
        self.files.push(File { name, tokens });
        Ok(())
    }
}

/// The statements, each without its full stop.
fn split<'t>(file: &'t str, tokens: &'t [Token]) -> Parsed<Vec<Cursor<'t>>> {
    let is_stop = |it: &Token| it.class == Class::Sign && *it.text == *".";
    let statement = |all: &'t [Token]| match all.split_last() {
        Some((last, rest)) if is_stop(last) => Ok(Cursor { file, rest, line: all[0].line }),
        _ => Cursor::new(file, all).error("this statement does not end with `.`"),
    };
    tokens.split_inclusive(is_stop).map(statement).collect()
}

impl<'t> Statements<'t> {
    fn add(&mut self, mut statement: Cursor<'t>) -> Parsed<()> {
        if statement.eat("StageName") {
            let stage = Stage(statement.number("the number of a stage")?);
            let name = statement.take(Class::Quoted, "a name, in quotes")?;
            if self.stages.insert(name, stage).is_some_and(|it| it != stage) {
                return statement.error(format!("the stage `{name}` has another number already"));
            }
            statement.end("`.`")
        } else if statement.eat("DefineMacro") {
            let (name, mut parameters) =
                (statement.take(Class::Quoted, "a name, in quotes")?, Vec::new());
            while !statement.eat(":") {
                parameters.push(statement.take(Class::Word, "a parameter or `:`")?);
            }
            self.macros.insert(name, Macro { parameters, body: statement });
            Ok(())
        } else if statement.eat("Axiom") {
            let bodies =
                self.axioms.entry(statement.take(Class::Quoted, "a name, in quotes")?).or_default();
            statement.expect(":")?;
            if bodies.first().is_some_and(|it| !std::ptr::eq(it.file, statement.file)) {
                bodies.clear();
            }
            bodies.push(statement);
            Ok(())
        } else if statement.eat("Include") {
            Ok(())
        } else {
            statement.unexpected("StageName, DefineMacro, Axiom or Include")
        }
    }
}
