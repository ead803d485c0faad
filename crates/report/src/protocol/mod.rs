//! The verdict on a cache-coherence protocol.

mod json;
mod picture;
mod text;

use crate::words::{counted, listed, reason};
use graph::Cut;
use protocol::{
    Edge, Event, Fault, Mark, Model, Outcome, Pass, Scope, Unreached, Verdict, Witness,
};

/// A check of a protocol, ready to be shown.
pub struct Checked<'a> {
    /// The model in Murphi.
    pub file: &'a str,
    /// What it should provide.
    pub model: Model,
    /// Its sizes.
    pub scope: &'a Scope,
    /// What was found.
    pub outcome: &'a Outcome,
    /// Why the check was stopped, if it was.
    pub stop: &'a Cut,
}

impl Checked<'_> {
    fn sizes(&self) -> [String; 2] {
        let addresses = match self.scope.addresses.len() {
            1 => "1 address".to_owned(),
            count => format!("{count} addresses"),
        };
        [counted(self.scope.cores.len() as u64, "core"), addresses]
    }

    fn bounds(&self) -> Vec<String> {
        let mut bounds = self.sizes().to_vec();
        if self.model == Model::Tso && !self.scope.has_fences {
            bounds.push("programs without fences, since none is marked".to_owned());
        }
        let values = self.scope.checked_values;
        bounds.extend(values.map(|it| format!("{it} values, for the checks that compare them")));
        let assumed = self.scope.assumptions.iter();
        bounds.extend(assumed.map(|line| format!("the assumption at {}:{line}", self.file)));
        bounds
    }

    /// Of an inconclusive check: the spelling in JSON, the words, and what helps.
    fn doubt(&self) -> Option<(&'static str, String, String)> {
        let cut = match &self.outcome.verdict {
            Verdict::Cut(protocol::Cut::Memory) => &Cut::Memory,
            Verdict::Cut(protocol::Cut::Stopped) => self.stop,
            Verdict::Unreached(_) => {
                let words = "no run is bad, but the runs leave something out";
                let help = "Let each core load and store each address, and remove what is dead";
                return Some(("unreached", words.to_owned(), help.to_owned()));
            }
            Verdict::Ok | Verdict::Violation(_) => return None,
        };
        let (name, words, help) = reason(cut);
        Some((name, words.to_owned(), format!("{help}, or make the model smaller")))
    }

    /// With its line.
    fn unreached(&self, unreached: &Unreached) -> (String, Option<u32>) {
        match unreached {
            Unreached::Mark(mark, line) => {
                (format!("no run reaches this {}", mark.procedure()), Some(*line))
            }
            Unreached::Cover(name, line) => {
                (format!("no run reaches the cover{}", quoted(name)), Some(*line))
            }
            Unreached::Kin(mark, is_own) => {
                let whose = if *is_own { "its own" } else { "another core's" };
                (format!("no run has a {} by a core of {whose} address", mark_name(*mark)), None)
            }
            Unreached::Access(mark, core, address) => {
                let by = core.as_ref().map(|it| format!(" by core {it}")).unwrap_or_default();
                let of = address.as_ref().map(|it| format!(" of address {it}")).unwrap_or_default();
                (format!("no run has a {}{of}{by}", mark_name(*mark)), None)
            }
        }
    }

    fn event(&self, event: &Event) -> String {
        let (core, address) = (&self.scope.cores[event.core], &self.scope.addresses[event.address]);
        let value = event.value;
        match event.mark {
            Mark::Load => format!("core {core} loads [{address}] = {value}"),
            Mark::Store => format!("core {core} stores [{address}] := {value}"),
            Mark::Commit => format!("[{address}] := {value} commits"),
            Mark::Fence => format!("core {core} fences"),
        }
    }

    /// Its spelling in JSON, its words and its line.
    fn fault(&self, witness: &Witness) -> (&'static str, String, Option<u32>) {
        match &witness.fault {
            Fault::Forbidden(refutation) => {
                let (model, axiom) = (self.model.name(), refutation.axiom);
                let words = format!(
                    "the protocol does not provide {model}: a run breaks the axiom `{axiom}`"
                );
                ("forbidden", words, None)
            }
            Fault::Stray(event) => {
                let Event { core, address, line, .. } = witness.events[*event];
                let (core, address) = (&self.scope.cores[core], &self.scope.addresses[address]);
                let words = format!(
                    "core {core} loads a value that no store has written to address {address}"
                );
                ("stray-value", words, Some(line))
            }
            Fault::Property { what, name, line } => {
                ("assertion", format!("the model's {what}{} fails", quoted(name)), Some(*line))
            }
            Fault::Trap(line, message) => ("trap", message.clone(), Some(*line)),
            Fault::Deadlock(None) => {
                ("deadlock", "deadlock: after this run no rule can fire".to_owned(), None)
            }
            Fault::Deadlock(Some(core)) => {
                let core = &self.scope.cores[*core];
                (
                    "deadlock",
                    format!("deadlock: after this run core {core} cannot go on loading"),
                    None,
                )
            }
        }
    }

    fn searches(&self) -> Option<String> {
        let all = self.outcome.searches.iter();
        let all =
            Vec::from_iter(all.map(|&(pass, states)| {
                format!("{} ({})", counted(states, "state"), pass_name(pass))
            }));
        (!all.is_empty()).then(|| format!("Searched {}.", listed(&all)))
    }
}

fn quoted(name: &Option<String>) -> String {
    name.as_ref().map(|name| format!(" \"{name}\"")).unwrap_or_default()
}

fn mark_name(mark: Mark) -> &'static str {
    mark.procedure().trim_start_matches("mark_")
}

fn pass_name(pass: Pass) -> &'static str {
    match pass {
        Pass::Progress => "progress",
        Pass::Timely => "timeliness",
        Pass::Patterns => "patterns",
        Pass::Values => "values",
    }
}

fn edge_name(edge: Edge) -> &'static str {
    match edge {
        Edge::Po => "po",
        Edge::Fence => "fence",
        Edge::Rf => "rf",
        Edge::Co => "co",
        Edge::Fr => "fr",
    }
}
