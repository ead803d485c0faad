//! The table of parts, and how each is tried. A compiler is tried on a program, as `check` uses it.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};
use weakmem::{Diagnostic, Model, Monitor, Report, Request, Settings, Verdict};

/// What was found, or else what is wrong.
pub type Finding = Result<String, String>;

/// The programs that the user has named.
pub struct Tools {
    pub clang: Option<OsString>,
}

pub struct Part {
    pub name: &'static str,
    /// Whether it is required when no part is named.
    pub is_basic: bool,
    pub needed_for: &'static str,
    pub remedy: &'static str,
    pub probe: fn(&Tools) -> Finding,
}

pub const PARTS: &[Part] = &[
    Part {
        name: "clang",
        is_basic: true,
        needed_for: "programs in C and C++",
        remedy: "`apt install clang`, version 14 or later; or name one with --clang",
        probe: clang,
    },
    Part {
        name: "c",
        is_basic: true,
        needed_for: "the headers of programs in C",
        remedy: "`apt install clang libc6-dev`",
        probe: |tools| check("doctor.c", include_str!("programs/doctor.c"), tools),
    },
    Part {
        name: "c++",
        is_basic: true,
        needed_for: "the headers of programs in C++",
        remedy: "`apt install clang g++`, which brings the headers of libstdc++",
        probe: |tools| check("doctor.cpp", include_str!("programs/doctor.cpp"), tools),
    },
    Part {
        name: "rust",
        is_basic: true,
        needed_for: "programs in Rust",
        remedy: "`rustup toolchain install stable`; or name a compiler in RUSTC",
        probe: |tools| {
            let version = version(&named_by("RUSTC", "rustc"), &["--version"])?;
            Ok(format!(
                "{version}; {}",
                check("doctor.rs", include_str!("programs/doctor.rs"), tools)?
            ))
        },
    },
    Part {
        name: "cargo",
        is_basic: true,
        needed_for: "building the tests of a package",
        remedy: "`rustup toolchain install stable`; or name one in CARGO",
        probe: |_| version(&named_by("CARGO", "cargo"), &["--version"]),
    },
    Part {
        name: "cargo-weakmem",
        is_basic: true,
        needed_for: "`cargo weakmem test`",
        remedy: "it is installed beside weakmem: put that folder on PATH, or install both again",
        probe: subcommand,
    },
    Part {
        name: "cc",
        is_basic: false,
        needed_for: "`weakmem run` on a CPU, and `weakmem protocol`",
        remedy: "`apt install gcc libc6-dev`; both commands also take --cc",
        probe: |_| {
            let version = version("cc".as_ref(), &["--version"])?;
            harness::cpu::Host::new(Some("cc".as_ref()), &|| false).map_err(|it| it.message)?;
            Ok(format!("{version}; the harness was compiled"))
        },
    },
    Part {
        name: "yosys",
        is_basic: false,
        needed_for: "`weakmem rtl` on Verilog",
        remedy: "`apt install yosys`; the command also takes --yosys",
        probe: |_| version("yosys".as_ref(), &["-V"]),
    },
    Part {
        name: "rumur",
        is_basic: false,
        needed_for: "`weakmem protocol`",
        remedy: "`apt install rumur`; the command also takes --rumur",
        probe: |_| version("rumur".as_ref(), &["--version"]),
    },
    Part {
        name: "gpu",
        is_basic: false,
        needed_for: "`weakmem run` on a GPU",
        remedy: "an NVIDIA GPU of compute capability 7.0 or later, and its driver",
        probe: |_| harness::gpu::Gpu::find().map(|it| it.name().into()).map_err(|it| it.message),
    },
    Part {
        name: "slurm",
        is_basic: false,
        needed_for: "`--cluster slurm`",
        remedy: "run on a login node of the cluster; `apt install slurm-client` has the commands",
        probe: slurm,
    },
];

const OLDEST_CLANG: u32 = 14;

/// The most lines of a program's complaint that are shown.
const MOST_LINES: usize = 6;

