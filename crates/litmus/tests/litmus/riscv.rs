use crate::dialect::Dialect;

const RISCV: Dialect = Dialect {
    language: "RISCV",
    info: "",
    init: "0:a0=x; 0:a1=y; int64_t 0:x5;",
    shown: "0:t1; 0:x5;",
};

#[test]
fn the_hash_is_that_of_herd7() {
    let code = "L:li t0,1;xori %a,t0,-2;addi t1,%a,0;lui s1,3;sext.w t1,t1;lw.aq.rl t0,(a0);\
        sd.rl t0,0(a1);lr.w.rl t0,(a0);sc.w.aq t1,t0,(a0);amoor.w.aq.rl t0,zero,0(a0);fence;\
        fence iorw,ow;fence.tso;fence.i;subw t0,t0,t1;la s1,L;bge t0,t1,E;j E;E:NOP";
    assert_eq!(RISCV.program(code).hash, "7bd5f49c8c9b01e4f408f38bc4378648");
}

#[test]
fn registers_print_and_sort_by_number() {
    assert_eq!(RISCV.state("li t1,1;li t0,2"), "0:x5=2; 0:x6=1;");
}

#[test]
fn arithmetic_has_64_bits() {
    for (code, state) in [
        ("li x5,1;slli x5,x5,31;addw x5,x5,x5;lui x6,1", "0:x5=4294967296; 0:x6=4096;"),
        ("li x7,-8;srai x5,x7,1;srli x6,x7,60", "0:x5=-4; 0:x6=15;"),
        ("li x7,-8;slt x5,x7,x0;sltu x6,x7,x0", "0:x5=1; 0:x6=0;"),
        ("li x7,-1;bgeu x7,x0,A;li x5,1;A:bge x7,x0,B;li x6,1;B:", "0:x5=0; 0:x6=1;"),
        ("li x0,7;mv x5,x0", "0:x5=0; 0:x6=0;"),
    ] {
        assert_eq!(RISCV.state(code), state, "{code}");
    }
}

#[test]
fn no_dependency_goes_through_x0() {
    assert_eq!(RISCV.relation("lw x0,0(a0);sw x0,0(a1)", "data"), "");
    assert_eq!(RISCV.relation("lw x5,0(a0);sw x5,0(a1)", "data"), "R1>W2");
}

#[test]
fn a_store_conditional_may_fail_and_needs_the_reserved_address() {
    assert_eq!(RISCV.relation("lr.w x5,0(a0);sc.w x6,x5,0(a0)", "rmw"), "|R*1>W*2");
    assert_eq!(RISCV.set("lr.w x5,0(a0);sc.w x6,x5,0(a1)", "X"), "R*1");
}

#[test]
fn the_status_of_a_store_conditional_depends_on_its_write() {
    let code = "lr.w x5,0(a0);sc.w x6,x0,0(a0);sw x6,0(a1)";
    assert_eq!(RISCV.relation(code, "data"), "|W*2>W3");
}

#[test]
fn an_atomic_operation_is_one_event_unless_a_variant_splits_it() {
    let code = "amoadd.w.aqrl x5,x6,(a0)";
    for set in ["AMO", "X", "AcqRel"] {
        assert_eq!(RISCV.set(code, set), "RMW[aqrl]1");
    }
    let split = Dialect { info: "Variant=splittedrmw", ..RISCV };
    assert_eq!(split.relation(code, "amo"), "R*[sc]1>W*[sc]1");
}

#[test]
fn with_mixed_sizes_an_atomic_operation_must_be_the_smallest_access() {
    let mixed = Dialect { info: "Variant=mixed", init: "uint64_t x; 0:a0=x;", ..RISCV };
    assert_eq!(mixed.set("amoor.w x5,x6,(a0);ld x5,0(a0)", "Exp"), "RMW1 R2 R2");
    assert!(mixed.refusal("amoor.d x5,x6,(a0);lw x5,0(a0)").contains("5: an atomic update"));
}

#[test]
fn without_mixed_sizes_an_offset_is_a_place_of_its_own() {
    let program = RISCV.program("sb x5,1(a0);lb x6,1(a0)");
    let path = &program.threads[0][0];
    assert!(matches!(path.ending, weakmem_litmus::Ending::Complete));
    assert_eq!(path.events.len(), 2);
}

#[test]
fn fences_on_devices_are_fences_on_memory() {
    assert_eq!(
        RISCV.set("fence iorw,ow;fence rw,w;fence", "Fence.rw.w"),
        "Fence.rw.w1 Fence.rw.w2"
    );
}

#[test]
fn a_variant_turns_acquire_and_release_into_fences() {
    let fenced = Dialect { info: "Variant=acqrelasfence", ..RISCV };
    let code = "lw.aq x5,0(a0);sw.rl x5,0(a1)";
    assert_eq!(fenced.set(code, "F"), "Fence.r.rw1 Fence.rw.w2");
    assert_eq!(fenced.set(code, "Acq"), "");
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    for (code, message) in [
        ("nop;vle32.v v1,(a0)", "6: `vle32.v` is not supported (vector instructions)"),
        ("sfence.vma", "5: `sfence.vma` is not supported (virtual memory)"),
        ("cbo.flush (a0)", "5: `cbo.flush` is not supported (cache maintenance)"),
        ("lw.rl x5,0(a0)", "5: unknown RISC-V instruction `lw.rl`"),
        ("lw x32,0(a0)", "5: expected a register, found `x32`"),
        ("lr.w x5,4(a0)", "5: the offset of `lr.w` must be 0"),
        ("ret", "5: `ret` has nowhere to go"),
    ] {
        let found = RISCV.refusal(code);
        assert!(found.contains(message), "{found}");
    }
}
