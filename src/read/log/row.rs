//! The rows of a hex dump.

use std::ops::Range;

use crate::read::cursor::{Cursor, suffix};
use crate::read::shape::DIGIT;
use crate::wire::cqe::ErrorCqe;

/// A row takes this many columns as words, and more as bytes.
const WORDS_LENGTH: usize = 35;
const WORDS_HINT: &[u8] = b"00000000 00";
/// The rows of a CQE dump hold these, or follow a row that does.
pub const HINTS: [&[u8]; 6] =
    [WORDS_HINT, b"00000000: 0", b"00000010: 0", b"00000020: 0", b"00000030: 0", b" | ........"];

/// Whether `hint` at `offset` of `shape` lies in a row. Any two long numbers have the first's shape.
pub fn may_lie_at(hint: &[u8], shape: &[u8], offset: usize) -> bool {
    const WORD: usize = 9;
    let is_word = |start: usize| {
        let word = shape.get(start..start + WORD).and_then(|it| it.split_last_chunk::<1>());
        word.is_some_and(|(digits, end)| end == b" " && digits == [DIGIT; WORD - 1])
    };
    hint != WORDS_HINT || is_word(offset + WORD) || offset >= WORD && is_word(offset - WORD)
}

/// Sixteen bytes of a dump.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    /// The error CQE that it would be the last row of.
    pub cqe: Option<ErrorCqe>,
    /// Whether it is so clearly a CQE's that it needs no header.
    pub stands_alone: bool,
    /// Whether its bytes follow as text, as in DPDK's dumps of queues.
    pub has_text: bool,
}

fn is_row_byte(byte: u8) -> bool {
    byte.is_ascii_hexdigit() || byte == b' '
}

/// The first sixteen bytes of `hex`, which has only row bytes, in groups of `DIGITS` digits.
fn sixteen_bytes<const DIGITS: usize>(mut hex: &[u8]) -> Option<[u8; 16]> {
    let mut bytes = [0; 16];
    for bytes in bytes.chunks_exact_mut(DIGITS / 2) {
        let group: &[u8; DIGITS];
        (group, hex) = hex.trim_ascii_start().split_first_chunk()?;
        if group.iter().any(|it| *it == b' ') || hex.first().is_some_and(|next| *next != b' ') {
            return None;
        }
        let nibble = |digit: u8| (digit & 0xf) + 9 * (digit >> 6);
        for (byte, [high, low]) in bytes.iter_mut().zip(group.as_chunks().0) {
            *byte = nibble(*high) << 4 | nibble(*low);
        }
    }
    Some(bytes)
}

/// Where a line has its row. All lines of one shape agree in it.
#[derive(Clone)]
pub struct Layout {
    hex: Range<usize>,
    /// Whether its offset in the dump stands before it.
    has_offset: bool,
    has_text: bool,
}

impl Layout {
    /// `None` if `line` ends in no row, as words or as bytes.
    pub fn of(line: &[u8]) -> Option<Self> {
        let line = line.trim_ascii_end();
        // The text follows a bar. It is shorter than sixteen characters if it ended in spaces.
        let end: &[u8; 18] = line.last_chunk()?;
        let text_length = end.iter().skip_while(|byte| **byte != b'|').count();
        let line = line[..line.len() - text_length].trim_ascii_end();
        let hex = Some(suffix(line, is_row_byte)).filter(|hex| hex.len() >= WORDS_LENGTH)?;
        let start = line.len() - hex.len();
        let label = line[..start].strip_suffix(b":");
        let has_offset = label.is_some_and(|it| suffix(it, |it| it.is_ascii_hexdigit()).len() == 8);
        Some(Self { hex: start..line.len(), has_offset, has_text: text_length > 0 })
    }

    /// Whether the offset in `line` rules out that its row ends a CQE.
    #[inline]
    pub fn is_early(&self, line: &[u8]) -> bool {
        let low_byte = || Cursor(&line[self.hex.start - 3..][..2]).digits::<u8>(16);
        self.has_offset && low_byte().is_some_and(|offset| offset & 0x3f != 0x30)
    }

    /// What comes before the row of `line`, and the row.
    pub fn split<'a>(&self, line: &'a [u8]) -> Option<(&'a [u8], Row)> {
        let Self { has_offset, has_text, .. } = *self;
        let hex = &line[self.hex.clone()];
        let (before, words) = line[..self.hex.end].split_at(self.hex.end - WORDS_LENGTH);
        // More than four words are no row: mlx4 prints its whole CQE on one line.
        let words = sixteen_bytes::<8>(words).filter(|_| hex.len() < 70);
        let bytes = words.or_else(|| sixteen_bytes::<2>(hex))?;
        let has_zero_start = bytes.starts_with(&[0; 4]);
        let cqe = ErrorCqe::mlx5(&bytes).filter(|cqe| has_zero_start || cqe.is_plausible());
        let is_laid_out_as_cqe = words.is_some() || has_offset;
        let stands_alone =
            is_laid_out_as_cqe && has_zero_start && cqe.is_some_and(|cqe| cqe.is_plausible());
        let before = if words.is_some() { before } else { &line[..self.hex.start] };
        Some((before, Row { cqe, stands_alone, has_text }))
    }
}
