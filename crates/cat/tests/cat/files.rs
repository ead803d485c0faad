//! Which files a model is made of.

use crate::{load, print, variants};
use std::path::Path;
use tempfile::TempDir;
use weakmem_cat::{Library, Origin};

/// Files in a temporary folder, whose subfolders `first` and `second` are searched.
struct Disk(TempDir);

impl Disk {
    fn with(files: &[(&str, &str)]) -> Self {
        let disk = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| disk.write(name, text.as_bytes()));
        disk
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    fn library(&self) -> Library {
        Library { folders: ["first", "second"].map(|name| self.0.path().join(name)).into() }
    }

    /// The statements of `main.cat`, or the first line of the error.
    fn load(&self) -> String {
        let root = format!("{}/", self.0.path().display());
        let main = Origin::File(format!("{root}main.cat"));
        match self.library().load(&[], &main, &[], &variants(&[])) {
            Ok(syntax) => print::model(&syntax),
            Err(error) => error.to_string().replace(&root, "").lines().next().unwrap().to_owned(),
        }
    }
}

#[test]
fn folders_come_in_order_and_before_the_including_file() {
    let disk = Disk::with(&[
        ("main.cat", r#"include "a.cat" include "b.cat" include "cos.cat" include "./a.cat""#),
        ("first/a.cat", "debug first"),
        ("second/a.cat", "debug second"),
        ("second/b.cat", "debug second"),
        ("a.cat", "debug beside"),
        ("b.cat", "debug beside"),
        ("cos.cat", "Title debug beside"),
    ]);
    assert_eq!(disk.load(), "(debug first) (debug second) (debug beside) (debug beside)");
}

#[test]
fn a_users_file_replaces_a_part_of_the_library_but_not_for_built_in_text() {
    let disk = Disk::with(&[
        ("main.cat", r#"include "cos.cat""#),
        ("first/cos-no-opt.cat", "debug mine"),
        ("first/stdlib.cat", ""),
    ]);
    assert_eq!(disk.load(), "(debug mine)");
    let main = Origin::Text { name: "<library>/m.cat", text: r#"include "cos.cat""# };
    let syntax = disk.library().load(&[], &main, &[], &variants(&[])).unwrap();
    assert!(syntax.files.iter().all(|file| file.path.starts_with("<library>/")));
}

#[test]
fn parts_run_in_order_under_the_title_of_the_main_one() {
    let part = |text| Origin::Text { name: "part", text };
    let (before, main, after) = (part("A debug a"), part("B debug b"), part("C catdep debug c"));
    let syntax = Library::default().load(&[before], &main, &[after], &variants(&[])).unwrap();
    assert_eq!(print::model(&syntax), "(debug a) (debug b) (debug c)");
    assert_eq!((syntax.title.as_deref(), syntax.catdep), (Some("B"), false));
}

#[test]
fn a_file_is_looked_for_only_in_a_branch_that_is_taken() {
    let text = "if \"v\"\nif \"w\" else include \"absent.cat\" end end";
    assert!(load(text, &[]).is_ok());
    assert!(load(text, &["v"]).unwrap_err().starts_with("m.cat:2: cannot find absent.cat"));
}

#[test]
fn an_include_cycle_is_spelled_out() {
    let disk =
        Disk::with(&[("main.cat", r#"include "a.cat""#), ("a.cat", "\ninclude \"main.cat\"")]);
    assert_eq!(disk.load(), "a.cat:2: main.cat includes itself: main.cat -> a.cat -> main.cat");
}

#[test]
fn a_cycle_under_ever_longer_names_ends() {
    let disk = Disk::with(&[("main.cat", r#"include "d/../main.cat""#), ("d/x", "")]);
    assert!(disk.load().ends_with(":1: includes are nested more than 50 deep"));
}

#[test]
fn includes_that_double_at_each_step_are_refused() {
    let disk = Disk::with(&[("main.cat", r#"include "0.cat""#), ("40.cat", "")]);
    for level in 0..40 {
        let text = format!("include \"{}.cat\" ", level + 1).repeat(2);
        disk.write(&format!("{level}.cat"), text.as_bytes());
    }
    assert!(disk.load().contains("more than 2000 files are read"));
}

#[test]
fn a_huge_file_is_refused() {
    let disk = Disk::with(&[("main.cat", &" ".repeat(17 << 20))]);
    assert_eq!(disk.load(), "main.cat: it is larger than 16 MiB, the limit for a cat model");
}

#[test]
fn a_file_is_read_as_an_editor_saved_it() {
    let disk = Disk::with(&[("é è/a.cat", "debug b")]);
    disk.write(
        "main.cat",
        b"\xef\xbb\xbfdebug a (* caf\xe9 *)\r\ninclude \"\xc3\xa9 \xc3\xa8/a.cat\" // end",
    );
    assert_eq!(disk.load(), "(debug a) (debug b)");
}

#[test]
fn every_file_of_the_library_can_be_included() {
    let files = Path::new(env!("CARGO_MANIFEST_DIR")).join("library").read_dir().unwrap();
    for file in files {
        let text = format!("include {:?}", file.unwrap().file_name());
        assert_eq!(load(&text, &[]).err(), None);
    }
}
