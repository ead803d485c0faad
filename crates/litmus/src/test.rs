//! A test as it is written, and the program that it stands for.

use crate::executable::{Executable, Storage};
use crate::format::{Sections, refusal};
use crate::{Calls, Condition, EventIndex, Path, Value};
use graph::Declarations;
use source::Diagnostic;
use std::collections::BTreeSet;

/// The language of a test's threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Architecture {
    /// 32-bit x86, in Intel's syntax.
    X86,
    /// x86-64, in AT&T's syntax.
    X86_64,
    /// Armv8.
    AArch64,
    /// Armv7.
    Arm,
    /// Power.
    Power,
    /// RISC-V.
    RiscV,
    /// C11, or the Linux kernel's C.
    C,
    /// LISA, whose accesses have only the meaning that a bell file gives their tags.
    Lisa,
    /// Nvidia's PTX.
    Ptx,
    /// OpenCL C.
    OpenCl,
}

/// A test in one dialect, read and checked.
pub(crate) trait Code: std::fmt::Debug + Send + Sync {
    /// Runs each thread on symbolic values.
    fn program(&self, settings: &Settings) -> Result<Program, Diagnostic>;

    /// See [`Test::liveness`].
    fn liveness(&self, _: &Settings) -> Result<Option<Program>, Diagnostic> {
        Ok(None)
    }

    /// See [`Test::executable`].
    fn executable(&self, test: &Test, settings: &Settings) -> Result<Executable, Diagnostic>;

    /// See [`Test::calls`].
    fn calls(&self) -> Option<&Calls> {
        None
    }
}

type Reader = fn(&Sections) -> Result<Box<dyn Code>, Diagnostic>;

/// The first word of a file, and what reads the rest.
const LANGUAGES: &[(&str, Architecture, Reader)] = &[
    ("AArch64", Architecture::AArch64, crate::machine::assembly::read::<crate::aarch64::AArch64>),
    ("X86", Architecture::X86, crate::machine::assembly::read::<crate::x86::X86>),
    ("X86_64", Architecture::X86_64, crate::machine::assembly::read::<crate::x86::X86_64>),
    ("ARM", Architecture::Arm, crate::machine::assembly::read::<crate::arm::Arm>),
    ("PPC", Architecture::Power, crate::machine::assembly::read::<crate::power::Power>),
    ("RISCV", Architecture::RiscV, crate::machine::assembly::read::<crate::riscv::RiscV>),
    ("RISC-V", Architecture::RiscV, crate::machine::assembly::read::<crate::riscv::RiscV>),
    ("C", Architecture::C, crate::c::read),
    ("LISA", Architecture::Lisa, crate::machine::assembly::read::<crate::lisa::Lisa>),
    ("Bell", Architecture::Lisa, crate::machine::assembly::read::<crate::lisa::Lisa>),
    ("PTX", Architecture::Ptx, crate::gpu::ptx::read),
    ("ptx", Architecture::Ptx, crate::gpu::ptx::read),
    ("OPENCL", Architecture::OpenCl, crate::gpu::opencl::read),
    ("OpenCL", Architecture::OpenCl, crate::gpu::opencl::read),
];

/// A parsed test.
#[derive(Debug)]
pub struct Test {
    /// The file, as messages name it.
    pub file: String,
    /// The name in its first line.
    pub name: String,
    /// That line's number.
    pub line: u32,
    /// Its language.
    pub architecture: Architecture,
    /// The variants that it asks for in a `Variant=` line, in lower case.
    pub variants: Vec<String>,
    /// The bound on loops in its `Unroll=` line, which overrides that of the command line.
    unroll: Option<u32>,
    code: Box<dyn Code>,
}

/// All that is not in a test's file, but decides its events.
#[derive(Clone, Copy, Debug)]
pub struct Settings<'a> {
    /// How often a loop may go round, if the user said so.
    pub unroll: Option<u32>,
    /// The variants of the command line and of the test, in lower case.
    pub variants: &'a BTreeSet<String>,
    /// Whether the model sees register events (`catdep`).
    pub registers: bool,
    /// The declarations of the bell file, if there is one.
    pub bell: Option<&'a Declarations>,
    /// Whether the model uses a name. Relations that it does not use need not be computed.
    pub names: &'a BTreeSet<String>,
    /// Whether states and conditions show numbers in hexadecimal.
    pub hexadecimal: bool,
    /// The macro file, for tests in C. Without one, they may call C11's functions.
    pub macros: Option<&'a crate::Macros>,
}

