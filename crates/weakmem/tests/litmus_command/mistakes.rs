//! Slips that would give a misleading answer, or a message that does not help.

use super::{Folder, SB};

/// Two threads in C, with `x` and `y` as parameters of this type.
fn c(pointer: &str, first: &str, second: &str, condition: &str) -> Folder {
    let thread = |n, code| format!("P{n}({pointer} *x, {pointer} *y) {{\n{code}\n}}\n");
    let text =
        format!("C t\n{{}}\n{}{}exists ({condition})\n", thread(0, first), thread(1, second));
    Folder::new().with("t.litmus", &text)
}

fn x86(code: &str, condition: &str) -> Folder {
    Folder::new().with("t.litmus", &format!("X86 t\n{{ }}\n P0 ;\n {code} ;\n{condition}\n"))
}

#[track_caller]
fn says(folder: &Folder, words: &str, status: i32, phrase: &str) {
    let run = folder.litmus(words);
    assert!(run.status == Some(status) && run.stderr.contains(phrase), "{words}: {run:?}");
}

#[test]
fn calls_and_not_types_decide_between_c11_and_the_kernel() {
    let (send, receive) = ("*x = 1; atomic_store(y, 1);", "int r = 1; if (atomic_load(y)) r = *x;");
    assert_eq!(c("atomic_t", send, receive, "1:r=0").observation("t.litmus"), "t Never 0 2");
    says(&c("int", "atomic_store(y, 1);", "smp_mb();", "y=0"), "t.litmus", 2, "calls both");
}

#[test]
fn a_built_in_model_refuses_another_language() {
    let kernel = c("int", "WRITE_ONCE(*x, 1);", "smp_mb();", "x=0");
    says(&kernel, "-model rc11 t.litmus", 2, "rc11 is for C11 tests");
    says(&kernel, &format!("-model armv8 {SB}"), 2, "armv8 is for AArch64 tests");
    says(&c("int", "atomic_store(y, 1);", "", "y=0"), "-model lkmm t.litmus", 2, "kernel C tests");
    assert_eq!(kernel.observation("-model rc11 -archcheck false t.litmus"), "t Never 0 1");
}

#[test]
fn a_mutex_orders_its_critical_sections() {
    let add = "lock(y); *x = *x + 1; unlock(y);";
    for model in ["rc11", "ra", "imm"] {
        let run = c("int", add, add, "x=1").litmus(&format!("-model {model} t.litmus"));
        assert!(run.stdout.contains("Never 0 2") && !run.stdout.contains("Undef"), "{run:?}");
    }
    assert!(c("int", add, "*x = 5;", "x=1").litmus("t.litmus").stdout.contains("Undef"));
    says(&c("int", add, add, "x=1"), "-model sc t.litmus", 2, "use-rc11-for-mutexes");
}

#[test]
fn a_test_that_cannot_mean_what_it_says_gets_a_warning() {
    says(&x86("MOV EAX,[x]", "exists (0:EBX=0)"), "t.litmus", 0, "`0:EBX` is neither in P0");
    says(&x86("MOV EAX,[x]", "exists (z=0)"), "t.litmus", 0, "is neither in the code");
    says(&x86("MOV EAX,[x]", "filter (0:EAX=1) exists (x=0)"), "t.litmus", 0, "no execution");
    assert_eq!(x86("MOV EAX,[x]", "exists (0:EAX=0 /\\ x=0)").litmus("t.litmus").stderr, "");
}

#[test]
fn an_option_without_effect_gets_a_warning() {
    let folder = c("int", "WRITE_ONCE(*x, 1);", "", "x=0").with("names", "nope\n");
    for option in ["-skipchecks", "-badflag", "-o . -doshow", "-I", "-set-libdir", "-bell"] {
        says(&folder, &format!("{option} nope t.litmus"), 0, "nope");
    }
    says(&folder, "-names names t.litmus", 0, "no test has such a name");
    says(&folder, "-show all t.litmus", 0, "without -o");
}

#[test]
fn errors_name_the_likely_cause() {
    let folder = Folder::new().with("co.cat", "acyclic co").with("tag.cat", "empty Srcu-lock");
    says(&folder, &format!("-model co.cat {SB}"), 2, "include \"cos.cat\"");
    says(&folder, &format!("-model tag.cat {SB}"), 2, "-bell");
    says(&x86("MOV EAX,[x]", "exist (x=0)"), "t.litmus", 2, "must start with `exists`");
    says(&c("int", "WRITE_ONCE(*z, 1);", "", "x=0"), "t.litmus", 2, "`z` was given no value");
    says(&c("int", "atomic_lode(x);", "", "x=0"), "t.litmus", 2, "neither C11 nor the kernel");
    let spin = c("int", "while (READ_ONCE(*x) == 0) { smp_mb(); }", "WRITE_ONCE(*x, 1);", "x=0");
    says(&spin, "t.litmus", 0, "the loop at line 4");
}

#[test]
fn a_configuration_finds_the_files_beside_it() {
    let folder = Folder::new().with("far/m.cfg", "model m.cat\n").with("far/m.cat", "empty po");
    assert!(folder.observation(&format!("-j2 -conf far/m.cfg {SB}")).ends_with("Never 0 0"));
}

#[test]
fn pictures_of_tests_with_one_name_are_all_kept() {
    let text = Folder::new().read(SB);
    let folder = Folder::new().with("d/a/x.litmus", &text).with("d/b/x.litmus", &text);
    says(&folder, "-o . -show all d", 0, "x-2");
    assert_eq!(folder.read("x.svg"), folder.read("x-2.svg"));
}

#[test]
fn why_shows_each_side_of_an_intersection_that_must_be_empty() {
    let add = "atomic_inc(x);";
    let run = c("atomic_t", add, add, "x=1").litmus("--why t.litmus");
    let explanation = run.stdout.split_once("Why:").unwrap().1;
    assert!(["  rmw", "  fre", "  coe"].iter().all(|it| explanation.contains(it)), "{explanation}");
}

#[test]
fn an_instruction_that_herd7_misreads_is_warned_of() {
    for (language, code, phrase) in [
        ("ARM", "DMB ISHST", "`DMB ISHST` is in no set"),
        ("AArch64", "EON W0,W1,W1", "`EON` is read as `EOR`"),
        ("AArch64", "CSET W0,GE", "`CSET` with `GE` tests `LE`"),
    ] {
        let text = format!("{language} t\n{{ x=0; }}\n P0 ;\n {code} ;\nexists (x=0)\n");
        let folder = Folder::new().with("t.litmus", &text);
        says(&folder, "t.litmus", 0, &format!("t.litmus:4: as in herd7, {phrase}"));
    }
}

#[test]
fn why_says_that_a_loop_was_cut() {
    let counts = "int n = 0; while (atomic_load(x) == 0) { n = n + 1; }";
    let run = c("atomic_int", counts, "atomic_store(x, 1);", "0:n=9").litmus("--why t.litmus");
    assert!(run.stdout.contains("Why: within the bound on loops, no choice"), "{run:?}");
}
