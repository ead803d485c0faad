//! The costly operations on bit matrices, over plain slices, so that callers choose the storage.
//!
//! A matrix has one row for each event. A row is a power of two of words, which lets each kernel
//! be compiled for its width. Events are numbered mostly along program order, and the kernels
//! gain from that, but are right for any numbering.

const BITS: usize = u64::BITS as usize;

/// The size of the matrices over some number of events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    events: usize,
    stride: usize,
}

macro_rules! by_width {
    ($shape:expr, $kernel:ident($($argument:expr),*)) => {
        match $shape.stride {
            1 => $kernel::<1>($($argument),*),
            2 => $kernel::<2>($($argument),*),
            4 => $kernel::<4>($($argument),*),
            8 => $kernel::<8>($($argument),*),
            16 => $kernel::<16>($($argument),*),
            32 => $kernel::<32>($($argument),*),
            64 => $kernel::<64>($($argument),*),
            128 => $kernel::<128>($($argument),*),
            _ => $kernel::<256>($($argument),*),
        }
    };
}

impl Shape {
    /// The most events that a matrix can be over.
    pub const MOST_EVENTS: usize = 256 * BITS;

    /// The shape for so many events, at most [`Self::MOST_EVENTS`].
    #[inline]
    pub fn new(events: usize) -> Self {
        assert!(events <= Self::MOST_EVENTS, "{events} events are too many for a matrix");
        Self { events, stride: events.div_ceil(BITS).next_power_of_two() }
    }

    /// The number of rows.
    #[inline]
    pub fn events(self) -> usize {
        self.events
    }

    /// The number of words in a row.
    #[inline]
    pub fn stride(self) -> usize {
        self.stride
    }

    /// The number of words in a matrix.
    #[inline]
    pub fn words(self) -> usize {
        self.events * self.stride
    }

    /// The word that holds a pair, and the pair's bit in it.
    #[inline]
    pub fn place(self, from: usize, to: usize) -> (usize, u64) {
        (from * self.stride + to / BITS, 1 << (to % BITS))
    }

    /// Whether a matrix holds a pair.
    #[inline]
    pub fn holds(self, matrix: &[u64], from: usize, to: usize) -> bool {
        let (word, bit) = self.place(from, to);
        matrix[word] & bit != 0
    }

    /// `out = first ; second`
    #[inline]
    pub fn compose(self, out: &mut [u64], first: &[u64], second: &[u64]) {
        by_width!(self, compose(out, first, second));
    }

    /// `matrix = matrix⁺`
    #[inline]
    pub fn close(self, matrix: &mut [u64]) {
        by_width!(self, close(matrix));
    }

    /// `out = matrix⁻¹`
    #[inline]
    pub fn invert(self, out: &mut [u64], matrix: &[u64]) {
        by_width!(self, invert(out, matrix));
    }

    /// Whether no event reaches itself.
    #[inline]
    pub fn is_acyclic(self, matrix: &[u64]) -> bool {
        by_width!(self, is_acyclic(matrix))
    }

    /// Whether no event is related to itself.
    #[inline]
    pub fn is_irreflexive(self, matrix: &[u64]) -> bool {
        (0..self.events).all(|event| !self.holds(matrix, event, event))
    }
}

/// The places of the set bits, in rising order.
#[inline]
pub fn ones(words: &[u64]) -> impl Iterator<Item = usize> + '_ {
    let (mut rest, mut loaded) = (0u64, 0);
    std::iter::from_fn(move || {
        while rest == 0 {
            rest = *words.get(loaded)?;
            loaded += 1;
        }
        let place = (loaded - 1) * BITS + rest.trailing_zeros() as usize;
        rest &= rest - 1;
        Some(place)
    })
}

#[inline(always)]
fn zip<const W: usize>(a: &[u64; W], b: &[u64; W], how: impl Fn(u64, u64) -> u64) -> [u64; W] {
    std::array::from_fn(|word| how(a[word], b[word]))
}

#[inline(always)]
fn is_zero<const W: usize>(row: &[u64; W]) -> bool {
    row.iter().fold(0, |all, word| all | word) == 0
}

#[inline(always)]
fn lowest<const W: usize>(row: &[u64; W]) -> Option<usize> {
    let word = row.iter().position(|&word| word != 0)?;
    Some(word * BITS + row[word].trailing_zeros() as usize)
}

#[inline(always)]
fn flip<const W: usize>(row: &mut [u64; W], place: usize) {
    row[place / BITS % W] ^= 1 << (place % BITS);
}

