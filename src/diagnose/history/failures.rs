//! A part's records and readings into its failures, and its recovery.

use jiff::civil::Date;

use super::state::State;
use crate::diagnose::episode::EPISODE_GAP;
use crate::diagnose::world::World;
use crate::diagnose::world::timeline::STALE;
use crate::model::history::PartHistory;
use crate::model::incident::Suspect;
use crate::model::part_failure::{Occurrence, PartFailure};
use crate::model::time::{Clock, DAY, HOUR, MAX_ZONE_OFFSET, Span, Stamp};

/// A link that flaps is up at most moments, so a reading soon after its records proves nothing.
const QUIET: i64 = HOUR;

/// A time with no year as the latest that it can be. If the log is older, less is closed.
fn latest_by(time: Stamp, today: Date) -> Option<Stamp> {
    let end = Stamp::on(Clock::Local, today.at(0, 0, 0, 0)).micros + 2 * DAY;
    let in_year =
        |year| Some(Stamp::on(Clock::Local, time.shown().with().year(year).build().ok()?));
    (today.year() - 8..=today.year() + 1).rev().filter_map(in_year).find(|it| it.micros < end)
}

/// `time` on a clock that compares with those of readings.
fn with_year(world: &World<'_>, time: Stamp) -> Option<Stamp> {
    if time.clock == Clock::Yearless { latest_by(time, world.evidence.today?) } else { Some(time) }
}

/// The time of the reading since which the part has been healthy.
pub fn recovery(world: &World<'_>, states: &[State], occurrences: &[Occurrence]) -> Option<Stamp> {
    let mut ends = Vec::new();
    for it in occurrences {
        ends.push(with_year(world, it.span.filter(|_| it.is_of_link && !it.is_present)?.last)?);
    }
    let since_fault = states.rsplit(State::is_faulty).next()?;
    let had_errors = states.iter().rfind(|it| it.is_faulty()).is_some_and(State::has_many_errors);
    let needs_counters = had_errors || occurrences.iter().any(|it| it.needs_counters);
    let is_after = |state: &State, end: &Stamp| {
        let slack = if end.clock == state.time.clock { 0 } else { MAX_ZONE_OFFSET };
        state.time.micros - end.micros >= QUIET + slack
    };
    let is_doubtful =
        |it: &State| it.errors.is_some_and(|it| !it.are_clean) || needs_counters && it.has_losses;
    let mut since_doubt = since_fault.rsplit(is_doubtful).next()?.iter();
    let proof = since_doubt
        .find(|it| it.is_healthy(needs_counters) && ends.iter().all(|end| is_after(it, end)));
    proof.map(|state| state.time)
}

enum Sighting<'s> {
    Logged(Span, &'s Occurrence),
    Read(&'s State),
}

/// The failure that nothing has yet shown to be over.
struct Open {
    end: i64,
    /// Whether a reading showed it, so that it lasts until another does not.
    is_held: bool,
    needs_counters: bool,
}

fn failures(world: &World<'_>, states: &[State], occurrences: &[Occurrence]) -> Vec<PartFailure> {
    let position = |time: Stamp| match with_year(world, time) {
        Some(time) if !states.is_empty() => time.micros,
        _ => world.timeline.micros(time),
    };
    let logged = occurrences.iter().filter_map(|it| Some(Sighting::Logged(it.span?, it)));
    let mut sightings: Vec<_> = logged.chain(states.iter().map(Sighting::Read)).collect();
    sightings.sort_by_cached_key(|it| match it {
        Sighting::Logged(span, _) => position(span.first),
        Sighting::Read(state) => position(state.time),
    });
    let (mut failures, mut open) = (Vec::<PartFailure>::new(), None::<Open>);
    let mut plugs: &[String] = &[];
    for sighting in sightings {
        let (span, gap, is_held, needs_counters) = match sighting {
            // A link that goes down again was up in between. Damage goes on while nobody looks.
            Sighting::Logged(span, it) => {
                (span, if it.is_event { EPISODE_GAP } else { STALE }, false, it.needs_counters)
            }
            Sighting::Read(state) => {
                if !state.serial_numbers.is_empty() {
                    plugs = &state.serial_numbers;
                }
                if !state.is_faulty() {
                    open.take_if(|it| {
                        state.is_healthy(it.needs_counters) && state.time.micros > it.end
                    });
                    continue;
                }
                (Span::at(state.time), STALE, true, state.has_many_errors())
            }
        };
        let end = position(span.last);
        let goes_on = |it: &&mut Open| it.is_held || position(span.first) - it.end <= gap;
        match open.as_mut().filter(goes_on).zip(failures.last_mut()) {
            Some((open, failure)) => {
                if end > open.end {
                    (open.end, failure.last) = (end, Some(span.last));
                }
                open.is_held |= is_held;
                open.needs_counters |= needs_counters;
                if failure.serial_numbers.is_empty() {
                    failure.serial_numbers = plugs.to_vec();
                }
            }
            None => {
                let (first, last) = (Some(span.first), Some(span.last));
                failures.push(PartFailure {
                    first,
                    last,
                    is_over: false,
                    serial_numbers: plugs.to_vec(),
                });
                open = Some(Open { end, is_held, needs_counters });
            }
        }
    }
    // What has no time may be the last failure, unless that is known to be over.
    if open.is_none()
        && occurrences.iter().any(|it| it.span.is_none() && (it.is_present || failures.is_empty()))
    {
        failures.push(PartFailure { serial_numbers: plugs.to_vec(), ..PartFailure::default() });
    }
    failures
}

pub fn history(
    world: &World<'_>,
    part: Suspect,
    states: &[State],
    occurrences: &[Occurrence],
) -> PartHistory {
    let plugs = states.iter().rev().map(|it| &it.serial_numbers).find(|it| !it.is_empty());
    let (mut failures, closed) =
        (failures(world, states, occurrences), recovery(world, states, occurrences));
    for (later, failure) in failures.iter_mut().rev().enumerate() {
        failure.is_over = later > 0 || closed.is_some();
    }
    PartHistory { part, failures, closed, serial_numbers: plugs.cloned().unwrap_or_default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_with_no_year_is_never_taken_for_older_than_it_may_be() {
        for (time, today, wanted) in [
            ("--12-20T10:00:00", "2026-12-31", "2026-12-20T10:00:00"),
            ("--12-20T10:00:00", "2027-01-05", "2026-12-20T10:00:00"),
            // The log's zone may be ahead of this host's.
            ("--01-01T03:00:00", "2026-12-31", "2027-01-01T03:00:00"),
            ("--02-29T10:00:00", "2026-06-01", "2024-02-29T10:00:00"),
        ] {
            let latest = latest_by(time.parse().unwrap(), today.parse().unwrap());
            assert_eq!(latest.unwrap().to_string(), wanted);
        }
    }
}
