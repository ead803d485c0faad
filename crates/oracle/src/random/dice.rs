//! Random choices of orders, values and single statements.

use super::ast::{Block, Call, Cas, Cond, Expr, Place, Stmt, Var};
use bytecode::{Loading, Rmw};
use graph::Order::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};

pub const R0: Var = Var(0);
pub const R1: Var = Var(1);
pub const R2: Var = Var(2);
/// Takes whether a compare-and-swap stored.
pub const OK: Var = Var(3);
pub const R4: Var = Var(4);
pub const R5: Var = Var(5);

/// Which orders a program prefers.
#[derive(Clone, Copy, PartialEq)]
enum Profile {
    AllSc,
    /// Where RC11's SC axiom is subtle.
    MostlySc,
    Relaxed,
    ReleaseAcquire,
    Mixed,
    Fenced,
}

pub struct Dice {
    rng: fastrand::Rng,
    profile: Profile,
    /// The program may leave out synchronisation that it needs.
    sloppy: bool,
    /// The program has three threads wherever two would do.
    pub crowded: bool,
    /// About how many atomic accesses the program should have.
    pub size: usize,
}

pub fn number(value: u8) -> Expr {
    Expr::Const(value.into())
}

pub fn is(var: Var, value: u8) -> Cond {
    Cond::Equal(var, number(value))
}

pub fn is_not(var: Var, value: u8) -> Cond {
    Cond::Differ(var, number(value))
}

pub fn call(call: Call) -> Stmt {
    Stmt::Call(None, call)
}

pub fn read(var: Var, place: Place) -> Stmt {
    Stmt::Load(var, place, Loading::Value)
}

pub fn write(place: Place, value: Expr) -> Stmt {
    Stmt::Store(place, value, None)
}

/// `place++`, plainly.
pub fn increment(place: Place) -> Block {
    vec![read(R2, place), write(place, Expr::Sum(R2, 1))]
}

pub fn when(condition: Cond, then: Block) -> Stmt {
    Stmt::If(condition, then, Vec::new())
}

/// `do body while (condition)`
pub fn repeat(body: Block, condition: Cond) -> Stmt {
    Stmt::Loop(body, condition, Vec::new())
}

impl Dice {
    pub fn new(seed: u64, size: usize) -> Self {
        let mut dice = Self {
            rng: fastrand::Rng::with_seed(seed),
            profile: Profile::Mixed,
            sloppy: false,
            crowded: false,
            size,
        };
        dice.profile = dice.weighted(&[
            (2, Profile::AllSc),
            (4, Profile::MostlySc),
            (2, Profile::Relaxed),
            (1, Profile::ReleaseAcquire),
            (3, Profile::Mixed),
            (3, Profile::Fenced),
        ]);
        dice.sloppy = dice.percent(35);
        dice
    }

    pub fn percent(&mut self, chance: u8) -> bool {
        self.rng.u8(..100) < chance
    }

    pub fn below(&mut self, end: usize) -> usize {
        // `Rng::usize` depends on the size of a pointer.
        self.rng.u32(..end as u32) as usize
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    pub fn weighted<T: Copy>(&mut self, options: &[(usize, T)]) -> T {
        let mut left = self.below(options.iter().map(|(weight, _)| weight).sum());
        for &(weight, option) in options {
            match left.checked_sub(weight) {
                Some(rest) => left = rest,
                None => return option,
            }
        }
        unreachable!("the draw is below the sum")
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|end| items.swap(end, self.below(end + 1)));
    }

    /// Whether to make a mistake here.
    pub fn slip(&mut self) -> bool {
        self.sloppy && self.percent(25)
    }

    /// The statement, unless it is forgotten.
    pub fn needed(&mut self, stmt: Stmt) -> Block {
        if self.slip() && self.percent(50) { vec![] } else { vec![stmt] }
    }

    /// Two threads, or now and then three.
    pub fn few(&mut self) -> usize {
        2 + usize::from(self.crowded || self.percent((self.size * self.size / 2).min(90) as u8))
    }

    pub fn var(&mut self) -> Var {
        self.pick(&[R0, R0, R1, R2])
    }

    /// An order by the profile, where `middle` are those between relaxed and SC that make sense.
    fn order(&mut self, middle: &[Order]) -> Order {
        let middle = self.pick(middle);
        let [relaxed, between, sc] = match self.profile {
            Profile::AllSc => [0, 0, 1],
            Profile::MostlySc => [1, 2, 9],
            Profile::Relaxed => [1, 0, 0],
            Profile::ReleaseAcquire => [1, 6, 0],
            Profile::Mixed => [1, 1, 1],
            Profile::Fenced => [5, 2, 2],
        };
        self.weighted(&[(relaxed, Relaxed), (between, middle), (sc, SeqCst)])
    }

    pub fn load(&mut self, var: Var, place: Place) -> Stmt {
        Stmt::Load(var, place, Loading::Atomic(self.order(&[Acquire])))
    }

    pub fn store(&mut self, place: Place, value: Expr) -> Stmt {
        Stmt::Store(place, value, Some(self.order(&[Release])))
    }

