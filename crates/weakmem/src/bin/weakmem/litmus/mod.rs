//! `weakmem litmus`: workers run the tests, while the main thread prints and watches the limits.

mod description;
mod job;
mod options;
mod pictures;
mod pool;
mod printer;
mod selection;
mod table;

pub use description::description;
pub use table::HELP;

use crate::Answer;
use crate::console;
use crate::watch::{TICK, Watch};
use job::Job;
use options::Options;
use pool::Pool;
use printer::Printer;
use std::ffi::OsString;
use std::sync::Arc;
use weakmem::command::reports::Reports;
use weakmem::simulator::depend_on;

pub fn run(words: impl Iterator<Item = OsString>) -> Answer {
    let mut options = Options::parse(words).inspect_err(Reports::refuse_command_line)?;
    options.warnings.iter().for_each(|warning| console::note(&report::warning_text(warning)));
    if let Some(reply) = options.reply.take() {
        return Ok((reply, console::Status::Ok));
    }
    let (reports, invocation) = (options.common.reports.clone(), options.invocation());
    reports.around(|| invocation, options.format(), || run_tests(options))
}

fn run_tests(options: Options) -> Answer {
    options.configurations.iter().for_each(|it| depend_on(it));
    let job = Arc::new(Job::new(options)?);
    let mut watch = Watch::start(&job.options.common)?;
    let pool = Pool::start(&job)?;
    let mut printer = Printer::new(&job);
    loop {
        // Results are collected once a tick, so a small test costs no system call to report.
        std::thread::park_timeout(TICK);
        if printer.take(pool.results()).is_break() {
            break;
        }
        if let Some(cut) = watch.limit() {
            printer.cut_rest(cut);
            break;
        }
        pool.supervise();
        watch.show_tests(printer.received(), job.inputs.len());
    }
    Ok(printer.finish())
}
