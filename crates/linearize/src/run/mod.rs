//! Every client, smallest first, so that a bug is shown with the fewest calls.
//!
//! Each call has a thread of its own. That stands for several calls in one thread too, unless the
//! library keeps state for each thread, or the model lets a thread's later call overtake its earlier
//! one. Then there is more to the [`Dealing`]. `search` explores one client.

mod search;

use crate::client::{self, Client};
use crate::dealing::Dealing;
use crate::harness::{Role, Stage};
use crate::interface::{self, BuiltIn, Operation};
use crate::judge::{Bench, Subject};
use crate::progress::Progress;
use crate::refutation::Refutation;
use crate::specification::{Reference, Sequential, Specification};
use bytecode::Frontend;
use explore::journal::{Premises, Shift, Standing, Value};
use explore::{Monitor, Settings};
use graph::{Counts, Cut, Origin, Outcome, Reduction, Reductions, Verdict};
use llvm::{Declaration, Language, Library};
use source::Diagnostic;
use std::path::PathBuf;
use std::sync::Arc;

/// The reductions that keep, for each execution that they leave out, one whose calls are related no
/// more tightly. The others drop coherence or synchronisation that the judge has to see.
const REDUCTIONS: [Reduction; 4] =
    [Reduction::Symmetry, Reduction::Helping, Reduction::Waits, Reduction::Reversals];

/// Why there is no verdict.
#[derive(Debug)]
pub enum Error {
    /// The specification is at fault.
    Refused(Diagnostic),
    /// A witness has failed its second check, for this reason.
    Unconfirmed(String),
}

/// What has been checked, and the client at which the check is or has stopped.
#[derive(Clone, Debug)]
pub struct Account {
    /// The name of the built-in specification, or the file.
    pub specification: String,
    /// Its operations.
    pub operations: Vec<Operation>,
    /// The library's function for each.
    pub functions: Vec<Declaration>,
    /// Whether the library has an `init`.
    pub has_init: bool,
    /// Whether it has a `main`, which is not run.
    pub has_main: bool,
    /// The library's sources.
    pub files: Vec<PathBuf>,
    /// Their language.
    pub language: Language,
    /// How many calls were asked for.
    pub size: usize,
    /// Every client with up to so many calls has passed.
    pub passed: usize,
    /// How many clients have been explored to their end.
    pub clients: u64,
    /// What those came to.
    pub counts: Counts,
    /// How calls are dealt to threads.
    pub dealing: Dealing,
    /// In a client that has passed, a call could wait for good.
    pub may_wait: bool,
    /// The client that has not passed.
    pub client: Option<Client>,
    /// How many threads `main` starts in calls of its own, in the witness.
    pub later_threads: usize,
    /// Why, if that rests on its results or on an order of its calls.
    pub refutation: Option<Refutation>,
}

pub(crate) enum Standard {
    BuiltIn(BuiltIn),
    Reference(Box<Reference>),
}

impl Standard {
    pub fn sequential(&self) -> Sequential<'_> {
        match self {
            Self::BuiltIn(kind) => Sequential::BuiltIn(*kind),
            Self::Reference(reference) => Sequential::Reference(reference, Default::default()),
        }
    }

    pub fn reference(&self) -> Option<&Reference> {
        if let Self::Reference(reference) = self { Some(reference) } else { None }
    }
}

/// A library and its specification, ready to be checked.
pub struct Task {
    standard: Standard,
    stage: Stage,
    account: Account,
    progress: Progress,
}

impl Task {
    /// For clients of up to `size` calls, which is at most [`graph::MOST_CALLS`].
    ///
    /// # Errors
    /// An operation is missing or mistyped, or the specification is not fit to be one.
    pub fn new(
        library: &Library,
        specification: &Specification,
        size: usize,
    ) -> Result<Self, Diagnostic> {
        let (standard, name) = match specification {
            Specification::BuiltIn(kind) => (Standard::BuiltIn(*kind), kind.name().to_owned()),
            Specification::Reference(it) => (
                Standard::Reference(Box::new(Reference::new(it, library)?)),
                it.files[0].display().to_string(),
            ),
        };
        let operations = match &standard {
            Standard::BuiltIn(kind) => kind.operations(),
            Standard::Reference(reference) => reference.operations().to_vec(),
        };
        let binding = interface::bind(library, &operations, &format!("`--spec {name}`"))?;
        if let Specification::Reference(reference) = specification {
            interface::require_whole(library, reference, &operations)?;
        }
        let stage = Stage::new(library, &operations, &binding, Role::Library);
        let account = Account {
            specification: name,
            operations,
            has_init: binding.init.is_some(),
            has_main: library.functions.iter().any(|it| it.name == "main"),
            functions: binding.functions,
            files: library.files.clone(),
            language: library.language,
            size,
            passed: 0,
            clients: 0,
            counts: Counts::default(),
            dealing: Dealing::Parallel,
            may_wait: false,
            client: None,
            later_threads: 0,
            refutation: None,
        };
        Ok(Self { standard, stage, account, progress: Progress::default() })
    }

