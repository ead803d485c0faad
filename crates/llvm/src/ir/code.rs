//! Values, instructions and function bodies, as parsed and checked.

use super::{Node, Offset, SymbolId, Type};
use bytecode::{Binary, FloatOp, Rmw};
use graph::Order;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A parameter, or the result of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LocalId(pub usize);

/// A basic block. The entry is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub usize);

#[derive(Debug)]
pub enum Value {
    Local(LocalId),
    Symbol(SymbolId),
    /// An integer, or the bits of a float.
    Bits(u128),
    /// `null` and `zeroinitializer`.
    Zero,
    /// `undef` and `poison`.
    Undefined,
    Bytes(Vec<u8>),
    Aggregate(Vec<Typed>),
    Splat(Box<Typed>),
    Expression(Box<Operation>),
    BlockAddress(SymbolId, Box<str>),
    /// A well-formed value that cannot be lowered, and its description.
    Unsupported(String),
}

#[derive(Debug)]
pub struct Typed {
    pub ty: Type,
    pub value: Value,
}

impl Typed {
    pub fn local(&self) -> Option<LocalId> {
        match self.value {
            Value::Local(local) => Some(local),
            _ => None,
        }
    }

    /// The value of a literal.
    pub fn literal(&self) -> Option<u128> {
        match self.value {
            Value::Bits(bits) => Some(bits),
            Value::Zero => Some(0),
            _ => None,
        }
    }

