//! The bytecode of the harness. It has no loop, so that no bound and no rule for waits applies.

use super::frontend::call_before;
use super::{Entries, Harness, Role};
use crate::client::Reply;
use crate::interface::{Binding, Gives, Operation, Takes};
use bytecode::{
    Binary, Builder, Call, Callee, Function, FunctionId, Op, Operand, Reg, Terminator, UNWOUND,
    Unary, Width,
};
use explore::judge::Seating;
use graph::{MOST_CALLS, Order};
use llvm::{Declaration, Language, Plain};
use source::Site;
use vm::Script;

/// The argument that stands for the thread's token.
pub const TOKEN: u64 = 0;

const EXITS: [&str; 4] = ["exit", "_exit", "_Exit", "quick_exit"];
const SPAWNS: [&str; 2] = ["pthread_create", "thrd_create"];

const CONCURRENT: &str = "the specification is itself concurrent: it starts a thread. Expected \
    sequential code, since each of its operations runs under an implicit lock";

/// The functions of the `vm` that the harness calls.
struct Routines {
    word: FunctionId,
    token: FunctionId,
    create: FunctionId,
    /// Only for a specification.
    join: Option<FunctionId>,
    /// Fails for a panic or an exception that has left an operation.
    uncaught: FunctionId,
}

pub fn write(
    harness: &mut Harness,
    language: Language,
    operations: &[Operation],
    binding: &Binding,
    role: Role,
) {
    forbid(harness, &EXITS, &Terminator::Trap("the library ends the process".into()));
    if role == Role::Specification {
        forbid(harness, &SPAWNS, &Terminator::Unsupported(CONCURRENT.into()));
    }
    let uncaught = if language == Language::Rust { "abort" } else { Script::UNCAUGHT };
    let routines = Routines {
        word: harness.add(Script::WORD, None),
        token: harness.add("__weakmem_token", None),
        create: harness.add("pthread_create", None),
        join: (role == Role::Specification).then(|| harness.add("pthread_join", None)),
        uncaught: harness.add(uncaught, None),
    };
    for (operation, function) in operations.iter().zip(&binding.functions) {
        let (name, site) = (&operation.name, function.site);
        let call = harness.add(name, Some(routines.call(operation, function)));
        let list = harness.add(name, Some(routines.list(harness, site, false)));
        let [start, start_list] =
            [call, list].map(|it| harness.add(name, Some(routines.start(it, site))));
        harness.entries.push(Entries { call, start, start_list });
    }
    let leave = harness.add(Script::LEAVE, None);
    let mut b = Builder::new(0);
    if let Some(init) = &binding.init {
        routines.invoke(b.at(init.site), init.id, Vec::new(), 0);
    }
    routines.follow(&mut b, 0u64.into(), |_, _| {});
    b.call(leave, &[]);
    harness.startup.main = harness.add("main", Some(b.finish()));
    // Stored scripts have the addresses of the functions above, so any other comes after them.
    let enter = harness.add(Script::ENTER, None);
    for (id, function) in binding.functions.iter().enumerate() {
        let lead = harness.add(&function.name, Some(routines.list(harness, function.site, true)));
        harness.leads.push(lead);
        let call = harness.bodies.get_mut(&harness.entries[id].call).expect("it was added");
        call_before(&mut call.blocks[0], 0, enter);
    }
}

/// Replaces functions of the `vm` by one that goes no further.
fn forbid(harness: &mut Harness, names: &[&str], end: &Terminator) {
    for (id, symbol) in (0..).map(FunctionId).zip(&mut harness.symbols) {
        if !symbol.defined && names.contains(&&*symbol.name) {
            let mut b = Builder::new(0);
            b.end(end.clone());
            symbol.defined = true;
            harness.bodies.insert(id, b.finish());
        }
    }
}

impl Routines {
    /// Calls a function of the library, which has so many results.
    fn invoke(
        &self,
        b: &mut Builder,
        function: FunctionId,
        arguments: Vec<Operand>,
        count: usize,
    ) -> Vec<Reg> {
        let results = enter(b, function, arguments, count);
        self.check_returned(b, results[count]);
        results
    }

