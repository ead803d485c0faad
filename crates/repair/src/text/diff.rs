//! A unified diff that keeps every byte, with paths from the current folder.

use super::patch::Revision;
use similar::{Algorithm, DiffTag};
use std::path::{Component, Path, PathBuf};

/// How many lines it shows on each side of a change.
const CONTEXT: usize = 3;

impl Revision {
    pub(super) fn diff(&self) -> Vec<u8> {
        let [old, new] =
            [&self.old, &self.new].map(|it| Vec::from_iter(it.split_inclusive(|&it| it == b'\n')));
        let mut diff =
            [header("--- ", "a/", &self.path), header("+++ ", "b/", &self.path)].concat();
        let steps = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
        for hunk in similar::group_diff_ops(steps, CONTEXT) {
            diff.extend(format!("{}\n", similar::udiff::UnifiedHunkHeader::new(&hunk)).as_bytes());
            for (tag, before, after) in hunk.iter().map(similar::DiffOp::as_tag_tuple) {
                let sides = match tag {
                    DiffTag::Equal => [(b' ', &old[before]), (b' ', &[][..])],
                    _ => [(b'-', &old[before]), (b'+', &new[after])],
                };
                for (mark, line) in
                    sides.iter().flat_map(|(mark, lines)| lines.iter().map(move |it| (*mark, *it)))
                {
                    diff.extend([&[mark], line].concat());
                    if !line.ends_with(b"\n") {
                        diff.extend(b"\n\\ No newline at end of file\n");
                    }
                }
            }
        }
        diff
    }
}

/// The line that names a file, quoted as git does.
fn header(lead: &str, side: &str, path: &Path) -> Vec<u8> {
    let name = [side.as_bytes(), path.as_os_str().as_encoded_bytes()].concat();
    let is_odd = |byte: &u8| byte.is_ascii_control() || b"\"\\".contains(byte);
    if !name.iter().any(is_odd) {
        let end = if name.contains(&b' ') { "\t\n" } else { "\n" };
        return [lead.as_bytes(), &name, end.as_bytes()].concat();
    }
    let escaped = name
        .iter()
        .flat_map(|it| if is_odd(it) { format!("\\{it:03o}").into_bytes() } else { vec![*it] });
    [lead.as_bytes(), b"\"", &Vec::from_iter(escaped), b"\"\n"].concat()
}

/// The way from the current folder to a canonical path.
pub fn relative(path: &Path) -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    let shared = here.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let up = here.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect()
}
