//! The options of a search and of its limits, and the parsers of their values.

use super::reports::Reports;
use super::supervise;
use crate::{
    AnyModel, Diagnostic, Model, ModelFiles, Reductions, Settings, Telling, Volatile, simulator,
};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use graph::ScheduleBound;
use rustix::process::{Resource, getrlimit};
use serde::{Deserialize, Serialize};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

pub const EXIT_STATUS: &str = "\
Exit status:
  0  ok: no execution has an error
  1  violation: an execution with an error is shown
  2  bad input, or something unsupported
  3  inconclusive: a limit cut the search, it only sampled, or no execution ran to its end";

/// What every command takes.
#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Output and limits")]
pub struct Common {
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    pub json: bool,
    /// How many threads search [default: all cores]
    #[arg(long, short, global = true, value_name = "N", value_parser = jobs)]
    pub jobs: Option<NonZeroUsize>,
    /// Stop after so many seconds, such as 60 or 0.5
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Stop at so much resident memory: megabytes, or a size such as 512M or 2G
    /// [default: three quarters of the machine's or the container's]
    #[arg(long, global = true, value_name = "SIZE", value_parser = bytes)]
    pub memory: Option<u64>,
    #[command(flatten)]
    pub reports: Reports,
}

impl Common {
    /// Under a cap on address space, as many as leave half of it free of their stacks.
    pub fn jobs(&self) -> NonZeroUsize {
        let all_cores = || std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        let wanted = self.jobs.unwrap_or_else(all_cores);
        let Some(cap) = getrlimit(Resource::As).current else { return wanted };
        let stacks = (cap / 2 / super::supervise::STACK_BYTES as u64) as usize;
        wanted.min(NonZeroUsize::new(stacks).unwrap_or(NonZeroUsize::MIN))
    }
}

/// Which memory model, and where its files are.
#[derive(Clone, Debug, Args, Serialize, Deserialize)]
pub struct ModelChoice {
    /// The memory model: rc11 (C11), ra (rc11 without its seq_cst axiom), sc, tso (x86), pso,
    /// imm (C11 with load buffering), lkmm (the Linux kernel), or a .cat file [default: rc11, or
    /// tso with --engine stateful]
    #[arg(long)]
    model: Option<String>,
    /// Where to look for a model's files. The compiler's -I goes after --
    #[arg(short = 'I', long = "model-path", value_name = "FOLDER")]
    folders: Vec<String>,
    /// The declarations to read before the model
    #[arg(long, value_name = "FILE")]
    bell: Option<String>,
    /// The variants that the model may ask about
    #[arg(long = "variant", value_name = "NAME", value_delimiter = ',')]
    variants: Vec<String>,
}

impl ModelChoice {
    pub fn variants(&self) -> &[String] {
        &self.variants
    }

    /// Reads the model, and chooses its checker.
    pub fn load(&self, default: &str) -> Result<AnyModel, Diagnostic> {
        let (folders, bell) = (self.folders.iter().map(PathBuf::from).collect(), self.bell.clone());
        let mut files = ModelFiles { folders, bell, ..ModelFiles::default() };
        for variant in &self.variants {
            simulator::add_variant(&mut files.variants, variant).map_err(Diagnostic::new)?;
        }
        let name = self.model.as_deref().unwrap_or(default).to_owned();
        let loading = supervise::spawn(move || AnyModel::load(&name, &files))?;
        loading.join().expect("a panic ends the process")
    }
}

/// What `volatile` means.
#[derive(Clone, Copy, Debug, Args)]
pub struct VolatileChoice {
    /// What a volatile access to shared memory is: plain, so that it races as in C11; or atomic
    /// and relaxed, as older code assumes. Such code for x86 also needs --model tso
    #[arg(long, value_name = "MEANING", default_value = "plain", value_parser = volatile())]
    pub volatile: Volatile,
}

fn volatile() -> impl TypedValueParser<Value = Volatile> {
    PossibleValuesParser::new(["plain", "atomic"])
        .map(|name| if name == "atomic" { Volatile::Atomic } else { Volatile::Plain })
}

