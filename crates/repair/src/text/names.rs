//! The names of orders: those of the languages, and the macros and constants that stand for them.

use super::loads::is_read;
use super::spelling::Family;
use super::tokens::Tokens;
use super::{Macro, Scanned};
use graph::Order;
use llvm::Language;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::ops::Range;

/// Words that start the declaration of a constant.
const CONSTANT: &[&str] = &["const", "constexpr", "constinit", "static"];

/// How many tokens before a name are searched for its type. A table may have millions in a row.
const LONGEST_DECLARATION: usize = 64;

/// What a macro or a constant is defined as.
pub struct Definition {
    pub file: usize,
    /// The last word of its value, if that is a name or a path.
    pub word: Option<(String, Range<usize>)>,
}

/// What the files define.
#[derive(Default)]
pub struct Names {
    /// In all branches of each `#if`.
    definitions: BTreeMap<String, Vec<Definition>>,
    /// Defined by `-D`.
    flags: BTreeSet<String>,
    /// Those that stand for an order.
    orders: BTreeSet<String>,
    /// The functions, and the macros with parameters.
    callable: BTreeSet<String>,
    /// The variables, members and types that some declaration makes atomic, each with how many
    /// subscripts it is declared with.
    atomics: BTreeMap<String, usize>,
    /// The macros that write a parameter or take its address, each with the index of that.
    objects: BTreeSet<(String, usize)>,
}

/// The order that a word of a language stands for.
pub fn literal(word: &str, language: Language) -> Option<(Order, Family)> {
    let families = if language == Language::Rust { &[Family::Rust][..] } else { &Family::OF_C };
    families.iter().find_map(|&family| Some((family.order(word)?, family)))
}

/// The same, at the end of a path.
fn literal_at(tokens: &Tokens, index: usize, language: Language) -> bool {
    let scope = (tokens.before(index) == "::").then(|| tokens.at(index.wrapping_sub(2)));
    match literal(tokens.at(index), language) {
        Some((_, Family::Scoped)) => scope == Some("memory_order"),
        // The enum may go by another name, and one that is no order does not compile with a marker.
        found => found.is_some(),
    }
}

/// The last word of an expression that is a path, perhaps in parentheses.
pub fn last_word(tokens: &Tokens, mut value: Range<usize>) -> Option<usize> {
    while value.len() > 2 && tokens.partner(value.start) == Some(value.end - 1) {
        value = value.start + 1..value.end - 1;
    }
    let last = value.clone().next_back()?;
    (tokens.is_name(last) && tokens.path_start(last) == value.start).then_some(last)
}

/// Whether a `=` gives a constant its value.
pub fn defines_constant(tokens: &Tokens, index: usize) -> bool {
    let lead_has = |of: usize, words: &[&str]| {
        let start = tokens.level(tokens.first(of)).take_while(|&it| it < of);
        let ends = start.take(LONGEST_DECLARATION).chain(tokens.lead(of).take(LONGEST_DECLARATION));
        ends.map(|it| tokens.at(it)).any(|it| words.contains(&it))
    };
    match tokens.parent(index) {
        Some(open) if tokens.at(open) == "(" => false,
        Some(open) if tokens.before(open) != ")" && lead_has(open, &["enum"]) => true,
        _ => lead_has(index, CONSTANT),
    }
}

impl Names {
    pub fn of(files: &[Scanned], flags: &[OsString]) -> Names {
        let mut names = Names::default();
        for (index, file) in files.iter().enumerate() {
            for it in file.macros.iter().filter(|it| it.parameters.is_none()) {
                names.define(it.name, index, file, &it.body, it.body.all());
            }
            file.macros.iter().for_each(|it| names.declare_objects(it));
            let code = &file.code;
            names.declare_atomics(code);
            let has_body =
                |&it: &usize| code.at(it + 1) == "(" && code.at(code.skip(it + 1)) == "{";
            let macros = file.macros.iter().filter(|it| it.parameters.is_some()).map(|it| it.name);
            let functions = code.all().filter(has_body).map(|it| code.at(it));
            names.callable.extend(macros.chain(functions).map(String::from));
            for equals in code.all().filter(|&it| code.at(it) == "=" && defines_constant(code, it))
            {
                let colon =
                    code.lead(equals).take(LONGEST_DECLARATION).find(|&it| code.at(it) == ":");
                let colon = colon.filter(|_| file.file.language == Language::Rust);
                let value = equals + 1..code.until(equals + 1, &[",", ";"]);
                names.define(code.before(colon.unwrap_or(equals)), index, file, code, value);
            }
        }
        let flags = Vec::from_iter(flags.iter().map(|it| it.to_string_lossy()));
        for (index, flag) in flags.iter().enumerate() {
            let follows = index > 0 && flags[index - 1] == "-D";
            let definition = flag.strip_prefix("-D").or(follows.then_some(flag));
            if let Some((name, value)) = definition.and_then(|it| it.split_once('=')) {
                names.flags.insert(name.to_owned());
                if value.contains("memory_order") || value.contains("__ATOMIC_") {
                    names.orders.insert(name.to_owned());
                }
            }
        }
        while let Some(alias) = names.next_alias() {
            names.orders.insert(alias);
        }
        names
    }

