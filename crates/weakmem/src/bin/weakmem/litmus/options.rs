//! Reading herd7's command line and its configuration files. Each option takes effect as it is
//! read, so a later one overrides an earlier one, and `-conf` sees only the `-I` before it.

use super::table::{self, Effect};
use crate::console::Format;
use report::saved::Argument;
use source::{Includes, Nesting};
use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use weakmem::command::options::Common;
use weakmem::command::reports::Invocation;
use weakmem::simulator::{BuiltIn, ModelName, Setup, Shown, Style, find, read};
use weakmem::{Diagnostic, FileKind};

/// How deep configuration files nest, and how many are read.
struct Open {
    nesting: Nesting,
    includes: Includes,
}

impl Default for Open {
    fn default() -> Self {
        Open { nesting: Nesting::new(16), includes: Includes::new(FileKind::Configuration, 2000) }
    }
}

/// All that the command line says.
#[derive(Default)]
pub struct Options {
    /// Its folders are complete only when all options are read.
    pub setup: Setup,
    pub common: Common,
    pub inputs: Vec<PathBuf>,
    pub includes: Vec<String>,
    pub libdir: Option<PathBuf>,
    pub selection: SelectionFiles,
    /// `-timeout`, which holds for each test.
    pub test_timeout: Option<Duration>,
    pub stop_at_failure: bool,
    /// `-badexecs false`
    pub hide_bad: bool,
    pub pictures: Destination,
    /// Added to the names of picture files.
    pub suffix: String,
    pub style: Style,
    pub warnings: Vec<String>,
    /// The options as they were spelled, in order.
    given: Vec<Argument>,
    /// What to print in place of running tests. No later option is read.
    pub reply: Option<String>,
    /// The configuration files that were read.
    pub configurations: Vec<PathBuf>,
    open: Open,
}

/// The files that choose among the tests, and change their names and kinds.
#[derive(Default)]
pub struct SelectionFiles {
    pub names: Vec<PathBuf>,
    pub select: Vec<PathBuf>,
    pub excluded: Vec<PathBuf>,
    pub rename: Vec<PathBuf>,
    pub kinds: Vec<PathBuf>,
}

/// Where pictures go.
#[derive(Default, PartialEq, Eq)]
pub enum Destination {
    #[default]
    Nowhere,
    StandardOutput,
    Folder(PathBuf),
}

impl Options {
    pub fn parse(mut words: impl Iterator<Item = OsString>) -> Result<Self, Diagnostic> {
        let mut options = Self::default();
        while options.reply.is_none()
            && let Some(word) = words.next()
        {
            match word.to_str().filter(|word| word.starts_with('-')) {
                Some("--") => options.inputs.extend(words.by_ref().map(PathBuf::from)),
                Some(option) => options.take_option(option, &mut words)?,
                None => options.inputs.push(word.into()),
            }
        }
        if options.format() == Format::Json && options.pictures == Destination::StandardOutput {
            return Err(Diagnostic::new("`-o -` and `--json` both need standard output"));
        }
        options.setup.folders = options.folders();
        options.setup.draw =
            options.pictures != Destination::Nowhere || options.common.reports.are_wanted();
        options.settle_model();
        options.warn_of_idle_options();
        Ok(options)
    }

    /// Scripts name herd7's own files, and count on its installation to have them.
    fn settle_model(&mut self) {
        let Setup { model, folders, .. } = &mut self.setup;
        if let Some(ModelName::File(file)) = model
            && let Some(built_in) = BuiltIn::standing_for(file)
            && find(folders, file).is_none()
        {
            let name = built_in.name;
            self.warnings
                .push(format!("there is no {file}, so the built-in {name} stands in for it"));
            *model = Some(ModelName::BuiltIn(built_in));
        }
    }

    fn warn_of_idle_options(&mut self) {
        let missing = self.included().chain(self.libdir.clone()).filter(|folder| !folder.is_dir());
        let missing =
            Vec::from_iter(missing.map(|it| format!("there is no folder {}", it.display())));
        self.warnings.extend(missing);
        if self.setup.shown != Shown::None && !self.setup.draw {
            self.warnings.push("-show draws nothing without -o FOLDER".to_owned());
        }
        let mut seen = HashSet::new();
        self.warnings.retain(|warning| seen.insert(warning.clone()));
    }

    pub fn invocation(&self) -> Invocation {
        let values = Vec::from_iter(self.inputs.iter().map(|it| it.to_string_lossy().into_owned()));
        let tests = (!values.is_empty()).then(|| Argument { name: "TEST".to_owned(), values });
        Invocation::new("litmus", self.given.iter().cloned().chain(tests))
    }

    /// The setup, with what a report needs besides: one execution of each test, or else its cycle.
    pub fn full_setup(&self) -> Setup {
        let mut setup = self.setup.clone();
        if self.common.reports.are_wanted() {
            setup.why = true;
            if setup.shown == Shown::None {
                (setup.shown, setup.most_pictures) =
                    (Shown::Deciding, setup.most_pictures.or(Some(1)));
            }
        }
        setup
    }

