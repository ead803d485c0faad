//! Random programs. Most are built round a cycle of `po`, `rf`, `co` and `fr`, since accesses that
//! are drawn at random seldom have an outcome beyond SC.

use super::ast::{Access, Block, Location, Operation, Program, REGISTERS, Register, Statement};
use super::ast::{THREADS, Test, Value};
use super::outcome::BITS;
use graph::Order::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};

const MOST_ACCESSES: usize = 9;
const MOST_LOCATIONS: usize = 4;

/// How the last access of a thread is related to the first of the next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Edge {
    ReadsFrom,
    FromRead,
    Coherence,
}

struct Maker {
    rng: fastrand::Rng,
    /// The chances, in hundredths, that an order is not relaxed, and that it is then `seq_cst`.
    strength: (u32, u32),
    locations: u8,
    /// By location: the last number that is stored there.
    stored: [u8; 5],
    /// How many registers the present thread has set.
    registers: u8,
}

impl Program {
    pub fn generate(seed: u64) -> Program {
        let mut rng = fastrand::Rng::with_seed(seed);
        let theme = rng.u32(..100);
        loop {
            let strength = [(20, 30), (50, 40), (90, 10), (90, 75)][rng.usize(..4)];
            let mut maker =
                Maker { rng: rng.fork(), strength, locations: 2, stored: [0; 5], registers: 0 };
            let threads = match theme {
                0..62 => maker.cycle(),
                62..72 => maker.commuting(),
                72..84 => maker.twins(),
                84..89 => maker.sections(),
                89..92 => maker.helping(),
                _ => maker.free(),
            };
            let mut program = Program { threads, observed: Vec::new() };
            let locations = program.locations();
            program.observed = locations.iter().copied().filter(|_| maker.chance(80)).collect();
            if program.accesses().count() <= MOST_ACCESSES
                && (2..=MOST_LOCATIONS).contains(&locations.len())
                && program.highest_value() < 1 << BITS
            {
                return program;
            }
        }
    }
}

/// Statements.
impl Maker {
    fn chance(&mut self, hundredths: u32) -> bool {
        self.rng.u32(..100) < hundredths
    }

    fn order(&mut self, middling: &[Order]) -> Order {
        match (self.chance(self.strength.0), self.chance(self.strength.1)) {
            (false, _) => Relaxed,
            (true, false) => middling[self.rng.usize(..middling.len())],
            (true, true) => SeqCst,
        }
    }

    fn location(&mut self) -> Location {
        Location(self.rng.u8(..self.locations))
    }

    fn last_register(&self) -> Option<Register> {
        self.registers.checked_sub(1).map(|it| Register(it % REGISTERS))
    }

    /// A register or `number`.
    fn operand(&mut self, number: u8) -> Value {
        match self.last_register().filter(|_| self.chance(15)) {
            None => number.into(),
            register => Value { register, number: self.rng.u8(..2) },
        }
    }

    fn fresh(&mut self, at: Location) -> Value {
        let last = &mut self.stored[usize::from(at.0)];
        *last = *last % 3 + 1;
        let number = *last;
        self.operand(number)
    }

    fn access(&mut self, at: Location, operation: Operation, has_result: bool) -> Access {
        let order = match operation {
            _ if at == Location::PLAIN => Relaxed,
            Operation::Load => self.order(&[Acquire]),
            Operation::Store(_) => self.order(&[Release]),
            _ => self.order(&[Acquire, Release, AcqRel]),
        };
        self.registers += u8::from(has_result);
        Access { at, operation, order, result: self.last_register().filter(|_| has_result) }
    }

    fn load(&mut self, at: Location) -> Access {
        self.access(at, Operation::Load, true)
    }

    fn store(&mut self, at: Location) -> Access {
        let value = self.fresh(at);
        self.access(at, Operation::Store(value), false)
    }

    fn swap(&mut self, at: Location, [expected, new]: [Value; 2], has_result: bool) -> Access {
        let failure = self.order(&[Acquire]);
        self.access(at, Operation::Swap { expected, new, failure }, has_result)
    }

