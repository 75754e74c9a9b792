//! Counters in words, and in order of badness.

use crate::model::counters::Count;
use crate::wire::number::{duration, frequency, grouped};

/// Orders counts by how bad they are. The first field that differs decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Badness {
    /// Its true count may be of any size.
    is_full: bool,
    has_risen: bool,
    /// The amount as a share of what is notable for its counter, so that counters compare.
    percent: u64,
    /// The rise if there is one, else the value.
    amount: u64,
}

impl Badness {
    /// Of a counter that cannot be full, and for which 100 is notable.
    pub fn of_amount(amount: u64, has_risen: bool) -> Self {
        Self { is_full: false, has_risen, percent: amount, amount }
    }

    pub fn of(count: &Count<'_>) -> Self {
        let amount = count.rise.filter(|rise| *rise > 0).unwrap_or(count.value);
        Self {
            is_full: count.is_stuck() && count.matters(),
            has_risen: count.has_risen(),
            percent: amount.saturating_mul(100) / count.counter.notable.max(1),
            amount,
        }
    }
}

/// As in `PortRcvErrors at leaf05:9 rose by 4,112 in 10 s`.
pub fn in_words(
    name: &str,
    value: u64,
    rise: Option<u64>,
    place: &str,
    seconds: Option<f64>,
) -> String {
    let value = grouped(value);
    let rate = |rise: u64| match seconds.filter(|seconds| *seconds > 0.0) {
        Some(seconds) => match frequency(rise, seconds) {
            Some(rate) => format!(" in {} ({rate})", duration(seconds)),
            None => format!(" in {}", duration(seconds)),
        },
        None => String::new(),
    };
    match rise {
        Some(0) => format!("{name} at {place} is {value}, and not rising"),
        Some(rise) => {
            format!("{name} at {place} rose by {}{}, to {value}", grouped(rise), rate(rise))
        }
        None => format!("{name} at {place} is {value} since it was last reset"),
    }
}

pub fn describe(count: &Count<'_>, place: &str, seconds: Option<f64>) -> String {
    let Count { name, value, rise, .. } = *count;
    if !count.is_stuck() {
        return in_words(name, value, rise, place, seconds);
    }
    let value = grouped(value);
    format!(
        "{name} at {place} is at least {value}: the counter is full, and stays there until it is reset"
    )
}
