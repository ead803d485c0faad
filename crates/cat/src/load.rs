//! Finding a model's files, and splicing them into one tree.

use crate::parse::{Header, OUTSIDE, Parser};
use crate::token::Kind;
use crate::{Dialect, File, FileId, Span, Statement, Syntax, Variants, dialect, lex, standard};
use source::{Diagnostic, FileKind, Includes, Nesting};
use std::io;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

/// How many files may be open inside each other.
const DEPTH_LIMIT: usize = 50;
/// How many files a model may read, counting each time that one is included.
const FILE_LIMIT: usize = 2000;

/// What a model of Memalloy's takes for granted, and what its `withsc` adds.
const MEMALLOY: [Origin; 2] = [
    Origin::Text { name: "<memalloy>/names.cat", text: include_str!("../memalloy/names.cat") },
    Origin::Text { name: "<memalloy>/withsc.cat", text: include_str!("../memalloy/withsc.cat") },
];

/// Where a part of a model comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// A file, which is looked for as an `include` is.
    File(String),
    /// Text that is part of the program. What it includes is taken from the standard library if
    /// it is there, so no file of the user's changes its meaning.
    Text {
        /// How messages name it.
        name: &'static str,
        /// The statements.
        text: &'static str,
    },
}

/// Where files are looked for: in the current folder, then in each of `folders`, then beside the
/// including file, then in the standard library.
#[derive(Clone, Debug, Default)]
pub struct Library {
    /// The folders, in order.
    pub folders: Vec<PathBuf>,
}

impl Library {
    /// Reads `stdlib.cat`, then `before`, `main` and `after`. The title is that of `main`.
    pub fn load(
        &self,
        before: &[Origin],
        main: &Origin,
        after: &[Origin],
        variants: &Variants,
    ) -> Result<Syntax, Diagnostic> {
        self.load_upon(&[], before, main, after, variants)
    }

    /// Reads `base` first, for what even a user's `stdlib.cat` may take for granted.
    pub fn load_upon(
        &self,
        base: &[Origin],
        before: &[Origin],
        main: &Origin,
        after: &[Origin],
        variants: &Variants,
    ) -> Result<Syntax, Diagnostic> {
        let herd = self.load_as(Dialect::Herd, [base, before, after], main, variants);
        let file = matches!(main, Origin::File(_)).then(|| self.open(main)).transpose()?;
        let Some(head) = file.and_then(|it| dialect::head(&it.file.text)) else { return herd };
        if !head.is_certain && herd.as_ref().is_ok_and(|it| !dialect::is_disguised(it)) {
            return herd;
        }
        let before = [before, &MEMALLOY[..=usize::from(head.orders_sc)]].concat();
        match self.load_as(Dialect::Memalloy, [base, &before, after], main, variants) {
            Ok(syntax) if !head.is_certain && dialect::chooses(&syntax) => herd,
            memalloy => memalloy,
        }
    }

    fn load_as(
        &self,
        dialect: Dialect,
        [base, before, after]: [&[Origin]; 3],
        main: &Origin,
        variants: &Variants,
    ) -> Result<Syntax, Diagnostic> {
        let syntax = Syntax { dialect, ..Syntax::default() };
        let includes = Includes::new(FileKind::Cat, FILE_LIMIT);
        let mut loader =
            Loader { library: self, variants, syntax, open: Vec::new(), includes, tokens: 0 };
        let mut statements = Vec::new();
        for origin in base {
            loader.read(self.open(origin)?, OUTSIDE, &mut statements)?;
        }
        let is_ours = matches!(main, Origin::Text { .. }) || dialect == Dialect::Memalloy;
        let own = if is_ours { Home::Program } else { Home::Standard };
        let prelude = self.find("stdlib.cat", &own)?;
        loader.read(prelude, OUTSIDE, &mut statements)?;
        for origin in before {
            loader.read(self.open(origin)?, OUTSIDE, &mut statements)?;
        }
        let Header { architecture, head, title, catdep } =
            loader.read(self.open(main)?, OUTSIDE, &mut statements)?;
        for origin in after {
            loader.read(self.open(origin)?, OUTSIDE, &mut statements)?;
        }
        Ok(Syntax { title, architecture, head, catdep, statements, ..loader.syntax })
    }

    fn open(&self, origin: &Origin) -> Result<Found, Diagnostic> {
        match origin {
            Origin::File(name) => self.find(name, &Home::Standard),
            Origin::Text { name, text } => Ok(Found::new(name, text, Home::Program)),
        }
    }

