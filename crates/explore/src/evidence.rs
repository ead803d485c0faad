//! What a world has seen in all its executions, which its cache remembers.

use crate::cache::EdgeId;
use crate::clock::Clock;
use crate::crossings::Crossings;
use crate::facts::Facts;
use crate::plan::Manner;
use crate::trail::LocationId;
use crate::world::World;
use graph::ThreadId;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

impl<C: Clock> World<'_, C> {
    /// What has been noticed along the way.
    pub fn into_facts(mut self) -> Facts {
        for (edge, behind) in self.cache.edges.iter().zip(self.cache.lags.iter()) {
            if behind.0 != 0 {
                self.shadow.lagged(self.cache.footprint(edge), *behind);
            }
        }
        let mut crossings = self.crossings_of_twins();
        let layout = &self.layout;
        if layout.plan.has_manners() {
            let is_unordered = |address| layout.manner(address) == Manner::Stores;
            crossings.unordered.extend(self.shadow.atomic_words(is_unordered));
            let reads = self.shadow.words_read(&self.cache.items);
            crossings.read.extend(reads.filter(|(word, _)| layout.plan.has_stores_near(*word)));
        }
        let (reduced, families) = (self.reduced, self.twins.families);
        Facts { reduced, families, crossings, ..self.shadow.into_facts() }
    }

    /// The twins that have turned out to differ, and their families.
    pub fn unlike_twins(&mut self) -> BTreeSet<ThreadId> {
        let crossings = self.crossings_of_twins();
        self.twins.families.singled_out.extend(crossings.contested());
        self.twins.families.broken(self.shadow.distinguished())
    }

    /// The locations that some stretch reads plainly.
    pub fn read_plainly(&self) -> FxHashSet<LocationId> {
        self.shadow.locations_read(&self.cache.items)
    }

    fn crossings_of_twins(&self) -> Crossings {
        let (mut crossings, cache) = (Crossings::default(), &self.cache);
        if self.twins.families.is_empty() && !self.layout.plan.has_twins {
            return crossings;
        }
        let touches = |edge: EdgeId| {
            let touches = self.shadow.touches(cache.footprint(&cache.edges[edge]));
            touches.map(move |touch| (touch, cache.runners[edge]))
        };
        for &(edge, twin) in &self.twins.windows {
            crossings.windows.extend(touches(edge).map(|(touch, thread)| (touch, thread, twin)));
        }
        let all = (1..cache.edges.end().0).map(EdgeId).flat_map(touches);
        crossings.plain.extend(FxHashSet::from_iter(all));
        crossings.atomic.extend(self.shadow.atomic_words(|_| true));
        crossings
    }
}
