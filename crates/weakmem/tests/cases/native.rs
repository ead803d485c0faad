//! The oracle of the vm: each program in `native/` prints under it what it prints when it is
//! compiled and run.

use crate::support;
use graph::{Kind, Problem};
use libtest_mimic::{Failed, Trial};
use std::path::Path;
use std::process::Command;
use weakmem::{Model, Monitor, Report, Request, Settings, Verdict};

const ENDING: &str = "fail_at_exit.inc.c";

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for path in crate::programs(&support::tests().join("native")) {
        let mut compilers =
            if is_rust(&path) { vec!["rustc".into()] } else { support::compilers() };
        // C++ is slow to compile, so it gets only the oldest and the newest.
        if path.extension().is_some_and(|ending| ending == "cpp") && compilers.len() > 2 {
            compilers.drain(1..compilers.len() - 1);
        }
        for compiler in compilers {
            let (name, path) = (format!("{} {compiler}", crate::name(&path)), path.clone());
            trials.push(Trial::test(name, move || {
                let (native, ours) = (natively(&path, &compiler)?, under_the_vm(&path, &compiler)?);
                if !native.is_empty() && native == ours {
                    return Ok(());
                }
                Err(format!("natively:\n{native}\nunder the vm:\n{ours}").into())
            }));
        }
    }
    trials
}

fn is_rust(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "rs")
}

fn natively(path: &Path, compiler: &str) -> Result<String, Failed> {
    let folder = tempfile::tempdir()?;
    let binary = folder.path().join("program");
    let flags: &[&str] = match path.extension().and_then(|ending| ending.to_str()) {
        Some("rs") => &["--edition", "2021"],
        Some("cpp") => &["-std=c++20", "-w", "-lstdc++", "-lm"],
        _ => &["-w", "-lm"],
    };
    let built = Command::new(compiler).arg(path).args(flags).arg("-o").arg(&binary).output()?;
    if !built.status.success() {
        return Err(String::from_utf8_lossy(&built.stderr).into());
    }
    Ok(String::from_utf8(Command::new(binary).output()?.stdout)?)
}

fn under_the_vm(path: &Path, compiler: &str) -> Result<String, Failed> {
    let files = vec![path.to_owned(), path.with_file_name(ENDING)];
    let compiler = (!is_rust(path)).then(|| compiler.into());
    let request = Request { files, flags: Vec::new(), compiler };
    let program = weakmem::load(&request)?.program;
    let outcome = weakmem::check(&program, &Settings::new(Model::Rc11), &Monitor::default())?;
    if let Verdict::Violation(witness) = &outcome.verdict
        && let Problem::Fault { origin, .. } = witness.problem
        && program.locate(origin.site).is_some_and(|location| location.file.ends_with(ENDING))
    {
        let output = witness.execution.events.iter().flat_map(|event| match &event.kind {
            Kind::Output(bytes) => bytes.as_slice(),
            _ => &[],
        });
        return Ok(String::from_utf8(output.copied().collect())?);
    }
    Err(Report::new(&outcome, Model::Rc11, Some(&*program))?.text(false).into())
}
