//! The orders that are written, and the calls of atomic operations that leave theirs out.

use super::names::{Names, defines_constant, last_word};
use super::tokens::Tokens;
use super::{Form, Scanned, Wanted, Written, deeds_at};
use crate::code::Deed;
use llvm::Language;
use std::collections::BTreeMap;
use std::ops::Range;

/// The operations, as methods, with how many arguments come before the orders. One that ends in `_`
/// is the start of several names. The first match counts.
const OPERATIONS: &[(&str, usize)] = &[
    ("load", 0),
    ("store", 1),
    ("exchange", 1),
    ("swap", 1),
    ("compare_exchange", 2),
    ("compare_exchange_", 2),
    ("fetch_not", 0),
    ("fetch_", 1),
    ("test_and_set", 0),
    ("test", 0),
    ("clear", 0),
    ("wait", 1),
];

/// What may stand before and after an order that is used as a value.
const BEFORE_VALUE: &[&str] = &["(", ",", "?", ":", "=", "=>", "{", "return"];
const AFTER_VALUE: &[&str] = &[")", ",", ":", ";", "}"];

/// A call that has the name of an atomic operation.
struct Call {
    /// How many of its last arguments are orders, if they are written.
    orders: usize,
    writes_orders: bool,
    is_fence: bool,
    is_method: bool,
}

fn operands(name: &str) -> Option<usize> {
    let fits = |it: &str| name == it || it.ends_with('_') && name.starts_with(it);
    OPERATIONS.iter().find(|it| fits(it.0) && name != "fetch_update").map(|it| it.1)
}

fn call(tokens: &Tokens, index: usize, count: usize, language: Language) -> Option<Call> {
    let (name, is_method) = (tokens.at(index), matches!(tokens.before(index), "." | "->"));
    let orders = 1 + usize::from(name.contains("compare_exchange"));
    let written = Call { orders, writes_orders: true, is_fence: false, is_method };
    if is_method {
        let given = count.checked_sub(operands(name)?).filter(|&it| it <= orders)?;
        return match (language, given) {
            (Language::Cpp, 0) => Some(Call { writes_orders: false, ..written }),
            (Language::C, _) | (_, 0) => None,
            _ => Some(Call { orders: given, ..written }),
        };
    }
    if name.ends_with("atomic_thread_fence") || name == "fence" && language == Language::Rust {
        return (count == 1).then_some(Call { is_fence: true, ..written });
    }
    if name.starts_with("__atomic_") || name.starts_with("__c11_atomic_") {
        let has_none = name.ends_with("_lock_free") || name.ends_with("_init");
        return (count > orders && !has_none).then_some(written);
    }
    let name = name.strip_prefix("atomic_").filter(|_| language != Language::Rust)?;
    let name = name.strip_prefix("flag_").unwrap_or(name);
    match name.strip_suffix("_explicit") {
        Some(name) => (count == 1 + operands(name)? + orders).then_some(written),
        None => (count == 1 + operands(name)?).then_some(Call { writes_orders: false, ..written }),
    }
}

/// Whether the name of an order, with these tokens, is evaluated where a call could be.
fn is_value(tokens: &Tokens, path: &Range<usize>) -> bool {
    let before = tokens.before(path.start);
    let leads_with = |index: usize, word| tokens.lead(index).any(|it| tokens.at(it) == word);
    let is_special = |open: usize| {
        let is_pattern = tokens.before(open) == "!" && tokens.at(open.wrapping_sub(2)) == "matches";
        is_pattern
            || tokens.at(open) == "{"
                && (leads_with(open, "use")
                    || tokens.before(open) != ")" && leads_with(open, "enum"))
    };
    let is_constant = |it: usize| tokens.at(it) == "=" && defines_constant(tokens, it);
    let is_in_constant =
        tokens.lead(path.start).any(is_constant) && tokens.parent(path.start).is_none();
    BEFORE_VALUE.contains(&before)
        && AFTER_VALUE.contains(&tokens.at(path.end))
        && !is_constant(path.start - 1)
        && !is_in_constant
        && !tokens.parent(path.start).is_some_and(is_special)
}

