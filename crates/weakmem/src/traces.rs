//! Whether a memory model allows a trace, and why not.
//!
//! ```
//! use weakmem::simulator::Setup;
//! use weakmem::traces::{Judge, Trace};
//!
//! let trace = Trace::parse("mp.axe", "0: v0 := 1\n0: v1 := 1\n1: v1 == 1\n1: v0 == 0")?;
//! let allows = |model| Judge::new(model, Setup::default())?.allows(&trace, &|| false);
//! assert_eq!((allows("tso")?, allows("pso")?), (Some(false), Some(true)));
//! # Ok::<(), weakmem::Diagnostic>(())
//! ```

pub use monitor::{Action, Mask, Operation, Reader, Trace};
pub use report::traces::Explanation;

use crate::Diagnostic;
use crate::comparison::{Model as _, Named};
use crate::simulator::{Effort, Setup, Test};
use monitor::why::{self, Refutation};
use monitor::{Dialect, Misfit, Model, Shape, Unwritable};
use std::cell::OnceCell;

/// The most operations of a trace that is run as a litmus test.
const MOST_SIMULATED: usize = 64;

/// A model, ready for traces. Cat models recurse deeply, and need a stack of 256 MB.
pub struct Judge {
    name: String,
    setup: Setup,
    /// A built-in table needs it only to confirm an explanation.
    cat: OnceCell<Named>,
    dialect: Dialect,
    /// Or why it has none.
    table: Result<Model, String>,
    /// Of a cat file, unless it needs more than sets and relations.
    shape: Option<Shape>,
}

impl Judge {
    /// `name` is a built-in model or a cat file, for which `setup` has folders and variants.
    ///
    /// # Errors
    /// There is no such model, it cannot be read, or it is for other instructions than a trace has.
    pub fn new(name: &str, setup: Setup) -> Result<Judge, Diagnostic> {
        let (setup, lower) = (Setup { effort: Effort::FirstWitness, ..setup }, name.to_lowercase());
        if let Some(table) = Model::named(&lower) {
            let dialect = match lower.as_str() {
                "armv8" => Dialect::AArch64,
                "riscv" | "wmo" => Dialect::RiscV,
                _ => Dialect::X86_64,
            };
            let (cat, table) = (OnceCell::new(), Ok(table));
            return Ok(Judge { name: lower, setup, cat, dialect, table, shape: None });
        }
        let takes = || format!("`monitor` takes {}, or a .cat file", Model::NAMES.join(", "));
        if !name.ends_with(".cat") && !std::path::Path::new(name).is_file() {
            return Err(Diagnostic::new(format!("`{name}` is no model for traces: {}", takes())));
        }
        let cat = Named::new(name, setup.clone())?;
        let (dialect, shape) = choose_dialect(&cat)?;
        let table =
            shape.as_ref().map_err(Diagnostic::to_string).and_then(|it| it.model().map_err(misfit));
        Ok(Judge { name: name.into(), setup, cat: cat.into(), dialect, table, shape: shape.ok() })
    }

    /// A warning for traces with barriers, if those mean nothing to a model that may have others.
    pub fn doubt(&self) -> Option<String> {
        let is_sequential = self.table.as_ref().is_ok_and(Model::is_sequential);
        self.shape.as_ref().filter(|it| !it.sees_barriers() && !is_sequential).map(|_| {
            format!("`sync` orders nothing under {}, which uses none of F, MFENCE, Fence.rw.rw and DMB.SY", self.name)
        })
    }

    /// The table for a trace, or why there is none.
    fn table(&self, trace: &Trace) -> Result<&Model, &str> {
        if self.table.is_ok()
            && self.shape.as_ref().is_some_and(|it| !it.sees_times())
            && trace.has_responses()
        {
            return Err(
                "it computes dependencies from registers, and the trace has times (--ignore-times drops them)",
            );
        }
        self.table.as_ref().map_err(String::as_str)
    }

    /// Whether the model allows a trace, or nothing if `stop` says so first.
    ///
    /// # Errors
    /// The trace reads a value that nobody stores, or is too much for a model of an unusual shape.
    pub fn allows(
        &self,
        trace: &Trace,
        stop: &dyn Fn() -> bool,
    ) -> Result<Option<bool>, Diagnostic> {
        let cause = match self.table(trace) {
            _ if stop() => return Ok(None),
            Ok(table) => return monitor::decide(trace, table, stop),
            Err(cause) => cause,
        };
        monitor::check_sources(trace)?;
        let refuse = |line, problem: String| {
            let message = format!(
                "{problem}. Under {}, a trace is run as a litmus test, since {cause}. The built-in {} take any trace",
                self.name,
                Model::NAMES.join(", ")
            );
            Diagnostic::at(&trace.file, line, message)
        };
        if let Some(operation) = trace.operations.get(MOST_SIMULATED) {
            return Err(refuse(
                operation.line,
                format!("the trace has more than {MOST_SIMULATED} operations"),
            ));
        }
        if let Some(operation) = trace.mixed_access() {
            return Err(refuse(operation.line, "this access overlaps another in part".into()));
        }
        match self.litmus(trace) {
            Ok(test) => self.simulate(&test).map(Some),
            Err(it) => Err(refuse(trace.operations[0].line, it.to_string())),
        }
    }

