//! A text of any size for each way in which a format can grow.

/// One of those ways.
pub struct Growth {
    pub name: &'static str,
    /// About what a large file of a user's has.
    pub usual: usize,
    pub file: &'static str,
    pub words: &'static str,
    pub text: fn(usize) -> String,
}

const PROTOCOL: &str = include_str!("../../../../examples/protocols/buffers.m");
const BTOR2: &str = include_str!("../../../fuzz/samples/core.btor2");
const DESCRIPTION: &str = include_str!("../../../fuzz/samples/core.toml");
const UARCH: &str = include_str!("../../../fuzz/samples/small.uarch");
const MAIN: &str = "define i32 @main() {\n ret i32 0\n}\n";

/// The files that the commands read besides.
pub const BESIDE: [(&str, &str); 8] = [
    ("sb.litmus", include_str!("../../../../examples/litmus/store_buffering.litmus")),
    ("p.rmm", include_str!("../../../../examples/flags.rmm")),
    ("small.uarch", UARCH),
    ("core.btor2", BTOR2),
    ("core.toml", DESCRIPTION),
    ("p.ll", MAIN),
    ("none", "none\n"),
    ("empty.litmus", "X86 a\n{}\nP0;\n"),
];

type Reader = (&'static str, &'static str);
const IR: Reader = ("p.ll", "check p.ll");
const LITMUS: Reader = ("a.litmus", "litmus -names none a.litmus");
const CAT: Reader = ("m.cat", "litmus -model m.cat sb.litmus");
const RMM: Reader = ("p.rmm", "prove p.rmm --check-certificate absent");
const DESIGN: Reader = ("small.uarch", "uarch small.uarch absent.test");
const TEST: Reader = ("t.test", "uarch small.uarch t.test");
const RTL: &str = "rtl core.toml absent.litmus";
const MURPHI: Reader = ("p.m", "protocol p.m --model sc --rumur ./absent");
const TRACE: Reader = ("t.axe", "monitor t.axe --model tso");

