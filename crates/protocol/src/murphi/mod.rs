//! The language Murphi, in Rumur's dialect: a tree with names resolved and types attached.
//!
//! Rumur searches the model's text. This tree serves to check that the protocol is of the class for
//! which the search is complete, to find the places where the product changes the text, and to
//! replay what Rumur finds. There is no recursion, so each variable has a place of its own.

mod code;
mod lexer;
pub mod machine;
mod parser;

pub use code::{Call, Domain, Expr, ExprKind, Node, Operator, Quantifier, Stmt, StmtKind};
pub use lexer::RESERVED;
pub use parser::parse;

use std::ops::Index;

/// Bytes of the text.
pub type Span = std::ops::Range<usize>;

/// Why a model is refused. The caller knows the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub line: u32,
    pub message: String,
}

pub fn refuse<T>(line: u32, message: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal { line, message: message.into() })
}

macro_rules! table {
    ($id:ident, $field:ident, $item:ty) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $id(pub usize);

        impl Index<$id> for Program {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0]
            }
        }
    };
}

table!(TypeId, types, Type);
table!(VariableId, variables, Variable);
table!(RoutineId, routines, Routine);
table!(RuleId, rules, Rule);
table!(SiteId, sites, Site);
table!(PropertyId, properties, Property);

impl TypeId {
    pub const BOOLEAN: TypeId = TypeId(0);
    /// Of numbers, and of the results of arithmetic.
    pub const INTEGER: TypeId = TypeId(1);
}

#[derive(Debug, Default)]
pub struct Program {
    pub types: Vec<Type>,
    pub variables: Vec<Variable>,
    /// Each calls only those before it.
    pub routines: Vec<Routine>,
    pub rules: Vec<Rule>,
    pub sites: Vec<Site>,
    pub properties: Vec<Property>,
    /// The properties that stand outside all rules.
    pub claims: Vec<Claim>,
    /// What every product changes in the text.
    pub replacements: Vec<(Span, String)>,
    /// Where the first declaration or rule begins that has a mark or a start state in it.
    pub first_use: Option<usize>,
    /// How many cells all variables have together.
    pub cells: usize,
}

#[derive(Debug)]
pub struct Type {
    pub shape: Shape,
    /// The first name that it has at the top level.
    pub name: Option<String>,
    /// The line that gives it a second name, or a local one.
    pub renamed: Option<u32>,
    pub cells: usize,
    pub span: Span,
    pub line: u32,
}

#[derive(Debug)]
pub enum Shape {
    Range(i64, i64),
    Enum(Vec<String>),
    Scalarset(i64),
    Record(Vec<(String, TypeId)>),
    Array { index: TypeId, element: TypeId },
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub ty: TypeId,
    pub role: Role,
    /// Its first cell, unless it refers to another variable's.
    pub cell: usize,
}

#[derive(Debug)]
pub enum Role {
    State,
    Local,
    ByValue,
    ByReference,
    /// Bound by a ruleset, a loop or a quantifier.
    Bound,
    Alias(Expr),
}

#[derive(Debug)]
pub struct Routine {
    pub name: String,
    pub parameters: Vec<VariableId>,
    pub result: Option<TypeId>,
    pub locals: Vec<VariableId>,
    pub body: Vec<Stmt>,
    /// Just after the parenthesis that opens the parameters.
    pub open: usize,
}

/// The rulesets and aliases around a rule, outermost first.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub parameters: Vec<Quantifier>,
    pub aliases: Vec<VariableId>,
}

#[derive(Debug)]
pub struct Rule {
    pub name: Option<String>,
    pub is_start: bool,
    pub context: Context,
    pub guard: Option<Expr>,
    pub locals: Vec<VariableId>,
    pub body: Vec<Stmt>,
    pub span: Span,
    /// Where its name is, or would be.
    pub label: Span,
    pub has_begin: bool,
    pub body_start: usize,
    pub line: u32,
}

/// What a mark says of a core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    /// Its next instruction is a load, which returns this value.
    Load,
    /// Its next instruction is a store.
    Store,
    /// Its next instruction is a full fence.
    Fence,
    /// One of its stores enters `co`.
    Commit,
}

impl Mark {
    pub(crate) const ALL: [Mark; 4] = [Mark::Load, Mark::Store, Mark::Fence, Mark::Commit];