    pub fn rmw(&mut self, var: Var, op: Rmw, place: Place, operand: Expr) -> Stmt {
        Stmt::Rmw(var, op, place, operand, self.order(&[Acquire, Release, AcqRel]))
    }

    pub fn cas(&mut self, old: Var, place: Place, expected: Expr, new: Expr) -> Stmt {
        let orders = (self.order(&[Acquire, Release, AcqRel]), self.order(&[Acquire]));
        Stmt::Cas(Cas { old, stored: OK, place, expected, new, orders, weak: self.percent(50) })
    }

    /// A fence or nothing, by the profile.
    pub fn fence(&mut self) -> Option<Stmt> {
        let chance = match self.profile {
            Profile::Fenced => 75,
            Profile::MostlySc | Profile::Mixed => 18,
            _ => 4,
        };
        let order = self.weighted(&[(7, SeqCst), (1, AcqRel), (1, Acquire), (1, Release)]);
        self.percent(chance).then_some(Stmt::Fence(order))
    }

    /// The write, made to release by its order or by a fence.
    pub fn releasing(&mut self, mut stmt: Stmt) -> Block {
        let fence = self.strengthen(&mut stmt, Release);
        fence.into_iter().chain([stmt]).collect()
    }

    /// Makes a read acquire, by its order or by the fence that is returned.
    pub fn acquire(&mut self, stmt: &mut Stmt) -> Block {
        self.strengthen(stmt, Acquire).into_iter().collect()
    }

    /// The read, made to acquire.
    pub fn acquiring(&mut self, mut stmt: Stmt) -> Block {
        let fence = self.acquire(&mut stmt);
        [vec![stmt], fence].concat()
    }

    fn strengthen(&mut self, stmt: &mut Stmt, wanted: Order) -> Option<Stmt> {
        let (Stmt::Load(_, _, Loading::Atomic(order))
        | Stmt::Store(_, _, Some(order))
        | Stmt::Rmw(.., order)
        | Stmt::Cas(Cas { orders: (order, _), .. })) = stmt
        else {
            return None;
        };
        if [wanted, AcqRel, SeqCst].contains(order) || self.slip() {
            return None;
        }
        if self.percent(if self.profile == Profile::Fenced { 85 } else { 25 }) {
            return Some(Stmt::Fence(self.pick(&[wanted, wanted, AcqRel, SeqCst])));
        }
        *order = if *order == Relaxed { wanted } else { AcqRel };
        None
    }

    /// A small value in every byte of a part, so that each byte tells; else in the lowest.
    pub fn value(&mut self, place: Place, lowest: u8) -> Expr {
        let byte = self.rng.u8(lowest..=2);
        match place {
            Place::Part { size, .. } => {
                Expr::Const(u128::from_le_bytes([byte; 16]) >> (128 - 8 * u32::from(size)))
            }
            _ => number(byte),
        }
    }

    pub fn update(&mut self, var: Var, place: Place) -> Stmt {
        let operand = self.value(place, 1);
        if self.percent(40) {
            let expected = if self.percent(65) { number(0) } else { self.value(place, 1) };
            return self.cas(var, place, expected, operand);
        }
        let op = self.weighted(&[
            (4, Rmw::Add),
            (4, Rmw::Exchange),
            (1, Rmw::Or),
            (1, Rmw::And),
            (1, Rmw::Xor),
            (1, Rmw::UMax),
        ]);
        self.rmw(var, op, place, operand)
    }

    /// Any atomic access.
    pub fn access(&mut self, place: Place) -> Stmt {
        let var = self.var();
        match self.below(10) {
            0..4 => self.load(var, place),
            4..8 => {
                let value = if self.percent(15) { Expr::Sum(var, 1) } else { self.value(place, 1) };
                self.store(place, value)
            }
            _ => self.update(var, place),
        }
    }

    pub fn test(&mut self, var: Var, place: Place) -> Cond {
        let value = if self.percent(50) { number(0) } else { self.value(place, 1) };
        if self.percent(50) { Cond::Equal(var, value) } else { Cond::Differ(var, value) }
    }

    /// Runs `then` once `poll` has made `ready` true: by a test, a wait or an assumption.
    pub fn after(&mut self, poll: Block, ready: Cond, then: Block) -> Block {
        match self.below(10) {
            0..4 => [poll, vec![when(ready, then)]].concat(),
            4..9 => [vec![repeat(poll, negated(&ready))], then].concat(),
            _ => [poll, vec![Stmt::Assume(ready)], then].concat(),
        }
    }
}

pub fn negated(condition: &Cond) -> Cond {
    match condition {
        Cond::Equal(var, value) => Cond::Differ(*var, *value),
        Cond::Differ(var, value) => Cond::Equal(*var, *value),
        Cond::Narrow(test) => Cond::Narrow(Box::new(negated(test))),
        Cond::Both(parts) => Cond::Either(Box::new(parts.each_ref().map(negated))),
        Cond::Either(parts) => Cond::Both(Box::new(parts.each_ref().map(negated))),
    }
}