    /// A trace as a litmus test for the model.
    pub fn litmus(&self, trace: &Trace) -> Result<String, Unwritable> {
        let uses_dependencies =
            self.shape.as_ref().map_or(self.table.is_err(), Shape::uses_dependencies);
        if uses_dependencies && !self.dialect.has_dependencies() && trace.has_responses() {
            return Err(Unwritable::Times);
        }
        let name = format!("trace{}", trace.operations.iter().map(|it| it.line).min().unwrap_or(0));
        monitor::litmus(trace, self.dialect, &name).or_else(|cause| {
            match Model::named(&self.name) {
                Some(_) if self.dialect == Dialect::X86_64 => {
                    monitor::litmus(trace, Dialect::RiscV, &name)
                }
                _ => Err(cause),
            }
        })
    }

    /// Whether the model's cat file allows the outcome of a test.
    ///
    /// # Errors
    /// The model cannot run it.
    pub fn simulate(&self, test: &str) -> Result<bool, Diagnostic> {
        if self.cat.get().is_none() {
            _ = self.cat.set(Named::new(&self.name, self.setup.clone())?);
        }
        let cat = self.cat.get().expect("it is loaded");
        Ok(cat.run(&Test::parse("<a trace>", test)?)?.satisfying > 0)
    }

    /// Explains a trace that the model forbids, as far as it gets before `stop` says so.
    ///
    /// # Errors
    /// The explanation does not hold up, which is a bug.
    pub fn explain(
        &self,
        trace: &Trace,
        stop: &dyn Fn() -> bool,
    ) -> Result<Explanation, Diagnostic> {
        let part = why::shrink(trace, &|it| self.allows(it, stop))?;
        let cases = match self.table(&part.trace).map(|it| why::refute(&part.trace, it, stop)) {
            Ok(Ok(Refutation::Cases(cases))) => cases,
            Ok(Ok(Refutation::None)) => {
                return Err(crate::internal_error("a forbidden trace has no cycle"));
            }
            Ok(Err(refusal)) => return Err(refusal),
            Ok(Ok(Refutation::TooLarge)) | Err(_) => Vec::new(),
        };
        let mut litmus = self.litmus(&part.trace);
        if let Ok(test) = &litmus
            && part.is_minimal
            && part.trace.mixed_access().is_some()
            && self.simulate(test)?
        {
            litmus = Err(Unwritable::Tearing);
        }
        Ok(Explanation { part, cases, litmus })
    }
}

/// The dialect whose fence the model names, or else the first in which it runs at all.
fn choose_dialect(cat: &Named) -> Result<(Dialect, Result<Shape, Diagnostic>), Diagnostic> {
    let (mut usable, mut refusal) = (Vec::new(), None);
    for dialect in Dialect::ALL {
        let probe = Shape::probe(dialect);
        let language = match dialect {
            Dialect::X86_64 | Dialect::X86 => model::Language::Any,
            Dialect::RiscV => model::Language::RiscV,
            Dialect::AArch64 => model::Language::AArch64,
        };
        if !cat.takes(language, probe.architecture) {
            continue;
        }
        match cat.run(&probe) {
            Ok(_) => {
                usable.push((dialect, Shape::new(&cat.statements(&probe)?, &cat.program(&probe)?)))
            }
            Err(own) => refusal = refusal.or(Some(own)),
        }
    }
    let best = usable.into_iter().min_by_key(|it| !it.1.as_ref().is_ok_and(Shape::names_the_fence));
    best.ok_or_else(|| {
        let message = "a model for traces is for x86, RISC-V, AArch64 or any architecture".into();
        refusal.unwrap_or(Diagnostic { location: Some(cat.head()), message })
    })
}

fn misfit(misfit: Misfit) -> String {
    String::from(match misfit {
        Misfit::Statements => {
            "it has a negated axiom, undefined behaviour, or another choice than that of `co`"
        }
        Misfit::LooseEnds => {
            "its `co` does not plainly extend `co0`, which has the initial write first and the final one last"
        }
        Misfit::Incoherent => "no axiom of it plainly keeps `po-loc | rf | co | fr` acyclic",
        Misfit::NoOrder => {
            "its axioms do not plainly follow from one acyclic union of `rfe`, `co`, `fr` and parts of `po`"
        }
    })
}
