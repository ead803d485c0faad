//! `weakmem monitor`: answers each trace of a file or a pipe as soon as it is whole.

use crate::Answer;
use crate::console::{self, Format, Status};
use crate::watch::Watch;
use clap::Args;
use report::picture::Picture;
use report::traces::Explanation;
use std::io::BufRead;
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

/// How many forbidden traces are explained only for their pictures.
const MOST_EXPLAINED: usize = 100;

/// What the main thread may have to show at any time.
#[derive(Default)]
struct Progress {
    answers: Vec<report::traces::Answer>,
    /// If they are wanted: one for each forbidden trace.
    pictures: Option<Vec<Picture>>,
}

pub fn run(arguments: Traces, common: &Common, format: Format) -> Answer {
    let progress =
        Progress { pictures: common.reports.are_wanted().then(Vec::new), ..Progress::default() };
    let (progress, model) = (Arc::new(Mutex::new(progress)), arguments.model.clone());
    let shared = Arc::clone(&progress);
    let work = move |monitor: &Monitor| {
        Ok((!answer_all(&arguments, format, &shared, monitor)?).then(|| monitor.cause()))
    };
    let ending = supervise::task(&mut Watch::start(common)?.quiet(), work, |cut, _| Some(cut));
    let Progress { answers, pictures } = &*progress.lock().expect("a panic ends the process");
    let mut status = match (answers.iter().all(|it| it.is_allowed), &ending) {
        (_, Err(refusal)) if answers.is_empty() => return Err(refusal.clone()),
        (_, Err(_)) => Status::Refused,
        (false, _) => Status::Violation,
        (true, Ok(Some(_))) => Status::Inconclusive,
        (true, Ok(None)) => Status::Ok,
    };
    let json = || match &ending {
        Ok(cut) => report::traces::json(&model, answers, cut.as_ref()),
        Err(refusal) => report::traces::refusal_json(&model, answers, refusal),
    };
    let cut = ending.as_ref().ok().and_then(Option::as_ref);
    let closing =
        cut.map(|cut| format!("inconclusive: {}\n", report::traces::cut_text(cut, answers.len())));
    let refusal = ending.as_ref().err().map(report::refusal_text);
    refusal.iter().for_each(|it| console::note(it));
    if let Some(pictures) = pictures {
        let told = answers.iter().map(|it| {
            it.word().to_owned() + &it.why.as_ref().map(Explanation::text).unwrap_or_default()
        });
        status = common.reports.save(
            status,
            told.chain(closing.clone()).chain(refusal).collect(),
            &json(),
            pictures.clone(),
        );
    }
    Ok((if format == Format::Json { json() } else { closing.unwrap_or_default() }, status))
}

fn open(path: &Path) -> Result<(String, Reader<Box<dyn BufRead>>), Diagnostic> {
    if path == Path::new("-") {
        let name = "<standard input>";
        return Ok((name.into(), Reader::new(name, Box::new(std::io::stdin().lock()))));
    }
    Ok((path.to_string_lossy().into_owned(), Reader::open(path)?))
}

/// Says whether it got to the end.
fn answer_all(
    arguments: &Traces,
    format: Format,
    progress: &Mutex<Progress>,
    monitor: &Monitor,
) -> Result<bool, Diagnostic> {
    let mut setup = Setup { folders: arguments.folders.clone(), ..Setup::default() };
    for variant in &arguments.variants {
        simulator::add_variant(&mut setup.variants, variant).map_err(Diagnostic::new)?;
    }
    let (judge, stop) = (Judge::new(&arguments.model, setup)?, &|| monitor.is_stopped());
    let (name, traces) = open(&arguments.file)?;
    let (progress, mut so_far) =
        (|| progress.lock().expect("a panic ends the process"), Status::Inconclusive);
    let mut doubt = judge.doubt();
    for trace in traces {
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
        let picture =
            |why: Option<&Explanation>| report::traces::picture(&name, line, &arguments.model, why);
        let drawn = {
            let Progress { answers, pictures } = &mut *progress();
            answers.push(answer);
            // A limit may come while the trace is explained.
            pictures.as_mut().filter(|_| !is_allowed).map(|all| {
                all.push(picture(None));
                all.len()
            })
        };
        if !is_allowed && (arguments.why || drawn.is_some_and(|it| it <= MOST_EXPLAINED)) {
            let why = judge.explain(&trace, stop)?;
            if arguments.why && format == Format::Text {
                console::print_or(&why.text(), so_far);
            }
            let Progress { answers, pictures } = &mut *progress();
            pictures
                .iter_mut()
                .flat_map(|all| all.last_mut())
                .for_each(|it| *it = picture(Some(&why)));
            let is_kept = arguments.why && (format == Format::Json || drawn.is_some());
            answers.last_mut().expect("it was just added").why = is_kept.then_some(why);
        }
    }
    if progress().answers.is_empty() {
        return Err(Diagnostic::at(name, 0, "there is no trace"));
    }
    Ok(true)
}
