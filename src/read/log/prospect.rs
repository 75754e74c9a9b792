//! What the lines of one shape may hold, and so whether they are worth reading.

use std::cell::{Cell, OnceCell};

use super::grammar::{HitKind, ROW_HINTS};
use super::plan::Plan;
use super::told::{FactLayout, Told};
use crate::read::pattern::rule::Meaning;
use crate::read::pattern::trouble::{may_speak_of_trouble, speaks_of_trouble};
use crate::read::prefilter::Hit;
use crate::read::tool;

/// In a longer line, judging each hit would cost more than reading the line.
const MAX_JUDGED: usize = 1024;
/// A plan costs about as much as it saves on so many lines.
const UNPLANNED: u8 = 4;

#[derive(Default)]
pub struct Prospect {
    /// Their offsets are from the start of the line.
    pub hits: Box<[Hit<HitKind>]>,
    /// Whether a tool's hint or a traceback's frame is among them.
    pub wakes_reader: bool,
    pub has_short_hint: bool,
    pub may_be_stored: bool,
    is_always_read: bool,
    has_row_hint: bool,
    /// Whether it has a word of the net, and one that looks like trouble.
    may_be_caught: bool,
    fact: Option<FactLayout>,
    /// How many of its lines were read, until it has a plan.
    readings: Cell<u8>,
    plan: OnceCell<Option<Box<Plan>>>,
}

impl Prospect {
    /// `None` if no line of `shape` can matter. Most hits in a healthy log are words of RDMA with
    /// no trouble.
    pub fn of(shape: &[u8], hits: impl Iterator<Item = Hit<HitKind>>) -> Option<Self> {
        let has_short_hint = tool::may_have_short_hint(shape);
        let mut own = Self { hits: hits.collect(), has_short_hint, ..Self::default() };
        own.is_always_read = shape.len() > MAX_JUDGED && !own.hits.is_empty();
        let (mut has_word, mut fact) = (false, None);
        for hit in &own.hits {
            let start = hit.offset.saturating_sub(hit.lead);
            match hit.what {
                HitKind::Tool(_) | HitKind::Frame => own.wakes_reader = true,
                HitKind::Row => own.has_row_hint = true,
                HitKind::Stored => (own.may_be_stored, own.is_always_read) = (true, true),
                _ if own.is_always_read => {}
                HitKind::Neighbour(_) => own.is_always_read = true,
                HitKind::Start(id) => match id.get().1.meaning {
                    Meaning::Alert | Meaning::Facts(_)
                        if !id.get().1.template.may_be_in_shape(&shape[start..]) => {}
                    Meaning::Vocabulary => has_word = true,
                    Meaning::Facts(_) if fact.is_none_or(|known| known == (start, id)) => {
                        fact = Some((start, id))
                    }
                    _ => own.is_always_read = true,
                },
            }
        }
        own.may_be_caught = has_word && !own.is_always_read && may_speak_of_trouble(shape);
        own.fact = fact.map(|(start, id)| FactLayout::of(shape, start, id.get().1));
        let may_be_read =
            own.is_always_read || own.has_row_hint || own.may_be_caught || own.fact.is_some();
        (may_be_read || own.wakes_reader || own.has_short_hint).then_some(own)
    }

    /// `line` is one that is being read.
    pub fn plan(&self, line: &[u8]) -> Option<&Plan> {
        // Such a prospect may stand for lines of many shapes.
        if self.hits.is_empty() {
            return None;
        }
        if self.readings.get() < UNPLANNED {
            self.readings.update(|count| count + 1);
            return None;
        }
        self.plan.get_or_init(|| Plan::of(line, &self.hits).map(Box::new)).as_deref()
    }

    pub fn shows_row(&self, line: &[u8]) -> bool {
        let is_exact = |hit: &Hit<HitKind>| {
            hit.what == HitKind::Row
                && line[hit.offset..].first_chunk().is_some_and(|it| ROW_HINTS.contains(&it))
        };
        self.has_row_hint && self.hits.iter().any(is_exact)
    }

    pub fn is_worth_reading(&self, line: &[u8], told: &mut Told) -> bool {
        self.is_always_read
            || self.shows_row(line)
            || self.may_be_caught && speaks_of_trouble(line)
            || self.fact.as_ref().is_some_and(|layout| told.is_new(line, layout))
    }
}
