use crate::dialect::Dialect;

const ARM: Dialect = Dialect {
    language: "ARM",
    info: "",
    init: "int z[3]={1,2,3}; 0:R9=z; 0:R10=x; 0:R11=y;",
    shown: "0:IP; 0:r2;",
};

#[test]
fn the_hash_is_that_of_herd7() {
    let code = "movw %a,#1;MOVTEQ R1,#2;MOVNE ip,%a;EORS R1,R1,R1;SUBS R2,R2,1;ANDEQ R0,R0,R0;\
        ANDEQ R0,R1,R2;LDR R2,R10;LDR R2,[R9,#4];STR R2,[R11,R1,LSL #2];LDRD R2,[R9,#4];\
        LDMIB R9,{R2,R3};LDAEX R2,[R10];STLEX R3,R2,[R10];DMB SY;dsb ishst;PUSH {R4,LR};\
        CMP R2,#0;CBNZ R2,L;BEQ L;L:ISB";
    assert_eq!(ARM.program(code).hash, "16c8f34ad89a17fdcaa9d6549eb090bc");
}

#[test]
fn operations_give_values_of_32_bits() {
    for (code, state) in [
        ("MOVT R2,#32768;SUB R12,R2,#1", "0:R2=-2147483648; 0:R12=2147483647;"),
        ("MOV R1,#1;SUBS R1,R1,#1;MOVEQ R2,#1;MOVNE R12,#1", "0:R2=1; 0:R12=0;"),
        ("CMP R1,#1;SUB R1,R1,R1;BEQ A;MOV R2,#1;A:CBZ R1,B;MOV R12,#1;B:", "0:R2=1; 0:R12=0;"),
    ] {
        assert_eq!(ARM.state(code), state, "{code}");
    }
}

#[test]
fn only_a_branch_gives_a_control_dependency() {
    assert_eq!(ARM.relation("LDR R1,[R10];CMP R1,R1;BNE L;L:STR R2,[R11]", "ctrl"), "R1>W4");
    assert_eq!(ARM.relation("LDR R1,[R10];CMP R1,#1;STREQ R2,[R11]", "ctrl"), "|");
}

#[test]
fn each_register_of_a_multiple_load_depends_on_all_its_reads() {
    let program = ARM.program("LDM R9,{R1,R2,R3};STR R2,[R10]");
    let data = program.relations.iter().position(|name| name == "data").unwrap();
    let pairs = &program.threads[0][0].pairs;
    assert_eq!(pairs.iter().filter(|pair| pair.0.0 as usize == data).count(), 3);
}

#[test]
fn an_exclusive_store_may_fail_and_needs_the_reserved_address() {
    assert_eq!(ARM.relation("LDREX R1,[R10];STREX R2,R1,[R10]", "rmw"), "|R*1>W*2");
    assert_eq!(ARM.set("LDREX R1,[R10];STREX R2,R1,[R11]", "X"), "R*1");
}

#[test]
fn acquires_and_releases_count_as_atomic() {
    assert_eq!(ARM.set("LDA R1,[R10];LDR R1,[R10];STL R1,[R11]", "X"), "R[acq]1 W[rel]3");
}

#[test]
fn a_barrier_is_only_in_the_set_of_its_option() {
    let code = "DMB;DMB SY;DMB ST;DMB OSH";
    assert_eq!(ARM.set(code, "DMB"), "DMB1 DMB2");
    assert_eq!(ARM.set(code, "DMB.ST"), "DMB ST3");
    assert_eq!(ARM.set(code, "F"), "DMB1 DMB2 DMB ST3 DMB OSH4");
}

#[test]
fn a_jump_goes_to_the_label_in_a_register() {
    let labelled = Dialect { init: "0:R0=P0:L;", ..ARM };
    assert_eq!(labelled.state("BX R0;MOV R2,#1;L:MOV R12,#1"), "0:R2=0; 0:R12=1;");
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    for (code, message) in [
        ("ISB;VLD1.32 {D0},[R10]", "6: `VLD1.32` is not supported (vector instructions)"),
        ("PLD [R10]", "5: `PLD` is not supported (cache maintenance)"),
        ("ADDEQ R1,R1,#1", "5: unknown Arm instruction `ADDEQ`"),
        ("DMB LD", "5: unknown Arm barrier `DMB LD`"),
        ("MOVW R1,#65536", "5: `MOVW` takes a number of 16 bits, not 65536"),
        ("LDREX R1,[R10,#4]", "5: the address of `LDREX` has no offset"),
        ("LDM R9,{R1,R2", "5: expected `,`, found nothing more"),
        ("BX LR", "5: `BX` has nowhere to go"),
    ] {
        let found = ARM.refusal(code);
        assert!(found.contains(message), "{found}");
    }
}
