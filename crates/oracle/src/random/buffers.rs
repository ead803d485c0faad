//! Programs for store buffers: many stores, few fences, and loops that need not end.
//!
//! All values are small constants, so there are finitely many states if the buffers are bounded.

use super::ast::{self, Block, Call, Cond, Expr, Place, Sample, Stmt, Thread, Var};
use super::dice::{
    Dice, OK, R0, R1, R2, R4, R5, call, is, is_not, number, read, repeat, when, write,
};
use bytecode::{Loading, Rmw};
use graph::Order;

/// What makes a loop one with no exit.
pub const ALWAYS: Cond = Cond::Equal(R5, Expr::Sum(R5, 0));

struct Writer {
    dice: Dice,
    places: Vec<Place>,
    /// The chance that an access is plain, in percent.
    plain: u8,
}

impl Writer {
    fn place(&mut self) -> Place {
        self.dice.pick(&self.places)
    }

    fn value(&mut self) -> Expr {
        number(self.dice.weighted(&[(2, 0), (4, 1), (2, 2)]))
    }

    fn load(&mut self, var: Var, place: Place) -> Stmt {
        let how = if self.dice.percent(self.plain) {
            Loading::Value
        } else {
            Loading::Atomic(Order::Acquire)
        };
        Stmt::Load(var, place, how)
    }

    fn store(&mut self, place: Place, value: Expr) -> Stmt {
        Stmt::Store(place, value, (!self.dice.percent(self.plain)).then_some(Order::Release))
    }

    fn any_store(&mut self) -> Stmt {
        let (place, value) = (self.place(), self.value());
        self.store(place, value)
    }

    fn test(&mut self, var: Var) -> Cond {
        let value = self.dice.pick(&[0, 0, 1, 2]);
        if self.dice.percent(50) { is(var, value) } else { is_not(var, value) }
    }

    fn drain(&mut self) -> Stmt {
        let (place, value) = (self.place(), self.value());
        match self.dice.below(5) {
            0 => Stmt::Store(place, value, Some(Order::SeqCst)),
            1 => Stmt::Rmw(R1, Rmw::Exchange, place, value, Order::Relaxed),
            2 => {
                let expected = self.value();
                self.dice.cas(R1, place, expected, value)
            }
            _ => Stmt::Fence(Order::SeqCst),
        }
    }

    /// Makes a block known, or takes one, uses it and perhaps frees it.
    fn heap(&mut self) -> Block {
        let (field, value) = (Place::Field(R2, 0), self.value());
        let swap = |new| Stmt::Rmw(R4, Rmw::Exchange, Place::Pointer, new, Order::Relaxed);
        let free =
            when(is_not(R4, 0), vec![self.store(Place::Field(R4, 1), value), call(Call::Free(R4))]);
        let mut block = match self.dice.below(4) {
            0 => vec![
                Stmt::Call(Some(R2), Call::Malloc),
                write(field, value),
                swap(Expr::Sum(R2, 0)),
                free,
            ],
            1 => vec![
                Stmt::Call(Some(R2), Call::Calloc),
                self.store(Place::Pointer, Expr::Sum(R2, 0)),
                self.store(field, value),
            ],
            2 => {
                vec![self.load(R2, Place::Pointer), when(is_not(R2, 0), vec![self.load(R0, field)])]
            }
            _ => vec![
                swap(number(0)),
                when(is_not(R4, 0), vec![read(R0, Place::Field(R4, 0))]),
                free,
            ],
        };
        block.extend([R2, R4].map(|var| Stmt::Set(var, number(0))));
        block
    }

    fn phrase(&mut self, waits: usize, heap: usize) -> Block {
        let (var, place) = (self.dice.pick(&[R0, R1]), self.place());
        match self.dice.weighted(&[
            (9, 0),
            (6, 1),
            (2, 2),
            (2, 3),
            (1, 4),
            (waits, 5),
            (waits, 6),
            (1, 7),
            (heap, 8),
        ]) {
            0 => vec![self.any_store()],
            1 => vec![self.load(var, place)],
            2 => vec![self.drain()],
            3 => vec![self.load(var, place), when(self.test(var), vec![self.any_store()])],
            4 => vec![Stmt::Assert(Cond::Either(Box::new([
                is_not(R0, self.dice.pick(&[1, 2])),
                self.test(R1),
            ])))],
            5 => {
                let body = self.dice.percent(25).then(|| self.any_store());
                vec![repeat(
                    body.into_iter().chain([self.load(var, place)]).collect(),
                    self.test(var),
                )]
            }
            // It raises a flag, and lowers it to try again.
            6 => {
                let flag = self.place();
                let first = vec![
                    self.store(flag, number(1)),
                    Stmt::Fence(Order::SeqCst),
                    self.load(var, place),
                ];
                vec![Stmt::Loop(first, is_not(var, 0), vec![self.store(flag, number(0))])]
            }
            7 if self.dice.percent(30) => vec![Stmt::Call(Some(var), Call::Nondet)],
            7 => vec![call(Call::Lock(0)), self.any_store(), call(Call::Unlock(0))],
            _ => self.heap(),
        }
    }
}

