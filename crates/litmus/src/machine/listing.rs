//! Reading the code of an assembly dialect: labels, symbolic registers and the text for the hash.

use super::Register;
use super::assembly::Dialect;
use crate::Size;
use crate::format::table::{Column, Item};
use crate::format::{Constant, Cursor, Frame, Location, Token, TokenKind};
use source::Diagnostic;
use std::collections::{BTreeMap, BTreeSet};

/// A place in the code, which may be the end of a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Target {
    pub thread: usize,
    /// How many instructions of the thread come before it.
    pub index: i64,
    /// The place in [`Names::labels`] of the label by which it is known.
    pub(super) label: Option<usize>,
}

impl Target {
    /// So many instructions further on.
    pub fn moved(self, instructions: i64) -> Target {
        Target { index: self.index.saturating_add(instructions), label: None, ..self }
    }
}

/// The labels and variables of the code.
#[derive(Debug)]
pub(crate) struct Names {
    /// Sorted by name. No two threads share a name.
    pub(super) labels: Vec<(String, Target)>,
    /// By thread and index: the first of those labels that is there.
    places: BTreeMap<(usize, i64), Target>,
    /// The labels that can be in a register, and so be the goal of an indirect jump.
    pub(super) exported: BTreeSet<usize>,
    pub(super) variables: Vec<String>,
    pub(super) sizes: Vec<Size>,
    /// The instructions that herd7, and so this crate, reads otherwise than their manual.
    pub quirks: Vec<Diagnostic>,
    /// The instruction that is being read.
    here: Target,
}

impl Names {
    pub(super) fn new(frame: &Frame, columns: &[Column]) -> Result<Names, Diagnostic> {
        let here = Target { thread: 0, index: 0, label: None };
        let mut labels = BTreeMap::new();
        for (thread, column) in columns.iter().enumerate() {
            let mut next = Target { thread, ..here };
            for item in &column.items {
                match item {
                    Item::Instruction(_) => next.index += 1,
                    Item::Label(Token { text, line, .. }) => {
                        if labels.insert(*text, next).is_some() {
                            return Err(
                                frame.error(*line, format!("the label `{text}` is defined twice"))
                            );
                        }
                    }
                }
            }
        }
        let numbered = labels.into_iter().enumerate();
        let labels =
            numbered.map(|(place, (name, at))| (name.into(), Target { label: Some(place), ..at }));
        let (exported, variables, sizes) = Default::default();
        let labels: Vec<(String, Target)> = labels.collect();
        let places = labels.iter().rev().map(|&(_, it)| ((it.thread, it.index), it)).collect();
        let mut names =
            Names { labels, places, exported, variables, sizes, quirks: Vec::new(), here };
        for value in frame.init.iter().flat_map(|item| item.value.scalars()) {
            if let Constant::Label(_, name) = value {
                names.exported.extend(names.find(name));
            }
        }
        Ok(names)
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.labels.binary_search_by(|label| label.0.as_str().cmp(name)).ok()
    }

    /// How the hash spells a label.
    pub fn hashed(&self, name: &str) -> String {
        format!("L{:02}", self.labels.partition_point(|label| label.0.as_str() < name))
    }

    /// Whether the initial state, or an instruction that was read, puts a label in a register.
    pub fn exports_labels(&self) -> bool {
        !self.exported.is_empty()
    }

    /// The instruction that is being read.
    pub fn here(&self) -> Target {
        self.here
    }

    /// The instruction after it, by its first label if it has one.
    pub fn next(&self) -> Target {
        self.labelled(self.here.moved(1))
    }

    pub(super) fn labelled(&self, target: Target) -> Target {
        *self.places.get(&(target.thread, target.index)).unwrap_or(&target)
    }

    /// Takes a label of this thread. Also gives its spelling for the hash.
    pub fn label(&self, cursor: &mut Cursor) -> Result<(Target, String), Diagnostic> {
        let name = cursor.word("a label")?;
        match self.find(name).map(|place| (self.labels[place].1, self.hashed(name))) {
            Some(found) if found.0.thread == self.here.thread => Ok(found),
            Some(_) => Err(cursor.error(format!("the label `{name}` is in another thread"))),
            None => Err(cursor.error(format!("the label `{name}` is not defined"))),
        }
    }

    /// Says that an instruction puts this place in a register. Gives it by its label, if it has one.
    pub fn export(&mut self, target: Target) -> Target {
        let target = if target.label.is_some() { target } else { self.labelled(target) };
        self.exported.extend(target.label);
        target
    }

    /// Says that an instruction names this variable.
    pub fn variable(&mut self, name: &str) {
        self.variables.push(name.into());
    }

    /// Says that an instruction accesses memory with this size.
    pub fn access(&mut self, size: Size) {
        self.sizes.push(size);
    }
}

/// The code of one thread.
#[derive(Debug)]
pub(super) struct Listing<I> {
    /// Each with its line.
    pub instructions: Vec<(I, u32)>,
    /// The register that was chosen for each `%name`.
    pub symbolic: BTreeMap<String, Register>,
    /// The sets that `P0:a,b` puts all its events in.
    pub sets: Vec<String>,
}

