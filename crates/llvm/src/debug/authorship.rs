//! Which code is the program's, and which its language's. Unlike for a trace, a library that is
//! installed among the system's headers is the program's.

use super::types::SourceType;
use super::{activations, locate};
use crate::ir::{Module, Node, Provenance};
use crate::parse::Record;
use crate::program::Program;
use crate::{cpp, lower};
use bytecode::{Author, Authorship, Duty, Function, FunctionId, Level, Owner};
use source::Site;

/// The names of the type of memory orders, in Rust and in C and C++.
const ORDER_TYPES: [&str; 2] = ["Ordering", "memory_order"];

/// Through this, `atomic::wait` makes its loads, with its caller's order.
const WAITING: &str = "__atomic_wait_address_v";

impl Authorship for Program {
    fn owner(&self, function: FunctionId) -> Option<Owner> {
        let origin = (*self.definitions.get(function.0 as usize)?)?;
        let module = &self.units[origin.unit].module;
        let subprogram = module.subprogram(origin.symbol).and_then(|it| module.record(it));
        let described = subprogram.and_then(|it| owner(module, &it));
        Some(described.unwrap_or_else(|| undescribed(module, &module.symbol(origin.symbol).name)))
    }

    fn lower_with_all_sites(&self, function: FunctionId) -> Function {
        lower::lower_with_sites(self, function)
    }

    fn levels(&self, site: Site) -> Vec<Level> {
        let Some(place) = self.place(site) else { return Vec::new() };
        let module = &place.unit.module;
        let level = |(subprogram, at): (Record<'_>, Option<Node>)| {
            let record = at.and_then(|it| module.record(it));
            let location = at.and_then(|it| locate::location(module, it));
            Some(Level {
                owner: owner(module, &subprogram)?,
                location: location.or_else(|| locate::locate(place))?,
                column: record.as_ref().and_then(|it| it.number("column")).unwrap_or(0) as u32,
                call: record.and_then(|it| it.node("inlinedAt")).map(|it| it.0),
                takes_order: takes_order(module, &subprogram),
            })
        };
        let levels = Vec::from_iter(activations::subprograms(place).into_iter().filter_map(level));
        if !levels.is_empty() {
            return levels;
        }
        let owner = undescribed(module, &module.symbol(place.function).name);
        let bare = |location| Level { owner, location, column: 0, call: None, takes_order: false };
        Vec::from_iter(locate::locate(place).map(bare))
    }
}

fn owner(module: &Module, subprogram: &Record<'_>) -> Option<Owner> {
    let file = locate::spelling(module, &module.record(subprogram.node("file")?)?)?;
    let is_languages =
        module.text.is_rust() || cpp::is_library_file(&file) || file.contains("/lib/clang/");
    Some(match activations::author(module, &file) {
        Author::Library(Duty::Atomics) if is_languages => Owner::Atomics,
        Author::Library(_) if is_languages => Owner::Language,
        _ if file.contains(cpp::RUNTIME_PATH) => Owner::Language,
        _ => Owner::Program,
    })
}

/// Of a function without debug information. In C and C++ that is `nodebug`, and so acts for its
/// caller, unless it is the runtime's.
fn undescribed(module: &Module, symbol: &str) -> Owner {
    let is_standard = symbol.starts_with("_ZSt") || symbol.starts_with("_ZNSt");
    match &module.text {
        text if text.provenance == Provenance::Given => Owner::Program,
        text if text.is_rust() || text.path.starts_with(cpp::RUNTIME_PATH) => Owner::Language,
        _ if is_standard && !symbol.contains(WAITING) => Owner::Language,
        _ => Owner::Atomics,
    }
}

fn takes_order(module: &Module, subprogram: &Record<'_>) -> bool {
    let types = || module.record(module.record(subprogram.node("type")?)?.node("types")?);
    let is_order =
        |node| SourceType::read(module, node).is_some_and(|it| ORDER_TYPES.contains(&&*it.name()));
    types().is_some_and(|types| types.nodes().any(is_order))
}
