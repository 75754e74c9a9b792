//! One thing that was seen, by any source. It names no cause.

use super::catalog::cause::Cause;
use super::catalog::cost::Cost;
use super::catalog::kind::Kind;
use super::catalog::tag::Tags;
use super::counters::Badness;
use super::record::Record;
use super::world::component::{Component, HostId, JobId};
use super::world::timeline::Period;
use crate::model::fabric::PortId;
use crate::model::incident::{CableEnd, Observation, Severity};
use crate::wire::id::DrPath;

/// An adapter, as far as it is known.
#[derive(Clone, Debug)]
pub struct Endpoint<'a> {
    pub host: HostId<'a>,
    pub device: Option<&'a str>,
    /// The ports of the topology that it may be.
    pub ports: Vec<PortId>,
    /// Whether it is the one of `ports`, and not perhaps a port that the topology lacks.
    pub is_placed: bool,
}

impl Endpoint<'_> {
    /// Its port in the topology, if it is known which that is.
    pub fn placed_port(&self) -> Option<PortId> {
        self.ports.first().copied().filter(|_| self.is_placed)
    }
}

pub enum Site<'a> {
    At(Endpoint<'a>),
    Between(Endpoint<'a>, Option<Endpoint<'a>>),
    /// The observer has worked out which components fit, and how well.
    Among(Vec<(Component<'a>, Cost)>),
    Unplaced,
}

/// How the requests on one route of a scan fared.
pub struct Probed {
    pub path: DrPath,
    pub answered: u32,
    pub lost: u32,
}

/// What was measured, for a symptom that is in no log.
#[derive(Default)]
pub struct Reading<'a> {
    pub lines: Vec<Observation>,
    /// How many things it tells of.
    pub count: u64,
    /// The port that a check is aimed at.
    pub port: Option<PortId>,
    pub port_number: Option<u8>,
    pub badness: Option<Badness>,
    pub taken: Option<Period<'a>>,
    pub probed: Option<Probed>,
    /// The index of the job whose failure it is.
    pub job: Option<usize>,
    /// Whether it is of error rates or of a module.
    pub is_of_quality: bool,
    /// Which part of a bad link it shows to be at fault.
    pub finer_cause: Option<&'static Cause>,
    pub cable_end: Option<CableEnd>,
    /// What to call the end that it points at, if not `port`.
    pub culprit: Option<String>,
    /// What it shows to have followed from the fault.
    pub consequences: Vec<Observation>,
    /// The links that a pause storm holds up.
    pub held_links: Vec<Component<'a>>,
    /// Whether it names its adapter once a failure is put down to it, though it is harmless alone.
    pub names_adapter: bool,
}

/// When a symptom of a fault may be taken for the reason that traffic failed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Testimony {
    /// Unless their times are known not to fit.
    #[default]
    Firm,
    /// Only if their times are known to fit: the link came back, or every boot logs the same.
    IfTimed,
    /// Only if the traffic names this very adapter, which may be a spare one.
    IfNamed,
}

pub struct Symptom<'a> {
    pub kind: Kind,
    pub site: Site<'a>,
    /// Of it alone.
    pub severity: Severity,
    /// What it costs to leave it unexplained, if chance can explain it.
    pub tolerance: Option<Cost>,
    /// How many independent signs of a fault it is worth. High confidence needs two.
    pub signs: u64,
    pub testimony: Testimony,
    pub tags: Tags,
    pub period: Option<Period<'a>>,
    pub records: Vec<&'a Record<'a>>,
    pub echoes: Vec<&'a Record<'a>>,
    pub reading: Option<Box<Reading<'a>>>,
    /// The ports at which it speaks of their node itself: a request was lost on entering there, or
    /// the link changed as the node left.
    pub entered: Vec<PortId>,
}

impl<'a> Symptom<'a> {
    /// `records` are in order of time.
    pub fn logged(kind: Kind, site: Site<'a>, records: Vec<&'a Record<'a>>) -> Self {
        let mut periods = records.iter().filter_map(|record| record.period);
        let mut period = periods.next();
        if let Some(period) = &mut period {
            periods.for_each(|other| period.extend(other));
        }
        Self {
            kind,
            site,
            severity: records.iter().map(|record| record.severity).max().unwrap_or(Severity::Info),
            tolerance: None,
            signs: 1,
            testimony: Testimony::default(),
            tags: Tags::default(),
            period,
            records,
            echoes: Vec::new(),
            reading: None,
            entered: Vec::new(),
        }
    }

    pub fn measured(kind: Kind, site: Site<'a>, severity: Severity, reading: Reading<'a>) -> Self {
        Self { severity, reading: Some(Box::new(reading)), ..Self::logged(kind, site, Vec::new()) }
    }

    pub fn job(&self) -> Option<JobId> {
        self.records.first().map(|record| record.job)
    }

    /// The two hosts, if it is between two that are known.
    pub fn pair(&self) -> Option<(&Endpoint<'a>, &Endpoint<'a>)> {
        match &self.site {
            Site::Between(own, Some(peer)) if own.host != peer.host => Some((own, peer)),
            _ => None,
        }
    }

    pub fn probed(&self) -> Option<&Probed> {
        self.reading.as_ref()?.probed.as_ref()
    }
}

impl Reading<'_> {
    pub fn of(line: impl Into<Observation>) -> Self {
        Self { lines: vec![line.into()], count: 1, ..Self::default() }
    }
}

/// All that was seen.
#[derive(Default)]
pub struct Observed<'a> {
    pub symptoms: Vec<Symptom<'a>>,
    /// For each part that a scan's requests crossed, how unlikely their answers are if it is the
    /// one that lost the others.
    pub answers: rustc_hash::FxHashMap<Component<'a>, Cost>,
}
