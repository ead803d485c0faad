//! From Verilog to BTOR2, by Yosys.
//!
//! A script of Yosys has no quoting that all its commands know. So it runs in a folder of links with
//! plain names, macros go into a file, and nothing of the user's but identifiers gets into it.
//! Nothing is optimised, since that would settle undefined values and rename signals.

use super::clock::{self, Clock};
use super::description::{Reader, Source, Verilog};
use super::expression::is_name;
use super::memories;
use itertools::Itertools;
use source::{Diagnostic, FileKind};
use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// What the command line adds to a description.
#[derive(Clone, Debug, Default)]
pub struct Tools {
    /// The program, if not `yosys` on `PATH`.
    pub yosys: Option<OsString>,
    /// More macros, as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
}

/// Yosys takes the two sides of an assignment for one net. With these between them, an output that
/// several modules drive is dropped before it can short the registers behind it.
const BUFFER: &str = "(* blackbox *) module weakmem_buffer(input A, output Y); endmodule\n";

const UNDEFINED: &str = include_str!("undefined.v");

/// How many of the last lines of a failure are shown.
const MOST_LINES: usize = 12;

/// What Yosys makes of a design.
pub struct Translation {
    pub btor2: String,
    /// That of its registers.
    pub clock: Option<Clock>,
    /// By memory: how many words it is declared with.
    pub sizes: HashMap<String, u32>,
    pub doubts: Vec<String>,
}

/// The folder in which Yosys runs.
struct Scratch {
    folder: tempfile::TempDir,
    /// Each name there, with what the user calls it.
    names: Vec<(String, String)>,
    /// The links to folders.
    includes: Vec<String>,
}

fn unusable(error: io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot use a temporary folder for Yosys: {error}"))
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> Diagnostic {
    move |error| Diagnostic::unreadable(&path.to_string_lossy(), &error)
}

impl Scratch {
    fn write(&self, name: &str, text: impl AsRef<[u8]>) -> Result<(), Diagnostic> {
        std::fs::write(self.folder.path().join(name), text).map_err(unusable)
    }

    fn read(&self, name: &str) -> Result<String, Diagnostic> {
        let bytes = std::fs::read(self.folder.path().join(name));
        let bytes = bytes.map_err(|_| Diagnostic::new("Yosys has ended without a result"))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn link(&mut self, folder: &Path) -> Result<String, Diagnostic> {
        let name = format!("weakmem-folder-{}/", self.names.len());
        let target = folder.join(".").canonicalize().map_err(unreadable(folder))?;
        let link = self.folder.path().join(name.trim_end_matches('/'));
        std::os::unix::fs::symlink(target, link).map_err(unusable)?;
        self.names.push((name.clone(), folder.join("").to_string_lossy().into_owned()));
        self.includes.push(name.clone());
        Ok(name)
    }

    /// What the script calls a file. It is copied only if Yosys could not take it as it is.
    fn admit(&mut self, path: &Path) -> Result<String, Diagnostic> {
        let text = FileKind::Code.read_bytes(path)?;
        let folder = self.link(path.parent().unwrap_or(Path::new("")))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let unmarked = source::unmarked(&text)
            .map_err(|cause| Diagnostic::at(path.to_string_lossy(), 1, cause))?;
        let is_plain = name.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it));
        if is_plain && unmarked.len() == text.len() {
            return Ok(format!("{folder}{name}"));
        }
        let copy = format!("weakmem-copy-{}.sv", self.names.len());
        self.write(&copy, unmarked)?;
        self.names.push((copy.clone(), path.to_string_lossy().into_owned()));
        Ok(copy)
    }

    fn for_user(&self, text: &str) -> String {
        let text = text.replace("//", "/");
        self.names.iter().fold(text, |text, (ours, theirs)| text.replace(ours, theirs))
    }

    fn run(&self, tools: &Tools, source: &Source) -> Result<(), Diagnostic> {
        let program = PathBuf::from(tools.yosys.as_deref().unwrap_or("yosys".as_ref()));
        let is_path = program.components().count() > 1;
        let found = if is_path { std::path::absolute(&program) } else { Ok(program.clone()) };
        let output = found.and_then(|found| {
            let mut command = Command::new(found);
            command.args(["-q", "-l", "log", "-s", "script"]).current_dir(self.folder.path());
            command.stdin(Stdio::null()).output()
        });
        let output = output.map_err(|error| {
            let cause = match error.kind() {
                ErrorKind::NotFound => "it is not installed".to_owned(),
                _ => error.to_string(),
            };
            Diagnostic::new(format!(
                "cannot run `{}`: {cause}. Install Yosys (`apt install yosys`, `brew install yosys`), \
                 name it with --yosys, or give the design as `btor2`",
                program.display()
            ))
        })?;
        if output.status.success() {
            return Ok(());
        }
        let said = self.for_user(&String::from_utf8_lossy(&output.stderr));
        let log = self.for_user(&self.read("log").unwrap_or_default());
        Err(failure(&log, &said).unwrap_or_else(|| {
            let lines = said.lines().tail(MOST_LINES).join("\n");
            source.refuse(format!("Yosys has failed ({}):\n{lines}", output.status))
        }))
    }
}

