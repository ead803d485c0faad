//! Noticing the operations whose results could differ if a heap block had the address of another.
//!
//! Blocks lie 4096 bytes apart or more and are aligned to 16. Programs keep tags above an address
//! and in its lowest bits. An address that is packed, hashed, taken apart, or turned into a float or
//! into text cannot be followed, so the operation that does it counts as a comparison with any other block.

use super::Machine;
use crate::{Computation, library};
use bytecode::{Binary, Unary, Width};
use graph::{Address, Area, ThreadId};

const ADDRESS: u64 = (1 << 47) - 1;
const PAGE: u64 = 4096;
/// The bits that tell blocks apart.
const IDENTITY: u64 = ADDRESS & !(PAGE - 1);
const LOWEST_HEAP: u128 = Area::Heap(ThreadId::MAIN).base().0 as u128;

impl Machine<'_> {
    fn compared(&mut self, left: Address, right: Address) {
        self.memory.compared(left, right);
        if [left, right].into_iter().any(library::is_in_copy) && self.program.has_packed() {
            self.has_compared_copy = true;
        }
    }

    #[inline(always)]
    pub(super) fn notice_binary(&mut self, op: Binary, width: Width, left: u128, right: u128) {
        if self.is_stepwise {
            return self.tell(left | right, Computation::Binary(op, width, left, right));
        }
        self.names_in_binary(op, width, left, right);
        // A sum can tell two blocks apart only if both terms are that large.
        let size = if op == Binary::Add { left.min(right) } else { left | right };
        if size >= LOWEST_HEAP && width >= Width::POINTER {
            self.notice_wide(op, left & width.mask(), right & width.mask());
        }
    }

    #[inline(never)]
    fn notice_wide(&mut self, op: Binary, left: u128, right: u128) {
        use Binary::*;
        match op {
            Eq | Ne => self.notice_equality(left, right),
            // These move a whole half, or leave only the tag.
            Shl | LShr | AShr if right.is_multiple_of(64) => {}
            LShr | AShr if right % 64 >= ADDRESS.count_ones().into() => {}
            // A test of alignment.
            URem | SRem if right.is_power_of_two() && right <= PAGE.into() => {}
            Shl | LShr | AShr | Mul | UDiv | SDiv | URem | SRem => {
                self.notice_scrambled(left);
                self.notice_scrambled(right);
            }
            And | Or | Xor | Sub | ULt | ULe | SLt | SLe => {
                halves(left, right).into_iter().for_each(|(a, b)| self.notice_words(op, a, b));
            }
            Add => {
                self.notice_words(Sub, left as u64, (right as u64).wrapping_neg());
                self.notice_words(Sub, right as u64, (left as u64).wrapping_neg());
            }
            SMulOverflows | UMulOverflows => {}
        }
    }

    fn notice_words(&mut self, op: Binary, left: u64, right: u64) {
        let (address, other) = match (heap(left), heap(right)) {
            (Some(left), Some(right)) if left.0.abs_diff(right.0) >= PAGE => {
                return self.compared(left, right);
            }
            (Some(address), None) => (address, right & IDENTITY),
            (None, Some(address)) => (address, left & IDENTITY),
            _ => return,
        };
        let scrambles = match op {
            Binary::And | Binary::Or => other != 0 && other != IDENTITY,
            Binary::Xor => other != 0,
            // `-address & 15` is how far an address is from being aligned.
            Binary::Sub => other != 0 && heap(left.wrapping_sub(right)).is_none(),
            _ => false,
        };
        if scrambles {
            self.compared(address, address);
        }
    }

    #[inline(always)]
    pub(super) fn notice_unary(&mut self, op: Unary, width: Width, bits: u128) {
        if self.is_stepwise {
            return self.tell(bits, Computation::Unary(op, width, bits));
        }
        self.names_in_unary(op, width, bits);
        let scrambles = || match op {
            Unary::Truncate => ![0, IDENTITY].contains(&(width.mask() as u64 & IDENTITY)),
            _ => matches!(op, Unary::SwapBytes | Unary::ReverseBits),
        };
        if bits >= LOWEST_HEAP && scrambles() {
            self.notice_scrambled(bits);
        }
    }

    #[inline(never)]
    pub fn notice_scrambled(&mut self, bits: u128) {
        for address in [bits as u64, (bits >> 64) as u64].into_iter().filter_map(heap) {
            self.compared(address, address);
        }
    }

    /// A value is stored. Across two words, no memory would know it for an address.
    #[inline(always)]
    pub(super) fn notice_store(&mut self, address: Address, bits: u128) {
        if !address.0.is_multiple_of(8) && bits >= LOWEST_HEAP && !self.is_stepwise {
            self.notice_scrambled(bits);
        }
    }

    /// Reports the addresses whose reuse could have made two values of up to two words equal.
    pub fn notice_equality(&mut self, left: u128, right: u128) {
        if self.is_stepwise {
            let equality = Computation::Binary(Binary::Eq, Width(128), left, right);
            return self.tell(left | right, equality);
        }
        let halves = halves(left, right);
        if halves.iter().all(|&(a, b)| a == b || might_coincide(a, b).is_some()) {
            for (left, right) in halves.into_iter().filter_map(|(a, b)| might_coincide(a, b)) {
                self.compared(left, right);
            }
        }
    }
}

/// The heap address in a word, if a load that begins at `start` takes it apart: it reads these bytes
/// of the word, one bit each. An engine takes that for a [comparison](crate::Memory::compared) with
/// any other block.
#[inline]
pub fn torn_address(word: u64, start: Address, bytes: u8) -> Option<Address> {
    const TELLING: u8 = 0b0011_1111;
    let is_whole = bytes == u8::MAX && start.0.is_multiple_of(8);
    (!is_whole && bytes & TELLING != 0).then(|| heap(word)).flatten()
}

fn halves(left: u128, right: u128) -> [(u64, u64); 2] {
    [0, 64].map(|shift| ((left >> shift) as u64, (right >> shift) as u64))
}

#[inline]
fn heap(word: u64) -> Option<Address> {
    Some(Address(word & ADDRESS)).filter(|it| it.area().is_some_and(Area::is_heap))
}

/// The heap addresses in two words that reuse of a block could make equal. The tags must agree.
#[inline]
fn might_coincide(left: u64, right: u64) -> Option<(Address, Address)> {
    if (left ^ right) & (!ADDRESS | 15) != 0 || left.abs_diff(right) < PAGE {
        return None;
    }
    heap(left).zip(heap(right))
}
