//! `weakmem doctor`: which of the programs that weakmem calls are there, and work.

mod probes;

use crate::Answer;
use crate::console::{Format, Status};
use crate::watch::Watch;
use clap::Args;
use clap::builder::PossibleValuesParser;
use probes::{Finding, PARTS, Part, Tools};
use serde_json::json;
use std::ffi::OsString;
use std::sync::mpsc;
use weakmem::Monitor;
use weakmem::command::options::Common;
use weakmem::command::supervise;

pub const EXIT_STATUS: &str = "\
Exit status:
  0  all that is required was found: the parts named, or else those for C, C++, Rust and Cargo
  1  a required part is missing, or does not work
  2  bad input
  3  a limit ended the examination of a required part";

#[derive(Debug, Args)]
pub struct Doctor {
    /// Examine only these parts, and require them all
    #[arg(value_name = "PART", value_parser = PossibleValuesParser::new(PARTS.iter().map(|it| it.name)))]
    parts: Vec<String>,
    /// The C and C++ compiler [default: a clang on PATH]
    #[arg(long, value_name = "PATH")]
    clang: Option<OsString>,
}

struct Row {
    part: &'static Part,
    is_required: bool,
    /// `None` if a limit came first.
    finding: Option<Finding>,
}

impl Row {
    fn state(&self) -> &'static str {
        match self.finding {
            Some(Ok(_)) => "found",
            Some(Err(_)) => "missing",
            None => "unknown",
        }
    }

    fn detail(&self) -> &str {
        match &self.finding {
            Some(Ok(detail) | Err(detail)) => detail,
            None => "a limit or an interrupt came before its answer",
        }
    }
}

pub fn run(Doctor { parts, clang }: Doctor, common: &Common, format: Format) -> Answer {
    let mut watch = Watch::start(common)?.quiet();
    let chosen = PARTS.iter().filter(|it| parts.is_empty() || parts.iter().any(|n| n == it.name));
    let row = |part: &'static Part| Row {
        part,
        is_required: part.is_basic || !parts.is_empty(),
        finding: None,
    };
    let mut rows = Vec::from_iter(chosen.map(row));

    let (tell, news) = mpsc::channel();
    for (place, row) in rows.iter().enumerate() {
        let (tell, probe, tools) = (tell.clone(), row.part.probe, Tools { clang: clang.clone() });
        supervise::spawn(move || tell.send((place, probe(&tools))))?;
    }
    for _ in 0..rows.len() {
        let Ok((place, finding)) = watch.wait(&news, &Monitor::default()) else { break };
        rows[place].finding = Some(finding);
    }

    let required = |state| {
        let rows = rows.iter().filter(|it| it.is_required && it.state() == state);
        Vec::from_iter(rows.map(|it| it.part.name)).join(", ")
    };
    let (missing, unknown) = (required("missing"), required("unknown"));
    let (status, verdict, summary) = if !missing.is_empty() {
        (Status::Violation, "missing", missing)
    } else if !unknown.is_empty() {
        (Status::Inconclusive, "inconclusive", format!("no answer for {unknown}"))
    } else {
        (Status::Ok, "ok", format!("found {}", required("found")))
    };
    let text = match format {
        Format::Text => format!("{}\n{verdict}: {summary}\n", table(&rows)),
        Format::Json => format!("{:#}\n", object(verdict, &rows)),
    };
    Ok((text, status))
}

fn table(rows: &[Row]) -> String {
    let mut text = String::new();
    for row in rows {
        let Part { name, needed_for, remedy, .. } = row.part;
        let optional = if row.is_required { "" } else { " (optional)" };
        text += &format!("{:7}  {name}{optional}, for {needed_for}\n", row.state());
        let remedy = matches!(row.finding, Some(Err(_))).then(|| format!("To get it: {remedy}"));
        for line in row.detail().lines().chain(remedy.as_deref()) {
            text += &format!("{:11}{line}\n", "");
        }
    }
    text
}

fn object(verdict: &str, rows: &[Row]) -> serde_json::Value {
    let part = |row: &Row| {
        json!({
            "name": row.part.name,
            "state": row.state(),
            "required": row.is_required,
            "detail": row.detail(),
            "needed_for": row.part.needed_for,
            "remedy": row.part.remedy,
        })
    };
    json!({
        "verdict": verdict,
        "bounds": [],
        "version": env!("CARGO_PKG_VERSION"),
        "parts": Vec::from_iter(rows.iter().map(part)),
    })
}
