//! A process that loads one test target, and checks the tests that it is told to.

use crate::arguments::Options;
use crate::protocol::{Assignment, Reply};
use crate::should_panic;
use std::sync::Arc;
use weakmem::command::Answer;
use weakmem::command::console::{self, Status};
use weakmem::command::supervise::{self, Searched};
use weakmem::command::watch::Watch;
use weakmem::command::weakening::Weakenings;
use weakmem::{AnyModel, Cut, Diagnostic, Loaded, PanicRule, Report, Test, TestTarget, Verdict};

pub fn serve(assignment: &Assignment, options: &Options) -> Answer {
    let mut watch = Watch::start(&options.common)?;
    let (model, mut method) = options.engine.method(&options.search, &options.common)?;
    let Assignment { module, root, colour } = assignment.clone();
    let loading = supervise::spawn(move || weakmem::load_tests(&module, &root))?;
    let TestTarget { program, tests } = loading.join().expect("a panic ends the process")?;
    let listed = |test: Test| (test.name, test.ignored, test.should_panic, test.expected);
    send(&Reply::Listed {
        tests: tests.clone().map(|tests| tests.into_iter().map(listed).collect()),
    });

    let code = vm::SharedCode::default();
    for line in std::io::stdin().lines().map_while(Result::ok) {
        let number = line.parse().map_err(|_| Diagnostic::new("expected the number of a test"))?;
        method.options_mut().test = Some(number);
        method.options_mut().shared_code = Some(code.clone());
        let should_panic = tests.iter().flatten().nth(number).filter(|test| test.should_panic);
        watch.restart();
        let mut under = |rule| {
            method.options_mut().panic_rule = rule;
            method.options_mut().expects_panic =
                should_panic.is_some() && rule != PanicRule::Ignored;
            method.clone()
        };
        let load = || {
            let loaded = Loaded { program: Arc::clone(&program), warnings: String::new() };
            || Ok(loaded)
        };
        let (searched, weakenings) = match should_panic {
            Some(test) => {
                let search = |rule| supervise::search(&mut watch, &model, under(rule), load());
                (should_panic::check(test.expected.as_deref(), search)?, None)
            }
            None => options.weaken.search(&mut watch, &model, under(PanicRule::Always), load())?,
        };
        send(&reply(&searched, weakenings.as_ref(), &model, options, colour));
    }
    console::finish("", Status::Ok)
}

fn reply(
    searched: &Searched,
    weakenings: Option<&Weakenings>,
    model: &AnyModel,
    options: &Options,
    colour: bool,
) -> Reply {
    let Searched { outcome, program, left_behind } = searched;
    let report = Report::new(outcome, model.nearest(), program.as_deref());
    let report = report.map(|report| report.under(model).with(options.search.telling()));
    let report = report.map(|report| report.weakened(weakenings));
    let drawn = report.as_ref().ok().filter(|_| options.common.reports.are_wanted());
    let pictures = drawn.map(Report::pictures).unwrap_or_default();
    let (json, text) = match report {
        Ok(report) => (report.json(), report.text(colour)),
        Err(refusal) => (report::refusal_json(&refusal), report::refusal_text(&refusal)),
    };
    let spent = *left_behind
        || outcome.verdict == Verdict::Inconclusive(Cut::Memory)
        || weakenings.is_some_and(|it| it.stop == Some(Cut::Memory));
    Reply::Checked {
        report: serde_json::from_str(&json).expect("it is JSON"),
        text,
        pictures,
        spent,
    }
}

fn send(reply: &Reply) {
    console::print(&(serde_json::to_string(reply).expect("its keys are strings") + "\n"));
}
