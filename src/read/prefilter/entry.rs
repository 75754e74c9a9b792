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
    /// The text with its own digits, which the shape does not show.
    pub text: &'static [u8],
    pub what: T,
}

/// A text that a window stands for.
pub struct Entry<T> {
    text: &'static [u8],
    /// Its shape before and after the window.
    before: &'static [u8],
    after: &'static [u8],
    /// The start of `after`, where most texts that do not fit differ.
    next_word: u64,
    what: T,
}

/// Whether a byte may begin white space, as a log, a quoted string or a mail writes that.
fn is_spacing(byte: u8) -> bool {
    matches!(byte, 0..=b' ' | b'#' | b'\\' | b'>')
}

fn differ(wanted: u8, found: u8) -> bool {
    (wanted ^ found) & !0x20 != 0
}

/// Whether `found` starts with `wanted`, up to white space that is not wanted. A wanted space may
/// be missing.
#[cold]
fn fits_unspaced(wanted: &[u8], found: &[u8]) -> bool {
    let mut pairs = wanted.iter().filter(|byte| **byte != b' ').zip(found);
    pairs.find(|(wanted, found)| differ(**wanted, **found)).is_none_or(|(_, it)| is_spacing(*it))
}

impl<T: Copy> Entry<T> {
    /// The window is at `start` in the `shape` of `text`.
    pub fn new(text: &'static [u8], shape: &'static [u8], start: usize, what: T) -> Self {
        let (before, after) = (&shape[..start], &shape[start + WINDOW..]);
        Self { text, before, after, next_word: word_at(after, 0), what }
    }

    #[inline]
    pub fn hit(&self, text: &[u8], offset: usize) -> Option<Hit<T>> {
        let is_whole = self.before.is_empty() && self.after.is_empty();
        (is_whole || self.fits(text, offset)).then_some(Hit {
            offset,
            lead: self.before.len(),
            text: self.text,
            what: self.what,
        })
    }

    /// Whether the text around the window at `offset` is this, up to where the white space differs.
    fn fits(&self, text: &[u8], offset: usize) -> bool {
        let (before, after) = (&text[..offset], &text[offset + WINDOW..]);
        let fits_after = || {
            for done in (0..after.len().min(self.after.len())).step_by(8) {
                let wanted = if done == 0 { self.next_word } else { word_at(self.after, done) };
                let same = done + (wanted ^ word_at(after, done)).trailing_zeros() as usize / 8;
                if same < done + 8 {
                    return match (self.after.get(same), after.get(same)) {
                        (Some(b' '), Some(_)) => fits_unspaced(&self.after[same..], &after[same..]),
                        (Some(_), Some(found)) => is_spacing(*found),
                        _ => true,
                    };
                }
            }
            true
        };
        let mut pairs = self.before.iter().rev().zip(before.iter().rev());
        fits_after()
            && (pairs.find(|(wanted, found)| differ(**wanted, **found)))
                .is_none_or(|(wanted, found)| *wanted == b' ' || is_spacing(*found))
    }
}
