//! Which paths may take a report, and what becomes of them if the command never starts.

use super::{Invocation, Reports, about, write};
use crate::command::files;
use crate::{Diagnostic, FileKind};
use report::saved::{Format, Run, Verdict};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub fn format_of(path: &Path) -> Result<Format, Diagnostic> {
    let ending = path.extension().unwrap_or_default();
    let known = Format::ENDINGS.iter().find(|it| ending.eq_ignore_ascii_case(it.0));
    known.map(|it| it.1).ok_or_else(|| {
        let endings = Format::ENDINGS.map(|it| it.0).join(", .");
        about(
            path,
            format!("--report chooses the format by the ending, which must be one of .{endings}"),
        )
    })
}

/// Refuses a file that has contents and is no report. A pipe or a device has none to lose.
pub fn guard(path: &Path, format: Format) -> Result<(), Diagnostic> {
    let is_ours = |bytes: Vec<u8>| {
        bytes.is_empty() || String::from_utf8(bytes).is_ok_and(|it| format.recognises(&it))
    };
    if !path.is_file() || FileKind::Report.read_bytes(path).is_ok_and(is_ours) {
        return Ok(());
    }
    let what = match format {
        Format::Litmus => "this test, which it has not written or which was edited since",
        _ => "this file, which it has not written",
    };
    Err(about(path, format!("--report would replace {what}: name another file")))
}

/// `used` are the files that the command reads or writes besides.
pub fn check(path: &Path, command: &str, used: &[&Path]) -> Result<(), Diagnostic> {
    let format = format_of(path)?;
    let cause = if path.is_dir() {
        "--report takes a file, and this is a folder"
    } else if !std::path::absolute(path).is_ok_and(|it| it.parent().is_some_and(Path::is_dir)) {
        "cannot write it: its folder does not exist"
    } else if used.iter().any(|it| *it == path || files::are_same(it, path)) {
        "--report would overwrite this file, which the command uses too: name another"
    } else if format == Format::Litmus && ["litmus", "rtl", "run"].contains(&command) {
        "this command runs litmus tests, and exports none"
    } else {
        return guard(path, format);
    };
    Err(about(path, cause))
}

impl Reports {
    /// Keeps an earlier verdict from standing in the reports of a command line that does not parse.
    pub fn refuse_command_line(refusal: &Diagnostic) {
        let (mut reports, mut others) = (Reports::default(), Vec::<PathBuf>::new());
        let mut words = std::env::args_os().skip(1);
        while let Some(word) = words.next() {
            let mut parts = word.as_bytes().splitn(2, |it| *it == b'=').map(OsStr::from_bytes);
            let (name, attached) = (parts.next().and_then(OsStr::to_str), parts.next());
            let attached = attached.map(PathBuf::from);
            match name {
                Some("--") => others.extend(words.by_ref().map(PathBuf::from)),
                Some("--report" | "-report") => {
                    reports.report.extend(attached.or_else(|| words.next().map(PathBuf::from)));
                }
                Some("--replay" | "-replay") => reports.replay = Some(attached.unwrap_or_default()),
                _ => others.extend(attached.into_iter().chain([PathBuf::from(&word)])),
            }
        }
        let used = others.iter().chain(&reports.replay).map(PathBuf::as_path);
        reports.refuse_early(refusal, &Invocation::default(), &Vec::from_iter(used));
    }

    /// Writes a refusal that comes before the command to the reports that can take it. A test states
    /// no verdict, and stays. A replay only converts, so it spares all but the logs, which CI uploads.
    pub(super) fn refuse_early(
        &self,
        refusal: &Diagnostic,
        invocation: &Invocation,
        used: &[&Path],
    ) {
        let (text, json) = (report::refusal_text(refusal), report::refusal_json(refusal));
        let run = Run::new(Verdict::Refused, text, &json, Vec::new());
        for path in &self.report {
            let is_due = match format_of(path) {
                Ok(Format::Sarif) => true,
                Ok(Format::Litmus) | Err(_) => false,
                Ok(_) => self.replay.is_none(),
            };
            if is_due && check(path, &invocation.command, used).is_ok() {
                // The refusal is the error to show, and the status is 2 either way.
                let _ = write(path, &run);
            }
        }
    }
}
