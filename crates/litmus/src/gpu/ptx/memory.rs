//! The names of memory. Several virtual addresses can share one variable, and several names, one
//! for each proxy, can share one virtual address.

use crate::format::{Atom, Constant, Cursor, Initial, Location, Proposition, Question, Section};
use crate::gpu::code::{Operand, Place, Sets};
use crate::gpu::program::Variable;
use source::Diagnostic;
use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;

pub(super) const PROXIES: [(&str, &str); 4] =
    [("generic", "GEN"), ("texture", "TEX"), ("surface", "SUR"), ("constant", "CON")];

/// What a name stands for.
#[derive(Clone)]
struct Meaning {
    variable: String,
    /// The number of the virtual address.
    alias: u32,
}

#[derive(Default)]
pub(super) struct Memory {
    names: BTreeMap<String, Meaning>,
}

impl Memory {
    /// Reads the initial state.
    pub fn parse(section: &Section) -> Result<(Memory, Vec<Initial>), Diagnostic> {
        let tokens = section.tokens()?;
        let mut memory = Memory::default();
        let mut items = Vec::new();
        let mut registers = BTreeSet::new();
        let (mut values, mut count) = (BTreeMap::new(), 0);
        for tokens in tokens.split(|token| token.text == ";").filter(|item| !item.is_empty()) {
            let start = section.cursor(tokens);
            let mut cursor = start;
            let is_new = if cursor.peek_at(1) == "@" {
                memory.parse_alias(&mut cursor)?
            } else {
                let mut item = Initial::parse(&mut cursor)?;
                if let Constant::Pointer(name, _) = &mut item.value {
                    *name = memory.meaning(name).variable;
                    if matches!(item.location, Location::Variable(_)) {
                        // Unlike a register, a variable gets the other's value.
                        item.value = values.get(name).cloned().unwrap_or_else(Constant::zero);
                    }
                }
                item.count(&mut count).map_err(|it| start.error(it))?;
                let is_new = match &item.location {
                    Location::Variable(name) => {
                        values.insert(name.clone(), item.value.clone()).is_none()
                            && memory.meaning(name).variable == *name
                    }
                    register => registers.insert(register.clone()),
                };
                items.push(item);
                is_new
            };
            cursor.end()?;
            if !is_new {
                return Err(start.error("this name is initialized twice"));
            }
        }
        Ok((memory, items))
    }

    /// `y @ generic aliases x`. Says whether the name is new.
    fn parse_alias(&mut self, cursor: &mut Cursor) -> Result<bool, Diagnostic> {
        let name = cursor.word("a name")?;
        cursor.expect("@")?;
        let Some(&(proxy, _)) = PROXIES.iter().find(|proxy| cursor.eat(proxy.0)) else {
            return Err(cursor.expected("`generic`, `texture`, `surface` or `constant`"));
        };
        cursor.expect("aliases")?;
        let target = cursor.word("a variable")?;
        let Some(mut meaning) = self.names.get(target).cloned() else {
            return Err(cursor.error(format!("`{target}` must be declared before its alias")));
        };
        if proxy == "generic" {
            meaning.alias = self.names.len() as u32;
        }
        Ok(self.names.insert(name.into(), meaning).is_none())
    }

    /// A name that was not declared is a variable.
    fn meaning(&mut self, name: &str) -> Meaning {
        let alias = self.names.len() as u32;
        let variable = || Meaning { variable: name.into(), alias };
        self.names.entry(name.into()).or_insert_with(variable).clone()
    }

    pub fn place(&mut self, name: &str) -> Place {
        let Meaning { variable, alias } = self.meaning(name);
        Place { address: Operand::Variable(variable.into()), offset: None, alias: Some(alias) }
    }

    /// Puts the variable in the place of each of its other names.
    pub fn resolve(&self, question: &mut Question) {
        let rename = |name: &mut String| {
            if let Some(meaning) = self.names.get(name) {
                name.clone_from(&meaning.variable);
            }
        };
        let place = |place: &mut crate::format::Place| {
            if let Location::Variable(name) = &mut place.location {
                rename(name);
            }
        };
        question.locations.iter_mut().for_each(place);
        for proposition in question.filter.iter_mut().chain([&mut question.proposition]) {
            let Ok(resolved) = proposition.replace(&mut |atom| {
                let mut atom = atom.clone();
                atom.places_mut().for_each(place);
                if let Atom::Is(_, Constant::Pointer(name, _)) = &mut atom {
                    rename(name);
                }
                Ok::<_, Infallible>(Proposition::Atom(atom))
            });
            *proposition = resolved;
        }
    }

    pub fn variables(&self) -> Vec<Variable> {
        let own = self.names.iter().filter(|(name, meaning)| **name == meaning.variable);
        own.map(|(name, meaning)| Variable {
            name: name.clone(),
            sets: Sets::new(),
            alias: Some(meaning.alias),
        })
        .collect()
    }

    /// The aliases, as the hash takes them.
    pub fn lines(&self) -> Vec<String> {
        let aliases = self.names.iter().filter(|(name, meaning)| **name != meaning.variable);
        aliases.map(|(name, it)| format!("{name} {} {}", it.variable, it.alias)).collect()
    }
}
