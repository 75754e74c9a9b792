//! What logs hold, as a summary whose size does not grow with them.

mod copies;

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::copies::Fingerprint;
use super::InputName;
use super::event::{Event, Instance, Signature};
use super::fact::Fact;
use super::time::{Clock, DAY, HOUR, MINUTE, Span};

/// More distinct records than this make the summary coarser.
pub const MAX_GROUPS: usize = 50_000;
/// Of more facts than this, the first in sort order are kept.
pub const MAX_FACTS: usize = 100_000;
/// How many lines that were not understood are kept to be shown.
pub const MAX_UNKNOWN_SAMPLES: usize = 50;

/// What the summary has given up to stay small. Each step includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coarseness {
    #[default]
    Minutes,
    Hours,
    NoParticulars,
    Days,
    NoPeers,
    /// Only the program, the topic and its main code are left, of which there are only so many.
    NoPlaces,
}

impl Coarseness {
    fn next(self) -> Option<Self> {
        use Coarseness::*;
        [Hours, NoParticulars, Days, NoPeers, NoPlaces].into_iter().find(|step| *step > self)
    }

    fn apply(self, key: &mut Key) {
        let width = match self {
            Self::Minutes => MINUTE,
            Self::Hours | Self::NoParticulars => HOUR,
            _ => DAY,
        };
        key.period = key.period.map(|(clock, micros)| (clock, micros - micros.rem_euclid(width)));
        if self >= Self::NoParticulars {
            key.signature.forget_particulars();
        }
        if self >= Self::NoPeers {
            key.signature.forget_peer();
        }
        if self >= Self::NoPlaces {
            let signature = &mut key.signature;
            (signature.host, signature.device, signature.port) = (None, None, None);
            (key.input, key.period, key.is_relayed) = (None, None, false);
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub signature: Signature,
    pub input: Option<InputName>,
    period: Option<(Clock, i64)>,
    is_relayed: bool,
}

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

/// Records counted by key, and the facts beside them. The order of adding does not matter.
#[derive(Clone, Debug, Default)]
pub struct LogEvidence {
    groups: FxHashMap<Key, Box<Tally>>,
    pub coarseness: Coarseness,
    pub facts: BTreeSet<(Fact, InputName)>,
    /// How many lines look like RDMA errors and were not understood.
    pub unknown: u64,
    pub unknown_samples: BTreeMap<(InputName, u64), String>,
    unknown_by_input: BTreeMap<InputName, u64>,
    pub has_lost_facts: bool,
    pub fingerprints: FxHashMap<InputName, Fingerprint>,
    /// How many records were copies of others, and so were not counted.
    pub repeats: u64,
}

impl LogEvidence {
    pub fn add(&mut self, input: &InputName, event: Event) {
        let Event { signature, instance } = event;
        let period = instance.time.map(|time| (time.clock, time.micros));
        let span = instance.time.map(Span::at);
        let mut key =
            Key { signature, input: Some(input.clone()), period, is_relayed: instance.is_relayed };
        self.coarseness.apply(&mut key);
        // Nearly every record is a repeat, later in the same input.
        if let Some(known) = self.groups.get_mut(&key).filter(|known| {
            Arc::ptr_eq(&known.sample.input, input) && known.sample.instance.line < instance.line
        }) {
            (known.count, known.span) = (known.count + 1, Span::union(known.span, span));
            return;
        }
        self.insert(
            key,
            Tally { count: 1, span, sample: Sample { input: input.clone(), instance } },
        );
        while let Some(coarser) = self.coarseness.next().filter(|_| self.groups.len() > MAX_GROUPS)
        {
            self.coarseness = coarser;
            for (key, tally) in std::mem::take(&mut self.groups) {
                self.insert(key, *tally);
            }
        }
    }

    fn insert(&mut self, mut key: Key, tally: Tally) {
        self.coarseness.apply(&mut key);
        match self.groups.entry(key) {
            Entry::Occupied(known) => known.into_mut().absorb(tally),
            Entry::Vacant(place) => drop(place.insert(Box::new(tally))),
        }
    }

    /// Forgets the groups that `keeps` refuses. With room again, new records keep their details.
    pub fn retain(&mut self, keeps: impl Fn(&Tally) -> bool) {
        let before = self.groups.len();
        self.groups.retain(|_, tally| keeps(tally));
        if self.groups.len() < before.min(MAX_GROUPS / 2) {
            self.coarseness = Coarseness::default();
        }
    }

    pub fn add_fact(&mut self, input: &InputName, fact: Fact) {
        self.facts.insert((fact, input.clone()));
        if self.facts.len() > MAX_FACTS {
            self.facts.pop_last();
            self.has_lost_facts = true;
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

    /// The groups, in an order that depends on their content alone.
    pub fn groups(&self) -> Vec<(&Key, &Tally)> {
        let mut groups: Vec<_> = self.groups.iter().map(|(key, tally)| (key, &**tally)).collect();
        groups.sort_unstable_by_key(|(key, tally)| (tally.span, &tally.sample, *key));
        groups
    }

    pub fn records(&self) -> u64 {
        self.groups.values().map(|tally| tally.count).sum()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn timeout(host: usize, peer: usize) -> Event {
        let event = json!({
            "source": "nccl", "topic": "completion", "kind": "completion_error", "status": 12,
            "host": format!("node{host}"), "peer": format!("node{peer}"),
            "line": host * 1000 + peer, "text": "",
        });
        serde_json::from_value(event).unwrap()
    }

    #[test]
    fn overflow_keeps_counts_exact_in_any_order() {
        let events: Vec<Event> = (0..MAX_GROUPS + 100).map(|n| timeout(n / 500, n % 500)).collect();
        let summary = |events: &mut dyn Iterator<Item = &Event>| {
            let mut log = LogEvidence::default();
            events.for_each(|event| log.add(&"job.log".into(), event.clone()));
            log
        };
        let (forward, backward) = (summary(&mut events.iter()), summary(&mut events.iter().rev()));
        assert_eq!(forward.coarseness, Coarseness::NoPeers);
        assert_eq!(forward.records(), events.len() as u64);
        assert_eq!(forward.groups(), backward.groups());
    }
}
