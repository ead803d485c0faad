//! The cheapest candidate that passes, by implicit hitting sets.
//!
//! The cheapest candidate that is not yet ruled out is tried. If it fails, it is made as strong as
//! it can be while it still fails, and all that are no stronger are ruled out. Under a tuned model
//! its counterexample tells whether it still fails; under any other, or for an opaque slot, a check
//! does. So the first that passes is the cheapest, if stronger orders never add an error.

use super::cheapest::{Clause, Problem};
use super::{Checked, Doubt, Finding, Halt, Judge};
use crate::orders::{ALL, Orders, join};
use crate::probe::{Kind, Slot};
use graph::{Order, Verdict};
use model::Model;

/// How many more candidates are tried one by one, under a model that may not be monotone.
const SWEEP: usize = 200;

/// The cost comes first, then the number of changes, then the loops that fences are added in, and
/// then the number of those fences.
fn price(slot: &Slot, order: Order) -> u64 {
    let place = if let Kind::Gap { loops } = slot.kind { (u64::from(loops) << 10) + 1 } else { 0 };
    let cost = u64::from(slot.weight(order).saturating_sub(slot.weight(slot.initial)));
    if order == slot.initial { 0 } else { (cost << 40) + (1 << 25) + place }
}

fn problem(slots: &[Slot]) -> Problem {
    let mut clauses = Vec::new();
    for (failure, slot) in slots.iter().enumerate() {
        for (&success, order) in slot.successes.iter().flat_map(|it| ALL.map(|order| (it, order))) {
            let high_enough = Orders::such_that(|it| it as u8 >= order as u8);
            clauses.push(vec![(failure, !Orders::only(order)), (success, high_enough)]);
        }
    }
    let prices = slots.iter().map(|slot| ALL.map(|order| price(slot, order)));
    let open = slots.iter().map(|it| it.legal & Orders::at_least(it.initial));
    Problem::new(prices.collect(), open.collect(), clauses)
}

/// Rules out the candidates that have one of these orders at each slot.
fn not_all(problem: &Problem, failing: impl Iterator<Item = Orders>) -> Clause {
    let others = failing.zip(&problem.open).map(|(failing, &open)| open & !failing);
    others.enumerate().filter(|it| it.1 != Orders::NONE).collect()
}

fn not_this(problem: &Problem, orders: &[Order]) -> Clause {
    not_all(problem, orders.iter().map(|&it| Orders::only(it)))
}

type Fails<'a> = &'a mut dyn FnMut(&[Order]) -> Result<bool, Halt>;

/// Takes those of some steps after which the candidate still fails. Most are taken in one go.
fn take(orders: &mut Vec<Order>, steps: &[(usize, Order)], fails: Fails) -> Result<(), Halt> {
    let mut stronger = orders.clone();
    steps.iter().for_each(|&(slot, order)| stronger[slot] = join(stronger[slot], order));
    if stronger == *orders || fails(&stronger)? {
        *orders = stronger;
    } else if steps.len() > 1 {
        let (first, second) = steps.split_at(steps.len() / 2);
        take(orders, first, fails)?;
        take(orders, second, fails)?;
    }
    Ok(())
}

/// A candidate that fails, and in which no slot that `grows` can be stronger if it is to fail.
fn strongest_failing(
    slots: &[Slot],
    orders: &[Order],
    grows: fn(&Slot) -> bool,
    fails: Fails,
) -> Result<Vec<Order>, Halt> {
    let mut orders = orders.to_vec();
    for order in [Order::SeqCst, Order::Acquire, Order::Release] {
        let can =
            |&it: &usize| grows(&slots[it]) && slots[it].legal.contains(join(orders[it], order));
        let steps = Vec::from_iter((0..slots.len()).filter(can).map(|it| (it, order)));
        take(&mut orders, &steps, fails)?;
    }
    Ok(orders)
}

