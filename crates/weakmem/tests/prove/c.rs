//! Finite-state C.

use crate::support::{Run, check, root, weakmem};
use crate::{Bench, example};

/// It is one line.
const HEADERS: &str = "#include \"all.h\"\n";

fn program(text: &str) -> Bench {
    let bench = Bench::with("test.c", format!("{HEADERS}{text}"));
    let headers = ["assert", "genmc", "pthread", "stdatomic", "stdint", "stdlib", "string"];
    bench.write(
        "all.h",
        String::from_iter(headers.map(|it| format!("#include <{it}.h>\n")))
            + "_Bool __VERIFIER_nondet_bool(void);",
    );
    bench
}

/// The same with a number of threads in place of any number.
fn fixed(bench: &Bench, threads: usize) -> Bench {
    let text = bench
        .read(bench.file)
        .replace(HEADERS, "")
        .replace("void __VERIFIER_spawn_many", "void unused");
    program(&format!(
        "#define __VERIFIER_spawn_many(f) for (int i = 0; i < {threads}; i++) __VERIFIER_spawn(f, NULL)\n{text}"
    ))
}

/// `prove` for any number, and both engines for two and for three.
fn answers(bench: &Bench) -> [bool; 3] {
    let [two, three] = [2, 3].map(|threads| {
        let bench = fixed(bench, threads);
        let (answer, run) = (bench.reaches(""), bench.run("check", "--engine stateful"));
        assert_eq!(run.status, Some(answer.into()), "{run:?}");
        answer
    });
    [bench.reaches("--certificate proof.json"), two, three]
}

#[test]
fn a_test_and_set_lock_is_proved_for_any_number_of_threads() {
    let bench = program(&example("crowd_lock.c"));
    assert_eq!(answers(&bench), [false; 3]);
    assert!(!bench.reaches("--check-certificate proof.json"));
    let broken =
        example("crowd_lock.c").replace("exchange_explicit(&taken, 1,", "load_explicit(&taken,");
    assert_eq!(answers(&program(&broken)), [true; 3]);
    let run = bench.run("check", "");
    assert!(run.status == Some(2) && run.stderr.contains("outside `weakmem prove`"), "{run:?}");
}

#[test]
fn a_lock_that_is_right_for_two_threads_only_is_refuted() {
    let bench = program(
        "atomic_uchar guests; atomic_int inside;
         void *enter(void *_) { if (guests++ % 2 == 0) assert(!atomic_exchange(&inside, 1)); return 0; }
         int main(void) { __VERIFIER_spawn_many(enter); }",
    );
    assert_eq!(answers(&bench), [true, false, true]);
    assert_eq!(bench.run("prove", "--json").json()["error"]["copies"]["crowd 1 (enter)"], 3);
}

#[test]
fn a_mutex_is_proved_for_any_number_of_threads() {
    let bench = program(
        "pthread_mutex_t lock; int cells[2];
         void *flip(void *_) {
             for (;;) {
                 pthread_mutex_lock(&lock);
                 assert(cells[0] == cells[1]);
                 for (int i = 0; i < 2; i++) cells[i] = !cells[i];
                 pthread_mutex_unlock(&lock);
             }
         }
         int main(void) { pthread_mutex_init(&lock, 0); __VERIFIER_spawn_many(flip); }",
    );
    assert_eq!(answers(&bench), [false; 3]);
}

#[test]
fn the_classic_locks_need_their_fences_as_in_the_stateful_engine() {
    let folder = root().join("benchmarks/endless");
    for lock in ["peterson.c", "dekker.c", "szymanski.c", "bakery.c"] {
        for (model, flag, status) in
            [("tso", "-DUNFENCED", 1), ("tso", "-DFENCED", 0), ("sc", "-DUNFENCED", 0)]
        {
            let options = [lock, "--model", model, "--", "-DN=2", flag];
            let proved = Run::of(weakmem("prove", &folder).args(options));
            let checked = Run::of(check(&folder).args(["--engine", "stateful"]).args(options));
            assert_eq!(
                [proved.status, checked.status],
                [Some(status); 2],
                "{options:?}: {proved:?}"
            );
        }
    }
}

#[test]
fn a_start_and_a_join_order_what_is_around_them() {
    let passes = |join: &str| {
        let text = format!(
            "int before, after;
             void *work(void *step) {{ after = before + (intptr_t)step; return (void *)7; }}
             int main(void) {{
                 pthread_t thread; void *result = (void *)7;
                 before = 1; pthread_create(&thread, 0, work, (void *)2); {join};
                 assert(after == 3 && result == (void *)7);
             }}"
        );
        !program(&text).reaches("--certificate proof.json")
    };
    assert!(passes("pthread_join(thread, &result)") && !passes(""));
}

#[test]
fn each_kind_of_failure_is_found_with_its_line() {
    for (statement, kind) in [
        ("assert(index != 2)", Some("assertion")),
        ("cells[index] = 1", Some("invalid-access")),
        ("int own[2] = {0}; cells[0] = own[index]", Some("invalid-access")),
        ("cells[0] = 1 / (index - 2)", Some("trap")),
        ("__VERIFIER_assume(index < 2); cells[index] = 1", None),
    ] {
        let text = format!(
            "int index_, cells[2];\n#define index index_\nint main(void) {{ index = 2 * __VERIFIER_nondet_bool();\n{statement}; }}"
        );
        let report = program(&text).run("prove", "--json").json();
        assert_eq!(
            report["verdict"],
            if kind.is_some() { "violation" } else { "ok" },
            "{report:#}"
        );
        assert_eq!(
            report["error"]["kind"].as_str().zip(report["error"]["line"].as_u64()),
            kind.zip(Some(5))
        );
    }
}

