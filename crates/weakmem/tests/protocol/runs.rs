//! What only a search shows: wrong marks, the model's own errors, runs that are missing, limits.

use crate::{File, is_slow};

const COMMIT: &str = "mark_commit(c, b.address, b.data);";

/// The kind of the error, after a look at its line.
#[track_caller]
fn fault(file: &File, place: Option<&str>) -> String {
    let error = file.report("--model tso", "violation")["error"].clone();
    assert_eq!(error["line"].as_u64(), place.map(|it| file.line(it) as u64), "{error:#}");
    error["kind"].as_str().unwrap().to_owned()
}

#[test]
fn a_file_from_windows_in_another_style_is_proved_by_timeliness() {
    let file = File::small()
        .edit("Core: scalarset(2)", "Core: 1..2")
        .edit("Address: scalarset(2)", "Address: enum { X, Y }")
        .edit("Value: 0..1", "Value: scalarset(1)")
        .edit(
            "startstate begin",
            "procedure mark_fence(c: Core); begin end;\nRuleSet d: Value do StartState \"é\"",
        )
        .edit("memory[a] := 0", "memory[a] ≔ d")
        .edit("false end;\nend;", "false end;\nendstartstate endruleset;")
        .edit("rule \"fence\" !b.full ==> begin", "rule\t!b.full ==> put \"<\"; assume true;");
    let file = File::new(&format!("\u{feff}{}", file.text.trim_end().replace('\n', "\r\n")));
    let report = file.report("--model tso", "ok");
    assert!(report["states"]["timeliness"].is_u64());
    assert_eq!(report["bounds"][2], format!("the assumption at m.m:{}", file.line("assume")));
}

#[test]
fn a_commit_that_one_path_forgets_is_refused_with_the_run() {
    let file = File::small().edit("Address: scalarset(2)", "Address: 0..1");
    let file = file.edit(COMMIT, &format!("if b.address = 0 then {COMMIT} end;"));
    file.assert_refused(
        "mark_store",
        "a mark_commit may be missing\nThe run:\n  \"store\" at line",
    );
}

#[test]
fn other_wrong_commits_are_refused() {
    if is_slow() {
        let wrong = |new: &str| File::small().edit(COMMIT, new);
        wrong(&COMMIT.repeat(2)).assert_refused(COMMIT, "no store waits");
        wrong("mark_commit(c, b.address, 0);").assert_refused("mark_commit", "no store waits");
        let stuck = File::small().edit("\"drain\" b.full", "\"drain\" b.full & !jammed");
        let stuck = stuck
            .edit("\nvar\n", "\nvar jammed: boolean;\n")
            .edit("startstate begin", "startstate jammed := false;");
        stuck
            .and("rule true ==> jammed := true end;")
            .assert_refused("mark_store", "lost or stuck");
    }
}

#[test]
fn a_core_that_is_stuck_while_others_go_on_is_a_deadlock() {
    let file = File::small()
        .edit("\nvar\n", "\nvar victim: Core;\n")
        .edit("\"load\" true", "\"load\" isundefined(victim) | victim != c")
        .edit("mark_fence(c);", "mark_fence(c); if isundefined(victim) then victim := c end;");
    assert_eq!(fault(&file, None), "deadlock");
}

#[test]
fn an_invariant_of_the_model_is_reported_at_its_line() {
    let file = File::small().and("invariant \"room\" exists c: Core do !buffer[c].full end;");
    assert_eq!(fault(&file, Some("invariant")), "assertion");
}

#[test]
fn other_errors_of_the_model_are_violations() {
    if is_slow() {
        let draining =
            |code: &str| File::small().edit(COMMIT, &format!("{COMMIT}\n{code} -- here"));
        assert_eq!(fault(&draining("error \"no\";"), Some("-- here")), "assertion");
        assert_eq!(fault(&draining("assert b.data = 0;"), Some("-- here")), "assertion");
        assert_eq!(fault(&draining("undefine b; b.full := !b.full;"), Some("-- here")), "trap");
        let unlive = File::small().and("liveness \"never\" false;");
        assert_eq!(fault(&unlive, Some("liveness")), "assertion");
        let all = "for x: Address do memory[x] := b.data end";
        let leaky = File::small().edit("memory[b.address] := b.data", all);
        assert_eq!(fault(&leaky, Some("mark_load")), "stray-value");
        let blank = File::small().edit("memory[a] := 0", "undefine memory[a]");
        assert_eq!(fault(&blank, Some("mark_load")), "stray-value");
        let full = File::small().edit("buffer[c].full := false", "buffer[c].full := true");
        let still = full
            .edit("\"load\" true", "\"load\" !b.full")
            .edit("\"drain\" b.full", "\"drain\" !b.full");
        assert_eq!(fault(&still, None), "deadlock");
    }
}

/// With a counter `n` from 0, and `code` at the end of the rule that drains a buffer.
fn counting(code: &str) -> File {
    let file = File::small().edit("startstate begin", "var n: 0..3;\nstartstate begin n := 0;");
    file.edit(COMMIT, &format!("{COMMIT}\n{code} -- here"))
}

#[test]
fn a_loop_that_ends_below_its_start_counts_down_and_a_trap_says_so() {
    let file = counting("for i := 0 to n - 1 do n := i end;");
    let error = &file.report("--model tso", "violation")["error"];
    let hint = format!("the loop at line {} ends below its start", file.line("-- here"));
    assert!(error["kind"] == "trap" && error.to_string().contains(&hint), "{error:#}");
    if is_slow() {
        let twice = counting("for i := 1 to n do n := n + 1 end; assert n != 2;");
        assert_eq!(fault(&twice, Some("-- here")), "assertion");
        let endless = counting("for i := 1 to n by 1 do n := 0 end;");
        assert_eq!(fault(&endless, Some("-- here")), "trap");
    }
}

