//! The search, held to all total orders, to its own explanations and to the corpus.

mod orders;
mod syntax;

use std::path::Path;
use weakmem_bench::machine::{Machine, Order, short_trace};
use weakmem_monitor::why::{self, Refutation};
use weakmem_monitor::{Model, Reader, Trace, allows, check_sources, decide};

fn model(name: &str) -> Model {
    Model::named(name).unwrap()
}

fn parse(text: &str) -> Trace {
    Trace::parse("t.axe", text).unwrap()
}

/// The well-formed ones, with a hundred times the seeds under `WEAKMEM_SLOW`.
fn short_traces(seeds: u64, most: usize) -> impl Iterator<Item = (u64, Trace)> {
    let seeds = if std::env::var_os("WEAKMEM_SLOW").is_some() { 100 * seeds } else { seeds };
    (0..seeds)
        .map(move |seed| (seed, parse(&short_trace(seed, most))))
        .filter(|it| check_sources(&it.1).is_ok())
}

#[test]
fn the_search_agrees_with_trying_all_orders() {
    let mut allowed = [0; 5];
    for (seed, trace) in short_traces(1500, 11) {
        for (place, (order, name)) in Order::ALL.into_iter().enumerate() {
            let found = allows(&trace, &model(name)).unwrap();
            assert_eq!(found, orders::allows(&trace, order), "seed {seed} under {name}:\n{trace}");
            allowed[place] += usize::from(found);
        }
        allowed[4] += 1;
    }
    assert!(
        allowed.is_sorted_by(|one, other| one < other),
        "the traces tell too little apart: {allowed:?}"
    );
}

/// The traces are long enough for windows, and for nogoods that build on others.
#[test]
fn the_search_agrees_with_the_cycles_of_all_cases() {
    let mut decided = [0, 0];
    for (seed, trace) in short_traces(150, 44) {
        for name in Model::NAMES {
            let (model, mut trace) = (model(name), trace.clone());
            let is_allowed = allows(&trace, &model).unwrap();
            if is_allowed && seed % 8 != 0 {
                continue;
            } else if !is_allowed {
                trace = why::shrink(&trace, &|it| decide(it, &model, &|| false)).unwrap().trace;
            }
            let refutation = why::refute(&trace, &model, &|| false).unwrap();
            if refutation != Refutation::TooLarge {
                assert_eq!(
                    refutation == Refutation::None,
                    is_allowed,
                    "seed {seed} under {name}:\n{trace}"
                );
                decided[usize::from(is_allowed)] += 1;
            }
        }
    }
    assert!(decided.iter().all(|&it| it > 20), "{decided:?}");
}

#[test]
fn a_shrunk_trace_is_forbidden_and_needs_each_of_its_reads() {
    for (seed, trace) in short_traces(300, 11).filter(|it| !orders::allows(&it.1, Order::Wmo)) {
        let part = why::shrink(&trace, &|it| decide(it, &model("wmo"), &|| false)).unwrap().trace;
        let part = parse(&part.to_string());
        assert!(!orders::allows(&part, Order::Wmo), "seed {seed}:\n{part}");
        for place in (0..part.operations.len()).filter(|&it| !part.operations[it].writes()) {
            let mut smaller = part.clone();
            smaller.operations.remove(place);
            assert!(
                orders::allows(&smaller, Order::Wmo) || check_sources(&smaller).is_err(),
                "seed {seed} needs no line {place}:\n{part}"
            );
        }
    }
}

#[test]
fn what_a_machine_does_is_allowed_under_its_model_and_all_weaker_ones() {
    for (place, (order, _)) in Order::ALL.into_iter().enumerate() {
        let plain = Machine { order, updates: 5, has_times: true, ..Machine::plain(4000, 12) };
        let repeating = Machine { values: Some(64), threads: 4, ..plain };
        let masked = Machine { masks: &[0xff, 0x0f, 0xf0, 0x01], threads: 4, ..plain };
        for (seed, machine) in (0..).zip([plain, repeating, masked]) {
            let trace = parse(&machine.trace(&mut fastrand::Rng::with_seed(seed)));
            for name in &Model::NAMES[place..] {
                assert!(allows(&trace, &model(name)).unwrap(), "{machine:?} under {name}");
            }
        }
    }
}

#[test]
fn one_stale_load_in_a_long_trace_is_found_and_explained_in_a_few_lines() {
    let text = Machine::plain(6000, 8).trace(&mut fastrand::Rng::with_seed(7));
    let (mut trace, tso) = (parse(&text), model("tso"));
    let stale = trace.operations[3000..].iter_mut().find(|it| it.reads()).unwrap();
    stale.read -= 20;
    let line = stale.line;
    assert!(!allows(&trace, &tso).unwrap());
    let part = why::shrink(&trace, &|it| decide(it, &tso, &|| false)).unwrap().trace;
    assert!(
        part.operations.len() < 20 && part.operations.iter().any(|it| it.line == line),
        "{part}"
    );
    assert!(matches!(why::refute(&part, &tso, &|| false).unwrap(), Refutation::Cases(_)));
}

#[test]
fn a_stopped_search_has_no_answer() {
    let trace = parse(&Machine::plain(4000, 8).trace(&mut fastrand::Rng::with_seed(1)));
    assert_eq!(decide(&trace, &model("tso"), &|| true), Ok(None));
}

#[test]
fn the_corpus_gets_the_answers_of_axe() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus/traces");
    for folder in ["litmus", "more-random"].map(|it| corpus.join(it)) {
        let Ok(text) = std::fs::read(folder.join("tests.axe")) else { return };
        let traces = Vec::from_iter(Reader::new("tests.axe", &text[..]).map(Result::unwrap));
        for (_, name) in Order::ALL {
            let answers =
                std::fs::read_to_string(folder.join(name.to_uppercase() + ".txt")).unwrap();
            assert_eq!(answers.lines().count(), traces.len());
            for (trace, answer) in traces.iter().zip(answers.lines()) {
                assert_eq!(
                    allows(trace, &model(name)),
                    Ok(answer.starts_with("OK")),
                    "under {name}:\n{trace}"
                );
            }
        }
    }
}
