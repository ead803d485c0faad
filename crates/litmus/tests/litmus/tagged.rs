//! Tests that come with a bell file or a macro file.

use graph::{Declarations, Instructions};
use source::Diagnostic;
use std::collections::BTreeSet;
use weakmem_litmus::{Event, EventIndex, Macros, Path, Program, Settings, Test};

#[derive(Clone, Copy, Default)]
pub struct Setup<'a> {
    pub bell: Option<&'a Declarations>,
    pub macros: Option<&'a str>,
    pub variants: &'a str,
    pub unroll: Option<u32>,
}

pub fn words<T: FromIterator<String>>(text: &str) -> T {
    text.split_whitespace().map(String::from).collect()
}

/// `instructions KIND[{tags}]`
pub fn allowing(kind: &str, tags: &str) -> Instructions {
    Instructions { kind: kind.into(), positions: vec![words(tags)], default: false }
}

impl Setup<'_> {
    pub fn build(&self, text: &str) -> Result<Program, Diagnostic> {
        let macros = self.macros.map(|text| Macros::parse("m.def", text)).transpose()?;
        Test::parse("t.litmus", text)?.program(&Settings {
            unroll: self.unroll,
            variants: &words(self.variants),
            registers: false,
            bell: self.bell,
            names: &words("rmw addr data ctrl"),
            hexadecimal: false,
            macros: macros.as_ref(),
        })
    }

    pub fn error(&self, text: &str) -> String {
        self.build(text).expect_err(text).to_string()
    }
}

/// The texts of a path's events.
pub fn events(path: &Path) -> String {
    path.events.iter().map(|event| &*event.text).collect::<Vec<_>>().join(" ")
}

/// The pairs of a relation, with each event as its place in the path.
pub fn pairs(program: &Program, path: &Path, relation: &str) -> String {
    let pairs = path.pairs.iter().filter(|pair| program.relations[pair.0.0 as usize] == relation);
    let show = |(EventIndex(from), EventIndex(to))| format!("{from}>{to}");
    let pairs: BTreeSet<_> = pairs.map(|pair| (pair.1, pair.2)).collect();
    pairs.into_iter().map(show).collect::<Vec<_>>().join(" ")
}

/// The places of the events of a path that are in a set.
pub fn members(program: &Program, path: &Path, set: &str) -> Vec<usize> {
    let label = program.sets.iter().position(|name| name == set).expect("the set is declared");
    let is_in = |event: &Event| event.sets.iter().any(|it| usize::from(it.0) == label);
    (0..path.events.len()).filter(|&place| is_in(&path.events[place])).collect()
}