    pub fn format(&self) -> Format {
        if self.common.json { Format::Json } else { Format::Text }
    }

    fn take_option(
        &mut self,
        word: &str,
        rest: &mut impl Iterator<Item = OsString>,
    ) -> Result<(), Diagnostic> {
        let (spelling, attached) = match word.split_once('=') {
            Some((spelling, value)) => (spelling, Some(value.to_owned())),
            None => match word.strip_prefix("-j") {
                Some(jobs) if jobs.starts_with(|c: char| c.is_ascii_digit()) => {
                    ("-j", Some(jobs.to_owned()))
                }
                _ => (word, None),
            },
        };
        let effect = table::option(spelling).ok_or_else(|| {
            Diagnostic::new(format!("`{spelling}` is not an option; --help lists them"))
        })?;
        let value = match (effect.takes_value(), attached) {
            (true, Some(value)) => Ok(value),
            (true, None) => match rest.next() {
                Some(value) => value.into_string().map_err(|_| "needs a value in UTF-8"),
                None => Err("needs a value"),
            },
            (false, Some(_)) => Err("takes no value"),
            (false, None) => Ok(String::new()),
        };
        let value = value.map_err(|cause| Diagnostic::new(format!("`{spelling}` {cause}")))?;
        let name = spelling.trim_start_matches('-');
        let values = Vec::from_iter(effect.takes_value().then(|| value.clone()));
        self.given.push(Argument {
            name: format!("-{}", if name == "j" { "jobs" } else { name }),
            values,
        });
        self.apply(effect, spelling, &value)
    }

    fn apply(&mut self, effect: Effect, spelling: &str, value: &str) -> Result<(), Diagnostic> {
        let result = match effect {
            Effect::Configuration(fixed) => return self.configure(fixed.unwrap_or(value)),
            Effect::Switch(switch) => {
                switch(self);
                Ok(())
            }
            Effect::Value(set) => set(self, value),
            Effect::Accepted(kind) => kind.check(value),
            Effect::Only(values, _) if values.contains(&&*value.to_ascii_lowercase()) => Ok(()),
            Effect::Only(_, hint) => Err(format!("this is not supported{hint}")),
        };
        result.map_err(|cause| Diagnostic::new(format!("`{spelling} {value}`: {cause}")))
    }

    fn configure(&mut self, name: &str) -> Result<(), Diagnostic> {
        let outside = self.open.nesting;
        self.open.nesting = outside.inside().map_err(|it| Diagnostic::new(it.to_string()))?;
        let path = find(&self.folders(), name).ok_or_else(|| {
            Diagnostic::new(format!("cannot find {name}; name its folder with -I, before -conf"))
        })?;
        self.configurations.push(path.clone());
        let text = read(FileKind::Configuration, &path)?;
        self.open.includes.add(&path.to_string_lossy(), &text)?;
        for (line, text) in (1..).zip(text.lines()) {
            self.take_key(text.trim()).map_err(|error| match error.location {
                Some(_) => error,
                None => Diagnostic::at(path.to_string_lossy(), line, error.message),
            })?;
        }
        self.open.nesting = outside;
        Ok(())
    }

    /// A line of a configuration file: `key value` or `key = value`.
    fn take_key(&mut self, line: &str) -> Result<(), Diagnostic> {
        if line.is_empty() || line.starts_with('#') {
            return Ok(());
        }
        let (key, value) = line.split_at(line.find([' ', '\t', '=']).unwrap_or(line.len()));
        let value = value.trim_start();
        let value = value.strip_prefix('=').unwrap_or(value).trim_start();
        match table::key(key) {
            None => Err(Diagnostic::new(format!("`{key}` is not a key of configuration files"))),
            Some(_) if value.is_empty() => Err(Diagnostic::new(format!("`{key}` needs a value"))),
            Some(effect) => self.apply(effect, key, value),
        }
    }

    /// Where files are looked for after the current folder, by the options so far.
    fn folders(&self) -> Vec<PathBuf> {
        let herdlib = std::env::var_os("HERDLIB").map(PathBuf::from);
        let mut seen = HashSet::new();
        let beside =
            self.configurations.iter().filter_map(|it| it.parent()).filter(|it| seen.insert(*it));
        let last = self.libdir.as_deref().into_iter().chain(beside).map(Path::to_owned);
        self.included().chain(herdlib).chain(last).collect()
    }

    fn included(&self) -> impl Iterator<Item = PathBuf> {
        self.includes.iter().map(|folder| match (folder.strip_prefix('+'), &self.libdir) {
            (Some(below), Some(libdir)) => libdir.join(below),
            _ => Path::new(folder).to_owned(),
        })
    }
}
