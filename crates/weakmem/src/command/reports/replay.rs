//! Showing a saved witness again, and telling how today's program differs from its own.

use super::{Invocation, Reports, about, inputs};
use crate::command::Answer;
use crate::command::console::{self, Format};
use report::saved::{Argument, Run};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// How many changes are named.
const MOST_CHANGES: usize = 8;

impl Reports {
    pub(super) fn show_again(&self, file: &Path, format: Format) -> Answer {
        let bytes = std::fs::read(file)
            .map_err(|it| about(file, format!("cannot read it: {}", it.kind())))?;
        let mut run = Run::parse(&String::from_utf8_lossy(&bytes)).map_err(|it| about(file, it))?;
        let today = std::mem::take(&mut self.begun().invocation);
        if run.command.is_empty() {
            let doubt =
                "the output of --json does not identify its program, so that may have changed";
            run.changes.push(doubt.to_owned());
        } else if run.command == today.command {
            run.changes = changes(&run, &today);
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
    let arguments = if today.arguments.is_empty() { &run.arguments } else { &today.arguments };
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
            changes.push(format!("{name} changed from {} to {}", words(then), words(now)));
        }
    }
    // What lay beside the first file is looked for beside that of today.
    let first = run.inputs.first().and_then(|it| moved.get_key_value(&it.file));
    let folders =
        first.and_then(|(then, now)| Path::new(then).parent().zip(Path::new(now).parent()));
    for input in &run.inputs {
        let beside = folders.and_then(|(then, now)| {
            Some(now.join(Path::new(&input.file).strip_prefix(then).ok()?))
        });
        let file = moved
            .get(&input.file)
            .map(Into::into)
            .or(beside.filter(|it| it.exists()))
            .unwrap_or((&input.file).into());
        match inputs::hash(&file) {
            None => changes.push(format!("{} is gone", file.display())),
            Some(hash) if hash != input.sha256 => {
                changes.push(format!("{} has changed", file.display()))
            }
            Some(_) => {}
        }
    }
    if arguments.iter().any(|it| {
        it.values.iter().any(|it| it == "/dev/stdin" || it == "-" && run.command == "monitor")
    }) {
        changes.push("standard input may have changed".to_owned());
    }
    if changes.len() > MOST_CHANGES {
        let more = changes.drain(MOST_CHANGES..).count();
        changes.push(format!("and {more} more"));
    }
    changes
}
