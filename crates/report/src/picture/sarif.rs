//! A run as a log in SARIF 2.1.0, for code scanning.

use super::{Mark, Picture, Place};
use crate::saved::{Run, Verdict};
use crate::words::harmless;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const ENCODED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// Code scanning refuses very long flows, so of the unmarked steps a flow has only the last.
const MOST_STEPS: usize = 1000;

const REPLAYED: &str =
    "This log is made from the record of an earlier run: a replay checks nothing.";

const RULES: &[(&str, &str)] = &[
    ("assertion", "An assertion fails, or a forbidden state is reached"),
    ("data-race", "Two accesses, one a write and one not atomic, have no order between them"),
    ("use-after-free", "An access is not ordered before the end of its memory"),
    ("double-free", "A block is freed twice"),
    ("invalid-access", "An access names memory that it may not"),
    ("uninitialized-read", "A value that nothing wrote is read or used"),
    ("leak", "A heap block is never freed"),
    ("trap", "An operation has no defined result"),
    ("lock-misuse", "A lock or a thread is used against its rules"),
    ("deadlock", "Threads sleep for ever"),
    ("livelock", "A thread spins for ever"),
    ("not-linearizable", "The calls of a library do not meet its specification"),
    ("forbidden", "An outcome occurs that the memory model forbids"),
    ("models-differ", "One memory model allows an outcome that another forbids"),
    ("wrong-mapping", "A compiled test has an outcome that its source may not have"),
    ("axiom", "A run of a design breaks one of its axioms"),
    ("stray-value", "A load returns a value that was never stored there"),
    ("lost-store", "Memory ends with a value that no last store leaves"),
    ("stuck", "A run of a design can no longer finish"),
];

struct Writer<'r> {
    run: &'r Run,
    folder: PathBuf,
}

pub fn sarif(run: &Run) -> String {
    let writer = Writer { run, folder: std::env::current_dir().unwrap_or_default() };
    let errors = || run.pictures.iter().filter_map(|it| Some((it.kind.as_deref()?, it)));
    let kinds = Vec::from_iter(BTreeSet::from_iter(errors().map(|it| it.0)));
    let rules = kinds.iter().map(|&kind| {
        let meaning = RULES.iter().find(|it| it.0 == kind).map_or(kind, |it| it.1);
        json!({
            "id": kind,
            "shortDescription": message(meaning),
            "fullDescription": message(&format!("{meaning}.")),
            "help": message(&format!("{meaning}. The code flow is an execution that shows it.")),
            "defaultConfiguration": {"level": "error"},
        })
    });
    let mut counts = BTreeMap::<String, usize>::new();
    let results = errors().map(|(kind, picture)| {
        let mut result = writer.result(kind, picture);
        result["ruleIndex"] = kinds.iter().position(|it| *it == kind).into();
        let print = writer.fingerprint(kind, picture);
        let count = counts.entry(print.clone()).and_modify(|it| *it += 1).or_insert(1);
        result["partialFingerprints"] = json!({"weakmem/v1": format!("{print}:{count}")});
        result
    });
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "weakmem", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules)}},
            "invocations": [writer.invocation()],
            "results": Value::from_iter(results),
            "properties": {"verdict": run.standing().name(), "bounds": run.json["bounds"].as_array().unwrap_or(&Vec::new())},
        }],
    });
    format!("{log:#}\n")
}

/// SARIF reads braces as placeholders, and `[text](target)` as a link.
fn message(text: &str) -> Value {
    let mut text =
        Vec::from_iter(text.lines().map(harmless)).join("\n").replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    }
    json!({"text": text})
}

