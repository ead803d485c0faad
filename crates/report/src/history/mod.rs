//! What a report of `linearize` has besides: the calls, why they are wrong, and a client that shows it.

mod client;

use crate::Report;
use crate::witness::{Number, Quote, Story};
use crate::words::{counted, grouped, listed};
use graph::{CallId, Cut, ErrorKind, Verdict, Witness};
use linearize::{Account, Call, Client, Dealing, Refutation, Reply};
use serde_json::{Value, json};

const MAY_WAIT: &str = "A call may wait for good only if it finds nothing to take, or where the \
    specification waits too.";

/// One call of the client that has not passed.
pub(crate) struct Entry {
    thread: Number,
    call: Call,
    reply: Option<Reply>,
    /// The calls that the client makes it wait for.
    after: Vec<CallId>,
}

impl<'a> Report<'a> {
    /// The same report, of the clients of a library.
    #[must_use]
    pub fn of_library(self, account: Option<&'a Account>) -> Self {
        Self { library: account, ..self }
    }

    /// The source of a client that shows the violation, if there is one.
    pub fn client(&self) -> Option<String> {
        let (Verdict::Violation(witness), Some(account)) = (&self.outcome.verdict, self.library)
        else {
            return None;
        };
        Some(client::source(account, account.client.as_ref()?, witness))
    }

    /// Puts the story of a witness in terms of calls, and gives those.
    pub(crate) fn history(&self, witness: &Witness, story: &mut Story) -> Vec<Entry> {
        let Some((account, client)) = self.library.and_then(|it| Some((it, it.client.as_ref()?)))
        else {
            return Vec::new();
        };
        let entries = entries(account, client, story);
        story.threads.retain(|it| entries.iter().all(|entry| entry.thread != it.thread));
        if matches!(witness.kind, ErrorKind::Livelock | ErrorKind::Deadlock) {
            story.notes.push(MAY_WAIT.into());
        }
        if let Some(refutation) = account.refutation.as_ref().filter(|it| !it.is_stuck) {
            let (message, culprit) = message(account, &entries, refutation);
            story.message = message;
            let Entry { thread, call, .. } = entries[culprit];
            let location =
                self.program.and_then(|it| it.locate(account.functions[call.operation].site));
            story.quotes.extend(location.map(|location| Quote { thread, location, below: None }));
        }
        entries
    }

    pub(crate) fn history_lines(&self, entries: &[Entry]) -> Vec<String> {
        let Some(account) = self.library else { return Vec::new() };
        let told = Vec::from_iter(entries.iter().map(|entry| entry.told(account)));
        let width = told.iter().map(|text| text.chars().count()).max().unwrap_or(0);
        let line = |(id, (entry, text)): (CallId, (&Entry, &String))| {
            let after = Vec::from_iter(entry.after.iter().map(|it| (it + 1).to_string()));
            let remark = match after.len() {
                _ if account.refutation.is_some() && entry.reply.is_none() => {
                    "does not return".into()
                }
                0 => String::new(),
                1 => format!("begins after call {} has returned", after[0]),
                _ => format!("begins after calls {} have returned", listed(&after)),
            };
            format!("call {:<2}  {:9}  {text:width$}  {remark}", id + 1, entry.thread)
                .trim_end()
                .into()
        };
        entries.iter().zip(&told).enumerate().map(line).collect()
    }

    pub(crate) fn history_json(&self, entries: &[Entry], error: &mut Value) {
        let Some(account) = self.library else { return };
        let entry = |entry: &Entry| {
            let result = match entry.reply {
                Some(Reply::Value(value)) => json!(value.cast_signed()),
                Some(Reply::Flag(flag)) => json!(flag),
                Some(Reply::Empty) => json!(false),
                Some(Reply::Done) | None => Value::Null,
            };
            json!({
                "thread": entry.thread.0,
                "operation": account.operations[entry.call.operation].name,
                "argument": Some(entry.call.argument).filter(|it| *it != 0),
                "result": result,
                "after": entry.after,
                "text": entry.told(account),
            })
        };
        error["history"] = entries.iter().map(entry).collect();
        if let Some(refutation) = &account.refutation {
            error["unsynchronised"] = json!(refutation.unsynchronised);
        }
        error["client"] = self.client().into();
    }

    pub(crate) fn library_json(&self, object: &mut Value) {
        let Some(account) = self.library else { return };
        object["spec"] = account.specification.as_str().into();
        object["operations"] = account.operations.iter().map(|it| it.name.as_str()).collect();
        object["ops"] = account.size.into();
        object["ops_passed"] = account.passed.into();
        object["clients"] = account.clients.into();
        if let Value::Array(bounds) = &mut object["bounds"] {
            bounds.extend(self.library_bound().map(Value::from));
        }
    }

