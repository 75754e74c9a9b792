//! Finding the [shapes](super::shape) of thousands of texts, with one table lookup for every six bytes.
//!
//! Each text is represented by a window of 11 bytes. Wherever a window lies, one of its six 6-byte
//! grams starts at a multiple of six, so only those are hashed, a machine word at a time and
//! with no branch between them. A gram's slot tells where its windows would start. Common words
//! pass that test, so the grams beside a probe must agree before a window is looked up.

mod entry;
mod window;
mod word;

use rustc_hash::FxHashMap;
use wide::u8x16;

use self::entry::Entry;
pub use self::entry::Hit;
pub use self::window::WINDOW;
use self::window::{GRAM, STRIDE};
use self::word::word_at;
use super::shape::{self, GOLDEN};

const PROBES: usize = 512;
const BLOCK: usize = PROBES * STRIDE;
/// A block, and what its last window reaches into.
const PADDED: usize = BLOCK + 16;
/// How far from a probe the grams lie that confirm it. Each of its windows holds one of the two.
const BESIDE: usize = STRIDE / 2;
const GRAM_SLOTS: usize = 1 << 18;
const USUAL_WINDOWS: usize = 7000;
/// Is set in every slot that holds a gram.
const FILLED: u8 = 0x80;

pub struct Prefilter<T> {
    /// A bit for each offset, before a gram, at which a window with that gram starts.
    grams: Box<[u8; GRAM_SLOTS]>,
    entries: FxHashMap<Window, Vec<Entry<T>>>,
}

/// The first and the last eight bytes of a window, folded.
type Window = (u64, u64);

/// The numbers of a block's probes, each with the offsets where a window may start. Writes that
/// are not counted need room too.
type Probes = [(u16, u8); 2 * PROBES];

/// Scratch buffers, reused from one search to the next.
pub struct Scratch<T> {
    probes: Probes,
    last_block: [u8; PADDED],
    hits: Vec<Hit<T>>,
}

impl<T> Default for Scratch<T> {
    fn default() -> Self {
        Self { probes: [(0, 0); _], last_block: [0; _], hits: Vec::new() }
    }
}

#[inline]
fn gram_slot(text: &[u8], offset: usize) -> usize {
    // The shift drops the bytes after the gram from the product.
    (word_at(text, offset).wrapping_mul(GOLDEN << (64 - 8 * GRAM)) >> (64 - GRAM_SLOTS.ilog2()))
        as usize
}

#[inline]
fn window_at(text: &[u8], offset: usize) -> Window {
    (word_at(text, offset), word_at(text, offset + WINDOW - 8))
}