    fn define(
        &mut self,
        name: &str,
        file: usize,
        of: &Scanned,
        tokens: &Tokens,
        value: Range<usize>,
    ) {
        let last = last_word(tokens, value);
        if last.is_some_and(|it| literal_at(tokens, it, of.file.language)) {
            self.orders.insert(name.to_owned());
        }
        let word = last.map(|it| (tokens.at(it).to_owned(), tokens.span(it)));
        self.definitions.entry(name.to_owned()).or_default().push(Definition { file, word });
    }

    fn declare_atomics(&mut self, code: &Tokens) {
        let ends =
            |&it: &usize| code.is_name(it) && [";", ",", "=", "[", "{"].contains(&code.at(it + 1));
        for name in code
            .all()
            .filter(ends)
            .filter(|&it| !["*", "&", "=", ".", "->"].contains(&code.before(it)))
        {
            let is_type = |it: usize| match code.at(it) {
                "_Atomic" | "atomic" => true,
                word => {
                    (word.starts_with("atomic_") || self.is_atomic(word)) && code.is_name(it + 1)
                }
            };
            if code.lead(name).take(LONGEST_DECLARATION).any(is_type) {
                let rank = code.level(name + 1).take_while(|&it| code.at(it) == "[").count();
                let known = self.atomics.entry(code.at(name).to_owned()).or_default();
                *known = rank.max(*known);
            }
        }
    }

    /// Whether something of this name is atomic. Not all that is named so need be.
    pub(super) fn is_atomic(&self, name: &str) -> bool {
        self.atomics.contains_key(name)
    }

    /// How many subscripts lead from a name to an atomic, if that is known.
    pub(super) fn rank(&self, name: &str) -> Option<usize> {
        self.atomics.get(name).copied()
    }

    fn declare_objects(&mut self, Macro { name, parameters, body }: &Macro) {
        for (index, &parameter) in parameters.iter().flatten().enumerate() {
            if body.all().any(|it| body.at(it) == parameter && !is_read(body, it..it + 1)) {
                self.objects.insert(((*name).to_owned(), index));
            }
        }
    }

    /// Whether a macro needs one of its arguments as an object, and not as a value.
    pub(super) fn takes_object(&self, name: &str, argument: usize) -> bool {
        self.objects.contains(&(name.to_owned(), argument))
    }

    /// A name that is defined as that of an order, and is not yet known as one.
    fn next_alias(&self) -> Option<String> {
        let is_alias =
            |it: &Definition| it.word.as_ref().is_some_and(|it| self.orders.contains(&it.0));
        let mut others = self.definitions.iter().filter(|it| !self.orders.contains(it.0));
        others.find(|it| it.1.iter().any(is_alias)).map(|it| it.0.clone())
    }

    /// Whether a token is the last word of an order's name.
    pub(super) fn is_order(&self, tokens: &Tokens, index: usize, language: Language) -> bool {
        literal_at(tokens, index, language) || self.orders.contains(tokens.at(index))
    }

    /// Whether a call of a name is one of the user's own code.
    pub(super) fn is_own(&self, name: &str) -> bool {
        self.callable.contains(name)
    }

    /// All definitions of a name, unless a flag may prevail over them.
    pub(super) fn definitions(&self, name: &str) -> &[Definition] {
        let own = self.definitions.get(name).filter(|_| !self.flags.contains(name));
        own.map_or(&[], Vec::as_slice)
    }
}
