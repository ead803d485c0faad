//! What follows the code: `locations`, `filter` and the final condition.

use super::location::thread_prefix;
use super::{Constant, Cursor, Place, Proposition, TokenKind};
use crate::Quantifier;
use source::{Diagnostic, Nesting};
use std::cmp::Ordering;

/// How deep parentheses, negations and implications may nest.
const OUTSIDE: Nesting = Nesting::new(200);

#[derive(Clone, Debug)]
pub(crate) enum Atom {
    Is(Place, Constant),
    Same(Place, Place),
    /// Two numbers that are compared.
    Numbers(i64, i64),
    /// The sides of another atom, which are in this order and not equal. Dartagnan has these.
    Ordered(Box<Atom>, Ordering),
}

impl Atom {
    fn places(&self) -> impl Iterator<Item = &Place> {
        let places = match self {
            Atom::Is(place, _) => [Some(place), None],
            Atom::Same(left, right) => [Some(left), Some(right)],
            Atom::Numbers(..) => [None, None],
            Atom::Ordered(sides, _) => return sides.places(),
        };
        places.into_iter().flatten()
    }

    pub fn places_mut(&mut self) -> impl Iterator<Item = &mut Place> {
        let places = match self {
            Atom::Is(place, _) => [Some(place), None],
            Atom::Same(left, right) => [Some(left), Some(right)],
            Atom::Numbers(..) => [None, None],
            Atom::Ordered(sides, _) => return sides.places_mut(),
        };
        places.into_iter().flatten()
    }
}

/// What a test asks about its final states.
#[derive(Clone, Debug)]
pub(crate) struct Question {
    pub locations: Vec<Place>,
    pub filter: Option<Proposition<Atom>>,
    pub quantifier: Quantifier,
    pub proposition: Proposition<Atom>,
}

impl Question {
    pub fn parse(cursor: &mut Cursor) -> Result<Question, Diagnostic> {
        let locations = if cursor.eat("locations") { locations(cursor)? } else { Vec::new() };
        let filter = if cursor.eat("filter") { Some(disjunction(cursor, OUTSIDE)?) } else { None };
        let (quantifier, proposition) = match cursor.peek() {
            "" | ";" | "with" => (Quantifier::Forall, Proposition::And(Vec::new())),
            "(" => (Quantifier::Exists, disjunction(cursor, OUTSIDE)?),
            "observed" | "Observed" => (Quantifier::Exists, observed(cursor)?),
            _ => (quantifier(cursor)?, disjunction(cursor, OUTSIDE)?),
        };
        cursor.eat(";");
        if cursor.eat("with") {
            expectations(cursor)?;
        }
        cursor.end()?;
        Ok(Question { locations, filter, quantifier, proposition })
    }

    /// The atoms of the condition and of the filter.
    pub fn atoms(&self) -> Vec<&Atom> {
        let mut atoms = Vec::new();
        self.filter.iter().chain([&self.proposition]).for_each(|part| part.atoms(&mut atoms));
        atoms
    }

    /// The places that a state shows, some perhaps twice.
    pub fn shown(&self) -> Vec<&Place> {
        let mut atoms = Vec::new();
        self.proposition.atoms(&mut atoms);
        atoms.into_iter().flat_map(Atom::places).chain(&self.locations).collect()
    }

    /// The places of the condition and of the filter.
    pub fn asked(&self) -> Vec<&Place> {
        self.atoms().into_iter().flat_map(Atom::places).collect()
    }

    /// The places that a state shows, and those of the filter.
    pub fn observed(&self) -> Vec<&Place> {
        self.atoms().into_iter().flat_map(Atom::places).chain(&self.locations).collect()
    }
}

fn quantifier(cursor: &mut Cursor) -> Result<Quantifier, Diagnostic> {
    if cursor.eat("~") || cursor.eat("not") {
        cursor.expect("exists").map(|()| Quantifier::NotExists)
    } else if cursor.eat("exists") || cursor.eat("final") {
        Ok(Quantifier::Exists)
    } else if cursor.eat("forall") {
        Ok(Quantifier::Forall)
    } else {
        Err(cursor.expected("`exists`, `~exists` or `forall`"))
    }
}

fn locations(cursor: &mut Cursor) -> Result<Vec<Place>, Diagnostic> {
    cursor.expect("[")?;
    let mut places = Vec::new();
    while !cursor.eat("]") {
        places.push(Place::parse(cursor)?);
        // A type here is for tools that compile the test. States use that of the initial state.
        if cursor.kind() == Some(TokenKind::Word) {
            cursor.take();
        }
        cursor.eat("*");
        if cursor.peek() != "]" {
            cursor.expect(";")?;
        }
    }
    Ok(places)
}

