//! Holds the engine against the oracle on many random programs.

use clap::Parser;
use graph::{Reduction, ScheduleBound};
use model::Model;
use std::fmt::Display;
use std::num::{NonZeroU16, NonZeroUsize};
use std::process::ExitCode;
use weakmem_oracle::{
    BoundSoak, CrossSoak, Engine, ProofSoak, Property, ReductionSoak, Sample, Soak, StateSoak,
    Subject, litmus,
};

/// Holds weakmem's search against a naive enumerator, on random programs under every model.
#[derive(Parser)]
struct Arguments {
    /// The first seed
    #[arg(long, value_name = "SEED", default_value_t = 0)]
    from: u64,
    /// How many programs must pass; those too large for the oracle do not count
    #[arg(long, value_name = "N", default_value_t = 1000)]
    count: u64,
    /// About how many atomic accesses a program has; each one more takes several times as long
    #[arg(long, default_value_t = Sample::USUAL_SIZE as u8, value_parser = clap::value_parser!(u8).range(2..=12))]
    size: u8,
    /// Only under these models: rc11, ra, sc, tso
    #[arg(long, value_delimiter = ',', value_parser = model)]
    model: Vec<Model>,
    /// Hold the rules for waits and retries against literal loops instead
    #[arg(long)]
    loops: bool,
    /// Run the oracle alone, for its statistics
    #[arg(long, conflicts_with = "loops")]
    oracle_only: bool,
    /// Hold the simulator against an interpreter of cat instead, on random litmus tests and models
    #[arg(long, conflicts_with_all = ["loops", "oracle_only", "model", "size"])]
    litmus: bool,
    /// Hold a reduction, or `all`, against the search without it instead, under one model a program
    #[arg(long, value_name = "NAME", value_parser = subject)]
    #[arg(conflicts_with_all = ["loops", "oracle_only", "litmus", "size"])]
    reduction: Option<Subject>,
    /// Hold a bound, `preemptions` or `rounds`, against all interleavings instead
    #[arg(long, value_name = "NAME", value_parser = bound)]
    #[arg(conflicts_with_all = ["loops", "oracle_only", "litmus", "model", "reduction"])]
    bound: Option<fn(u32) -> ScheduleBound>,
    /// Hold the stateful engine against eager buffers and the stateless engine instead, under tso or sc
    #[arg(long, conflicts_with_all = ["loops", "oracle_only", "litmus", "size", "reduction", "bound"])]
    stateful: bool,
    /// Hold `prove` against a forward search and `repair` against all subsets instead, on programs in RMM
    #[arg(long, conflicts_with_all = ["loops", "oracle_only", "litmus", "size", "reduction", "bound", "stateful", "model"])]
    proofs: bool,
    /// Hold `check`, `litmus` and `prove` against each other instead, in C, Rust, litmus and RMM
    #[arg(long, conflicts_with_all = ["loops", "oracle_only", "litmus", "size", "reduction", "bound", "stateful", "model", "proofs"])]
    cross: bool,
    /// Leave these engines out, as the statistics name them
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = engine, requires = "cross")]
    without: Vec<Engine>,
    /// Give these engines each program under one of their models, and not under all
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = engine, requires = "cross")]
    rotate: Vec<Engine>,
    /// How many programs are compiled together
    #[arg(long, value_name = "N", default_value = "2000", requires = "cross")]
    batch: NonZeroU16,
    /// How many batches run at once
    #[arg(long, value_name = "N", default_value = "1", requires = "cross")]
    jobs: NonZeroUsize,
    /// Stop after so many failures
    #[arg(long, value_name = "N", default_value_t = 1)]
    failures: u64,
    /// Print each program before it is checked
    #[arg(long)]
    print: bool,
}

fn model(name: &str) -> Result<Model, &'static str> {
    Model::ALL.into_iter().find(|model| model.name() == name).ok_or("there is no such model")
}

fn subject(name: &str) -> Result<Subject, String> {
    let one = Reduction::ALL.into_iter().find(|it| it.name() == name).map(Subject::One);
    let names = || Reduction::ALL.map(Reduction::name).join(", ");
    one.or((name == "all").then_some(Subject::All))
        .ok_or_else(|| format!("expected {} or all", names()))
}

fn bound(name: &str) -> Result<fn(u32) -> ScheduleBound, &'static str> {
    let all: [fn(u32) -> ScheduleBound; 2] = [ScheduleBound::Preemptions, ScheduleBound::Rounds];
    all.into_iter().find(|bound| bound(0).name() == name).ok_or("expected preemptions or rounds")
}

