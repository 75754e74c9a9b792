//! The rows of a hex dump.

use wide::u8x16;

use crate::read::cursor::{Cursor, suffix};
use crate::read::shape::DIGIT;
use crate::wire::cqe::ErrorCqe;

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

/// Whether the last `length` bytes of `line`, which are sixteen or more, are all row bytes.
#[inline]
fn ends_in_row_bytes(line: &[u8], length: usize) -> bool {
    let are_row_bytes = |lanes: &[u8; 16]| {
        let lanes = u8x16::from(*lanes);
        let is_below = |lanes: u8x16, end: u8| lanes.min(u8x16::splat(end - 1)).simd_eq(lanes);
        let is_letter = is_below((lanes | u8x16::splat(0x20)) - u8x16::splat(b'a'), 6);
        (is_below(lanes - u8x16::splat(b'0'), 10) | is_letter | lanes.simd_eq(u8x16::splat(b' ')))
            .all()
    };
    line.len().checked_sub(length).is_some_and(|start| {
        let tail = &line[start..];
        tail.as_rchunks().1.iter().chain(tail.first_chunk()).all(are_row_bytes)
    })
}

/// The first sixteen bytes of `hex`, which has only row bytes, in groups of `DIGITS` digits.
fn sixteen_bytes<const DIGITS: usize>(mut hex: &[u8]) -> Option<[u8; 16]> {
    let mut bits = 0u128;
    for _ in 0..32 / DIGITS {
        let group: &[u8; DIGITS];
        (group, hex) = hex.trim_ascii_start().split_first_chunk()?;
        if group.contains(&b' ') || hex.first().is_some_and(|next| *next != b' ') {
            return None;
        }
        let nibble = |digit: &u8| u32::from((digit & 0xf) + 9 * (digit >> 6));
        let value = group.iter().fold(0, |value, digit| value << 4 | nibble(digit));
        bits = bits << (4 * DIGITS) | u128::from(value);
    }
    Some(bits.to_be_bytes())
}

/// The row that `line` ends in, as words or as bytes, and what comes before it.
pub fn split(line: &[u8]) -> Option<(&[u8], Row)> {
    let line = line.trim_ascii_end();
    // The text follows a bar. It is shorter than sixteen characters if it ended in spaces.
    let end: &[u8; 18] = line.last_chunk()?;
    let is_bar = |lanes: &[u8; 16]| u8x16::from(*lanes).simd_eq(u8x16::splat(b'|'));
    let has_bar = (is_bar(end.first_chunk()?) | is_bar(end.last_chunk()?)).any();
    let text_length = has_bar.then(|| end.iter().skip_while(|byte| **byte != b'|').count());
    let has_text = text_length.is_some();
    let line = line[..line.len() - text_length.unwrap_or(0)].trim_ascii_end();
    let tail: &[u8; 35] = line.last_chunk()?;
    if !ends_in_row_bytes(line, tail.len()) {
        return None;
    }
    // As bytes, a row takes 48 columns.
    let known = if ends_in_row_bytes(line, 48) { 48 } else { 35 };
    let hex = &line[line.len() - known - suffix(&line[..line.len() - known], is_row_byte).len()..];
    let before = &line[..line.len() - hex.len()];
    let offset =
        before.strip_suffix(b":").map(|label| suffix(label, |byte| byte.is_ascii_hexdigit()));
    let offset = offset
        .filter(|digits| digits.len() == 8)
        .and_then(|digits| Cursor(&digits[6..]).digits::<u8>(16));
    let is_last = offset.is_none_or(|offset| offset & 0x3f == 0x30);
    if !is_last {
        return Some((before, Row { cqe: None, stands_alone: false, has_text }));
    }
    // More than four words are no row: mlx4 prints its whole CQE on one line.
    let words = sixteen_bytes::<8>(tail).filter(|_| hex.len() < 70);
    let bytes = words.or_else(|| sixteen_bytes::<2>(hex))?;
    let has_zero_start = bytes.starts_with(&[0; 4]);
    let cqe = ErrorCqe::mlx5(&bytes).filter(|cqe| has_zero_start || cqe.is_plausible());
    let is_laid_out_as_cqe = words.is_some() || offset.is_some();
    let stands_alone =
        is_laid_out_as_cqe && has_zero_start && cqe.is_some_and(|cqe| cqe.is_plausible());
    Some((
        if words.is_some() { &line[..line.len() - 35] } else { before },
        Row { cqe, stands_alone, has_text },
    ))
}
