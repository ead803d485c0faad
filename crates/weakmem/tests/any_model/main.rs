//! `check` against `litmus`: a random program has the same final states, executions and races as
//! the litmus test with its statements, whatever the model. The two share only the model's evaluator.
//!
//! `WEAKMEM_SEEDS=FROM..TO` selects the programs. `WEAKMEM_MODELS` adds cat files to those for C11,
//! and `WEAKMEM_KERNEL` names a folder with `linux-kernel.cat` and its bell and macro files.

mod random;
mod resumed;
mod text;
mod tuned;

use random::{Dialect, Program};
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use text::State;
use weakmem::simulator::{Setup, Simulator, Spare, Test};
use weakmem::{AnyModel, Checker, ErrorKind, Frontend, ModelFiles, Monitor, Observer};
use weakmem::{Reductions, Request, Settings, Stealing, Verdict};

#[derive(Default)]
struct States(Mutex<BTreeSet<State>>);

impl Observer for States {
    fn restart(&self) {
        self.0.lock().unwrap().clear();
    }

    fn complete(&self, _: &graph::Execution) {}

    fn wants_graphs(&self) -> bool {
        false
    }

    fn returned(&self, results: &mut dyn Iterator<Item = u64>) {
        self.0.lock().unwrap().insert(results.collect());
    }
}

#[derive(Debug, PartialEq, Eq)]
enum Answer {
    Race,
    Ends { executions: u64, states: BTreeSet<State> },
    Other(String),
}

/// One model, for both engines.
struct Pair {
    model: AnyModel,
    simulator: Simulator,
}

impl Pair {
    fn new(name: &str, mut setup: Setup) -> Self {
        let Setup { folders, bell, variants, .. } = setup.clone();
        let model = AnyModel::load(name, &ModelFiles { folders, bell, variants }).unwrap();
        setup.model = Some(name.parse().unwrap());
        Self { model, simulator: Simulator::new(setup).unwrap() }
    }

    fn simulate(&self, program: &Program) -> Answer {
        let test = Test::parse("random.litmus", &program.as_litmus()).unwrap();
        let simulation = self.simulator.run(&test, None, &Spare::new(0), &AtomicBool::new(false));
        let outcome = simulation.unwrap().expect("nothing stops it").outcome;
        if outcome.undefined || outcome.flags.contains("data-race") {
            return Answer::Race;
        }
        let states = outcome.states.iter().map(|it| program.state(&it.to_string())).collect();
        Answer::Ends { executions: outcome.satisfying + outcome.others, states }
    }

    fn check(&self, program: &Arc<dyn Frontend>, jobs: usize) -> Answer {
        let states = States::default();
        let settings = Settings {
            jobs: jobs.try_into().unwrap(),
            reductions: Reductions::EXACT,
            stealing: if jobs > 1 { Stealing::EveryBranch } else { Stealing::OnDemand },
            observer: Some(&states),
            ..Settings::new(self.model.nearest())
        };
        match weakmem::check_under(&self.model, program, &settings, &Monitor::default()) {
            Ok(outcome) => match outcome.verdict {
                Verdict::Ok => {
                    let states = states.0.into_inner().unwrap();
                    Answer::Ends { executions: outcome.counts.complete, states }
                }
                Verdict::Violation(it) if it.kind == ErrorKind::DataRace => Answer::Race,
                verdict => Answer::Other(format!("{verdict:?}")),
            },
            Err(error) => Answer::Other(error.to_string()),
        }
    }
}

fn difference(program: &Program, litmus: &Answer, check: &Answer) -> String {
    let own = |one: &Answer, other: &Answer| match (one, other) {
        (Answer::Ends { executions, states }, Answer::Ends { states: others, .. }) => {
            let own = states.difference(others).map(|it| format!("\n  {}", program.line(it)));
            format!("{executions} executions{}", String::from_iter(own))
        }
        (Answer::Ends { executions, .. }, _) => format!("{executions} executions"),
        _ => format!("{one:?}"),
    };
    format!("litmus: {}\ncheck: {}", own(litmus, check), own(check, litmus))
}

fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("WEAKMEM_SEEDS") else { return usual };
    let (from, to) = text.split_once("..").unwrap_or(("0", &text));
    from.parse().expect("a number")..to.parse().expect("a number")
}

fn compare(dialect: Dialect, pairs: &[Pair], seeds: Range<u64>) {
    let folder = tempfile::tempdir().unwrap();
    let (file, mut failures) = (folder.path().join("random.c"), Vec::new());
    for seed in seeds {
        let program = Program::of_seed(seed, dialect);
        std::fs::write(&file, program.as_c()).unwrap();
        let request = Request { files: vec![file.clone()], ..Request::default() };
        let loaded = weakmem::load(&request).unwrap().program;
        // The tuned checkers look for races under every model.
        let applies =
            |it: &&Pair| !program.has_plain || matches!(it.model.checker, Checker::General(_));
        let turn = &pairs[seed as usize % pairs.len()].model;
        if matches!(turn.checker, Checker::General(_)) {
            resumed::compare(turn, &loaded, seed);
        }
        for pair in pairs.iter().filter(applies) {
            let jobs = if seed % 8 == 0 { 3 } else { 1 };
            let (litmus, check) = (pair.simulate(&program), pair.check(&loaded, jobs));
            if litmus != check {
                let (name, text) = (&pair.model.name, program.as_litmus());
                eprintln!("seed {seed}, {name}\n{text}{}\n", difference(&program, &litmus, &check));
                failures.push(seed);
            }
        }
    }
    assert_eq!(failures, [0; 0]);
}

/// Models recurse deeply.
fn with_stack(run: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn c11_programs_have_the_outcomes_of_their_litmus_tests() {
    with_stack(|| {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/any_model");
        let own = ["dependencies", "relaxed", "buffering", "multicopy", "cumulative", "fickle"];
        let mut files = Vec::from_iter(["imm", "pso"].map(PathBuf::from));
        files.extend(own.map(|name| folder.join(format!("{name}.cat"))));
        files.extend(std::env::var_os("WEAKMEM_MODELS").iter().flat_map(std::env::split_paths));
        let pair = |file: &PathBuf| Pair::new(&file.to_string_lossy(), Setup::default());
        compare(Dialect::C11, &Vec::from_iter(files.iter().map(pair)), seeds(0..30));
    });
}

#[test]
fn kernel_programs_have_the_outcomes_of_their_litmus_tests() {
    with_stack(|| {
        let mut pairs = vec![Pair::new("lkmm", Setup::default())];
        pairs.extend(std::env::var_os("WEAKMEM_KERNEL").map(|folder| {
            let [bell, macros] = ["bell", "def"].map(|it| Some(format!("linux-kernel.{it}")));
            let (folders, variants) = (vec![folder.into()], ["lkmmv2".to_owned()].into());
            let setup = Setup { folders, bell, macros, variants, ..Setup::default() };
            Pair::new("linux-kernel.cat", setup)
        }));
        compare(Dialect::Kernel, &pairs, seeds(0..40));
    });
}
