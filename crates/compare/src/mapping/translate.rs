//! Compiling an execution row by row.
//!
//! Each cell of the source becomes the same number of cells: the fences before the access, the
//! access, the write of an update, and the fences after. The relations follow the accesses.

use crate::execution::{Cell, Dependency, Execution, Form, Part};
use crate::language::{InstructionId, Kind, Language};
use crate::picker::{Picker, Subject};
use sat::{Bit, Logic, Matrix};

/// What one instruction becomes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sequence {
    pub before: Vec<InstructionId>,
    pub access: Option<InstructionId>,
    pub after: Vec<InstructionId>,
    /// After how many of `after` there is a branch on the value read.
    pub branch: Option<usize>,
}

impl Sequence {
    /// Just one instruction.
    pub fn of(language: &Language, instruction: InstructionId) -> Sequence {
        match language[instruction].kind {
            Kind::Fence => Sequence { before: vec![instruction], ..Sequence::default() },
            _ => Sequence { access: Some(instruction), ..Sequence::default() },
        }
    }
}

#[derive(Clone)]
pub(crate) struct Table {
    to: &'static Language,
    rows: Vec<Vec<Sequence>>,
    /// By instruction of the target: whether it is two events.
    halved: Vec<bool>,
    /// The place of the access among the cells of a sequence, and how many those are.
    access: usize,
    width: usize,
}

/// The cells of the target, while they are filled.
struct Cells {
    forms: Vec<Vec<(Form, Bit)>>,
    /// From the cell of an access to the first cell after its branch. That may be one past its own.
    branches: Vec<(usize, usize, Bit)>,
}

impl Table {
    pub fn new(
        to: &'static Language,
        rows: Vec<Vec<Sequence>>,
        is_halved: impl Fn(InstructionId) -> bool,
    ) -> Table {
        let most =
            |count: fn(&Sequence) -> usize| rows.iter().flatten().map(count).max().unwrap_or(0);
        let (access, after) = (most(|it| it.before.len()), most(|it| it.after.len()));
        Table {
            to,
            halved: to.ids().map(is_halved).collect(),
            access,
            width: access + 2 + after,
            rows,
        }
    }

    /// The table that changes nothing, but makes two events of some updates.
    pub fn splitting(
        language: &'static Language,
        is_halved: impl Fn(InstructionId) -> bool,
    ) -> Table {
        Table::new(
            language,
            language.ids().map(|it| vec![Sequence::of(language, it)]).collect(),
            is_halved,
        )
    }

    pub fn translate(&self, picker: &mut Picker, source: &Execution) -> Execution {
        let Cells { forms, branches } = self.fill(picker, source);
        let (logic, size, from) =
            (&mut *picker.logic, forms.len(), |cell: usize| cell / self.width);
        let cells = forms
            .into_iter()
            .enumerate()
            .map(|(cell, forms)| Cell::new(logic, self.to, source.cells[from(cell)].origin, forms));
        let cells = Vec::from_iter(cells);
        let lift =
            |relation: &Matrix| Matrix::of(size, |one, other| relation[(from(one), from(other))]);
        let within = |relation: Matrix, holds: &dyn Fn(usize, usize) -> bool| {
            Matrix::of(size, |one, other| {
                if from(one) == from(other) {
                    holds(one, other).into()
                } else {
                    relation[(one, other)]
                }
            })
        };
        // The read of a store that has become an update sees what that store replaces.
        let replaced = source.overwritten(logic).keep(logic, |logic, _, write| {
            logic.and(cells[write * self.width + self.access].reads, !source.cells[write].reads)
        });
        let none = Matrix::empty(size);
        let mut target = Execution {
            language: self.to,
            po: within(lift(&source.po), &|one, other| one < other),
            scopes: source.scopes.each_ref().map(lift),
            pair: within(lift(&source.pair), &|one, other| one + 1 == other),
            loc: lift(&source.loc),
            dependencies: source
                .dependencies
                .each_ref()
                .map(|it| if self.to.has_dependencies() { lift(it) } else { none.clone() }),
            rf: lift(&Matrix::union(logic, &[&source.rf, &replaced])),
            co: lift(&source.co),
            cells,
        };
        if !self.to.has_guards() {
            self.add_branches(logic, &mut target, &branches);
        }
        target.tidy(logic);
        target
    }

    fn fill(&self, picker: &mut Picker, source: &Execution) -> Cells {
        let mut cells =
            Cells { forms: vec![Vec::new(); source.size() * self.width], branches: Vec::new() };
        for (cell, own) in source.cells.iter().enumerate() {
            for (form, bit) in own.forms() {
                let row = &self.rows[form.instruction.index()];
                // Both halves of an update take the same sequence.
                let first = source.pair.column(cell).position(|it| it != Bit::FALSE);
                let chooser = first.filter(|_| form.part == Part::Write).unwrap_or(cell);
                for (sequence, is_taken) in
                    row.iter().zip(picker.one_of(Subject::Sequence, chooser, row.len()))
                {
                    let when = picker.logic.and(bit, is_taken);
                    self.place(
                        &mut cells,
                        sequence,
                        (form.part, when),
                        [chooser, cell].map(|it| it * self.width),
                    );
                }
            }
        }
        cells
    }

    /// `starts` are the first cells for the instruction's first event, and for this one.
    fn place(
        &self,
        cells: &mut Cells,
        sequence: &Sequence,
        (part, when): (Part, Bit),
        starts: [usize; 2],
    ) {
        let (access, after) = (starts[1] + self.access, starts[1] + self.access + 2);
        let mut put = |cell: usize, instruction, part| {
            cells.forms[cell].push((Form { instruction, part }, when))
        };
        if part != Part::Write {
            (starts[1]..).zip(&sequence.before).for_each(|(cell, &it)| put(cell, it, Part::Whole));
        }
        let Some(instruction) = sequence.access else { return };
        let write = match part {
            Part::Whole if self.halved[instruction.index()] => {
                put(access, instruction, Part::Read);
                put(access + 1, instruction, Part::Write);
                access + 1
            }
            _ => {
                put(access, instruction, part);
                access
            }
        };
        if part != Part::Read {
            (after..).zip(&sequence.after).for_each(|(cell, &it)| put(cell, it, Part::Whole));
            let first = |fences| {
                if fences == 0 && self.to[instruction].is_exclusive() {
                    write
                } else {
                    after + fences
                }
            };
            cells
                .branches
                .extend(sequence.branch.map(|it| (starts[0] + self.access, first(it), when)));
        }
    }

    /// Also lets the source's control dependencies reach all later events, as those of a branch do.
    fn add_branches(
        &self,
        logic: &mut Logic,
        target: &mut Execution,
        branches: &[(usize, usize, Bit)],
    ) {
        let mut control = target.dependency(Dependency::Control).clone();
        let later = control.then(logic, &target.po);
        control = Matrix::union(logic, &[&control, &later]);
        for &(read, first, when) in branches {
            for cell in (0..target.size()).filter(|&it| target.po[(first - 1, it)] != Bit::FALSE) {
                let depends = logic.and(when, target.po[(first - 1, cell)]);
                control[(read, cell)] = logic.or(control[(read, cell)], depends);
            }
        }
        target.dependencies[Dependency::Control as usize] = control;
    }
}
