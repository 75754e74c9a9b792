//! Joining the fragments of one input into records, in their order.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::fragment::{Fragment, Fragments, LastRow, Part};
use super::item::Item;
use super::queue::Queue;
use super::repeats::Repeats;
use super::touching::KnownHosts;
use crate::model::fact::Fact;
use crate::model::source::Source;
use crate::model::time::Stamp;
use crate::model::topic::Topic;
use crate::read::pattern::draft::Draft;
use crate::read::pattern::rule::{Meaning, Rule, Step};

/// The lines of a record lie within this many lines of its first.
pub const WINDOW_LINES: u64 = 200;
const MAX_WAITING: usize = 256;
/// Repeats of any further facts are passed on.
const MAX_FACTS: usize = 1 << 16;
/// A whole dump has this many rows before its last.
const EARLIER_ROWS: u64 = 3;

/// A waiting record that later lines may add to.
struct Open {
    /// Its number in the queue.
    number: usize,
    line: u64,
    rule: &'static Rule,
    step: Option<Step>,
    /// While it waits for a dump, how many rows the input had shown before.
    rows_before: Option<u64>,
}

#[derive(Default)]
pub struct Assembler {
    queue: Queue,
    open: VecDeque<Open>,
    rows: u64,
    /// The lines after the first that the latest record was read from.
    covered: std::ops::Range<u64>,
    facts: FxHashSet<Fact>,
    hosts: KnownHosts,
}

impl Assembler {
    /// From now on, an event may stand for many.
    pub fn count_repeats(&mut self) {
        self.queue.repeats = Some(Repeats::default());
    }

    /// A name that earlier lines gave counts more than what a glued line alone suggests.
    fn settle_host(&mut self, part: &Part) {
        let draft = &mut self.queue.drafts[part.draft];
        if let Some(word) = &draft.touching {
            draft.host = self.hosts.ending(word).cloned().or(draft.host.take());
        } else if let Some(host) = &draft.host {
            self.hosts.add(host);
        }
    }

    fn add_part(&mut self, line: u64, part: &Part) {
        let rule = part.rule;
        if rule.is_generic && self.covered.contains(&line) {
            return;
        }
        self.settle_host(part);
        self.covered = line + 1..line + 1 + part.reach;
        let later = rule.step.filter(|step| !step.ends);
        let rows_before = rule.takes_dump.then_some(self.rows);
        if let Some(step) = rule.step.filter(|step| step.stage > 0) {
            let follows = |last: Step| {
                last.chain == step.chain && last.stage < step.stage + u8::from(step.repeats)
            };
            let draft = &self.queue.drafts[part.draft];
            let takes_it = |open: &Open| {
                open.step.is_some_and(follows) && self.queue.draft(open.number).fits(draft)
            };
            if let Some(index) = self.open.iter().rposition(takes_it) {
                let open = &mut self.open[index];
                (open.step, open.rows_before) = (later, open.rows_before.or(rows_before));
                self.queue.absorb(open.number, part);
                if later.is_none() && open.rows_before.is_none() {
                    self.open.remove(index);
                }
                return;
            }
        }
        if !matches!(rule.meaning, Meaning::Addition) {
            let number = self.queue.push_record(line, part.draft, part.quote.clone());
            if later.is_some() || rows_before.is_some() {
                self.open.push_back(Open { number, line, rule, step: later, rows_before });
            }
        }
    }

