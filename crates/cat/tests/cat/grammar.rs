//! Which tree a text stands for.

use crate::{load, print};

fn statements(cases: &[(&str, &str)]) {
    for (text, tree) in cases {
        assert_eq!(print::model(&load(text, &["on", "kvm"]).unwrap()), *tree, "{text}");
    }
}

fn expressions(cases: &[(&str, &str)]) {
    for (text, tree) in cases {
        statements(&[(&format!("debug {text}"), &format!("(debug {tree})"))]);
    }
}

#[test]
fn operators_bind_as_in_herd7() {
    expressions(&[
        (
            r"a | b ++ c ; d \ e & f * g",
            "(| a (Insert b (; c (Difference d (Intersection e (Product f g))))))",
        ),
        (
            r"a * b & c \ d ; e ++ f | g",
            "(| (Insert (; (Difference (Intersection (Product a b) c) d) e) f) g)",
        ),
        (r"a \ b \ c", "(Difference (Difference a b) c)"),
        ("a ++ b ++ c", "(Insert a (Insert b c))"),
        ("a | b | c ; d ; e", "(| a b (; c d e))"),
        ("~a & b+?", "(Intersection (Complement a) (Optional (Plus b)))"),
        ("~a^-1", "(Complement (Inverse a))"),
        ("f a b+ ; g(c, d)", "(; (Plus ((f a) b)) (g (tuple c d)))"),
        ("begin a | b end ; [c]", "(; (| a b) (Identity c))"),
        ("{}, (), {0, _}, 'a", "(tuple (set) (tuple) (set 0 _) 'a)"),
    ]);
}

#[test]
fn a_star_is_a_product_only_before_an_operand() {
    expressions(&[("a* ; b", "(; (Star a) b)"), ("a* (b)", "(Product a b)"), ("(a*)", "(Star a)")]);
    statements(&[("debug a* ~empty b", "(debug (Star a)) (Axiom (~Empty b _))")]);
}

#[test]
fn the_notation_of_dartagnan_is_taken() {
    expressions(&[
        ("a * ~b ; c", "(; (Product a (Complement b)) c)"),
        ("a^+ | b^* | ~c+", "(| (Plus a) (Star b) (Complement (Plus c)))"),
        ("/* (* */ a (* store to (*(p)) *)", "a"),
    ]);
    statements(&[("show a as x, b, c | d as y", "(show-as a x) (show-as (| c d) y) (show b)")]);
}

#[test]
fn names_have_dots_dashes_and_primes() {
    expressions(&[("DMB.SY | po-loc | _x1 | r' | r-1", "(| DMB.SY po-loc _x1 r' r-1)")]);
}

#[test]
fn comments_nest_and_hold_any_text() {
    expressions(&[("a (* (* \" *) é *) | # b\n c // d", "(| a c)")]);
}

#[test]
fn a_carriage_return_ends_a_comment() {
    expressions(&[("a // b\r| c", "(| a c)")]);
}

#[test]
fn keyword_expressions_reach_as_far_as_they_can() {
    expressions(&[
        ("let a, b = c and f x = d in e | g", "(let ((a b) c) (f (fun x d)) (| e g))"),
        ("let rec f(x) = f x in f", "(rec (f (fun x (f x))) f)"),
        ("fun (a, _) -> fun b->a", "(fun (a _) (fun b a))"),
        ("try a with try b with c | d", "(try a (try b (| c d)))"),
        ("if (a) = b then c else d", "(Equal a b c d)"),
        ("if a subset b then c else if e in f then g else h", "(Subset a b c (Member e f g h))"),
        ("match t with || 'a -> x || _ -> y end", "(match t (a x) (_ y))"),
        ("match s with {} -> a || x ++ r -> b end", "(split s a x r b)"),
        ("match s with p | _ ++ r -> b || {} -> a end", "(split s a p _ r b)"),
    ]);
}

#[test]
fn every_statement_has_its_node() {
    statements(&[
        ("let (a, b) = c in let _ = d", "(let ((a b) c)) (let (_ d))"),
        ("let rec a = b when acyclic a as n", "(rec (a b) (Acyclic a n))"),
        (
            "flag ~empty a as n assert irreflexive b",
            "(Flag (~Empty a n)) (Assert (Irreflexive b _))",
        ),
        ("undefined_unless empty a", "(UndefinedUnless (Empty a _))"),
        ("with a from b forall c in d do debug c end", "(with a b) (forall c d (debug c))"),
        ("procedure rec p() = call p() as n end", "(procedure-rec p () (call p (tuple) n))"),
        ("match t with 'a -> debug b || _ -> end", "(match t (a (debug b)) (_))"),
        ("enum e = || 'a || 'b", "(enum e a b)"),
        ("instructions R[e, {'a}] default W[]", "(instructions R e (set 'a)) (default W)"),
        ("show a, b unshow c", "(show a b) (unshow c)"),
    ]);
}

#[test]
fn variants_choose_a_branch() {
    expressions(&[
        (r#"if "ON" then a else b"#, "a"),
        (r#"if variant "off" then a else b"#, "b"),
        (r#"if "on" || "off" && "off" then a else b"#, "a"),
        (r#"if (("on" || "off")) && "off" then a else b"#, "b"),
        (r#"if not "on" || "on" then a else b"#, "a"),
        (r#"if "vmsa" then a else b"#, "a"),
    ]);
    statements(&[(r#"if "off" debug a else debug b end if "off" debug c end"#, "(debug b)")]);
}

#[test]
fn the_head_of_the_main_file_is_kept() {
    for (text, first, title, catdep) in [
        ("", None, None, false),
        ("X86 TSO", Some("X86"), Some("TSO"), false),
        (r#"C "a b" catdep"#, Some("C"), Some("a b"), true),
        (r#""t" include "cos.cat""#, Some("t"), Some("t"), false),
    ] {
        let syntax = load(text, &[]).unwrap();
        let head = (syntax.architecture.as_deref(), syntax.title.as_deref(), syntax.catdep);
        assert_eq!(head, (first, title, catdep));
    }
}
