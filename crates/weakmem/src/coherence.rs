//! Whether a cache-coherence protocol in Murphi provides SC or TSO. It needs Rumur and a C compiler.
//!
//! ```no_run
//! use weakmem::coherence::{self, Model, Protocol, Settings, Verdict};
//!
//! let text = weakmem::FileKind::Murphi.read("msi.m".as_ref())?;
//! let protocol = Protocol::parse("msi.m", &text, &[])?;
//! let outcome = coherence::check(&protocol, &Settings::new(Model::Sc), &())?;
//! assert!(matches!(outcome.verdict, Verdict::Ok));
//! # Ok::<(), weakmem::Diagnostic>(())
//! ```

pub use protocol::{
    Cut, Edge, Event, Fault, Mark, Model, Outcome, Pass, Protocol, Refutation, Scope, Settings,
    Step, Unreached, Verdict, Watcher, Witness, check,
};
