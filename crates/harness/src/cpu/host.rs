//! Compiling harnesses, and running them on this machine.

use super::assembly::LINE_SIGNS;
use super::{HEADER, Harness, RUNTIME, refusal};
use crate::{Amount, Stop, Tally};
use source::Diagnostic;
use std::ffi::{OsStr, OsString};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// The longest that one process runs, and so the most that a limit can lose.
const SLICE: Duration = Duration::from_millis(250);

const COMPILERS: [&str; 3] = ["cc", "clang", "gcc"];
const SIGILL: i32 = 4;
/// `SIGINT`, `SIGKILL` and `SIGTERM`.
const SENT_FROM_OUTSIDE: [i32; 3] = [2, 9, 15];

/// A C compiler, and the runtime as it has compiled it.
pub struct Host {
    compiler: OsString,
    folder: TempDir,
}

/// A harness, as a program.
pub struct Built<'a> {
    harness: &'a Harness,
    folder: TempDir,
}

fn temporary(parent: &Path) -> Result<TempDir, Diagnostic> {
    let parent = std::path::absolute(parent).unwrap_or_else(|_| parent.into());
    tempfile::Builder::new().prefix("weakmem-").tempdir_in(&parent).map_err(|error| {
        Diagnostic::new(format!("cannot make a folder in {}: {}", parent.display(), error.kind()))
    })
}

/// Compiles `text` to the file `output` in a folder. Gives the compiler's complaint, if it has one.
fn compile(
    compiler: &OsStr,
    text: &str,
    (folder, output): (&Path, &str),
    more: &OsStr,
    stop: Stop,
) -> std::io::Result<Option<String>> {
    let source = folder.join("harness.c");
    std::fs::write(&source, format!("{HEADER}\n{text}"))?;
    let mut command = Command::new(compiler);
    command.args(["-O2", "-pthread", "-o"]).arg(folder.join(output)).arg(source).arg(more);
    let output = command.env("TMPDIR", folder).stdin(Stdio::null()).output()?;
    if was_stopped(output.status, stop) {
        return Err(std::io::ErrorKind::Interrupted.into());
    }
    let complaint =
        || format!("{} ({})", String::from_utf8_lossy(&output.stderr).trim(), output.status);
    Ok((!output.status.success()).then(complaint))
}

impl Host {
    /// With no `compiler`, it takes the first of `cc`, `clang` and `gcc` that is there.
    ///
    /// # Errors
    /// There is none, or it does not work, or `stop` has ended it.
    pub fn new(compiler: Option<&OsStr>, stop: Stop) -> Result<Host, Diagnostic> {
        let folder = temporary(&std::env::temp_dir())?;
        let names = compiler.map_or(COMPILERS.map(OsStr::new).into(), |it| vec![it]);
        let mut cause = String::new();
        for name in names.into_iter().take_while(|_| !stop()) {
            match compile(name, RUNTIME, (folder.path(), "runtime.o"), "-c".as_ref(), stop) {
                Ok(None) => return Ok(Host { compiler: name.into(), folder }),
                Ok(Some(complaint)) => {
                    let name = name.display();
                    return Err(Diagnostic::new(format!(
                        "{name} cannot compile the harness:\n{complaint}"
                    )));
                }
                Err(error) => cause = format!("{}: {}", name.display(), error.kind()),
            }
        }
        Err(Diagnostic::new(format!("cannot start a C compiler ({cause}); name one with --cc")))
    }

    /// # Errors
    /// The compiler fails, most likely on an instruction that has no encoding.
    pub fn build<'a>(&self, harness: &'a Harness, stop: Stop) -> Result<Built<'a>, Diagnostic> {
        let (folder, runtime) =
            (temporary(self.folder.path())?, self.folder.path().join("runtime.o"));
        let name = self.compiler.display();
        match compile(
            &self.compiler,
            &harness.code,
            (folder.path(), "harness"),
            runtime.as_ref(),
            stop,
        ) {
            Ok(None) => Ok(Built { harness, folder }),
            Ok(Some(complaint)) => Err(Diagnostic::at(
                &harness.test.file,
                line_in(&complaint).unwrap_or(harness.test.line),
                format!("{name} cannot compile the test:\n{complaint}"),
            )),
            Err(error) => Err(Diagnostic::new(format!("cannot start {name}: {}", error.kind()))),
        }
    }
}

/// The line of the test that an assembler complains of.
fn line_in(complaint: &str) -> Option<u32> {
    let mut after_signs = LINE_SIGNS.iter().flat_map(|it| complaint.split(it).skip(1));
    after_signs.find_map(|it| it.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok())
}

impl Built<'_> {
    /// Runs it for the whole amount, or until `stop` says otherwise.
    ///
    /// # Errors
    /// It crashes.
    pub fn run(&self, amount: Amount, stop: Stop) -> Result<Tally, Diagnostic> {
        let (mut tally, test) = (Tally::default(), &self.harness.test);
        while let Some((runs, time)) = tally.left_of(amount).filter(|_| !stop()) {
            let milliseconds = time.min(SLICE).as_millis().max(1) as u64;
            let mut command = Command::new(self.folder.path().join("harness"));
            command.args([runs, milliseconds, fastrand::u64(..)].map(|it| it.to_string()));
            let start = Instant::now();
            let output = command.current_dir(self.folder.path()).stdin(Stdio::null()).output();
            let output = output.map_err(|error| {
                let hint = "TMPDIR names another folder for it";
                Diagnostic::new(format!("cannot start the harness: {}; {hint}", error.kind()))
            })?;
            if was_stopped(output.status, stop) {
                break;
            } else if !output.status.success() {
                return Err(refusal(test, failure(output.status, &output.stderr)));
            }
            tally.time += start.elapsed();
            self.harness.read_log(
                &test.file,
                &String::from_utf8_lossy(&output.stdout),
                &mut tally,
            )?;
        }
        Ok(tally)
    }
}

/// A limit or Ctrl-C ends the process a moment before `stop` tells of it.
fn was_stopped(status: ExitStatus, stop: Stop) -> bool {
    status.signal().is_some_and(|it| SENT_FROM_OUTSIDE.contains(&it))
        && (0..100).any(|_| {
            std::thread::sleep(Duration::from_millis(5));
            stop()
        })
}

fn failure(status: ExitStatus, errors: &[u8]) -> String {
    let cause = match status.signal() {
        Some(SIGILL) => "this processor lacks one of the test's instructions".into(),
        Some(signal) if SENT_FROM_OUTSIDE.contains(&signal) => "something else ended it".into(),
        Some(_) => "an access is not aligned, or goes through something that is no pointer".into(),
        None => String::from_utf8_lossy(errors),
    };
    format!("the harness failed ({status}): {}", cause.trim())
}
