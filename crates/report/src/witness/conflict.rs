//! Two events that clash: a race, a use after free, a double free, a use before allocation.

use super::describe::verb;
use super::memory::Label;
use super::ordering::{self, Gap};
use super::{Finding, Scene};
use crate::words::{self, listed};
use graph::{Access, EventId, Kind, Mode, Order};

impl Scene<'_> {
    /// `first` comes before `second` in the trace.
    pub(super) fn conflict(&self, first: EventId, second: EventId) -> Finding {
        let (earlier, later) = (&self.event(first).kind, &self.event(second).kind);
        let other = format!("{}{}", self.who(first), self.in_call_at(self.event(first).origin));
        let ended = if self.leaves_scope(first) { "ended its life" } else { "freed it" };
        let deed = match (earlier, later) {
            (Kind::Access(one), Kind::Access(two)) => format!(
                "{} {}, and {other} {} it, in no fixed order",
                adverb_and_verb(two),
                self.overlap(second, one, two),
                adverb_and_verb(one),
            ),
            (Kind::Access(access), Kind::Free { .. } | Kind::Retire { .. }) => {
                format!("{}, which {other} may still be {}", self.deed(second), activity(access))
            }
            (Kind::Free { .. } | Kind::Retire { .. }, Kind::Access(_)) => {
                format!("{} after {other} {ended}", self.deed(second))
            }
            (Kind::Free { .. } | Kind::Retire { .. }, _) => {
                format!("{} again, after {other} {ended}", self.deed(second))
            }
            _ => format!("{}, but may not yet see that {other} allocated it", self.deed(second)),
        };
        let mut finding = self.blame(second, &deed);
        finding.quotes.insert(0, self.quote(first));
        // After a `free`, no stronger order would make a use right.
        if !matches!(earlier, Kind::Free { .. } | Kind::Retire { .. }) {
            self.explain_order(first, second, &mut finding);
        }
        if [first, second].iter().all(|id| self.access(*id).is_some())
            && [first, second].iter().any(|id| self.is_only_volatile(*id))
        {
            finding.notes.push(
                "In C11, `volatile` does not make an access atomic. If the code relies on that, \
                 pass --volatile atomic; and if it is written for x86, --model tso."
                    .into(),
            );
        }
        finding
    }

    fn is_only_volatile(&self, id: EventId) -> bool {
        self.access(id).is_some_and(|it| !matches!(it.mode, Mode::Atomic(_)))
            && self.program.is_volatile(self.event(id).origin.site)
    }

    fn deed(&self, id: EventId) -> String {
        match self.event(id).kind {
            Kind::Access(ref access) => {
                format!("{} {}", verb(access), self.target(id, access, Label::Full))
            }
            Kind::Free { address, .. } if self.leaves_scope(id) => {
                format!("ends the life of {}", self.block(address, id, Label::Full))
            }
            Kind::Free { address, .. } | Kind::Retire { address, .. } => {
                format!("frees {}", self.block(address, id, Label::Full))
            }
            _ => "uses memory".to_owned(),
        }
    }

    /// The name of the bytes that both accesses touch.
    fn overlap(&self, second: EventId, one: &Access, two: &Access) -> String {
        let address = one.address.max(two.address);
        let end = one.address.offset(one.size).min(two.address.offset(two.size));
        let both = Access { address, size: end.0.saturating_sub(address.0), ..two.clone() };
        self.target(second, &both, Label::Full)
    }

    fn explain_order(&self, first: EventId, second: EventId, finding: &mut Finding) {
        let (one, two) = (self.cite(first), self.cite(second));
        let is_editable = |origin| !self.is_in_library(origin);
        let Some(gaps) = ordering::gaps(self.execution, self.model, (first, second), is_editable)
        else {
            finding.notes.push(format!(
                "Nothing orders {one} and {two}: no lock, join or atomic hand-over leads from one to \
                 the other, so they can run at the same time."
            ));
            return;
        };
        if gaps.is_empty() {
            return;
        }
        let gap = |gap: &Gap| {
            let (id, what, wanted) = match *gap {
                Gap::Release(id) => (id, "write to", "release"),
                Gap::Acquire(id) => (id, "read of", "acquire"),
            };
            let access = self.access(id)?;
            let Mode::Atomic(order) = access.mode else { return None };
            let updates = access.read.is_some() && access.written.is_some();
            let what = if updates { "update of" } else { what };
            // An update must keep the half that it has, and may lack both.
            let lacks_both = gaps.contains(&Gap::Release(id)) && gaps.contains(&Gap::Acquire(id));
            let wanted = match (lacks_both, updates && order != Order::Relaxed) {
                (true, _) => "acq_rel".to_owned(),
                (false, true) => format!("{wanted} as well (acq_rel)"),
                (false, false) => wanted.to_owned(),
            };
            let below =
                self.in_dependency(self.event(id).origin).map(|place| format!(" [{place}]"));
            let below = below.unwrap_or_default();
            let order = self.event(id).origin.primitive().unwrap_or(words::order(order));
            let name = self.target(id, access, Label::Short);
            Some(format!(
                "the {order} {what} {name} by {}{below} would have to be {wanted}",
                self.cite(id)
            ))
        };
        let mut changes = Vec::from_iter(gaps.iter().filter_map(gap));
        changes.dedup();
        finding.notes.push(format!(
            "Atomics lead from {one} to {two}, but they are too weak to order the two. For that, {}.",
            listed(&changes),
        ));
        finding.marked.extend(gaps.iter().map(|(Gap::Release(id) | Gap::Acquire(id))| id));
    }
}

fn adverb_and_verb(access: &Access) -> String {
    let adverb = if matches!(access.mode, Mode::Atomic(_)) { "atomically " } else { "" };
    format!("{adverb}{}", verb(access))
}

fn activity(access: &Access) -> &'static str {
    if access.written.is_some() { "writing" } else { "reading" }
}
