//! Points, boxes, and the room that text takes in the monospaced font in which all of it is set.

use crate::words::harmless;
use std::fmt;

/// The width of one character.
pub const CHARACTER: f64 = 7.3;
/// The height of one line.
pub const LINE: f64 = 15.0;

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
    pub fn around_text(centre: Point, text: &str) -> Self {
        Self { centre, width: text_width(text), height: LINE }
    }

    pub fn is_near(&self, point: Point, margin: f64) -> bool {
        (point.x - self.centre.x).abs() < self.width / 2.0 + margin
            && (point.y - self.centre.y).abs() < self.height / 2.0 + margin
    }

    pub fn overlaps(&self, other: &Rectangle) -> bool {
        let grown =
            Self { width: self.width + other.width, height: self.height + other.height, ..*self };
        grown.is_near(other.centre, 2.0)
    }

    pub fn corners(&self) -> [Point; 2] {
        let Point { x, y } = self.centre;
        [-0.5, 0.5].map(|side| Point { x: x + side * self.width, y: y + side * self.height })
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1},{:.1}", self.x, self.y)
    }
}

/// Those from the first block of CJK on take the room of two.
fn cells(character: char) -> usize {
    if character >= '\u{2e80}' { 2 } else { 1 }
}

pub fn text_width(text: &str) -> f64 {
    harmless(text).chars().map(cells).sum::<usize>() as f64 * CHARACTER
}

/// At most `most` lines of `width` cells, broken at spaces where there are some.
pub fn wrapped(text: &str, width: usize, most: usize) -> Vec<String> {
    let text = harmless(text);
    let (mut lines, mut rest) = (Vec::new(), text.trim());
    loop {
        let mut used = 0;
        let overflows = |&(_, character): &(usize, char)| {
            used += cells(character);
            used > width
        };
        let Some((end, _)) = rest.char_indices().find(overflows) else {
            lines.push(rest.to_owned());
            return lines;
        };
        if lines.len() + 1 == most {
            lines.push(format!("{}…", &rest[..end]));
            return lines;
        }
        let space = if rest[end..].starts_with(' ') { Some(end) } else { rest[..end].rfind(' ') };
        let (line, more) = rest.split_at(space.unwrap_or(end));
        lines.push(line.to_owned());
        rest = more.trim_start();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_breaks_at_spaces_and_else_anywhere() {
        assert_eq!(wrapped("loads 1 from x", 7, 3), ["loads 1", "from x"]);
        assert_eq!(wrapped("a_very_long_name", 6, 2), ["a_very", "_long_…"]);
        assert_eq!(wrapped("変数変数", 4, 2), ["変数", "変数"]);
    }
}
