use crate::support::final_state;
use crate::tagged::{Setup, allowing, events, members, pairs, words};
use graph::{Declarations, Instructions};
use weakmem_litmus::Program;

/// A test of one thread, whose code starts in line 4.
fn single(code: &str) -> String {
    format!("LISA t\n{{}}\nP0;\n{};\nexists (0:r1=0)", code.replace(';', ";\n"))
}

fn bell() -> Declarations {
    let wider = [("warp", "block"), ("block", "device")].map(|(a, b)| (a.into(), b.into()));
    Declarations {
        enums: vec![("scopes".into(), words("warp block device"))],
        instructions: vec![
            allowing("R", "lax acquire"),
            Instructions { default: true, ..allowing("R", "lax") },
            allowing("F", "rcu-lock"),
        ],
        wider: wider.into(),
    }
}

#[test]
fn the_hash_is_that_of_herd7() {
    let code =
        "r r1 x;w[a,b-c] y + r1 -1;L: rmw[] r2 (ne r2 0) x;b[] r1 L;f[g];mov r3 (add x 0x10)";
    assert_eq!(
        Setup::default().build(&single(code)).unwrap().hash,
        "7c18c3cfdc296489391b025486081a37"
    );
}

#[test]
fn operations_and_branches_compute() {
    let code = "mov r1 (xor 6 3);mov r2 (eq r1 5);b[] r2 E;mov r1 0;E: mov r1 (and r1 12)";
    assert_eq!(final_state(&Setup::default().build(&single(code)).unwrap()), "0:r1=4;");
}

#[test]
fn an_update_depends_on_its_read_only_if_it_names_its_register() {
    for (code, data) in [("rmw[] r1 (add r1 1) x", "0>1"), ("rmw[] r1 1 x", "")] {
        let program = Setup::default().build(&single(code)).unwrap();
        let relation = |name| pairs(&program, &program.threads[0][0], name);
        assert_eq!(["rmw", "data", "po"].map(relation), ["0>1", data, ""], "{code}");
    }
}

#[test]
fn an_instruction_with_no_tag_has_the_default() {
    let setup = Setup { bell: Some(&bell()), ..Setup::default() };
    let program = setup.build(&single("r[] r1 x;r[acquire] r1 x;f[rcu-lock];w[] x 1")).unwrap();
    assert_eq!(events(&program.threads[0][0]), "R[lax] R[acquire] F[rcu-lock] W");
    assert_eq!(members(&program, &program.threads[0][0], "Lax"), [0]);
}

#[test]
fn tags_must_fit_the_bell_file_also_where_they_are_not_reached() {
    let setup = Setup { bell: Some(&bell()), ..Setup::default() };
    for (code, message) in [
        ("b[] E;r[tight] r1 x;E:", "5: unknown tag `tight`"),
        ("w[lax] x 1", "4: the bell file allows W[], not W[lax]"),
        ("r[lax,lax] r1 x", "4: the bell file allows R[lax|acquire], not R[lax,lax]"),
        ("f[rcu-lock] {A} {B}", "4: a fence between sets of labels is not supported"),
        ("ld r1 x", "4: unknown instruction `ld`"),
    ] {
        let error = setup.error(&single(code));
        assert!(error.starts_with(&format!("t.litmus:{message}")), "{error}");
    }
}

fn scoped(tree: &str) -> Result<Program, String> {
    let text = format!("LISA t\n{{}}\nP0|P1|P2;\nw[] x 1|w[] x 1|w[] x 1;\nscopes: {tree}");
    let setup = Setup { bell: Some(&bell()), ..Setup::default() };
    setup.build(&text).map_err(|error| error.to_string())
}

/// For each thread, the first one that shares a scope with it.
fn first_in(program: &Program, scope: &str) -> Vec<usize> {
    let key = |thread: usize| {
        let classes = &program.threads[thread][0].events[0].classes;
        classes.iter().find(|class| program.classes[class.0.0 as usize] == scope).unwrap().1
    };
    (0..3).map(|thread| (0..3).find(|&other| key(other) == key(thread)).unwrap()).collect()
}

#[test]
fn scopes_that_a_tree_leaves_out_are_filled_in() {
    for (tree, warp, block) in [
        ("(device (block (warp P0 P1) (warp P2)))", [0, 0, 2], [0, 0, 0]),
        ("(block 0 1) (block 2)", [0, 1, 2], [0, 0, 2]),
        ("(device (warp P0) (warp P1 P2))", [0, 1, 1], [0, 1, 1]),
    ] {
        let program = scoped(tree).unwrap();
        let found = ["warp", "block", "device"].map(|scope| first_in(&program, scope));
        assert_eq!(found, [warp, block, [0, 0, 0]], "{tree}");
    }
}

#[test]
fn a_tree_must_fit_the_bell_file() {
    for (tree, message) in [
        ("(grid P0)", "5: unknown scope `grid`"),
        ("(warp (block P0))", "5: the scope `block` is not narrower than `warp`"),
        ("(warp P7)", "5: the test has no thread P7"),
        (&"(warp ".repeat(100_000), "5: this is nested more than 64 deep"),
    ] {
        assert!(scoped(tree).unwrap_err().contains(message), "{tree:.40}");
    }
}
