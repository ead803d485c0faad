//! Saved witnesses.

use crate::{Bench, RACE, support};

const PROGRAM: &str =
    "#include <assert.h>\n#include <limit.h>\nint main(void) { assert(LIMIT < N); }\n";
const FLAGS: &str = "-- -Iin␣clude -DN=1";

fn saved() -> Bench {
    let bench = Bench::new();
    bench.write("a.c", PROGRAM);
    // No step is in this header.
    bench.write("in clude/limit.h", "#define LIMIT 3\n");
    bench.write("mine.cat", "include \"part.cat\"\nacyclic po | rf | co | fr as sc\n");
    bench.write("part.cat", "include \"cos.cat\"\n");
    bench.run(1, &format!("check a.c --model mine.cat --report w.json {FLAGS}"));
    bench
}

/// What a replay says has changed.
#[track_caller]
pub fn changes(bench: &Bench, line: &str) -> Vec<String> {
    let run = bench.run(1, &format!("check --replay w.json --json {line}"));
    let changes: Vec<String> =
        serde_json::from_value(run.json()["stale"].take()).unwrap_or_default();
    assert_eq!(run.stderr.contains("may no longer hold"), !changes.is_empty());
    changes
}

#[test]
fn a_replay_needs_no_compiler_and_answers_as_the_search_did() {
    let bench = Bench::new();
    let json = bench.run(1, &format!("{RACE} --json --report w.witness")).stdout;
    assert_eq!(
        bench.run(1, &format!("{RACE} --json --replay w.witness --clang none --jobs 1")).stdout,
        json
    );
    assert_eq!(bench.run(1, "check --json --replay w.witness").stdout, json);
    bench.write("marked.json", &format!("\u{feff}{}", bench.read("w.witness")));
    assert_eq!(bench.run(1, "check --json --replay marked.json").stdout, json);
    bench.assert_refused("prove --replay w.witness", "a witness of `check`, and not of `prove`");
}

#[test]
fn a_replay_names_each_option_that_has_changed() {
    let bench = saved();
    assert_eq!(
        changes(&bench, &format!("--seed 0 ./a.c --timeout 9 --model=mine.cat {FLAGS}")),
        [""; 0]
    );
    assert_eq!(
        changes(&bench, "a.c --model sc --leaks -- -DN=4"),
        [
            "--leaks changed from not given to given",
            "--model changed from `mine.cat` to `sc`",
            "COMPILER FLAGS changed from `-Iin clude -DN=1` to `-DN=4`"
        ]
    );
}

#[test]
fn a_replay_names_each_file_that_has_changed() {
    let bench = saved();
    for file in ["a.c", "in clude/limit.h", "mine.cat", "part.cat"] {
        let text = bench.read(file);
        bench.write(file, &format!("{text}\n"));
        assert_eq!(changes(&bench, ""), [format!("{file} has changed")]);
        std::fs::remove_file(bench.path(file)).unwrap();
        assert_eq!(changes(&bench, ""), [format!("{file} is gone")]);
        bench.write(file, &text);
    }
    bench.write("copy/b.c", PROGRAM);
    let copy = format!("copy/b.c --model mine.cat {FLAGS}");
    assert_eq!(changes(&bench, &copy), [""; 0]);
    bench.write("copy/b.c", "int main(void) {}");
    assert_eq!(changes(&bench, &copy), ["copy/b.c has changed"]);
}

#[test]
fn whatever_is_made_of_a_stale_witness_says_so_and_has_its_old_source() {
    let bench = saved();
    bench.write("a.c", "int main(void) {}");
    let run = bench.run(
        1,
        "check --replay w.json --report o.html --report o.svg --report o.dot --report o.sarif",
    );
    assert!(run.stdout.lines().last().unwrap().starts_with("Stale:"));
    for file in ["o.html", "o.svg", "o.dot", "o.sarif"] {
        assert!(bench.read(file).contains("a.c has changed"), "{file}");
    }
    assert!(bench.read("o.html").contains("int main(void) { assert(LIMIT"));
    assert!(bench.run(1, "check --replay o.html").stderr.contains("a.c has changed"));
}

#[test]
fn the_modules_of_a_crate_are_among_its_files() {
    let bench = Bench::new();
    bench.write("a.rs", "mod limit;\nfn main() {}");
    bench.write("limit.rs", "");
    let request = weakmem::Request { files: vec![bench.path("a.rs")], ..Default::default() };
    assert!(llvm::includes(&request).contains(&bench.path("limit.rs")));
}

#[test]
fn the_output_of_json_is_shown_with_a_doubt() {
    let bench = Bench::new();
    let first = bench.run(1, &format!("{RACE} --json"));
    bench.write("w.json", &first.stdout);
    let again = bench.run(1, &format!("{RACE} --replay w.json"));
    assert!(again.stdout.contains(first.json()["error"]["trace"][2]["text"].as_str().unwrap()));
    assert!(again.stderr.contains("does not identify its program"));
}

#[test]
fn a_file_that_is_no_whole_witness_is_refused() {
    let bench = Bench::new();
    bench
        .run(1, &format!("{RACE} --report w.json --report w.html --report w.sarif --report w.svg"));
    bench.run(0, &format!("{RACE} --model tso --report ok.json"));
    let (json, html) = (bench.read("w.json"), bench.read("w.html"));
    for (text, cause) in [
        ("", "no witness of weakmem"),
        ("[1]", "no witness of weakmem"),
        ("{\"verdict\": 1, \"saved\": 2}", "no witness of weakmem"),
        (&json[..json.len() - 3], "cut short"),
        (&html[..html.len() - 20], "cut short"),
        (&bench.read("w.sarif"), "no witness of weakmem"),
        (&bench.read("w.svg"), "no witness of weakmem"),
        (&bench.read("ok.json"), "holds no witness"),
        (&json.replace("\"format\": 1", "\"format\": 2"), "has format 2"),
        (&json.replace("\"column\": 1", "\"column\": 7"), "is damaged"),
        (&json.replace("\"to\": ", "\"to\": 9"), "is damaged"),
        (&json.replace("\"sha256\"", "\"other\""), "is damaged"),
    ] {
        bench.write("bad.json", text);
        bench.assert_refused(&format!("{RACE} --replay bad.json"), cause);
    }
    bench.assert_refused(&format!("{RACE} --replay none.json"), "cannot read it");
}

/// The file must never be written anew: it stands for those that users keep.
#[test]
fn a_witness_of_format_1_opens() {
    let bench = Bench::new();
    std::fs::copy(support::tests().join("reports/format-1.witness"), bench.path("w.json")).unwrap();
    let run =
        bench.run(1, "check --replay w.json --report w.html --report w.dot --report w.litmus");
    assert!(
        run.stdout.starts_with("violation (data-race)") && run.stderr.contains("race.c is gone")
    );
    assert!(bench.read("w.html").contains("atomic_store_explicit"));
    assert!(
        bench.read("w.dot").contains("label=\"race\"")
            && bench.read("w.dot").contains("label=\"rf\"")
    );
    assert!(bench.read("w.litmus").starts_with("C data-race"));
    assert!(bench.read("w.litmus").contains("may no longer hold: race.c is gone"));
    bench.run(0, "litmus w.litmus");
}
