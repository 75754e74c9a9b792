//! What the lines of one shape may hold, and so whether they are worth reading.

use std::cell::{Cell, OnceCell};

use super::digits::Digits;
use super::grammar::HitKind;
use super::plan::Plan;
use super::row;
use super::stencil::Stencils;
use super::told::{FactLayout, Told};
use crate::read::line::SHORT;
use crate::read::pattern::rule::Meaning;
use crate::read::pattern::trouble::{may_speak_of_trouble, speaks_of_trouble};
use crate::read::prefilter::Hit;
use crate::read::tool::ShortHints;

/// In a longer line, judging each hit would cost more than reading the line.
const MAX_JUDGED: usize = SHORT;
/// A plan costs about as much as it saves on so many lines.
const UNPLANNED: u8 = 4;

#[derive(Default)]
pub struct Prospect {
    /// Their offsets are from the start of the line.
    pub hits: Box<[Hit<HitKind>]>,
    /// Whether a tool's hint or a traceback's frame is among them.
    pub wakes_reader: bool,
    pub short_hints: ShortHints,
    pub may_be_stored: bool,
    is_always_read: bool,
    /// A line with any of these is read.
    records: Vec<Digits>,
    /// A line with any of these is a dump's row.
    rows: Vec<Digits>,
    /// Whether it has a word of the net, and one that looks like trouble.
    may_be_caught: bool,
    fact: Option<(FactLayout, Digits)>,
    /// How many of its lines were read, until it has a plan.
    readings: Cell<u8>,
    plan: OnceCell<Option<Box<(Plan, Stencils)>>>,
}

impl Prospect {
    /// `None` if no line of `shape` can matter. Most hits in a healthy log are words of RDMA with
    /// no trouble.
    pub fn of(shape: &[u8], hits: impl Iterator<Item = Hit<HitKind>>) -> Option<Self> {
        let may_count =
            |hit: &Hit<_>| hit.what != HitKind::Row || row::may_lie_at(hit.text, shape, hit.offset);
        let hits: Box<[_]> = hits.filter(may_count).collect();
        let short_hints = ShortHints::of(shape);
        if hits.is_empty() && short_hints.is_empty() {
            return None;
        }
        let mut own = Self { short_hints, ..Self::default() };
        own.is_always_read = shape.len() > MAX_JUDGED && !hits.is_empty();
        let (mut has_word, mut fact) = (false, None);
        for hit in &hits {
            let start = hit.offset.saturating_sub(hit.lead);
            match hit.what {
                HitKind::Tool(_) | HitKind::Frame => own.wakes_reader = true,
                HitKind::Row if shape.len() <= MAX_JUDGED => own.rows.push(Digits::of(hit, shape)),
                HitKind::Stored => (own.may_be_stored, own.is_always_read) = (true, true),
                _ if own.is_always_read => {}
                HitKind::Row | HitKind::Neighbour(_) => own.read_for(Digits::of(hit, shape)),
                HitKind::Start(id) => match id.get().1.meaning {
                    Meaning::Alert | Meaning::Facts(_)
                        if !id.get().1.template.may_be_in_shape(&shape[start..]) => {}
                    Meaning::Vocabulary => has_word = true,
                    Meaning::Facts(_) if fact.is_none_or(|known| known == (start, id)) => {
                        let layout = FactLayout::of(shape, start, id.get().1.varies_up_to);
                        (fact, own.fact) =
                            (Some((start, id)), Some((layout, Digits::of(hit, shape))));
                    }
                    _ => own.read_for(Digits::of(hit, shape)),
                },
            }
        }
        own.may_be_caught = has_word && !own.is_always_read && may_speak_of_trouble(shape);
        let has_digits = !own.records.is_empty() || !own.rows.is_empty() || own.fact.is_some();
        let may_be_read = own.is_always_read || own.may_be_caught || has_digits;
        (may_be_read || own.wakes_reader || !short_hints.is_empty()).then_some(Self { hits, ..own })
    }

    fn read_for(&mut self, digits: Digits) {
        if !digits.are_needed() {
            self.is_always_read = true;
        } else if !self.records.contains(&digits) {
            self.records.push(digits);
        }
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
        let make = || Some(Box::new((Plan::of(line, &self.hits)?, Stencils::default())));
        Some(&self.plan.get_or_init(make).as_ref()?.0)
    }

    /// They come with the plan.
    pub fn stencils(&self) -> Option<&Stencils> {
        Some(&self.plan.get()?.as_ref()?.1)
    }

    pub fn shows_row(&self, line: &[u8]) -> bool {
        self.rows.iter().any(|digits| digits.are_in(line))
    }

    pub fn is_worth_reading(&self, line: &[u8], told: &mut Told) -> bool {
        let is_new =
            |(layout, digits): &(_, Digits)| digits.are_in(line) && told.is_new(line, layout);
        self.is_always_read
            || self.records.iter().chain(&self.rows).any(|digits| digits.are_in(line))
            || self.may_be_caught && speaks_of_trouble(line)
            || self.fact.as_ref().is_some_and(is_new)
    }
}
