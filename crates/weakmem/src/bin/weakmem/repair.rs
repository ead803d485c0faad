//! `weakmem repair`: the orders and fences of one program, or the writes to lock in RMM.

use crate::Answer;
use crate::arguments::Compiling;
use crate::console::{self, Format, Status};
use crate::prove::{Machine, settings};
use crate::watch::Watch;
use clap::Args;
use report::mending::{Mended, RELAX_WARNING};
use report::proof::Repairing;
use report::saved::Showable;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use weakmem::command::options::{Common, Search};
use weakmem::command::{files, supervise};
use weakmem::mending::{self, Goal, Mending, Progress, Revision};
use weakmem::proof::{self, End, Repairs};
use weakmem::{Diagnostic, FileKind, Report};

pub const EXIT_STATUS: &str = "\
Exit status:
  0  ok: a repair is shown, or the program needs none
  1  violation: nothing helps; with --relax, the program fails as it is
  2  bad input, or something unsupported
  3  inconclusive: a limit cut the search";

/// A report must not read as clean while the user's file has the error.
const UNMENDED: &str = "the program still fails, since the repair has not been made in its files";

#[derive(Debug, Args)]
#[command(
    mut_arg("model", |it| it.help("The memory model: rc11 (C11), ra, sc, tso (x86), pso, imm or a \
        .cat file; for RMM, tso or sc [default: rc11, or tso for RMM]")),
    mut_arg("sample", |it| it.hide(true))
)]
pub struct Repair {
    /// The program: C and C++ sources, linked together; or one Rust file; or one in RMM (.rmm)
    #[arg(value_name = "FILE", required_unless_present = "write")]
    files: Vec<PathBuf>,
    /// Weaken each order, and remove each fence, as far as the program still passes
    #[arg(long)]
    relax: bool,
    /// Make the repair in the program's own files, or save the repaired program as OUT
    #[arg(long, value_name = "OUT")]
    write: Option<Option<PathBuf>>,
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    compiling: Compiling,
}

fn about(file: &Path, message: impl Into<String>) -> Diagnostic {
    Diagnostic::at(file.display().to_string(), 0, message)
}

pub fn run(mut repair: Repair, common: &Common, format: Format) -> Answer {
    // In `--write FILE`, the parser takes the program for OUT.
    if repair.files.is_empty() {
        repair.files.extend(repair.write.as_mut().and_then(Option::take));
    }
    if repair.search.sample.is_some() {
        return Err(Diagnostic::new("--sample never ends in ok, so it cannot confirm a repair"));
    }
    match repair.files.iter().find(|it| it.extension().is_some_and(|it| it == "rmm")).cloned() {
        Some(file) => lock_writes(repair, file, common, format),
        None if repair.files.is_empty() => Err(Diagnostic::new("there is no file to repair")),
        None => change_orders(repair, common, format),
    }
}

fn change_orders(repair: Repair, common: &Common, format: Format) -> Answer {
    let Repair { files, relax, write, search, compiling } = repair;
    if let Some(Some(out)) = &write
        && out.is_file()
        && !files::are_same(out, &files[0])
    {
        return Err(about(
            out,
            "--write would replace this file, and OUT must be a new one: remove it, or choose another \
             name. If it is part of the program, put --write after the files",
        ));
    }
    let mut watch = Watch::start(common)?;
    let (model, settings) = (search.model()?, search.settings(common));
    let goal = if relax { Goal::Relax } else { Goal::Repair };
    let (request, under) = (compiling.request(files.clone()), model.clone());
    common.reports.compiles(&request);
    let progress = Arc::new(Progress::default());
    let noted = Arc::clone(&progress);
    let mending = supervise::task(
        &mut watch,
        move |monitor| mending::mend_noting(&request, goal, &under, &settings, monitor, &noted),
        |cut, _| progress.cut(cut),
    )?;
    console::note(&mending.warnings);
    let Mending { outcome, program, patch, .. } = &mending;
    let report = Report::new(outcome, model.nearest(), program.as_deref())?;
    let report = report.under(&model).with(search.telling());

    let status = crate::check::status(&outcome.verdict);
    let is_in_place = write
        .as_ref()
        .is_some_and(|out| out.as_ref().is_none_or(|it| files::are_same(it, &files[0])));
    let saved = match write.filter(|_| status == Status::Ok) {
        Some(Some(out)) if !files::are_same(&out, &files[0]) => {
            save_as(&patch.revisions, &files[0], &out)?
        }
        Some(_) => save_in_place(&patch.revisions)?,
        None => Vec::new(),
    };
    if relax && status == Status::Ok {
        console::note(&report::warning_text(RELAX_WARNING));
    }
    if let Some(outside) =
        patch.revisions.iter().find(|it| it.path.starts_with("..") && saved.is_empty())
    {
        let path = outside.path.display();
        console::note(&report::warning_text(&format!(
            "{path} is outside the current folder, where `git apply` does not reach"
        )));
    }
    let (mended, colour) = (
        Mended { mending: &mending, goal, report: &report, saved: &saved },
        console::wants_colour(),
    );
    let whole = mended.text(false) + &mended.diff_on_screen(false);
    let pictures = match &mending.error {
        Some((error, program)) if status == Status::Ok && !is_in_place => {
            common.reports.leaves_out(UNMENDED.to_owned());
            let error = Report::new(error, model.nearest(), Some(&**program))?;
            Showable::pictures(&error.under(&model).with(search.telling()))
        }
        _ => Showable::pictures(&report),
    };
    let status = common.reports.save(status, whole, &mended.json(), pictures);
    Ok(match format {
        Format::Json => (mended.json(), status),
        Format::Text if std::io::stdout().is_terminal() => {
            (mended.text(colour) + &mended.diff_on_screen(colour), status)
        }
        Format::Text => {
            console::print_bytes(
                &[mended.text(colour).into_bytes(), patch.diff()].concat(),
                status,
            );
            (String::new(), status)
        }
    })
}

