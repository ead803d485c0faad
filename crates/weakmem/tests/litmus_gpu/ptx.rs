//! PTX's instructions, scopes and proxies, and what a model is given.

use crate::{assert_refused, line, ptx, run, run_with, states, summary, under, verdict};

const STALE: &str = "exists (P1:r0 == 1 /\\ P1:r1 == 0)";

#[test]
fn release_and_acquire_synchronise_if_each_scope_holds_the_other_thread() {
    for (release, acquire, place, expected) in [
        ("cta", "cta", "0,0", "No"),
        ("cta", "cta", "1,0", "Ok"),
        ("cta", "cta", "0,1", "Ok"),
        ("gpu", "cta", "1,0", "Ok"),
        ("gpu", "sys", "1,0", "No"),
        ("gpu", "sys", "0,1", "Ok"),
        ("sys", "sys", "0,1", "No"),
    ] {
        let writer = format!("0,0; st.weak x, 1; st.release.{release} y, 1");
        let reader = format!("{place}; ld.acquire.{acquire} r0, y; ld.weak r1, x");
        assert_eq!(verdict(&ptx("", &[&writer, &reader], STALE)), expected, "{writer} {reader}");
    }
}

#[test]
fn only_sc_fences_in_scope_forbid_store_buffering() {
    for (fence, expected) in [("sc.gpu", "No"), ("sc.cta", "Ok"), ("acq_rel.gpu", "Ok")] {
        let first = format!("0,0; st.weak x, 1; fence.{fence}; ld.weak r0, y");
        let second = format!("1,0; st.weak y, 1; fence.{fence}; ld.weak r0, x");
        let test = ptx("", &[&first, &second], "exists (0:r0=0 /\\ 1:r0=0)");
        assert_eq!(verdict(&test), expected, "{fence}");
    }
}

#[test]
fn updates_are_atomic_only_within_their_scope() {
    let count = |scope| {
        let threads = ["0,0", "1,0"].map(|place| format!("{place}; red.relaxed.{scope}.add x, 1"));
        states(&ptx("", &[&threads[0], &threads[1]], "exists x == 1"))
    };
    assert_eq!(count("gpu"), ["[x]=2;"]);
    assert_eq!(count("cta"), ["[x]=1;", "[x]=2;"]);
}

#[test]
fn updates_and_arithmetic_compute_their_values() {
    let code = "0,0; atom.relaxed.cta.cas r0, x, 4, 9; atom.relaxed.cta.cas r1, x, 5, 6; \
        atom.relaxed.cta.exch r2, x, r3; atom.relaxed.cta.xor r3, x, 1; mul r4, r3, -3; \
        div r5, r4, 2; ld r6, r5; blt r6, 0, LC0; ld r6, 0; LC0:";
    let shown = "locations [0:r0; 0:r1; 0:r2; 0:r3; 0:r6; x] exists 0==0";
    let all = states(&ptx("w=5; x=w; P0:r3=7", &[code], shown));
    assert_eq!(all, ["0:r0=5; 0:r1=5; 0:r2=6; 0:r3=7; 0:r6=-10; [x]=6;"]);
}

#[test]
fn another_proxy_or_alias_needs_its_fences_in_order() {
    let init = "x=0; y @ generic aliases x; s @ surface aliases x; t @ texture aliases y";
    for (code, expected) in [
        ("sust.weak s, 1; suld.weak r0, s", "No"),
        ("sust.weak s, 1; ld.weak r0, x", "Ok"),
        ("sust.weak s, 1; fence.proxy.surface; ld.weak r0, x", "No"),
        ("sust.weak s, 1; fence.proxy.texture; ld.weak r0, x", "Ok"),
        ("st.weak x, 1; ld.weak r0, y", "Ok"),
        ("st.weak x, 1; fence.proxy.alias; ld.weak r0, y", "No"),
        ("st.weak x, 1; fence.proxy.alias; fence.proxy.texture; tld.weak r0, t", "No"),
        ("st.weak x, 1; fence.proxy.texture; fence.proxy.alias; tld.weak r0, t", "Ok"),
    ] {
        let test = ptx(init, &[&format!("0,0; {code}")], "exists P0:r0 == 0");
        assert_eq!(verdict(&test), expected, "{code}");
    }
}

#[test]
fn an_alias_in_the_condition_is_its_variable() {
    let test = ptx("x=3; y @ generic aliases x", &["0,0; st.weak x, 1"], "exists y == 1");
    assert_eq!(states(&test), ["[x]=1;"]);
}

#[test]
fn conditions_compare_by_order() {
    for (atom, expected) in [
        ("P0:r0 < 0", "Ok"),
        ("P0:r0 < -1", "No"),
        ("P0:r0 <= -1", "Ok"),
        ("x > 2", "No"),
        ("x >= 2", "Ok"),
        ("0 > P0:r0", "Ok"),
        ("P0:r0 >= P0:r1", "No"),
        ("1 < 2", "Ok"),
    ] {
        let test = ptx("x=2", &["0,0; ld r0, -1"], &format!("exists ({atom})"));
        assert_eq!(verdict(&test), expected, "{atom}");
    }
}

