//! The options, their help, and the parsers of their values.

use crate::compare::arguments as compare;
use crate::hardware::arguments as hardware;
use clap::{Args, Parser, Subcommand};
use std::ffi::OsString;
use std::path::PathBuf;
use weakmem::Request;
use weakmem::command::engine::Choice;
use weakmem::command::long_run::LongRun;
use weakmem::command::manual;
use weakmem::command::options::{Common, EXIT_STATUS, Search, VolatileChoice};
use weakmem::command::reports::Reports;

/// Is this concurrent code right on weakly ordered memory?
#[derive(Debug, Parser)]
#[command(name = "weakmem", version, after_help = EXIT_STATUS, args_override_self = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Explore every execution of a C, C++ or Rust program, and show the first that has an error
    #[command(after_help = EXIT_STATUS)]
    Check(Check),
    /// Check that a library is a queue, a stack, a set, a register or like a reference, for every client
    #[command(after_help = EXIT_STATUS)]
    Linearize(crate::linearize::Linearize),
    /// Prove a finite-state program safe under TSO, for every size of buffer and every number of threads
    #[command(after_help = EXIT_STATUS)]
    Prove(crate::prove::Prove),
    /// Find the cheapest memory orders and fences that make a program pass, or weaken them as far as it still does
    #[command(after_help = crate::repair::EXIT_STATUS)]
    Repair(crate::repair::Repair),
    /// List the outcomes that a memory model allows of litmus tests, as herd7 does
    #[command(override_help = crate::litmus::HELP, disable_help_flag = true)]
    Litmus {
        // herd7's options have one dash and take effect in order, so the command reads them itself.
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        words: Vec<OsString>,
    },
    /// Find a litmus test whose outcome some models allow and another forbids
    #[command(after_help = compare::EXIT_STATUS)]
    Compare(compare::Compare),
    /// Write a model's conformance suite: every minimal forbidden test, and the allowed ones next to them
    #[command(after_help = compare::GENERATE_STATUS, args = Reports::hidden())]
    Generate(compare::Generate),
    /// Find a litmus test that a compiler mapping or an optimisation breaks
    #[command(after_help = compare::EXIT_STATUS)]
    Mapping(compare::Mapping),
    /// Check a microarchitecture in µspec against litmus tests, or against a whole memory model
    #[command(after_help = hardware::EXIT_STATUS)]
    Uarch(hardware::Uarch),
    /// Run C11 tests through a compiler mapping onto a microarchitecture, and say which is to blame for each bug
    #[command(after_help = hardware::EXIT_STATUS)]
    Stack(hardware::Stack),
    /// Run tests on a processor's Verilog, and check their outcomes and the design's µspec axioms
    #[command(after_help = crate::hardware::rtl::EXIT_STATUS)]
    Rtl(crate::hardware::rtl::Rtl),
    /// Check whether a memory model allows traces of loads and stores, in Axe's format
    #[command(after_help = crate::monitor::EXIT_STATUS)]
    Monitor(crate::monitor::Traces),
    /// Check that a cache-coherence protocol in Murphi provides SC or TSO to every program
    #[command(after_help = crate::coherence::EXIT_STATUS)]
    Protocol(crate::coherence::Coherence),
    /// Run litmus tests on this machine's CPU or GPU, and hold the outcomes against a model
    #[command(after_help = crate::run::EXIT_STATUS)]
    Run(crate::run::Run),
    /// Run one unit of a search that --cluster has dealt, and hand in its result
    #[command(after_help = crate::work::EXIT_STATUS, args = Reports::hidden())]
    Work(crate::work::Work),
    /// List the built-in memory models, or print one in the cat language
    #[command(args = Reports::hidden())]
    Models {
        /// The model to print
        name: Option<String>,
    },
    /// Say which of the compilers and tools that weakmem calls are found, and how to get the others
    #[command(after_help = crate::doctor::EXIT_STATUS, args = Reports::hidden())]
    Doctor(crate::doctor::Doctor),
    /// Print the script by which a shell completes commands and options
    #[command(args = Reports::hidden())]
    Completions(manual::Completions),
    /// Write a man page for each command
    #[command(args = Reports::hidden())]
    Man(manual::Man),
}

/// Every command with its options, those of `litmus` too.
pub fn description() -> clap::Command {
    <Arguments as clap::CommandFactory>::command()
        .mut_subcommand("litmus", |_| crate::litmus::description())
}

#[derive(Debug, Args)]
pub struct Check {
    /// The program: C and C++ sources and textual LLVM IR (.ll), linked together; or one Rust file
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub search: Search,
    #[command(flatten)]
    pub engine: Choice,
    #[command(flatten)]
    pub compiling: Compiling,
    #[command(flatten)]
    pub weaken: weakmem::command::weakening::Weaken,
    #[command(flatten)]
    pub long_run: LongRun,
}

/// How a program's files are compiled.
#[derive(Debug, Args)]
pub struct Compiling {
    #[command(flatten)]
    pub meaning: VolatileChoice,
    /// The C and C++ compiler [default: a clang on PATH]
    #[arg(long, value_name = "PATH")]
    pub clang: Option<OsString>,
    /// Passed to the compiler, as in: -- -DN=3 -Iinclude
    #[arg(last = true, value_name = "COMPILER FLAGS")]
    pub flags: Vec<OsString>,
}

impl Compiling {
    pub fn request(self, files: Vec<PathBuf>) -> Request {
        Request { files, flags: self.flags, compiler: self.clang, volatile: self.meaning.volatile }
    }
}
