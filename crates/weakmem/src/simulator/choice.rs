//! Which model a test gets.

use super::dialect::{Dialect, KERNEL};
use super::{Setup, find};
use litmus::{Architecture, Test};
use model::BuiltIn;
use std::path::Path;
use std::str::FromStr;

/// A model, as the user names it.
#[derive(Clone, Debug)]
pub enum ModelName {
    /// One that is part of the program.
    BuiltIn(&'static BuiltIn),
    /// A file, which is looked for as an `include` is.
    File(String),
}

impl FromStr for ModelName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match BuiltIn::named(&name.to_ascii_lowercase()) {
            Some(model) => Ok(Self::BuiltIn(model)),
            None if name.ends_with(".cat")
                || name.ends_with(".mdl")
                || Path::new(name).is_file() =>
            {
                Ok(Self::File(name.to_owned()))
            }
            None => {
                let known = Vec::from_iter(BuiltIn::ALL.iter().map(|model| model.name)).join(", ");
                Err(format!("expected a .cat file, or one of {known}"))
            }
        }
    }
}

/// herd7's default file for an architecture, and the built-in model.
fn defaults(architecture: Architecture) -> (Option<&'static str>, &'static str) {
    match architecture {
        Architecture::X86 => (Some("x86tso.cat"), "tso"),
        Architecture::X86_64 => (Some("x86tso-mixed.cat"), "tso"),
        Architecture::AArch64 => (Some("aarch64.cat"), "armv8"),
        Architecture::Arm => (Some("arm.cat"), "armv7"),
        Architecture::Power => (Some("ppc.cat"), "power"),
        Architecture::RiscV => (Some("riscv.cat"), "riscv"),
        Architecture::C => (Some("c11_partialSC.cat"), "rc11"),
        Architecture::Lisa => (None, "sc"),
        Architecture::Ptx => (None, "ptx"),
        Architecture::OpenCl => (None, "opencl"),
    }
}

/// The first words of titles that tie a model to an architecture. Other words are just names.
const TITLES: &[(&str, Option<Architecture>)] = &[
    ("X86", Some(Architecture::X86)),
    ("X86_64", Some(Architecture::X86_64)),
    ("AArch64", Some(Architecture::AArch64)),
    ("ARM", Some(Architecture::Arm)),
    ("PPC", Some(Architecture::Power)),
    ("RISCV RISC-V", Some(Architecture::RiscV)),
    ("C", Some(Architecture::C)),
    ("LISA Bell", Some(Architecture::Lisa)),
    ("MIPS BPF CPP C++ JAVA Java ASL", None),
];

/// The user's model, else herd7's default if a folder has it, else the built-in one.
pub fn choose(setup: &Setup, test: &Test) -> Result<ModelName, String> {
    if let Some(model) = &setup.model {
        return Ok(model.clone());
    }
    let (file, built_in) = defaults(test.architecture);
    match file {
        // herd7's default for C knows nothing of the kernel's primitives.
        _ if Dialect::of(test).is_kernel() => Ok(ModelName::BuiltIn(*KERNEL)),
        Some(file) if find(&setup.folders, file).is_some() => Ok(ModelName::File(file.to_owned())),
        _ => built_in.parse(),
    }
}

/// Whether the first word of a model's title names another architecture.
pub fn is_foreign(word: &str, architecture: Architecture) -> bool {
    // herd7 runs no GPU tests, so it has no word for them.
    let is_gpu = matches!(architecture, Architecture::Ptx | Architecture::OpenCl);
    let row = TITLES.iter().find(|(words, _)| words.split(' ').any(|other| other == word));
    !is_gpu && row.is_some_and(|&(_, named)| named != Some(architecture))
}
