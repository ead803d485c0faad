//! The commands that have no peer, or sizes that no peer reaches.

use crate::program::Program;
use crate::run::{Bench, CORPUS, Usage, count, finish, report};
use crate::sheet::{Sheet, row};
use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use serde_json::Value;
use std::process::Command;

/// A start-up is timed as the mean of so many runs.
const STARTS: u32 = 40;

#[derive(Args)]
pub struct Arguments {
    topic: Topic,
}

#[derive(Clone, Copy, ValueEnum)]
enum Topic {
    /// `check` on a small program, beside its compiler
    Start,
    /// `check` on many plain accesses
    Plain,
    /// `linearize` with many calls
    Linearize,
    /// `repair --relax`
    Repair,
    /// `mapping` at sizes that take Memalloy hours
    Mapping,
    /// `uarch` on large tests, and `stack`
    Uarch,
    /// `rtl` on the example processor
    Rtl,
    /// `protocol` on the example protocols
    Protocol,
}

/// Commands that run in one folder.
struct Table {
    folder: &'static str,
    /// The words that all start with, and those that follow each and are not shown.
    shared: [&'static str; 2],
    /// A heading, and the field of the report that it shows.
    count: Option<(&'static str, &'static str)>,
    rows: &'static [&'static str],
}

const LINEARIZE: Table = Table {
    folder: "examples/libraries",
    shared: ["linearize", "--jobs 1"],
    count: Some(("Blocked executions", "blocked")),
    rows: &[
        "michael_scott.c --spec queue --ops 9",
        "michael_scott.c --spec queue --ops 11",
        "treiber.c --spec stack --ops 9",
        "treiber.c --spec stack --ops 12",
        "herlihy_wing.c --spec queue --ops 8 -- -DWEAK",
    ],
};

const REPAIR: Table = Table {
    folder: "examples",
    shared: ["repair --relax", "--jobs 1"],
    count: Some(("Checks", "checks")),
    rows: &["ticket_lock.c", "mcs_lock.c"],
};

const MAPPING: Table = Table {
    folder: "../shared/corpus/compare/models",
    shared: ["mapping", ""],
    count: None,
    rows: &[
        "c11-x86 --from c11_simp.cat --to x86tso.cat --events 5",
        "c11-x86 --from c11_lahav.cat --to x86tso.cat --events 6",
        "c11-power-leading --from c11_lahav.cat --to ppc.cat --events 6",
        "c11-armv8 --from c11_lahav.cat --to aarch64.cat --events 6",
        "c11-x86 --from rc11 --to tso --events 6",
        "c11-power-leading --from rc11 --to power --events 6",
    ],
};

const UARCH: Table = Table {
    folder: "examples/uarch",
    shared: ["uarch", "../../benchmarks/uarch --jobs 1"],
    count: Some(("Tests", "tests")),
    rows: &["out-of-order.uarch", "CORPUS/uspec/coatcheck/gem5.uarch"],
};

const STACK: Table = Table {
    folder: "examples/uarch",
    shared: [
        "stack --from rc11",
        "CORPUS/uspec/tricheck/templates/corr.litmus CORPUS/uspec/tricheck/templates/iriw.litmus \
         CORPUS/uspec/tricheck/templates/mp.litmus CORPUS/uspec/tricheck/templates/wrc.litmus \
         CORPUS/uspec/tricheck/templates/sb-solution.litmus --jobs 1",
    ],
    count: Some(("Tests", "tests")),
    rows: &[
        "--mapping c11-riscv --uarch riscv-non-atomic.uarch",
        "--mapping c11-power-trailing --uarch power-non-atomic.uarch",
        "--mapping c11-riscv --uarch CORPUS/uspec/tricheck/RV-A9like.uarch",
    ],
};

const RTL: Table = Table {
    folder: "examples/rtl",
    shared: ["rtl quad/design.toml --model tso", "--jobs 1"],
    count: Some(("Tests", "tests")),
    rows: &[
        "tests",
        "tests/MP.litmus --no-induction --depth 20",
        "tests/IRIW.litmus --no-induction --depth 20",
    ],
};

