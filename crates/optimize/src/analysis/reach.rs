//! How far the condition of each branch reaches: the extent of a control dependency.
//!
//! That is up to its immediate post-dominator (Ferrante, Ottenstein and Warren, TOPLAS 1987).
//! Departures: a way that can only fail, as that of an assertion, is no way out; and the exit of a
//! loop that may wait for another thread decides whether anything after it is reached.

use super::cfg::{Cfg, ENTRY};
use super::dominators::Dominators;
use super::induction::Inductions;
use super::loops::Forest;
use super::ssa::Ssa;
use super::tries::Conduct;
use crate::table::{Key, Table, block_ids};
use bytecode::{Block, BlockId, Callee, Function, FunctionId, Loading, Op, Terminator};

/// What the condition at the end of a block controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// Nothing, since every way on fails.
    Nowhere,
    /// All before the next arrival at this block.
    Until(BlockId),
    /// The rest of the call.
    Call,
    /// The rest of the thread.
    Thread,
}

/// The reach of each block's condition. `exits` tells the functions that end a thread in good order.
pub fn reaches(
    function: &Function,
    exits: &dyn Fn(FunctionId) -> bool,
    conduct: &dyn Fn(FunctionId) -> Conduct,
) -> Vec<Reach> {
    let cfg = Cfg::of(function);
    let forest = Forest::of(function, &cfg);
    let end = BlockId(cfg.len() as u32);
    let (ways, ends) = ways_out(function, &cfg, &forest, exits);
    let postdominators = Dominators::of(&ways);
    let goes_on = |block| ways.descends(block, end);
    let outermost = |block| forest.between(block, ENTRY).last();
    let next_round = |block| outermost(block).map(|id| forest.loops[id.index()].header);
    let mut reaches: Vec<_> = block_ids(cfg.len())
        .map(|block| match postdominators.immediate(block) {
            _ if !goes_on(block) => Reach::Nowhere,
            join if join == end && ends[block] => Reach::Call,
            join if join == end => next_round(block).map_or(Reach::Call, Reach::Until),
            join => Reach::Until(join),
        })
        .collect();
    for (from, to) in exits_of_waits(function, &forest, conduct) {
        if goes_on(to) {
            reaches[from.index()] = Reach::Thread;
        }
    }
    reaches
}

/// The reversed graph, from a node after the last block, and the blocks that can end well. A loop
/// that cannot leads to that node from its latches.
fn ways_out(
    function: &Function,
    cfg: &Cfg,
    forest: &Forest,
    exits: &dyn Fn(FunctionId) -> bool,
) -> (Cfg, Table<BlockId, bool>) {
    let end = BlockId(cfg.len() as u32);
    let graph = |lasts: &[BlockId], keeps: &dyn Fn(BlockId, BlockId) -> bool| {
        let edges = |&from: &BlockId| cfg.successors[from].iter().map(move |&to| (to, from));
        let kept = cfg.order.iter().flat_map(edges).filter(|&(to, from)| keeps(from, to));
        Cfg::new(cfg.len() + 1, end, lasts.iter().map(|&last| (end, last)).chain(kept).collect())
    };
    let is_last = |id: &BlockId| ends_well(&function.blocks[id.index()], exits);
    let mut lasts = Vec::from_iter(cfg.order.iter().copied().filter(is_last));
    let ending = graph(&lasts, &|_, _| true);
    let ends: Table<BlockId, bool> =
        block_ids(cfg.len()).map(|block| ending.descends(block, end)).collect();
    let outermost = forest.loops.iter().filter(|it| it.parent.is_none() && !ends[it.header]);
    lasts.extend(outermost.flat_map(|it| &it.latches));
    (graph(&lasts, &|from, to| ends[from] == ends[to]), ends)
}

fn ends_well(block: &Block, exits: &dyn Fn(FunctionId) -> bool) -> bool {
    let calls_exit = |op: &Op| matches!(op, Op::Call(call) if matches!(call.callee, Callee::Direct(id) if exits(id)));
    matches!(block.end, Terminator::Return(_)) || block.body.iter().any(|it| calls_exit(&it.op))
}

/// Whether an instruction may show what another thread does meanwhile.
fn listens(op: &Op, conduct: &dyn Fn(FunctionId) -> Conduct) -> bool {
    match op {
        Op::Load { how, .. } => matches!(how, Loading::Atomic(_) | Loading::Volatile),
        Op::Rmw { .. } | Op::CompareExchange(_) => true,
        Op::Call(call) => {
            !matches!(call.callee, Callee::Direct(id) if conduct(id) == Conduct::Passive)
        }
        _ => false,
    }
}

/// The edges out of the loops that listen, and that are not known to end.
fn exits_of_waits(
    function: &Function,
    forest: &Forest,
    conduct: &dyn Fn(FunctionId) -> Conduct,
) -> Vec<(BlockId, BlockId)> {
    let mut is_listening = vec![false; forest.loops.len()];
    for (id, block) in block_ids(function.blocks.len()).zip(&function.blocks) {
        if block.body.iter().any(|it| listens(&it.op, conduct)) {
            let around =
                std::iter::successors(forest.innermost[id], |it| forest.loops[it.index()].parent);
            around.for_each(|it| is_listening[it.index()] = true);
        }
    }
    let mut function = function.clone();
    let Some(ssa) = Ssa::enter(&mut function) else { return Vec::new() };
    let inductions = Inductions::new(&ssa, forest);
    let endless = |&id: &_| !inductions.tests(id).any(|test| inductions.must_end(&test));
    let listening = forest.ids().filter(|id| is_listening[id.index()]);
    listening.filter(endless).flat_map(|id| &inductions.exits[id]).copied().collect()
}
