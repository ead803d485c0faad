//! The instructions in which a trace is written. In a template, `{r}` is the register that gets a
//! value and `{w}` its lower half, `{v}` is a number and `{a}` the address.

/// An assembly language for the litmus test of a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// It has no dependencies, and here no accesses of mixed sizes.
    X86_64,
    /// Likewise, for models that take only the tests of 32 bits.
    X86,
    /// An update is an exclusive pair.
    RiscV,
    /// An update is a swap.
    AArch64,
}

/// Instructions, by the power of two of their size in bytes.
type BySize = [Option<&'static str>; 4];

pub(super) struct Syntax {
    pub head: &'static str,
    /// The type of variables and registers.
    pub word: &'static str,
    /// Those that are free for addresses and results, as the head and the condition spell them.
    pub registers: Vec<String>,
    pub load: BySize,
    pub store: BySize,
    pub update: BySize,
    /// Whether an update has a register `{ok}`, which is 0 if it succeeds.
    pub can_fail: bool,
    pub sync: &'static str,
    pub arithmetic: Option<Arithmetic>,
}

/// How addresses are computed. A register of its own stays 0, and gathers the dependencies.
pub(super) struct Arithmetic {
    pub depend_on: &'static str,
    /// Each leaves its result in `computed`.
    pub add_dependencies: &'static str,
    pub add_offset: &'static str,
    pub computed: &'static str,
}

impl Dialect {
    /// All of them.
    pub const ALL: [Dialect; 4] = [Dialect::RiscV, Dialect::X86_64, Dialect::X86, Dialect::AArch64];

    /// Whether its tests state the dependencies that times give.
    pub fn has_dependencies(self) -> bool {
        self.syntax().arithmetic.is_some()
    }

    pub(super) fn syntax(self) -> Syntax {
        let numbered = |letter, numbers: std::ops::Range<u32>| {
            numbers.map(|it| format!("{letter}{it}")).collect()
        };
        match self {
            Dialect::X86_64 => Syntax {
                head: "X86_64",
                word: "uint64_t",
                registers: "rax rbx rcx rdx rsi rdi r8 r9 r10 r11 r12 r13 r14 r15"
                    .split(' ')
                    .map(String::from)
                    .collect(),
                load: [None, None, None, Some("movq ({a}),%{r}")],
                store: [None, None, None, Some("movq ${v},({a})")],
                update: [None, None, None, Some("movq ${v},%{r}; xchgq %{r},({a})")],
                can_fail: false,
                sync: "mfence",
                arithmetic: None,
            },
            Dialect::X86 => Syntax {
                head: "X86",
                word: "int",
                registers: ["EAX", "EBX", "ECX", "EDX", "ESI", "EDI"].map(String::from).into(),
                load: [None, None, None, Some("MOV {r},[{a}]")],
                store: [None, None, None, Some("MOV [{a}],${v}")],
                update: [None, None, None, Some("MOV {r},${v}; XCHG [{a}],{r}")],
                can_fail: false,
                sync: "MFENCE",
                arithmetic: None,
            },
            Dialect::RiscV => Syntax {
                head: "RISCV",
                word: "uint64_t",
                registers: numbered('x', 4..32),
                load: ["lbu {r},0({a})", "lhu {r},0({a})", "lwu {r},0({a})", "ld {r},0({a})"]
                    .map(Some),
                store: [
                    "li x1,{v}; sb x1,0({a})",
                    "li x1,{v}; sh x1,0({a})",
                    "li x1,{v}; sw x1,0({a})",
                    "li x1,{v}; sd x1,0({a})",
                ]
                .map(Some),
                update: [None, None, None, Some("li x1,{v}; lr.d {r},0({a}); sc.d {ok},x1,0({a})")],
                can_fail: true,
                sync: "fence rw,rw",
                arithmetic: Some(Arithmetic {
                    depend_on: "xor x2,{r},{r}; or x3,x3,x2",
                    add_dependencies: "add x2,{a},x3",
                    add_offset: "addi x2,{a},{v}",
                    computed: "x2",
                }),
            },
            Dialect::AArch64 => Syntax {
                head: "AArch64",
                word: "uint64_t",
                registers: numbered('X', 3..31),
                load: ["LDRB {w},[{a}]", "LDRH {w},[{a}]", "LDR {w},[{a}]", "LDR {r},[{a}]"]
                    .map(Some),
                store: [
                    "MOV W0,#{v}; STRB W0,[{a}]",
                    "MOV W0,#{v}; STRH W0,[{a}]",
                    "MOV W0,#{v}; STR W0,[{a}]",
                    "MOV X0,#{v}; STR X0,[{a}]",
                ]
                .map(Some),
                update: [
                    "MOV W0,#{v}; SWPB W0,{w},[{a}]",
                    "MOV W0,#{v}; SWPH W0,{w},[{a}]",
                    "MOV W0,#{v}; SWP W0,{w},[{a}]",
                    "MOV X0,#{v}; SWP X0,{r},[{a}]",
                ]
                .map(Some),
                can_fail: false,
                sync: "DMB SY",
                arithmetic: Some(Arithmetic {
                    depend_on: "EOR X1,{r},{r}; ORR X2,X2,X1",
                    add_dependencies: "ADD X1,{a},X2",
                    add_offset: "ADD X1,{a},#{v}",
                    computed: "X1",
                }),
            },
        }
    }
}
