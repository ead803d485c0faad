//! Finding the name behind a likely slip: in a condition, or in the address of an access.

use super::builder::Setup;
use super::{Data, NamedRegister, Register, Role, Thread};
use crate::Ending;
use crate::format::{Constant, Initial, Location, Place};
use source::Diagnostic;

/// The names and numbers in some code.
pub(crate) fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// A place of the condition for which no use has been seen yet.
pub(super) struct Stranger<'a> {
    place: &'a Place,
    /// `None` for a variable.
    pub register: Option<NamedRegister>,
}

impl<'a> Stranger<'a> {
    /// The registers that the initial state lacks, and the variables that the code lacks too.
    pub fn all(setup: &Setup<'a, '_>) -> Vec<Self> {
        let frame = setup.frame;
        let mut places = frame.question.asked();
        places.sort_by_key(|place| &place.location);
        places.dedup_by_key(|place| &place.location);
        if places.is_empty() {
            return Vec::new();
        }
        let mut known = Vec::from_iter(frame.init.iter().flat_map(variables));
        known.extend(setup.variables);
        known.sort_unstable();
        let stranger = |place: &'a Place| match &place.location {
            Location::Variable(name) => known
                .binary_search(&name.as_str())
                .is_err()
                .then_some(Self { place, register: None }),
            Location::Symbolic(_) => None,
            register => Some(Self { place, register: Some((setup.register)(register)?) }),
        };
        places.into_iter().filter_map(stranger).collect()
    }

    pub fn warning(&self, file: &str) -> Diagnostic {
        let Place { location, line, .. } = self.place;
        let code = match &self.register {
            Some(register) => format!("P{}", register.thread),
            None => "the code".to_owned(),
        };
        let message = format!(
            "`{location}` is neither in {code} nor in the initial state, so it is always 0"
        );
        Diagnostic::at(file, *line, message)
    }
}

/// The variables that an item of the initial state sets or points to.
fn variables(item: &Initial) -> impl Iterator<Item = &str> {
    let pointers = item.value.scalars().iter().filter_map(|value| match value {
        Constant::Pointer(name, _) => Some(name.as_str()),
        _ => None,
    });
    pointers.chain(match &item.location {
        Location::Variable(name) => Some(name.as_str()),
        _ => None,
    })
}

impl Thread<'_> {
    /// Refuses the path, and remembers a register that the address comes from: one that has no
    /// value, if there is one.
    pub fn refuse_non_pointer(&mut self, message: &str, address: Data) {
        if !matches!(self.path.ending, Ending::Refused(_)) {
            let roles = self.members(address.from).iter().map(|it| self.nodes[it.index()].role);
            let registers = roles.filter_map(|role| match role {
                Role::RegisterRead(register) => Some((register, self.has_value(register))),
                _ => None,
            });
            self.non_pointer = registers.min_by_key(|&(_, has_value)| has_value);
        }
        self.refuse(message);
    }

    /// Adds the name of that register to the refusal, and `hint` if it has no value.
    pub fn name_non_pointer(&mut self, hint: &str, name: impl Fn(Register) -> Option<String>) {
        if let (Some((register, has_value)), Ending::Refused(error)) =
            (self.non_pointer.take(), &mut self.path.ending)
            && let Some(name) = name(register)
        {
            error.message += &match has_value {
                true => format!(": it comes from `{name}`"),
                false => format!(": `{name}` was given no value; {hint}"),
            };
        }
    }
}
