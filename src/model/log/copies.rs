//! Records that several inputs hold: a log and its copy, syslog and kern.log, a log and its bundle.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::window::Period;
use super::{Fingerprint, Key, LogEvidence, Tally};
use crate::model::InputName;
use crate::model::time::{SECOND, Span, Stamp};

/// What two tallies of similar records share only if they count the same ones.
#[derive(PartialEq, Eq, Hash)]
enum Mark<'a> {
    /// The first record, whose words tell it from any other.
    First(&'a str, Option<Stamp>),
    /// The time of the last record, to a fraction of a second.
    Last(Stamp),
    /// The first record, and its line in files that are alike.
    InFile(&'a str, u64, Fingerprint),
    /// The first record, and its line in a file of the name that an event line gives.
    InNamedFile(&'a str, u64, &'a str),
}

fn is_fine(time: Stamp) -> bool {
    time.micros % SECOND != 0
}

/// Whether the host's name is followed by a process number, as in `gpu07:4711`.
fn has_process(text: &str, host: &str) -> bool {
    text.match_indices(host).any(|(start, _)| {
        matches!(text.as_bytes()[start + host.len()..], [b':' | b'.', b'0'..=b'9', ..])
    })
}

fn base_name(input: &str) -> &str {
    Path::new(input).file_name().and_then(|name| name.to_str()).unwrap_or(input)
}

impl LogEvidence {
    fn marks<'a>(&self, key: &'a Key, tally: &'a Tally, has_relay: bool) -> Vec<Mark<'a>> {
        let (input, first) = (&tally.sample.input, &tally.sample.instance);
        let mut marks = Vec::new();
        let is_of_one_process = key.signature.host.as_ref().is_some_and(|host| {
            first.time.is_some() || first.qpn.is_some() || has_process(&first.text, host)
        });
        if is_of_one_process || first.time.is_some_and(is_fine) {
            marks.push(Mark::First(&first.text, first.time));
        }
        if let Some(span) = tally.span.filter(|span| is_fine(span.last)) {
            marks.push(Mark::Last(span.last));
        }
        if has_relay {
            marks.push(Mark::InNamedFile(&first.text, first.line, base_name(input)));
        }
        if let Some(fingerprint) = self.fingerprints.get(input).filter(|_| !key.is_relayed) {
            marks.push(Mark::InFile(&first.text, first.line, *fingerprint));
        }
        marks
    }

    /// Each tally that repeats another, with that other. The input with the most records keeps its own.
    fn copies(&self) -> Vec<(Key, Key)> {
        let mut records: FxHashMap<(&Option<InputName>, bool), u64> = FxHashMap::default();
        let mut alike: FxHashMap<_, Vec<&Key>> = FxHashMap::default();
        for (key, tally) in &self.groups {
            *records.entry((&key.input, key.is_relayed)).or_default() += tally.count;
            // A copy has another name, and so another window if it has no dates.
            let period = Some(key.period).filter(|period| !matches!(period, Period::Inputs(_)));
            alike.entry((&key.signature, period, key.is_flood)).or_default().push(key);
        }
        let mut copies = Vec::new();
        for keys in alike.values_mut().filter(|keys| keys.len() > 1) {
            keys.sort_by_key(|key| {
                let length = key.input.as_ref().map(|input| input.len());
                (
                    Reverse(records[&(&key.input, key.is_relayed)]),
                    key.is_relayed,
                    length,
                    &key.input,
                )
            });
            let has_relay = keys.iter().any(|key| key.is_relayed);
            let mut owners: FxHashMap<Mark<'_>, &Key> = FxHashMap::default();
            for key in keys {
                let marks = self.marks(key, &self.groups[*key], has_relay);
                let original = marks.iter().find_map(|mark| owners.get(mark).copied());
                if let Some(original) = original {
                    copies.push(((*key).clone(), original.clone()));
                }
                for mark in marks {
                    owners.entry(mark).or_insert(original.unwrap_or(key));
                }
            }
        }
        copies
    }

    /// Leaves one of each record that several inputs hold.
    pub fn drop_copies(&mut self) {
        if self.fingerprints.len() < 2 && !self.groups.keys().any(|key| key.is_relayed) {
            return;
        }
        for (copy, original) in self.copies() {
            if let Some(copy) = self.groups.swap_remove(&copy)
                && let Some(tally) = self.groups.get_mut(&original)
            {
                self.repeats += tally.count.min(copy.count);
                tally.count = tally.count.max(copy.count);
                tally.span = Span::union(tally.span, copy.span);
            }
        }
        self.drop_copied_unknown_lines();
    }

    fn drop_copied_unknown_lines(&mut self) {
        let mut originals: FxHashMap<Fingerprint, u64> = FxHashMap::default();
        let mut inputs: Vec<(InputName, u64)> = self.unknown_by_input.clone().into_iter().collect();
        inputs.sort_by_key(|(input, _)| input.len());
        for (input, count) in inputs {
            let Some(fingerprint) = self.fingerprints.get(&input) else { continue };
            match originals.entry(*fingerprint) {
                Entry::Occupied(original) if *original.get() == count => {
                    self.unknown -= count;
                    self.unknown_samples.retain(|(own, _), _| *own != input);
                }
                entry => _ = entry.or_insert(count),
            }
        }
    }
}
