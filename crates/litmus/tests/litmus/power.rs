use crate::dialect::Dialect;
use weakmem_litmus::{Term, Value};

const POWER: Dialect =
    Dialect { language: "PPC", info: "", init: "0:r10=x; 0:r11=y;", shown: "0:r2; 0:r1;" };

#[test]
fn the_hash_is_that_of_herd7() {
    let code = "li %a,1;subi R2,%a,3;subf. r1,r2,%a;extsw r1,r2;rlwinm r1,r2,1,2,3;clrldi r1,r1,8;\
        ld r1,0,r10;stdx r1,r0,r11;lwzu r1,0(r10);lwarx r1,r0,r10;stwcx. r1,r0,r10;hwsync;eieio;\
        cmpw cr1,r1,r2;cmpwi cr0,r1,0;bng L;mfcr r1;mr r2,r1;b L;L:nop";
    assert_eq!(POWER.program(code).hash, "073a4952269d7c20e410375ced9bafe8");
}

#[test]
fn operations_give_their_values() {
    for (code, state) in [
        ("li r0,5;addi r1,r0,1;ori r2,r0,2", "0:r1=1; 0:r2=7;"),
        ("li r3,5;lis r4,1;subf r1,r3,r4;neg r2,r3", "0:r1=65531; 0:r2=-5;"),
        ("li r3,-1;clrldi r1,r3,60;extsw r2,r3", "0:r1=15; 0:r2=-1;"),
        ("li r3,255;rlwinm r1,r3,4,24,27;li r2,1;rlwimi r2,r3,4,24,27", "0:r1=240; 0:r2=241;"),
        ("li r3,-1;cmpwi r3,0;mfcr r1;cmplwi r3,0;mfcr r2", "0:r1=8; 0:r2=4;"),
        ("andi. r3,r3,1;cmpwi cr1,r3,1;beq L;li r1,1;L:li r2,1", "0:r1=0; 0:r2=1;"),
    ] {
        assert_eq!(POWER.state(code), state, "{code}");
    }
}

#[test]
fn comparing_a_register_with_itself_is_a_dependency_but_no_fork() {
    let code = "lwz r1,0(r10);cmpw r1,r1;beq L;L:isync;stw r2,0(r11)";
    assert_eq!(POWER.relation(code, "ctrl"), "R1>ISYNC4 R1>W5");
}

#[test]
fn an_index_gives_an_address_dependency() {
    assert_eq!(POWER.relation("lwz r1,0(r10);xor r2,r1,r1;stwx r3,r2,r11", "addr"), "R1>W3");
}

#[test]
fn a_branch_after_a_store_conditional_sees_its_success() {
    let code = "cmpw r1,r1;lwarx r1,r0,r10;stwcx. r1,r0,r10;bne L;sync;L:";
    assert_eq!(POWER.relation(code, "rmw"), "|R*2>W*3");
    assert_eq!(POWER.set(code, "SYNC"), "|SYNC5");
}

#[test]
fn a_reservation_serves_one_store() {
    let code = "lwarx r1,r0,r10;stwcx. r1,r0,r10;stwcx. r1,r0,r10";
    assert_eq!(POWER.set(code, "X"), "R*1|R*1 W*2");
}

#[test]
fn the_low_byte_of_a_split_store_is_at_the_highest_address() {
    let mixed = Dialect { info: "Variant=mixed", init: "uint16_t x; 0:r10=x;", ..POWER };
    let program = mixed.program("li r1,258;sth r1,0(r10)");
    let path = &program.threads[0][0];
    let by_address = path.groups[0].iter().map(|event| path.events[event.0 as usize].access.writes);
    let written: Vec<_> = by_address.map(|term| path.terms[term.unwrap().0 as usize]).collect();
    assert_eq!(written, [1, 2].map(|byte| Term::Constant(Value::Integer(byte))));
}

#[test]
fn a_return_ends_the_thread_with_telechat() {
    let telechat = Dialect { info: "Variant=telechat", ..POWER };
    assert_eq!(telechat.state("li r1,1;blr;li r2,1"), "0:r1=1; 0:r2=0;");
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    for (code, message) in [
        ("nop;dcbf r0,r10", "6: `dcbf` is not supported (cache maintenance)"),
        ("lvx v0,r0,r10", "5: `lvx` is not supported (vector instructions)"),
        ("tlbie r1", "5: `tlbie` is not supported (virtual memory)"),
        ("FNO(r1,r10)", "5: unknown Power instruction `FNO`"),
        ("cmpw cr8,r1,r1", "5: expected a field from `cr0` to `cr7`, found `cr8`"),
        ("rlwinm r1,r1,0,0,32", "5: expected a number from 0 to 31, found 32"),
        ("divw r1,r1,r2", "5: a division by zero"),
    ] {
        let found = POWER.refusal(code);
        assert!(found.contains(message), "{found}");
    }
}
