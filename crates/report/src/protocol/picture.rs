//! A run of a protocol as a picture: a column for each core's marks, and one for the other rules.

use super::{Checked, edge_name};
use crate::picture::{Arrow, Column, Litmus, Mark, Node, Picture, Place, Remark};
use protocol::{Fault, Verdict, Witness};

impl Checked<'_> {
    /// The picture of the run, if there is one.
    pub fn pictures(&self) -> Vec<Picture> {
        if let Verdict::Violation(witness) = &self.outcome.verdict {
            vec![self.picture(witness)]
        } else {
            Vec::new()
        }
    }

    /// Gives also the node of each event.
    fn nodes(&self, witness: &Witness) -> (Vec<Node>, Vec<usize>) {
        let (mut nodes, mut places) = (Vec::new(), vec![0; witness.events.len()]);
        for (at, step) in witness.steps.iter().enumerate() {
            let parameters = String::from_iter(
                step.parameters.iter().map(|(name, value)| format!(" {name}={value}")),
            );
            let rule = step
                .rule
                .clone()
                .unwrap_or(if at == 0 { "the start state" } else { "a rule" }.to_owned())
                + &parameters;
            let change = |(name, value): &(String, Option<String>)| Remark {
                text: format!("{name} = {}", value.as_deref().unwrap_or("undefined")),
                place: None,
            };
            let node = Node {
                column: Some(self.scope.cores.len()),
                label: (at + 1).to_string(),
                text: rule.clone(),
                place: Some(Place::new(self.file, step.line)),
                folded: step.changes.iter().map(change).collect(),
                ..Node::default()
            };
            let first = nodes.len();
            for (index, event) in witness.events.iter().enumerate().filter(|it| it.1.step == at) {
                places[index] = nodes.len();
                let (text, place) = (
                    format!("{} ({rule})", self.event(event)),
                    Some(Place::new(self.file, event.line)),
                );
                nodes.push(Node { column: Some(event.core), text, place, ..node.clone() });
            }
            nodes.extend((nodes.len() == first).then_some(node));
        }
        (nodes, places)
    }

    fn picture(&self, witness: &Witness) -> Picture {
        let ((kind, message, line), (mut nodes, places)) =
            (self.fault(witness), self.nodes(witness));
        let mut picture = Picture {
            litmus: Litmus::Refused("only a run that the model forbids has one".to_owned()),
            ..Picture::default()
        };
        let errors = match &witness.fault {
            Fault::Forbidden(refutation) => {
                let cycle = &refutation.cycle;
                let links = cycle.iter().zip(cycle.iter().cycle().skip(1));
                picture.arrows.extend(links.map(|(from, to)| {
                    Arrow::new(places[from.0], places[to.0], edge_name(from.1)).marked()
                }));
                picture.list("Litmus test", &refutation.litmus);
                picture.litmus = Litmus::Test(refutation.litmus.clone());
                cycle.iter().map(|it| places[it.0]).collect()
            }
            Fault::Stray(event) => vec![places[*event]],
            _ => Vec::from_iter(nodes.len().checked_sub(1)),
        };
        errors.into_iter().for_each(|it| nodes[it].mark = Mark::Error);
        let cores = self.scope.cores.iter().map(|it| Column::new(format!("core {it}")));
        Picture {
            kind: Some(kind.to_owned()),
            blamed: Vec::from_iter(line.map(|it| Remark::at(Place::new(self.file, it), &message))),
            message,
            columns: cores.chain([Column::new("other rules")]).collect(),
            nodes,
            ..picture
        }
    }
}