/// The list after `with`, which records what named models should say. It changes no outcome.
fn expectations(cursor: &mut Cursor) -> Result<(), Diagnostic> {
    while !cursor.is_empty() {
        cursor.word("the name of a model")?;
        while cursor.eat("-") {
            cursor.take();
        }
        cursor.expect(":")?;
        quantifier(cursor)?;
        cursor.eat(";");
    }
    Ok(())
}

/// `observed a; b; and c;`: a list of states.
fn observed(cursor: &mut Cursor) -> Result<Proposition<Atom>, Diagnostic> {
    let mut states = Vec::new();
    cursor.take();
    loop {
        let mut atoms = Vec::new();
        while !matches!(cursor.peek(), "" | "and" | "with" | ";") {
            atoms.push(atom(cursor)?);
            cursor.expect(";")?;
        }
        states.push(Proposition::And(atoms));
        if !cursor.eat("and") {
            return Ok(Proposition::Or(states));
        }
    }
}

type Parsed = Result<Proposition<Atom>, Diagnostic>;

fn disjunction(cursor: &mut Cursor, nesting: Nesting) -> Parsed {
    chain(cursor, "\\/", Proposition::Or, |cursor| {
        chain(cursor, "/\\", Proposition::And, |cursor| implication(cursor, nesting))
    })
}

fn chain(
    cursor: &mut Cursor,
    symbol: &str,
    join: fn(Vec<Proposition<Atom>>) -> Proposition<Atom>,
    part: impl Fn(&mut Cursor) -> Parsed,
) -> Parsed {
    let first = part(cursor)?;
    if cursor.peek() != symbol {
        return Ok(first);
    }
    let mut parts = vec![first];
    while cursor.eat(symbol) {
        parts.push(part(cursor)?);
    }
    Ok(join(parts))
}

/// As in herd7, `=>` binds tighter than `/\`.
fn implication(cursor: &mut Cursor, nesting: Nesting) -> Parsed {
    let premise = operand(cursor, nesting)?;
    if !cursor.eat("=>") {
        return Ok(premise);
    }
    Ok(Proposition::Implies(Box::new([premise, implication(cursor, cursor.inside(nesting)?)?])))
}

fn operand(cursor: &mut Cursor, nesting: Nesting) -> Parsed {
    if cursor.eat("~") || cursor.eat("not") {
        Ok(Proposition::Not(Box::new(operand(cursor, cursor.inside(nesting)?)?)))
    } else if cursor.eat("(") {
        let inner = disjunction(cursor, cursor.inside(nesting)?)?;
        cursor.expect(")").map(|()| inner)
    } else if cursor.eat("true") {
        Ok(Proposition::And(Vec::new()))
    } else if cursor.eat("false") {
        Ok(Proposition::Or(Vec::new()))
    } else {
        atom(cursor)
    }
}

fn atom(cursor: &mut Cursor) -> Parsed {
    let (atom, mut order, holds);
    if cursor.at_integer() && thread_prefix(cursor).is_none() {
        let left = cursor.integer()?;
        (order, holds) = comparison(cursor)?;
        atom = if thread_prefix(cursor).is_some() {
            order = order.reverse();
            Atom::Is(Place::parse(cursor)?, Constant::Integer(left, left.to_string()))
        } else {
            Atom::Numbers(left, cursor.integer()?)
        };
    } else {
        let left = Place::parse(cursor)?;
        (order, holds) = comparison(cursor)?;
        let at_place = cursor.eat("*")
            || thread_prefix(cursor).is_some()
            || cursor.peek().starts_with(['[', '%']);
        atom = match at_place {
            true => Atom::Same(left, Place::parse(cursor)?),
            false => Atom::Is(left, Constant::parse(cursor)?),
        };
    }
    let atom =
        Proposition::Atom(if order.is_eq() { atom } else { Atom::Ordered(Box::new(atom), order) });
    Ok(if holds { atom } else { Proposition::Not(Box::new(atom)) })
}

/// An order of two values, and whether the comparison asks for it, and not for any other.
fn comparison(cursor: &mut Cursor) -> Result<(Ordering, bool), Diagnostic> {
    match cursor.peek() {
        "=" | "==" | "!=" | "<>" => Ok((Ordering::Equal, cursor.take().starts_with('='))),
        "<" | ">" => {
            let order = if cursor.take() == "<" { Ordering::Less } else { Ordering::Greater };
            Ok(if cursor.eat("=") { (order.reverse(), false) } else { (order, true) })
        }
        _ => Err(cursor.expected("`=` or `!=`")),
    }
}
