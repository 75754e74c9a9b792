//! Each part's failures on one axis of time, and the error rates that grow.

use maud::{Markup, html};

use crate::diagnose::history::words;
use crate::diagnose::world::World;
use crate::model::history::{History, Measure, PartHistory, Trend};
use crate::model::time::{Clock, Stamp};
use crate::report::terminal::printable as text;
use crate::wire::number::counted;

/// Of each list. JSON has them all.
const MAX_PLOTTED: usize = 30;
const WIDTH: f64 = 900.0;
const MARGIN: f64 = 6.0;
const ROW_HEIGHT: f64 = 16.0;
const PLOT_HEIGHT: f64 = 70.0;
const LABEL_HEIGHT: f64 = 18.0;

/// From the earliest of some times to the latest.
struct Axis<'a> {
    world: &'a World<'a>,
    first: Stamp,
    last: Stamp,
}

impl<'a> Axis<'a> {
    fn of(world: &'a World<'a>, times: &[Stamp]) -> Option<Self> {
        // Times with no year are placed by one that has it.
        let known = times.iter().copied().min_by_key(|time| time.clock)?;
        let axis = Self { world, first: known, last: known };
        let first = times.iter().copied().min_by_key(|time| axis.micros(*time))?;
        let last = times.iter().copied().max_by_key(|time| axis.micros(*time))?;
        Some(Self { world, first: axis.with_year(first), last: axis.with_year(last) })
    }

    fn with_year(&self, time: Stamp) -> Stamp {
        match time.since(self.last) {
            Some((micros, _)) if time.clock == Clock::Yearless => {
                Stamp { micros: self.last.micros + micros, ..self.last }
            }
            _ => time,
        }
    }

    fn micros(&self, time: Stamp) -> i64 {
        self.world.timeline.micros(self.with_year(time))
    }

    fn x(&self, time: Stamp) -> f64 {
        let [first, time, last] = [self.first, time, self.last].map(|it| self.micros(it));
        let share = ((time - first) as f64 / (last - first).max(1) as f64).clamp(0.0, 1.0);
        (MARGIN + share * (WIDTH - 3.0 * MARGIN)).round()
    }

    /// `marks` above this axis, `height` high.
    fn plot(&self, label: &str, height: f64, marks: Markup) -> Markup {
        html! {
            svg width=(WIDTH) viewBox={ "0 0 " (WIDTH) " " (height + LABEL_HEIGHT) } role="img" aria-label=(label) {
                line x1="0" y1=(height) x2=(WIDTH) y2=(height) {}
                (marks)
                text x="0" y=(height + LABEL_HEIGHT - 3.0) { (words::day(self.first)) }
                text x=(WIDTH) y=(height + LABEL_HEIGHT - 3.0) text-anchor="end" { (words::day(self.last)) }
            }
        }
    }
}

fn failures(axis: &Axis<'_>, part: &PartHistory) -> Markup {
    let marks = html! {
        @for failure in &part.failures {
            @let (from, to) = (axis.x(failure.first.unwrap_or(axis.last)), axis.x(failure.last.unwrap_or(axis.last)));
            rect.failure x=(from) y="0" width=((to - from).max(MARGIN)) height=(ROW_HEIGHT) { title { (words::days(failure)) } }
        }
        @if let Some(time) = part.closed {
            circle.healthy cx=(axis.x(time)) cy=(ROW_HEIGHT / 2.0) r="5" { title { (words::closed(time)) } }
        }
    };
    axis.plot("Failures over time", ROW_HEIGHT, marks)
}

fn rates(axis: &Axis<'_>, trend: &Trend) -> Markup {
    let positive = || trend.points.iter().map(|it| it.value).filter(|value| *value > 0.0);
    let (least, most) = (positive().fold(f64::MAX, f64::min), positive().fold(0.0, f64::max));
    let y = |value: f64| {
        let share = match trend.measure {
            Measure::ErrorsPerDay => value / most,
            // Bit error rates differ by orders of magnitude.
            Measure::RawBer => (value.max(least) / least).ln() / (most / least).ln(),
        };
        (PLOT_HEIGHT - share * (PLOT_HEIGHT - MARGIN)).round()
    };
    let corners = trend.points.iter().map(|it| format!("{},{}", axis.x(it.time), y(it.value)));
    let marks = html! {
        polyline points=(Vec::from_iter(corners).join(" ")) {}
        @for it in &trend.points {
            circle cx=(axis.x(it.time)) cy=(y(it.value)) r="3" {
                title { (words::day(it.time)) ": " (words::value(trend.measure, it.value)) }
            }
        }
        text x="0" y="12" { "up to " (words::value(trend.measure, most)) }
    };
    axis.plot("Error rate over time", PLOT_HEIGHT, marks)
}

pub fn of(world: &World<'_>, history: &History) -> Markup {
    let parts = &history.parts[..history.parts.len().min(MAX_PLOTTED)];
    let trends = &history.growing[..history.growing.len().min(MAX_PLOTTED)];
    let spans = parts.iter().flat_map(|it| &it.failures).flat_map(|it| [it.first, it.last]);
    let mut times: Vec<Stamp> = spans.chain(parts.iter().map(|it| it.closed)).flatten().collect();
    times.extend(trends.iter().flat_map(|it| &it.points).map(|point| point.time));
    let Some(axis) = Axis::of(world, &times) else { return html! {} };
    let more = history.parts.len() + history.growing.len() - parts.len() - trends.len();
    html! {
        section.info {
            h2 { "History" }
            @for it in parts {
                figure { figcaption { b { (text(&it.part.to_string())) } " " (text(&words::of_part(it))) } (failures(&axis, it)) }
            }
            @for it in trends {
                figure { figcaption { b { (text(&it.part.to_string())) } " " (words::of_trend(it)) } (rates(&axis, it)) }
            }
            @if more > 0 { p { "The text report with -v, and JSON, have " (counted(more, "more part")) "." } }
        }
    }
}
