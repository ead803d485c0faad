//! What AArch64's instructions compute, and which events they make.

use crate::support::{Options, build, build_with, final_state, pairs, refusal, single};
use weakmem_litmus::{Program, Term};

fn result(code: &str) -> String {
    let init = "uint64_t 0:X0; 0:X1=0x1122334455667788; 0:X2=-1; 0:X3=3";
    let options = Options { hexadecimal: true, ..Options::default() };
    let program = build_with(&single("", init, code, "locations [0:X0]"), &options).unwrap();
    final_state(&program).trim_start_matches("0:X0=").trim_end_matches(';').into()
}

fn each_path(program: &Program, relation: &str) -> Vec<String> {
    program.threads[0].iter().map(|path| pairs(program, path, relation)).collect()
}

fn relation(code: &str, name: &str) -> Vec<String> {
    each_path(&build(&single("", "", code, "")), name)
}

#[test]
fn arithmetic_gives_the_values_of_the_manual() {
    for (code, value) in [
        ("ADD W0,W2,W3", "0x2"),
        ("SUB X0,X3,X2,LSL #4", "0x13"),
        ("ADD X0,X3,W1,SXTB", "0xffffffffffffff8b"),
        ("BIC X0,X2,X1,LSR #32", "0xffffffffeeddccbb"),
        ("MVN W0,W3", "0xfffffffc"),
        ("ROR W0,W1,#8", "0x88556677"),
        ("MOVZ X0,#1,LSL #48;MOVK X0,#2,LSL #16", "0x1000000020000"),
        ("UBFM X0,X1,#8,#23", "0x6677"),
        ("SBFM X0,X1,#60,#7", "0xfffffffffffff880"),
        ("EXTR X0,X3,X1,#16", "0x3112233445566"),
        ("REV16 W0,W1", "0x66558877"),
        ("RBIT W0,W3", "0xc0000000"),
        ("SMULL X0,W2,W3", "0xfffffffffffffffd"),
        ("UMADDL X0,W2,W3,X3", "0x300000000"),
        ("CMP X2,X3;CSET W0,LT", "0x1"),
        ("CMP X2,X3;CSINC X0,X1,X3,CC", "0x4"),
        ("ADDS W4,W2,#1;MRS X0,NZCV", "0x60000000"),
        ("TBZ X3,#1,A;MOV X0,#1;A:TBNZ X3,#0,B;MOV X0,#2;B:", "0x1"),
        ("BL F;ADD X0,X0,#1;B E;F:MOV X0,#4;RET;E:", "0x5"),
        ("CMP X10,X11;CSET W0,NE", "0x1"),
    ] {
        assert_eq!(result(code), value, "{code}");
    }
}

#[test]
fn the_departures_of_herd7_are_kept() {
    for (code, value) in [
        ("EON X0,X3,X3", "0x0"),
        ("ASR W0,W2,#28", "0xf"),
        ("MOVN W0,#0", "0xffffffffffffffff"),
        ("CMP X3,#1;CSET W0,GE", "0x0"),
    ] {
        assert_eq!(result(code), value, "{code}");
    }
}

#[test]
fn a_store_exclusive_may_fail_and_needs_a_load_exclusive_to_succeed() {
    assert_eq!(relation("LDAXR W0,[X10];STXR W1,W0,[X10]", "rmw"), ["", "R*[acq]1>W*2"]);
    assert_eq!(relation("STXR W1,W0,[X10]", "rmw"), [""]);
    assert_eq!(relation("LDXR W0,[X11];STXR W1,W0,[X10]", "rmw"), [""]);
    assert_eq!(relation("LDXR W0,[X10];STXR W1,W0,[X10];STXR W1,W0,[X10]", "rmw").len(), 2);
}

#[test]
fn an_update_whose_result_is_discarded_does_not_acquire() {
    assert_eq!(relation("LDADDAL W0,W1,[X10]", "amo"), ["R*[acq]1>W*[rel]1"]);
    assert_eq!(relation("SWPAL W0,WZR,[X10]", "amo"), ["R*[noret]1>W*[rel]1"]);
}

