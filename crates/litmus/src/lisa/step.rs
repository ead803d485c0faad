//! The events of an instruction.

use super::{Formula, Instruction, Kind, Operand, tags};
use crate::machine::assembly::Flow;
use crate::machine::{Data, Events, Link, Register, Tag, Thread};
use crate::{Size, bell};
use smallvec::SmallVec;

const FENCE: Tag = Tag::new("F", &["Ftotal"]);
const ATOMIC: &[&str] = &["X", "RMW"];

pub(super) fn step(thread: &mut Thread, instruction: &Instruction) -> Flow {
    let tags = tags::effective(instruction, thread.settings());
    // The tags of the kernel's first models, which stood for more than one event.
    let old = if thread.has_variant("backcompat") { &tags[..] } else { &[] };
    match &instruction.kind {
        Kind::Read(register, address) => {
            let fenced = matches!(old, ["deref" | "lderef"]);
            let address = compute(thread, address, None);
            let value = thread.load(address, Size::Quad, &Tag::READ);
            add_tags(thread, value.from, if fenced { &["once"] } else { &tags });
            let written = thread.write(*register, value);
            if fenced {
                let fence = thread.fence(&FENCE);
                add_tags(thread, fence, &["rb_dep"]);
                thread.link(Link::Data, value.from, fence);
                thread.link(Link::Control, written, fence);
            }
        }
        Kind::Write(address, value) => {
            let (address, value) = (compute(thread, address, None), operand(thread, value, None));
            thread.data_port(value.from);
            let write = thread.store(address, value, Size::Quad, &Tag::WRITE);
            add_tags(thread, write, if old == ["assign"] { &["release"] } else { &tags });
        }
        Kind::Fence => {
            let fence = thread.fence(&FENCE);
            add_tags(thread, fence, &tags);
        }
        Kind::Update(register, value, address) => {
            let accesses = update(thread, *register, value, address);
            add_tags(thread, accesses, &tags);
        }
        Kind::Move(register, value) => {
            let value = compute(thread, value, None);
            thread.write(*register, value);
        }
        Kind::Branch(None, target) => return Flow::Jump(*target),
        Kind::Branch(Some(register), target) => {
            let condition = thread.read(*register);
            thread.jump_event(condition.from);
            // As in herd7, a thread gets past a branch only with 0 or 1 in the register.
            let taken = thread.branch(condition);
            let expected = thread.integer(taken.into());
            thread.assume_equal(condition, expected);
            return if taken { Flow::Jump(*target) } else { Flow::Next };
        }
    }
    Flow::Next
}

fn add_tags(thread: &mut Thread, events: Events, tags: &[&str]) {
    let set = |tag| thread.settings().bell.and_then(|_| thread.set(&bell::set_name(tag)));
    let named: SmallVec<[_; 4]> = tags.iter().map(|&tag| (tag, set(tag))).collect();
    thread.edit(events, |event| bell::add_tags(event, named.iter().copied()));
}

/// `bound` is a register that stands for a value, and is not read.
fn operand(thread: &mut Thread, operand: &Operand, bound: Option<(Register, Data)>) -> Data {
    match (operand, bound) {
        (Operand::Register(register), Some((same, value))) if *register == same => value,
        (Operand::Register(register), _) => thread.read(*register),
        (Operand::Number(number), _) => thread.integer(*number),
        (Operand::Variable(name), _) => thread.variable(name),
    }
}

fn compute(thread: &mut Thread, formula: &Formula, bound: Option<(Register, Data)>) -> Data {
    let left = operand(thread, &formula.0, bound);
    let Some((operation, right)) = &formula.1 else { return left };
    let right = operand(thread, right, bound);
    thread.binary(*operation, left, right)
}

/// In `value`, `register` stands for the old value. Gives the two accesses.
fn update(thread: &mut Thread, register: Register, value: &Formula, address: &Formula) -> Events {
    let address = compute(thread, address, None);
    let mark = thread.mark();
    let old = thread.load(address.detached(), Size::Quad, &Tag::atomic("R", ATOMIC));
    let new = compute(thread, value, Some((register, old.detached())));
    let write = thread.store(address.detached(), new, Size::Quad, &Tag::atomic("W", ATOMIC));
    let own = Operand::Register(register);
    if value.0 == own || value.1.as_ref().is_some_and(|(_, right)| *right == own) {
        let written = thread.write(register, old.flowing_from(new.from));
        let results = thread.union(write, written);
        let reads_others = new.from != Events::NONE;
        thread.link(Link::Data, old.from, if reads_others { new.from } else { results });
    } else {
        let written = thread.write(register, old);
        thread.link(Link::Control, old.from, write);
        thread.link(Link::Control, new.from, written);
    }
    let all = thread.since(mark);
    let first = thread.first_of(all, &[Link::Data]);
    thread.link(Link::Data, address.from, first);
    thread.union(old.from, write)
}
