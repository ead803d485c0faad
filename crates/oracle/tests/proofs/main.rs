//! `prove` against a naive forward search and `repair` against all subsets, on a fixed sample of seeds.
//! `weakmem-soak --proofs` runs as many as one likes.

mod subsumption;

use weakmem_oracle::ProofSoak;

// These parts of `unbounded` are private. They are compiled again here, under the paths that they use.
#[path = "../../../unbounded/src/backward/constraint.rs"]
#[allow(dead_code, reason = "the search uses the rest")]
mod constraint;
#[path = "../../../unbounded/src/backward/index.rs"]
mod index;
#[path = "../../../unbounded/src/matching.rs"]
mod matching;
#[path = "../../../unbounded/src/system"]
#[allow(dead_code, reason = "the search uses the rest")]
mod system {
    pub mod cube;

    finite::index! {
        /// The state of a thread.
        StateId;
    }
}

#[test]
fn each_search_agrees_with_the_naive_one_and_each_repair_with_all_subsets() {
    let mut soak = ProofSoak::default();
    (0..1500).for_each(|seed| soak.check(seed).unwrap_or_else(|failure| panic!("{failure}")));
    assert!(soak.safe > 500 && soak.programs - soak.safe > 500, "{soak}");
    assert!(soak.parameterized > 200 && soak.repaired > 30 && soak.open < 500, "{soak}");
}