    pub(crate) fn library_bound(&self) -> Option<String> {
        let size = self.library.filter(|_| self.outcome.verdict == Verdict::Ok)?.size;
        Some(format!("ops {size}: no client made more than {}", counted(size as u64, "call")))
    }

    pub(crate) fn library_headline(&self) -> Option<String> {
        let Account { size, specification, .. } = self.library?;
        let calls = counted(*size as u64, "call");
        Some(format!("linearizable against `{specification}`, for every client of up to {calls}"))
    }

    pub(crate) fn library_way_out(&self, cut: &Cut) -> Option<&'static str> {
        self.library.filter(|_| *cut == Cut::Timeout)?;
        Some("Give it a larger --timeout, a smaller --ops, or --strong-cas.")
    }

    /// The lines on the clients that were explored.
    pub(crate) fn library_coverage(&self) -> Vec<String> {
        let Some(account) = self.library else { return Vec::new() };
        let mut line = format!("Clients: {}", grouped(account.clients));
        line += match account.dealing {
            Dealing::Parallel => "",
            Dealing::OnePair => ", in which one thread may make two calls",
            Dealing::Every => ", with the calls dealt to threads in every way",
            Dealing::WithMain => ", with the calls dealt to threads in every way, and to `main`",
        };
        if (1..account.size).contains(&account.passed) {
            line += &format!("; all of up to {} pass", counted(account.passed as u64, "call"));
        }
        let is_cut = matches!(self.outcome.verdict, Verdict::Inconclusive(_));
        let stop = account.client.as_ref().filter(|_| is_cut).map(|client| {
            let thread = |calls: &Vec<Call>| {
                Vec::from_iter(calls.iter().map(|it| it.told(&account.operations))).join("; ")
            };
            let threads = Vec::from_iter(client.threads.iter().map(thread)).join(" || ");
            format!("Stopped in: {threads}{}", if client.has_main { " in `main`" } else { "" })
        });
        let names = Vec::from_iter(account.operations.iter().map(|it| it.name.as_str()));
        [format!("Operations: {}", names.join(", ")), line].into_iter().chain(stop).collect()
    }
}

impl Entry {
    /// As in `dequeue() = 2`.
    fn told(&self, account: &Account) -> String {
        let call = self.call.told(&account.operations);
        match self.reply {
            None | Some(Reply::Done) => call,
            Some(Reply::Flag(flag)) => format!("{call} = {flag}"),
            Some(Reply::Value(value)) => format!("{call} = {}", value.cast_signed()),
            Some(Reply::Empty) => format!("{call} = empty"),
        }
    }
}

fn entries(account: &Account, client: &Client, story: &Story) -> Vec<Entry> {
    // The library's own threads come first.
    let children = Vec::from_iter(story.threads.iter().filter(|it| it.parent == Number(0)));
    let spawned = client.threads.len() - usize::from(client.has_main);
    let first = children.len().saturating_sub(spawned + account.later_threads);
    let thread = |owner: usize| match children.get(first + owner) {
        _ if owner == spawned => Number(0),
        child => child.map_or(Number(owner + 1), |it| it.thread),
    };
    let refutation = account.refutation.as_ref();
    let entry = |(id, (call, owner)): (CallId, (Call, usize))| {
        let order = refutation.iter().flat_map(|it| &it.order);
        Entry {
            thread: thread(owner),
            call,
            reply: refutation.and_then(|it| it.replies[id]),
            after: order.filter(|edge| edge.1 == id).map(|edge| edge.0).collect(),
        }
    };
    client.calls().zip(client.owners()).enumerate().map(entry).collect()
}

/// What is wrong, and the call to point at.
fn message(account: &Account, entries: &[Entry], refutation: &Refutation) -> (String, CallId) {
    let told = |call: CallId| format!("`{}`", entries[call].told(account));
    let specification = &account.specification;
    if let [(from, to), others @ ..] = &refutation.unsynchronised[..] {
        let lacks = format!("{} does not happen after the beginning of {}", told(*to), told(*from));
        let message = match others {
            [] => format!(
                "{lacks}, as `{specification}` promises: a release or an acquire is missing"
            ),
            _ => format!(
                "{lacks}, and each order that `{specification}` allows lacks such synchronisation"
            ),
        };
        return (message, *to);
    }
    let results =
        (0..entries.len()).filter(|it| !matches!(entries[*it].reply, None | Some(Reply::Done)));
    let results = Vec::from_iter(results);
    let within = if refutation.order.is_empty() {
        "no order of the calls"
    } else {
        "no order of the calls that the client allows"
    };
    let all = match &results[..] {
        [] => "lets all of them return".to_owned(),
        _ => format!("gives {}", listed(&Vec::from_iter(results.iter().copied().map(told)))),
    };
    (format!("in `{specification}`, {within} {all}"), results.last().copied().unwrap_or(0))
}
