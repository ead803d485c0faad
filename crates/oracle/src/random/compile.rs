//! A program as bytecode.

use super::ast::{Call, Cond, Expr, NODE_SIZE, Place, Sample, Stmt, Thread, Var, contains};
use super::print::{DATA, WORDS, thread_name};
use bytecode::{Binary, Builder, Frontend, Module, Op, Operand, Reg, Unary, Width};
use graph::Address;
use source::Site;
use std::sync::Arc;

/// Enough for any object of the library.
const OBJECT_SIZE: u64 = 64;

/// A [`Sample`] that can be run.
pub struct Compiled {
    /// The program.
    pub frontend: Arc<dyn Frontend>,
    /// The options of the sample.
    pub options: vm::Options,
    /// Whether the sample asks for leaks.
    pub leaks: bool,
    /// The variables that hold numbers, and so do not depend on how threads are numbered.
    pub watched: Vec<(Address, u8)>,
}

impl Call {
    pub fn function(self) -> &'static str {
        match self {
            Call::Lock(_) => "pthread_mutex_lock",
            Call::TryLock(_) => "pthread_mutex_trylock",
            Call::TimedLock(_) => "pthread_mutex_timedlock",
            Call::Unlock(_) => "pthread_mutex_unlock",
            Call::Wait => "pthread_cond_wait",
            Call::TimedWait => "pthread_cond_timedwait",
            Call::Signal => "pthread_cond_signal",
            Call::Broadcast => "pthread_cond_broadcast",
            Call::SemInit(_) => "sem_init",
            Call::SemWait => "sem_wait",
            Call::SemTryWait => "sem_trywait",
            Call::SemTimedWait => "sem_timedwait",
            Call::SemPost => "sem_post",
            Call::BarrierInit(_) => "pthread_barrier_init",
            Call::BarrierWait => "pthread_barrier_wait",
            Call::BarrierDestroy => "pthread_barrier_destroy",
            Call::ReadLock => "pthread_rwlock_rdlock",
            Call::TryReadLock => "pthread_rwlock_tryrdlock",
            Call::TryWriteLock => "pthread_rwlock_trywrlock",
            Call::WriteLock => "pthread_rwlock_wrlock",
            Call::ReadWriteUnlock => "pthread_rwlock_unlock",
            Call::Malloc => "malloc",
            Call::Calloc => "calloc",
            Call::Free(_) => "free",
            Call::Alloca => "alloca",
            Call::Protect(_) => "__VERIFIER_hazptr_protect",
            Call::Unprotect => "__VERIFIER_hazptr_clear",
            Call::Retire(_) => "__VERIFIER_hazptr_retire",
            Call::Nondet => "__VERIFIER_nondet_bool",
            Call::Spawn(_) => "pthread_create",
            Call::Join(_) | Call::Collect(_) => "pthread_join",
            Call::Handle(_) => "handle",
            Call::OwnHandle => "pthread_self",
        }
    }
}

struct Compiler<'a> {
    sample: &'a Sample,
    module: Module,
    /// Of all arithmetic.
    width: Width,
    /// The variables of the thread in hand.
    vars: Vec<Reg>,
    /// Its hazard pointer, if it uses one.
    hazard: Option<Reg>,
    /// Its array of handles, if that is a local.
    handles: Option<Reg>,
    /// What it has noted.
    notes: Reg,
    /// Statements are numbered, so that each has a site of its own.
    statements: u32,
    watched: Vec<(Address, u8)>,
}

impl Sample {
    /// Lowers the program.
    pub fn compile(&self) -> Compiled {
        let wide = self.has(|stmt| stmt.place().is_some_and(|place| place.size() > 8));
        let mut compiler = Compiler {
            sample: self,
            module: Module::new(),
            width: Width(if wide { 128 } else { 64 }),
            vars: Vec::new(),
            hazard: None,
            handles: None,
            notes: Reg(0),
            statements: 0,
            watched: Vec::new(),
        };
        for index in (0..self.threads.len()).filter(|index| self.function_of(*index) == *index) {
            compiler.thread(index, &self.threads[index]);
        }
        Compiled {
            frontend: Arc::new(compiler.module),
            options: vm::Options {
                strong_cas: self.strong_cas,
                unroll: self.unroll,
                reuse: self.reuse.then_some(NODE_SIZE).into_iter().collect(),
                ..Default::default()
            },
            leaks: self.leaks,
            watched: compiler.watched,
        }
    }
}

