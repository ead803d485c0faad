//! Tests that are near a limit, or far past it.

use super::Folder;

/// Each `if` doubles the paths of P0. With one write to `x`, only `ifs + 1` of them can be taken.
fn branching(ifs: usize) -> Folder {
    let line = |n| format!("int r{n} = READ_ONCE(*x); if (r{n}) WRITE_ONCE(*y, {n});\n");
    let code = String::from_iter((0..ifs).map(line));
    let text = format!(
        "C ifs\n{{}}\nP0(int *x, int *y) {{\n{code}}}\nP1(int *x) {{ WRITE_ONCE(*x, 1); }}\nexists (y=0)"
    );
    Folder::new().with("ifs.litmus", &text)
}

#[test]
fn too_many_paths_are_refused_in_little_memory() {
    let run = branching(30).litmus("--memory 200M ifs.litmus");
    assert!(run.status == Some(2) && run.stderr.contains("more than 100000 paths"), "{run:?}");
}

#[test]
fn paths_that_are_counted_ahead_still_run() {
    assert_eq!(branching(12).observation("-model sc ifs.litmus"), "ifs Sometimes 1 12");
}

#[test]
fn a_timeout_ends_a_model_that_computes_for_ages() {
    let model = "let rec f S = match S with || {} -> 0 || x ++ r -> f r | f r end  empty f po";
    let folder = Folder::new().with_vast_test().with("m.cat", model);
    let run = folder.litmus("-timeout 0.2 -model m.cat vast.litmus store_buffering.litmus");
    assert!(run.stdout.contains("Observation") && !run.stderr.contains("error"), "{run:?}");
    assert!(run.stderr.contains("vast.litmus: no result"), "{run:?}");
}

#[test]
fn a_recursion_over_ever_larger_tuples_is_stopped() {
    let model = "let rec f(a, b) = if a = b then f((a, a), (b, b)) else 0  empty f(po, po)";
    let run = Folder::new().with("m.cat", model).litmus("-model m.cat store_buffering.litmus");
    assert!(run.status == Some(2) && run.stderr.contains("does not end"), "{run:?}");
}
