//! The search against enumeration: every small test is written out, and run in the simulator.
//!
//! It shares the simulator with the search, and nothing else. `WEAKMEM_SEEDS=FROM..TO` runs other
//! cases, and `WEAKMEM_EVENTS=4` makes all of them as large as that.

mod enumerate;
mod models;
mod program;
mod weaken;

use crate::Bench;
use enumerate::Family;
use fastrand::Rng;
use program::{Dependency, Kind, Language, Program};
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::AtomicBool;
use weakmem::simulator::{Setup, Simulator, Spare, Test};

/// A model, and whether it allows each test so far, and whether that has a race.
struct Judge(Simulator, RefCell<HashMap<String, (bool, bool)>>);

impl Judge {
    fn new(bench: &Bench, model: &str) -> Judge {
        let setup = Setup {
            model: Some(model.parse().unwrap()),
            folders: vec![bench.0.path().into()],
            ..Setup::default()
        };
        Judge(Simulator::new(setup).unwrap(), RefCell::default())
    }

    fn rule(&self, program: &Program) -> (bool, bool) {
        *self.1.borrow_mut().entry(program.canonical()).or_insert_with_key(|text| {
            let test = Test::parse("test", text).unwrap();
            let outcome = self
                .0
                .run(&test, None, &Spare::new(0), &AtomicBool::new(false))
                .unwrap()
                .unwrap()
                .outcome;
            (outcome.satisfying > 0, outcome.undefined)
        })
    }
}

/// Runs some cases, each of which says whether it has found a test. Some must, and some must not.
fn for_each_case(count: u64, case: fn(&mut Rng, &str) -> bool) {
    let seeds = std::env::var("WEAKMEM_SEEDS").unwrap_or(format!("0..{count}"));
    let (first, last) = seeds.split_once("..").unwrap();
    let seeds = first.parse().unwrap()..last.parse().unwrap();
    let work = move || {
        BTreeSet::from_iter(
            seeds.map(|seed| case(&mut Rng::with_seed(seed), &format!("seed {seed}"))),
        )
    };
    let answers =
        std::thread::Builder::new().stack_size(256 << 20).spawn(work).unwrap().join().unwrap();
    assert!(answers.len() == 2 || std::env::var_os("WEAKMEM_SEEDS").is_some());
}

fn events(usual: usize) -> usize {
    std::env::var("WEAKMEM_EVENTS").map_or(usual, |it| it.parse().unwrap())
}

/// That a search finds a test of a size just if there is one. Gives those.
fn answers(
    bench: &Bench,
    line: &str,
    (family, size): (&Family, usize),
    is_answer: impl Fn(&Program) -> bool,
    case: &str,
) -> Vec<Program> {
    let answers = Vec::from_iter(family.programs(size).into_iter().filter(is_answer));
    let found = bench.tests(&format!("{line} --min-events {size} --events {size}"));
    let first = answers.first().map(Program::canonical);
    assert_eq!(
        found.is_empty(),
        answers.is_empty(),
        "{case}\n{line}, {size} events: {found:?}, {first:?}"
    );
    answers
}

#[test]
fn random_models_differ_on_the_tests_that_enumeration_finds() {
    for_each_case(10, |random, seed| {
        let family = Family::random(random, random_language);
        let most = events(if family.dependencies.is_empty() && family.instructions.len() < 4 {
            4
        } else {
            3
        });
        let (bench, texts) = (Bench::with(&[]), models::pair(random, &family));
        let names = ["allowing.cat", "forbidding.cat"];
        names.iter().zip(&texts).for_each(|(name, text)| bench.write(name, text));
        let [allowing, forbidding] = names.map(|it| Judge::new(&bench, it));
        let is_answer = |it: &Program| {
            forbidding.rule(it) == (false, false) && allowing.rule(it) == (true, false)
        };
        let line = format!(
            "compare --allowed-by allowing.cat --forbidden-by forbidding.cat --language {} {}",
            family.language.name(),
            family.options()
        );
        let case = format!("{seed}\n{}\n{}", texts[0], texts[1]);
        let mut expected = Vec::new();
        for size in 1..=most {
            let needs_all = |it: &&Program| {
                it.has_one_coherence()
                    && !it.has_weaker(&family, is_answer, |it| !forbidding.rule(it).0)
            };
            let answers = answers(&bench, &line, (&family, size), is_answer, &case);
            expected.extend(
                BTreeSet::from_iter(answers.iter().filter(needs_all).map(Program::canonical))
                    .into_iter()
                    .map(|it| (size as u64, it)),
            );
        }
        // Which of the tests with three writes to a location are minimal depends on more than their text.
        let found = bench.tests(&format!("{line} --all --events {most}"));
        let found = Vec::from_iter(
            found.iter().filter(|it| !program::stores_three(crate::text(it, "litmus"))),
        );
        let sizes = Vec::from_iter(found.iter().map(|it| it["events"].as_u64().unwrap()));
        assert_eq!(
            sizes,
            Vec::from_iter(expected.iter().map(|it| it.0)),
            "{case}\n{line}\n{found:#?}\n{expected:#?}"
        );
        !sizes.is_empty()
    });
}

fn random_language(random: &mut Rng) -> Language {
    [Language::X86, Language::AArch64, Language::C][random.usize(..3)]
}

#[test]
fn random_mappings_break_on_the_tests_that_enumeration_finds() {
    for_each_case(8, |random, seed| {
        let family = Family {
            has_free_fences: false,
            dependencies: vec![Dependency::Control],
            ..Family::random(random, |_| Language::C)
        };
        let (target, model) =
            if random.bool() { (Language::X86, "tso") } else { (Language::AArch64, "armv8") };
        let rows = Vec::from_iter(
            family.instructions.iter().map(|it| program::Row::random(random, it.kind, target)),
        );
        let lines = family
            .instructions
            .iter()
            .zip(&rows)
            .map(|(it, row)| format!("{} => {row}\n", it.name));
        let table = format!("from C\nto {}\n{}* => never", target.name(), String::from_iter(lines));
        let source = if random.bool() {
            "include \"cos.cat\"\nacyclic po | rf | co | fr".into()
        } else {
            models::pair(random, &family)[1].clone()
        };
        let bench = Bench::with(&[("mine.map", &table), ("source.cat", &source)]);
        let (from, to) = (Judge::new(&bench, "source.cat"), Judge::new(&bench, model));
        let row =
            |name: &str| &rows[family.instructions.iter().position(|it| it.name == name).unwrap()];
        let is_answer =
            |it: &Program| from.rule(it) == (false, false) && to.rule(&it.compiled(target, row)).0;
        let (line, case) = (
            format!("mapping mine.map --from source.cat --to {model}"),
            format!("{seed}\n{table}\n{source}"),
        );
        let most = events(
            if family.instructions.iter().all(|it| it.kind != Kind::Update)
                && family.instructions.len() < 4
            {
                4
            } else {
                3
            },
        );
        (1..=most)
            .map(|size| answers(&bench, &line, (&family, size), is_answer, &case).len())
            .sum::<usize>()
            > 0
    });
}
