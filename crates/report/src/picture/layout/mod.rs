//! Where the parts of a picture go. The page, the image and Graphviz all draw this one layout.

mod arcs;
mod geometry;
mod trace;

pub use geometry::{LINE, Point, Rectangle, text_width, wrapped};
pub use trace::LOOP_GAP;

use super::{Arrangement, Edge, Node, Picture};

const ARROW_LENGTH: f64 = 8.0;

/// The room for the headings that stand in a band above a trace or a grid, which starts at 0.
pub const BAND: f64 = 42.0;

pub struct Layout {
    /// By node.
    pub boxes: Vec<Rectangle>,
    /// By node: the text in its box.
    pub lines: Vec<Vec<String>>,
    pub headings: Vec<Heading>,
    /// The titles of rows, each with the middle of its left end.
    pub titles: Vec<(Point, String)>,
    /// By edge.
    pub routes: Vec<Route>,
}

pub struct Heading {
    pub place: Rectangle,
    pub name: String,
    pub about: String,
}

pub struct Route {
    /// In SVG's notation, up to the base of the arrow's head.
    pub path: String,
    pub base: Point,
    pub tip: Point,
    pub label: Option<Rectangle>,
    /// Its outermost points.
    reach: Vec<Point>,
}

impl Route {
    /// The base of a head that arrives from a point.
    fn base(tip: Point, from: Point) -> Point {
        tip.towards(from, ARROW_LENGTH / tip.distance(from).max(1.0))
    }
}

impl Layout {
    pub(super) fn of(picture: &Picture, edges: &[Edge]) -> Layout {
        let mut layout = Layout::of_nodes(picture);
        layout.routes = match picture.arrangement {
            Arrangement::Trace => trace::routes(&layout, picture, edges),
            _ => arcs::routes(&layout, edges),
        };
        layout
    }

    /// With no routes.
    pub fn of_nodes(picture: &Picture) -> Layout {
        let (boxes, lines, headings, titles, routes) = Default::default();
        let mut layout = Layout { boxes, lines, headings, titles, routes };
        match &picture.arrangement {
            Arrangement::Trace => trace::place(&mut layout, picture),
            Arrangement::Threads => layout.place_threads(picture),
            Arrangement::Grid(rows) => layout.place_grid(picture, rows),
        }
        layout
    }

    /// The top left and the bottom right of all that is drawn.
    pub fn extent(&self) -> [Point; 2] {
        let (headings, labels) =
            (self.headings.iter().map(|it| &it.place), self.routes.iter().flat_map(|it| &it.label));
        let corners = self.boxes.iter().chain(labels).chain(headings).flat_map(Rectangle::corners);
        let reach = self.routes.iter().flat_map(|it| it.reach.iter().copied());
        let points = corners.chain(reach).chain(self.titles.iter().map(|it| it.0));
        let around = |[low, high]: [Point; 2], [Point { x, y }, _]: [Point; 2]| {
            [
                Point { x: low.x.min(x), y: low.y.min(y) },
                Point { x: high.x.max(x), y: high.y.max(y) },
            ]
        };
        points.map(|point| [point; 2]).reduce(around).unwrap_or([Point { x: 0.0, y: 0.0 }; 2])
    }

    /// A column for each thread, under a row of initial writes.
    fn place_threads(&mut self, picture: &Picture) {
        const ROW: f64 = 90.0;
        const BOX_HEIGHT: f64 = 26.0;
        let text = |node: &Node| format!("{}: {}", node.label, node.text);
        let width = |node: &Node| text_width(&text(node)) + 16.0;
        let widest = picture.nodes.iter().map(width).fold(0.0, f64::max);
        let centred = |at: usize, count: usize, gap: f64| {
            (at as f64 - (count as f64 - 1.0) / 2.0) * (widest + gap)
        };
        let x_of = |column| centred(column, picture.columns.len(), 150.0);
        let initial = picture.nodes.iter().filter(|it| it.column.is_none()).count();
        // The last is that of the initial writes.
        let mut counts = vec![0; picture.columns.len() + 1];
        for node in &picture.nodes {
            let count = &mut counts[node.column.unwrap_or(picture.columns.len())];
            let centre = match node.column {
                Some(column) => Point { x: x_of(column), y: *count as f64 * ROW },
                None => Point { x: centred(*count, initial, 30.0), y: -1.4 * ROW },
            };
            *count += 1;
            self.boxes.push(Rectangle { centre, width: width(node), height: BOX_HEIGHT });
            self.lines.push(vec![text(node)]);
        }
        for (at, column) in picture.columns.iter().enumerate() {
            let place = Rectangle::around_text(Point { x: x_of(at), y: -BOX_HEIGHT }, &column.name);
            self.headings.push(Heading { place, name: column.name.clone(), about: String::new() });
        }
    }

    fn place_grid(&mut self, picture: &Picture, rows: &[String]) {
        const ROW: f64 = 62.0;
        const DOT: f64 = 26.0;
        let names = picture.columns.iter().flat_map(|it| [&it.name, &it.about]);
        let pitch = names.map(|it| text_width(it) + 24.0).fold(132.0, f64::max);
        let margin = rows.iter().map(|it| text_width(it) + 8.0).fold(0.0, f64::max);
        let at = |column: usize, row: usize| Point {
            x: margin + (column as f64 + 0.5) * pitch,
            y: (row as f64 + 0.5) * ROW,
        };
        for node in &picture.nodes {
            let width = DOT.max(text_width(&node.label) + 10.0);
            self.boxes.push(Rectangle {
                centre: at(node.column.unwrap_or(0), node.row),
                width,
                height: DOT,
            });
            self.lines.push(vec![node.label.clone()]);
        }
        for (row, title) in rows.iter().enumerate() {
            self.titles.push((Point { x: 0.0, ..at(0, row) }, title.clone()));
        }
        self.head_columns(picture, pitch - 16.0, |column| at(column, 0).x);
    }

    fn head_columns(&mut self, picture: &Picture, width: f64, x_of: impl Fn(usize) -> f64) {
        let clipped =
            |text: &str| wrapped(text, (width / geometry::CHARACTER) as usize, 1).concat();
        for (at, column) in picture.columns.iter().enumerate() {
            let place =
                Rectangle { centre: Point { x: x_of(at), y: -BAND / 2.0 }, width, height: BAND };
            self.headings.push(Heading {
                place,
                name: clipped(&column.name),
                about: clipped(&column.about),
            });
        }
    }
}
