//! What users and scripts see of `weakmem litmus` and `weakmem models`.

mod language;
mod limits;
mod mistakes;
mod options;
mod pictures;
#[allow(dead_code)]
#[path = "../support/mod.rs"]
mod support;

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use support::{Run, root};
use tempfile::TempDir;

const SB: &str = "store_buffering.litmus";

/// The examples, in a folder that a test may add to.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        for example in root().join("examples/litmus").read_dir().unwrap().map(Result::unwrap) {
            std::fs::copy(example.path(), folder.path().join(example.file_name())).unwrap();
        }
        Self(folder)
    }

    fn with(self, name: &str, text: &str) -> Self {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
        self
    }

    /// Adds `vast.litmus`, which has far more executions than any run can count.
    fn with_vast_test(self) -> Self {
        let row =
            |cell: &dyn Fn(usize) -> String| Vec::from_iter((0..6).map(cell)).join("|") + ";\n";
        let mut text = "X86 vast\n{}\n".to_owned() + &row(&|thread| format!("P{thread}"));
        for step in 0..5 {
            text += &row(&|thread| format!("MOV [x],${}", 1 + thread * 5 + step));
            text += &row(&|_| "MOV EAX,[x]".to_owned());
        }
        self.with("vast.litmus", &(text + "exists (x=1)\n"))
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_weakmem"));
        command.current_dir(&self.0).env_remove("HERDLIB").args(words.split_whitespace());
        command
    }

    fn litmus(&self, words: &str) -> Run {
        timeless(&mut self.command(&format!("litmus {words}")))
    }

    /// What follows the word in each line that starts with it, in a run that must succeed.
    fn lines(&self, word: &str, words: &str) -> Vec<String> {
        let run = self.litmus(words);
        assert_eq!(run.status, Some(0), "{words}: {run:?}");
        after(word, &run)
    }

    fn observation(&self, words: &str) -> String {
        self.lines("Observation", words).join("; ")
    }
}

fn timeless(command: &mut Command) -> Run {
    let mut run = Run::of(command);
    let line = |line: &str| match line.strip_prefix("Time ").and_then(|rest| rest.split_once(' ')) {
        Some((name, seconds)) if seconds.trim().parse::<f64>().is_ok() => {
            format!("Time {name} 0.00\n")
        }
        _ => line.to_owned(),
    };
    run.stdout = run.stdout.split_inclusive('\n').map(line).collect();
    run
}

fn after(word: &str, run: &Run) -> Vec<String> {
    let rest = |line: &str| Some(line.strip_prefix(word)?.strip_prefix(' ')?.to_owned());
    run.stdout.lines().filter_map(rest).collect()
}

#[test]
fn the_examples_read_as_recorded_with_any_number_of_jobs() {
    let folder = Folder::new();
    let run = folder.litmus(".");
    assert_eq!((run.status, &*run.stderr), (Some(0), ""));
    insta::assert_snapshot!("examples", run.stdout);
    assert_eq!(folder.litmus("--jobs 8 --why ."), folder.litmus("--jobs 1 --why ."));
}

#[test]
fn each_sort_of_explanation_reads_as_recorded() {
    let example = Folder::new().read(SB);
    let why = |(axiom, condition): (&str, &str)| {
        let model =
            format!("include \"cos.cat\"\nlet miss = po; fre\nlet both = miss; miss\n{axiom}\n");
        let test = example.replace("exists (0:EAX=0 /\\ 1:EAX=0)", condition);
        let folder = Folder::new().with("m.cat", &model).with("t.litmus", &test);
        let block = folder.litmus("--why -model m.cat t.litmus").stdout;
        let (_, end) = block.split_once("Hash=").expect("a block");
        format!("{axiom}; {condition}{}", &end[end.find('\n').unwrap()..])
    };
    let cases = [
        ("irreflexive both as twice", "exists (0:EAX=0 /\\ 1:EAX=0)"),
        ("empty miss", "forall (0:EAX=1)"),
        ("empty range(rf) & domain(fre)", "~exists (0:EAX=0)"),
        ("~empty fre", "exists (0:EAX=1 /\\ 1:EAX=1)"),
        ("with nothing from {}", "exists (0:EAX=0)"),
        ("empty miss", "exists (0:EAX=7)"),
        ("empty miss", "exists (0:EAX=1)"),
    ];
    insta::assert_snapshot!("explanations", String::from_iter(cases.map(why)));
}

