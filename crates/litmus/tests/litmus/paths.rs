//! Forks, loops, dependencies and split accesses, in terms of AArch64 code.

use crate::support::{Options, build, build_with, pairs, refusal, single};
use weakmem_litmus::{Ending, Program, Term, Value};

fn program(code: &str) -> Program {
    build(&single("", "", code, ""))
}

/// The relation on the first path.
fn relation(code: &str, name: &str) -> String {
    let program = program(code);
    pairs(&program, &program.threads[0][0], name)
}

/// For each path how many accesses it has, with a `!` if it is cut.
fn lengths(program: &Program) -> Vec<String> {
    let length = |path: &weakmem_litmus::Path| {
        let accesses = path.events.iter().filter(|event| event.access.address.is_some()).count();
        format!("{accesses}{}", if matches!(path.ending, Ending::Cut(_)) { "!" } else { "" })
    };
    program.threads[0].iter().map(length).collect()
}

#[test]
fn a_dependency_outlives_the_folding_of_its_value() {
    let code = "LDR W0,[X10];EOR W1,W0,W0;STR W1,[X11];LDR W2,[X11,W1,SXTW]";
    assert_eq!(relation(code, "data"), "R1>W3");
    assert_eq!(relation(code, "addr"), "R1>R4");
    let path = &program(code).threads[0][0];
    let written = path.events[1].access.writes.unwrap();
    assert_eq!(path.terms[written.0 as usize], Term::Constant(Value::Integer(0)));
}

#[test]
fn overwriting_a_register_ends_a_dependency() {
    assert_eq!(relation("LDR W0,[X10];MOV W0,#1;STR W0,[X11]", "data"), "");
}

#[test]
fn all_after_a_jump_depends_on_its_condition() {
    let code = "LDR W0,[X10];CBZ W0,L;L:ISB;NOP;STR W1,[X11]";
    assert_eq!(relation(code, "ctrl"), "R1>ISB3 R1>W5");
}

#[test]
fn register_events_are_seen_only_on_request() {
    let text = single("", "", "LDR W0,[X10];STR W0,[X11]", "");
    assert_eq!(build(&text).threads[0][0].events.len(), 2);
    let program = build_with(&text, &Options { registers: true, ..Options::default() }).unwrap();
    let path = &program.threads[0][0];
    assert_eq!(pairs(&program, path, "rf-reg"), "Wreg1>Rreg2");
    assert_eq!(pairs(&program, path, "iico_data"), "R1>Wreg1 Rreg1>R1 Rreg2>W2");
}

#[test]
fn a_condition_that_is_tested_again_does_not_fork_again() {
    let code = "LDR W0,[X10];CBZ W0,A;A:CBNZ W0,B;B:CMP W0,#1;B.EQ C;C:CMP W0,#1;B.NE D;D:";
    assert_eq!(program(code).threads[0].len(), 4);
}

#[test]
fn a_loop_goes_round_as_often_as_the_bound_says() {
    let spin = "L:LDR W0,[X10];CBZ W0,L";
    assert_eq!(lengths(&program(spin)), ["3!", "3", "2", "1"]);
    let never = Options { unroll: Some(0), ..Options::default() };
    let bounded = |info| lengths(&build_with(&single(info, "", spin, ""), &never).unwrap());
    assert_eq!(bounded(""), ["1!", "1"]);
    assert_eq!(bounded("Unroll=1"), ["2!", "2", "1"]);
}

#[test]
fn a_counted_loop_is_not_bounded() {
    let code = "MOV W0,#5;L:STR W0,[X10];SUBS W0,W0,#1;B.NE L";
    assert_eq!(lengths(&program(code)), ["5"]);
}

#[test]
fn endless_loops_and_too_many_paths_are_refused() {
    let endless = refusal(&single("", "", "L:CBZ WZR,L", ""));
    assert!(endless.starts_with("t.litmus:5: thread P0 goes past the limit of 4096"), "{endless}");
    let forks = refusal(&single("", "", &["CAS W0,W1,[X10]"; 8].join(";"), ""));
    assert!(forks.contains("thread P0 has more than 100000 paths"), "{forks}");
}

#[test]
fn a_jump_through_memory_forks_over_the_labels_in_registers() {
    let code = "ADR X0,A;ADR X1,B;LDR X2,[X10];BR X2;A:STR W3,[X11];B:;C:";
    assert_eq!(lengths(&program(code)), ["2", "1"]);
}

#[test]
fn mixed_sizes_split_accesses_and_variables_into_the_smallest() {
    let code = "STR W0,[X10];LDRH W1,[X10,#2]";
    let program = build(&single("Variant=mixed", "int x=0x10002", code, "exists x=0"));
    let path = &program.threads[0][0];
    assert_eq!((path.events.len(), path.groups.len()), (3, 1));
    assert_eq!(pairs(&program, path, "si"), "R2>R2 W1>W1");
    let initial = &program.initial;
    let written =
        initial.events.iter().map(|it| initial.terms[it.access.writes.unwrap().0 as usize]);
    assert!(written.eq([2, 1, 0, 0].map(|piece| Term::Constant(Value::Integer(piece)))));
    assert_eq!(program.condition.state(&[1, 1].map(Value::Integer)).to_string(), "[x]=65537;");
}

#[test]
fn accesses_that_do_not_fit_their_variable_are_refused() {
    for (info, code, message) in [
        ("", "STR W0,[X10];LDRB W1,[X10]", "6: accesses of different sizes to one variable"),
        ("", "LDRB W1,[X10,#1]", "5: the access to `x+1` needs `-variant mixed`"),
        ("", "STR W0,[X10,#4]", "5: the access to `x+4` is outside that variable"),
        ("", "LDR W0,[X1]", "5: an access through a number that is not a pointer"),
        ("", "L:ADR X1,L;STR W0,[X1]", "6: a store to code is not supported"),
        ("Variant=mixed", "LDRB W1,[X10];LDRH W1,[X10,#1]", "6: an unaligned access"),
    ] {
        let found = refusal(&single(info, "", code, ""));
        assert!(found.starts_with(&format!("t.litmus:{message}")), "{found}");
    }
}