#[test]
fn a_read_never_sees_the_write_of_its_own_update() {
    let program = build(&single("", "", "SWP W0,W1,[X10]", ""));
    let path = &program.threads[0][0];
    assert_eq!(path.causes.iter().map(|pair| (pair.0.0, pair.1.0)).collect::<Vec<_>>(), [(0, 1)]);
}

#[test]
fn a_compare_and_swap_has_five_ways() {
    let writes = "R*1>W*1";
    assert_eq!(relation("CAS W0,W1,[X10]", "rmw"), [writes, writes, writes, "", ""]);
}

#[test]
fn a_selection_depends_on_the_flags_by_control() {
    let text = single("", "", "CSEL W0,W1,W2,EQ", "");
    let program = build_with(&text, &Options { registers: true, ..Options::default() }).unwrap();
    assert_eq!(each_path(&program, "iico_ctrl"), ["Branch1>Rreg1"]);
    assert_eq!(each_path(&program, "iico_data"), ["Rreg1>Branch1 Rreg1>Wreg1"]);
}

#[test]
fn only_an_exclusive_pair_is_one_access() {
    let related = |code| {
        let program = build(&single("", "int x[2]", code, ""));
        let pairs = program.threads[0][0].pairs.iter();
        pairs.filter(|it| it.1 != it.2 && program.relations[it.0.0 as usize] == "si").count()
    };
    assert_eq!((related("LDP W0,W1,[X10]"), related("LDXP W0,W1,[X10]")), (0, 2));
}

#[test]
fn indexing_writes_the_base_back() {
    let code = "STR W0,[X10],#4;STP W0,W1,[X11,#4]!";
    let program = build(&single("", "int y[3]", code, "locations [0:X10;0:X11]"));
    assert_eq!(final_state(&program), "0:X10=x+4; 0:X11=y+4;");
}

#[test]
fn a_label_in_a_register_holds_its_instruction() {
    let program =
        build(&single("", "0:X0=P0:A", "A:CBZ W1,B;NOP;B:", "exists 0:X1=instr:\"cbz w1,.+8\""));
    let (initial, text) = (&program.initial, "instr:\"CBZ W1,.+8\"");
    let written = initial.events.last().unwrap().access.writes.unwrap();
    let Term::Constant(instruction) = initial.terms[written.0 as usize] else {
        panic!("a constant")
    };
    assert_eq!(program.show(instruction), text);
    assert_eq!(program.condition.holds(&[Some(instruction)]), Some(true));
}

#[test]
fn what_is_not_modelled_is_refused_by_name() {
    for (code, message) in [
        ("TLBI VMALLE1", "`TLBI` is not supported (virtual memory)"),
        ("DC CVAU,X0", "`DC` is not supported (cache maintenance)"),
        ("STG X0,[X1]", "`STG` is not supported (memory tagging)"),
        ("LDR Q0,[X1]", "`Q0` is not supported (vector instructions)"),
        ("LDR C0,[X1]", "`C0` is not supported (Morello's capabilities)"),
        ("SVC #0", "`SVC` is not supported (exceptions)"),
        ("FROB X0", "`FROB` is not a known AArch64 instruction"),
        ("DMB ALL", "expected an option such as `SY` or `ISHLD`, found `ALL`"),
        ("ADD X0,W1,#1", "expected an X register, found `W1`"),
        ("LDAR W0,[X1,#4]", "`LDAR` does not have this addressing mode"),
        ("MOVK W0,#1,LSL #32", "`MOVK W0` cannot shift by 32"),
        ("MUL X0,X10,X10", "arithmetic that has no meaning for a pointer"),
    ] {
        assert_eq!(refusal(&single("", "", code, "")), format!("t.litmus:5: {message}"));
    }
}
