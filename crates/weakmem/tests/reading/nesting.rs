//! Each way to nest: past its limit, far past it, and just inside.

use crate::{Folder, PROTOCOL, RTL, each};

/// Frames around the nested part count too.
const SLACK: usize = 6;

fn wrapped(open: &str, inner: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), inner, &close.repeat(depth)].concat()
}

/// The deepest text that is not refused must be near the limit, and must run to its end.
#[track_caller]
fn assert_limit(name: &str, words: &str, most: usize, text: impl Fn(usize) -> String) {
    let (folder, cause) = (Folder::new(), format!("nested more than {most} deep"));
    folder.write(name, text(20_000));
    folder.assert_refused(words, &cause);
    let inside = (most - SLACK..=most + 1).rev().find_map(|depth| {
        folder.write(name, text(depth));
        Some((depth, folder.run(words))).filter(|it| !it.1.stderr.contains(&cause))
    });
    let (depth, run) = inside.expect("the limit is lower than the manual says");
    let has_ended = matches!(run.status, Some(0 | 1)) || run.stderr.contains("absent");
    assert!(depth <= most && has_ended, "{depth}: {run:?}");
}

/// Chains inside the first operands of chains. No recursion of the parser is as deep as their tree.
fn staircase(first: &str, link: &str) -> String {
    wrapped("(", first, &(link.repeat(100) + ")"), 90)
}

#[test]
fn ir() {
    let main = "\ndefine i32 @main() {\n ret i32 0\n}\n";
    for (start, open, inner, close) in [
        ("@x = external global ", "[1 x ", "i8", "]"),
        ("@x = global i64 ", "add (i64 1, i64 ", "1", ")"),
        ("!0 = !{}\n!1 = !DIExpression(", "!{", "!0", "}"),
    ] {
        let end = if start.starts_with('!') { ")" } else { "" };
        let text = |depth| [start, &wrapped(open, inner, close, depth), end, main].concat();
        assert_limit("p.ll", "check p.ll", 128, text);
    }
    let named = |depth| each(depth, |it| format!("%t{} = type {{ %t{it} }}\n", it + 1));
    assert_limit("p.ll", "check p.ll", 128, |it| format!("%t0 = type i8\n{}{main}", named(it)));
}

#[test]
fn litmus_tests() {
    let words = "litmus a.litmus";
    for (open, close) in [("(", ")"), ("~", ""), ("x=0 => ", "")] {
        let text = |it| format!("X86 a\n{{}}\nP0;\nexists {}", wrapped(open, "x=0", close, it));
        assert_limit("a.litmus", words, 200, text);
    }
    let head = ["C a\n{}\nP0(int *x)", "OpenCL a\n{}\nP0@wg 0, dev 0 (global int *x)"];
    for head in head {
        let test = |code: String| format!("{head} {{ {code} }}\nexists x=1");
        for (open, close) in [("(", ")"), ("", "+1")] {
            let text = |it| test(format!("*x = {};", wrapped(open, "1", close, it)));
            assert_limit("a.litmus", words, 200, text);
        }
        assert_limit("a.litmus", words, 200, |it| test(wrapped("if (1) ", "*x = 1;", "", it)));
        let folder = Folder::new();
        folder.write("a.litmus", test(format!("*x = {};", staircase("1", "+1"))));
        folder.assert_refused(words, "nested more than 200 deep");
    }
    let scopes = |it| format!("LISA a\n{{}}\nP0;\nscopes: {}\n", wrapped("(cta ", "P0", ")", it));
    assert_limit("a.litmus", "litmus -model sc a.litmus", 64, scopes);
}

#[test]
fn macros() {
    let folder = Folder::new();
    folder.write("a.litmus", "C a\n{}\nP0(int *x) { *x = f0(1); }\nexists x=1");
    let words = &format!("litmus -model sc -macros k.def {}", folder.path("a.litmus").display());
    let calls = |depth| each(depth, |it| format!("f{it}(X) f{}(X)\n", it + 1));
    assert_limit("k.def", words, 400, |it| format!("{}f{it}(X) X", calls(it)));
}

#[test]
fn cat_models() {
    for (open, close) in [("(", ")"), ("~", ""), ("", "?"), ("", " \\ rf"), ("let r = po in ", "")]
    {
        let text = |it| format!("\"m\"\nlet r = {}\nacyclic po", wrapped(open, "po", close, it));
        assert_limit("m.cat", "litmus -model m.cat sb.litmus", 400, text);
    }
}

