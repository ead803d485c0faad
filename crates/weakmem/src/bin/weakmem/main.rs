//! The command line: arguments in; a report and an exit status out.

mod arguments;
mod check;
mod coherence;
mod compare;
mod doctor;
mod hardware;
mod inputs;
mod linearize;
mod litmus;
mod models;
mod monitor;
mod prove;
mod repair;
mod run;

use arguments::{Arguments, Command};
use clap::Parser;
use clap::error::{ContextKind, ContextValue};
use console::Format;
use std::path::PathBuf;
use weakmem::Diagnostic;
use weakmem::command::{Answer, console, manual, watch};

fn main() {
    let format = Format::asked_for();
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
    let arguments = Arguments::try_parse().unwrap_or_else(|error| usage_error(&error, format));
    match arguments.command {
        Command::Check(check) => check::run(check, &arguments.common, format),
        Command::Linearize(library) => linearize::run(library, &arguments.common, format),
        Command::Prove(prove) => prove::run(prove, &arguments.common, format),
        Command::Repair(repair) => repair::run(repair, &arguments.common, format),
        Command::Compare(models) => compare::compare(models, &arguments.common, format),
        Command::Generate(suite) => compare::generate(suite, &arguments.common, format),
        Command::Mapping(mapping) => compare::mapping(mapping, &arguments.common, format),
        Command::Uarch(design) => hardware::uarch(design, &arguments.common, format),
        Command::Stack(stack) => hardware::stack(stack, &arguments.common, format),
        Command::Rtl(design) => hardware::rtl::run(design, &arguments.common, format),
        Command::Monitor(traces) => monitor::run(traces, &arguments.common, format),
        Command::Protocol(protocol) => coherence::run(protocol, &arguments.common, format),
        Command::Run(tests) => run::run(tests, &arguments.common, format),
        Command::Litmus { .. } => {
            let command = words.iter().position(|word| word == "litmus");
            words.remove(command.expect("the parser saw it"));
            litmus::run(words.into_iter())
        }
        Command::Models { name } => models::run(name.as_deref(), format),
        Command::Doctor(doctor) => doctor::run(doctor, &arguments.common, format),
        Command::Completions(it) => {
            manual::show_script(manual::script(it.shell, arguments::description()), format)
        }
        Command::Man(man) => manual::write_pages(&man, arguments::description(), format),
    }
}

fn usage_error(error: &clap::Error, format: Format) -> ! {
    // The parser's own tip would cut `-DN=3` down to `-D`.
    if error.kind() == clap::error::ErrorKind::UnknownArgument
        && let Some(ContextValue::String(start)) = error.get(ContextKind::InvalidArg)
        && !start.starts_with("--")
        && start.starts_with('-')
    {
        let mut words = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
        let word = words.find(|word| word.starts_with(start)).unwrap_or_else(|| start.clone());
        let message = format!(
            "`{word}` is not an option; flags for the compiler go after `--`, as in: \
             weakmem check FILE -- {word}"
        );
        console::refuse(&Diagnostic::new(message), format);
    }
    if error.get(ContextKind::InvalidSubcommand) == Some(&ContextValue::String("test".into())) {
        let message = "the command for the tests of a Cargo package is `cargo weakmem test`";
        console::refuse(&Diagnostic::new(message), format);
    }
    console::usage_error(error, format)
}
