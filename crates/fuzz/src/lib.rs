//! A target for a fuzzer in front of each parser. For development only; see docs/testing.md.
//!
//! A target takes any bytes as a file, and goes on from the parser as far as the work is bounded. It
//! must neither panic nor hang. `scripts/fuzz` runs the targets under libFuzzer, and the tests on a few
//! seeded mutations. An input that shows a fault goes into `samples`, with an ending of its target's.

mod hardware;
mod mutation;
mod options;
mod programs;
mod saved;
mod simulation;

// The parsers of the command line's own files name these two.
#[path = "../../weakmem/src/bin/weakmem/inputs.rs"]
#[allow(dead_code)]
mod inputs;
use weakmem::command::console;

pub use mutation::mutated;

use source::{Diagnostic, FileKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// One parser, or a few that belong together.
pub struct Target {
    /// How `scripts/fuzz` names it.
    pub name: &'static str,
    /// Those of the files that it starts from.
    pub endings: &'static [&'static str],
    /// The sources under `crates` whose strings make its dictionary.
    pub sources: &'static [&'static str],
    read: fn(&[u8]) -> Read,
}

type Read = Result<(), Diagnostic>;

const fn target(
    name: &'static str,
    read: fn(&[u8]) -> Read,
    endings: &'static [&'static str],
    sources: &'static [&'static str],
) -> Target {
    Target { name, endings, sources, read }
}

/// All of them.
#[rustfmt::skip]
pub const TARGETS: [Target; 17] = [
    target("ir", programs::ir, &["ll"], &["llvm/src/parse", "llvm/src/lower", "llvm/src/debug"]),
    target("inline", programs::inline, &["inline"], &["llvm/src/lower/assembly"]),
    target("code", programs::code, &["c", "cpp", "rs"], &["repair/src/text"]),
    target("rmm", programs::rmm, &["rmm"], &["rmm/src"]),
    target("assembly", simulation::assembly, &["litmus"], &["litmus/src"]),
    target("c-and-gpu", simulation::c_and_gpu, &["litmus"], &["litmus/src/c", "litmus/src/gpu", "litmus/src/format"]),
    target("cat", simulation::cat, &["cat", "bell"], &["cat/src", "model/src/compile"]),
    target("macros", simulation::macros, &["def"], &["litmus/src/c"]),
    target("lists", options::lists, &["cfg", "list", "log"], &["weakmem/src/bin/weakmem/litmus", "harness/src/cpu/log.rs"]),
    target("mapping", simulation::mapping, &["map"], &["compare/src/mapping", "compare/src/language"]),
    target("uspec", hardware::uspec, &["uarch", "test"], &["uspec/src"]),
    target("btor2", hardware::btor2, &["btor2"], &["btor/src"]),
    target("design", hardware::design, &["toml"], &["rtl/src/design"]),
    target("trace", hardware::trace, &["axe"], &["monitor/src/trace"]),
    target("murphi", hardware::murphi, &["m"], &["protocol/src/murphi"]),
    target("certificate", saved::certificate, &["json"], &["certificate/src"]),
    target("saved", saved::saved, &["witness", "checkpoint", "unit", "plan"], &["report/src/saved"]),
];

impl Target {
    /// Reads the bytes, and puts any refusal into words. Says whether they were accepted.
    pub fn run(&self, bytes: &[u8]) -> bool {
        show((self.read)(bytes))
    }
}

fn show(read: Read) -> bool {
    read.map_err(|it| drop((report::refusal_text(&it), report::refusal_json(&it)))).is_ok()
}

/// For several readers of the same bytes: all refusals are shown, and one reader is enough.
fn either(all: impl IntoIterator<Item = Read>) -> Read {
    let accepted = all.into_iter().filter(|it| show(it.clone())).count();
    if accepted > 0 { Ok(()) } else { skip() }
}

fn skip() -> Read {
    Err(Diagnostic::new("this is not for the target"))
}

fn text(kind: FileKind, bytes: &[u8]) -> Result<String, Diagnostic> {
    kind.text("input", bytes.to_owned())
}

/// Whether a text may name a file outside the folder that it is read in.
fn may_leave(text: &str) -> bool {
    text.contains("..") || text.contains("\"/") || text.contains("\\/")
}

/// Writes a file into a folder of this thread's, for the readers that take a path.
fn file(name: &str, bytes: &[u8]) -> PathBuf {
    thread_local! {
        static FOLDER: tempfile::TempDir = tempfile::tempdir().expect("TMPDIR can be written");
    }
    let path = FOLDER.with(|it| it.path().join(name));
    std::fs::create_dir_all(path.parent().unwrap_or(Path::new(""))).expect("the folder is ours");
    std::fs::write(&path, bytes).expect("the folder is ours");
    path
}

/// Runs a search, and stops it if it takes more than a moment.
fn briefly<T>(search: impl FnOnce(&AtomicBool) -> T) -> T {
    let (stop, (done, waiting)) = (&AtomicBool::new(false), std::sync::mpsc::channel::<()>());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            _ = waiting.recv_timeout(Duration::from_millis(10));
            stop.store(true, Relaxed);
        });
        let _done = done;
        search(stop)
    })
}
