//! Properties that hold for every random program, on a fixed sample of seeds.
//! `weakmem-soak` runs the first two on as many seeds as one likes.

use graph::Execution;
use model::{Model, weak_steps};
use std::cell::Cell;
use std::ops::Range;
use weakmem_oracle::{
    Failure, Feature, Grain, Property, Query, Sample, Soak, Statistics, enumerate,
};

const LIMIT: usize = 4000;

fn soak(property: Property, seeds: Range<u64>) -> Statistics {
    let mut soak = Soak::new(property, Sample::USUAL_SIZE, &Model::ALL);
    for seed in seeds {
        soak.check(seed).unwrap_or_else(|counterexample| panic!("{counterexample}"));
    }
    soak.statistics
}

fn samples(seeds: Range<u64>) -> impl Iterator<Item = Sample> {
    seeds.map(|seed| Sample::generate(seed, Sample::USUAL_SIZE))
}

#[test]
fn the_engine_finds_the_executions_and_the_errors_of_the_oracle() {
    let statistics = soak(Property::Engine, 0..1500);
    assert!(statistics.too_large * 20 < statistics.programs, "{statistics}");
    assert!(statistics.rich * 2 > statistics.programs, "{statistics}");
    assert!(statistics.features.values().all(|&programs| programs > 0), "{statistics}");
}

#[test]
fn waits_and_retries_lose_nothing_that_literal_loops_reach() {
    let statistics = soak(Property::Loops, 0..1000);
    assert!(statistics.programs > 150, "{statistics}");
}

#[test]
fn a_loop_whose_changes_cancel_out_hides_no_error_as_a_wait() {
    let (mut right, mut wrong) = (0, 0);
    for seed in 0..80 {
        let sample = Sample::with_reversals(seed);
        match weakmem_oracle::compare_reversals(&sample.compile().query(Model::Rc11, 20_000)) {
            Ok((is_ok, has_error)) => {
                right += u32::from(is_ok);
                wrong += u32::from(has_error);
            }
            Err(failure @ Failure::Wrong(..)) => panic!("seed {seed}: {failure:?}\n{sample}"),
            Err(_) => {}
        }
    }
    assert!(right > 5 && wrong > 2, "{right} ok, {wrong} with errors");
}

#[test]
fn cat_files_vector_clocks_and_bit_matrices_accept_the_same_graphs() {
    let refused = Cell::new(0);
    for sample in samples(0..600) {
        // The weakest model tries the most graphs.
        let audit = |execution: &Execution, consistent: bool| {
            for model in Model::ALL {
                let (admitted, allowed) = (model.admits(execution), model.allows(execution));
                assert_eq!(
                    [model.consistent(execution), model.keeps_axioms(execution)],
                    [allowed; 2],
                    "{model:?}\n{sample}{execution:#x?}"
                );
                assert_eq!(
                    admitted.is_ok(),
                    allowed,
                    "{model:?} {admitted:?}\n{sample}{execution:#x?}"
                );
                refused.set(refused.get() + u32::from(consistent && !allowed));
            }
            if consistent {
                assert_eq!(
                    weak_steps(execution).is_empty(),
                    Model::Sc.consistent(execution),
                    "{sample}"
                );
            }
        };
        _ = enumerate(&Query { audit: Some(&audit), ..sample.compile().query(Model::Ra, LIMIT) });
    }
    assert!(refused.get() > 1000);
}

#[test]
fn taking_forced_steps_at_once_loses_no_execution_and_no_bug() {
    let mut compared = 0;
    for sample in samples(0..200) {
        let program = sample.compile();
        let coarse = program.query(Model::Rc11, LIMIT);
        let fine = Query { grain: Grain::Fine, limit: 5 * LIMIT, ..coarse.clone() };
        let (Ok(coarse), Ok(fine)) = (enumerate(&coarse), enumerate(&fine)) else { continue };
        assert_eq!(coarse.executions, fine.executions, "{sample}");
        assert_eq!(coarse.errors.is_empty(), fine.errors.is_empty(), "{sample}");
        assert!(coarse.errors.is_subset(&fine.errors), "{sample}");
        compared += 1;
    }
    assert!(compared > 150);
}

#[test]
fn a_weaker_model_has_every_execution_of_a_stronger_one() {
    let mut strictly = [0; 4];
    for sample in samples(0..600) {
        let program = sample.compile();
        let found = Model::ALL.map(|model| {
            enumerate(&program.query(model, LIMIT)).ok().filter(|it| it.errors.is_empty())
        });
        let [Some(rc11), Some(ra), Some(sc), Some(tso)] = found.map(|it| Some(it?.executions))
        else {
            continue;
        };
        for (at, (strong, weak)) in
            [(&sc, &tso), (&tso, &ra), (&sc, &rc11), (&rc11, &ra)].into_iter().enumerate()
        {
            assert!(strong.is_subset(weak), "{sample}");
            strictly[at] += u32::from(strong != weak);
        }
    }
    assert!(strictly.iter().all(|&programs| programs >= 10), "{strictly:?}");
}

#[test]
fn shrinking_keeps_only_what_the_failure_needs() {
    let fails = |sample: &Sample| sample.has_feature(Feature::WeakCas);
    for sample in samples(0..200).filter(fails) {
        let shrunk = sample.shrink(fails).to_string();
        let needed = |line: &&str| line.contains("cas_weak") || line.contains("pthread_create");
        assert_eq!(
            shrunk.lines().filter(|line| line.ends_with(';')).find(|line| !needed(line)),
            None,
            "{shrunk}"
        );
    }
}
