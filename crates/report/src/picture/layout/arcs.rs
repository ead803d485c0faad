//! Arrows between boxes that may stand anywhere.
//!
//! Each is the flattest of a few arcs that passes through no box, and its label takes the place on
//! the arc nearest to the middle at which it covers nothing.

use super::{Layout, Point, Rectangle, Route};
use crate::picture::Edge;
use std::collections::BTreeSet;

/// How far the middle of an arc may be from the straight line.
const BULGES: [f64; 9] = [0.0, 14.0, 30.0, 48.0, 66.0, 84.0, 104.0, 130.0, 160.0];
/// Where on its arc a label may be, best first.
const LABEL_PLACES: [f64; 9] = [0.5, 0.4, 0.6, 0.3, 0.7, 0.22, 0.78, 0.14, 0.86];
const SAMPLES: usize = 48;

/// The work grows with the square of the edges. With more, each takes its first choice.
const MOST_CAREFUL: usize = 400;

/// A quadratic Bézier curve.
#[derive(Clone, Copy, Debug)]
struct Arc {
    start: Point,
    control: Point,
    end: Point,
}

impl Arc {
    fn new(start: Point, end: Point, bulge: f64) -> Self {
        let (middle, scale) = (start.towards(end, 0.5), 2.0 * bulge / start.distance(end).max(1.0));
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

pub(super) fn routes(layout: &Layout, edges: &[Edge]) -> Vec<Route> {
    let is_careful = edges.len() <= MOST_CAREFUL;
    let headings = layout.headings.iter().map(|it| it.place);
    let mut taken =
        Vec::from_iter(layout.boxes.iter().copied().chain(headings).filter(|_| is_careful));
    let pairs = BTreeSet::from_iter(edges.iter().map(|it| (it.first().from, it.first().to)));
    let arcs = Vec::from_iter(edges.iter().map(|edge| {
        let ends = [edge.first().from, edge.first().to];
        arc(&layout.boxes, &taken, ends, pairs.contains(&(ends[1], ends[0])))
    }));
    let route = |(at, (edge, arc)): (usize, (&Edge, &Arc))| {
        let others =
            || arcs.iter().enumerate().filter(|it| is_careful && it.0 != at).map(|it| it.1);
        let label = Some(edge.label()).filter(|it| !it.is_empty()).map(|text| {
            let places = LABEL_PLACES.map(|place| Rectangle::around_text(arc.at(place), &text));
            least(places.into_iter(), |place| {
                let covered = taken.iter().filter(|other| other.overlaps(place)).count();
                let crosses = |arc: &Arc| arc.samples().any(|point| place.is_near(point, 3.0));
                // A line through a label still leaves it legible, and another text does not.
                2 * covered + usize::from(others().any(crosses))
            })
        });
        taken.extend(label.filter(|_| is_careful));
        let base = Route::base(arc.end, arc.control);
        let path = format!("M{} Q{} {base}", arc.start, arc.control);
        Route {
            path,
            base,
            tip: arc.end,
            label,
            reach: [0.25, 0.5, 0.75].map(|it| arc.at(it)).into(),
        }
    };
    edges.iter().zip(&arcs).enumerate().map(route).collect()
}

/// `obstacles` starts with the boxes. Two arcs between the same boxes both bend to their own left,
/// so they stay apart.
fn arc(boxes: &[Rectangle], obstacles: &[Rectangle], ends: [usize; 2], has_reverse: bool) -> Arc {
    let [from, to] = ends.map(|it| &boxes[it]);
    let bulges = BULGES.into_iter().flat_map(|bulge| [bulge, -bulge]).skip(1);
    let arcs = bulges
        .filter(|&bulge| !has_reverse || bulge > 0.0)
        .map(|bulge| Arc::new(from.centre, to.centre, bulge).between(from, to));
    let others = || obstacles.iter().enumerate().filter(|(at, _)| !ends.contains(at));
    least(arcs, |arc| {
        arc.samples().filter(|&point| others().any(|it| it.1.is_near(point, 5.0))).count()
    })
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
