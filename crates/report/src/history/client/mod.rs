//! A client that shows a refutation, in the library's language. Its threads make the calls in the
//! order that is needed, and its `main` asserts what the specification promises.

mod calls;

use graph::{CallId, ErrorKind, Problem, Witness};
use linearize::{Account, Call, Client, ENDS_THREAD, Gives, Language, Refutation, Reply};
use std::path::Path;

struct Writer<'a> {
    account: &'a Account,
    client: &'a Client,
    refutation: &'a Refutation,
    calls: Vec<Call>,
    is_rust: bool,
    /// The error may show only if a result is used: a racy `volatile` load, or an uninitialised value.
    uses_results: bool,
    /// The error is that a call ends its thread.
    loses_thread: bool,
}

pub fn source(account: &Account, client: &Client, witness: &Witness) -> String {
    let (calls, is_rust) = (Vec::from_iter(client.calls()), account.language == Language::Rust);
    // Any other error needs no order, and no result.
    let bare = Refutation { replies: vec![None; calls.len()], ..Refutation::default() };
    let refutation = account.refutation.as_ref().unwrap_or(&bare);
    let uses_results = matches!(witness.kind, ErrorKind::DataRace | ErrorKind::UninitializedRead);
    let loses_thread =
        matches!(&witness.problem, Problem::Fault { message, .. } if message == ENDS_THREAD);
    let writer = Writer { account, client, refutation, calls, is_rust, uses_results, loses_thread };
    let head = "// `weakmem check` finds the error in this program, with the same model and flags.";
    let lines = if is_rust { writer.rust() } else { writer.c() };
    [head.to_owned()].into_iter().chain(lines).map(|line| line + "\n").collect()
}

fn absolute(file: &Path) -> String {
    std::path::absolute(file).as_deref().unwrap_or(file).display().to_string()
}

/// Whether a Rust file has what only the start of a crate or a module may.
fn has_inner_attributes(file: &Path) -> bool {
    let is_inner = |line: &str| ["//!", "/*!", "#!["].iter().any(|it| line.starts_with(it));
    source::quotable_lines(file).into_iter().flatten().any(|line| is_inner(&line))
}

