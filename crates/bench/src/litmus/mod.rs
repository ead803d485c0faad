//! Times `weakmem litmus` beside herd7, on one core, and checks that their blocks agree.

mod generate;

use crate::peers::Peer;
use crate::run::{Bench, CORPUS, Usage, finish};
use crate::sheet::{Ratio, Sheet, row};
use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use generate::{GROWING, HARD, generate};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The kernel counts CPU time coarsely, so short runs are repeated until they take this long.
const LEAST_SECONDS: f64 = 0.2;

#[derive(Args)]
pub struct Arguments {
    /// What to measure
    #[arg(value_enum)]
    table: Table,
    /// Only the folders or the hard tests whose names contain one of these
    filters: Vec<String>,
    /// The folder that holds litmus/ and cat/ [default: ../shared/corpus]
    #[arg(long, value_name = "FOLDER")]
    corpus: Option<PathBuf>,
    /// Start a process for each test of the corpus, and not one for each folder
    #[arg(long)]
    each: bool,
    /// Generate this test in place of the usual hard ones, such as writes-ppc-3.3.2
    #[arg(long = "test", value_name = "NAME")]
    tests: Vec<String>,
    /// Leave the generated tests in this folder
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    /// CPU time over each folder of the corpus
    Corpus,
    /// CPU time on generated tests that take herd7 10 to 30 seconds
    Hard,
    /// weakmem's peak memory as the number of executions grows
    Memory,
}

impl Arguments {
    pub fn peer(&self) -> Option<Peer> {
        (!matches!(self.table, Table::Memory)).then_some(Peer::Herd7)
    }
}

struct Races<'a> {
    arguments: &'a Arguments,
    corpus: PathBuf,
    /// Where generated tests go.
    scratch: PathBuf,
    weakmem: PathBuf,
    herd7: Option<PathBuf>,
}

/// The CPU seconds of both.
#[derive(Clone, Copy, Default)]
struct Race {
    ours: f64,
    theirs: f64,
}

pub fn run(arguments: &Arguments, bench: &Bench, sheet: &mut Sheet) -> Result<()> {
    let temporary = tempfile::tempdir()?;
    let scratch = arguments.keep.as_deref().unwrap_or(temporary.path());
    std::fs::create_dir_all(scratch)?;
    // The tools run in the corpus's folder, where relative paths would mean something else.
    let absolute =
        |path: &Path| path.canonicalize().with_context(|| format!("no {}", path.display()));
    let races = Races {
        arguments,
        corpus: absolute(&arguments.corpus.clone().unwrap_or(bench.root.join(CORPUS)))?,
        scratch: absolute(scratch)?,
        weakmem: bench.weakmem.clone(),
        herd7: bench.peers.find(Peer::Herd7)?,
    };
    match arguments.table {
        Table::Corpus => races.corpus(sheet),
        Table::Hard => races.hard(sheet),
        Table::Memory => races.memory(sheet),
    }
}

