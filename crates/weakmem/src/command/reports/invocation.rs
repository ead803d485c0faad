//! A command line, as far as it bears on the answer.

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};
use report::saved::Argument;
use std::path::{Path, PathBuf};

/// The options that change only how, or for how long, an answer is looked for and shown.
const IDLE: &str = "report replay json jobs timeout memory full-trace quiet verbose color clang cc yosys \
    rumur checkpoint checkpoint-every client certificate write out graph vcd litmus why target-dir \
    cluster cluster-folder units slice sbatch";

#[derive(Debug, Default)]
pub struct Invocation {
    pub(super) command: String,
    /// In the order of their names. One that has its default is left out.
    pub(super) arguments: Vec<Argument>,
    /// Those that were given with their default.
    pub(super) defaults: Vec<Argument>,
    /// The values of the idle options, among which are the files that the command writes.
    others: Vec<PathBuf>,
}

impl Invocation {
    /// Of a parser with subcommands.
    pub fn of(mut parser: Command, matches: &ArgMatches) -> Invocation {
        parser.build();
        let Some((name, matches)) = matches.subcommand() else { return Invocation::default() };
        let options = parser.find_subcommand(name).into_iter().flat_map(Command::get_arguments);
        let given = options.filter_map(|option| {
            let id = option.get_id().as_str();
            let values = Vec::from_iter(matches.try_get_raw(id).ok()??);
            let defaults = option.get_default_values().iter().map(AsRef::<std::ffi::OsStr>::as_ref);
            let is_default = defaults.eq(values.iter().copied());
            if matches.value_source(id) != Some(ValueSource::CommandLine) {
                return None;
            }
            let operand = || {
                option
                    .get_value_names()
                    .and_then(<[_]>::first)
                    .map_or(id.to_uppercase(), ToString::to_string)
            };
            let values = values.into_iter().filter(|_| option.get_action().takes_values());
            let name = option.get_long().map_or_else(operand, |it| format!("--{it}"));
            let values = values.map(|it| it.to_string_lossy().into_owned()).collect();
            Some((is_default, Argument { name, values }))
        });
        let (defaults, given): (Vec<_>, Vec<_>) = given.partition(|it| it.0);
        let defaults = defaults.into_iter().map(|it| it.1).collect();
        Invocation { defaults, ..Invocation::new(name, given.into_iter().map(|it| it.1)) }
    }

    /// Of options by their names, in which the order of one name's values counts.
    pub fn new(command: &str, given: impl IntoIterator<Item = Argument>) -> Invocation {
        let mut invocation = Invocation { command: command.to_owned(), ..Invocation::default() };
        for argument in given {
            let name = argument.name.trim_start_matches('-');
            if !IDLE.split(' ').any(|it| it == name) {
                invocation.arguments.push(argument);
            } else if name != "report" {
                invocation.others.extend(argument.values.into_iter().map(PathBuf::from));
            }
        }
        invocation.arguments.sort_by(|one, other| one.name.cmp(&other.name));
        invocation
    }

    /// The values that bear on the answer, operands first, whether or not they name files.
    pub(super) fn values(&self) -> impl Iterator<Item = &Path> + Clone {
        self.arguments.iter().rev().flat_map(|it| &it.values).map(Path::new)
    }

    /// Whatever may name a file that the command reads or writes, other than its reports.
    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.values().chain(self.others.iter().map(PathBuf::as_path))
    }
}
