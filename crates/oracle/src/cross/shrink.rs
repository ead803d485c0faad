//! The programs that are one step simpler than another.

use super::ast::{Access, Block, Operation, Program, Statement};
use graph::Order;

impl Program {
    /// The boldest come first.
    pub fn simpler(&self) -> Vec<Program> {
        let mut programs = Vec::new();
        let mut with = |change: &dyn Fn(&mut Program)| {
            let mut program = self.clone();
            change(&mut program);
            programs.push(program);
        };
        for thread in (0..self.threads.len()).filter(|_| self.threads.len() > 1) {
            with(&|it| _ = it.threads.remove(thread));
        }
        for (index, thread) in self.threads.iter().enumerate() {
            // Twins stay twins.
            for block in simpler_blocks(thread).iter().filter(|_| self.eldest_twin(index) == index)
            {
                with(&|it| {
                    it.threads
                        .iter_mut()
                        .filter(|it| *it == thread)
                        .for_each(|it| it.clone_from(block))
                });
            }
        }
        (0..self.observed.len()).for_each(|place| with(&|it| _ = it.observed.remove(place)));
        programs
    }
}

fn simpler_blocks(block: &[Statement]) -> Vec<Block> {
    let replaced = |place: usize, by: Block| [&block[..place], &by, &block[place + 1..]].concat();
    let shorter = (0..block.len()).map(|place| replaced(place, Vec::new()));
    let plainer = block.iter().enumerate().flat_map(|(place, statement)| {
        replacements(statement).into_iter().map(move |by| replaced(place, by))
    });
    shorter.chain(plainer).collect()
}

fn replacements(statement: &Statement) -> Vec<Block> {
    match statement {
        Statement::Access(access) => {
            simpler_accesses(*access).into_iter().map(|it| vec![Statement::Access(it)]).collect()
        }
        Statement::Fence(_) => Vec::new(),
        Statement::Wait(access, _) => vec![vec![Statement::Access(*access)]],
        Statement::If(register, test, then, otherwise) => {
            let branch = |then, otherwise| vec![Statement::If(*register, *test, then, otherwise)];
            let mut blocks = vec![then.clone(), otherwise.clone()];
            blocks.extend(simpler_blocks(then).into_iter().map(|it| branch(it, otherwise.clone())));
            blocks.extend(simpler_blocks(otherwise).into_iter().map(|it| branch(then.clone(), it)));
            blocks
        }
    }
}

fn simpler_accesses(access: Access) -> Vec<Access> {
    let mut all = vec![Access { order: Order::Relaxed, ..access }];
    let mut operation = access.operation;
    operation.operands().into_iter().for_each(|it| it.register = None);
    all.push(Access { operation, ..access });
    if let Operation::Swap { expected, new, .. } = access.operation {
        let operation = Operation::Swap { expected, new, failure: Order::Relaxed };
        all.push(Access { operation, ..access });
    }
    if access.operation != Operation::Load {
        all.push(Access { result: None, ..access });
    }
    all.retain(|it| *it != access);
    all
}
