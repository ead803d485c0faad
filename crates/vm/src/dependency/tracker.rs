//! How each instruction passes taints on.

use super::flows::Flows;
use super::taint::Taint;
use super::{Dependencies, ReadId, Reads};
use bytecode::{Op, Operand, Unary};
use graph::Address;

/// Which way an access goes. To allocate a block, or to end it, is to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Read,
    Write,
}

/// What the instruction that is running works on.
#[derive(Default)]
struct Operands {
    /// Behind the addresses that it reads and writes.
    from: Reads,
    to: Reads,
    value: Taint,
    expected: Reads,
    /// Of a call, with their values.
    arguments: Vec<(u64, Taint)>,
    /// What it has read: if it only moves bytes the last piece, and else all.
    loaded: Taint,
    only_moves: bool,
}

/// The taints of a thread while it runs.
pub(crate) struct Tracker {
    pub flows: Flows,
    operands: Operands,
}

impl Tracker {
    pub fn new(flows: &Flows) -> Tracker {
        Tracker { flows: flows.clone(), operands: Operands::default() }
    }

    /// Begins an instruction. Results that have yet to be read get all of their taint but the read.
    pub fn begin(&mut self, op: &Op, value: impl Fn(&Operand) -> u128) {
        let flows = &mut self.flows;
        if let Op::Copy { size, .. } | Op::Fill { size, .. } = op {
            flows.steer(&flows.get(size));
        }
        let taint = |operand| flows.get(operand);
        let access = |address, value| {
            let Taint { data, .. } = taint(address);
            Operands { from: data.clone(), to: data, value, ..Operands::default() }
        };
        let clean = Taint::default;
        let (operands, results) = match op {
            Op::Move { dst, src } => (Operands::default(), [Some((*dst, taint(src))), None]),
            Op::Unary { dst, op, width, src } => {
                let result = match op {
                    Unary::Truncate | Unary::Freeze => {
                        taint(src).truncated(width.0.div_ceil(8).into())
                    }
                    _ => taint(src).mixed(),
                };
                (Operands::default(), [Some((*dst, result)), None])
            }
            Op::Binary { dst, left, right, .. } | Op::Float { dst, left, right, .. } => {
                (Operands::default(), [Some((*dst, taint(left).with(&taint(right)))), None])
            }
            Op::Select { dst, condition, then, otherwise } => {
                let chosen = taint(if value(condition) != 0 { then } else { otherwise });
                (Operands::default(), [Some((*dst, chosen.with(&taint(condition)))), None])
            }
            Op::Alloca { dst, .. }
            | Op::SaveStack { dst }
            | Op::ThreadLocal { dst, .. }
            | Op::VariadicArguments { dst } => (Operands::default(), [Some((*dst, clean())), None]),
            Op::RestoreStack { .. } | Op::Fence(_) => (Operands::default(), [None, None]),
            Op::Load { dst, address, .. } => {
                let operands = Operands { only_moves: true, ..access(address, clean()) };
                (operands, [Some((*dst, clean())), None])
            }
            Op::Store { address, value, .. } => (access(address, taint(value)), [None, None]),
            Op::Fill { to, byte, .. } => (access(to, taint(byte).mixed()), [None, None]),
            Op::Rmw { dst, address, operand, .. } => {
                (access(address, taint(operand)), [Some((*dst, clean())), None])
            }
            Op::CompareExchange(it) => {
                let (expected, operands) =
                    (taint(&it.expected), access(&it.address, taint(&it.new)));
                let operands = Operands { expected: expected.data.clone(), ..operands };
                (operands, [Some((it.old, clean())), Some((it.stored, expected))])
            }
            Op::Copy { to, from, .. } => {
                let from = taint(from).data;
                (Operands { from, only_moves: true, ..access(to, clean()) }, [None, None])
            }
            Op::Call(call) => {
                let arguments = call.arguments.iter().map(|it| (value(it) as u64, taint(it)));
                self.operands = Operands { arguments: arguments.collect(), ..Operands::default() };
                return call.results.iter().for_each(|&reg| flows.set(reg, clean()));
            }
        };
        self.operands = operands;
        results.into_iter().flatten().for_each(|(reg, taint)| flows.set(reg, taint));
    }

    /// Begins the end of a block.
    pub fn begin_terminator(&mut self) {
        self.operands = Operands::default();
    }

    pub fn arguments(&self) -> Vec<Taint> {
        self.operands.arguments.iter().map(|it| it.1.clone()).collect()
    }

    /// The operand of the running store or read-modify-write.
    pub fn operand(&self) -> &Taint {
        &self.operands.value
    }

    /// The result of the running load or native function: all that it was given, and has read.
    pub fn result(&self) -> Taint {
        let arguments = self.operands.arguments.iter();
        arguments.fold(self.operands.loaded.clone(), |all, argument| all.with(&argument.1))
    }

    /// A native function reaches an address through the nearest argument that points at or below it.
    fn address(&self, direction: Direction, address: Address) -> Reads {
        let Operands { from, to, arguments, .. } = &self.operands;
        let pointers = arguments.iter().filter(|(pointer, _)| {
            *pointer <= address.0 && Address(*pointer).area() == address.area()
        });
        match (pointers.max_by_key(|it| it.0), direction) {
            (Some((_, taint)), _) => taint.data.clone(),
            (None, Direction::Read) => from.clone(),
            (None, Direction::Write) => to.clone(),
        }
    }

    fn stored(&self) -> Taint {
        let Operands { value, loaded, .. } = &self.operands;
        // No instruction has both.
        if loaded.is_empty() { value.clone() } else { loaded.clone() }
    }

    /// Of an access that the running instruction makes.
    pub fn of_access(&self, direction: Direction, address: Address) -> Dependencies {
        Dependencies {
            address: self.address(direction, address),
            data: if direction == Direction::Write { self.stored().data } else { Reads::default() },
            expected: self.operands.expected.clone(),
            ..self.of_place()
        }
    }

    /// Of an action that has no address. Its data is what a native function was given.
    pub fn of_action(&self) -> Dependencies {
        Dependencies { data: self.result().data, ..self.of_place() }
    }

    /// Of whatever the thread does here.
    fn of_place(&self) -> Dependencies {
        let Flows { branches, ended, .. } = &self.flows;
        let (control, branches, ended) = (self.flows.control(), branches.clone(), ended.clone());
        Dependencies { control, branches, ended, ..Dependencies::default() }
    }

    /// Notes a plain read, with the engine's name for it if it is an event.
    pub fn read(&mut self, address: Address, size: u8, event: Option<ReadId>) {
        let taint = match event {
            Some(read) => Taint::of(Reads::plain(read)),
            None => {
                let index = Taint::of(self.address(Direction::Read, address));
                let taint = self.flows.memory.load(address, size);
                if index.is_empty() { taint } else { taint.with(&index) }
            }
        };
        if self.operands.only_moves {
            self.operands.loaded = taint;
        } else {
            self.operands.loaded.add(&taint);
        }
    }

    pub fn wrote(&mut self, address: Address, size: u8) {
        let taint = self.flows.assigned(self.stored());
        self.flows.memory.store(address, size, taint);
    }
}
