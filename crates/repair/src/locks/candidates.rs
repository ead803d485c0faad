//! The minimal sets that have a member of each of some sets, kept up as these come (Berge, 1989).

use source::Site;
use std::collections::BTreeSet;

type Set = BTreeSet<Site>;

pub struct Candidates {
    /// Each with its size.
    open: BTreeSet<(usize, Set)>,
    /// These have a member of each set that is still to come.
    accepted: Vec<Set>,
}

impl Default for Candidates {
    fn default() -> Self {
        Candidates { open: BTreeSet::from([(0, Set::new())]), accepted: Vec::new() }
    }
}

impl Candidates {
    /// Of those that are not accepted.
    pub fn smallest(&self) -> Option<&Set> {
        self.open.first().map(|it| &it.1)
    }

    /// Accepts that one.
    pub fn accept(&mut self) {
        self.accepted.extend(self.open.pop_first().map(|it| it.1));
    }

    pub fn require_one_of(&mut self, members: &Set) {
        let (lacking, kept): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.open).into_iter().partition(|it| it.1.is_disjoint(members));
        for (size, set) in &lacking {
            for &member in members {
                let grown = Set::from_iter(set.iter().copied().chain([member]));
                let mut others = kept.iter().map(|it| &it.1).chain(&self.accepted);
                if !others.any(|it| it.is_subset(&grown)) {
                    self.open.insert((size + 1, grown));
                }
            }
        }
        self.open.extend(kept);
    }
}
