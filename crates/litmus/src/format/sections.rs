//! Splitting a file into its first line, info lines, initial state, code and condition.

use super::refusal;
use super::tokens::{comment, lines_in, nested_comment, quoted};
use source::{Diagnostic, FileKind};

/// The words at which the code ends.
const CONDITION_WORDS: [&str; 7] =
    ["exists", "forall", "final", "observed", "Observed", "locations", "filter"];

/// The languages in whose code `(*` need not open a comment.
const C_FAMILY: [&str; 4] = ["C", "CPP", "OPENCL", "OpenCL"];

/// A stretch of a file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Section<'a> {
    pub file: &'a str,
    pub text: &'a str,
    /// The line in which it starts.
    pub line: u32,
}

impl<'a> Section<'a> {
    /// Splits off the first bytes.
    fn take(&mut self, length: usize) -> Section<'a> {
        let taken = Section { text: &self.text[..length], ..*self };
        self.line += lines_in(taken.text.as_bytes());
        self.text = &self.text[length..];
        taken
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        self.take(self.text.find(|c| !keep(c)).unwrap_or(self.text.len())).text
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at(self.file, self.line, message)
    }
}

/// A line `Key=value` before the initial state.
#[derive(Clone, Debug)]
pub(crate) struct Info {
    pub key: String,
    pub value: String,
    pub line: u32,
}

impl Info {
    /// The first line with this key, in upper or lower case.
    pub fn find<'a>(lines: &'a [Info], key: &str) -> Option<&'a Info> {
        lines.iter().find(|info| info.key.eq_ignore_ascii_case(key))
    }
}

#[derive(Debug)]
pub(crate) struct Sections<'a> {
    pub file: &'a str,
    /// The first word.
    pub language: &'a str,
    pub name: &'a str,
    /// The line of those two.
    pub line: u32,
    pub info: Vec<Info>,
    /// What stands between the braces.
    pub init: Section<'a>,
    /// The threads, and any lines about scopes or regions after them.
    pub code: Section<'a>,
    /// From `locations`, `filter` or the quantifier, up to `<<` or the end.
    pub condition: Section<'a>,
}

impl<'a> Sections<'a> {
    pub fn split(file: &'a str, text: &'a str) -> Result<Self, Diagnostic> {
        let mut rest = Section { file, text: FileKind::Litmus.admit(file, text)?, line: 1 };
        rest.take_while(char::is_whitespace);
        let line = rest.line;
        let (language, name) = first_line(&mut rest)?;
        let info = info_lines(&mut rest)?;
        let length = init_length(rest.text.as_bytes());
        let init = rest.take(length.ok_or_else(|| rest.error("this `{` is not closed"))?);
        rest.take(1);
        let code = rest.take(code_length(rest.text.as_bytes(), C_FAMILY.contains(&language)));
        let condition = rest.take(condition_length(rest.text.as_bytes()));
        Ok(Sections { file, language, name, line, info, init, code, condition })
    }

    /// A condition whose first word is misspelt is taken for code, so an error there says so.
    pub fn with_hint(&self, mut error: Diagnostic) -> Diagnostic {
        let line = error.location.as_ref().and_then(|at| at.line.checked_sub(self.code.line));
        let Some(line) = line.filter(|_| self.condition.text.is_empty()) else { return error };
        let rest = String::from_iter(self.code.text.lines().skip(line as usize));
        if rest.contains('=') && !rest.trim_end().trim_end_matches(';').contains([';', '|', '}']) {
            error.message +=
                "\nif this is the condition, it must start with `exists`, `~exists` or `forall`";
        }
        error
    }

    /// The words of the `Variant=` line, in lower case.
    pub fn variants(&self) -> Result<Vec<String>, Diagnostic> {
        let Some(info) = Info::find(&self.info, "Variant") else { return Ok(Vec::new()) };
        let words = info.value.split([',', ' ', '\t']).filter(|word| !word.is_empty());
        let variants: Vec<_> = words.map(str::to_lowercase).collect();
        match variants.iter().find_map(|variant| refusal(variant, self.language == "C")) {
            Some(message) => Err(Diagnostic::at(self.file, info.line, message)),
            None => Ok(variants),
        }
    }

    /// The number in the `Unroll=` line.
    pub fn unroll(&self) -> Result<Option<u32>, Diagnostic> {
        let Some(info) = Info::find(&self.info, "Unroll") else { return Ok(None) };
        let bound = info.value.trim().parse().map(Some);
        bound.map_err(|_| Diagnostic::at(self.file, info.line, "`Unroll=` needs a number"))
    }
}

