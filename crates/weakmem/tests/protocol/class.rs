//! What is refused, or searched without symmetry, before Rumur runs.

use crate::File;
use protocol::Protocol;

const STORE: &str = "mark_store(c, a, v);";
const COMMIT: &str = "mark_commit(c, b.address, b.data);";
const LOAD: &str = "mark_load(c, a, b.full & b.address = a ? b.data : memory[a]);";
const FENCE: &str = "mark_fence(c);";

/// With `code` at the end of the rule that drains a buffer, and `routines` before the start state.
fn draining(routines: &str, code: &str) -> File {
    let file = File::small().edit("startstate", &format!("{routines}\nstartstate"));
    file.edit(COMMIT, &format!("{COMMIT}\n{code} -- here"))
}

#[test]
fn each_kind_of_mark_but_the_fence_is_required() {
    let without = |marks: &[&str]| marks.iter().fold(File::small(), |file, it| file.edit(it, ""));
    without(&[LOAD, STORE, COMMIT, FENCE]).assert_refused("\"store\"", "no rule marks an access");
    without(&[LOAD]).assert_refused(STORE, "no mark_load");
    without(&[STORE]).assert_refused(LOAD, "no mark_store");
    without(&[COMMIT]).assert_refused(STORE, "never enters `co`");
    assert!(File::new("").run("--model sc").stderr.contains("m.m:1: no rule marks an access"));
}

#[test]
fn nested_rulesets_may_not_share_a_name() {
    let inner = "ruleset n: 0..2 do rule begin end end";
    draining(&format!("ruleset n: 0..1 do\n{inner}\nend;"), "").assert_refused(inner, "rename one");
}

#[test]
fn a_protocol_may_not_look_at_data() {
    let looks = [
        "if b.data = 0 then undefine b end;",
        "if b.data != memory[b.address] then undefine b end;",
        "b.full := buffer[c] = b;",
        "b.full := b.data + 1 > 1;",
        "switch b.data case 0: undefine b; end;",
        "for v: Value do undefine b end;",
        "assume b.data = memory[b.address];",
    ];
    for code in looks {
        draining("", code).assert_refused("-- here", "depends on data");
    }
    let same = "function same(x, y: Value): boolean; begin return x = y end;";
    draining(same, "b.full := same(b.data, b.data);").assert_refused(same, "depends on data");
    let noting = "var n: 0..1; function note(): boolean; begin n := 1; return true end;";
    draining(noting, "assert b.data = 0 | note();").assert_refused("-- here", "depends on data");
    draining("var seen: array [Value] of boolean;", "")
        .assert_refused("var seen", "depends on data");
    for code in ["n := b.data;", "t[b.data] := true;", "take(b.data);"] {
        let routines =
            "var n: 0..1; t: array [0..1] of boolean; procedure take(x: 0..1); begin end;";
        draining(routines, code).assert_refused("-- here", "uses data as something else");
    }
}

#[test]
fn a_protocol_may_not_make_up_data() {
    for code in ["b.data := 1;", "b.data := n;", "b.data := b.full ? 0 : 1;", "b := other;"] {
        let routines =
            "var n: 0..1; other: record full: boolean; address: Address; data: 0..1; end;";
        draining(routines, code).assert_refused("-- here", "makes up data");
    }
    let one = "function one(): Value; begin return 1 end;";
    draining(one, "").assert_refused(one, "makes up data");
}

#[test]
fn assertions_may_compare_values_and_any_rule_may_write_the_initial_one() {
    let same = "function same(x, y: Value): boolean; begin return x = y end;";
    let code =
        "assert same(b.data, b.data); if b.data != b.data then error \"no\" end; b.data := 0;";
    let file = draining(same, code).and("invariant forall a: Address do same(memory[a], 0) end;");
    assert_eq!(Protocol::parse("m.m", &file.text, &[]).unwrap().scope().cores, ["0", "1"]);
}

#[test]
fn each_store_needs_a_value_of_its_own() {
    let storing = |code: &str| File::small().edit(STORE, &format!("{code} -- here"));
    storing("mark_store(c, a, b.data);").assert_refused("-- here", "a ruleset's parameter itself");
    storing("mark_store(c, a, 1);").assert_refused("-- here", "a named range");
    for code in [&format!("{STORE} {STORE}"), "for x: Address do mark_store(c, x, v) end;"] {
        storing(code).assert_refused("\"store\"", "at most one store");
    }
    let issue = "procedure issue(c: Core; a: Address; v: Value); begin mark_store(c, a, v) end;";
    let file =
        storing("issue(c, a, memory[a]);").edit("startstate", &format!("{issue} startstate"));
    file.assert_refused("-- here", "a ruleset's parameter itself");
    let either = storing(&format!("if b.full then {STORE} return end; {STORE}"));
    assert!(Protocol::parse("m.m", &either.text, &[]).is_ok());
}

