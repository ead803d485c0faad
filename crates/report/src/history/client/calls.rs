//! The statements of a client's threads: each call, and the flags around it.

use super::{Writer, name, seen};
use graph::CallId;
use linearize::{Gives, Plain, Refutation};

impl Writer<'_> {
    pub(super) fn body(&self, thread: usize) -> impl Iterator<Item = String> {
        let owners = self.client.owners().into_iter().enumerate();
        owners
            .filter(move |(_, owner)| *owner == thread)
            .flat_map(|(call, _)| self.statements(call))
    }

    fn statements(&self, call: CallId) -> Vec<String> {
        let Refutation { order, unsynchronised, .. } = self.refutation;
        let wait = |edge: &(CallId, CallId)| {
            let flag = self.load(&name("returned", edge.0), "Acquire");
            if self.is_rust {
                format!("while {flag} == 0 {{}}")
            } else {
                format!("while (!{flag}) {{}}")
            }
        };
        let mut lines = Vec::from_iter(order.iter().filter(|edge| edge.1 == call).map(wait));
        if unsynchronised.iter().any(|pair| pair.0 == call) {
            lines.push(self.store(&name("begun", call), "1", "Relaxed"));
        }
        lines.extend(self.invocation(call));
        for pair in unsynchronised.iter().filter(|pair| pair.1 == call) {
            lines.push(self.keep(&seen(*pair), &self.load(&name("begun", pair.0), "Relaxed")));
        }
        if order
            .iter()
            .map(|edge| edge.0)
            .chain(self.assumed())
            .chain(self.awaited())
            .any(|it| it == call)
        {
            lines.push(self.store(&name("returned", call), "1", "Release"));
        }
        lines
    }

    /// No item is told by -1.
    fn invocation(&self, id: CallId) -> Vec<String> {
        let call = self.calls[id];
        let (operation, function) =
            (&self.account.operations[call.operation], &self.account.functions[call.operation]);
        let (plain, item) = (call.told(&self.account.operations), format!("item_{}", id + 1));
        let with_place = |place: String| {
            let argument =
                if call.argument == 0 { String::new() } else { format!("{}, ", call.argument) };
            format!("{}({argument}{place})", operation.name)
        };
        let (declaration, value) = match (operation.gives, function.parameters.last()) {
            (Gives::Nothing, _) => return vec![plain + ";"],
            (Gives::Flag | Gives::Value, _)
                if self.refutation.replies[id].is_none() && !self.uses_results =>
            {
                return vec![plain + ";"];
            }
            (Gives::Item, Some(Plain::Pointer { .. })) if self.is_rust => {
                let call = with_place(format!("&mut {item}"));
                (
                    Some(format!("let mut {item} = {};", Gives::STALE_ITEM)),
                    format!("if {call} {{ {item} as i32 }} else {{ -1 }}"),
                )
            }
            (Gives::Item, Some(Plain::Pointer { is_signed, is_reference })) => {
                let call = with_place(format!("{}{item}", if *is_reference { "" } else { "&" }));
                let (ty, cast) = if *is_signed { ("int", "") } else { ("unsigned", "(int)") };
                (
                    Some(format!("{ty} {item} = {};", Gives::STALE_ITEM)),
                    format!("{call} ? {cast}{item} : -1"),
                )
            }
            (Gives::Item, _) => (None, format!("{plain}.map_or(-1, |item| item as i32)")),
            _ => (None, if self.is_rust { plain + " as i32" } else { plain }),
        };
        let statement = match self.refutation.replies[id] {
            Some(_) => self.keep(&name("result", id), &value),
            None if self.uses_results => {
                let then = self.keep(&name("result", id), "1");
                match self.is_rust {
                    true => format!("if ({value}) != 0 {{ {then} }}"),
                    false => format!("if ({value}) {then}"),
                }
            }
            None if self.is_rust => format!("_ = {value};"),
            None => format!("(void)({value});"),
        };
        declaration.into_iter().chain([statement]).collect()
    }

    /// A store that only `main` reads.
    fn keep(&self, variable: &str, value: &str) -> String {
        if self.is_rust {
            self.store(variable, value, "Relaxed")
        } else {
            format!("{variable} = {value};")
        }
    }

    pub(super) fn load(&self, variable: &str, order: &str) -> String {
        match self.is_rust {
            true => format!("{}.load({order})", variable.to_uppercase()),
            false => format!("__atomic_load_n(&{variable}, __ATOMIC_{})", order.to_uppercase()),
        }
    }

    fn store(&self, variable: &str, value: &str, order: &str) -> String {
        match self.is_rust {
            true => format!("{}.store({value}, {order});", variable.to_uppercase()),
            false => format!(
                "__atomic_store_n(&{variable}, {value}, __ATOMIC_{});",
                order.to_uppercase()
            ),
        }
    }
}