#[test]
fn an_assertion_on_values_that_fails_on_the_way_to_another_error_is_the_violation() {
    let file = counting("assert b.data = 0;\nn := n + 2;");
    assert_eq!(fault(&file, Some("assert b.data")), "assertion");
}

#[test]
fn a_trap_in_an_invariant_is_at_its_line() {
    if is_slow() {
        let narrow = "function narrow(x: 0..1): boolean; begin return true end;";
        let file = counting("n := 2;").and(narrow).and("invariant narrow(n);");
        assert_eq!(fault(&file, Some("invariant")), "trap");
    }
}

#[test]
fn a_core_that_always_loads_twice_in_one_rule_is_not_stuck() {
    let twice = "rule \"load\" !b.full ==> begin mark_load(c, a, memory[a]);";
    File::small().edit("rule \"load\" true ==> begin", twice).report("--model tso", "ok");
}

#[test]
fn a_mark_or_an_access_that_no_run_reaches_is_inconclusive() {
    let file = File::small()
        .edit("Core: scalarset(2)", "Core: 0..1")
        .edit("\"store\" !b.full", "\"store\" !b.full & c = 0")
        .edit("\"fence\" !b.full", "\"fence\" b.full & c = 1");
    let unreached = &file.report("--model tso", "inconclusive")["unreached"];
    assert_eq!(unreached[0]["line"], file.line("mark_fence"));
    assert_eq!(unreached[1]["message"], "no run has a store by core 1");
}

#[test]
fn a_bug_of_only_the_last_value_of_a_scalarset_is_found() {
    if is_slow() {
        // Only the last core's fence is weak. With symmetry, a full buffer may always be the first.
        let last =
            "function last(): Core; var l: Core; begin for x: Core do l := x end; return l end;";
        let file = File::small().edit("startstate", &format!("{last}\nstartstate"));
        let file = file.edit("\"fence\" !b.full", "\"fence\" !b.full | c = last()");
        assert_eq!(file.refutation("tso", "")["axiom"], "tso");
    }
}

#[test]
fn a_cycle_through_three_addresses_is_found() {
    if is_slow() {
        // Each core stores its own address and loads the next, so no cycle is shorter.
        let file = File::small()
            .edit("Core: scalarset(2)", "Core: 0..2")
            .edit("Address: scalarset(2)", "Address: 0..2")
            .edit("\"store\" !b.full", "\"store\" !b.full & a = c")
            .edit("\"load\" true", "\"load\" a = (c + 1) % 3");
        assert_eq!(file.refutation("sc", "")["cycle"].as_array().unwrap().len(), 6);
    }
}

#[test]
fn a_commit_in_the_wrong_place_is_told_from_a_bug_that_loads_see() {
    if is_slow() {
        let early = File::small()
            .edit(COMMIT, "")
            .edit("mark_store(c, a, v);", "mark_store(c, a, v); mark_commit(c, a, v);");
        assert_eq!(early.refutation("tso", "")["needs_co"], true);
    }
}

#[test]
fn what_rumur_refuses_is_at_the_users_line() {
    let file = File::small().edit("undefine b;", "undefine b;\nb.full := 3;");
    file.assert_refused("b.full := 3", "Rumur: ");
}

#[test]
fn a_missing_program_is_named() {
    for (option, words) in [("--rumur", "apt install rumur"), ("--cc", "needs a C compiler")] {
        let run = File::small().run(&format!("--model tso {option} ./absent"));
        assert_eq!(run.status, Some(2));
        assert!(
            run.stderr.contains("cannot find `./absent`") && run.stderr.contains(words),
            "{run:?}"
        );
    }
}

#[test]
fn a_limit_is_never_ok() {
    let file = File::example("mesi.m");
    let reason = |limit| {
        file.report(&format!("--model tso -D CACHES=4 {limit}"), "inconclusive")["reason"].clone()
    };
    assert_eq!(reason("--timeout 0.1"), "timeout");
    if is_slow() {
        assert_eq!(reason("--memory 60M"), "memory");
    }
}

#[test]
fn an_invariant_on_values_is_checked_in_runs_that_the_monitors_leave_out() {
    // Only a store of the initial value after another one breaks it.
    let file = File::small()
        .edit("  memory: array", "  before, memory: array")
        .edit("memory[a] := 0", "memory[a] := 0; before[a] := 0")
        .edit(
            "    memory[b.address] :=",
            "    before[b.address] := memory[b.address];\n    memory[b.address] :=",
        )
        .and("invariant forall a: Address do before[a] != 0 -> memory[a] != 0 end;");
    assert_eq!(fault(&file, Some("invariant forall")), "assertion");
    if is_slow() {
        let holds = File::small().and("invariant forall a: Address do memory[a] = memory[a] end;");
        let report = holds.report("--model tso", "ok");
        assert_eq!(report["bounds"][2], "2 values, for the checks that compare them");
        let three = File::small().edit("Value: 0..1", "Value: 0..9").and(
            "invariant forall a: Address do forall b: Address do
               memory[a] = 0 | memory[b] = 0 | memory[a] = memory[b] end end;",
        );
        assert_eq!(fault(&three, Some("invariant forall")), "assertion");
    }
}

#[test]
fn cores_that_touch_only_their_own_addresses_are_inconclusive() {
    let shared = File::new(
        &File::small().edit("  Address: scalarset(2);", "").text.replace("Address", "Core"),
    );
    if is_slow() {
        shared.report("--model tso", "ok");
    }
    let own = shared.edit("\"load\" true", "\"load\" a = c");
    let unreached = own.report("--model tso", "inconclusive")["unreached"].clone();
    assert_eq!(unreached[0]["message"], "no run has a load by a core of another core's address");
}