/// The first error that has a place, or one that has a way out.
fn failure(log: &str, said: &str) -> Option<Diagnostic> {
    if said.contains("No such command: read_slang") {
        return Some(Diagnostic::new(
            "this Yosys lacks the reader `slang`. Name one that has it with --yosys, \
             such as conda-forge's 0.69",
        ));
    }
    said.lines().chain(log.lines()).find_map(|line| {
        let (place, cause) =
            line.split_once(": ERROR: ").or_else(|| line.split_once(": error: "))?;
        let (file, line) = clock::place(place)?;
        Some(Diagnostic::at(file, line, format!("Yosys: {cause}")))
    })
}

/// A line of Verilog for `NAME` or `NAME=VALUE`.
fn definition(text: &str) -> Result<String, String> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    match is_name(name) && !value.contains(['\n', '\r']) && !value.ends_with('\\') {
        true => Ok(format!("`define {name} {value}\n")),
        false => Err(format!("a macro is NAME or NAME=VALUE on one line, not `{text}`")),
    }
}

/// The commands that give the hierarchy below the top module.
fn reading(verilog: &Verilog, files: &str, includes: &[String]) -> String {
    let top = verilog.top.get_ref();
    let includes = includes.iter().map(|it| format!("-I{it}")).join(" ");
    let parameters = verilog.parameters.iter().map(|(name, value)| (name.get_ref(), value));
    match verilog.reader {
        Reader::Verilog => format!(
            "read_verilog -sv {includes} defines.v {files}\nhierarchy -check -top {top} {}",
            parameters.map(|(name, value)| format!("-chparam {name} {value}")).join(" ")
        ),
        Reader::Slang => format!(
            "read_slang -j 1 --single-unit --compat vcs --diag-abs-paths {includes} \
             --top {top} {} defines.v {files}\n\
             hierarchy -check -top {top}",
            parameters.map(|(name, value)| format!("-G {name}={value}")).join(" ")
        ),
    }
}

/// `signals` keep their names.
pub fn translate(
    source: &Source,
    verilog: &Verilog,
    tools: &Tools,
    signals: &[String],
) -> Result<Translation, Diagnostic> {
    if let Some(bad) =
        verilog.parameters.keys().chain([&verilog.top]).find(|it| !is_name(it.get_ref()))
    {
        return Err(source.error(bad, format!("`{}` is not an identifier", bad.get_ref())));
    }
    let folder = tempfile::tempdir().map_err(unusable)?;
    let mut scratch = Scratch { folder, names: Vec::new(), includes: Vec::new() };
    for folder in &verilog.include {
        scratch.link(&source.beside(folder))?;
    }
    let files: Vec<_> =
        verilog.files.iter().map(|it| scratch.admit(&source.beside(it))).try_collect()?;
    let own = verilog
        .defines
        .iter()
        .map(|it| definition(it.get_ref()).map_err(|cause| source.error(it, cause)));
    let given = tools.defines.iter().map(|it| definition(it).map_err(Diagnostic::new));
    scratch.write("defines.v", own.chain(given).collect::<Result<String, _>>()?)?;
    scratch.write("buffer.v", BUFFER)?;
    scratch.write("undefined.v", UNDEFINED)?;

    // Brackets mean something in a pattern. The second one finds the elements of an array.
    let patterns = signals.iter().map(|it| it.replace(['[', ']'], "?"));
    let kept = patterns.map(|it| format!("w:{it} w:{it}\\[*")).join(" ");
    let script = format!(
        "{}
         proc -noopt
         setattr -unset keep_hierarchy; setattr -mod -unset keep_hierarchy
         flatten
         setattr -set keep 1 i:* {kept}
         delete -output o:*
         delete t:$print
         select -write assertions.txt t:$assert r:FLAVOR=assert
         chformal -assert -cover -live -fair -remove
         read_verilog buffer.v
         insbuf -buf weakmem_buffer A Y
         opt_clean
         chtype -map weakmem_buffer $_BUF_
         opt_clean
         setundef -undriven -undef
         check -assert
         dump -o clocked.il r:CLK_POLARITY
         memory_collect
         dump -o memories.il t:$mem_v2
         techmap -max_iter 1 -map undefined.v
         async2sync
         dffunmap
         write_btor design.btor2\n",
        reading(verilog, &files.join(" "), &scratch.includes)
    );
    scratch.write("script", script)?;
    scratch.run(tools, source)?;
    let clock = clock::only(&scratch.for_user(&scratch.read("clocked.il")?), source)?;
    let sizes = memories::sizes(&scratch.read("memories.il")?).map_err(|it| source.refuse(it))?;
    let log = scratch.for_user(&scratch.read("log")?);
    let implicit = log.lines().filter(|it| it.ends_with("is implicitly declared.")).unique();
    let doubts = implicit
        .map(|it| format!("{} If nothing drives it, it is free", it.replace("Warning: ", "")));
    let assertions = (!scratch.read("assertions.txt")?.trim().is_empty())
        .then(|| "the Verilog has assertions, which are not checked".to_owned());
    let doubts = doubts.chain(assertions).chain(unused_macros(source, verilog, tools)).collect();
    Ok(Translation { btor2: scratch.read("design.btor2")?, clock, sizes, doubts })
}

/// Those of the command line that no source has, unless some source includes another.
fn unused_macros(source: &Source, verilog: &Verilog, tools: &Tools) -> Vec<String> {
    let text = verilog
        .files
        .iter()
        .filter_map(|it| FileKind::Code.read(&source.beside(it)).ok())
        .join("\n");
    let names = tools.defines.iter().filter_map(|it| it.split('=').next());
    let unused = names.filter(|it| !text.contains(it) && !text.contains("`include"));
    unused.map(|it| format!("the Verilog does not use the macro `{it}`")).collect()
}
