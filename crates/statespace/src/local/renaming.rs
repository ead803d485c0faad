//! Noticing what a thread does with an address that would not survive a renaming.
//!
//! A computation is harmless if it commutes with renaming: with other blocks in its operands it gives
//! the same result, with those blocks in it. That is tried with two renamings. The first complements
//! each number, which settles orders and what works bit by bit; the second settles sums and products.
//! Small remainders could pass both by chance, so a division is never harmless. The low bits of an
//! address are the same for all movable blocks, so a third trial moves each block a little.

use super::Remark;
use super::heap::Life;
use super::sandbox::Sandbox;
use crate::layout::{
    self, Home, KindId, MOST_ALIGNED, MOST_BLOCKS, Name, Pin, TAG_SHIFT, halves, map_halves,
};
use bytecode::{Binary, Width};
use optimize::fold;
use vm::Computation;

const RENAMINGS: [fn(u32) -> u32; 2] = [|it| !it, |it| it.wrapping_mul(0x9e37_79b1) ^ 0x5_a5a4];

impl Sandbox<'_> {
    /// The kind of block that a word points to, and where that starts.
    fn pointee(&self, word: u64) -> Option<(KindId, u64)> {
        match self.heap.name(word) {
            Some(name) => Some((self.heap.blocks[name.index()].kind, name.start())),
            None => self.locals.layout.pinned_at(word),
        }
    }

    /// Asks for the blocks that a value points to to be pinned.
    pub(super) fn pin(&mut self, value: u128, pin: Pin) {
        for word in halves(value) {
            let is_news = |it: &KindId| self.locals.layout.pin_of(*it) < Some(pin);
            let kind = self.pointee(word).map(|it| it.0).filter(is_news);
            self.lesson = self.lesson.or(kind.map(|kind| (kind, pin)));
        }
    }

    fn renamed(&self, value: u128, renaming: fn(u32) -> u32) -> u128 {
        let other = |number: u32| renaming(number) % MOST_BLOCKS as u32;
        map_halves(value, |word| match (self.heap.name(word), self.locals.layout.pinned_at(word)) {
            (Some(name), _) => Name(other(name.0)).put_in(word),
            (_, Some((_, start))) => {
                word + (u64::from(other((start >> 13 ^ start >> 37) as u32)) << 16)
            }
            _ => word,
        })
    }

    /// A value whose blocks have all bits set between their alignment and their starts' lowest.
    fn moved(&self, value: u128) -> u128 {
        let align = |name: Name| self.locals.layout.kind(self.heap.blocks[name.index()].kind).align;
        map_halves(value, |word| {
            self.heap.name(word).map_or(word, |name| word + MOST_ALIGNED - align(name))
        })
    }

    /// Pins the blocks in the operands, unless a function of them commutes with renaming.
    pub(super) fn judge(
        &mut self,
        (left, right): (u128, u128),
        pin: Pin,
        f: impl Fn(u128, u128) -> Option<u128>,
    ) {
        if !halves(left).into_iter().chain(halves(right)).any(|it| self.pointee(it).is_some()) {
            return;
        }
        let result = f(left, right);
        let commutes = |renaming| {
            let renamed = |value| self.renamed(value, renaming);
            f(renamed(left), renamed(right)) == result.map(renamed)
        };
        let moved = |value| self.moved(value);
        let pin = match RENAMINGS.into_iter().all(commutes) {
            true if f(moved(left), moved(right)) == result.map(moved) => return,
            true => Pin::Fixed,
            false => pin,
        };
        self.pin(left, pin);
        self.pin(right, pin);
    }

    pub(super) fn notice(&mut self, computation: Computation) {
        use Binary::*;
        match computation {
            Computation::Binary(Eq | Ne, width, left, right) => {
                self.notice_equality(left & width.mask(), right & width.mask());
            }
            Computation::Binary(UDiv | SDiv | URem | SRem, _, left, right)
                if !right.is_power_of_two() =>
            {
                self.pin(left, Pin::Exposed);
                self.pin(right, Pin::Exposed);
            }
            Computation::Binary(op, width, left, right) => {
                let is_order = matches!(op, ULt | ULe | SLt | SLe);
                if is_order {
                    self.notice_pair(left as u64, right as u64);
                }
                let pin = match (op, width) {
                    _ if is_order => Pin::Fixed,
                    (Shl, Width::POINTER) if right == TAG_SHIFT.into() => Pin::Shifted,
                    _ => Pin::Exposed,
                };
                self.judge((left, right), pin, |a, b| fold::binary(op, width, a, b).ok());
            }
            Computation::Unary(op, width, value) => {
                self.judge((value, 0), Pin::Exposed, |value, _| {
                    Some(fold::unary(op, width, value))
                });
            }
            Computation::Opaque(value) => self.pin(value, Pin::Exposed),
            Computation::Keyed(address) => self.pin(address.0.into(), Pin::Fixed),
        }
    }

    /// If two words point to different heap blocks of one size: that, and whether they would be equal
    /// had the blocks one address.
    fn alike(&self, left: u64, right: u64) -> Option<(u64, bool)> {
        let ((one, first), (other, second)) = self.pointee(left).zip(self.pointee(right))?;
        let [one, other] = [one, other].map(|it| self.locals.layout.kind(it));
        let are_alike = (one.home, other.home, one.size) == (Home::Heap, Home::Heap, other.size);
        (are_alike && first != second)
            .then_some((one.size, left.wrapping_sub(first) == right.wrapping_sub(second)))
    }

    fn notice_equality(&mut self, left: u128, right: u128) {
        let pairs = || halves(left).into_iter().zip(halves(right)).filter(|(a, b)| a != b);
        if pairs().all(|(a, b)| self.alike(a, b).is_some_and(|it| it.1)) {
            pairs().for_each(|(a, b)| self.notice_pair(a, b));
        }
    }

    /// Two words are compared, with a result that the reuse of a block could change.
    fn notice_pair(&mut self, left: u64, right: u64) {
        let Some((size, _)) = self.alike(left, right) else { return };
        for word in [left, right].map(|it| it & layout::UNTAGGED) {
            let block = self.heap.name(word).map(|name| &self.heap.blocks[name.index()]);
            let remark = match block.map(|it| (it.place, it.life)) {
                Some((Some(place), _)) => Remark::Compared(size, Some(place.put_in(word))),
                Some((None, Life::Dead)) => Remark::Compared(size, None),
                Some((None, _)) => continue,
                None => Remark::Compared(size, Some(word)),
            };
            self.remark(remark);
        }
    }
}
