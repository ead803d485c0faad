//! The command: builds the test targets, and goes through their tests as `cargo test` does.

use crate::arguments::{Harness, Options, Verbosity};
use crate::protocol::Assignment;
use crate::session::Session;
use cargo::{Built, Target};
use clap::Parser;
use report::picture::Picture;
use report::suite::{Grade, Suite, TestResult, suites_json};
use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::mpsc;
use weakmem::command::console::{self, Format, Status};
use weakmem::command::watch::{self, TICK, Watch};
use weakmem::command::{Answer, supervise};
use weakmem::{AnyModel, Diagnostic, Test};

const IGNORED_UNDER_MIRI: &str = "note: cfg(miri) is set, so tests with #[cfg_attr(miri, ignore)] \
    are ignored; `-- --include-ignored` checks them\n";

struct Run<'a> {
    options: &'a Options,
    /// This program. It is looked up once, since that fails after the file has been replaced.
    program: PathBuf,
    model: AnyModel,
    harness: Harness,
    format: Format,
    colour: bool,
    watch: Watch,
    /// The text so far, and the pictures, for the reports.
    kept: RefCell<(String, Vec<Picture>)>,
}

pub fn run(options: &Options, format: Format) -> Answer {
    if options.doc {
        return Err(Diagnostic::new("doc tests are not supported: cargo builds no IR for them"));
    }
    let mut harness = Harness::try_parse_from(&options.harness)
        .unwrap_or_else(|error| console::usage_error(&error, format));
    if options.common.reports.are_wanted() && (options.no_run || harness.list) {
        let option = if options.no_run { "--no-run" } else { "--list" };
        return Err(Diagnostic::new(format!("{option} checks no test, so it takes no --report")));
    }
    harness.filters.extend(options.filters.iter().cloned());
    harness.quiet |= options.quiet || harness.format == Some(Verbosity::Terse);
    let colour = options.colour(&harness).unwrap_or_else(console::wants_colour);
    let program = std::env::current_exe()
        .map_err(|error| Diagnostic::new(format!("cannot find this program: {error}")))?;
    let (model, watch) = (
        options.engine.method(&options.search, &options.common)?.0,
        Watch::start(&options.common)?,
    );
    options.weaken.allow(&model)?;
    let run =
        Run { options, program, model, harness, format, colour, watch, kept: RefCell::default() };

    let suites = run.build()?.map_or_else(Vec::new, |built| run.targets(&built));
    let least = if run.watch.was_interrupted() { Grade::Inconclusive } else { Grade::Passed };
    let grade = suites.iter().map(Suite::grade).fold(least, Grade::max);
    run.close(&suites);
    let (json, (text, pictures)) = (suites_json(&suites, grade, &run.model.name), run.kept.take());
    let status = options.common.reports.save(status(grade), text, &json, pictures);
    Ok((if format == Format::Json { json } else { String::new() }, status))
}

