//! A summary of the words of a text's shape, which rules out most templates without a search.

use crate::read::shape;

const WORDS: usize = 16;
/// Makes letters lower case. Whatever else it confuses only lets more through.
const FOLD: u8 = 0x20;

/// A bit for the hash of each three bytes in a row.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sketch([u64; WORDS]);

/// The bits that `text` sets in a sketch.
pub fn bits(text: &[u8]) -> impl Iterator<Item = u16> {
    let folded = |byte: &u8| shape::mask(*byte) | FOLD;
    text.array_windows().map(move |[first, second, third]| {
        let bytes = u32::from_le_bytes([0, folded(first), folded(second), folded(third)]);
        (bytes.wrapping_mul(0x9e37_79b1) >> 22) as u16
    })
}

impl Sketch {
    pub fn of(text: &[u8]) -> Self {
        let mut words = [0; WORDS];
        bits(text).for_each(|bit| words[usize::from(bit) / 64] |= 1 << (bit % 64));
        Self(words)
    }

    /// If not, its text lacks one of the parts that have these `bits`.
    #[inline]
    pub fn may_hold(&self, bits: &[u16]) -> bool {
        bits.iter().all(|bit| self.0[usize::from(*bit) / 64 % WORDS] >> (bit % 64) & 1 != 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_may_hold_each_of_its_parts_in_either_case_and_no_other_word() {
        let text = b"The client socket has failed to connect";
        let may_hold = |part: &[u8]| Sketch::of(text).may_hold(&Vec::from_iter(bits(part)));
        assert!((0..text.len()).all(|start| may_hold(&text[start..].to_ascii_uppercase())));
        assert!(!may_hold(b"server"));
    }
}
