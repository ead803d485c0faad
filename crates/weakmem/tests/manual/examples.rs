//! Each `console` block is run by bash, and must print what it shows.
//!
//! A line that starts with `$ ` is a command, and the lines up to the next are its two streams. A line
//! `...` stands for any lines, and `...` within a line for any text. The blocks of a page run in order,
//! each from the top of one temporary folder with a copy of `examples` and `benchmarks`.

use crate::pages::{self, Block, Page};
use crate::support::root;
use crate::{assert_none, bash};
use std::path::Path;

/// Ends the output of a command, and is followed by its status and a newline.
const END: char = '\u{1e}';

/// The statuses of a refusal, and of a program that cannot be started.
const REFUSALS: [&str; 3] = ["2", "126", "127"];

struct Step<'a> {
    line: usize,
    command: String,
    shown: Vec<&'a str>,
}

fn steps(block: &Block) -> Option<Vec<Step<'_>>> {
    let mut steps = Vec::<Step>::new();
    for (line, text) in (block.line + 1..).zip(&block.lines) {
        match text.strip_prefix("$ ") {
            Some(command) => steps.push(Step { line, command: command.into(), shown: Vec::new() }),
            None if steps.last()?.command.ends_with('\\') => {
                steps.last_mut()?.command += &format!("\n{text}");
            }
            None => steps.last_mut()?.shown.push(text),
        }
    }
    Some(steps)
}

fn complaint(page: &Page, block: &Block, folder: &Path) -> Option<String> {
    let Some(steps) = steps(block) else {
        return Some(format!("{}: the block does not begin with `$ `", page.place(block.line)));
    };
    // The status is handed on, for a command such as `echo $?`.
    let ending = format!("ended=$?; echo \"{END}$ended\"; (exit $ended)");
    let script = String::from_iter(steps.iter().map(|it| format!("{}\n{ending}\n", it.command)));
    let output = bash(&script, folder).stdout;
    let mut rest = &*output;
    for Step { line, command, shown } in steps {
        let (printed, after) = rest.split_once(END).unwrap_or((rest, ""));
        let (status, after) = after.split_once('\n').unwrap_or_default();
        let shows_error = shown.iter().any(|it| it.contains("error:"));
        let has_run = !status.is_empty() && (shows_error || !REFUSALS.contains(&status));
        if !(has_run && lines_fit(&shown, &Vec::from_iter(printed.lines()))) {
            let place = page.place(line);
            return Some(format!(
                "{place}: `{command}` ended with {status}, and printed:\n{printed}"
            ));
        }
        rest = after;
    }
    None
}

fn lines_fit(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.iter().all(|it| it.is_empty()),
        [gap, rest @ ..] if gap.trim() == "..." => {
            (0..=printed.len()).any(|skipped| lines_fit(rest, &printed[skipped..]))
        }
        [line, rest @ ..] => {
            line_fits(line.trim_end(), printed.first().map_or("", |it| it.trim_end()))
                && lines_fit(rest, printed.get(1..).unwrap_or_default())
        }
    }
}

fn line_fits(shown: &str, printed: &str) -> bool {
    let Some((start, rest)) = shown.split_once("...") else { return shown == printed };
    printed.strip_prefix(start).is_some_and(|tail| {
        (0..=tail.len()).filter_map(|at| tail.get(at..)).any(|tail| line_fits(rest, tail))
    })
}

/// It stops at the first block that fails, since later ones may build on it.
fn first_complaint(page: &Page) -> Option<String> {
    let mut blocks = page.blocks.iter().filter(|it| it.language == "console").peekable();
    blocks.peek()?;
    let folder = tempfile::tempdir().unwrap();
    for name in ["examples", "benchmarks"] {
        copy(&root().join(name), &folder.path().join(name));
    }
    blocks.find_map(|block| complaint(page, block, folder.path()))
}

fn copy(from: &Path, to: &Path) {
    if from.is_file() {
        std::fs::copy(from, to).unwrap();
    } else if !from.ends_with("target") {
        std::fs::create_dir(to).unwrap();
        let names = from.read_dir().unwrap().map(|entry| entry.unwrap().file_name());
        names.for_each(|name| copy(&from.join(&name), &to.join(&name)));
    }
}

/// `WEAKMEM_PAGE=docs/check.md` runs only that page.
#[test]
fn each_console_block_prints_what_it_shows() {
    let only = std::env::var_os("WEAKMEM_PAGE");
    let mut pages = pages::all();
    pages.retain(|page| only.as_ref().is_none_or(|it| page.path.ends_with(it)));
    assert!(pages.iter().flat_map(|it| &it.blocks).any(|it| it.language == "console"));
    assert_none(pages.iter().filter_map(first_complaint));
}

#[test]
fn a_block_that_shows_something_else_fails() {
    let passes = |block| {
        let page = Page::parse("page.md".as_ref(), &format!("```console\n{block}\n```"));
        complaint(&page, &page.blocks[0], &root()).is_none()
    };
    for right in [
        "$ seq 5\n1\n...\n5",
        "$ echo a \\\n  b c\na ... c",
        "$ false\n$ echo $?\n1",
        "$ weakmem check absent.c\nerror: ...",
    ] {
        assert!(passes(right), "{right}");
    }
    for wrong in [
        "$ seq 2\n1",
        "$ seq 2\n1\n2\n3",
        "$ seq 5\n...\n4",
        "$ echo a b c\na ... b",
        "$ weakmem check absent.c\n...",
        "$ exit\n$ echo a\n...",
        "echo a",
    ] {
        assert!(!passes(wrong), "{wrong}");
    }
}
