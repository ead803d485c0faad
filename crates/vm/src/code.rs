//! A function's body, with the facts about it that the interpreter looks up as it runs.

use crate::library::{self, Native, RoutineId};
use bytecode::{BlockId, Callee, Function, FunctionId, Op, Symbol, Terminator};
use optimize::{Analysis, LoopId, Reach};
use std::sync::OnceLock;

/// Names a [`Code`] without borrowing the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CodeId {
    User(FunctionId),
    Library(RoutineId),
}

/// How a block stands to loops.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shape {
    pub innermost: Option<LoopId>,
    pub is_header: bool,
    /// It is in a loop that may be a wait, a retry or a counted spin.
    pub may_repeat: bool,
    /// Such a loop, or a call that may hold one, can be reached from its start.
    pub may_loop: bool,
}

/// A body that is ready to run.
pub(crate) struct Code {
    pub id: CodeId,
    pub function: Function,
    pub analysis: Analysis,
    /// Library code shows no loops here: it parks explicitly, and no bound applies to it.
    pub shapes: Vec<Shape>,
    /// The library function that the user called to get here.
    pub name: Option<&'static str>,
    /// What direct calls in library code name.
    pub natives: Vec<Native>,
    /// By block. Only a thread that tracks dependencies asks.
    reaches: OnceLock<Vec<Reach>>,
    /// By loop. Only a stepwise thread asks.
    endless: OnceLock<Vec<bool>>,
}

impl Code {
    pub fn user(id: FunctionId, function: Function, symbols: &[Symbol]) -> Code {
        let analysis = Analysis::with_callees(&function, &|id| library::conduct(id, symbols));
        let defined = |id: FunctionId| symbols.get(id.0 as usize).is_some_and(|it| it.defined);
        let shapes = shapes(&function, &analysis, defined);
        let (name, natives, reaches, endless) = Default::default();
        Code { id: CodeId::User(id), function, analysis, shapes, name, natives, reaches, endless }
    }

    pub fn library(
        id: RoutineId,
        name: Option<&'static str>,
        function: Function,
        natives: Vec<Native>,
    ) -> Code {
        let analysis = Analysis::of(&function);
        let shapes = vec![Shape::default(); function.blocks.len()];
        let (reaches, endless) = Default::default();
        Code {
            id: CodeId::Library(id),
            function,
            analysis,
            shapes,
            name,
            natives,
            reaches,
            endless,
        }
    }

    #[inline]
    pub fn is_library(&self) -> bool {
        matches!(self.id, CodeId::Library(_))
    }

    /// What the condition at the end of a block controls.
    pub fn reach(&self, block: BlockId, symbols: &[Symbol]) -> Reach {
        let exits = |id| !self.is_library() && library::exits(id, symbols);
        let conduct = |id| match self.is_library() {
            true => optimize::Conduct::Unknown,
            false => library::conduct(id, symbols),
        };
        let reaches = || optimize::reaches(&self.function, &exits, &conduct);
        self.reaches.get_or_init(reaches)[block.0 as usize]
    }

    /// Whether only a failure leads out of a loop.
    pub fn is_endless(&self, id: LoopId, program: &crate::Program) -> bool {
        self.endless.get_or_init(|| crate::endless::loops(self, program))[id.0 as usize]
    }

    #[inline]
    pub fn shape(&self, block: BlockId) -> Shape {
        self.shapes[block.0 as usize]
    }
}

pub(crate) fn successors(end: &Terminator) -> Vec<BlockId> {
    match end {
        Terminator::Jump(to) => vec![*to],
        Terminator::Branch { then, otherwise, .. } => vec![*then, *otherwise],
        Terminator::Switch { cases, default, .. } => {
            cases.iter().map(|case| case.1).chain([*default]).collect()
        }
        Terminator::Return(_) | Terminator::Trap(_) | Terminator::Unsupported(_) => Vec::new(),
    }
}

fn shapes(
    function: &Function,
    analysis: &Analysis,
    defined: impl Fn(FunctionId) -> bool,
) -> Vec<Shape> {
    let start = BlockId(0);
    let may_hold_loop = |op: &Op| match op {
        Op::Call(call) => !matches!(call.callee, Callee::Direct(id) if !defined(id)),
        _ => false,
    };
    // Outer loops come after those in them.
    let mut repeats = vec![false; analysis.loops().len()];
    for (index, this) in analysis.loops().iter().enumerate().rev() {
        let in_repeating = this.parent.is_some_and(|outer| repeats[outer.0 as usize]);
        repeats[index] = !this.advances || this.counter.is_some() || in_repeating;
    }
    let mut shapes = Vec::with_capacity(function.blocks.len());
    let mut predecessors = vec![Vec::new(); function.blocks.len()];
    let mut work = Vec::new();
    for (block, id) in function.blocks.iter().zip((0..).map(BlockId)) {
        let around_start = analysis.headed_by(start).filter(|&it| analysis.contains(it, id));
        let innermost = analysis.entered(start, id).next().or(around_start);
        let is_header = analysis.headed_by(id).is_some();
        let may_repeat = innermost.is_some_and(|it| repeats[it.0 as usize]);
        shapes.push(Shape { innermost, is_header, may_repeat, may_loop: false });
        if may_repeat || block.body.iter().any(|it| may_hold_loop(&it.op)) {
            work.push(id);
        }
        successors(&block.end).into_iter().for_each(|to| predecessors[to.0 as usize].push(id));
    }
    while let Some(BlockId(index)) = work.pop() {
        shapes[index as usize].may_loop = true;
        work.append(&mut predecessors[index as usize]);
    }
    shapes
}