impl Sample {
    /// A program for the stateful engine. If it `may_go_on`, threads may loop for ever.
    pub fn for_buffers(seed: u64, may_go_on: bool) -> Sample {
        let mut dice = Dice::new(seed, Self::USUAL_SIZE);
        let part = |offset, size| Place::Part { offset, size };
        let places = match dice.below(6) {
            0 => vec![part(0, 4), part(0, 2), part(2, 2), part(1, 1), part(4, 4), part(0, 8)],
            1 | 2 => (0..3).map(Place::Word).collect(),
            _ => (0..2).map(Place::Word).collect(),
        };
        let (plain, heap, count) =
            (dice.pick(&[0, 0, 30]), dice.pick(&[0, 0, 0, 6]), dice.pick(&[2, 2, 3]));
        let mut writer = Writer { dice, places, plain };
        let mut threads = vec![Thread::default()];
        for _ in 0..count {
            let length = 1
                + writer.dice.below(if count == 2 && !may_go_on { 5 } else { 3 })
                + usize::from(count == 2);
            let waits = if may_go_on { 3 } else { writer.dice.pick(&[0, 0, 1]) };
            let mut body = Vec::from_iter((0..length).flat_map(|_| writer.phrase(waits, heap)));
            if may_go_on && writer.dice.percent(65) {
                body.extend(writer.dice.percent(75).then(|| writer.drain()));
                body = vec![repeat(body, ALWAYS)];
            }
            let results = if may_go_on { Vec::new() } else { vec![R0, R1] };
            let is_twin = threads.len() > 1 && writer.dice.percent(20);
            threads.push(if is_twin {
                threads[threads.len() - 1].clone()
            } else {
                Thread { body, results, ..Thread::default() }
            });
        }
        let children = || 1..threads.len() as u8;
        threads[0].body =
            children().map(Call::Spawn).chain(children().map(Call::Join)).map(call).collect();
        let (leaks, reuse) =
            (heap > 0 && writer.dice.percent(30), heap > 0 && writer.dice.percent(20));
        Sample { threads, leaks, reuse, local_handles: seed.is_multiple_of(5), ..Sample::default() }
    }

    /// Whether a result may depend on where a block lies, which each engine decides in its own way.
    pub fn may_show_addresses(&self) -> bool {
        let shows = |it: &Stmt| match it {
            Stmt::Update(..) | Stmt::Note(Expr::Argument) => true,
            Stmt::Store(Place::Part { .. }, value, _) => !matches!(value, Expr::Const(_)),
            Stmt::Store(place, Expr::Sum(var, _), _)
            | Stmt::Rmw(_, _, place, Expr::Sum(var, _), _) => place.size() < 8 && *var == R2,
            _ => false,
        };
        self.has(shows)
            && self
                .has(|it| matches!(it, Stmt::Call(_, Call::Malloc | Call::Calloc | Call::Alloca)))
    }

    /// The same program, in which `main` notes the words once it has joined all threads.
    #[must_use]
    pub fn with_final_notes(mut self) -> Sample {
        let (mut open, mut places) = (0, Vec::new());
        for thread in &self.threads {
            ast::walk(&thread.body, &mut |stmt| match (stmt, stmt.place()) {
                (Stmt::Call(_, Call::Spawn(_)), _) => open += 1,
                (Stmt::Call(_, Call::Join(_)), _) => open -= 1,
                (_, Some(place @ (Place::Word(_) | Place::Data(_) | Place::Part { .. }))) => {
                    places.extend((!places.contains(&place)).then_some(place));
                }
                _ => {}
            });
        }
        let notes = places
            .into_iter()
            .filter(|_| open == 0)
            .flat_map(|it| [read(OK, it), Stmt::Note(Expr::Sum(OK, 0))]);
        self.threads[0].body.extend(notes);
        self
    }
}
