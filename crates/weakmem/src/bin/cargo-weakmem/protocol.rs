//! What the command and a checker say to each other.
//!
//! A checker gets the command's own arguments, and its [`Assignment`] in the environment. It lists
//! the tests, and then answers each line of its input, the number of a test, with a report.

use report::picture::Picture;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::env;
use std::path::PathBuf;
use std::process::Command;

const MODULE: &str = "WEAKMEM_CHECKER_MODULE";
const ROOT: &str = "WEAKMEM_CHECKER_ROOT";
const COLOUR: &str = "WEAKMEM_CHECKER_COLOUR";

/// The test target that a checker loads.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub module: PathBuf,
    pub root: PathBuf,
    /// Whether the reports are to have colour.
    pub colour: bool,
}

impl Assignment {
    pub fn of_this_process() -> Option<Self> {
        let (module, root) = (env::var_os(MODULE)?.into(), env::var_os(ROOT)?.into());
        Some(Self { module, root, colour: env::var(COLOUR).ok()?.parse().ok()? })
    }

    pub fn give_to(&self, command: &mut Command) {
        command
            .env(MODULE, &self.module)
            .env(ROOT, &self.root)
            .env(COLOUR, self.colour.to_string());
    }
}

/// One JSON object on a checker's standard output.
#[derive(Debug, Deserialize, Serialize)]
#[serde(untagged)]
pub enum Reply {
    Checked {
        report: Value,
        text: String,
        /// Empty unless there are reports to write.
        pictures: Vec<Picture>,
        /// The checker is unfit for another test: a search still runs, or memory is used up.
        spent: bool,
    },
    /// Its last words, as `console::refuse` writes them.
    Refused { message: String },
    /// `None` if the target has a `main` of its own.
    Listed { tests: Option<Vec<Listed>> },
}

/// The fields of a [`weakmem::Test`].
pub type Listed = (String, Option<String>, bool, Option<String>);
