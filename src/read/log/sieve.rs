//! Picks out the lines that may matter. Each shape is searched once; its other lines cost a hash.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::grammar::{GRAMMAR, HitKind};
use super::prospect::Prospect;
use crate::read::prefilter::{Hit, Scratch};
use crate::read::shape::{self, HashedLine, ShapeHasher};

/// Past either of these, all shapes are forgotten.
const MAX_SHAPES: usize = 1 << 14;
const MAX_HITS: usize = 1 << 15;
/// Stands for the index of a shape whose lines cannot matter.
const INERT: u32 = u32::MAX;

/// A line that may matter.
struct Candidate {
    range: Range<usize>,
    /// An index into [`Sieve::prospects`].
    prospect: u32,
}

/// The shapes of one text that had not been seen before.
#[derive(Default)]
struct NewShapes {
    /// Each with a line end.
    text: Vec<u8>,
    /// The hash and the length of each.
    lines: Vec<(u64, usize)>,
}

#[derive(Default)]
pub struct Sieve {
    hasher: ShapeHasher,
    scratch: Scratch<HitKind>,
    shapes: FxHashMap<u64, u32>,
    prospects: Vec<Prospect>,
    hits: usize,
    new: NewShapes,
    candidates: Vec<Candidate>,
}

impl Sieve {
    pub fn forget(&mut self) {
        self.shapes.clear();
        self.prospects.clear();
        self.hits = 0;
    }

    /// Goes through the whole lines of `text` from `from` on.
    pub fn sift(&mut self, text: &[u8], from: usize) {
        if self.shapes.len() > MAX_SHAPES || self.hits > MAX_HITS {
            self.forget();
        }
        let Self { hasher, shapes, new, candidates, .. } = self;
        let mut inert = Vec::new();
        candidates.clear();
        for &HashedLine { start, end, hash } in hasher.lines(&text[from..]) {
            let range = from + start as usize..from + end as usize;
            let next = self.prospects.len() + new.lines.len();
            match *shapes.entry(hash).or_insert_with(|| new.add(&text[range.clone()], hash, next)) {
                INERT => inert.push(hash),
                prospect => candidates.push(Candidate { range, prospect }),
            }
        }
        inert.into_iter().for_each(|hash| hasher.ignore(hash));
        if !new.lines.is_empty() {
            self.search_new_shapes();
        }
    }

    /// One search of all takes less time than one of each.
    fn search_new_shapes(&mut self) {
        let (known, mut start) = (self.prospects.len() as u32, 0);
        let mut later = GRAMMAR.prefilter.search(&self.new.text, &mut self.scratch);
        let mut indices = Vec::with_capacity(self.new.lines.len());
        for (hash, length) in self.new.lines.drain(..) {
            let end = start + length;
            let hits;
            (hits, later) = later.split_at(later.iter().take_while(|it| it.offset <= end).count());
            let own = hits.iter().map(|hit| Hit { offset: hit.offset - start, ..*hit });
            let index = Prospect::of(&self.new.text[start..end], own).map_or(INERT, |prospect| {
                self.hits += prospect.hits.len();
                self.prospects.push(prospect);
                self.prospects.len() as u32 - 1
            });
            self.shapes.insert(hash, index);
            indices.push(index);
            start = end + 1;
        }
        self.new.text.clear();
        self.candidates.retain_mut(|Candidate { prospect, .. }| {
            if let Some(new) = prospect.checked_sub(known) {
                *prospect = indices[new as usize];
            }
            *prospect != INERT
        });
    }

    /// The lines that the last sifting left, in order.
    pub fn candidates(&self) -> impl Iterator<Item = (Range<usize>, &Prospect)> {
        self.candidates.iter().map(|it| (it.range.clone(), &self.prospects[it.prospect as usize]))
    }
}

impl NewShapes {
    /// Returns `index`, which stands for the shape until it has been searched.
    fn add(&mut self, line: &[u8], hash: u64, index: usize) -> u32 {
        self.text.extend(line.iter().copied().map(shape::mask));
        self.text.push(b'\n');
        self.lines.push((hash, line.len()));
        index as u32
    }
}
