//! The searches for one verdict, and what their results mean.

use crate::murphi::Category;
use crate::product::{self, Label, Pass, Product};
use crate::rumur::{Failure, Options, Output, Rumur};
use crate::witness::{self, Unconfirmed};
use crate::{Model, Outcome, Protocol, Unreached, Verdict};
use source::Diagnostic;
use std::ffi::OsString;
use std::num::NonZeroUsize;

/// How to search.
#[derive(Clone, Debug)]
pub struct Settings {
    /// What the protocol should provide.
    pub model: Model,
    /// The most threads of a verifier.
    pub jobs: NonZeroUsize,
    /// The most bytes of a verifier.
    pub memory: u64,
    /// Use symmetry where it is sound, and try [`Pass::Timely`].
    pub uses_reductions: bool,
    /// The program, if not `rumur` on `PATH`.
    pub rumur: Option<OsString>,
    /// The C compiler, if not `cc` on `PATH`.
    pub compiler: Option<OsString>,
}

impl Settings {
    /// One thread, no limit, all reductions.
    pub fn new(model: Model) -> Self {
        let (jobs, memory) = (NonZeroUsize::MIN, u64::MAX);
        Settings { model, jobs, memory, uses_reductions: true, rumur: None, compiler: None }
    }
}

/// Follows a check, and may stop it. `()` does neither.
pub trait Watcher {
    /// Whether to give up.
    fn is_stopped(&self) -> bool {
        false
    }

    /// The current search has so many states.
    fn has_found(&self, _states: u64) {}
}

impl Watcher for () {}

/// Decides whether a protocol provides the model to every program of its cores and addresses.
///
/// # Errors
/// Rumur or the C compiler is missing or refuses the model, or a run shows that a mark is wrong.
pub fn check(
    protocol: &Protocol,
    settings: &Settings,
    watcher: &dyn Watcher,
) -> Result<Outcome, Diagnostic> {
    let rumur = Rumur::new(&protocol.file, settings, watcher)?;
    let mut checker = Checker { protocol, settings, rumur, searches: Vec::new() };
    let verdict = match checker.verdict() {
        Ok(verdict) => verdict,
        Err(Failure::Cut(cut)) => Verdict::Cut(cut),
        Err(Failure::Refused(diagnostic)) => return Err(diagnostic),
    };
    Ok(Outcome { verdict, searches: checker.searches })
}

struct Checker<'a> {
    protocol: &'a Protocol,
    settings: &'a Settings,
    rumur: Rumur<'a>,
    searches: Vec<(Pass, u64)>,
}

impl Checker<'_> {
    fn verdict(&mut self) -> Result<Verdict, Failure> {
        // The other searches rest on this one: few stores wait, and each can always commit.
        let unreached = match self.confirmed(Pass::Progress)? {
            Verdict::Unreached(unreached) => unreached,
            Verdict::Ok => Vec::new(),
            other => return Ok(other),
        };
        let is_timely = self.settings.uses_reductions && {
            let product = product::build(self.protocol, self.settings.model, Pass::Timely);
            self.search(&product, Pass::Timely, self.uses_symmetry())?.errors.is_empty()
        };
        let mut verdict = if is_timely { Verdict::Ok } else { self.confirmed(Pass::Patterns)? };
        if matches!(verdict, Verdict::Ok) && self.protocol.signature.checked_values.is_some() {
            verdict = self.confirmed(Pass::Values)?;
        }
        Ok(match verdict {
            Verdict::Ok if !unreached.is_empty() => Verdict::Unreached(unreached),
            other => other,
        })
    }

    fn uses_symmetry(&self) -> bool {
        self.settings.uses_reductions && self.protocol.signature.asymmetry.is_none()
    }

    fn search(
        &mut self,
        product: &Product,
        pass: Pass,
        uses_symmetry: bool,
    ) -> Result<Output, Failure> {
        let (finds_deadlocks, wants_run) = (pass == Pass::Progress, pass != Pass::Timely);
        let output = self
            .rumur
            .search(&product.text, Options { uses_symmetry, finds_deadlocks, wants_run })?;
        // How far a search gets before an error depends on its threads.
        if wants_run || output.errors.is_empty() {
            self.searches.retain(|it| it.0 != pass);
            self.searches.push((pass, output.states));
        }
        Ok(output)
    }

    /// The verdict of one pass. An error counts only if its run can be replayed.
    fn confirmed(&mut self, pass: Pass) -> Result<Verdict, Failure> {
        let product = product::build(self.protocol, self.settings.model, pass);
        let mut uses_symmetry = self.uses_symmetry();
        loop {
            let output = self.search(&product, pass, uses_symmetry)?;
            // Stores that wait for ever are no news if their core is stuck.
            let is_wait = |message: &str| product.label(message) == Some(Label::Waits);
            let Some(error) = output.errors.iter().min_by_key(|it| is_wait(&it.message)) else {
                return self.coverage(&product, &output);
            };
            match witness::explain(self.protocol, self.settings.model, &product, error) {
                Ok(witness) => return Ok(Verdict::Violation(witness)),
                Err(Unconfirmed::Refused(diagnostic)) => return Err(diagnostic.into()),
                // Rumur's runs under symmetry do not always name the values consistently.
                Err(Unconfirmed::Diverges(_)) if uses_symmetry => uses_symmetry = false,
                Err(Unconfirmed::Diverges(why)) => return Err(self.internal(why)),
            }
        }
    }

    fn coverage(&self, product: &Product, output: &Output) -> Result<Verdict, Failure> {
        let Protocol { program, signature, .. } = self.protocol;
        let missed = output.missed.iter().map(|message| match product.label(message) {
            Some(Label::Site(it)) => Ok(Unreached::Mark(program[it].mark, program[it].line)),
            Some(Label::Access(mark, core, address)) => Ok(Unreached::Access(
                mark,
                core.map(|it| program.spell(signature.core, it)),
                address.map(|it| program.spell(signature.address, it)),
            )),
            Some(Label::Kin(mark, is_own)) => Ok(Unreached::Kin(mark, is_own)),
            Some(Label::Property(it)) if program[it].category == Category::Cover => {
                Ok(Unreached::Cover(program[it].name.clone(), program[it].line))
            }
            _ => Err(self.internal("Rumur misses a cover that is not in the product")),
        });
        let mut missed: Vec<Unreached> = missed.collect::<Result<_, _>>()?;
        missed.sort_by_key(|it| matches!(it, Unreached::Access(..) | Unreached::Kin(..)));
        missed.dedup();
        Ok(if missed.is_empty() { Verdict::Ok } else { Verdict::Unreached(missed) })
    }

    fn internal(&self, why: &str) -> Failure {
        let message = format!(
            "internal error: {why}\nThis is a bug in weakmem or in Rumur, and says nothing about \
             your protocol. Please report it, with the command and its input."
        );
        self.protocol.refusal(0, message).into()
    }
}
