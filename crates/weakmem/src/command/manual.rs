//! Shell completions and man pages, made from a program's table of options.

use super::console::{Format, Status};
use super::{Answer, files};
use crate::Diagnostic;
use clap::{Args, Command};
pub use clap_complete::Shell;
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(Debug, Args)]
pub struct Completions {
    /// The shell that will read the script
    pub shell: Shell,
}

#[derive(Debug, Args)]
pub struct Man {
    /// The folder for the pages, such as ~/.local/share/man/man1
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
}

/// The script by which a shell completes the program that has the command's name.
pub fn script(shell: Shell, mut command: Command) -> String {
    let (name, mut script) = (command.get_name().to_owned(), Vec::new());
    clap_complete::generate(shell, &mut command, name, &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

pub fn show_script(script: String, format: Format) -> Answer {
    let text = match format {
        Format::Text => script,
        Format::Json => format!("{:#}\n", json!({"verdict": "ok", "bounds": [], "script": script})),
    };
    Ok((text, Status::Ok))
}

/// Writes a page for the program and one for each of its commands, and lists them.
pub fn write_pages(Man { out }: &Man, command: Command, format: Format) -> Answer {
    std::fs::create_dir_all(out).map_err(|error| {
        let message = format!("cannot make this folder: {}", error.kind());
        Diagnostic::at(out.display().to_string(), 0, message)
    })?;
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let shown = command.get_subcommands().filter(|it| !it.is_hide_set());
    let pages = [&command].into_iter().chain(shown).map(|it| write_page(it, out));
    let files = pages.collect::<Result<Vec<_>, _>>()?;
    let text = match format {
        Format::Text => files.join("\n"),
        Format::Json => format!("{:#}", json!({"verdict": "ok", "bounds": [], "files": files})),
    };
    Ok((text + "\n", Status::Ok))
}

fn write_page(command: &Command, folder: &Path) -> Result<String, Diagnostic> {
    let page = clap_mangen::Man::new(command.clone().after_help(None))
        .source(concat!("weakmem ", env!("CARGO_PKG_VERSION")));
    let path = folder.join(page.get_filename());
    files::save(&path, |out| {
        let mut text = Vec::new();
        page.render(&mut text)?;
        let last = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        out.write_all(in_ascii(&(String::from_utf8_lossy(&text) + &*sections(&last))).as_bytes())
    })?;
    Ok(path.display().to_string())
}

/// The text after the options, whose lines must stay apart. A line that ends in a colon is a heading.
fn sections(text: &str) -> String {
    let line = |line: &str| match line.strip_suffix(':').filter(|it| !it.starts_with(' ')) {
        Some(heading) => format!(".SH \"{}\"\n", heading.to_uppercase()),
        None => format!("\\&{}\n.br\n", line.trim().replace('\\', "\\e").replace('-', "\\-")),
    };
    text.lines().map(line).collect()
}

/// roff has no way to state an encoding.
fn in_ascii(text: &str) -> String {
    let spell = |it: char| match it.is_ascii() {
        true => it.to_string(),
        false => format!("\\[u{:04X}]", u32::from(it)),
    };
    text.chars().map(spell).collect()
}
