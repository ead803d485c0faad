//! Formulas. A macro is parsed again wherever it is used, since its free variables are bound there.

use super::{File, Stage};
use crate::formula::{Domain, Field, Formula, Number, Variable};
use crate::tokens::{Class, Cursor, Parsed};
use indexmap::{IndexMap, IndexSet};
use source::{Diagnostic, Nesting, Recursive, TooDeep};
use std::collections::HashSet;

/// How deep formulas and macros may nest, and how many parts a design may have once it is expanded.
const DEEPEST: u32 = 500;
const LARGEST: usize = 1_000_000;

const DOMAINS: [(&str, Domain); 6] = [
    ("microop", Domain::Microops),
    ("microops", Domain::Microops),
    ("core", Domain::Cores),
    ("cores", Domain::Cores),
    ("thread", Domain::Threads),
    ("threads", Domain::Threads),
];

pub(super) struct Macro<'t> {
    pub parameters: Vec<&'t str>,
    pub body: Cursor<'t>,
}

/// What a name stands for.
#[derive(Clone)]
pub(super) enum Meaning {
    Microop(Variable),
    Number(Number),
    /// In a macro that nothing uses: what its user would bind.
    Open,
}

pub(super) struct Expander<'t> {
    pub cursor: Cursor<'t>,
    pub stages: &'t IndexMap<&'t str, Stage>,
    /// The numbers of those.
    pub numbers: HashSet<u64>,
    macros: &'t IndexMap<&'t str, Macro<'t>>,
    files: &'t [File],
    /// The innermost comes last.
    pub scope: Vec<(&'t str, Meaning)>,
    variables: usize,
    /// While unused macros are checked: the names that something could bind.
    pub bindable: Option<HashSet<&'t str>>,
    open: Vec<&'t str>,
    used: HashSet<&'t str>,
    pub relations: IndexSet<String>,
    pub flags: IndexSet<String>,
    pub names_core: bool,
    nesting: Nesting,
    size: usize,
}

impl Recursive for Expander<'_> {
    type Error = Diagnostic;

    fn nesting(&mut self) -> &mut Nesting {
        &mut self.nesting
    }

    fn too_deep(&self, limit: TooDeep) -> Diagnostic {
        Diagnostic::at(self.cursor.file, self.cursor.line, limit.to_string())
    }
}

impl<'t> Expander<'t> {
    pub fn new(
        stages: &'t IndexMap<&'t str, Stage>,
        macros: &'t IndexMap<&'t str, Macro<'t>>,
        files: &'t [File],
    ) -> Self {
        Expander {
            cursor: Cursor::new("", &[]),
            stages,
            numbers: stages.values().map(|it| it.0.into()).collect(),
            macros,
            files,
            scope: vec![("c", Meaning::Number(Number::variable(Variable(0))))],
            variables: 1,
            bindable: None,
            open: Vec::new(),
            used: HashSet::new(),
            relations: IndexSet::new(),
            flags: IndexSet::new(),
            names_core: false,
            nesting: Nesting::new(DEEPEST),
            size: 0,
        }
    }

    /// Says also whether it has `c`.
    pub fn axiom(&mut self, body: Cursor<'t>) -> Parsed<(Formula, bool)> {
        self.names_core = false;
        Ok((self.body(body)?, self.names_core))
    }

    /// Checks the macros that no axiom uses, and gives the relations and flags that the axioms ask about.
    pub fn finish(mut self) -> Parsed<[IndexSet<String>; 2]> {
        let names = [&mut self.relations, &mut self.flags].map(std::mem::take);
        let pairs = self.files.iter().flat_map(|it| it.tokens.windows(2));
        let bound = pairs.filter(|it| {
            *it[0].text == *"as" || DOMAINS.iter().any(|domain| *domain.0 == *it[0].text)
        });
        let parameters = self.macros.values().flat_map(|it| it.parameters.iter().copied());
        self.bindable = Some(bound.map(|it| &*it[1].text).chain(parameters).collect());
        for (name, definition) in self.macros {
            if !self.used.contains(name) {
                self.open = vec![name];
                self.body(definition.body)?;
            }
        }
        Ok(names)
    }

    fn body(&mut self, body: Cursor<'t>) -> Parsed<Formula> {
        let outer = std::mem::replace(&mut self.cursor, body);
        let formula = self.formula()?;
        self.cursor.end("a connective or `.`")?;
        self.cursor = outer;
        Ok(formula)
    }

    pub fn grow(&mut self, parts: usize) -> Parsed<()> {
        self.size += parts;
        if self.size > LARGEST {
            return self.cursor.error(format!(
                "with its macros expanded, the design has more than {LARGEST} parts"
            ));
        }
        Ok(())
    }

