//! `linearize` against every client of up to four calls, one by one, on mutants of libraries.
//!
//! Both must find a bug with the same number of calls, or none. The oracle's clients are ordinary
//! programs with flags between their calls, so it shares only the search with the product.
//! `MUTANT_SEEDS=FROM..TO` runs others, and all clients for each.

mod clients;
mod oracle;

use clients::Client;
use explore::{Monitor, Settings};
use fastrand::Rng;
use graph::{Cut, Reductions, Verdict};
use llvm::Request;
use model::Model;
use std::ops::Range;
use std::path::{Path, PathBuf};
use weakmem_linearize::{BuiltIn, Specification, Task};

/// Each with its specification, how many orders it has, and how many bugs.
const LIBRARIES: [(&str, BuiltIn, u32, u32); 5] = [
    ("linked_queue.c", BuiltIn::Queue, 10, 4),
    ("array_queue.c", BuiltIn::Queue, 5, 3),
    ("stack.c", BuiltIn::Stack, 6, 3),
    ("register.c", BuiltIn::Register, 5, 2),
    ("set.c", BuiltIn::Set, 4, 2),
];

#[derive(Debug)]
struct Mutant {
    library: PathBuf,
    kind: BuiltIn,
    flags: Vec<String>,
    model: Model,
    size: usize,
    /// The oracle also has the clients with several calls in one thread.
    shares_threads: bool,
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/every_client")
}

impl Mutant {
    fn new(seed: u64, is_thorough: bool) -> Self {
        let mut random = Rng::with_seed(seed);
        let (file, kind, orders, bugs) = LIBRARIES[seed as usize % LIBRARIES.len()];
        let relaxed = (0..random.u32(..4)).fold(0, |all, _| all | 1 << random.u32(..orders));
        let bug = if random.u8(..3) == 0 { random.u32(1..=bugs) } else { 0 };
        let mut flags = vec![format!("-DORDERS={relaxed}"), format!("-DBUG={bug}")];
        flags.extend(random.bool().then(|| "-DVARIANT".into()));
        let models = [Model::Rc11, Model::Rc11, Model::Rc11, Model::Ra, Model::Tso, Model::Sc];
        let model = models[random.usize(..models.len())];
        let shares_threads =
            is_thorough || model == Model::Tso || (kind, bug) == (BuiltIn::Stack, 3);
        let is_costly = !is_thorough && (kind == BuiltIn::Set || model == Model::Tso);
        let (library, size) = (folder().join("libraries").join(file), 4 - usize::from(is_costly));
        Self { library, kind, flags, model, size, shares_threads }
    }

    fn request(&self, file: PathBuf, more: &[String]) -> Request {
        let flags = self.flags.iter().chain(more).map(Into::into).collect();
        Request { files: vec![file], flags, ..Request::default() }
    }

    /// The fewest calls with which `linearize` finds a bug: with reductions, and without.
    fn found(&self) -> [Option<usize>; 2] {
        let library = llvm::load_library(&self.request(self.library.clone(), &[])).unwrap();
        [Reductions::ALL, Reductions::EXACT].map(|reductions| {
            let mut task =
                Task::new(&library, &Specification::BuiltIn(self.kind), self.size).unwrap();
            let settings = Settings { reductions, ..Settings::new(self.model) };
            match task.run(&settings, &Monitor::default(), &mut |_| {}).unwrap().verdict {
                // To the oracle, a call that stops at an assumption is never wrong.
                Verdict::Ok | Verdict::Inconclusive(Cut::Assumption(_)) => None,
                Verdict::Violation(_) => {
                    task.account().client.as_ref().map(|it| it.calls().count())
                }
                other => panic!("{other:?} for {self:?}"),
            }
        })
    }

    /// One of the smallest clients that do not pass.
    fn failing_client(&self) -> Option<Client> {
        let flags = [
            format!("-DLIBRARY=\"{}\"", self.library.display()),
            format!("-DSPEC_{}", self.kind.name()),
        ];
        let program = llvm::load(&self.request(folder().join("client.c"), &flags)).unwrap().program;
        let mut settings = Settings { reductions: Reductions::EXACT, ..Settings::new(self.model) };
        settings.program.shared_code = Some(Default::default());
        let mut clients = vec![Client::new()];
        (0..self.size).find_map(|_| {
            clients = clients::grown(&clients, self.kind, self.shares_threads);
            clients.iter().find(|it| !oracle::passes(&program, &settings, self.kind, it)).cloned()
        })
    }
}

fn chosen_seeds() -> Option<Range<u64>> {
    let text = std::env::var("MUTANT_SEEDS").ok()?;
    let (from, to) = text.split_once("..").expect("FROM..TO");
    Some(from.parse().expect("a number")..to.parse().expect("a number"))
}

#[test]
fn a_bug_takes_as_many_calls_as_in_the_smallest_client_that_shows_it() {
    let (chosen, mut tally) = (chosen_seeds(), [0; 5]);
    for seed in chosen.clone().unwrap_or(0..15) {
        let mutant = Mutant::new(seed, chosen.is_some());
        let client = mutant.failing_client();
        let size = client.as_ref().map(Vec::len);
        assert_eq!(mutant.found(), [size; 2], "seed {seed}: {mutant:?} with {client:?}");
        tally[size.unwrap_or(0)] += 1;
    }
    println!("mutants that pass, and that fail with 1 to 4 calls: {tally:?}");
    assert!(chosen.is_some() || (tally[0] > 0 && tally[3] + tally[4] > 0));
}
