//! Hard litmus tests at any size. A test's name says how to make it: a family, a dialect and sizes
//! with dots between them, as in `writes-ppc-3.3.2`.

use anyhow::{Context, Result, bail, ensure};

/// Each takes herd7 7.58 between 10 and 30 seconds.
pub const HARD: &[&str] = &[
    "locks-spin-2.1.1.1.1",
    "locks-spin-3.2.1.1",
    "locks-spin-3.3.2",
    "locks-spin-4.2.2",
    "locks-xchg-1.1.1.0",
    "locks-xchg-2.1.0",
    "locks-cmpxchg-1.1.1.0",
    "locks-cmpxchg-2.1.0",
    "rcu-ring-1.10",
    "rcu-ring-3.8",
    "rcu-ring-6.5",
    "rcu-ring-9.2",
    "writes-x86-2.1.1.1.0",
    "writes-aarch64-1.1.1.1",
    "writes-aarch64-3.1.1",
    "writes-arm-2.1.1.1.0",
    "writes-ppc-2.1.1.1.0",
    "writes-riscv-3.3.2.1",
    "spin-x86-4.2.2",
    "spin-x86-4.3.1",
    "spin-arm-4.2.2",
    "spin-arm-4.3.1",
    "spin-ppc-3.3.2",
    "spin-riscv-4.2.2",
];

/// Series in which the candidates grow, for the table of memory.
pub const GROWING: &[&[&str]] = &[
    &["writes-x86-2.2", "writes-x86-3.3.2", "writes-x86-3.3.2.2"],
    &["locks-spin-1.1.1", "locks-spin-1.1.1.1.1.1", "locks-spin-1.1.1.1.1.1.1.1"],
    &["rcu-ring-2.2", "rcu-ring-5.5", "rcu-ring-7.7"],
];

/// A test, and how to run it.
pub struct Generated {
    pub text: String,
    /// The folder of the corpus whose model it needs.
    pub folder: &'static str,
    pub unroll: Option<usize>,
}