impl<T: Copy> Prefilter<T> {
    /// `texts` are in lower case. One shorter than a window is never found.
    pub fn new(texts: impl Iterator<Item = (&'static [u8], T)>) -> Self {
        let mut filter = Self {
            grams: vec![0; GRAM_SLOTS].try_into().expect("it has that length"),
            entries: FxHashMap::with_capacity_and_hasher(USUAL_WINDOWS, Default::default()),
        };
        for (text, what) in texts {
            let shape: &[u8] = shape::of(text).leak();
            for start in window::offsets(shape) {
                let window = &shape[start..start + WINDOW];
                for shift in 0..STRIDE {
                    filter.grams[gram_slot(window, STRIDE - 1 - shift)] |= FILLED | 1 << shift;
                }
                // Nearly every window stands for one text.
                let entries = filter.entries.entry(window_at(window, 0));
                let entries = entries.or_insert_with(|| Vec::with_capacity(1));
                entries.push(Entry::new(text, shape, start, what));
            }
        }
        filter
    }

    /// Lists the probes in the first `length` bytes of `block` whose grams are known.
    #[inline(never)]
    fn probe(&self, block: &[u8; PADDED], length: usize, probes: &mut Probes) -> usize {
        let mut slots = [[0; 64]; PROBES / 64];
        let slots = &mut slots[..length.div_ceil(64 * STRIDE).min(PROBES / 64)];
        for (part, slots) in slots.iter_mut().enumerate() {
            let text: &[u8; 64 * STRIDE + 8] =
                block[64 * part * STRIDE..].first_chunk().expect("a block is padded");
            for (probe, slot) in slots.iter_mut().enumerate() {
                *slot = self.grams[gram_slot(text, probed(probe))];
            }
        }
        let mut count = 0;
        for (part, slots) in slots.iter().enumerate() {
            let (first, mut filled) = (64 * part, top_bits(slots));
            // Eight are written whether or not there are as many, which spares a branch on each.
            loop {
                for _ in 0..8 {
                    probes[count % probes.len()].0 = first as u16 + filled.trailing_zeros() as u16;
                    count += usize::from(filled != 0);
                    filled &= filled.wrapping_sub(1);
                }
                if filled == 0 {
                    break;
                }
            }
        }
        count
    }

    /// Keeps those of `probes` that a gram beside them agrees with.
    #[inline(never)]
    fn confirm<'a>(&self, block: &[u8; PADDED], probes: &'a mut [(u16, u8)]) -> &'a [(u16, u8)] {
        let slot = |offset| self.grams[gram_slot(block, offset)] & !FILLED;
        let mut kept = 0;
        for index in 0..probes.len() {
            let probe = probes[index].0;
            let offset = probed(usize::from(probe) % PROBES);
            let beside = slot(offset - BESIDE) >> BESIDE | slot(offset + BESIDE) << BESIDE;
            probes[kept] = (probe, slot(offset) & beside);
            kept += usize::from(probes[kept].1 != 0);
        }
        &probes[..kept]
    }

    /// Where the texts may be in `text`, which is a shape, in order.
    pub fn search<'a>(&self, text: &[u8], scratch: &'a mut Scratch<T>) -> &'a [Hit<T>] {
        let Scratch { probes, last_block, hits } = scratch;
        hits.clear();
        for base in (0..(text.len() + 1).saturating_sub(WINDOW)).step_by(BLOCK) {
            let rest = &text[base..];
            let block = rest.first_chunk().unwrap_or_else(|| {
                last_block[..rest.len()].copy_from_slice(rest);
                last_block
            });
            let count = self.probe(block, rest.len() + 1 - WINDOW, probes);
            for (probe, shifts) in self.confirm(block, &mut probes[..count]) {
                for shift in ones(*shifts) {
                    let offset = base + usize::from(*probe) * STRIDE + shift;
                    // The whole window must be there, or a hit would depend on where probes fall.
                    let Some(window) = text[offset.min(text.len())..].first_chunk::<WINDOW>()
                    else {
                        break;
                    };
                    let entries =
                        self.entries.get(&window_at(window, 0)).map_or(&[][..], Vec::as_slice);
                    hits.extend(entries.iter().filter_map(|entry| entry.hit(text, offset)));
                }
            }
        }
        hits
    }
}

/// Where a block's probe of this number lies.
fn probed(probe: usize) -> usize {
    (probe + 1) * STRIDE - 1
}

/// The top bit of each byte.
fn top_bits(bytes: &[u8; 64]) -> u64 {
    let lanes = bytes.as_chunks().0.iter().rev();
    lanes.fold(0, |bits, lanes| bits << 16 | u64::from(u8x16::from(*lanes).to_bitmask()))
}

/// The indices of the bits that are set.
fn ones(mut bits: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        index
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn starts(wanted: &'static str, text: &[u8]) -> Vec<usize> {
        let (filter, mut scratch) =
            (Prefilter::new([(wanted.as_bytes(), ())].into_iter()), Scratch::default());
        let hits = filter.search(&shape::of(text), &mut scratch);
        let mut starts: Vec<usize> = hits.iter().map(|hit| hit.offset - hit.lead).collect();
        starts.dedup();
        starts
    }

    #[test]
    fn a_text_is_found_at_every_offset_in_either_case() {
        let offsets = (0..400).chain(BLOCK - 40..BLOCK + 20);
        for (before, after) in offsets.flat_map(|before| [(before, 0), (before, BLOCK)]) {
            let text = format!("{}Vendor SYNDROME{}", ".".repeat(before), ".".repeat(after));
            assert_eq!(starts("vendor syndrome", text.as_bytes()), [before]);
        }
        assert!(starts("vendor syndrome", b"a vendor's symptom").is_empty());
    }

    #[test]
    fn a_space_may_be_missing_but_the_next_word_may_not() {
        let wanted = "successfully reached the barrier";
        assert_eq!(starts(wanted, b"successfullyreached the barrier"), [0]);
        assert_eq!(starts(wanted, b"successfully#012reached the barrier"), [0]);
        assert!(starts(wanted, b"Deactivated successfully.\nreached").is_empty());
    }

    #[test]
    fn a_block_full_of_texts_loses_none() {
        let starts = starts("zzzzzzzzzzz", &[b'z'; 2 * BLOCK + 50]);
        assert!(starts.into_iter().eq(0..=2 * BLOCK + 50 - WINDOW));
    }

    #[test]
    fn a_line_break_inside_a_text_does_not_hide_it() {
        let wanted = "too big to be so sad now";
        for (offset, _) in wanted.match_indices(' ') {
            let mut text = wanted.as_bytes().to_vec();
            text[offset] = b'\n';
            assert_eq!(starts(wanted, &text), [0], "{offset}");
        }
    }
}
