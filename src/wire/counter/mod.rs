//! The catalogue of counters.

mod ethernet;
mod hfi1;
mod metric;
mod mlx5;
mod others;
mod standard;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Serialize;

pub use self::metric::Metric;
use super::status::WcStatus;

/// What a count is a sign of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sign {
    /// The link went down or had to retrain.
    Flap,
    /// Packets were damaged on this link.
    Damage,
    /// The adapter's own hardware.
    Hardware,
    /// Requests failed.
    Failure,
    /// Packets were lost or late somewhere, and were sent again.
    Loss,
    Congestion,
    /// Packets did not fit the partitions, routes or limits.
    Mismatch,
    /// Nothing is wrong.
    Traffic,
}

/// What happens at the largest value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Overflow {
    Sticks,
    Wraps,
}

#[derive(Clone, Copy, Debug)]
pub struct Counter {
    /// Its name in sysfs, then its other spellings. `#` stands for a number.
    pub names: &'static [&'static str],
    pub sign: Sign,
    pub bits: u32,
    pub overflow: Overflow,
    pub unit: &'static str,
    pub meaning: &'static str,
    /// The completion status that goes with it.
    pub status: Option<WcStatus>,
    /// A total of unknown age matters from here on.
    pub notable: u64,
    /// Whether the meaning is read off the name, for want of a source that gives it.
    pub is_inferred: bool,
    /// Of an Ethernet port's counter, which is judged beside the switches'.
    pub metric: Option<Metric>,
}

const fn counter(
    names: &'static [&'static str],
    sign: Sign,
    bits: u32,
    overflow: Overflow,
    meaning: &'static str,
) -> Counter {
    Counter {
        names,
        sign,
        bits,
        overflow,
        unit: "events",
        meaning,
        status: None,
        notable: u64::MAX,
        is_inferred: false,
        metric: None,
    }
}

/// A spelling, without what differs between tools: case, underscores, and hfi1's `,32`.
fn key(name: &str) -> String {
    name.trim_end_matches(",32")
        .chars()
        .filter(|c| !matches!(c, '_' | ' '))
        .map(|c| c.to_ascii_lowercase())
        .collect()
}

/// `name` with its last number as `#`, for counters that each lane, priority or engine has.
fn unnumbered(name: &str) -> String {
    let end = name.rfind(|c: char| c.is_ascii_digit()).map_or(0, |last| last + 1);
    format!("{}#{}", name[..end].trim_end_matches(|c: char| c.is_ascii_digit()), &name[end..])
}

pub fn catalogue() -> impl Iterator<Item = &'static Counter> {
    [others::ALL, ethernet::ALL, hfi1::ALL, mlx5::ALL, standard::ALL].into_iter().flatten()
}

static BY_NAME: LazyLock<FxHashMap<String, &Counter>> = LazyLock::new(|| {
    catalogue()
        .flat_map(|counter| counter.names.iter().map(move |name| (key(name), counter)))
        .collect()
});

/// One of the names that `ethtool -S` prints.
#[derive(Clone, Copy)]
pub struct Spelling {
    pub counter: &'static Counter,
    /// With `#` for the priority.
    pub name: &'static str,
    pub priority: Option<u8>,
}

static SPELLINGS: LazyLock<FxHashMap<String, Spelling>> = LazyLock::new(|| {
    let mut all = FxHashMap::default();
    for counter in ethernet::ALL {
        for (name, priority) in counter.names.iter().flat_map(|it| (0..8).map(move |n| (*it, n))) {
            let spelling =
                Spelling { counter, name, priority: name.contains('#').then_some(priority) };
            all.insert(name.replace('#', &priority.to_string()), spelling);
        }
    }
    all
});

impl Spelling {
    pub fn of(name: &str) -> Option<Self> {
        SPELLINGS.get(name).copied()
    }

    pub fn all() -> impl Iterator<Item = (&'static str, Self)> {
        SPELLINGS.iter().map(|(name, spelling)| (name.as_str(), *spelling))
    }
}

impl Counter {
    const fn unit(self, unit: &'static str) -> Self {
        Self { unit, ..self }
    }

    const fn status(self, status: u8) -> Self {
        Self { status: Some(WcStatus(status)), ..self }
    }

    const fn notable(self, notable: u64) -> Self {
        Self { notable, ..self }
    }

    const fn inferred(self) -> Self {
        Self { is_inferred: true, ..self }
    }

    const fn metric(self, metric: Metric) -> Self {
        Self { metric: Some(metric), ..self }
    }

    /// The counter that goes by `name`, in any spelling.
    pub fn named(name: &str) -> Option<&'static Self> {
        if let Some(spelling) = Spelling::of(name) {
            return Some(spelling.counter);
        }
        // Ethernet drivers' own, which only folds to hfi1's TxDropped.
        let key = Some(name).filter(|name| *name != "tx_dropped").map(key)?;
        BY_NAME
            .get(&key)
            .or_else(|| BY_NAME.get(&unnumbered(&key)))
            .copied()
            .or_else(|| hfi1::status_bit(name))
    }

    pub fn is_error(&self) -> bool {
        self.sign != Sign::Traffic
    }

    pub fn max(&self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    /// Whether it has stopped counting, so that `value` is only a lower bound.
    pub fn is_stuck(&self, value: u64) -> bool {
        self.overflow == Overflow::Sticks && value == self.max()
    }

    /// How much it rose. A fall from near the top is a wrap; any other is a reset.
    pub fn rise(&self, before: u64, now: u64) -> u64 {
        // The earlier reading was of its 64-bit twin.
        if self.is_stuck(now) && before > now {
            return 0;
        }
        let has_wrapped = self.overflow == Overflow::Wraps
            && (self.max() / 4 * 3..=self.max()).contains(&before)
            && now < self.max() / 4;
        now.checked_sub(before)
            .unwrap_or_else(|| if has_wrapped { self.max() - before + now + 1 } else { now })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_finds_its_counter() {
        for (spelling, name) in [
            ("RxShrErr,32", "RxShrErr"),
            ("SymbolErrorCounter", "symbol_error"),
            ("rx_prio3_pause", "rx_prio#_pause"),
            ("DcCrcLn2", "DcCrcLn#"),
            ("VL15Dropped", "VL15_dropped"),
        ] {
            assert_eq!(Counter::named(spelling).unwrap().names[0], name);
        }
        assert!(Counter::named("sunshine").is_none());
    }

    #[test]
    fn a_wrap_is_told_from_a_reset() {
        let counter = Counter::named("out_of_buffer").unwrap();
        assert_eq!(
            [counter.rise(5, 9), counter.rise(u64::from(u32::MAX) - 1, 3), counter.rise(900, 3)],
            [4, 5, 3]
        );
    }
}
