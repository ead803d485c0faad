//! Whether a cache-coherence protocol in Murphi provides SC or TSO to every program. Depends on
//! `monitor` and `source`, and runs Rumur and a C compiler.
//!
//! After Qadeer, "Verifying sequential consistency on shared-memory multiprocessors by model
//! checking" (2001). `murphi` reads a [`Protocol`], and `class` admits it. `axioms` derives the
//! automaton of a model's patterns, `product` adds it to the text, and `rumur` searches that.
//! `witness` replays a run with a value for each store, and has `monitor` judge it. See [`check`].
//!
//! Departures: `co` is the order of marks, not of the stores themselves; the axioms may leave pairs
//! of `po` out; two values serve in place of three; and all patterns are searched in one product.

mod axioms;
mod check;
mod class;
mod murphi;
mod outcome;
mod product;
mod rumur;
mod witness;

pub use axioms::Model;
pub use check::{Settings, Watcher, check};
pub use murphi::Mark;
pub use outcome::*;
pub use product::Pass;

use source::{Diagnostic, FileKind};

/// A model in Murphi, of the class for which [`check`] is complete.
#[derive(Debug)]
pub struct Protocol {
    file: String,
    text: String,
    program: murphi::Program,
    signature: class::Signature,
}

impl Protocol {
    /// `defines` gives other values to constants, by name.
    ///
    /// # Errors
    /// The text is not Murphi, a mark is missing or misplaced, or the protocol looks at data.
    pub fn parse(file: &str, text: &str, defines: &[(String, String)]) -> Result<Self, Diagnostic> {
        let text = FileKind::Murphi.admit(file, text)?.replace("\r\n", "\n");
        let text =
            text.replace('\r', "\n").replace(|it: char| it != '\n' && it.is_whitespace(), " ");
        let refused = |it: murphi::Refusal| Diagnostic::at(file, it.line, it.message);
        let program = murphi::parse(&text, defines).map_err(refused)?;
        let signature = class::admit(&program).map_err(refused)?;
        Ok(Protocol { file: file.to_owned(), text, program, signature })
    }

    /// The name that it was read under.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The programs that a verdict on it is about.
    pub fn scope(&self) -> Scope {
        let (program, signature) = (&self.program, &self.signature);
        let names = |ty| program.values(ty).map(|it| program.spell(ty, it)).collect();
        let assumed =
            program.properties.iter().filter(|it| it.category == murphi::Category::Assumption);
        Scope {
            cores: names(signature.core),
            addresses: names(signature.address),
            has_fences: program.sites.iter().any(|it| it.mark == Mark::Fence && !it.is_disabled),
            assumptions: assumed.map(|it| it.line).collect(),
            checked_values: signature.checked_values,
            asymmetry: signature.asymmetry,
        }
    }

    fn refusal(&self, line: u32, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at(&self.file, line, message)
    }
}
