//! Noticing the operations whose results would change if two threads traded places.
//!
//! An operation is harmless if it commutes with renaming: with other [names](crate::names) in its
//! operands it gives the same result, with those names in it. That is tried with three stand-ins
//! for each name: the least, the greatest, and the complement of the least. The first two settle
//! what is monotone, the first and the last what works bit by bit, and their differences have no
//! common factor, which settles products and remainders. A token stands for any positive `int`.
//!
//! Names in memory are kept aligned. An access to a part of one is for the memory to notice.

use super::Machine;
use crate::names::{self, Kind, Name, names_in, thread_of_token};
use crate::value::byte_mask;
use crate::{Action, Atomic, Computation, Operation};
use bytecode::{Binary, Op, Rmw, Unary, Width};
use graph::Address;
use optimize::fold;

/// For the number of an address's owner, and for a token.
const STAND_INS: [(u32, u32); 3] = [(2, 1), (0xfd, 0x7fff_fffe), (0xff, 0x7fff_ffff)];

/// So many low bits of an address say nothing of its owner.
const OFFSET: u32 = 24;

/// Whether a function of two values commutes with every renaming.
fn commutes(left: u128, right: u128, tokens: bool, f: impl Fn(u128, u128) -> Option<u128>) -> bool {
    let mut names = names_in(left, tokens).chain(names_in(right, tokens));
    names.all(|Name { thread, .. }| {
        let result = f(left, right);
        STAND_INS.iter().all(|&(owner, token)| {
            let renamed = |value| {
                names_in(value, tokens).filter(|it| it.thread == thread).fold(value, |value, it| {
                    it.replaced(value, if it.kind == Kind::Token { token } else { owner })
                })
            };
            f(renamed(left), renamed(right)) == result.map(renamed)
        })
    })
}

/// Whether two values could be equal, if a token in one were the positive number in the other.
fn guesses_token(left: u128, right: u128) -> bool {
    let is_token = |lane: u32| thread_of_token(lane).is_some();
    let mut guesses = false;
    for (a, b) in [0, 32, 64, 96].map(|shift| ((left >> shift) as u32, (right >> shift) as u32)) {
        if is_token(a) != is_token(b) && a as i32 > 0 && b as i32 > 0 {
            guesses = true;
        } else if a != b && !(is_token(a) && is_token(b)) {
            return false;
        }
    }
    guesses
}

fn is_harmless(op: Binary, width: Width, left: u128, right: u128, tokens: bool) -> bool {
    use Binary::*;
    let has_tokens = tokens
        && [left, right].iter().any(|&it| names_in(it, true).any(|it| it.kind == Kind::Token));
    match op {
        Eq | Ne => !(has_tokens && guesses_token(left, right)),
        And if !has_tokens && right >> OFFSET == 0 => true,
        Sub | ULt | ULe | SLt | SLe
            if !has_tokens && (left ^ right) >> OFFSET == 0 && width.0 == 64 =>
        {
            true
        }
        _ => commutes(left, right, tokens, |a, b| fold::binary(op, width, a, b).ok()),
    }
}

