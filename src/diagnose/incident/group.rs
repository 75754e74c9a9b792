//! The findings that make one incident: one part's within hours, or the same trouble on many hosts.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::diagnose::catalog::kind::{KindId, Nature};
use crate::diagnose::episode::{self, EPISODE_GAP};
use crate::diagnose::finding::Finding;
use crate::diagnose::record::{InJob, Record, count};
use crate::diagnose::symptom::{Site, Symptom};
use crate::diagnose::world::component::{Component, JobId};
use crate::model::incident::Severity;
use crate::model::source::{Role, Source};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Likeness<'a> {
    /// A part that other hosts, or the subnet's own symptoms, point at.
    Part(Component<'a>),
    Trouble {
        kinds: BTreeSet<KindId>,
        source: Option<Source>,
        job: Option<JobId>,
        severity: Severity,
    },
}

/// Never empty. The worst comes first.
pub struct Group<'f, 'a>(pub Vec<Finding<'f, 'a>>);

/// Whether more than its own host's word places the finding.
pub fn is_pinpointed(finding: &Finding<'_, '_>) -> bool {
    let is_from_outside = |it: &Symptom<'_>| matches!(it.site, Site::Among(_) | Site::Between(..));
    match finding.part() {
        Some(
            Component::Link(_) | Component::Port(_) | Component::Switch(_) | Component::Manager,
        ) => true,
        // A setting that many hosts share is one trouble, also where it made a job fail.
        Some(_) => {
            finding.own().any(is_from_outside) && finding.lead().kind.nature != Nature::Local
                || finding.own().all(is_from_outside)
        }
        None => false,
    }
}

fn likeness<'a>(finding: &Finding<'_, 'a>) -> Likeness<'a> {
    let lead = finding.lead();
    let source = lead.records.first().map(|record| record.signature.source);
    let is_first_failure = lead.records.iter().any(|it| matches!(it.in_job, InJob::First(..)));
    let is_of_job = (source.is_some_and(|it| it.role() == Role::Job) || is_first_failure)
        && finding.fault.is_some();
    match finding.part().filter(|_| is_pinpointed(finding)) {
        Some(part) => Likeness::Part(part),
        None => {
            let job = lead.job().filter(|_| is_of_job);
            // An adapter that shows more than the others must not be lost among them.
            let readings =
                finding.own().filter(|it| it.reading.is_some() && it.severity > Severity::Info);
            let kinds = readings.chain([lead]).map(|symptom| symptom.kind.id()).collect();
            Likeness::Trouble { kinds, source, job, severity: finding.severity() }
        }
    }
}

/// `known` gives a finding's entry in the site file, which must hide no other finding.
pub fn gather<'f, 'a>(
    findings: Vec<Finding<'f, 'a>>,
    known: impl Fn(&Finding<'f, 'a>) -> Option<usize>,
) -> Vec<Group<'f, 'a>> {
    let mut alike: BTreeMap<_, Vec<Finding<'f, 'a>>> = BTreeMap::new();
    for finding in findings {
        alike
            .entry((likeness(&finding), finding.cause().map(|it| it.id), known(&finding)))
            .or_default()
            .push(finding);
    }
    let mut groups = Vec::new();
    for ((likeness, ..), findings) in alike {
        let is_routine = matches!(likeness, Likeness::Trouble { severity: Severity::Info, .. });
        let timed = findings.into_iter().map(|it| (it.period().filter(|_| !is_routine), it));
        for episode in
            episode::split(timed.collect(), |(period, _)| *period, (EPISODE_GAP, i64::MAX))
        {
            let mut findings: Vec<_> = episode.into_iter().map(|(_, finding)| finding).collect();
            findings.sort_by_cached_key(|finding| {
                let badness = finding.own().filter_map(|it| it.reading.as_ref()?.badness).max();
                Reverse((badness, finding.own().map(|it| count(&it.records)).sum::<u64>()))
            });
            groups.push(Group(findings));
        }
    }
    groups
}

impl<'f, 'a> Group<'f, 'a> {
    pub fn first(&self) -> &Finding<'f, 'a> {
        &self.0[0]
    }

    pub fn symptoms(&self) -> impl Iterator<Item = &'f Symptom<'a>> + Clone {
        self.0.iter().flat_map(Finding::own)
    }

    pub fn shows(&self, nature: Nature) -> bool {
        self.0.iter().any(|finding| finding.shows(nature))
    }

    /// The records of the symptoms that `is_wanted`, by time.
    pub fn records(&self, is_wanted: impl Fn(&Symptom<'a>) -> bool) -> Vec<&'a Record<'a>> {
        let symptoms = self.symptoms().filter(|symptom| is_wanted(symptom));
        let mut records: Vec<_> = symptoms.flat_map(|symptom| &symptom.records).copied().collect();
        records.sort_by_key(|record| record.index);
        records
    }

    pub fn echoes(&self) -> Vec<&'a Record<'a>> {
        let mut records: Vec<_> = self.0.iter().flat_map(Finding::echoes).collect();
        records.sort_by_key(|record| record.index);
        records
    }
}
