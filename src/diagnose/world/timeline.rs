//! The times of all inputs on common scales, so that they compare.

use rustc_hash::FxHashMap;

use crate::model::evidence::Evidence;
use crate::model::time::{Clock, DAY, MAX_ZONE_OFFSET, SECOND, Span, Stamp};

/// Hosts' clocks differ a little, and lines are not written in the order of their events.
pub const SKEW: i64 = 15 * SECOND;
/// What is this much older than the end of the logs has no part in a failure that has no time.
pub const STALE: i64 = 2 * DAY;
/// Stand-ins for a year that no input gives.
const COMMON_YEAR: i16 = 2002;
const LEAP_YEAR: i16 = 2004;

/// What a time is measured against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scale<'a> {
    Utc,
    Local,
    /// Since this host booted.
    Uptime(&'a str),
}

impl Scale<'_> {
    /// By how much two times may be off if they are compared as they are. `None` if they cannot be.
    pub fn slack(self, other: Self) -> Option<i64> {
        match (self, other) {
            _ if self == other => Some(0),
            (Self::Uptime(_), _) | (_, Self::Uptime(_)) => None,
            _ => Some(MAX_ZONE_OFFSET),
        }
    }
}

/// A stretch of time, in microseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Period<'a> {
    pub scale: Scale<'a>,
    pub first: i64,
    pub last: i64,
}

impl Period<'_> {
    /// Takes in `other`, if it is on the same scale.
    pub fn extend(&mut self, other: Self) {
        if self.scale == other.scale {
            (self.first, self.last) = (self.first.min(other.first), self.last.max(other.last));
        }
    }

    /// Whether some of `later` lies from `least` after this one's start to `most` after its end.
    /// `None` if their scales cannot tell.
    pub fn is_followed_by(self, later: Self, (least, most): (i64, i64)) -> Option<bool> {
        let slack = self.scale.slack(later.scale)?;
        let is_possible =
            later.last - self.first + slack >= least && later.first - self.last - slack <= most;
        (slack == 0 || !is_possible).then_some(is_possible)
    }
}

#[derive(Default)]
pub struct Timeline {
    /// The latest time that has no year. Later dates are of the year before.
    yearless_end: i64,
    /// The year of that time.
    year: i16,
    newest: Option<i64>,
    /// The end of each host's log that counts from its boot.
    newest_uptimes: FxHashMap<String, i64>,
}

fn in_year(time: Stamp, year: i16) -> i64 {
    // February 29 of a common year runs over into March.
    let month = time.shown().first_of_month();
    let start = |month| Stamp::on(time.clock, month).micros;
    let moved = month.with().year(year).build().unwrap_or(month);
    time.micros - start(month) + start(moved)
}

/// The time before the longest silence, with the year taken as a ring.
fn end_of_ring(sorted: &[Stamp]) -> Option<Stamp> {
    let next = sorted.iter().cycle().skip(1);
    let silence =
        |(one, next): &(&Stamp, &Stamp)| (next.micros - one.micros - 1).rem_euclid(366 * DAY);
    sorted.iter().zip(next).max_by_key(silence).map(|(end, _)| *end)
}