    fn check_returned(&self, b: &mut Builder, last: Reg) {
        let last = b.unary(Unary::Freeze, Width::POINTER, last);
        let has_unwound = b.binary(Binary::Eq, Width::POINTER, last, UNWOUND);
        b.when(has_unwound, |b| _ = b.call(self.uncaught, &[]));
    }

    fn call(&self, operation: &Operation, function: &Declaration) -> Function {
        let mut b = Builder::new(1);
        b.at(function.site);
        let mut arguments = Vec::new();
        if operation.takes != Takes::Nothing {
            let argument = b.variable(b.parameter(0));
            let is_token = b.binary(Binary::Eq, Width::POINTER, argument, TOKEN);
            b.when(is_token, |b| {
                let token = b.call(self.token, &[]);
                b.set(argument, token);
            });
            arguments.push(argument.into());
        }
        match operation.gives {
            Gives::Nothing => _ = self.invoke(&mut b, function.id, arguments, 0),
            Gives::Flag | Gives::Value => {
                let result = self.invoke(&mut b, function.id, arguments, 1)[0];
                give(&mut b, result);
            }
            Gives::Item if function.result == Plain::Optional => {
                let results = self.invoke(&mut b, function.id, arguments, 2);
                b.unless(results[0], |b| b.ret(Reply::EMPTY));
                give(&mut b, results[1]);
            }
            Gives::Item => {
                let place = b.alloca(4u64);
                b.store(place, u64::from(Gives::STALE_ITEM), 4);
                arguments.push(place.into());
                // With no test before this one, the optimiser sees that an item which a failed try
                // has written is dead. Else such tries would be no waits, and would multiply.
                let results = enter(&mut b, function.id, arguments, 1);
                b.unless(results[0], |b| {
                    self.check_returned(b, results[1]);
                    b.ret(Reply::EMPTY);
                });
                let item = b.load(place, 4);
                give(&mut b, item);
            }
        }
        b.ret(0);
        b.finish()
    }

    /// Follows the list at its argument. In `main` it first marks where the calls begin.
    fn list(&self, harness: &Harness, site: Site, is_main: bool) -> Function {
        let mut b = Builder::new(1);
        let word = b.at(site).define(|dst| Op::ThreadLocal { dst, image: harness.result });
        if is_main {
            b.atomic_store(word, 0u64, 8, Order::Relaxed);
        }
        let first = b.parameter(0).into();
        self.follow(&mut b, first, |b, result| b.atomic_store(word, result, 8, Order::Relaxed));
        b.ret(Seating::NO_RESULT);
        b.finish()
    }

    /// Calls each function of the list at `first`.
    fn follow(&self, b: &mut Builder, first: Operand, after: impl Fn(&mut Builder, Reg)) {
        let end = b.block();
        for place in 0..MOST_CALLS as u64 {
            let [function, argument] = [0, 1].map(|part| {
                let index = b.offset(first, 2 * place + part);
                b.call(self.word, &[index.into()])
            });
            b.jump_unless(function, end);
            let result = b.call_pointer(function, &[argument.into()]);
            after(b, result);
        }
        b.enter(end);
    }

    fn start(&self, entry: FunctionId, site: Site) -> Function {
        let mut b = Builder::new(1);
        let (handle, argument) = (b.at(site).alloca(8u64), b.parameter(0));
        b.call(self.create, &[handle.into(), 0.into(), entry.into(), argument.into()]);
        if let Some(join) = self.join {
            let thread = b.load(handle, 8);
            b.call(join, &[thread.into(), 0.into()]);
        }
        b.finish()
    }
}

/// Gives the results of a call, and one more that tells whether it has unwound. They are then 0.
fn enter(b: &mut Builder, function: FunctionId, arguments: Vec<Operand>, count: usize) -> Vec<Reg> {
    let results = Vec::from_iter((0..=count).map(|_| b.register()));
    let callee = Callee::Direct(function);
    b.push(Op::Call(Box::new(Call { results: results.clone(), callee, arguments, rest: None })));
    results
}

/// Returns a value unless it is 0. The branch makes an error of one that is not initialised.
fn give(b: &mut Builder, value: Reg) {
    b.when(value, |b| b.ret(value));
}
