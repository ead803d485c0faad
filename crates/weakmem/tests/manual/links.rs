//! Relative links, and their anchors.

use crate::assert_none;
use crate::pages::{self, Page};
use crate::support::root;
use std::path::Path;

/// The targets of a page's links, with their lines. Code is left out.
fn links(page: &Page) -> Vec<(usize, String)> {
    let mut links = Vec::new();
    for (line, text) in &page.prose {
        let text = String::from_iter(text.split('`').step_by(2));
        let targets = text.split("](").skip(1).filter_map(|it| Some(it.split_once(')')?.0));
        links.extend(targets.filter(|it| !it.contains("://")).map(|it| (*line, it.to_owned())));
    }
    links
}

/// As GitHub makes them of the headings.
fn anchors(page: &Page) -> Vec<String> {
    let headings = page.prose.iter().filter_map(|(_, text)| text.strip_prefix('#'));
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
    };
    headings.map(anchor).collect()
}

fn resolves(page: &Page, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let path = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
    root().join(&path).exists()
        && (anchor.is_empty() || anchors(&Page::read(&path)).iter().any(|it| it == anchor))
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    let mut complaints = Vec::new();
    for page in pages::all() {
        for (line, link) in links(&page).iter().filter(|it| !resolves(&page, &it.1)) {
            complaints.push(format!("{}: there is no {link}", page.place(*line)));
        }
    }
    assert_none(complaints);
}

#[test]
fn the_index_has_each_page() {
    let listed = links(&Page::read("docs/README.md".as_ref()));
    let pages = pages::all();
    let names = pages.iter().filter_map(|page| page.path.strip_prefix("docs").ok());
    let is_missing = |name: &&Path| !listed.iter().any(|(_, link)| Path::new(link) == *name);
    let missing = names.filter(|name| !name.ends_with("README.md")).filter(is_missing);
    assert_none(missing.map(|name| format!("docs/README.md lacks {}", name.display())));
}
