//! A library as a whole program. Its `main` calls `init`, and starts the threads of a script.

mod code;
mod frontend;

use crate::client::{Call, Client};
use crate::interface::{Binding, Operation, Takes};
use bytecode::{Frontend, Function, FunctionId, Global, Startup, Storage, Symbol};
use explore::Settings;
use explore::judge::Seating;
use graph::{Address, Area, CallId, MOST_CALLS, ThreadId};
use llvm::Library;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use vm::{Script, SharedCode};

/// The unused addresses on each side of a global.
const GAP: u64 = 4096;

/// The size of each call's flag.
pub const FLAG_BYTES: u64 = 4;

/// Whose code it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Library,
    /// Each thread is joined before the next starts, and none may start another.
    Specification,
}

/// How the calls of a client are made.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Manner {
    /// Each value is the token of its thread, so that the threads which add values are alike.
    pub has_tokens: bool,
    /// Those are the tokens of threads that do not exist, one for each call. They make no threads
    /// alike, and only show whether anything looks at a value.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_marks: bool,
    /// A thread stores the result of its only call too, since destructors may run after that.
    pub stores_results: bool,
}

/// The thread whose token is the mark of a call.
pub fn marker(call: CallId) -> ThreadId {
    ThreadId((ThreadId::LIMIT - MOST_CALLS + call) as u8)
}

pub struct Harness {
    library: Arc<dyn Frontend>,
    symbols: Vec<Symbol>,
    globals: Vec<Global>,
    startup: Startup,
    /// The functions that it adds or replaces.
    bodies: FxHashMap<FunctionId, Function>,
    /// The function to call before any use of a thread's own state.
    thread_state: FunctionId,
    /// For each operation.
    entries: Vec<Entries>,
    /// For each operation: makes a list of calls in `main`, of which this is the first.
    leads: Vec<FunctionId>,
    /// The image of the thread-local that takes results.
    pub result: Address,
    /// A flag for each call, which only witnesses use.
    pub flags: Address,
}

/// The functions for one operation. Each takes one word.
#[derive(Clone, Copy)]
struct Entries {
    /// Calls it, and gives the result as a word.
    call: FunctionId,
    /// Starts a thread that does that.
    start: FunctionId,
    /// Starts a thread that makes a list of calls, of which this is the first.
    start_list: FunctionId,
}

/// A harness with its optimised code, which all clients share.
pub struct Stage {
    pub harness: Arc<Harness>,
    pub program: Arc<dyn Frontend>,
    pub operations: Vec<Operation>,
    code: SharedCode,
}

impl Stage {
    pub fn new(library: &Library, operations: &[Operation], binding: &Binding, role: Role) -> Self {
        let mut harness = Harness::around(&library.program);
        code::write(&mut harness, library.language, operations, binding, role);
        let harness = Arc::new(harness);
        let (program, code) = (harness.clone(), SharedCode::default());
        Self { harness, program, operations: operations.to_vec(), code }
    }

    /// Makes the settings those of a client.
    pub fn prepare(&self, settings: &mut Settings<'_>, client: &Client, manner: Manner) {
        settings.program.shared_code = Some(self.code.clone());
        settings.program.tokens = manner.has_tokens;
        settings.program.script = self.script(client, manner);
    }

    pub fn seating(&self, client: &Client) -> Seating {
        Seating {
            calls: client.threads.iter().map(Vec::len).collect(),
            has_main: client.has_main,
            result: self.harness.result,
        }
    }

    /// A script is made of lists, each of functions with their arguments and a closing 0. `main`
    /// follows the first. Threads with equal calls get the same list, and so are alike.
    fn script(&self, client: &Client, manner: Manner) -> Script {
        let entries = |call: &Call| self.harness.entries[call.operation];
        let argument = |call: &Call, id| match self.operations[call.operation].takes {
            Takes::Value if manner.has_marks => vm::names::token(marker(id)).into(),
            Takes::Value if manner.has_tokens => code::TOKEN,
            _ => call.argument.into(),
        };
        let mut words = vec![0; 2 * client.threads.len() + 1];
        let (mut lists, mut first) = (FxHashMap::default(), 0);
        for (thread, calls) in client.threads.iter().enumerate() {
            let is_main = client.has_main && thread + 1 == client.threads.len();
            let (start, argument) = match &calls[..] {
                [call] if !(manner.stores_results || is_main) => {
                    (entries(call).start, argument(call, first))
                }
                _ => {
                    let list = (calls.iter().zip(first..))
                        .flat_map(|(it, id)| [entries(it).call.address().0, argument(it, id)]);
                    let at = lists.entry(Vec::from_iter(list)).or_insert_with_key(|list| {
                        let at = words.len() as u64;
                        words.extend(list.iter().chain(&[0]));
                        at
                    });
                    match is_main {
                        true => (self.harness.leads[calls[0].operation], *at),
                        false => (entries(&calls[0]).start_list, *at),
                    }
                }
            };
            first += calls.len();
            (words[2 * thread], words[2 * thread + 1]) = (start.address().0, argument);
        }
        Script::new(words)
    }
}

impl Harness {
    fn around(library: &Arc<dyn Frontend>) -> Self {
        let mut globals = library.globals().to_vec();
        let mut add = |name: &str, size, storage| {
            let end = globals.last().map_or(Area::Global.base().0, |it| it.address.0 + it.size);
            let address = Address((end + GAP).next_multiple_of(GAP));
            globals.push(Global { name: name.into(), address, size, storage, initial: Vec::new() });
            address
        };
        let result = add("result", 8, Storage::ThreadLocal);
        let flags = add("returned", FLAG_BYTES * MOST_CALLS as u64, Storage::Variable);
        let mut symbols = library.symbols().to_vec();
        let thread_state = FunctionId(symbols.len() as u32);
        symbols.push(Symbol { name: Script::THREAD_STATE.into(), defined: false });
        Self {
            library: library.clone(),
            symbols,
            globals,
            startup: library.startup().clone(),
            bodies: FxHashMap::default(),
            thread_state,
            entries: Vec::new(),
            leads: Vec::new(),
            result,
            flags,
        }
    }

    /// Adds a function, which is the `vm`'s if it has no body.
    fn add(&mut self, name: &str, body: Option<Function>) -> FunctionId {
        let id = FunctionId(self.symbols.len() as u32);
        self.symbols.push(Symbol { name: name.into(), defined: body.is_some() });
        self.bodies.extend(body.map(|body| (id, body)));
        id
    }
}
