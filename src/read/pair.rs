//! Searching one line, which is too short to be worth the setup cost of a general search.

use wide::u8x16;

const LANES: usize = 16;
/// Makes letters lower case. Whatever else it confuses, the caller tells apart.
const FOLD: u8 = 0x20;

/// Two bytes of a wanted text, each with its offset in that text.
#[derive(Clone, Copy, Debug)]
pub struct Pair([(u16, u8); 2]);

impl Pair {
    /// The bytes of `wanted` at these offsets, which are small.
    #[inline]
    pub const fn of(wanted: &[u8], first: usize, second: usize) -> Self {
        Self([(first as u16, wanted[first] | FOLD), (second as u16, wanted[second] | FOLD)])
    }

    /// A bit for each of 16 starts from `base` on at which both bytes fit.
    #[inline]
    fn fitting(&self, text: &[u8], base: usize) -> u32 {
        let [first, second] = self.0.map(|(offset, byte)| {
            let lanes: [u8; LANES] =
                *text[base + usize::from(offset)..].first_chunk().expect("16 are left");
            (u8x16::from(lanes) | u8x16::splat(FOLD)).simd_eq(u8x16::splat(byte))
        });
        (first & second).to_bitmask()
    }

    /// The first answer of `attempt`, which is asked wherever the wanted text may start in `text`.
    #[inline]
    pub fn find_map<T>(
        &self,
        text: &[u8],
        mut attempt: impl FnMut(usize) -> Option<T>,
    ) -> Option<T> {
        let starts = text.len().saturating_sub(self.0[0].0.max(self.0[1].0).into());
        let Some(last) = starts.checked_sub(LANES) else {
            let fits = |start: &usize| {
                self.0
                    .iter()
                    .all(|(offset, byte)| text[start + usize::from(*offset)] | FOLD == *byte)
            };
            return (0..starts).filter(fits).find_map(attempt);
        };
        let mut base = 0;
        while base < starts {
            // The last step overlaps the one before.
            let mut bits = self.fitting(text, base.min(last)) >> base.saturating_sub(last);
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
