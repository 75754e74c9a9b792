//! Everything that was read, as a bounded summary.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::fabric::{Fabric, Reading};
use super::host::Host;
use super::log::{Coarseness, LogEvidence};
use super::omission::{Omission, OmissionKind};
use super::{InputName, Name};
use crate::wire::id::Guid;
use crate::wire::number::counted;

/// What the inputs say, ready to be diagnosed.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub(crate) log: LogEvidence,
    pub(crate) fabrics: Vec<Fabric>,
    pub(crate) hosts: Vec<(InputName, Host)>,
    pub(crate) readings: Vec<Reading>,
    /// What the operator calls nodes.
    pub(crate) names: BTreeMap<Guid, Name>,
    /// The subnet manager's node, as the user gave it.
    pub(crate) manager: Option<String>,
    /// How many records lay outside the time that was asked for.
    pub(crate) out_of_time: u64,
    pub(crate) files: u64,
    pub(crate) lines: u64,
    pub(crate) problems: Vec<Problem>,
}

impl Evidence {
    /// The inputs that could not be read, or not whole. What could be read of them is kept.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// What the reading left out.
    pub(crate) fn omissions(&self) -> Vec<Omission> {
        let mut omissions = Vec::new();
        let mut add = |kind, count: u64, text: String| {
            if count > 0 {
                omissions.push(Omission { kind, count, text });
            }
        };
        let files = |skipped: bool| {
            let problems = self.problems.iter().filter(|problem| problem.skipped == skipped);
            problems.map(|problem| &problem.file).collect::<BTreeSet<_>>().len() as u64
        };
        let (failed, skipped) = (files(false), files(true));
        let text = format!("Could not read all of {}.", counted(failed, "input"));
        add(OmissionKind::Unread, failed, text);
        let text = format!("Skipped {} with no text.", counted(skipped, "file"));
        add(OmissionKind::Unread, skipped, text);
        let text = format!("Left out {} from other times.", counted(self.out_of_time, "record"));
        add(OmissionKind::OutOfTime, self.out_of_time, text);
        if self.log.coarseness >= Coarseness::NoParticulars {
            let text =
                "The records were too varied to keep all their details; the counts are exact.";
            add(OmissionKind::OverLimit, self.log.records(), text.to_owned());
        }
        omissions
    }
}

/// Why an input was not read whole.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, thiserror::Error, schemars::JsonSchema,
)]
#[error("{file}: {reason}")]
#[non_exhaustive]
pub struct Problem {
    /// The input.
    pub file: String,
    /// The cause, in words.
    pub reason: String,
    /// Whether it only lay in a folder or archive and is of a kind that holds no evidence.
    pub skipped: bool,
}
