//! Completions, as bash runs them, and man pages.

use crate::commands::commands;
use crate::support::root;
use crate::{CARGO_WEAKMEM, WEAKMEM, bash, run};

/// What bash offers for the last word of a line, after a script.
fn offers(script: &str, line: &str) -> String {
    let press_tab = format!(
        r#"{script}
        COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        [[ $(complete -p "${{COMP_WORDS[0]}}") =~ -F\ ([^ ]+) ]]
        "${{BASH_REMATCH[1]}}" "${{COMP_WORDS[0]}}" "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
        echo -n "${{COMPREPLY[*]}}""#
    );
    bash(&press_tab, &root()).stdout
}

#[test]
fn bash_completes_commands_options_and_values() {
    for (line, expected) in [
        ("weakmem line", "linearize"),
        ("weakmem check --stro", "--strong-cas"),
        ("weakmem check --engine statef", "stateful"),
        ("weakmem litmus --speed", "--speedcheck"),
        ("weakmem doctor ru", "rust rumur"),
    ] {
        assert_eq!(offers("eval \"$(weakmem completions bash)\"", line), expected, "{line}");
    }
}

#[test]
fn bash_completes_cargo_weakmem_and_still_the_rest_of_cargo() {
    let script = r#"theirs() { COMPREPLY=(--release); }; complete -F theirs cargo
        eval "$(cargo weakmem completions bash)"; eval "$(cargo weakmem completions bash)""#;
    assert_eq!(offers(script, "cargo weakmem test --no-cfg"), "--no-cfg-miri");
    assert_eq!(offers(script, "cargo build --rel"), "--release");
}

#[test]
fn the_other_shells_get_the_options_too() {
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        assert!(run(WEAKMEM, &["completions", shell]).stdout.contains("speedcheck"), "{shell}");
    }
    for shell in ["zsh", "fish"] {
        assert!(run(CARGO_WEAKMEM, &["completions", shell]).stdout.contains("no-cfg-miri"));
    }
    assert_eq!(run(WEAKMEM, &["completions", "csh"]).status, Some(2));
    assert_eq!(run(CARGO_WEAKMEM, &["completions", "elvish"]).status, Some(2));
}

#[test]
fn each_command_has_a_man_page_with_the_options_of_its_help() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("man/man1");
    for (program, name) in [(WEAKMEM, "weakmem"), (CARGO_WEAKMEM, "cargo-weakmem")] {
        assert_eq!(run(program, &["man", "--out", out.to_str().unwrap()]).status, Some(0));
        assert!(out.join(format!("{name}.1")).exists());
        for command in commands(program) {
            let page = std::fs::read_to_string(out.join(format!("{name}-{command}.1"))).unwrap();
            let (page, help) =
                (page.replace("\\-", "-"), run(program, &[&command, "--help"]).stdout);
            let words = help.lines().filter_map(|line| line.split_whitespace().next());
            for option in words.filter(|it| it.starts_with('-')) {
                assert!(page.contains(option.trim_end_matches(',')), "{command} {option}");
            }
            assert!(page.is_ascii(), "{command}");
            assert_eq!(help.contains("Exit status:"), page.contains(".SH \"EXIT STATUS\""));
        }
    }
}

#[test]
fn a_folder_that_cannot_be_made_is_refused() {
    let answer = run(WEAKMEM, &["man", "--out", &format!("{WEAKMEM}/man")]);
    assert_eq!(answer.status, Some(2));
    assert!(answer.stderr.contains("cannot make this folder"), "{answer:?}");
}
