//! `cargo weakmem test`. One program has three roles: the command itself, the wrapper of rustc
//! that cargo calls, and the `checker` that the command starts for each test target.

mod arguments;
mod checker;
mod completions;
mod protocol;
mod run;
mod session;
mod should_panic;

use arguments::{Arguments, Command};
use clap::{CommandFactory, FromArgMatches};
use weakmem::command::console::{self, Format};
use weakmem::command::manual;
use weakmem::command::reports::Invocation;

fn main() {
    match cargo::wrap_rustc() {
        Some(Ok(status)) => std::process::exit(status),
        Some(Err(diagnostic)) => console::refuse(&diagnostic, Format::Text),
        None => {}
    }
    let assignment = protocol::Assignment::of_this_process();
    let format = if assignment.is_some() { Format::Json } else { Format::asked_for() };
    console::report_panics(format);

    // Cargo repeats the name of its subcommand.
    let mut words = Vec::from_iter(std::env::args_os());
    if words.get(1).is_some_and(|word| word == "weakmem") {
        words.remove(1);
    }
    let (Arguments { command }, matches) = Arguments::command()
        .try_get_matches_from(words)
        .and_then(|matches| Ok((Arguments::from_arg_matches(&matches)?, matches)))
        .unwrap_or_else(|error| console::usage_error(&error, format));
    let invocation = || Invocation::of(Arguments::command(), &matches);
    let answer = match (command, assignment) {
        (Command::Test(options), Some(assignment)) => checker::serve(&assignment, &options),
        (Command::Test(options), None) => {
            options.common.reports.around(invocation, format, || run::run(&options, format))
        }
        (Command::Completions(it), _) => {
            completions::script(it.shell).and_then(|script| manual::show_script(script, format))
        }
        (Command::Man(man), _) => manual::write_pages(&man, Arguments::command(), format),
    };
    match answer {
        Ok((text, status)) => console::finish(&text, status),
        Err(diagnostic) => console::refuse(&diagnostic, format),
    }
}
