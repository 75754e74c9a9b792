//! Text read eight bytes at a time, whatever its case.

/// Makes letters lower case. Whatever else it confuses, the templates tell apart.
const FOLD: u64 = u64::from_le_bytes([0x20; 8]);

/// The eight bytes at `offset`, folded. Past the end they are spaces.
#[inline]
pub fn word_at(text: &[u8], offset: usize) -> u64 {
    let rest = &text[offset..];
    let padded = || rest.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte));
    rest.first_chunk().map_or_else(padded, |bytes| u64::from_le_bytes(*bytes)) | FOLD
}
