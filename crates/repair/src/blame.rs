//! Compiles the copy with markers, and leaves out those that the compiler refuses.
//!
//! A message names lines, and a line may have several markers. So they go in stages, the least
//! certain first. If a line is named again, those that went for it at an earlier stage come back, once.

use crate::probe::number;
use crate::sources::Sources;
use crate::text::{self, Form, Place};
use llvm::Mapped;
use source::Diagnostic;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// How often the copy is compiled at most.
const ATTEMPTS: usize = 16;

/// A line of the user's that a message names.
struct Mention {
    file: usize,
    line: u32,
    is_note: bool,
}

fn mention(text: &str, sources: &Sources) -> Option<Mention> {
    let text = text.trim_start().trim_start_matches("--> ").trim_start_matches("::: ");
    let (path, line, rest) = text.match_indices(':').find_map(|(at, _)| {
        let (line, rest) = text[at + 1..].split_once(':')?;
        Some((Path::new(&text[..at]), line.parse().ok()?, rest))
    })?;
    // A path that is not UTF-8 is not shown as it is.
    let is_shown_so = |it: &text::File| {
        [&it.path, &it.canonical].iter().any(|it| Path::new(&*it.to_string_lossy()) == path)
    };
    let file = sources.find(path).or_else(|| sources.files.iter().position(is_shown_so))?;
    Some(Mention { file, line, is_note: rest.contains(" note: ") })
}

/// For each stage, the places that a compiler's messages speak against.
fn suspects(
    message: &str,
    sources: &Sources,
    places: &[Place],
    kept: &BTreeSet<usize>,
) -> [Vec<usize>; 4] {
    let mentions = Vec::from_iter(message.lines().filter_map(|it| mention(it, sources)));
    let lines = |Place { file, bytes, form }: &Place| {
        let ends = match form {
            Form::Gap(gap) => [gap.offset(bytes); 2],
            _ => [bytes.start, bytes.end],
        };
        ends.map(|it| sources.files[*file].line(it))
    };
    let lines = Vec::from_iter(places.iter().map(lines));
    let named = |is_guess: bool, by_notes: bool| {
        let is_named = |&index: &usize| {
            let (place, [first, last]) = (&places[index], lines[index]);
            let mut own =
                mentions.iter().filter(|it| it.file == place.file && (by_notes || !it.is_note));
            is_guess == matches!(place.form, Form::Gap(_) | Form::Operator(_))
                && own.any(|it| (first..=last).contains(&it.line))
        };
        Vec::from_iter((0..places.len()).filter(is_named))
    };
    // A gap may be noticed only at the next token, as one before an `else` is.
    let gap_before = |mention: &Mention| {
        let gaps = kept.iter().copied().filter(|&it| matches!(places[it].form, Form::Gap(_)));
        gaps.filter(|&it| places[it].file == mention.file && lines[it][0] < mention.line)
            .max_by_key(|&it| lines[it][0])
    };
    let earlier = mentions.iter().filter(|it| !it.is_note).filter_map(gap_before).collect();
    [named(true, true), named(false, false), named(false, true), earlier]
}

pub fn compile(sources: &Sources, places: &[Place]) -> Result<Mapped, Diagnostic> {
    let (mut kept, mut attempts) = (BTreeSet::from_iter(0..places.len()), 0);
    // How often each has been left out.
    let mut strikes: BTreeMap<usize, u32> = BTreeMap::new();
    loop {
        let texts = sources.files.iter().enumerate().map(|(index, file)| {
            let own = kept.iter().filter(|&&it| places[it].file == index);
            text::marked(
                file,
                index == 0,
                &Vec::from_iter(own.map(|&it| (number(it), &places[it]))),
            )
        });
        let error = match sources.compile(&Vec::from_iter(texts), Some(text::C_PRELUDE)) {
            Ok(mapped) => return Ok(mapped),
            Err(error) => error,
        };
        attempts += 1;
        let stages = suspects(&error.message, sources, places, &kept);
        let stage = stages.iter().position(|all| all.iter().any(|it| kept.contains(it)));
        let Some(stage) = stage.filter(|_| attempts < ATTEMPTS) else {
            let message = format!(
                "cannot vary the orders of this program, in a copy with a marker at each: {}",
                error.message
            );
            return Err(Diagnostic { message, ..error });
        };
        let blamed = Vec::from_iter(stages[stage].iter().copied().filter(|it| kept.remove(it)));
        kept.extend(stages[..stage].iter().flatten().filter(|it| strikes.get(it) == Some(&1)));
        blamed.into_iter().for_each(|it| *strikes.entry(it).or_default() += 1);
    }
}
