//! From an error of Rumur's to a witness.
//!
//! The run is replayed on the plain machine, without the monitor and with a value for each store.
//! The crate `monitor`, which knows nothing of patterns, must then forbid what it did.

mod cycle;
mod run;
mod sequel;
mod trace;

use crate::class::nodes;
use crate::murphi::machine::{Halt, Machine};
use crate::murphi::*;
use crate::product::{Label, PICK, Product};
use crate::rumur::{self, Transition};
use crate::{Fault, Model, Protocol, Refutation, Witness};
use cycle::Execution;
use itertools::Itertools;
use run::{Misuse, Run};
use source::Diagnostic;

/// Why an error is no violation.
pub enum Unconfirmed {
    /// The run shows that the marks are wrong.
    Refused(Diagnostic),
    /// The replay does not do what Rumur says.
    Diverges(&'static str),
}

use Unconfirmed::Diverges;

pub fn explain(
    protocol: &Protocol,
    model: Model,
    product: &Product,
    error: &rumur::Error,
) -> Result<Witness, Unconfirmed> {
    let (program, label) = (&protocol.program, product.label(&error.message));
    // The model's own properties may compare values, so they get those that Rumur chose.
    let mut run = Run::new(protocol, !matches!(label, Some(Label::Property(_))));
    let halt = replay(protocol, product, &error.run, &mut run)?;
    let picked = picked(protocol, &error.run);
    let fault = match (run.misuse.clone(), label, halt) {
        (Some(Misuse::Stray(event)), ..) => Fault::Stray(event),
        (Some(Misuse::Wrong(line, message)), ..) => {
            return Err(refusal(protocol, &run, line, &message));
        }
        // With a value for each store, it may fail in a run that Rumur took for another error.
        (_, _, Some(Halt::Failed(id))) => failure(&program[id], "assertion"),
        (_, Some(Label::Cycle), None) => Fault::Forbidden(refute(protocol, model, &mut run)?),
        (_, Some(Label::Stuck), None) => Fault::Deadlock(picked),
        (_, Some(Label::Waits), None) => {
            let store = run.waiting.iter().rfind(|it| Some(it.core) == picked);
            let line = store.ok_or(Diverges("no store waits where Rumur says so"))?.line;
            let message = "from some state on, this store's core always has a store that has not \
                           entered `co`; a mark_commit is missing, or the store is lost or stuck";
            return Err(refusal(protocol, &run, line, message));
        }
        (_, Some(Label::Property(id)), _) => {
            let property = &program[id];
            let what = match property.category {
                Category::Invariant => "invariant",
                Category::Liveness => "liveness property",
                _ if halt.is_none() && is_in_routine(program, id) => "assertion",
                _ => return Err(Diverges("an assertion holds where Rumur says that it fails")),
            };
            failure(property, what)
        }
        (_, None, None) if error.message == "deadlock" => {
            let can_fire = |(rule, arguments): (&Rule, Vec<i64>)| {
                run.machine.clone().fire(rule, &arguments).is_ok()
            };
            if sequel::instances(protocol).into_iter().any(can_fire) {
                return Err(Diverges("a rule can fire in Rumur's deadlock"));
            }
            Fault::Deadlock(None)
        }
        _ => trap(protocol, &run, &error.message, halt)?,
    };
    Ok(Witness { fault, steps: run.steps(), events: run.events })
}

fn failure(property: &Property, what: &'static str) -> Fault {
    Fault::Property { what, name: property.name.clone(), line: property.line }
}

/// Such an assertion can also fail after the last step, in a call from a guard or an invariant.
fn is_in_routine(program: &Program, id: PropertyId) -> bool {
    let mut all = program.routines.iter().flat_map(|it| nodes(program, &it.body));
    all.any(|node| matches!(node, Node::Stmt(Stmt { kind: StmtKind::Property(it, _), .. }) if *it == id))
}

fn trap(
    protocol: &Protocol,
    run: &Run,
    message: &str,
    halt: Option<Halt>,
) -> Result<Fault, Unconfirmed> {
    let (line, text) = rumur::located(message).unwrap_or((0, message));
    let mut text = text.split(" within ").next().unwrap_or(text).to_owned();
    let mut machine = run.machine.clone();
    let halt = halt.or_else(|| halt_of_a_claim(protocol, &mut machine));
    if let Some(line) = halt.and(machine.counted_down).or(run.machine.counted_down) {
        text +=
            &format!(" (the loop at line {line} ends below its start, and Rumur then counts down)");
    }
    match halt {
        _ if text.contains(RESERVED) => Err(Diverges("the monitor fails in a sound run")),
        Some(Halt::Trapped(own)) => Ok(Fault::Trap(if line == 0 { own } else { line }, text)),
        // The plain machine lets an undefined value be copied.
        _ if line != 0 => Ok(Fault::Trap(line, text)),
        _ => Err(Diverges("Rumur's run has no error")),
    }
}

/// Why some property outside the rules cannot be evaluated, if so.
fn halt_of_a_claim(protocol: &Protocol, machine: &mut Machine) -> Option<Halt> {
    protocol.program.claims.iter().find_map(|Claim { context, condition, .. }| {
        sequel::choices(protocol, context)
            .find_map(|arguments| machine.holds(context, &arguments, Some(condition)).err())
    })
}

/// Says why the last step did not come to its end, if so. An assertion that fails ends the run.
fn replay<'a>(
    protocol: &'a Protocol,
    product: &Product,
    transitions: &[Transition],
    run: &mut Run<'a>,
) -> Result<Option<Halt>, Unconfirmed> {
    let program = &protocol.program;
    for (at, transition) in transitions.iter().enumerate() {
        let Some(Label::Rule(id)) = product.label(&transition.rule) else {
            return Err(Diverges("Rumur fires a rule that is not in the product"));
        };
        let variables = program[id].context.parameters.iter().map(|it| &program[it.variable]);
        let arguments = variables.map(|it| argument(program, transition, &it.name, it.ty));
        let arguments =
            arguments.collect::<Option<_>>().ok_or(Diverges("Rumur omits a parameter"))?;
        match run.fire(&program[id], arguments) {
            _ if run.misuse.is_some() => break,
            Ok(()) => {}
            Err(halt) if at + 1 == transitions.len() => return Ok(Some(halt)),
            Err(halt @ Halt::Failed(_)) => return Ok(Some(halt)),
            Err(_) => return Err(Diverges("a rule of Rumur's run cannot fire")),
        }
    }
    Ok(None)
}

