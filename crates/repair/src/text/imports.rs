//! What a file needs in scope: Rust's `use` of orders and fences, and C's `<stdatomic.h>`.

use super::edit::{self, Edit};
use super::spelling::Family;
use super::tokens::Tokens;
use super::{Scanned, lexer};
use crate::orders::ALL;
use std::ops::Range;

const MODULE: &str = "std::sync::atomic";

/// What a Rust file imports from `atomic`, in any of its modules.
#[derive(Default)]
pub struct Imports {
    has_ordering: bool,
    has_fence: bool,
    /// It has `Ordering::*`, or one list of variants, which [`update_variants`] keeps up.
    has_variants: bool,
}

/// The tokens of each `use` that names `atomic`.
fn uses(code: &Tokens) -> Vec<Range<usize>> {
    let all = code.all().filter(|&it| code.at(it) == "use").map(|it| it..code.until(it, &[";"]));
    all.filter(|it| {
        code.has(it.clone(), &["atomic", "Ordering"]) && !code.has(it.clone(), &["cmp"])
    })
    .collect()
}

/// What follows `Ordering::` in the file's `use`, if it has just one such.
fn variants(code: &Tokens) -> Option<Range<usize>> {
    let follows =
        |&it: &usize| code.before(it) == "::" && code.at(it.wrapping_sub(2)) == "Ordering";
    let mut lists = uses(code).into_iter().flatten().filter(follows);
    let list = lists.next().map(|it| it..code.skip(it)).filter(|_| lists.next().is_none())?;
    (!code.has(list.start..list.end + 1, &["as"])).then_some(list)
}

impl Imports {
    pub fn of(code: &Tokens) -> Imports {
        let tokens = Vec::from_iter(uses(code).into_iter().flatten());
        let has = |name: &str| {
            let is_all = |it: usize| code.at(it) == "*" && code.at(it.wrapping_sub(2)) == "atomic";
            let is_named =
                |it: usize| code.at(it) == name && !["::", "as"].contains(&code.at(it + 1));
            tokens.iter().any(|&it| is_all(it) || is_named(it))
        };
        let has_variants = variants(code).is_some();
        Imports { has_ordering: has("Ordering"), has_fence: has("fence"), has_variants }
    }

    pub fn order(&self, variant: &str) -> String {
        match self {
            Imports { has_variants: true, .. } => variant.to_owned(),
            Imports { has_ordering: true, .. } => format!("Ordering::{variant}"),
            _ => format!("{MODULE}::Ordering::{variant}"),
        }
    }

    pub fn fence(&self) -> String {
        if self.has_fence { "fence".to_owned() } else { format!("{MODULE}::fence") }
    }
}

/// Makes the list of imported variants that of those which the edited file uses.
pub fn update_variants(edited: &Scanned) -> Option<Edit> {
    let code = &edited.code;
    let list = variants(code).filter(|it| !code.has(it.clone(), &["*"]))?;
    let is_used = |variant: &String| {
        code.all()
            .any(|it| code.at(it) == variant && code.before(it) != "::" && !list.contains(&it))
    };
    let mut all = ALL.map(|order| Family::Rust.word(order));
    if all.iter().all(|it| is_used(it) == code.has(list.clone(), &[it])) {
        return None;
    }
    all.sort();
    let own = code.has(list.clone(), &["self"]).then(|| "self".to_owned());
    let names = Vec::from_iter(own.into_iter().chain(all.into_iter().filter(is_used)));
    let text = match &names[..] {
        [only] if only != "self" => only.clone(),
        names => format!("{{{}}}", names.join(", ")),
    };
    Some(Edit::replace(code.bytes(&list), text))
}

/// Takes `fence` out of the imports, if the edited file does not use it.
pub fn drop_fence(edited: &Scanned) -> Option<Edit> {
    let code = &edited.code;
    let mut mentions = code.all().filter(|&it| code.at(it) == "fence");
    let at = mentions.next().filter(|_| mentions.next().is_none())?;
    let whole = uses(code).into_iter().find(|it| it.contains(&at))?;
    match (code.before(at), code.at(at + 1)) {
        (",", "," | "}") => Some(Edit::replace(code.bytes(&(at - 1..at + 1)), "")),
        ("{", ",") => Some(Edit::replace(code.span(at).start..code.span(at + 2).start, "")),
        ("::", ";") if ["", ";", "{", "}"].contains(&code.before(whole.start)) => {
            Some(edit::removal(edited.file, &code.bytes(&(whole.start..at + 2))))
        }
        _ => None,
    }
}

/// Adds `<stdatomic.h>` after the last `#include` before the code that is outside any `#if`.
pub fn include_header(file: &Scanned) -> Edit {
    let mut at = if file.file.text.starts_with(lexer::BOM) { lexer::BOM.len() } else { 0 };
    let first = file.code.all().next().map_or(usize::MAX, |it| file.code.span(it).start);
    let mut depth = 0;
    for line in file.directives.iter().take_while(|it| it.span(0).start < first) {
        match line.at(1) {
            "if" | "ifdef" | "ifndef" => depth += 1,
            "endif" => depth -= 1,
            "include" if depth == 0 => at = file.file.line_end(line.bytes(&line.all()).end),
            _ => {}
        }
    }
    Edit::outside(at, format!("#include <stdatomic.h>{}", file.file.newline(at)))
}
