//! The page: one file that loads nothing, with the saved run inside it for the script and for
//! `--replay`. Its policy lets only its own script and style run, by their hashes.

use super::svg::{Drawing, escaped};
use super::{HISTORY, Link, Picture};
use crate::saved::Run;
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::fmt::{self, Write};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

/// The saved run stands between these.
const DATA: [&str; 2] = ["<script type=\"application/json\" id=\"saved\">", "</script>"];

const KEYS: &str = "<kbd>↑</kbd><kbd>↓</kbd> step <kbd>J</kbd><kbd>K</kbd> in the column \
    <kbd>n</kbd><kbd>p</kbd> marked <kbd>r</kbd> to the write <kbd>f</kbd> unfold";

pub fn page(run: &Run) -> String {
    let mut text = String::new();
    write_page(&mut text, run).expect("a string takes any text");
    text
}

/// The saved run in a page that is whole.
pub fn data(page: &str) -> Option<&str> {
    let (_, rest) = page.trim_end().strip_suffix("</html>")?.split_once(DATA[0])?;
    Some(rest.split_once(DATA[1])?.0)
}

fn write_page(out: &mut String, run: &Run) -> fmt::Result {
    let [style, script] = [STYLE, SCRIPT].map(|it| BASE64_STANDARD.encode(Sha256::digest(it)));
    let (pictures, omission) = run.drawn();
    let headline = pictures.first().map_or_else(|| run.headline(), Picture::title);
    writeln!(
        out,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; base-uri 'none'; \
         form-action 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>weakmem: {}</title>\n<style>{STYLE}</style>\n</head>\n<body>",
        escaped(headline.lines().next().unwrap_or_default()),
    )?;
    for warning in run.caveats().into_iter().chain(omission) {
        writeln!(out, "<p class=\"banner\" role=\"alert\">{}</p>", escaped(&warning))?;
    }
    if pictures.len() > 1 {
        writeln!(out, "<nav><select id=\"witness\" aria-label=\"Witness\">")?;
        for (number, it) in (1..).zip(pictures) {
            let name = if it.name.is_empty() { &it.message } else { &it.name };
            writeln!(out, "<option>{number} of {}: {}</option>", pictures.len(), escaped(name))?;
        }
        writeln!(
            out,
            "</select><span class=\"keys\"><kbd>[</kbd><kbd>]</kbd> other witnesses</span></nav>"
        )?;
    }
    for (at, picture) in pictures.iter().enumerate() {
        writeln!(out, "<section class=\"witness\"{}>", if at > 0 { " hidden" } else { "" })?;
        write_witness(out, picture, (at == 0).then_some(&run.text))?;
        writeln!(out, "</section>")?;
    }
    if pictures.is_empty() {
        let (class, verdict) = (run.verdict.name(), lines(&run.text));
        writeln!(
            out,
            "<header><h1><span class=\"badge {class}\">{class}</span> This run has no witness to show</h1></header>"
        )?;
        writeln!(out, "<pre id=\"verdict\">{verdict}</pre>")?;
    }
    // In JSON a `<` stands only in strings, and without one nothing can end the element.
    let data = run.object().to_string().replace('<', "\\u003c");
    writeln!(out, "{}{data}{}\n<script>{SCRIPT}</script>\n</body>\n</html>", DATA[0], DATA[1])
}

fn write_witness(out: &mut String, picture: &Picture, report: Option<&String>) -> fmt::Result {
    write!(out, "<header><h1>")?;
    if let Some(kind) = &picture.kind {
        write!(out, "<span class=\"badge violation\">{}</span> ", escaped(kind))?;
    }
    writeln!(out, "{}</h1>", lines(&picture.title()))?;
    picture.notes.iter().try_for_each(|it| writeln!(out, "<p class=\"note\">{}</p>", lines(it)))?;
    writeln!(out, "</header>\n<main>")?;
    if !picture.nodes.is_empty() {
        writeln!(out, "<div class=\"graph\">")?;
        Drawing::of(picture).write_inline(out)?;
        writeln!(out, "</div>")?;
    }
    writeln!(out, "<aside>\n<div class=\"step\" aria-live=\"polite\"></div>")?;
    writeln!(
        out,
        "<div class=\"file\"></div>\n<div class=\"source\"></div>\n<div class=\"listings\">"
    )?;
    let is_source = |title: &str| picture.places().any(|it| it.file == title);
    let listings =
        picture.listings.iter().filter(|it| !is_source(&it.title)).map(|it| (&*it.title, &it.text));
    for (title, text) in listings.chain(report.map(|it| ("The report as text", it))) {
        let open = if picture.nodes.is_empty() || title == HISTORY { " open" } else { "" };
        writeln!(
            out,
            "<details{open}><summary>{}</summary><pre>{}</pre></details>",
            escaped(title),
            lines(text)
        )?;
    }
    writeln!(out, "</div>\n</aside>\n</main>\n<footer><span class=\"legend\">")?;
    let kinds = picture.arrows.iter().map(|it| if it.marked { Link::Conflict } else { it.kind });
    for (class, _, dashes, meaning) in BTreeSet::from_iter(kinds).into_iter().map(Link::style) {
        let meaning =
            if class == "conflict" && picture.kind.is_none() { "the cycle" } else { meaning };
        writeln!(
            out,
            "<span><svg class=\"{class}\" width=\"26\" height=\"8\"><path d=\"M0,4 H26\" \
             stroke-dasharray=\"{dashes}\"/></svg> {meaning}</span>"
        )?;
    }
    writeln!(out, "</span><span class=\"keys\">{KEYS}</span></footer>")
}

fn lines(text: &str) -> String {
    Vec::from_iter(text.lines().map(escaped)).join("\n")
}
