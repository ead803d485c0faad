//! `--emit` and `--logs`.

use crate::support::Run;
use crate::{Bench, assert_all_counted, entry, seen};
use std::process::Command;

const SB: &str = "X86 SB
{}
 P0          | P1          ;
 MOV [x],$1  | MOV [y],$1  ;
 MOV EAX,[y] | MOV EAX,[x] ;
exists (0:EAX=0 /\\ 1:EAX=0)";

impl Bench {
    /// Writes a log with these rows, for the harness of `NAME.litmus`.
    fn forge(&self, name: &str, rows: &str) {
        assert_eq!(self.run(&format!("{name}.litmus --emit out")).status, Some(0));
        let harness = self.read(&format!("out/{name}.c"));
        let fingerprint = &harness.split_once(".fingerprint = \"").unwrap().1[..32];
        let log = format!("booting\r\nweakmem-harness {fingerprint} cores 2\r\n{rows}\r\nend\r\n");
        self.write(&format!("out/{name}.log"), &log);
    }
}

#[test]
fn a_harness_stands_alone_and_its_log_is_judged() {
    let test = "\u{feff}C a.b+c\r\n\"*/ \\ %s ??/\"\r\n{}\r\nP0(atomic_int *x) {\r\n\tr = atomic_exchange(x, 4);\r\n}\r\nexists x=4";
    let bench = Bench::with(&[("é/-a b$.litmus", test)]);
    let report = bench.run("é --emit out --json").json();
    assert_eq!(report["verdict"], "ok");
    assert_eq!(report["tests"][0]["harness"], "out/_-a_b_.c");
    bench.clang("-pthread out/_-a_b_.c -o harness");
    bench.write("out/_-a_b_.log", &Run::of(Command::new(bench.path("harness")).arg("600")).stdout);
    let run = bench.run("é --logs out --json");
    assert_all_counted(&run, 600);
    assert_eq!(entry(&run.json(), "a.b+c")["witnesses"], 600);
}

#[test]
fn store_buffering_is_allowed_by_tso_and_a_violation_of_sc() {
    let bench = Bench::with(&[("sb.litmus", SB)]);
    bench.forge("sb", "3 near 0:EAX=0 1:EAX=0\n5 near 0:EAX=1 1:EAX=0\n9 alone 0:EAX=0 1:EAX=1");
    let run = bench.run("sb.litmus --logs out --json");
    assert_all_counted(&run, 8);
    let test = &run.json()["tests"][0];
    assert_eq!([&test["allowed"], &test["observable"]], [true, true]);

    let run = bench.run("sb.litmus --logs out --json --model sc");
    let test = &run.json()["tests"][0];
    assert_eq!((run.status, &run.json()["verdict"]), (Some(1), &"violation".into()));
    assert_eq!([&test["allowed"], &test["observable"]], [false, true]);
    assert_eq!(seen(test), ["forbidden 0:EAX=0; 1:EAX=0;", "allowed 0:EAX=1; 1:EAX=0;"]);
}

#[test]
fn a_log_of_runs_on_different_numbers_of_cores_says_so() {
    let bench = Bench::with(&[("sb.litmus", SB)]);
    bench.forge("sb", "3 near 0:EAX=0 1:EAX=0");
    let log = bench.read("out/sb.log");
    bench.write("out/sb.log", &(log.clone() + &log.replace("cores 2", "cores 1")));
    let run = bench.run("sb.litmus --logs out --json");
    assert_all_counted(&run, 6);
    let test = &run.json()["tests"][0];
    assert_eq!(test["machine"], "1 to 2 cores");
    assert_eq!(test["bounds"], serde_json::json!([]));
}

#[test]
fn a_racy_test_has_no_forbidden_state() {
    let racy = "C racy\n{}\nP0(int *x) { *x = 1; }\nP1(int *x) { r = *x; }\nexists (1:r=7)";
    let bench = Bench::with(&[("racy.litmus", racy)]);
    bench.forge("racy", "1 near 1:r=7");
    let run = bench.run("racy.litmus --logs out --json");
    assert_all_counted(&run, 1);
    assert_eq!(seen(&run.json()["tests"][0]), ["undefined 1:r=7;"]);
}

