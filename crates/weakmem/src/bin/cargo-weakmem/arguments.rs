//! The options: those of `cargo test`, of its harness, and of `weakmem check`.

use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum};
use std::ffi::OsString;
use std::path::PathBuf;
use weakmem::Test;
use weakmem::command::engine::Choice;
use weakmem::command::manual;
use weakmem::command::options::{Common, EXIT_STATUS, Search};
use weakmem::command::weakening::Weaken;

/// Is this concurrent Rust right on weakly ordered memory?
#[derive(Debug, Parser)]
#[command(name = "cargo-weakmem", bin_name = "cargo weakmem", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Explore every execution of each test of a package
    #[command(after_help = EXIT_STATUS, args_override_self = true, visible_alias = "t")]
    #[command(mut_arg("timeout", |it| it.default_value("60").help("The time limit of each test")))]
    Test(Box<Options>),
    /// Print the script by which bash, zsh or fish completes `cargo weakmem`
    Completions(manual::Completions),
    /// Write the man pages of `cargo weakmem`
    Man(manual::Man),
}

#[derive(Debug, Args)]
pub struct Options {
    /// Check only the tests whose names contain one of these
    #[arg(value_name = "FILTER")]
    pub filters: Vec<String>,
    /// For the harness: more filters, --exact, --skip FILTER, --ignored, --include-ignored, --list
    #[arg(last = true, value_name = "ARGS")]
    pub harness: Vec<OsString>,
    /// Build the tests, and check none
    #[arg(long)]
    pub no_run: bool,
    /// Go on to the next target after a test has failed
    #[arg(long)]
    pub no_fail_fast: bool,
    /// Print neither cargo's log nor the lines of tests that pass
    #[arg(long, short)]
    pub quiet: bool,
    /// Set cfg(loom), behind which tests for loom usually stand
    #[arg(long)]
    loom: bool,
    /// Do not set cfg(miri), under which crates take portable paths and shorten or ignore tests
    #[arg(long)]
    pub no_cfg_miri: bool,
    #[arg(long, hide = true)]
    pub doc: bool,
    #[command(flatten)]
    pub search: Search,
    #[command(flatten)]
    pub engine: Choice,
    #[command(flatten)]
    pub weaken: Weaken,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    build: Build,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "As for cargo test")]
struct Build {
    /// The package to check
    #[arg(long, short, value_name = "SPEC")]
    package: Vec<OsString>,
    /// All packages of the workspace
    #[arg(long, alias = "all")]
    workspace: bool,
    /// Leave a package out
    #[arg(long, value_name = "SPEC")]
    exclude: Vec<OsString>,
    /// The library's unit tests
    #[arg(long)]
    lib: bool,
    /// A binary's unit tests
    #[arg(long, value_name = "NAME")]
    bin: Vec<OsString>,
    /// Those of all binaries
    #[arg(long)]
    bins: bool,
    /// An example's unit tests
    #[arg(long, value_name = "NAME")]
    example: Vec<OsString>,
    /// Those of all examples
    #[arg(long)]
    examples: bool,
    /// An integration test
    #[arg(long, value_name = "NAME")]
    test: Vec<OsString>,
    /// All targets that have `test = true`
    #[arg(long)]
    tests: bool,
    /// A benchmark, run as a test
    #[arg(long, value_name = "NAME")]
    bench: Vec<OsString>,
    /// All targets that have `bench = true`
    #[arg(long)]
    benches: bool,
    /// All targets
    #[arg(long)]
    all_targets: bool,
    /// Features to turn on, with commas or spaces between them
    #[arg(long, short = 'F')]
    features: Vec<OsString>,
    /// Turn all features on
    #[arg(long)]
    all_features: bool,
    /// Turn the default features off
    #[arg(long)]
    no_default_features: bool,
    /// The release profile; the code is still not optimised
    #[arg(long, short)]
    release: bool,
    /// Another profile
    #[arg(long, value_name = "NAME")]
    profile: Option<OsString>,
    /// The target to compile for [default: the host]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// The target folder, within which `weakmem` is used
    #[arg(long, value_name = "DIRECTORY")]
    target_dir: Option<PathBuf>,
    /// The path of Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<OsString>,
    /// Build whatever a package's `rust-version` says
    #[arg(long)]
    ignore_rust_version: bool,
    /// Leave Cargo.lock as it is
    #[arg(long)]
    locked: bool,
    /// Do not use the network
    #[arg(long)]
    offline: bool,
    /// Both --locked and --offline
    #[arg(long)]
    frozen: bool,
    /// Set a value of cargo's configuration
    #[arg(long, value_name = "KEY=VALUE|PATH")]
    config: Vec<OsString>,
    /// When to use colour
    #[arg(long, value_name = "WHEN", value_parser = ["auto", "always", "never"])]
    color: Option<String>,
    /// Show the commands that cargo runs
    #[arg(long, short, action = ArgAction::Count)]
    verbose: u8,
}

