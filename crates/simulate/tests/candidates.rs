//! Candidates that only a model which forbids little can see. The counts are those of herd7 7.58.

use cat::{Library, Origin};
use litmus::{Settings, Test};
use model::Cat;
use std::sync::atomic::AtomicBool;
use weakmem_simulate::{Options, run};

fn executions(model: &'static str, test: &str) -> u64 {
    let variants = &cat::Variants::new();
    let origin = Origin::Text { name: "m.cat", text: model };
    let cat = Cat::new(Library::default().load(&[], &origin, &[], variants).unwrap());
    let settings = Settings {
        unroll: None,
        hexadecimal: false,
        variants,
        registers: false,
        bell: None,
        names: cat.names(),
        macros: None,
    };
    let program = Test::parse("t.litmus", test).unwrap().program(&settings).unwrap();
    let outcome = run(&program, &cat, &Options::default(), &AtomicBool::new(false));
    outcome.unwrap().map(|outcome| outcome.satisfying + outcome.others).unwrap()
}

#[test]
fn a_compare_and_swap_gives_its_value_to_a_cycle_that_it_only_reads_from() {
    let test = "AArch64 t
        { 0:X1=x; 1:X1=x; }
        P0             | P1          ;
        MOV W4,#1      | LDR W0,[X1] ;
        CAS W0,W4,[X1] | STR W0,[X1] ;
        exists (x=0)";
    assert_eq!(executions("~empty rfi", test), 4);
    let counting = test.replace("STR W0,[X1] ;", "ADD W0,W0,#1 ;\n | STR W0,[X1] ;");
    assert_eq!(executions("~empty rfi", &counting), 0);
}

/// The pointer to y reaches P0 against the order of the threads.
const RELAY: &str = "C t
    { p=x; o=x; }
    P0(int **p) { int *a = *p; *a = 1; }
    P1(int **p, int **o) { int *b = *o; *p = b; }
    P2(int **o, int *y) { *o = y; }
    exists (y=1)";

#[test]
fn a_pointer_is_followed_through_any_number_of_threads() {
    assert_eq!(executions("empty 0", RELAY), 4);
}

#[test]
fn a_walk_whose_other_argument_changes_is_not_taken_for_a_map() {
    let model = "let rec mark(tag, orders) = match orders with
          || {} -> {}
          || order ++ rest -> (order | tag) ++ mark(IW * W, rest)
          end
        with marked from mark(0, linearisations(W \\ IW, 0))
        ~empty [IW]; marked";
    assert_eq!(executions(model, RELAY), 4 * 5);
}