/// A candidate that passes. If not even the strongest does, the search ends with that one's check.
fn strongest(judge: &mut Judge) -> Result<Vec<Order>, Halt> {
    let top =
        |it: &Slot| if matches!(it.kind, Kind::Gap { .. }) { it.initial } else { Order::SeqCst };
    let unfenced = Vec::from_iter(judge.slots().iter().map(top));
    let first = judge.check(&unfenced)?;
    let fenced = vec![Order::SeqCst; unfenced.len()];
    let Verdict::Violation(witness) = &first.outcome.verdict else {
        return if first.outcome.verdict == Verdict::Ok {
            Ok(unfenced)
        } else {
            Err(Halt::With(first.into()))
        };
    };
    if fenced == unfenced {
        return Err(Halt::Hopeless(unfenced, first.into()));
    }
    let second = judge.check(&fenced)?;
    // Where fences make no difference, the trace reads better without them.
    let is_the_same = |it: &Checked| {
        matches!(&it.outcome.verdict, Verdict::Violation(other) if other.kind == witness.kind)
            && Model::Sc.admits(&witness.execution).is_ok()
    };
    match second.outcome.verdict {
        Verdict::Ok => Ok(fenced),
        _ if is_the_same(&second) => Err(Halt::Hopeless(unfenced, first.into())),
        Verdict::Violation(_) => Err(Halt::Hopeless(fenced, second.into())),
        _ => Err(Halt::With(second.into())),
    }
}

/// The clause that a candidate which fails teaches, unless its counterexample proves unsound.
fn learn(
    judge: &mut Judge,
    problem: &Problem,
    orders: &[Order],
    evidence: Option<usize>,
    good: &[Order],
) -> Result<Option<Clause>, Halt> {
    let slots = judge.slots();
    let clause = |most: &[Order]| {
        let clause = not_all(problem, most.iter().map(|&it| Orders::at_most(it)));
        clause.iter().any(|&(slot, orders)| orders.contains(good[slot])).then_some(clause)
    };
    let most = if let (Some(index), Some(model)) = (evidence, judge.tuned) {
        let stands = &mut |it: &[Order]| Ok(judge.evidence[index].stands(model, slots, it));
        let most = strongest_failing(slots, orders, |it| !it.is_opaque, stands)?;
        if clause(&most).is_none() {
            // It speaks against a candidate that passes, so an order governs more than is known.
            judge.tuned = None;
            return Ok(None);
        }
        let fails = &mut |it: &[Order]| Ok(judge.finding(it)? == Finding::Fails);
        strongest_failing(slots, &most, |it| it.is_opaque, fails)?
    } else {
        let fails = &mut |it: &[Order]| Ok(judge.finding(it)? == Finding::Fails);
        strongest_failing(slots, orders, |_| true, fails)?
    };
    Ok(clause(&most).or_else(|| Some(not_this(problem, orders))))
}

pub fn strengthen(judge: &mut Judge) -> Result<Vec<Order>, Halt> {
    let (good, mut problem) = (strongest(judge)?, problem(judge.slots()));
    let (monitor, ceiling) = (judge.job.monitor, problem.price(&good));
    loop {
        let orders = problem.cheapest(ceiling, &|| monitor.is_stopped());
        if monitor.is_stopped() {
            return Err(judge.stopped());
        }
        let Some(orders) = orders else { return Ok(good) };
        let clause = match judge.judge(&orders)? {
            (Finding::Passes, _) => return Ok(orders),
            (Finding::Fails, evidence) => learn(judge, &problem, &orders, evidence, &good)?,
            (Finding::Undecided, _) => {
                judge.doubt = Some(Doubt::Undecided);
                Some(not_this(&problem, &orders))
            }
        };
        match clause {
            Some(clause) => problem.clauses.push(clause),
            None => problem = self::problem(judge.slots()),
        }
    }
}

/// A candidate that passes and is cheaper than the one found, if any was, with no trust in the model.
pub fn sweep(judge: &mut Judge, found: Option<&[Order]>) -> Result<Option<Vec<Order>>, Halt> {
    let (monitor, mut problem) = (judge.job.monitor, problem(judge.slots()));
    let ceiling = found.map_or(u64::MAX, |it| problem.price(it));
    for _ in 0..SWEEP {
        let orders = problem.cheapest(ceiling, &|| monitor.is_stopped());
        if monitor.is_stopped() {
            return Err(judge.stopped());
        }
        let Some(orders) = orders else { return Ok(None) };
        match judge.finding(&orders)? {
            Finding::Passes => return Ok(Some(orders)),
            Finding::Undecided => judge.doubt = Some(Doubt::Undecided),
            Finding::Fails => {}
        }
        problem.clauses.push(not_this(&problem, &orders));
    }
    judge.doubt = Some(Doubt::Monotonicity);
    Ok(None)
}
