//! Where the parts of a figure go: a column for each thread, under a row of initial writes.
//!
//! Each edge is the flattest of a few arcs that passes through no box, and its label takes the
//! place on the arc nearest to the middle at which it covers nothing.

use super::figure::{Edge, Figure, thread_name};

/// Of one character of the monospaced font, in which all text is set.
pub const CHARACTER: f64 = 7.3;
const BOX_HEIGHT: f64 = 26.0;
const ROW: f64 = 76.0;
const COLUMN_GAP: f64 = 110.0;
const TEXT_HEIGHT: f64 = 14.0;

/// How far the middle of an arc may be from the straight line.
const BULGES: [f64; 9] = [0.0, 14.0, 30.0, 48.0, 66.0, 84.0, 104.0, 130.0, 160.0];
/// Where on its arc a label may be, best first.
const LABEL_PLACES: [f64; 9] = [0.5, 0.4, 0.6, 0.3, 0.7, 0.22, 0.78, 0.14, 0.86];
const SAMPLES: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    pub fn towards(self, other: Point, share: f64) -> Point {
        Point { x: self.x + (other.x - self.x) * share, y: self.y + (other.y - self.y) * share }
    }

    pub fn distance(self, other: Point) -> f64 {
        (self.x - other.x).hypot(self.y - other.y)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Rectangle {
    pub centre: Point,
    pub width: f64,
    pub height: f64,
}

impl Rectangle {
    fn around_text(centre: Point, text: &str) -> Self {
        Self { centre, width: text_width(text), height: TEXT_HEIGHT }
    }

    fn is_near(&self, point: Point, margin: f64) -> bool {
        (point.x - self.centre.x).abs() < self.width / 2.0 + margin
            && (point.y - self.centre.y).abs() < self.height / 2.0 + margin
    }

    fn overlaps(&self, other: &Rectangle) -> bool {
        let grown =
            Self { width: self.width + other.width, height: self.height + other.height, ..*self };
        grown.is_near(other.centre, 2.0)
    }

    pub fn corners(&self) -> [Point; 2] {
        let Point { x, y } = self.centre;
        [-0.5, 0.5].map(|side| Point { x: x + side * self.width, y: y + side * self.height })
    }
}

/// A quadratic Bézier curve.
#[derive(Clone, Copy, Debug)]
pub struct Arc {
    pub start: Point,
    pub control: Point,
    pub end: Point,
}

impl Arc {
    fn new(start: Point, end: Point, bulge: f64) -> Self {
        let (middle, scale) = (start.towards(end, 0.5), 2.0 * bulge / start.distance(end));
        let (x, y) = (middle.x + (end.y - start.y) * scale, middle.y - (end.x - start.x) * scale);
        Self { start, control: Point { x, y }, end }
    }

    /// The curve's polar form: a point of it if both are equal, else the control point between them.
    fn blossom(&self, one: f64, other: f64) -> Point {
        self.start.towards(self.control, one).towards(self.control.towards(self.end, one), other)
    }

    fn at(&self, place: f64) -> Point {
        self.blossom(place, place)
    }

    fn samples(&self) -> impl Iterator<Item = Point> {
        (0..=SAMPLES).map(|at| self.at(at as f64 / SAMPLES as f64))
    }

    /// The part between the boxes at its ends.
    fn between(&self, from: &Rectangle, to: &Rectangle) -> Self {
        let border = |rectangle: &Rectangle, mut inside: f64| {
            let mut outside = 0.5;
            for _ in 0..12 {
                let middle = (inside + outside) / 2.0;
                let near = rectangle.is_near(self.at(middle), 2.0);
                (inside, outside) = if near { (middle, outside) } else { (inside, middle) };
            }
            outside
        };
        let (first, last) = (border(from, 0.0), border(to, 1.0));
        Self { start: self.at(first), control: self.blossom(first, last), end: self.at(last) }
    }
}

pub struct Layout {
    /// By vertex.
    pub boxes: Vec<Rectangle>,
    pub headings: Vec<(Rectangle, String)>,
    /// By edge.
    pub arcs: Vec<Arc>,
    /// By edge.
    pub labels: Vec<Rectangle>,
}

impl Layout {
    pub fn of(figure: &Figure) -> Self {
        let mut layout = Self { boxes: vec![], headings: vec![], arcs: vec![], labels: vec![] };
        layout.place_vertices(figure);
        for edge in &figure.edges {
            let is_back = |other: &Edge| (other.to, other.from) == (edge.from, edge.to);
            layout.arcs.push(layout.route(edge, figure.edges.iter().any(is_back)));
        }
        for (at, edge) in figure.edges.iter().enumerate() {
            layout.labels.push(layout.place_label(at, &edge.label()));
        }
        layout
    }

    /// The top left and the bottom right of all that is drawn.
    pub fn extent(&self) -> [Point; 2] {
        let headings = self.headings.iter().map(|(place, _)| place);
        let corners =
            self.boxes.iter().chain(&self.labels).chain(headings).flat_map(Rectangle::corners);
        let points = corners.chain(self.arcs.iter().flat_map(Arc::samples));
        let around = |[low, high]: [Point; 2], [Point { x, y }, _]: [Point; 2]| {
            [
                Point { x: low.x.min(x), y: low.y.min(y) },
                Point { x: high.x.max(x), y: high.y.max(y) },
            ]
        };
        points.map(|point| [point; 2]).reduce(around).unwrap_or([Point { x: 0.0, y: 0.0 }; 2])
    }

    fn place_vertices(&mut self, figure: &Figure) {
        let width = |text: &str| text_width(text) + 16.0;
        let widest = figure.vertices.iter().map(|vertex| width(&vertex.text)).fold(0.0, f64::max);
        let (initial, threads) = figure
            .vertices
            .split_at(figure.vertices.partition_point(|vertex| vertex.thread.is_none()));
        let columns = Vec::from_iter(threads.chunk_by(|one, next| one.thread == next.thread));
        let centred =
            |at: usize, count: usize, pitch: f64| (at as f64 - (count - 1) as f64 / 2.0) * pitch;
        let mut add = |x, y, text: &str| {
            self.boxes.push(Rectangle {
                centre: Point { x, y },
                width: width(text),
                height: BOX_HEIGHT,
            });
        };
        for (at, vertex) in initial.iter().enumerate() {
            add(centred(at, initial.len(), widest + 30.0), -1.4 * ROW, &vertex.text);
        }
        for (at, column) in columns.iter().enumerate() {
            let x = centred(at, columns.len(), widest + COLUMN_GAP);
            column
                .iter()
                .enumerate()
                .for_each(|(row, vertex)| add(x, row as f64 * ROW, &vertex.text));
            let name = thread_name(column[0].thread);
            self.headings.push((Rectangle::around_text(Point { x, y: -BOX_HEIGHT }, &name), name));
        }
    }

    /// Two edges between the same boxes both bend to their own left, so they stay apart.
    fn route(&self, edge: &Edge, has_reverse: bool) -> Arc {
        let (from, to) = (&self.boxes[edge.from], &self.boxes[edge.to]);
        let bulges = BULGES.into_iter().flat_map(|bulge| [bulge, -bulge]).skip(1);
        let arcs = bulges
            .filter(|&bulge| !has_reverse || bulge > 0.0)
            .map(|bulge| Arc::new(from.centre, to.centre, bulge).between(from, to));
        let others =
            self.boxes.iter().enumerate().filter(|(at, _)| ![edge.from, edge.to].contains(at));
        let headings = self.headings.iter().map(|(place, _)| place);
        let obstacles = Vec::from_iter(others.map(|(_, place)| place).chain(headings));
        let crossings = |arc: &Arc| {
            let hit = |point: &Point| obstacles.iter().any(|place| place.is_near(*point, 5.0));
            arc.samples().filter(hit).count()
        };
        least(arcs, crossings)
    }

    fn place_label(&self, edge: usize, text: &str) -> Rectangle {
        let places =
            LABEL_PLACES.map(|place| Rectangle::around_text(self.arcs[edge].at(place), text));
        least(places.into_iter(), |place| {
            let headings = self.headings.iter().map(|(heading, _)| heading);
            let texts = self.boxes.iter().chain(&self.labels).chain(headings);
            let covered = texts.filter(|other| other.overlaps(place)).count();
            let crosses = |arc: &Arc| arc.samples().any(|point| place.is_near(point, 3.0));
            let others = self.arcs.iter().enumerate().filter(|&(at, _)| at != edge);
            // A line through a label still leaves it legible, and another text does not.
            2 * covered + usize::from(others.map(|(_, arc)| arc).any(crosses))
        })
    }
}

/// The first choice with no cost, else the first of the cheapest. There is at least one.
fn least<T: Copy>(choices: impl Iterator<Item = T>, cost: impl Fn(&T) -> usize) -> T {
    let mut costs = Vec::new();
    for choice in choices {
        match cost(&choice) {
            0 => return choice,
            cost => costs.push((cost, choice)),
        }
    }
    costs.into_iter().min_by_key(|&(cost, _)| cost).expect("a choice").1
}

pub fn text_width(text: &str) -> f64 {
    text.chars().count() as f64 * CHARACTER
}
