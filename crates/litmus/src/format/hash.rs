//! The `Hash=` of a test, by which tools match logs: the MD5 of the digests of a few info lines,
//! the initial state, the code and the shown places, each in herd7's normal form.

use super::{Frame, Info, Initial, Type};

/// The info lines that change what a test means.
const HASHED_KEYS: [&str; 3] = ["MemoryType", "MT", "CacheType"];

impl Frame {
    /// The test's own `Hash=` line, or else its hash. `code` has the lines of each thread.
    pub fn hash(&self, code: &[Vec<String>]) -> String {
        if let Some(given) = Info::find(&self.info, "Hash") {
            return given.value.clone();
        }
        let info = Some(self.info_text()).filter(|text| !text.is_empty());
        let mut whole = md5::Context::new();
        for text in info.into_iter().chain([self.init_text(), columns(code), self.shown_text()]) {
            whole.consume(md5::compute(text).0);
        }
        format!("{:x}", whole.finalize())
    }

    fn info_text(&self) -> String {
        let hashed =
            |info: &&Info| HASHED_KEYS.iter().any(|key| info.key.eq_ignore_ascii_case(key));
        let mut lines: Vec<_> = self.info.iter().filter(hashed).collect();
        lines.sort_by_key(|info| std::cmp::Reverse(&info.key));
        lines.iter().map(|info| info.key.to_lowercase() + "=" + &info.value).collect()
    }

    fn init_text(&self) -> String {
        let mut items: Vec<_> = self.init.iter().collect();
        items.sort_by_key(|item| &item.location);
        let text = |Initial { location, kind, value, .. }: &Initial| match kind {
            Type::Default => format!("{location}={value}"),
            Type::Named(name) => format!("{name} {location}={value}"),
            Type::Atomic(name) => format!("_Atomic {name} {location}={value}"),
            Type::Pointer(None) => format!("*{location}={value}"),
            Type::Pointer(Some(name)) => format!("{name} *{location}={value}"),
            Type::Array(name, length) => format!("{name} {location}[{length}]"),
        };
        items.into_iter().map(text).collect::<Vec<_>>().join("; ")
    }

    fn shown_text(&self) -> String {
        let mut places = self.question.shown();
        places.sort_by_key(|place| (place.index.is_some(), &place.location, place.index));
        places.dedup_by_key(|place| (&place.location, place.index));
        places.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
    }
}

/// The threads side by side, each padded to its widest line.
fn columns(code: &[Vec<String>]) -> String {
    let widest = |lines: &Vec<String>| lines.iter().map(String::len).max().unwrap_or(0);
    let widths: Vec<_> = code.iter().map(widest).collect();
    let mut text = String::new();
    for row in 0..code.iter().map(Vec::len).max().unwrap_or(0) {
        for (thread, (lines, width)) in code.iter().zip(&widths).enumerate() {
            let cell = lines.get(row).map_or("", String::as_str);
            text.extend([if thread == 0 { " " } else { "| " }, cell]);
            text.extend(std::iter::repeat_n(' ', width - cell.len() + 1));
        }
        text.push_str(";\n");
    }
    text
}