    /// Looks for the file that a file in `home` calls `name`.
    fn find(&self, name: &str, home: &Home) -> Result<Found, Diagnostic> {
        let embedded = |home| {
            standard::text(name).map(|text| Found::new(&format!("<library>/{name}"), text, home))
        };
        if *home == Home::Program
            && let Some(found) = embedded(Home::Program)
        {
            return Ok(found);
        }
        // As in herd7, a path that starts with `./` or `../` is not looked for in `folders`.
        let explicit = Path::new(name).starts_with(".") || Path::new(name).starts_with("..");
        let folders = if explicit { &[][..] } else { &self.folders };
        let beside = if let Home::Folder(folder) = home { Some(folder) } else { None };
        for folder in [&PathBuf::new()].into_iter().chain(folders).chain(beside) {
            let path = folder.join(name);
            match path.metadata() {
                Err(error) if is_absent(&error) => {}
                Ok(it) if it.is_dir() => {}
                // The second reading would be empty, and so allow everything.
                Ok(it) if it.file_type().is_fifo() => {
                    let message = "a model is read more than once, so it cannot be a pipe";
                    return Err(Diagnostic::at(path.to_string_lossy(), 0, message));
                }
                _ => return read(&path),
            }
        }
        embedded(Home::Standard).ok_or_else(|| {
            Diagnostic::new(format!(
                "cannot find {name}; name its folder with -I if it is not in the current one"
            ))
        })
    }
}

fn is_absent(error: &io::Error) -> bool {
    use io::ErrorKind::*;
    matches!(error.kind(), NotFound | NotADirectory)
}

fn read(path: &Path) -> Result<Found, Diagnostic> {
    let file = File { path: path.to_string_lossy().into_owned(), text: FileKind::Cat.read(path)? };
    Ok(Found { file, home: Home::Folder(path.parent().map(Path::to_owned).unwrap_or_default()) })
}

/// Where a file was found, which decides where its includes are looked for.
#[derive(PartialEq)]
enum Home {
    Folder(PathBuf),
    /// The standard library, on behalf of the user's model, whose own files come first.
    Standard,
    /// The program's own text, or the standard library on its behalf.
    Program,
}

struct Found {
    file: File,
    home: Home,
}

impl Found {
    fn new(path: &str, text: &str, home: Home) -> Self {
        let text = source::without_mark(text).to_owned();
        Self { file: File { path: path.to_owned(), text }, home }
    }
}

/// The state of loading one model.
pub(crate) struct Loader<'l> {
    library: &'l Library,
    pub variants: &'l Variants,
    /// The files and names so far.
    pub syntax: Syntax,
    /// The files being parsed, the outermost first.
    open: Vec<(FileId, Home)>,
    includes: Includes,
    /// How many those files have together.
    tokens: usize,
}

impl Loader<'_> {
    /// Adds the statements of the file `name`, which the innermost open file includes at `span`,
    /// at this depth of the tree.
    pub fn include(
        &mut self,
        name: &str,
        span: Span,
        nesting: Nesting,
        into: &mut Vec<Statement>,
    ) -> Result<(), Diagnostic> {
        let found = self.admit(name).map_err(|message| self.syntax.diagnostic(span, message))?;
        self.read(found, nesting, into).map(drop)
    }

    /// Finds a file to include, unless that would go on for ever or pass a limit.
    fn admit(&self, name: &str) -> Result<Found, String> {
        if self.open.len() >= DEPTH_LIMIT {
            return Err(format!("includes are nested more than {DEPTH_LIMIT} deep"));
        }

        let home = self.open.last().map_or(&Home::Standard, |(_, home)| home);
        let found = self.library.find(name, home).map_err(|it| it.to_string())?;
        let open = self.open.iter().map(|(id, _)| self.syntax.files[id.0 as usize].path.as_str());
        let cycle: Vec<_> = open.skip_while(|&path| path != found.file.path).collect();
        match cycle.first() {
            None => Ok(found),
            Some(path) => Err(format!("{path} includes itself: {} -> {path}", cycle.join(" -> "))),
        }
    }

    fn read(
        &mut self,
        Found { file, home }: Found,
        nesting: Nesting,
        into: &mut Vec<Statement>,
    ) -> Result<Header, Diagnostic> {
        self.includes.add(&file.path, &file.text)?;
        let id = FileId(self.syntax.files.len() as u32);
        let dialect = if home == Home::Program { Dialect::Herd } else { self.syntax.dialect };
        let tokens = lex::tokens(id, &file.text, &mut self.syntax.names, dialect);
        self.syntax.files.push(file);
        let tokens = tokens.map_err(|(span, message)| self.syntax.diagnostic(span, message))?;
        self.tokens += tokens.len();
        source::check_tokens(self.tokens)
            .map_err(|it| self.syntax.diagnostic(tokens[0].span, it))?;
        let atom = self.syntax.names.find("atom").filter(|_| dialect == Dialect::Memalloy);
        self.syntax.pairs_updates |=
            atom.is_some_and(|it| tokens.iter().any(|token| token.kind == Kind::Name(it)));
        self.open.push((id, home));
        let header = Parser::new(self, tokens, nesting).file(into)?;
        self.open.pop();
        Ok(header)
    }
}
