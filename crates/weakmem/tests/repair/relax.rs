//! After `--relax`, each weakening is written into the text and compiled, and must fail.

use crate::Bench;

fn weaker(order: &str) -> &'static [&'static str] {
    match order {
        "seq_cst" => &["acq_rel", "acquire", "release", "relaxed"],
        "acq_rel" => &["acquire", "release", "relaxed"],
        "acquire" | "release" => &["relaxed"],
        _ => &[],
    }
}

/// Gives how many weakenings there were. The text must write each order out.
fn assert_minimal(bench: &Bench, name: &str) -> usize {
    const PREFIX: &str = "memory_order_";
    let (text, mut count) = (bench.read(name), 0);
    assert!(bench.passes(name));
    for (start, _) in text.match_indices(PREFIX) {
        let order = start + PREFIX.len()..start + PREFIX.len() + "relaxed".len();
        // The call that it is an argument of.
        let mut depth = 0;
        let open = text[..start].rfind(|it| {
            depth += i32::from(it == ')') - i32::from(it == '(');
            depth < 0
        });
        let call = text[..open.unwrap()].rsplit("atomic_").next().unwrap();
        let is_failure = call.starts_with("compare") && text[order.end..].starts_with(')');
        for &weaker in weaker(&text[order.clone()]) {
            let reads_only = call.starts_with("load") || is_failure;
            let is_illegal = reads_only && ["release", "acq_rel"].contains(&weaker)
                || call.starts_with("store") && ["acquire", "acq_rel"].contains(&weaker);
            if !is_illegal {
                bench
                    .write("weaker.c", [&text[..order.start], weaker, &text[order.end..]].concat());
                assert!(!bench.passes("weaker.c"), "{}", bench.read("weaker.c"));
                count += 1;
            }
        }
    }
    count
}

#[test]
fn a_ticket_lock_keeps_one_acquire_and_one_release() {
    let bench = Bench::example("ticket_lock.c");
    let run = bench.repair("--relax ticket_lock.c --write");
    assert!(run.stderr.contains("this client and this model"), "{run:?}");
    insta::assert_snapshot!(run.stdout);
    assert_eq!(assert_minimal(&bench, "ticket_lock.c"), 2);
}

#[test]
fn no_order_of_a_relaxed_mcs_lock_can_be_weakened() {
    let bench = Bench::example("mcs_lock.c");
    bench.mend("--relax mcs_lock.c");
    let text = bench.read("mcs_lock.c");
    assert_eq!(text.matches("memory_order_").count(), 10, "{text}");
    assert!(assert_minimal(&bench, "mcs_lock.c") >= 6);
}
