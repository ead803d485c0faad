//! The places that give orders, and the copies of wrappers by which each gets instructions of its own.

use super::reach::{At, Finder, Leaf, Reach};
use crate::code::Role;
use bytecode::{Frontend, FunctionId, Owner, Symbol};
use graph::Order;
use rustc_hash::{FxHashMap, FxHashSet};
use source::{Diagnostic, Location};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PlaceId(usize);

/// What the instances of a template or of an inlined function have in common.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key {
    file: String,
    line: u32,
    pub column: u32,
    /// Among the operations at one column, as those of a macro are.
    deed: usize,
    /// A failure counts as a load, since one argument may give both.
    role: u8,
    /// Among the arguments that give an order for that role.
    argument: usize,
    order: u8,
}

/// One order that a place can give. If it is no constant there, each value is a place.
pub struct Place {
    pub key: Key,
    pub location: Location,
    pub through: Option<Location>,
    pub role: Role,
    pub order: Order,
    /// It is in a wrapper, and counts only where that is called through a pointer, or by the
    /// language's library.
    pub is_in_wrapper: bool,
}

/// For each leaf of a function, the place that gives it.
type Givers = Vec<Option<PlaceId>>;

/// How a function or a copy may differ from what is lowered.
pub struct Edits {
    pub original: FunctionId,
    /// Of a copy: the places that its callers stand for.
    pub callers: BTreeSet<PlaceId>,
    /// The copy that each call goes to.
    pub calls: Vec<(At, FunctionId)>,
    /// Indices into [`Plan::marks`].
    pub marks: Vec<usize>,
}

/// An atomic instruction, with the places that give its orders.
pub struct Mark {
    pub at: At,
    pub orders: Vec<(Role, PlaceId)>,
}

pub struct Plan {
    pub program: Arc<dyn Frontend>,
    /// The program's, and then the copies.
    pub symbols: Vec<Symbol>,
    pub edits: FxHashMap<FunctionId, Edits>,
    pub marks: Vec<Mark>,
    places: Vec<Place>,
}

struct Planner<'a> {
    finder: Finder<'a>,
    plan: Plan,
    ids: FxHashMap<Key, PlaceId>,
    copies: FxHashMap<(FunctionId, Givers), FunctionId>,
}

impl Plan {
    /// For a program in which only the `live` functions run.
    pub fn new(
        program: &Arc<dyn Frontend>,
        live: &FxHashSet<FunctionId>,
    ) -> Result<Plan, Diagnostic> {
        let authorship = (program.authorship())
            .ok_or_else(|| Diagnostic::new("the program does not tell who wrote its code"))?;
        let (edits, marks, places, ids, copies) = Default::default();
        let symbols = program.symbols().to_vec();
        let plan = Plan { program: Arc::clone(program), symbols, edits, marks, places };
        let finder = Finder::new(authorship, program.globals(), live);
        let mut planner = Planner { finder, plan, ids, copies };
        for &function in BTreeSet::from_iter(live) {
            if authorship.owner(function) == Some(Owner::Program) {
                planner.edit(function, function, &[]);
            }
        }
        Ok(planner.plan)
    }

    pub fn place(&self, id: PlaceId) -> &Place {
        &self.places[id.0]
    }
}

impl Planner<'_> {
    /// Plans a function, or a copy of one whose callers give some of its leaves.
    fn edit(&mut self, function: FunctionId, original: FunctionId, given: &[Option<PlaceId>]) {
        let Some(reach) = self.finder.reach(original) else { return };
        let mut calls: BTreeMap<At, (FunctionId, Givers)> = BTreeMap::new();
        let mut marks: BTreeMap<At, Vec<(Role, PlaceId)>> = BTreeMap::new();
        for (index, leaf) in reach.leaves.iter().enumerate() {
            let giver = given.get(index).copied().flatten();
            let Some(place) = giver.or_else(|| self.place(&reach, leaf)) else { continue };
            let Some((callee, inner)) = leaf.inner else {
                marks.entry(leaf.at).or_default().push((leaf.role, place));
                continue;
            };
            let givers = &mut calls.entry(leaf.at).or_insert((callee, Vec::new())).1;
            givers.resize(inner, None);
            givers.push(Some(place));
        }
        let calls = calls.into_iter().map(|(at, call)| (at, self.copy(call))).collect();
        let first = self.plan.marks.len();
        self.plan.marks.extend(marks.into_iter().map(|(at, orders)| Mark { at, orders }));
        let marks = (first..self.plan.marks.len()).collect();
        let callers = given.iter().flatten().copied().collect();
        self.plan.edits.insert(function, Edits { original, callers, calls, marks });
    }

    fn copy(&mut self, call: (FunctionId, Givers)) -> FunctionId {
        if let Some(&copy) = self.copies.get(&call) {
            return copy;
        }
        let (symbols, (original, given)) = (&mut self.plan.symbols, &call);
        let copy = FunctionId(symbols.len() as u32);
        symbols.push(symbols[original.0 as usize].clone());
        self.edit(copy, *original, given);
        self.copies.insert(call, copy);
        copy
    }

    /// Where a function itself gives a leaf.
    fn place(&mut self, reach: &Reach, leaf: &Leaf) -> Option<PlaceId> {
        let level = leaf.level.as_ref().filter(|_| leaf.order != Order::Relaxed)?;
        let role = |leaf: &Leaf| if leaf.role == Role::Failure { Role::Load } else { leaf.role };
        let beside = reach.leaves.iter().filter(|it| it.level == leaf.level);
        let deeds = beside.clone().map(|it| it.deed).filter(|&it| it < leaf.deed);
        let alike = beside.filter(|it| it.deed == leaf.deed && role(it) == role(leaf));
        let arguments = alike.map(|it| it.given_by).filter(|&it| it < leaf.given_by);
        let key = Key {
            file: level.location.file.clone(),
            line: level.location.line,
            column: level.column,
            deed: BTreeSet::from_iter(deeds).len(),
            // A compare-and-swap's failure is listed after its success.
            role: u8::MAX - role(leaf) as u8,
            argument: BTreeSet::from_iter(arguments).len(),
            order: leaf.order as u8,
        };
        let places = &mut self.plan.places;
        let id = *self.ids.entry(key).or_insert_with_key(|key| {
            places.push(Place {
                key: key.clone(),
                location: level.location.clone(),
                through: leaf.through.clone(),
                role: leaf.role,
                order: leaf.order,
                is_in_wrapper: false,
            });
            PlaceId(places.len() - 1)
        });
        places[id.0].is_in_wrapper |= leaf.is_open;
        Some(id)
    }
}
