//! What Rumur's verifier prints, in XML.

use roxmltree::{Document, Node};

/// A rule that fires, as Rumur names it.
#[derive(Debug)]
pub struct Transition {
    pub rule: String,
    /// Names and values.
    pub parameters: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Error {
    pub message: String,
    /// From a start state.
    pub run: Vec<Transition>,
}

/// The output of a search that came to its end, or to an error.
#[derive(Debug)]
pub struct Output {
    pub states: u64,
    pub errors: Vec<Error>,
    /// The messages of the covers that no run reaches.
    pub missed: Vec<String>,
}

fn tagged<'a, 'b>(parent: Node<'a, 'b>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'b>> {
    parent.children().filter(move |child| child.has_tag_name(tag))
}

fn text(node: Node) -> String {
    node.text().unwrap_or_default().to_owned()
}

/// `None` unless it is whole, and accounts for the errors that it counts.
pub fn parse(xml: &str) -> Option<Output> {
    let document = Document::parse(xml).ok()?;
    let root = document.root_element();
    let summary = tagged(root, "summary").next()?;
    let transition = |node: Node| Transition {
        rule: text(node),
        parameters: tagged(node, "parameter")
            .map(|it| (it.attribute("name").unwrap_or_default().to_owned(), text(it)))
            .collect(),
    };
    let errors = Vec::from_iter(tagged(root, "error").map(|error| Error {
        message: tagged(error, "message").map(text).collect(),
        run: tagged(error, "transition").map(transition).collect(),
    }));
    let missed = tagged(root, "cover_result").filter(|it| it.attribute("count") == Some("0"));
    let missed = Vec::from_iter(missed.filter_map(|it| it.attribute("message")).map(str::to_owned));
    let is_clean = summary.attribute("errors")? == "0";
    let states = summary.attribute("states")?.parse().ok()?;
    (is_clean == (errors.is_empty() && missed.is_empty())).then_some(Output {
        states,
        errors,
        missed,
    })
}

/// The number of states in a line that tells of progress.
pub fn progress(line: &str) -> Option<u64> {
    line.strip_prefix("<progress states=\"")?.split('"').next()?.parse().ok()
}