/// What to search for.
#[derive(Debug, Args)]
pub struct Search {
    #[command(flatten)]
    pub choice: ModelChoice,
    /// Explore every execution, also those that others cover, and the real locks of Rust's std
    #[arg(long)]
    pub no_reductions: bool,
    /// A weak compare-and-swap never fails spuriously
    #[arg(long)]
    pub strong_cas: bool,
    /// Run each loop for at most N iterations, and drop the executions that need more
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub unroll: Option<u32>,
    /// Check only the schedules that switch at most N times from a thread that could go on.
    /// Needs --model sc
    #[arg(long, value_name = "N", conflicts_with_all = ["rounds", "sample"])]
    preemptions: Option<u32>,
    /// Check only the schedules in which the threads take turns, for at most N rounds after the
    /// first. Needs --model sc
    #[arg(long, value_name = "N", conflicts_with = "sample")]
    rounds: Option<u32>,
    /// Report heap memory that is never freed
    #[arg(long)]
    pub leaks: bool,
    /// Show every step of a trace, with the events inside the libraries of Rust and C++
    #[arg(long)]
    full_trace: bool,
    /// Run only N random executions. That can find an error, but never ends in ok
    #[arg(long, value_name = "N", value_parser = samples)]
    pub sample: Option<NonZeroU64>,
    /// Selects the random executions, also those that a long search runs on the side
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

impl Search {
    pub fn telling(&self) -> Telling {
        if self.full_trace { Telling::Full } else { Telling::Folded }
    }

    /// Reads the model, and chooses its checker.
    pub fn model(&self) -> Result<AnyModel, Diagnostic> {
        self.model_or("rc11")
    }

    /// The same, with another default.
    pub fn model_or(&self, default: &str) -> Result<AnyModel, Diagnostic> {
        let model = self.choice.load(default)?;
        crate::allow_bound(&model, self.bound())?;
        Ok(model)
    }

    fn bound(&self) -> Option<ScheduleBound> {
        let preemptions = self.preemptions.map(ScheduleBound::Preemptions);
        preemptions.or(self.rounds.map(ScheduleBound::Rounds))
    }

    /// All but the model, which [`crate::check_under`] puts in.
    pub fn settings(&self, common: &Common) -> Settings<'static> {
        let mut settings = Settings::new(Model::Rc11);
        settings.jobs = common.jobs();
        settings.bound = self.bound();
        settings.leaks = self.leaks;
        settings.samples = self.sample;
        settings.seed = self.seed;
        settings.program.strong_cas = self.strong_cas;
        settings.program.unroll = self.unroll;
        settings.program.no_summaries = self.no_reductions;
        if self.no_reductions {
            settings.reductions = Reductions::EXACT;
        }
        settings
    }
}

fn samples(text: &str) -> Result<NonZeroU64, &'static str> {
    text.parse().map_err(|_| "expected a positive whole number, such as 100000")
}

pub fn jobs(text: &str) -> Result<NonZeroUsize, String> {
    /// Far above any machine's cores, and below what a system lets one process start.
    const MOST: usize = 4096;
    let jobs = text.parse::<NonZeroUsize>().ok().filter(|jobs| jobs.get() <= MOST);
    jobs.ok_or_else(|| format!("expected a number from 1 to {MOST}"))
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse::<f64>() {
        Ok(seconds) if seconds > 0.0 => {
            Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
        }
        _ => Err("expected a positive number of seconds, such as 60 or 0.5"),
    }
}

pub fn bytes(text: &str) -> Result<u64, &'static str> {
    const EXPECTED: &str = "expected a positive number of megabytes, or a size such as 512M or 2G";
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let shift = match unit.to_ascii_lowercase().as_str() {
        "k" | "kb" | "kib" => 10,
        "" | "m" | "mb" | "mib" => 20,
        "g" | "gb" | "gib" => 30,
        "t" | "tb" | "tib" => 40,
        _ => return Err(EXPECTED),
    };
    match number.trim().parse::<f64>() {
        Ok(number) if number > 0.0 => Ok((number * (1u64 << shift) as f64) as u64),
        _ => Err(EXPECTED),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_size_is_megabytes_and_suffixes_scale_it() {
        assert_eq!(bytes("64"), Ok(64 << 20));
        assert_eq!(bytes("512M"), Ok(512 << 20));
        assert_eq!(bytes("1.5gb"), Ok(3 << 29));
        for bad in ["", "0", "-1", "G", "12X", "1e9", "nan"] {
            assert!(bytes(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn a_timeout_is_any_positive_number() {
        assert_eq!(seconds("0.25"), Ok(Duration::from_millis(250)));
        assert_eq!(seconds("1e300"), Ok(Duration::MAX));
        for bad in ["", "0", "-2", "nan", "5s"] {
            assert!(seconds(bad).is_err(), "{bad}");
        }
    }
}
