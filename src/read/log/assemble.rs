//! Joining the fragments of one input into records, in their order.

use std::collections::VecDeque;
use std::mem::{replace, take};

use rustc_hash::FxHashSet;

use super::fragment::{Fragment, Fragments, LastRow, Part};
use super::item::Item;
use super::touching::KnownHosts;
use crate::model::fact::Fact;
use crate::model::source::Source;
use crate::model::topic::Topic;
use crate::read::pattern::draft::Draft;
use crate::read::pattern::rule::{Meaning, Step};

/// The lines of a record lie within this many lines of its first.
pub const WINDOW_LINES: u64 = 200;
const MAX_WAITING: usize = 256;
/// Repeats of any further facts are passed on.
const MAX_FACTS: usize = 1 << 16;
/// A whole dump has this many rows before its last.
const EARLIER_ROWS: u64 = 3;

#[expect(clippy::large_enum_variant, reason = "nearly all are records")]
enum Waiting {
    Record { line: u64, part: Part },
    Done(Box<Item>),
}

/// A waiting record that later lines may add to.
struct Open {
    /// How many others had waited before it.
    number: usize,
    line: u64,
    step: Option<Step>,
    /// While it waits for a dump, how many rows the input had shown before.
    rows_before: Option<u64>,
}

/// What has been read and cannot yet be passed on, in order.
#[derive(Default)]
struct Queue {
    waiting: VecDeque<Waiting>,
    /// How many have left.
    gone: usize,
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

impl Queue {
    fn part(&mut self, open: &Open) -> &mut Part {
        match &mut self.waiting[open.number - self.gone] {
            Waiting::Record { part, .. } => part,
            Waiting::Done(_) => unreachable!("only records are open"),
        }
    }

    fn push_done(&mut self, item: Item) {
        self.waiting.push_back(Waiting::Done(Box::new(item)));
    }

    fn pass_on_first(&mut self, emit: &mut dyn FnMut(Item)) {
        match self.waiting.pop_front() {
            Some(Waiting::Record { line, part }) => {
                if let Some(event) = part.draft.finish(line, part.text) {
                    emit(Item::Event(event));
                }
            }
            Some(Waiting::Done(item)) => emit(*item),
            None => return,
        }
        self.gone += 1;
    }
}

impl Assembler {
    /// A name that earlier lines gave counts more than what a glued line alone suggests.
    fn settle_host(&mut self, draft: &mut Draft) {
        if let Some(word) = &draft.touching {
            draft.host = self.hosts.ending(word).cloned().or(draft.host.take());
        } else if let Some(host) = &draft.host {
            self.hosts.add(host);
        }
    }

    fn add_part(&mut self, line: u64, part: &mut Part) {
        let rule = part.rule;
        if rule.is_generic && self.covered.contains(&line) {
            return;
        }
        self.settle_host(&mut part.draft);
        self.covered = line + 1..line + 1 + part.reach;
        let later = rule.step.filter(|step| !step.ends);
        let rows_before = rule.takes_dump.then_some(self.rows);
        if let Some(step) = rule.step.filter(|step| step.stage > 0) {
            let follows = |last: Step| {
                last.chain == step.chain && last.stage < step.stage + u8::from(step.repeats)
            };
            let takes_it = |open: &Open| {
                open.step.is_some_and(follows) && self.queue.part(open).draft.fits(&part.draft)
            };
            if let Some(index) = self.open.iter().rposition(takes_it) {
                let open = &mut self.open[index];
                (open.step, open.rows_before) = (later, open.rows_before.or(rows_before));
                let first = self.queue.part(open);
                if first.text.is_empty() {
                    first.text = take(&mut part.text);
                }
                first.draft.absorb(&mut part.draft);
                if later.is_none() && open.rows_before.is_none() {
                    self.open.remove(index);
                }
                return;
            }
        }
        if !matches!(rule.meaning, Meaning::Addition) {
            if later.is_some() || rows_before.is_some() {
                let number = self.queue.gone + self.queue.waiting.len();
                self.open.push_back(Open { number, line, step: later, rows_before });
            }
            self.queue.waiting.push_back(Waiting::Record {
                line,
                part: Part { draft: take(&mut part.draft), text: take(&mut part.text), ..*part },
            });
        }
    }

