//! Putting records on one clock, and keeping those of a stretch of time.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::log::Item;
use crate::model::fact::{Claim, Fact};
use crate::model::time::{Clock, DAY, Stamp};

/// A leap day is at most this many years back.
const LEAP_YEARS_APART: i16 = 8;
const HALF_A_YEAR: i64 = 183 * DAY;

#[derive(Clone, Debug, Default)]
pub struct Window {
    /// The zone of times that name none, and the present, which gives the year to those that lack it.
    pub zone: Option<(TimeZone, Timestamp)>,
    pub bounds: Option<Bounds>,
}

/// The stretch of time that was asked for.
#[derive(Clone, Debug)]
pub struct Bounds {
    pub since: Option<Stamp>,
    pub until: Option<Stamp>,
    /// The zone of bounds that named none. Records that name none are compared in it too.
    pub zone: Option<TimeZone>,
    pub now: Timestamp,
}

/// `time` in the latest year that does not put it after `latest`, if it has no year.
fn with_year(time: Stamp, latest: Stamp) -> Stamp {
    if time.clock != Clock::Yearless {
        return time;
    }
    let in_year = |year| time.shown().with().year(year).build().ok();
    let last_year = latest.shown().year();
    let dates = (last_year - LEAP_YEARS_APART..=last_year).rev().filter_map(in_year);
    let mut stamps = dates.map(|shown| Stamp::on(Clock::Local, shown));
    stamps.find(|it| it.micros <= latest.micros).unwrap_or(time)
}

/// `time` in UTC, if it has a year and no zone.
fn in_zone(time: Stamp, zone: &TimeZone) -> Stamp {
    match time.clock {
        Clock::Local => zone.to_timestamp(time.shown()).map_or(time, Stamp::from),
        _ => time,
    }
}

/// No record is later than this, whatever its zone and its host's clock.
fn tomorrow(now: Timestamp) -> Stamp {
    Stamp { clock: Clock::Utc, micros: now.as_microsecond() + DAY }
}

impl Bounds {
    /// Whoever asks for a time long past reads a log of that time.
    fn latest(&self) -> Stamp {
        let until = self.until.filter(|until| until.clock == Clock::Utc);
        let near = until.map(|until| Stamp { micros: until.micros + HALF_A_YEAR, ..until });
        near.into_iter().fold(tomorrow(self.now), Stamp::min)
    }

    /// A time is left out only if it is known to lie outside.
    fn hold(&self, time: Stamp) -> bool {
        let time = with_year(time, self.latest());
        let time = self.zone.as_ref().map_or(time, |zone| in_zone(time, zone));
        !self.since.is_some_and(|since| is_before(time, since))
            && !self.until.is_some_and(|until| is_before(until, time))
    }

    pub fn are_empty(&self) -> bool {
        self.since.zip(self.until).is_some_and(|(since, until)| is_before(until, since))
    }
}

fn is_before(time: Stamp, other: Stamp) -> bool {
    other.since(time).is_some_and(|(micros, slack)| micros > slack)
}

/// A time that a user gave, in UTC unless it is an uptime.
pub fn resolve_bound(time: Stamp, zone: &TimeZone, now: Timestamp) -> Stamp {
    in_zone(with_year(time, tomorrow(now)), zone)
}

impl Window {
    /// The same, at a later present. A record with no year cannot be much later than that.
    pub fn at(&self, now: Timestamp) -> Self {
        Self { zone: self.zone.clone().map(|(zone, _)| (zone, now)), ..self.clone() }
    }

    /// `time` in UTC, if a zone was given and it is a time of day.
    pub fn resolve(&self, time: Stamp) -> Stamp {
        let Some((zone, now)) = &self.zone else { return time };
        let latest = match &self.bounds {
            Some(bounds) if bounds.until.is_some() => bounds.latest(),
            _ => tomorrow(*now),
        };
        in_zone(with_year(time, latest), zone)
    }

    /// Resolves the time of `item`, and says whether to keep it. Facts hold at any time.
    pub fn admits(&self, item: &mut Item) -> bool {
        if let Item::Relayed(_, inner) = item {
            return self.admits(inner);
        }
        if let Some(time) = item.time_mut() {
            *time = self.resolve(*time);
        }
        match (item, &self.bounds) {
            (Item::Event(event), Some(bounds)) => {
                event.instance.time.is_none_or(|time| bounds.hold(time))
            }
            (Item::Fact { fact: Fact { claim: Claim::LogEnd { time }, .. }, .. }, Some(bounds)) => {
                bounds.hold(*time)
            }
            _ => true,
        }
    }

    /// Whether `time`, as printed, is within the bounds.
    pub fn holds(&self, time: Stamp) -> bool {
        self.bounds.as_ref().is_none_or(|bounds| bounds.hold(self.resolve(time)))
    }
}
