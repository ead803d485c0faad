//! `weakmem monitor`: answers each trace of a file or a pipe as soon as it is whole.

use crate::Answer;
use crate::console::{self, Format, Status};
use crate::watch::Watch;
use clap::Args;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use weakmem::command::options::Common;
use weakmem::command::supervise;
use weakmem::simulator::{self, Setup};
use weakmem::traces::{Action, Judge, Reader};
use weakmem::{Diagnostic, Monitor};

pub const EXIT_STATUS: &str = "\
Exit status:
  0  ok: the model allows every trace
  1  violation: it forbids one
  2  bad input, or something unsupported
  3  inconclusive: a limit came before the last answer";

#[derive(Debug, Args)]
pub struct Traces {
    /// The file of traces, or - for standard input
    #[arg(value_name = "TRACE")]
    file: PathBuf,
    /// The memory model: sc, tso, pso, wmo, riscv, armv8, or a .cat file
    #[arg(long)]
    model: String,
    /// After each NO, show a minimal forbidden part, its cycle and its litmus test
    #[arg(long)]
    why: bool,
    /// Take no order from the times of operations
    #[arg(short, long)]
    ignore_times: bool,
    /// Where to look for a model's files
    #[arg(short = 'I', long = "model-path", value_name = "FOLDER")]
    folders: Vec<PathBuf>,
    /// The variants that the model may ask about
    #[arg(long = "variant", value_name = "NAME", value_delimiter = ',')]
    variants: Vec<String>,
}

/// What the main thread may have to show at any time.
type Answers = Mutex<Vec<report::traces::Answer>>;

pub fn run(arguments: Traces, common: &Common, format: Format) -> Answer {
    let (answers, model) = (Arc::new(Answers::default()), arguments.model.clone());
    let shared = Arc::clone(&answers);
    let work = move |monitor: &Monitor| {
        Ok((!answer_all(&arguments, format, &shared, monitor)?).then(|| monitor.cause()))
    };
    let cut = supervise::task(&mut Watch::start(common)?.quiet(), work, |cut, _| Some(cut))?;
    let answers = answers.lock().expect("a panic ends the process");
    let status = match (answers.iter().all(|it| it.is_allowed), &cut) {
        (false, _) => Status::Violation,
        (true, Some(_)) => Status::Inconclusive,
        (true, None) => Status::Ok,
    };
    let text = match (format, &cut) {
        (Format::Json, _) => report::traces::json(&model, &answers, cut.as_ref()),
        (Format::Text, None) => String::new(),
        (Format::Text, Some(cut)) => {
            format!("inconclusive: {}\n", report::traces::cut_text(cut, answers.len()))
        }
    };
    Ok((text, status))
}

fn open(path: &Path) -> Result<(String, Box<dyn BufRead>), Diagnostic> {
    if path == Path::new("-") {
        return Ok(("<standard input>".into(), Box::new(std::io::stdin().lock())));
    }
    let name = path.to_string_lossy().into_owned();
    match std::fs::File::open(path) {
        Ok(file) => Ok((name, Box::new(BufReader::with_capacity(64 << 10, file)))),
        Err(error) => Err(Diagnostic::at(name, 0, format!("cannot read it: {error}"))),
    }
}

/// Says whether it got to the end.
fn answer_all(
    arguments: &Traces,
    format: Format,
    answers: &Answers,
    monitor: &Monitor,
) -> Result<bool, Diagnostic> {
    let mut setup = Setup { folders: arguments.folders.clone(), ..Setup::default() };
    for variant in &arguments.variants {
        simulator::add_variant(&mut setup.variants, variant).map_err(Diagnostic::new)?;
    }
    let (judge, stop) = (Judge::new(&arguments.model, setup)?, &|| monitor.is_stopped());
    let (name, input) = open(&arguments.file)?;
    let (answers, mut so_far) =
        (|| answers.lock().expect("a panic ends the process"), Status::Inconclusive);
    let mut doubt = judge.doubt();
    for trace in Reader::new(&name, input) {
        let mut trace = trace?;
        if arguments.ignore_times {
            trace.forget_times();
        }
        if let Some(doubt) =
            doubt.take_if(|_| trace.operations.iter().any(|it| it.action == Action::Sync))
        {
            console::note(&report::warning_text(&doubt));
        }
        let Some(is_allowed) = judge.allows(&trace, stop)? else { return Ok(false) };
        let line = trace.operations.first().map(|it| it.line);
        let answer = report::traces::Answer {
            line,
            operations: trace.operations.len(),
            is_allowed,
            why: None,
        };
        so_far = if is_allowed { so_far } else { Status::Violation };
        if format == Format::Text {
            console::print_or(answer.word(), so_far);
        }
        answers().push(answer);
        if arguments.why && !is_allowed {
            let why = judge.explain(&trace, stop)?;
            match format {
                Format::Text => console::print_or(&why.text(), so_far),
                Format::Json => answers().last_mut().expect("it was just added").why = Some(why),
            }
        }
    }
    if answers().is_empty() {
        return Err(Diagnostic::at(name, 0, "there is no trace"));
    }
    Ok(true)
}
