//! Gets the IR of each file: by reading it, or from one run of the user's compiler.

use crate::ir::{Offset, Provenance, Text};
use crate::{Request, cpp, headers};
use source::{Diagnostic, FileKind};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, io, thread};

const RUNTIME_FOLDER: &str = "c++";

const HOW_TO_GET_CLANG: &str = "install clang 14 or later \
    (on Debian and Ubuntu: `sudo apt-get install clang`), or name one with --clang";

/// These come before the user's flags, which can therefore undo them.
const DEFAULTS: &[&str] = &[
    // Linker flags such as -lpthread are harmless.
    "-Qunused-arguments",
    // It warns of the cost of a library call, which is not made.
    "-Wno-atomic-alignment",
];

/// These come after the user's flags, and so prevail.
const REQUIRED: &[&str] = &[
    "-S",
    "-emit-llvm",
    "-g",
    // No pass may run, as the optimiser both hides and invents bugs. The level is 1 because at 0
    // clang leaves out lifetime markers, and C99 inline functions that have no external definition.
    "-O1",
    "-Xclang",
    "-disable-llvm-passes",
    "-fno-strict-aliasing",
    // Headers must see an unoptimised build, or they put their own code in place of the C library.
    "-U__OPTIMIZE__",
    "-D__NO_INLINE__",
    "-U_FORTIFY_SOURCE",
    "-fno-sanitize=all",
    // The names of clang's temporaries tell which loads may see padding.
    "-fno-discard-value-names",
    "-o",
    "-",
];

/// The text of each file's module, and what the compiler had to say.
pub fn read(request: &Request) -> Result<(Vec<Text>, String), Diagnostic> {
    if request.files.is_empty() {
        return Err(Diagnostic::new("there is no file to check"));
    }
    let kinds = request.files.iter().map(|file| classify(file)).collect::<Result<Vec<_>, _>>()?;
    let is_rust = |file: &Path| file.extension().is_some_and(|ending| ending == "rs");
    let mut sources = request.files.iter().zip(&kinds);
    let needed = sources.any(|(file, kind)| *kind == Provenance::Compiled && !is_rust(file));
    let compiler = needed.then(|| Compiler::new(request)).transpose()?;
    let has_cpp = request.files.iter().any(|file| cpp::is_source(file));
    let runtime = compiler.as_ref().filter(|_| has_cpp);
    let core = runtime.map_or_else(Vec::new, |_| cpp::core());
    let outputs = in_parallel(kinds.len() + core.len(), |index| {
        let Some(file) = request.files.get(index) else {
            return runtime.map(|compiler| compiler.compile_part(core[index - kinds.len()]));
        };
        let text = |content| Text::new(file.display().to_string(), kinds[index], content);
        Some(match &compiler {
            _ if is_rust(file) => crate::rust::compile(file, &request.flags),
            Some(compiler) if kinds[index] == Provenance::Compiled => {
                compiler.compile(file).map(|(bytes, messages)| (compiled(file, bytes), messages))
            }
            _ => FileKind::Ir.read(file).map(|it| (text(it), String::new())),
        })
    });
    let mut outputs = outputs.into_iter().flatten().collect::<Result<Vec<_>, _>>()?;
    if let Some(compiler) = runtime {
        let parts = cpp::wanted(outputs.iter().map(|(text, _)| &*text.content));
        for output in in_parallel(parts.len(), |index| compiler.compile_part(parts[index])) {
            outputs.push(output?);
        }
    }
    if outputs.iter().map(|(text, _)| text.size()).sum::<u64>() >= Offset::MAX.into() {
        return Err(about(&request.files[0], "the program has more than 4 GiB of IR"));
    }
    let settle =
        |(text, messages): (Text, String)| (text.with_volatile(request.volatile), messages);
    Ok(outputs.into_iter().map(settle).unzip())
}

/// The rule for `make` that names what a file in C or C++ includes, without our own headers.
pub fn rule(request: &Request, file: &Path) -> Option<String> {
    let compiler = Compiler::new(request).ok()?;
    let flags = compiler.flags_of(file);
    // With `-M` the compiler writes only the rule, and `run` misses the IR.
    let _ = compiler.run(file, flags, &["-M", "-w"]);
    let rule = fs::read(compiler.headers.path().join("dependencies")).ok()?;
    let own = compiler.headers.path().to_string_lossy();
    Some(String::from_utf8_lossy(&rule).replace(&*own, "<weakmem>"))
}

fn compiled(file: &Path, bytes: Vec<u8>) -> Text {
    let content = String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
    Text::new(file.display().to_string(), Provenance::Compiled, content)
}

/// A module without its first lines, which name the temporary file that it was made from.
fn unnamed(mut module: Vec<u8>) -> Vec<u8> {
    let names =
        |line: &&[u8]| line.starts_with(b"; ModuleID") || line.starts_with(b"source_filename");
    let lines = module.split_inclusive(|byte| *byte == b'\n');
    let length = lines.take_while(names).map(<[u8]>::len).sum::<usize>();
    module.drain(..length);
    module
}

