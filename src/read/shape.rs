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
const IGNORED: usize = 1 << 12;
/// Multiplying by it moves every bit of a word into the top ones.
pub const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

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
    let product = (hash ^ 0x243f_6a88_85a3_08d3) as u128 * GOLDEN as u128;
    product as u64 ^ (product >> 64) as u64
}

#[inline]
pub fn mask(byte: u8) -> u8 {
    // With no branch, a loop of these is vectorised.
    let is_digit = (byte.wrapping_sub(b'0') < 10) | ((byte | 0x20).wrapping_sub(b'a') < 6);
    byte | u8::from(is_digit).wrapping_neg()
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

/// A line, and the hash of its shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HashedLine {
    pub start: u32,
    pub end: u32,
    pub hash: u64,
}

/// Hashes the shapes of lines, and leaves out those that it was told to.
pub struct ShapeHasher {
    /// The line ends of a block. Writes that are not counted need room too.
    ends: Box<[u16; BLOCK + 2]>,
    /// The hashes to leave out, each in the slot of its top bits. A later one takes an earlier's.
    ignored: Box<[u64; IGNORED]>,
    lines: Vec<HashedLine>,
}

fn slot(hash: u64) -> usize {
    (hash.wrapping_mul(GOLDEN) >> (64 - IGNORED.ilog2())) as usize
}

impl Default for ShapeHasher {
    fn default() -> Self {
        Self {
            ends: vec![0; BLOCK + 2].try_into().expect("it has that length"),
            ignored: vec![0; IGNORED].try_into().expect("it has that length"),
            lines: Vec::new(),
        }
    }
}

impl ShapeHasher {
    /// From now on, most lines of this shape are left out.
    pub fn ignore(&mut self, hash: u64) {
        self.ignored[slot(hash)] = hash;
    }

    /// The lines of `text` that have an end. It is far shorter than 4 GiB.
    pub fn lines(&mut self, text: &[u8]) -> &[HashedLine] {
        let count = dispatch!(Level::new(), simd => self.hash_lines(simd, text));
        &self.lines[..count]
    }

    #[inline(always)]
    fn hash_lines<S: Simd>(&mut self, simd: S, text: &[u8]) -> usize {
        let (mut start, mut kept) = (0, 0);
        for (index, block) in text.chunks(BLOCK).enumerate() {
            let (whole, rest) = block.as_chunks();
            let mut count = 0;
            for (part, bytes) in whole.iter().enumerate() {
                count += list_ends(simd, bytes, 64 * part, &mut self.ends[count..]);
            }
            if !rest.is_empty() {
                count += list_ends(simd, &padded(rest), 64 * whole.len(), &mut self.ends[count..]);
            }
            self.lines.resize(self.lines.len().max(kept + count), HashedLine::default());
            let (lines, ignored) = (&mut self.lines[..], &*self.ignored);
            for end in &self.ends[..count] {
                let end = index * BLOCK + usize::from(*end);
                let hash = hash(simd, text, start..end);
                // It is written whether or not it counts, which spares a branch.
                lines[kept] = HashedLine { start: start as u32, end: end as u32, hash };
                kept += usize::from(ignored[slot(hash)] != hash);
                start = end + 1;
            }
        }
        kept
    }
}

/// Lists the line ends in `bytes`, which lie at `offset`, and returns their number.
#[inline(always)]
fn list_ends<S: Simd>(simd: S, bytes: &[u8; 64], offset: usize, list: &mut [u16]) -> usize {
    let bytes = u8x64::load_array_ref(simd, bytes);
    let mut ends = (bytes.simd_eq(b'\n') | bytes.simd_eq(b'\r')).to_bitmask();
    let count = ends.count_ones() as usize;
    let mut next = || {
        let end = offset as u16 + ends.trailing_zeros() as u16;
        ends &= ends.wrapping_sub(1);
        end
    };
    // Two are written whether or not there are as many, which spares a branch on each.
    let (first, others) = list.split_first_chunk_mut().expect("there is room for two more");
    *first = [next(), next()];
    if count > 2 {
        others[..count - 2].fill_with(next);
    }
    count
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn hashed(text: &[u8]) -> Vec<(Range<usize>, u64)> {
        let plain = |line: &HashedLine| (line.start as usize..line.end as usize, line.hash);
        ShapeHasher::default().lines(text).iter().map(plain).collect()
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
    fn only_an_ignored_shape_is_left_out() {
        let mut hasher = ShapeHasher::default();
        hasher.ignore(hashed(b"step 12\n")[0].1);
        let starts = hasher.lines(b"step 7f\nstop 12\nstep 1\nstep 00\n").iter().map(|it| it.start);
        assert!(starts.eq([8, 16]));
    }

    #[test]
    fn a_block_of_line_ends_loses_none() {
        assert_eq!(hashed(&[b'\n'; 2 * BLOCK + 5]).len(), 2 * BLOCK + 5);
    }
}