fn engine(name: &str) -> Result<Engine, String> {
    let names = || Engine::ALL.map(Engine::name).join(", ");
    Engine::ALL
        .into_iter()
        .find(|it| it.name() == name)
        .ok_or_else(|| format!("expected {}", names()))
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    // A panic is reported with its shrunk program, and shrinking would repeat it many times.
    let (report, once) = (std::panic::take_hook(), std::sync::Once::new());
    std::panic::set_hook(Box::new(move |panic| once.call_once(|| report(panic))));
    let failures = match arguments {
        Arguments { reduction: Some(subject), .. } => soak_reduction(&arguments, subject),
        Arguments { bound: Some(bound), .. } => soak_bound(&arguments, bound),
        Arguments { stateful: true, .. } => soak_states(&arguments),
        Arguments { proofs: true, .. } => soak_proofs(&arguments),
        Arguments { cross: true, .. } => soak_cross(&arguments),
        Arguments { litmus: true, .. } => soak_litmus(&arguments),
        _ => soak_programs(&arguments),
    };
    ExitCode::from(u8::from(failures > 0))
}

/// Checks seeds until enough programs have passed, and gives the number that failed. `statistics`
/// starts with how many have passed.
fn soak<S, E: Display>(
    arguments: &Arguments,
    mut soak: S,
    print: impl Fn(&S, u64) -> Option<String>,
    check: impl Fn(&mut S, u64) -> Result<(), E>,
    statistics: impl Fn(&S) -> (u64, &dyn Display),
) -> u64 {
    let (mut seed, mut failures) = (arguments.from, 0);
    while statistics(&soak).0 + failures < arguments.count && failures < arguments.failures {
        if let Some(program) = arguments.print.then(|| print(&soak, seed)).flatten() {
            println!("// seed {seed}\n{program}");
        }
        if let Err(counterexample) = check(&mut soak, seed) {
            println!("{counterexample}");
            failures += 1;
        }
        seed = seed.wrapping_add(1);
    }
    println!("{}{failures} failed; the next seed is {seed}", statistics(&soak).1);
    failures
}

fn soak_litmus(arguments: &Arguments) -> u64 {
    let print = |_: &_, seed| litmus::Case::generate(seed).map(|it| it.to_string());
    soak(arguments, litmus::Statistics::default(), print, litmus::Statistics::check, |it| {
        (it.cases, it)
    })
}

fn soak_reduction(arguments: &Arguments, subject: Subject) -> u64 {
    let print = |_: &_, seed| Some(subject.sample(seed).to_string());
    let start = ReductionSoak::new(subject, &arguments.model);
    soak(arguments, start, print, ReductionSoak::check, |it| {
        (it.statistics.programs, &it.statistics)
    })
}

fn soak_bound(arguments: &Arguments, bound: fn(u32) -> ScheduleBound) -> u64 {
    let print = |soak: &BoundSoak, seed| Some(soak.sample(seed).to_string());
    let start = BoundSoak::new(bound, arguments.size.into());
    soak(arguments, start, print, BoundSoak::check, |it| (it.statistics.programs, &it.statistics))
}

fn soak_states(arguments: &Arguments) -> u64 {
    let print = |_: &_, seed| Some(StateSoak::sample(seed).to_string());
    let start = StateSoak::new(if arguments.model == [Model::Sc] { Model::Sc } else { Model::Tso });
    soak(arguments, start, print, StateSoak::check, |it| (it.statistics.programs, &it.statistics))
}

fn soak_proofs(arguments: &Arguments) -> u64 {
    let print = |_: &_, seed| Some(ProofSoak::sample(seed));
    soak(arguments, ProofSoak::default(), print, ProofSoak::check, |it| (it.programs, it))
}

fn soak_cross(arguments: &Arguments) -> u64 {
    let seeds = arguments.from..arguments.from.saturating_add(arguments.count);
    if arguments.print {
        seeds.clone().for_each(|seed| println!("// seed {seed}\n{}", CrossSoak::sample(seed)));
    }
    let soak = CrossSoak {
        engines: Engine::ALL.into_iter().filter(|it| !arguments.without.contains(it)).collect(),
        rotating: arguments.rotate.clone(),
        batch: arguments.batch,
        jobs: arguments.jobs,
        failures: arguments.failures,
    };
    let statistics = soak.run(seeds, &|done, disagreements| {
        disagreements.iter().for_each(|it| println!("{it}"));
        println!("seeds {done:?} are done; {} failed", disagreements.len());
    });
    println!("{statistics}");
    statistics.failures
}

fn soak_programs(arguments: &Arguments) -> u64 {
    let property = match arguments {
        Arguments { loops: true, .. } => Property::Loops,
        Arguments { oracle_only: true, .. } => Property::Runs,
        _ => Property::Engine,
    };
    let print = |_: &_, seed| Some(Sample::generate(seed, arguments.size.into()).to_string());
    let start = Soak::new(property, arguments.size.into(), &arguments.model);
    soak(arguments, start, print, Soak::check, |it| (it.statistics.programs, &it.statistics))
}
