//! What the built-in models allow and forbid, on the tests that tell them apart.

use litmus::{Macros, Settings, Test};
use model::{BuiltIn, Cat};
use source::Diagnostic;
use std::sync::atomic::AtomicBool;
use weakmem_simulate::{Options, Outcome, run};

fn simulate(model: &str, text: &str) -> Result<Outcome, Diagnostic> {
    let model = BuiltIn::named(model).unwrap();
    let variants = model.variants.iter().map(|&variant| variant.to_owned()).collect();
    let cat = Cat::new(model.load(&variants)?);
    let bell = model.bell.map(|_| cat.declarations()).transpose()?;
    let macros = model.macros.map(|file| Macros::parse(file.name, file.text)).transpose()?;
    let program = Test::parse("t.litmus", text)?.program(&Settings {
        unroll: None,
        hexadecimal: false,
        variants: &variants,
        registers: cat.syntax().catdep,
        bell: bell.as_ref(),
        names: cat.names(),
        macros: macros.as_ref(),
    })?;
    Ok(run(&program, &cat, &Options::default(), &AtomicBool::new(false))?.unwrap())
}

/// Those of `models` under which the test's condition can hold.
fn allowed_by(models: &str, text: &str) -> String {
    let allows = |model: &&str| {
        let outcome = simulate(model, text).unwrap_or_else(|error| panic!("{error}"));
        assert!(outcome.others > 0, "{model} allows nothing else in\n{text}");
        outcome.satisfying > 0
    };
    Vec::from_iter(models.split(' ').filter(allows)).join(" ")
}

/// Each thread is a list of instructions with `;` between them.
fn assembly(head: &str, threads: [&str; 2], condition: &str) -> String {
    let [left, right] = threads.map(|thread| Vec::from_iter(thread.split(';')));
    let rows = (0..left.len().max(right.len())).map(|row| {
        format!("{} | {} ;\n", left.get(row).unwrap_or(&""), right.get(row).unwrap_or(&""))
    });
    format!("{head}\nP0 | P1 ;\n{}exists ({condition})", String::from_iter(rows))
}

fn c(threads: &[&str], condition: &str) -> String {
    let threads = threads
        .iter()
        .enumerate()
        .map(|(number, body)| format!("P{number}(int *x, int *y, int *z) {{\n{body}\n}}\n"));
    format!("C t\n{{}}\n{}exists ({condition})", String::from_iter(threads))
}

/// As [`c`], with short names for C11's functions and orders.
fn c11(threads: &[&str], condition: &str) -> String {
    let mut text = c(threads, condition).replace("fence(", "atomic_thread_fence(");
    for function in ["load", "store", "fetch_add"] {
        text = text.replace(&format!("{function}("), &format!("atomic_{function}_explicit("));
    }
    text.replace('@', "memory_order_")
}

const C_MODELS: &str = "sc tso pso rc11 ra imm";

#[test]
fn only_mfence_and_locked_instructions_drain_a_store_buffer() {
    let cases =
        [("sfence", "tso pso"), ("lfence", "tso pso"), ("mfence", ""), ("xchgl %ebx,(z)", "")];
    for (between, allowed) in cases {
        let thread = |own, other| format!("movl $1,({own}); {between}; movl ({other}),%eax");
        let threads = [thread("x", "y"), thread("y", "x")];
        let test = assembly("X86_64 t\n{}", [&threads[0], &threads[1]], r"0:rax=0 /\ 1:rax=0");
        assert_eq!(allowed_by("sc tso pso", &test), allowed, "{between}");
    }
}

#[test]
fn message_passing_in_c_needs_release_and_acquire() {
    for (store, load, allowed) in [
        ("relaxed", "acquire", "pso rc11 ra imm"),
        ("release", "relaxed", "rc11 ra imm"),
        ("release", "acquire", ""),
        ("release", "consume", ""),
    ] {
        let writer = format!("store(x, 1, @relaxed); store(y, 1, @{store});");
        let reader = format!("int a = load(y, @{load}); int b = load(x, @relaxed);");
        assert_eq!(allowed_by(C_MODELS, &c11(&[&writer, &reader], r"1:a=1 /\ 1:b=0")), allowed);
    }
}

#[test]
fn store_buffering_in_c_needs_seq_cst() {
    for (order, fence, allowed) in [
        ("relaxed", "acq_rel", "tso pso rc11 ra imm"),
        ("relaxed", "seq_cst", "ra"),
        ("seq_cst", "acq_rel", "ra"),
    ] {
        let thread = |own, other| {
            format!("store({own}, 1, @{order}); fence(@{fence}); int a = load({other}, @{order});")
        };
        let test = c11(&[&thread("x", "y"), &thread("y", "x")], r"0:a=0 /\ 1:a=0");
        assert_eq!(allowed_by(C_MODELS, &test), allowed, "{order} {fence}");
    }
}

#[test]
fn two_increments_never_read_the_same_value() {
    let increment = "int a = fetch_add(x, 1, @relaxed);";
    assert_eq!(allowed_by(C_MODELS, &c11(&[increment; 2], r"0:a=0 /\ 1:a=0")), "");
}

