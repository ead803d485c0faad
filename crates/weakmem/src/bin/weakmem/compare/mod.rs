//! `weakmem compare`, `generate` and `mapping`: one search for tests, and its report.

pub mod arguments;
mod folder;

use crate::Answer;
use crate::console::{Format, Status};
use crate::watch::Watch;
use arguments::{Compare, Generate, Mapping, Results, Tests};
use folder::Folder;
use report::comparison::{Comparing, Purpose, Saving};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use weakmem::command::options::Common;
use weakmem::command::supervise;
use weakmem::comparison::{
    self, Amount, Language, Model, Named, Outcome, Question, Restrictions, Settings,
};
use weakmem::simulator::{self, Setup, Test};
use weakmem::{Counts, Diagnostic, Monitor};

/// What the three commands come to.
struct Job {
    purpose: Purpose,
    tests: Tests,
    amount: Amount,
    language: Option<&'static Language>,
    out: Option<PathBuf>,
}

impl Results {
    fn amount(&self) -> Amount {
        if self.all { Amount::All } else { Amount::First }
    }
}

/// Of other options the last counts, but here the user may expect that all do.
fn one(option: &str, mut models: Vec<String>) -> Result<Option<String>, Diagnostic> {
    if models.len() > 1 {
        let models = models.join(" and ");
        return Err(Diagnostic::new(format!("{option} takes one model, but has {models}")));
    }
    Ok(models.pop())
}

pub fn compare(arguments: Compare, common: &Common, format: Format) -> Answer {
    let Compare { allowed_by, forbidden_by, mut tests, results, language, drf } = arguments;
    if drf {
        tests.only = vec!["*.plain".into(), "*.seq_cst*".into()];
    }
    let forbidden_by = one("--forbidden-by", forbidden_by)?.unwrap_or_default();
    let purpose = Purpose { allowed_by, forbidden_by, mapping: None, to: None };
    Job { purpose, tests, amount: results.amount(), language, out: results.out }.run(common, format)
}

pub fn generate(
    Generate { model, out, tests, language }: Generate,
    common: &Common,
    format: Format,
) -> Answer {
    let forbidden_by = one("--model", model)?.unwrap_or_default();
    let purpose = Purpose { allowed_by: Vec::new(), forbidden_by, mapping: None, to: None };
    Job { purpose, tests, amount: Amount::Suite, language, out: Some(out) }.run(common, format)
}

pub fn mapping(arguments: Mapping, common: &Common, format: Format) -> Answer {
    let Mapping { mapping, from, to, source_allowed_by, tests, results, print } = arguments;
    let (from, to) = (one("--from", from)?, one("--to", to)?);
    let Some(forbidden_by) = from.filter(|_| !print) else {
        if common.reports.are_wanted() {
            return Err(Diagnostic::new("--print has no witness, so it takes no --report"));
        }
        let text = comparison::built_in_mapping(&mapping);
        let text = text.ok_or_else(|| {
            Diagnostic::new(format!("`{mapping}` is no built-in mapping; --help lists them"))
        })?;
        return Ok((
            if format == Format::Json {
                format!("{:#}\n", serde_json::json!({"text": text}))
            } else {
                text.into()
            },
            Status::Ok,
        ));
    };
    let purpose =
        Purpose { allowed_by: source_allowed_by, forbidden_by, mapping: Some(mapping), to };
    Job { purpose, tests, amount: results.amount(), language: None, out: results.out }
        .run(common, format)
}

