use crate::dialect::Dialect;
use crate::support::build;

const X86: Dialect =
    Dialect { language: "X86", info: "", init: "0:ESI=x;", shown: "0:EBX; 0:EAX;" };
const X86_64: Dialect =
    Dialect { language: "X86_64", info: "", init: "0:rsi=x; int64_t 0:r8;", shown: "0:r8; 0:RAX;" };

#[test]
fn the_hash_of_intel_syntax_is_that_of_herd7() {
    let code = "movl [y],1;MOV %a,(ESI);LOCK;INC [y];lock xor [ESI],%a;DEC EAX;CMP EAX,$-1;\
        XCHG [y],EBX;SETNB EAX;CMOVC EAX,[y];JNE L;JMP L;L:mfence";
    assert_eq!(X86.program(code).hash, "a03652d239e11e82f2d510d624ea8b71");
}

#[test]
fn the_hash_of_att_syntax_is_that_of_herd7() {
    let code = "movl $1,[y];MOV 0(%rsi),%a;movq (%rsi,%r9,8),RAX;lock;addb 2,(y);shl $1,%eax;\
        xchgw %ax,(x);lock cmpxchgq (y),%rbx;movnti %r8d,(y);nopw %cs:0(%rax,%rax,1);decq %rax;\
        cmp $1,%ah;jlt L;jgt L;L:SFENCE";
    assert_eq!(X86_64.program(code).hash, "9496942dbbc14af9d22b937884b380b6");
}

#[test]
fn a_semicolon_after_the_initial_state_or_a_lock_ends_no_row() {
    let program = build("X86 T\n{x=0};\nP0|P1;\nLOCK; INC [x]|MFENCE;\nexists x=1");
    let events: Vec<_> = program.threads.iter().map(|paths| paths[0].events.len()).collect();
    assert_eq!(events, [2, 1]);
}

#[test]
fn arithmetic_sets_the_flags_that_jumps_read() {
    assert_eq!(X86.state("MOV EAX,1;DEC EAX;JE L;MOV EBX,1;L:ADD EAX,-2"), "0:EAX=-2; 0:EBX=0;");
    let code = "movq $2,%rax;cmpq $1,%rax;jle A;incq %r8;A:cmpq $2,%rax;jge B;incq %r8;B:";
    assert_eq!(X86_64.state(code), "0:rax=2; 0:r8=1;");
}

#[test]
fn writing_a_small_part_of_a_register_keeps_the_rest() {
    for (code, state) in [
        ("movq $0x10101,%rax;movb $2,%ah;movb %ah,%r8b", "0:rax=66049; 0:r8=2;"),
        ("movq $0x10101,%rax;movw $2,%ax", "0:rax=65538; 0:r8=0;"),
        ("movq $-1,%rax;movq $-1,%r8;movl %eax,%r8d", "0:rax=-1; 0:r8=4294967295;"),
    ] {
        assert_eq!(X86_64.state(code), state, "{code}");
    }
}

#[test]
fn only_locked_instructions_and_exchanges_are_atomic() {
    let code = "INC [x];LOCK INC [x];XCHG [x],EAX";
    assert_eq!(X86.relation(code, "rmw"), "R*2>W*2 R*3>W*3");
    assert_eq!(X86.set(code, "AMO"), "W*3");
}

#[test]
fn a_failed_comparison_and_exchange_writes_nothing() {
    assert_eq!(X86_64.set("lock cmpxchgq (x),%rbx", "X"), "R*1 W*1|R*1");
}

#[test]
fn a_stored_register_is_data_only_with_64_bits() {
    assert_eq!(X86_64.relation("movq (x),%rax;movq %rax,(y)", "data"), "R1>W2");
    assert_eq!(X86.relation("MOV EAX,[x];MOV [y],EAX", "addr"), "R1>W2");
}

#[test]
fn accesses_are_in_the_set_of_their_memory_type() {
    let typed = Dialect { info: "MT=x:WC", ..X86_64 };
    let code = "movq $1,(x);mfence;movnti %eax,(y)";
    assert_eq!(typed.set(code, "WC"), "W1");
    assert_eq!(typed.set(code, "WB"), "W[nt]3");
    let unknown = Dialect { info: "MT=x:WP", ..X86_64 };
    assert!(unknown.refusal(code).contains("2: the memory type of `x` must be"));
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    for (dialect, code, message) in [
        (X86_64, "nop;clflush (x)", "6: `clflush` is not supported (cache maintenance)"),
        (X86_64, "movntdqa (x),%xmm0", "5: `movntdqa` is not supported (vector instructions)"),
        (X86_64, "movq %xmm0,%rax", "5: `%xmm0` is not supported (vector registers)"),
        (X86_64, "invlpg (x)", "5: `invlpg` is not supported (virtual memory)"),
        (X86_64, "lock movq $1,(x)", "5: `movq` cannot have the prefix `lock`"),
        (X86_64, "movq %rax,$1", "5: expected a register, found `$`"),
        (X86, "MOVSD", "5: `MOVSD` is not supported (string instructions)"),
        (X86, "IMUL EAX,EBX", "5: unknown x86 instruction `IMUL`"),
        (X86, "XCHG [x],1", "5: `XCHG` takes no number"),
    ] {
        let found = dialect.refusal(code);
        assert!(found.contains(message), "{found}");
    }
}
