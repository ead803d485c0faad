//! The expressions that load an atomic with no call: their extents, from where the compiler puts them.

use super::Names;
use super::tokens::Tokens;
use llvm::Language;
use std::ops::Range;

/// After an atomic, these do more than load it.
const AFTER_TARGET: &[&str] =
    &["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--", ".", "("];

/// With the parentheses around it that are no call's.
fn enclosed(code: &Tokens, mut it: Range<usize>) -> Range<usize> {
    while code.before(it.start) == "("
        && code.at(it.end) == ")"
        && !code.is_name(it.start.wrapping_sub(2))
        && !["if", "while", "switch"].contains(&code.before(it.start - 1))
    {
        it = it.start - 1..it.end + 1;
    }
    it
}

/// Whether an expression stands for its value, and not for its object.
pub fn is_read(code: &Tokens, tokens: Range<usize>) -> bool {
    let Range { start, end } = enclosed(code, tokens);
    let is_target = match code.before(start) {
        "&" => !code.is_name(start.wrapping_sub(2)) && code.before(start - 1) != "]",
        before => ["++", "--"].contains(&before),
    };
    ["->", "["].contains(&code.at(end)) || !is_target && !AFTER_TARGET.contains(&code.at(end))
}

/// The end of a name and its subscripts. Those beyond its rank are of the pointer that it holds.
fn element_end(code: &Tokens, names: &Names, name: usize) -> usize {
    let subscripts = code.level(name + 1).take_while(|&it| code.at(it) == "[");
    let own = subscripts.take(names.rank(code.at(name)).unwrap_or(usize::MAX));
    own.last().map_or(name + 1, |it| code.skip(it))
}

/// The ends of what C reads at a name. A member is read at its name, and an element at the start of
/// its chain.
fn ends_in_c(code: &Tokens, names: &Names, at: usize, chain: &Range<usize>) -> Vec<usize> {
    let (end, is_atomic) = (|it| element_end(code, names, it), |it| names.is_atomic(code.at(it)));
    let members = code.level(at + 1).take_while(|&it| at == chain.start && it < chain.end);
    let arrays = Vec::from_iter(members.filter(|&it| code.is_name(it) && end(it) > it + 1));
    let elements = arrays.iter().filter(|&&it| is_atomic(it)).map(|&it| end(it));
    let mut ends = Vec::from_iter(elements.filter(|&it| is_read(code, chain.start..it)));
    if is_atomic(at) {
        ends.push(end(at));
    } else if ends.is_empty() {
        ends.push(end(*arrays.last().unwrap_or(&at)));
    }
    ends
}

/// What is read at a token.
pub fn at(code: &Tokens, names: &Names, at: usize, language: Language) -> Vec<Range<usize>> {
    let start = if code.is_name(at) { code.chain_start(at) } else { Some(at) };
    let (Some(start), Some(end)) = (start, code.chain_end(at)) else { return Vec::new() };
    let ends = match language == Language::C && code.is_name(at) {
        true => ends_in_c(code, names, at, &(start..end)),
        false => vec![end],
    };
    let is_call = |open: usize| code.at(open) == "(" && code.is_name(open.wrapping_sub(1));
    let is_object = |&end: &usize| !is_call(end) && !code.partner(end - 1).is_some_and(is_call);
    ends.into_iter().filter(is_object).map(|end| start..end).collect()
}

/// Whether an expression is an argument that a macro takes as an object.
fn is_passed_as_object(code: &Tokens, names: &Names, tokens: Range<usize>) -> bool {
    let tokens = enclosed(code, tokens);
    let Some(open) = code.parent(tokens.start) else { return false };
    let index = code.arguments(open).and_then(|all| all.iter().position(|it| *it == tokens));
    index.is_some_and(|it| names.takes_object(code.before(open), it))
}

/// What is read in the arguments of a macro, as in `assert(count == 2)`. The compiler puts all that
/// at the macro's name, so this goes by the declarations.
pub fn within(code: &Tokens, names: &Names, open: usize) -> Vec<Range<usize>> {
    let atomics = (open..code.skip(open)).filter(|&it| names.is_atomic(code.at(it)));
    let atomics =
        atomics.filter_map(|it| Some(code.chain_start(it)?..element_end(code, names, it)));
    atomics
        .filter(|it| is_read(code, it.clone()) && !is_passed_as_object(code, names, it.clone()))
        .collect()
}
