//! The links whose error rate grows from one reading to the next.

use super::state::State;
use crate::model::history::{Measure, Point, Trend};
use crate::model::incident::Suspect;
use crate::model::time::{DAY, Stamp};

/// So many values must each be above the one before. Two may be a single bad day.
const RISING_POINTS: usize = 3;
/// Fewer errors than this, between the last two readings, may be chance.
const LEAST_ERRORS: u64 = 10;

/// By how much the last value must exceed the first. A bit error rate wanders severalfold with heat.
fn least_growth(measure: Measure) -> f64 {
    match measure {
        Measure::ErrorsPerDay => 2.0,
        Measure::RawBer => 10.0,
    }
}

/// The last value over the lowest that is not zero.
pub fn growth(trend: &Trend) -> f64 {
    let values = trend.points.iter().map(|point| point.value).filter(|value| *value > 0.0);
    values.clone().next_back().unwrap_or(0.0) / values.fold(f64::INFINITY, f64::min)
}

fn error_rates(states: &[State]) -> Vec<Point> {
    let counted: Vec<_> = states.iter().filter_map(|it| Some((it.time, it.errors?.rise))).collect();
    if counted.last().is_none_or(|(_, rise)| *rise < Some(LEAST_ERRORS)) {
        return Vec::new();
    }
    let point = |pair: &[(Stamp, Option<u64>)]| {
        let [(before, _), (time, rise)] = *pair else { return None };
        let (micros, _) = time.since(before).filter(|(it, doubt)| it > doubt)?;
        Some(Point { time, value: rise? as f64 * DAY as f64 / micros as f64 })
    };
    counted.windows(2).filter_map(point).collect()
}

pub fn of(part: &Suspect, states: &[State]) -> Vec<Trend> {
    let bers = states.iter().filter_map(|it| Some(Point { time: it.time, value: it.raw_ber? }));
    let series = [(Measure::ErrorsPerDay, error_rates(states)), (Measure::RawBer, bers.collect())];
    let grows = |trend: &Trend| {
        let last = trend.points.last_chunk::<RISING_POINTS>();
        last.is_some_and(|last| last.is_sorted_by(|one, next| one.value < next.value))
            && trend.points.iter().all(|it| last.is_some_and(|[.., last]| it.value <= last.value))
            && growth(trend) >= least_growth(trend.measure)
    };
    let trend = |(measure, points)| Trend { part: part.clone(), measure, points };
    series.into_iter().map(trend).filter(grows).collect()
}