impl Writer<'_> {
    fn invocation(&self) -> Value {
        let run = self.run;
        let note = |level: &str, text: &str| json!({"level": level, "message": message(text)});
        let mut notes = Vec::from_iter(run.staleness().map(|it| note("warning", &it)));
        match (run.verdict, run.json["message"].as_str()) {
            (Verdict::Refused, _) => notes.push(note("error", &run.headline())),
            (Verdict::Inconclusive, _) => notes.push(note("warning", &run.headline())),
            (_, cut) => notes.extend(cut.map(|it| note("warning", it))),
        }
        notes.extend(run.is_replay.then(|| note("warning", REPLAYED)));
        notes.extend(
            run.gaps()
                .iter()
                .map(|it| note(if it.is_refusal { "error" } else { "warning" }, &it.text)),
        );
        json!({
            "executionSuccessful": notes.is_empty(),
            "exitCode": run.standing() as u8,
            "exitCodeDescription": run.standing().name(),
            "toolExecutionNotifications": notes,
        })
    }

    fn result(&self, kind: &str, picture: &Picture) -> Value {
        let text = [picture.title()].into_iter().chain(picture.notes.iter().cloned());
        let mut result = json!({"ruleId": kind, "level": "error", "message": message(&Vec::from_iter(text).join("\n"))});
        let blamed = picture
            .blamed
            .iter()
            .rev()
            .filter_map(|it| Some((it.place.as_ref()?, it.text.as_str())));
        let marked = picture.nodes.iter().filter(|it| it.mark != Mark::None);
        let marked = marked.filter_map(|it| Some((it.place.as_ref()?, it.text.as_str())));
        // Code scanning drops a result that has no place.
        let input = self.run.inputs.first().map(|it| Place::new(&it.file, 0));
        let mut seen = BTreeSet::new();
        let mut places = Vec::from_iter(blamed.chain(marked));
        places.retain(|(it, _)| is_file(picture, it) && seen.insert((&it.file, it.line)));
        if places.is_empty() {
            places.extend(input.as_ref().map(|it| (it, picture.message.as_str())));
        }
        let mut locations =
            places.into_iter().map(|(place, text)| self.location(Some(place), text));
        result["locations"] = locations.next().into_iter().collect();
        let numbered = |(id, mut location): (u32, Value)| {
            location["id"] = id.into();
            location
        };
        result["relatedLocations"] = (1..).zip(locations).map(numbered).collect();
        let flows = self.thread_flows(picture);
        if !flows.is_empty() {
            result["codeFlows"] = json!([{"threadFlows": flows}]);
        }
        result
    }

    fn thread_flows(&self, picture: &Picture) -> Vec<Value> {
        let mut columns = BTreeMap::<usize, Vec<Value>>::new();
        for (order, node) in (1..).zip(&picture.nodes) {
            let is_kept = node.mark != Mark::None || order + MOST_STEPS > picture.nodes.len();
            let Some(column) = node.column.filter(|_| is_kept) else { continue };
            columns.entry(column).or_default().push(json!({
                "location": self.location(node.place.as_ref().filter(|it| is_file(picture, it)), &node.text),
                "executionOrder": order,
                "importance": if node.mark == Mark::None { "important" } else { "essential" },
            }));
        }
        let flow = |(column, steps): (usize, Vec<Value>)| {
            let it = &picture.columns[column];
            let name = if it.about.is_empty() {
                it.name.clone()
            } else {
                format!("{} ({})", it.name, it.about)
            };
            json!({"id": column.to_string(), "message": message(&name), "locations": steps})
        };
        columns.into_iter().map(flow).collect()
    }

    fn location(&self, place: Option<&Place>, text: &str) -> Value {
        let mut location = json!({"message": message(text)});
        let Some(place) = place else { return location };
        let (artifact, line) = (self.artifact(&place.file), place.line.max(1));
        location["physicalLocation"] =
            json!({"artifactLocation": artifact, "region": {"startLine": line}});
        if let Some(function) = &place.function {
            location["logicalLocations"] = json!([{"name": function, "kind": "function"}]);
        }
        location
    }

    /// Relative to the current folder, unless it was named by an absolute path outside that.
    fn artifact(&self, file: &str) -> Value {
        let path = Path::new(file);
        let parts = path.strip_prefix(&self.folder).unwrap_or(path).components();
        let path = PathBuf::from_iter(parts.filter(|it| *it != Component::CurDir));
        let uri = utf8_percent_encode(&path.to_string_lossy(), ENCODED).to_string();
        match path.is_absolute() {
            true => json!({"uri": format!("file://{uri}")}),
            false => json!({"uri": uri, "uriBaseId": "%SRCROOT%"}),
        }
    }

    /// It has no line numbers and no schedule, so it lasts until the lines at fault are edited.
    fn fingerprint(&self, kind: &str, picture: &Picture) -> String {
        let places = picture.blamed.iter().flat_map(|it| &it.place).map(|place| {
            let line = self
                .run
                .sources
                .iter()
                .find(|it| it.file == place.file)
                .and_then(|it| it.line(place.line));
            json!([self.artifact(&place.file)["uri"], place.function, line.map(str::trim)])
                .to_string()
        });
        let identity = json!([kind, picture.name, BTreeSet::from_iter(places)]);
        format!("{:x}", Sha256::digest(identity.to_string()))[..32].to_owned()
    }
}

/// Not a generated test, a built-in model or standard input.
fn is_file(picture: &Picture, place: &Place) -> bool {
    !place.file.starts_with('<') && picture.listings.iter().all(|it| it.title != place.file)
}