impl Compiler<'_> {
    /// A global, which is declared when it is first named.
    fn global(&mut self, name: &str, size: u64) -> Address {
        let known = self.module.globals().iter().find(|global| global.name == name);
        known.map(|global| global.address).unwrap_or_else(|| self.module.variable(name, size))
    }

    fn watched(&mut self, name: &str, size: u8) -> Address {
        let address = self.global(name, size.into());
        if !self.watched.contains(&(address, size)) {
            self.watched.push((address, size));
        }
        address
    }

    fn var(&self, var: Var) -> Reg {
        self.vars[usize::from(var.0)]
    }

    fn thread(&mut self, index: usize, thread: &Thread) {
        let b = &mut Builder::new(u32::from(index != 0));
        self.vars = (0..Var::COUNT).map(|_| b.variable(0)).collect();
        let guards =
            |stmt: &Stmt| matches!(stmt, Stmt::Call(_, Call::Protect(_) | Call::Unprotect));
        self.hazard = contains(&thread.body, guards)
            .then(|| b.call(self.module.declare("__VERIFIER_hazptr_alloc"), &[]));
        let spawns = contains(&thread.body, |stmt| matches!(stmt, Stmt::Call(_, Call::Spawn(_))));
        self.handles = (self.sample.local_handles && spawns)
            .then(|| b.alloca(8 * self.sample.threads.len() as u64));
        self.notes = b.variable(0);
        self.block(b, &thread.body);
        let digest = b.variable(self.notes);
        for &var in &thread.results {
            b.update(digest, Binary::Mul, self.width, 1009);
            b.update(digest, Binary::Add, self.width, self.var(var));
        }
        let digest = b.unary(Unary::Truncate, Width(64), digest);
        if index == 0 && !thread.results.is_empty() {
            b.store(self.watched("result", 8), digest, 8);
        }
        if index == 0 && contains(&thread.body, |stmt| matches!(stmt, Stmt::Note(_))) {
            self.report(b, digest);
        }
        b.ret(if index == 0 { Operand::Const(0) } else { digest.into() });
        let function = std::mem::replace(b, Builder::new(0)).finish();
        self.module.define(&thread_name(index), function);
    }

    /// What `main` returns is lost with the process, so one more thread returns it.
    fn report(&mut self, b: &mut Builder, digest: Reg) {
        let mut echo = Builder::new(1);
        echo.ret(echo.parameter(0));
        self.module.define("echo", echo.finish());
        let (handle, echo) = (b.alloca(8u64), self.module.declare("echo"));
        let create = self.module.declare("pthread_create");
        b.call(create, &[handle.into(), 0.into(), echo.into(), digest.into()]);
    }

    fn element(&mut self, b: &mut Builder, array: &str, index: Var) -> Operand {
        let index = b.binary(Binary::And, self.width, self.var(index), 3);
        let offset = b.binary(Binary::Mul, Width::POINTER, index, 4);
        b.offset(self.watched(array, 16), offset).into()
    }

    /// Where the handle of a thread is kept.
    fn handle(&mut self, b: &mut Builder, thread: u8) -> Operand {
        match self.handles {
            Some(array) => b.offset(array, 8 * u32::from(thread)).into(),
            None => self.global(&format!("handle{thread}"), OBJECT_SIZE).into(),
        }
    }

    fn address(&mut self, b: &mut Builder, place: Place) -> Operand {
        match place {
            Place::Word(index) => self.watched(WORDS[usize::from(index)], 4).into(),
            Place::Data(index) => self.watched(DATA[usize::from(index)], 4).into(),
            Place::Part { offset, .. } => self.watched("m", 16).offset(offset.into()).into(),
            Place::Cell(index) => self.element(b, "q", index),
            Place::Slot(index) => self.element(b, "s", index),
            Place::Pointer => self.global("p", 8).into(),
            Place::Field(pointer, index) => {
                let pointer = self.value(b, Expr::Sum(pointer, 0), Width::POINTER);
                b.offset(pointer, 4 * u32::from(index)).into()
            }
            Place::Link(pointer) => self.address(b, Place::Field(pointer, 2)),
        }
    }

    fn value(&self, b: &mut Builder, value: Expr, width: Width) -> Operand {
        let whole = match value {
            Expr::Const(value) => return Operand::Const(value & width.mask()),
            Expr::Argument => b.parameter(0),
            Expr::Sum(var, 0) => self.var(var),
            Expr::Sum(var, more) => {
                b.binary(Binary::Add, self.width, self.var(var), u32::from(more))
            }
        };
        if width < self.width { b.unary(Unary::Truncate, width, whole) } else { whole }.into()
    }

    fn condition(&self, b: &mut Builder, condition: &Cond) -> Reg {
        self.test(b, condition, self.width)
    }

    fn test(&self, b: &mut Builder, condition: &Cond, width: Width) -> Reg {
        match condition {
            Cond::Equal(var, value) | Cond::Differ(var, value) => {
                let op = if matches!(condition, Cond::Equal(..)) { Binary::Eq } else { Binary::Ne };
                let value = self.value(b, *value, width);
                b.binary(op, width, self.var(*var), value)
            }
            Cond::Narrow(test) => self.test(b, test, Width(32)),
            Cond::Both(parts) | Cond::Either(parts) => {
                let op = if matches!(condition, Cond::Both(_)) { Binary::And } else { Binary::Or };
                let (left, right) =
                    (self.test(b, &parts[0], width), self.test(b, &parts[1], width));
                b.binary(op, Width(1), left, right)
            }
        }
    }

    fn block(&mut self, b: &mut Builder, block: &[Stmt]) {
        for stmt in block {
            self.statements += 1;
            b.at(Site(self.statements));
            match stmt.place() {
                Some(place) => self.access(b, stmt, place),
                None => self.statement(b, stmt),
            }
        }
    }

    fn access(&mut self, b: &mut Builder, stmt: &Stmt, place: Place) {
        let (address, size) = (self.address(b, place), place.size());
        let width = Width(8 * size);
        match *stmt {
            Stmt::Load(var, _, how) => b.push(Op::Load { dst: self.var(var), address, size, how }),
            Stmt::Store(_, value, order) => {
                let value = self.value(b, value, width);
                b.push(Op::Store { address, value, size, order });
            }
            Stmt::Rmw(var, op, _, operand, order) => {
                let operand = self.value(b, operand, width);
                b.push(Op::Rmw { dst: self.var(var), op, address, operand, size, order });
            }
            Stmt::Cas(cas) => {
                let (expected, new) =
                    (self.value(b, cas.expected, width), self.value(b, cas.new, width));
                let (old, stored) =
                    b.compare_exchange(address, expected, new, size, cas.orders, cas.weak);
                b.set(self.var(cas.old), old);
                b.set(self.var(cas.stored), stored);
            }
            _ => unreachable!("{stmt:?} has no place"),
        }
    }

    fn statement(&mut self, b: &mut Builder, stmt: &Stmt) {
        match stmt {
            Stmt::Set(var, value) => {
                let value = self.value(b, *value, self.width);
                b.set(self.var(*var), value);
            }
            Stmt::Update(var, op, value) => {
                let value = self.value(b, *value, self.width);
                b.update(self.var(*var), *op, self.width, value);
            }
            Stmt::Note(value) => {
                // A larger result might be taken for an address.
                let (width, value) = (Width(32), self.value(b, *value, self.width));
                let byte = b.binary(Binary::And, self.width, value, 0xff);
                b.update(self.notes, Binary::Mul, width, 10);
                b.update(self.notes, Binary::Add, width, byte);
            }
            Stmt::Fence(order) => b.fence(*order),
            Stmt::Call(var, call) => {
                let arguments = self.arguments(b, *call);
                let result = match call {
                    Call::Alloca => b.alloca(arguments[0]),
                    Call::Handle(_) => b.variable(arguments[0]),
                    _ => b.call(self.module.declare(call.function()), &arguments),
                };
                let is_collected = matches!(call, Call::Collect(_));
                let result = if is_collected { b.load(arguments[1], 8) } else { result };
                var.inspect(|&var| b.set(self.var(var), result));
            }
            Stmt::Assume(condition) => {
                let holds = self.condition(b, condition);
                b.call(self.module.declare("__VERIFIER_assume"), &[holds.into()]);
            }
            Stmt::Assert(condition) => {
                let holds = self.condition(b, condition);
                b.unless(holds, |b| _ = b.call(self.module.declare("abort"), &[]));
            }
            Stmt::If(condition, then, otherwise) => {
                let (holds, second, join) = (self.condition(b, condition), b.block(), b.block());
                b.jump_unless(holds, second);
                self.block(b, then);
                b.jump(join);
                b.enter(second);
                self.block(b, otherwise);
                b.enter(join);
            }
            Stmt::Loop(first, condition, second) => b.repeat(|b, this| {
                self.block(b, first);
                if *condition != super::buffers::ALWAYS {
                    let holds = self.condition(b, condition);
                    b.jump_unless(holds, this.exit);
                }
                self.block(b, second);
            }),
            _ => unreachable!("{stmt:?} has a place"),
        }
    }

    fn arguments(&mut self, b: &mut Builder, call: Call) -> Vec<Operand> {
        let hazard = self.hazard.map(Operand::from).into_iter();
        let mut object = |name: &str| Operand::from(self.global(name, OBJECT_SIZE));
        let number = |value: u8| Operand::Const(value.into());
        match call {
            Call::Lock(mutex) | Call::TryLock(mutex) | Call::Unlock(mutex) => {
                vec![object(&format!("mutex{mutex}"))]
            }
            Call::Wait => vec![object("condition"), object("mutex0")],
            Call::TimedLock(mutex) => vec![object(&format!("mutex{mutex}")), object("deadline")],
            Call::TimedWait => vec![object("condition"), object("mutex0"), object("deadline")],
            Call::SemTimedWait => vec![object("semaphore"), object("deadline")],
            Call::Signal | Call::Broadcast => vec![object("condition")],
            Call::SemInit(count) => vec![object("semaphore"), number(0), number(count)],
            Call::SemWait | Call::SemTryWait | Call::SemPost => vec![object("semaphore")],
            Call::BarrierInit(count) => vec![object("barrier"), number(0), number(count)],
            Call::BarrierWait | Call::BarrierDestroy => vec![object("barrier")],
            Call::ReadLock | Call::WriteLock | Call::ReadWriteUnlock => vec![object("rwlock")],
            Call::TryReadLock | Call::TryWriteLock => vec![object("rwlock")],
            Call::Malloc | Call::Alloca => vec![NODE_SIZE.into()],
            Call::Calloc => vec![number(1), NODE_SIZE.into()],
            Call::Free(pointer) | Call::Retire(pointer) => {
                vec![self.value(b, Expr::Sum(pointer, 0), Width::POINTER)]
            }
            Call::Protect(pointer) => {
                hazard.chain([self.value(b, Expr::Sum(pointer, 0), Width::POINTER)]).collect()
            }
            Call::Unprotect => hazard.collect(),
            Call::Nondet | Call::OwnHandle => vec![],
            Call::Spawn(thread) => {
                let function = thread_name(self.sample.function_of(thread.into()));
                let argument = self.sample.threads[usize::from(thread)].argument;
                let argument = self.value(b, argument, Width::POINTER);
                vec![
                    self.handle(b, thread),
                    number(0),
                    self.module.declare(&function).into(),
                    argument,
                ]
            }
            Call::Join(thread) | Call::Collect(thread) | Call::Handle(thread) => {
                let place = self.handle(b, thread);
                let handle = b.load(place, 8).into();
                let is_collected = matches!(call, Call::Collect(_));
                vec![handle, if is_collected { b.alloca(8u64).into() } else { number(0) }]
            }
        }
    }
}
