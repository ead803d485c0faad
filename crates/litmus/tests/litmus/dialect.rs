//! Questions about a piece of code in some assembly dialect.

use crate::support::{build, final_state, pairs, refusal};
use weakmem_litmus::{Path, Program};

/// The frame of a test of one thread.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub language: &'static str,
    pub info: &'static str,
    pub init: &'static str,
    /// The registers that states show.
    pub shown: &'static str,
}

impl Dialect {
    /// `code` has `;` between instructions. The first is in line 5.
    pub fn text(self, code: &str) -> String {
        let Dialect { language, info, init, shown } = self;
        let rows = code.replace(';', ";\n");
        format!(
            "{language} T\n{info}\n{{ {init} }}\nP0;\n{rows};\nlocations [{shown}]\nforall true"
        )
    }

    pub fn program(self, code: &str) -> Program {
        build(&self.text(code))
    }

    pub fn state(self, code: &str) -> String {
        final_state(&self.program(code))
    }

    pub fn refusal(self, code: &str) -> String {
        refusal(&self.text(code))
    }

    /// An answer for each path, with `|` between them.
    fn on_paths(self, code: &str, ask: impl Fn(&Program, &Path) -> String) -> String {
        let program = self.program(code);
        program.threads[0].iter().map(|path| ask(&program, path)).collect::<Vec<_>>().join("|")
    }

    pub fn relation(self, code: &str, name: &str) -> String {
        self.on_paths(code, |program, path| pairs(program, path, name))
    }

    /// The events in a set, each as its text and its instruction's number.
    pub fn set(self, code: &str, name: &str) -> String {
        self.on_paths(code, |program, path| {
            let is_wanted = |label: &weakmem_litmus::Label| program.sets[label.0 as usize] == name;
            let members = path.events.iter().filter(|event| event.sets.iter().any(is_wanted));
            let names = members.map(|event| format!("{}{}", event.text, event.line - 4));
            names.collect::<Vec<_>>().join(" ")
        })
    }
}
