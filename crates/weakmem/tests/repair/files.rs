//! The diff and `--write` keep every byte, and touch nothing else.

use crate::support::Run;
use crate::{Bench, example};
use std::os::unix::fs::PermissionsExt;
use weakmem::command::files::save_sources;

const WEAK: &str = "true, memory_order_relaxed";
const STRONG: &str = "true, memory_order_release";

#[test]
fn line_ends_marks_tabs_and_accents_survive_the_diff_and_the_write() {
    let store = "atomic_store_explicit(&left_flag, 1, memory_order_release);";
    let fence = "\tatomic_thread_fence(memory_order_seq_cst);\n";
    let source = example("store_buffering.c")
        .replace("    ", "\t")
        .replace(store, &format!("/* é~ */ {store} // è"));
    let source = source.replace("\t/* é~ */ ", "\t/* é~ */\n\t");
    let mended = source
        .replace("\tbetween_store_and_load();", &format!("{fence}\tbetween_store_and_load();"));
    // `~` stands for a byte that is no UTF-8.
    let [source, mended] = [source, mended].map(|text| {
        let text = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
        Vec::from_iter(text.bytes().map(|it| if it == b'~' { 0xe9 } else { it }))
    });
    let name = "my \"folder\"/façade one.c";
    let bench = Bench::with(name, &source);
    let output = bench.command("repair", "").arg(bench.folder().join(name)).output().unwrap();
    assert_eq!(bench.bytes(name), source);
    bench.apply(&output);
    assert_eq!(bench.bytes(name), mended);

    bench.write("a b.c", &source);
    bench.apply(&bench.command("repair", "").arg("./a b.c").output().unwrap());
    bench.write("plain.c", &source);
    assert_eq!(bench.repair("--json --write plain.c").status, Some(0));
    assert_eq!([bench.bytes("a b.c"), bench.bytes("plain.c")], [mended.clone(), mended]);
}

#[test]
fn a_last_line_with_no_end_is_changed_and_keeps_none() {
    let source = example("message_passing.c").replace(WEAK, "true, publishing()");
    let source =
        source.replace("static struct", "static memory_order publishing(void);\nstatic struct");
    let last = |order| {
        format!("{source}static memory_order publishing(void) {{ return memory_order_{order}; }}")
    };
    let bench = Bench::with("a.c", last("relaxed"));
    bench.mend("a.c");
    assert_eq!(bench.read("a.c"), last("release"));
}

#[test]
fn an_out_file_gets_the_repair_and_replaces_no_other() {
    let source = example("message_passing.c");
    let bench = Bench::with("a.c", &source);
    assert_eq!(bench.repair("a.c --write b.c").status, Some(0));
    assert_eq!(
        [bench.read("a.c"), bench.read("b.c")],
        [source.clone(), source.replace(WEAK, STRONG)]
    );
    bench.write("b.c", "int other;");
    let run = bench.repair("--write b.c a.c");
    assert!(run.status == Some(2) && run.stderr.contains("OUT must be a new one"), "{run:?}");
    assert_eq!(bench.read("b.c"), "int other;");
}

#[test]
fn a_mode_is_kept_and_a_read_only_file_is_refused() {
    let bench = Bench::with("a.c", example("message_passing.c"));
    let path = bench.folder().join("a.c");
    for (mode, status, order) in [(0o444, 2, WEAK), (0o666, 0, STRONG)] {
        std::fs::set_permissions(&path, PermissionsExt::from_mode(mode)).unwrap();
        assert_eq!(bench.repair("a.c --write").status, Some(status));
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, mode);
        assert!(bench.read("a.c").contains(order));
    }
}

#[test]
fn no_file_is_changed_if_a_later_one_cannot_be_written() {
    let bench = Bench::with("a.c", "old");
    let [first, second] = ["a.c", "absent/b.h"].map(|it| bench.folder().join(it));
    let error = save_sources(&[(&first, b"new"), (&second, b"new")]).unwrap_err();
    assert!(error.message.contains("nothing was written"), "{error:?}");
    assert_eq!(bench.read("a.c"), "old");
    assert_eq!(std::fs::read_dir(bench.folder()).unwrap().count(), 1);
}

#[test]
fn a_repair_in_rmm_replaces_only_rmm() {
    let bench = Bench::example("flags.rmm");
    bench.write("precious.c", "int precious;");
    std::os::unix::fs::symlink("precious.c", bench.folder().join("link.rmm")).unwrap();
    for words in ["flags.rmm --write precious.c", "--write link.rmm flags.rmm"] {
        let run = bench.repair(words);
        assert!(run.status == Some(2) && run.stderr.contains("not an .rmm file"), "{run:?}");
    }
    assert_eq!(bench.read("precious.c"), "int precious;");
    bench.write("out.rmm", "/* an earlier result */");
    assert_eq!(bench.repair("flags.rmm --write out.rmm").status, Some(0));
    assert!(bench.read("out.rmm").contains("locked write"));
}

#[test]
fn a_file_that_changes_meanwhile_is_not_written() {
    let bench = Bench::with("a.c", example("message_passing.c"));
    let compiler = crate::support::compilers().remove(0);
    bench.write("cc", format!("#!/bin/sh\necho '// typed' >> a.c\nexec {compiler} \"$@\"\n"));
    std::fs::set_permissions(bench.folder().join("cc"), PermissionsExt::from_mode(0o755)).unwrap();
    let run = Run::of(&mut bench.command("repair", "a.c --write --clang ./cc"));
    assert!(run.status == Some(2) && run.stderr.contains("has changed"), "{run:?}");
    assert!(bench.read("a.c").contains(WEAK));
}
