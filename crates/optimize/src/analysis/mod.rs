//! Facts about a function. [`Analysis`] holds those that the `vm` needs.

pub(crate) mod borders;
pub(crate) mod cfg;
mod counter;
pub(crate) mod dominators;
pub(crate) mod facts;
pub(crate) mod heat;
mod idle;
pub(crate) mod induction;
pub(crate) mod lineage;
pub(crate) mod liveness;
pub(crate) mod loops;
pub(crate) mod pointers;
mod range;
pub(crate) mod reach;
pub(crate) mod ssa;
pub(crate) mod tries;

use crate::table::{Key, block_ids};
use bytecode::{BlockId, Function, FunctionId};
use cfg::Cfg;
use liveness::{Everything, Live, Liveness, Points};
use loops::{Forest, Loop, LoopId};
use tries::Conduct;

/// The live registers and the loops of a function. Every query is a look-up.
#[derive(Debug)]
pub struct Analysis {
    sets: Sets,
    forest: Forest,
}

#[derive(Debug)]
enum Sets {
    /// By block.
    Exact(Vec<Points>),
    /// For a function with thousands of registers that are live nearly throughout.
    Everything(Everything),
}

impl Analysis {
    /// Analyses a function, optimised or not.
    pub fn of(function: &Function) -> Analysis {
        Analysis::with_callees(function, &|_| Conduct::Unknown)
    }

    /// Like [`Analysis::of`], and a counted spin may call the functions whose conduct is known.
    pub fn with_callees(function: &Function, conduct: &dyn Fn(FunctionId) -> Conduct) -> Analysis {
        let cfg = Cfg::of(function);
        let liveness = Liveness::of(function, &cfg);
        let mut forest = Forest::of(function, &cfg);
        let points = liveness.and_then(|liveness| {
            counter::mark(function, &liveness, conduct, &mut forest);
            let mut allowance = liveness::allowance(function);
            let points =
                |(id, block)| Points::of(block, &cfg.successors[id], &liveness, &mut allowance);
            block_ids(cfg.len()).zip(&function.blocks).map(points).collect()
        });
        let sets = points.map_or_else(|| Sets::Everything(Everything::of(function)), Sets::Exact);
        Analysis { sets, forest }
    }

    /// The registers that are live at the start of a block.
    #[inline]
    pub fn live_in(&self, block: BlockId) -> Live<'_> {
        self.live_before(block, 0)
    }

    /// The registers that are live before an instruction. The terminator has the index
    /// `body.len()`.
    #[inline]
    pub fn live_before(&self, block: BlockId, index: usize) -> Live<'_> {
        match &self.sets {
            Sets::Exact(points) => points[block.index()].before(index),
            Sets::Everything(everything) => everything.live(),
        }
    }

    /// All loops, indexed by [`LoopId`]. Their back edges cut every reachable cycle.
    #[inline]
    pub fn loops(&self) -> &[Loop] {
        &self.forest.loops
    }

    /// The loop whose header a block is.
    #[inline]
    pub fn headed_by(&self, block: BlockId) -> Option<LoopId> {
        self.forest.innermost[block].filter(|id| self.loops()[id.index()].header == block)
    }

    /// Whether a block is in a loop, or in one nested in it.
    #[inline]
    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.forest.contains(id, block)
    }

    /// The loop of which an edge is a back edge.
    #[inline]
    pub fn back_edge(&self, from: BlockId, to: BlockId) -> Option<LoopId> {
        self.headed_by(to).filter(|&id| self.contains(id, from))
    }

    /// The loops that an edge enters from outside, innermost first. Unless they are irreducible
    /// there is at most one, and `to` is its header. The start of a call enters the loop that the
    /// first block heads, if there is one; `optimize` leaves none there.
    #[inline]
    pub fn entered(&self, from: BlockId, to: BlockId) -> impl Iterator<Item = LoopId> {
        self.forest.between(to, from)
    }

    /// The loops that an edge leaves, innermost first.
    #[inline]
    pub fn left(&self, from: BlockId, to: BlockId) -> impl Iterator<Item = LoopId> {
        self.forest.between(from, to)
    }
}
