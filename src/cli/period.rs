//! `--since`, `--until` and `--timezone`.

use anyhow::{Context, bail};
use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use crate::model::time::{Clock, Stamp};
use crate::read::window::{Bounds, Window, resolve_bound};

/// The length of `2026-03-03`. A date's parser also takes a date with a time.
const DATE_LENGTH: usize = 10;

/// A date with no time means `time_of_day`.
fn bound(text: &str, time_of_day: Time, now: Timestamp) -> anyhow::Result<Stamp> {
    if let Ok(age) = text.parse::<Span>() {
        let then = TimeZone::UTC.to_datetime(now).checked_sub(age.abs())?;
        return Ok(Stamp::on(Clock::Utc, then));
    }
    match text.parse::<Date>() {
        Ok(date) if text.len() <= DATE_LENGTH => {
            Ok(Stamp::on(Clock::Local, date.to_datetime(time_of_day)))
        }
        _ => text.parse().ok().with_context(|| {
            format!("'{text}' is no time such as 2026-03-03, '2026-03-03 10:15' or 2h")
        }),
    }
}

/// The date in this host's zone.
pub fn today() -> Date {
    TimeZone::system().to_datetime(Timestamp::now()).date()
}

pub fn window(
    since: Option<&str>,
    until: Option<&str>,
    timezone: Option<&TimeZone>,
) -> anyhow::Result<Window> {
    let now = Timestamp::now();
    let is_age = [since, until].iter().flatten().any(|text| text.parse::<Span>().is_ok());
    // An age is measured on this host's clock, so logs with no zone are taken to be on it too.
    let log_zone = timezone.cloned().or_else(|| is_age.then(TimeZone::system));
    let mut window = Window { zone: log_zone.map(|zone| (zone, now)), bounds: None };
    if since.is_none() && until.is_none() {
        return Ok(window);
    }
    let since = since.map(|text| bound(text, Time::MIN, now)).transpose()?;
    let until = until.map(|text| bound(text, Time::MAX, now)).transpose()?;
    let zone = timezone.cloned().unwrap_or_else(TimeZone::system);
    let lacks_zone = [since, until].iter().flatten().any(|time| time.clock != Clock::Utc);
    let bounds = Bounds {
        since: since.map(|time| resolve_bound(time, &zone, now)),
        until: until.map(|time| resolve_bound(time, &zone, now)),
        zone: lacks_zone.then_some(zone),
        now,
    };
    if bounds.are_empty() {
        bail!("--until is before --since, so no record could be read");
    }
    window.bounds = Some(bounds);
    Ok(window)
}
