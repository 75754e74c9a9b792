//! A part's history within sentences.

use crate::diagnose::episode::EPISODE_GAP;
use crate::diagnose::words::after;
use crate::model::history::{Measure, PartHistory, Trend};
use crate::model::part_failure::PartFailure;
use crate::model::time::{Clock, Stamp};
use crate::wire::number::grouped;

/// Of a part that failed more often, the earlier dates are only counted.
const MAX_DATES: usize = 10;
const MAX_VALUES: usize = 5;

pub fn day(time: Stamp) -> String {
    let format = if time.clock == Clock::Yearless { "%b %-d" } else { "%Y-%m-%d" };
    time.shown().strftime(format).to_string()
}

/// As `Mar 2`, or `Mar 2 to Mar 4`.
pub fn days(failure: &PartFailure) -> String {
    let Some((first, last)) = failure.first.map(day).zip(failure.last.map(day)) else {
        return "undated".to_owned();
    };
    if first == last { first } else { format!("{first} to {last}") }
}

fn dates(failures: &[PartFailure]) -> String {
    let (earlier, listed) = failures.split_at(failures.len().saturating_sub(MAX_DATES));
    let dates = Vec::from_iter(listed.iter().map(days)).join(", ");
    if earlier.is_empty() { dates } else { format!("{dates} and {} earlier", earlier.len()) }
}

pub fn closed(time: Stamp) -> String {
    format!("Closed: it was healthy in the reading of {}.", day(time))
}

/// Which plugs it had when it last failed, and has now.
fn plugs(history: &PartHistory) -> Option<String> {
    let (then, now) = (&history.failures.last()?.serial_numbers, &history.serial_numbers);
    let earlier = history.failures.iter().flat_map(|failure| &failure.serial_numbers);
    let mut replaced: Vec<&str> =
        earlier.filter(|it| !now.contains(it)).map(String::as_str).collect();
    replaced.sort_unstable();
    replaced.dedup();
    match (now.join(" and "), replaced.join(" and ")) {
        _ if then.is_empty() && replaced.is_empty() => None,
        (now, replaced) if replaced.is_empty() => Some(format!("Serial number {now}.")),
        (now, replaced) => {
            Some(format!("It failed with serial number {replaced}, and now has {now}."))
        }
    }
}

/// What an incident's explanation says of its part.
pub fn of_incident(history: &PartHistory) -> Vec<String> {
    let is_long = |it: &PartFailure| {
        it.first
            .zip(it.last)
            .and_then(|(first, last)| last.since(first))
            .is_some_and(|(micros, _)| micros > EPISODE_GAP)
    };
    let sentence = match &history.failures[..] {
        [only] if is_long(only) => {
            format!("It failed once, and no reading shows it healthy in between: {}.", days(only))
        }
        [] | [_] if history.closed.is_none() => return Vec::new(),
        [] | [_] => return Vec::from_iter(plugs(history)),
        all => format!("The same part failed {} times: {}.", all.len(), dates(all)),
    };
    [sentence].into_iter().chain(plugs(history)).collect()
}

/// What follows a part's name in a list of those that failed.
pub fn of_part(history: &PartHistory) -> String {
    let times = match history.failures.len() {
        1 => "once".to_owned(),
        count => format!("{} times", grouped(count as u64)),
    };
    let healthy = after("; healthy since ", history.closed.map(day));
    format!("failed {times}: {}{healthy}.{}", dates(&history.failures), after(" ", plugs(history)))
}

pub fn value(measure: Measure, value: f64) -> String {
    match measure {
        Measure::ErrorsPerDay if value >= 10.0 => grouped(value.round() as u64),
        Measure::ErrorsPerDay => format!("{value:.1}"),
        Measure::RawBer => format!("{value:.1e}"),
    }
}

/// What follows a link's name in a list of those whose errors grow.
pub fn of_trend(trend: &Trend) -> String {
    let points = &trend.points[trend.points.len().saturating_sub(MAX_VALUES)..];
    let values = Vec::from_iter(points.iter().map(|it| value(trend.measure, it.value))).join(", ");
    let what = match trend.measure {
        Measure::ErrorsPerDay => "more and more errors a day",
        Measure::RawBer => "a growing raw bit error rate",
    };
    let [from, to] = [points.first(), points.last()].map(|it| after("", it.map(|it| day(it.time))));
    format!("has {what}: {values}, from {from} to {to}.")
}
