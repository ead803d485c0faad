//! Pictures in SVG. Attributes give the colours of an image; the page overrides them by class.

use super::layout::{BAND, LINE, LOOP_GAP, Layout, Point, Rectangle, Route, text_width, wrapped};
use super::{Arrangement, Edge, Link, Mark, Picture};
use crate::words::harmless;
use std::fmt::{self, Write};

pub const MARGIN: f64 = 16.0;
/// In characters.
const TITLE_WIDTH: usize = 110;
const FONT: &str = r#"font-family="DejaVu Sans Mono, Menlo, monospace" font-size="12""#;

/// With more arrows in a trace, only those that matter are drawn in full strength.
const MOST_STRONG: usize = 40;

/// One image, with the pictures one under the other. It needs no script and no style sheet.
pub fn svg(pictures: &[Picture]) -> String {
    let (mut body, mut width, mut height) = (String::new(), 0.0, MARGIN);
    for picture in pictures {
        let size = write_titled(&mut body, picture, height).expect("a string takes any text");
        width = f64::max(width, size.x);
        height += size.y + 2.0 * MARGIN;
    }
    let (width, height) = (width + 2.0 * MARGIN, height - MARGIN);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" \
         viewBox=\"0 0 {width:.0} {height:.0}\" {FONT}>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{body}</svg>\n"
    )
}

/// Returns its width and height.
fn write_titled(out: &mut String, picture: &Picture, top: f64) -> Result<Point, fmt::Error> {
    let drawing = Drawing::of(picture);
    let [low, high] = drawing.extent;
    let lines = |text: &str, weight| {
        Vec::from_iter(
            text.lines().flat_map(|it| wrapped(it, TITLE_WIDTH, 8)).map(|it| (it, weight)),
        )
    };
    let mut title = lines(&picture.caption(), "bold");
    title.extend(picture.notes.iter().flat_map(|it| lines(it, "normal")));
    for (at, (line, weight)) in title.iter().enumerate() {
        let (baseline, line) = (top + 12.0 + at as f64 * LINE, escaped(line));
        writeln!(
            out,
            r#"<text x="{MARGIN}" y="{baseline:.1}" font-weight="{weight}">{line}</text>"#
        )?;
    }
    let above = title.len() as f64 * LINE + 20.0;
    let (x, y) = (MARGIN - low.x, top + above - low.y);
    writeln!(out, r#"<g class="picture" transform="translate({x:.1} {y:.1})">"#)?;
    drawing.write_headings(out)?;
    drawing.write_body(out)?;
    writeln!(out, "</g>")?;
    let width = title.iter().map(|it| text_width(&it.0)).fold(high.x - low.x, f64::max);
    Ok(Point { x: width, y: above + high.y - low.y })
}

/// A picture that is laid out.
pub(super) struct Drawing<'p> {
    picture: &'p Picture,
    edges: Vec<Edge<'p>>,
    layout: Layout,
    extent: [Point; 2],
}

impl<'p> Drawing<'p> {
    pub fn of(picture: &'p Picture) -> Self {
        let edges = picture.edges();
        let layout = Layout::of(picture, &edges);
        Drawing { picture, edges, extent: layout.extent(), layout }
    }

    /// As elements of a page. Headings that stand in a band have their own, to stay in view.
    pub fn write_inline(&self, out: &mut String) -> fmt::Result {
        let [low, high] = self.extent;
        let (left, width) = (low.x - MARGIN, high.x - low.x + 2.0 * MARGIN);
        let open = |out: &mut String, class: &str, top: f64, bottom: f64| {
            let height = bottom - top;
            writeln!(
                out,
                r#"<svg class="{class}" width="{width:.0}" height="{height:.0}" viewBox="{left:.0} {top:.0} {width:.0} {height:.0}" {FONT}>"#
            )
        };
        if self.picture.arrangement == Arrangement::Threads {
            open(out, "body", low.y - 2.0 * MARGIN, high.y + MARGIN)?;
            self.write_headings(out)?;
        } else {
            open(out, "band", -BAND, 0.0)?;
            self.write_headings(out)?;
            writeln!(out, "</svg>")?;
            open(out, "body", 0.0, high.y + MARGIN)?;
        }
        self.write_body(out)?;
        writeln!(out, "</svg>")
    }