impl Timeline {
    pub fn of(evidence: &Evidence, host: impl Fn(&str) -> String) -> Self {
        let mut timeline = Self::default();
        let records = evidence.log.unordered().filter_map(|(key, tally)| {
            Some((tally.span?.last, &key.signature.host, &tally.sample.input))
        });
        let facts = evidence.log.facts.iter();
        let facts = facts.filter_map(|(fact, input)| Some((fact.claim.time()?, &fact.host, input)));
        let mut times = Vec::new();
        for (time, printed, input) in records.chain(facts) {
            if time.clock == Clock::Uptime {
                let owner = printed.as_deref().map_or_else(|| input.to_string(), &host);
                let newest = timeline.newest_uptimes.entry(owner).or_default();
                *newest = time.micros.max(*newest);
            } else {
                times.push(time);
            }
        }
        let (mut yearless, dated): (Vec<_>, Vec<_>) =
            times.into_iter().partition(|time| time.clock == Clock::Yearless);
        yearless.sort_unstable();
        yearless.dedup();
        let newest_dated = dated.into_iter().max_by_key(|time| time.micros);
        timeline.newest = newest_dated.map(|time| time.micros);
        if let Some(end) = end_of_ring(&yearless) {
            let is_leap_day = |time: &&Stamp| (time.shown().month(), time.shown().day()) == (2, 29);
            timeline.yearless_end = end.micros;
            timeline.year = match (newest_dated, yearless.iter().find(is_leap_day)) {
                (Some(dated), _) => {
                    let years = dated.shown().year() - 1..=dated.shown().year() + 1;
                    let distance = |year: &i16| (in_year(end, *year) - dated.micros).abs();
                    years.min_by_key(distance).unwrap_or(COMMON_YEAR)
                }
                (None, Some(leap_day)) => LEAP_YEAR + i16::from(*leap_day > end),
                (None, None) => COMMON_YEAR,
            };
            timeline.newest = timeline.newest.max(Some(timeline.micros(end)));
        }
        timeline
    }

    /// Where `time` lies on its scale.
    pub fn micros(&self, time: Stamp) -> i64 {
        match time.clock {
            Clock::Yearless => {
                in_year(time, self.year - i16::from(time.micros > self.yearless_end))
            }
            _ => time.micros,
        }
    }

    /// `owner` is the host, or else the input, whose boot an uptime counts from.
    pub fn period<'a>(&self, span: Span, owner: &'a str) -> Period<'a> {
        let scale = match span.first.clock {
            Clock::Utc => Scale::Utc,
            Clock::Local | Clock::Yearless => Scale::Local,
            Clock::Uptime => Scale::Uptime(owner),
        };
        let (one, other) = (self.micros(span.first), self.micros(span.last));
        Period { scale, first: one.min(other), last: one.max(other) }
    }

    /// Whether the logs go on for days after `period`.
    pub fn is_stale(&self, period: Period<'_>) -> bool {
        let newest = match period.scale {
            Scale::Uptime(owner) => self.newest_uptimes.get(owner).copied(),
            Scale::Utc | Scale::Local => self.newest,
        };
        newest.is_some_and(|newest| newest - period.last > STALE)
    }

    /// Whether `later` came within `delay` of `earlier`. `None` if that is possible and not known.
    pub fn follows(
        &self,
        earlier: Option<Period<'_>>,
        later: Option<Period<'_>>,
        delay: (i64, i64),
    ) -> Option<bool> {
        match earlier.zip(later).filter(|(one, other)| one.scale.slack(other.scale).is_some()) {
            Some((earlier, later)) => earlier.is_followed_by(later, delay),
            None if earlier.into_iter().chain(later).any(|it| self.is_stale(it)) => Some(false),
            None => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fact::{Claim, Fact};

    fn seconds_between(earlier: &str, later: &str) -> i64 {
        let mut evidence = Evidence::default();
        for time in [earlier, later] {
            let claim = Claim::JobStart { time: time.parse().unwrap() };
            evidence.log.add_fact(&"log".into(), Fact { host: None, claim });
        }
        let timeline = Timeline::of(&evidence, str::to_owned);
        let micros = |time: &str| timeline.micros(time.parse().unwrap());
        (micros(later) - micros(earlier)) / SECOND
    }

    #[test]
    fn times_with_no_year_stay_close_across_the_ends_of_years_and_of_february() {
        for (earlier, later) in [
            ("--12-31T23:59:55", "--01-01T00:00:15"),
            ("--12-31T23:59:55", "2026-01-01T00:00:15"),
            ("2025-12-31T23:59:55", "--01-01T00:00:15"),
            ("--02-28T23:59:55", "--03-01T00:00:15"),
            ("--02-29T23:59:55", "--03-01T00:00:15"),
            ("--02-28T23:59:55", "2026-03-01T00:00:15"),
        ] {
            assert_eq!(seconds_between(earlier, later), 20, "{earlier} {later}");
        }
    }
}
