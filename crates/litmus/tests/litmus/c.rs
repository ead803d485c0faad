use crate::support::{final_state, refusal};
use crate::tagged::{Setup, allowing, events, members, pairs, words};
use graph::Declarations;
use weakmem_litmus::{Ending, EventIndex, Program, Test};

const MACROS: &str = "
get(X) __load{once}(X)
put(X,V) { __store{once}(X,V); }
copy(A,B) { A = get(B); }
swap(X,V) __xchg{mb}(X,V)
";

const KERNEL: Setup = Setup { bell: None, macros: Some(MACROS), variants: "", unroll: None };

/// A test of one thread, whose code starts in line 4.
fn single(code: &str) -> String {
    format!("C t\n{{}}\nP0(int *x, int *y) {{\n{code}\n}}\nexists (0:a=0 /\\ 0:b=0)")
}

fn program(code: &str) -> Program {
    KERNEL.build(&single(code)).unwrap()
}

/// A relation on the first path, on which all conditions hold.
fn relation(code: &str, name: &str) -> String {
    let program = program(code);
    pairs(&program, &program.threads[0][0], name)
}

fn paths(setup: Setup, code: &str) -> Vec<String> {
    setup.build(&single(code)).unwrap().threads[0].iter().map(events).collect()
}

#[test]
fn the_hash_is_that_of_herd7_whatever_the_line_ends() {
    let text = "C t\n{ x=1; int *p=x; }\nvoid P0(volatile atomic_int *x, const int** p) {\n\
        \tint a = *x; // né\n}\n/* gap */ P1() { a = 1; }\nexists (0:a=1 /\\ x=1)";
    for text in [text, &text.replace('\n', "\r\n")] {
        assert_eq!(KERNEL.build(text).unwrap().hash, "9ac55e97d3c72705fb3b5a6210fe3e1e");
    }
}

#[test]
fn expressions_compute_in_32_bits_with_the_precedence_of_c() {
    for (code, state) in [
        ("int a = 1 + 2 * 3 - 4; b = 1 | 2 ^ 3 & 4 == 4;", "0:a=3; 0:b=3;"),
        ("a = 2147483647 + 1; b = -7 / (long)2;", "0:a=-2147483648; 0:b=-3;"),
        ("int *a = (int *)y; b = a == x;", "0:a=y; 0:b=0;"),
        ("if (1) if (0) a = 1; else b = 1;", "0:a=0; 0:b=1;"),
        ("while (a < 2) { a = a + 1; b = b + 10; }", "0:a=2; 0:b=20;"),
        ("a = __srcu{srcu-lock}(x); { b = __srcu{srcu-lock}(x); }", "0:a=906; 0:b=2104;"),
    ] {
        assert_eq!(final_state(&program(code)), state, "{code}");
    }
}

#[test]
fn wide_numbers_are_exact_or_refused() {
    let wide = |code| single(code).replace("{}", "Variant=S128\n{ __int128 0:a; __int128 x=1; }");
    let program = crate::support::build(&wide("a = 2147483647 * 4;"));
    assert_eq!(final_state(&program), "0:a=8589934588; 0:b=0;");
    assert!(refusal(&wide("a = 2147483647 * 4 * 4;")).contains("128-bit arithmetic"));
}

#[test]
fn operands_are_unordered_and_come_before_what_uses_them() {
    assert_eq!(relation("*y = *x + *x; *x = 1;", "po"), "0>2 0>3 1>2 1>3 2>3");
}

#[test]
fn dependencies_are_syntactic_and_go_through_registers() {
    let code = "a = *x; b = a ^ a; *(y + b) = 1; *y = b; b = 0; *y = b;";
    assert_eq!(relation(code, "addr"), "0>1");
    assert_eq!(relation(code, "data"), "0>2");
}

#[test]
fn a_condition_controls_only_its_branch_and_what_is_assigned_there() {
    assert_eq!(relation("a = *x; if (a) *y = 1; *y = 2;", "ctrl"), "0>1");
    assert_eq!(relation("a = *x; if (a) b = 1; *y = b; if (b) *y = 2;", "ctrl"), "0>2");
}

