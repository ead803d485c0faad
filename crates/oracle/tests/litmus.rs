//! The simulator on random litmus tests and models, for a fixed sample of seeds.
//! `weakmem-soak --litmus` does the same on as many seeds as one likes.

use weakmem_oracle::litmus::Statistics;

#[test]
fn the_simulator_finds_the_executions_of_the_oracle_with_and_without_pruning() {
    let mut statistics = Statistics::default();
    for seed in 0..600 {
        statistics.check(seed).unwrap_or_else(|counterexample| panic!("{counterexample}"));
    }
    let Statistics { cases, too_large, meaningless, exact, divided, explained, .. } = statistics;
    assert!(too_large * 2 < cases && meaningless * 50 < cases, "{statistics}");
    assert!(exact * 2 > cases && divided * 3 > cases && explained * 50 > cases, "{statistics}");
    assert!(statistics.features.values().all(|&cases| cases > 0), "{statistics}");
}