impl Races<'_> {
    fn corpus(&self, sheet: &mut Sheet) -> Result<()> {
        let entries = self.corpus.join("litmus").read_dir()?.flatten();
        let logged = entries.filter(|entry| entry.path().join("expected.log").is_file());
        let mut folders =
            Vec::from_iter(logged.filter_map(|entry| entry.file_name().into_string().ok()));
        folders.retain(|folder| self.wants(folder));
        folders.sort();
        sheet.table("Folder | Tests | herd7 CPU s | weakmem CPU s | Ratio");
        let (mut all, mut count) = (Race::default(), 0);
        for folder in folders {
            let tests = self.tests_of(&folder)?;
            let mut race = Race::default();
            for batch in tests.chunks(if self.arguments.each { 1 } else { tests.len().max(1) }) {
                race.add(self.race(&[self.options(&folder)?, batch.to_vec()].concat())?);
            }
            row!(sheet, "{folder} | {} | {}", tests.len(), self.cells(race));
            all.add(race);
            count += tests.len();
        }
        row!(sheet, "all | {count} | {}", self.cells(all));
        if self.herd7.is_some() {
            sheet.lead_in_all("herd7", all.theirs / all.ours);
        }
        Ok(())
    }

    fn hard(&self, sheet: &mut Sheet) -> Result<()> {
        let own = Vec::from_iter(self.arguments.tests.iter().map(String::as_str));
        sheet.table("Test | herd7 CPU s | weakmem CPU s | Ratio");
        let mut races = Vec::new();
        for name in if own.is_empty() { HARD } else { &own }.iter().filter(|name| self.wants(name))
        {
            let race = self.race(&self.generated(name)?)?;
            row!(sheet, "{name} | {}", self.cells(race));
            races.push(race);
        }
        if self.herd7.is_some() {
            let ratios = Vec::from_iter(races.iter().map(|race| race.theirs / race.ours));
            sheet.lead("herd7", &ratios);
        }
        Ok(())
    }

    fn memory(&self, sheet: &mut Sheet) -> Result<()> {
        sheet.table("Test | States | Executions | CPU s | MB");
        for name in GROWING.iter().copied().flatten().filter(|name| self.wants(name)) {
            let (log, usage) = self.ours(&self.generated(name)?)?;
            let words =
                |start| log.lines().find(|line| line.starts_with(start)).unwrap_or("").split(' ');
            let sum = |start| words(start).filter_map(|word| word.parse::<u64>().ok()).sum::<u64>();
            let (states, executions) = (sum("States "), sum("Positive: "));
            row!(
                sheet,
                "{name} | {states} | {executions} | {:.3} | {:.1}",
                usage.cpu_seconds,
                usage.megabytes
            );
        }
        Ok(())
    }

    fn wants(&self, name: &str) -> bool {
        crate::is_wanted(name, &self.arguments.filters)
    }

    fn options(&self, folder: &str) -> Result<Vec<String>> {
        let text = std::fs::read_to_string(self.corpus.join("litmus").join(folder).join("args"))?;
        Ok(text.split_whitespace().map(str::to_owned).collect())
    }

    /// One process of herd7 runs only the first test of each name, so the others are left out.
    fn tests_of(&self, folder: &str) -> Result<Vec<String>> {
        let log =
            std::fs::read_to_string(self.corpus.join("litmus").join(folder).join("expected.log"))?;
        let files = log.lines().filter_map(|line| line.strip_prefix("File "));
        let names = log.lines().filter_map(|line| line.strip_prefix("Test ")?.split(' ').next());
        let mut seen = HashSet::new();
        let first = files.zip(names).filter(|(_, name)| self.arguments.each || seen.insert(*name));
        Ok(first.map(|(file, _)| format!("litmus/{folder}/tests/{file}")).collect())
    }

    /// Writes a test, and returns the words that run it.
    fn generated(&self, name: &str) -> Result<Vec<String>> {
        let test = generate(name)?;
        let path = self.scratch.join(format!("{name}.litmus"));
        std::fs::write(&path, test.text)?;
        let mut words = self.options(test.folder)?;
        words.extend(test.unroll.into_iter().flat_map(|most| ["-unroll".into(), most.to_string()]));
        words.push(path.to_string_lossy().into_owned());
        Ok(words)
    }

    fn race(&self, words: &[String]) -> Result<Race> {
        let (log, usage) = self.ours(words)?;
        let (mut seconds, mut runs) = (usage.cpu_seconds, 1.0);
        while seconds < LEAST_SECONDS && !self.arguments.each {
            seconds += self.ours(words)?.1.cpu_seconds;
            runs += 1.0;
        }
        let mut race = Race { ours: seconds / runs, ..Race::default() };
        if let Some(herd7) = &self.herd7 {
            let (expected, usage) = self.log(Command::new(herd7), words)?;
            race.theirs = usage.cpu_seconds;
            ensure!(expected == log, "the blocks differ for {}", words.join(" "));
        }
        Ok(race)
    }

    fn ours(&self, words: &[String]) -> Result<(String, Usage)> {
        let mut command = Command::new(&self.weakmem);
        command.args(["litmus", "--jobs", "1"]);
        self.log(command, words)
    }

    /// The blocks, without their times.
    fn log(&self, mut command: Command, words: &[String]) -> Result<(String, Usage)> {
        command.args(words).current_dir(&self.corpus).stderr(Stdio::null());
        let (output, usage) = finish(&mut command)?;
        ensure!(output.contains("\nObservation "), "no block for {}", words.join(" "));
        Ok((
            output.split_inclusive('\n').filter(|line| !line.starts_with("Time ")).collect(),
            usage,
        ))
    }

    fn cells(&self, Race { ours, theirs }: Race) -> String {
        match self.herd7 {
            Some(_) => format!("{theirs:.2} | {ours:.4} | {}", Ratio(theirs / ours)),
            None => format!("| {ours:.4} |"),
        }
    }
}

impl Race {
    fn add(&mut self, other: Race) {
        self.ours += other.ours;
        self.theirs += other.theirs;
    }
}
