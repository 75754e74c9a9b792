//! Times as logs print them, each saying what it lacks.

use std::fmt;
use std::str::FromStr;

use jiff::civil::DateTime;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// Microseconds in a second.
pub const SECOND: i64 = 1_000_000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;
pub const MAX_ZONE_OFFSET: i64 = 14 * HOUR;
/// Stands in for a missing year. It is a leap year, so that every date exists.
pub const STAND_IN_YEAR: i16 = 2000;

/// What a time is measured against. Only times on one clock compare as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Clock {
    /// A date and time with a zone: `2026-03-03T10:15:02Z`.
    Utc,
    /// No zone: `2026-03-03T10:15:02`.
    Local,
    /// No zone and no year: `--03-03T10:15:02`.
    Yearless,
    /// Seconds since the host booted: `+476.320742`.
    Uptime,
}

/// When a record was written.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
#[serde(into = "String", try_from = "String")]
pub struct Stamp {
    pub clock: Clock,
    /// Since boot on the uptime clock, else since 1970 began on that clock.
    pub micros: i64,
}

impl Stamp {
    /// The time that a wall clock shows.
    pub fn on(clock: Clock, shown: DateTime) -> Self {
        let since = shown.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0));
        let micros = since.as_secs() * SECOND + i64::from(since.subsec_micros());
        Self { clock, micros }
    }

    /// The time from `earlier` to this, and its slack: the largest error from an unknown zone.
    /// A missing year is taken to be the one that brings them closest.
    pub fn since(self, earlier: Self) -> Option<(i64, i64)> {
        let clocks = [self.clock, earlier.clock];
        if self.clock == earlier.clock {
            return Some((self.micros - earlier.micros, 0));
        } else if clocks.contains(&Clock::Uptime) {
            return None;
        } else if self.clock == Clock::Yearless {
            return earlier.since(self).map(|(micros, slack)| (-micros, slack));
        }
        let in_year = |year| {
            earlier
                .shown()
                .with()
                .year(year)
                .build()
                .ok()
                .map(|shown| Self::on(self.clock, shown).micros)
        };
        let year = self.shown().year();
        let nearest = (year - 1..=year + 1)
            .filter_map(in_year)
            .min_by_key(|micros| (self.micros - micros).abs());
        let from = if earlier.clock == Clock::Yearless { nearest? } else { earlier.micros };
        Some((self.micros - from, if clocks.contains(&Clock::Utc) { MAX_ZONE_OFFSET } else { 0 }))
    }

    /// The start of this time's minute.
    pub fn minute(self) -> Self {
        Self { micros: self.micros - self.micros.rem_euclid(MINUTE), ..self }
    }

    /// What a wall clock shows at this time.
    pub fn shown(self) -> DateTime {
        Offset::UTC.to_datetime(Timestamp::from_microsecond(self.micros).unwrap_or_default())
    }
}

impl From<Timestamp> for Stamp {
    fn from(time: Timestamp) -> Self {
        Self { clock: Clock::Utc, micros: time.as_microsecond() }
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.clock {
            Clock::Utc => write!(f, "{}Z", self.shown()),
            Clock::Local => write!(f, "{}", self.shown()),
            Clock::Yearless => write!(f, "-{}", &self.shown().to_string()[4..]),
            Clock::Uptime => write!(f, "+{}.{:06}", self.micros / SECOND, self.micros % SECOND),
        }
    }
}

impl FromStr for Stamp {
    type Err = jiff::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Some(seconds) = text.strip_prefix('+') {
            let uptime: SignedDuration = format!("{seconds}s").parse()?;
            let micros = Timestamp::from_duration(uptime)?.as_microsecond();
            Ok(Self { clock: Clock::Uptime, micros })
        } else if let Some(rest) = text.strip_prefix("--") {
            Ok(Self::on(Clock::Yearless, format!("{STAND_IN_YEAR}-{rest}").parse()?))
        } else if let Ok(time) = text.parse::<Timestamp>() {
            Ok(time.into())
        } else {
            Ok(Self::on(Clock::Local, text.parse()?))
        }
    }
}

impl From<Stamp> for String {
    fn from(stamp: Stamp) -> Self {
        stamp.to_string()
    }
}

impl TryFrom<String> for Stamp {
    type Error = jiff::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// From one record to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub first: Stamp,
    pub last: Stamp,
}

impl Span {
    pub fn at(time: Stamp) -> Self {
        Self { first: time, last: time }
    }

    /// The span of both or, if their clocks differ, the one whose clock says more.
    pub fn union(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        match a.zip(b) {
            Some((a, b)) if a.first.clock != b.first.clock => Some(a.min(b)),
            Some((a, b)) => Some(Self { first: a.first.min(b.first), last: a.last.max(b.last) }),
            None => a.or(b),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_clock_reads_back_what_it_wrote() {
        for (text, clock) in [
            ("2026-03-03T10:15:02.5Z", Clock::Utc),
            ("2026-03-03T10:15:02", Clock::Local),
            ("--02-29T10:15:02", Clock::Yearless),
            ("+476.320742", Clock::Uptime),
        ] {
            let stamp: Stamp = text.parse().unwrap();
            assert_eq!((stamp.clock, stamp.to_string().as_str()), (clock, text));
        }
    }
}
