//! How a file spells orders and fences.

use super::Scanned;
use super::imports::Imports;
use crate::orders::ALL;
use graph::Order;
use llvm::Language;

/// In the order of [`ALL`].
const STEMS: [&str; 5] = ["relaxed", "acquire", "release", "acq_rel", "seq_cst"];
const VARIANTS: [&str; 5] = ["Relaxed", "Acquire", "Release", "AcqRel", "SeqCst"];

/// A set of words for the orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// `memory_order_relaxed`
    Standard,
    /// `__ATOMIC_RELAXED`
    Builtin,
    /// `relaxed`, after `memory_order::`
    Scoped,
    /// `Relaxed`
    Rust,
}

impl Family {
    pub const OF_C: [Family; 3] = [Family::Standard, Family::Builtin, Family::Scoped];

    pub fn word(self, order: Order) -> String {
        let stem = STEMS[order as usize];
        match self {
            Family::Standard => format!("memory_order_{stem}"),
            Family::Builtin => format!("__ATOMIC_{}", stem.to_uppercase()),
            Family::Scoped => stem.to_owned(),
            Family::Rust => VARIANTS[order as usize].to_owned(),
        }
    }

    pub fn order(self, word: &str) -> Option<Order> {
        let consume = match self {
            Family::Standard => "memory_order_consume",
            Family::Builtin => "__ATOMIC_CONSUME",
            Family::Scoped => "consume",
            Family::Rust => "Acquire",
        };
        let own = || ALL.into_iter().find(|&order| self.word(order) == word);
        if word == consume { Some(Order::Acquire) } else { own() }
    }
}

/// How much an edit may rely on what it has guessed of the names in scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    /// It is written as the rest of the file is, and may change a definition or an import.
    Idiomatic,
    /// It needs no name in scope, and changes only the place itself.
    Plain,
    /// The same, and a new fence gets no line of its own.
    SameLines,
}

pub struct Spelling {
    language: Language,
    /// In C and C++: the file uses the standard's names, so it has their header.
    pub has_header: bool,
    pub manner: Manner,
    pub imports: Imports,
}

impl Spelling {
    pub fn of(file: &Scanned, manner: Manner) -> Spelling {
        let is_standard = |word: &str| {
            ["atomic", "stdatomic"].contains(&word)
                || word.starts_with("atomic_")
                || word.starts_with("memory_order")
        };
        let included = file.directives.iter().flat_map(|line| line.all().map(|it| line.at(it)));
        let is_plain = manner != Manner::Idiomatic;
        Spelling {
            language: file.file.language,
            has_header: !(is_plain && file.file.language == Language::C)
                && file.words().chain(included).any(is_standard),
            manner,
            imports: if is_plain { Imports::default() } else { Imports::of(&file.code) },
        }
    }

    /// An order, as an argument of a function of the standard library.
    pub fn order(&self, order: Order) -> String {
        match self.language {
            Language::C => Family::Standard.word(order),
            Language::Cpp => format!("std::{}", Family::Standard.word(order)),
            Language::Rust => self.imports.order(&Family::Rust.word(order)),
        }
    }

    /// An order, in the place of an expression that gives one.
    pub fn replacement(&self, order: Order, is_for_builtin: bool) -> String {
        let is_builtin = match self.language {
            Language::C => is_for_builtin || !self.has_header,
            Language::Cpp => is_for_builtin || !self.has_header && self.manner == Manner::Idiomatic,
            Language::Rust => false,
        };
        if is_builtin { Family::Builtin.word(order) } else { self.order(order) }
    }

    pub fn fence(&self, order: Order) -> String {
        let standard = self.order(order);
        match self.language {
            Language::Rust => format!("{}({standard});", self.imports.fence()),
            _ if self.manner != Manner::Idiomatic || !self.has_header => {
                format!("__atomic_thread_fence({});", Family::Builtin.word(order))
            }
            Language::C => format!("atomic_thread_fence({standard});"),
            Language::Cpp => format!("std::atomic_thread_fence({standard});"),
        }
    }
}