    /// The constant under any casts that keep its bits.
    pub fn uncast(&self) -> &Typed {
        match &self.value {
            Value::Expression(operation) => match &**operation {
                Operation::Cast(Cast::Reinterpret, inner) => inner.uncast(),
                _ => self,
            },
            _ => self,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cast {
    /// Truncates or zero-extends integers and pointers.
    Resize,
    SignExtend,
    Reinterpret,
    FloatToFloat,
    FloatToInteger {
        signed: bool,
    },
    IntegerToFloat {
        signed: bool,
    },
}

/// What an instruction or a constant expression does.
#[derive(Debug)]
pub enum Operation {
    /// Arithmetic and `icmp`.
    Binary(Binary, Typed, Typed),
    /// Arithmetic and `fcmp`.
    Float(FloatOp, Typed, Typed),
    Negate(Typed),
    Cast(Cast, Typed),
    Select {
        condition: Typed,
        then: Typed,
        otherwise: Typed,
    },
    Freeze(Typed),
    Phi(Vec<(Typed, Label)>),
    /// `getelementptr`: the base, plus a constant, plus each index times its stride.
    Address {
        base: Typed,
        constant: u64,
        scaled: Vec<(Typed, u64)>,
    },
    /// `first` counts the scalars before the member.
    ExtractValue {
        aggregate: Typed,
        first: u64,
    },
    InsertValue {
        aggregate: Typed,
        member: Typed,
        first: u64,
    },
    ExtractElement {
        vector: Typed,
        index: Typed,
    },
    InsertElement {
        vector: Typed,
        element: Typed,
        index: Typed,
    },
    Shuffle {
        left: Typed,
        right: Typed,
        mask: Typed,
    },
    Alloca {
        element: Type,
        count: Option<Typed>,
        align: u64,
    },
    Load {
        address: Typed,
        order: Option<Order>,
        volatile: bool,
        align: u64,
    },
    Store {
        address: Typed,
        value: Typed,
        order: Option<Order>,
        volatile: bool,
        align: u64,
    },
    Rmw {
        op: Rmw,
        address: Typed,
        operand: Typed,
        order: Order,
    },
    CompareExchange(Box<CompareExchange>),
    /// A fence between a thread and its own signal handlers has no order.
    Fence(Option<Order>),
    Call(Box<Call>),
    VaArg(Typed),
    Return(Option<Typed>),
    Jump(Label),
    Branch {
        condition: Typed,
        then: Label,
        otherwise: Label,
    },
    Switch {
        value: Typed,
        cases: Vec<(Typed, Label)>,
        default: Label,
    },
    IndirectBranch {
        address: Typed,
        targets: Vec<Label>,
    },
    Unreachable,
    /// With the types that it catches.
    LandingPad(Vec<Typed>),
    Resume(Typed),
    /// What cannot be lowered, as a phrase.
    Unsupported(String),
}

#[derive(Debug)]
pub struct CompareExchange {
    pub address: Typed,
    pub expected: Typed,
    pub new: Typed,
    pub success: Order,
    pub failure: Order,
    pub weak: bool,
}

#[derive(Debug)]
pub struct Call {
    pub callee: Callee,
    pub arguments: Vec<(Typed, Passing)>,
    /// How many arguments are fixed, if the call's type is variadic.
    pub fixed: Option<usize>,
    /// Where an `invoke` or a `callbr` goes on.
    pub then: Option<Label>,
    /// Where an `invoke` unwinds to.
    pub pad: Option<Label>,
    /// Where else a `callbr` can go.
    pub exits: Vec<Label>,
}

impl Call {
    /// The function that it calls by name.
    pub fn symbol(&self) -> Option<SymbolId> {
        match &self.callee {
            Callee::Pointer(pointer) => match pointer.uncast().value {
                Value::Symbol(symbol) => Some(symbol),
                _ => None,
            },
            Callee::Assembly(_) => None,
        }
    }
}

#[derive(Debug)]
pub enum Callee {
    Pointer(Typed),
    Assembly(Assembly),
}

#[derive(Debug)]
pub struct Assembly {
    pub text: String,
    pub constraints: String,
    /// It is in Intel's syntax for x86, and not in AT&T's.
    pub is_intel: bool,
}

/// The attributes of a parameter or an argument that matter here.
#[derive(Debug, Default)]
pub struct Passing {
    /// The pointer stands for a copy of an object of this type.
    pub byval: Option<Type>,
    /// What an operand of assembly points to.
    pub element: Option<Type>,
    pub align: Option<u64>,
    pub noundef: bool,
}

#[derive(Debug)]
pub struct Instruction {
    pub operation: Operation,
    /// The type of the result.
    pub ty: Type,
    pub result: Option<LocalId>,
    pub offset: Offset,
    /// Its `!dbg`.
    pub location: Option<Node>,
    /// It has `!noundef`.
    pub noundef: bool,
}

#[derive(Debug)]
pub struct Parameter {
    pub local: LocalId,
    pub ty: Type,
    pub passing: Passing,
}

#[derive(Debug)]
pub struct Local {
    pub name: Box<str>,
    /// Where it is defined.
    pub offset: Offset,
    /// The index of the instruction that defines it, unless it is a parameter.
    pub instruction: Option<usize>,
    /// The source variable that it points to.
    pub variable: Option<Node>,
}

impl Local {
    /// Whether the compiler left it without a name.
    pub fn is_numbered(&self) -> bool {
        self.name.starts_with(|c: char| c.is_ascii_digit())
    }
}

/// A function's definition. Every local and label that it mentions is defined, with the type
/// that it is used at, and every block ends in a terminator.
#[derive(Debug)]
pub struct Body {
    /// What it returns.
    pub result: Type,
    pub parameters: Vec<Parameter>,
    /// In the order of the text.
    pub instructions: Vec<Instruction>,
    /// The instructions of each block, by label.
    pub blocks: Vec<Range<usize>>,
    pub labels: FxHashMap<Box<str>, Label>,
    pub locals: Vec<Local>,
    /// Its `DISubprogram`.
    pub subprogram: Option<Node>,
    /// It is marked `optnone`.
    pub unoptimized: bool,
}

impl Body {
    /// The instruction whose result a value is.
    pub fn definition(&self, value: &Typed) -> Option<&Instruction> {
        Some(&self.instructions[self.locals[value.local()?.0].instruction?])
    }

    /// The operation behind a value, be it an instruction or a constant expression.
    pub fn operation<'a>(&'a self, value: &'a Typed) -> Option<&'a Operation> {
        match &value.value {
            Value::Expression(operation) => Some(operation),
            _ => self.definition(value).map(|instruction| &instruction.operation),
        }
    }

    /// The index of the instruction that starts at an offset.
    pub fn index_at(&self, offset: Offset) -> Option<usize> {
        self.instructions.binary_search_by_key(&offset, |instruction| instruction.offset).ok()
    }

    /// The value of `blockaddress` for a block: a number that no other block of the function has,
    /// and that is the address of nothing.
    pub fn block_address(&self, label: Label) -> u64 {
        const BASE: u64 = graph::Area::Code.base().0 + graph::Area::SIZE / 2;
        BASE + u64::from(self.instructions[self.blocks[label.0].start].offset)
    }
}