#[test]
fn dependencies_forbid_load_buffering() {
    for (middle, expected) in [
        ("st.weak y, 1", "Ok"),
        ("sub r1, r0, r0; add r1, r1, 1; st.weak y, r1", "No"),
        ("beq r0, r0, LC0; LC0:; st.weak y, 1", "No"),
        ("ld r1, r0; ld r1, 1; st.weak y, r1", "Ok"),
    ] {
        let first = format!("0,0; ld.weak r0, x; {middle}");
        let threads = [&first, "1,0; ld.weak r0, y; st.weak x, r0"];
        let test = ptx("", &threads, "exists (0:r0=1 /\\ 1:r0=1)");
        assert_eq!(verdict(&test), expected, "{middle}");
    }
}

#[test]
fn a_model_gets_each_partial_order_once() {
    for (count, orders) in [(1, 1), (2, 3), (3, 19), (4, 219), (5, 4231)] {
        for instruction in ["st.weak x, 1", "fence.sc.cta"] {
            let threads = Vec::from_iter((0..count).map(|cta| format!("{cta},0; {instruction}")));
            let test = ptx("", &Vec::from_iter(threads.iter().map(|it| &**it)), "exists 0==0");
            let run = under("", &test);
            assert_eq!(line(&run, "Observation t "), format!("Always {orders} 0"), "{instruction}");
        }
    }
}

#[test]
fn the_built_in_model_leaves_racing_writes_unordered() {
    let threads = ["0,0; st.weak x, 1", "0,0; st.weak x, 2", "0,0; st.weak x, 3"];
    assert_eq!(line(&run(&ptx("", &threads, "exists x=1")), "Observation t "), "Sometimes 1 2");
}

#[test]
fn a_model_with_its_own_co_gets_no_other() {
    let test = ptx("", &["0,0; st.weak x, 1", "1,0; st.weak x, 2"], "exists x=1");
    let run = under("include \"cos.cat\"\nacyclic po | rf | co | fr | sync_fence", &test);
    assert_eq!(line(&run, "Observation t "), "Sometimes 1 1");
}

#[test]
fn a_users_standard_library_can_use_co() {
    let threads = ["0,0; st.weak x, 1; st.weak y, 1", "0,0; ld.weak r0, y; ld.weak r1, x"];
    let library = "let com = rf | co | rf^-1; co\nflag ~empty UB as undefined";
    let files = [("stdlib.cat", library), ("m.cat", "M\nacyclic po | com")];
    assert_eq!(summary(&run_with(&ptx("", &threads, STALE), &files, "-model m.cat")), "No");
}

#[test]
fn the_hash_ignores_layout_but_not_places_or_aliases() {
    let hash = |init, code| line(&run(&ptx(init, &[code], "exists x=1")), "Hash=").to_owned();
    let plain = hash("x=0", "0,0; st.weak y, 1");
    assert_eq!(plain, hash("x = 0;", "0,0;   st.weak y,1 (* one *)\r\n"));
    assert_ne!(plain, hash("x=0", "1,0; st.weak y, 1"));
    assert_ne!(plain, hash("x=0; y @ generic aliases x", "0,0; st.weak y, 1"));
}

#[test]
fn a_bad_instruction_is_refused_with_its_line() {
    for (code, cause) in [
        ("membar.gl", "unknown instruction `membar.gl`"),
        ("st.weak.gpu x, 1", "unknown instruction `st.weak.gpu`"),
        ("st.acquire.gpu x, 1", "for `.acquire`"),
        ("ld.relaxed r0, x", "`.cta` or `.gpu` or `.sys` at its end"),
        ("red.relaxed.gpu.exch x, 1", "for `.exch`"),
        ("ld.weak r0, r1", "through a register"),
        ("st.weak x, y", "a number or a register"),
        ("st.weak x, 1, 2", "unexpected `,`"),
        ("st.weak x, 4294967296", "32 bits"),
        ("goto LC0", "no label `LC0`"),
        ("LC0: LC0:", "defined twice"),
        ("div r0, 1, r1", "division by zero"),
    ] {
        assert_refused(&ptx("", &[&format!("0,0; {code}")], "exists 0==0"), 4, cause);
    }
}

#[test]
fn a_bad_declaration_is_refused_with_its_line() {
    for (init, cause) in [
        ("y @ generic aliases x", "`x` must be declared"),
        ("x=0; y @ shared aliases x", "found `shared`"),
        ("x=0; y @ generic aliases x; y=1", "twice"),
        ("x=0; x @ generic aliases x", "twice"),
        ("P0:eax=1", "eax"),
    ] {
        assert_refused(&ptx(init, &["0,0; st.weak x, 1"], "exists 0==0"), 2, cause);
    }
    assert_refused("PTX t\n{}\nP0;\nld r0, 1;\nexists 0==0", 3, "P0@cta 0, gpu 0");
}
