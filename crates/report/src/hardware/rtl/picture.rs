//! A run of a processor as a picture: micro-ops across, stages down, and the cycle in each cell.

use super::{Trial, Trials, describe, json::kind};
use crate::picture::{Arrangement, Arrow, Column, Mark, Node, Picture, Place, Remark};
use crate::words::listed;
use rtl::{Fault, Witness};
use std::collections::BTreeSet;

impl Trials<'_> {
    /// The runs with a fault.
    pub fn pictures(&self) -> Vec<Picture> {
        self.violations().into_iter().map(|(trial, witness)| self.picture(trial, witness)).collect()
    }

    fn picture(&self, trial: &Trial, witness: &Witness) -> Picture {
        let mut cells = Vec::new();
        for (column, step) in witness.steps.iter().enumerate() {
            let stages = step
                .stages
                .iter()
                .map(|(&at, &cycle)| (cycle, (false, Some(at.0), self.stage(at, step.core))));
            let retired = step.retired.map(|cycle| (cycle, (true, None, "Retired".to_owned())));
            cells.extend(stages.chain(retired).map(|(cycle, row)| (cycle, column, row)));
        }
        cells.sort();
        let rows = Vec::from_iter(BTreeSet::from_iter(cells.iter().map(|it| &it.2)));
        let (mut nodes, mut arrows, mut last) =
            (Vec::new(), Vec::new(), vec![None; witness.steps.len()]);
        for (cycle, column, row) in &cells {
            let text = &witness.steps[*column].text;
            arrows.extend(
                last[*column]
                    .replace(nodes.len())
                    .map(|before| Arrow::new(before, nodes.len(), "")),
            );
            let is_stray =
                witness.faults.iter().any(|it| matches!(it, Fault::Stray(load) if load == text));
            nodes.push(Node {
                column: Some(*column),
                row: rows.partition_point(|it| *it < row),
                label: cycle.to_string(),
                text: format!("{text}: {} in cycle {cycle}", row.2),
                mark: if is_stray { Mark::Error } else { Mark::None },
                ..Node::default()
            });
        }
        let blame = |fault: &Fault| match fault {
            Fault::Axiom(_, place) => Remark::at(place, describe(fault)),
            _ => Remark::at(Place::new(&trial.file, 0), describe(fault)),
        };
        let column = |it: &rtl::Step| Column {
            name: it.text.clone(),
            about: format!("core {}, {:#x}", it.core, it.pc),
        };
        let first = witness.faults.first().map_or("outcome", kind);
        Picture {
            kind: Some(if first == "outcome" { "forbidden" } else { first }.to_owned()),
            name: trial.file.clone(),
            message: listed(&Vec::from_iter(witness.faults.iter().map(describe))),
            blamed: witness.faults.iter().rev().map(blame).collect(),
            notes: vec![format!(
                "Each number is a cycle. Memory at the end: {}.",
                witness.finals.join(", ")
            )],
            arrangement: Arrangement::Grid(rows.iter().map(|it| it.2.clone()).collect()),
            columns: witness.steps.iter().map(column).collect(),
            nodes,
            arrows,
            ..Picture::default()
        }
    }
}