    fn update(&mut self, at: Location, has_result: bool) -> Access {
        let number = self.rng.u8(..3);
        let (small, fresh) = (self.operand(number), self.fresh(at));
        match self.rng.u32(..4) {
            0 => self.access(at, Operation::Exchange(fresh), has_result),
            1 => self.access(at, Operation::Add(small), has_result),
            _ => self.swap(at, [small, fresh], has_result),
        }
    }

    /// One that reads or one that writes. Now and then it does both.
    fn side(&mut self, at: Location, writes: bool) -> Access {
        let has_result = !writes || self.chance(50);
        match (self.chance(16), writes) {
            (true, _) => self.update(at, has_result),
            (false, true) => self.store(at),
            (false, false) => self.load(at),
        }
    }

    fn fence(&mut self) -> Statement {
        Statement::Fence([Acquire, Release, AcqRel, SeqCst, SeqCst][self.rng.usize(..5)])
    }

    fn test(&mut self) -> Test {
        Test { is_equal: self.rng.bool(), number: self.rng.u8(..2) }
    }

    fn any(&mut self) -> Statement {
        let (at, has_result) = (self.location(), self.chance(60));
        match (self.rng.u32(..100), self.last_register()) {
            (0..12, Some(register)) => {
                let (test, then) = (self.test(), vec![self.any()]);
                Statement::If(register, test, then, Vec::from_iter(has_result.then(|| self.any())))
            }
            (0..38, _) => Statement::Access(self.load(at)),
            (38..66, _) => Statement::Access(self.store(at)),
            (66..90, _) => Statement::Access(self.update(at, has_result)),
            _ => self.fence(),
        }
    }

    fn plain(&mut self) -> Statement {
        let at = Location::PLAIN;
        Statement::Access(if self.rng.bool() { self.load(at) } else { self.store(at) })
    }

    fn thread(&mut self, statements: std::ops::RangeInclusive<usize>) -> Block {
        self.registers = 0;
        (0..self.rng.usize(statements)).map(|_| self.any()).collect()
    }
}

/// Whole programs.
impl Maker {
    fn cycle(&mut self) -> Vec<Block> {
        let count = [2, 2, 2, 2, 3, 3, 3, 4][self.rng.usize(..8)];
        let buffering = if self.chance(40) { 90 } else { 25 };
        let edges = Vec::from_iter((0..count).map(|_| match self.chance(buffering) {
            true => Edge::FromRead,
            false => [Edge::ReadsFrom, Edge::ReadsFrom, Edge::Coherence][self.rng.usize(..3)],
        }));
        let ends = |thread: usize| (edges[(thread + count - 1) % count], edges[thread]);
        // Such a thread is one write, through which the cycle stays at a location.
        let mut is_short = vec![false; count];
        self.locations = count as u8;
        for (thread, is_short) in is_short.iter_mut().enumerate() {
            let (into, out) = ends(thread);
            *is_short = into != Edge::ReadsFrom && out == Edge::ReadsFrom;
            *is_short &= self.locations > 2 && self.chance(50);
            self.locations -= u8::from(*is_short);
        }
        let (mut place, has_plain) = (0, self.chance(25));
        let threads = (0..count).map(|thread| {
            self.registers = 0;
            let first = Location(place);
            if is_short[thread] {
                return vec![Statement::Access(self.side(first, true))];
            }
            place = (place + 1) % self.locations;
            self.leg([first, Location(place)], ends(thread), has_plain)
        });
        threads.collect()
    }

