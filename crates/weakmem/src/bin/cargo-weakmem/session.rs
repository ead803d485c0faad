//! The command's side of a checker.
//!
//! A target is loaded once for all its tests. But a test that meets a bug in weakmem, or uses up
//! the memory, takes its process with it, and the next test gets a new one.

use crate::protocol::{Assignment, Reply};
use report::picture::Picture;
use serde_json::Value;
use std::io::{self, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::{env, thread};
use weakmem::command::watch::{self, TICK, Watch};
use weakmem::{Diagnostic, Test};

pub struct Session<'a> {
    program: &'a Path,
    assignment: Assignment,
    watch: &'a Watch,
    /// `None` after one was spent.
    checker: Option<Checker>,
}

impl<'a> Session<'a> {
    pub fn new(program: &'a Path, assignment: Assignment, watch: &'a Watch) -> Self {
        Self { program, assignment, watch, checker: None }
    }

    /// Starts a checker. `None` if the target has a `main` of its own.
    pub fn load(&mut self) -> Result<Option<Vec<Test>>, Diagnostic> {
        let mut checker = Checker::start(self.program, &self.assignment)
            .map_err(|error| Diagnostic::new(format!("cannot start a process: {error}")))?;
        let Reply::Listed { tests } = checker.reply(self.watch)? else { return Err(out_of_turn()) };
        self.checker = Some(checker);
        let test = |(name, ignored, should_panic, expected)| Test {
            name,
            ignored,
            should_panic,
            expected,
        };
        Ok(tests.map(|tests| tests.into_iter().map(test).collect()))
    }

    /// The report on a test, as JSON, as text and as pictures.
    pub fn check(&mut self, number: usize) -> Result<(Value, String, Vec<Picture>), Diagnostic> {
        if self.checker.is_none() {
            self.load()?;
        }
        let mut checker = self.checker.take().expect("it was just loaded");
        // If the checker has ended, the lack of a reply says so.
        let _ = checker.process.stdin.as_mut().map(|input| writeln!(input, "{number}"));
        let Reply::Checked { report, text, pictures, spent } = checker.reply(self.watch)? else {
            return Err(out_of_turn());
        };
        self.checker = (!spent).then_some(checker);
        Ok((report, text, pictures))
    }
}

fn out_of_turn() -> Diagnostic {
    weakmem::internal_error("the checking process answered out of turn")
}

struct Checker {
    process: Child,
    replies: Receiver<Reply>,
}

impl Checker {
    fn start(program: &Path, assignment: &Assignment) -> io::Result<Self> {
        let mut command = Command::new(program);
        assignment.give_to(&mut command);
        command.args(env::args_os().skip(1)).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn()?;
        let output = BufReader::new(process.stdout.take().expect("it is piped"));
        let (sender, replies) = mpsc::channel();
        let checker = Self { process, replies };
        thread::Builder::new().spawn(move || {
            let replies = serde_json::Deserializer::from_reader(output).into_iter();
            replies.map_while(Result::ok).all(|reply| sender.send(reply).is_ok())
        })?;
        Ok(checker)
    }

    fn reply(&mut self, watch: &Watch) -> Result<Reply, Diagnostic> {
        let mut told = false;
        loop {
            match self.replies.recv_timeout(TICK) {
                Ok(Reply::Refused { message }) => return Err(Diagnostic::new(message)),
                Ok(reply) => return Ok(reply),
                Err(RecvTimeoutError::Disconnected) => return Err(self.cause_of_death()),
                // A terminal signals both processes, but `kill` only this one.
                Err(RecvTimeoutError::Timeout) if watch.was_interrupted() && !told => {
                    watch::interrupt(&self.process);
                    told = true;
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    fn cause_of_death(&mut self) -> Diagnostic {
        drop(self.process.stdin.take());
        let status = self.process.wait().map_or_else(|it| it.to_string(), |it| it.to_string());
        Diagnostic::new(format!(
            "the checking process ended without an answer ({status}); if the system ran out of \
             memory, pass a smaller --memory"
        ))
    }
}

impl Drop for Checker {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
