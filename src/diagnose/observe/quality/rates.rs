//! Bit error rates, against their limits and against the links that are like theirs.

use std::collections::BTreeMap;

use super::verdict::{Side, Verdict};
use crate::diagnose::catalog::error_rates::{LinkClass, NEAR, NORMAL, Signalling};
use crate::diagnose::catalog::measured::quality::{BIT_ERRORS, HIGH_RATE, MARGINAL, TOO_EARLY};
use crate::diagnose::words::after;
use crate::wire::number::{counted, duration};

/// Fewer ports than this do not show what is usual.
const LEAST_ALIKE: usize = 8;
/// In a cluster of 30,000 ports, 99% had a raw rate under 25 times the median.
const OUTLIER: f64 = 1000.0;
/// A raw rate under this is sound, however much better the others are.
pub const SOUND_RAW: f64 = 1e-7;
/// Where most links are over the raw limit, one must be this much worse to be singled out.
const WORSE_THAN_MOST: f64 = 10.0;
/// So few errors may be one burst, as when the link came up.
const BURST: u64 = 10;

#[derive(Clone, Copy)]
struct Usual {
    raw: f64,
    ports: usize,
}

/// The median raw rate of each class of link.
pub struct Medians(BTreeMap<LinkClass, Usual>);

impl Medians {
    pub fn of<'s>(sides: impl Iterator<Item = &'s Side<'s>>) -> Self {
        let mut rates: BTreeMap<LinkClass, Vec<f64>> = BTreeMap::new();
        for side in sides.filter(|side| side.class().signalling.is_some()) {
            rates.entry(side.class()).or_default().extend(side.quality.raw_ber);
        }
        rates.retain(|_, rates| rates.len() >= LEAST_ALIKE);
        let median = |(class, mut rates): (LinkClass, Vec<f64>)| {
            rates.sort_by(f64::total_cmp);
            (class, Usual { raw: rates[rates.len() / 2], ports: rates.len() })
        };
        Self(rates.into_iter().map(median).collect())
    }
}

/// One of a port's three rates.
struct Stage {
    name: &'static str,
    rate: f64,
    errors: Option<u64>,
    limit: f64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Sound,
    Near,
    /// Over the limit, in a reading too short to tell.
    Unsettled,
    Over,
}

/// As `5e-13` or `2.4e-4`.
fn shown(rate: f64) -> String {
    if rate == 0.0 { "0".to_owned() } else { format!("{rate:.1e}").replace(".0e", "e") }
}

/// As `NDR with retransmission on copper`.
fn described(class: LinkClass) -> String {
    let link = match class.signalling {
        Some(Signalling::InfiniBand(speed)) => speed.name(),
        Some(Signalling::Ethernet) => return "Ethernet".to_owned(),
        None => return "any link".to_owned(),
    };
    let resends = if class.has_retransmission == Some(true) { " with retransmission" } else { "" };
    let cable = if class.is_copper == Some(true) { " on copper" } else { "" };
    format!("{link}{resends}{cable}")
}

impl Stage {
    fn level(&self, side: &Side<'_>) -> Level {
        let is_burst = side.quality.minutes_since_clear.is_none()
            && self.errors.is_some_and(|errors| (1..BURST).contains(&errors));
        if self.rate <= self.limit {
            if self.rate > self.limit * NEAR { Level::Near } else { Level::Sound }
        } else if is_burst || self.rate * side.quality.maturity() <= self.limit {
            Level::Unsettled
        } else {
            Level::Over
        }
    }

    fn line(&self, side: &Side<'_>) -> String {
        let minutes = side.quality.minutes_since_clear.map(|minutes| duration(minutes * 60.0));
        let errors = self.errors.filter(|it| *it > 0).map(|it| counted(it, "error"));
        format!(
            "The {} bit error rate at {} is {}{}{}; the limit for {} is {}",
            self.name,
            side.place,
            shown(self.rate),
            after(", from ", errors),
            after(" in ", minutes),
            described(side.class()),
            shown(self.limit),
        )
    }
}

/// The rates that are left after FEC, the one that programs feel first.
fn corrected(side: &Side<'_>) -> Vec<Stage> {
    let (quality, limits) = (side.quality, side.class().limits());
    let stage =
        |name, rate: Option<f64>, errors, limit| Some(Stage { name, rate: rate?, errors, limit });
    let symbol = stage("symbol", quality.symbol_ber, quality.symbol_errors, limits.symbol);
    let effective =
        stage("effective", quality.effective_ber, quality.effective_errors, limits.effective);
    [symbol, effective].into_iter().flatten().collect()
}

fn verdict(level: Level, line: String) -> Option<Verdict> {
    match level {
        Level::Sound => None,
        Level::Near => Some(Verdict::note(HIGH_RATE, line)),
        Level::Unsettled => Some(Verdict::note(TOO_EARLY, line)),
        Level::Over => Some(Verdict::fault(BIT_ERRORS, line)),
    }
}

fn of_raw(side: &Side<'_>, medians: &Medians, is_corrected: bool) -> Option<Verdict> {
    let limit = side.class().limits().raw;
    let raw = Stage { name: "raw", rate: side.quality.raw_ber?, errors: None, limit };
    let (mut level, mut line) = (raw.level(side), raw.line(side));
    if let Some(usual) = medians.0.get(&side.class()) {
        let settled = raw.rate * side.quality.maturity();
        let is_outlier = settled >= SOUND_RAW && settled > usual.raw * OUTLIER;
        let is_like_most = usual.raw > limit && raw.rate < usual.raw * WORSE_THAN_MOST;
        level = match level {
            Level::Over if is_like_most && is_corrected => Level::Near,
            Level::Sound | Level::Near if is_outlier && settled > limit * NORMAL => Level::Over,
            Level::Sound if is_outlier => Level::Near,
            level => level,
        };
        let ports = counted(usual.ports, "port");
        line += &format!(", and the median of {ports} like it is {}", shown(usual.raw));
    }
    let loses_nothing = level == Level::Over && (is_corrected || raw.rate <= limit);
    let verdict = verdict(level, line)?;
    Some(if loses_nothing { Verdict { kind: MARGINAL, ..verdict } } else { verdict })
}

pub fn judge(side: &Side<'_>, medians: &Medians) -> Vec<Verdict> {
    let stages = corrected(side);
    let is_corrected = !stages.is_empty() && stages.iter().all(|it| it.level(side) != Level::Over);
    let verdicts = stages.iter().filter_map(|it| verdict(it.level(side), it.line(side)));
    verdicts.chain(of_raw(side, medians, is_corrected)).collect()
}
