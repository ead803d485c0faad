//! Tests that run on this processor.

use crate::{Bench, NO_READS, assert_all_counted, assert_refused, entry, seen};

const ARITHMETIC: &str = "C arithmetic
{ x=5; e=7; p=y; y=-3; int t[2]={1,2}; }
P0(atomic_int *x, int *e, int **p, int *t) {
  a = atomic_fetch_sub_explicit(x, 7, memory_order_relaxed);
  b = atomic_compare_exchange_strong(x, e, 9);
  c = atomic_compare_exchange_strong(x, e, 2147483647);
  d = atomic_fetch_add(x, 1);
  q = *p;
  if (*q < 0) f = *q / 2; else f = 8;
  while (i < 2) { *(t + 4) = *(t + 4) * 3; i = i + 1; }
  *p = x;
}
locations [0:a; 0:b; 0:c; 0:d; 0:f; 0:q; x; e; p; t]";

const COUNTER: &str = "C counter
{}
P0(atomic_int *x) { atomic_fetch_add_explicit(x, 1, memory_order_relaxed); }
P1(atomic_int *x) { atomic_fetch_add_explicit(x, 2, memory_order_relaxed); }
P2(atomic_int *x) { atomic_fetch_add_explicit(x, 4, memory_order_relaxed); }
P3(atomic_int *x) { atomic_fetch_add_explicit(x, 8, memory_order_relaxed); }
P4(atomic_int *x) { atomic_fetch_add_explicit(x, 16, memory_order_relaxed); }
forall (x=31)";

const ENDLESS: &str = "C endless
{}
P0(atomic_int *x) { while (atomic_load_explicit(x, memory_order_relaxed) == 0) {} }
exists (x=0)";

const LONG_LOOP: &str = "C long
{}
P0(int *x) { while (*x < 5) *x = *x + 1; }
exists (x=5)";

const FILTERED: &str = "C filtered\n{}\nP0(int *x) { *x = 1; r = *x; }\nfilter 0:r=0\nexists (x=1)";

#[test]
fn c_computes_as_the_model_does_and_every_run_is_counted() {
    let bench = Bench::with(&[
        ("t/a.litmus", ARITHMETIC),
        ("t/b.litmus", COUNTER),
        ("t/c.litmus", ENDLESS),
        ("t/d.litmus", LONG_LOOP),
        ("t/e.litmus", FILTERED),
    ]);
    let run = bench.run("t --json --runs 700");
    assert_all_counted(&run, 700);
    let report = run.json();
    assert_eq!(
        seen(entry(&report, "arithmetic")),
        ["allowed 0:a=5; 0:b=0; 0:c=1; 0:d=2147483647; 0:f=-1; 0:q=y; [e]=-2; [p]=x; t={1,18}; \
          [x]=-2147483648;"]
    );
    let counter = entry(&report, "counter");
    assert_eq!(seen(counter), ["allowed [x]=31;"]);
    assert_eq!((&counter["allowed"], &counter["observable"]), (&false.into(), &false.into()));
    assert_eq!(entry(&report, "endless")["abandoned"], 700);
    assert_eq!(seen(entry(&report, "long")), ["beyond-bound [x]=5;"]);
    assert_eq!(entry(&report, "filtered")["filtered"], 700);
}

#[test]
fn a_forbidden_state_is_a_violation_whatever_the_condition_asks() {
    let test = "C read\n{ x=1; }\nP0(int *x) { r = *x; }\nexists (0:r=2)";
    let run = Bench::with(&[("read.litmus", test), NO_READS])
        .run("read.litmus --model no-reads.cat --runs 1234");
    assert_eq!(run.status, Some(1));
    assert_eq!(
        run.stdout,
        "violation: a forbidden outcome was seen in 1 of 1 test

read.litmus: 1,234 runs on 1 core, under no-reads.cat
        1,234  forbidden     0:r=1;
  exists (0:r=2): the outcome is forbidden, and was seen 0 times

Bound: 1,234 runs in all
"
    );
}

