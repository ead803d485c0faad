//! The answers of `monitor`: Axe's word for each trace, and the explanations.

use crate::picture::{Arrangement, Arrow, Column, Litmus, Mark, Node, Picture, Place, Remark};
use crate::words::{counted, reason};
use graph::Cut;
use monitor::why::{Case, Cause, Choice, Shrunk};
use monitor::{Action, Operation, Unwritable};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fmt::Write;

/// A forbidden part with more operations is drawn as a trace, in the order of its file.
const MOST_SIDE_BY_SIDE: usize = 40;
/// One that a limit has left with more is not drawn.
const MOST_DRAWN: usize = 2000;

/// Why a trace is forbidden.
pub struct Explanation {
    /// A part of it that is forbidden too.
    pub part: Shrunk,
    /// All ways to read that part. Empty if they are too many, or the model has an unusual shape.
    pub cases: Vec<Case>,
    /// The part as a litmus test.
    pub litmus: Result<String, Unwritable>,
}

/// What is known of one trace.
pub struct Answer {
    /// The line of its first operation.
    pub line: Option<u32>,
    /// How many it has.
    pub operations: usize,
    /// Whether the model allows it.
    pub is_allowed: bool,
    /// If that was asked.
    pub why: Option<Explanation>,
}

/// Its spelling in JSON, and its meaning.
fn words(cause: Cause) -> (&'static str, &'static str) {
    match cause {
        Cause::Program => ("po", "stays before"),
        Cause::Barrier => ("sync", "is before a barrier, which is before"),
        Cause::Time => ("time", "ends before the issue of"),
        Cause::ReadsFrom => ("rf", "is read by"),
        Cause::Coherence => ("co", "is overwritten by"),
        Cause::Overwritten => ("fr", "reads a value that is overwritten by"),
        Cause::End => ("end", "is before"),
    }
}

fn choice(choice: &Choice) -> String {
    match *choice {
        Choice::Reads { load, store: None } => format!("line {load} reads the initial 0"),
        Choice::Reads { load, store: Some(store) } => {
            format!("line {load} reads from line {store}")
        }
        Choice::Precedes { first, second } => format!("line {first} stores before line {second}"),
    }
}

/// Operations in the syntax of traces, each with a remark after its line.
fn listing<'o>(text: &mut String, rows: impl Iterator<Item = (&'o Operation, String)> + Clone) {
    let width = rows.clone().map(|it| it.0.to_string().len()).max().unwrap_or(0);
    for (operation, remark) in rows {
        _ = writeln!(
            text,
            "    {:width$}  # line {}{remark}",
            operation.to_string(),
            operation.line
        );
    }
}

impl Answer {
    /// Axe's word.
    pub fn word(&self) -> &'static str {
        if self.is_allowed { "OK\n" } else { "NO\n" }
    }
}

impl Explanation {
    /// Every line is indented, so the answers stand out.
    pub fn text(&self) -> String {
        let operations = &self.part.trace.operations;
        let size = if self.part.is_minimal { "minimal" } else { "perhaps not minimal" };
        let count = counted(operations.len() as u64, "operation");
        let mut text = format!("  A forbidden part ({count}, {size}):\n");
        listing(&mut text, operations.iter().map(|it| (it, String::new())));
        for Case { choices, cycle } in &self.cases {
            text += &match Vec::from_iter(choices.iter().map(choice)).join(", and ") {
                supposed if supposed.is_empty() => "  Its cycle:\n".into(),
                supposed => format!("  Its cycle, if {supposed}:\n"),
            };
            let rows = cycle.iter().zip(cycle.iter().cycle().skip(1)).map(|(arc, next)| {
                let ((name, meaning), next) = (words(arc.cause), operations[next.operation].line);
                (&operations[arc.operation], format!(" {meaning} line {next} ({name})"))
            });
            listing(&mut text, rows);
        }
        match &self.litmus {
            Ok(test) => {
                text += "  As a litmus test:\n";
                test.lines().for_each(|it| _ = writeln!(text, "    {it}"));
            }
            Err(cause) => _ = writeln!(text, "  It has no litmus test: {cause}."),
        }
        text
    }

