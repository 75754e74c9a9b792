//! What logs hold, as a summary whose size does not grow with them.

mod copies;
mod facts;
mod flood;
mod hash;
mod key;
mod kind;
mod level;
mod loss;
mod omissions;
mod shed;
#[cfg(test)]
mod tests;
mod window;

use std::collections::BTreeMap;
use std::mem::take;

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use self::facts::Facts;
use self::flood::FloodMeter;
pub use self::key::Key;
use self::kind::Priority;
pub use self::loss::Loss;
use self::shed::Plan;
use self::window::Period;
use super::InputName;
use super::event::{Event, Instance};
use super::fact::Fact;
use super::time::Span;

/// More distinct records than this make the summary coarser.
const MAX_GROUPS: usize = 50_000;
/// How many lines that were not understood are kept to be shown.
pub const MAX_UNKNOWN_SAMPLES: usize = 50;

/// A hash of an input's start, and its number of lines. Copies of a file agree in it.
pub type Fingerprint = (u64, u64);

/// The records of one key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tally {
    pub count: u64,
    pub span: Option<Span>,
    /// The first of them.
    pub sample: Sample,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sample {
    pub input: InputName,
    pub instance: Instance,
}

impl Tally {
    fn absorb(&mut self, other: Self) {
        self.count += other.count;
        self.span = Span::union(self.span, other.span);
        if other.sample < self.sample {
            self.sample = other.sample;
        }
    }
}

/// How many groups there may be.
#[derive(Clone, Copy, Debug)]
struct Limit {
    groups: usize,
    /// How many the last shedding left.
    left: usize,
}

impl Default for Limit {
    fn default() -> Self {
        Self { groups: MAX_GROUPS, left: 0 }
    }
}

impl Limit {
    /// Kinds cannot be merged. Should they alone pass the limit, shedding must still be seldom.
    fn is_passed_by(self, groups: usize) -> bool {
        groups > self.groups.max(self.left + self.left / 4)
    }
}

/// Records counted by key, and the facts beside them. Once it has settled, the order in which
/// inputs were added does not matter.
#[derive(Clone, Debug, Default)]
pub struct LogEvidence {
    /// They lie close together, with no room kept between them.
    groups: IndexMap<Key, Tally, FxBuildHasher>,
    limit: Limit,
    plan: Plan,
    floods: FloodMeter,
    pub facts: Facts,
    /// How many lines look like RDMA errors and were not understood.
    pub unknown: u64,
    pub unknown_samples: BTreeMap<(InputName, u64), String>,
    unknown_by_input: BTreeMap<InputName, u64>,
    pub fingerprints: FxHashMap<InputName, Fingerprint>,
    /// How many records were copies of others, and so were not counted.
    pub repeats: u64,
}

impl LogEvidence {
    pub fn add(&mut self, input: &InputName, event: Event) {
        let Event { signature, mut instance } = event;
        let (count, span) = (1 + take(&mut instance.repeats), instance.time.map(Span::at));
        let mut key = Key {
            signature,
            input: Some(input.clone()),
            period: Period::minute(instance.time),
            is_relayed: instance.is_relayed,
            loss: Loss::Nothing,
            is_flood: false,
        };
        match Priority::of(&key.signature) {
            Priority::Routine => key.is_flood = self.floods.count(input, &key, count),
            Priority::Echo | Priority::Error => self.facts.note_failure(input, instance.time),
        }
        self.plan.apply(&mut key);
        self.insert(key, Tally { count, span, sample: Sample { input: input.clone(), instance } });
        if self.limit.is_passed_by(self.groups.len()) {
            self.shed();
        }
    }

    fn shed(&mut self) {
        self.plan.fit(self.groups.keys(), self.limit.groups);
        // From the last on, so that those which stay need no copy.
        for index in (0..self.groups.len()).rev() {
            let (key, _) = self.groups.get_index(index).expect("only later ones have left");
            let mut coarser = key.clone();
            self.plan.apply(&mut coarser);
            if coarser != *key {
                let (_, tally) = self.groups.swap_remove_index(index).expect("it was just seen");
                self.insert(coarser, tally);
            }
        }
        self.limit.left = self.groups.len();
    }

    /// Call this after adding. It sheds what would have been shed in any other order.
    pub fn settle(&mut self) {
        if !self.plan.is_empty() {
            self.shed();
        }
        self.join_floods();
        self.facts.settle();
    }

    /// Gives each flood the records that came before it was one, unless those were shed.
    fn join_floods(&mut self) {
        let floods = self.groups.keys().filter(|key| key.is_flood && key.loss == Loss::Nothing);
        for flood in floods.cloned().collect::<Vec<_>>() {
            if let Some(start) = self.groups.swap_remove(&Key { is_flood: false, ..flood.clone() })
            {
                self.insert(flood, start);
            }
        }
    }

    fn insert(&mut self, key: Key, tally: Tally) {
        match self.groups.entry(key) {
            Entry::Occupied(known) => known.into_mut().absorb(tally),
            Entry::Vacant(vacant) => drop(vacant.insert(tally)),
        }
    }

    /// Forgets the groups that `keeps` refuses. With room again, new records keep their details.
    pub fn retain(&mut self, keeps: impl Fn(&Tally) -> bool) {
        let before = self.groups.len();
        self.groups.retain(|_, tally| keeps(tally));
        if self.groups.len() < before.min(self.limit.groups / 2) {
            self.plan = Plan::default();
        }
    }

    pub fn add_fact(&mut self, input: &InputName, fact: Fact) {
        if !fact.claim.is_of_course() {
            self.facts.add(input, fact);
        }
    }

    pub fn add_unknown(&mut self, input: &InputName, line: u64, text: String) {
        self.unknown += 1;
        *self.unknown_by_input.entry(input.clone()).or_default() += 1;
        self.unknown_samples.insert((input.clone(), line), text);
        if self.unknown_samples.len() > MAX_UNKNOWN_SAMPLES {
            self.unknown_samples.pop_last();
        }
    }

    pub fn has_unknown_lines(&self, input: &str) -> bool {
        self.unknown_by_input.contains_key(input)
    }

    /// The groups, in an order that depends on their content alone.
    pub fn groups(&self) -> Vec<(&Key, &Tally)> {
        let mut groups: Vec<_> = self.unordered().collect();
        groups.sort_unstable_by_key(|(key, tally)| (tally.span, &tally.sample, *key));
        groups
    }

    /// The groups, for a use that their order cannot affect.
    pub fn unordered(&self) -> impl Iterator<Item = (&Key, &Tally)> {
        self.groups.iter()
    }

    pub fn records(&self) -> u64 {
        self.groups.values().map(|tally| tally.count).sum()
    }
}