#[test]
fn a_new_local_does_not_hide_the_use_of_one_that_has_ended() {
    for pointer in ["int *last", "int *volatile last"] {
        let reads = |when: &str| {
            let text = format!(
                "int sum;
                 int main(void) {{
                     {pointer} = &sum;
                     for (;;) {{ int own = 1; {when} last = &own; sum = *last; }}
                 }}"
            );
            program(&text).reaches("")
        };
        assert!(reads("sum = *last;") && !reads(""), "{pointer}");
    }
}

#[test]
fn what_is_outside_the_fragment_is_refused_with_its_line() {
    for (statement, cause) in [
        ("pointer = malloc(4)", "`malloc` is not supported"),
        ("int own; pointer = &own", "sharing the address of a local"),
        ("word = 1; assert(*(volatile char *)&word)", "`word` in pieces of different sizes"),
        ("word = __VERIFIER_nondet_int()", "wider than a `short`"),
        ("for (;;) word++", "`word` takes more than 256 values"),
        ("word = pthread_self() == 0", "tells one from the others"),
        ("int own; word = (int)(intptr_t)&own", "tells one from the others"),
        ("char own; wide = (intptr_t)&own + 2", "sharing the address of a local"),
        ("char own; wide = -(intptr_t)&own", "tells one from the others"),
        (
            "char own; union { char *all; volatile int half[2]; } it = { &own }; word = it.half[1]",
            "tells one from",
        ),
        ("long time(long *); word = time(0) % 2", "a use of the clock"),
        ("word = rand() % 2", "a use of a random number"),
        ("word++; word--", "`word` takes more than 256 values"),
        ("__VERIFIER_spawn(idle, 0)", "anywhere but in the main thread"),
        ("fork()", "`fork`"),
    ] {
        let text = format!(
            "int fork(void); int *volatile pointer; volatile int word; volatile long wide; void *idle(void *_) {{ return 0; }}
             void *work(void *_) {{ word = 0;
                 {statement};
                 return 0; }}
             int main(void) {{ __VERIFIER_spawn_many(work); }}"
        );
        program(&text).assert_refused("", 4, cause);
    }
}

#[test]
fn an_error_is_found_though_a_counter_has_no_end() {
    let text = "atomic_int served, inside;
         void *serve(void *_) { for (;;) { if (served++ > 9) assert(!atomic_exchange(&inside, 1)); inside = 0; } }
         int main(void) { __VERIFIER_spawn_many(serve); }";
    assert!(program(text).reaches(""));
}

#[test]
fn an_error_is_found_beside_a_counter_that_has_no_end() {
    let text = "volatile int n, y;
         int main(void) {
             if (__VERIFIER_nondet_bool()) for (;;) n++;
             for (volatile int i = 0; i < 300; i++) atomic_thread_fence(memory_order_seq_cst);
             for (;;) assert(++y < 12);
         }";
    assert!(program(text).reaches(""));
}

#[test]
fn a_ticket_lock_is_proved_if_its_counters_wrap_and_refused_if_not() {
    let lock = |counter: &str| {
        program(&format!(
            "_Atomic {counter} next, serving; int inside;
             void *work(void *_) {{ for (;;) {{ {counter} ticket = next++; while (serving != ticket);
                 assert(!inside++); inside--; serving = ticket + 1; }} }}
             int main(void) {{ __VERIFIER_spawn(work, 0); __VERIFIER_spawn(work, 0); }}"
        ))
    };
    assert!(!lock("uint8_t").reaches(""));
    let run = lock("unsigned").run("prove", "");
    assert!(run.status == Some(2) && run.stderr.contains("more than 256 values"), "{run:?}");
}

#[test]
fn a_body_for_the_start_of_a_crowd_is_refused() {
    let text = "void __VERIFIER_spawn_many(void *(*start)(void *)) { start(0); }
         void *work(void *_) { return 0; }
         int main(void) { __VERIFIER_spawn_many(work); }";
    program(text).assert_refused("", 2, "only declare it");
}

#[test]
fn a_crowd_may_keep_a_mutex_and_may_be_one_thread_instead() {
    let text = "pthread_mutex_t lock; atomic_int inside;
         void *work(void *_) { if (!pthread_mutex_trylock(&lock)) assert(!atomic_exchange(&inside, 1)); return 0; }
         int main(void) { if (__VERIFIER_nondet_bool()) __VERIFIER_spawn_many(work); else __VERIFIER_spawn(work, 0); }";
    assert!(!program(text).reaches("--certificate proof.json"));
}

#[test]
fn a_proof_of_nothing_says_so() {
    let notes = |bench: Bench| bench.run("prove", "--json").json()["notes"].to_string();
    assert!(notes(program("int main(void) {}")).contains("no assertion"));
    assert_eq!(notes(program(&example("crowd_lock.c"))), "[]");
    let assuming = |value| {
        program(&format!(
            "atomic_int x;
             int main(void) {{ __VERIFIER_assume(__VERIFIER_nondet_bool() + x == {value}); assert(!x); }}"
        ))
    };
    assert!(notes(assuming(2)).contains("check that the assumption at"));
    assert_eq!(notes(assuming(1)), "[]");
    let stuck = "forbidden IN IN data x = 0 : [0:1] process(2) text write: x := 2; IN: nop";
    assert!(notes(Bench::rmm(stuck)).contains("no process ever gets to `IN`"));
}
