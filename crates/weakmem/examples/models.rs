//! Checks each file under four models, and prints a table of the verdicts.
//!
//! ```text
//! cargo run --example models -- examples/store_buffering.c examples/spin_lock.c
//! ```

use std::path::Path;
use weakmem::{Diagnostic, Model, Monitor, Report, Request, Settings, Verdict};

const MODELS: [Model; 4] = [Model::Sc, Model::Tso, Model::Rc11, Model::Ra];

/// The program is compiled once, and searched under each model.
fn verdicts(file: &Path) -> Result<Vec<&'static str>, Diagnostic> {
    let program =
        weakmem::load(&Request { files: vec![file.into()], ..Request::default() })?.program;
    let verdict = |model| {
        let outcome = weakmem::check(&program, &Settings::new(model), &Monitor::default())?;
        // This fails, with the line, if the search has reached something that is not supported.
        Report::new(&outcome, model, Some(&*program))?;
        Ok(match outcome.verdict {
            Verdict::Ok => "ok",
            Verdict::Violation(witness) => witness.kind.name(),
            _ => "inconclusive",
        })
    };
    MODELS.into_iter().map(verdict).collect()
}

fn main() {
    let row = |cells: &[&str]| String::from_iter(cells.iter().map(|cell| format!("{cell:20}")));
    println!("{}file", row(&MODELS.map(Model::name)));
    for file in std::env::args_os().skip(1) {
        match weakmem::with_large_stack(|| verdicts(file.as_ref())) {
            Ok(verdicts) => println!("{}{}", row(&verdicts), file.display()),
            Err(refusal) => {
                eprintln!("error: {refusal}");
                std::process::exit(2);
            }
        }
    }
}

#[test]
fn store_buffering_fails_under_all_models_but_sc() {
    let found = verdicts("../../examples/store_buffering.c".as_ref()).unwrap();
    assert_eq!(found, ["ok", "assertion", "assertion", "assertion"]);
}