const PROTOCOL: Table = Table {
    folder: "examples/protocols",
    shared: ["protocol -D CACHES=3", ""],
    count: None,
    rows: &["msi.m --model sc", "mesi.m --model tso", "lazy.m --model tso"],
};

pub fn run(arguments: &Arguments, bench: &Bench, sheet: &mut Sheet) -> Result<()> {
    match arguments.topic {
        Topic::Start => start(bench, sheet),
        Topic::Plain => plain(bench, sheet),
        Topic::Linearize => LINEARIZE.run(bench, sheet),
        Topic::Repair => REPAIR.run(bench, sheet),
        Topic::Mapping => MAPPING.run(bench, sheet),
        Topic::Uarch => UARCH.run(bench, sheet).and_then(|()| STACK.run(bench, sheet)),
        Topic::Rtl => RTL.run(bench, sheet),
        Topic::Protocol => PROTOCOL.run(bench, sheet),
    }
}

impl Table {
    fn run(&self, bench: &Bench, sheet: &mut Sheet) -> Result<()> {
        let [first, last] = self.shared;
        let heading = self.count.map(|it| format!(" | {}", it.0)).unwrap_or_default();
        sheet.table(&format!("`weakmem {first}` | Verdict{heading} | CPU s | Wall s"));
        for own in self.rows {
            let (options, flags) = own.split_at(own.find(" -- ").unwrap_or(own.len()));
            let words = format!("{first} {options} {last}{flags}")
                .replace("CORPUS", &format!("../../{CORPUS}"));
            let mut command = bench.weakmem(&words);
            let (report, usage) = report(command.current_dir(bench.root.join(self.folder)))?;
            ensure!(report["reason"] != "timeout", "`{words}` ran out of time");
            let count = self.count.map(|(_, field)| match &report[field] {
                Value::Array(list) => format!(" | {}", list.len()),
                number => format!(" | {number}"),
            });
            row!(
                sheet,
                "`{}` | {}{} | {:.2} | {:.2}",
                own.replace("CORPUS/uspec/", ""),
                report["verdict"].as_str().unwrap_or_default(),
                count.unwrap_or_default(),
                usage.cpu_seconds,
                usage.wall_seconds,
            );
        }
        Ok(())
    }
}

fn start(bench: &Bench, sheet: &mut Sheet) -> Result<()> {
    let mut clang = Command::new("clang");
    clang.args(["-S", "-emit-llvm", "-g", "-O0", "-o", "-"]).current_dir(&bench.root);
    let mut commands = [bench.weakmem("check"), clang];
    commands.iter_mut().for_each(|it| _ = it.arg("examples/spin_lock.c"));
    let mut milliseconds = [0.0; 2];
    for _ in 0..STARTS {
        for (command, mean) in commands.iter_mut().zip(&mut milliseconds) {
            *mean += 1e3 * finish(command)?.1.wall_seconds / f64::from(STARTS);
        }
    }
    let [ours, compiler] = milliseconds;
    sheet.paragraph(format!(
        "`weakmem check examples/spin_lock.c` takes {ours:.0} ms, and `clang -S -emit-llvm -g -O0` \
         on that file {compiler:.0} ms, in the mean of {STARTS} runs."
    ));
    Ok(())
}

fn plain(bench: &Bench, sheet: &mut Sheet) -> Result<()> {
    let program = Program::read(bench.root.join("benchmarks/plain/fill.c"))?;
    let folder = tempfile::tempdir()?;
    sheet.table("Words | CPU s | MB");
    for size in [1, 4, 16].map(|factor| factor * program.size) {
        let program = Program { size, ..program.clone() }.compiled(folder.path())?;
        let (_, Usage { cpu_seconds, megabytes, .. }) =
            count(bench.weakmem("check --jobs 1").arg(program.path), "executions")?;
        row!(sheet, "{size} | {cpu_seconds:.2} | {megabytes:.0}");
    }
    Ok(())
}
