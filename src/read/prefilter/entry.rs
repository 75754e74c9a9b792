//! The rest of a text, once its window has been found.

use super::window::WINDOW;
use super::word::word_at;

/// Where one of the texts may begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hit<T> {
    /// Where its window is.
    pub offset: usize,
    /// How far before that the text begins.
    pub lead: usize,
    pub what: T,
}

/// A text that a window stands for.
pub struct Entry<T> {
    /// The text before and after the window.
    before: &'static [u8],
    after: &'static [u8],
    /// The same as `after`, to be compared eight bytes at a time.
    words_after: Vec<u64>,
    what: T,
}

/// Whether two texts that first differ in these bytes may differ only in their white space.
fn is_spacing(wanted: u8, found: u8) -> bool {
    wanted == b' ' || matches!(found, 0..=b' ' | b'#' | b'\\' | b'>')
}

impl<T: Copy> Entry<T> {
    /// The window is at `start` in `text`.
    pub fn new(text: &'static [u8], start: usize, what: T) -> Self {
        let (before, after) = (&text[..start], &text[start + WINDOW..]);
        let words_after = after.chunks(8).map(|word| word_at(word, 0)).collect();
        Self { before, after, words_after, what }
    }

    #[inline]
    pub fn hit(&self, text: &[u8], offset: usize) -> Option<Hit<T>> {
        self.fits(text, offset).then_some(Hit { offset, lead: self.before.len(), what: self.what })
    }

    /// Whether the text around the window at `offset` is this, up to where the white space differs.
    fn fits(&self, text: &[u8], offset: usize) -> bool {
        let (before, after) = (&text[..offset], &text[offset + WINDOW..]);
        let fits_after = || {
            for (done, wanted) in (0..after.len()).step_by(8).zip(&self.words_after) {
                let same = done + (wanted ^ word_at(after, done)).trailing_zeros() as usize / 8;
                if same < done + 8 {
                    let difference = self.after.get(same).zip(after.get(same));
                    return difference.is_none_or(|(wanted, found)| is_spacing(*wanted, *found));
                }
            }
            true
        };
        let mut pairs = self.before.iter().rev().zip(before.iter().rev());
        fits_after()
            && (pairs.find(|(wanted, found)| (**wanted ^ **found) & !0x20 != 0))
                .is_none_or(|(wanted, found)| is_spacing(*wanted, *found))
    }
}
