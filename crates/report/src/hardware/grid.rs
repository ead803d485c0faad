//! A happens-before graph as a grid: micro-ops across, and stages down.

use std::collections::BTreeSet;
use uarch::Graph;
use uspec::{Design, Node, Stage};

/// A stage, and its core if some micro-op passes that stage on several.
type Row = (Stage, Option<u32>);

pub struct Grid<'g> {
    design: &'g Design,
    pub rows: Vec<Row>,
}

impl<'g> Grid<'g> {
    pub fn new(design: &'g Design, graph: &Graph) -> Self {
        let mut seen = BTreeSet::new();
        let repeated = BTreeSet::from_iter(
            graph.nodes.iter().filter(|it| !seen.insert((it.microop, it.stage))).map(|it| it.stage),
        );
        let rows = graph
            .nodes
            .iter()
            .map(|it| (it.stage, repeated.contains(&it.stage).then_some(it.core)));
        Grid { design, rows: BTreeSet::from_iter(rows).into_iter().collect() }
    }

    pub fn row(&self, node: &Node) -> usize {
        let is_own =
            |&(stage, core): &Row| stage == node.stage && core.is_none_or(|it| it == node.core);
        self.rows.iter().position(is_own).expect("each node has a row")
    }

    pub fn title(&self, (stage, core): Row) -> String {
        let name = &self.design.stages[&stage];
        core.map_or(name.clone(), |core| format!("{name} at core {core}"))
    }
}

/// Each cell has its node's place in one order that the edges allow.
pub(super) fn table(design: &Design, graph: &Graph) -> Vec<String> {
    let grid = Grid::new(design, graph);
    let titles =
        ["".into(), "".into()].into_iter().chain(grid.rows.iter().map(|&it| grid.title(it)));
    let mut columns = vec![Vec::from_iter(titles)];
    for (place, (_, core, text)) in graph.microops.iter().enumerate() {
        let is_first = place == 0 || graph.microops[place - 1].1 != *core;
        let head = [if is_first { format!("core {core}") } else { String::new() }, text.clone()];
        columns.push(head.into_iter().chain(grid.rows.iter().map(|_| ".".into())).collect());
    }
    for (number, node) in (1..).zip(&graph.nodes) {
        columns[1 + graph.column(node)][2 + grid.row(node)] = format!("{number}");
    }
    let width =
        |column: &Vec<String>| column.iter().map(|it| it.chars().count()).max().unwrap_or(0);
    let line = |row: usize| {
        let cells = columns.iter().map(|it| format!("{:1$}  ", it[row], width(it)));
        String::from_iter(cells).trim_end().to_owned()
    };
    (0..2 + grid.rows.len()).map(line).collect()
}

/// Those that no others imply, with the numbers of [`table`].
pub(super) fn edges(design: &Design, graph: &Graph) -> Vec<String> {
    let (mut edges, grid) = (graph.essential_edges(), Grid::new(design, graph));
    edges.retain(|it| graph.nodes[it.ends[0]].microop != graph.nodes[it.ends[1]].microop);
    // An edge within one stage of one core only keeps a pipeline in order, and the numbers show that.
    edges.retain(|edge| {
        let [from, to] = edge.ends.map(|it| {
            (grid.row(&graph.nodes[it]), graph.microops[graph.column(&graph.nodes[it])].1)
        });
        from != to
    });
    let end = |place: usize| {
        let node = &graph.nodes[place];
        format!(
            "{} ({}, {})",
            place + 1,
            graph.microops[graph.column(node)].2,
            grid.title(grid.rows[grid.row(node)])
        )
    };
    let line = |edge: &uarch::Edge| {
        let label = if edge.label.is_empty() { String::new() } else { format!("{}, ", edge.label) };
        format!(
            "{} -> {}: {label}by {}",
            end(edge.ends[0]),
            end(edge.ends[1]),
            design.axioms[edge.axiom].name
        )
    };
    edges.into_iter().map(line).collect()
}
