//! Programs that all four languages can express.

use graph::Order;

/// The most threads, and the registers of each.
pub const THREADS: usize = 4;
pub const REGISTERS: u8 = 3;

/// A shared variable, which starts at 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location(pub u8);

impl Location {
    /// The one that is not atomic. It is only loaded and stored, and orders mean nothing there.
    pub const PLAIN: Location = Location(4);

    pub fn name(self) -> char {
        ['x', 'y', 'z', 'w', 'd'][usize::from(self.0)]
    }
}

/// It starts at 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register(pub u8);

/// A number, which may be added to a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub register: Option<Register>,
    pub number: u8,
}

impl From<u8> for Value {
    fn from(number: u8) -> Self {
        Value { register: None, number }
    }
}

/// Whether a value is, or is not, some number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Test {
    pub is_equal: bool,
    pub number: u8,
}

impl Test {
    pub fn holds(self, value: u8) -> bool {
        (value == self.number) == self.is_equal
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Load,
    Store(Value),
    Exchange(Value),
    Add(Value),
    /// A strong compare-and-swap.
    Swap {
        expected: Value,
        new: Value,
        failure: Order,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub at: Location,
    pub operation: Operation,
    pub order: Order,
    /// It gets the old value. A load has one, and a store has none.
    pub result: Option<Register>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Statement {
    Access(Access),
    Fence(Order),
    If(Register, Test, Block, Block),
    /// Repeats a load, or a compare-and-swap of numbers that fails, for as long as the test holds of
    /// its result. It is never in a branch.
    Wait(Access, Test),
}

pub type Block = Vec<Statement>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    pub threads: Vec<Block>,
    /// Those that are read at the end, in rising order.
    pub observed: Vec<Location>,
}

impl Operation {
    pub fn operands(&mut self) -> Vec<&mut Value> {
        match self {
            Operation::Load => Vec::new(),
            Operation::Store(value) | Operation::Exchange(value) | Operation::Add(value) => {
                vec![value]
            }
            Operation::Swap { expected, new, .. } => vec![expected, new],
        }
    }
}

/// Those of a block, and of the blocks in it.
pub fn accesses(block: &[Statement]) -> Vec<Access> {
    let of = |statement: &Statement| match statement {
        Statement::Access(access) | Statement::Wait(access, _) => vec![*access],
        Statement::Fence(_) => Vec::new(),
        Statement::If(_, _, then, otherwise) => [accesses(then), accesses(otherwise)].concat(),
    };
    block.iter().flat_map(of).collect()
}

impl Program {
    pub fn accesses(&self) -> impl Iterator<Item = Access> {
        self.threads.iter().flat_map(|it| accesses(it))
    }

    /// Those that it accesses or observes, in rising order.
    pub fn locations(&self) -> Vec<Location> {
        let mut all = Vec::from_iter(self.accesses().map(|it| it.at).chain(self.observed.clone()));
        all.sort_unstable();
        all.dedup();
        all
    }

    pub fn has_plain(&self) -> bool {
        self.accesses().any(|it| it.at == Location::PLAIN)
    }

    pub fn has_swap(&self) -> bool {
        self.accesses().any(|it| matches!(it.operation, Operation::Swap { .. }))
    }

    /// The statements of a thread that wait, with their places in it.
    pub fn waits(&self, thread: usize) -> impl Iterator<Item = (usize, Location, Test)> {
        self.threads[thread].iter().enumerate().filter_map(|(place, it)| match it {
            Statement::Wait(access, test) => Some((place, access.at, *test)),
            _ => None,
        })
    }

    /// The first in the row of equal threads to which this one belongs.
    pub fn eldest_twin(&self, thread: usize) -> usize {
        let twins = (0..=thread).rev().take_while(|&it| self.threads[it] == self.threads[thread]);
        twins.last().unwrap_or(thread)
    }

    /// No register or location ever holds more.
    pub fn highest_value(&self) -> u32 {
        let (mut start, mut added, mut doublings) = (1, 0, 0);
        for access in self.accesses() {
            let (value, adds) = match access.operation {
                Operation::Load => continue,
                Operation::Add(value) => (value, true),
                Operation::Store(new) | Operation::Exchange(new) | Operation::Swap { new, .. } => {
                    (new, false)
                }
            };
            match (adds, value.register.is_some()) {
                (false, false) => start = start.max(value.number.into()),
                _ => added += u32::from(value.number),
            }
            doublings += u32::from(adds && value.register.is_some());
        }
        (start + added) << doublings
    }
}