#[test]
fn the_manual_shows_a_real_explanation() {
    let run = Folder::new().litmus(&format!("--why --model interleaving.cat {SB}"));
    let why = &run.stdout[run.stdout.find("Why: ").expect("an explanation")..];
    let manual = std::fs::read_to_string(root().join("docs/litmus.md")).unwrap();
    assert!(manual.contains(why.trim_end()), "{why}");
}

#[test]
fn json_has_an_entry_for_each_test_and_the_worst_verdict() {
    let run =
        Folder::new().litmus(&format!("--json --why --model interleaving.cat {SB} absent.litmus"));
    assert_eq!((run.status, run.json()["verdict"].is_null()), (Some(2), true));
    insta::assert_snapshot!("json", run.stdout);
}

#[cfg(unix)]
#[test]
fn called_as_herd7_the_binary_is_the_litmus_command() {
    let folder = Folder::new();
    let link = folder.0.path().join("herd7");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_weakmem"), &link).unwrap();
    let herd7 =
        |word| timeless(Command::new(&link).current_dir(&folder.0).env_remove("HERDLIB").arg(word));
    assert_eq!(herd7(SB), folder.litmus(SB));
    assert!(herd7("-version").stdout.starts_with("7.58, Rev: weakmem "));
}

#[test]
fn common_options_may_come_before_the_command() {
    let run = Run::of(&mut Folder::new().command(&format!("--json -j 1 litmus -model sc {SB}")));
    assert_eq!(run.json()["tests"][0]["observation"], "Never");
}

#[test]
fn lists_nest_and_are_relative_to_their_own_folder() {
    let folder = Folder::new()
        .with("sub/@all", "# a comment\r\n../message_passing.litmus\r\n\r\n@more\r\n")
        .with("sub/@more", "../store_buffering.litmus")
        .with("plain.txt", "store_buffering.litmus\nstore_buffering.litmus\n")
        .with("@loop", "@loop\nstore_buffering.litmus\n");
    assert_eq!(folder.lines("Test", "sub/@all"), ["MP+dmb+addr Allowed", "SB Allowed"]);
    assert_eq!(folder.lines("Test", "@plain.txt"), ["SB Allowed", "SB Allowed"]);

    let list = std::fs::File::open(folder.0.path().join("plain.txt")).unwrap();
    assert_eq!(after("Test", &Run::of(folder.command("litmus").stdin(list))).len(), 2);

    let run = folder.litmus("@loop");
    assert_eq!((run.status, after("Test", &run).len()), (Some(2), 1));
    assert!(run.stderr.starts_with("error: @loop: the list names itself"), "{run:?}");
}

#[test]
fn a_file_as_an_editor_saves_it_gives_the_same_block() {
    let folder = Folder::new();
    let text = format!("\u{feff}{}", folder.read(SB).trim_end().replace('\n', "\r\n"));
    let folder = folder.with("mes tests/é.litmus", &text);
    assert_eq!(timeless(folder.command("litmus").arg("mes tests")), folder.litmus(SB));
}

#[test]
fn a_broken_test_is_reported_and_the_others_run() {
    let folder = Folder::new();
    let broken = folder.read(SB).replace("MOV EAX,[x]", "FROB EAX,[x]");
    let run = folder.with("broken.litmus", &broken).litmus(".");
    assert_eq!((run.status, after("Test", &run).len()), (Some(2), 4));
    assert!(run.stderr.starts_with("error: ./broken.litmus:6: "), "{run:?}");
    assert!(
        run.stderr.contains("FROB") && run.stderr.ends_with("1 of 5 tests refused\n"),
        "{run:?}"
    );
}

