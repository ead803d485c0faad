//! Files as editors and shells leave them.

use crate::{FORMATS, Folder, Run};

/// Without the times of litmus blocks.
fn answer(run: Run) -> (Option<i32>, Vec<String>, String) {
    let lines = run.stdout.lines().filter(|it| !it.starts_with("Time "));
    (run.status, lines.map(String::from).collect(), run.stderr)
}

#[test]
fn marks_and_line_ends_change_no_answer_and_utf_16_is_named() {
    for (name, words, _) in FORMATS {
        let folder = Folder::new();
        let (text, clean) = (folder.read(name), answer(folder.run(words)));
        for end in ["\r\n", "\r"] {
            folder.write(name, format!("\u{feff}{}", text.trim_end().replace('\n', end)));
            assert_eq!(answer(folder.run(words)), clean, "{name} with {end:?}");
        }
        for mark in ["\u{feff}", ""] {
            let units = mark.encode_utf16().chain(text.encode_utf16());
            folder.write(name, Vec::from_iter(units.flat_map(u16::to_le_bytes)));
            folder.assert_refused(words, "UTF-16");
        }
    }
}

#[test]
fn a_long_trace_whose_lines_end_in_cr_is_refused_for_that() {
    let folder = Folder::new();
    folder.write("t.axe", "0: v0 := 1\r".repeat(200_000));
    folder.assert_refused("monitor t.axe --model sc", "carriage return");
}

#[test]
fn a_model_in_a_pipe_is_refused_since_the_second_reading_would_allow_everything() {
    let folder = Folder::new();
    std::os::unix::fs::symlink("/dev/stdin", folder.path("piped.cat")).unwrap();
    let mut command = crate::support::weakmem("litmus", folder.0.path());
    command.args(["-model", "piped.cat", "sb.litmus"]).stdin(std::process::Stdio::piped());
    let run = Run::of(&mut command);
    assert!(run.status == Some(2) && run.stderr.contains("cannot be a pipe"), "{run:?}");
}

#[test]
fn json_keeps_the_answers_before_a_bad_trace() {
    let folder = Folder::new();
    folder.write("t.axe", "0: v0 := 1\n0: v0 == 0\ncheck\n0: v0 := 1\ncheck\n0: what\n");
    let run = folder.run("monitor t.axe --model sc --json");
    let json = run.json();
    let allowed =
        Vec::from_iter(json["traces"].as_array().unwrap().iter().map(|it| &it["allowed"]));
    assert_eq!(allowed, [false, true]);
    assert!(json["verdict"].is_null() && json["line"] == 6, "{json}");
    assert!(run.status == Some(2) && run.stderr.starts_with("error: t.axe:6: "), "{run:?}");
}

#[test]
fn an_empty_model_gets_a_warning() {
    let folder = Folder::new();
    folder.write("m.cat", "\n");
    let run = folder.run("litmus -model m.cat sb.litmus");
    assert_eq!((run.status, &*run.stderr), (Some(0), "warning: m.cat is empty\n"));
}
