//! Lines and names, from debug information.
//!
//! Nothing checks that metadata makes sense, and it can have cycles. So every walk over it is
//! bounded, and gives up where it meets what it does not expect.

mod activations;
mod authorship;
mod heap;
mod info;
mod locate;
mod names;
mod parts;
mod path;
mod signature;
mod types;

pub use locate::{author_of, is_library_code, is_precompiled, locate, locate_symbol, position};
pub use names::readable;
pub use signature::signature;

use crate::ir::{Body, Module, Node, Provenance};
use crate::program::Program;
use bytecode::Object;
use source::Site;
use types::SourceType;

/// How many links of a chain of nodes are followed.
const CHAIN_LIMIT: usize = 256;

/// A variable of the source.
struct Variable<'a> {
    name: Option<String>,
    ty: Option<SourceType<'a>>,
}

impl<'a> Variable<'a> {
    fn read(module: &'a Module, node: Node) -> Option<Variable<'a>> {
        let mut record = module.record(node)?;
        if let Some(inner) = record.node("var") {
            record = module.record(inner)?;
        }
        let ty = record.node("type").and_then(|ty| SourceType::read(module, ty));
        let name = record.text("name").filter(|_| !record.words("flags").contains("Artificial"));
        Some(Variable { name: name.map(Into::into), ty })
    }

    fn global(program: &'a Program, index: usize) -> Option<Variable<'a>> {
        let (unit, node) = program.descriptions[index]?;
        Variable::read(&program.units[unit].module, node)
    }

    fn path(self, offset: u64, size: u64) -> Option<String> {
        let within =
            self.ty.map_or_else(|| path::displacement(offset), |ty| path::path(ty, offset, size));
        Some(self.name? + &within)
    }
}

/// Whether a variable is declared in a function's own braces, and not in a block within them.
pub fn is_outermost(module: &Module, body: &Body, variable: Node) -> bool {
    module.record(variable).and_then(|record| record.node("scope")) == body.subprogram
}

pub fn name(program: &Program, object: Object, offset: u64, size: u64) -> Option<String> {
    match object {
        Object::Global(address) => {
            let index = program.global_at(address)?;
            let global = &program.globals[index];
            let offset = offset.wrapping_add(address.0 - global.address.0);
            // A compiler's own names, such as a string literal's, start with a dot.
            let symbol = || Some(&global.name).filter(|name| !name.starts_with('.'));
            let described = Variable::global(program, index).and_then(|it| it.path(offset, size));
            described.or_else(|| Some(readable(symbol()?) + &path::displacement(offset)))
        }
        Object::Local(site) => local_name(program, site, offset, size),
        Object::Heap(site) => heap::path(program, program.place(site)?, offset, size),
    }
}

fn local_name(program: &Program, site: Site, offset: u64, size: u64) -> Option<String> {
    let place = program.place(site)?;
    let (module, body) = (&place.unit.module, place.body?);
    let local = body.locals.iter().find(|local| local.offset == place.offset)?;
    match local.variable {
        Some(variable) => Variable::read(module, variable)?.path(offset, size),
        None => (module.text.provenance == Provenance::Given && body.subprogram.is_none())
            .then(|| format!("%{}{}", local.name, path::displacement(offset))),
    }
}