#[cfg(target_arch = "x86_64")]
#[test]
fn both_dialects_of_x86_compute_as_the_model_does() {
    let intel = "X86 intel
{ x=3; p=y; y=-2; 0:EBP=p; }
 P0 ;
 MOV ESI,[EBP] ;
 MOV EDI,[ESI] ;
 MOV EAX,$3 ;
 MOV ESP,$8 ;
 LOCK CMPXCHG [x],ESP ;
 L: DEC EAX ;
 JNE L ;
 XCHG [y],EAX ;
 LOCK ADD [x],$4 ;
locations [0:EAX; 0:ESI; 0:EDI; x; y]";
    let att = "X86_64 att
Variant=mixed
{ uint64_t x=0x1122334455667788; uint64_t 0:rbx; 0:rsi=x; }
 P0 ;
 movb $1,1(%rsi) ;
 movq (x),%rbx ;
 movb (x),%ch ;
 movl $7,%r15d ;
 xchgl (x),%r15d ;
locations [0:rbx; 0:rcx; 0:r15; x]";
    let iriw = "X86 iriw
{}
 P0         | P1          | P2         | P3          ;
 MOV [x],$1 | MOV EAX,[x] | MOV [y],$1 | MOV EAX,[y] ;
            | MOV EBX,[y] |            | MOV EBX,[x] ;
exists (1:EAX=1 /\\ 1:EBX=0 /\\ 3:EAX=1 /\\ 3:EBX=0)";
    let bench = Bench::with(&[("t/a.litmus", intel), ("t/b.litmus", att), ("t/c.litmus", iriw)]);
    let run = bench.run("t --json --on cpu --runs 20000");
    assert_all_counted(&run, 20000);
    let report = run.json();
    assert_eq!(
        seen(entry(&report, "intel")),
        ["allowed 0:EAX=-2; 0:ESI=y; 0:EDI=-2; [x]=12; [y]=0;"]
    );
    let (rbx, r15, x) = (0x1122_3344_5566_0188u64, 0x5566_0188, 0x1122_3344_0000_0007u64);
    assert_eq!(
        seen(entry(&report, "att")),
        [format!("allowed 0:rbx={rbx}; 0:rcx=34816; 0:r15={r15}; [x]={x};")]
    );
    assert_eq!(entry(&report, "iriw")["observable"], false);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn what_the_processor_does_otherwise_is_refused_and_no_violation() {
    // The model compares 0xffffffff with -1 in 64 bits.
    let departs = "X86_64 a\n{ x=0; }\nP0;\nmovl $-1,(x);\ncmpl $-1,(x);\nje L;\nmovl $1,(y);\nL:;\nexists y=0";
    assert_refused(
        "--runs 1",
        &[
            (departs, 1, "differ in what this test computes"),
            (
                "X86_64 b\n{ 0:rax=x; }\nP0;\nnop;\nmovl (%rax,%rbx,3),%ecx;\nexists x=0",
                5,
                "cannot compile",
            ),
            (
                "\n\nAArch64 c\n{}\nP0;\nNOP;\nexists x=0",
                3,
                "for aarch64, and this machine is x86_64",
            ),
            ("RISCV d\n{}\nP0;\nnop;\nexists x=0", 1, "for riscv64"),
        ],
    );
}

#[test]
fn what_no_harness_can_do_is_refused_at_its_line() {
    assert_refused(
        "--on cpu --emit out",
        &[
            ("PPC a\n{}\nP0;\nsync;\nexists x=0", 1, "for PPC"),
            ("PTX b\n{}\nP0@cta 0, gpu 0;\nst.weak x, 1;\nexists (x==0)", 1, "for a GPU"),
            ("C c\n{}\nP0(int *x) {\nWRITE_ONCE(*x, 1);\n}\nexists x=0", 4, "kernel's primitives"),
            ("X86 d\n{}\nP0;\nCMPXCHG [x],EBX;\nexists x=0", 4, "without `lock`"),
            ("X86 e\n{}\nP0;\nMOV [x],[y];\nexists x=0", 4, "two operands in memory"),
            ("X86 f\n{}\nP0;\nNOP;\nexists 0:ZF=0", 1, "`0:ZF` cannot be set or observed"),
            ("RISCV g\n{ 0:x5=x; }\nP0;\nsw x0,0(x5);\nlb x6,0(x5);\nexists x=0", 5, "mixed sizes"),
            ("AArch64 h\n{}\nP0;\nBL L;\nL: NOP;\nexists x=0", 4, "address of code"),
        ],
    );
}

#[test]
fn a_missing_compiler_is_named() {
    let run = Bench::with(&[("a.litmus", COUNTER)]).run("a.litmus --cc ./absent");
    assert_eq!(run.status, Some(2));
    assert!(run.stderr.contains("cannot start a C compiler (./absent: "), "{run:?}");
}