#[test]
fn a_loop_is_cut_after_its_bound() {
    let setup = Setup { unroll: Some(1), ..KERNEL };
    let program = setup.build(&single("while (*x) { } *y = 1;")).unwrap();
    let is_cut = |path: &weakmem_litmus::Path| matches!(path.ending, Ending::Cut(_));
    let found: Vec<_> = program.threads[0].iter().map(|it| (events(it), is_cut(it))).collect();
    assert_eq!(found, [("R R".into(), true), ("R R W".into(), false), ("R W".into(), false)]);
    assert_eq!(pairs(&program, &program.threads[0][1], "ctrl"), "0>1");
}

#[test]
fn c11_needs_no_macro_file() {
    let code = "atomic_store(x, atomic_load_explicit(y, memory_order_consume)); mtx_lock(y);
        atomic_fetch_or(x, 1); atomic_thread_fence(memory_order_acq_rel); *x = 1;";
    let program = Setup::default().build(&single(code)).unwrap();
    let path = &program.threads[0][0];
    assert_eq!(events(path), "R(Con) W(Sc) Lock RMW(Sc) F(AR) W");
    for (set, places) in [("A", &[0, 1, 3][..]), ("NA", &[2, 4, 5]), ("SC", &[1, 3]), ("LS", &[2])]
    {
        assert_eq!(members(&program, path, set), places, "{set}");
    }
    assert_eq!(members(&program, &program.initial, "NA"), [0, 1]);
}

#[test]
fn a_failed_compare_exchange_writes_back_what_it_found() {
    let code = "a = atomic_compare_exchange_strong_explicit(x, y, 1,
        memory_order_acq_rel, memory_order_relaxed);";
    assert_eq!(paths(KERNEL, code), ["R RMW(AR)", "R R(Rlx) W"]);
    let split = Setup { variants: "normw", ..KERNEL };
    assert_eq!(paths(split, code), ["R R(Acq) W(Rel)", "R R(Rlx) W"]);
}

#[test]
fn only_a_weak_compare_exchange_fails_whatever_it_finds() {
    let constraints = |code| program(code).threads[0][1].constraints.len();
    assert_eq!(constraints("a = atomic_compare_exchange_strong(x, y, 1);"), 1);
    assert_eq!(constraints("a = atomic_compare_exchange_weak(x, y, 1);"), 0);
}

#[test]
fn the_kernel_variants_differ_in_tags_and_fences() {
    let code = "a = __cmpxchg{mb}(x, 0, 1); __atomic_op{quiet}(y, &~, 1);";
    let first = ["F[mb] R[once] W[once] F[mb] R[noreturn] W[once]", "R[once] R[noreturn] W[once]"];
    assert_eq!(paths(KERNEL, code), first);
    let second = ["R[mb] W[mb] R[quiet] W[quiet]", "R[mb] R[quiet] W[quiet]"];
    assert_eq!(paths(Setup { variants: "lkmmv2", ..KERNEL }, code), second);
    assert_eq!(relation(code, "rmw"), "1>2 4>5");
    assert_eq!(relation(code, "data"), "4>5");
}

#[test]
fn a_spin_lock_has_a_path_for_each_answer() {
    let found = paths(KERNEL, "if (__trylock(x)) __unlock(x); else a = __islocked(x);");
    assert_eq!(found, ["LockRead LockWrite Unlock", "LockFail SeeLocked", "LockFail SeeUnlocked"]);
    assert!(refusal(&single("__lock(l);")).contains("t.litmus:4: this lock is not a pointer"));
    assert_eq!(program("__lock(l);").threads[0][0].events[0].access.address, None);
}

#[test]
fn a_macro_can_assign_to_a_register_or_to_memory() {
    assert_eq!(paths(KERNEL, "copy(a, *x); copy(*y, *x);"), ["R[once] R[once] W"]);
}

#[test]
fn the_bell_file_gives_tags_their_sets_and_refuses_others() {
    let instructions = vec![allowing("R", "once rcu-lock")];
    let bell = Declarations { instructions, ..Declarations::default() };
    let setup = Setup { bell: Some(&bell), ..KERNEL };
    let program = setup.build(&single("*x = get(*y); put(*x, 1);")).unwrap();
    assert_eq!(members(&program, &program.threads[0][0], "Once"), [0, 2]);
    assert_eq!(members(&program, &program.threads[0][0], "Rcu-lock"), []);
    assert_eq!(
        setup.error(&single("\nif (0) a = swap(x, 1);")),
        "t.litmus:5: unknown tag `mb`: the bell file does not declare it \
         (in the macro `swap`, m.def:5)"
    );
}

