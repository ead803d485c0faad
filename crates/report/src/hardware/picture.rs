//! The happens-before graphs of `uarch` and `stack` as pictures.

use super::grid::Grid;
use super::{Standing, Trial, Trials};
use crate::picture::{
    Arrangement, Arrow, Column, Link, Litmus, Mark, Node, Picture, Place, Remark,
};
use std::collections::BTreeSet;
use uarch::{Edge, Finding, Graph};
use uspec::Design;

impl Trials<'_> {
    /// The graphs of the bugs, or else of the observable outcomes.
    pub fn pictures(&self) -> Vec<Picture> {
        let has_bug = self.trials.iter().any(|it| it.standing() == Standing::Bug);
        let shown = self.trials.iter().filter(|it| !has_bug || it.standing() == Standing::Bug);
        shown.filter_map(|it| self.picture(it)).collect()
    }

    /// The graph of a trial, if its outcome is observable.
    pub fn picture(&self, trial: &Trial) -> Option<Picture> {
        let (Finding::Observable(graph), Some(design)) = (&trial.finding, self.design) else {
            return None;
        };
        let mut picture = grid(design, graph, !trial.is_allowed).named(&trial.name());
        let standing = if trial.is_allowed { "an allowed" } else { "a forbidden" };
        picture.message = format!("{standing} outcome is observable on {}", design.file);
        picture.notes.extend(trial.blame().map(|it| format!("The {it} is to blame.")));
        picture.kind = (!trial.is_allowed).then(|| {
            if trial.blame() == Some("mapping") { "wrong-mapping" } else { "forbidden" }.to_owned()
        });
        let test = if trial.litmus.is_some() { &design.file } else { &trial.file };
        picture.blamed.push(Remark::at(Place::new(test, 0), &picture.message));
        trial.litmus.iter().for_each(|it| picture.list("The test", it));
        trial.compiled.iter().for_each(|it| picture.list("Compiled", &it.litmus));
        if let Some(test) = trial.compiled.as_ref().map(|it| &it.litmus).or(trial.litmus.as_ref()) {
            picture.litmus = Litmus::Test(test.clone());
        }
        Some(picture)
    }
}

/// The graph has no cycle. Of a bug, the nodes at which micro-ops meet through memory are marked.
fn grid(design: &Design, graph: &Graph, is_bug: bool) -> Picture {
    let grid = Grid::new(design, graph);
    let node = |(number, it): (usize, &uspec::Node)| Node {
        column: Some(graph.column(it)),
        row: grid.row(it),
        label: number.to_string(),
        text: format!(
            "{} passes {}",
            graph.microops[graph.column(it)].2,
            grid.title(grid.rows[grid.row(it)])
        ),
        ..Node::default()
    };
    let mut nodes = Vec::from_iter((1..).zip(&graph.nodes).map(node));
    let mut arrows = Vec::new();
    let mut edges = graph.essential_edges();
    // The way of a micro-op through its stages is drawn whole, also where other edges imply it.
    let is_own = |edge: &&Edge| nodes[edge.ends[0]].column == nodes[edge.ends[1]].column;
    let mut reached =
        BTreeSet::from_iter(edges.iter().copied().filter(is_own).map(|it| it.ends[1]));
    edges.extend(graph.edges.iter().rev().filter(is_own).filter(|it| reached.insert(it.ends[1])));
    for edge in edges {
        let ([from, to], axiom) = (edge.ends, &design.axioms[edge.axiom]);
        let core = |node: usize| graph.microops[graph.column(&graph.nodes[node])].1;
        let is_pipeline = nodes[from].column == nodes[to].column
            || nodes[from].row == nodes[to].row && core(from) == core(to);
        let arrow = Arrow::new(from, to, &edge.label);
        let is_memory = matches!(arrow.kind, Link::Rf | Link::Co | Link::Fr);
        arrows.push(match is_pipeline && !is_memory {
            true => Arrow::new(from, to, ""),
            false if edge.label.is_empty() => Arrow::new(from, to, &axiom.name),
            false => arrow,
        });
        if is_bug && (is_memory || core(from) != core(to)) {
            edge.ends.into_iter().for_each(|it| nodes[it].mark = Mark::Cause);
        }
        if !is_pipeline || nodes[to].place.is_none() {
            nodes[to].place = Some(Place::from(&axiom.location));
        }
        let reason =
            format!("after {} ({}), by the axiom {}", from + 1, nodes[from].text, axiom.name);
        nodes[to].folded.push(Remark::at(&axiom.location, reason));
    }
    Picture {
        arrangement: Arrangement::Grid(grid.rows.iter().map(|&it| grid.title(it)).collect()),
        columns: graph
            .microops
            .iter()
            .map(|(_, core, text)| Column { name: text.clone(), about: format!("core {core}") })
            .collect(),
        nodes,
        arrows,
        ..Picture::default()
    }
}
