//! The rows of a hex dump.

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

/// The value of the two hex digits at `offset`.
#[inline]
fn byte_at(text: &[u8], offset: usize) -> u8 {
    let nibble = |digit: u8| (digit & 0xf) + 9 * (digit >> 6);
    nibble(text[offset]) << 4 | nibble(text[offset + 1])
}

/// Where `hex`, which has only row bytes, has its first sixteen bytes, in groups of `digits` digits.
fn sixteen_places(hex: &[u8], digits: usize) -> Option<[u16; 16]> {
    let (mut places, mut cursor) = ([0; 16], Cursor(hex));
    for group in places.chunks_exact_mut(digits / 2) {
        let start = u16::try_from(hex.len() - cursor.spaces().0.len()).ok()?;
        cursor.word(|byte| byte != b' ').filter(|word| word.len() == digits)?;
        (0..).zip(group).for_each(|(index, place)| *place = start.saturating_add(2 * index));
    }
    Some(places)
}

/// Where a line has its row. All lines of one shape agree in it.
#[derive(Clone)]
pub struct Layout {
    /// Where the row starts.
    start: usize,
    /// From there, each byte's first digit.
    places: Option<[u16; 16]>,
    is_in_words: bool,
    /// Where its offset in the dump ends, if that stands before it.
    offset_end: Option<usize>,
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
        let offset = label.filter(|it| suffix(it, |it| it.is_ascii_hexdigit()).len() == 8);
        let words_start = line.len() - WORDS_LENGTH;
        // More than four words are no row: mlx4 prints its whole CQE on one line.
        let words = sixteen_places(&line[words_start..], 8).filter(|_| hex.len() < 70);
        Some(Self {
            start: if words.is_some() { words_start } else { start },
            places: words.or_else(|| sixteen_places(hex, 2)),
            is_in_words: words.is_some(),
            offset_end: offset.map(<[u8]>::len),
            has_text: text_length > 0,
        })
    }

    /// Whether the offset in `line` rules out that its row ends a CQE.
    #[inline]
    pub fn is_early(&self, line: &[u8]) -> bool {
        self.offset_end.is_some_and(|end| byte_at(line, end - 2) & 0x3f != 0x30)
    }

    /// What comes before the row of `line`, and the row.
    pub fn split<'a>(&self, line: &'a [u8]) -> Option<(&'a [u8], Row)> {
        let (before, hex) = line.split_at(self.start);
        let bytes = self.places?.map(|place| byte_at(hex, place.into()));
        let has_zero_start = bytes.starts_with(&[0; 4]);
        let cqe = ErrorCqe::mlx5(&bytes).filter(|cqe| has_zero_start || cqe.is_plausible());
        let is_laid_out_as_cqe = self.is_in_words || self.offset_end.is_some();
        let stands_alone =
            is_laid_out_as_cqe && has_zero_start && cqe.is_some_and(|cqe| cqe.is_plausible());
        Some((before, Row { cqe, stands_alone, has_text: self.has_text }))
    }
}