#[test]
fn an_access_through_a_pointer_is_in_the_region_of_its_target() {
    let enums = vec![("regions".into(), words("near far"))];
    let bell = Declarations { enums, ..Declarations::default() };
    let setup = Setup { bell: Some(&bell), ..KERNEL };
    let text = single("a = *x; *a = 1; *y = 2;").replace("exists", "regions: y:far\nexists");
    let program = setup.build(&text).unwrap();
    let far: Vec<_> = program.threads[0].iter().map(|it| members(&program, it, "Far")).collect();
    assert_eq!(far, [vec![2], vec![1, 2]]);
    assert_eq!(members(&program, &program.initial, "Far"), [1]);
    assert!(setup.error(&text.replace("far", "fra")).contains(":6: unknown region `fra`"));
}

#[test]
fn values_out_of_thin_air_have_the_numbers_of_herd7() {
    let text =
        "C t\n{}\nP0(int *x, int *y, int *z) { a = *x; if (__trylock(z)) b = b + 1; *y = a; }
        P1(int *x, int *y) { a = *y; if (b == 0) *x = 1; *x = a; }\nexists (1:a=0)";
    let reads = [(0, EventIndex(0)), (1, EventIndex(0))];
    assert_eq!(KERNEL.build(text).unwrap().name_unknown(&[0, 0], &reads), 18);
}

#[test]
fn a_test_says_what_it_calls() {
    let code = "*y = atomic_load(x); *y = READ_ONCE(*x); atomic_fetch_add(1, x);";
    let test = Test::parse("t.litmus", &single(code).replace("int *x", "atomic_t *x")).unwrap();
    let calls = test.calls().unwrap();
    assert_eq!((calls.c11.as_deref(), &*calls.others[0]), (Some("atomic_load"), "READ_ONCE"));
    assert!(calls.shared && calls.kernel_types && calls.others.len() == 1);
}

#[test]
fn bad_code_is_refused_with_its_line_and_cause() {
    for (code, message) in [
        ("a = 1\nb = 2;", "5: expected `;`, found `b`"),
        ("a = b && 1;", "4: the operator `&&` is not supported"),
        ("for (;;) {}", "4: `for` is not supported"),
        ("u32 a = 1;", "4: unknown type `u32`"),
        ("a = &b;", "4: taking an address"),
        ("a = 4294967296;", "4: 4294967296 does not fit"),
        (
            "\n\nsmp_memb();",
            "6: Unknown macro smp_memb\nC11 does not have it, and m.def does not define it",
        ),
        ("put(*x);", "4: `put` takes 2 arguments, not 1"),
        ("a = put(*x, 1);", "4: `put` has no value"),
        ("a = get(x);", "4: expected a place in memory, such as `*x` (in the macro `get`"),
        ("a = atomic_load_explicit(x, memory_order_lax);", "4: unknown memory order"),
        ("a + 1 = 2;", "4: only a variable or `*p` can be assigned"),
        ("} P2() {", "4: expected the thread `P1`"),
    ] {
        let error = KERNEL.error(&single(code));
        assert!(error.starts_with(&format!("t.litmus:{message}")), "{error}");
    }
    let broken = Setup { macros: Some("f(X) X\ng(X {"), ..KERNEL };
    assert_eq!(broken.error(&single("")), "m.def:2: expected `)`, found `{`");
}

#[test]
fn code_that_nests_or_grows_without_end_is_refused() {
    let macros = "loop(X) loop(X)\ntwice(X) X + X\nboth(X) { X; X; }";
    let setup = Setup { macros: Some(macros), variants: "normw", ..KERNEL };
    let nested = |open: &str, close: &str, depth| {
        format!("{}*x{};", open.repeat(depth), close.repeat(depth))
    };
    for (code, message) in [
        (nested("(", ")", 100_000), "nested more than 200 deep"),
        (nested("", "+1", 100_000), "nested more than 200 deep"),
        (nested("{", "", 100_000), "nested more than 200 deep"),
        (nested("loop(", ")", 1), "does one call itself?"),
        (nested("twice(", ")", 60), "this statement has more than 1000 parts"),
        (nested("SCAS(x, y, ", ")", 60), "this statement has more than 1000 parts"),
        (nested("both(", ")", 60), "the test has more than 100000 parts"),
    ] {
        assert!(setup.error(&single(&code)).contains(message), "{code:.40}");
    }
}
