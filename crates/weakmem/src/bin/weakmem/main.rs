//! The command line: arguments in; a report and an exit status out.

mod arguments;
mod check;
mod console;
mod litmus;
mod models;
mod watch;

use arguments::{Arguments, Command};
use clap::Parser;
use console::{Format, Status};
use std::path::PathBuf;

fn main() {
    // Read ahead of the parser, so that a usage error and a panic answer in JSON too.
    let mut own_words = std::env::args_os().take_while(|word| word != "--");
    let format = if own_words.any(|word| word == "--json") { Format::Json } else { Format::Text };
    console::report_panics(format);

    match run(format) {
        Ok((text, status)) => console::finish(&text, status),
        Err(diagnostic) => console::refuse(&diagnostic, format),
    }
}

fn run(format: Format) -> Answer {
    let mut words = Vec::from_iter(std::env::args_os());
    let program = if words.is_empty() { PathBuf::new() } else { words.remove(0).into() };
    if program.file_stem().is_some_and(|name| name == "herd7") {
        return litmus::run(words.into_iter());
    }
    // Scripts start a process for each test, so this command does not wait for the parser.
    if words.first().is_some_and(|word| word == "litmus") {
        return litmus::run(words.into_iter().skip(1));
    }
    let arguments =
        Arguments::try_parse().unwrap_or_else(|error| console::usage_error(&error, format));
    match arguments.command {
        Command::Check(check) => check::run(check, &arguments.common, format),
        Command::Litmus { .. } => {
            let command = words.iter().position(|word| word == "litmus");
            words.remove(command.expect("the parser saw it"));
            litmus::run(words.into_iter())
        }
        Command::Models { name } => models::run(name.as_deref(), format),
    }
}

/// What a command prints on standard output, and how it exits.
type Answer = Result<(String, Status), weakmem::Diagnostic>;
