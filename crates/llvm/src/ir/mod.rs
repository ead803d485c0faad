//! LLVM IR as data. A module keeps its text, and an index into it.

mod code;
pub mod layout;
mod nodes;
mod tail;
mod types;
mod visit;

pub use code::*;
pub use layout::Layout;
pub use nodes::Nodes;
pub use tail::Tail;
pub use types::{Kind, NESTING_LIMIT, Type};

use bytecode::{Target, Volatile};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use source::Diagnostic;
use std::sync::OnceLock;

/// A place in a module's text, in bytes.
pub type Offset = u32;

/// A metadata node, named by where its text starts. One in a [`Tail`] is named by its number,
/// counted from the end of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node(pub Offset);

/// A function, variable or alias of one module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SymbolId(pub usize);

/// What is wrong with a module's text, and where.
#[derive(Debug)]
pub struct Malformed {
    pub offset: Offset,
    pub message: String,
}

/// Who wrote a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Provenance {
    /// The driver's own run of the compiler: it is unoptimised, and its text is in no file.
    Compiled,
    /// The user, as a `.ll` file.
    Given,
}

/// The text of a module.
#[derive(Debug)]
pub struct Text {
    /// The file that it came from, as the user spelled it.
    pub path: String,
    pub provenance: Provenance,
    pub content: String,
    /// What follows `content`, and is read on demand.
    pub tail: Option<Tail>,
    pub volatile: Volatile,
    line_ends: OnceLock<Vec<Offset>>,
}

impl Text {
    pub fn new(path: String, provenance: Provenance, content: String) -> Text {
        Text {
            path,
            provenance,
            content,
            tail: None,
            volatile: Volatile::Plain,
            line_ends: OnceLock::new(),
        }
    }

    pub fn with_tail(self, tail: Tail) -> Text {
        Text { tail: Some(tail), ..self }
    }

    pub fn with_volatile(self, volatile: Volatile) -> Text {
        Text { volatile, ..self }
    }

    /// Its length with the tail: all its offsets and nodes are less.
    pub fn size(&self) -> u64 {
        self.content.len() as u64 + self.tail.as_ref().map_or(0, |tail| tail.size)
    }

    /// Whether it comes from the driver's own run of rustc.
    pub fn is_rust(&self) -> bool {
        self.provenance == Provenance::Compiled && self.path.ends_with(".rs")
    }

    /// The line of the user's file that holds an offset, or 0 if that file is not IR.
    pub fn line(&self, offset: Offset) -> u32 {
        if self.provenance == Provenance::Compiled {
            return 0;
        }
        // An error at the very end belongs to the last line that has any text.
        let ends = self.line_ends.get_or_init(|| {
            self.content.trim_end().match_indices('\n').map(|(end, _)| end as Offset).collect()
        });
        ends.partition_point(|&end| end < offset) as u32 + 1
    }

    pub fn diagnose(&self, error: &Malformed) -> Diagnostic {
        Diagnostic::at(&self.path, self.line(error.offset), &error.message)
    }
}

/// Which definition of a name the linker takes: the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Linkage {
    /// Declared, and null if nothing defines it.
    WeakDeclaration,
    Declaration,
    /// The body of an inline function whose definition proper may be elsewhere.
    Inline,
    /// `weak` and `linkonce`.
    Weak,
    Common,
    Strong,
    /// Not seen by other modules.
    Internal,
    /// A list for the linker, such as `llvm.global_ctors`.
    Appending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Function,
    Variable,
    Alias,
}

#[derive(Debug)]
pub struct Symbol {
    pub name: Box<str>,
    pub kind: SymbolKind,
    pub linkage: Linkage,
    /// Where its declaration or definition starts.
    pub offset: Offset,
    /// A function's body, once it is needed.
    pub body: OnceLock<Result<Box<Body>, Malformed>>,
}

impl Symbol {
    pub fn is_defined(&self) -> bool {
        self.linkage > Linkage::Declaration
    }

    /// Its name in the object code.
    pub fn link_name(&self) -> &str {
        self.name.strip_prefix('\u{1}').unwrap_or(&self.name)
    }
}

/// A global variable or an alias.
#[derive(Debug)]
pub struct Variable {
    pub ty: Type,
    /// The initialiser, or what an alias stands for.
    pub value: Option<Typed>,
    pub constant: bool,
    pub thread_local: bool,
    pub align: u64,
    pub section: Option<String>,
    /// Its `DIGlobalVariableExpression`.
    pub debug: Option<Node>,
}

#[derive(Debug)]
pub struct Module {
    pub text: Text,
    pub target: Option<Target>,
    pub layout: Layout,
    /// A named type is `None` only while the module is being indexed.
    pub types: FxHashMap<Box<str>, Option<Type>>,
    /// In the order of the text.
    pub symbols: Vec<Symbol>,
    pub names: FxHashMap<Box<str>, SymbolId>,
    pub nodes: Nodes,
    /// The attribute groups that hold `optnone`.
    pub unoptimized: FxHashSet<u32>,
}

impl Module {
    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0]
    }

    pub fn symbol_ids(&self) -> impl Iterator<Item = SymbolId> + use<> {
        (0..self.symbols.len()).map(SymbolId)
    }
}
