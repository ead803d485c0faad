//! A witness of any command as one picture, and its formats.
//!
//! Each kind of witness has a converter beside its text. `layout` places the parts, and `svg`, `dot`,
//! `page` and `sarif` write them. `export` words an execution as a litmus test.
//!
//! Saved witnesses hold these types, and must open in every later release: a field may be added
//! with a default, and none may be renamed or change its meaning. Texts are raw; each writer escapes.

mod dot;
pub(crate) mod export;
mod layout;
pub(crate) mod page;
pub(crate) mod sarif;
mod svg;

pub use dot::dot;
pub use svg::svg;

use serde::{Deserialize, Serialize};
use source::Location;
use std::collections::BTreeMap;

/// The title of the listing of a library's calls, without which its trace says little.
pub(crate) const HISTORY: &str = "History";

/// One witness.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Picture {
    /// The kind of error. An outcome that is merely possible, or forbidden, has none.
    pub(crate) kind: Option<String>,
    /// The test that it is of, in a run that may have several.
    pub(crate) name: String,
    pub(crate) message: String,
    /// The lines at fault. The last is the chief one.
    pub(crate) blamed: Vec<Remark>,
    pub(crate) notes: Vec<String>,
    pub(crate) arrangement: Arrangement,
    pub(crate) columns: Vec<Column>,
    /// In the order in which one steps through them.
    pub(crate) nodes: Vec<Node>,
    pub(crate) arrows: Vec<Arrow>,
    /// The first of the nodes that repeat for ever.
    pub(crate) repeats_from: Option<usize>,
    pub(crate) listings: Vec<Listing>,
    pub(crate) litmus: Litmus,
}

/// What decides the height at which a node stands.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Arrangement {
    /// Each node has a row of its own, and time runs down.
    #[default]
    Trace,
    /// Each column starts at the top: the threads have no common time.
    Threads,
    /// Each node names one of these rows.
    Grid(Vec<String>),
}

/// A thread, a core or a micro-op.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Column {
    pub name: String,
    /// The function that it runs, or the like.
    pub about: String,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Node {
    /// An initial write has none.
    pub column: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub row: usize,
    /// The number or letter by which the text report knows it.
    pub label: String,
    pub text: String,
    /// What its box says, if the arrows tell the rest of the text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub brief: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    #[serde(skip_serializing_if = "is_default")]
    pub mark: Mark,
    /// What it stands for, such as the events inside a call of a library.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub folded: Vec<Remark>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Mark {
    #[default]
    None,
    /// A note speaks of it.
    Cause,
    /// It is the error, or lies on the cycle.
    Error,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Arrow {
    pub from: usize,
    pub to: usize,
    pub kind: Link,
    #[serde(default)]
    pub label: String,
    /// It joins the offending pair, or lies on the cycle.
    #[serde(default, skip_serializing_if = "is_default")]
    pub marked: bool,
    /// In the place of its kind's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub colour: Option<String>,
}

/// The kinds of arrows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Link {
    Rf,
    Co,
    Fr,
    Po,
    /// A spawn or a join.
    Thread,
    /// From a buffered store to its arrival in memory.
    Flush,
    /// Between two events that nothing orders. It has no direction.
    Conflict,
    #[serde(other)]
    Other,
}

/// A line of a file; 0 is the whole file.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) struct Place {
    pub file: String,
    pub line: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Remark {
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
}

/// Lines that go with a picture. A place can name one by its title, as if that were a file.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Listing {
    pub title: String,
    pub text: String,
}

/// The witness as a litmus test.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Litmus {
    Test(String),
    /// Why there is none.
    Refused(String),
}

