//! Everything that was read, as a bounded summary.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;

use super::account::Account;
use super::alert::Alert;
use super::benchmark::Benchmark;
use super::ethernet::Listing;
use super::fabric::{Fabric, Reading};
use super::flight::FlightDump;
use super::host::Host;
use super::job_adapters::JobAdapters;
use super::job_log::JobLogs;
use super::log::LogEvidence;
use super::omission::{Omission, OmissionKind};
use super::site::SiteFile;
use super::{InputName, Name};
use crate::wire::id::Guid;
use crate::wire::number::{counted, grouped};

/// So many unknown inputs are named in a sentence.
pub(crate) const NAMED_INPUTS: usize = 3;

/// What an input holds. Of several, the first counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum InputFormat {
    /// A snapshot or a bundle of ibwhy's.
    Snapshot,
    /// Lines of a known program, with or without a failure; also ibwhy's event lines.
    Log,
    /// A known tool's output, or a file of names.
    Tool,
    /// A dump of PyTorch's Flight Recorder.
    FlightRecorder,
    /// A report of ibwhy's, which is passed over.
    Report,
    /// Nothing in it comes from a program or tool that ibwhy knows.
    Unknown,
    /// It could not be read; `problems` says why.
    Unread,
    /// Nothing but white space.
    Empty,
}

/// What the inputs say, ready to be diagnosed.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub(crate) log: LogEvidence,
    pub(crate) job_logs: JobLogs,
    pub(crate) job_adapters: JobAdapters,
    pub(crate) accounts: Vec<Account>,
    pub(crate) benchmarks: Vec<Benchmark>,
    pub(crate) fabrics: Vec<Fabric>,
    pub(crate) hosts: Vec<(InputName, Host)>,
    pub(crate) readings: Vec<Reading>,
    /// What switches and hosts print of their Ethernet ports.
    pub(crate) ethernet: Vec<Listing>,
    /// ibdiagnet's own errors and warnings, by input and line.
    pub(crate) alerts: Vec<Alert>,
    /// Sorted by input.
    pub(crate) flight_dumps: Vec<FlightDump>,
    /// What the operator calls nodes.
    pub(crate) names: BTreeMap<Guid, Name>,
    /// The subnet manager's node, as the user gave it.
    pub(crate) manager: Option<String>,
    pub(crate) site: Arc<SiteFile>,
    /// The site files among the inputs that are not `site`.
    pub(crate) unused_site_files: Vec<String>,
    /// The day of the report, as a diagnosis has no clock.
    pub(crate) today: Option<jiff::civil::Date>,
    /// How many records lay outside the time that was asked for.
    pub(crate) out_of_time: u64,
    /// How many lines ibwhy itself had printed for people or for other programs.
    pub(crate) own_lines: u64,
    /// How many listings and snapshots were copies of others.
    pub(crate) repeated_listings: u64,
    /// Every file.
    pub(crate) inputs: BTreeMap<InputName, InputFormat>,
    pub(crate) files: u64,
    pub(crate) lines: u64,
    pub(crate) problems: Vec<Problem>,
}

impl Evidence {
    /// The inputs that could not be read, or not whole. What could be read of them is kept.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Notes one more thing that `input` holds.
    pub(crate) fn add_input(&mut self, input: &InputName, format: InputFormat) {
        let known = self.inputs.entry(input.clone()).or_insert(format);
        *known = format.min(*known);
    }

    /// The unknown inputs, but for those that a problem already names.
    pub(crate) fn unknown_inputs(&self) -> Vec<&str> {
        let named: BTreeSet<&str> = self.problems.iter().map(|it| it.file.as_str()).collect();
        let unknown = self.inputs.iter().filter(|(_, format)| **format == InputFormat::Unknown);
        unknown.map(|(input, _)| &**input).filter(|input| !named.contains(input)).collect()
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
        let unknown = self.unknown_inputs();
        let mut names = unknown[..unknown.len().min(NAMED_INPUTS)].join(", ");
        if unknown.len() > NAMED_INPUTS {
            names += &format!(" and {} more", grouped((unknown.len() - NAMED_INPUTS) as u64));
        }
        let text = format!("Recognised nothing in {}: {names}.", counted(unknown.len(), "file"));
        add(OmissionKind::Unknown, unknown.len() as u64, text);
        if self.is_only_empty_inputs() {
            let text = "The input is empty; check the command that made it.".to_owned();
            add(OmissionKind::Unknown, self.inputs.len() as u64, text);
        }
        for file in &self.unused_site_files {
            let text = format!("Did not apply the site file {file}; name it with --config.");
            add(OmissionKind::Unchecked, 1, text);
        }
        let text = format!("Left out {} from other times.", counted(self.out_of_time, "record"));
        add(OmissionKind::OutOfTime, self.out_of_time, text);
        for Omission { kind, count, text } in self.log.omissions() {
            add(kind, count, text);
        }
        if let Some(last) = self.job_logs.dropped_up_to() {
            let text = format!("Too many ranks failed: gave no verdict on the files up to {last}.");
            add(OmissionKind::Unread, 1, text);
        }
        if let Some(last) = self.job_logs.unplaced_up_to() {
            let text =
                format!("Too many ranks: did not keep their hosts in the files up to {last}.");
            add(OmissionKind::OverLimit, 1, text);
        }
        let jobs = self.accounts.iter().filter(|it| it.has_too_many_nodes).count() as u64;
        let text =
            format!("Too many nodes in sacct: did not keep those of {}.", counted(jobs, "job"));
        add(OmissionKind::OverLimit, jobs, text);
        let text = "Too many jobs: did not compare the adapters of all their hosts.".to_owned();
        add(OmissionKind::OverLimit, self.job_adapters.has_overflowed.into(), text);
        for (count, what) in [(self.log.repeats, "record"), (self.repeated_listings, "listing")] {
            let text = format!("Passed over {} given more than once.", counted(count, what));
            add(OmissionKind::Repeated, count, text);
        }
        let text = format!("Passed over {} of ibwhy's own output", counted(self.own_lines, "line"));
        if self.is_only_own_output() {
            let text = format!("{text}; give it the files that the report was made from.");
            add(OmissionKind::Unread, self.own_lines, text);
        } else {
            add(OmissionKind::Repeated, self.own_lines, format!("{text}."));
        }
        omissions
    }

    /// A command that failed leaves such an input. Beside other evidence, one hides nothing.
    fn is_only_empty_inputs(&self) -> bool {
        self.inputs.values().all(|format| *format == InputFormat::Empty)
            && self.fabrics.is_empty()
            && self.hosts.is_empty()
    }

    /// Of a list of events, only the lines that the search finds are counted, so few are enough.
    fn is_only_own_output(&self) -> bool {
        let has_evidence = self.log.records() > 0
            || !self.fabrics.is_empty()
            || !self.hosts.is_empty()
            || !self.ethernet.is_empty()
            || !self.alerts.is_empty()
            || !self.flight_dumps.is_empty();
        !has_evidence && self.own_lines * 20 > self.lines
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

impl Problem {
    pub(crate) fn new(file: impl ToString, reason: impl ToString) -> Self {
        Self { file: file.to_string(), reason: reason.to_string(), skipped: false }
    }
}
