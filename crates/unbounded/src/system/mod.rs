//! The automata, packed for the searches.
//!
//! Processes that start in one class are a *group*, whose threads are interchangeable. So a forbidden
//! row asks only for some thread of each column's group, whichever columns it names. Edges that differ
//! only in the value of their last read are one, which tests for a set of values.

pub mod cube;

use crate::fold::{Class, Folded, Mark};
use crate::matching::matching;
use cube::{Atom, Cube, FieldId, Layout};
use finite::{Action, Copies, Fact, Kind, ProcessId, Program};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::collections::BTreeSet;
use std::ops::Range;

finite::index! {
    /// A place in [`System::states`]. Those of a group are next to each other.
    StateId;
    /// A place in [`System::edges`].
    EdgeId;
    /// A place in [`System::groups`].
    GroupId;
    /// A place in [`System::cubes`].
    CubeId;
}

pub struct Edge {
    pub from: StateId,
    pub to: StateId,
    /// Never [`Kind::Local`].
    pub kind: Kind,
    pub reads: SmallVec<[FieldId; 2]>,
    pub writes: SmallVec<[Atom; 2]>,
    /// What it has to read, and the masks of the fields that it writes.
    test: CubeId,
    written: CubeId,
}

pub struct State {
    pub group: GroupId,
    pub class: Class,
    pub marks: Vec<Mark>,
    outgoing: Range<u32>,
    pub incoming: Vec<EdgeId>,
}

impl State {
    #[inline]
    pub fn outgoing(&self) -> impl Iterator<Item = EdgeId> + use<> {
        self.outgoing.clone().map(EdgeId)
    }
}

pub struct Group {
    pub processes: Vec<ProcessId>,
    /// `None` for any number.
    pub threads: Option<usize>,
    pub start: StateId,
    /// Its edges that write.
    pub writers: Vec<EdgeId>,
}

/// Why a state is forbidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The program's row in this place.
    Row(usize),
    /// One thread has this mark.
    Mark(Mark),
}

pub struct Goal {
    /// Different threads have these marks. They are in the order of the row's columns.
    pub wanted: Vec<(GroupId, Mark)>,
    pub cause: Cause,
}

impl Goal {
    /// The value that it writes beyond a quota, if that is all that is wrong with it.
    pub fn escape(&self) -> Option<Fact> {
        if let Cause::Mark(Mark::Escape(fact)) = self.cause { Some(fact) } else { None }
    }
}

#[derive(Default)]
pub struct System {
    pub layout: Layout,
    pub states: Vec<State>,
    pub edges: Vec<Edge>,
    pub groups: Vec<Group>,
    pub goals: Vec<Goal>,
    cubes: Vec<Cube>,
}

fn layout(program: &dyn Program, folded: &Folded) -> Layout {
    let tracked = folded.reach.read().filter(|&it| folded.reach.is_tracked(it)).map(|var| {
        let values = folded.reach.values(var).iter().copied().collect();
        (var, values, program.variable(var).initial.clone().count())
    });
    Layout::of(&Vec::from_iter(tracked))
}

impl System {
    #[inline]
    pub fn state(&self, state: StateId) -> &State {
        &self.states[state.index()]
    }

    #[inline]
    pub fn edge(&self, edge: EdgeId) -> &Edge {
        &self.edges[edge.index()]
    }

    #[inline]
    pub fn test(&self, edge: &Edge) -> &[u64] {
        &self.cubes[edge.test.index()]
    }

    #[inline]
    pub fn written(&self, edge: &Edge) -> &[u64] {
        &self.cubes[edge.written.index()]
    }

    #[inline]
    pub fn group_of(&self, state: StateId) -> &Group {
        &self.groups[self.state(state).group.index()]
    }

    pub fn has_many(&self) -> bool {
        self.groups.iter().any(|it| it.threads.is_none())
    }

    #[inline]
    pub fn has(&self, state: StateId, (group, mark): (GroupId, Mark)) -> bool {
        self.state(state).group == group && self.state(state).marks.contains(&mark)
    }

    /// If threads in these states meet a goal: for each of them, the column that it fills.
    pub fn columns(&self, goal: &Goal, states: &[StateId]) -> Option<SmallVec<[Option<usize>; 8]>> {
        let fits = |column: usize, thread: usize| self.has(states[thread], goal.wanted[column]);
        // Nearly all states fail this, which costs far less than a matching.
        let is_met = |column| (0..states.len()).any(|thread| fits(column, thread));
        if !(0..goal.wanted.len()).all(is_met) {
            return None;
        }
        matching(goal.wanted.len(), states.len(), fits)
    }