fn each(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

const fn row(
    name: &'static str,
    usual: usize,
    (file, words): Reader,
    text: fn(usize) -> String,
) -> Growth {
    Growth { name, usual, file, words, text }
}

#[rustfmt::skip]
pub const GROWTHS: &[Growth] = &[
    row("IR: functions", 300, IR, |n| each(n, |i| format!("define i32 @f{i}(i32 %a) {{\n %b = add i32 %a, 1\n ret i32 %b\n}}\n")) + MAIN),
    row("IR: blocks of a function", 300, IR, |n| format!("define void @f(i1 %c) {{\n{}b{n}:\n ret void\n}}\n{MAIN}", each(n, |i| format!("b{i}:\n br i1 %c, label %b{}, label %b{n}\n", i + 1)))),
    row("IR: globals and types", 300, IR, |n| each(n, |i| format!("%t{i} = type {{ i32, ptr }}\n@g{i} = global %t{i} {{ i32 1, ptr @g0 }}\n")) + MAIN),
    row("IR: metadata", 1000, IR, |n| each(n, |i| format!("!{i} = !DILocation(line: {i}, scope: !0)\n")) + MAIN),
    row("Litmus: instructions and labels", 200, LITMUS, |n| format!("AArch64 a\n{{}}\nP0;\n{}", each(n, |i| format!("L{i}: BL L0;\n")))),
    row("Litmus: labels in registers", 20, LITMUS, |n| format!("AArch64 a\n{{}}\nP0;\n{}", each(n, |i| format!("L{i}: ADR X0,L{i};\n")))),
    row("Litmus: threads", 10, LITMUS, |n| format!("X86 a\n{{}}\nP0{};\n{}", each(n - 1, |i| format!("|P{}", i + 1)), format!("NOP{};\n", "|NOP".repeat(n - 1)).repeat(20))),
    row("Litmus: state and condition", 200, LITMUS, |n| format!("X86 a\n{{{}}}\nP0;\nexists {}true", each(n, |i| format!("x{i}=1;")), each(n, |i| format!("x{i}=1 /\\ ")))),
    row("Litmus: comments in a line", 200, LITMUS, |n| format!("X86 a\n{}\n{{}}\nP0;\n", "(* a comment *) ".repeat(n))),
    row("Litmus: statements of C", 200, LITMUS, |n| format!("C a\n{{}}\nP0(int *x) {{\n{}}}", each(n, |i| format!("int r{i} = READ_ONCE(*x);\n")))),
    row("Litmus: PTX variables", 200, LITMUS, |n| format!("PTX a\n{{{}}}\nP0@cta 0, gpu 0;\n", each(n, |i| format!("x{i}=0; y{i} @ generic aliases x{i};")))),
    row("Litmus: OpenCL statements", 20, LITMUS, |n| format!("OpenCL a\n{{}}\nP0@wg 0, dev 0 (global int *x) {{\n{}}}", each(n, |i| format!("int r{i} = 1;\n")))),
    row("Cat: definitions", 200, CAT, |n| format!("\"m\"\nlet r0 = po\n{}acyclic r{n}", each(n, |i| format!("let r{} = r{i} | rf\n", i + 1)))),
    row("Cat: axioms", 100, CAT, |n| format!("\"m\"\n{}", each(n, |i| format!("acyclic po | rf as a{i}\n")))),
    row("Cat: operands", 200, CAT, |n| format!("\"m\"\nacyclic po{}", " | rf".repeat(n))),
    row("Bell: tags", 50, ("b.bell", "litmus -bell b.bell sb.litmus"), |n| format!("enum tags = 'a{}\ninstructions R[tags]", each(n, |i| format!(" || 't{i}")))),
    row("Macros", 200, ("k.def", "litmus -macros k.def sb.litmus"), |n| each(n, |i| format!("load{i}(X) __load{{once}}(*X)\n"))),
    row("Configuration: lines", 200, ("o.cfg", "litmus -conf o.cfg sb.litmus"), |n| each(n, |i| format!("unroll {i}\n"))),
    row("List: tests", 100, ("@all", "litmus -names none @all"), |n| "empty.litmus\n".repeat(n)),
    row("List: kinds", 1000, ("kinds", "litmus -kinds kinds sb.litmus"), |n| each(n, |i| format!("T{i} Allowed\n"))),
    row("RMM: statements", 200, RMM, |n| format!("forbidden L0 data x = 0 : [0:1] process registers $r = 0 : [0:1] text\n{}goto L0", each(n, |i| format!("L{i}: read: $r := x; write: x := $r;\n")))),
    row("RMM: variables and macros", 200, RMM, |n| format!("{}forbidden * data\n{}process text {}nop", each(n, |i| format!("macro m{i}() write: x{i} := 1 endmacro\n")), each(n, |i| format!("x{i} = 0 : [0:1]\n")), each(n, |i| format!("m{i}();\n")))),
    row("RMM: registers", 20, RMM, |n| format!("forbidden * process registers\n{}text {}nop", each(n, |i| format!("$r{i} = 0 : [0:1]\n")), each(20, |i| format!("$r{i} := 1;\n")))),
    row("Certificate: configurations", 1000, ("c.json", "prove p.rmm --check-certificate c.json"), |n| format!("{{\"proof\":{{\"forward\":{{\"configurations\":[{}{{\"memory\":[],\"threads\":[]}}]}}}},\"model\":\"absent\"}}", "{\"memory\":[0,2],\"threads\":[[0,[]],[4,[1]]]},".repeat(n))),
    row("µspec: axioms and macros", 100, DESIGN, |n| UARCH.to_owned() + &each(n, |i| format!("DefineMacro \"M{i}\": IsAnyRead i.\nAxiom \"A{i}\": forall microops \"i\", ExpandMacro M{i}.\n"))),
    row("µspec: stages", 100, DESIGN, |n| each(n, |i| format!("StageName {i} \"S{i}\".\nAxiom \"A{i}\": forall microops \"i\", NodeExists (i, S{i}).\n"))),
    row(".test: alternatives", 100, TEST, |n| "Alternative\n0 0 0 0 (Read (VA 0 0) (PA 0 0) (Data 0))\n".repeat(n) + "Permitted"),
    row("BTOR2: nodes", 1000, ("core.btor2", RTL), |n| BTOR2.to_owned() + &each(n, |i| format!("{} add 2 9 8 sum{i}\n", 100 + i))),
    row("Description: probes", 100, ("core.toml", RTL), |n| DESCRIPTION.replace("assume = [", &format!("assume = [{}", "\"tile[0].pc != 3\",\n".repeat(n)))),
    row("Trace: operations", 1000, TRACE, |n| each(n, |i| format!("{}: v{} := {}\n", i % 4, i % 16, i + 1))),
    row("Trace: traces", 200, TRACE, |n| "0: v0 := 1\n1: v0 == 1\ncheck\n".repeat(n)),
    row("Murphi: rules", 100, MURPHI, |n| format!("var b: boolean;\n{}{PROTOCOL}", each(n, |i| format!("rule \"r{i}\" b ==> begin b := false end;\n")))),
    row("Murphi: fields and branches", 100, MURPHI, |n| format!("{PROTOCOL}var r: record {}end;\nrule begin if false then {}end end", each(n, |i| format!("f{i}: boolean;\n")), each(n, |i| format!("elsif r.f{i} then r.f{i} := false\n")))),
    row("Mapping: lines", 100, ("x.map", "mapping x.map --from absent.cat --to tso --events 1"), |n| "# A remark.\n".repeat(n) + "from C\nto C\n* => same\n"),
    row("Witness: steps", 200, ("w.json", "check --replay w.json"), |n| format!("{{\"verdict\":\"violation\",\"error\":{{\"kind\":\"race\",\"message\":\"m\",\"trace\":[{}]}}}}", each(n, |i| format!(",{{\"thread\":{},\"file\":\"p.ll\",\"line\":{i},\"text\":\"load\",\"marked\":false}}", i % 4)).split_off(1))),
    row("Repair: a table in C", 100, ("a.c", "repair a.c --relax"), |n| format!("#include <stdatomic.h>\nenum {{\n{}}};\natomic_int x;\nint main(void) {{ atomic_store(&x, 1); }}\n", each(n, |i| format!("e{i} = {i} ? 1 : 2,\n")))),
];
