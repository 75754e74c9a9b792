//! What tells some lines of a shape from the others, as the digits of `0x01 ->` do in OpenSM's log.

use crate::read::prefilter::Hit;
use crate::read::shape;

/// Eight bytes of a line.
#[derive(Clone, PartialEq, Eq)]
struct Word {
    offset: usize,
    mask: u64,
    bits: u64,
}

/// Bits that the hex digits of a line must have.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Digits(Box<[Word]>);

#[inline]
fn word_at(text: &[u8], offset: usize) -> u64 {
    u64::from_le_bytes(*text[offset..].first_chunk().expect("a hit is longer than a word"))
}

impl Digits {
    /// The bits of `text` that `masks` has, for lines in which it lies at `start`.
    pub fn like(text: &[u8], masks: &[u8], start: usize) -> Self {
        let words = (0..text.len()).step_by(8).map(|offset| {
            let offset = offset.min(text.len() - 8);
            let mask = word_at(masks, offset);
            Word { offset: start + offset, mask, bits: word_at(text, offset) & mask }
        });
        Self(words.filter(|word| word.mask != 0).collect())
    }

    /// None are needed if the text has none, or if other white space may have moved them.
    pub fn of<T>(hit: &Hit<T>, shape: &[u8]) -> Self {
        let is_in_place = |start: &usize| {
            let found = shape.get(*start..*start + hit.text.len());
            let is_alike =
                |(wanted, found): (&u8, &u8)| shape::mask(*wanted).eq_ignore_ascii_case(found);
            found.is_some_and(|found| hit.text.iter().zip(found).all(is_alike))
        };
        let has_digits = hit.text.iter().any(u8::is_ascii_digit);
        let start = hit.offset.checked_sub(hit.lead).filter(|it| has_digits && is_in_place(it));
        start.map_or_else(Self::default, |start| {
            let mask = |byte: &u8| if byte.is_ascii_digit() { u8::MAX } else { 0 };
            Self::like(hit.text, &Vec::from_iter(hit.text.iter().map(mask)), start)
        })
    }

    pub fn are_needed(&self) -> bool {
        !self.0.is_empty()
    }

    /// `line` has the shape that they were made for.
    #[inline]
    pub fn are_in(&self, line: &[u8]) -> bool {
        self.0.iter().all(|word| word_at(line, word.offset) & word.mask == word.bits)
    }
}