impl Options {
    pub fn request(&self, wrapper: PathBuf) -> cargo::Request {
        let it = &self.build;
        let jobs = self.common.jobs.map(|jobs| OsString::from(jobs.to_string()));
        let color = it.color.as_ref().map(OsString::from);
        let common = words(
            &[
                ("--locked", it.locked),
                ("--offline", it.offline),
                ("--frozen", it.frozen),
                ("--quiet", self.quiet),
                ("--verbose", it.verbose > 0),
                ("--verbose", it.verbose > 1),
            ],
            &[
                ("--manifest-path", it.manifest_path.as_slice()),
                ("--config", &it.config),
                ("--color", color.as_slice()),
            ],
        );
        let selection = words(
            &[
                ("--workspace", it.workspace),
                ("--lib", it.lib),
                ("--bins", it.bins),
                ("--examples", it.examples),
                ("--tests", it.tests),
                ("--benches", it.benches),
                ("--all-targets", it.all_targets),
                ("--all-features", it.all_features),
                ("--no-default-features", it.no_default_features),
                ("--release", it.release),
                ("--ignore-rust-version", it.ignore_rust_version),
            ],
            &[
                ("--package", &it.package),
                ("--exclude", &it.exclude),
                ("--bin", &it.bin),
                ("--example", &it.example),
                ("--test", &it.test),
                ("--bench", &it.bench),
                ("--features", &it.features),
                ("--profile", it.profile.as_slice()),
                ("--jobs", jobs.as_slice()),
            ],
        );
        let cfgs = [("weakmem", true), ("miri", !self.no_cfg_miri), ("loom", self.loom)];
        let cfgs = cfgs.into_iter().filter_map(|(name, set)| set.then_some(name)).collect();
        let (target, target_dir) = (it.target.clone(), it.target_dir.clone());
        cargo::Request { wrapper, common, selection, target, target_dir, cfgs }
    }

    /// Whether `cargo test` would run doc tests, which it does unless targets are named.
    pub fn includes_doc_tests(&self) -> bool {
        let it = &self.build;
        let all = [it.lib, it.bins, it.examples, it.tests, it.benches, it.all_targets];
        let named = [&it.bin, &it.example, &it.test, &it.bench];
        !all.contains(&true) && named.iter().all(|names| names.is_empty())
    }

    /// `None` leaves it to the terminal.
    pub fn colour(&self, harness: &Harness) -> Option<bool> {
        let when = harness.color.as_ref().or(self.build.color.as_ref());
        when.filter(|when| *when != "auto").map(|when| when == "always")
    }
}

fn words(switches: &[(&str, bool)], values: &[(&str, &[OsString])]) -> Vec<OsString> {
    let mut words = Vec::from_iter(switches.iter().filter(|it| it.1).map(|it| it.0.into()));
    for (option, values) in values {
        words.extend(values.iter().flat_map(|value| [option.into(), value.clone()]));
    }
    words
}

/// What `cargo test` passes on to the harness.
#[derive(Debug, Parser)]
#[command(name = "cargo weakmem test --", no_binary_name = true, args_override_self = true)]
pub struct Harness {
    /// Check only the tests whose names contain one of these
    #[arg(value_name = "FILTER")]
    pub filters: Vec<String>,
    /// A filter must be the whole name
    #[arg(long)]
    exact: bool,
    /// Leave out the tests whose names contain this
    #[arg(long, value_name = "FILTER")]
    skip: Vec<String>,
    /// Check only the ignored tests
    #[arg(long, conflicts_with = "include_ignored")]
    ignored: bool,
    /// Check the ignored tests too
    #[arg(long)]
    include_ignored: bool,
    /// List the tests, and check none
    #[arg(long)]
    pub list: bool,
    /// Leave out the lines of tests that pass
    #[arg(long, short)]
    pub quiet: bool,
    /// How much to print; terse is the same as --quiet
    #[arg(long)]
    pub format: Option<Verbosity>,
    /// When to use colour
    #[arg(long, value_name = "WHEN", value_parser = ["auto", "always", "never"])]
    color: Option<String>,
    /// Accepted; output shows in the trace of a failure
    #[arg(long, aliases = ["no-capture", "show-output"])]
    nocapture: bool,
    /// Accepted; tests are checked one by one, each on all the cores of --jobs
    #[arg(long, value_name = "N")]
    test_threads: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Verbosity {
    Pretty,
    Terse,
}

impl Harness {
    pub fn chooses(&self, test: &Test) -> bool {
        let fits = |it: &String| if self.exact { test.name == *it } else { test.name.contains(it) };
        (self.filters.is_empty() || self.filters.iter().any(fits))
            && !self.skip.iter().any(fits)
            && (!self.ignored || test.ignored.is_some())
    }

    /// The reason why a chosen test is not checked.
    pub fn ignores<'a>(&self, test: &'a Test) -> Option<&'a str> {
        test.ignored.as_deref().filter(|_| !self.ignored && !self.include_ignored)
    }
}
