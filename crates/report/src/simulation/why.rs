//! Why a model forbids an outcome, in words.

use super::figure::{labels, thread_name};
use crate::words::harmless;
use litmus::Quantifier;
use simulate::{Broken, Node, Step, Why};
use std::collections::BTreeSet;

/// The lines of the explanation. All but the first are indented, so that none starts with a word
/// that a reader of logs looks for.
pub fn text(why: &Why, quantifier: Quantifier, is_cut: bool) -> String {
    let mut lines = vec![format!("Why: {}", headline(why, quantifier, is_cut))];
    if let Why::Axiom(broken) = why {
        let labels = labels(&broken.picture);
        events(broken, &labels, &mut lines);
        let mut rows = Vec::new();
        steps(&broken.steps, &labels, 2, &mut rows);
        if !rows.is_empty() {
            lines.push(format!("  {}:", shape(&broken.steps)));
            lines.extend(rows);
        }
    }
    lines.iter().map(|line| harmless(line) + "\n").collect()
}

/// `is_cut` says that a loop was cut, so that other candidates may lie beyond its bound.
pub fn headline(why: &Why, quantifier: Quantifier, is_cut: bool) -> String {
    let outcome = match quantifier {
        Quantifier::Forall => "an outcome against the condition",
        Quantifier::Exists | Quantifier::NotExists => "the outcome",
    };
    let reason = match why {
        Why::NoCandidate => format!("no choice of writes for the reads gives {outcome}"),
        Why::NoChoice(location) => {
            format!("for {outcome}, the `with` at {location} has nothing to choose from")
        }
        Why::Axiom(broken) => format!("{outcome} breaks {} at {}", axiom(broken), broken.location),
    };
    if is_cut { format!("within the bound on loops, {reason}") } else { reason }
}

/// The axiom on one line, with its name.
pub fn axiom(broken: &Broken) -> String {
    let text = Vec::from_iter(broken.text.split_whitespace()).join(" ");
    match &broken.name {
        Some(name) => format!("`{text} as {name}`"),
        None => format!("`{text}`"),
    }
}

fn shape(steps: &[Step]) -> &'static str {
    match steps {
        [only] if only.from == only.to && only.parts.is_empty() => "member",
        [first, ..] if steps.last().is_some_and(|last| last.to == first.from) => "cycle",
        _ => "pair",
    }
}

/// A row for each event that the steps name; with no step, for each access of a thread.
fn events(broken: &Broken, labels: &[String], lines: &mut Vec<String>) {
    let all = &broken.picture.events;
    let mut named = BTreeSet::new();
    collect_nodes(&broken.steps, &mut named);
    if named.is_empty() {
        let accesses = |&at: &usize| all[at].addressed && all[at].thread.is_some();
        named.extend((0..all.len()).filter(accesses).map(Node));
    }
    let mut named = Vec::from_iter(named);
    named.sort_by_key(|node| (labels[node.0].len(), &labels[node.0]));
    let place = |node: &Node| match all[node.0].thread {
        None => thread_name(None),
        thread => format!("{}, line {}", thread_name(thread), all[node.0].line),
    };
    let width = named.iter().map(|node| place(node).len()).max().unwrap_or(0);
    if !named.is_empty() {
        lines.push("  events:".to_owned());
    }
    for node in &named {
        lines.push(format!("    {}: {:width$}  {}", labels[node.0], place(node), all[node.0].text));
    }
}

fn collect_nodes(steps: &[Step], nodes: &mut BTreeSet<Node>) {
    for step in steps {
        nodes.extend([step.from, step.to]);
        collect_nodes(&step.parts, nodes);
    }
}

fn steps(path: &[Step], labels: &[String], depth: usize, rows: &mut Vec<String>) {
    for step in path {
        let (from, to) = (&labels[step.from.0], &labels[step.to.0]);
        let is_member = from == to && step.parts.is_empty();
        let pair = if is_member { from.clone() } else { format!("{from} -> {to}") };
        let row = format!("{}{pair}  {}", "  ".repeat(depth), step.names.join(" > "));
        rows.push(row.trim_end().to_owned());
        steps(&step.parts, labels, depth + 1, rows);
    }
}
