//! The models that are part of the program, as cat files.

use cat::{Library, Origin, Syntax, Variants};
use source::Diagnostic;

/// A model that is part of the program.
#[derive(Debug, PartialEq, Eq)]
pub struct BuiltIn {
    /// The spelling on the command line.
    pub name: &'static str,
    /// The tests that it is for.
    pub language: Language,
    /// The paper, manual or version that it follows.
    pub follows: &'static str,
    /// The model itself.
    pub cat: Embedded,
    /// The declarations of its tags, which are read before it.
    pub bell: Option<Embedded>,
    /// The macros that its tests in C call.
    pub macros: Option<Embedded>,
    /// The variants that must be on, for it and for its tests.
    pub variants: &'static [&'static str],
    /// The files of herd7 and of the kernel that it stands in for where they are not found.
    pub stands_for: &'static [&'static str],
}

/// The tests that a model is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Those of every language.
    Any,
    /// C with the functions of C11.
    C11,
    /// C with the primitives of the Linux kernel.
    Kernel,
    /// Armv7.
    Arm,
    /// Armv8.
    AArch64,
    /// Power.
    Power,
    /// RISC-V.
    RiscV,
    /// Nvidia's PTX.
    Ptx,
    /// OpenCL C.
    OpenCl,
}

impl Language {
    /// What stands before the word "tests".
    pub fn name(self) -> &'static str {
        match self {
            Self::Any => "all",
            Self::C11 => "C11",
            Self::Kernel => "kernel C",
            Self::Arm => "ARM",
            Self::AArch64 => "AArch64",
            Self::Power => "PPC",
            Self::RiscV => "RISCV",
            Self::Ptx => "PTX",
            Self::OpenCl => "OPENCL",
        }
    }
}

/// A file of a built-in model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Embedded {
    /// How messages name it.
    pub name: &'static str,
    /// Its contents.
    pub text: &'static str,
}

impl Embedded {
    /// The file as a part of a model to load.
    pub fn origin(self) -> Origin {
        Origin::Text { name: self.name, text: self.text }
    }
}

macro_rules! embed {
    ($file:literal) => {
        Embedded {
            name: concat!("<built-in>/", $file),
            text: include_str!(concat!("../models/", $file)),
        }
    };
}

const HERDING_CATS: &str = "Alglave, Maranget and Tautschnig, TOPLAS 2014";

impl BuiltIn {
    /// Every built-in model, in the order in which they are listed.
    pub const ALL: &'static [BuiltIn] = &[
        Self::new("sc", Language::Any, "Lamport, 1979", embed!("sc.cat"), &["sc.cat"]),
        Self::new(
            "tso",
            Language::Any,
            "Owens, Sarkar and Sewell, TPHOLs 2009",
            embed!("tso.cat"),
            &["tso.cat", "x86tso.cat", "x86tso-mixed.cat"],
        ),
        Self::new(
            "pso",
            Language::Any,
            "The SPARC Architecture Manual, version 8",
            embed!("pso.cat"),
            &[],
        ),
        Self::new(
            "wmo",
            Language::Any,
            "Naylor, Moore and Mujumdar, FMCAD 2016",
            embed!("wmo.cat"),
            &[],
        ),
        Self::new("ra", Language::C11, "rc11 without its axiom for seq_cst", embed!("ra.cat"), &[]),
        Self::new(
            "rc11",
            Language::C11,
            "Lahav, Vafeiadis, Kang, Hur and Dreyer, PLDI 2017",
            embed!("rc11.cat"),
            &["rc11.cat"],
        ),
        Self::new(
            "imm",
            Language::C11,
            "Podkopaev, Lahav and Vafeiadis, POPL 2019",
            embed!("imm.cat"),
            &[],
        ),
        Self::new("armv7", Language::Arm, HERDING_CATS, embed!("armv7.cat"), &["arm.cat"]),
        Self::new(
            "armv8",
            Language::AArch64,
            "The Arm Architecture Reference Manual, section B2.3",
            embed!("armv8.cat"),
            &["aarch64.cat"],
        ),
        Self::new("power", Language::Power, HERDING_CATS, embed!("power.cat"), &["ppc.cat"]),
        Self::new(
            "riscv",
            Language::RiscV,
            "The RISC-V Instruction Set Manual, 20191213",
            embed!("riscv.cat"),
            &["riscv.cat"],
        ),
        Self {
            bell: Some(embed!("lkmm.bell")),
            macros: Some(embed!("lkmm.def")),
            variants: &["lkmmv2"],
            ..Self::new(
                "lkmm",
                Language::Kernel,
                "Linux 6.15",
                embed!("lkmm.cat"),
                &["linux-kernel.cat"],
            )
        },
        Self::new(
            "ptx",
            Language::Ptx,
            "PTX 7.5; Lustig, Cooksey and Giroux, ISCA 2022",
            embed!("ptx.cat"),
            &[],
        ),
        Self::new(
            "opencl",
            Language::OpenCl,
            "Batty, Donaldson and Wickerson, POPL 2016",
            embed!("opencl.cat"),
            &[],
        ),
    ];

    const fn new(
        name: &'static str,
        language: Language,
        follows: &'static str,
        cat: Embedded,
        stands_for: &'static [&'static str],
    ) -> Self {
        Self { name, language, follows, cat, bell: None, macros: None, variants: &[], stands_for }
    }

    /// The model with this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|model| model.name == name)
    }

    /// The model that stands in for a file, such as `aarch64.cat`.
    pub fn standing_for(file: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|model| model.stands_for.contains(&file))
    }

    /// Reads the bell file and the model, with its own variants on as well as `variants`.
    /// Touches no file.
    pub fn load(&self, variants: &Variants) -> Result<Syntax, Diagnostic> {
        let mut variants = variants.clone();
        variants.extend(self.variants.iter().map(|&variant| variant.to_owned()));
        let bell = self.bell.map(Embedded::origin);
        Library::default().load(bell.as_slice(), &self.cat.origin(), &[], &variants)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_model_loads_and_names_each_of_its_axioms() {
        for model in BuiltIn::ALL {
            let syntax = model.load(&Variants::new()).unwrap();
            assert!(syntax.title.is_some(), "{}", model.name);
            for statement in &syntax.statements {
                if let cat::StatementKind::Test(_, test) = &statement.kind {
                    assert!(test.name.is_some(), "{}", syntax.location(test.span));
                }
            }
        }
    }

    #[test]
    fn no_name_or_file_leads_to_two_models() {
        for model in BuiltIn::ALL {
            assert_eq!(BuiltIn::named(model.name), Some(model));
            assert!(model.stands_for.iter().all(|file| BuiltIn::standing_for(file) == Some(model)));
        }
        assert_eq!(BuiltIn::standing_for("mine.cat"), None);
    }
}
