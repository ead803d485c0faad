//! From a place in the IR to a line of the source.

use super::{CHAIN_LIMIT, activations, names};
use crate::ir::{Body, Module, Node, Provenance, SymbolId};
use crate::parse::Record;
use crate::program::Place;
use crate::{Position, rust};
use bytecode::Author;
use source::Location;
use std::path::{Path, PathBuf};
use std::{env, iter};

/// The line of an instruction or a parameter. Without debug information, its line in the IR.
pub fn locate(place: Place<'_>) -> Option<Location> {
    let module = &place.unit.module;
    let described = place.body.and_then(|body| describe(module, body, place));
    Some(described.unwrap_or_else(|| Location {
        file: module.text.path.clone(),
        line: module.text.line(place.offset),
        function: Some(names::readable(module.symbol(place.function).link_name())),
    }))
}

/// Where a function or a variable is defined, in the file that the user gave.
pub fn locate_symbol(module: &Module, symbol: SymbolId, variable: Option<Node>) -> Location {
    let described = || match variable {
        Some(variable) => location(module, module.record(variable)?.node("var")?),
        None => location(module, module.body(symbol).ok()?.subprogram?),
    };
    let text = &module.text;
    let line = text.line(module.symbol(symbol).offset);
    let in_source = (text.provenance == Provenance::Compiled).then(described).flatten();
    in_source.unwrap_or(Location { file: text.path.clone(), line, function: None })
}

/// Whether a function comes from one of the system's or the compiler's headers.
pub fn is_library_code(module: &Module, body: &Body) -> bool {
    match body.subprogram {
        Some(node) => file_of(module, node).is_some_and(|file| is_library_file(module, &file)),
        // The compiler's headers mark their functions `nodebug`.
        None => module.text.provenance == Provenance::Compiled,
    }
}

/// The line and column of an instruction, at the innermost of its inlined calls that is the user's.
pub fn position(place: Place<'_>) -> Option<Position> {
    let (module, body) = (&place.unit.module, place.body?);
    let first = body.instructions[body.index_at(place.offset)?].location;
    let calls = iter::successors(first, |node| module.record(*node)?.node("inlinedAt"));
    calls.take(CHAIN_LIMIT).find_map(|node| {
        let Location { file, line, .. } = location(module, node)?;
        let column = u32::try_from(module.record(node)?.number("column")?).ok()?;
        (!is_library_file(module, &file)).then_some(Position { file, line, column })
    })
}

/// Who wrote the function of a `DISubprogram`.
pub fn author_of(module: &Module, subprogram: Node) -> Option<Author> {
    Some(activations::author(module, &file_of(module, subprogram)?))
}

/// The file of a `DISubprogram` that has a line.
fn file_of(module: &Module, subprogram: Node) -> Option<String> {
    let subprogram = module.record(subprogram)?;
    subprogram.number("line").filter(|line| *line != 0)?;
    spelling(module, &module.record(subprogram.node("file")?)?)
}

/// Whether a function was optimised before it came here, as Rust's `std` is.
pub fn is_precompiled(module: &Module, subprogram: Option<Node>) -> bool {
    let subprogram = subprogram.and_then(|node| module.record(node));
    subprogram.is_some_and(|it| it.words("spFlags").contains("DISPFlagOptimized"))
}

pub(super) fn is_library_file(module: &Module, file: &str) -> bool {
    if module.text.is_rust() {
        return rust::is_library_file(file);
    }
    let is_system = file.starts_with("/usr/include/") || file.contains("/lib/clang/");
    file != module.text.path && (is_system || crate::cpp::is_library_file(file))
}

fn describe(module: &Module, body: &Body, place: Place<'_>) -> Option<Location> {
    let subprogram = body.subprogram?;
    let declaration = || {
        let mut variables =
            body.locals.iter().filter_map(|local| Some((local.offset, local.variable?)));
        location(module, variables.find(|(offset, _)| *offset == place.offset)?.1)
    };
    // What has no line of its own takes that of the code before it.
    let index = body.index_at(place.offset);
    let own = |index: usize| user_location(module, body.instructions[index].location?);
    index
        .and_then(own)
        .or_else(declaration)
        .or_else(|| (0..index?).rev().take(CHAIN_LIMIT).find_map(own))
        .or_else(|| location(module, subprogram))
}

/// The innermost of the inlined calls at a `DILocation` that is in the user's own code.
fn user_location(module: &Module, node: Node) -> Option<Location> {
    let calls = iter::successors(Some(node), |node| module.record(*node)?.node("inlinedAt"));
    let mut locations =
        calls.take(CHAIN_LIMIT).filter_map(|node| location(module, node)).peekable();
    let innermost = locations.peek().cloned();
    locations.find(|location| !is_library_file(module, &location.file)).or(innermost)
}

/// The line of a node that has one, with the file and the function from its scopes.
pub(super) fn location(module: &Module, node: Node) -> Option<Location> {
    let outer = |record: &Record<'_>| module.record(record.node("scope")?);
    let scopes: Vec<_> = iter::successors(module.record(node), outer).take(CHAIN_LIMIT).collect();
    let line = u32::try_from(scopes.first()?.number("line")?).ok().filter(|line| *line != 0)?;
    let file = module.record(scopes.iter().find_map(|scope| scope.node("file"))?)?;
    let function = scopes.iter().find(|scope| scope.kind == "DISubprogram");
    let function = function.and_then(|it| Some(names::function(module, it)?.text));
    Some(Location { file: spelling(module, &file)?, line, function })
}

/// A path that opens a `DIFile` from the current folder: the user's own, if it is that file.
pub(super) fn spelling(module: &Module, file: &Record<'_>) -> Option<String> {
    let folder = file.text("directory").unwrap_or_default();
    let path: PathBuf = Path::new(&*folder).join(&*file.text("filename")?).components().collect();
    let current = env::current_dir().unwrap_or_default();
    if path == current.join(&module.text.path) {
        return Some(module.text.path.clone());
    }
    let relative = path.strip_prefix(&current).ok().filter(|_| !path.starts_with("/usr"));
    Some(relative.unwrap_or(&path).display().to_string())
}
