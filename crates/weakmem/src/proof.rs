//! Safety under TSO for every size of buffer and every number of threads, and the writes to lock for it.
//!
//! ```
//! use weakmem::proof::{self, Model, Rmm, Settings, Verdict};
//!
//! let mut program = Rmm::load("../../examples/flags.rmm".as_ref())?;
//! let outcome = proof::prove(&mut program, &Settings::new(Model::Tso), &Default::default())?;
//! assert!(!matches!(outcome.verdict, Verdict::Safe(_)));
//! # Ok::<(), weakmem::Diagnostic>(())
//! ```

pub use certificate::Certificate;
pub use finite::{Model, Program, Witness};
pub use fragment::Program as C;
pub use repair::{End, Repairs};
pub use rmm::Program as Rmm;
pub use unbounded::{Direction, Outcome, Reductions, Settings, Verdict};

use crate::{Diagnostic, FileKind, Monitor, internal_error};
use certificate::Proof;
use std::path::Path;
use unbounded::Error;

fn diagnostic(error: Error) -> Diagnostic {
    match error {
        Error::Refused(diagnostic) => diagnostic,
        Error::Unconfirmed(why) => {
            internal_error(&format!("an answer has failed its check: {why}"))
        }
    }
}

/// Decides whether a program can reach a forbidden state.
///
/// # Errors
/// The program is not supported, or the answer has failed its check.
pub fn prove(
    program: &mut dyn Program,
    settings: &Settings,
    monitor: &Monitor,
) -> Result<Outcome, Diagnostic> {
    unbounded::prove(program, settings, monitor).map_err(diagnostic)
}

/// Finds all minimal sets of writes that make a program safe once they are locked.
///
/// # Errors
/// As for [`prove`].
pub fn repair(
    program: &mut Rmm,
    settings: &Settings,
    monitor: &Monitor,
) -> Result<Repairs, Diagnostic> {
    repair::repair(program, settings, monitor).map_err(diagnostic)
}

/// Confirms that a saved certificate proves a program safe under a model.
///
/// # Errors
/// It cannot be read, or does not hold.
pub fn check_certificate(
    program: &mut dyn Program,
    model: Model,
    path: &Path,
) -> Result<Outcome, Diagnostic> {
    let refusal = |message: String| Diagnostic::at(path.display().to_string(), 0, message);
    let certificate: Certificate = serde_json::from_str(&FileKind::Certificate.read(path)?)
        .map_err(|it| refusal(format!("it is not a certificate: {it}")))?;
    if certificate.model != model {
        return Err(refusal(format!(
            "the certificate is for --model {}",
            certificate.model.name()
        )));
    }
    let has_many = certificate::check(program, &certificate).map_err(|why| {
        refusal(format!("the certificate does not prove this program safe: {why}"))
    })?;
    let (by, count) = match &certificate.proof {
        Proof::Forward { configurations } => (Direction::Forward, configurations.len()),
        Proof::Backward { constraints, .. } => (Direction::Backward, constraints.len()),
    };
    let (verdict, bounds) = (Verdict::Safe(Some(Box::new(certificate))), program.bounds());
    Ok(Outcome {
        verdict,
        by: Some(by),
        configurations: count as u64,
        has_many,
        bounds,
        doubts: Vec::new(),
    })
}
