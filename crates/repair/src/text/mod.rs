//! The user's text: where in it an order is or could be written, and the edits that write one.
//!
//! Nothing here preprocesses or knows a type. A place is only a guess, which the compiler then
//! judges: one in code that is left out, or whose order reaches no access, is never seen again.

mod calls;
mod diff;
mod edit;
mod gaps;
mod imports;
mod lexer;
mod loads;
mod markers;
mod names;
mod operators;
mod pasting;
pub mod patch;
mod spelling;
mod statements;
mod tokens;

pub use markers::{C_PRELUDE, GAP, ORDER, marked};
pub use names::Names;

use crate::code::{Activity, Deed, Role};
use llvm::Language;
use statements::{Approach, approaches};
use std::ops::Range;
use std::path::PathBuf;
use tokens::Tokens;

/// One of the user's files.
pub struct File {
    /// As the compiler spelled it.
    pub path: PathBuf,
    /// With no link in it.
    pub canonical: PathBuf,
    pub language: Language,
    pub text: Vec<u8>,
}

impl File {
    pub fn line(&self, offset: usize) -> u32 {
        1 + self.text[..offset].iter().filter(|&&it| it == b'\n').count() as u32
    }

    fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].iter().rposition(|&it| it == b'\n').map_or(0, |it| it + 1)
    }

    /// Past the line's end.
    fn line_end(&self, offset: usize) -> usize {
        let length = self.text[offset..].iter().position(|&it| it == b'\n');
        length.map_or(self.text.len(), |it| offset + it + 1)
    }

    /// How the line at an offset ends, or else the one before it.
    fn newline(&self, offset: usize) -> &'static str {
        let ends = [self.line_end(offset), self.line_start(offset)].map(|it| &self.text[..it]);
        let is_crlf = ends.iter().find(|it| it.ends_with(b"\n")).map(|it| it.ends_with(b"\r\n"));
        if is_crlf == Some(true) { "\r\n" } else { "\n" }
    }

    /// The first byte of each line.
    pub fn line_starts(&self) -> Vec<usize> {
        let ends = (1..).zip(&self.text).filter(|it| *it.1 == b'\n').map(|it| it.0);
        [0].into_iter().chain(ends).collect()
    }

    /// The byte at a column of the compiler's, in the line that begins at `start`.
    pub fn offset(&self, mut start: usize, column: u32) -> Option<usize> {
        let column = column.checked_sub(1)? as usize;
        if self.language != Language::Rust {
            return Some(start + column).filter(|&it| it < self.text.len());
        }
        if start == 0 && self.text.starts_with(lexer::BOM) {
            start = lexer::BOM.len();
        }
        (start..self.text.len()).filter(|&it| self.text[it] & 0xc0 != 0x80).nth(column)
    }
}

/// A `#define`.
struct Macro<'a> {
    name: &'a str,
    parameters: Option<Vec<&'a str>>,
    body: Tokens<'a>,
}

/// A file, cut into tokens.
pub struct Scanned<'a> {
    file: &'a File,
    code: Tokens<'a>,
    /// For each token of the code.
    approaches: Vec<Approach>,
    macros: Vec<Macro<'a>>,
    /// All but the macros.
    directives: Vec<Tokens<'a>>,
}

impl<'a> Scanned<'a> {
    pub fn new(file: &'a File) -> Self {
        let lexed = lexer::lex(&file.text, file.language);
        let (mut macros, mut directives) = (Vec::new(), Vec::new());
        for spans in lexed.directives {
            let line = Tokens::new(&file.text, spans.clone());
            if line.at(1) != "define" || !line.is_name(2) {
                directives.push(line);
                continue;
            }
            let has_parameters = line.at(3) == "(" && spans[2].end == spans[3].start;
            let start = if has_parameters { line.skip(3) } else { 3 };
            let body = Tokens::new(&file.text, spans[start..].to_vec());
            let names = (3..start).filter(|&it| line.is_name(it)).map(|it| line.at(it));
            let parameters = has_parameters.then(|| names.collect());
            macros.push(Macro { name: line.at(2), parameters, body });
        }
        let code = Tokens::new(&file.text, lexed.code);
        Scanned { file, approaches: approaches(&code, &directives), code, macros, directives }
    }

    /// Whether a token of the code may go on with a statement, in some branch of an `#if`.
    fn is_bound(&self, token: usize) -> bool {
        self.approaches[token] == Approach::Bound
    }