/// The statement that is the call of a name and nothing else.
fn statement(tokens: &Tokens, name: usize) -> Option<Range<usize>> {
    let (start, end) = (tokens.path_start(name), tokens.skip(name + 1));
    let is_whole = matches!(tokens.before(start), ";" | "{" | "}") && tokens.at(end) == ";";
    let is_in_block = tokens.parent(start).is_some_and(|it| tokens.at(it) == "{");
    (is_whole && is_in_block).then(|| tokens.bytes(&(start..end + 1)))
}

/// `is_atomic` tells whether the call of a name may be that of an atomic operation.
fn find_in(
    tokens: &Tokens,
    language: Language,
    names: &Names,
    wanted: Wanted,
    is_atomic: &dyn Fn(usize) -> bool,
) -> Vec<(Range<usize>, Form)> {
    let mut found = Vec::new();
    // By their first token, with the end of each.
    let mut written: BTreeMap<usize, (usize, Written)> = BTreeMap::new();
    for index in tokens.all().filter(|&it| names.is_order(tokens, it, language)) {
        let path = tokens.path_start(index)..index + 1;
        if is_value(tokens, &path) {
            written.insert(path.start, (path.end, Written::default()));
        }
    }
    for index in tokens.all().filter(|&it| tokens.is_name(it) && is_atomic(it)) {
        let Some(arguments) = tokens.arguments(index + 1) else { continue };
        let Some(call) = call(tokens, index, arguments.len(), language) else { continue };
        if call.writes_orders {
            let orders = &arguments[arguments.len() - call.orders..];
            for order in orders {
                let has_names = written.range(order.clone()).next().is_some();
                if has_names && last_word(tokens, order.clone()).is_none() {
                    continue;
                }
                written.retain(|start, _| !order.contains(start));
                let details = Written {
                    word: None,
                    is_for_builtin: tokens.at(index).starts_with("__"),
                    fence: statement(tokens, index).filter(|_| call.is_fence),
                };
                written.insert(order.start, (order.end, details));
            }
        } else if wanted == Wanted::Implicit && (call.is_method || !names.is_own(tokens.at(index)))
        {
            let form = Form::Call {
                name_end: (!call.is_method).then(|| tokens.span(index).end),
                has_arguments: !arguments.is_empty(),
                compares: call.orders == 2,
            };
            found.push((tokens.bytes(&(index..tokens.skip(index + 1))), form));
        }
    }
    found.extend(written.into_iter().map(|(start, (end, details))| {
        let last = last_word(tokens, start..end).filter(|&it| it + 1 == end);
        let word = last.map(|it| tokens.at(it).to_owned());
        (tokens.bytes(&(start..end)), Form::Written(Written { word, ..details }))
    }));
    found
}

/// `seen` has the tokens of the file's code at which the program does something.
pub fn find(
    file: &Scanned,
    names: &Names,
    seen: &[(usize, Deed)],
    wanted: Wanted,
) -> Vec<(Range<usize>, Form)> {
    let (code, language) = (&file.code, file.file.language);
    let is_seen =
        |index: usize| deeds_at(seen, index..index.saturating_add(1)).any(|it| it != Deed::Call);
    let is_atomic = |index: usize| {
        // What is in the arguments of a macro is seen at the macro's name.
        let mut around = code.parents(index).filter(|&it| code.at(it) == "(");
        is_seen(index)
            || is_seen(code.path_start(index))
            || around.any(|it| is_seen(it.wrapping_sub(1)))
    };
    let mut found = find_in(code, language, names, wanted, &is_atomic);
    // Without such a fence, the next statement would become the body of an `if`.
    for (_, form) in &mut found {
        if let Form::Written(Written { fence, .. }) = form {
            fence.take_if(|it| code.starting_at(it.start).is_some_and(|it| file.is_bound(it)));
        }
    }
    for it in &file.macros {
        if last_word(&it.body, it.body.all()).is_none() {
            found.extend(find_in(&it.body, language, names, wanted, &|_| true));
        }
    }
    found
}
