//! How a file that `--report` has written is told from one of the user's.

use super::Format;
use crate::picture::page;
use crate::words::harmless;
use serde_json::Value;
use sha2::{Digest, Sha256};

/// The last line of an image.
pub const SVG: &str = "<!-- A report of weakmem. -->\n";
/// The last line of a file for Graphviz.
pub const DOT: &str = "// A report of weakmem.\n";

/// An exported test is there to be edited, so its last line has a hash of all before it.
fn litmus_mark(body: &str) -> String {
    let hash = format!("{:x}", Sha256::digest(body));
    format!("(* Exported by weakmem, with the hash {}. *)\n", &hash[..16])
}

/// The test, a comment for each warning, and the mark.
pub fn litmus(test: &str, warnings: &[String]) -> String {
    let mut body = format!("{}\n", test.trim_end());
    for warning in warnings {
        let words = harmless(warning).replace("(*", "( *").replace("*)", "* )").replace('"', "'");
        body += &format!("(* {words} *)\n");
    }
    let mark = litmus_mark(&body);
    body + &mark
}

impl Format {
    /// Whether this is the text of a report in this format, or the output of `--json` for JSON.
    pub fn recognises(self, text: &str) -> bool {
        let text = source::without_mark(text);
        let json = || serde_json::from_str::<Value>(text).unwrap_or_default();
        match self {
            Format::Html => page::data(text).is_some_and(|it| Format::Json.recognises(it)),
            Format::Svg => text.trim_end().ends_with(SVG.trim_end()),
            Format::Dot => text.trim_end().ends_with(DOT.trim_end()),
            Format::Sarif => json()["runs"].as_array().is_some_and(
                |runs| matches!(&runs[..], [run] if run["tool"]["driver"]["name"] == "weakmem"),
            ),
            Format::Json => {
                let json = json();
                json.get("verdict").is_some_and(|it| it.is_null() || it.is_string())
                    && (json["bounds"].is_array() || json["saved"]["format"].is_u64())
            }
            Format::Litmus => text.trim_end().rfind('\n').is_some_and(|end| {
                let (body, last) = text.split_at(end + 1);
                last == litmus_mark(body)
            }),
        }
    }
}
