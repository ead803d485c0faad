//! A trace: a row for each step, with its number and its line in the margin.
//!
//! A row holds one box, so an arrow can run along the row of its start, and then up or down the
//! gutter beside the column of its end, and never cross a box. The work is linear but for sorting.

use super::geometry::CHARACTER;
use super::{LINE, Layout, Point, Rectangle, Route, text_width, wrapped};
use crate::picture::{Edge, Link, Node, Picture};
use std::collections::BTreeMap;

const GUTTER: f64 = 60.0;
const LANES: usize = 5;
const LANE: f64 = 6.0;
const ROW_GAP: f64 = 6.0;
const CORNER: f64 = 7.0;
const MOST_LINES: usize = 5;
/// In characters.
const LONGEST_PLACE: usize = 20;

/// The room above the first step of a loop, for the line that says so.
pub const LOOP_GAP: f64 = 26.0;

/// The side of a box.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Left,
    Right,
}

impl Side {
    fn outwards(self) -> f64 {
        if self == Side::Left { -1.0 } else { 1.0 }
    }
}

/// A node, and the side of its box at which an arrow leaves or arrives.
type End = (usize, Side);

/// By lane, from the left: the first and the last row of each arrow in it.
#[derive(Default)]
struct Gutter([BTreeMap<usize, usize>; LANES]);

impl Gutter {
    /// A rank counts the lanes outwards from one side of a box.
    fn lane(side: Side, rank: usize) -> usize {
        if side == Side::Right { rank } else { LANES - 1 - rank }
    }

    fn is_free(&self, side: Side, rank: usize, top: usize, bottom: usize) -> bool {
        self.0[Gutter::lane(side, rank)].range(..=bottom).next_back().is_none_or(|it| *it.1 < top)
    }

    /// The nearest lane that is free. If there is none, arrows have to share one.
    fn take(&mut self, side: Side, top: usize, bottom: usize) -> Option<usize> {
        let rank = (0..LANES).find(|&rank| self.is_free(side, rank, top, bottom))?;
        self.0[Gutter::lane(side, rank)].insert(top, bottom);
        Some(rank)
    }
}

/// From a box to the lane of a rank.
fn distance(rank: usize) -> f64 {
    (GUTTER - (LANES - 1) as f64 * LANE) / 2.0 + rank as f64 * LANE
}

pub(super) fn place(layout: &mut Layout, picture: &Picture) {
    let titles = titles(picture);
    let margin = titles.iter().map(|it| text_width(it)).fold(0.0, f64::max) + 14.0;
    let room = match picture.columns.len() {
        0..=2 => 40,
        3 => 28,
        _ => 23,
    };
    let text = |node: &Node| wrapped(node.brief.as_ref().unwrap_or(&node.text), room, MOST_LINES);
    layout.lines = picture.nodes.iter().map(text).collect();
    let width = (room + 1) as f64 * CHARACTER + 12.0;
    let x_of = |column: usize| margin + column as f64 * (width + GUTTER) + width / 2.0;
    let mut top = 0.0;
    for (at, (node, title)) in picture.nodes.iter().zip(titles).enumerate() {
        top += ROW_GAP + if picture.repeats_from == Some(at) { LOOP_GAP } else { 0.0 };
        let height = layout.lines[at].len() as f64 * LINE + 9.0;
        let centre = Point { x: x_of(node.column.unwrap_or(0)), y: top + height / 2.0 };
        layout.boxes.push(Rectangle { centre, width, height });
        layout.titles.push((Point { x: 0.0, ..centre }, title));
        top += height;
    }
    layout.head_columns(picture, width, x_of);
}

/// `12  line 40`, or the file's name if there are several.
fn titles(picture: &Picture) -> Vec<String> {
    let mut files = picture.nodes.iter().flat_map(|it| &it.place).map(|it| &it.file);
    let has_one = files.next().is_none_or(|first| files.all(|it| it == first));
    let digits = picture.nodes.iter().map(|it| it.label.chars().count()).max().unwrap_or(0).min(12);
    let title = |node: &Node| {
        let place = node.place.as_ref().map(|it| match it.file.rsplit('/').next() {
            Some(name) if !has_one => {
                format!("{}:{}", wrapped(name, LONGEST_PLACE, 1).concat(), it.line)
            }
            _ => format!("line {}", it.line),
        });
        format!("{:>digits$}  {}", node.label, place.unwrap_or_default())
    };
    picture.nodes.iter().map(title).collect()
}

