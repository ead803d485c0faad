//! Reading traces.

use weakmem_monitor::{Model, Reader, Trace, allows};

fn refusal(text: &str) -> String {
    Trace::parse("t.axe", text).and_then(|it| allows(&it, &Model::sc())).unwrap_err().to_string()
}

#[test]
fn bad_lines_are_refused_with_their_place() {
    for (line, cause) in [
        ("1: M[0] == 7", "nobody stores 7 at M[0]"),
        ("final v0 == 2", "nobody stores 2 at M[0]"),
        ("1: M[0] == 0x100 mask 2", "nobody stores 0x100 in these bytes of M[0]"),
        ("1: M[0] ==", "the line ends too early: expected a value"),
        ("1: M[0", "the line ends too early: expected `]`"),
        ("1: { v0 == 1; v0 := 2", "the line ends too early: expected `}`"),
        ("1: v0 == 1 @ 10", "the line ends too early: expected `:`"),
        ("1: v0 == 1 @ 10:1", "the operation ends before it begins"),
        ("1: v0 := 2 @ 1:2", "a store has no response, and so no end time"),
        ("1: { v0 == 1; v1 := 2 }", "an atomic update must read and write the same address"),
        ("1: v0 := 2 mask 0", "a mask has a bit for each of 8 bytes: 0x01 to 0xff"),
        ("1: v0 := 18446744073709551616", "a number must fit in 64 bits"),
        ("1: fence", "expected `M[`, `{` or `sync`, and found `fence`"),
        ("chec", "expected a thread's number, `final` or `check`, and found `chec`"),
        ("1: sync 2", "expected the end of the line, and found `2`"),
        ("# old\r1: v0 == 5", "a line ends in a bare carriage return; use LF or CRLF"),
    ] {
        assert_eq!(refusal(&format!("0: M[0] := 1\n{line}\n")), format!("t.axe:2: {cause}"));
    }
    assert_eq!(refusal(&" ".repeat(2 << 20)), "t.axe:1: the line has more than 1048576 bytes");
}

#[test]
fn spellings_and_ways_of_saving_make_no_difference() {
    let clean = "0: M[16] := 1 @ 3:\n1: { M[16] == 1; M[16] := 2 } @ 4:5\n1: M[3] := 0x100 mask 0x02 @ 4:\nfinal M[16] == 2\n";
    let other = "\u{feff}0:v16:=1@3:\t# é\r\n1:\t< M[ 0x10 ] == 1 ; v16 := 2 > @ 4 : 5\r\n1: v3 := 0x7701ff mask 2\r\nfinal v16 == 2";
    assert_eq!(Trace::parse("t", other).unwrap().to_string(), clean);
}

#[test]
fn only_a_missing_time_of_issue_is_that_of_the_operation_before() {
    let trace =
        Trace::parse("t", "0: v0 == 0 @ 9:\n0: v0 == 0\n0: v0 == 0 @ 0:\n1: v0 == 0").unwrap();
    assert_eq!(Vec::from_iter(trace.operations.iter().map(|it| it.begin)), [9, 9, 0, 0]);
}

#[test]
fn operations_after_the_last_check_are_a_trace_too() {
    let lengths = |text: &str| {
        Vec::from_iter(Reader::new("t", text.as_bytes()).map(|it| it.unwrap().operations.len()))
    };
    assert_eq!(lengths("0: sync\ncheck\ncheck\n0: sync\n0: sync"), [1, 0, 2]);
    assert_eq!(lengths("0: sync\ncheck\n# no more\n"), [1]);
}
