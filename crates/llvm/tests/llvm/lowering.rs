//! What lowered code computes, and what it refuses.

use crate::machine::{Machine, run};
use crate::support::{c, emitted, id, instructions, ir, refusals};
use bytecode::{Callee, Op, Target};
use graph::Order;

const LANGUAGE: &str = include_str!("../programs/language.c");
const X86_64: &str = "--target=x86_64-linux-gnu";
const AARCH64: &str = "--target=aarch64-linux-gnu";

#[test]
fn c_computes_what_it_should_on_both_targets() {
    for (flag, target) in [(X86_64, Target::X86_64), (AARCH64, Target::AArch64)] {
        for program in c(LANGUAGE, &[flag, "-ffreestanding"]) {
            assert_eq!((program.target(), run(&program)), (target, Ok(0)));
        }
    }
}

#[test]
fn atomics_through_the_library_compute_the_same() {
    let source =
        LANGUAGE.replace("__sync_bool_compare_and_swap(&wide, ~high, high)", "(wide = high)");
    for program in c(&source, &[X86_64, "-ffreestanding", "-mno-cx16"]) {
        assert_eq!(run(&program), Ok(0));
    }
}

#[test]
fn ir_from_the_users_own_compiler_run_computes_the_same() {
    for level in ["-O0", "-O2"] {
        for text in emitted(LANGUAGE, &[level, "-g", "-ffreestanding", X86_64, "-mcx16"]) {
            assert_eq!(run(&ir(&text)), Ok(0), "{level}");
        }
    }
}

#[test]
fn phis_of_a_block_change_at_once() {
    let program = ir("define i32 @main() {
        entry: br label %loop
        exit:  %tens = mul i32 %a, 10
               %both = add i32 %tens, %b
               ret i32 %both
        loop:  %a = phi i32 [1, %entry], [%b, %loop]
               %b = phi i32 [2, %entry], [%a, %loop]
               %i = phi i32 [0, %entry], [%next, %loop]
               %next = add i32 %i, 1
               %again = icmp ult i32 %next, 4
               br i1 %again, label %loop, label %exit }");
    assert_eq!(run(&program), Ok(21));
}

