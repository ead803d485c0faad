//! The source that pictures point into, kept with them so that they outlast its next edit.

use crate::picture::Picture;
use crate::text::clipped;
use crate::words::harmless;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// How many lines are kept on each side of one that is named.
const CONTEXT: u32 = 150;
/// The same in a file that only folded events name, such as one of a library.
const FOLDED_CONTEXT: u32 = 12;

/// Parts of one file.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Source {
    pub file: String,
    excerpts: Vec<Excerpt>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct Excerpt {
    /// Counted from 1.
    first: u32,
    lines: Vec<String>,
}

impl Source {
    pub fn line(&self, number: u32) -> Option<&str> {
        let line = self
            .excerpts
            .iter()
            .find_map(|it| it.lines.get(number.checked_sub(it.first)? as usize));
        line.map(String::as_str)
    }

    fn read(
        file: &str,
        text: impl Iterator<Item = String>,
        named: &BTreeSet<u32>,
        context: u32,
    ) -> Source {
        let end = named.last().map_or(0, |it| it.saturating_add(context));
        let mut excerpts = Vec::<Excerpt>::new();
        for (number, line) in (1..=end).zip(text) {
            if named
                .range(number.saturating_sub(context)..=number.saturating_add(context))
                .next()
                .is_none()
            {
                continue;
            }
            let line = harmless(&clipped(&line));
            match excerpts.last_mut().filter(|it| it.first + it.lines.len() as u32 == number) {
                Some(excerpt) => excerpt.lines.push(line),
                None => excerpts.push(Excerpt { first: number, lines: vec![line] }),
            }
        }
        Source { file: file.to_owned(), excerpts }
    }
}

/// Those that can be read.
pub fn of(pictures: &[Picture]) -> Vec<Source> {
    let mut named = BTreeMap::<&str, BTreeSet<u32>>::new();
    for place in pictures.iter().flat_map(Picture::places) {
        named.entry(&place.file).or_default().insert(place.line);
    }
    let steps = pictures.iter().flat_map(|it| &it.nodes).map(|it| &it.place);
    let blamed = pictures.iter().flat_map(|it| &it.blamed).map(|it| &it.place);
    let chief = BTreeSet::from_iter(steps.chain(blamed).flatten().map(|it| it.file.as_str()));
    let listings = BTreeMap::from_iter(
        pictures.iter().flat_map(|it| &it.listings).map(|it| (&*it.title, &it.text)),
    );
    let source = |(file, lines): (&str, BTreeSet<u32>)| {
        let context = if chief.contains(file) { CONTEXT } else { FOLDED_CONTEXT };
        if let Some(text) = listings.get(file) {
            return Some(Source::read(
                file,
                text.lines().map(|it| it.trim_end().to_owned()),
                &lines,
                context,
            ));
        }
        Some(Source::read(file, source::quotable_lines(file.as_ref())?, &lines, context))
    };
    named.into_iter().filter_map(source).collect()
}
