//! Which windows stand for a text.

use crate::read::shape::DIGIT;

/// The length of a window, and so of the shortest text that can be found.
pub const WINDOW: usize = STRIDE + GRAM - 1;
pub const STRIDE: usize = 6;
pub const GRAM: usize = 6;

/// A shape keeps the least of hex digits, and a line may be broken at a space.
fn cost(window: &[u8]) -> usize {
    let of_byte = |byte: &u8| usize::from(*byte == DIGIT) + 2 * usize::from(*byte == b' ');
    window.iter().map(of_byte).sum()
}

/// The offsets in the shape `text` of its rarest window, and of one that outlasts a line break in that.
pub fn offsets(text: &[u8]) -> impl Iterator<Item = usize> + use<> {
    let cost = |offset: &usize| cost(&text[*offset..offset + WINDOW]);
    let offsets = || 0..(text.len() + 1).saturating_sub(WINDOW);
    let best = offsets().min_by_key(cost);
    let spare = best.and_then(|best| {
        let mut breaks = (best..best + WINDOW).filter(|offset| text[*offset] == b' ');
        let first = breaks.next()?;
        let last = breaks.next_back().unwrap_or(first);
        offsets().filter(|offset| offset + WINDOW <= first || *offset > last).min_by_key(cost)
    });
    best.into_iter().chain(spare)
}