#[test]
fn only_runs_within_the_bound_on_loops_can_be_violations() {
    let test = "X86 spin
{}
 P0         | P1             ;
 MOV [x],$1 | L: MOV EAX,[y] ;
 MOV [y],$1 | CMP EAX,$1     ;
            | JNE L          ;
            | MOV EBX,[x]    ;
exists (1:EBX=0)";
    let bench = Bench::with(&[("spin.litmus", test)]);
    for (course, status) in [("far", 3), ("stuck", 3), ("near", 1)] {
        bench.forge("spin", &format!("1 {course} 1:EBX=0"));
        assert_eq!(bench.run("spin.litmus --logs out").status, Some(status), "{course}");
    }
}

#[test]
fn a_damaged_log_is_refused_at_its_line() {
    let bench = Bench::with(&[("sb.litmus", SB)]);
    bench.forge("sb", "3 near 0:EAX=0 1:EAX=0");
    let whole = bench.read("out/sb.log");
    for (from, to, message) in [
        (" 1:EAX=0", "", "sb.log:3: this is no row"),
        ("1:EAX=0", "1:EAX=&9+0", "sb.log:3: this is no row"),
        ("end", "", "sb.log:2: this log is cut off"),
        ("harness ", "harness 0", "sb.log:2: this log is of another test"),
        ("weakmem", "", "this is no log"),
    ] {
        bench.write("out/sb.log", &whole.replace(from, to));
        let run = bench.run("sb.litmus --logs out");
        assert!(run.status == Some(2) && run.stderr.contains(message), "{run:?}");
    }
}

#[test]
fn emit_replaces_only_harnesses_and_else_writes_nothing() {
    let bench = Bench::with(&[("a/t.litmus", SB), ("b/t.litmus", SB), ("out/t-2.c", "int mine;")]);
    let run = bench.run("a b --emit out");
    assert!(run.status == Some(2) && run.stderr.contains("t-2.c: --emit would replace"), "{run:?}");
    assert_eq!(
        (bench.read("out/t-2.c"), bench.path("out/t.c").exists()),
        ("int mine;".into(), false)
    );
    std::fs::remove_file(bench.path("out/t-2.c")).unwrap();
    for _ in 0..2 {
        let run = bench.run("a b --emit out");
        assert_eq!(
            run.stdout,
            "ok: wrote the harness of 2 tests\n\nFiles\n  out/t.c\n  out/t-2.c\n"
        );
    }
}

#[test]
fn threads_for_other_processors_assemble() {
    let aarch64 = "AArch64 a
Variant=mixed
{ %p=x; int y[2]; 0:X20=y; }
 P0 ;
 L: LDAXR W0,[%p] ;
 STLXR W3,W0,[%p] ;
 CBNZ W3,L ;
 MOVK X4,#1,LSL #16 ;
 UBFM W5,W4,#1,#3 ;
 CASAL W6,W5,[X20] ;
 LDR W7,[X20],#4 ;
 LDUR W8,[X20,#-4] ;
 LDRB W9,[X20,X10,UXTW] ;
 DMB ISHLD ;
exists 0:X7=0";
    let riscv = "RISCV r
{ 0:sp=x; }
 P0 ;
 li x5,100000 ;
 L: lr.w.aq x6,0(sp) ;
 sc.w x7,x5,0(sp) ;
 bne x7,x0,L ;
 sw.rl x5,0(sp) ;
 amoadd.w.aq.rl x8,x5,(sp) ;
exists x=0";
    let bench = Bench::with(&[("aarch64.litmus", aarch64), ("riscv64.litmus", riscv)]);
    assert_eq!(bench.run(". --emit out").status, Some(0));
    for (target, wanted) in [("aarch64", "LDUR W8,"), ("riscv64", "fence rw,w; sw t1,0(t0)")] {
        let harness = bench.read(&format!("out/{target}.c"));
        assert!(harness.contains(wanted), "{harness}");
        // The runtime needs that machine's C library.
        bench.write("threads.c", harness.split_once("/* The state of the runtime").unwrap().0);
        bench.clang(&format!("--target={target}-linux-gnu -ffreestanding -c threads.c"));
    }
}
