//! All executions whose threads have given lengths, as one [`Execution`] and facts about its bits.
//!
//! Locations and groups are equivalences, and values are not there, so the only symmetry is among
//! threads of one length. Those are sorted by the kinds of their events.

use super::{Cell, Dependency, Execution, Form, Part};
use crate::language::{InstructionId, Kind, Language};
use itertools::Itertools;
use sat::{Bit, Logic, Matrix};

/// What executions may have.
#[derive(Clone, Debug)]
pub(crate) struct Space {
    pub language: &'static Language,
    pub forms: Vec<Form>,
    /// By [`Dependency`].
    pub dependencies: [bool; 3],
    /// Whether threads may share a group, and whether they may be on different devices.
    pub scopes: [bool; 2],
    /// Whether fences stand between the events that count, and are not among them.
    pub has_free_fences: bool,
}

/// Where a cell is.
#[derive(Clone, Copy)]
struct Seat {
    thread: usize,
    /// The cell that counts which is next, or this one.
    counted: usize,
}

impl Space {
    pub fn offers(&self, instruction: InstructionId) -> bool {
        self.forms.iter().any(|it| it.instruction == instruction)
    }

    /// Nothing, if some event has no form to take.
    pub fn executions(&self, logic: &mut Logic, lengths: &[usize]) -> Option<Execution> {
        let (mut cells, mut seats) = (Vec::new(), Vec::new());
        for (thread, &length) in lengths.iter().enumerate() {
            for place in 0..length {
                if place > 0 && self.has_free_fences {
                    self.add_gap(logic, &mut cells);
                }
                seats.resize(cells.len() + 1, Seat { thread, counted: cells.len() });
                cells.push(self.counted_cell(logic, cells.len(), place, length)?);
            }
        }
        let size = cells.len();
        let po = Matrix::of(size, |from, to| {
            (from < to && seats[from].thread == seats[to].thread).into()
        });
        let pair = pairs(logic, &cells, &seats, &po);
        let accesses = Vec::from_iter(cells.iter().map(|it| it.accesses));
        let loc = equivalence(logic, &accesses);
        pair.pairs().for_each(|(read, write, bit)| logic.grant([!bit, loc[(read, write)]]));
        let mut execution = Execution {
            language: self.language,
            scopes: self.scopes(logic, &seats, lengths.len()),
            dependencies: Dependency::ALL
                .map(|kind| self.dependency(logic, kind, &cells, &seats, &pair)),
            rf: reads_from(logic, &cells, &loc, &pair),
            co: coherence(logic, &cells, &loc),
            cells,
            po,
            pair,
            loc,
        };
        close_control(logic, &mut execution, &seats);
        let is_well_typed = execution.is_well_typed(logic);
        logic.grant([is_well_typed]);
        sort_threads(logic, &execution, &seats);
        Some(execution)
    }

    fn counted_cell(
        &self,
        logic: &mut Logic,
        cell: usize,
        place: usize,
        length: usize,
    ) -> Option<Cell> {
        let fits = |form: &&Form| match form.part {
            Part::Whole => !self.has_free_fences || form.kind(self.language) != Kind::Fence,
            Part::Read => place + 1 < length,
            Part::Write => place > 0,
        };
        let forms = Vec::from_iter(self.forms.iter().filter(fits).copied());
        let bits = (!forms.is_empty()).then(|| logic.one_of(forms.len()))?;
        Some(Cell::new(logic, self.language, cell, forms.into_iter().zip(bits)))
    }

    /// Room for two different fences.
    fn add_gap(&self, logic: &mut Logic, cells: &mut Vec<Cell>) {
        let fences = Vec::from_iter(
            self.forms.iter().copied().filter(|it| it.kind(self.language) == Kind::Fence),
        );
        let mut earlier: Option<(Bit, Vec<Bit>)> = None;
        for _ in 0..fences.len().min(2) {
            let mut bits = logic.one_of(fences.len() + 1);
            let is_empty = bits.remove(0);
            if let Some((was_empty, earlier)) = earlier {
                logic.grant([!was_empty, is_empty]);
                earlier.iter().zip(&bits).for_each(|(&one, &other)| logic.grant([!one, !other]));
            }
            let forms = fences.iter().copied().zip(bits.clone());
            cells.push(Cell::new(logic, self.language, cells.len(), forms));
            earlier = Some((is_empty, bits));
        }
    }

