//! The user's files, and compiling other texts in their place. Only a temporary folder is written.

use crate::text::File;
use llvm::{Language, Mapped, Request};
use source::{Diagnostic, FileKind};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};
use tempfile::TempDir;

/// A program's sources, and the headers and modules that are not the system's.
pub struct Sources {
    request: Request,
    /// Those that the user named come first.
    pub files: Vec<File>,
}

fn scratch(error: io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot write to the temporary folder (TMPDIR): {error}"))
}

fn temporary() -> Result<TempDir, Diagnostic> {
    tempfile::Builder::new().prefix("weakmem-").tempdir().map_err(scratch)
}

fn about(file: &Path, message: impl Into<String>) -> Diagnostic {
    Diagnostic::at(file.display().to_string(), 0, message)
}

fn language(file: &Path) -> Option<Language> {
    match file.extension()?.to_str()? {
        "c" => Some(Language::C),
        "cpp" | "cc" | "cxx" => Some(Language::Cpp),
        "rs" => Some(Language::Rust),
        _ => None,
    }
}

fn is_rust(request: &Request) -> bool {
    request.files.iter().any(|it| language(it) == Some(Language::Rust))
}

fn joined(start: &str, path: &Path, end: &str) -> OsString {
    OsString::from_iter([start.as_ref(), path.as_os_str(), end.as_ref()])
}

/// The files in the list that a compiler wrote: clang's headers, or rustc's rules for `make`.
fn listed(list: &str, is_rust: bool) -> Vec<PathBuf> {
    let file = |line: &str| match is_rust {
        true => line.strip_suffix(':').map(|it| it.replace("\\ ", " ")),
        false => Some(line.replace("\\\"", "\"").replace("\\\\", "\\")),
    };
    list.lines().filter_map(file).map(PathBuf::from).collect()
}

impl Sources {
    /// Compiles the program as it is.
    pub fn load(request: &Request) -> Result<(Sources, Mapped), Diagnostic> {
        let is_text = |it: &&PathBuf| it.extension().is_some_and(|it| it == "ll" || it == "i");
        if request.files.iter().all(|it| is_text(&it))
            && let Some(file) = request.files.first()
        {
            return Err(about(
                file,
                "`repair` edits sources: give the C, C++ or Rust that this was made from",
            ));
        }
        let folder = temporary()?;
        let (list, mut listing) = (folder.path().join("files"), request.clone());
        match is_rust(request) {
            true => listing.flags.push(joined("--emit=dep-info=", &list, "")),
            false => listing.flags.extend([
                "-Xclang".into(),
                "-header-include-file".into(),
                "-Xclang".into(),
                list.clone().into(),
            ]),
        }
        let mapped = Mapped::load(&listing)?;
        let list = String::from_utf8_lossy(&fs::read(list).unwrap_or_default()).into_owned();
        let mut sources = Sources { request: request.clone(), files: Vec::new() };
        for file in request.files.iter().filter(|it| !is_text(it)) {
            sources.add(file)?;
        }
        for file in listed(&list, is_rust(request)) {
            // The headers that come with weakmem are gone by now.
            let _ = sources.add(&file);
        }
        let has_only_returns = |it: &&File| it.text.contains(&b'\r') && !it.text.contains(&b'\n');
        if let Some(file) = sources.files.iter().find(has_only_returns) {
            let message =
                "its lines end in CR alone, which a diff cannot have: save it with LF or CRLF";
            return Err(about(&file.path, message));
        }
        Ok((sources, mapped))
    }

    fn add(&mut self, path: &Path) -> Result<(), Diagnostic> {
        if self.find(path).is_none() {
            let text = FileKind::Code.read_bytes(path)?;
            let canonical = path
                .canonicalize()
                .map_err(|it| Diagnostic::unreadable(&path.to_string_lossy(), &it))?;
            let has = |wanted| self.request.files.iter().any(|it| language(it) == Some(wanted));
            let language =
                language(path).filter(|_| self.request.files.iter().any(|it| it == path));
            let language = language.unwrap_or(match (has(Language::Cpp), has(Language::C)) {
                _ if has(Language::Rust) => Language::Rust,
                (true, false) => Language::Cpp,
                (true, true) if text.windows(5).any(|it| it == b"std::") => Language::Cpp,
                _ => Language::C,
            });
            self.files.push(File { path: path.to_owned(), canonical, language, text });
        }
        Ok(())
    }

    /// The index of a file, however it is spelled.
    pub fn find(&self, path: &Path) -> Option<usize> {
        let canonical = path.canonicalize().ok()?;
        self.files.iter().position(|it| it.canonical == canonical)
    }

    /// Compiles the program with these texts for its files. Messages and debug information have the
    /// user's paths. With a `prelude` for C and C++, no warning is an error.
    pub fn compile(&self, texts: &[Vec<u8>], prelude: Option<&str>) -> Result<Mapped, Diagnostic> {
        let (folder, mut request) = (temporary()?, self.request.clone());
        if is_rust(&request) {
            for (file, text) in self.files.iter().zip(texts) {
                fs::write(mirrored(folder.path(), &file.path).map_err(scratch)?, text)
                    .map_err(scratch)?;
            }
            for file in request.files.iter_mut().filter(|it| self.find(it).is_some()) {
                *file = mirrored(folder.path(), file).map_err(scratch)?;
            }
            request.flags.push(joined("--remap-path-prefix=", folder.path(), "=/"));
            let has_cap =
                request.flags.iter().any(|it| it.as_encoded_bytes().starts_with(b"--cap-lints"));
            request.flags.extend(prelude.filter(|_| !has_cap).map(|_| "--cap-lints=allow".into()));
            return Mapped::load(&request);
        }
        let changed = self.files.iter().zip(texts).filter(|(file, text)| file.text != **text);
        for (index, (file, text)) in changed.enumerate() {
            if file.path.as_os_str().as_encoded_bytes().contains(&b';') {
                return Err(about(&file.path, "`repair` does not support a path with a `;` in it"));
            }
            let copy = folder.path().join(index.to_string());
            fs::write(&copy, text).map_err(scratch)?;
            let mut pair = joined("", &file.path, ";");
            pair.push(copy);
            request.flags.extend(["-Xclang".into(), "-remap-file".into(), "-Xclang".into(), pair]);
        }
        if let Some(prelude) = prelude {
            let header = folder.path().join("markers.h");
            fs::write(&header, prelude).map_err(scratch)?;
            request.flags.splice(0..0, ["-include".into(), header.into()]);
            // A `constexpr` function may have a marker, as long as no constant needs its value.
            let flags =
                ["-w", "-Wno-invalid-constexpr", "-ferror-limit=0", "-fno-color-diagnostics"];
            request.flags.extend(flags.map(OsString::from));
        }
        Mapped::load(&request)
    }
}

/// The place of a file in a folder that stands for the root, with each folder on the way made.
/// No `..` leads out of it.
fn mirrored(root: &Path, file: &Path) -> io::Result<PathBuf> {
    let mut path = root.to_owned();
    for part in std::path::absolute(file)?.components() {
        fs::create_dir_all(&path)?;
        match part {
            Component::Normal(name) => path.push(name),
            Component::ParentDir if path != root => _ = path.pop(),
            _ => {}
        }
    }
    Ok(path)
}