    fn write_headings(&self, out: &mut String) -> fmt::Result {
        for heading in &self.layout.headings {
            let Point { x, y } = heading.place.centre;
            let lift = if heading.about.is_empty() { 0.0 } else { LINE / 2.0 };
            let name = r#"class="heading" text-anchor="middle" font-weight="bold""#;
            write_text(out, Point { x, y: y - lift }, name, &escaped(&heading.name))?;
            if !heading.about.is_empty() {
                let about = r##"class="dim" text-anchor="middle" fill="#57606a""##;
                write_text(out, Point { x, y: y + lift }, about, &escaped(&heading.about))?;
            }
        }
        Ok(())
    }

    fn write_body(&self, out: &mut String) -> fmt::Result {
        self.write_ground(out)?;
        let is_trace = self.picture.arrangement == Arrangement::Trace;
        let is_marked = |node: usize| self.picture.nodes[node].mark != Mark::None;
        let is_faint = |edge: &Edge| {
            let it = edge.first();
            is_trace
                && self.edges.len() > MOST_STRONG
                && !it.marked
                && !(is_marked(it.from) || is_marked(it.to))
        };
        for (edge, route) in self.edges.iter().zip(&self.layout.routes) {
            write_arrow(out, edge, route, is_faint(edge))?;
        }
        (0..self.picture.nodes.len()).try_for_each(|node| self.write_node(out, node))?;
        for (edge, route) in self.edges.iter().zip(&self.layout.routes) {
            route
                .label
                .iter()
                .try_for_each(|place| write_label(out, edge, place, is_faint(edge)))?;
        }
        Ok(())
    }

