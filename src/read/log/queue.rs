//! What has been read and cannot yet be passed on, in order.

use std::collections::VecDeque;
use std::mem::take;
use std::ops::Range;

use bstr::ByteSlice;

use super::fragment::{DraftId, Fragments, Part};
use super::item::Item;
use super::repeats::Repeats;
use crate::model::fact::{Claim, Fact};
use crate::model::time::Stamp;
use crate::read::pattern::draft::Draft;

enum Waiting {
    Record { line: u64, place: Place },
    Done(Box<Item>),
}

/// Where a draft and its quote are. Most are finished where their worker filled them.
enum Place {
    InChunk(DraftId, Range<usize>),
    Kept(Box<(Draft, Vec<u8>)>),
}

/// An entry's number is how many have waited before it.
#[derive(Default)]
pub struct Queue {
    waiting: VecDeque<Waiting>,
    /// How many have left.
    gone: usize,
    /// Those of the chunk that is being joined.
    pub drafts: Vec<Draft>,
    pub quotes: Vec<u8>,
    /// Given where repeats need only be counted.
    pub repeats: Option<Repeats>,
    /// The time of the last record that has left with one.
    pub last_time: Option<Stamp>,
}

impl Waiting {
    fn place(&mut self) -> &mut Place {
        match self {
            Self::Record { place, .. } => place,
            Self::Done(_) => unreachable!("only records are open"),
        }
    }
}

impl Queue {
    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    /// The number of the first entry, if there is one.
    pub fn first(&self) -> Option<usize> {
        (!self.waiting.is_empty()).then_some(self.gone)
    }

    /// Returns the record's number.
    pub fn push_record(&mut self, line: u64, draft: DraftId, quote: Range<usize>) -> usize {
        self.waiting.push_back(Waiting::Record { line, place: Place::InChunk(draft, quote) });
        self.gone + self.waiting.len() - 1
    }

    pub fn push_done(&mut self, item: Box<Item>) {
        self.waiting.push_back(Waiting::Done(item));
    }

    pub fn draft(&self, number: usize) -> &Draft {
        match &self.waiting[number - self.gone] {
            Waiting::Record { place: Place::InChunk(index, _), .. } => &self.drafts[*index],
            Waiting::Record { place: Place::Kept(kept), .. } => &kept.0,
            Waiting::Done(_) => unreachable!("only records are open"),
        }
    }

    pub fn draft_mut(&mut self, number: usize) -> &mut Draft {
        match self.waiting[number - self.gone].place() {
            Place::InChunk(index, _) => &mut self.drafts[*index],
            Place::Kept(kept) => &mut kept.0,
        }
    }

    /// Gives a record what it lacks from a `later` line.
    pub fn absorb(&mut self, number: usize, later: &Part) {
        match self.waiting[number - self.gone].place() {
            Place::InChunk(index, quote) => {
                let both = self.drafts.get_disjoint_mut([*index, later.draft]);
                let [first, second] = both.expect("each line has its own");
                first.absorb(second);
                if quote.start == quote.end {
                    quote.clone_from(&later.quote);
                }
            }
            Place::Kept(kept) => {
                kept.0.absorb(&mut self.drafts[later.draft]);
                if kept.1.is_empty() {
                    kept.1.extend(&self.quotes[later.quote.clone()]);
                }
            }
        }
    }

    fn pass_on_record(&mut self, line: u64, place: &mut Place, emit: &mut dyn FnMut(Item)) {
        let (draft, quote) = match place {
            Place::InChunk(index, quote) => (&mut self.drafts[*index], &self.quotes[quote.clone()]),
            Place::Kept(kept) => (&mut kept.0, &*kept.1),
        };
        self.last_time = draft.topic.and(draft.time).or(self.last_time);
        if self.repeats.as_mut().is_some_and(|repeats| repeats.take(line, draft, quote)) {
            return;
        }
        if let Some(event) = draft.finish(line, quote.to_str_lossy().into()) {
            emit(Item::Event(Box::new(event)));
        }
        if self.repeats.as_ref().is_some_and(Repeats::is_full) {
            self.flush_repeats(emit);
        }
    }

    pub fn pass_on_first(&mut self, emit: &mut dyn FnMut(Item)) {
        match self.waiting.pop_front() {
            Some(Waiting::Record { line, mut place }) => {
                self.pass_on_record(line, &mut place, emit)
            }
            Some(Waiting::Done(item)) => {
                match &*item {
                    Item::Event(event) => self.last_time = event.instance.time.or(self.last_time),
                    // The records after it may be another manager's.
                    Item::Fact { fact: Fact { claim: Claim::SmPort { .. }, .. }, .. } => {
                        self.flush_repeats(emit)
                    }
                    _ => {}
                }
                emit(*item);
            }
            None => return,
        }
        self.gone += 1;
    }

    pub fn flush_repeats(&mut self, emit: &mut dyn FnMut(Item)) {
        self.repeats.iter_mut().for_each(|repeats| repeats.flush(emit));
    }

    pub fn enter_chunk(&mut self, fragments: &mut Fragments) {
        (self.drafts, self.quotes) = (take(&mut fragments.drafts), take(&mut fragments.quotes));
    }

    /// Takes the records that still wait out of the chunk, and gives back the room of all.
    pub fn leave_chunk(&mut self, fragments: &mut Fragments) {
        for waiting in &mut self.waiting {
            if let Waiting::Record { place, .. } = waiting
                && let Place::InChunk(index, quote) = place
            {
                let quote = self.quotes[quote.clone()].to_owned();
                *place = Place::Kept(Box::new((take(&mut self.drafts[*index]), quote)));
            }
        }
        self.drafts.clear();
        (fragments.drafts, fragments.quotes) = (take(&mut self.drafts), take(&mut self.quotes));
    }
}
