//! What a user is told about a broken model.

use crate::load;

fn error(text: &str) -> String {
    load(text, &[]).unwrap_err()
}

#[test]
fn an_error_quotes_its_line_and_underlines_its_place() {
    assert_eq!(
        error("let a = b\r\n\tlet (* é *)\tc = then\r\nlet d = e"),
        "m.cat:2: expected an expression, found `then`\n    let (* é *) c = then\n                    ^^^^"
    );
}

#[test]
fn each_mistake_is_named_with_its_line() {
    for (text, message) in [
        ("\n(* a\n(* b *) empty c", "m.cat:2: this comment is never closed"),
        ("include \"a", "m.cat:1: this string is never closed"),
        ("let a = b ∪ c", "m.cat:1: unexpected character '∪'"),
        ("let a = '", "m.cat:1: expected the name of a tag after this quote"),
        ("let a = (b\n\n", "m.cat:1: expected `)`, found the end of the file"),
        ("let a = b^2", "m.cat:1: unexpected character '2'"),
        ("let a = b^c", "m.cat:1: expected `-1`, found `c`"),
        ("let a = ~b * c", "m.cat:1: `~A * B` is ambiguous: write `(~A) * B` or `~(A * B)`"),
        ("let a = b | try c with d", "m.cat:1: expected an operand in parentheses, found `try`"),
        ("flag a", "m.cat:1: expected `acyclic`, `irreflexive` or `empty`, found `a`"),
        ("show a | b let", "m.cat:1: expected `as`, found `let`"),
        ("empty a end", "m.cat:1: expected a statement, found `end`"),
        ("if \"off\" let end", "m.cat:1: expected a name, found `end`"),
    ] {
        assert_eq!(error(text).lines().next(), Some(message));
    }
}

#[test]
fn a_tree_too_high_to_walk_is_refused() {
    let many = |text: &str| text.repeat(20_000);
    let stairs = format!("{}a{}", "(".repeat(100), format!("{})", "+?".repeat(50)).repeat(100));
    let expressions = ["(", "[", "{", "~", "a & ", "a \\ ", "a ++ ", "f ", "try ", "let a = b in "];
    let texts = expressions.map(many).into_iter().chain([format!("a{}", many("?")), stairs]);
    let statements = [many("if \"a\" "), format!("if {}", many("not ")), many("procedure p() = ")];
    for text in texts.map(|text| format!("debug {text}")).chain(statements) {
        let error = error(&text);
        assert!(error.starts_with("m.cat:1: this is nested more than 400 deep"), "{error}");
        assert!(error.len() < 500);
    }
}

#[test]
fn long_unions_and_sequences_are_not_nesting() {
    assert!(load(&format!("debug {}a", "a+; [b] | ".repeat(20_000)), &[]).is_ok());
}

#[test]
fn a_model_cut_short_anywhere_gives_a_tree_or_a_place() {
    let text = include_str!("../../library/stdlib.cat");
    for end in 0..text.len() {
        if let Err(error) = load(&text[..end], &[]) {
            assert!(error.starts_with("m.cat:") && error.ends_with('^'), "{error}");
        }
    }
}
