//! What has been read and cannot yet be passed on, in order.

use std::collections::VecDeque;
use std::mem::take;

use super::fragment::DraftId;
use super::item::Item;
use crate::read::pattern::draft::Draft;

enum Waiting {
    Record { line: u64, draft: Place, text: String },
    Done(Item),
}

/// Where a draft is. Most are finished where their worker filled them.
enum Place {
    InChunk(DraftId),
    Kept(Box<Draft>),
}

/// An entry's number is how many have waited before it.
#[derive(Default)]
pub struct Queue {
    waiting: VecDeque<Waiting>,
    /// How many have left.
    gone: usize,
    /// Those of the chunk that is being joined.
    pub drafts: Vec<Draft>,
}

impl Place {
    fn draft<'a>(&'a mut self, of_chunk: &'a mut [Draft]) -> &'a mut Draft {
        match self {
            Self::InChunk(index) => &mut of_chunk[*index],
            Self::Kept(draft) => draft,
        }
    }
}

impl Waiting {
    fn record(&mut self) -> (&mut Place, &mut String) {
        match self {
            Self::Record { draft, text, .. } => (draft, text),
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
    pub fn push_record(&mut self, line: u64, draft: DraftId, text: String) -> usize {
        self.waiting.push_back(Waiting::Record { line, draft: Place::InChunk(draft), text });
        self.gone + self.waiting.len() - 1
    }

    pub fn push_done(&mut self, item: Item) {
        self.waiting.push_back(Waiting::Done(item));
    }

    pub fn draft(&self, number: usize) -> &Draft {
        match &self.waiting[number - self.gone] {
            Waiting::Record { draft: Place::InChunk(index), .. } => &self.drafts[*index],
            Waiting::Record { draft: Place::Kept(draft), .. } => draft,
            Waiting::Done(_) => unreachable!("only records are open"),
        }
    }

    pub fn draft_mut(&mut self, number: usize) -> &mut Draft {
        self.waiting[number - self.gone].record().0.draft(&mut self.drafts)
    }

    /// Gives a record what it lacks from a `later` line.
    pub fn absorb(&mut self, number: usize, later: DraftId, quote: &str) {
        let (place, text) = self.waiting[number - self.gone].record();
        let [first, later] = match place {
            Place::InChunk(index) => {
                self.drafts.get_disjoint_mut([*index, later]).expect("each line has its own")
            }
            Place::Kept(draft) => [draft, &mut self.drafts[later]],
        };
        first.absorb(later);
        if text.is_empty() {
            text.push_str(quote);
        }
    }

    pub fn pass_on_first(&mut self, emit: &mut dyn FnMut(Item)) {
        match self.waiting.pop_front() {
            Some(Waiting::Record { line, mut draft, text }) => {
                if let Some(event) = draft.draft(&mut self.drafts).finish(line, text) {
                    emit(Item::Event(Box::new(event)));
                }
            }
            Some(Waiting::Done(item)) => emit(item),
            None => return,
        }
        self.gone += 1;
    }

    /// Takes the drafts that still wait out of the chunk, and gives back the room of all.
    pub fn leave_chunk(&mut self) -> Vec<Draft> {
        for waiting in &mut self.waiting {
            if let Waiting::Record { draft, .. } = waiting
                && let Place::InChunk(index) = draft
            {
                *draft = Place::Kept(Box::new(take(&mut self.drafts[*index])));
            }
        }
        self.drafts.clear();
        take(&mut self.drafts)
    }
}
