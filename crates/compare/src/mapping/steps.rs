//! Optimisations that change the shape of a program. Each update is one cell here.
//!
//! Within one model, one step is enough: if a series of them is unsound, so is one of them, on a test
//! no larger. Across two, a step may break what only the next one shows; see `Question::sequels`.

use crate::execution::{Cell, Dependency, Execution};
use crate::language::{InstructionId, Kind};
use crate::picker::{Picker, Subject};
use itertools::Itertools;
use sat::{Bit, Logic};

#[derive(Clone, Debug)]
pub(crate) enum Step {
    /// One thread runs after another.
    Sequence,
    /// Two neighbours change places, if they share no location and no dependency.
    Reorder([Vec<InstructionId>; 2]),
    /// Of two neighbours at one location, the second load or fence goes, or the first store.
    Merge([Vec<InstructionId>; 2], [Kind; 2]),
}

/// The cells at which threads start.
fn starts(source: &Execution) -> impl Iterator<Item = usize> + Clone + '_ {
    (0..source.size()).filter(|&it| it == 0 || source.po[(it - 1, it)] == Bit::FALSE)
}

impl Step {
    /// The source after any one of the steps, at any place, or after none.
    pub fn take_one(steps: &[Step], picker: &mut Picker, source: &Execution) -> Execution {
        let places = Vec::from_iter(
            steps.iter().flat_map(|step| step.places(source).into_iter().map(move |it| (step, it))),
        );
        let mut target = source.clone();
        for (&(step, place), is_taken) in
            places.iter().zip(picker.one_of(Subject::Step, 0, places.len() + 1))
        {
            let applies = step.applies(picker.logic, source, place);
            let when = picker.logic.and(is_taken, applies);
            step.take(picker.logic, source, &mut target, place, when);
        }
        target.tidy(picker.logic);
        target
    }

    fn places(&self, source: &Execution) -> Vec<(usize, usize)> {
        match self {
            Step::Sequence => starts(source)
                .tuple_combinations()
                .flat_map(|(one, other)| [(one, other), (other, one)])
                .collect(),
            _ => (0..source.size())
                .tuple_windows()
                .filter(|&it| source.po[it] == Bit::TRUE)
                .collect(),
        }
    }

    fn applies(
        &self,
        logic: &mut Logic,
        source: &Execution,
        place @ (first, second): (usize, usize),
    ) -> Bit {
        let (Step::Reorder(ends) | Step::Merge(ends, _)) = self else {
            return if source.language.scopes.is_some() {
                source.scopes[0][place]
            } else {
                Bit::TRUE
            };
        };
        let mut conditions = Vec::from_iter(source.dependencies.iter().map(|it| !it[place]));
        for (cell, wanted) in [first, second].into_iter().zip(ends) {
            conditions.push(source.cells[cell].is(logic, |it| wanted.contains(&it.instruction)));
        }
        // No condition is between them.
        let control = source.dependency(Dependency::Control);
        conditions.extend((0..first).map(|it| {
            logic.select(control[(it, first)], control[(it, second)], !control[(it, second)])
        }));
        match self {
            Step::Merge(_, [Kind::Fence, _]) => {}
            Step::Merge(_, [Kind::Load, _]) => {
                let sources = source.rf.column(first).zip(source.rf.column(second));
                conditions.extend(
                    sources
                        .map(|(one, other)| logic.select(one, other, !other))
                        .chain([source.loc[place]]),
                );
            }
            Step::Merge(_, [_, Kind::Load]) => conditions.push(source.rf[place]),
            Step::Merge(..) => conditions
                .extend(source.rf.row(first).iter().map(|&it| !it).chain([source.co[place]])),
            _ => conditions.push(!source.loc[place]),
        }
        logic.all(conditions)
    }

    fn take(
        &self,
        logic: &mut Logic,
        source: &Execution,
        target: &mut Execution,
        (first, second): (usize, usize),
        when: Bit,
    ) {
        match self {
            Step::Sequence => {
                let thread = |start| {
                    (start..source.size())
                        .filter(move |&it| it == start || source.po[(start, it)] == Bit::TRUE)
                };
                for pair in thread(first).cartesian_product(thread(second)) {
                    target.po[pair] = logic.or(target.po[pair], when);
                }
            }
            Step::Reorder(_) => {
                target.po[(first, second)] = logic.and(target.po[(first, second)], !when);
                target.po[(second, first)] = logic.or(target.po[(second, first)], when);
            }
            Step::Merge(_, kinds) => {
                let gone = if kinds[1] == Kind::Store { first } else { second };
                let forms = Vec::from_iter(
                    target.cells[gone].forms().map(|(form, bit)| (form, logic.and(bit, !when))),
                );
                target.cells[gone] = Cell::new(logic, source.language, gone, forms);
                // What used the second load's value uses the first's.
                for (old, new) in source
                    .dependencies
                    .iter()
                    .zip(&mut target.dependencies)
                    .filter(|_| kinds[0] == Kind::Load)
                {
                    for later in second + 1..source.size() {
                        let moved = logic.and(old[(second, later)], when);
                        new[(first, later)] = logic.or(new[(first, later)], moved);
                    }
                }
            }
        }
    }
}