impl Writer<'_> {
    fn c(&self) -> Vec<String> {
        let mut lines = vec!["#define main library_main".to_owned()];
        lines.extend(self.account.files.iter().map(|it| format!("#include \"{}\"", absolute(it))));
        lines.extend(
            ["#undef main", "#include <assert.h>", "#include <pthread.h>", ""].map(String::from),
        );
        if self.assumed().next().is_some() {
            let linkage = if self.account.language == Language::Cpp { "extern \"C\" " } else { "" };
            lines.push(format!("{linkage}void __VERIFIER_assume(int);"));
        }
        let variables = self.variables();
        if !variables.is_empty() {
            lines.extend([format!("static int {};", variables.join(", ")), String::new()]);
        }
        let threads = || 1..=self.spawned();
        for thread in threads() {
            lines.push(format!("static void *client_thread_{thread}(void *unused) {{"));
            lines.extend(self.body(thread - 1).map(|line| format!("    {line}")));
            lines.extend(["    return unused;", "}", ""].map(String::from));
        }
        lines.push("int main(void) {".into());
        lines.extend(threads().next_back().map(|count| format!("    pthread_t threads[{count}];")));
        lines.extend(self.account.has_init.then(|| "    init();".into()));
        lines.extend(threads().map(|it| {
            format!("    pthread_create(&threads[{}], 0, client_thread_{it}, 0);", it - 1)
        }));
        lines.extend(self.body(self.spawned()).map(|line| format!("    {line}")));
        lines.extend(self.assumptions());
        lines.extend(self.joined().map(|it| format!("    pthread_join(threads[{it}], 0);")));
        lines.extend(self.condition().map(|it| format!("    assert(!({it}));")));
        let trap = |call| format!("    if (!{}) __builtin_trap();", name("returned", call));
        lines.extend(self.awaited().map(trap));
        lines.push("}".into());
        lines
    }

    /// The client's names are local to its `main`, so they cannot clash with the library's.
    fn rust(&self) -> Vec<String> {
        let (file, path) = (&self.account.files[0], absolute(&self.account.files[0]));
        let (start, end) = if has_inner_attributes(file) {
            let module = format!("#[path = {path:?}]\nmod library;\nuse library::*;");
            (format!("// The operations must be `pub`.\n{module}\n\nfn main() {{"), None)
        } else if self.account.has_main {
            let start = format!(
                "use library::*;\nmod library {{\ninclude!({path:?});\n\npub fn run_client() {{"
            );
            (start, Some("}\n\nfn main() {\n    run_client();\n}".to_owned()))
        } else {
            (format!("include!({path:?});\n\nfn main() {{"), None)
        };
        let imports = "    use std::sync::atomic::{AtomicI32, Ordering::*};";
        let mut lines = vec!["#![allow(unused)]".to_owned(), start, imports.to_owned()];
        if self.assumed().next().is_some() {
            lines.push(
                "    unsafe extern \"C\" { safe fn __VERIFIER_assume(condition: i32); }".into(),
            );
        }
        let declare = |name: &String| {
            format!("    static {}: AtomicI32 = AtomicI32::new(0);", name.to_uppercase())
        };
        lines.extend(self.variables().iter().map(declare));
        lines.extend(self.account.has_init.then(|| "    unsafe { init() };".into()));
        for thread in 0..self.spawned() {
            lines.push(format!("    let thread_{} = std::thread::spawn(|| unsafe {{", thread + 1));
            lines.extend(self.body(thread).map(|line| format!("        {line}")));
            lines.push("    });".into());
        }
        if self.client.has_main {
            lines.push("    unsafe {".into());
            lines.extend(self.body(self.spawned()).map(|line| format!("        {line}")));
            lines.push("    }".into());
        }
        lines.extend(self.assumptions());
        lines.extend(self.joined().map(|it| format!("    thread_{}.join().unwrap();", it + 1)));
        lines.extend(self.condition().map(|it| format!("    assert!(!({it}));")));
        lines.push("}".into());
        lines.extend(end);
        lines
    }

    /// How many threads `main` starts. Any calls after theirs are its own.
    fn spawned(&self) -> usize {
        self.client.threads.len() - usize::from(self.client.has_main)
    }

    /// Whether the error is in the results.
    fn asserts(&self) -> bool {
        self.account.refutation.as_ref().is_some_and(|it| !it.is_stuck)
    }

    /// The calls of which `main` checks that they have returned.
    fn awaited(&self) -> impl Iterator<Item = CallId> {
        (0..self.calls.len()).filter(|_| self.loses_thread && !self.is_rust)
    }

    /// All threads but those that wait beside wrong results.
    fn joined(&self) -> impl Iterator<Item = usize> {
        let waits = |thread: usize| {
            let mut replies = self.client.owners().into_iter().zip(&self.refutation.replies);
            self.asserts() && replies.any(|(owner, reply)| owner == thread && reply.is_none())
        };
        (0..self.spawned()).filter(move |thread| !waits(*thread))
    }

    /// The calls that `main` assumes to return. In other executions they may rightly wait for good.
    fn assumed(&self) -> impl Iterator<Item = CallId> {
        // If a call fails all alone, no client has shown whether it may wait.
        let may_wait = self.account.may_wait || self.account.passed == 0;
        let is_needed = may_wait && self.account.refutation.is_some();
        let replies = self.refutation.replies.iter().enumerate();
        replies
            .filter(move |(_, it)| is_needed && !matches!(it, None | Some(Reply::Done)))
            .map(|it| it.0)
    }

    fn assumptions(&self) -> impl Iterator<Item = String> {
        let flags = self.assumed().map(|call| self.load(&name("returned", call), "Relaxed"));
        let mut lines = Vec::from_iter(flags.map(|flag| format!("__VERIFIER_assume({flag});")));
        if !lines.is_empty() {
            let reason = "// The executions in which a call waits for good do not matter here.";
            lines.insert(0, reason.into());
        }
        lines.into_iter().map(|line| format!("    {line}"))
    }

    /// The variables that `main` tests, each with its value in the refutation.
    fn observations(&self) -> Vec<(String, i32)> {
        let result = |(call, reply): (CallId, &Option<Reply>)| {
            let value = match (*reply)? {
                Reply::Done => return None,
                Reply::Flag(flag) => flag.into(),
                Reply::Value(value) => value.cast_signed(),
                Reply::Empty => -1,
            };
            Some((name("result", call), value))
        };
        let results = self.refutation.replies.iter().enumerate().filter_map(result);
        results.chain(self.refutation.unsynchronised.iter().map(|pair| (seen(*pair), 0))).collect()
    }

    fn variables(&self) -> Vec<String> {
        let Refutation { order, unsynchronised, .. } = self.refutation;
        let mut names = Vec::from_iter(order.iter().map(|edge| name("returned", edge.0)));
        names.extend(self.assumed().chain(self.awaited()).map(|call| name("returned", call)));
        let gives = |call: &CallId| self.account.operations[self.calls[*call].operation].gives;
        let used =
            (0..self.calls.len()).filter(|it| self.uses_results && gives(it) != Gives::Nothing);
        names.extend(used.map(|call| name("result", call)));
        names.extend(unsynchronised.iter().map(|pair| name("begun", pair.0)));
        names.sort();
        names.dedup();
        names.extend(self.observations().into_iter().map(|it| it.0));
        names
    }

    /// What the specification rules out.
    fn condition(&self) -> Option<String> {
        if !self.asserts() {
            return None;
        }
        let test = |(name, value): (String, i32)| match self.is_rust {
            true => format!("{} == {value}", self.load(&name, "Relaxed")),
            false => format!("{name} == {value}"),
        };
        let tests = Vec::from_iter(self.observations().into_iter().map(test));
        Some(if tests.is_empty() { "0 == 0".into() } else { tests.join(" && ") })
    }
}

fn name(role: &str, call: CallId) -> String {
    format!("call_{}_{role}", call + 1)
}

fn seen((from, to): (CallId, CallId)) -> String {
    format!("call_{}_saw_{}", to + 1, from + 1)
}
