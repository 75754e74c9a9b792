//! What became of parts over time.

use serde::Serialize;
use serde_with::skip_serializing_none;

use super::incident::Suspect;
use super::part_failure::PartFailure;
use super::time::Stamp;

/// What the inputs show of more than one moment.
#[derive(Clone, Debug, Default, Serialize, schemars::JsonSchema)]
pub struct History {
    /// The parts that failed more than once or have recovered, those that failed most first.
    pub parts: Vec<PartHistory>,
    /// The links whose error rate grows, the steepest first.
    pub growing: Vec<Trend>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub struct PartHistory {
    pub part: Suspect,
    /// The earliest first.
    pub failures: Vec<PartFailure>,
    /// The time of the reading that shows it to have recovered.
    pub closed: Option<Stamp>,
    /// Of its plugs, by the latest reading that has them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub serial_numbers: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// Of damage, at both ends, since the reading before.
    ErrorsPerDay,
    /// Before FEC, at the worse end.
    RawBer,
}

#[derive(Clone, Copy, Debug, Serialize, schemars::JsonSchema)]
pub struct Point {
    pub time: Stamp,
    pub value: f64,
}

#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub struct Trend {
    pub part: Suspect,
    pub measure: Measure,
    /// The earliest first.
    pub points: Vec<Point>,
}