    /// Whether the fences that do not count are where some execution of the space has them: in
    /// gaps, of which each has two different ones at most, under the condition of the next access.
    pub(super) fn holds_fences(&self, logic: &mut Logic, execution: &Execution) -> Bit {
        if !self.has_free_fences {
            return Bit::TRUE;
        }
        let Execution { cells, po, .. } = execution;
        let (accesses, present) =
            (execution.set(|it| it.accesses), execution.set(|it| it.is_present));
        let order = po.between(logic, &present, &present);
        let further = order.then(logic, &order);
        let next = order.difference(logic, &further);
        let (has_next, has_previous) = (next.domain(logic), next.range(logic));
        let control = execution.dependency(Dependency::Control);
        let mut faults = Vec::new();
        for cell in (0..cells.len()).filter(|&it| accesses[it] != Bit::TRUE) {
            let is_inside = logic.and(has_next[cell], has_previous[cell]);
            faults.push(logic.all([present[cell], !accesses[cell], !is_inside]));
        }
        for (fence, second, is_next) in next.pairs() {
            let follows = logic.and(is_next, !accesses[fence]);
            let mut reasons = Vec::new();
            for (form, bit) in cells[fence].forms() {
                let is_same = cells[second].is(logic, |it| it == form);
                reasons.push(logic.and(bit, is_same));
            }
            for (third, &is_next) in next.row(second).iter().enumerate() {
                reasons.push(logic.all([is_next, !accesses[second], !accesses[third]]));
            }
            for (own, later) in control.column(fence).zip(control.column(second)) {
                reasons.push(logic.select(own, !later, later));
            }
            let has_reason = logic.any(reasons);
            faults.push(logic.and(follows, has_reason));
        }
        !logic.any(faults)
    }

    fn scopes(&self, logic: &mut Logic, seats: &[Seat], threads: usize) -> [Matrix; 2] {
        let all = vec![Bit::TRUE; threads];
        let group = if self.scopes[0] { equivalence(logic, &all) } else { Matrix::diagonal(&all) };
        let device = if self.scopes[1] {
            equivalence(logic, &all)
        } else {
            Matrix::of(threads, |_, _| Bit::TRUE)
        };
        group.pairs().for_each(|(one, other, bit)| logic.grant([!bit, device[(one, other)]]));
        [group, device].map(|it| {
            Matrix::of(seats.len(), |one, other| it[(seats[one].thread, seats[other].thread)])
        })
    }

    /// Between the cells that count. Both halves of an update have one address and one condition.
    /// `litmus` takes the operand of an update that is one event for a part of its address.
    fn dependency(
        &self,
        logic: &mut Logic,
        kind: Dependency,
        cells: &[Cell],
        seats: &[Seat],
        pair: &Matrix,
    ) -> Matrix {
        let relation = Matrix::of(cells.len(), |read, later| {
            let Cell { reads, writes, accesses, .. } = cells[later];
            let Seat { thread, counted } = seats[later];
            let can_follow = read < later && seats[read].thread == thread && counted == later;
            let can_depend = match kind {
                _ if !can_follow || !self.dependencies[kind as usize] => Bit::FALSE,
                Dependency::Address => accesses,
                Dependency::Data => logic.and(writes, !reads),
                Dependency::Control => Bit::TRUE,
            };
            // Only an exclusive pair has room for code between its halves.
            let has_room = cells[read].is(logic, |it| {
                kind != Dependency::Address && self.language[it.instruction].is_exclusive()
            });
            let is_apart = logic.or(!pair[(read, later)], has_room);
            let is_possible = logic.all([can_depend, cells[read].reads, is_apart]);
            logic.variable_if(is_possible)
        });
        for (first, second, bit) in pair.pairs().filter(|_| kind != Dependency::Data) {
            for read in 0..first {
                logic.grant([!bit, !relation[(read, first)], relation[(read, second)]]);
                logic.grant([!bit, relation[(read, first)], !relation[(read, second)]]);
            }
        }
        relation
    }
}