    /// The columns, the titles of rows, and the start of a loop.
    fn write_ground(&self, out: &mut String) -> fmt::Result {
        let [low, high] = self.extent;
        for heading in
            self.layout.headings.iter().filter(|_| self.picture.arrangement != Arrangement::Threads)
        {
            let (centre, height) =
                (Point { y: high.y / 2.0 + 3.0, ..heading.place.centre }, high.y.max(0.0) + 6.0);
            let place = Rectangle { centre, width: heading.place.width + 8.0, height };
            write_box(out, &place, r##"class="column" fill="#f6f8fa""##)?;
        }
        for (place, title) in &self.layout.titles {
            write_text(
                out,
                *place,
                r##"class="dim" fill="#57606a" xml:space="preserve""##,
                &escaped(title),
            )?;
        }
        if let Some(first) = self.picture.repeats_from.and_then(|it| self.layout.boxes.get(it)) {
            let y = first.corners()[0].y - 6.0;
            writeln!(out, r##"<g class="loop" fill="#d1244f" stroke="#d1244f">"##)?;
            writeln!(
                out,
                r#"<path d="M{:.1},{y:.1} H{:.1}" stroke-dasharray="6 4"/>"#,
                low.x, high.x
            )?;
            let place = Point { x: low.x, y: y - LOOP_GAP / 2.0 + 3.0 };
            write_text(
                out,
                place,
                r#"stroke="none" font-weight="bold""#,
                "from here on, the steps repeat for ever",
            )?;
            writeln!(out, "</g>")?;
        }
        Ok(())
    }

    fn write_node(&self, out: &mut String, at: usize) -> fmt::Result {
        let (node, place, lines) =
            (&self.picture.nodes[at], &self.layout.boxes[at], &self.layout.lines[at]);
        let (class, fill, stroke) = match node.mark {
            Mark::None => ("", "#ffffff", "#8c959f"),
            Mark::Cause => (" cause", "#fff8c5", "#bf8700"),
            Mark::Error => (" error", "#ffe3e8", "#d1244f"),
        };
        let is_dot = matches!(self.picture.arrangement, Arrangement::Grid(_));
        let shape =
            format!(r#"rx="{}" fill="{fill}" stroke="{stroke}""#, if is_dot { 13 } else { 5 });
        writeln!(
            out,
            r#"<g class="node{class}" data-node="{at}"><title>{}</title>"#,
            escaped(&node.text)
        )?;
        // A second card shows behind a step that has others folded into it.
        if !node.folded.is_empty() && !is_dot {
            let centre = Point { x: place.centre.x + 3.0, y: place.centre.y + 3.0 };
            write_box(out, &Rectangle { centre, ..*place }, &shape)?;
        }
        write_box(out, place, &shape)?;
        let (x, anchor) = match self.picture.arrangement {
            Arrangement::Trace => (place.corners()[0].x + 7.0, "start"),
            _ => (place.centre.x, "middle"),
        };
        for (row, line) in lines.iter().enumerate() {
            let y = place.centre.y + (row as f64 - (lines.len() - 1) as f64 / 2.0) * LINE;
            write_text(out, Point { x, y }, &format!(r#"text-anchor="{anchor}""#), &escaped(line))?;
        }
        writeln!(out, "</g>")
    }
}

/// The attributes by which the page finds the parts of an arrow.
fn handle(part: &str, edge: &Edge, is_faint: bool) -> String {
    let it = edge.first();
    let class = if it.marked { Link::Conflict } else { it.kind }.style().0;
    let faint = if is_faint { " faint" } else { "" };
    format!(r#"class="{part} {class}{faint}" data-from="{}" data-to="{}""#, it.from, it.to)
}

fn write_arrow(out: &mut String, edge: &Edge, route: &Route, is_faint: bool) -> fmt::Result {
    let (arrow, Route { path, base, tip, .. }) = (edge.first(), route);
    let (colour, handle) = (escaped(arrow.colour()), handle("arrow", edge, is_faint));
    let (width, dashes) = if arrow.marked { (2.6, "none") } else { (1.3, arrow.kind.style().2) };
    let opacity = if is_faint { r#" opacity="0.45""# } else { "" };
    writeln!(
        out,
        r#"<g {handle} fill="{colour}" stroke="{colour}" stroke-width="{width}"{opacity}>"#
    )?;
    if arrow.kind == Link::Conflict {
        return writeln!(out, r#"<path d="{path} L{tip}" fill="none"/></g>"#);
    }
    let (across_x, across_y) = ((tip.y - base.y) * 0.5, (base.x - tip.x) * 0.5);
    let [left, right] =
        [1.0, -1.0].map(|side| Point { x: base.x + side * across_x, y: base.y + side * across_y });
    writeln!(out, r#"<path d="{path}" fill="none" stroke-dasharray="{dashes}"/>"#)?;
    writeln!(out, r#"<polygon points="{tip} {left} {right}" stroke="none"/></g>"#)
}

fn write_label(out: &mut String, edge: &Edge, place: &Rectangle, is_faint: bool) -> fmt::Result {
    let spans = edge.labelled().map(|it| {
        let class = if it.marked { Link::Conflict } else { it.kind }.style().0;
        format!(
            r#"<tspan class="{class}" fill="{}">{}</tspan>"#,
            escaped(it.colour()),
            escaped(&it.label)
        )
    });
    writeln!(out, "<g {}>", handle("label", edge, is_faint))?;
    write_box(out, &Rectangle { height: LINE - 3.0, ..*place }, r#"rx="3" fill="white""#)?;
    write_text(out, place.centre, r#"text-anchor="middle""#, &Vec::from_iter(spans).join(", "))?;
    writeln!(out, "</g>")
}

fn write_box(out: &mut String, place: &Rectangle, attributes: &str) -> fmt::Result {
    let (Point { x, y }, Rectangle { width, height, .. }) = (place.corners()[0], place);
    writeln!(
        out,
        r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" {attributes}/>"#
    )
}

fn write_text(
    out: &mut String,
    Point { x, y }: Point,
    attributes: &str,
    markup: &str,
) -> fmt::Result {
    writeln!(out, r#"<text x="{x:.1}" y="{:.1}" {attributes}>{markup}</text>"#, y + 4.0)
}

/// One line as the text of an element or of an attribute in double quotes, in XML or in HTML.
pub(super) fn escaped(text: &str) -> String {
    // XML can hold neither control characters nor these two.
    let text = harmless(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