impl Test {
    /// Reads a test. `file` is for messages.
    pub fn parse(file: &str, text: &str) -> Result<Test, Diagnostic> {
        let sections = Sections::split(file, text)?;
        let word = sections.language;
        let Some(&(_, architecture, read)) = LANGUAGES.iter().find(|entry| entry.0 == word) else {
            let known: Vec<_> = LANGUAGES.iter().map(|entry| entry.0).collect();
            let message = format!("`{word}` tests are not supported, only {}", known.join(", "));
            return Err(Diagnostic::at(file, sections.line, message));
        };
        Ok(Test {
            file: file.into(),
            name: sections.name.into(),
            line: sections.line,
            architecture,
            variants: sections.variants()?,
            unroll: sections.unroll()?,
            code: read(&sections).map_err(|error| sections.with_hint(error))?,
        })
    }

    /// What it calls, if it is in C.
    pub fn calls(&self) -> Option<&Calls> {
        self.code.calls()
    }

    /// Runs each thread on symbolic values.
    pub fn program(&self, settings: &Settings) -> Result<Program, Diagnostic> {
        let is_c = self.architecture == Architecture::C;
        if let Some(message) = settings.variants.iter().find_map(|name| refusal(name, is_c)) {
            return Err(Diagnostic::at(&self.file, 0, message));
        }
        self.code.program(&Settings { unroll: self.unroll.or(settings.unroll), ..*settings })
    }

    /// The test as a real machine needs it. Its slots are those of [`Self::program`].
    pub fn executable(&self, settings: &Settings) -> Result<Executable, Diagnostic> {
        let unroll = self.unroll.or(settings.unroll);
        self.code.executable(self, &Settings { unroll, ..*settings })
    }

    /// For a GPU test in which a thread may have to wait: a program whose condition is satisfied
    /// by the executions that never end. It runs under the same model as the test's own program.
    pub fn liveness(&self, settings: &Settings) -> Result<Option<Program>, Diagnostic> {
        self.code.liveness(&Settings { unroll: self.unroll.or(settings.unroll), ..*settings })
    }
}

/// What a test can do, before any read has a write to read from.
///
/// A model gets `R`, `W`, `M`, `IW`, `FW`, `id`, `int`, `ext`, `rf` and `pco` from `simulate`, and
/// the memory part of `loc`. Every other name, `po` and `F` included, must be declared here, also
/// if no event has it.
#[derive(Clone, Debug)]
pub struct Program {
    /// The file, as messages name it.
    pub file: String,
    /// What follows `Hash=`.
    pub hash: String,
    /// The names of the shared variables, by [`VariableId`](crate::VariableId).
    pub variables: Vec<String>,
    /// The initial writes: one for each address that can be accessed. They belong to no thread.
    pub initial: Path,
    /// For each thread, all its paths. No two of them have the same events under the same values.
    pub threads: Vec<Vec<Path>>,
    /// The names of sets, by the labels in [`Event::sets`](crate::Event::sets).
    pub sets: Vec<String>,
    /// The names of relations, by the labels in [`Path::pairs`].
    pub relations: Vec<String>,
    /// The names of relations, by the labels in [`Event::classes`](crate::Event::classes).
    pub classes: Vec<String>,
    /// What is observed.
    pub condition: Condition,
    /// Whether a cut path is reported only if the model allows it. herd7 does not ask the model.
    pub judges_cuts: bool,
    /// What is allowed, but looks like a mistake.
    pub warnings: Vec<Diagnostic>,
    /// For a test in C, how herd7 numbers values out of thin air.
    pub(crate) thin_air: Option<std::sync::Arc<crate::c::ThinAir>>,
    pub(crate) storage: Storage,
}

impl Program {
    /// A value as it is printed.
    pub fn show(&self, value: Value) -> String {
        let mut text = String::new();
        self.condition.notation.write(&mut text, value, None);
        text
    }

    /// The number of the [`Value::Unknown`] that goes round a cycle. `paths` has the place of each
    /// thread's path; `reads` has the thread and the event of each read that sees the value.
    pub fn name_unknown(&self, paths: &[usize], reads: &[(usize, EventIndex)]) -> u32 {
        let own = || reads.iter().map(|&(thread, event)| thread as u32 * 100 + event.0).min();
        let herd = self.thin_air.as_ref().and_then(|names| names.name(self, paths, reads));
        herd.or_else(own).unwrap_or(0)
    }
}
