//! A run as `--report` writes it and `--replay` reads it.
//!
//! The file is the object of `--json`, with one more field, `saved`, which holds a [`Run`]. It keeps
//! what was shown, and not the engine's state, so it opens whatever becomes of the engines.

mod bare;
mod caveats;
mod marks;
mod sources;

pub(crate) use sources::Source;

use crate::picture::{self, Litmus, Picture};
use crate::words::{counted, harmless};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// It rises only if an earlier release would misread the file.
const FORMAT: u64 = 1;

/// How deep `serde_json` lets values nest.
const DEEPEST: u32 = 127;

/// How many pictures a page or an image has.
const MOST_DRAWN: usize = 100;

/// The report of any command.
pub trait Showable {
    /// For people, with ANSI colours if asked.
    fn text(&self, colour: bool) -> String;
    /// One JSON object, and a newline.
    fn json(&self) -> String;
    /// One for each witness.
    fn pictures(&self) -> Vec<Picture>;
}

/// For reports that have methods of these names.
macro_rules! showable {
    ($($report:ty),*) => {$(
        impl Showable for $report {
            fn text(&self, colour: bool) -> String {
                <$report>::text(self, colour)
            }
            fn json(&self) -> String {
                <$report>::json(self)
            }
            fn pictures(&self) -> Vec<Picture> {
                <$report>::pictures(self)
            }
        }
    )*};
}

showable!(
    crate::Report<'_>,
    crate::proof::Proving<'_>,
    crate::proof::Repairing<'_>,
    crate::comparison::Comparing<'_>,
    crate::hardware::Trials<'_>,
    crate::hardware::rtl::Trials<'_>,
    crate::hardware::run::Trials<'_>,
    crate::protocol::Checked<'_>
);

/// How a run has ended, by its exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Verdict {
    Ok = 0,
    Violation = 1,
    Refused = 2,
    Inconclusive = 3,
}

impl Verdict {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Verdict::Ok => "ok",
            Verdict::Violation => "violation",
            Verdict::Refused => "refused",
            Verdict::Inconclusive => "inconclusive",
        }
    }
}

/// The kinds of file that a run can be written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Format {
    Html,
    Svg,
    Dot,
    Sarif,
    Json,
    Litmus,
}

impl Format {
    /// By the ending of a file.
    pub const ENDINGS: [(&str, Format); 7] = [
        ("html", Format::Html),
        ("svg", Format::Svg),
        ("dot", Format::Dot),
        ("sarif", Format::Sarif),
        ("json", Format::Json),
        ("witness", Format::Json),
        ("litmus", Format::Litmus),
    ];
}

/// An option that bears on the answer, or an operand.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Argument {
    /// As in `--model`, or `FILE`.
    pub name: String,
    /// As they were given.
    pub values: Vec<String>,
}

/// A file that a run has read.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Input {
    /// Its path.
    pub file: String,
    /// Of its bytes, in hexadecimal.
    pub sha256: String,
}

/// What a command was asked, and all that it has answered.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Run {
    format: u64,
    /// Such as `check`. It is empty, as the next two are, if the file was the output of `--json`.
    pub command: String,
    /// What the command was given.
    pub arguments: Vec<Argument>,
    /// What it has read.
    pub inputs: Vec<Input>,
    /// How it has ended.
    pub verdict: Verdict,
    /// What it was asked and has not come to, a clause each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unchecked: Vec<String>,
    pub(crate) text: String,
    pub(crate) pictures: Vec<Picture>,
    pub(crate) sources: Vec<Source>,
    #[serde(skip)]
    pub(crate) json: Value,
    /// It was read from a file.
    #[serde(skip)]
    pub(crate) is_replay: bool,
    /// In a replay: how today's program or options differ, a clause each.
    #[serde(skip)]
    pub changes: Vec<String>,
}

impl Run {
    /// Reads the source of the pictures. `text` has no colour, and `json` is one object.
    pub fn new(verdict: Verdict, text: String, json: &str, pictures: Vec<Picture>) -> Run {
        let (command, arguments, inputs, unchecked, changes) = Default::default();
        let json = serde_json::from_str(json).expect("a report is JSON");
        let sources = sources::of(&pictures);
        Run {
            format: FORMAT,
            command,
            arguments,
            inputs,
            verdict,
            unchecked,
            is_replay: false,
            text,
            pictures,
            sources,
            json,
            changes,
        }
    }

