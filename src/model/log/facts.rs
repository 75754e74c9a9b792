//! The facts that logs give, of which the least useful are shed first.

use std::cmp::Reverse;
use std::collections::{BTreeSet, btree_set};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::hash::hash_of;
use crate::model::InputName;
use crate::model::fact::{Claim, Fact};
use crate::model::time::Stamp;

/// More facts than this are shed.
pub const MAX_FACTS: usize = 100_000;

/// Of the limit, in percent: the room for all facts of the inputs that failed last. The input
/// that is being read may yet fail, and has as much again.
const FOR_FAILURES: usize = 32;

/// The kinds of fact that have room of their own, whichever input gives them.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Address,
    /// Subnet managers' ports, drivers' starts and logs' ends.
    Setup,
    Job,
}

impl Class {
    /// Each with its room, in percent of the limit.
    const ALL: [(Self, usize); 3] = [(Self::Address, 20), (Self::Setup, 10), (Self::Job, 4)];

    fn of(claim: &Claim) -> Self {
        match claim {
            Claim::Address { .. } => Self::Address,
            Claim::SmPort { .. } | Claim::DriverStart { .. } | Claim::LogEnd { .. } => Self::Setup,
            _ => Self::Job,
        }
    }
}

type Entry = (Fact, InputName);

/// Sorts what has no time first, as it may be of today, and then the newest.
fn newest_first(time: Option<Stamp>) -> Option<Reverse<i64>> {
    time.map(|time| Reverse(time.micros))
}

/// Whether a fact says something else in another input.
fn is_about_input(fact: &Fact) -> bool {
    fact.host.is_none() || matches!(fact.claim, Claim::SmPort { .. })
}

/// The indices of the `room` entries that rank first. Ties go by index, and so by content.
fn best<R: Ord>(
    ranks: impl Iterator<Item = (R, usize)>,
    room: usize,
) -> impl Iterator<Item = usize> {
    let mut ranks: Vec<_> = ranks.collect();
    if ranks.len() > room {
        ranks.select_nth_unstable(room);
    }
    ranks.into_iter().take(room).map(|(_, index)| index)
}

/// Each fact with an input that gave it. Whether one is kept does not depend on the inputs' order.
#[derive(Clone, Debug)]
pub struct Facts {
    entries: BTreeSet<Entry>,
    limit: usize,
    /// The inputs that tell of a failure, with the time of the first.
    failures: FxHashMap<InputName, Option<Stamp>>,
    last_failed: Option<InputName>,
    given: u64,
    has_overflowed: bool,
}

impl Default for Facts {
    fn default() -> Self {
        Self::with_limit(MAX_FACTS)
    }
}

impl Facts {
    pub(super) fn with_limit(limit: usize) -> Self {
        Self {
            entries: BTreeSet::new(),
            limit,
            failures: FxHashMap::default(),
            last_failed: None,
            given: 0,
            has_overflowed: false,
        }
    }

    pub fn iter(&self) -> btree_set::Iter<'_, Entry> {
        self.entries.iter()
    }

    pub(super) fn add(&mut self, input: &InputName, fact: Fact) {
        self.given += 1;
        self.entries.insert((fact, input.clone()));
        if self.entries.len() > self.limit {
            self.has_overflowed = true;
            self.shed(Some(input));
        }
    }

    /// Takes in facts that were gathered apart.
    pub fn absorb(&mut self, other: Self) {
        self.given += other.given - other.entries.len() as u64;
        self.has_overflowed |= other.has_overflowed;
        other.entries.into_iter().for_each(|(fact, input)| self.add(&input, fact));
    }

    pub(super) fn note_failure(&mut self, input: &InputName, time: Option<Stamp>) {
        if !self.last_failed.as_ref().is_some_and(|last| Arc::ptr_eq(last, input)) {
            self.failures.entry(input.clone()).or_insert(time);
            self.last_failed = Some(input.clone());
        }
    }

    pub(super) fn settle(&mut self) {
        if self.has_overflowed {
            self.shed(None);
        }
    }

    /// How many were shed, copies among them, and how many were given.
    pub(super) fn lost(&self) -> Option<(u64, u64)> {
        self.has_overflowed.then(|| (self.given - self.entries.len() as u64, self.given))
    }

    /// `open` is the input that is being read.
    fn shed(&mut self, open: Option<&InputName>) {
        let room = |percent: usize| self.limit * percent / 100;
        let entries = || self.entries.iter().enumerate();
        // Where one input is too large, it keeps its addresses and a fair sample of its hosts.
        let within_input = |fact: &Fact| {
            (fact.host.is_some(), Class::of(&fact.claim) != Class::Address, hash_of(&fact.host))
        };
        let of_failures = entries().filter_map(|(index, (fact, input))| {
            let time = self.failures.get(input).filter(|_| Some(input) != open)?;
            Some(((newest_first(*time), input, within_input(fact)), index))
        });
        let mut kept: FxHashSet<usize> = best(of_failures, room(FOR_FAILURES)).collect();
        let of_open = entries().filter(|(_, (_, input))| Some(input) == open);
        let of_open = of_open.map(|(index, (fact, _))| (within_input(fact), index));
        kept.extend(best(of_open, room(FOR_FAILURES)));
        for (class, percent) in Class::ALL {
            let mut previous = None;
            let distinct = entries()
                .filter(|(_, (fact, _))| Class::of(&fact.claim) == class)
                .filter(|(_, (fact, _))| {
                    previous.replace(fact) != Some(fact) || is_about_input(fact)
                })
                .map(|(index, (fact, _))| (newest_first(fact.claim.time()), index));
            kept.extend(best(distinct, room(percent)));
        }
        let mut indices = 0..;
        self.entries.retain(|_| indices.next().is_some_and(|index| kept.contains(&index)));
    }
}

impl<'a> IntoIterator for &'a Facts {
    type Item = &'a Entry;
    type IntoIter = btree_set::Iter<'a, Entry>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