fn about(file: &Path, message: impl Into<String>) -> Diagnostic {
    Diagnostic::at(file.display().to_string(), 0, message)
}

fn unreadable(file: &Path, error: &io::Error) -> Diagnostic {
    match error.kind() {
        io::ErrorKind::NotFound => about(file, "no such file"),
        _ => Diagnostic::unreadable(&file.to_string_lossy(), error),
    }
}

fn classify(file: &Path) -> Result<Provenance, Diagnostic> {
    let is_folder = fs::metadata(file).map_err(|error| unreadable(file, &error))?.is_dir();
    if file.ends_with("Cargo.toml") || file.join("Cargo.toml").is_file() {
        return Err(about(file, "this is a Cargo package: run `cargo weakmem test` in it"));
    }
    if is_folder {
        return Err(about(file, "this is a folder: name the source files in it"));
    }
    match file.extension().and_then(OsStr::to_str) {
        Some("c" | "i" | "rs") => Ok(Provenance::Compiled),
        _ if cpp::is_source(file) => Ok(Provenance::Compiled),
        Some("ll") => Ok(Provenance::Given),
        Some("bc") => Err(about(file, "bitcode is not supported: `llvm-dis` turns it into .ll")),
        _ => Err(about(
            file,
            "this kind of file is not supported: give C (.c, .i), C++ (.cpp, .cc, .cxx), Rust (.rs) or LLVM IR (.ll)",
        )),
    }
}