    /// Rows name no device. The header that has waited for just a whole dump is the likeliest;
    /// one that has waited longer had its dump cut short.
    fn add_last_row(&mut self, line: u64, last: &mut LastRow) {
        let (row, host, time) = (last.row, last.host.take(), last.time);
        let Some(cqe) = row.cqe else { return };
        let unlikeliness = |(index, open): (usize, &Open)| {
            let whole = (self.rows - open.rows_before?).checked_sub(EARLIER_ROWS);
            let Part { rule, draft, .. } = self.queue.part(open);
            let disagrees = draft.true_status().is_some_and(|status| status != cqe.status);
            let order = if whole.is_some() { open.line } else { !open.line };
            let is_other = rule.dumps_queue && !row.has_text && !draft.tells_of(cqe);
            (!is_other && draft.is_near(&host, time)).then_some((
                whole.is_none(),
                whole,
                disagrees,
                order,
                index,
            ))
        };
        if let Some((.., index)) = self.open.iter().enumerate().filter_map(unlikeliness).min() {
            let part = self.queue.part(&self.open[index]);
            if part.rule.dumps_queue {
                // The queue's other CQEs are stale or flushed.
                if part.draft.tells_of(cqe) {
                    part.draft.take_cqe(cqe);
                }
            } else if !matches!(part.rule.meaning, Meaning::OtherDump) {
                part.draft.take_cqe(cqe);
                self.open.remove(index);
            }
        } else if row.stands_alone {
            let mut draft = Draft {
                topic: Some(Topic::Completion),
                source: Some(Source::Mlx5),
                host,
                time,
                rank: last.rank,
                ..Draft::default()
            };
            draft.take_cqe(cqe);
            if let Some(event) = draft.finish(line, take(&mut last.text)) {
                self.queue.push_done(Item::Event(event));
            }
        }
    }

    /// Passes on what nothing from `line` on can add to.
    fn pass_on(&mut self, line: u64, emit: &mut dyn FnMut(Item)) {
        while !self.queue.waiting.is_empty() {
            if let Some(open) = self.open.front().filter(|open| open.number == self.queue.gone) {
                // A queue has any number of rows.
                let own_rows = open
                    .rows_before
                    .filter(|_| self.queue.part(open).rule.dumps_queue)
                    .map_or(0, |before| self.rows - before);
                if line <= open.line + own_rows + WINDOW_LINES
                    && self.queue.waiting.len() <= MAX_WAITING
                {
                    return;
                }
                self.open.pop_front();
            }
            self.queue.pass_on_first(emit);
        }
    }

    pub fn add_all(&mut self, fragments: &mut Fragments, emit: &mut dyn FnMut(Item)) {
        // They are large, so each gives up what is kept of it and stays where it is.
        for (line, fragment) in &mut fragments.all {
            let line = *line;
            // Scanners leave out some repeats of a fact, so a repeat must change nothing.
            if matches!(fragment, Fragment::Fact(fact) if self.facts.contains(fact)) {
                continue;
            }
            self.pass_on(line, emit);
            match fragment {
                Fragment::Part(part) => self.add_part(line, part),
                Fragment::Rows(count) => self.rows += *count,
                Fragment::LastRow(last) => {
                    self.add_last_row(line, last);
                    self.rows += 1;
                }
                rare => self.add_whole(line, replace(rare, Fragment::Rows(0))),
            }
        }
    }

    /// Takes a fragment that is an item as it stands.
    fn add_whole(&mut self, line: u64, fragment: Fragment) {
        match fragment {
            Fragment::Whole(item) => self.queue.waiting.push_back(Waiting::Done(item)),
            Fragment::Fact(fact) => {
                fact.host.iter().for_each(|host| self.hosts.add(host));
                if self.facts.len() < MAX_FACTS && !fact.claim.is_of_course() {
                    self.facts.insert(fact.clone());
                }
                self.queue.push_done(Item::Fact { line, fact });
            }
            Fragment::Unknown(text) if !self.covered.contains(&line) => {
                self.queue.push_done(Item::Unknown { line, text });
            }
            Fragment::Unknown(_) | Fragment::Part(_) | Fragment::Rows(_) | Fragment::LastRow(_) => {
            }
        }
    }

    pub fn flush(&mut self, emit: &mut dyn FnMut(Item)) {
        self.pass_on(u64::MAX, emit);
    }
}
