//! Whole blocks beside those of herd7 7.58. These tests need `../shared/corpus`, and the path of
//! herd7 in the variable `HERD7`. herd7 takes about two minutes for them.

use crate::support::{self, Run};
use litmus::{Macros, Settings, Test};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use weakmem_oracle::litmus::{Case, Feature, RandomTest};

/// The folders of the corpus, how many tests are taken from each, its macros and its variant.
const SAMPLES: &[(&str, usize, Option<&str>, Option<&str>)] = &[
    ("x86", 60, None, None),
    ("arm", 60, None, None),
    ("ppc", 70, None, None),
    ("riscv", 80, None, None),
    ("aarch64", 100, None, None),
    ("aarch64-mixed", 30, None, Some("mixed")),
    ("c11", 60, Some("cat/herd/c11.def"), None),
    ("lkmm", 40, Some("cat/lkmm/linux-kernel.def"), Some("lkmmv2")),
];

/// herd7 lists every candidate, so a test may have no more accesses and no more paths than this.
const MOST_ACCESSES: usize = 7;
const MOST_PATHS: usize = 16;

/// The two programs, and what they have been seen to agree on.
struct Pair {
    herd: PathBuf,
    agreeing: usize,
    /// How many more agree but for the numbers of values out of thin air.
    renumbered: usize,
    /// How many tests herd7 has no answer for. It refuses some uses of `{}` and `_` that we take.
    unanswered: usize,
    differences: Vec<String>,
}

fn corpus() -> PathBuf {
    support::root().join("../shared/corpus")
}

/// By the name of the test, and without the time.
fn blocks(log: &str) -> BTreeMap<&str, String> {
    let block = |text| {
        let lines = str::lines(text).filter(|line| !line.starts_with("Time "));
        Some((str::split(text, ' ').next()?, Vec::from_iter(lines).join("\n").trim().to_owned()))
    };
    log.trim_start_matches("Test ")
        .split("\nTest ")
        .filter(|it| !it.is_empty())
        .filter_map(block)
        .collect()
}

/// The lines of a block, with the values out of thin air numbered anew in each. herd7 names them
/// by a count of its own temporaries, so it may also list one state twice.
fn renumbered(block: &str) -> BTreeSet<String> {
    let renumber = |line: &str| {
        let mut seen = Vec::new();
        let cell = |cell| match str::split_once(cell, "=S") {
            None => cell.to_owned(),
            Some((name, number)) => {
                seen.push(number);
                format!("{name}=S{:?}", seen.iter().position(|&other| other == number))
            }
        };
        Vec::from_iter(line.split(';').map(cell)).join(";")
    };
    block.lines().filter(|line| !line.starts_with("States ")).map(renumber).collect()
}

impl Pair {
    fn new() -> Option<Self> {
        let herd = std::env::var_os("HERD7")?.into();
        Some(Self { herd, agreeing: 0, renumbered: 0, unanswered: 0, differences: Vec::new() })
    }

    fn compare(&mut self, what: &str, model: &Path, options: &[String], tests: &[PathBuf]) {
        let run = |command: &mut Command| {
            command.current_dir(corpus()).args(["-set-libdir", "cat/herd", "-I"]);
            Run::of(command.arg(crate::folder()).arg("-model").arg(model).args(options).args(tests))
        };
        let theirs = run(&mut Command::new(&self.herd));
        let ours = run(Command::new(env!("CARGO_BIN_EXE_weakmem")).arg("litmus"));
        let (expected, found) = (blocks(&theirs.stdout), blocks(&ours.stdout));
        self.unanswered += tests.len() - expected.len();
        for (name, expected) in &expected {
            match found.get(name) {
                Some(found) if found == expected => self.agreeing += 1,
                Some(found) if renumbered(found) == renumbered(expected) => self.renumbered += 1,
                found => {
                    let found = found.unwrap_or(&ours.stderr);
                    let only = |a: &str, b: &str| {
                        let lines = a.lines().filter(|line| b.lines().all(|other| other != *line));
                        Vec::from_iter(lines.take(6)).join("\n    ")
                    };
                    let (theirs, ours) = (only(expected, found), only(found, expected));
                    self.differences
                        .push(format!("{what} {name}\n  herd7: {theirs}\n  weakmem: {ours}"));
                }
            }
        }
    }

