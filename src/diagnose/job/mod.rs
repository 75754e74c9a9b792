//! A verdict for each job: what failed first, whether it was the network, and what to do.
//! `docs/verdicts.md` gives the method.

mod accounts;
mod analysis;
mod culprit;
mod dumps;
mod failure;
mod fate;
mod first;
mod gather;
mod hang;
mod lead;
mod network;
mod outcome;
mod parts;
mod path;
mod quote;
mod role;
mod roster;
mod run;
mod sign;
mod verdict;
mod witness;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use self::analysis::Analysis;
use self::witness::Witnesses;
use super::observe::endpoint;
use super::record::Record;
use super::symptom::{Reading, Site, Symptom};
use super::world::World;
use super::world::component::HostId;
use crate::model::incident::{Anchor, Incident, Severity};
use crate::model::job::{Job, Recurrence};
use crate::model::omission::{Omission, OmissionKind};
use crate::model::time::Span;
use crate::wire::number::counted;

/// A job that failed on more hosts at once says nothing of any one of them.
const MAX_HOSTS_TO_RECUR: usize = 2;

/// The jobs of the inputs, each with what failed first in it.
pub struct Analyses<'a>(Vec<Analysis<'a>>);

impl<'a> Analyses<'a> {
    /// Also marks `records` with their parts in those jobs.
    pub fn of(
        world: &'a World<'a>,
        records: &mut [Record<'a>],
        left_out: &mut Vec<Omission>,
    ) -> Self {
        let gathered = gather::runs(world, records);
        if gathered.unused_accounts > 0 {
            let count = gathered.unused_accounts as u64;
            let text = format!(
                "Passed over {} in sacct whose output was not given.",
                counted(count, "job")
            );
            left_out.push(Omission { kind: OmissionKind::Optional, count, text });
        }
        let witnesses = Witnesses::among(if gathered.runs.is_empty() { &[] } else { records });
        let runs = gathered.runs.into_iter();
        let all: Vec<_> = runs.map(|run| Analysis::of(world, run, records, &witnesses)).collect();
        all.iter().enumerate().for_each(|(job, analysis)| analysis.mark(job, records));
        Self(all)
    }

    /// The symptoms of failures that no record shows, as only dumps or sacct do.
    pub fn unlogged(&self, world: &'a World<'a>) -> Vec<Symptom<'a>> {
        let mut symptoms = Vec::new();
        for (job, it) in self.0.iter().enumerate().filter(|(_, it)| it.leads.is_empty()) {
            if !it.found.failure.verdict().first.is_failure() {
                continue;
            }
            let site = match it.found.hosts.first() {
                Some(host) => Site::At(endpoint::on_host(world, HostId::Named(host), None, None)),
                None => Site::Unplaced,
            };
            let reading = Reading {
                lines: it.found.evidence.clone(),
                count: 1,
                job: Some(job),
                ..Reading::default()
            };
            symptoms.push(Symptom {
                period: it.found.time.map(|time| world.timeline.period(Span::at(time), "")),
                ..Symptom::measured(it.found.failure.kind(), site, Severity::Error, reading)
            });
        }
        symptoms
    }

    /// The failed jobs come first, in the order of their incidents.
    pub fn verdicts(&self, records: &[Record<'a>], incidents: &[Incident]) -> Vec<Job> {
        let mut owners: BTreeMap<Anchor, usize> = BTreeMap::new();
        for (index, incident) in incidents.iter().enumerate() {
            owners.extend(incident.anchors.iter().map(|anchor| (*anchor, index)));
        }
        let verdict = |(job, analysis): (usize, &Analysis<'a>)| {
            let anchors =
                analysis.leads.iter().map(|it| Anchor::Record(*it)).chain([Anchor::Job(job)]);
            let index = anchors.filter_map(|anchor| owners.get(&anchor).copied()).min();
            verdict::of(analysis, records, index.map(|index| (index, &incidents[index])))
        };
        let mut jobs: Vec<Job> = self.0.iter().enumerate().map(verdict).collect();
        jobs.sort_by_key(|job| {
            (!job.first.is_failure(), job.incident.unwrap_or(usize::MAX), Reverse(job.time))
        });
        jobs
    }
}

/// The hosts that failed first in several jobs, the worst first.
pub fn recurring(jobs: &[Job]) -> Vec<Recurrence> {
    let mut by_host: BTreeMap<&str, Recurrence> = BTreeMap::new();
    for job in
        jobs.iter().filter(|it| it.first.is_failure() && it.hosts.len() <= MAX_HOSTS_TO_RECUR)
    {
        for host in &job.hosts {
            let new = || Recurrence { host: host.clone(), jobs: 0, drains: 0 };
            let known = by_host.entry(host).or_insert_with(new);
            known.jobs += 1;
            known.drains += usize::from(job.drain.contains(host));
        }
    }
    let mut hosts: Vec<_> = by_host.into_values().filter(|it| it.jobs > 1).collect();
    hosts.sort_by_key(|it| Reverse((it.drains, it.jobs)));
    hosts
}