/// The arrows from one node to another, which are drawn as one line in the style of the first.
struct Edge<'p>(Vec<&'p Arrow>);

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Picture {
    /// The same picture, as that of one test among others.
    #[must_use]
    pub fn named(self, name: &str) -> Picture {
        Picture { name: name.to_owned(), ..self }
    }

    pub(crate) fn title(&self) -> String {
        if self.name.is_empty() {
            self.message.clone()
        } else {
            format!("{}: {}", self.name, self.message)
        }
    }

    /// The title after the kind of error.
    fn caption(&self) -> String {
        self.kind
            .as_ref()
            .map_or_else(|| self.title(), |kind| format!("violation ({kind}): {}", self.title()))
    }

    /// Adds a listing, unless it is empty.
    pub(crate) fn list(&mut self, title: &str, text: &str) {
        if !text.trim().is_empty() {
            self.listings.push(Listing { title: title.to_owned(), text: text.to_owned() });
        }
    }

    pub(crate) fn places(&self) -> impl Iterator<Item = &Place> {
        let remarks = self.nodes.iter().flat_map(|it| &it.folded).chain(&self.blamed);
        self.nodes.iter().flat_map(|it| &it.place).chain(remarks.flat_map(|it| &it.place))
    }

    /// Whether each index names something, as it need not in a file.
    pub(crate) fn is_sound(&self) -> bool {
        let is_placed = |node: &Node| match (&self.arrangement, node.column) {
            (_, Some(column)) if column >= self.columns.len() => false,
            (Arrangement::Threads, _) => true,
            (Arrangement::Trace, column) => column.is_some(),
            (Arrangement::Grid(rows), column) => column.is_some() && node.row < rows.len(),
        };
        self.nodes.iter().all(is_placed)
            && self.arrows.iter().all(|it| it.from.max(it.to) < self.nodes.len())
    }

    /// The marked ones come last, to lie on top.
    fn edges(&self) -> Vec<Edge<'_>> {
        let mut pairs = BTreeMap::<_, Vec<&Arrow>>::new();
        for arrow in self.arrows.iter().filter(|it| it.from != it.to) {
            let arrows = pairs.entry((arrow.from, arrow.to)).or_default();
            if arrows.iter().all(|it| it.label != arrow.label) {
                arrows.insert(if arrow.marked { 0 } else { arrows.len() }, arrow);
            }
        }
        let mut edges = Vec::from_iter(pairs.into_values().map(Edge));
        edges.sort_by_key(|it| it.first().marked);
        edges
    }
}

impl Edge<'_> {
    fn first(&self) -> &Arrow {
        self.0[0]
    }

    fn labelled(&self) -> impl Iterator<Item = &Arrow> {
        self.0.iter().copied().filter(|it| !it.label.is_empty())
    }

    fn label(&self) -> String {
        Vec::from_iter(self.labelled().map(|it| it.label.as_str())).join(", ")
    }
}

impl Arrow {
    /// The kind follows from the label.
    pub fn new(from: usize, to: usize, label: &str) -> Arrow {
        let kind = match label {
            "rf" | "rfe" | "rfi" => Link::Rf,
            "co" | "coe" | "coi" | "ws" => Link::Co,
            "fr" | "fre" | "fri" => Link::Fr,
            "po" | "" => Link::Po,
            "spawn" | "join" => Link::Thread,
            "flush" | "commit" => Link::Flush,
            _ => Link::Other,
        };
        Arrow { from, to, kind, label: label.to_owned(), marked: false, colour: None }
    }

    pub fn marked(self) -> Arrow {
        Arrow { marked: true, ..self }
    }

    /// On a light ground.
    fn colour(&self) -> &str {
        let usual = if self.marked { Link::Conflict } else { self.kind }.style().1;
        self.colour.as_deref().unwrap_or(usual)
    }
}

impl Link {
    /// Its class in the page, its colour, its dashes and its meaning.
    fn style(self) -> (&'static str, &'static str, &'static str, &'static str) {
        match self {
            Link::Rf => ("rf", "#1a7f37", "none", "reads from"),
            Link::Co => ("co", "#1565c0", "7 3", "coherence"),
            Link::Fr => ("fr", "#b45f06", "7 3 2 3", "from-read"),
            Link::Po => ("po", "#57606a", "none", "in order"),
            Link::Thread => ("thread", "#6e7781", "2 3", "spawn, join"),
            Link::Flush => ("flush", "#00838f", "2 3", "reaches memory"),
            Link::Conflict => ("conflict", "#d1244f", "none", "the error"),
            Link::Other => ("other", "#6639ba", "none", "as labelled"),
        }
    }
}

impl Column {
    pub fn new(name: impl ToString) -> Column {
        Column { name: name.to_string(), about: String::new() }
    }
}

impl Place {
    pub fn new(file: &str, line: u32) -> Place {
        Place { file: file.to_owned(), line, function: None }
    }
}

impl From<&Location> for Place {
    fn from(Location { file, line, function }: &Location) -> Place {
        Place { file: file.clone(), line: *line, function: function.clone() }
    }
}

impl Remark {
    pub fn at(place: impl Into<Place>, text: impl ToString) -> Remark {
        Remark { text: text.to_string(), place: Some(place.into()) }
    }
}

impl Default for Litmus {
    fn default() -> Litmus {
        Litmus::Refused("it is of a test already".to_owned())
    }
}
