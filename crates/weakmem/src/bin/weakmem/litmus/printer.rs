//! Writing the results in the order of the input, whichever ends first.

use super::job::{Fate, Job, Output};
use super::pictures::Album;
use crate::console::{self, Format, Status};
use report::picture::Picture;
use report::simulation::{Entry, JsonList};
use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;
use weakmem::{Cut, Diagnostic};

pub struct Printer<'a> {
    job: &'a Job,
    /// The first test that is not yet written.
    next: usize,
    /// Tests that ended before an earlier one.
    waiting: BTreeMap<usize, Fate>,
    /// For standard output.
    pending: String,
    json: JsonList,
    bounds: Vec<String>,
    /// The warnings, and the errors outside tests, that were shown. A model's come with many tests.
    shown: HashSet<String>,
    album: Album,
    refused: usize,
    cut: usize,
    /// If there are reports.
    kept: Option<Kept>,
}

/// All of the answer, in both formats.
#[derive(Default)]
struct Kept {
    text: String,
    list: JsonList,
    json: String,
    pictures: Vec<Picture>,
}

impl<'a> Printer<'a> {
    pub fn new(job: &'a Job) -> Self {
        Self {
            job,
            next: 0,
            waiting: BTreeMap::new(),
            pending: String::new(),
            json: JsonList::default(),
            bounds: Vec::new(),
            shown: HashSet::new(),
            album: Album::default(),
            refused: 0,
            cut: 0,
            kept: job.options.common.reports.are_wanted().then(Kept::default),
        }
    }

    /// How many tests have ended.
    pub fn received(&self) -> usize {
        self.next + self.waiting.len()
    }

    /// Writes what is next in order. Breaks when the run is over.
    pub fn take(&mut self, results: impl Iterator<Item = (usize, Fate)>) -> ControlFlow<()> {
        self.waiting.extend(results);
        while let Some(fate) = self.waiting.remove(&self.next) {
            self.write(self.next, fate);
            self.next += 1;
            if self.refused > 0 && self.job.options.stop_at_failure {
                return ControlFlow::Break(());
            }
        }
        self.flush();
        if self.next < self.job.inputs.len() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }

    /// Writes the tests that have ended, and gives up the others.
    pub fn cut_rest(&mut self, cut: Cut) {
        let mut given_up = Vec::new();
        for test in self.next..self.job.inputs.len() {
            match self.waiting.remove(&test) {
                Some(fate) => self.write(test, fate),
                None => {
                    self.count_cut(test, &cut);
                    given_up.push(test);
                }
            }
        }
        let files = listed(given_up.into_iter().map(|test| self.job.file(test)));
        self.note_gap(&report::warning_text(&format!(
            "{files}: no result before {}",
            reason(&cut).1
        )));
    }

    /// The rest of standard output, and the exit status.
    pub fn finish(mut self) -> (String, Status) {
        let tests = self.job.inputs.len();
        // A test that was refused or cut may have had one of the names.
        let unmet = self.job.selection.unmet();
        if !unmet.is_empty() && self.refused + self.cut == 0 {
            let names = listed(unmet.into_iter());
            self.warn(&format!("-names or -select asks for {names}, but no test has such a name"));
        }
        for (count, what) in
            [(self.refused, "refused"), (self.cut, "cut or not started because of a limit")]
        {
            if count > 0 && tests > 1 {
                self.note_gap(&format!("{count} of {tests} tests {what}\n"));
            }
        }
        let (verdict, mut status) = match (self.refused, self.cut) {
            (0, 0) => (Some("ok"), Status::Ok),
            (0, _) => (Some("inconclusive"), Status::Inconclusive),
            _ => (None, Status::Refused),
        };
        if self.job.options.format() == Format::Json {
            self.pending += &self.json.end(verdict, &self.bounds);
        }
        if let Some(Kept { text, list, json, pictures }) = self.kept {
            let json = json + &list.end(verdict, &self.bounds);
            status = self.job.options.common.reports.save(status, text, &json, pictures);
        }
        (self.pending, status)
    }

    fn write(&mut self, test: usize, fate: Fate) {
        match fate {
            Fate::Answered(output) => {
                if let Err(error) = self.answer(output) {
                    self.refused += 1;
                    self.note_gap(&report::refusal_text(&error));
                }
            }
            Fate::Skipped => {}
            Fate::Refused(error) => self.refuse(&self.job.file(test), &error),
            Fate::Cut(cut) => {
                let (file, limit) = (self.job.file(test), reason(&cut).1);
                self.note_gap(&report::warning_text(&format!("{file}: no result before {limit}")));
                self.count_cut(test, &cut);
            }
        }
    }

    fn answer(&mut self, output: Output) -> Result<(), Diagnostic> {
        if self.job.options.format() == Format::Text {
            self.pending += &output.text;
        }
        if let Some(kept) = &mut self.kept {
            kept.text += &output.text;
            kept.pictures.extend(output.reported);
        }
        output.warnings.iter().chain(&output.bound).for_each(|warning| self.warn(warning));
        if let Some(entry) = output.entry {
            self.add_entry(|| entry);
            self.bounds.extend(output.bound);
        }
        let Some(pictures) = &output.pictures else { return Ok(()) };
        self.album.write(pictures)?.iter().for_each(|warning| self.warn(warning));
        Ok(())
    }

    fn warn(&mut self, warning: &str) {
        if !self.shown.contains(warning) {
            self.shown.insert(warning.to_owned());
            self.note(&report::warning_text(warning));
        }
    }

    fn refuse(&mut self, file: &str, error: &Diagnostic) {
        self.refused += 1;
        self.add_entry(|| Entry::refused(file, error));
        if error.location.as_ref().is_some_and(|at| at.file == file) {
            self.note_gap(&report::refusal_text(error));
        } else if self.shown.insert(error.to_string()) {
            let message = format!("{}\n  met when running {file}", error.message.trim_end());
            self.note_gap(&report::refusal_text(&Diagnostic { message, ..error.clone() }));
        }
    }

    fn count_cut(&mut self, test: usize, cut: &Cut) {
        self.cut += 1;
        self.add_entry(|| Entry::cut(&self.job.file(test), reason(cut).0));
    }

    fn add_entry(&mut self, entry: impl FnOnce() -> Entry) {
        let is_printed = self.job.options.format() == Format::Json;
        let Some(entry) = (is_printed || self.kept.is_some()).then(entry) else { return };
        if is_printed {
            self.pending += &self.json.add(&entry);
        }
        self.kept.iter_mut().for_each(|kept| kept.json += &kept.list.add(&entry));
    }

    /// Says that tests have no result, which the reports must say too.
    fn note_gap(&mut self, text: &str) {
        self.kept.iter_mut().for_each(|kept| kept.text += text);
        self.note(text);
    }

    /// Logs often hold both streams, so a message must not overtake the blocks before it.
    fn note(&mut self, text: &str) {
        self.flush();
        console::note(text);
    }

    fn flush(&mut self) {
        if !self.pending.is_empty() {
            console::print(&self.pending);
            self.pending.clear();
        }
    }
}

/// The first few, and how many more there are.
fn listed(mut items: impl ExactSizeIterator<Item = String>) -> String {
    let first = Vec::from_iter(items.by_ref().take(5)).join(", ");
    match items.len() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

/// For JSON, and for people.
fn reason(cut: &Cut) -> (&'static str, &'static str) {
    match cut {
        Cut::Timeout => ("timeout", "the time limit"),
        Cut::Memory => ("memory", "the memory limit"),
        _ => ("interrupt", "the interrupt"),
    }
}
