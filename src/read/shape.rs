//! A line's shape: its text with every hex digit masked. A log has millions of lines, and few shapes.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64, u64x8};

/// What a shape has in place of a hex digit.
pub const DIGIT: u8 = 0xff;

/// A line is hashed in steps of this many bytes, with no branch within one.
const STEP: usize = 128;
/// Line ends are listed for so many bytes at a time, which then are still cached.
const BLOCK: usize = 8192;

/// From `STEP - n` on, it keeps the first `n` bytes of a step.
static KEPT: [[u8; STEP]; 2] = [[0xff; STEP], [0; STEP]];

/// Arbitrary bits for each word of a step.
static KEYS: [[u64; 8]; 2] = {
    let (mut keys, mut index, mut state) = ([[0; 8]; 2], 0, 1u64);
    while index < 16 {
        state = mix(state);
        keys[index / 8][index % 8] = state;
        index += 1;
    }
    keys
};

const fn mix(hash: u64) -> u64 {
    let product = (hash ^ 0x243f_6a88_85a3_08d3) as u128 * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

pub fn mask(byte: u8) -> u8 {
    if byte.is_ascii_hexdigit() { DIGIT } else { byte }
}

pub fn of(text: &[u8]) -> Vec<u8> {
    text.iter().copied().map(mask).collect()
}

#[inline(always)]
fn mask_all<S: Simd>(bytes: u8x64<S>) -> u8x64<S> {
    // x86 compares signed bytes only, so each range is moved to start at the lowest.
    let is_decimal = (bytes + (0x80 - b'0')).cast_signed().simd_lt(i8::MIN + 10);
    let is_letter = ((bytes | 0x20) + (0x80 - b'a')).cast_signed().simd_lt(i8::MIN + 6);
    bytes | (is_decimal | is_letter).to_vector().cast_unsigned()
}

/// The NH hash of half a step, by word.
#[inline(always)]
fn products<S: Simd>(simd: S, half: usize, step: &[u8; STEP], kept: &[u8; STEP]) -> u64x8<S> {
    let bytes = u8x64::load_array_ref(simd, &step.as_chunks().0[half]);
    let shape = mask_all(bytes) & u8x64::load_array_ref(simd, &kept.as_chunks().0[half]);
    let words = shape.bitcast::<u64x8<S>>() ^ u64x8::load_array_ref(simd, &KEYS[half]);
    (words & 0xffff_ffff) * (words >> 32)
}

#[cold]
fn padded<const LENGTH: usize>(text: &[u8]) -> [u8; LENGTH] {
    let mut all = [0; LENGTH];
    all[..text.len()].copy_from_slice(text);
    all
}

#[inline(always)]
fn hash<S: Simd>(simd: S, text: &[u8], Range { mut start, end }: Range<usize>) -> u64 {
    let mut hash = (end - start) as u64;
    loop {
        let step = match text[start..].first_chunk() {
            Some(step) => step,
            None => &padded(&text[start..]),
        };
        let kept = &KEPT.as_flattened()[STEP - (end - start).min(STEP)..];
        let kept = kept.first_chunk().expect("a step is left");
        hash ^= (products(simd, 0, step, kept) + products(simd, 1, step, kept)).reduce_sum();
        start += STEP;
        if start >= end {
            return hash;
        }
        hash = mix(hash);
    }
}

/// Hashes the shapes of lines. Holds only a reusable buffer.
pub struct ShapeHasher {
    /// The line ends of a block. Writes that are not counted need room too.
    ends: Box<[u16; 2 * BLOCK]>,
}

impl Default for ShapeHasher {
    fn default() -> Self {
        Self { ends: vec![0; 2 * BLOCK].try_into().expect("it has that length") }
    }
}

impl ShapeHasher {
    /// Gives `visit` each line of `text` that has an end, and the hash of its shape.
    #[inline]
    pub fn each_line(&mut self, text: &[u8], visit: impl FnMut(Range<usize>, u64)) {
        dispatch!(Level::new(), simd => self.each_line_with(simd, text, visit));
    }

    #[inline(always)]
    fn each_line_with<S: Simd>(
        &mut self,
        simd: S,
        text: &[u8],
        mut visit: impl FnMut(Range<usize>, u64),
    ) {
        let mut start = 0;
        for (index, block) in text.chunks(BLOCK).enumerate() {
            let (whole, rest) = block.as_chunks();
            let mut count = 0;
            for (part, bytes) in whole.iter().enumerate() {
                count = self.list_ends(simd, bytes, 64 * part, count);
            }
            if !rest.is_empty() {
                count = self.list_ends(simd, &padded(rest), 64 * whole.len(), count);
            }
            for end in &self.ends[..count] {
                let end = index * BLOCK + usize::from(*end);
                visit(start..end, hash(simd, text, start..end));
                start = end + 1;
            }
        }
    }

    /// Adds the line ends in `bytes`, which lie at `offset`, to the `count` that are listed.
    #[inline(always)]
    fn list_ends<S: Simd>(
        &mut self,
        simd: S,
        bytes: &[u8; 64],
        offset: usize,
        mut count: usize,
    ) -> usize {
        let bytes = u8x64::load_array_ref(simd, bytes);
        let mut ends = (bytes.simd_eq(b'\n') | bytes.simd_eq(b'\r')).to_bitmask();
        // Two are written whether or not there are as many, which spares a branch on each.
        loop {
            for _ in 0..2 {
                self.ends[count % (2 * BLOCK)] = offset as u16 + ends.trailing_zeros() as u16;
                count += usize::from(ends != 0);
                ends &= ends.wrapping_sub(1);
            }
            if ends == 0 {
                return count;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn hashed(text: &[u8]) -> Vec<(Range<usize>, u64)> {
        let mut lines = Vec::new();
        ShapeHasher::default().each_line(text, |line, hash| lines.push((line, hash)));
        lines
    }

    #[test]
    fn lines_hash_alike_just_when_their_shapes_are_alike() {
        for offset in [0, 7, 63, 64, 127, 128, 299] {
            let bytes = (1..=255).filter(|byte| !b"\r\n".contains(byte));
            let pairs = BTreeSet::from_iter(bytes.map(|byte| {
                let mut line = [b'x'; 301];
                (line[offset], line[300]) = (byte, b'\n');
                (mask(byte), hashed(&line)[0].1)
            }));
            let (shapes, hashes): (BTreeSet<_>, BTreeSet<_>) = pairs.iter().copied().unzip();
            assert_eq!((shapes.len(), hashes.len()), (pairs.len(), pairs.len()), "{offset}");
        }
    }

    #[test]
    fn a_hash_does_not_depend_on_what_lies_around_the_line() {
        let wanted = hashed(b"step 12 of 4f\n")[0].1;
        for before in (0..200).chain(BLOCK - 20..BLOCK + 2) {
            let text = format!("{}\rstep 77 of a0\n{}", "x".repeat(before), "y".repeat(before));
            assert_eq!(hashed(text.as_bytes())[1..], [(before + 1..before + 14, wanted)]);
        }
    }

    #[test]
    fn a_block_of_line_ends_loses_none() {
        assert_eq!(hashed(&[b'\n'; 2 * BLOCK + 5]).len(), 2 * BLOCK + 5);
    }
}
