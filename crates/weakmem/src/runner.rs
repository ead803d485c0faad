//! Running litmus tests on this machine's processor or GPU.
//!
//! ```no_run
//! use weakmem::runner::{Amount, Runner};
//! use weakmem::simulator::{Setup, read_test};
//!
//! let runner = Runner::new(Setup::default(), None, None)?;
//! let trial = runner.run(&read_test("SB.litmus".as_ref())?, Amount::Runs(1_000_000), &|| false)?;
//! assert!(!trial.is_violation());
//! # Ok::<(), weakmem::Diagnostic>(())
//! ```

pub use harness::{Amount, Expectation, MARK, Row, Standing, Stop, Trial, harmless};

use crate::simulator::{self, Quantifier, Setup, Simulator, Spare, Test};
use crate::{Diagnostic, FileKind};
use harness::Tally;
use harness::cpu::{self, Harness, Host};
use harness::gpu::{Gpu, Kernel};
use litmus::Architecture;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, OnceLock, PoisonError, RwLock};

/// What runs a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Device {
    /// The processor, for C11 and its own assembly
    Cpu,
    /// An NVIDIA GPU, for PTX and OpenCL
    Gpu,
}

/// The harness of a test, for another machine.
#[derive(Clone, Debug)]
pub struct Source {
    /// `c` or `ptx`.
    pub extension: &'static str,
    /// It starts with [`MARK`].
    pub text: String,
}

/// Runs tests, from any number of threads. Each needs the stack that a [`Simulator`] does.
pub struct Runner {
    simulator: Simulator,
    /// With the model of each test's own language.
    usual: Simulator,
    device: Option<Device>,
    compiler: Option<OsString>,
    host: OnceLock<Result<Host, Diagnostic>>,
    gpu: OnceLock<Result<Gpu, Diagnostic>>,
    /// Tests are prepared side by side, but one that runs has the machine to itself.
    machine: RwLock<()>,
    warnings: Mutex<BTreeSet<String>>,
}

impl Runner {
    /// With no `device`, each test runs on that of its language. `compiler` is for C.
    ///
    /// # Errors
    /// As for [`Simulator::new`].
    pub fn new(
        setup: Setup,
        device: Option<Device>,
        compiler: Option<OsString>,
    ) -> Result<Runner, Diagnostic> {
        let setup = Setup { keeps_stray_reads: true, ..setup };
        let usual = Simulator::new(Setup { model: None, ..setup.clone() })?;
        let (simulator, (host, gpu, machine, warnings)) =
            (Simulator::new(setup)?, Default::default());
        Ok(Runner { simulator, usual, device, compiler, host, gpu, machine, warnings })
    }

    /// What looks like a mistake in the tests so far.
    pub fn warnings(&self) -> BTreeSet<String> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Runs a test here. If `stop` cuts that short, the trial has the runs until then.
    ///
    /// # Errors
    /// The test is wrong or is for another machine, or the compiler or the driver fails.
    pub fn run(&self, test: &Test, amount: Amount, stop: Stop) -> Result<Trial, Diagnostic> {
        let shared = self.machine.read();
        let alone = move || {
            drop(shared);
            self.machine.write()
        };
        if self.device(test)? == Device::Gpu {
            let kernel = Kernel::new(self.simulator.executable(test)?)?;
            let gpu = self.gpu.get_or_init(Gpu::find).as_ref().map_err(Clone::clone)?;
            let (expectation, _alone) = (self.expect(&self.simulator, test)?, alone());
            return Ok(expectation.judge(gpu.run(&kernel, amount, stop)?));
        }
        let own = std::env::consts::ARCH;
        if let Some(wanted) = cpu::processor(test.architecture).filter(|&it| it != own) {
            let advice = "--emit writes a harness for another machine";
            return Err(refusal(
                test,
                format!("this test is for {wanted}, and this machine is {own}; {advice}"),
            ));
        }
        let harness = Harness::new(self.simulator.executable(test)?)?;
        let expectation = self.expect(&self.simulator, test)?;
        let host = self.host.get_or_init(|| Host::new(self.compiler.as_deref(), stop));
        let (built, _alone) =
            (host.as_ref().map_err(Clone::clone)?.build(&harness, stop)?, alone());
        self.judge(test, expectation, built.run(amount, stop)?)
    }

