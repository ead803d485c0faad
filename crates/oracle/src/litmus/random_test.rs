//! Small random litmus tests, put together from pieces of code that can each be left out.

use super::Feature::{self, *};
use cat::Variants;
use fastrand::Rng;
use litmus::{Program, Settings, State, Test};
use source::Diagnostic;
use std::collections::BTreeSet;
use std::fmt;

/// A piece of code, and how many accesses it counts for. `{r}` is a new register, `{s}` one that
/// has been loaded, `{x}` a variable, `{v}` a number above 0, `{c}` a small one, and `{l}` a label.
type Piece = (Feature, usize, &'static str);

#[derive(Debug)]
struct Dialect {
    language: &'static str,
    /// The initial state, and what each thread `{t}` adds to it.
    init: [&'static str; 2],
    /// How instructions name x and y.
    variables: [&'static str; 2],
    /// What a register's number follows, in a condition.
    register: &'static str,
    pieces: &'static [Piece],
}

const C: Dialect = Dialect {
    language: "C",
    init: ["p=x; o=x;", ""],
    variables: ["x", "y"],
    register: "r1",
    pieces: &[
        (Plain, 1, "r1{r} = atomic_load_explicit({x}, memory_order_acquire);"),
        (Plain, 1, "r1{r} = *{x};"),
        (Plain, 1, "atomic_store_explicit({x}, {v}, memory_order_relaxed);"),
        (Plain, 1, "*{x} = {v};"),
        (Plain, 0, "atomic_thread_fence(memory_order_seq_cst);"),
        (Update, 1, "r1{r} = atomic_exchange_explicit({x}, {v}, memory_order_relaxed);"),
        (Update, 1, "r1{r} = atomic_fetch_add_explicit({x}, 1, memory_order_acq_rel);"),
        (Update, 3, "r1{r} = atomic_compare_exchange_strong({x}, z, {v});"),
        (ComputedValue, 1, "*{x} = r1{s} + 1;"),
        (ComputedValue, 1, "*{x} = r1{s};"),
        (Branch, 1, "if (r1{s} == {c}) { *{x} = {v}; }"),
        (Branch, 1, "if (r1{s}) { r1{r} = *{x}; } else { *{x} = {v}; }"),
        (Loop, 2, "while (*{x} == 0) { r13 = 1; }"),
        (ComputedAddress, 2, "q = *p; r1{r} = *q;"),
        (ComputedAddress, 2, "q = *p; *q = {v};"),
        (ComputedAddress, 1, "*p = y;"),
        (ComputedAddress, 2, "q = *o; *p = q;"),
        (ComputedAddress, 1, "*o = y;"),
    ],
};

const AARCH64: Dialect = Dialect {
    language: "AArch64",
    init: ["int *p=x;", "{t}:X1=x; {t}:X2=y; {t}:X3=p;"],
    variables: ["X1", "X2"],
    register: "X1",
    pieces: &[
        (Plain, 1, "LDR W1{r},[{x}]"),
        (Plain, 1, "LDAR W1{r},[{x}]"),
        (Plain, 1, "MOV W4,#{v};STR W4,[{x}]"),
        (Plain, 1, "MOV W4,#{v};STLR W4,[{x}]"),
        (Plain, 0, "DMB SY"),
        (Update, 2, "MOV W4,#{v};SWP W4,W1{r},[{x}]"),
        (Update, 2, "MOV W4,#1;LDADD W4,W1{r},[{x}]"),
        (Update, 2, "MOV W4,#{v};MOV W1{r},#{c};CAS W1{r},W4,[{x}]"),
        (Update, 2, "MOV W4,#{v};LDXR W1{r},[{x}];STXR W5,W4,[{x}]"),
        (ComputedValue, 1, "ADD W4,W1{s},#1;STR W4,[{x}]"),
        (ComputedValue, 1, "STR W1{s},[{x}]"),
        (ComputedValue, 1, "MOV W4,#{v};CMP W1{s},#{c};CSEL W4,W4,WZR,EQ;STR W4,[{x}]"),
        (Branch, 1, "CBZ W1{s},{l};MOV W4,#{v};STR W4,[{x}];{l}:"),
        (Branch, 1, "CMP W1{s},#{c};B.NE {l};LDR W1{r},[{x}];{l}:"),
        (Loop, 2, "{l}:;LDR W1{r},[{x}];CBZ W1{r},{l}"),
        (ComputedAddress, 1, "EOR W5,W1{s},W1{s};LDR W1{r},[{x},W5,SXTW]"),
        (ComputedAddress, 2, "LDR X6,[X3];LDR W1{r},[X6]"),
        (ComputedAddress, 2, "LDR X6,[X3];MOV W4,#{v};STR W4,[X6]"),
        (ComputedAddress, 1, "STR X2,[X3]"),
    ],
};

const RISCV: Dialect = Dialect {
    language: "RISCV",
    init: ["int *p=x;", "{t}:x5=x; {t}:x6=y; {t}:x7=p;"],
    variables: ["x5", "x6"],
    register: "x1",
    pieces: &[
        (Plain, 1, "lw x1{r},0({x})"),
        (Plain, 1, "lw x1{r},0({x})"),
        (Plain, 1, "li x8,{v};sw x8,0({x})"),
        (Plain, 1, "li x8,{v};sw x8,0({x})"),
        (Plain, 0, "fence rw,rw"),
        (Update, 1, "li x8,{v};amoswap.w x1{r},x8,({x})"),
        (Update, 1, "li x8,1;amoadd.w.aq x1{r},x8,({x})"),
        (Update, 2, "li x8,{v};lr.w x1{r},0({x});sc.w x9,x8,0({x})"),
        (ComputedValue, 1, "addi x8,x1{s},1;sw x8,0({x})"),
        (ComputedValue, 1, "xor x8,x1{s},x1{s};ori x8,x8,{v};sw x8,0({x})"),
        (Branch, 1, "li x8,{c};bne x1{s},x8,{l};li x8,{v};sw x8,0({x});{l}:"),
        (Loop, 2, "{l}:;lw x1{r},0({x});beq x1{r},x0,{l}"),
        (ComputedAddress, 2, "ld x9,0(x7);lw x1{r},0(x9)"),
        (ComputedAddress, 2, "ld x9,0(x7);li x8,{v};sw x8,0(x9)"),
        (ComputedAddress, 1, "sd x6,0(x7)"),
    ],
};

const MIXED: Dialect = Dialect {
    language: "AArch64",
    init: ["uint16_t x; uint16_t y;", "{t}:X1=x; {t}:X2=y;"],
    variables: ["X1", "X1"],
    register: "X1",
    pieces: &[
        (MixedSizes, 2, "LDRH W1{r},[{x}]"),
        (MixedSizes, 1, "LDRB W1{r},[{x},#{c}]"),
        (MixedSizes, 2, "MOV W4,#{v}001;STRH W4,[{x}]"),
        (MixedSizes, 1, "MOV W4,#{v};STRB W4,[{x},#{c}]"),
        (MixedSizes, 2, "MOV W4,#{v};SWPB W4,W1{r},[{x}]"),
        (MixedSizes, 2, "ADD W4,W1{s},#1;STRH W4,[{x}]"),
        (MixedSizes, 1, "CBZ W1{s},{l};MOV W4,#{v};STRB W4,[{x},#{c}];{l}:"),
    ],
};

/// A litmus test, as its text.
#[derive(Clone, Debug)]
pub struct RandomTest {
    dialect: &'static Dialect,
    threads: Vec<Vec<String>>,
    /// `locations` and `filter`.
    extras: Vec<String>,
    condition: String,
}

impl RandomTest {
    /// The bound on loops under which the tests are small.
    pub const UNROLL: u32 = 1;

    /// The test of a seed.
    pub fn of_seed(seed: u64) -> Self {
        Self::generate(&mut Rng::with_seed(seed), &mut BTreeSet::new())
    }

    pub(super) fn generate(rng: &mut Rng, features: &mut BTreeSet<Feature>) -> Self {
        let dialect = [&C, &C, &C, &AARCH64, &AARCH64, &RISCV, &RISCV, &MIXED][rng.usize(..8)];
        let mut threads = vec![Vec::new(); [2, 2, 3][rng.usize(..3)]];
        let mut loaded = vec![0; threads.len()];
        let (mut left, mut turn) = (rng.usize(4..=7), 0);
        while left > 0 {
            let thread = turn % threads.len();
            // Plain accesses, which are first, and pieces that use a loaded value come up more often.
            let among = if rng.usize(..3) == 0 { 4 } else { dialect.pieces.len() };
            let tries = [(); 3].map(|()| dialect.pieces[rng.usize(..among)]);
            let using = tries.iter().find(|piece| piece.2.contains("{s}") && loaded[thread] > 0);
            let (feature, cost, code) = *using.unwrap_or(&tries[0]);
            if cost > left || code.contains("{s}") && loaded[thread] == 0 {
                continue;
            }
            let code = code
                .replace("{s}", &rng.usize(..loaded[thread].max(1)).to_string())
                .replace("{x}", dialect.variables[usize::from(rng.usize(..4) == 0)])
                .replace("{v}", &rng.u8(1..=2).to_string())
                .replace("{c}", &rng.u8(0..=1).to_string())
                .replace("{l}", &format!("L{turn}"));
            threads[thread].push(code.replace("{r}", &loaded[thread].to_string()));
            loaded[thread] += usize::from(code.contains("{r}"));
            features.insert(feature);
            (left, turn) = (left - cost, turn + 1);
        }
        // Matrices are laid out by their size.
        let fence =
            dialect.pieces.iter().find(|piece| piece.1 == 0).filter(|_| rng.usize(..20) == 0);
        if let Some((.., fence)) = fence {
            features.insert(ManyEvents);
            threads[0]
                .insert(0, format!("{};", fence.trim_end_matches(';')).repeat(rng.usize(8..70)));
        }
        let mut cells = vec!["x".to_owned(), "y".to_owned()];
        for (thread, &count) in loaded.iter().enumerate() {
            cells.extend((0..count).map(|n| format!("{thread}:{}{n}", dialect.register)));
        }
        let mut extras = Vec::new();
        if rng.bool() {
            let shown = cells.iter().filter(|_| rng.usize(..4) > 0).map(|cell| format!("{cell};"));
            extras.push(format!("locations [{}]", String::from_iter(shown)));
        }
        if rng.usize(..6) == 0 {
            features.insert(Filter);
            extras.push(format!("filter ~{}", proposition(rng, &cells, 1)));
        }
        let quantifier = ["exists", "exists", "~exists", "forall"][rng.usize(..4)];
        features.extend((quantifier == "forall").then_some(Forall));
        let condition = format!("{quantifier} {}", proposition(rng, &cells, 2));
        Self { dialect, threads, extras, condition }
    }

    /// The variants that it needs.
    pub fn variants(&self) -> Variants {
        Variants::from_iter((self.dialect.pieces[0].0 == MixedSizes).then(|| "mixed".to_owned()))
    }

    /// Its program, for a model that uses these names.
    pub fn program(&self, names: &BTreeSet<String>) -> Result<Program, Diagnostic> {
        let settings = Settings {
            unroll: Some(Self::UNROLL),
            variants: &self.variants(),
            registers: false,
            bell: None,
            names,
            hexadecimal: false,
            macros: None,
        };
        Test::parse("random.litmus", &self.to_string())?.program(&settings)
    }

    /// Lets one final state decide the condition.
    pub(super) fn ask_for(&mut self, state: &State) {
        let state = state.to_string().trim_end_matches(';').replace(';', " /\\");
        let start = if self.condition.starts_with("forall") { "forall ~" } else { "exists " };
        self.condition = format!("{start}({state})");
    }

    /// Each test with one piece less.
    pub(super) fn simpler(&self) -> Vec<Self> {
        let mut tests = Vec::new();
        for (thread, pieces) in self.threads.iter().enumerate() {
            for place in 0..pieces.len() {
                let mut test = self.clone();
                test.threads[thread].remove(place);
                tests.push(test);
            }
        }
        for place in 0..self.extras.len() {
            let mut test = self.clone();
            test.extras.remove(place);
            tests.push(test);
        }
        tests
    }

    fn write_functions(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (thread, pieces) in self.threads.iter().enumerate() {
            writeln!(f, "P{thread}(int *x, int *y, int *z, int **p, int **o) {{")?;
            writeln!(f, "  int r10 = 0; int r11 = 0; int r12 = 0; int r13 = 0; int *q;")?;
            pieces.iter().try_for_each(|piece| writeln!(f, "  {piece}"))?;
            writeln!(f, "}}")?;
        }
        Ok(())
    }

    fn write_table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = self.threads.iter().enumerate().map(|(thread, pieces)| {
            let cells = pieces.iter().flat_map(|piece| piece.split(';')).map(str::to_owned);
            Vec::from_iter([format!("P{thread}")].into_iter().chain(cells))
        });
        let columns = Vec::from_iter(columns);
        for row in 0..columns.iter().map(Vec::len).max().unwrap_or(0) {
            let cell = |column: &Vec<String>| format!("{:22}", column.get(row).map_or("", |s| s));
            writeln!(f, " {};", Vec::from_iter(columns.iter().map(cell)).join("| "))?;
        }
        Ok(())
    }
}

fn proposition(rng: &mut Rng, cells: &[String], depth: u32) -> String {
    if depth == 0 || rng.usize(..4) == 0 {
        return format!(
            "({}={})",
            cells[rng.usize(..cells.len())],
            [0, 0, 1, 1, 2][rng.usize(..5)]
        );
    }
    let (left, right) = (proposition(rng, cells, depth - 1), proposition(rng, cells, depth - 1));
    format!("({left} {} {right})", ["/\\", "/\\", "\\/", "/\\ ~"][rng.usize(..4)])
}

impl fmt::Display for RandomTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Dialect { language, init: [shared, own], .. } = self.dialect;
        let own = (0..self.threads.len()).map(|thread| own.replace("{t}", &thread.to_string()));
        writeln!(f, "{language} random\n{{ {shared} {} }}", Vec::from_iter(own).join(" "))?;
        if *language == "C" { self.write_functions(f) } else { self.write_table(f) }?;
        self.extras.iter().try_for_each(|line| writeln!(f, "{line}"))?;
        writeln!(f, "{}", self.condition)
    }
}
