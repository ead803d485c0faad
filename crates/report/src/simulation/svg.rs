//! Figures as one SVG image, one under the other.

use super::figure::{Edge, Figure};
use super::layout::{Arc, Layout, Point, Rectangle, text_width};
use std::fmt::{self, Write};

const MARGIN: f64 = 16.0;
const TITLE_HEIGHT: f64 = 36.0;
const ARROW_LENGTH: f64 = 9.0;

/// The image. It needs no script, style sheet or font but a monospaced one.
pub fn svg(figures: &[Figure]) -> String {
    let (mut body, mut width, mut height) = (String::new(), 0.0, MARGIN);
    for figure in figures {
        let size = write_figure(&mut body, figure, height).expect("a string takes any text");
        width = f64::max(width, size.x);
        height += size.y + 2.0 * MARGIN;
    }
    let (width, height) = (width + 2.0 * MARGIN, height - MARGIN);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" \
         viewBox=\"0 0 {width:.0} {height:.0}\" font-family=\"monospace\" font-size=\"12\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{body}</svg>\n"
    )
}

/// Returns its width and height.
fn write_figure(out: &mut String, figure: &Figure, top: f64) -> Result<Point, fmt::Error> {
    let layout = Layout::of(figure);
    let [low, high] = layout.extent();
    let (title, baseline) = (escaped(&figure.title), top + 12.0);
    writeln!(out, r#"<text x="{MARGIN}" y="{baseline:.1}" font-weight="bold">{title}</text>"#)?;
    let (x, y) = (MARGIN - low.x, top + TITLE_HEIGHT - low.y);
    writeln!(out, r#"<g transform="translate({x:.1} {y:.1})" text-anchor="middle">"#)?;
    for (edge, arc) in figure.edges.iter().zip(&layout.arcs) {
        write_arrow(out, edge, arc)?;
    }
    for (place, name) in &layout.headings {
        write_text(out, place, r#" font-weight="bold""#, name)?;
    }
    for (vertex, place) in figure.vertices.iter().zip(&layout.boxes) {
        let fill = if vertex.marked { "#fde4ec" } else { "#f4f4f4" };
        write_box(out, place, &format!(r#"rx="5" fill="{fill}" stroke="gray""#))?;
        write_text(out, place, "", &escaped(&vertex.text))?;
    }
    for (edge, place) in figure.edges.iter().zip(&layout.labels) {
        let spans = edge.names.iter().map(|name| {
            format!(r#"<tspan fill="{}">{}</tspan>"#, escaped(&name.colour), escaped(&name.text))
        });
        write_box(out, place, r#"fill="white""#)?;
        write_text(out, place, "", &Vec::from_iter(spans).join(", "))?;
    }
    writeln!(out, "</g>")?;
    let width = text_width(&figure.title).max(high.x - low.x);
    Ok(Point { x: width, y: TITLE_HEIGHT + high.y - low.y })
}

fn write_arrow(out: &mut String, edge: &Edge, arc: &Arc) -> fmt::Result {
    let colour = escaped(&edge.names[0].colour);
    let tip = arc.end;
    let base = tip.towards(arc.control, ARROW_LENGTH / tip.distance(arc.control).max(1.0));
    let (across_x, across_y) = ((tip.y - base.y) * 0.45, (base.x - tip.x) * 0.45);
    let [left, right] =
        [1.0, -1.0].map(|side| Point { x: base.x + side * across_x, y: base.y + side * across_y });
    let (Arc { start, control, .. }, width) = (arc, if edge.marked { 2.6 } else { 1.1 });
    writeln!(
        out,
        r#"<path d="M{start} Q{control} {base}" fill="none" stroke="{colour}" stroke-width="{width}"/>"#
    )?;
    writeln!(out, r#"<polygon points="{tip} {left} {right}" fill="{colour}"/>"#)
}

fn write_box(out: &mut String, place: &Rectangle, attributes: &str) -> fmt::Result {
    let (Point { x, y }, Rectangle { width, height, .. }) = (place.corners()[0], place);
    writeln!(
        out,
        r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height}" {attributes}/>"#
    )
}

fn write_text(out: &mut String, place: &Rectangle, attributes: &str, markup: &str) -> fmt::Result {
    let (x, baseline) = (place.centre.x, place.centre.y + 4.0);
    writeln!(out, r#"<text x="{x:.1}" y="{baseline:.1}"{attributes}>{markup}</text>"#)
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1},{:.1}", self.x, self.y)
    }
}

/// A figure's texts have no control characters, which XML could not hold.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
