//! Pictures for Graphviz.

use super::layout::{Layout, Point, text_width};
use super::{Arrangement, Link, Mark, Node, Picture};
use crate::words::harmless;
use std::fmt::{self, Write};

/// With more nodes, Graphviz takes too long to lead the edges around them.
const MOST_AVOIDED: usize = 100;

/// One graph for each picture, for `dot`.
pub fn dot(pictures: &[Picture]) -> String {
    let mut text = String::new();
    for picture in pictures {
        write_graph(&mut text, picture).expect("a string takes any text");
    }
    text
}

fn write_graph(out: &mut String, picture: &Picture) -> fmt::Result {
    writeln!(out, "digraph G {{\n  label={};\n  labelloc=t;", quoted(picture.caption().lines()))?;
    writeln!(out, "  node [shape=box, style=rounded];")?;
    match picture.arrangement {
        Arrangement::Threads => write_clusters(out, picture)?,
        _ => write_pinned(out, picture)?,
    }
    for edge in picture.edges() {
        let (arrow, label) = (edge.first(), quoted([&*edge.label()]));
        let colour = quoted([arrow.colour()]);
        let bold = if arrow.marked { ", penwidth=2.5" } else { "" };
        let heads = if arrow.kind == Link::Conflict { ", dir=none" } else { "" };
        writeln!(
            out,
            "  e{} -> e{} [label={label}, color={colour}, fontcolor={colour}, constraint=false{bold}{heads}];",
            arrow.from, arrow.to
        )?;
    }
    writeln!(out, "}}")
}

fn emphasis(node: &Node) -> &'static str {
    match node.mark {
        Mark::None => "",
        Mark::Cause => ", color=\"#bf8700\", penwidth=2",
        Mark::Error => ", color=\"#d1244f\", penwidth=2",
    }
}

/// Graphviz places the nodes.
fn write_clusters(out: &mut String, picture: &Picture) -> fmt::Result {
    let mut nodes = Vec::from_iter(picture.nodes.iter().enumerate());
    nodes.sort_by_key(|it| it.1.column);
    for (number, cluster) in nodes.chunk_by(|one, next| one.1.column == next.1.column).enumerate() {
        let column = cluster[0].1.column;
        let name = quoted([column.map_or("initial", |it| &picture.columns[it].name)]);
        writeln!(out, "  subgraph cluster_{number} {{\n    label={name};\n    color=gray;")?;
        for (at, node) in cluster {
            let label = quoted([&*format!("{}: {}", node.label, node.text)]);
            writeln!(out, "    e{at} [label={label}{}];", emphasis(node))?;
        }
        // Only these edges place the nodes, so that each thread is a column.
        for pair in cluster.windows(2).filter(|_| column.is_some()) {
            writeln!(out, "    e{} -> e{} [style=invis];", pair[0].0, pair[1].0)?;
        }
        writeln!(out, "  }}")?;
    }
    Ok(())
}

/// The height of a node has a meaning, so each keeps its place in the layout.
fn write_pinned(out: &mut String, picture: &Picture) -> fmt::Result {
    const INCH: f64 = 72.0;
    let layout = Layout::of_nodes(picture);
    let at = |Point { x, y }| format!("pos=\"{:.2},{:.2}!\"", x / INCH, -1.3 * y / INCH);
    writeln!(out, "  layout=neato;\n  splines={};", picture.nodes.len() <= MOST_AVOIDED)?;
    writeln!(
        out,
        "  node [fontname=monospace, fontsize=11, width=0.3, height=0.3];\n  edge [fontsize=10];"
    )?;
    for (number, it) in layout.headings.iter().enumerate() {
        let label = quoted([&*it.name, &it.about]);
        writeln!(out, "  c{number} [shape=none, label={label}, {}];", at(it.place.centre))?;
    }
    for (number, (start, title)) in layout.titles.iter().enumerate() {
        let centre = Point { x: start.x + text_width(title) / 2.0, ..*start };
        writeln!(out, "  r{number} [shape=none, label={}, {}];", quoted([&**title]), at(centre))?;
    }
    for (number, node) in picture.nodes.iter().enumerate() {
        let label = quoted(layout.lines[number].iter().map(String::as_str));
        writeln!(
            out,
            "  e{number} [label={label}, {}{}];",
            at(layout.boxes[number].centre),
            emphasis(node)
        )?;
    }
    Ok(())
}

/// Graphviz reads both backslashes and HTML's entities in a label.
fn quoted<'t>(lines: impl IntoIterator<Item = &'t str>) -> String {
    let escaped =
        |line| harmless(line).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", Vec::from_iter(lines.into_iter().map(escaped)).join("\\n"))
}
