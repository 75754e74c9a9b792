//! Searching one line, which is too short to be worth the setup cost of a general search.

use wide::u8x16;

const LANES: usize = 16;
/// Makes letters lower case. Whatever else it confuses, the caller tells apart.
const FOLD: u8 = 0x20;

/// Two bytes of a wanted text, each with its offset in that text.
#[derive(Clone, Copy, Debug)]
pub struct Pair([(u16, u8); 2]);

#[inline]
fn are(lanes: &[u8; LANES], folded: u8) -> u8x16 {
    (u8x16::from(*lanes) | u8x16::splat(FOLD)).simd_eq(u8x16::splat(folded))
}

impl Pair {
    /// The bytes of `wanted` at these offsets, which are small.
    #[inline]
    pub const fn of(wanted: &[u8], first: usize, second: usize) -> Self {
        Self([(first as u16, wanted[first] | FOLD), (second as u16, wanted[second] | FOLD)])
    }

    /// The first answer of `attempt`, which is asked wherever the wanted text may start in `text`.
    #[inline]
    pub fn find_map<T>(
        &self,
        text: &[u8],
        mut attempt: impl FnMut(usize) -> Option<T>,
    ) -> Option<T> {
        let [(first_offset, first), (second_offset, second)] = self.0;
        let starts = text.len().checked_sub(first_offset.max(second_offset).into())?;
        let firsts = &text[first_offset.into()..][..starts];
        let seconds = &text[second_offset.into()..][..starts];
        let mut base = 0;
        while base < starts {
            let both = |at: usize| firsts[at..].first_chunk().zip(seconds[at..].first_chunk());
            let fitting = |(a, b)| (are(a, first) & are(b, second)).to_bitmask();
            let mut bits = if let Some(lanes) = both(base) {
                fitting(lanes)
            } else if let Some(lanes) = firsts.last_chunk().zip(seconds.last_chunk()) {
                // The last step overlaps the one before.
                fitting(lanes) >> (base + LANES - starts)
            } else {
                let fits = |(a, b): (&u8, &u8)| (a | FOLD == first) & (b | FOLD == second);
                firsts.iter().zip(seconds).rfold(0, |bits, it| bits << 1 | u32::from(fits(it)))
            };
            while bits != 0 {
                if let Some(answer) = attempt(base + bits.trailing_zeros() as usize) {
                    return Some(answer);
                }
                bits &= bits - 1;
            }
            base += LANES;
        }
        None
    }
}

/// Whether `text` holds `part`.
#[inline]
pub fn holds(text: &[u8], part: &[u8]) -> bool {
    let is_at = |start: usize| text[start..].starts_with(part).then_some(());
    // Its ends are often spaces, which are everywhere.
    let inset = usize::from(part.len() > 3);
    part.is_empty()
        || Pair::of(part, inset, (part.len() - 1 - inset).min(LANES * 4))
            .find_map(text, is_at)
            .is_some()
}

pub fn holds_any(text: &[u8], parts: &[&str]) -> bool {
    parts.iter().any(|part| holds(text, part.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_start_is_offered_once_and_in_order() {
        for length in 0..70 {
            let text: Vec<u8> =
                b"Key.key..kaY.kky.ke".iter().copied().cycle().take(length).collect();
            let mut offered = Vec::new();
            Pair::of(b"key", 2, 0).find_map(&text, |start| {
                offered.push(start);
                None::<()>
            });
            let fits = |start: &usize| matches!(text[*start..], [b'k' | b'K', _, b'y' | b'Y', ..]);
            assert_eq!(offered, Vec::from_iter((0..length).filter(fits)), "{length}");
        }
    }
}
