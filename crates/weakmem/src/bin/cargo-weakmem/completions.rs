//! Completing `cargo weakmem`, without taking the rest of `cargo` from the shell.

use crate::arguments::Arguments;
use clap::{Command, CommandFactory};
use weakmem::Diagnostic;
use weakmem::command::manual::{self, Shell};

/// A name with no dash, which bash's script could not tell from a subcommand.
const INNER: &str = "cargo_weakmem";

pub fn script(shell: Shell) -> Result<String, Diagnostic> {
    let command = Arguments::command();
    match shell {
        // cargo's own script looks for a function that has the subcommand's name.
        Shell::Zsh => Ok(manual::script(shell, command)),
        // Its completions add to those that cargo has.
        Shell::Fish => {
            Ok(manual::script(shell, Command::new("cargo").subcommand(command.name("weakmem"))))
        }
        Shell::Bash => Ok(manual::script(shell, command.name(INNER)) + include_str!("bridge.bash")),
        _ => Err(Diagnostic::new(format!(
            "{shell} cannot complete one subcommand of cargo: the shells are bash, zsh and fish"
        ))),
    }
}
