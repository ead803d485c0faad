//! Running a thread from one local to the next.

use super::frozen::{Frozen, read_answers, write_answers};
use super::heap::{Block, Life};
use super::sandbox::{Halt, Sandbox};
use super::{
    Answer, End, Key, Local, LocalId, Locals, Next, Op, Question, Rest, Shape, Stop, Transition,
};
use crate::layout::{Home, KindId, Name, addresses_in, halves};
use crate::lists::Writer;
use graph::{Address, Origin, ThreadId};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use vm::{Action, Blocked, Exit, Input, Outline, Reason, Thread};

/// Where a run has ended.
enum Ran {
    /// Between two instructions, or at an action that has no answer.
    Paused(Thread),
    /// Within an instruction, at an access that has no answer.
    Within,
    Over(Action),
}

/// How to run.
#[derive(Clone, Copy)]
enum Mode {
    /// To find out what the first operation without an answer is.
    Probe,
    /// As far as it goes, or to this border.
    Step(Option<u64>),
}

impl<'a> Locals<'a> {
    fn run<'s>(
        &'s self,
        (id, outline, frozen): (ThreadId, &Outline, Frozen),
        answers: &'s [Answer],
        mode: Mode,
    ) -> (Ran, Sandbox<'s>) {
        let (mut thread, mut action) = Thread::assemble(self.program, id, outline, &frozen.words);
        let mut sandbox = Sandbox::new(self, frozen.heap, frozen.has_worked, answers);
        (sandbox.own, sandbox.held) = (thread.locals().collect(), thread.held_locks().collect());
        match mode {
            Mode::Probe => sandbox.is_probe = true,
            Mode::Step(border) => sandbox.last_border = border,
        }
        let mut origin = Origin { site: outline.site(), ..Origin::NONE };
        let ran = loop {
            let Ok(input) = action.map_or(Ok(Input::default()), |it| sandbox.act(&it, origin))
            else {
                break Ran::Paused(thread);
            };
            let step = thread.resume(self.program, input, &mut sandbox);
            origin = step.origin;
            action = match step.action {
                Action::Paused => break Ran::Paused(thread),
                Action::Denied => break Ran::Within,
                Action::Atomic(_)
                | Action::Fence(_)
                | Action::Choose { .. }
                | Action::Spawn { .. }
                | Action::Join(_) => Some(step.action),
                Action::Unsupported(what) => {
                    sandbox.halt = Some(Halt::Stop(Stop::Unsupported(origin, what)));
                    break Ran::Within;
                }
                action => break Ran::Over(action),
            };
        };
        (ran, sandbox)
    }

    /// Works out what a local does next.
    fn probe(&self, id: ThreadId, key: &Key, frozen: Frozen, answers: &[Answer]) -> Local {
        let (shape, (fingerprint, _)) = self.shapes.get(key.shape);
        let values = || answers.iter().flat_map(|it| halves(it.bits.value));
        let fingerprint = FxBuildHasher.hash_one((
            fingerprint,
            frozen.fingerprint(),
            key.rest,
            Vec::from_iter(values()),
        ));
        let is_mention = |word: &u64| {
            self.layout.pinned_at(*word).is_some() || vm::owner_of_record(Address(*word)).is_some()
        };
        let mut mentions = Vec::from_iter(
            frozen.all_words().chain(values()).flat_map(addresses_in).filter(is_mention),
        );
        mentions.sort_unstable();
        mentions.dedup();
        let mut held = Box::default();
        let (op, published, lead) = match (shape, key.rest) {
            (Shape::Stop(stop), _) => (Op::Stop(stop.clone()), Vec::new(), 0),
            (Shape::Exit(end), _) => {
                let mut sandbox = Sandbox::new(self, frozen.heap, false, &[]);
                let words =
                    Vec::from_iter(frozen.words.iter().map(|&it| sandbox.publish(it.into())));
                (Op::Exit(*end, words[0] as u64), sandbox.published, 0)
            }
            (_, Rest::AtStart) => (Op::Begin, Vec::new(), 0),
            (_, Rest::ForBreath) => (Op::Breathe, Vec::new(), 0),
            (Shape::Thread(outline), Rest::AtOp) => {
                let (_, sandbox) = self.run((id, outline, frozen), answers, Mode::Probe);
                let in_window = |lock: u64| match sandbox.heap.name(lock) {
                    Some(name) => sandbox.heap.blocks[name.index()].place.map(|it| it.put_in(lock)),
                    None => Some(lock),
                };
                held = sandbox.held.iter().copied().filter_map(in_window).collect();
                match sandbox.halt {
                    Some(Halt::Asks(Some(op))) => (op, sandbox.published, sandbox.ticks),
                    Some(Halt::Stop(stop)) => (Op::Stop(stop), Vec::new(), sandbox.ticks),
                    // It has something to be pinned or waits for good, which the next step will tell.
                    _ => (Op::Begin, Vec::new(), 0),
                }
            }
        };
        Local {
            op,
            held,
            published: published.into(),
            mentions: mentions.into(),
            fingerprint,
            lead,
        }
    }

    /// `frozen` is canonical.
    pub(super) fn intern(
        &self,
        writer: &mut Writer,
        id: ThreadId,
        shape: Shape,
        mut frozen: Frozen,
        rest: Rest,
        is_named: bool,
    ) -> LocalId {
        let shape = self.shapes.number(shape, |shape| match shape {
            Shape::Thread(it) => (it.fingerprint(), it.is_in_endless_loop(self.program)),
            Shape::Exit(end) => (*end as u64, false),
            Shape::Stop(stop) => (FxBuildHasher.hash_one(std::mem::discriminant(stop)), false),
        });
        frozen.has_worked &= self.shapes.get(shape).1.1;
        let thread = is_named.then_some(id);
        let key = Key { shape, frozen: frozen.write(writer), rest, answers: None, thread };
        LocalId(self.locals.number(key, |key| self.probe(id, key, frozen, &[])))
    }

    fn shape_of(&self, thread: &Thread) -> (Shape, Vec<u64>) {
        let (outline, words) = thread.take_apart(self.program).expect("the thread can be resumed");
        (Shape::Thread(Box::new(outline)), words)
    }

    pub(super) fn starting(
        &self,
        writer: &mut Writer,
        id: ThreadId,
        thread: &Thread,
        kind: Option<KindId>,
    ) -> LocalId {
        let (shape, words) = self.shape_of(thread);
        let mut frozen = Frozen { words, ..Frozen::default() };
        if let Some(kind) = kind {
            let name = frozen.heap.add(Block::new(self.layout, kind, false));
            frozen.heap.share(name);
        }
        self.intern(writer, id, shape, frozen, Rest::AtStart, false)
    }

    /// What a thread that ends leaves behind: its result, and the thread-locals that it could not clear.
    fn legacy(&self, sandbox: &Sandbox, result: u64) -> Vec<u64> {
        let is_kept = |block: &Block| {
            matches!(self.layout.kind(block.kind).home, Home::ThreadLocal(image)
                if block.life == Life::Alive && self.program.is_never_cleared(image))
        };
        let kept = (0..).map(Name).zip(&sandbox.heap.blocks).filter(|it| is_kept(it.1));
        [result].into_iter().chain(kept.map(|it| it.0.start())).collect()
    }

    pub(super) fn compute(
        &self,
        writer: &mut Writer,
        &(id, from, answer): &Question,
    ) -> Transition {
        let (key, local) = self.locals.get(from.0);
        let Shape::Thread(outline) = &self.shapes.get(key.shape).0 else {
            unreachable!("a thread that has ended makes no step")
        };
        let start = || (id, &**outline, Frozen::read(&self.lists, key.frozen, self.layout));
        let mut answers = read_answers(&self.lists, key.answers);
        answers.extend((!matches!(local.op, Op::Begin | Op::Breathe)).then_some(answer));
        let (mut ran, mut sandbox) = self.run(start(), &answers, Mode::Step(None));
        let is_named = sandbox.named_at == Some(sandbox.borders);
        let asks = matches!(
            (&ran, &sandbox.halt, sandbox.lesson),
            (Ran::Within, Some(Halt::Asks(_)), None)
        );
        if asks && sandbox.borders == 1 {
            let (rest, thread) = (Rest::AtOp, is_named.then_some(id));
            let key = Key { rest, answers: write_answers(writer, &answers), thread, ..*key };
            let to =
                LocalId(self.locals.number(key, |key| self.probe(id, key, start().2, &answers)));
            let places = (0..sandbox.heap.window.len() as u32).map(Name).collect();
            let ticks = self.get(to).lead - local.lead;
            return Transition { next: Next::Local(to, places), deeds: sandbox.deeds, ticks };
        }
        if asks {
            let deeds = sandbox.deeds;
            (ran, sandbox) = self.run(start(), &answers, Mode::Step(Some(sandbox.borders)));
            (sandbox.deeds.is_named, sandbox.deeds.is_enlisted) =
                (deeds.is_named, deeds.is_enlisted);
        }
        // A wait takes its operation back. One on private memory is not that of this operation, which
        // stays done: the thread stops short of the wait.
        if let Ran::Over(Action::Blocked(Blocked { reason, .. })) = ran
            && matches!(reason, Reason::Parked | Reason::Spinning)
            && let (border @ Some(2..), None) = (sandbox.private_access_at, sandbox.lesson)
        {
            (ran, sandbox) = self.run(start(), &answers, Mode::Step(border));
        }
        let stopped = |stop| (Shape::Stop(stop), Vec::new());
        let halt = sandbox.halt.take();
        let mut deeds = std::mem::take(&mut sandbox.deeds);
        let dead_end = |next| Transition { next, deeds: Default::default(), ticks: 0 };
        let (shape, words) = match (sandbox.lesson, halt, ran) {
            (Some((kind, pin)), ..) => return dead_end(Next::Pin(kind, pin)),
            (_, Some(Halt::Stop(stop)), _) => stopped(stop),
            (_, _, Ran::Paused(thread)) => self.shape_of(&thread),
            (_, _, Ran::Over(action)) => match action {
                Action::Exit(Exit::Thread(result)) => {
                    (Shape::Exit(End::Thread), self.legacy(&sandbox, result))
                }
                Action::Exit(Exit::Process) => {
                    (Shape::Exit(End::Process), self.legacy(&sandbox, 0))
                }
                Action::Panicked(_) => (Shape::Exit(End::Panic), self.legacy(&sandbox, 0)),
                Action::Blocked(Blocked { reason, .. }) => match reason {
                    Reason::Parked => return dead_end(Next::Waits { spins: false }),
                    Reason::Spinning => return dead_end(Next::Waits { spins: true }),
                    Reason::Redundant => return dead_end(Next::Redundant),
                    Reason::Assumption | Reason::Unrolled => stopped(Stop::Blocked(reason)),
                },
                Action::Fault(fault) => stopped(Stop::Error(fault.kind)),
                Action::Cut(cut) => stopped(Stop::Cut(cut)),
                _ => unreachable!("the thread could go on"),
            },
            (_, _, Ran::Within) => unreachable!("the memory knows why it has denied something"),
        };
        let is_paused = matches!(shape, Shape::Thread(_));
        let rest = if is_paused && sandbox.needs_breath { Rest::ForBreath } else { Rest::AtOp };
        let mut frozen = Frozen { words, heap: sandbox.heap, has_worked: sandbox.has_worked };
        let (places, has_leaked) = frozen.canonicalise(self.layout);
        deeds.has_leaked = has_leaked && !matches!(shape, Shape::Stop(_));
        let to = self.intern(writer, id, shape, frozen, rest, asks && is_named);
        let ticks = sandbox.ticks + self.get(to).lead - local.lead;
        Transition { next: Next::Local(to, places), deeds, ticks }
    }
}