/// Takes the language, the name, and the description in quotes if there is one.
fn first_line<'a>(rest: &mut Section<'a>) -> Result<(&'a str, &'a str), Diagnostic> {
    let blank = |c| matches!(c, ' ' | '\t' | '\r');
    let language = rest.take_while(|c| c.is_ascii_alphanumeric() || c == '_');
    let gap = rest.take_while(blank);
    let name = rest.take_while(|c| c.is_alphanumeric() || "_/.-+[]".contains(c));
    if language.is_empty() || gap.is_empty() || name.is_empty() {
        return Err(rest.error("a test starts with its language and its name, as in `AArch64 MP`"));
    }
    rest.take_while(char::is_whitespace);
    if let Some(length) = rest.text.strip_prefix('"').and_then(|inside| inside.find('"')) {
        rest.take(length + 2);
    }
    let stem = || std::path::Path::new(rest.file).file_stem()?.to_str();
    let name = if name == "--" { stem().unwrap_or(name) } else { name };
    Ok((language, name.strip_suffix(".litmus").unwrap_or(name)))
}

/// Takes all up to and with the `{`. Lines that are not `Key=value` are free text.
fn info_lines(rest: &mut Section) -> Result<Vec<Info>, Diagnostic> {
    let mut info = Vec::new();
    let mut comments_close = true;
    while !rest.text.is_empty() {
        let line = rest.text.split_inclusive('\n').next().unwrap_or_default();
        if let Some((key, value)) = key_and_value(line) {
            source::check_tokens(info.len()).map_err(|it| rest.error(it))?;
            info.push(Info { key: key.into(), value: value.into(), line: rest.line });
            rest.take(line.len());
            continue;
        }
        // Free text may hold C such as `f(*x)`, so a comment that shares its first line with
        // such text is taken for one only if it ends there.
        let indent = line.len() - line.trim_start().len();
        let comment = match line.trim() {
            "(*" if comments_close => {
                let length = nested_comment(&rest.text.as_bytes()[indent..]);
                comments_close = length.is_some();
                length
            }
            text => comments_in_line(text),
        };
        match (comment, line.find('{')) {
            (Some(length), _) => rest.take(indent + length),
            (None, Some(brace)) => {
                rest.take(brace + 1);
                return Ok(info);
            }
            (None, None) => rest.take(line.len()),
        };
    }
    Err(Diagnostic::at(rest.file, 1, "the test has no initial state in braces"))
}

/// The length of the comments that a line starts with, and that end in it.
fn comments_in_line(line: &str) -> Option<usize> {
    let after = |at: usize| {
        let rest = line[at..].trim_start();
        let length = rest.starts_with("(*").then(|| nested_comment(rest.as_bytes()))??;
        Some(line.len() - rest.len() + length)
    };
    std::iter::successors(after(0), |&at| after(at)).last()
}

fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once('=')?;
    let key = key.trim_end();
    let is_name = key.starts_with(|c: char| c.is_ascii_alphabetic()) && key.bytes().all(in_name);
    is_name.then(|| (key, value.trim_start().trim_end_matches(['\r', '\n'])))
}

fn in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'/' | b'.' | b'-')
}

fn init_length(text: &[u8]) -> Option<usize> {
    let mut depth = 1;
    text.iter().position(|&byte| {
        depth += i64::from(byte == b'{') - i64::from(byte == b'}');
        depth == 0
    })
}

fn code_length(text: &[u8], is_c: bool) -> usize {
    let mut at = 0;
    // Where the last token started, if it was a `~`.
    let mut tilde = None;
    while let Some(&first) = text.get(at) {
        let rest = &text[at..];
        let length = match first {
            b'(' if is_c => 1,
            b'(' | b'/' => comment(rest).unwrap_or(rest.len()).max(1),
            b'"' => quoted(rest).unwrap_or(1),
            _ if first.is_ascii_alphabetic() || first == b'_' => {
                let length = rest.iter().take_while(|&&byte| byte != b'/' && in_name(byte)).count();
                if CONDITION_WORDS.iter().any(|word| word.as_bytes() == &rest[..length]) {
                    return tilde.unwrap_or(at);
                }
                length
            }
            _ => 1,
        };
        if !first.is_ascii_whitespace() {
            tilde = (first == b'~').then_some(at);
        }
        at += length;
    }
    text.len()
}

/// What follows `<<` is for tools that draw pictures.
fn condition_length(text: &[u8]) -> usize {
    let mut at = 0;
    while at < text.len() && !text[at..].starts_with(b"<<") {
        at += comment(&text[at..]).unwrap_or(text.len() - at).max(1);
    }
    at
}