#[test]
fn files_inside_files() {
    for (name, line, words, most) in
        [("N.cfg", "conf N.cfg", "litmus -conf 1.cfg sb.litmus", 16), ("@N", "@N", "litmus @1", 64)]
    {
        let (folder, numbered) =
            (Folder::new(), |text: &str, it: usize| text.replace('N', &it.to_string()));
        (1..=most).for_each(|it| folder.write(&numbered(name, it), numbered(line, it + 1)));
        folder.write(&numbered(name, most + 1), "");
        folder.assert_refused(words, &format!("nested more than {most} deep"));
        folder.write(&numbered(name, most), if most == 16 { "" } else { "sb.litmus" });
        assert_eq!(folder.run(words).status, Some(0));
    }
}

#[test]
fn rmm() {
    let program = |code: String| format!("forbidden END process text {code}; END: nop");
    for (start, open, inner, close) in [
        ("", "{", "nop", "}"),
        ("", "if true then ", "nop", ""),
        ("assume: ", "[", "true", "]"),
        ("assume: 1 = ", "(", "1", ")"),
    ] {
        let text = |it| program(start.to_owned() + &wrapped(open, inner, close, it));
        assert_limit("p.rmm", "prove p.rmm", 256, text);
    }
    let calls = |depth| each(depth, |it| format!("macro m{it}() m{}() endmacro\n", it + 1));
    let text = |it| format!("{}macro m{it}() nop endmacro {}", calls(it), program("m0()".into()));
    assert_limit("p.rmm", "prove p.rmm", 256, text);
}

#[test]
fn uspec() {
    for (open, close) in [("(", ")"), ("~", ""), ("exists core \"k\", ", "")] {
        let text = |it| format!("Axiom \"a\": {}.", wrapped(open, "Debug d", close, it));
        assert_limit("small.uarch", "uarch small.uarch t.test", 500, text);
    }
}

#[test]
fn murphi() {
    let folder = Folder::new();
    let model = folder.read("p.m");
    let with = |more: String| format!("{model}\n{more}");
    for (open, close) in [("(", ")"), ("", " & b"), ("!", "")] {
        let text =
            |it| with(format!("var b: boolean; invariant {};", wrapped(open, "b", close, it)));
        assert_limit("p.m", PROTOCOL, 200, text);
    }
    let types = |depth| each(depth, |it| format!("t{}: record f: t{it} end;\n", it + 1));
    assert_limit("p.m", PROTOCOL, 200, |it| with(format!("type t0: boolean;\n{}", types(it))));

    folder.write("p.m", with(format!("var b: boolean; invariant {};", staircase("b", "&b"))));
    folder.assert_refused(PROTOCOL, "nested more than 200 deep");
    // Calls have no limit of their own.
    let calls = each(24_000, |it| format!("procedure p{}();p{it}()end;\n", it + 1));
    let rule = "rule begin for c: Core do p24000() end end";
    folder.write("p.m", with(format!("procedure p0(); end;\n{calls}{rule}")));
    folder.assert_refused(PROTOCOL, "absent");
}

#[test]
fn probes_and_saved_files() {
    let folder = Folder::new();
    let description = folder.read("core.toml");
    for (depth, cause) in [(999, "absent.litmus"), (1000, "at most 2000 bytes")] {
        let probe = wrapped("(", "1", ")", depth);
        folder.write("core.toml", description.replace("word[7:0] != 8'hff", &probe));
        folder.assert_refused(RTL, cause);
    }
    let deep = "[".repeat(100_000);
    folder.write("core.toml", format!("cores = {deep}"));
    folder.assert_refused(RTL, "recurs");
    folder.write("w.json", &deep);
    folder.assert_refused("check --replay w.json", "nested more than 127 deep");
    folder.write("proof.json", format!("{{\"other\": {deep}"));
    folder.assert_refused("prove p.rmm --check-certificate proof.json", "not a certificate");
}

#[test]
fn checkpoints() {
    use sha2::Digest;
    for (depth, cause) in [(8190, "damaged"), (8193, "nested more than 8192 deep")] {
        // In CBOR: a map with the field `milestone`, which holds lists in lists.
        let body = [&b"\xa1\x69milestone"[..], &vec![0x81; depth], &[0]].concat();
        let head = format!("weakmem checkpoint 1\n{:x}\n", sha2::Sha256::digest(&body));
        let folder = Folder::new();
        folder.write("run", [head.as_bytes(), &body].concat());
        folder.assert_refused("check p.ll --checkpoint run", cause);
    }
}
