//! Macros that make an order of a parameter, as in `memory_order_##order`, and their calls.

use super::spelling::Family;
use super::tokens::Tokens;
use super::{Form, Scanned};
use graph::Order;
use llvm::Language;
use std::ops::Range;

const PREFIXES: [(&str, Family); 2] =
    [("memory_order_", Family::Standard), ("__ATOMIC_", Family::Builtin)];

/// An argument that is the end of an order's name.
#[derive(Clone, Copy, Debug)]
pub struct Pasted {
    prefix: &'static str,
    family: Family,
    order: Order,
}

/// A parameter of a macro that is pasted to a prefix.
pub struct Parameter<'a> {
    of: &'a str,
    index: usize,
    prefix: (&'static str, Family),
}

pub fn parameters<'a>(files: &[Scanned<'a>]) -> Vec<Parameter<'a>> {
    let mut found = Vec::new();
    for it in files.iter().flat_map(|file| &file.macros) {
        for at in it.body.all().filter(|&at| it.body.at(at) == "##") {
            let prefix = PREFIXES.into_iter().find(|prefix| prefix.0 == it.body.before(at));
            let index = it.parameters.iter().flatten().position(|&name| name == it.body.at(at + 1));
            found.extend(prefix.zip(index).map(|(prefix, index)| Parameter {
                of: it.name,
                index,
                prefix,
            }));
        }
    }
    found
}

pub fn find(file: &Scanned, parameters: &[Parameter]) -> Vec<(Range<usize>, Form)> {
    let argument = |tokens: &Tokens, name: usize, parameter: &Parameter| {
        let at = tokens.arguments(name + 1)?.get(parameter.index).filter(|it| it.len() == 1)?.start;
        let (prefix, family) = parameter.prefix;
        let order = family.order(&format!("{prefix}{}", tokens.at(at)))?;
        Some((tokens.span(at), Form::Pasted(Pasted { prefix, family, order })))
    };
    let mut found = Vec::new();
    for tokens in file.runs() {
        for name in tokens.all() {
            let own = parameters.iter().filter(|it| it.of == tokens.at(name));
            found.extend(own.filter_map(|it| argument(tokens, name, it)));
        }
    }
    found.sort_by_key(|it| it.0.start);
    found.dedup_by_key(|it| it.0.start);
    found
}

impl Pasted {
    /// The argument for an order.
    pub fn word(self, order: Order) -> String {
        self.family.word(order).split_off(self.prefix.len())
    }

    /// What turns the pasted name into a call of a marker, if it follows the argument.
    pub fn continuation(self, language: Language, marker: impl Fn(&str) -> String) -> String {
        let is_scoped = language == Language::Cpp && self.family == Family::Standard;
        let whole =
            format!("{}{}", if is_scoped { "::std::" } else { "" }, self.family.word(self.order));
        format!(" == {whole} ? {} : {}", marker(&whole), marker(&whole))
    }
}
