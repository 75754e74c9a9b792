//! What an incident keeps so that it can be drawn.

use super::event::Completion;
use super::fabric::PortId;
use super::log::Sample;
use super::time::Span;

/// No picture is legible with more of each.
pub const MAX_EXHIBITS: usize = 8;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exhibits {
    /// The ends of the suspect link, or a port of the suspect node.
    pub suspect: Vec<PortId>,
    /// Paths that failed: the ports by which they leave and enter.
    pub paths: Vec<Vec<(PortId, PortId)>>,
    /// When its records were written, and how many.
    pub times: Vec<(Span, u64)>,
    /// Some of its records, with what they say of a completion.
    pub samples: Vec<(Sample, Option<Completion>)>,
}