fn clang(tools: &Tools) -> Finding {
    let program = tools.clang.clone().or_else(|| llvm::default_clang().map(Into::into));
    let program = program.ok_or("there is no `clang` on PATH")?;
    let line = version(&program, &["--version"])?;
    let number = line.split_once("clang version ").and_then(|(_, rest)| rest.split('.').next());
    match number.and_then(|it| it.parse::<u32>().ok()) {
        Some(OLDEST_CLANG..) => Ok(format!("{line}, at {}", program.display())),
        Some(_) => Err(format!("`{}` is too old: {line}", program.display())),
        None => Err(format!("`{}` is not clang: {line}", program.display())),
    }
}

/// Compiles a correct program, and explores it.
fn check(name: &str, text: &str, tools: &Tools) -> Finding {
    let unwritable = |error| format!("cannot write to the temporary folder (TMPDIR): {error}");
    let folder = tempfile::Builder::new().prefix("weakmem-").tempdir().map_err(unwritable)?;
    let file = folder.path().join(name);
    fs::write(&file, text).map_err(unwritable)?;
    let request =
        Request { files: vec![file], compiler: tools.clang.clone(), ..Request::default() };
    let objection = || -> Result<Option<String>, Diagnostic> {
        let program = weakmem::load(&request)?.program;
        let outcome = weakmem::check(&program, &Settings::new(Model::Rc11), &Monitor::default())?;
        let report = Report::new(&outcome, Model::Rc11, Some(&*program))?;
        Ok((!matches!(outcome.verdict, Verdict::Ok)).then(|| report.text(false)))
    };
    match objection().unwrap_or_else(|refusal| Some(refusal.message)) {
        None => Ok("a program with two threads was checked".into()),
        Some(cause) => Err(shortened(&cause.replace(&format!("{}/", folder.path().display()), ""))),
    }
}

/// Through cargo, which also looks in folders that are not on `PATH`.
fn subcommand(_: &Tools) -> Finding {
    let line = version(&named_by("CARGO", "cargo"), &["weakmem", "--version"])?;
    match line.strip_prefix("cargo-weakmem ") {
        Some(env!("CARGO_PKG_VERSION")) => Ok(line),
        _ => Err(format!("cargo runs {line}, and this is {}", env!("CARGO_PKG_VERSION"))),
    }
}

/// The commands are not run: even `--version` may wait for a controller.
fn slurm(_: &Tools) -> Finding {
    let find = |name| on_path(name).ok_or_else(|| format!("there is no `{name}` on PATH"));
    let found = [find("sbatch")?, find("squeue")?, find("scancel")?];
    Ok(found.map(|it| it.display().to_string()).join(", "))
}

fn on_path(name: &str) -> Option<PathBuf> {
    let runs = |it: fs::Metadata| it.is_file() && it.permissions().mode() & 0o111 != 0;
    let mut files = Vec::from_iter(env::split_paths(&env::var_os("PATH")?)).into_iter();
    files.find_map(|folder| Some(folder.join(name)).filter(|it| it.metadata().is_ok_and(runs)))
}

fn named_by(variable: &str, default: &str) -> OsString {
    env::var_os(variable).unwrap_or_else(|| default.into())
}

/// The first line that a program prints.
fn version(program: &OsStr, arguments: &[&str]) -> Finding {
    let name = program.display();
    let output = Command::new(program).args(arguments).stdin(Stdio::null()).output();
    let output = output.map_err(|error| match error.kind() {
        ErrorKind::NotFound if Path::new(program).components().count() == 1 => {
            format!("there is no `{name}` on PATH")
        }
        _ => format!("cannot run `{name}`: {error}"),
    })?;
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let line = text.lines().map(str::trim).find(|it| !it.is_empty()).unwrap_or("it prints nothing");
    if output.status.success() {
        return Ok(line.into());
    }
    Err(format!("`{name} {}` ended with {}: {line}", arguments.join(" "), output.status))
}

fn shortened(text: &str) -> String {
    Vec::from_iter(text.lines().filter(|it| !it.is_empty()).take(MOST_LINES)).join("\n")
}