/// The read of an update is right before its write, with no fence between them.
fn pairs(logic: &mut Logic, cells: &[Cell], seats: &[Seat], po: &Matrix) -> Matrix {
    let mut pair = Matrix::empty(cells.len());
    for read in (1..cells.len())
        .map(|it| it - 1)
        .filter(|&it| seats[it].counted == it && po[(it, it + 1)] == Bit::TRUE)
    {
        let write = seats[read + 1].counted;
        for (form, bit) in cells[read].forms().filter(|it| it.0.part == Part::Read) {
            let rest = cells[write].is(logic, |it| it == Form { part: Part::Write, ..form });
            logic.grant([!bit, rest]);
            logic.grant([bit, !rest]);
        }
        pair[(read, write)] = cells[read].is(logic, |it| it.part == Part::Read);
        cells[read + 1..write]
            .iter()
            .for_each(|it| logic.grant([!pair[(read, write)], !it.is_present]));
    }
    pair
}

fn equivalence(logic: &mut Logic, members: &[Bit]) -> Matrix {
    let mut same = Matrix::diagonal(members);
    for (one, other) in (0..members.len()).tuple_combinations() {
        let both = logic.and(members[one], members[other]);
        same[(one, other)] = logic.variable_if(both);
        same[(other, one)] = same[(one, other)];
    }
    for (first, second, third) in (0..members.len()).tuple_combinations() {
        let sides = [same[(first, second)], same[(second, third)], same[(first, third)]];
        (0..3).for_each(|last| {
            logic.grant((0..3).map(|it| if it == last { sides[it] } else { !sides[it] }))
        });
    }
    same
}

/// No update sees its own write.
fn reads_from(logic: &mut Logic, cells: &[Cell], loc: &Matrix, pair: &Matrix) -> Matrix {
    let rf = Matrix::of(cells.len(), |write, read| {
        let conditions =
            [cells[write].writes, cells[read].reads, loc[(write, read)], !pair[(read, write)]];
        let is_possible = logic.all(conditions.into_iter().chain([(write != read).into()]));
        logic.variable_if(is_possible)
    });
    for read in 0..cells.len() {
        rf.column(read).tuple_combinations().for_each(|(one, other)| logic.grant([!one, !other]));
    }
    rf
}

fn coherence(logic: &mut Logic, cells: &[Cell], loc: &Matrix) -> Matrix {
    let mut co = Matrix::empty(cells.len());
    for (one, other) in (0..cells.len()).tuple_combinations() {
        let conflict = logic.all([cells[one].writes, cells[other].writes, loc[(one, other)]]);
        let [before, after] = [(); 2].map(|()| logic.variable_if(conflict));
        logic.grant([!conflict, before, after]);
        logic.grant([!before, !after]);
        (co[(one, other)], co[(other, one)]) = (before, after);
    }
    for (first, middle, bit) in co.pairs() {
        for last in (0..cells.len()).filter(|&it| it != first) {
            logic.grant([!bit, !co[(middle, last)], co[(first, last)]]);
        }
    }
    co
}

/// A branch reaches all that follows it, and an `if` all that depends on a read under it. A fence
/// that does not count has the condition of the next event.
fn close_control(logic: &mut Logic, execution: &mut Execution, seats: &[Seat]) {
    let control = execution.dependency(Dependency::Control).clone();
    for (read, middle, bit) in control.pairs() {
        for last in (middle + 1..seats.len()).filter(|&it| seats[it].counted == it) {
            let next = if execution.language.has_guards() { &control } else { &execution.po };
            logic.grant([!bit, !next[(middle, last)], control[(read, last)]]);
        }
    }
    execution.dependencies[Dependency::Control as usize] =
        Matrix::of(seats.len(), |read, later| {
            logic.and(control[(read, seats[later].counted)], execution.cells[later].is_present)
        });
}

fn sort_threads(logic: &mut Logic, execution: &Execution, seats: &[Seat]) {
    let counted = (0..seats.len()).filter(|&it| seats[it].counted == it);
    let threads = counted.chunk_by(|&it| seats[it].thread);
    let keys = threads.into_iter().map(|(_, cells)| {
        Vec::from_iter(cells.flat_map(|it| [execution.cells[it].writes, execution.cells[it].reads]))
    });
    for (first, second) in
        keys.tuple_windows().filter(|(first, second)| first.len() == second.len())
    {
        let mut is_tied = Bit::TRUE;
        for (first, second) in first.into_iter().zip(second) {
            logic.grant([!is_tied, first, !second]);
            let is_equal = logic.or(!first, second);
            is_tied = logic.and(is_tied, is_equal);
        }
    }
}
