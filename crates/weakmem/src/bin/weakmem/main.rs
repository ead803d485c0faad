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
mod work;

use arguments::{Arguments, Command};
use clap::builder::Resettable;
use clap::error::{ContextKind, ContextValue};
use clap::{CommandFactory, FromArgMatches};
use console::Format;
use std::ffi::OsString;
use std::path::PathBuf;
use weakmem::Diagnostic;
use weakmem::command::options::Common;
use weakmem::command::reports::{Invocation, Reports};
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
    let matches = match Arguments::command().try_get_matches() {
        Ok(matches) => matches,
        Err(error) => {
            return replay_alone(&error, format).unwrap_or_else(|| usage_error(&error, format));
        }
    };
    let arguments =
        Arguments::from_arg_matches(&matches).unwrap_or_else(|error| usage_error(&error, format));
    let reports = arguments.common.reports.clone();
    // The parser would drop those before the command, if there are some after it too.
    let is_report = |word: &&OsString| word.to_string_lossy().split('=').next() == Some("--report");
    let given = words.iter().take_while(|word| *word != "--").filter(is_report).count();
    match (&arguments.command, reports.given()) {
        (Command::Litmus { .. }, _) => dispatch(arguments, words, format),
        _ if given > reports.report.len() => {
            refuse_command_line("give every --report after the command", format)
        }
        (
            Command::Generate(_)
            | Command::Work(_)
            | Command::Models { .. }
            | Command::Doctor { .. }
            | Command::Completions { .. }
            | Command::Man { .. },
            Some(option),
        ) => {
            let command = matches.subcommand_name().unwrap_or_default();
            Err(Diagnostic::new(format!("`{command}` has no witness, so it takes no {option}")))
        }
        _ => reports.around(
            || Invocation::of(Arguments::command(), &matches),
            format,
            || dispatch(arguments, words, format),
        ),
    }
}

/// `--replay` needs none of the arguments that its command requires.
fn replay_alone(error: &clap::Error, format: Format) -> Option<Answer> {
    let parser = || {
        Arguments::command().mut_subcommands(|it| {
            it.mut_args(|it| it.required(false).required_unless_present(Resettable::Reset))
        })
    };
    let is_missing = error.kind() == clap::error::ErrorKind::MissingRequiredArgument;
    let matches = is_missing.then(|| parser().try_get_matches())?.ok()?;
    let reports = Common::from_arg_matches(&matches).ok()?.reports;
    reports.replay.as_ref()?;
    Some(reports.around(
        || Invocation::of(parser(), &matches),
        format,
        || unreachable!("a replay runs no command"),
    ))
}

fn dispatch(arguments: Arguments, mut words: Vec<OsString>, format: Format) -> Answer {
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
        Command::Work(unit) => work::run(unit, &arguments.common, format),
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
        refuse_command_line(message, format);
    }
    if error.get(ContextKind::InvalidSubcommand) == Some(&ContextValue::String("test".into())) {
        let message = "the command for the tests of a Cargo package is `cargo weakmem test`";
        refuse_command_line(message, format);
    }
    console::usage_error(error, format)
}

fn refuse_command_line(message: impl Into<String>, format: Format) -> ! {
    let refusal = Diagnostic::new(message);
    Reports::refuse_command_line(&refusal);
    console::refuse(&refusal, format)
}