impl Job {
    fn run(self, common: &Common, format: Format) -> Answer {
        let (least, most) = (self.tests.min_events, self.tests.events.unwrap_or(1));
        if least > most {
            return Err(Diagnostic::new(format!(
                "--min-events {least} is more than --events {most}"
            )));
        }
        let settings = Settings { sizes: least..=most, amount: self.amount, jobs: common.jobs() };
        let (job, so_far) = (Arc::new(self), Arc::new(Mutex::new(Outcome::default())));
        let latest = || so_far.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let (shared_job, shared_settings, shared) =
            (Arc::clone(&job), settings.clone(), Arc::clone(&so_far));
        let (outcome, cut, folder) = supervise::task(
            &mut Watch::start(common)?,
            move |monitor| {
                let (outcome, folder) = shared_job.work(&shared_settings, monitor, &shared)?;
                let cut = (!outcome.is_whole).then(|| monitor.cause());
                Ok((outcome, cut, folder))
            },
            |cut, _| (latest(), Some(cut), None),
        )?;
        // A part of a suite must not take the place of a whole one.
        let folder = folder.filter(|it: &Folder| cut.is_none() || !it.has_tests());
        let removed = folder.map(|it| it.save(&outcome)).transpose()?;
        let reasons =
            if common.reports.are_wanted() { Job::reasons(&job, &outcome)? } else { Vec::new() };
        let saved = job.out.as_ref().map(|it| Saving { folder: it.display().to_string(), removed });
        let report = Comparing {
            purpose: &job.purpose,
            settings: &settings,
            outcome: &outcome,
            cut: cut.as_ref(),
            saved,
            reasons: &reasons,
        };
        let status = match (&cut, job.amount) {
            (Some(_), _) => Status::Inconclusive,
            _ if outcome.is_about_steps => Status::Inconclusive,
            (None, Amount::First | Amount::All) if !outcome.tests.is_empty() => Status::Violation,
            _ => Status::Ok,
        };
        common.reports.answer(&report, status, format)
    }

    fn setup(&self) -> Result<Setup, Diagnostic> {
        let Tests { folders, bell, variants, .. } = &self.tests;
        let mut setup = Setup { folders: folders.clone(), bell: bell.clone(), ..Setup::default() };
        variants
            .iter()
            .try_for_each(|it| simulator::add_variant(&mut setup.variants, it))
            .map_err(Diagnostic::new)?;
        Ok(setup)
    }

    /// By test: why its outcome is forbidden.
    fn reasons(
        job: &Arc<Job>,
        outcome: &Outcome,
    ) -> Result<Vec<Option<simulate::Why>>, Diagnostic> {
        let (job, tests) = (Arc::clone(job), outcome.tests.clone());
        let explain = move || {
            let model = Named::new(&job.purpose.forbidden_by, Setup { why: true, ..job.setup()? })?;
            tests.iter().map(|it| Ok(model.run(&Test::parse(&it.name, &it.litmus)?)?.why)).collect()
        };
        supervise::spawn(explain)?.join().expect("a panic ends the process")
    }

    fn work(
        &self,
        settings: &Settings,
        monitor: &Monitor,
        so_far: &Mutex<Outcome>,
    ) -> Result<(Outcome, Option<Folder>), Diagnostic> {
        let Job { purpose, tests, .. } = self;
        let setup = self.setup()?;
        let load = |name: &String| Named::new(name, setup.clone());
        let mapping = purpose.mapping.as_deref().map(comparison::mapping).transpose()?;
        let allowing = purpose.allowed_by.iter().map(load).collect::<Result<Vec<_>, _>>()?;
        let forbidding = load(&purpose.forbidden_by)?;
        // The search has less to do if both sides are the very same model.
        let other = purpose.to.as_ref().filter(|&it| *it != purpose.forbidden_by);
        let other = other.map(load).transpose()?;
        let to = purpose.to.as_ref().map(|_| other.as_ref().unwrap_or(&forbidding));
        let allowing = Vec::from_iter(allowing.iter().map(|it| it as &dyn Model));
        let restrictions = Restrictions {
            only: tests.only.clone(),
            has_free_fences: tests.fence_relations,
            ignores_deadness: tests.ignore_deadness,
        };
        let question = match &mapping {
            Some(mapping) => Question::across(
                mapping,
                (&forbidding, to.map(|it| it as &dyn Model)),
                &allowing,
                &restrictions,
            )?,
            None => Question::between(&allowing, &forbidding, self.language, &restrictions)?,
        };
        let folder = self.out.as_deref().map(Folder::open).transpose()?;
        let note = |outcome: &Outcome| {
            so_far.lock().unwrap_or_else(PoisonError::into_inner).clone_from(outcome)
        };
        let count = |complete| monitor.count(Counts { complete, blocked: 0 });
        Ok((
            comparison::search(&question, settings, &|| monitor.is_stopped(), note, count)?,
            folder,
        ))
    }
}
