//! Barriers, loops, and executions that never end.

use crate::{assert_refused, opencl, ptx, run_with, states, summary, under, verdict};

const ENDS: &str = "exists 0==0";
const SPIN: &str = "1,0; LC0: ld.relaxed.gpu r0, x; beq r0, 0, LC0";

#[test]
fn a_barrier_orders_the_threads_that_meet_at_it() {
    for (first, second, expected) in [
        ("bar.cta.sync 1", "0,0; bar.cta.sync 1", "No"),
        ("bar.cta.sync 1", "0,0; bar.cta.sync 2", "Ok"),
        ("bar.cta.sync 1", "1,0; bar.cta.sync 1", "Ok"),
        ("bar.cta.sync 1", "0,1; bar.cta.sync 1", "Ok"),
        ("bar.cta.arrive 1", "0,0; bar.cta.sync 1", "No"),
        ("bar.cta.sync 1", "0,0; bar.cta.arrive 1", "Ok"),
        ("bar.cta.sync 1, 3", "0,0; bar.cta.sync 1, 4", "Ok"),
        ("bar.cta.sync 1, 3", "0,0; ld.weak r1, three; bar.cta.sync 1, r1", "No"),
        ("bar.cta.sync 1, 4", "0,0; ld.weak r1, three; bar.cta.sync 1, r1", "Ok"),
    ] {
        let threads = [format!("0,0; st.weak x, 1; {first}"), format!("{second}; ld.weak r0, x")];
        let test = ptx("three=3", &[&threads[0], &threads[1]], "exists P1:r0 == 0");
        assert_eq!(verdict(&test), expected, "{threads:?}");
    }
}

#[test]
fn each_round_of_a_barrier_is_a_meeting_of_its_own() {
    let writer = "0,0; st.weak x, 1; bar.cta.sync 0; bar.cta.sync 0; st.weak x, 2";
    let reader =
        "0,0; LC0: bar.cta.sync 0; bne r1, 0, LC1; ld.weak r0, x; ld r1, 1; goto LC0; LC1:";
    assert_eq!(states(&ptx("", &[writer, reader], "exists 1:r0=1")), ["1:r0=1;"]);
}

#[test]
fn a_quorum_lets_threads_pass_without_the_rest() {
    for (quorum, expected) in [(2, "Ok"), (3, "No"), (4, "No non-termination")] {
        let barrier = "bar.cta.sync 1, 1, r9";
        let threads = ["st.weak x, 1; @", "@; ld.weak r0, x", "@"]
            .map(|code| format!("0,0; ld.weak r9, q; {}", code.replace('@', barrier)));
        let test =
            ptx(&format!("q={quorum}"), &threads.each_ref().map(|it| &**it), "exists 1:r0=0");
        assert_eq!(verdict(&test), expected, "{quorum}");
    }
}

#[test]
fn a_barrier_that_a_thread_skips_or_reaches_out_of_order_never_opens() {
    let skips = "0,0; beq r0, 0, LC0; bar.cta.sync 1; LC0:";
    assert_eq!(verdict(&ptx("", &["0,0; bar.cta.sync 1", skips], ENDS)), "No non-termination");
    assert_eq!(verdict(&ptx("", &["0,0; bar.cta.arrive 1", skips], ENDS)), "Ok");
    let crossed = ["0,0; bar.cta.sync 1; bar.cta.sync 2", "0,0; bar.cta.sync 2; bar.cta.sync 1"];
    assert_eq!(verdict(&ptx("", &crossed, ENDS)), "No non-termination");
}

#[test]
fn a_barrier_number_that_is_read_and_out_of_range_is_refused() {
    let threads = ["0,0; ld.weak r0, x; bar.cta.sync 1, r0; bar.cta.sync 2", "0,0; bar.cta.sync 2"];
    assert_refused(&ptx("x=16", &threads, ENDS), 5, "from 0 to 15");
}

#[test]
fn a_spin_loop_hangs_only_if_the_last_write_keeps_it_spinning() {
    for (writer, expected) in [
        ("0,0; st.relaxed.gpu x, 1", "Ok"),
        ("0,0; st.relaxed.gpu x, 1; st.relaxed.gpu x, 0", "Ok non-termination"),
        ("0,0; st.relaxed.gpu y, 1", "No non-termination"),
        ("0,0; LC0: goto LC0; st.relaxed.gpu x, 1", "No non-termination"),
    ] {
        let test = ptx("", &[writer, SPIN], ENDS);
        assert_eq!(verdict(&test), expected, "{writer}");
        let own_co = under("include \"cos.cat\"\nacyclic po | rf | co | fr", &test);
        assert_eq!(summary(&own_co), expected, "{writer}");
    }
}

#[test]
fn a_lock_hangs_only_if_it_is_not_released() {
    for take in ["cas r0, m, 0, 1", "exch r0, m, 1"] {
        let lock = format!("0,0; LC0: atom.acquire.gpu.{take}; bne r0, 0, LC0");
        let both =
            format!("{lock}; ld.weak r1, x; add r1, r1, 1; st.weak x, r1; st.release.gpu m, 0");
        assert_eq!(verdict(&ptx("", &[&both, &both], "forall x=2")), "Ok");
        assert_eq!(verdict(&ptx("", &[&lock, &both], ENDS)), "Ok non-termination");
    }
}

#[test]
fn threads_that_undo_each_others_writes_can_go_on_for_ever() {
    let threads = [
        "0,0; LC0: atom.relaxed.gpu.exch r0, x, 1; beq r0, 0, LC0",
        "0,0; LC0: atom.relaxed.gpu.exch r0, x, 0; beq r0, 1, LC0",
    ];
    assert_eq!(verdict(&ptx("", &threads, ENDS)), "Loop Ok non-termination");
}

#[test]
fn a_loop_that_counts_is_cut_and_not_taken_to_hang() {
    for counter in ["add r0, r0, 1", "atom.relaxed.gpu.add r0, n, 1"] {
        let counts = format!("0,0; LC0: {counter}; blt r0, 4, LC0; st.relaxed.gpu x, 1");
        let test = ptx("", &[&counts, SPIN], ENDS);
        assert_eq!(verdict(&test), "Loop No", "{counter}");
        assert_eq!(summary(&run_with(&test, &[], "-unroll 4")), "Ok", "{counter}");
    }
}

#[test]
fn a_cut_is_reported_though_another_thread_waits_at_a_barrier() {
    let counts = "0,0; LC0: add r0, r0, 1; blt r0, 9, LC0; bar.cta.sync 1";
    assert_eq!(verdict(&ptx("", &[counts, "0,0; bar.cta.sync 1"], ENDS)), "Loop No");
}

#[test]
fn opencl_has_the_same_waits() {
    let test = |threads: &[&str]| verdict(&opencl("global atomic_int *x", threads, ENDS));
    let spin = "0,0; while (!atomic_load(x)) {}";
    assert_eq!(test(&["0,0; atomic_store(x, 1);", spin]), "Ok");
    assert_eq!(test(&["0,0; atomic_store(x, 0);", spin]), "No non-termination");
    let first = "0,0; atomic_store(x, 1); B1: barrier(CLK_GLOBAL_MEM_FENCE);";
    let divergent = "0,0; if (atomic_load(x)) B1: barrier(CLK_GLOBAL_MEM_FENCE);";
    assert_eq!(test(&[first, divergent]), "Ok non-termination");
}
