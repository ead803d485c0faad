//! Call stacks, for a stretch that is run again to explain a witness.
//!
//! The code that the search runs knows only the innermost line of the user's code. The optimiser
//! pays no heed to sites, so the same functions, lowered with all their sites and optimised again,
//! have the same instructions in the same places; and these tell which calls were inlined.

use crate::Program;
use crate::code::CodeId;
use crate::frame::{Frame, Point};
use bytecode::{Activation, Author, BlockId};
use graph::{Stack, StackId, Turn};
use optimize::LoopId;
use rustc_hash::FxHashMap;
use source::Site;
use std::cell::RefCell;

/// How many of the innermost calls are kept.
const DEEPEST: usize = 200;

/// The distinct stacks that threads were seen with.
pub struct Stacks {
    twin: Program,
    seen: RefCell<Seen>,
    loop_depths: RefCell<FxHashMap<(CodeId, LoopId), usize>>,
}

#[derive(Default)]
struct Seen {
    ids: FxHashMap<Key, StackId>,
    stacks: Vec<Key>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    /// Innermost first.
    points: Vec<Point>,
    /// Each loop with the place of its call in `points`, and how often it has gone round.
    loops: Option<Vec<(usize, LoopId, u32)>>,
}

impl Stacks {
    /// `None` if the program's library is all in the `vm`, as that of C is.
    pub fn new(program: &Program) -> Option<Stacks> {
        program.frontend.debug_info()?;
        let (seen, loop_depths) = Default::default();
        Some(Stacks { twin: program.with_all_sites(), seen, loop_depths })
    }

    /// Takes the innermost call first.
    pub(crate) fn intern(&self, calls: impl Iterator<Item = Point>) -> StackId {
        let points = calls.filter(is_compiled).take(DEEPEST).collect();
        self.id(Key { points, loops: None })
    }

    pub(crate) fn intern_with_loops(&self, top: &Frame) -> StackId {
        let frames = || top.chain().filter(|frame| is_compiled(&frame.point)).take(DEEPEST);
        let loops = frames().enumerate().flat_map(|(place, frame)| {
            frame.turns.iter().map(move |turns| (place, turns.id, turns.taken))
        });
        let points = frames().map(|frame| frame.point).collect();
        self.id(Key { points, loops: Some(loops.collect()) })
    }

    fn id(&self, key: Key) -> StackId {
        let Seen { ids, stacks } = &mut *self.seen.borrow_mut();
        *ids.entry(key).or_insert_with_key(|key| {
            stacks.push(key.clone());
            StackId(stacks.len() as u32 - 1)
        })
    }

    /// Gives a witness the stacks that its origins name, and numbers them anew.
    pub fn hand_to(&self, witness: &mut graph::Witness) {
        let graph::Witness { execution, problem, stops, stacks, .. } = witness;
        let origins = (execution.events.iter_mut().rev().map(|event| &mut event.origin))
            .chain(problem.ends_mut().into_iter().map(|end| end.1))
            .chain(stops.iter_mut().map(|stop| &mut stop.1));
        let mut kept = rustc_hash::FxHashMap::default();
        for origin in origins.filter(|origin| origin.stack != StackId::NONE) {
            origin.stack = *kept.entry(origin.stack).or_insert_with(|| {
                stacks.push(self.get(origin.stack));
                StackId(stacks.len() as u32 - 1)
            });
        }
    }

    /// A stack, with the calls that were inlined.
    pub fn get(&self, stack: StackId) -> Stack {
        let seen = self.seen.borrow();
        let Key { points, loops } = &seen.stacks[stack.0 as usize];
        let frames = Vec::from_iter(points.iter().map(|point| self.sites_at(point)));
        let turn = |&(place, id, taken): &(usize, LoopId, u32)| {
            let code = points[place].code;
            let mut depths = self.loop_depths.borrow_mut();
            let inlined =
                *depths.entry((code, id)).or_insert_with(|| self.inlined_around(code, id));
            let below: usize = frames[place + 1..].iter().map(Vec::len).sum();
            Turn { within: below + inlined, taken }
        };
        let loops = loops.as_ref().map(|loops| loops.iter().map(turn).collect());
        Stack { sites: frames.concat(), loops }
    }

    /// The innermost site of a stack that is in the user's own code, and not in a dependency's.
    pub fn users_site(&self, stack: StackId) -> Option<Site> {
        let debug_info = self.twin.frontend.debug_info()?;
        let is_users = |it: &Activation| it.author == Author::User;
        self.get(stack)
            .sites
            .into_iter()
            .find(|&site| debug_info.activations(site).iter().any(is_users))
    }

    /// How many inlined calls hold all of a loop.
    fn inlined_around(&self, code: CodeId, id: LoopId) -> usize {
        let code = self.twin.code(code);
        let blocks = (0..).map(BlockId).zip(&code.function.blocks);
        let own = blocks.filter(|(block, _)| code.analysis.contains(id, *block));
        let sites = own.flat_map(|(_, it)| it.body.iter().map(|it| it.site).chain([it.site]));
        let calls = sites
            .filter(|&site| site != Site::NONE)
            .map(|site| Vec::from_iter(self.twin.unfold(site).into_iter().skip(1).rev()));
        let shared = calls.reduce(|mut shared, other| {
            shared.truncate(shared.iter().zip(&other).take_while(|(a, b)| a == b).count());
            shared
        });
        shared.map_or(0, |shared| shared.len())
    }

    fn sites_at(&self, point: &Point) -> Vec<Site> {
        let blocks = &self.twin.code(point.code).function.blocks;
        let Some(block) = blocks.get(point.block.0 as usize) else { return Vec::new() };
        let running = block.body.get(point.index.saturating_sub(1) as usize);
        self.twin.unfold(running.map_or(block.site, |instruction| instruction.site))
    }
}

/// Whether it is in the program, and not in the `vm`'s own library.
fn is_compiled(point: &Point) -> bool {
    matches!(point.code, CodeId::User(_))
}
