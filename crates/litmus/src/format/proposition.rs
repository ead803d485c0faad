//! Boolean combinations of atoms: deciding, converting and printing them.

/// An empty `And` is `true`, and an empty `Or` is `false`.
#[derive(Clone, Debug)]
pub(crate) enum Proposition<A> {
    Atom(A),
    Not(Box<Proposition<A>>),
    And(Vec<Proposition<A>>),
    Or(Vec<Proposition<A>>),
    Implies(Box<[Proposition<A>; 2]>),
}

impl<A> Proposition<A> {
    fn parts(&self) -> &[Proposition<A>] {
        match self {
            Proposition::Atom(_) => &[],
            Proposition::Not(part) => std::slice::from_ref(part),
            Proposition::And(parts) | Proposition::Or(parts) => parts,
            Proposition::Implies(parts) => &parts[..],
        }
    }

    /// Adds its atoms to a list, from left to right.
    pub fn atoms<'a>(&'a self, list: &mut Vec<&'a A>) {
        match self {
            Proposition::Atom(atom) => list.push(atom),
            _ => self.parts().iter().for_each(|part| part.atoms(list)),
        }
    }

    pub fn change_atoms<E>(
        &mut self,
        change: &mut impl FnMut(&mut A) -> Result<(), E>,
    ) -> Result<(), E> {
        let parts = match self {
            Proposition::Atom(atom) => return change(atom),
            Proposition::Not(part) => std::slice::from_mut(&mut **part),
            Proposition::And(parts) | Proposition::Or(parts) => parts,
            Proposition::Implies(parts) => &mut parts[..],
        };
        parts.iter_mut().try_for_each(|part| part.change_atoms(change))
    }

    /// Its truth, if the atoms whose truth is known decide that.
    pub fn decide(&self, atom: &impl Fn(&A) -> Option<bool>) -> Option<bool> {
        let settled_by = |settling: bool| {
            let mut result = Some(!settling);
            for part in self.parts() {
                match part.decide(atom) {
                    Some(truth) if truth == settling => return Some(settling),
                    Some(_) => {}
                    None => result = None,
                }
            }
            result
        };
        match self {
            Proposition::Atom(inner) => atom(inner),
            Proposition::Not(part) => part.decide(atom).map(|truth| !truth),
            Proposition::And(_) => settled_by(false),
            Proposition::Or(_) => settled_by(true),
            Proposition::Implies(parts) => match (parts[0].decide(atom), parts[1].decide(atom)) {
                (Some(false), _) | (_, Some(true)) => Some(true),
                (Some(true), conclusion) => conclusion,
                (None, _) => None,
            },
        }
    }

    /// The same with a proposition in the place of each atom.
    pub fn replace<B, E>(
        &self,
        atom: &mut impl FnMut(&A) -> Result<Proposition<B>, E>,
    ) -> Result<Proposition<B>, E> {
        let mut all = |parts: &[Self]| -> Result<Vec<_>, E> {
            parts.iter().map(|part| part.replace(atom)).collect()
        };
        Ok(match self {
            Proposition::And(parts) => Proposition::And(all(parts)?),
            Proposition::Or(parts) => Proposition::Or(all(parts)?),
            Proposition::Atom(inner) => atom(inner)?,
            Proposition::Not(part) => Proposition::Not(Box::new(part.replace(atom)?)),
            Proposition::Implies(parts) => {
                Proposition::Implies(Box::new([parts[0].replace(atom)?, parts[1].replace(atom)?]))
            }
        })
    }
}

impl Proposition<String> {
    /// Writes it with the parentheses that herd7 writes.
    pub fn write(&self, out: &mut String) {
        use Proposition::{And, Atom, Implies, Not, Or};
        let between = match self {
            Atom(text) => return out.push_str(text),
            And(parts) if parts.is_empty() => return out.push_str("true"),
            Or(parts) if parts.is_empty() => return out.push_str("false"),
            Not(_) => {
                out.push_str("not ");
                ""
            }
            And(_) => " /\\ ",
            Or(_) => " \\/ ",
            Implies(_) => " => ",
        };
        for (place, part) in self.parts().iter().enumerate() {
            let enclosed = match (self, part) {
                (Not(_), _) | (And(_) | Or(_), Implies(_)) => true,
                (And(_) | Implies(_), Or(inner)) | (Implies(_), And(inner)) => !inner.is_empty(),
                _ => false,
            };
            out.extend([if place == 0 { "" } else { between }, if enclosed { "(" } else { "" }]);
            part.write(out);
            out.push_str(if enclosed { ")" } else { "" });
        }
    }
}
