//! Large, deep and oddly saved input in every format, as docs/limits.md has it.

mod nesting;
mod saving;
mod sizes;
#[path = "../support/mod.rs"]
#[allow(dead_code, reason = "it is shared with other tests")]
mod support;

use std::path::PathBuf;
use std::process::Command;
use support::Run;

/// Small files that are right, by their names in a [`Folder`].
const SAMPLES: [(&str, &str); 19] = [
    ("p.ll", "crates/weakmem/tests/programs/inputs/ir_needs_no_compiler.ll"),
    ("sb.litmus", "examples/litmus/store_buffering.litmus"),
    ("kernel.litmus", "crates/fuzz/samples/kernel.litmus"),
    ("lisa.litmus", "crates/fuzz/samples/lisa.litmus"),
    ("lisa.bell", "crates/fuzz/samples/lisa.bell"),
    ("m.cat", "crates/model/models/sc.cat"),
    ("k.def", "crates/model/models/lkmm.def"),
    ("o.cfg", "crates/fuzz/samples/options.cfg"),
    ("p.rmm", "examples/flags.rmm"),
    ("proof.json", "crates/weakmem/tests/prove/saved/forward_1.json"),
    ("small.uarch", "crates/fuzz/samples/small.uarch"),
    ("t.test", "examples/uarch/tests/remap.test"),
    ("core.toml", "crates/fuzz/samples/core.toml"),
    ("core.btor2", "crates/fuzz/samples/core.btor2"),
    ("t.axe", "crates/fuzz/samples/all.axe"),
    ("p.m", "examples/protocols/buffers.m"),
    ("x.map", "crates/compare/mappings/c11-x86.map"),
    ("w.json", "crates/weakmem/tests/reports/format-1.witness"),
    ("names", "crates/fuzz/samples/names.list"),
];

/// These read their file whole, and then miss a program or a test.
const PROTOCOL: &str = "protocol p.m --model sc --rumur ./absent";
const RTL: &str = "rtl core.toml absent.litmus";

/// Each text format: its file, a command that reads it, and its limit.
const FORMATS: [(&str, &str, &str); 17] = [
    ("p.ll", "check p.ll", "4 GiB"),
    ("sb.litmus", "litmus sb.litmus", "64 MiB"),
    ("m.cat", "litmus -model m.cat sb.litmus", "16 MiB"),
    ("lisa.bell", "litmus -bell lisa.bell -model sc lisa.litmus", "16 MiB"),
    ("k.def", "litmus -macros k.def kernel.litmus", "64 MiB"),
    ("o.cfg", "litmus -conf o.cfg sb.litmus", "64 MiB"),
    ("@all", "litmus @all", "256 MiB"),
    ("names", "litmus -kinds names sb.litmus", "256 MiB"),
    ("p.rmm", "prove p.rmm", "16 MiB"),
    ("proof.json", "prove p.rmm --check-certificate proof.json", "4 GiB"),
    ("small.uarch", "uarch small.uarch t.test", "64 MiB"),
    ("t.test", "uarch small.uarch t.test", "64 MiB"),
    ("core.toml", RTL, "1 MiB"),
    ("core.btor2", RTL, "256 MiB"),
    ("p.m", PROTOCOL, "1 MiB"),
    ("x.map", "mapping x.map --from rc11 --to tso --events 1", "1 MiB"),
    ("w.json", "check --replay w.json", "4 GiB"),
];

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        for (name, origin) in SAMPLES {
            std::fs::copy(support::root().join(origin), folder.path(name)).unwrap();
        }
        folder.write("@all", "# Twice.\nsb.litmus\nsb.litmus\n");
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), text).unwrap();
    }

    /// Runs weakmem in 1 GB of address space.
    fn run(&self, words: &str) -> Run {
        let script = format!("ulimit -v 976562 && exec \"$0\" {words} --jobs 16");
        let mut command = Command::new("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_weakmem")]).current_dir(self.0.path());
        Run::of(&mut command)
    }

    #[track_caller]
    fn assert_refused(&self, words: &str, cause: &str) {
        let Run { status, stderr, .. } = self.run(words);
        assert!(status == Some(2) && stderr.contains(cause), "{words}: {status:?} {stderr:.600}");
        assert!(stderr.len() < 5000, "{words}: the message has {} bytes", stderr.len());
    }
}

/// The parts for the numbers below `count`, in a row.
fn each(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}