impl Machine<'_> {
    fn tokens(&self) -> bool {
        self.program.options().tokens
    }

    #[inline(always)]
    pub(super) fn may_name(&self, bits: u128) -> bool {
        bits >= self.lowest_name.into()
    }

    /// The thread does something that depends on its own number.
    pub fn distinguish_self(&mut self) {
        self.memory.distinguished(self.id);
    }

    /// Something is computed from a value, in a way that is not followed.
    #[inline]
    pub fn distinguish_all_in(&mut self, bits: u128) {
        if self.is_stepwise {
            self.tell(bits, Computation::Opaque(bits));
        } else if self.may_name(bits) {
            names::threads_in(bits, self.tokens()).for_each(|it| self.memory.distinguished(it));
        }
    }

    #[inline(always)]
    pub(super) fn names_in_binary(&mut self, op: Binary, width: Width, left: u128, right: u128) {
        let is_step = || {
            let moved = (left ^ left.wrapping_add(right)) | right;
            op == Binary::Add && moved >> OFFSET == 0 && u64::from(left as u32) < names::REACH
        };
        if self.may_name(left | right) && !is_step() {
            self.judge_binary(op, width, left & width.mask(), right & width.mask());
        }
    }

    #[inline(never)]
    fn judge_binary(&mut self, op: Binary, width: Width, left: u128, right: u128) {
        if !self.is_stepwise && !is_harmless(op, width, left, right, self.tokens()) {
            self.distinguish_all_in(left);
            self.distinguish_all_in(right);
        }
    }

    #[inline(always)]
    pub(super) fn names_in_unary(&mut self, op: Unary, width: Width, bits: u128) {
        if self.may_name(bits) {
            self.judge(bits, 0, |bits, _| Some(fold::unary(op, width, bits)));
        }
    }

    #[inline(never)]
    fn judge(&mut self, left: u128, right: u128, f: impl Fn(u128, u128) -> Option<u128>) {
        if !self.is_stepwise && !commutes(left, right, self.tokens(), f) {
            self.distinguish_all_in(left);
            self.distinguish_all_in(right);
        }
    }

    #[inline(always)]
    pub(super) fn names_in_switch<T>(&mut self, value: u128, cases: &[(u128, T)]) {
        if self.may_name(value) {
            for &(case, _) in cases {
                self.judge_binary(Binary::Eq, Width(128), value, case);
                self.distinguish_all_in(case);
            }
        }
    }

    /// A value is stored, of which only `size` bytes count.
    #[inline(always)]
    pub(super) fn names_in_store(&mut self, address: Address, size: u8, bits: u128) {
        if self.may_name(bits) && (!size.is_multiple_of(8) || !address.0.is_multiple_of(8)) {
            self.judge_store(address, size, bits);
        }
    }

    #[inline(never)]
    fn judge_store(&mut self, address: Address, size: u8, bits: u128) {
        if self.is_stepwise {
            return;
        }
        self.judge(bits, 0, |bits, _| Some(bits & byte_mask(size)));
        for name in names_in(bits & byte_mask(size), self.tokens()) {
            if !address.0.is_multiple_of(if name.kind == Kind::Token { 4 } else { 8 }) {
                self.memory.distinguished(name.thread);
            }
        }
    }

    /// The thread is about to make an atomic access.
    pub(super) fn names_in_atomic(&mut self, Atomic { address, size, operation, .. }: Atomic) {
        if let Operation::Store(bits)
        | Operation::Rmw(_, bits)
        | Operation::CompareExchange { new: bits, .. } = operation
            && self.may_name(bits)
            && names_in(bits, self.tokens()).next().is_some()
        {
            self.names_in_store(address, size, bits);
            self.memory.stores_name(address, size, bits);
        }
    }

    /// An atomic access has read this.
    pub(super) fn names_in_answer(&mut self, atomic: &Atomic, old: u128) {
        match atomic.operation {
            Operation::Rmw(op, operand) if op != Rmw::Exchange && self.may_name(old | operand) => {
                self.judge(old, operand, |old, operand| {
                    Atomic { operation: Operation::Rmw(op, operand), ..*atomic }.stores(old)
                });
            }
            Operation::CompareExchange { expected, .. } => {
                self.names_in_binary(Binary::Eq, Width(128), old, expected);
            }
            _ => {}
        }
    }

    /// The thread ends with a result other than 0. Which thread's result a join gets depends on
    /// their places, so this counts once any join keeps a result.
    pub fn give_result(&mut self) {
        if self.is_stepwise {
            return;
        }
        let mut notes = self.program.notes();
        notes.given_results.insert(self.id);
        if notes.has_taken_result {
            self.memory.distinguished(self.id);
        }
    }

    /// A join keeps the result.
    pub fn take_result(&mut self) {
        let mut notes = self.program.notes();
        notes.has_taken_result = true;
        notes.given_results.iter().for_each(|&it| self.memory.distinguished(it));
    }

    /// Sets [`Atomic::blind`] in the action at which the thread has stopped.
    pub(super) fn mark_blind(&self, action: &mut Action) {
        let Action::Atomic(atomic) = action else { return };
        let super::Active { code, block, index, .. } = self.call;
        let is_dead = |reg| !code.analysis.live_before(block, index as usize).contains(reg);
        atomic.blind = match self.call.instruction() {
            Op::Rmw { dst, .. } => is_dead(*dst),
            Op::CompareExchange(it) => is_dead(it.old) && is_dead(it.stored),
            _ => false,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::library::runtime;
    use graph::Area;
    use graph::ThreadId;

    fn operands() -> Vec<u128> {
        let names = [1, 2, 3, 6].map(ThreadId).into_iter().flat_map(|it| {
            let (block, token) = (Area::Heap(it).base().0 + 4096, u64::from(names::token(it)));
            let local = Area::Stack(it).base().0 + 8192;
            [
                block,
                block + 24,
                block | 3 << 48,
                local,
                runtime::handle(it).0,
                token,
                token << 32 | 1,
            ]
        });
        let numbers = [0, 1, 7, 16, 32, 40, 48, 4095, 1 << 39, 1 << 41, 3 << 40, (1 << 47) - 1];
        names.chain(numbers).chain(numbers.map(|it| !it)).map(u128::from).collect()
    }

    #[test]
    fn what_is_harmless_gives_the_swapped_result_for_swapped_operands() {
        use Binary::*;
        let ops = [Add, Sub, Mul, UDiv, SDiv, URem, SRem, And, Or, Xor, Shl, LShr, AShr];
        let (operands, mut harmless) = (operands(), 0);
        let pairs = operands.iter().flat_map(|&a| operands.iter().map(move |&b| (a, b)));
        for (left, right) in pairs {
            for op in ops.into_iter().chain([Eq, ULt, SLe, UMulOverflows]) {
                if !is_harmless(op, Width(64), left, right, true) {
                    continue;
                }
                let result = |a, b| fold::binary(op, Width(64), a, b).ok();
                for named in names::threads_in(left | right << 64, true) {
                    for other in [1, 2, 5, 40].map(ThreadId) {
                        let swap = |value| names::swapped(value, named, other, true);
                        let (expected, found) =
                            (result(left, right), result(swap(left), swap(right)));
                        // A result that is the same anyway may pass for a name.
                        let is_alike = found == expected.map(swap) || found == expected;
                        assert!(is_alike, "{left:#x} {op:?} {right:#x}, {named:?} and {other:?}");
                        harmless += 1;
                    }
                }
            }
        }
        assert!(harmless > 10_000);
    }
}