#[test]
fn only_imm_allows_load_buffering_and_only_with_no_dependency() {
    let copy = "int a = load(x, @relaxed); store(y, a, @relaxed);";
    for (then, allowed) in [
        ("store(x, 1, @relaxed);", "imm"),
        ("store(x, 1, @release);", ""),
        ("if (a) { store(x, 1, @relaxed); }", ""),
        // The release orders the write of the update, and `x` follows only its read.
        ("int b = fetch_add(z, 1, @release); store(x, b + 1, @relaxed);", "imm"),
        ("int b = fetch_add(z, 1, @acq_rel); store(x, 1, @relaxed);", "imm"),
        ("store(z, a, @relaxed); int b = fetch_add(z, 1, @relaxed); store(x, 1, @relaxed);", ""),
    ] {
        let test = c11(&[copy, &format!("int a = load(y, @relaxed); {then}")], r"0:a=1 /\ 1:a=1");
        assert_eq!(allowed_by(C_MODELS, &test), allowed, "{then}");
    }
}

#[test]
fn an_update_continues_a_release_sequence_and_a_store_does_not() {
    let reader = "int a = load(y, @acquire); if (a == 2) { int b = *x; }";
    for (next, races) in [("fetch_add(y, 1, @relaxed)", false), ("store(y, 2, @relaxed)", true)] {
        let test = c11(&[&format!("*x = 1; store(y, 1, @release); {next};"), reader], "1:a=2");
        assert_eq!(simulate("rc11", &test).unwrap().undefined, races);
    }
}

#[test]
fn message_passing_on_weak_processors_needs_order_on_both_sides() {
    let cases = [
        (
            "armv8",
            "AArch64 t\n{0:X1=x; 0:X3=y; 1:X1=y; 1:X3=x;}",
            ["MOV W0,#1; STR W0,[X1]; ?; STR W0,[X3]", "LDR W0,[X1]; ?; LDR W2,[X3]"],
            ["DMB ST", "DMB LD", "ISB"],
            r"1:X0=1 /\ 1:X2=0",
        ),
        (
            "armv7",
            "ARM t\n{0:R1=x; 0:R3=y; 1:R1=y; 1:R3=x;}",
            ["MOV R0,#1; STR R0,[R1]; ?; STR R0,[R3]", "LDR R0,[R1]; ?; LDR R2,[R3]"],
            ["DMB ST", "DMB", "ISB"],
            r"1:R0=1 /\ 1:R2=0",
        ),
        (
            "power",
            "PPC t\n{0:r2=x; 0:r4=y; 1:r2=y; 1:r4=x;}",
            ["li r1,1; stw r1,0(r2); ?; stw r1,0(r4)", "lwz r1,0(r2); ?; lwz r3,0(r4)"],
            ["eieio", "lwsync", "isync"],
            r"1:r1=1 /\ 1:r3=0",
        ),
        (
            "riscv",
            "RISCV t\n{0:x6=x; 0:x8=y; 1:x6=y; 1:x8=x;}",
            ["li x5,1; sw x5,0(x6); ?; sw x5,0(x8)", "lw x5,0(x6); ?; lw x7,0(x8)"],
            ["fence w,w", "fence r,r", "fence w,r"],
            r"1:x5=1 /\ 1:x7=0",
        ),
    ];
    for (model, head, [writer, reader], [stores, loads, useless], condition) in cases {
        let allowed = |first, second| {
            let threads = [writer.replace('?', first), reader.replace('?', second)];
            let test = assembly(head, [&threads[0], &threads[1]], condition);
            allowed_by(&format!("sc tso {model}"), &test)
        };
        let results = [allowed(stores, loads), allowed(stores, useless), allowed(useless, loads)];
        assert_eq!(results, ["", model, model]);
    }
}

#[test]
fn a_spinlock_orders_its_critical_sections() {
    let increment = "spin_lock(z); int a = *x; *x = a + 1; spin_unlock(z);";
    let outcome = simulate("lkmm", &c(&[increment; 3], "x=3")).unwrap();
    assert_eq!((outcome.satisfying, outcome.others, outcome.flags.len()), (6, 0, 0));
}

#[test]
fn a_grace_period_waits_for_the_outermost_critical_section() {
    let updater = "WRITE_ONCE(*x, 1); synchronize_rcu(); WRITE_ONCE(*y, 1);";
    for (reader, allowed) in [("(b()a)", ""), ("((b)(a))", ""), ("(b)(a)", "lkmm")] {
        let reader = String::from_iter(reader.chars().map(|step| match step {
            '(' => "rcu_read_lock();",
            ')' => "rcu_read_unlock();",
            'a' => "int a = READ_ONCE(*y);",
            _ => "int b = READ_ONCE(*x);",
        }));
        assert_eq!(allowed_by("lkmm", &c(&[updater, &reader], r"1:a=1 /\ 1:b=0")), allowed);
    }
}

#[test]
fn misuse_of_the_kernels_primitives_is_flagged() {
    for (thread, flag) in [
        ("*x = 2;", "data-race"),
        ("rcu_read_lock(); rcu_read_lock(); rcu_read_unlock();", "unmatched-rcu-lock"),
        ("rcu_read_unlock();", "unmatched-rcu-unlock"),
        ("rcu_read_lock(); synchronize_srcu(z); rcu_read_unlock();", "invalid-sleep"),
        ("int a = srcu_read_lock(z);", "unmatched-srcu-lock"),
        ("spin_unlock(z);", "unmatched-unlock"),
        ("*y = 1; WRITE_ONCE(*y, 2);", "mixed-accesses"),
    ] {
        let outcome = simulate("lkmm", &c(&["WRITE_ONCE(*x, 1);", thread], "x=1")).unwrap();
        assert_eq!(Vec::from_iter(outcome.flags), [flag]);
    }
}