    /// The procedure that a model calls.
    pub fn procedure(self) -> &'static str {
        match self {
            Mark::Load => "mark_load",
            Mark::Store => "mark_store",
            Mark::Fence => "mark_fence",
            Mark::Commit => "mark_commit",
        }
    }
}

/// A call of a mark.
#[derive(Debug)]
pub struct Site {
    pub mark: Mark,
    /// Those of the core, the address and the value.
    pub types: Vec<TypeId>,
    /// It is behind a condition that the constants make false.
    pub is_disabled: bool,
    /// From its name to just after the parenthesis.
    pub head: Span,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Invariant,
    Assertion,
    Error,
    Assumption,
    Cover,
    Liveness,
}

#[derive(Debug)]
pub struct Property {
    pub category: Category,
    pub name: Option<String>,
    /// Where its name is, or would be.
    pub label: Span,
    pub span: Span,
    pub line: u32,
}

#[derive(Debug)]
pub struct Claim {
    pub property: PropertyId,
    pub context: Context,
    pub condition: Expr,
}

impl Program {
    /// The least and the greatest value of a simple type.
    pub fn limits(&self, ty: TypeId) -> Option<(i64, i64)> {
        match &self[ty].shape {
            Shape::Range(low, high) => Some((*low, *high)),
            Shape::Enum(names) => Some((0, names.len() as i64 - 1)),
            Shape::Scalarset(count) => Some((0, count - 1)),
            Shape::Record(_) | Shape::Array { .. } => None,
        }
    }

    /// The values of a simple type.
    pub fn values(&self, ty: TypeId) -> std::ops::RangeInclusive<i64> {
        let (low, high) = self.limits(ty).unwrap_or((1, 0));
        low..=high
    }

    /// How many values a simple type has.
    pub fn count(&self, ty: TypeId) -> usize {
        self.limits(ty).map_or(0, |(low, high)| (high.abs_diff(low) as usize).saturating_add(1))
    }

    pub fn is_scalarset(&self, ty: TypeId) -> bool {
        matches!(self[ty].shape, Shape::Scalarset(_))
    }

    /// Whether a variable of type `ty` has a cell of a type that is `wanted`.
    pub fn holds(&self, ty: TypeId, wanted: &dyn Fn(TypeId) -> bool) -> bool {
        match &self[ty].shape {
            Shape::Record(fields) => fields.iter().any(|it| self.holds(it.1, wanted)),
            Shape::Array { element, .. } => self.holds(*element, wanted),
            _ => wanted(ty),
        }
    }

    /// Whether the types that are `special` stand at the same places in both.
    pub fn agree(&self, one: TypeId, other: TypeId, special: &dyn Fn(TypeId) -> bool) -> bool {
        use Shape::{Array, Record};
        match (&self[one].shape, &self[other].shape) {
            _ if one == other => true,
            (Record(ones), Record(others)) => {
                ones.len() == others.len()
                    && ones.iter().zip(others).all(|(a, b)| self.agree(a.1, b.1, special))
            }
            (Array { index: i, element: a }, Array { index: j, element: b }) => {
                self.agree(*i, *j, special) && self.agree(*a, *b, special)
            }
            _ => !self.holds(one, special) && !self.holds(other, special),
        }
    }

    /// A value of a simple type, for people.
    pub fn spell(&self, ty: TypeId, value: i64) -> String {
        let name = match &self[ty].shape {
            Shape::Enum(names) => names.get(value as usize).cloned(),
            _ => None,
        };
        name.unwrap_or_else(|| value.to_string())
    }

    /// Appends the type of each cell of a variable.
    pub fn push_cell_types(&self, ty: TypeId, types: &mut Vec<TypeId>) {
        match &self[ty].shape {
            Shape::Record(fields) => fields.iter().for_each(|it| self.push_cell_types(it.1, types)),
            Shape::Array { index, element } => {
                self.values(*index).for_each(|_| self.push_cell_types(*element, types));
            }
            _ => types.push(ty),
        }
    }

    /// Each cell of a variable called `name`, in order, with its type.
    pub fn parts(&self, name: &str, ty: TypeId) -> Vec<(String, TypeId)> {
        match &self[ty].shape {
            Shape::Record(fields) => {
                fields.iter().flat_map(|it| self.parts(&format!("{name}.{}", it.0), it.1)).collect()
            }
            Shape::Array { index, element } => (self.values(*index))
                .flat_map(|at| self.parts(&format!("{name}[{}]", self.spell(*index, at)), *element))
                .collect(),
            _ => vec![(name.to_owned(), ty)],
        }
    }
}
