//! The output of `--json` as a saved witness. It has the steps, but no arrows and no inputs.

use super::{Run, Verdict};
use crate::picture::{Column, Litmus, Mark, Node, Picture, Place, Remark};
use crate::text::{BAD, Page};
use crate::witness::Number;
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeSet;

#[derive(Deserialize)]
struct Error {
    kind: String,
    message: String,
    #[serde(default)]
    notes: Vec<String>,
    #[serde(default)]
    threads: Vec<String>,
    #[serde(default)]
    file: String,
    #[serde(default)]
    line: u32,
    trace: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    thread: usize,
    file: String,
    line: u32,
    text: String,
    marked: bool,
}

pub fn run(json: Value) -> Result<Run, String> {
    let error = Error::deserialize(&json["error"]).ok().filter(|_| json["verdict"] == "violation");
    let error =
        error.ok_or("this file holds no trace to show: save a witness with --report FILE.json")?;
    let place = |file: &str, line| (!file.is_empty()).then(|| Place::new(file, line));
    let name =
        |thread: usize| error.threads.get(thread).cloned().unwrap_or(Number(thread).to_string());
    let threads = Vec::from_iter(BTreeSet::from_iter(error.trace.iter().map(|it| it.thread)));
    let node = |(number, step): (usize, &Step)| Node {
        column: threads.binary_search(&step.thread).ok(),
        label: number.to_string(),
        text: step.text.clone(),
        place: place(&step.file, step.line),
        mark: if step.marked { Mark::Cause } else { Mark::None },
        ..Node::default()
    };
    let picture = Picture {
        kind: Some(error.kind.clone()),
        message: error.message.clone(),
        blamed: Vec::from_iter(
            place(&error.file, error.line).map(|it| Remark::at(it, &error.kind)),
        ),
        notes: error.notes.clone(),
        columns: threads.iter().map(|&it| Column::new(name(it))).collect(),
        nodes: (1..).zip(&error.trace).map(node).collect(),
        litmus: Litmus::Refused("the output of --json has no reads-from".to_owned()),
        ..Picture::default()
    };

    let mut page = Page::new(false);
    page.headline(BAD, &format!("violation ({})", error.kind), &error.message);
    page.section("Notes", &error.notes);
    let row = |it: &Step| {
        let place = place(&it.file, it.line).map(|it| format!("{}:{}", it.file, it.line));
        (it.marked, [name(it.thread), place.unwrap_or_default(), it.text.clone()])
    };
    page.numbered("Trace", &Vec::from_iter(error.trace.iter().map(row)));
    Ok(Run::new(Verdict::Violation, page.into_text(), &json.to_string(), vec![picture]))
}
