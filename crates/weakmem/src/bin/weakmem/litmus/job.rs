//! What a worker does with one test: read it, simulate it, and put the result into words.

use super::options::{Destination, Options};
use super::pictures::Pictures;
use super::selection::Selection;
use crate::console::Format;
use crate::inputs::{self, Input};
use report::picture::{Picture, dot, svg};
use report::simulation::{Entry, Simulation};
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Instant;
use weakmem::simulator::{Shown, Simulator, Spare, read_test};
use weakmem::{Cut, Diagnostic};

/// The whole run.
pub struct Job {
    pub options: Options,
    pub inputs: Vec<Input>,
    pub selection: Selection,
    simulator: Simulator,
}

/// What became of a test.
pub enum Fate {
    Answered(Output),
    /// The options leave it out.
    Skipped,
    Refused(Diagnostic),
    Cut(Cut),
}

/// A test's result, ready to be written.
#[derive(Default)]
pub struct Output {
    /// Empty with `--json`, unless there are reports.
    pub text: String,
    pub entry: Option<Entry>,
    /// Says which loop met its bound.
    pub bound: Option<String>,
    pub warnings: Vec<String>,
    pub pictures: Option<Pictures>,
    /// The pictures for the reports.
    pub reported: Vec<Picture>,
}

impl Job {
    pub fn new(options: Options) -> Result<Self, Diagnostic> {
        if let Destination::Folder(folder) = &options.pictures {
            std::fs::create_dir_all(folder).map_err(|error| {
                Diagnostic::at(
                    folder.to_string_lossy(),
                    0,
                    format!("cannot make the folder: {error}"),
                )
            })?;
        }
        Ok(Self {
            inputs: inputs::of_command_line(&options.inputs)?,
            selection: Selection::read(&options.selection)?,
            simulator: Simulator::new(options.full_setup())?,
            options,
        })
    }

    /// How messages name a test.
    pub fn file(&self, test: usize) -> String {
        match &self.inputs[test] {
            Ok(path) => path.to_string_lossy().into_owned(),
            Err(error) => error.location.as_ref().map(|at| at.file.clone()).unwrap_or_default(),
        }
    }

    /// Runs a test with the help of spare cores. `None` if it was stopped.
    pub fn run(
        &self,
        test: usize,
        spare: &Spare,
        stop: &AtomicBool,
    ) -> Result<Option<Fate>, Diagnostic> {
        let started = Instant::now();
        let path = self.inputs[test].as_ref().map_err(Clone::clone)?;
        let mut test = read_test(path)?;
        if !self.selection.admit(&mut test) {
            return Ok(Some(Fate::Skipped));
        }
        let quantifier = self.selection.quantifier(&test);
        let Some(mut simulation) = self.simulator.run(&test, quantifier, spare, stop)? else {
            return Ok(None);
        };
        if simulation.bad && self.options.hide_bad {
            return Ok(Some(Fate::Skipped));
        }
        let warnings = std::mem::take(&mut simulation.warnings);
        let mut output = Output { bound: simulation.warning(), warnings, ..Output::default() };
        let (format, has_reports) =
            (self.options.format(), self.options.common.reports.are_wanted());
        if has_reports {
            output.reported = self.take_reported(&mut simulation);
        }
        self.draw(&simulation, path, &mut output);
        if has_reports || format == Format::Text {
            output.text += &simulation.block(started.elapsed());
        }
        output.entry =
            (has_reports || format == Format::Json).then(|| Entry::answered(&simulation));
        Ok(Some(Fate::Answered(output)))
    }

    /// Leaves only what the other options ask for.
    fn take_reported(&self, simulation: &mut Simulation) -> Vec<Picture> {
        let Options { style, setup, .. } = &self.options;
        let mut pictures = simulation.figures(style);
        pictures.extend(simulation.why_figure(style));
        simulation.outcome.pictures.retain(|_| setup.shown != Shown::None);
        simulation.outcome.why.take_if(|_| !setup.why);
        pictures
    }

    fn draw(&self, simulation: &Simulation, path: &Path, output: &mut Output) {
        let Options { pictures, style, suffix, setup, .. } = &self.options;
        if *pictures == Destination::Nowhere {
            return;
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let shown = simulation.figures(style);
        let why = Vec::from_iter(simulation.why_figure(style));
        if setup.most_pictures.is_none() && shown.len() == Simulator::MOST_PICTURES {
            let (file, most) = (&simulation.file, shown.len());
            output
                .warnings
                .push(format!("{file}: the pictures stop at {most}; -nshow allows more"));
        }
        let Destination::Folder(folder) = pictures else {
            let graphs = dot(&shown) + &dot(&why);
            output.text = format!("\nDOTBEGIN {name}\nDOTCOM dot\n{graphs}\nDOTEND {name}\n");
            return;
        };
        let mut files = Vec::new();
        let mut add = |ending, draw: fn(&[Picture]) -> String, figures: &[Picture]| {
            files.push((ending, draw(figures)));
        };
        // herd7 writes this file even if it is empty, and makefiles count on it.
        add("dot", dot, &shown);
        if !shown.is_empty() {
            add("svg", svg, &shown);
        }
        if !why.is_empty() {
            add("why.dot", dot, &why);
            add("why.svg", svg, &why);
        }
        let (test, folder) = (simulation.file.clone(), folder.clone());
        output.pictures = Some(Pictures { test, folder, name: format!("{name}{suffix}"), files });
    }
}
