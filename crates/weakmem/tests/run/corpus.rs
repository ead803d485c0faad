//! The tests of `../shared/corpus/litmus`, where that folder exists: a few of each kind, or with
//! `WEAKMEM_SLOW=1` all. That also gives every kernel to `ptxas`, if that is on `PATH`.

use crate::support::{self, Run};
use crate::{Bench, assert_all_counted};
use std::process::Command;

fn is_slow() -> bool {
    std::env::var_os("WEAKMEM_SLOW").is_some_and(|it| it == "1")
}

/// A folder with the list `@tests`.
fn listing(kind: &str, one_in: usize) -> Option<Bench> {
    let folder = support::root().join("../shared/corpus/litmus").join(kind).join("tests");
    let mut tests = Vec::from_iter(folder.read_dir().ok()?.map(|it| it.unwrap().path()));
    tests.retain(|it| it.extension().is_some_and(|it| it == "litmus"));
    tests.sort();
    let tests = tests.iter().step_by(if is_slow() { 1 } else { one_in });
    let list = Vec::from_iter(tests.map(|it| it.to_str().unwrap())).join("\n");
    Some(Bench::with(&[("@tests", &list)]))
}

/// Some tests have run, none is a violation, and each refusal has one of the words. Gives how many ran.
fn assert_no_violation(run: &Run, excuses: &[&str]) -> usize {
    let report = run.json();
    let [ran, refused] = ["tests", "refused"].map(|it| report[it].as_array().unwrap());
    assert!(!ran.is_empty() && ran.iter().all(|it| it["violation"] == false), "{report:#}");
    for message in refused.iter().map(|it| it["message"].as_str().unwrap()) {
        assert!(excuses.iter().any(|it| message.contains(it)), "{message}");
    }
    ran.len()
}

/// RC11 forbids load buffering, which other processors can show.
#[cfg(target_arch = "x86_64")]
#[test]
fn x86_gives_no_state_that_tso_or_rc11_forbids() {
    let words = format!("@tests --json --runs {}", if is_slow() { 200_000 } else { 2000 });
    for (kind, excuses) in [("x86", &[][..]), ("c11", &["128 bits", "unknown tag"])] {
        listing(kind, 50).inspect(|it| _ = assert_no_violation(&it.run(&words), excuses));
    }
}

fn assert_kernels_are_right(bench: &Bench, tests: &str) {
    let run = bench.on_mock(&[], &format!("{tests} --json --runs 64"));
    let ran = assert_no_violation(&run, &["proxy", "alias", "barrier"]);
    if !is_slow() || Command::new("ptxas").arg("--version").output().is_err() {
        return;
    }
    bench.run(&format!("{tests} --emit out"));
    let kernels =
        Vec::from_iter(bench.path("out").read_dir().unwrap().map(|it| it.unwrap().path()));
    assert_eq!(kernels.len(), ran);
    for (kernel, target) in kernels.iter().flat_map(|it| [(it, "sm_75"), (it, "sm_90")]) {
        let mut ptxas = Command::new("ptxas");
        let run = Run::of(ptxas.args(["-arch", target, "-o"]).arg(bench.path("cubin")).arg(kernel));
        assert_eq!(run.status, Some(0), "{run:?}");
    }
}

#[test]
fn no_interleaving_of_a_kernel_gives_a_forbidden_state() {
    for bench in ["ptx", "opencl"].into_iter().filter_map(|kind| listing(kind, 12)) {
        assert_kernels_are_right(&bench.with_driver(), "@tests");
    }
}

#[test]
fn the_suite_of_the_ptx_model_runs_whole() {
    let (bench, events) = (Bench::with(&[]).with_driver(), if is_slow() { "4" } else { "2" });
    let mut generate = support::weakmem("generate", bench.0.path());
    generate.args(["--model", "ptx", "--out", "suite", "--events", events]);
    assert_eq!(Run::of(&mut generate).status, Some(0));
    assert_all_counted(&bench.on_mock(&[], "suite --json --runs 32"), 32);
    assert_kernels_are_right(&bench, "suite");
}