/// How an architecture spells the few things that the tests do. In the instructions, `{at}` is a
/// place, `{value}` a number, `{to}` a register, and `;` separates two.
struct Assembly {
    /// The folder of the corpus, and the dialect in a test's name.
    folder: &'static str,
    header: &'static str,
    /// The registers that hold the addresses of `x` and `y`, if the architecture needs them.
    pointers: Option<[&'static str; 2]>,
    /// The register that is read into, as the condition names it.
    result: &'static str,
    store: &'static str,
    load: &'static str,
    /// Goes back to `{label}` unless the register holds the number.
    repeat: &'static str,
}

const ASSEMBLIES: [Assembly; 5] = [
    Assembly {
        folder: "x86",
        header: "X86",
        pointers: None,
        result: "EAX",
        store: "MOV [{at}],${value}",
        load: "MOV EAX,[{at}]",
        repeat: "CMP EAX,${value};JNE {label}",
    },
    Assembly {
        folder: "aarch64",
        header: "AArch64",
        pointers: Some(["X2", "X3"]),
        result: "X1",
        store: "MOV W0,#{value};STR W0,[{at}]",
        load: "LDR W1,[{at}]",
        repeat: "CMP W1,#{value};B.NE {label}",
    },
    Assembly {
        folder: "arm",
        header: "ARM",
        pointers: Some(["R2", "R3"]),
        result: "R1",
        store: "MOV R0,#{value};STR R0,[{at}]",
        load: "LDR R1,[{at}]",
        repeat: "CMP R1,#{value};BNE {label}",
    },
    Assembly {
        folder: "ppc",
        header: "PPC",
        pointers: Some(["r2", "r3"]),
        result: "r1",
        store: "li r4,{value};stw r4,0({at})",
        load: "lwz r1,0({at})",
        repeat: "cmpwi r1,{value};bne {label}",
    },
    Assembly {
        folder: "riscv",
        header: "RISCV",
        pointers: Some(["x7", "x8"]),
        result: "x6",
        store: "li x5,{value};sw x5,0({at})",
        load: "lw x6,0({at})",
        repeat: "li x5,{value};bne x6,x5,{label}",
    },
];

pub fn generate(name: &str) -> Result<Generated> {
    let [family, dialect, sizes] = Vec::from_iter(name.split('-'))[..] else {
        bail!("`{name}` is not of the form FAMILY-DIALECT-SIZES");
    };
    let sizes: Vec<usize> = sizes.split('.').map(str::parse).collect::<Result<_, _>>()?;
    ensure!(sizes.len() >= 2 && sizes.iter().all(|&size| size <= 100), "bad sizes in `{name}`");
    let assembly =
        || ASSEMBLIES.iter().find(|row| row.folder == dialect).context("no such dialect");
    let kernel = |text| Generated { text, folder: "lkmm", unroll: None };
    Ok(match (family, dialect, &sizes[..]) {
        ("locks", "spin" | "xchg" | "cmpxchg", _) => kernel(locks(name, dialect, &sizes)),
        ("rcu", "ring", &[periods, readers]) => kernel(rcu_ring(name, periods, readers)),
        ("writes", ..) => assembly()?.writes(name, &sizes),
        ("spin", _, &[unroll, first, second]) => {
            Generated { unroll: Some(unroll), ..assembly()?.spin_loops(name, [first, second]) }
        }
        _ => bail!("no generator makes `{name}`"),
    })
}

/// One lock, and a number of critical sections for each thread. Each section writes a variable of
/// its own and reads that of the next, and the condition asks whether all can miss those writes.
/// A thread with no section only looks at the lock and at two variables.
fn locks(name: &str, lock: &str, sections: &[usize]) -> String {
    const BYSTANDER: &str =
        "\tint r0 = READ_ONCE(*l);\n\tint r1 = READ_ONCE(*x0);\n\tint r2 = READ_ONCE(*x1);\n";
    let total: usize = sections.iter().sum();
    let (mut threads, mut missed, mut taken) = (Vec::new(), Vec::new(), Vec::new());
    for (thread, &count) in sections.iter().enumerate() {
        let mut body = String::from(if count == 0 { BYSTANDER } else { "" });
        for _ in 0..count {
            let (own, next) = (missed.len(), (missed.len() + 1) % total);
            let (enter, leave) = match lock {
                "spin" => ("spin_lock(l)".to_owned(), "spin_unlock(l)"),
                "xchg" => {
                    (format!("int r{} = xchg_acquire(l, 1)", 100 + own), "smp_store_release(l, 0)")
                }
                _ => (
                    format!("int r{} = cmpxchg_acquire(l, 0, 1)", 100 + own),
                    "smp_store_release(l, 0)",
                ),
            };
            body += &format!("\t{enter};\n\tWRITE_ONCE(*x{own}, 1);\n");
            body += &format!("\tint r{own} = READ_ONCE(*x{next});\n\t{leave};\n");
            missed.push(format!("{thread}:r{own}=0"));
            taken.push(format!("{thread}:r{}=0", 100 + own));
        }
        threads.push(body);
    }
    let (parameter, filter) = match lock {
        "spin" => ("spinlock_t *l, ", String::new()),
        _ => ("int *l, ", format!("filter ({})\n", taken.join(" /\\ "))),
    };
    c_test(name, parameter, total, &threads) + &filter + &exists(&missed)
}

/// A ring of threads, each of which reads one variable and writes the next: some around a grace
/// period, the others in a read-side critical section.
fn rcu_ring(name: &str, periods: usize, readers: usize) -> String {
    let total = periods + readers;
    let thread = |at: usize| {
        let read = format!("\tint r0 = READ_ONCE(*x{at});\n");
        let write = format!("\tWRITE_ONCE(*x{}, 1);\n", (at + 1) % total);
        if at < periods {
            format!("{read}\tsynchronize_rcu();\n{write}")
        } else {
            format!("\trcu_read_lock();\n{read}{write}\trcu_read_unlock();\n")
        }
    };
    let seen = Vec::from_iter((0..total).map(|at| format!("{at}:r0=1")));
    c_test(name, "", total, &Vec::from_iter((0..total).map(thread))) + &exists(&seen)
}

fn c_test(name: &str, first_parameter: &str, variables: usize, threads: &[String]) -> String {
    let parameters = Vec::from_iter((0..variables).map(|at| format!("int *x{at}"))).join(", ");
    let function = |(at, body)| format!("P{at}({first_parameter}{parameters})\n{{\n{body}}}\n\n");
    format!("C {name}\n\n{{}}\n\n{}", String::from_iter(threads.iter().enumerate().map(function)))
}

fn exists(conjuncts: &[String]) -> String {
    format!("exists ({})\n", conjuncts.join(" /\\ "))
}

impl Assembly {
    /// Each thread writes so many values to `x`, and then reads it.
    fn writes(&self, name: &str, counts: &[usize]) -> Generated {
        let mut values = 1..;
        let thread = |&count: &usize| {
            let stores = values.by_ref().take(count).map(|value| self.fill(self.store, 0, value));
            Vec::from_iter(stores.chain([self.fill(self.load, 0, 0)])).join(";")
        };
        self.test(name, &Vec::from_iter(counts.iter().map(thread)), |_| 1)
    }