#[test]
fn mistakes_in_the_text_are_refused_at_their_line() {
    let mistakes = [
        ("mark_fence(c, c);", "write `mark_fence(core)`"),
        ("mark_write(c);", "the marks are mark_load"),
        ("mark_fence(b);", "a record or an array"),
        ("b.ful := true;", "no field `ful`"),
        ("b.full := ;", "expected an expression"),
        ("b.full := weakmem_x;", "reserved"),
        ("b.full := é;", "unexpected character"),
        ("/* open", "no end"),
        (&format!("b.full := {}true;", "(".repeat(100_000)), "nested"),
        (&format!("b.full := true{};", " & b.full".repeat(50_000)), "nested"),
    ];
    for (code, words) in mistakes {
        draining("", code).assert_refused("-- here", words);
    }
    let declarations = [
        ("type Node: union { Core, Address };", "`union`"),
        ("var net: multiset [3] of Core;", "`multiset`"),
        ("var big: array [0..99999] of array [0..99999] of Core;", "must hold from 1 to"),
        ("procedure p(); begin p() end;", "recursion"),
        ("procedure mark_fence(c: Core); begin undefine memory end;", "must be empty"),
    ];
    for (text, words) in declarations {
        draining(text, "").assert_refused(text, words);
    }
    let start = "buffer[c].full := false";
    File::small()
        .edit(start, "mark_fence(c) /* here */")
        .assert_refused("/* here", "not in a start state");
    let large = File::small().and(&" ".repeat(1 << 20));
    assert!(large.run("--model sc").stderr.contains("larger than 1 MiB"));
}

#[test]
fn a_text_that_is_cut_anywhere_never_panics() {
    let text = File::example("msi.m").text;
    let ends = (0..text.len()).step_by(7).filter(|&end| text.is_char_boundary(end));
    let refused = ends.filter(|&end| Protocol::parse("m.m", &text[..end], &[]).is_err());
    assert!(refused.count() > text.len() / 8);
}

#[test]
fn a_define_needs_a_constant_and_a_value_of_its_kind() {
    let file = File::example("lazy.m");
    for (define, words) in
        [("CORES=3", "no constant"), ("CACHES", "-D CACHES=2"), ("CACHES=0", "no values")]
    {
        let run = file.run(&format!("--model sc -D {define}"));
        assert!(run.status == Some(2) && run.stderr.contains(words), "{run:?}");
    }
}

#[test]
fn symmetry_is_used_only_where_iterations_commute() {
    let routines = "var n: 0..9; last: Core; any: boolean; seen: array [Core] of boolean; \
                    procedure see(x: Core); begin seen[x] := true end; \
                    procedure keep(var y: Core; x: Core); begin y := x end;";
    let asymmetry = |file: File| {
        let line = Protocol::parse("m.m", &file.text, &[]).unwrap().scope().asymmetry;
        line.inspect(|&line| assert_eq!(line as usize, file.line("-- here"))).is_some()
    };
    let cases = [
        ("for x: Core do see(x) end;", false),
        ("for x: Core do if seen[x] then n := n + 1; any := true end end;", false),
        ("for x: Core do if seen[x] then return end end;", false),
        ("for x: Core do last := x end;", true),
        ("for x: Core do keep(last, x) end;", true),
        ("for x: Core do seen[x] := !seen[c] end;", true),
        ("for x: Core do if !any then any := true; see(x) end end;", true),
        ("for x: Core do n := n + 1; seen[x] := n = 1 end;", true),
        ("for x: Core do see(x); return end;", true),
        ("for x: Core do mark_fence(x) end;", true),
        ("clear last;", true),
        ("any := c = 0;", true),
        ("last := b.address;", true),
    ];
    for (code, is_asymmetric) in cases {
        assert_eq!(asymmetry(draining(routines, code)), is_asymmetric, "{code}");
    }
    assert!(asymmetry(draining("type Owner: Core; -- here", "")));
}
