//! Files that are too large, or that stand for too much.

use crate::{FORMATS, Folder, RTL, each};
use std::fs::File;

/// A file with no blocks, which is one byte past a limit such as `4 GiB`.
fn make_larger(folder: &Folder, name: &str, limit: &str) {
    let (number, unit) = limit.split_once(' ').unwrap();
    let size = number.parse::<u64>().unwrap() << if unit == "GiB" { 30 } else { 20 };
    File::create(folder.path(name)).unwrap().set_len(size + 1).unwrap();
}

#[test]
fn a_file_past_its_limit_is_refused_unread_and_the_manual_has_that_limit() {
    let manual = std::fs::read_to_string(crate::support::root().join("docs/limits.md")).unwrap();
    let others = [
        ("run.checkpoint", "check p.ll --checkpoint run.checkpoint", "16 GiB"),
        ("sb.log", "run sb.litmus --logs .", "256 MiB"),
    ];
    for (name, words, limit) in FORMATS.into_iter().chain(others) {
        let folder = Folder::new();
        make_larger(&folder, name, limit);
        folder.assert_refused(words, &format!("{name}: it is larger than {limit}, the limit for"));
        assert!(manual.contains(&format!("| {limit} |")), "{limit}");
    }
}

#[test]
fn a_file_that_never_ends_is_refused() {
    let is_slow = std::env::var_os("WEAKMEM_SLOW").is_some();
    let formats = FORMATS.iter().filter(|it| is_slow || ["p.ll", "m.cat", "p.m"].contains(&it.0));
    for &(name, words, _) in formats.chain(&[("t.axe", "monitor t.axe --model sc", "")]) {
        let folder = Folder::new();
        std::fs::remove_file(folder.path(name)).unwrap();
        std::os::unix::fs::symlink("/dev/zero", folder.path(name)).unwrap();
        folder.assert_refused(words, if name == "t.axe" { "1048576 bytes" } else { "larger than" });
    }
}

#[test]
fn files_that_each_name_the_next_many_times_are_refused() {
    type Line = fn(usize) -> String;
    let bombs: [(&str, Line, &str, &str); 3] = [
        ("N.cfg", |it| format!("conf {it}.cfg\n"), "litmus -conf 0.cfg sb.litmus", "2000"),
        ("@N", |it| format!("@{it}\n"), "litmus @0", "20000"),
        ("N.uarch", |it| format!("Include \"{it}.uarch\".\n"), "uarch 0.uarch t.test", "64"),
    ];
    for (name, line, words, most) in bombs {
        let folder = Folder::new();
        for level in 0..=10 {
            let text = line(level + 1).repeat(if level < 10 { 10 } else { 0 });
            folder.write(&name.replace('N', &level.to_string()), text);
        }
        folder.assert_refused(words, &format!("more than {most} files are read"));
    }
}

#[test]
fn files_that_include_each_other_share_one_limit() {
    let folder = Folder::new();
    folder.write("part.cat", format!("// {}\n", "x".repeat(1 << 20)));
    folder.write("m.cat", "include \"part.cat\"\n".repeat(16));
    folder.assert_refused("litmus -model m.cat sb.litmus", "the files are larger than 16 MiB");
}

#[test]
fn a_short_text_that_stands_for_much_is_refused() {
    let folder = Folder::new();
    let arrays = each(100_000, |it| format!("int a{it}[4096];"));
    folder.write("a.litmus", format!("X86 a\n{{{arrays}}}\nP0;\n"));
    folder.assert_refused("litmus a.litmus", "at most 65536 values");
    let copies = each(100, |it| format!("b{it}=a;"));
    folder.write("a.litmus", format!("PTX a\n{{int a[4096];{copies}}}\nP0@cta 0, gpu 0;\n"));
    folder.assert_refused("litmus a.litmus", "at most 65536 values");
    folder.write("a.litmus", format!("C a\n{{}}\n{}", each(1025, |it| format!("P{it}() {{}}\n"))));
    folder.assert_refused("litmus a.litmus", "a.litmus:1027: a test has at most 1024 threads");

    let registers = each(200, |it| format!("$r{it} = 0 : [0:1]\n"));
    folder.write("p.rmm", format!("forbidden * process(1000) registers {registers} text nop"));
    folder.assert_refused("prove p.rmm", "times their tokens, are more than 67108864");

    folder.write("core.btor2", format!("1 sort bitvec 8\n2 constd 1 {}", "9".repeat(2 << 20)));
    folder.assert_refused(RTL, "is no number of 8 bits");
}

#[test]
fn a_trace_of_too_many_lines_is_refused_before_most_are_parsed() {
    let folder = Folder::new();
    folder.write("t.axe", "\n".repeat(50_000_001));
    folder.assert_refused(
        "monitor t.axe --model sc",
        "262144: the trace has more than 50000000 lines",
    );
}

#[test]
fn a_message_does_not_quote_the_whole_of_a_huge_word() {
    let word = "é".repeat(100) + &"w".repeat(200_000);
    for (name, words, _) in FORMATS.into_iter().filter(|it| it.0 != "names") {
        let folder = Folder::new();
        for text in [&word[200..], &format!("\"{word}")] {
            // A model may be no more than its title.
            folder.write(name, format!("{text} {text} {text}"));
            folder.assert_refused(words, "error: ");
        }
    }
}

/// Each of these takes up to a second to reach its limit.
#[test]
fn too_many_parts_are_refused() {
    let many = |part: &str| part.repeat((1 << 22) + 1);
    let folder = Folder::new();
    folder.write("a.litmus", format!("X86 a\n{{}}\nP0;\nexists {}", many("(")));
    folder.assert_refused("litmus a.litmus", "more than 4194304 tokens");
    if std::env::var_os("WEAKMEM_SLOW").is_none() {
        return;
    }
    for (name, words, _) in FORMATS {
        let text = match name {
            "m.cat" | "p.rmm" | "small.uarch" | "t.test" => many("("),
            "k.def" => format!("f() {{ {} }}", many(";")),
            _ => continue,
        };
        let folder = Folder::new();
        folder.write(name, text);
        folder.assert_refused(words, "more than 4194304 tokens");
    }
    folder.write("@all", "t\n".repeat(10_000_001));
    folder.assert_refused("litmus @all", "more than 10000000 tests");
    let parities = each(100, |it| format!("{} redxor 1 3\n", it + 4));
    folder.write(
        "core.btor2",
        format!("1 sort bitvec 1\n2 sort bitvec 65536\n3 input 2\n{parities}"),
    );
    folder.assert_refused(RTL, "more than 4194304 nodes");
    let far = each(3, |it| {
        format!(
            "@g{it} = global {{[200000000 x i8], i8}} {{[200000000 x i8] zeroinitializer, i8 1}}\n"
        )
    });
    folder.write("p.ll", folder.read("p.ll") + &far);
    folder.assert_refused("check p.ll", "take more than 256 MiB");
}