#[test]
fn a_broken_model_is_reported_once() {
    for text in ["\"m\"\nacyclic po |\n)", "\"m\"\n\nacyclic po | nonsense"] {
        let run = Folder::new().with("m.cat", text).litmus(&format!("-model m.cat {SB} {SB} {SB}"));
        assert_eq!((run.status, &*run.stdout), (Some(2), ""));
        assert!(run.stderr.starts_with("error: m.cat:3: "), "{run:?}");
        assert_eq!(run.stderr.matches("error:").count(), 1, "{run:?}");
    }
}

#[test]
fn a_test_out_of_time_has_no_block_and_the_next_one_runs() {
    let run = Folder::new().with_vast_test().litmus(&format!("-j 1 -timeout 2 vast.litmus {SB}"));
    assert_eq!((run.status, after("Test", &run)), (Some(3), vec!["SB Allowed".to_owned()]));
    assert!(run.stderr.contains("vast.litmus: no result before the time limit"), "{run:?}");
}

#[test]
fn a_limit_on_the_run_cuts_every_test_that_has_not_ended() {
    let folder = Folder::new().with_vast_test();
    for (limit, reason) in [("--timeout 0.05", "timeout"), ("--memory 1k", "memory")] {
        let run = folder.litmus(&format!("--json -j 1 {limit} vast.litmus {SB}"));
        let json = run.json();
        assert_eq!((run.status, &json["verdict"]), (Some(3), &"inconclusive".into()));
        assert_eq!([&json["tests"][0]["reason"], &json["tests"][1]["reason"]], [reason; 2]);
    }
}

#[cfg(unix)]
#[test]
fn blocks_come_while_a_later_test_runs_and_an_interrupt_ends_it() {
    let folder = Folder::new().with_vast_test();
    let mut command = folder.command(&format!("litmus {SB} vast.litmus"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let first = lines.next().unwrap().unwrap();
    let interrupt = format!("kill -INT {}", child.id());
    assert!(Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    assert_eq!((&*first, child.wait().unwrap().code()), ("Test SB Allowed", Some(3)));
}

#[test]
fn a_loop_at_its_bound_is_marked_and_warned_of() {
    let text = "X86 spin\n{}\nP0 | P1;\nMOV [x],$1 | L: MOV EAX,[x];\n | CMP EAX,$1;\n | JNE L;\nexists (1:EAX=1)";
    let folder = Folder::new().with("spin.litmus", text);
    let run = folder.litmus("-unroll 4 spin.litmus");
    assert_eq!((run.status, after("Loop", &run)), (Some(0), vec!["Ok".to_owned()]));
    assert_eq!(after("Observation", &run), ["spin Always 5 0"]);
    assert!(run.stderr.starts_with("warning: spin.litmus: the loop at L"), "{run:?}");
    assert_eq!(folder.litmus("--json spin.litmus").json()["bounds"].as_array().unwrap().len(), 1);
}

#[test]
fn a_printed_model_gives_the_answers_of_the_built_in_one() {
    let list = Run::of(&mut Folder::new().command("models")).stdout;
    for (model, test) in
        [("tso", SB), ("armv8", "message_passing.litmus"), ("lkmm", "grace_period.litmus")]
    {
        assert!(list.lines().any(|line| line.starts_with(&format!("{model} "))), "{list}");
        let text = Run::of(&mut Folder::new().command(&format!("models {model}"))).stdout;
        let folder = Folder::new().with("copy.cat", &text);
        let answer = |model| folder.litmus(&format!("--model {model} {test}"));
        assert_eq!(answer("copy.cat"), answer(model));
    }
    let unknown = Run::of(&mut Folder::new().command("models alpha"));
    assert!(unknown.status == Some(2) && unknown.stderr.contains("sc, tso"), "{unknown:?}");
}
