//! The machine, and the tools that can name their versions.

use crate::peers::Peer;
use crate::run::{Bench, attempt};
use crate::sheet::Sheet;
use anyhow::{Context, Result};
use std::path::PathBuf;
use std::process::{Command, Stdio};

pub fn run(bench: &Bench, sheet: &mut Sheet) -> Result<()> {
    let processors = std::fs::read_to_string("/proc/cpuinfo")?;
    let field = |name| {
        let mut fields = processors.lines().filter_map(|line| line.split_once(':'));
        fields.find(|it| it.0.trim() == name).map_or("unknown", |it| it.1.trim())
    };
    let mut versions = Vec::new();
    for (name, program, option) in [
        ("clang", Some(PathBuf::from("clang")), "--version"),
        ("Rust", Some("rustc".into()), "--version"),
        ("Yosys", Some("yosys".into()), "-V"),
        ("Rumur", Some("rumur".into()), "--version"),
        ("GenMC", bench.peers.find(Peer::Genmc)?, "--version"),
        ("herd7", bench.peers.find(Peer::Herd7)?, "-version"),
        ("SPIN", bench.peers.find(Peer::Spin)?, "-V"),
    ] {
        let Some(program) = program else { continue };
        let (_, output, _) = attempt(Command::new(program).arg(option).stderr(Stdio::null()))?;
        let version = version(&output).with_context(|| format!("{name} says {output}"))?;
        versions.push(format!("{name} {version}"));
    }
    sheet.paragraph(format!(
        "The machine has {} cores of an {} (family {}, model {}). The tools are {}.",
        std::thread::available_parallelism()?,
        field("model name"),
        field("cpu family"),
        field("model"),
        versions.join(", "),
    ));
    Ok(())
}

/// The first number with a dot in it.
fn version(text: &str) -> Option<&str> {
    let numbers = text.split(|it: char| !it.is_ascii_digit() && it != '.');
    numbers.map(|it| it.trim_matches('.')).find(|it| it.contains('.'))
}