    fn runs(&self) -> impl Iterator<Item = &Tokens<'a>> {
        [&self.code].into_iter().chain(self.macros.iter().map(|it| &it.body))
    }

    fn words(&self) -> impl Iterator<Item = &'a str> {
        self.runs().flat_map(|run| run.all().map(|it| run.at(it)))
    }
}

/// Where one order is or could be written; or the two of a compare-and-swap that has none.
#[derive(Clone, Debug)]
pub struct Place {
    /// Its index among the files.
    pub file: usize,
    /// The text that it is about.
    pub bytes: Range<usize>,
    pub form: Form,
}

/// How an order is written at a [`Place`]. All ranges are of bytes.
#[derive(Clone, Debug)]
pub enum Form {
    /// As the whole of the place.
    Written(Written),
    /// As the whole of the place, to which a macro adds the start of the name.
    Pasted(pasting::Pasted),
    /// Not at all: the place is a call whose `)` is its last byte.
    Call {
        /// Where the name ends, if it needs `_explicit`.
        name_end: Option<usize>,
        has_arguments: bool,
        compares: bool,
    },
    /// Not at all: the place is an expression with an operator.
    Operator(operators::Operator),
    /// As a fence before or after the place, which is a statement or the `{` of a block.
    Gap(gaps::Gap),
}

/// An expression that gives an order.
#[derive(Clone, Debug, Default)]
pub struct Written {
    /// Its last word, if it is a name or a path.
    pub word: Option<String>,
    /// It is an argument of one of the compiler's builtins.
    pub is_for_builtin: bool,
    /// The statement that is a fence with this order and nothing else.
    pub fence: Option<Range<usize>>,
}

impl Place {
    /// How many orders it has.
    pub fn orders(&self) -> usize {
        if matches!(self.form, Form::Call { compares: true, .. }) { 2 } else { 1 }
    }
}

/// Which places are looked for, beside the orders that are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Gaps,
    /// Those that are `seq_cst` because none is written.
    Implicit,
}

/// Those of a file's deeds, which are sorted by token, that are at some tokens.
fn deeds_at(seen: &[(usize, Deed)], tokens: Range<usize>) -> impl Iterator<Item = Deed> {
    let rest = &seen[seen.partition_point(|it| it.0 < tokens.start)..];
    rest.iter().take_while(move |it| it.0 < tokens.end).map(|it| it.1)
}

/// The places of all files, in the order of the text.
pub fn places(files: &[Scanned], names: &Names, seen: &[Activity], wanted: Wanted) -> Vec<Place> {
    let (mut places, pasted) = (Vec::new(), pasting::parameters(files));
    for (index, file) in files.iter().enumerate() {
        let own = seen.iter().filter(|it| it.file == index);
        let own = own.filter_map(|it| Some((file.code.starting_at(it.offset)?, it.deed)));
        let mut own: Vec<(usize, Deed)> = own.collect();
        own.sort_by_key(|it| it.0);
        let mut found = calls::find(file, names, &own, wanted);
        found.extend(pasting::find(file, &pasted));
        match wanted {
            Wanted::Gaps => found.extend(gaps::find(file, &own)),
            Wanted::Implicit => found.extend(operators::find(file, names, &own)),
        }
        found.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
        places.extend(found.into_iter().map(|(bytes, form)| Place { file: index, bytes, form }));
    }
    places
}

/// How many places a text has if each of its tokens does something atomic. It needs no compiler, so a
/// fuzzer can call it.
#[doc(hidden)]
pub fn count_places(text: &[u8], language: Language) -> usize {
    let (path, canonical) = Default::default();
    let file = File { path, canonical, language, text: text.to_owned() };
    let files = [Scanned::new(&file)];
    let (code, names) = (&files[0].code, Names::of(&files, &[]));
    let atomic = |role| Deed::Atomic { role, size: 4, swaps: false };
    let deeds = [Role::Load, Role::Store, Role::Update, Role::Fence].map(atomic);
    let activity = |(at, deed)| Activity { file: 0, offset: code.span(at).start, deed };
    let seen =
        Vec::from_iter(code.all().zip(deeds.into_iter().chain([Deed::Call]).cycle()).map(activity));
    [Wanted::Gaps, Wanted::Implicit].map(|it| places(&files, &names, &seen, it).len()).iter().sum()
}