pub(super) fn routes(layout: &Layout, picture: &Picture, edges: &[Edge]) -> Vec<Route> {
    let column = |node: usize| picture.nodes[node].column.unwrap_or(0);
    let ends = Vec::from_iter(edges.iter().map(|edge| {
        let (from, to) = (edge.first().from, edge.first().to);
        let leaves = if column(to) < column(from) { Side::Left } else { Side::Right };
        let enters = if column(from) < column(to) { Side::Left } else { Side::Right };
        [(from, leaves), (to, enters)]
    }));
    let ports = ports(layout, &ends);

    // Short arrows choose first, and so keep close to their boxes.
    let mut order = Vec::from_iter(0..edges.len());
    order.sort_by_key(|&at| ends[at][0].0.abs_diff(ends[at][1].0));
    let gutter = |(node, side): End| column(node) + usize::from(side == Side::Right);
    let mut gutters = BTreeMap::<usize, Gutter>::new();
    let mut lanes = vec![0.0; edges.len()];
    for at in order {
        let [(from, _), (to, side)] = ends[at];
        let rank =
            gutters.entry(gutter((to, side))).or_default().take(side, from.min(to), from.max(to));
        lanes[at] = ports[at][1].x + side.outwards() * distance(rank.unwrap_or(at % LANES));
    }
    let clearance = |end: End| {
        let outermost =
            (0..LANES).rfind(|&rank| !gutters[&gutter(end)].is_free(end.1, rank, end.0, end.0));
        distance(outermost.unwrap_or(LANES - 1)) + 6.0
    };

    // Labels stand in a row beyond the lanes, where the row of the arrow's end is empty.
    let mut used = BTreeMap::<End, f64>::new();
    let route = |(at, edge): (usize, &Edge)| {
        let ([start, tip], x, end) = (ports[at], lanes[at], ends[at][1]);
        let is_telling = |it: &String| !it.is_empty() && edge.first().kind != Link::Thread;
        let label = Some(edge.label()).filter(is_telling).map(|text| {
            let before = used.entry(end).or_insert_with(|| clearance(end));
            let x = tip.x + end.1.outwards() * (*before + text_width(&text) / 2.0);
            *before += text_width(&text) + 6.0;
            Rectangle::around_text(Point { x, ..tip }, &text)
        });
        let (first, second) = (Point { x, ..start }, Point { x, ..tip });
        let corner = |before: Point, at: Point, after: Point| {
            let near =
                |other: Point| at.towards(other, (CORNER / at.distance(other).max(1.0)).min(0.5));
            format!("L{} Q{at} {}", near(before), near(after))
        };
        let base = Route::base(tip, second);
        let path = format!(
            "M{start} {} {} L{base}",
            corner(start, first, second),
            corner(first, second, tip)
        );
        Route { path, base, tip, label, reach: vec![first] }
    };
    edges.iter().enumerate().map(route).collect()
}

/// By edge: where it leaves and where it arrives. Those on one side of a box are spread along it, in
/// the order of their other ends.
fn ports(layout: &Layout, ends: &[[End; 2]]) -> Vec<[Point; 2]> {
    let mut sides = BTreeMap::<_, Vec<_>>::new();
    for (edge, pair) in ends.iter().enumerate() {
        (0..2)
            .for_each(|end| sides.entry(pair[end]).or_default().push((pair[1 - end].0, edge, end)));
    }
    let mut ports = vec![[Point { x: 0.0, y: 0.0 }; 2]; ends.len()];
    for ((node, side), mut users) in sides {
        users.sort_unstable();
        let (Rectangle { centre, width, height }, count) = (layout.boxes[node], users.len() as f64);
        let pitch = ((height - 2.0) / count).min(11.0);
        for (rank, (_, edge, end)) in users.into_iter().enumerate() {
            let y = centre.y + (rank as f64 - (count - 1.0) / 2.0) * pitch;
            ports[edge][end] = Point { x: centre.x + side.outwards() * width / 2.0, y };
        }
    }
    ports
}