    /// A thread of a cycle. Plain accesses come after the reads of `rf`, and before its writes.
    fn leg(
        &mut self,
        [from, to]: [Location; 2],
        (into, out): (Edge, Edge),
        has_plain: bool,
    ) -> Block {
        let (receives, sends) = (into == Edge::ReadsFrom, out == Edge::ReadsFrom);
        let waits = receives && self.chance(25);
        let mut block = Vec::from_iter(self.chance(8).then(|| self.any()));
        if has_plain && sends && !receives {
            block.push(Statement::Access(self.store(Location::PLAIN)));
        }
        block.push(match waits {
            true if self.chance(85) => {
                Statement::Wait(self.load(from), Test { is_equal: true, number: 0 })
            }
            true => Statement::Wait(self.load(from), self.test()),
            false => Statement::Access(self.side(from, !receives)),
        });
        let seen = self.last_register().filter(|_| receives && !waits);
        let guarded = |statement| match seen {
            Some(it) => {
                Statement::If(it, Test { is_equal: false, number: 0 }, vec![statement], Vec::new())
            }
            None => statement,
        };
        block.extend(self.chance(28).then(|| self.any()));
        block.extend(self.chance(22).then(|| self.fence()));
        if has_plain && (receives || self.chance(20)) {
            let plain = self.plain();
            block.push(if self.chance(80) { guarded(plain) } else { plain });
        }
        let last = Statement::Access(self.side(to, out != Edge::FromRead));
        block.push(if self.chance(20) { guarded(last) } else { last });
        block.extend(self.chance(8).then(|| self.any()));
        block
    }

    /// A cycle whose threads also add to one more location, or store there.
    fn commuting(&mut self) -> Vec<Block> {
        let mut threads = self.cycle();
        let (at, adds) = (Location(self.locations.min(3)), self.rng.bool());
        for thread in &mut threads {
            let value = self.rng.u8(1..3).into();
            let operation = if adds { Operation::Add(value) } else { Operation::Store(value) };
            let access = self.access(at, operation, false);
            thread.insert(self.rng.usize(..=thread.len()), Statement::Access(access));
        }
        threads
    }

    fn twins(&mut self) -> Vec<Block> {
        let mut threads = if self.chance(70) { self.cycle() } else { vec![self.thread(2..=3)] };
        threads.truncate(THREADS - 1);
        let eldest = self.rng.usize(..threads.len());
        for _ in 0..self.rng.usize(1..=2).min(THREADS - threads.len()) {
            threads.insert(eldest, threads[eldest].clone());
        }
        threads
    }

    /// Threads that take a spin lock, with orders that may be too weak.
    fn sections(&mut self) -> Vec<Block> {
        let (lock, has_plain) = (Location(2), self.rng.bool());
        let threads = (0..self.rng.usize(2..=3)).map(|_| {
            let mut block = self.thread(0..=1);
            let take = self.swap(lock, [0.into(), 1.into()], true);
            block.push(Statement::Wait(take, Test { is_equal: false, number: 0 }));
            block.push(if has_plain { self.plain() } else { self.any() });
            block.push(Statement::Access(self.access(lock, Operation::Store(0.into()), false)));
            block.extend(self.chance(40).then(|| self.any()));
            block
        });
        threads.collect()
    }

    /// One thread links a node and moves the tail on, and others move it if they see the link.
    fn helping(&mut self) -> Vec<Block> {
        let (tail, link, step) = (Location(2), Location(0), [0.into(), 1.into()]);
        let first = [self.load(tail), self.store(link), self.swap(tail, step, false)];
        let mut threads = vec![first.map(Statement::Access).to_vec()];
        for _ in 0..self.rng.usize(1..=2) {
            let mut block = self.thread(0..=1);
            let (look, help) = (self.load(link), self.swap(tail, step, false));
            let seen = look.result.expect("a load has a result");
            let (test, help) = (Test { is_equal: false, number: 0 }, vec![Statement::Access(help)]);
            block.extend([Statement::Access(look), Statement::If(seen, test, help, Vec::new())]);
            threads.push(block);
        }
        for thread in &mut threads {
            thread.extend(self.rng.bool().then(|| self.any()));
        }
        threads
    }

    fn free(&mut self) -> Vec<Block> {
        self.locations = self.rng.u8(2..=3);
        (0..self.rng.usize(2..=THREADS)).map(|_| self.thread(2..=4)).collect()
    }
}