    /// The program that witnesses speak of.
    pub fn program(&self) -> &Arc<dyn Frontend> {
        &self.stage.program
    }

    /// How far it has got.
    pub fn account(&self) -> &Account {
        &self.account
    }

    /// Checks every client, or up to the first that does not pass. `report` is called before each.
    ///
    /// # Errors
    /// See [`Error`].
    pub fn run(
        &mut self,
        settings: &Settings<'_>,
        monitor: &Monitor,
        report: &mut dyn FnMut(&Account),
    ) -> Result<Outcome, Error> {
        let mut settings = settings.clone();
        let allowed = REDUCTIONS.into_iter().filter(|it| settings.reductions.has(*it));
        settings.reductions = allowed.fold(Reductions::NONE, Reductions::with);
        self.progress.start_over();
        if let Some(milestone) = settings.keeper.and_then(|keeper| keeper.milestone()) {
            self.progress = milestone.deserialized().map_err(|_| misfit())?;
        }
        loop {
            match self.run_clients(&settings, monitor, report)? {
                Some(outcome) => return Ok(outcome),
                None => self.progress.start_over(),
            }
        }
    }

    /// One leg of a part of a search, as [`explore::journal::work`] runs it.
    pub fn work(
        &self,
        settings: &Settings<'_>,
        (premises, part): (&Premises, Standing),
        shift: &dyn Shift,
        monitor: &Monitor,
    ) -> Option<Standing> {
        let subject: Subject = premises.subject()?.deserialized().ok()?;
        let bench = Bench::new(&self.standard, &self.stage, &subject, settings.model);
        let settings = Settings { judge: Some(&bench), ..settings.clone() };
        explore::journal::work(&self.stage.program, &settings, (premises, part), shift, monitor)
    }

    /// Checks the clients that have not passed yet. `None` if one shows that there are more, or that
    /// they must be run in another manner.
    fn run_clients(
        &mut self,
        settings: &Settings<'_>,
        monitor: &Monitor,
        report: &mut dyn FnMut(&Account),
    ) -> Result<Option<Outcome>, Error> {
        let premises = |it: &Progress| (it.dealing(settings.model), it.has_thread_state);
        let assumed = premises(&self.progress);
        self.account.dealing = assumed.0;
        self.account.passed = 0;
        self.update_account();
        let (mut whole, mut passed) = (Verdict::Ok, 0..self.progress.clients);
        for size in 1..=self.account.size {
            for client in self.clients(size).skip_while(|_| passed.next().is_some()) {
                match self.check(&client, settings, monitor, report)? {
                    Verdict::Ok => {}
                    verdict @ Verdict::Inconclusive(Cut::Sampled) => whole = verdict,
                    verdict => return Ok(Some(self.progress.stopped(verdict))),
                }
                if premises(&self.progress) != assumed {
                    return Ok(None);
                }
                self.progress.clients += 1;
                self.update_account();
                if let Some(keeper) = settings.keeper {
                    let milestone = Value::serialized(&self.progress).expect("it is plain data");
                    keeper.pass(milestone, monitor);
                }
            }
            let doubt = self.progress.doubt.as_ref();
            if whole == Verdict::Ok && doubt.is_none_or(|it| it.0.calls().count() > size) {
                self.account.passed = size;
            }
        }
        self.account.client = None;
        if let Some((client, site)) = self.progress.doubt.clone() {
            self.account.client = Some(client);
            whole = Verdict::Inconclusive(Cut::Assumption(Origin { site, ..Origin::NONE }));
        }
        // One call alone may have nothing to do but wait.
        let expected = if self.account.size > 1 { self.stage.operations.len() } else { 1 };
        if self.progress.returned.len() < expected && whole == Verdict::Ok {
            (whole, self.account.passed) = (Verdict::Inconclusive(Cut::AllBlocked), 0);
        }
        Ok(Some(self.progress.ended(whole)))
    }

    fn update_account(&mut self) {
        let (Progress { clients, counts, may_wait, .. }, account) =
            (&self.progress, &mut self.account);
        (account.clients, account.counts, account.may_wait) = (*clients, *counts, *may_wait);
    }

    fn clients(&self, size: usize) -> impl Iterator<Item = Client> + use<> {
        let (choices, dealing) =
            (client::choices(&self.stage.operations, size), self.account.dealing);
        choices.into_iter().flat_map(move |calls| dealing.clients(&calls))
    }
}

fn misfit() -> Error {
    Error::Refused(Diagnostic::new("the checkpoint does not say how far this check has come"))
}
