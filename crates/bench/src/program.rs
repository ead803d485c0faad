//! The programs in C whose size is their macro `N`.

use crate::run::{finish, number_after};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;

/// A benchmark at one size.
#[derive(Clone)]
pub struct Program {
    pub name: String,
    /// The macro `N`.
    pub size: u32,
    pub path: PathBuf,
}

impl Program {
    /// The program at the size that its own text gives.
    pub fn read(path: PathBuf) -> Result<Self> {
        let size = number_after(&std::fs::read_to_string(&path)?, "#define N ")
            .with_context(|| format!("{} does not define N", path.display()))?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, size: size.try_into()?, path })
    }

    /// Those in a folder whose names contain one of the filters, in order.
    pub fn all(folder: &Path, filters: &[String]) -> Result<Vec<Self>> {
        let entries =
            folder.read_dir().with_context(|| format!("cannot list {}", folder.display()));
        let mut programs = Vec::new();
        for entry in entries? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "c") {
                programs.push(Self::read(path)?);
            }
        }
        programs.retain(|program| crate::is_wanted(&program.name, filters));
        ensure!(!programs.is_empty(), "no program's name contains {}", filters.join(" or "));
        programs.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(programs)
    }

    pub fn grown(&self, steps: i32) -> Self {
        Self { size: self.size.saturating_add_signed(steps).max(1), ..self.clone() }
    }

    /// The program as LLVM IR in a folder, so that a run's costs are the checker's alone.
    pub fn compiled(&self, folder: &Path) -> Result<Self> {
        let path = folder.join(&self.name).with_extension("ll");
        let mut clang = Command::new("clang");
        clang.args(["-S", "-emit-llvm", "-g", "-O0", &self.define(), "-o"]);
        finish(clang.args([&path, &self.path]))?;
        Ok(Self { path, ..self.clone() })
    }

    pub fn define(&self) -> String {
        format!("-DN={}", self.size)
    }
}