    /// Each of two threads counts its variable up, and then waits for the other's last value.
    fn spin_loops(&self, name: &str, counts: [usize; 2]) -> Generated {
        let thread = |own: usize| {
            let stores = (1..=counts[own]).map(|value| self.fill(self.store, own, value) + ";");
            let wait = format!("{{label}}:;{};{}", self.load, self.repeat);
            let wait = self.fill(&wait, 1 - own, counts[1 - own]);
            String::from_iter(stores) + &wait.replace("{label}", &format!("L{own}"))
        };
        self.test(name, &[thread(0), thread(1)], |own| counts[1 - own])
    }

    fn fill(&self, instructions: &str, variable: usize, value: usize) -> String {
        let place = self.pointers.unwrap_or(["x", "y"])[variable];
        instructions.replace("{at}", place).replace("{value}", &value.to_string())
    }

    /// `asked` gives, by thread, the value that the condition wants in its register.
    fn test(&self, name: &str, threads: &[String], asked: impl Fn(usize) -> usize) -> Generated {
        let mut text = format!("{} {name}\n{{\n", self.header);
        for thread in 0..threads.len() {
            text.extend(self.pointers.map(|[x, y]| format!("{thread}:{x}=x; {thread}:{y}=y;\n")));
        }
        text += "}\n";
        let column = |(at, code): (usize, &String)| {
            Vec::from_iter(format!("P{at};{code}").split(';').map(str::to_owned))
        };
        let columns = Vec::from_iter(threads.iter().enumerate().map(column));
        for row in 0..columns.iter().map(Vec::len).max().unwrap_or(0) {
            let cell =
                |column: &Vec<String>| format!(" {:16}", column.get(row).map_or("", |cell| cell));
            text += &(Vec::from_iter(columns.iter().map(cell)).join("|") + ";\n");
        }
        let wanted = |thread| format!("{thread}:{}={}", self.result, asked(thread));
        text += &exists(&Vec::from_iter((0..threads.len()).map(wanted)));
        Generated { text, folder: self.folder, unroll: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_name_makes_a_test_of_that_name() {
        for name in HARD.iter().chain(GROWING.iter().copied().flatten()) {
            let text = generate(name).unwrap().text;
            assert!(text.lines().next().unwrap().ends_with(name), "{text}");
        }
    }

    #[test]
    fn a_name_that_no_generator_knows_is_refused() {
        for name in ["locks", "locks-ticket-1.1", "writes-mips-2.2", "spin-x86-2.2", "rcu-ring-a.b"]
        {
            assert!(generate(name).is_err(), "{name}");
        }
    }
}