/// The results of `job(0)` to `job(count - 1)`, run on up to all cores.
fn in_parallel<T: Send + Sync>(count: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let results: Vec<OnceLock<T>> = (0..count).map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        while let index = next.fetch_add(1, Ordering::Relaxed)
            && index < count
        {
            results[index].get_or_init(|| job(index));
        }
    };
    let workers = thread::available_parallelism().map_or(1, usize::from).min(count);
    thread::scope(|scope| {
        // If a thread cannot be had, the others take its share.
        (1..workers).for_each(|_| _ = thread::Builder::new().spawn_scoped(scope, work));
        work();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

struct Compiler<'a> {
    program: OsString,
    flags: &'a [OsString],
    /// Whether there are files in C and in C++.
    has_both: bool,
    /// Holds our own headers, and C++'s runtime if it is needed.
    headers: tempfile::TempDir,
}

impl<'a> Compiler<'a> {
    fn new(request: &'a Request) -> Result<Self, Diagnostic> {
        let found = || default_clang().map(PathBuf::into_os_string);
        let program = request.compiler.clone().or_else(found).ok_or_else(|| {
            Diagnostic::new(format!("there is no clang on PATH: {HOW_TO_GET_CLANG}"))
        })?;
        let headers = tempfile::Builder::new()
            .prefix("weakmem-")
            .tempdir()
            .and_then(|folder| {
                headers::unpack(folder.path())?;
                if request.files.iter().any(|file| cpp::is_source(file)) {
                    cpp::unpack(&folder.path().join(RUNTIME_FOLDER))?;
                }
                Ok(folder)
            })
            .map_err(|error| {
                Diagnostic::new(format!("cannot write to the temporary folder (TMPDIR): {error}"))
            })?;
        let is_c = |file: &PathBuf| file.extension().is_some_and(|it| it == "c" || it == "i");
        let has_both =
            request.files.iter().any(is_c) && request.files.iter().any(|it| cpp::is_source(it));
        Ok(Compiler { program, flags: &request.flags, has_both, headers })
    }

    /// Each language gets only its own `-std`, so that one command can hold both.
    fn flags_of(&self, file: &Path) -> Vec<&OsString> {
        let is_foreign = |flag: &OsString| {
            let standard = flag.to_str().and_then(|flag| flag.strip_prefix("-std="));
            standard.is_some_and(|it| self.has_both && it.contains("++") != cpp::is_source(file))
        };
        self.flags.iter().filter(|flag| !is_foreign(flag)).collect()
    }

    /// The IR of a file, and the warnings about it.
    fn compile(&self, file: &Path) -> Result<(Vec<u8>, String), Diagnostic> {
        let (module, messages) = self.run(file, self.flags_of(file), &[])?;
        if cpp::is_source(file) && String::from_utf8_lossy(&module).contains("@llvm.coro.") {
            return Ok((self.split_coroutines(file, &module)?, messages));
        }
        Ok((module, messages))
    }

    fn split_coroutines(&self, file: &Path, module: &[u8]) -> Result<Vec<u8>, Diagnostic> {
        let split = || {
            let input = tempfile::Builder::new().suffix(".ll").tempfile_in(&self.headers)?;
            fs::write(&input, module)?;
            let mut command = Command::new(&self.program);
            command.args(cpp::COROUTINE_FLAGS).args(cpp::target_flags(self.flags));
            let output = command.arg(input.path()).args(["-o", "-"]).output()?;
            let messages = String::from_utf8_lossy(&output.stderr).into_owned();
            output
                .status
                .success()
                .then(|| unnamed(output.stdout))
                .ok_or(io::Error::other(messages))
        };
        split().map_err(|error| about(file, format!("cannot compile its coroutines: {error}")))
    }

    /// The same for a part of C++'s runtime.
    fn compile_part(&self, part: &cpp::Part) -> Result<(Text, String), Diagnostic> {
        let file = self.headers.path().join(RUNTIME_FOLDER).join(part.name);
        let name = Path::new(cpp::RUNTIME_PATH).join(RUNTIME_FOLDER).join(part.name);
        let (bytes, messages) = self
            .run(&file, cpp::target_flags(self.flags), cpp::RUNTIME_FLAGS)
            .map_err(|error| about(&name, error.message))?;
        Ok((compiled(&name, unnamed(bytes)), messages))
    }

    fn run(
        &self,
        file: &Path,
        flags: Vec<&OsString>,
        last: &[&str],
    ) -> Result<(Vec<u8>, String), Diagnostic> {
        let name = self.program.display();
        let runtime = self.headers.path().join(RUNTIME_FOLDER);
        let language = cpp::is_source(file).then(|| cpp::default_flags(&runtime));
        // Without this, 16-byte `__sync` builtins do not compile. Other targets refuse the flag.
        let wide = targets_x86_64(&self.program, self.flags).then_some("-mcx16");
        let dashed = file.as_os_str().as_encoded_bytes().starts_with(b"-");
        let output = Command::new(&self.program)
            .args(DEFAULTS)
            .args(wide)
            .args(language.into_iter().flatten())
            .arg(if dashed { Path::new(".").join(file) } else { file.into() })
            .args(flags)
            .arg("-idirafter")
            .arg(self.headers.path())
            // Where -MD, as pasted from a Makefile, writes no file among the user's.
            .arg("-MF")
            .arg(self.headers.path().join("dependencies"))
            // The IR is the same in each run, wherever the temporary folder is.
            .arg(OsString::from_iter([
                "-ffile-prefix-map=".as_ref(),
                self.headers.path().as_os_str(),
                format!("={}", cpp::RUNTIME_PATH).as_ref(),
            ]))
            .args(REQUIRED)
            .args(last)
            .stdin(Stdio::null())
            .output()
            .map_err(|error| {
                Diagnostic::new(format!(
                    "cannot run the compiler `{name}`: {error}; {HOW_TO_GET_CLANG}"
                ))
            })?;
        let messages = String::from_utf8_lossy(&output.stderr)
            .replace(&*self.headers.path().to_string_lossy(), "<weakmem>");
        if !output.status.success() {
            let cause = match messages.trim_end() {
                "" => format!("`{name}` ended with {}", output.status),
                messages => messages.into(),
            };
            return Err(about(file, format!("compilation failed\n{cause}")));
        }
        if !output.stdout.starts_with(b"; ModuleID") {
            let message = format!(
                "`{name}` wrote no LLVM IR: it must be clang, with flags that let it compile\n\
                 {messages}"
            );
            return Err(about(file, message.trim_end()));
        }
        Ok((output.stdout, messages))
    }
}

fn targets_x86_64(compiler: &OsStr, flags: &[OsString]) -> bool {
    let flags: Vec<_> = flags.iter().map(|flag| flag.to_string_lossy()).collect();
    let stated = flags.iter().enumerate().rev().find_map(|(index, flag)| match &**flag {
        "-target" => flags.get(index + 1).map(|triple| &**triple),
        flag => flag.strip_prefix("--target="),
    });
    // clang also takes its target from its own name, as in `aarch64-linux-gnu-clang`.
    let name = Path::new(compiler).file_name().and_then(OsStr::to_str);
    let triple = stated.or(name.filter(|name| name.contains("-linux-")));
    triple.map_or(cfg!(target_arch = "x86_64"), |triple| triple.starts_with("x86_64"))
}

/// The compiler of a [`Request`] that names none.
pub fn default_clang() -> Option<PathBuf> {
    find_clang(&env::var_os("PATH")?)
}

/// `clang` in a list of folders, or else the newest `clang-NN` there.
fn find_clang(path: &OsStr) -> Option<PathBuf> {
    let plain =
        env::split_paths(path).map(|folder| folder.join("clang")).find(|file| file.is_file());
    plain.or_else(|| {
        let entries = env::split_paths(path).filter_map(|folder| fs::read_dir(folder).ok());
        let versions = entries.flatten().flatten().filter_map(|entry| {
            let version: u32 = entry.file_name().to_str()?.strip_prefix("clang-")?.parse().ok()?;
            entry.path().is_file().then(|| (version, entry.path()))
        });
        versions.min_by_key(|(version, _)| std::cmp::Reverse(*version)).map(|(_, file)| file)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_clang_is_preferred_and_then_the_newest() {
        let folder = tempfile::tempdir().unwrap();
        let found = || find_clang(folder.path().as_os_str());
        assert_eq!(found(), None);
        for name in ["clang-9", "clang-19", "clang-14", "clang-format"] {
            fs::write(folder.path().join(name), "").unwrap();
        }
        assert_eq!(found(), Some(folder.path().join("clang-19")));
        fs::write(folder.path().join("clang"), "").unwrap();
        assert_eq!(found(), Some(folder.path().join("clang")));
    }
}
