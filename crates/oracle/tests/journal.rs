//! A search that is stored and taken up again, or spread over workers that fail and repeat each
//! other, against the same search in one piece. `JOURNAL_SEEDS=FROM..TO` runs more programs.

use explore::journal::{self, Keeper, Premises, Shift, Standing, Value};
use explore::{Monitor, Observer, Settings, Stealing};
use graph::{Cut, Outcome, Verdict};
use model::Model;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use weakmem_oracle::{Compiled, Sample};

/// A program with more executions than this is left out.
const MOST: u64 = 400;

fn stored<T: Serialize + DeserializeOwned>(value: &T) -> T {
    Value::serialized(value).unwrap().deserialized().unwrap()
}

/// Stops a search that has too many executions.
struct Limit(Monitor);

impl Observer for Limit {
    fn restart(&self) {}

    fn complete(&self, _: &graph::Execution) {}

    fn wants_graphs(&self) -> bool {
        false
    }

    fn returned(&self, _: &mut dyn Iterator<Item = u64>) {
        if self.0.progress().counts.complete > MOST {
            self.0.stop(Cut::Interrupt);
        }
    }
}

/// A shift that ends at random.
struct Dice {
    random: Mutex<fastrand::Rng>,
    pieces: usize,
}

impl Dice {
    fn new(seed: u64, pieces: usize) -> Self {
        Self { random: Mutex::new(fastrand::Rng::with_seed(seed)), pieces }
    }

    fn one_in(&self, many: u32) -> bool {
        self.random.lock().unwrap().u32(..many) == 0
    }
}

impl Shift for Dice {
    fn gone(&self) -> f64 {
        self.random.lock().unwrap().f64() * 1.2
    }

    fn pieces(&self) -> usize {
        self.pieces
    }
}

/// With no `program`, it stores each standing, and now and then ends the process. With one, it has
/// each search done in parts.
struct Trial<'a> {
    dice: Dice,
    searches: Mutex<Vec<(Premises, Standing)>>,
    elsewhere: Option<(&'a Compiled, &'a Settings<'a>)>,
    pauses: AtomicU64,
}

impl Shift for Trial<'_> {
    fn gone(&self) -> f64 {
        self.dice.gone()
    }

    fn pieces(&self) -> usize {
        self.dice.pieces
    }
}

impl Trial<'_> {
    fn spread(&self, premises: &Premises, standing: &mut Standing) {
        let Some((program, settings)) = self.elsewhere else { return };
        let mut results = Vec::new();
        while !standing.is_over() {
            let pieces = standing.pending().iter().filter(|_| self.dice.one_in(2));
            let part = standing.part(pieces.cloned().collect());
            let unit = (&stored(premises), stored(&part));
            let result =
                journal::work(&program.frontend, settings, unit, &self.dice, &Monitor::default());
            results.push((part, stored(&result.unwrap())));
            // A result may come late, more than once, or never.
            for (part, result) in results.iter().rev().filter(|_| !self.dice.one_in(4)) {
                standing.absorb(part, result.clone());
            }
            results.retain(|_| self.dice.one_in(2));
            standing.tidy();
        }
    }
}

impl Keeper for Trial<'_> {
    fn recall(&self, premises: &Premises) -> Option<Standing> {
        let searches = self.searches.lock().unwrap();
        searches.iter().rfind(|it| it.0 == *premises).map(|it| it.1.clone())
    }

    fn keep(&self, premises: &Premises, mut standing: Standing, monitor: &Monitor) -> Standing {
        self.pauses.fetch_add(u64::from(!standing.is_over()), Relaxed);
        self.spread(premises, &mut standing);
        let mut searches = self.searches.lock().unwrap();
        let is_new = !searches.iter().any(|it| it.0 == *premises && it.1.is_over());
        if is_new && self.dice.one_in(3) {
            monitor.wind_up(Cut::Interrupt);
        }
        searches.push((stored(premises), stored(&standing)));
        standing
    }

    fn milestone(&self) -> Option<Value> {
        None
    }

    fn pass(&self, _: Value, _: &Monitor) {}
}

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("JOURNAL_SEEDS") else { return 0..400 };
    let (from, to) = text.split_once("..").expect("FROM..TO");
    from.parse().expect("a number")..to.parse().expect("a number")
}

/// Calls `compare` with the outcomes in one piece and in many.
fn for_each_program(spreads: bool, compare: impl Fn(&Outcome, &Outcome) -> bool) {
    let (mut paused, mut late_errors) = (0, 0);
    for seed in seeds() {
        let sample = match seed % 5 {
            0 | 1 => Sample::generate(seed, Sample::USUAL_SIZE),
            2 if seed.is_multiple_of(7) => Sample::with_reversals(seed),
            _ => Sample::for_all_reductions(seed),
        };
        let (program, model) = (sample.compile(), Model::ALL[seed as usize % Model::ALL.len()]);
        let mut settings = Settings {
            program: program.options.clone(),
            leaks: program.leaks,
            scouting: [0, 0, 1000][seed as usize % 3],
            ..Settings::new(model)
        };
        settings.program.shared_code = Some(Default::default());
        let limit = Limit(Monitor::default());
        let limited = Settings { observer: Some(&limit), ..settings.clone() };
        let whole = explore::check(&program.frontend, &limited, &limit.0);
        if limit.0.is_stopped() || whole.counts.complete + whole.counts.blocked > MOST {
            continue;
        }
        settings.stealing = Stealing::EveryBranch;
        settings.jobs = NonZeroUsize::new(1 + usize::from(seed.is_multiple_of(11))).unwrap();
        let trial = Trial {
            dice: Dice::new(seed, if spreads { 8 } else { 0 }),
            searches: Mutex::default(),
            elsewhere: spreads.then_some((&program, &settings)),
            pauses: AtomicU64::new(0),
        };
        let kept = Settings { keeper: Some(&trial), ..settings.clone() };
        let lives = std::iter::repeat_with(Monitor::default).take(100_000);
        let mut lives = lives.map(|it| (explore::check(&program.frontend, &kept, &it), it));
        let (pieced, _) = lives.find(|(_, monitor)| !monitor.is_winding_up()).expect("it ends");
        assert!(compare(&whole, &pieced), "seed {seed}\n{sample}{whole:#?}\n{pieced:#?}");
        let has_paused = trial.pauses.into_inner() > 0;
        paused += u64::from(has_paused);
        late_errors += u64::from(has_paused && matches!(whole.verdict, Verdict::Violation(_)));
    }
    let all = seeds().count() as u64;
    assert!(paused * 4 > all && late_errors * 50 > all, "{paused} paused, {late_errors} errors");
}

#[test]
fn a_search_that_is_taken_up_again_and_again_has_the_same_outcome() {
    for_each_program(false, |whole, pieced| whole == pieced);
}

#[test]
fn a_search_in_parts_has_the_same_outcome_or_another_error() {
    for_each_program(true, |whole, pieced| match (&whole.verdict, &pieced.verdict) {
        (Verdict::Violation(_), Verdict::Violation(_)) => true,
        (Verdict::Ok | Verdict::Inconclusive(Cut::AllBlocked), _) => whole == pieced,
        // An error that comes after a bound may be found before it.
        (Verdict::Inconclusive(_), Verdict::Violation(_)) => true,
        (one, other) => one == other,
    });
}
