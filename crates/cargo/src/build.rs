//! The runs of cargo. Its own messages go straight to standard error.

use crate::stand_in::{LOOM, TEST};
use crate::wrapper;
use cargo_metadata::{Artifact, Message, Metadata, MetadataCommand};
use source::Diagnostic;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, io};

/// What to build.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// A program that begins with [`wrap_rustc`](crate::wrap_rustc).
    pub wrapper: PathBuf,
    /// Options that every command of cargo takes, such as `--manifest-path` and `--offline`.
    pub common: Vec<OsString>,
    /// Options of `cargo test` that choose packages, targets, features and the profile.
    pub selection: Vec<OsString>,
    /// The triple. Without it, the host's.
    pub target: Option<String>,
    /// In place of the workspace's target folder.
    pub target_dir: Option<PathBuf>,
    /// The names to set as `cfg` in every crate that does not run at build time.
    pub cfgs: Vec<&'static str>,
}

/// A test target.
#[derive(Clone, Debug)]
pub struct Target {
    /// The name of its package.
    pub package: String,
    /// Its own name.
    pub name: String,
    /// As cargo announces it: `unittests src/lib.rs`, or `tests/queue.rs`.
    pub title: String,
    /// Its root source file.
    pub root: PathBuf,
    /// Its IR, with that of its dependencies and of `std`. A procedural macro has none.
    pub module: Option<PathBuf>,
}

/// What was built.
#[derive(Clone, Debug)]
pub struct Built {
    /// In the order in which cargo would run them.
    pub targets: Vec<Target>,
    /// Whether one of them is a library that may have doc tests.
    pub has_doc_tests: bool,
    /// The folders of the packages that were built from a path, in the workspace or outside it.
    pub folders: BTreeSet<PathBuf>,
}

/// Builds the test targets, or finds them fresh.
pub fn build(request: &Request) -> Result<Built, Diagnostic> {
    let metadata = metadata(request)?;
    let triple = request.target.clone().map_or_else(host, Ok)?;
    let base = request.target_dir.as_deref().unwrap_or(metadata.target_directory.as_std_path());
    let unwritable =
        |error| Diagnostic::new(format!("cannot write to {}: {error}", base.display()));
    let folder =
        std::path::absolute(base).map_err(unwritable)?.join("weakmem").join(recipe(request));
    let sources = folder.join("stand-ins");
    [TEST, LOOM].iter().try_for_each(|it| it.unpack(&sources)).map_err(unwritable)?;
    // With a target named, cargo tells the crates that run at build time from the others.
    let messages = output(
        cargo()
            .args(["test", "--no-run", "--message-format=json-render-diagnostics"])
            .args(&request.common)
            .args(&request.selection)
            .args(["--target", &triple, "--target-dir"])
            .arg(&folder)
            .env("CARGO_BUILD_BUILD_DIR", &folder)
            .env("CARGO_INCREMENTAL", "0")
            .env("RUSTC_WRAPPER", &request.wrapper)
            .env(wrapper::SOURCES, &sources)
            .env(wrapper::CFGS, request.cfgs.join(" ")),
        |messages| failure(request, messages),
    )?;
    let mut tests = Vec::from_iter(Message::parse_stream(messages.as_bytes()).filter_map(artifact));
    let local = tests.iter().filter(|it| it.package_id.repr.contains("path+file:"));
    let folders = local.filter_map(|it| Some(it.manifest_path.parent()?.into())).collect();
    tests.retain(|it| it.profile.test && it.executable.is_some());
    tests.sort_by_cached_key(|it| (it.package_id.clone(), rank(it), it.target.name.clone()));
    let has_doc_tests = tests.iter().any(|it| it.target.doctest);
    Ok(Built {
        targets: tests.iter().map(|it| target(it, &metadata)).collect(),
        has_doc_tests,
        folders,
    })
}

/// Cargo writes no messages if it refuses the options, and then no `cfg` is to blame.
fn failure(request: &Request, messages: &str) -> &'static str {
    if request.cfgs.contains(&"miri") && !messages.is_empty() {
        "cargo could not build the tests; if the error is in code for `cfg(miri)`, pass \
         --no-cfg-miri"
    } else {
        "cargo could not build the tests"
    }
}

/// Stands for all that the wrapper does. Cargo cannot see that, so each recipe has its own folder.
fn recipe(request: &Request) -> String {
    let mut hasher = DefaultHasher::new();
    let code = [include_str!("wrapper.rs"), include_str!("invocation.rs")];
    (env!("CARGO_PKG_VERSION"), code, [TEST, LOOM], &request.cfgs).hash(&mut hasher);
    format!("{:08x}", hasher.finish() as u32)
}

fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// What the command prints. If it fails, `failure` makes the message from that.
fn output(
    command: &mut Command,
    failure: impl Fn(&str) -> &'static str,
) -> Result<String, Diagnostic> {
    let output = command.stdin(Stdio::null()).stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| Diagnostic::new(format!("cannot run cargo: {error}")))?;
    let text = String::from_utf8_lossy(&output.stdout);
    if output.status.success() { Ok(text.into()) } else { Err(Diagnostic::new(failure(&text))) }
}

fn metadata(request: &Request) -> Result<Metadata, Diagnostic> {
    let mut command = cargo();
    command.args(["metadata", "--no-deps", "--format-version=1"]).args(&request.common);
    MetadataCommand::parse(output(&mut command, |_| "cargo could not read the package")?)
        .map_err(|error| Diagnostic::new(format!("cannot read what cargo wrote: {error}")))
}

fn host() -> Result<String, Diagnostic> {
    const FAILURE: &str = "cargo does not name its host: pass --target";
    let version = output(cargo().arg("-vV"), |_| FAILURE)?;
    let host = version.lines().find_map(|line| line.strip_prefix("host: "));
    host.map(Into::into).ok_or_else(|| Diagnostic::new(FAILURE))
}

fn artifact(message: io::Result<Message>) -> Option<Artifact> {
    match message.ok()? {
        Message::CompilerArtifact(it) => Some(it),
        _ => None,
    }
}

/// The library comes first, then binaries, integration tests, benchmarks and examples.
fn rank(artifact: &Artifact) -> Option<usize> {
    let it = &artifact.target;
    [it.is_bin(), it.is_test(), it.is_bench(), it.is_example()].iter().position(|is| *is)
}

fn target(artifact: &Artifact, metadata: &Metadata) -> Target {
    let Artifact { target, manifest_path, package_id, executable, .. } = artifact;
    let within = manifest_path.parent().and_then(|it| target.src_path.strip_prefix(it).ok());
    let kind = if target.is_test() || target.is_bench() { "" } else { "unittests " };
    let package = metadata.packages.iter().find(|package| package.id == *package_id);
    let module = executable.as_ref().filter(|_| !target.is_proc_macro());
    Target {
        package: package.map_or_else(|| package_id.to_string(), |it| it.name.to_string()),
        name: target.name.clone(),
        title: format!("{kind}{}", within.unwrap_or(&target.src_path)),
        root: nearby(target.src_path.as_std_path()),
        module: module.map(|path| nearby(path.as_std_path())),
    }
}

/// A path from the current folder, if it lies there.
fn nearby(path: &Path) -> PathBuf {
    path.strip_prefix(env::current_dir().unwrap_or_default()).unwrap_or(path).into()
}
