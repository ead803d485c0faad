//! Values out of thin air. OpenCL allows a cycle of reads and writes that copy one value, and the
//! value can then be any number. A condition is judged by the number that makes a witness.

use crate::outcome::Comparison;
use crate::{Condition, Quantifier, Value};

/// The most ways to give numbers to the unknown values of one state that are tried.
const MOST_TRIES: usize = 100_000;

fn neighbours(value: &Value) -> impl Iterator<Item = Value> + use<> {
    let number = if let Value::Integer(number) = value { Some(*number) } else { None };
    number.into_iter().flat_map(|it| [it.wrapping_sub(1), it.wrapping_add(1)]).map(Value::Integer)
}

impl Condition {
    /// The values, with numbers for those out of thin air: numbers that pass the filter and make
    /// a witness if there are any, or else that pass the filter. `None` if nothing is to be done.
    pub(crate) fn out_of_thin_air(&self, values: &[Option<Value>]) -> Option<Vec<Option<Value>>> {
        let is_unknown = |value: &Value| matches!(value, Value::Unknown(_));
        if !self.tries_unknowns || !values.iter().flatten().any(is_unknown) {
            return None;
        } else if values.contains(&None) {
            return Some(values.iter().map(|value| value.filter(|it| !is_unknown(it))).collect());
        }
        let mut atoms = Vec::new();
        self.filter.iter().chain([&self.proposition]).for_each(|part| part.atoms(&mut atoms));
        let named = atoms.iter().filter_map(|atom| atom.constant());
        // An unknown value stands for a number that is not among the others.
        let mut options: Vec<_> = named.chain(values.iter().flatten().copied()).collect();
        if atoms.iter().any(|atom| matches!(atom, Comparison::Ordered(..))) {
            options.push(Value::Integer(0));
            options.extend(options.iter().flat_map(neighbours).collect::<Vec<_>>());
        }
        options.sort();
        options.dedup();
        let unknowns = options.partition_point(is_unknown);
        let tries = options.len().saturating_pow(unknowns as u32).min(MOST_TRIES);
        let instance = |number: usize| -> Vec<_> {
            let choice = |value: Value| match options[..unknowns].binary_search(&value) {
                Ok(digit) => {
                    options[number / options.len().saturating_pow(digit as u32) % options.len()]
                }
                Err(_) => value,
            };
            values.iter().map(|value| value.map(choice)).collect()
        };
        let decide = |part: &crate::format::Proposition<Comparison>, values: &[Option<Value>]| {
            part.decide(&|atom| atom.holds(values)) == Some(true)
        };
        let kept = (0..tries)
            .map(instance)
            .filter(|values| self.filter.as_ref().is_none_or(|filter| decide(filter, values)));
        let wanted = self.quantifier != Quantifier::Forall;
        let witness = kept.clone().find(|values| decide(&self.proposition, values) == wanted);
        witness.or_else(|| kept.clone().next())
    }
}