    fn add_edge(&mut self, (from, to): (StateId, StateId), actions: &[&Action], cubes: &mut Cubes) {
        let (layout, first) = (&self.layout, actions[0]);
        let fields = |facts: &finite::Facts| {
            SmallVec::<[_; 2]>::from_iter(facts.iter().map(|&it| layout.field_of(layout.atom(it))))
        };
        let [mut test, written] = [&first.reads, &first.writes].map(|facts| {
            let mut masks = layout.any();
            fields(facts).iter().for_each(|&it| cube::add(&mut masks, &layout.field(it).mask));
            masks
        });
        let mut allowed = layout.any();
        let reads = actions.iter().flat_map(|it| &it.reads);
        reads.for_each(|&it| cube::set(&mut allowed, layout.atom(it).index()));
        cube::remove(&mut test, &allowed);
        let [test, written] = [test, written].map(|it| CubeId::at(cubes.insert_full(it).0));
        let writes = first.writes.iter().map(|&it| layout.atom(it)).collect();
        let (kind, reads) = (first.kind, fields(&first.reads));
        self.edges.push(Edge { from, to, kind, reads, writes, test, written });
    }

    fn add_group(&mut self, folded: &Folded, start: Class, cubes: &mut Cubes) {
        let (group, first) = (GroupId::at(self.groups.len()), self.states.len());
        let first_edge = self.edges.len();
        let mut classes = IndexSet::<_, FxBuildHasher>::from_iter([start]);
        while let Some(&class) = classes.get_index(self.states.len() - first) {
            let (from, folding) = (StateId::at(self.states.len()), &folded.classes[class.index()]);
            let mut alike = IndexMap::<_, Vec<&Action>, FxBuildHasher>::default();
            for &(action, to) in &folding.edges {
                let action @ Action { kind, reads, writes } = &folded.actions[action.index()];
                if to != class || !writes.is_empty() {
                    let to = StateId::at(first + classes.insert_full(to).0);
                    let reads = reads.split_last().map(|(last, rest)| (last.var, rest));
                    alike.entry((to, kind, reads, writes)).or_default().push(action);
                }
            }
            let begin = self.edges.len() as u32;
            alike.iter().for_each(|(key, actions)| self.add_edge((from, key.0), actions, cubes));
            let (marks, outgoing) = (folding.marks.clone(), begin..self.edges.len() as u32);
            self.states.push(State { group, class, marks, outgoing, incoming: Vec::new() });
        }
        let edges = (first_edge..self.edges.len()).map(EdgeId::at);
        let writers = edges.filter(|&it| !self.edge(it).writes.is_empty()).collect();
        let start = StateId::at(first);
        self.groups.push(Group { processes: Vec::new(), threads: Some(0), start, writers });
    }

    fn add_goals(&mut self, program: &dyn Program, groups: &FxHashMap<ProcessId, GroupId>) {
        let mut seen = FxHashSet::default();
        for (place, row) in program.forbidden().iter().enumerate() {
            let wanted = Vec::from_iter(row.iter().map(|it| (groups[&it.0], Mark::Label(it.1))));
            let mut sorted = wanted.clone();
            sorted.sort_unstable();
            self.goals
                .extend(seen.insert(sorted).then_some(Goal { wanted, cause: Cause::Row(place) }));
        }
        let marks =
            self.states.iter().flat_map(|state| state.marks.iter().map(|&it| (it, state.group)));
        for (mark, group) in BTreeSet::from_iter(marks.filter(|it| !matches!(it.0, Mark::Label(_))))
        {
            self.goals.push(Goal { wanted: vec![(group, mark)], cause: Cause::Mark(mark) });
        }
    }

    pub fn of(program: &dyn Program, folded: &Folded, merges: bool) -> System {
        let mut system = System { layout: layout(program, folded), ..System::default() };
        let (mut by_start, mut groups, mut cubes) =
            (FxHashMap::default(), FxHashMap::default(), Cubes::default());
        for &(process, _, start) in &folded.starts {
            let id = *by_start.entry((start, (!merges).then_some(process))).or_insert_with(|| {
                system.add_group(folded, start, &mut cubes);
                GroupId::at(system.groups.len() - 1)
            });
            let (group, copies) = (&mut system.groups[id.index()], program.process(process).copies);
            group.processes.push(process);
            group.threads = group.threads.filter(|_| copies == Copies::One).map(|it| it + 1);
            groups.insert(process, id);
        }
        for (place, edge) in system.edges.iter().enumerate() {
            system.states[edge.to.index()].incoming.push(EdgeId::at(place));
        }
        system.cubes = cubes.into_iter().collect();
        system.add_goals(program, &groups);
        system
    }
}

type Cubes = IndexSet<Cube, FxBuildHasher>;
