//! Operators on `_Atomic` and `std::atomic`, and the calls that do the same with an order.

use super::edit::Edit;
use super::tokens::Tokens;
use super::{File, Form, Names, Scanned, deeds_at, loads};
use crate::code::{Deed, Role};
use llvm::Language;
use std::ops::Range;

const ASSIGNMENTS: &[(&str, &str)] = &[
    ("=", "store"),
    ("+=", "fetch_add"),
    ("-=", "fetch_sub"),
    ("&=", "fetch_and"),
    ("|=", "fetch_or"),
    ("^=", "fetch_xor"),
];

/// Each with what turns the old value into the new one.
const STEPS: &[(&str, &str, &str)] = &[("++", "fetch_add", " + 1)"), ("--", "fetch_sub", " - 1)")];

/// A `(` before one of these opens a cast.
const TYPES: &[&str] = &["void", "bool", "char", "short", "int", "long", "signed", "unsigned"];

/// An expression that is one atomic operation. All ranges are of bytes.
#[derive(Clone, Debug)]
pub struct Operator {
    method: &'static str,
    target: Range<usize>,
    /// The operator; nothing, for a load.
    sign: Option<Range<usize>>,
    operand: Operand,
}

#[derive(Clone, Copy, Debug)]
enum Operand {
    None,
    /// The rest of the expression.
    Rest,
    /// 1; and what follows the call, where the new value is used.
    One(Option<&'static str>),
}

/// What is assigned to, or stepped, by the operator after it.
fn target_before(code: &Tokens, sign: usize, takes_stars: bool) -> Option<Range<usize>> {
    let mut start = code.chain_start(sign.checked_sub(1)?)?;
    while takes_stars && code.before(start) == "*" {
        start -= 1;
    }
    Some(start..sign)
}

/// Whether a statement may be the last of a statement expression, and so give it its value. A directive
/// may take away those after it.
fn may_be_value(file: &Scanned, whole: &Range<usize>) -> bool {
    let code = &file.code;
    let Some(open) = code.parent(whole.start) else { return false };
    let rest = whole.end..code.skip(open) - 1;
    let has_directive = || {
        let bytes = code.bytes(&(rest.start - 1..rest.end + 1));
        file.directives.iter().any(|it| bytes.contains(&it.span(0).start))
    };
    [code.before(open), code.at(open)] == ["(", "{"]
        && (rest.clone().all(|it| code.at(it) == ";") || has_directive())
}

/// Whether nothing uses the value of an expression.
fn is_discarded(file: &Scanned, whole: &Range<usize>) -> bool {
    let (code, before) = (&file.code, whole.start.wrapping_sub(1));
    let head = |open: Option<usize>| open.map_or("", |it| code.before(it));
    if head(code.parent(whole.start)) == "for" {
        return matches!((code.at(before), code.at(whole.end)), ("(", ";") | (";", ")"));
    }
    let is_controlled =
        code.at(before) == ")" && ["if", "while", "for"].contains(&head(code.partner(before)));
    let is_labelled = code.at(before) == ":" && !code.lead(before).any(|it| code.at(it) == "?");
    (is_controlled || is_labelled || [";", "{", "}", "else", "do"].contains(&code.at(before)))
        && code.at(whole.end) == ";"
        && (is_controlled || !may_be_value(file, whole))
}

/// Whether a `++` or `--` comes after its operand.
fn is_postfix(code: &Tokens, sign: usize) -> bool {
    let last = sign.wrapping_sub(1);
    let Some(open) = code.partner(last).filter(|_| code.at(last) == ")") else {
        return code.is_name(last) || code.at(last) == "]";
    };
    let is_cast = TYPES.contains(&code.at(open + 1)) || code.before(last).ends_with("_t");
    let is_head = ["if", "while", "for"].contains(&code.before(open));
    code.chain_end(sign + 1).is_none() || code.at(sign + 1) == "*" && !is_cast && !is_head
}

fn load(code: &Tokens, target: &Range<usize>) -> (Range<usize>, Operator) {
    let target = code.bytes(target);
    (target.clone(), Operator { method: "load", target, sign: None, operand: Operand::None })
}

fn operator(file: &Scanned, at: usize, deed: Deed) -> Option<(Range<usize>, Operator)> {
    let Deed::Atomic { role, size, swaps } = deed else { return None };
    let code = &file.code;
    let sign = Some(code.span(at));
    let assignment = ASSIGNMENTS.iter().find(|it| it.0 == code.at(at));
    let step = STEPS.iter().find(|it| it.0 == code.at(at));
    let (whole, target, method, sign, operand) = match (role, assignment, step) {
        (Role::Store | Role::Update, Some(&(_, method)), _) => {
            let target = target_before(code, at, true)?;
            let whole = target.start..code.until(at + 1, &[";"]);
            // A comma may be an operator, or part of a template's arguments.
            let has_comma = code.until(at + 1, &[";", ","]) != whole.end;
            if has_comma || whole.end == at + 1 || !is_discarded(file, &whole) {
                return None;
            }
            (whole, target, method, sign, Operand::Rest)
        }
        (Role::Update, _, Some(&(_, method, after))) => {
            // `++` on a `bool` sets it, whatever it was.
            let method = if swaps { "exchange" } else { method };
            if is_postfix(code, at) {
                let target = target_before(code, at, false)?;
                (target.start..at + 1, target, method, sign, Operand::One(None))
            } else {
                let end = code.chain_end(at + 1)?;
                // After `#else`, the `;` before it is another branch's.
                let may_go_on = code.before(at) == ";" && file.is_bound(at);
                let is_used = may_go_on || !is_discarded(file, &(at..end));
                // The sum would not wrap as a narrow type does.
                if is_used && size < 4 {
                    return None;
                }
                (at..end, at + 1..end, method, sign, Operand::One(is_used.then_some(after)))
            }
        }
        _ => return None,
    };
    Some((code.bytes(&whole), Operator { method, target: code.bytes(&target), sign, operand }))
}

/// `seen` has the tokens of the file's code at which the program does something.
pub fn find(file: &Scanned, names: &Names, seen: &[(usize, Deed)]) -> Vec<(Range<usize>, Form)> {
    let (code, language) = (&file.code, file.file.language);
    let mut found = Vec::new();
    for &(at, deed) in seen.iter().filter(|_| language != Language::Rust) {
        let Deed::Atomic { role, .. } = deed else { continue };
        let has_role = |it: Deed| matches!(it, Deed::Atomic { role: other, .. } if other == role);
        if code.is_name(at) && code.at(at + 1) == "(" {
            let is_operation =
                code.at(at).contains("atomic") || matches!(code.before(at), "." | "->");
            if role == Role::Load && !is_operation {
                found.extend(loads::within(code, names, at + 1).iter().map(|it| load(code, it)));
            }
        // `x *= 2` is a load and a compare-and-swap in a loop, and a macro may be anything.
        } else if deeds_at(seen, at..at + 1).all(has_role) {
            if role == Role::Load {
                found.extend(loads::at(code, names, at, language).iter().map(|it| load(code, it)));
            } else {
                found.extend(operator(file, at, deed));
            }
        }
    }
    found.sort_by_key(|it| (it.0.start, it.0.end));
    found.dedup_by_key(|it| it.0.clone());
    found.into_iter().map(|(bytes, operator)| (bytes, Form::Operator(operator))).collect()
}

impl Operator {
    /// Turns the expression into a call with an order. `function` names C's for a method.
    pub fn edits(
        &self,
        file: &File,
        whole: &Range<usize>,
        order: &str,
        function: impl Fn(&str) -> String,
    ) -> Vec<Edit> {
        let Operator { method, ref target, ref sign, operand } = *self;
        let is_indirect = file.text[target.start] == b'*';
        let mut edits = Vec::new();
        let (opening, joint) = match (file.language, is_indirect) {
            (Language::C, true) => {
                edits.push(Edit::replace(target.start..target.start + 1, ""));
                (format!("{}(", function(method)), ", ".to_owned())
            }
            (Language::C, false) => (format!("{}(&", function(method)), ", ".to_owned()),
            (_, true) => ("(".to_owned(), format!(").{method}(")),
            (_, false) => (String::new(), format!(".{method}(")),
        };
        let (opening, middle, closing) = match operand {
            Operand::None => (opening, "", format!("{joint}{order})")),
            Operand::Rest => (opening, &*joint, format!(", {order})")),
            Operand::One(None) => (opening, "", format!("{joint}1, {order})")),
            Operand::One(Some(after)) => {
                (format!("({opening}"), "", format!("{joint}1, {order}){after}"))
            }
        };
        if let Some(sign) = sign {
            let is_space = |it: &&u8| matches!(it, b' ' | b'\t');
            let before =
                file.text[whole.start..sign.start].iter().rev().take_while(is_space).count();
            let after = file.text[sign.end..whole.end].iter().take_while(is_space).count();
            edits.push(Edit::replace(sign.start - before..sign.end + after, middle));
        }
        edits.extend([Edit::before(whole, opening), Edit::after(whole, closing)]);
        edits
    }
}
