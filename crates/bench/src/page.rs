//! Measures docs/performance.md again.
//!
//! A block of figures follows an `sh` block that holds one `cargo figures` command, and ends at a
//! comment. The command is run, and what it prints takes the place of the old figures.

use crate::run::Bench;
use crate::sheet::Sheet;
use crate::{Line, Mode};
use anyhow::{Context, Result, ensure};
use clap::{Args, Parser};
use std::io::Write;
use std::ops::Range;

const PAGE: &str = "docs/performance.md";
const START: &str = "```sh\ncargo figures ";
const AFTER_COMMAND: &str = "\n```\n\n";
const END: &str = "\n<!-- end of the figures -->";

#[derive(Args)]
pub struct Arguments {
    /// Only the blocks whose commands contain one of these
    filters: Vec<String>,
}

struct Block {
    command: String,
    mode: Mode,
    figures: Range<usize>,
}

fn blocks(page: &str) -> Result<Vec<Block>> {
    let mut blocks = Vec::new();
    for (at, _) in page.match_indices(START) {
        let rest = &page[at + START.len()..];
        let (command, rest) = rest.split_once(AFTER_COMMAND).context("a block has no end")?;
        if command.starts_with("page") {
            continue;
        }
        let mode = Line::try_parse_from(["figures"].into_iter().chain(command.split(' ')))?.mode();
        let length = rest.find(END).filter(|&end| !rest[..end].contains(START));
        let length = length.with_context(|| format!("the figures of `{command}` have no end"))?;
        let start = page.len() - rest.len();
        blocks.push(Block { command: command.into(), mode, figures: start..start + length });
    }
    Ok(blocks)
}

/// The page is saved after each block, so a run that is stopped keeps what it has measured.
pub fn run(arguments: &Arguments, bench: &Bench) -> Result<()> {
    let path = bench.root.join(PAGE);
    let mut page = std::fs::read_to_string(&path)?;
    let mut blocks = blocks(&page)?;
    blocks.retain(|block| crate::is_wanted(&block.command, &arguments.filters));
    ensure!(!blocks.is_empty(), "no command contains {}", arguments.filters.join(" or "));
    for peer in blocks.iter().filter_map(|block| block.mode.peer()) {
        bench.peers.need(peer)?;
    }
    // From the last, since the places of those before it then stay.
    for Block { command, mode, figures } in blocks.into_iter().rev() {
        println!("\n$ cargo figures {command}");
        let mut sheet = Sheet::default();
        mode.run(bench, &mut sheet).with_context(|| format!("in `cargo figures {command}`"))?;
        page.replace_range(figures, &sheet.text);
        let mut file = tempfile::NamedTempFile::new_in(bench.root.join("docs"))?;
        file.as_file().set_permissions(path.metadata()?.permissions())?;
        file.write_all(page.as_bytes())?;
        file.persist(&path)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_figures_are_replaced() {
        let page =
            "A\n\n```sh\ncargo figures traces\n```\n\nold\n\n<!-- end of the figures -->\nB\n";
        let [block] = &blocks(page).unwrap()[..] else { panic!("there is one block") };
        assert_eq!((&*block.command, &page[block.figures.clone()]), ("traces", "old\n"));
    }

    #[test]
    fn a_block_with_no_end_or_an_unknown_command_is_refused() {
        let block = |command| format!("```sh\ncargo figures {command}\n```\n\nold\n");
        assert!(blocks(&(block("traces") + &block("proofs") + END)).is_err());
        assert!(blocks(&(block("traces --fast") + END)).is_err());
    }

    #[test]
    fn each_table_of_the_page_is_measured_by_a_command() {
        let page = std::fs::read_to_string(crate::root().join(PAGE)).unwrap();
        let blocks = blocks(&page).unwrap();
        assert!(!blocks.is_empty());
        for (at, _) in page.match_indices("|--:|") {
            let line = page[..at].lines().count();
            assert!(blocks.iter().any(|it| it.figures.contains(&at)), "{PAGE}:{line}");
        }
    }
}
