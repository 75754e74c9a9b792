//! One unbroken fault of a part.

use serde::Serialize;
use serde_with::skip_serializing_none;

use super::time::{Span, Stamp};

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub struct PartFailure {
    /// When it was first seen.
    pub first: Option<Stamp>,
    pub last: Option<Stamp>,
    /// Whether a healthy reading, or the part's next failure, shows that it ended.
    pub is_over: bool,
    /// Of the part's plugs, where a reading of that time or before has them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub serial_numbers: Vec<String>,
}

/// What a finding adds to its part's history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    /// Of its records, if they have a time of day.
    pub span: Option<Span>,
    /// Whether the latest reading shows it.
    pub is_present: bool,
    /// Whether it is of something that happens at one moment, as a link going down does.
    pub is_event: bool,
    /// Whether the link may be up and still have it, so that only its counters show a recovery.
    pub needs_counters: bool,
    /// Whether a link that works shows it to be over.
    pub is_of_link: bool,
    /// Whether its cause is the cable or a module, whichever of those it is.
    pub is_of_cable: bool,
}