    fn conclude(self) {
        let Self { agreeing, renumbered, unanswered, .. } = self;
        println!(
            "{agreeing} blocks agree, {renumbered} more but for S1, S2...; herd7 refuses {unanswered}"
        );
        let count = self.differences.len();
        assert!(count == 0, "{}\n{count} differences", self.differences.join("\n"));
        assert!((renumbered + unanswered) * 20 < agreeing);
    }
}

/// The small tests of a folder, one for each name.
fn small_tests(folder: &str, macros: Option<&str>, variant: Option<&str>) -> Vec<PathBuf> {
    let read = |file: &Path| std::fs::read_to_string(corpus().join(file)).unwrap();
    let macros = macros.map(|file| Macros::parse(file, &read(file.as_ref())).unwrap());
    let settings = Settings {
        unroll: None,
        variants: &variant.map(str::to_owned).into_iter().collect(),
        registers: false,
        bell: None,
        names: &BTreeSet::new(),
        hexadecimal: false,
        macros: macros.as_ref(),
    };
    let files = corpus().join("litmus").join(folder).join("tests").read_dir().unwrap();
    let files = BTreeSet::from_iter(files.flatten().map(|entry| entry.path()));
    let small = files.into_iter().filter_map(|file| {
        let test = Test::parse("test", &read(&file)).ok()?;
        let threads = test.program(&settings).ok()?.threads;
        let accesses = |path: &litmus::Path| {
            path.events.iter().filter(|event| event.access.address.is_some()).count()
        };
        let longest = threads.iter().filter_map(|paths| paths.iter().map(accesses).max());
        let paths = threads.iter().map(Vec::len).fold(1, usize::saturating_mul);
        (longest.sum::<usize>() <= MOST_ACCESSES && paths <= MOST_PATHS)
            .then_some((test.name, file))
    });
    BTreeMap::from_iter(small).into_values().collect()
}

fn option(name: &str, value: Option<&str>) -> Vec<String> {
    value.into_iter().flat_map(|value| [name, value]).map(str::to_owned).collect()
}

#[test]
fn unusual_models_give_the_blocks_of_herd7_on_the_corpus() {
    let Some(mut pair) = Pair::new() else { return };
    for &(folder, count, macros, variant) in SAMPLES {
        let small = small_tests(folder, macros, variant);
        assert!(small.len() >= count, "{folder} has {} small tests", small.len());
        let tests = Vec::from_iter((0..count).map(|n| small[n * small.len() / count].clone()));
        let options = [option("-macros", macros), option("-variant", variant)].concat();
        for model in crate::models() {
            let what = format!("{} {folder}", model.file_name().unwrap().display());
            pair.compare(&what, &model, &options, &tests);
        }
    }
    pair.conclude();
}

#[test]
fn random_models_give_the_blocks_of_herd7_on_random_tests() {
    let Some(mut pair) = Pair::new() else { return };
    let folder = tempfile::tempdir().unwrap();
    let (model, test) = (folder.path().join("random.cat"), folder.path().join("random.litmus"));
    let cases = (0..).filter_map(|seed| Some((seed, Case::generate(seed)?)));
    for (seed, case) in cases.filter(|it| !it.1.features.contains(&Feature::Ordered)).take(600) {
        std::fs::write(&model, case.model.to_string()).unwrap();
        std::fs::write(&test, case.test.to_string()).unwrap();
        let options = [
            option("-macros", Some("cat/herd/c11.def")),
            option("-unroll", Some(&RandomTest::UNROLL.to_string())),
            option("-variant", case.test.variants().first().map(String::as_str)),
        ];
        pair.compare(
            &format!("seed {seed}\n{case}"),
            &model,
            &options.concat(),
            std::slice::from_ref(&test),
        );
    }
    pair.conclude();
}
