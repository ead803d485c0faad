//! The help of `litmus` as a table of options, for shell completions and the man page.

use super::HELP;
use clap::{Arg, ArgAction, Command, ValueHint, value_parser};
use std::path::PathBuf;

/// The column in which the help says what an option means.
const MEANING: usize = 22;

/// An option as the help spells it, its value's name, and its meaning.
struct Row {
    heading: &'static str,
    spelling: &'static str,
    value: Option<&'static str>,
    meaning: String,
}

/// It parses nothing: options with one dash are beyond it, so it gives each name two.
pub fn description() -> Command {
    let [about, _usage, remark, groups @ .., status] = &Vec::from_iter(HELP.split("\n\n"))[..]
    else {
        unreachable!("the help has these paragraphs");
    };
    let tests = Arg::new("tests")
        .value_name("FILE|FOLDER|@LIST")
        .num_args(1..)
        .value_parser(value_parser!(PathBuf))
        .help("The tests");
    let command = Command::new("litmus")
        .about(*about)
        .long_about(format!("{about}.\n\n{}", remark.replace('\n', " ")))
        .after_help(*status)
        .arg(tests);
    groups.iter().flat_map(|group| rows(group)).fold(command, add)
}

fn rows(group: &'static str) -> Vec<Row> {
    let (mut rows, mut lines) = (Vec::<Row>::new(), group.lines());
    let heading = lines.next().unwrap_or_default().trim_end_matches(':');
    for (usage, meaning) in lines.map(|line| line.split_at(MEANING)) {
        let mut words = usage.split_whitespace();
        match (words.next(), rows.last_mut()) {
            (Some(spelling), _) => {
                rows.push(Row { heading, spelling, value: words.next(), meaning: meaning.into() });
            }
            (None, Some(row)) => row.meaning += &format!(" {meaning}"),
            (None, None) => {}
        }
    }
    rows
}

fn add(command: Command, Row { heading, spelling, value, meaning }: Row) -> Command {
    let name = spelling.trim_start_matches('-');
    if command.get_arguments().any(|it| it.get_id() == name) {
        return command.mut_arg(name, |option| {
            let first = option.get_help().map(ToString::to_string).unwrap_or_default();
            option.help(format!("{first}. With one dash: {meaning}"))
        });
    }
    let option = Arg::new(name).help_heading(heading).help(meaning);
    let option = match name.parse::<char>() {
        Ok(letter) => option.short(letter),
        Err(_) => option.long(name),
    };
    command.arg(match value {
        None => option.action(ArgAction::SetTrue),
        Some(value @ "FOLDER") => option.value_name(value).value_hint(ValueHint::DirPath),
        Some(value @ ("FILE" | "TEST" | "MODEL")) => {
            option.value_name(value).value_hint(ValueHint::FilePath)
        }
        Some(value) => option.value_name(value),
    })
}
