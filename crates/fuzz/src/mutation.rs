//! Changes to whole numbers, words and lines. Most of them leave a text that still parses, which
//! changes to single bytes seldom do.

use fastrand::Rng;
use std::ops::Range;

/// Around the widths of integers, and the limits on sizes.
const EDGES: &str = "0 1 -1 2 7 8 31 32 33 63 64 65 127 128 129 255 256 4096 65535 65536 2147483647 \
    2147483648 -2147483648 4294967295 4294967296 9223372036854775807 -9223372036854775808 \
    18446744073709551615";
const ODD: [&str; 6] = ["é", "\0", "\r", "(", "\"", ""];

/// The longest runs of the bytes that belong.
fn runs(bytes: &[u8], belongs: fn(&u8) -> bool) -> Vec<Range<usize>> {
    let mut start = 0;
    let chunks = bytes.chunk_by(|one, other| belongs(one) == belongs(other)).map(|chunk| {
        start += chunk.len();
        start - chunk.len()..start
    });
    chunks.filter(|it| belongs(&bytes[it.start])).collect()
}

/// A sample with one to three such changes.
pub fn mutated(sample: &[u8], seed: u64) -> Vec<u8> {
    let (mut bytes, mut rng) = (sample.to_owned(), Rng::with_seed(seed));
    for _ in 0..rng.usize(1..4) {
        let kind = rng.u8(..8);
        let parts = match kind {
            0..=2 => runs(&bytes, u8::is_ascii_digit),
            3..=5 => runs(&bytes, |it| it.is_ascii_alphanumeric() || b"_.".contains(it)),
            _ => runs(&bytes, |it| *it != b'\n'),
        };
        let (Some(old), Some(other)) = (rng.choice(&parts), rng.choice(&parts)) else { continue };
        let new = match kind {
            0 | 1 => rng.choice(Vec::from_iter(EDGES.split(' '))).unwrap_or_default().into(),
            5 | 6 => ODD[rng.usize(..ODD.len())].into(),
            _ => bytes[other.clone()].to_vec(),
        };
        bytes.splice(old.clone(), new);
    }
    bytes
}
