//! What one line gives, before lines are joined into records.

use std::ops::Range;

use super::item::Item;
use super::row::Row;
use crate::model::Name;
use crate::model::fact::Fact;
use crate::model::job_adapters::AdapterList;
use crate::model::time::Stamp;
use crate::read::pattern::draft::Draft;
use crate::read::pattern::rule::Rule;
use crate::read::tool::Sighting;

/// An index into [`Fragments::drafts`].
pub type DraftId = usize;

/// A line's match of a rule.
pub struct Part {
    pub rule: &'static Rule,
    pub draft: DraftId,
    /// Its place in [`Fragments::quotes`].
    pub quote: Range<usize>,
    /// How many further lines the match reaches into.
    pub reach: u64,
}

/// A row that may end a CQE.
pub struct LastRow {
    pub row: Row,
    pub host: Option<Name>,
    pub time: Option<Stamp>,
    pub rank: Option<u32>,
    /// Its place in [`Fragments::quotes`].
    pub quote: Range<usize>,
}

pub enum Fragment {
    Part(Part),
    /// This many rows that end no CQE.
    Rows(u64),
    LastRow(LastRow),
    Fact(Box<Fact>),
    Unknown(String),
    /// An event line of ibwhy's, or a site's own message.
    Whole(Box<Item>),
}

/// Fragments in order, each with the number of its line.
#[derive(Default)]
pub struct Fragments {
    /// The line that is being read.
    pub line: u64,
    pub all: Vec<(u64, Fragment)>,
    pub adapters: Vec<(u64, AdapterList)>,
    pub sightings: Vec<Sighting>,
    /// Offsets within the lines of tracebacks, in order.
    pub frames: Vec<usize>,
    /// How many lines were passed over, as ibwhy had printed them.
    pub own_lines: u64,
    /// Drafts are large, and filled where they lie. The next thread reads them fastest in a row.
    pub drafts: Vec<Draft>,
    /// The pieces of lines that are shown.
    pub quotes: Vec<u8>,
    #[cfg(test)]
    pub matched: Vec<super::grammar::RuleId>,
}

impl Fragments {
    #[inline]
    pub fn push(&mut self, fragment: Fragment) {
        self.all.push((self.line, fragment));
    }

    pub fn add_draft(&mut self, draft: Draft) -> DraftId {
        self.drafts.push(draft);
        self.drafts.len() - 1
    }

    /// Keeps the text that `write` appends, and returns its place.
    pub fn quote(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> Range<usize> {
        let start = self.quotes.len();
        write(&mut self.quotes);
        start..self.quotes.len()
    }

    /// The records that start in the line of this number, the last first.
    pub fn records_at(&self, number: u64) -> impl Iterator<Item = DraftId> {
        let end = self.all.partition_point(|(line, _)| *line <= number);
        let own = self.all[..end].iter().rev().take_while(move |(line, _)| *line == number);
        own.filter_map(|(_, fragment)| match fragment {
            Fragment::Part(part) => Some(part.draft),
            _ => None,
        })
    }

    /// The last of those that is more than a warning.
    pub fn record_at(&mut self, number: u64) -> Option<&mut Draft> {
        let id = self.records_at(number).find(|id| self.drafts[*id].is_telling())?;
        Some(&mut self.drafts[id])
    }

    /// Puts `more`, which are in order, after the fragments of their lines.
    pub fn insert(&mut self, more: Vec<(u64, Fragment)>) {
        if !more.is_empty() {
            self.all.extend(more);
            self.all.sort_by_cached_key(|(line, _)| *line);
        }
    }

    pub fn push_row(&mut self) {
        match self.all.last_mut() {
            Some((_, Fragment::Rows(count))) => *count += 1,
            _ => self.push(Fragment::Rows(1)),
        }
    }
}