    /// The harness of a test, and a trial of no runs.
    ///
    /// # Errors
    /// The test is wrong, or no harness can run it.
    pub fn emit(&self, test: &Test) -> Result<(Trial, Source), Diagnostic> {
        let (device, executable) = (self.device(test)?, self.simulator.executable(test)?);
        let source = match device {
            Device::Cpu => Source { extension: "c", text: Harness::new(executable)?.standalone() },
            Device::Gpu => {
                Source { extension: "ptx", text: Kernel::new(executable)?.text().into() }
            }
        };
        Ok((self.expect(&self.simulator, test)?.judge(Tally::default()), source))
    }

    /// Judges what the C harness of a test has printed on another machine.
    ///
    /// # Errors
    /// As for [`Self::emit`], or the log is not of this test.
    pub fn read_log(&self, test: &Test, log: &Path) -> Result<Trial, Diagnostic> {
        if self.device(test)? == Device::Gpu {
            return Err(refusal(test, "a test for a GPU has no log"));
        }
        let (harness, mut tally) =
            (Harness::new(self.simulator.executable(test)?)?, Tally::default());
        harness.read_log(
            &log.to_string_lossy(),
            &simulator::read(FileKind::Log, log)?,
            &mut tally,
        )?;
        self.judge(test, self.expect(&self.simulator, test)?, tally)
    }

    fn device(&self, test: &Test) -> Result<Device, Diagnostic> {
        let absent = |name| {
            let known = "only for C11, x86, AArch64, RISC-V, PTX and OpenCL";
            Err(refusal(test, format!("this test is for {name}, and there is a harness {known}")))
        };
        match (test.architecture, self.device) {
            (Architecture::Arm, _) => absent("32-bit ARM"),
            (Architecture::Power, _) => absent("PPC"),
            (Architecture::Lisa, _) => absent("LISA"),
            (Architecture::Ptx | Architecture::OpenCl, Some(Device::Cpu)) => {
                Err(refusal(test, "this test is for a GPU, and cannot run with --on cpu"))
            }
            (Architecture::Ptx | Architecture::OpenCl, _) => Ok(Device::Gpu),
            (_, Some(Device::Gpu)) => {
                Err(refusal(test, "this test is for a CPU, and cannot run with --on gpu"))
            }
            _ => Ok(Device::Cpu),
        }
    }

    fn expect(&self, simulator: &Simulator, test: &Test) -> Result<Expectation, Diagnostic> {
        let simulation = simulator.run(test, None, &Spare::new(0), &AtomicBool::new(false))?;
        let simulator::Simulation { file, name, model, condition, outcome, bad, warnings, .. } =
            simulation.expect("nothing stops it");
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).extend(warnings);
        let is_universal = condition.quantifier == Quantifier::Forall;
        Ok(Expectation {
            states: outcome.states.iter().map(ToString::to_string).collect(),
            has_outcome: if is_universal { outcome.others } else { outcome.satisfying } > 0,
            is_undefined: bad || outcome.flags.iter().any(|it| model::names_a_race(it)),
            cut: outcome.cut,
            file,
            name,
            model,
            condition,
        })
    }

    /// Models follow herd7, which departs from the manuals in what some instructions compute. That
    /// is no violation, and shows already when the threads run one after another.
    fn judge(&self, test: &Test, expected: Expectation, tally: Tally) -> Result<Trial, Diagnostic> {
        if expected.forbidden_alone(&tally).is_some()
            && let Some(state) = self.expect(&self.usual, test)?.forbidden_alone(&tally)
        {
            return Err(refusal(
                test,
                format!(
                    "the machine and the model differ in what this test computes: with its threads \
                     run one after another it ends in `{state}`, which the model does not give"
                ),
            ));
        }
        Ok(expected.judge(tally))
    }
}

fn refusal(test: &Test, message: impl Into<String>) -> Diagnostic {
    Diagnostic::at(&test.file, test.line, message)
}