/// Gives the names of the files. None is written if one has changed since it was read.
fn save_in_place(revisions: &[Revision]) -> Result<Vec<String>, Diagnostic> {
    let has_changed =
        |it: &&Revision| FileKind::Code.read_bytes(&it.path).ok().as_ref() != Some(&it.old);
    if let Some(changed) = revisions.iter().find(has_changed) {
        return Err(about(
            &changed.path,
            "it has changed since it was checked, so nothing was written",
        ));
    }
    files::save_sources(&Vec::from_iter(revisions.iter().map(|it| (&*it.path, &*it.new))))?;
    Ok(revisions.iter().map(|it| it.path.display().to_string()).collect())
}

fn save_as(revisions: &[Revision], program: &Path, out: &Path) -> Result<Vec<String>, Diagnostic> {
    if let Some(other) = revisions.iter().find(|it| !files::are_same(&it.path, program)) {
        return Err(about(
            &other.path,
            "the repair changes this file, and OUT holds only the first: give --write no OUT",
        ));
    }
    let as_it_is = || FileKind::Code.read_bytes(program);
    let text = revisions.first().map_or_else(as_it_is, |it| Ok(it.new.clone()))?;
    files::save_sources(&[(out, &text)])?;
    Ok(vec![out.display().to_string()])
}

/// The machine that RMM is to run on. Refuses the options that only sources have.
fn machine(repair: &Repair, file: &Path, common: &Common) -> Result<Machine, Diagnostic> {
    let Repair { search, compiling, .. } = repair;
    let others = [
        (repair.files.len() > 1, "a second file"),
        (repair.relax, "--relax"),
        (compiling.clang.is_some() || !compiling.flags.is_empty(), "a compiler or its flags"),
        (search.unroll.is_some(), "--unroll"),
        (search.strong_cas, "--strong-cas"),
        (search.leaks, "--leaks"),
        (compiling.meaning.volatile == weakmem::Volatile::Atomic, "--volatile"),
        (search.no_reductions, "--no-reductions"),
        (search.settings(common).bound.is_some(), "a bound on schedules"),
    ];
    if let Some((_, other)) = others.iter().find(|it| it.0) {
        return Err(about(file, format!("{other} is not supported with RMM")));
    }
    match &*search.model_or("tso")?.name {
        "tso" => Ok(Machine::Tso),
        "sc" => Ok(Machine::Sc),
        name => {
            Err(about(file, format!("the model `{name}` is not supported with RMM: use tso or sc")))
        }
    }
}

/// Whether a file holds something, and by its name no RMM. A link goes by what it leads to.
fn is_of_another_kind(file: &Path) -> bool {
    file.metadata().is_ok_and(|it| it.is_file() && it.len() > 0)
        && !file.canonicalize().is_ok_and(|it| it.extension().is_some_and(|it| it == "rmm"))
}

fn lock_writes(repair: Repair, path: PathBuf, common: &Common, format: Format) -> Answer {
    let settings = settings(machine(&repair, &path, common)?, common);
    let (file, model) = (path.display().to_string(), settings.model);
    let out = repair.write.map(|out| out.unwrap_or_else(|| path.clone()));
    if let Some(out) =
        out.as_ref().filter(|it| is_of_another_kind(it) && !files::are_same(it, &path))
    {
        return Err(about(out, "--write would replace this file, which is not an .rmm file"));
    }
    let is_in_place = out.as_ref().is_some_and(|it| files::are_same(it, &path));
    let (repairs, saved) = supervise::task(
        &mut Watch::start(common)?,
        move |monitor| {
            let mut program = proof::Rmm::load(&path)?;
            let repairs = proof::repair(&mut program, &settings, monitor)?;
            let (Some(first), Some(out)) = (repairs.sets.first(), out) else {
                return Ok((repairs, None));
            };
            let text = program.text_with_locked(&first.iter().map(|it| it.site).collect());
            files::save_sources(&[(&out, &text)])?;
            Ok((repairs, Some(out.display().to_string())))
        },
        |cut, _| (Repairs { sets: Vec::new(), end: End::Cut(cut), attempts: 0 }, None),
    )?;
    if !is_in_place && repairs.sets.first().is_some_and(|it| !it.is_empty()) {
        common.reports.leaves_out(UNMENDED.to_owned());
    }
    let report = Repairing { repairs: &repairs, model, file: &file, saved };
    let status = match repairs.end {
        End::Complete => Status::Ok,
        End::Hopeless(_) => Status::Violation,
        End::Cut(_) => Status::Inconclusive,
    };
    common.reports.answer(&report, status, format)
}
