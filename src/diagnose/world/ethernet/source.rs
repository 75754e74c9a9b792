//! Where and when a node's ports were read, and in which order.

use std::collections::BTreeMap;

use crate::model::ethernet::{Ethernet, Listing};
use crate::model::host::Host;
use crate::model::time::{MINUTE, SECOND, Stamp};
use crate::wire::interface::System;

/// The files of one folder were made by one script, if their times lie so close.
const ONE_RUN: i64 = 2 * MINUTE;
/// What people call the folders and files of two readings.
const EARLIER: [&str; 4] = ["before", "pre", "old", "baseline"];
const LATER: [&str; 4] = ["after", "post", "new", "now"];

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub input: &'a str,
    pub taken: Option<Stamp>,
    pub system: Option<System>,
    pub is_plan: bool,
    pub content: Option<&'a Ethernet>,
    /// The reading of adapters that it is.
    pub host: Option<&'a Host>,
    /// Below zero if its path says that it is the earlier of two.
    hint: i8,
    /// The sum of its counters, which only grows.
    total: u64,
}

fn hint(path: &str) -> i8 {
    let words = path.rsplit(|c: char| !c.is_ascii_alphabetic());
    let mut hints =
        words.map(|word| i8::from(LATER.contains(&word)) - i8::from(EARLIER.contains(&word)));
    hints.find(|hint| *hint != 0).unwrap_or(0)
}

impl<'a> Source<'a> {
    pub fn of_listing(listing: &'a Listing) -> Self {
        let Listing { input, taken, system, is_plan, content, .. } = listing;
        let counts = content.interfaces.iter().flat_map(|it| &it.counts);
        let total = counts.fold(0, |total: u64, count| total.saturating_add(count.value));
        Self {
            input,
            taken: *taken,
            system: *system,
            is_plan: *is_plan,
            content: Some(content),
            host: None,
            hint: hint(input),
            total,
        }
    }

    pub fn of_host(input: &'a str, host: &'a Host) -> Self {
        let counts = host.ports().flat_map(|(_, port)| port.counters.values());
        let total = counts.fold(0, |total: u64, value| total.saturating_add(*value));
        let content = host.ethernet.as_deref();
        Self {
            input,
            taken: host.taken,
            system: None,
            is_plan: false,
            content,
            host: Some(host),
            hint: hint(input),
            total,
        }
    }

    fn folder(&self) -> &'a str {
        self.input.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// How many seconds it was taken after `earlier`, if both tell.
    pub fn seconds_since(&self, earlier: &Self) -> Option<f64> {
        let (micros, slack) = self.taken?.since(earlier.taken?)?;
        (slack == 0 && micros > 0).then(|| micros as f64 / SECOND as f64)
    }

    /// Whether it is surely later than `earlier`, which [`put_in_order`] has put before it.
    pub fn follows(&self, earlier: &Self) -> bool {
        let is_further_down =
            self.input == earlier.input && self.host.is_some() == earlier.host.is_some();
        self.seconds_since(earlier).is_some() || self.hint > earlier.hint || is_further_down
    }

    /// Whether it is surely later than `other`, which may be of another node.
    pub fn is_later_than(&self, other: &Self) -> bool {
        match self.taken.zip(other.taken) {
            Some(_) => self.seconds_since(other).is_some(),
            None => self.hint > other.hint,
        }
    }

    /// Whether its counters, if nothing else, show it to be the later.
    pub fn seems_to_follow(&self, earlier: &Self) -> bool {
        self.follows(earlier) || earlier.total > 0 && self.total > earlier.total
    }
}

/// Sorts one node's sources, which come by input and line. A file with no time takes its folder's.
pub fn put_in_order(sources: &mut [Source<'_>]) {
    let mut times: BTreeMap<&str, Vec<Stamp>> = BTreeMap::new();
    let mut totals: BTreeMap<&str, u64> = BTreeMap::new();
    for source in sources.iter() {
        times.entry(source.folder()).or_default().extend(source.taken);
        let total = totals.entry(source.input).or_default();
        *total = source.total.max(*total);
    }
    for source in sources.iter_mut().filter(|it| it.taken.is_none() && !it.is_plan) {
        let times = &times[source.folder()];
        let is_one_run = times.iter().all(|it| (it.micros - times[0].micros).abs() <= ONE_RUN);
        // `before.txt` was not made along with `after.txt`.
        let is_told_apart = hint(&source.input[source.folder().len()..]) != 0;
        source.taken = times.first().copied().filter(|_| is_one_run && !is_told_apart);
    }
    let are_timed = sources.iter().all(|it| it.taken.is_some() || it.is_plan);
    sources.sort_by_key(|it| {
        let hint = if are_timed { 0 } else { it.hint };
        (!it.is_plan, hint, it.taken.map(|time| time.micros), totals[it.input])
    });
}
