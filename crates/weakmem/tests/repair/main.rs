//! `weakmem repair` on C, C++ and Rust. Its tests on RMM are with those of `prove`.

mod corpus;
mod files;
mod languages;
mod opaque;
mod oracle;
mod places;
mod random;
mod relax;
#[allow(dead_code)]
#[path = "../support/mod.rs"]
mod support;
mod verdicts;
mod weaken;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use support::{Run, root, tests, weakmem};

/// A folder with copies of some files.
struct Bench(tempfile::TempDir);

impl Bench {
    fn with(name: &str, text: impl AsRef<[u8]>) -> Bench {
        let bench = Bench(tempfile::tempdir().unwrap());
        bench.write(name, text);
        bench
    }

    /// With `a.c`, in which `left` runs beside a reader that needs `datum` published by `flag`.
    fn publishing(head: &str, left: &str) -> Bench {
        let bench = Bench::programs(&[]);
        let text = format!(
            "#include <stdatomic.h>\n#include \"include/pair.h\"\natomic_int flag; int datum, yes = 1;\n\
             {head}\nstatic void left(void) {{\n    datum = 1;\n{left}\n}}\n\
             static void right(void) {{\n    \
             if (atomic_load_explicit(&flag, memory_order_acquire)) assert(datum);\n}}\n\
             int main(void) {{ run_both(); }}\n"
        );
        bench.write("a.c", text);
        bench
    }

    fn example(name: &str) -> Bench {
        Bench::with(name, example(name))
    }

    /// With these of `programs/`, and its headers.
    fn programs(names: &[&str]) -> Bench {
        let bench = Bench(tempfile::tempdir().unwrap());
        for name in names.iter().chain(&["include/pair.h", "include/flags.h"]) {
            bench.write(name, std::fs::read(tests().join("repair/programs").join(name)).unwrap());
        }
        bench
    }

    fn folder(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        let path = self.folder().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.folder().join(name)).unwrap()
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    fn command(&self, command: &str, words: &str) -> Command {
        let mut command = weakmem(command, self.folder());
        command.arg("-j1").args(words.split_whitespace());
        command
    }

    fn repair(&self, words: &str) -> Run {
        Run::of(&mut self.command("repair", words))
    }

    fn passes(&self, words: &str) -> bool {
        let run = Run::of(&mut self.command("check", words));
        assert!(matches!(run.status, Some(0 | 1)), "{run:?}");
        run.status == Some(0)
    }

    /// Gives all that a repair has printed to `git apply`.
    fn apply(&self, output: &Output) {
        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        assert!(output.status.success(), "{stdout}{stderr}");
        let mut git = Command::new("git");
        git.args(["apply", "--whitespace=nowarn"]).current_dir(self.folder());
        git.env("GIT_CEILING_DIRECTORIES", self.folder().parent().unwrap());
        let mut git = git.stdin(Stdio::piped()).spawn().expect("git is installed");
        git.stdin.take().unwrap().write_all(&output.stdout).unwrap();
        assert!(git.wait().unwrap().success(), "{stdout}");
    }

    /// `weakmem repair WORDS | git apply`, which gives the lines that the diff adds and removes.
    fn mend(&self, words: &str) -> String {
        let output = self.command("repair", words).output().unwrap();
        self.apply(&output);
        let text = String::from_utf8_lossy(&output.stdout);
        let lines = text.lines().filter(|it| it.starts_with(['+', '-']) && !it.starts_with("---"));
        Vec::from_iter(lines).join("\n")
    }
}

fn example(name: &str) -> String {
    std::fs::read_to_string(root().join("examples").join(name)).unwrap()
}

#[test]
fn lines_that_end_in_a_return_alone_are_refused_by_name() {
    let text = example("message_passing.c").replace('\n', "\r");
    let run = Bench::with("a.c", text).repair("a.c");
    assert!(run.status == Some(2) && run.stderr.contains("CR alone"), "{run:?}");
}