    /// Rows name no device. The header that has waited for just a whole dump is the likeliest;
    /// one that has waited longer had its dump cut short.
    fn add_last_row(&mut self, line: u64, last: LastRow) {
        let LastRow { row, host, time, rank, quote } = last;
        let Some(cqe) = row.cqe else { return };
        let mut likeliest = None;
        for (index, open) in self.open.iter().enumerate() {
            let Some(rows_before) = open.rows_before else { continue };
            let (whole, draft) = (
                (self.rows - rows_before).checked_sub(EARLIER_ROWS),
                self.queue.draft(open.number),
            );
            let disagrees = draft.true_status().is_some_and(|status| status != cqe.status);
            let order = if whole.is_some() { open.line } else { !open.line };
            let unlikeliness = (whole.is_none(), whole, disagrees, order, index);
            let is_other = open.rule.dumps_queue && !row.has_text && !draft.tells_of(cqe);
            if !is_other && draft.is_near(&host, time) {
                likeliest = Some(likeliest.map_or(unlikeliness, |it| unlikeliness.min(it)));
            }
        }
        if let Some((.., index)) = likeliest {
            let (rule, draft) =
                (self.open[index].rule, self.queue.draft_mut(self.open[index].number));
            if rule.dumps_queue {
                // The queue's other CQEs are stale or flushed.
                if draft.tells_of(cqe) {
                    draft.take_cqe(cqe);
                }
            } else if !matches!(rule.meaning, Meaning::OtherDump) {
                draft.take_cqe(cqe);
                self.open.remove(index);
            }
        } else if row.stands_alone {
            let mut draft = Draft {
                topic: Some(Topic::Completion),
                source: Some(Source::Mlx5),
                host,
                time,
                rank,
                ..Draft::default()
            };
            draft.take_cqe(cqe);
            self.queue.drafts.push(draft);
            self.queue.push_record(line, self.queue.drafts.len() - 1, quote);
        }
    }

    /// Passes on what nothing from `line` on can add to.
    #[inline]
    fn pass_on(&mut self, line: u64, emit: &mut dyn FnMut(Item)) {
        while let Some(first) = self.queue.first() {
            if let Some(open) = self.open.front().filter(|open| open.number == first) {
                // A queue has any number of rows.
                let own_rows = (open.rows_before.filter(|_| open.rule.dumps_queue))
                    .map_or(0, |before| self.rows - before);
                if line <= open.line + own_rows + WINDOW_LINES && self.queue.len() <= MAX_WAITING {
                    return;
                }
                self.open.pop_front();
            }
            self.queue.pass_on_first(emit);
        }
    }

    pub fn add_all(&mut self, fragments: &mut Fragments, emit: &mut dyn FnMut(Item)) {
        self.queue.enter_chunk(fragments);
        for (line, fragment) in fragments.all.drain(..) {
            // Scanners leave out some repeats of a fact, so a repeat must change nothing.
            if matches!(&fragment, Fragment::Fact(fact) if self.facts.contains(fact)) {
                continue;
            }
            self.pass_on(line, emit);
            match fragment {
                Fragment::Part(part) => self.add_part(line, &part),
                Fragment::Rows(count) => self.rows += count,
                Fragment::LastRow(last) => {
                    self.add_last_row(line, last);
                    self.rows += 1;
                }
                Fragment::Whole(item) => self.queue.push_done(item),
                Fragment::Fact(fact) => self.add_fact(line, *fact),
                Fragment::Unknown(_) if self.covered.contains(&line) => {}
                Fragment::Unknown(text) => {
                    self.queue.push_done(Item::Unknown { line, text }.into())
                }
            }
        }
        self.queue.leave_chunk(fragments);
    }

    fn add_fact(&mut self, line: u64, fact: Fact) {
        fact.host.iter().for_each(|host| self.hosts.add(host));
        if self.facts.len() < MAX_FACTS && !fact.claim.is_of_course() {
            self.facts.insert(fact.clone());
        }
        self.queue.push_done(Item::Fact { line, fact }.into());
    }

    pub fn flush(&mut self, emit: &mut dyn FnMut(Item)) {
        self.pass_on(u64::MAX, emit);
        self.queue.flush_repeats(emit);
    }

    /// Flushes, and gets ready for the next input. Returns the time of the last record that has one.
    pub fn end_input(&mut self, emit: &mut dyn FnMut(Item)) -> Option<Stamp> {
        self.flush(emit);
        let ended = std::mem::take(self).queue;
        self.queue.repeats = ended.repeats.map(|_| Repeats::default());
        ended.last_time
    }
}
