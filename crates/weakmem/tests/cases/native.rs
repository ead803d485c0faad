//! The oracle of the vm: each program in `native/` prints under it what it prints when it is
//! compiled and run.

use crate::support;
use graph::{Kind, Problem};
use libtest_mimic::{Failed, Trial};
use std::path::Path;
use std::process::Command;
use weakmem::{Model, Monitor, Report, Request, Settings, Verdict};

const ENDING: &str = "fail_at_exit.inc.c";
const AARCH64: &str = "--target=aarch64-unknown-linux-gnu";

/// What only x86-64 has, or what depends on the format of `long double`.
const ONLY_NATIVE: &[&str] = &[NEEDS_AVX2, "long_double.c", "inline_assembly.c"];
const NEEDS_AVX2: &str = "processor_intrinsics.c";

fn has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

pub fn trials() -> Vec<Trial> {
    let (mut trials, installed) = (Vec::new(), support::compilers());
    for (index, path) in crate::programs(&support::tests().join("native")).into_iter().enumerate() {
        let compilers = match path.extension().and_then(|ending| ending.to_str()) {
            Some("rs") => vec!["rustc".into()],
            // C++ is slow to compile, so the programs take turns with the compilers.
            Some("cpp") => vec![installed[index % installed.len()].clone()],
            _ => installed.clone(),
        };
        if path.ends_with(NEEDS_AVX2) && !has_avx2() {
            continue;
        }
        let name = crate::name(&path);
        for compiler in &compilers {
            trials.push(trial(format!("{name} {compiler}"), &path, compiler, None));
        }
        // It needs that target's headers, or its `std`.
        if !ONLY_NATIVE.iter().any(|only| path.ends_with(only)) {
            let crossed = trial(format!("{name} aarch64"), &path, &compilers[0], Some(AARCH64));
            trials.push(crossed.with_ignored_flag(true));
        }
    }
    trials
}

fn trial(name: String, path: &Path, compiler: &str, target: Option<&'static str>) -> Trial {
    let (path, compiler) = (path.to_owned(), compiler.to_owned());
    Trial::test(name, move || {
        let (native, ours) = (natively(&path, &compiler)?, under_the_vm(&path, &compiler, target)?);
        if !native.is_empty() && native == ours {
            return Ok(());
        }
        Err(format!("natively:\n{native}\nunder the vm:\n{ours}").into())
    })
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

fn under_the_vm(path: &Path, compiler: &str, target: Option<&str>) -> Result<String, Failed> {
    let files = vec![path.to_owned(), path.with_file_name(ENDING)];
    let compiler = (!is_rust(path)).then(|| compiler.into());
    let request = Request {
        files,
        flags: Vec::from_iter(target.map(Into::into)),
        compiler,
        ..Request::default()
    };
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
