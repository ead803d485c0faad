//! The oracle for `simulate` and for the compiler of cat models.
//!
//! `candidates` lists every candidate of a test, and `statement` and `expression` interpret the
//! model's syntax tree on each, with herd7's meaning. They share only the parsers and the
//! arithmetic of terms with the product. Only `compare` may call `simulate`.
//!
//! Left out: relations on classes, register events, values out of thin air, and the rule by which
//! the pieces of an access of mixed size are read together. The last two make its answer a bound.

mod candidates;
mod compare;
mod expression;
mod features;
mod grammar;
mod random_model;
mod random_test;
mod soak;
mod statement;
mod value;

pub use features::Feature;
pub use random_model::RandomModel;
pub use random_test::RandomTest;
pub use soak::{Case, Counterexample, Statistics};

use candidates::Doubts;
use expression::{Fuel, Interpreter};
use litmus::{Ending, Program, State};
use statement::{Remarks, Verdict};
use value::{Answer, Pairs, meaningless};

/// A candidate with one set of the model's choices.
struct Execution {
    state: State,
    /// Whether it satisfies the proposition under the quantifier.
    holds: bool,
    reads_from: Pairs,
    verdict: Verdict,
    remarks: Remarks,
}

/// All that a model says of a test.
struct Truth {
    /// Also the forbidden ones.
    executions: Vec<Execution>,
    /// Whether some candidate meets the bound on loops.
    is_cut: bool,
    doubts: Doubts,
}

impl Truth {
    /// Gives up after about `work` operators.
    fn of(program: &Program, syntax: &cat::Syntax, work: usize) -> Answer<Self> {
        let fuel = &Fuel(work.into());
        let (mut executions, mut is_cut) = (Vec::new(), false);
        let doubts = candidates::enumerate(program, fuel, &mut |candidate, observed| {
            if candidate.endings().any(|ending| matches!(ending, Ending::Cut(_))) {
                is_cut = true;
                return Ok(());
            }
            if candidate.endings().any(|ending| matches!(ending, Ending::Refused(_))) {
                return meaningless("a thread does something that is refused");
            }
            let state =
                program.condition.state(&Vec::from_iter(observed.iter().flatten().copied()));
            let holds = program.condition.holds(observed) == Some(true);
            for (verdict, remarks) in
                (Interpreter { syntax, candidate, fuel, depth: 0.into() }).runs()?
            {
                let (state, reads_from) = (state.clone(), candidate.reads_from());
                executions.push(Execution { state, holds, reads_from, verdict, remarks });
            }
            Ok(())
        })?;
        Ok(Self { executions, is_cut, doubts })
    }

    fn allowed(&self) -> impl Iterator<Item = &Execution> {
        self.executions.iter().filter(|it| matches!(it.verdict, Verdict::Allowed))
    }
}