fn argument(program: &Program, transition: &Transition, name: &str, ty: TypeId) -> Option<i64> {
    let text = &transition.parameters.iter().find(|it| it.0 == name)?.1;
    match &program[ty].shape {
        Shape::Enum(names) => names.iter().position(|it| it == text).map(|at| at as i64),
        // A value of a scalarset is its type's name, `_` and a number.
        _ => text.rsplit('_').next()?.parse().ok(),
    }
}

/// The core that the start state has picked to watch.
fn picked(protocol: &Protocol, transitions: &[Transition]) -> Option<usize> {
    let Protocol { program, signature, .. } = protocol;
    let core = argument(program, transitions.first()?, PICK, signature.core)?;
    program.values(signature.core).position(|it| it == core)
}

fn refute<'a>(
    protocol: &'a Protocol,
    model: Model,
    run: &mut Run<'a>,
) -> Result<Refutation, Unconfirmed> {
    let has_cycle = |run: &Run| Execution::new(&run.events, &run.waiting).shortest_cycle(model);
    has_cycle(run).ok_or(Diverges("Rumur's run has no cycle"))?;
    let is_forbidden = |events: &[_]| trace::is_forbidden(events, model);
    if !is_forbidden(&run.events)
        && let Some(longer) = sequel::telling(protocol, run, is_forbidden)
    {
        *run = longer;
    }
    let (axiom, cycle) = has_cycle(run).ok_or(Diverges("a forbidden run has no cycle"))?;
    let execution = Execution::new(&run.events, &run.waiting);
    let test = trace::forbidden_test(&execution, model);
    let (litmus, needs_co) = test.ok_or(Diverges("the model allows Rumur's run"))?;
    Ok(Refutation { axiom, cycle, litmus, needs_co })
}

fn refusal(protocol: &Protocol, run: &Run, line: u32, message: &str) -> Unconfirmed {
    let steps = run.steps().into_iter().skip(1).map(|step| {
        let name = step.rule.map_or("the rule".to_owned(), |it| format!("\"{it}\""));
        let parameters = step.parameters.iter().map(|(name, value)| format!(", {name} = {value}"));
        format!("\n  {name} at line {}{}", step.line, parameters.format(""))
    });
    Unconfirmed::Refused(protocol.refusal(line, format!("{message}\nThe run:{}", steps.format(""))))
}