impl<I> Listing<I> {
    /// The text of an instruction in the hash, with the register that was chosen for each `%name`.
    pub fn with_chosen_registers<D: Dialect>(&self, hashed: &str) -> String {
        let is_gap = |c: char| !c.is_ascii_alphanumeric() && !"%_".contains(c);
        let respell = |part: &str| {
            let word = part.trim_end_matches(is_gap);
            let (prefix, name) = word.split_once('%')?;
            Some(D::spell_symbolic(*self.symbolic.get(name)?, prefix, name).0 + &part[word.len()..])
        };
        hashed.split_inclusive(is_gap).map(|it| respell(it).unwrap_or_else(|| it.into())).collect()
    }
}

/// Reads a thread, and gives its lines for the hash.
pub(super) fn read<D: Dialect>(
    frame: &Frame,
    thread: usize,
    column: &Column,
    names: &mut Names,
) -> Result<(Listing<D::Instruction>, Vec<String>), Diagnostic> {
    let symbolic = allocate::<D>(frame, thread, column)?;
    let (mut instructions, mut lines) = (Vec::new(), Vec::new());
    for item in &column.items {
        match *item {
            Item::Label(token) => lines.push(names.hashed(token.text) + ":"),
            Item::Instruction(cursor) => {
                names.here = Target { thread, index: instructions.len() as i64, label: None };
                let (instruction, text) = match symbolic.is_empty() {
                    true => parse::<D>(cursor, names)?,
                    false => parse_symbolic::<D>(frame, cursor, &symbolic, names)?,
                };
                instructions.push((instruction, cursor.line()));
                lines.push(text);
            }
        }
    }
    Ok((Listing { instructions, symbolic, sets: heading_sets(column.heading)? }, lines))
}

type Parsed<D> = Result<(<D as Dialect>::Instruction, String), Diagnostic>;

pub(super) fn parse<D: Dialect>(mut cursor: Cursor, names: &mut Names) -> Parsed<D> {
    let parsed = D::parse(&mut cursor, names)?;
    cursor.end().map(|()| parsed)
}

fn heading_sets(mut heading: Cursor) -> Result<Vec<String>, Diagnostic> {
    let mut sets = Vec::new();
    while heading.eat(if sets.is_empty() { ":" } else { "," }) && !heading.is_empty() {
        sets.push(heading.word("the name of a set")?.into());
    }
    heading.end().map(|()| sets)
}

/// What stands before and after the `%` of a symbolic register.
fn as_symbolic<'a, D: Dialect>(token: &Token<'a>) -> Option<(&'a str, &'a str)> {
    let parts = token.text.split_once('%');
    parts.filter(|_| token.kind == TokenKind::Word && D::register_in_code(token.text).is_none())
}

/// Gives the symbolic registers, by rising name, the first registers that the thread has free.
fn allocate<D: Dialect>(
    frame: &Frame,
    thread: usize,
    column: &Column,
) -> Result<BTreeMap<String, Register>, Diagnostic> {
    let tokens = column.items.iter().flat_map(|item| match item {
        Item::Instruction(cursor) => cursor.rest(),
        Item::Label(_) => &[],
    });
    let wanted: BTreeSet<_> = tokens.clone().filter_map(as_symbolic::<D>).map(|it| it.1).collect();
    if wanted.is_empty() {
        return Ok(BTreeMap::new());
    }
    let mut used: BTreeSet<_> =
        tokens.filter_map(|token| D::register_in_code(token.text)).collect();
    let observed = frame.question.observed().into_iter().map(|place| &place.location);
    for location in frame.init.iter().map(|item| &item.location).chain(observed) {
        match location {
            Location::Register(owner, name) if *owner == thread => used.extend(D::register(name)),
            _ => {}
        }
    }
    let free = D::SYMBOLIC.map(Register).filter(|register| !used.contains(register));
    let chosen: BTreeMap<_, _> = wanted.iter().map(|name| name.to_string()).zip(free).collect();
    if chosen.len() < wanted.len() {
        return Err(column
            .heading
            .error(format!("P{thread} has too few free registers for its `%` names")));
    }
    Ok(chosen)
}

/// Shows the dialect the chosen registers, and puts their names back in the text for the hash.
fn parse_symbolic<D: Dialect>(
    frame: &Frame,
    cursor: Cursor,
    chosen: &BTreeMap<String, Register>,
    names: &mut Names,
) -> Parsed<D> {
    let spell = |token| {
        let (prefix, name) = as_symbolic::<D>(token)?;
        Some(D::spell_symbolic(chosen[name], prefix, name))
    };
    let spellings: Vec<_> = cursor.rest().iter().map(spell).collect();
    let tokens = cursor.rest().iter().zip(&spellings).map(|(token, spelling)| Token {
        text: spelling.as_ref().map_or(token.text, |spelling| &spelling.0),
        ..*token
    });
    let tokens: Vec<_> = tokens.collect();
    let (instruction, text) = parse::<D>(Cursor::new(&frame.file, &tokens, cursor.line()), names)?;
    let is_gap = |c: char| !c.is_ascii_alphanumeric() && c != '%';
    let mut restored = String::new();
    for part in text.split_inclusive(is_gap) {
        let word = part.trim_end_matches(is_gap);
        // Arm's `MOVW` is hashed with no space before its register.
        let before =
            |register| word.strip_suffix(register).filter(|it| it.chars().all(char::is_uppercase));
        let symbolic = spellings.iter().flatten().find_map(|it| Some((before(&it.0)?, &*it.1)));
        let (before, name) = symbolic.unwrap_or((word, ""));
        restored.extend([before, name, &part[word.len()..]]);
    }
    Ok((instruction, restored))
}