impl Run<'_> {
    /// `None` after an interrupt.
    fn build(&self) -> Result<Option<Built>, Diagnostic> {
        let request = self.options.request(self.program.clone());
        let (sender, built) = mpsc::channel();
        supervise::spawn(move || sender.send(cargo::build(&request)))?;
        loop {
            let built = built.recv_timeout(TICK);
            if self.watch.was_interrupted() {
                watch::end_children();
                return Ok(None);
            } else if let Ok(built) = built {
                return built.map(Some);
            }
        }
    }

    fn targets(&self, built: &Built) -> Vec<Suite> {
        let mut suites = Vec::new();
        let reports = &self.options.common.reports;
        reports.builds(built);
        for target in &built.targets {
            if self.options.no_run {
                self.announce("Built", target);
                continue;
            }
            self.announce("Running", target);
            let suite = self.target(target);
            let stops = suite.grade() == Grade::Failed && !self.options.no_fail_fast;
            suites.push(suite);
            let left = built.targets.len() - suites.len();
            if stops && left > 0 {
                console::note("note: pass --no-fail-fast to check the remaining targets\n");
            }
            if stops || self.watch.was_interrupted() {
                let cause =
                    if stops { "an earlier target has failed" } else { "the run was interrupted" };
                for Target { name, package, .. } in &built.targets[suites.len()..] {
                    reports.leaves_out(format!(
                        "`{name}` in the package `{package}` was not checked, since {cause}"
                    ));
                }
                return suites;
            }
        }
        if built.has_doc_tests && self.options.includes_doc_tests() && !self.options.quiet {
            console::note("note: doc tests are not checked\n");
        }
        suites
    }

    /// The last lines, so that a failure does not scroll away behind later targets.
    fn close(&self, suites: &[Suite]) {
        let mut results = suites.iter().flat_map(|suite| &suite.results);
        let has_ignored = results.any(|result| result.grade() == Grade::Ignored);
        if has_ignored && !self.options.no_cfg_miri && !self.options.quiet {
            console::note(IGNORED_UNDER_MIRI);
        }
        if self.watch.was_interrupted() {
            return console::note(&report::warning_text("interrupted"));
        }
        for suite in suites.iter().filter(|suite| suite.grade() > Grade::Passed) {
            let Suite { target, package, .. } = suite;
            let message = format!("not all tests of `{target}` in the package `{package}` passed");
            console::note(&report::refusal_text(&Diagnostic::new(message)));
        }
    }

    fn announce(&self, verb: &str, target: &Target) {
        if !self.options.quiet {
            let module = target.module.as_ref().map(|path| format!(" ({})", path.display()));
            console::note(&format!("{verb:>12} {}{}\n", target.title, module.unwrap_or_default()));
        }
    }

    fn target(&self, target: &Target) -> Suite {
        let (package, name) = (target.package.clone(), target.name.clone());
        let mut suite = Suite { package, target: name, ..Suite::default() };
        let Some(module) = target.module.clone() else {
            console::note("note: the unit tests of a procedural macro are not checked\n");
            return suite;
        };
        let assignment = Assignment { module, root: target.root.clone(), colour: self.colour };
        let mut session = Session::new(&self.program, assignment, &self.watch);
        let whole =
            Test { name: target.name.clone(), ignored: None, should_panic: false, expected: None };
        match session.load() {
            Ok(tests) => self.tests(&tests.unwrap_or(vec![whole]), &mut session, &mut suite),
            Err(_) if self.watch.was_interrupted() => return suite,
            Err(refusal) => suite.results.push(refused(&whole, &refusal)),
        }
        if !self.harness.list || suite.grade() != Grade::Passed {
            self.print(&suite.summary(&self.model.name, self.colour));
        }
        suite
    }

    fn tests(&self, tests: &[Test], session: &mut Session<'_>, suite: &mut Suite) {
        let chosen =
            Vec::from_iter(tests.iter().enumerate().filter(|it| self.harness.chooses(it.1)));
        suite.filtered_out = tests.len() - chosen.len();
        if self.harness.list {
            let listed = |(_, test): &(usize, &Test)| TestResult::listed(test.name.clone());
            suite.results.extend(chosen.iter().map(listed));
            return self.print(&suite.list());
        }
        self.print(&Suite::heading(chosen.len()));
        for &(number, test) in chosen.iter().take_while(|_| !self.watch.was_interrupted()) {
            let Test { name, should_panic, .. } = test.clone();
            let result = match self.harness.ignores(test) {
                Some(reason) => TestResult::ignored(name, reason),
                None => match session.check(number) {
                    Ok((json, text, pictures)) => {
                        self.kept
                            .borrow_mut()
                            .1
                            .extend(pictures.into_iter().map(|it| it.named(&name)));
                        TestResult { name, should_panic, json, text }
                    }
                    Err(_) if self.watch.was_interrupted() => break,
                    Err(refusal) => refused(test, &refusal),
                },
            };
            if !self.harness.quiet || result.grade() > Grade::Passed {
                self.print(&result.line(self.colour));
            }
            suite.results.push(result);
        }
        suite.not_reached = chosen.len() - suite.results.len();
    }

    fn print(&self, text: &str) {
        self.kept.borrow_mut().0 += text;
        if self.format == Format::Text {
            console::print_or(text, Status::Inconclusive);
        }
    }
}

fn refused(test: &Test, refusal: &Diagnostic) -> TestResult {
    TestResult {
        name: test.name.clone(),
        should_panic: test.should_panic,
        json: serde_json::from_str(&report::refusal_json(refusal)).expect("it is JSON"),
        text: report::refusal_text(refusal),
    }
}

fn status(grade: Grade) -> Status {
    match grade {
        Grade::Listed | Grade::Ignored | Grade::Passed => Status::Ok,
        Grade::Inconclusive => Status::Inconclusive,
        Grade::Unsupported => Status::Refused,
        Grade::Failed => Status::Violation,
    }
}
