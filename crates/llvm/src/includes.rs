//! The headers and modules of a program, as its compiler lists them.

use crate::{Request, cpp, driver, rust};
use std::path::{Path, PathBuf};

/// The files that the sources of a program bring in, other than the system's headers. A source that
/// the compiler rejects may add none: loading it tells why.
pub fn includes(request: &Request) -> Vec<PathBuf> {
    let rule = |file: &PathBuf| match file.extension()?.to_str()? {
        "rs" => rust::rule(file, &request.flags),
        ending if ending == "c" || cpp::is_source(file) => driver::rule(request, file),
        _ => None,
    };
    let is_systems =
        |file: &Path| ["/usr/include", "/usr/lib"].iter().any(|it| file.starts_with(it));
    let rules = request.files.iter().filter(|file| file.is_file()).filter_map(rule);
    rules
        .flat_map(|rule| prerequisites(&rule))
        .filter(|it| !is_systems(it) && it.is_file())
        .collect()
}

/// A rule that has none is how rustc names a file.
fn prerequisites(rules: &str) -> Vec<PathBuf> {
    let rules =
        rules.replace("\\\n", " ").replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
    let lists = rules
        .lines()
        .filter(|it| !it.starts_with('#'))
        .filter_map(|rule| rule.split_once(": ").map(|it| it.1).or(rule.strip_suffix(':')));
    lists
        .flat_map(|it| it.split(' '))
        .filter(|it| !it.is_empty())
        .map(|it| it.replace('\0', " ").into())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_may_span_lines_and_escape_its_names() {
        let files = prerequisites("a.o: a.c my\\ lock.h \\\n  n\\#$$.h\n\nb.h:\n");
        assert_eq!(files, ["a.c", "my lock.h", "n#$.h", "b.h"].map(PathBuf::from));
    }
}
