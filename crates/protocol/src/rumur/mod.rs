//! Rumur: from a product to a verifier in C, which is compiled and run.
//!
//! Compiling takes longer than most searches. So a verifier is first built quickly, and only one
//! that does not end soon is built again for speed. Both give the same answer.

mod output;
mod process;

pub use output::{Error, Output, Transition};

use crate::{Cut, Settings, Watcher};
use process::{Ended, Limits};
use source::Diagnostic;
use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

/// What Rumur calls the product. No path of the user's gets into C.
const MODEL: &str = "model.m";

/// How long the quick build may search.
const PATIENCE: Duration = Duration::from_secs(3);

/// How many lines of a compiler's complaint are shown.
const MOST_LINES: usize = 8;

/// Why a search gave no output.
pub enum Failure {
    Refused(Diagnostic),
    Cut(Cut),
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Failure::Refused(diagnostic)
    }
}

#[derive(Clone, Copy)]
pub struct Options {
    pub uses_symmetry: bool,
    pub finds_deadlocks: bool,
    /// The run to an error is wanted, so it must not depend on a race between threads.
    pub wants_run: bool,
}

#[derive(Clone, Copy)]
enum Build {
    Quick,
    Fast { threads: usize },
}

pub struct Rumur<'a> {
    /// The user's file.
    file: &'a str,
    settings: &'a Settings,
    watcher: &'a dyn Watcher,
    folder: tempfile::TempDir,
    /// Once one search has been slow, the later ones are likely to be.
    first_build: Build,
}

fn unusable(error: io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot use a temporary folder for Rumur: {error}"))
}

/// The line and the rest of a message that begins with a place in the product.
pub fn located(message: &str) -> Option<(u32, &str)> {
    let (place, rest) = message.split_once(&format!("{MODEL}:"))?.1.split_once(':')?;
    Some((place.split(['.', '-']).next()?.parse().ok()?, rest.trim()))
}

impl<'a> Rumur<'a> {
    pub fn new(
        file: &'a str,
        settings: &'a Settings,
        watcher: &'a dyn Watcher,
    ) -> Result<Self, Diagnostic> {
        let folder = tempfile::Builder::new().prefix("weakmem-").tempdir().map_err(unusable)?;
        Ok(Rumur { file, settings, watcher, folder, first_build: Build::Quick })
    }

    pub fn search(&mut self, product: &str, options: Options) -> Result<Output, Failure> {
        std::fs::write(self.folder.path().join(MODEL), product).map_err(unusable)?;
        let mut build = self.first_build;
        loop {
            self.generate(options, build)?;
            self.compile(build)?;
            build = match (self.verify(build)?, build) {
                (None, _) => {
                    self.first_build = Build::Fast { threads: self.settings.jobs.get() };
                    self.first_build
                }
                (Some(output), Build::Fast { threads: 2.. })
                    if options.wants_run && !output.errors.is_empty() =>
                {
                    Build::Fast { threads: 1 }
                }
                (Some(output), _) => return Ok(output),
            };
        }
    }

    /// Whether it succeeded, and what it wrote to its two streams. `None` if it was too slow.
    fn run(
        &self,
        program: &OsStr,
        arguments: &[&str],
        patience: Duration,
        missing: &str,
    ) -> Result<Option<(bool, String, String)>, Failure> {
        let (path, folder) = (Path::new(program), self.folder.path());
        let limits = Limits { patience, memory: self.settings.memory, watcher: self.watcher };
        let is_path = path.components().count() > 1;
        let found = if is_path { std::path::absolute(path) } else { Ok(PathBuf::from(path)) };
        let ended = found.and_then(|found| {
            process::run(Command::new(found).args(arguments).current_dir(folder), limits)
        });
        let name = path.display();
        match ended {
            Ok(Ended::Exited(..)) if self.watcher.is_stopped() => Err(Failure::Cut(Cut::Stopped)),
            Ok(Ended::Exited(status, out, mut errors)) => {
                if status.code().is_none() {
                    errors += &status.to_string();
                }
                Ok(Some((status.success(), out, errors)))
            }
            Ok(Ended::Slow) => Ok(None),
            Ok(Ended::Stopped) => Err(Failure::Cut(Cut::Stopped)),
            Ok(Ended::OutOfMemory) => Err(Failure::Cut(Cut::Memory)),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                Err(Diagnostic::new(format!("cannot find `{name}`: {missing}")).into())
            }
            Err(error) => Err(Diagnostic::new(format!("cannot run `{name}`: {error}")).into()),
        }
    }

    fn generate(&self, options: Options, build: Build) -> Result<(), Failure> {
        let threads = if let Build::Fast { threads } = build { threads } else { 1 }.to_string();
        let arguments = [
            ["--output", "verifier.c"],
            ["--output-format", "machine-readable"],
            ["--colour", "off"],
            ["--value-type", "int32_t"],
            ["--threads", &threads],
            ["--symmetry-reduction", if options.uses_symmetry { "heuristic" } else { "off" }],
            ["--deadlock-detection", if options.finds_deadlocks { "stuck" } else { "off" }],
            ["--quiet", MODEL],
        ];
        let program = self.settings.rumur.as_deref().unwrap_or("rumur".as_ref());
        let missing =
            "`protocol` needs the model checker Rumur (apt install rumur), or --rumur PATH";
        let ran = self.run(program, arguments.as_flattened(), Duration::MAX, missing)?;
        let Some((false, _, errors)) = ran else { return Ok(()) };
        Err(Failure::Refused(match errors.lines().find_map(located) {
            Some((line, message)) => Diagnostic::at(self.file, line, format!("Rumur: {message}")),
            None => Diagnostic::at(self.file, 0, format!("Rumur has failed: {}", head(&errors))),
        }))
    }

    fn compile(&self, build: Build) -> Result<(), Failure> {
        let level = if let Build::Quick = build { "-O0" } else { "-O3" };
        let mut arguments =
            vec!["-std=c11", "-w", level, "-o", "verifier", "verifier.c", "-pthread"];
        // Rumur's set of states swaps two words at once.
        if cfg!(target_arch = "x86_64") {
            arguments.push("-mcx16");
        } else if cfg!(target_os = "linux") {
            arguments.push("-latomic");
        }
        let program = self.settings.compiler.as_deref().unwrap_or("cc".as_ref());
        let missing = "Rumur's verifier needs a C compiler (apt install gcc), or --cc PATH";
        let ran = self.run(program, &arguments, Duration::MAX, missing)?;
        let Some((false, _, errors)) = ran else { return Ok(()) };
        let message = format!("the C compiler fails on Rumur's verifier:\n{}", head(&errors));
        Err(Diagnostic::at(self.file, 0, message).into())
    }

    /// `None` if the quick build is too slow.
    fn verify(&self, build: Build) -> Result<Option<Output>, Failure> {
        let patience = if let Build::Quick = build { PATIENCE } else { Duration::MAX };
        let program = self.folder.path().join("verifier");
        let ran = self.run(program.as_os_str(), &[], patience, "the C compiler has not made it")?;
        let Some((_, xml, errors)) = ran else { return Ok(None) };
        match output::parse(&xml) {
            Some(output) => Ok(Some(output)),
            None if errors.contains("out of memory") => Err(Failure::Cut(Cut::Memory)),
            None => {
                let message = format!("Rumur's verifier ended without a result: {}", head(&errors));
                Err(Diagnostic::at(self.file, 0, message).into())
            }
        }
    }
}

fn head(text: &str) -> String {
    Vec::from_iter(text.lines().take(MOST_LINES)).join("\n")
}
