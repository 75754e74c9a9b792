//! One Ethernet port, with all its readings.

use std::borrow::Cow;

use super::source::Source;
use crate::model::Name;
use crate::model::ethernet::{Count, Interface};
use crate::model::fabric::PortId;
use crate::wire::counter::Metric;

/// Of many readings, growth is taken over the last of so many seconds.
const WINDOW: f64 = 3600.0;
/// With no times, so many packets show that two readings lie some way apart.
const LEAST_PACKETS: u64 = 100_000;
/// No system has more names for one thing.
const MAX_SPELLINGS: usize = 4;

pub struct Reading<'a> {
    pub source: Source<'a>,
    pub interface: &'a Interface,
    pub counts: Cow<'a, [Count]>,
    pub is_up: Option<bool>,
    pub mtu: Option<u32>,
}

#[derive(Default)]
pub struct Port<'a> {
    /// The index of its node.
    pub node: usize,
    pub name: Name,
    /// A host's port is in the topology only if it has a cable there.
    pub id: Option<PortId>,
    /// The index of the port at the other end of its cable.
    pub far: Option<usize>,
    /// The RDMA device that sends through it.
    pub device: Option<&'a str>,
    /// Whether its host has RDMA on other interfaces, and not on this one.
    pub is_foreign: bool,
    /// Whether only the plan tells of its cable.
    pub is_only_planned: bool,
    /// The oldest first.
    pub readings: Vec<Reading<'a>>,
}

/// A counter, and how it moved.
#[derive(Clone, Copy)]
pub struct Moved<'a> {
    pub count: Count,
    /// Since an earlier reading, if there is one.
    pub rise: Option<u64>,
    pub seconds: Option<f64>,
    pub source: Source<'a>,
}

impl Moved<'_> {
    /// What is known to be new, or may be.
    pub fn amount(&self) -> u64 {
        self.rise.unwrap_or(self.count.value)
    }

    pub fn name(&self) -> String {
        let priority = self.count.priority.map(|it| it.to_string());
        self.count.name.replace('#', priority.as_deref().unwrap_or("N"))
    }
}

/// The sum over priorities, with the priority that has all of it. Of two counters that count the
/// same, the greater.
fn total(counts: &[Count], is_wanted: &impl Fn(&Count) -> bool) -> Option<Count> {
    let mut sums = [None::<Count>; MAX_SPELLINGS];
    for next in counts.iter().filter(|it| is_wanted(it)) {
        match sums.iter_mut().find(|it| it.is_none_or(|it| it.name == next.name)) {
            Some(Some(sum)) if next.value > 0 => {
                sum.priority = next.priority.filter(|_| sum.value == 0);
                sum.value = sum.value.saturating_add(next.value);
            }
            Some(empty @ None) => *empty = Some(*next),
            _ => {}
        }
    }
    sums.into_iter().flatten().max_by_key(|it| it.value)
}

impl<'a> Port<'a> {
    /// What the latest reading says that says anything.
    pub fn latest<T>(&self, pick: impl Fn(&'a Interface) -> Option<T>) -> Option<T> {
        self.readings.iter().rev().find_map(|it| pick(it.interface))
    }

    /// The same, but of readings in no known order the least, so that none hides a fault.
    pub fn latest_or_least<T: Ord>(
        &self,
        pick: impl Fn(&Reading<'a>) -> Option<T>,
    ) -> Option<(T, Source<'a>)> {
        let mut told = self.readings.iter().rev().filter_map(|it| Some((pick(it)?, it.source)));
        let last = told.next()?;
        let source = last.1;
        let rivals = told.filter(|(_, earlier)| !source.seems_to_follow(earlier));
        Some(rivals.fold(last, |least, other| if other.0 < least.0 { other } else { least }))
    }

    pub fn is_up(&self) -> Option<bool> {
        self.latest_or_least(|it| it.is_up).map(|(is_up, _)| is_up)
    }

    pub fn mtu(&self) -> Option<u32> {
        self.latest_or_least(|it| it.mtu).map(|(mtu, _)| mtu)
    }

    pub fn has(&self, metric: Metric) -> bool {
        self.readings.iter().any(|it| it.counts.iter().any(|count| count.metric == metric))
    }

    pub fn count(&self, metric: Metric) -> Option<Moved<'a>> {
        self.count_in(metric, |_| true)
    }

    /// The counter, if it counts anything that may be new.
    pub fn counted(&self, metric: Metric) -> Option<Moved<'a>> {
        let is_counted = |it: &Reading<'_>| {
            it.counts.iter().any(|count| count.metric == metric && count.value > 0)
        };
        self.readings
            .iter()
            .any(is_counted)
            .then(|| self.count(metric))?
            .filter(|it| it.amount() > 0)
    }

    /// Of the priorities that `is_wanted`.
    pub fn count_in(
        &self,
        metric: Metric,
        is_wanted: impl Fn(Option<u8>) -> bool,
    ) -> Option<Moved<'a>> {
        let of_metric = |it: &Count| it.metric == metric;
        let mut readings = self.readings.iter().rev().filter(|it| it.counts.iter().any(of_metric));
        let now = readings.next()?;
        let first = *now.counts.iter().find(|it| of_metric(it))?;
        let count = total(&now.counts, &|it| of_metric(it) && is_wanted(it.priority));
        let count = count.unwrap_or(Count { value: 0, priority: None, ..first });
        let mut earlier =
            readings.filter(|it| it.counts.iter().any(|it| of_metric(it) && it.name == count.name));
        let is_recent =
            |it: &&Reading<'_>| now.source.seconds_since(&it.source).is_some_and(|it| it <= WINDOW);
        let previous = earlier.next();
        let Some(before) = earlier.take_while(is_recent).last().or(previous) else {
            return Some(Moved { count, rise: None, seconds: None, source: now.source });
        };
        let value = |it: &Reading<'_>, name| {
            total(&it.counts, &|it| of_metric(it) && is_wanted(it.priority) && it.name == name)
        };
        let was = value(before, count.name).map_or(0, |it| it.value);
        let seconds = now.source.seconds_since(&before.source);
        let packets = |it: &Reading<'_>| {
            total(&it.counts, &|it| it.metric == Metric::RxPackets).map(|it| it.value)
        };
        let has_traffic = || {
            packets(now).zip(packets(before)).is_some_and(|(a, b)| a.abs_diff(b) >= LEAST_PACKETS)
        };
        let is_later_file = || {
            now.source.input != before.source.input && now.source.seems_to_follow(&before.source)
        };
        let rise = match count.value.checked_sub(was) {
            Some(0) => (seconds.is_some() || has_traffic() || is_later_file()).then_some(0),
            Some(rise) => Some(rise),
            // It was cleared in between.
            None if now.source.follows(&before.source) => Some(count.value),
            None => Some(was - count.value),
        };
        let value =
            if now.source.follows(&before.source) { count.value } else { count.value.max(was) };
        Some(Moved { count: Count { value, ..count }, rise, seconds, source: now.source })
    }
}