#[test]
fn odd_widths_and_vectors_of_bits_go_through_memory() {
    let program = ir("define i32 @main() { ret i32 0 }
        define {i33, i3, <2 x i12>} @f(i33 %x, <3 x i1> %bits) {
          %p = alloca i64
          store i33 %x, ptr %p
          %y = load i33, ptr %p
          store <3 x i1> %bits, ptr %p
          %b = load i3, ptr %p
          %low = trunc i33 %y to i24
          %halves = bitcast i24 %low to <2 x i12>
          %r0 = insertvalue {i33, i3, <2 x i12>} poison, i33 %y, 0
          %r1 = insertvalue {i33, i3, <2 x i12>} %r0, <2 x i12> %halves, 2
          %r2 = insertvalue {i33, i3, <2 x i12>} %r1, i3 %b, 1
          ret {i33, i3, <2 x i12>} %r2 }");
    let results = Machine::new(&program).apply("f", &[0x1_00ab_c123, 1, 1, 0]);
    assert_eq!(results, [0x1_00ab_c123, 0b011, 0x123, 0xabc]);
}

#[test]
fn newer_syntax_is_read() {
    let program = ir("@t = global <2 x i32> splat (i32 21)
        define range(i32 0, 50) i32 @get(ptr captures(none) initializes((0, 4)) dead_on_return %p) {
          %q = getelementptr inbounds nuw i8, ptr %p, i64 4
          %v = load i32, ptr %q, align 4
          %less = icmp samesign ult i32 %v, 50
          %w = zext nneg i1 %less to i32
          %r = or disjoint i32 %v, 42
          ret i32 %r
        }
        define i32 @main() personality ptr null {
          %r = invoke noundef i32 @get(ptr @t) [ \"bundle\"(i32 1) ]
                 to label %done unwind label %pad
        done:
          ret i32 %r
        pad:
          %e = landingpad { ptr, i32 }
                 cleanup
                 catch ptr null
          resume { ptr, i32 } %e
        }");
    assert_eq!(run(&program), Ok(63));
}

#[test]
fn what_is_unsupported_is_refused_only_where_it_is_reached() {
    let program = ir("declare void @llvm.unheard.of()
        define i32 @main() { ret i32 7 }
        define i256 @wide(ptr %p) { %v = load i256, ptr %p  ret i256 %v }
        define void @hint() { call void @llvm.unheard.of()  ret void }
        define i32 @future(i32 %x) { %y = frobnicate i32 %x, 1
          ret i32 %y }
        define void @wrap(ptr %p) { atomicrmw uinc_wrap ptr %p, i32 1 seq_cst  ret void }");
    assert_eq!(run(&program), Ok(7));
    let expected = [
        (3, "a value of i256 is not supported"),
        (4, "the intrinsic `llvm.unheard.of` is not supported"),
        (5, "the instruction `frobnicate` is not supported"),
        (7, "`atomicrmw uinc_wrap` is not supported"),
    ];
    assert_eq!(refusals(&program), expected.map(|(line, message)| (line, message.to_owned())));
}

#[test]
fn unknown_assembly_and_odd_atomics_are_refused_by_name() {
    let source = "struct big { long words[3]; } big, copy;
        void tick(void) { __asm__ volatile(\"rdpmc\\n\\tnop\"); }
        int main(void) { __atomic_load(&big, &copy, __ATOMIC_SEQ_CST); }";
    for program in c(source, &[]) {
        let expected = [
            (2, "`rdpmc` in the inline assembly `rdpmc; nop` is not supported".to_owned()),
            (3, "an atomic operation on 24 bytes is not supported".to_owned()),
        ];
        assert_eq!(refusals(&program), expected);
    }
}

#[test]
fn only_fences_between_threads_are_fences() {
    let source = "int main(void) {
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        __asm__ volatile(\"pause\" ::: \"memory\");
        __builtin_ia32_pause();
        __atomic_thread_fence(__ATOMIC_CONSUME);
        __asm__ volatile(\"lock; orl $0, (%%rsp)\" ::: \"memory\");
        __builtin_ia32_sfence(); }";
    for program in c(source, &[X86_64]) {
        let ops = instructions(&program, "main").into_iter().map(|it| it.op);
        let fences: Vec<Op> = ops.filter(|op| matches!(op, Op::Fence(_))).collect();
        assert_eq!(fences, [Order::Acquire, Order::SeqCst, Order::Release].map(Op::Fence));
    }
}

#[test]
fn a_library_compare_exchange_keeps_both_orders() {
    let source = "struct { long a, b; } x, old, new;
        int main(void) { __atomic_compare_exchange(&x, &old, &new, 0, __ATOMIC_RELEASE, __ATOMIC_RELAXED); }";
    for program in c(source, &[]) {
        let exchanges = instructions(&program, "main").into_iter().filter_map(|it| match it.op {
            Op::CompareExchange(it) => Some((it.size, it.success, it.failure)),
            _ => None,
        });
        assert_eq!(Vec::from_iter(exchanges), [(16, Order::Release, Order::Relaxed)]);
    }
}

#[test]
fn a_variadic_call_in_a_loop_allocates_only_on_entry() {
    for program in c("void say(int, ...); int main(void) { for (;;) say(0, 1, 2.0); }", &[]) {
        let function = program.lower(program.startup().main);
        let allocates = |block: &bytecode::Block| {
            block.body.iter().any(|it| matches!(it.op, Op::Alloca { .. }))
        };
        assert!(allocates(&function.blocks[0]) && !function.blocks[1..].iter().any(allocates));
    }
}

#[test]
fn a_float_intrinsic_calls_libm() {
    let program = ir("declare float @llvm.floor.f32(float)
        define i32 @main() { call float @llvm.floor.f32(float 1.5)  ret i32 0 }");
    let floor = id(&program, "floorf");
    let Op::Call(call) = &instructions(&program, "main")[0].op else { panic!("no call") };
    assert!(call.callee == Callee::Direct(floor) && !program.symbols()[floor.0 as usize].defined);
}

#[test]
fn a_false_assumption_traps() {
    for program in c("int zero; int main(void) { __builtin_assume(zero); }", &[]) {
        assert_eq!(run(&program), Err("the condition of __builtin_assume is false".into()));
    }
}

#[test]
fn only_exact_lifetime_markers_make_a_scope() {
    let rows = [
        ("START(a) START(b) USE(a) END(b) END(a)", 2),
        ("START(a) START(b) END(a) USE(b) END(b)", 1),
        ("%early = getelementptr i8, ptr %a, i64 1  START(a) USE(early) END(a)", 0),
        ("START(a) %late = getelementptr i8, ptr %a, i64 1  END(a) USE(late)", 0),
        ("START(a) END(a) START(a) END(a)", 0),
        ("START(a) %c = alloca i32  END(a) USE(c)", 0),
        ("START(a) br i1 %p, label %x, label %y  x: END(a) br label %y  y:", 0),
    ];
    for (body, scopes) in rows {
        let body = body
            .replace("START(", "call void @llvm.lifetime.start.p0(i64 4, ptr %")
            .replace("END(", "call void @llvm.lifetime.end.p0(i64 4, ptr %")
            .replace("USE(", "call void @use(ptr %");
        let program = ir(&format!(
            "declare void @llvm.lifetime.start.p0(i64, ptr)
            declare void @llvm.lifetime.end.p0(i64, ptr)
            declare void @use(ptr)
            define void @f(i1 %p) {{ %a = alloca i32  %b = alloca i32  {body} ret void }}
            define i32 @main() {{ ret i32 0 }}"
        ));
        let ops = instructions(&program, "f").into_iter().map(|it| it.op);
        assert_eq!(ops.filter(|op| matches!(op, Op::SaveStack { .. })).count(), scopes, "{body}");
    }
}
