//! Corners of the cat language. The answers are those of herd7 7.58.

use super::{Folder, SB};

const LOAD_BUFFERING: &str = "AArch64 LB
    { 0:X1=x; 0:X3=y; 1:X1=y; 1:X3=x; }
    P0           | P1           ;
    LDR W0,[X1]  | LDR W0,[X1]  ;
    EOR W2,W0,W0 | EOR W2,W0,W0 ;
    ADD W2,W2,#1 | ADD W2,W2,#1 ;
    STR W2,[X3]  | STR W2,[X3]  ;
    exists (0:X0=1 /\\ 1:X0=1)";

fn observation(model: &str) -> String {
    let folder = Folder::new().with("lb.litmus", LOAD_BUFFERING).with("m.cat", model);
    folder.observation("-model m.cat lb.litmus")
}

#[test]
fn values_flow_through_registers_also_without_catdep() {
    assert_eq!(observation("acyclic [R];(iico_data | rf-reg)+;[W] | rf"), "LB Never 0 3");
    let recursive = "let rec flow = rf | flow;(iico_data | rf-reg) irreflexive (flow;[W])+";
    assert_eq!(observation(recursive), "LB Never 0 3");
}

#[test]
fn without_catdep_register_events_are_in_no_set() {
    let model = "~empty rf-reg  empty Rreg | Wreg | ~M  empty (po | loc | id | po?) \\ (M * M)";
    assert_eq!(observation(model), "LB Sometimes 1 3");
    assert_eq!(observation(&format!("\"m\" catdep {model}")), "LB Never 0 0");
}

#[test]
fn try_sees_an_unused_recursion_fail() {
    assert_eq!(observation("empty try (let rec c = nil | c;c in 0) with po"), "LB Never 0 0");
}

#[test]
fn each_kind_of_endless_recursion_is_stopped() {
    for (model, sign) in [
        ("let rec f x = try f x with 0  empty f po", "calls are nested"),
        ("let rec f x = let rec y = x | y;rf in f y  empty f rf", "calls are nested"),
        ("let rec f S = f (S | S)  with o from f (linearisations(R, po))", "calls are nested"),
        ("procedure rec p(x) = call p(x) end  call p(po)", "calls are nested"),
        ("let rec a = po \\ b and b = a and c = po \\ a", "it still grows"),
        ("let rec S = {S}", "sets are nested"),
        ("let rec S = S ++ S", "sets are nested"),
        ("let rec S = {(S, S)}", "sets are nested"),
        ("enum e = 'a  procedure rec p(x) = with y from e call p(x) end  call p(0)", "`with` has"),
    ] {
        let run = Folder::new().with("m.cat", model).litmus(&format!("-model m.cat {SB}"));
        let message = format!("m.cat:1: this recursion does not end: {sign}");
        assert!(run.status == Some(2) && run.stderr.contains(&message), "{model}: {run:?}");
    }
}
