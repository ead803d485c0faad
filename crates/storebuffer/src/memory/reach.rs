//! The blocks that pointers lead to, and those that are lost.

use super::{Block, GAP, Life, Memory, Store, global_at};
use graph::{Address, Area};
use std::collections::BTreeSet;
use vm::Program;

/// The bits of a word that are an address, and no tag.
pub const UNTAGGED: u64 = (1 << 47) - 1;

impl Memory {
    /// The blocks that these words lead to.
    fn reached(&self, mut words: Vec<u64>) -> BTreeSet<u64> {
        let mut reached = BTreeSet::new();
        while let Some(word) = words.pop() {
            let address = word & UNTAGGED;
            if Address(address + GAP).owner().is_some()
                && let Some((&start, block)) = self.blocks.range(..address + GAP).next_back()
                && address < start + block.size + GAP
                && reached.insert(start)
            {
                words.extend(self.contents(|at| (start..start + block.size).contains(&at)));
            }
        }
        reached
    }

    fn contents(&self, is_wanted: impl Fn(u64) -> bool) -> impl Iterator<Item = u64> {
        let words = self.words.iter().filter(move |it| is_wanted(it.0));
        words.map(|it| u64::from_le_bytes(it.1.map(|byte| byte.value)))
    }

    fn live_heap(&self) -> impl Iterator<Item = Address> {
        let alive = self.blocks.iter().filter(|it| it.1.life == Life::Alive);
        alive.map(|it| Address(*it.0)).filter(|it| it.area().is_some_and(Area::is_heap))
    }

    fn kept_for_good(&self) -> impl Iterator<Item = u64> {
        let is_kept = |block: &Block| block.is_never_cleared && block.life == Life::Alive;
        self.blocks.iter().filter(move |it| is_kept(it.1)).map(|it| *it.0)
    }

    /// Forgets the blocks that nothing leads to, so that a state can come back. `held` gives the words
    /// of the threads. The result is the heap blocks among them that were never freed.
    pub fn collect(&mut self, held: impl FnOnce() -> Vec<u64>) -> Vec<Address> {
        self.cursors.clear();
        if self.blocks.is_empty() {
            return Vec::new();
        }
        let mut roots = held();
        roots.extend(self.kept_for_good().chain(self.contents(|at| Address(at).owner().is_none())));
        for (_, Store { address, bits, .. }) in &self.stores {
            roots.extend([address.0, bits.value as u64, (bits.value >> 64) as u64]);
        }
        let reached = self.reached(roots);
        if reached.len() == self.blocks.len() {
            return Vec::new();
        }
        let lost = Vec::from_iter(self.live_heap().filter(|it| !reached.contains(&it.0)));
        for (start, block) in
            self.blocks.clone().into_iter().filter(|it| !reached.contains(&it.0) && !it.1.is_pinned)
        {
            self.wipe(start, block.size, true);
            self.blocks.remove(&start);
        }
        lost
    }

    /// At the program's end: the heap blocks that it could have freed.
    pub fn leaked(&self, program: &Program) -> Vec<Address> {
        let is_root = |at: u64| match Address(at).area() {
            Some(Area::Global) => {
                global_at(program, at).is_some_and(|it| program.is_never_cleared(it.address))
            }
            Some(Area::Runtime) => vm::number_of_lasting(Address(at & !63)).is_some(),
            _ => false,
        };
        let reached = self.reached(self.contents(is_root).chain(self.kept_for_good()).collect());
        self.live_heap().filter(|it| !reached.contains(&it.0)).collect()
    }
}
