//! What a rule leaves out.
//!
//! A rule stops an execution in favour of a shorter one, which lacks the accesses that only the
//! failed iteration makes. One of those may race with something that only the end of the loop brings
//! about. So the engine is told of them. Where it suspects such a race, it searches again with the
//! loop among [`Options::kept_loops`](crate::Options::kept_loops), and each thread then goes on
//! after one failed iteration. One is enough: all others can still be taken away, but for that of the
//! later access, at which the execution ends.

use super::footprint::{Access, Kind};
use super::history::Outcome;
use crate::machine::Machine;
use crate::{Action, Omitted};

impl Machine<'_> {
    /// Whether the last `events` events may be left out, with the stretches after them. If not, the
    /// thread goes on as if they had had an effect.
    pub(super) fn may_omit(&mut self, events: usize) -> bool {
        if events == 0 {
            return true;
        }
        if !self.counters.has_kept_iteration && self.is_kept_loop() {
            self.counters.has_kept_iteration = true;
            self.keep_iteration();
            return false;
        }
        self.omit(events);
        true
    }

    /// Whether the thread goes on after a failed iteration, which stands for so many that a long time
    /// has passed. See [`Residue::Time`](crate::Residue::Time).
    pub(super) fn lingers(&mut self) -> bool {
        let lingers = !self.counters.has_lingered && self.wait_long();
        if lingers {
            self.counters.has_lingered = true;
            self.keep_iteration();
        }
        lingers
    }

    fn keep_iteration(&mut self) {
        self.watch.history.clear();
        self.watch.headers.clear();
        self.watch.follows_read = false;
    }

    pub(super) fn is_kept_loop(&self) -> bool {
        self.program.options().kept_loops.contains(&self.call.site)
    }

    /// Tells the engine what the last `events` events did. A rule calls this, and not
    /// [`Self::may_omit`], if an execution may need the iteration for another reason.
    pub(super) fn omit(&mut self, events: usize) {
        let site = self.call.site;
        let entries = self.watch.history.entries();
        let iteration = &entries[entries.len() - events..];
        let mut report = |omitted| match omitted {
            Omitted::Access { address, .. } if self.counters.is_unpublished(self.id, address) => {}
            _ => self.memory.omitted(site, omitted),
        };
        for entry in iteration {
            if let Outcome::Acquired(lock) = entry.outcome {
                self.program.notes().polls.insert((lock, site));
            }
            if let Action::Atomic(it) = entry.event.action {
                // The engine may have let it fail in place of a success, if it only helps.
                let may_help = it.expected().is_some() && entry.event.role.is_none();
                let (address, size, writes) =
                    (it.address, it.size.into(), may_help || !entry.outcome.is_load());
                report(Omitted::Access { address, size, writes, atomic: true });
            }
        }
        let footprint = &self.watch.footprint;
        let last = (&footprint.accesses(), &footprint.earlier());
        let stretches =
            iteration[1..].iter().map(|it| (&it.approach.accesses, &it.approach.earlier));
        for (recent, earlier) in stretches.chain([last]) {
            let Some(earlier) = earlier else {
                report(Omitted::Unknown);
                continue;
            };
            for &Access { address, size, kind, .. } in recent.iter().chain(earlier) {
                report(Omitted::Access {
                    address,
                    size,
                    writes: kind >= Kind::Write,
                    atomic: false,
                });
            }
        }
    }
}
