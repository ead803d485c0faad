//! Ways in which a check could pass without having looked. None is `ok`.

use crate::{Copy, faults};

const ENGINES: [&str; 2] = ["CoWR.litmus", "CoWR.litmus --no-induction --depth 9"];

#[test]
fn a_test_that_never_finishes_is_inconclusive() {
    for (old, new, cause) in [
        (
            "when = \"",
            "when = \"$store && ",
            ": `R x=?` on core 0 does not retire. Are `[reset]` and `[retire]` right?",
        ),
        ("settled = \"", "settled = \"0 && ", ": memory never settles"),
        (
            "cores = 2",
            "cores = 2\nassume = [\"drain\", \"!drain\"]",
            ": the assumptions leave none",
        ),
    ] {
        let copy = Copy::small().edit("design.toml", old, new);
        let causes = [cause, " within 9 cycles. Give it a larger --depth"];
        for (arguments, cause) in ENGINES.iter().zip(causes) {
            let report = copy.report(arguments, "inconclusive");
            assert_eq!(report["message"], format!("no run of CoWR.litmus finishes{cause}"));
        }
    }
}

#[test]
fn a_deadlock_in_some_runs_is_a_violation() {
    let copy = Copy::small().edit(
        "core.v",
        "may_drain && !is_empty",
        "may_drain && !is_empty && !is_full",
    );
    let report = copy.report("MP.litmus SB.litmus", "violation");
    assert_eq!([0, 1].map(|it| faults(&report["tests"][it])), [vec!["stuck"], vec![]]);
}

#[test]
fn a_stage_that_never_happens_is_noticed() {
    let silenced = || Copy::small().edit("design.toml", "Memory = \"", "Memory = \"$fence && ");
    let only_if = "StageName 0 \"Fetch\". StageName 1 \"Execute\". StageName 2 \"Writeback\".
        StageName 3 \"Memory\".
        Axiom \"A\": forall microop \"i\", ~EdgeExists ((i, Memory), (i, Execute), \"\").";
    let (strict, lax) = (silenced(), silenced().with("quad.uarch", only_if));
    for arguments in ENGINES {
        assert!(
            faults(&strict.report(arguments, "violation")["tests"][0])
                .contains(&"Stores_reach_memory")
        );
        assert_eq!(lax.report(arguments, "inconclusive")["reason"], "silent-stage");
    }
}

#[test]
fn a_wrong_probe_for_values_is_noticed_without_an_axiom() {
    let no_axioms = "StageName 0 \"Fetch\". StageName 1 \"Execute\". StageName 2 \"Writeback\".
        StageName 3 \"Memory\". Axiom \"A\": forall microop \"i\", NodeExists (i, Fetch).";
    for (old, new, fault) in [
        ("value = \"", "value = \"8 + ", "stray-value"),
        ("[retire]", "final = \"memory[($address >> 2) + 1] & 0\"\n[retire]", "lost-store"),
    ] {
        let copy = Copy::small().with("quad.uarch", no_axioms).edit("design.toml", old, new);
        for arguments in ENGINES {
            assert_eq!(faults(&copy.report(arguments, "violation")["tests"][0]), [fault]);
        }
    }
}

#[test]
fn an_assumption_narrows_the_runs() {
    let drains_at_once = "assume = [\"tile[{core}].core.is_empty || drain\"]\ncores = 2";
    let copy = Copy::small().edit("design.toml", "cores = 2", drains_at_once);
    assert_eq!(copy.report("SB.litmus", "ok")["tests"][0]["observable"], false);
}

#[test]
fn an_allowed_outcome_does_not_hide_its_forbidden_executions() {
    let no_axioms = "StageName 0 \"Fetch\". StageName 1 \"Execute\". StageName 2 \"Writeback\".
        StageName 3 \"Memory\". Axiom \"A\": forall microop \"i\", NodeExists (i, Fetch).";
    let copy = Copy::small().with("quad.uarch", no_axioms).edit("MP.litmus", "1:a0=1 /\\ ", "");
    assert_eq!(copy.report("MP.litmus", "ok")["tests"][0]["allowed"], true);
    assert_eq!(faults(&copy.report("MP.litmus -D REORDER", "violation")["tests"][0]), ["outcome"]);
}

#[test]
fn assertions_are_said_to_be_left_out() {
    let copy = Copy::small();
    assert_eq!(copy.run("CoWR.litmus").stderr, "");
    let copy = copy.edit("quad.v", "endmodule", "always @(posedge clock) assert (0);\nendmodule");
    assert!(copy.run("CoWR.litmus").stderr.contains("assertions, which are not checked"));
}
