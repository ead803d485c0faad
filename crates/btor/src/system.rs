//! A transition system over words and memories, in the few operations that the others reduce to.

use indexmap::IndexMap;
use num_bigint::BigUint;

/// A value in each cycle. Its operands and its initial value come before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(pub(crate) u32);

impl Node {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The type of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sort {
    /// The bits of a word.
    pub width: u32,
    /// Of a memory: the bits of an index.
    pub index: Option<u32>,
}

impl Sort {
    /// The most bits of a word.
    pub const WIDEST: u32 = 1 << 16;
    /// The most bits of a memory.
    pub const LARGEST: u64 = 1 << 19;

    /// One word.
    pub const fn word(width: u32) -> Sort {
        Sort { width, index: None }
    }

    /// How many words it has.
    pub fn words(self) -> usize {
        1 << self.index.unwrap_or(0)
    }
}

/// An operation on two words of one width, which are unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Binary {
    And,
    Or,
    Xor,
    Add,
    Multiply,
    /// All ones for a divisor of zero.
    Divide,
    /// The dividend for a divisor of zero.
    Remainder,
    ShiftLeft,
    ShiftRight,
    /// Also of two memories.
    Equal,
    Less,
}

/// How a node gets its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Free in each cycle.
    Input,
    /// A register or a memory. It is free where it is not given.
    State {
        /// In the first cycle. A word stands for all words of a memory.
        initial: Option<Node>,
        /// In the cycle after.
        next: Option<Node>,
    },
    /// A word.
    Constant(BigUint),
    /// Each bit inverted.
    Not(Node),
    /// Two words combined.
    Binary(Binary, Node, Node),
    /// The high bits and the low bits.
    Concat(Node, Node),
    /// The bits from this one upwards.
    Slice(Node, u32),
    /// A condition, the value if it holds, and the value if not.
    Select(Node, Node, Node),
    /// A memory and an index.
    Read(Node, Node),
    /// A memory, an index and a word.
    Write(Node, Node, Node),
}

impl Operation {
    /// The nodes whose values it needs in the same cycle.
    pub fn operands(&self) -> Vec<Node> {
        use Operation::*;
        match *self {
            Input | Constant(_) => Vec::new(),
            State { initial, .. } => Vec::from_iter(initial),
            Not(a) | Slice(a, _) => vec![a],
            Binary(_, a, b) | Concat(a, b) | Read(a, b) => vec![a, b],
            Select(a, b, c) | Write(a, b, c) => vec![a, b, c],
        }
    }
}

/// Nodes, their names, and what is assumed of them. Whoever adds a node has checked its sorts.
#[derive(Clone, Debug)]
pub struct System {
    /// The first two are the bits 0 and 1, so that any node can be given them as its initial value.
    nodes: Vec<(Operation, Sort)>,
    /// A node may have several.
    pub names: IndexMap<String, Node>,
    /// Bits that hold in every cycle of a run.
    pub constraints: Vec<Node>,
}

impl Default for System {
    fn default() -> Self {
        let bits = [0u8, 1].map(|it| (Operation::Constant(it.into()), Sort::word(1)));
        System { nodes: bits.to_vec(), names: IndexMap::new(), constraints: Vec::new() }
    }
}

impl System {
    /// Drives a bit to one level for the first cycles, and to the other ever after.
    pub fn hold(&mut self, bit: Node, level: bool, cycles: u32) {
        let delayed =
            |next| Operation::State { initial: Some(Node(level.into())), next: Some(next) };
        let after = Node((!level).into());
        let next = (1..cycles).fold(after, |next, _| self.add(delayed(next), Sort::word(1)));
        self.redefine(bit, delayed(next));
    }

    /// All nodes, each after its operands.
    pub fn nodes(&self) -> impl Iterator<Item = Node> + use<> {
        (0..self.nodes.len() as u32).map(Node)
    }

    /// How many nodes it has.
    pub(crate) fn size(&self) -> usize {
        self.nodes.len()
    }

    /// The type of a node.
    pub fn sort(&self, node: Node) -> Sort {
        self.nodes[node.index()].1
    }

    /// The bits of a node's words.
    pub fn width(&self, node: Node) -> u32 {
        self.sort(node).width
    }

    /// How a node gets its value.
    pub fn operation(&self, node: Node) -> &Operation {
        &self.nodes[node.index()].0
    }

    /// Gives a node another definition, whose operands come before it.
    pub fn redefine(&mut self, node: Node, operation: Operation) {
        assert!(operation.operands().iter().all(|&it| it < node));
        self.nodes[node.index()].0 = operation;
    }

    /// A new node.
    pub fn add(&mut self, operation: Operation, sort: Sort) -> Node {
        self.nodes.push((operation, sort));
        Node(self.nodes.len() as u32 - 1)
    }

    /// The low bits of a number.
    pub fn constant(&mut self, value: impl Into<BigUint>, width: u32) -> Node {
        self.add(Operation::Constant(value.into() & ones(width)), Sort::word(width))
    }

    /// Each bit inverted.
    pub fn not(&mut self, a: Node) -> Node {
        self.add(Operation::Not(a), self.sort(a))
    }

    /// Two words of one width, combined.
    pub fn binary(&mut self, binary: Binary, a: Node, b: Node) -> Node {
        let is_test = matches!(binary, Binary::Equal | Binary::Less);
        let sort = if is_test { Sort::word(1) } else { self.sort(a) };
        self.add(Operation::Binary(binary, a, b), sort)
    }

    /// Two words side by side.
    pub fn concat(&mut self, high: Node, low: Node) -> Node {
        self.add(Operation::Concat(high, low), Sort::word(self.width(high) + self.width(low)))
    }

    /// The bits from `low` to `high`, both included.
    pub fn slice(&mut self, a: Node, high: u32, low: u32) -> Node {
        self.add(Operation::Slice(a, low), Sort::word(high - low + 1))
    }

    /// One of two values of one sort.
    pub fn select(&mut self, condition: Node, then: Node, otherwise: Node) -> Node {
        self.add(Operation::Select(condition, then, otherwise), self.sort(then))
    }

    /// A word of a memory.
    pub fn read(&mut self, memory: Node, index: Node) -> Node {
        self.add(Operation::Read(memory, index), Sort::word(self.width(memory)))
    }

    /// A memory with one word replaced.
    pub fn write(&mut self, memory: Node, index: Node, word: Node) -> Node {
        self.add(Operation::Write(memory, index, word), self.sort(memory))
    }

    /// A word cut, or filled up with zeros.
    pub fn resize(&mut self, a: Node, width: u32) -> Node {
        match width.checked_sub(self.width(a)) {
            None => self.slice(a, width - 1, 0),
            Some(0) => a,
            Some(more) => {
                let zeros = self.constant(0u8, more);
                self.concat(zeros, a)
            }
        }
    }

    /// Whether some bit is set.
    pub fn is_set(&mut self, a: Node) -> Node {
        let zero = self.constant(0u8, self.width(a));
        let is_zero = self.binary(Binary::Equal, a, zero);
        self.not(is_zero)
    }
}

pub(crate) fn ones(width: u32) -> BigUint {
    (BigUint::from(1u8) << width) - 1u8
}
