//! Reading a stream in blocks. This part of the work needs nothing of the blocks before.

use std::io::{self, Read};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64};

use super::litter;
use crate::read::line::{AHEAD, BEHIND, count_lines};

/// How much of one chunk usually goes in front of the next block.
pub const OVERLAP: usize = 2 * BEHIND + AHEAD;

/// Bytes as they were read, which start and end anywhere in a line.
pub struct Block {
    /// May be longer than `end`, so that it is filled again without being cleared.
    pub buffer: Vec<u8>,
    /// What lies before it is room for the overlap.
    pub start: usize,
    pub end: usize,
    pub line_ends: u64,
    pub may_hold_litter: bool,
    /// How the stream ended, if it did.
    pub ending: Option<io::Result<()>>,
}

/// Each start of litter, at the index of its low four bits.
const LITTER_BY_NIBBLE: [u8; 16] = {
    let (mut table, mut index) = ([0; 16], 0);
    while index < litter::STARTS.len() {
        table[litter::STARTS[index] as usize % 16] = litter::STARTS[index];
        index += 1;
    }
    table
};

/// The same as [`count_lines`] and [`litter::may_be_in`], in one pass.
fn survey(bytes: &[u8]) -> (u64, bool) {
    let (whole, rest) = bytes.as_chunks();
    let (line_ends, has_litter) = dispatch!(Level::new(), simd => survey_whole(simd, whole));
    (line_ends + count_lines(rest), has_litter || litter::may_be_in(rest))
}

#[inline(always)]
fn survey_whole<S: Simd>(simd: S, parts: &[[u8; 64]]) -> (u64, bool) {
    let table = u8x64::block_splat(u8x16::load_array_ref(simd, &LITTER_BY_NIBBLE));
    let (mut line_ends, mut found) = (0, u8x64::splat(simd, 0));
    // A byte counts no further.
    for run in parts.chunks(u8::MAX.into()) {
        let mut counts = u8x64::splat(simd, 0);
        for part in run {
            let bytes = u8x64::load_array_ref(simd, part);
            counts -= bytes.simd_eq(b'\n').to_vector().cast_unsigned();
            let is_litter = table.swizzle_dyn_within_blocks(bytes & 15).simd_eq(bytes);
            found |= is_litter.to_vector().cast_unsigned();
        }
        line_ends += u64::from(counts.to_array().into_iter().map(u16::from).sum::<u16>());
    }
    (line_ends, found.reduce_max() != 0)
}

impl Block {
    /// Reads `size` bytes into the memory of `buffer`, or as many as are left.
    pub fn read(mut reader: impl Read, size: usize, is_first: bool, mut buffer: Vec<u8>) -> Self {
        let start = if is_first { 0 } else { OVERLAP };
        buffer.resize(buffer.len().max(start + size), 0);
        let (mut end, mut ending) = (start, None);
        while end < start + size && ending.is_none() {
            match reader.read(&mut buffer[end..start + size]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Ok(count @ 1..) => end += count,
                result => ending = Some(result.map(drop)),
            }
        }
        let (line_ends, may_hold_litter) = survey(&buffer[start..end]);
        Self { buffer, start, end, line_ends, may_hold_litter, ending }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_survey_sees_each_byte_as_the_plain_searches_do() {
        for byte in 0..=u8::MAX {
            for offset in [0, 31, 63, 64, 129] {
                let mut text = [b'x'; 130];
                text[offset] = byte;
                assert_eq!(survey(&text), (count_lines(&text), litter::may_be_in(&text)), "{byte}");
            }
        }
        assert_eq!(survey(&[b'\n'; 100_001]), (100_001, false));
    }
}
