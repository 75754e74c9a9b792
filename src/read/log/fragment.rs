//! What one line gives, before lines are joined into records.

use super::item::Item;
use super::row::Row;
use crate::model::Name;
use crate::model::fact::Fact;
use crate::model::job_adapters::AdapterList;
use crate::model::time::Stamp;
use crate::read::pattern::draft::Draft;
use crate::read::pattern::rule::Rule;
use crate::read::tool::Sighting;

/// A line's match of a rule.
pub struct Part {
    pub rule: &'static Rule,
    pub draft: Draft,
    pub text: String,
    /// How many further lines the match reaches into.
    pub reach: u64,
}

/// A row that may end a CQE.
pub struct LastRow {
    pub row: Row,
    pub host: Option<Name>,
    pub time: Option<Stamp>,
    pub rank: Option<u32>,
    pub text: String,
}

#[expect(
    clippy::large_enum_variant,
    reason = "most are parts, and the next thread reads them faster in a row"
)]
pub enum Fragment {
    Part(Part),
    /// This many rows that end no CQE.
    Rows(u64),
    LastRow(LastRow),
    Fact(Fact),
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
}

impl Fragments {
    #[inline]
    pub fn push(&mut self, fragment: Fragment) {
        self.all.push((self.line, fragment));
    }

    /// The records that start in the line of this number, the last first.
    pub fn records_at(&mut self, number: u64) -> impl Iterator<Item = &mut Draft> {
        let end = self.all.partition_point(|(line, _)| *line <= number);
        let own = self.all[..end].iter_mut().rev().take_while(move |(line, _)| *line == number);
        own.filter_map(|(_, fragment)| match fragment {
            Fragment::Part(part) => Some(&mut part.draft),
            _ => None,
        })
    }

    /// The last of those that is more than a warning.
    pub fn record_at(&mut self, number: u64) -> Option<&mut Draft> {
        self.records_at(number).find(|draft| draft.is_telling())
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