#[inline(always)]
fn each<const W: usize>(row: &[u64; W], mut visit: impl FnMut(usize)) {
    for (word, &bits) in row.iter().enumerate() {
        let mut bits = bits;
        while bits != 0 {
            visit(word * BITS + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
}

/// The events whose rows are not empty.
#[inline(always)]
fn domain<const W: usize>(rows: &[[u64; W]]) -> [u64; W] {
    let mut domain = [0; W];
    for (word, rows) in domain.iter_mut().zip(rows.chunks(BITS)) {
        *word = rows.iter().rev().fold(0, |word, row| word << 1 | u64::from(!is_zero(row)));
    }
    domain
}

/// A row that starts with program order holds the next row, so it starts from that row's result.
fn compose<const W: usize>(out: &mut [u64], first: &[u64], second: &[u64]) {
    let second = second.as_chunks::<W>().0;
    let useful = domain(second);
    let (mut covered, mut reached) = ([0; W], [0; W]);
    for (out, row) in out.as_chunks_mut::<W>().0.iter_mut().zip(first.as_chunks::<W>().0).rev() {
        let middles = zip(row, &useful, |a, b| a & b);
        if is_zero(&middles) {
            *out = [0; W];
            continue;
        }
        if !is_zero(&zip(&covered, &middles, |a, b| a & !b)) {
            (covered, reached) = ([0; W], [0; W]);
        }
        each(&zip(&middles, &covered, |a, b| a & !b), |middle| {
            reached = zip(&reached, &second[middle], |a, b| a | b);
        });
        (covered, *out) = (middles, reached);
    }
}

/// A search from each event, last first. What a later event reaches needs no second look.
fn close<const W: usize>(matrix: &mut [u64]) {
    let rows = matrix.as_chunks_mut::<W>().0;
    let useful = domain(rows);
    let mut closed = [0; W];
    for event in (0..rows.len()).rev() {
        let (mut reached, mut open) = (rows[event], useful);
        loop {
            let left = zip(&reached, &open, |a, b| a & b);
            if let Some(next) = lowest(&zip(&left, &closed, |a, b| a & b)) {
                flip(&mut open, next);
                open = zip(&open, &rows[next], |a, b| a & !b);
                reached = zip(&reached, &rows[next], |a, b| a | b);
            } else if let Some(next) = lowest(&left) {
                flip(&mut open, next);
                reached = zip(&reached, &rows[next], |a, b| a | b);
            } else {
                break;
            }
        }
        rows[event] = reached;
        flip(&mut closed, event);
    }
}

fn invert<const W: usize>(out: &mut [u64], matrix: &[u64]) {
    out.fill(0);
    let out = out.as_chunks_mut::<W>().0;
    for (from, row) in matrix.as_chunks::<W>().0.iter().enumerate() {
        each(row, |to| flip(&mut out[to], from));
    }
}

/// Takes away events that lead nowhere, last first, until none is left or none goes.
fn is_acyclic<const W: usize>(matrix: &[u64]) -> bool {
    let rows = matrix.as_chunks::<W>().0;
    let mut left = domain(rows);
    loop {
        let before = left;
        for word in (0..W).rev() {
            let mut bits = left[word];
            while bits != 0 {
                let place = BITS - 1 - bits.leading_zeros() as usize;
                bits ^= 1 << place;
                let leaf = is_zero(&zip(&rows[word * BITS + place], &left, |a, b| a & b));
                left[word] ^= u64::from(leaf) << place;
            }
        }
        if is_zero(&left) || left == before {
            return is_zero(&left);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(shape: Shape, matrix: &[u64]) -> Vec<Vec<bool>> {
        let events = || 0..shape.events();
        events().map(|a| events().map(|b| shape.holds(matrix, a, b)).collect()).collect()
    }

    fn random(shape: Shape, dice: &mut fastrand::Rng) -> Vec<u64> {
        let (mut matrix, events) = (vec![0; shape.words()], shape.events());
        let forwards = dice.bool();
        for _ in 0..dice.usize(..=3 * events) {
            let (a, b) = (dice.usize(..events), dice.usize(..events));
            let (word, bit) =
                if forwards { shape.place(a.min(b), a.max(b)) } else { shape.place(a, b) };
            matrix[word] |= if forwards && a == b { 0 } else { bit };
        }
        matrix
    }

    #[test]
    fn kernels_agree_with_tables_of_booleans() {
        let mut dice = fastrand::Rng::with_seed(1);
        for events in [1, 2, 5, 9, 20, 63, 64, 65, 130].repeat(12) {
            let shape = Shape::new(events);
            let (first, second) = (random(shape, &mut dice), random(shape, &mut dice));
            let mut reach = table(shape, &first);
            for middle in 0..events {
                for from in 0..events {
                    for to in 0..events {
                        reach[from][to] |= reach[from][middle] && reach[middle][to];
                    }
                }
            }
            let mut closed = first.clone();
            shape.close(&mut closed);
            assert_eq!(table(shape, &closed), reach);
            assert_eq!(shape.is_acyclic(&first), (0..events).all(|event| !reach[event][event]));

            let (mut composed, mut inverse) = (vec![!0; shape.words()], vec![!0; shape.words()]);
            shape.compose(&mut composed, &closed, &second);
            shape.invert(&mut inverse, &closed);
            for (from, row) in reach.iter().enumerate() {
                for to in 0..events {
                    let by = |middle| row[middle] && shape.holds(&second, middle, to);
                    assert_eq!(shape.holds(&composed, from, to), (0..events).any(by));
                    assert_eq!(shape.holds(&inverse, to, from), row[to]);
                }
            }
        }
    }
}
