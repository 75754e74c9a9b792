//! Counter values, and how they moved.

use std::collections::BTreeMap;

use super::Name;
use crate::wire::counter::Counter;

/// One reboot of either end takes a link down fewer times than this.
pub const LEAST_FLAPS: u64 = 3;

/// Raw values, by the names that their source gave them.
pub type Counters = BTreeMap<Name, u64>;

/// Adds readings whose order is unknown, so that none hides a higher one.
pub fn keep_highest(counters: &mut Counters, others: impl IntoIterator<Item = (Name, u64)>) {
    for (name, value) in others {
        let known = counters.entry(name).or_default();
        *known = value.max(*known);
    }
}

/// One error counter that is not zero.
#[derive(Clone, Copy, Debug)]
pub struct Count<'a> {
    pub name: &'a str,
    pub counter: &'static Counter,
    pub value: u64,
    /// Since an earlier reading, if there is one.
    pub rise: Option<u64>,
}

impl Count<'_> {
    pub fn is_stuck(&self) -> bool {
        self.counter.is_stuck(self.value)
    }

    pub fn has_risen(&self) -> bool {
        self.rise.is_some_and(|rise| rise > 0)
    }

    /// Whether it rises, may be rising unseen, or is large and of unknown age.
    pub fn matters(&self) -> bool {
        let is_large = self.value >= self.counter.notable;
        self.has_risen() || is_large && (self.rise.is_none() || self.is_stuck())
    }
}

/// The known error counters of `now` that are not zero.
pub fn errors<'a>(now: &'a Counters, before: Option<&Counters>) -> Vec<Count<'a>> {
    let count = |(name, value): (&'a Name, &u64)| {
        let counter = Counter::named(name).filter(|counter| counter.is_error())?;
        // From a full counter to its 64-bit twin, the rise is unknown.
        let rise = before
            .map(|before| before.get(name).copied().unwrap_or(0))
            .filter(|before| !(counter.is_stuck(*before) && value > before))
            .map(|before| counter.rise(before, *value));
        Some(Count { name, counter, value: *value, rise })
    };
    now.iter().filter(|(_, value)| **value > 0).filter_map(count).collect()
}