    fn picture(&self) -> Picture {
        let trace = &self.part.trace;
        let operations =
            if trace.operations.len() <= MOST_DRAWN { &trace.operations[..] } else { &[] };
        let owner = |it: &Operation| {
            (it.action == Action::Final, if it.action == Action::Final { 0 } else { it.thread })
        };
        let owners = Vec::from_iter(BTreeSet::from_iter(operations.iter().map(owner)));
        let cycle =
            self.cases.first().filter(|_| !operations.is_empty()).map_or(&[][..], |it| &it.cycle);
        let node = |(at, it): (usize, &Operation)| Node {
            column: owners.binary_search(&owner(it)).ok(),
            label: it.line.to_string(),
            text: it.to_string().trim_start_matches(&format!("{}: ", it.thread)).to_owned(),
            place: Some(Place::new(&trace.file, it.line)),
            mark: if cycle.iter().any(|it| it.operation == at) { Mark::Error } else { Mark::None },
            ..Node::default()
        };
        let links = cycle.iter().zip(cycle.iter().cycle().skip(1));
        let column = |&(is_final, thread): &(bool, u32)| {
            Column::new(if is_final { "the end".to_owned() } else { format!("thread {thread}") })
        };
        let size = if self.part.is_minimal { "minimal" } else { "perhaps not minimal" };
        let mut notes = vec![format!(
            "A forbidden part has {}, and is {size}.",
            counted(trace.operations.len() as u64, "operation")
        )];
        notes.extend(self.cases.first().filter(|it| !it.choices.is_empty()).map(|it| {
            let supposed = Vec::from_iter(it.choices.iter().map(choice)).join(", and ");
            format!(
                "This is its cycle if {supposed}. The explanation has all {} cases.",
                self.cases.len()
            )
        }));
        let mut picture = Picture {
            notes,
            arrangement: if operations.len() <= MOST_SIDE_BY_SIDE {
                Arrangement::Threads
            } else {
                Arrangement::Trace
            },
            columns: owners.iter().map(column).collect(),
            nodes: operations.iter().enumerate().map(node).collect(),
            arrows: links
                .map(|(arc, next)| {
                    Arrow::new(arc.operation, next.operation, words(arc.cause).0).marked()
                })
                .collect(),
            litmus: self
                .litmus
                .as_ref()
                .map_or_else(|it| Litmus::Refused(it.to_string()), |it| Litmus::Test(it.clone())),
            ..Picture::default()
        };
        if !operations.is_empty() {
            picture.list("Explanation", &self.text());
        }
        picture
    }

    fn json(&self) -> Value {
        let trace = &self.part.trace;
        let case = |Case { choices, cycle }: &Case| {
            let arcs = cycle.iter().map(|it| json!({"line": trace.operations[it.operation].line, "edge": words(it.cause).0}));
            json!({"if": Value::from_iter(choices.iter().map(choice)), "cycle": Value::from_iter(arcs)})
        };
        json!({
            "trace": trace.to_string(),
            "lines": Value::from_iter(trace.operations.iter().map(|it| it.line)),
            "minimal": self.part.is_minimal,
            "cases": Value::from_iter(self.cases.iter().map(case)),
            "litmus": self.litmus.as_ref().ok(),
        })
    }
}

/// Of a forbidden trace that starts at a line of a file: the part that explains it, with the cycle of its first case.
pub fn picture(file: &str, line: Option<u32>, model: &str, why: Option<&Explanation>) -> Picture {
    let line = line.unwrap_or(0);
    let unexplained = || Picture {
        litmus: Litmus::Refused("it was not explained".to_owned()),
        ..Picture::default()
    };
    let mut picture = why.map_or_else(unexplained, Explanation::picture);
    picture.message = format!("{model} forbids the trace at {file}:{line}");
    let first =
        picture.nodes.iter().find(|it| it.mark == Mark::Error).and_then(|it| it.place.clone());
    picture.blamed.push(Remark::at(first.unwrap_or(Place::new(file, line)), &picture.message));
    Picture { kind: Some("forbidden".to_owned()), ..picture }
}

/// What a run that was cut says after its answers.
pub fn cut_text(cut: &Cut, answered: usize) -> String {
    let (_, message, advice) = reason(cut);
    format!("{message} after {}. {advice}", counted(answered as u64, "trace"))
}

/// The object for a whole run.
pub fn json(model: &str, answers: &[Answer], cut: Option<&Cut>) -> String {
    let verdict = match (answers.iter().all(|it| it.is_allowed), cut) {
        (false, _) => "violation",
        (true, Some(_)) => "inconclusive",
        (true, None) => "ok",
    };
    let mut object = json!({"verdict": verdict, "bounds": [], "model": model});
    if let Some(cut) = cut {
        (object["reason"], object["message"]) =
            (reason(cut).0.into(), cut_text(cut, answers.len()).into());
    }
    with_answers(object, answers)
}

/// The object of a run that bad input has ended, with the answers before that.
pub fn refusal_json(model: &str, answers: &[Answer], refusal: &source::Diagnostic) -> String {
    let mut object = crate::json::refusal(refusal);
    object["model"] = model.into();
    with_answers(object, answers)
}

fn with_answers(mut object: Value, answers: &[Answer]) -> String {
    let answer = |it: &Answer| {
        let mut object =
            json!({"line": it.line, "operations": it.operations, "allowed": it.is_allowed});
        it.why.iter().for_each(|why| object["why"] = why.json());
        object
    };
    object["traces"] = answers.iter().map(answer).collect();
    format!("{object:#}\n")
}