    fn formula(&mut self) -> Parsed<Formula> {
        let one = self.implication()?;
        if !self.cursor.eat("<=>") {
            return Ok(one);
        }
        Ok(Formula::Same(Box::new([one, self.implication()?])))
    }

    fn implication(&mut self) -> Parsed<Formula> {
        let disjunction = |this: &mut Self| {
            let conjunction =
                |this: &mut Self| Ok(joined(this.list("/\\", Self::operand)?, Formula::All));
            Ok(joined(this.list("\\/", conjunction)?, Formula::Any))
        };
        let mut parts = self.list("=>", disjunction)?;
        let conclusion = parts.pop();
        let premises = parts.into_iter().map(|it| Formula::Not(Box::new(it)));
        Ok(joined(premises.chain(conclusion).collect(), Formula::Any))
    }

    /// One item or more, with a sign between them.
    pub fn list<T>(&mut self, sign: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.cursor.eat(sign) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn operand(&mut self) -> Parsed<Formula> {
        self.grow(1)?;
        self.nested(Self::form)
    }

    fn form(&mut self) -> Parsed<Formula> {
        Ok(if self.cursor.eat("~") {
            Formula::Not(Box::new(self.operand()?))
        } else if self.cursor.eat("(") {
            if self.cursor.sees(1, ":") {
                self.cursor.take(Class::Word, "a label")?;
                self.cursor.expect(":")?;
            }
            let formula = self.formula()?;
            self.cursor.expect(")").map(|()| formula)?
        } else if self.cursor.eat("forall") {
            self.quantified(Formula::Forall)?
        } else if self.cursor.eat("exists") {
            self.quantified(Formula::Exists)?
        } else if self.cursor.eat("with") {
            self.with()?
        } else if self.cursor.eat("ExpandMacro") {
            self.expansion()?
        } else {
            self.predicate()?
        })
    }

    fn quantified(&mut self, make: fn(Domain, Box<Formula>) -> Formula) -> Parsed<Formula> {
        let Some(domain) = self.cursor.eat_one_of(&DOMAINS) else {
            return self.cursor.unexpected("`microop`, `core` or `thread`");
        };
        Ok(make(domain, Box::new(self.bound(domain)?)))
    }

    fn with(&mut self) -> Parsed<Formula> {
        self.cursor.expect("microop")?;
        let id = Number::constant(self.cursor.number("a global id")?);
        self.cursor.expect("as")?;
        let is_it = Number::field(Variable(self.variables), Field::Global).equals(id);
        let body = Formula::All(vec![is_it, self.bound(Domain::Microops)?]);
        Ok(Formula::Exists(Domain::Microops, Box::new(body)))
    }

    /// A variable, and the formula in which it is bound.
    fn bound(&mut self, domain: Domain) -> Parsed<Formula> {
        let name = self.cursor.take(Class::Quoted, "a variable, in quotes")?;
        self.cursor.expect(",")?;
        let meaning = match (domain, Variable(self.variables)) {
            (Domain::Microops, variable) => Meaning::Microop(variable),
            (_, variable) => Meaning::Number(Number::variable(variable)),
        };
        self.scope.push((name, meaning));
        self.variables += 1;
        let formula = self.formula()?;
        self.variables -= 1;
        self.scope.pop();
        Ok(formula)
    }

    fn expansion(&mut self) -> Parsed<Formula> {
        let name = self.cursor.take(Class::Word, "the name of a macro")?;
        let Some(Macro { parameters, body }) = self.macros.get(name) else {
            return self.unknown("macro", name);
        };
        let mut arguments = Vec::new();
        while self.cursor.has(Class::Word) || self.cursor.has(Class::Number) {
            arguments.push(self.term("variable")?);
        }
        let (wanted, given) = (parameters.len(), arguments.len());
        if wanted != given {
            return self
                .cursor
                .error(format!("the macro `{name}` has {wanted} parameters, and gets {given}"));
        } else if self.open.contains(&name) {
            return self.cursor.error(format!("the macro `{name}` expands itself"));
        }
        self.grow(given)?;
        let outer = self.scope.len();
        self.scope.extend(parameters.iter().copied().zip(arguments));
        self.open.push(name);
        self.used.insert(name);
        let formula = self.body(*body)?;
        self.open.pop();
        self.scope.truncate(outer);
        Ok(formula)
    }

    pub fn unknown<T>(&self, what: &str, name: &str) -> Parsed<T> {
        let hint =
            if name.bytes().all(|it| it == b'_') { "; is it a blank to fill in?" } else { "" };
        self.cursor.error(format!("unknown {what} `{name}`{hint}"))
    }
}

fn joined(mut parts: Vec<Formula>, join: fn(Vec<Formula>) -> Formula) -> Formula {
    if parts.len() == 1 { parts.remove(0) } else { join(parts) }
}
