//! The commands against their pages, and the command lines that are shown but cannot be run here.

use crate::pages::{self, Page};
use crate::support::root;
use crate::{CARGO_WEAKMEM, WEAKMEM, assert_none, run};

/// As the help lists them.
pub fn commands(program: &str) -> Vec<String> {
    let help = run(program, &["--help"]).stdout;
    let rows = help.lines().skip_while(|it| *it != "Commands:").skip(1);
    let names = rows.map_while(|it| it.split_whitespace().next());
    let names = Vec::from_iter(names.filter(|it| *it != "help").map(str::to_owned));
    assert!(names.iter().any(|it| it == "completions"), "{help}");
    names
}

#[test]
fn each_command_has_a_page_of_its_name() {
    let lacks_page = |name: &String| {
        let path = format!("docs/{name}.md");
        let says_it = |line: &String| line.contains(&format!("weakmem {name}"));
        !root().join(&path).exists() || {
            let page = Page::read(path.as_ref());
            !page.blocks.iter().flat_map(|it| &it.lines).any(says_it)
        }
    };
    let lacking = commands(WEAKMEM).into_iter().filter(lacks_page);
    assert_none(lacking.map(|name| format!("no docs/{name}.md shows how to call `{name}`")));
}

/// What the parser has against the calls of weakmem in a line of shell.
fn objections(line: &str) -> Vec<String> {
    let code = line.split(" #").next().unwrap_or_default();
    let mut objections = Vec::new();
    for call in code.split(['&', '|', ';', '>', '<', '(', ')']) {
        let words = Vec::from_iter(call.split_whitespace().map(|it| it.trim_matches(['\'', '"'])));
        let (program, words) = match &words[..] {
            ["weakmem", rest @ ..] => (WEAKMEM, rest),
            ["cargo", "weakmem", rest @ ..] => (CARGO_WEAKMEM, rest),
            _ => continue,
        };
        // The parser answers this only if it has taken all that comes before. A variable may be a number.
        let own = words.iter().take_while(|it| !["--", "\\"].contains(it));
        let own = own.map(|it| if it.contains(['$', '{']) { "1" } else { it }).chain(["--help"]);
        let answer = run(program, &Vec::from_iter(own));
        // `litmus` reads the file of `-conf` at once.
        if answer.status != Some(0) && !answer.stderr.contains("cannot find") {
            objections.push(format!("`{}`: {}", call.trim(), answer.stderr.trim()));
        }
    }
    objections
}

#[test]
fn each_call_in_an_sh_block_parses() {
    let mut complaints = Vec::new();
    for page in pages::all() {
        for block in page.blocks.iter().filter(|it| it.language == "sh") {
            for (line, text) in (block.line + 1..).zip(&block.lines) {
                let place = page.place(line);
                complaints.extend(objections(text).iter().map(|it| format!("{place}: {it}")));
            }
        }
    }
    assert_none(complaints);
}

#[test]
fn each_call_in_the_sample_workflow_parses() {
    let workflow = std::fs::read_to_string(root().join("examples/ci/weakmem.yml")).unwrap();
    let calls = workflow.lines().filter_map(|it| it.trim().strip_prefix("run: "));
    assert_none(calls.flat_map(objections));
}

#[test]
fn a_call_with_an_unknown_option_does_not_parse() {
    for line in [
        "weakmem check a.c --fast -- -DN=2",
        "cd tests && weakmem litmus -fast a.litmus",
        "cargo weakmem test --fast    # a comment",
        "weakmem verify a.c",
    ] {
        assert_eq!(objections(line).len(), 1, "{line}");
    }
}
