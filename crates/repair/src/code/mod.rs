//! The compiled program: where it makes atomic accesses, where its orders flow, and the same
//! program with other orders.

pub mod body;
pub mod flow;
pub mod varied;

use crate::sources::Sources;
use bytecode::{Author, Callee, Duty, Function, FunctionId, Instruction, Loading, Op, Rmw};
use llvm::Mapped;
use rustc_hash::{FxHashMap, FxHashSet};
use source::Site;

/// What an order is the order of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A load.
    Load,
    /// A store.
    Store,
    /// A read-modify-write, or a compare-and-swap that stores.
    Update,
    /// A compare-and-swap that does not store.
    Failure,
    /// A fence.
    Fence,
}

/// What the user's code does at a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deed {
    /// An atomic access of so many bytes or a fence, by itself or by the library's wrapper for it.
    /// It `swaps` if it is an update that ignores what it reads.
    Atomic { role: Role, size: u8, swaps: bool },
    /// A call of one of the user's functions that has such a deed.
    Call,
}

/// A deed, at a byte of a file.
#[derive(Clone, Copy, Debug)]
pub struct Activity {
    pub file: usize,
    pub offset: usize,
    pub deed: Deed,
}

/// The role of an instruction's first order, and its size.
fn atomic(op: &Op) -> Option<(Role, u8)> {
    match *op {
        Op::Load { how: Loading::Atomic(_), size, .. } => Some((Role::Load, size)),
        Op::Store { order: Some(_), size, .. } => Some((Role::Store, size)),
        Op::Rmw { size, .. } => Some((Role::Update, size)),
        Op::CompareExchange(ref exchange) => Some((Role::Update, exchange.size)),
        Op::Fence(_) => Some((Role::Fence, 0)),
        _ => None,
    }
}

pub fn callee(op: &Op) -> Option<FunctionId> {
    let Op::Call(call) = op else { return None };
    if let Callee::Direct(function) = call.callee { Some(function) } else { None }
}

pub fn instructions(function: &Function) -> impl Iterator<Item = &Instruction> {
    function.blocks.iter().flat_map(|block| &block.body)
}

/// The functions that the user wrote.
fn users_functions(mapped: &Mapped) -> Vec<FunctionId> {
    let all = (0..mapped.program().symbols().len() as u32).map(FunctionId);
    all.filter(|&it| mapped.author(it) == Some(Author::User)).collect()
}

/// What the library's wrappers of atomic instructions do.
struct Wrappers<'a> {
    mapped: &'a Mapped,
    known: FxHashMap<FunctionId, Option<Deed>>,
}

impl Wrappers<'_> {
    fn atomic(&mut self, op: &Op) -> Option<Deed> {
        let Some(function) = callee(op) else {
            let swaps = matches!(op, Op::Rmw { op: Rmw::Exchange, .. });
            return atomic(op).map(|(role, size)| Deed::Atomic { role, size, swaps });
        };
        if let Some(&known) = self.known.get(&function) {
            return known;
        }
        self.known.insert(function, None);
        self.mapped.author(function).filter(|&it| it == Author::Library(Duty::Atomics))?;
        let found =
            instructions(&self.mapped.program().lower(function)).find_map(|it| self.atomic(&it.op));
        self.known.insert(function, found);
        found
    }
}

/// Each deed of the user's functions.
pub fn deeds(mapped: &Mapped) -> Vec<(FunctionId, Site, Deed)> {
    let mut wrappers = Wrappers { mapped, known: FxHashMap::default() };
    let (mut deeds, mut calls) = (Vec::new(), Vec::new());
    for id in users_functions(mapped) {
        for Instruction { op, site } in instructions(&mapped.program().lower(id)) {
            match wrappers.atomic(op) {
                Some(deed) => deeds.push((id, *site, deed)),
                None => calls.extend(callee(op).map(|callee| (id, *site, callee))),
            }
        }
    }
    loop {
        let active = FxHashSet::from_iter(deeds.iter().map(|it| it.0));
        let before = deeds.len();
        let found = calls.extract_if(.., |it| active.contains(&it.2));
        deeds.extend(found.map(|(caller, site, _)| (caller, site, Deed::Call)));
        if deeds.len() == before {
            return deeds;
        }
    }
}

/// The deeds that are in the user's files.
pub fn activities(mapped: &Mapped, sources: &Sources) -> Vec<Activity> {
    let lines = Vec::from_iter(sources.files.iter().map(|it| it.line_starts()));
    let place = |(_, site, deed)| {
        let position = mapped.position(site)?;
        let file = sources.find(position.file.as_ref())?;
        let start = *lines[file].get(position.line.checked_sub(1)? as usize)?;
        let offset = sources.files[file].offset(start, position.column)?;
        Some(Activity { file, offset, deed })
    };
    deeds(mapped).into_iter().filter_map(place).collect()
}
