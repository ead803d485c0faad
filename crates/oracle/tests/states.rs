//! The stateful engine against the plain machine and the stateless engine, on a fixed sample of seeds.
//! `weakmem-soak --stateful` runs as many as one likes. Then all engines against each other, as with `--cross`.

use graph::{ErrorKind, Reduction};
use model::Model;
use std::num::{NonZeroU16, NonZeroUsize};
use std::ops::Range;
use weakmem_oracle::{CrossSoak, CrossStatistics, Engine, StateSoak, StateStatistics};

/// Each of these has shown a fault.
const REGRESSIONS: [u64; 4] = [1505, 5775, 8319, 110_342];

fn soak(model: Model, seeds: impl Iterator<Item = u64>) -> StateStatistics {
    let mut soak = StateSoak::new(model);
    for seed in seeds {
        soak.check(seed).unwrap_or_else(|counterexample| panic!("{counterexample}"));
    }
    soak.statistics
}

#[test]
fn lazy_buffers_reach_the_errors_and_final_states_of_eager_ones() {
    let statistics = soak(Model::Tso, (0..500).chain(REGRESSIONS));
    assert!(statistics.too_large * 5 < statistics.programs, "{statistics}");
    assert!(statistics.ended > 200 && statistics.endless > 30, "{statistics}");
    assert!(statistics.errors[&ErrorKind::Livelock] > 20, "{statistics}");
}

#[test]
fn without_buffers_the_reductions_lose_nothing() {
    let statistics = soak(Model::Sc, 500..900);
    assert!(statistics.programs > 350, "{statistics}");
}

fn cross(seeds: Range<u64>, engines: &[Engine], rotating: &[Engine]) -> CrossStatistics {
    let (engines, rotating) = (engines.to_vec(), rotating.to_vec());
    let (batch, jobs) = (NonZeroU16::MAX, NonZeroUsize::MIN);
    let soak = CrossSoak { engines, rotating, batch, jobs, failures: 1 };
    let statistics = soak.run(seeds, &|_, found| found.iter().for_each(|it| eprintln!("{it}")));
    assert_eq!(statistics.failures, 0);
    statistics
}

#[test]
fn one_program_has_the_same_outcomes_in_each_language_and_engine() {
    let statistics = cross(0..24, &Engine::ALL, &[Engine::StatefulRust, Engine::ProveC]);
    assert!(Engine::ALL.iter().all(|&it| statistics.compared(it) >= 15), "{statistics}");
}

#[test]
fn weak_outcomes_are_the_same_in_c_litmus_and_rmm() {
    use Engine::{CheckC, ExactC, LitmusX86, ProveRmm, StatefulC};
    let statistics = cross(24..324, &[LitmusX86, CheckC, ExactC, StatefulC, ProveRmm], &[]);
    assert!(
        statistics.beyond_sc(Model::Rc11) > 120 && statistics.beyond_sc(Model::Tso) > 50,
        "{statistics}"
    );
    let reductions = [Reduction::Symmetry, Reduction::Helping, Reduction::Writes, Reduction::Waits];
    assert!(reductions.iter().all(|&it| statistics.reduced(it) > 0), "{statistics}");
}