    /// Reads a page or a saved witness.
    ///
    /// # Errors
    /// Why it is none.
    pub fn parse(text: &str) -> Result<Run, String> {
        const FOREIGN: &str = "this is no witness of weakmem, or it is cut short: --replay takes \
            the .json, .witness or .html file that --report writes";
        let text = source::without_mark(text);
        let data =
            if text.starts_with('<') { picture::page::data(text).ok_or(FOREIGN)? } else { text };
        let mut json: Value = serde_json::from_str(data).map_err(|it| {
            match it.to_string().starts_with("recursion limit") {
                true => source::TooDeep(DEEPEST).to_string(),
                false => FOREIGN.to_owned(),
            }
        })?;
        let object = json.as_object_mut().filter(|it| it.contains_key("verdict")).ok_or(FOREIGN)?;
        object.shift_remove("stale");
        let Some(saved) = object.shift_remove("saved") else {
            return bare::run(json).map(|run| Run { is_replay: true, ..run });
        };
        let format = saved["format"].as_u64().ok_or(FOREIGN)?;
        if format != FORMAT {
            return Err(format!(
                "this witness has format {format}, and this weakmem reads format {FORMAT}: use a later release"
            ));
        }
        let run = Run::deserialize(saved).map_err(|it| format!("this witness is damaged: {it}"))?;
        if !run.pictures.iter().all(Picture::is_sound) {
            return Err("this witness is damaged: a step or a thread is missing".to_owned());
        } else if run.pictures.is_empty() {
            return Err(format!(
                "this file holds no witness, since its run ended with `{}`",
                run.headline()
            ));
        }
        Ok(Run { json, is_replay: true, ..run })
    }

    /// The files whose lines the pictures show.
    pub fn shown_files(&self) -> impl Iterator<Item = &str> {
        self.sources.iter().map(|it| it.file.as_str())
    }

    /// How many witnesses it has.
    pub fn witnesses(&self) -> usize {
        self.pictures.len()
    }

    /// The text of the report again.
    pub fn text(&self) -> String {
        let closing = self.staleness().map(|it| format!("Stale: {it}"));
        let opening = self.retraction().map(|it| format!("inconclusive: {it}"));
        let record = opening.as_deref().into_iter().chain(self.text.lines());
        record.chain(closing.as_deref()).map(|line| harmless(line) + "\n").collect()
    }

    /// The object of `--json` again.
    pub fn json(&self) -> String {
        format!("{:#}\n", self.answer())
    }

    /// The contents of a file.
    ///
    /// # Errors
    /// Why the witness is no litmus test.
    pub fn written(&self, format: Format) -> Result<String, String> {
        Ok(match format {
            Format::Html => picture::page::page(self),
            Format::Svg => picture::svg(&self.captioned()) + marks::SVG,
            Format::Dot => picture::dot(&self.captioned()) + marks::DOT,
            Format::Sarif => picture::sarif::sarif(self),
            Format::Json => format!("{:#}\n", self.object()),
            Format::Litmus => match &self.pictures.first().ok_or("there is none")?.litmus {
                Litmus::Test(test) => marks::litmus(test, &self.caveats()),
                Litmus::Refused(cause) => return Err(cause.clone()),
            },
        })
    }

    fn answer(&self) -> Value {
        let mut object = self.json.clone();
        if let Some(retraction) = self.retraction() {
            object["verdict"] = self.standing().name().into();
            object["message"] = retraction.into();
        }
        if !self.changes.is_empty() {
            object["stale"] = self.changes.clone().into();
        }
        object
    }

    pub(crate) fn object(&self) -> Value {
        let mut object = self.answer();
        object["saved"] = serde_json::to_value(self).expect("its keys are strings");
        object
    }

    /// The verdict in one line.
    pub(crate) fn headline(&self) -> String {
        let verdict = self.verdict.name();
        let own = self
            .text
            .lines()
            .next()
            .filter(|it| it.starts_with(verdict) || it.starts_with("error"));
        let message = self.json["message"].as_str().map(|it| format!("{verdict}: {it}"));
        message.or(own.map(String::from)).unwrap_or(verdict.to_owned())
    }

    /// The pictures to draw, and the words for the others.
    pub(crate) fn drawn(&self) -> (&[Picture], Option<String>) {
        let (drawn, rest) = self.pictures.split_at(self.pictures.len().min(MOST_DRAWN));
        let more = counted(rest.len() as u64, "more picture");
        (
            drawn,
            (!rest.is_empty())
                .then(|| format!("Left out: {more}. A .sarif or .json report has all.")),
        )
    }

    /// Those, with an empty picture that carries whatever else must be said.
    fn captioned(&self) -> Vec<Picture> {
        let (drawn, omission) = self.drawn();
        let caption = |message| Picture { message, ..Picture::default() };
        let lead = self.caveats().into_iter().chain(drawn.is_empty().then(|| self.headline()));
        lead.map(caption).chain(drawn.iter().cloned()).chain(omission.map(caption)).collect()
    }
}
