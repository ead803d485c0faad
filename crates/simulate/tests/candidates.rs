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
