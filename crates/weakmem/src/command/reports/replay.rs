//! Showing a saved witness again, and telling how today's program differs from its own.

use super::{Invocation, Reports, about, inputs};
use crate::FileKind;
use crate::command::Answer;
use crate::command::console::{self, Format};
use report::saved::{Argument, Input, Run};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// How many changes are named.
const MOST_CHANGES: usize = 8;

impl Reports {
    pub(super) fn show_again(&self, file: &Path, today: &Invocation, format: Format) -> Answer {
        let mut run = Run::parse(&FileKind::Report.read(file)?).map_err(|it| about(file, it))?;
        if run.command.is_empty() {
            let doubt =
                "the output of --json does not identify its program, so that may have changed";
            run.changes.push(doubt.to_owned());
        } else if run.command == today.command {
            run.changes = changes(&run, today);
        } else {
            let (own, other) = (&run.command, &today.command);
            return Err(about(file, format!("this is a witness of `{own}`, and not of `{other}`")));
        }
        console::note(&match run.staleness() {
            Some(warning) => report::warning_text(&warning),
            None => {
                "note: this witness was saved earlier, from the same files and options\n".to_owned()
            }
        });
        let text = if format == Format::Json { run.json() } else { run.text() };
        Ok((text, self.write_all(&run)))
    }
}

/// A file counts by its bytes, and not by its path. With no argument at all, those of then stand.
fn changes(run: &Run, today: &Invocation) -> Vec<String> {
    let mut arguments = today.arguments.clone();
    if arguments.is_empty() {
        arguments.clone_from(&run.arguments);
        arguments.retain(|then| today.defaults.iter().all(|it| it.name != then.name));
    }
    let arguments = &arguments;
    let values = |all: &'_ [Argument], name: &str| {
        let own = Vec::from_iter(all.iter().filter(|it| it.name == name));
        (!own.is_empty()).then(|| Vec::from_iter(own.iter().flat_map(|it| it.values.clone())))
    };
    let (mut changes, mut moved) = (Vec::new(), BTreeMap::new());
    for name in BTreeSet::from_iter(run.arguments.iter().chain(arguments).map(|it| &it.name)) {
        let (then, now) = (values(&run.arguments, name), values(arguments, name));
        let mut is_same = |(then, now): (&String, &String)| {
            let has_moved = then != now
                && run.inputs.iter().any(|it| it.file == *then)
                && Path::new(now).is_file();
            moved.extend(has_moved.then(|| (then.clone(), now.clone())));
            has_moved || then == now
        };
        let pair = then.as_ref().zip(now.as_ref());
        if !pair.is_some_and(|(then, now)| {
            then.len() == now.len() && then.iter().zip(now).all(&mut is_same)
        }) {
            let words = |values: Option<Vec<String>>| match values {
                None => "not given".to_owned(),
                Some(values) if values.is_empty() => "given".to_owned(),
                Some(values) => format!("`{}`", values.join(" ")),
            };
            let now = now.or_else(|| values(&today.defaults, name));
            changes.push(format!("{name} changed from {} to {}", words(then), words(now)));
        }
    }
    let words = BTreeSet::from_iter(arguments.iter().flat_map(|it| &it.values).map(String::as_str));
    for input in &run.inputs {
        let files = match moved.get(&input.file) {
            Some(now) => vec![now.into()],
            None if words.contains(&*input.file) => vec![(&input.file).into()],
            None => whereabouts(&input.file, &moved),
        };
        changes.extend(files.iter().find_map(|it| change(input, it)));
    }
    // The record has lost such a name's bytes, and the compiler's list of headers has too.
    let names = BTreeSet::from_iter(words.iter().copied().chain(run.shown_files()));
    for name in names.iter().filter(|it| it.contains(char::REPLACEMENT_CHARACTER)) {
        changes.push(format!("{name} cannot be compared, since its name is not UTF-8"));
    }
    let reads_input = match &*run.command {
        "litmus" => arguments.iter().all(|it| it.name != "TEST"),
        command => command == "monitor" && words.contains("-"),
    };
    if reads_input || words.contains("/dev/stdin") {
        changes.push("standard input may have changed".to_owned());
    }
    if changes.len() > MOST_CHANGES {
        let more = changes.drain(MOST_CHANGES..).count();
        changes.push(format!("and {more} more"));
    }
    changes
}

fn change(input: &Input, file: &Path) -> Option<String> {
    match inputs::hash(file) {
        None => Some(format!("{} is gone", file.display())),
        Some(hash) => (hash != input.sha256).then(|| format!("{} has changed", file.display())),
    }
}

/// Where an included file may be found today: beside each file that has moved, and where it was.
/// Only the compiler could tell which it takes, so all that exist are compared.
fn whereabouts(file: &str, moved: &BTreeMap<String, String>) -> Vec<PathBuf> {
    let absolute = |file: &str| std::path::absolute(file).unwrap_or_default();
    let old = absolute(file);
    let beside = |(then, now): (&String, &String)| {
        let below = old.strip_prefix(absolute(then).parent()?).ok();
        Some(Path::new(now).parent()?.join(below.or(old.file_name().map(Path::new))?))
    };
    let places = moved.iter().filter_map(beside).chain([file.into()]);
    let found = Vec::from_iter(places.filter(|it| it.exists()));
    if found.is_empty() { vec![file.into()] } else { found }
}
