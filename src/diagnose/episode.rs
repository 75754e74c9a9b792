//! Splitting evidence by time and by job.

use std::collections::{BTreeMap, BTreeSet};

use super::record::{InJob, Record};
use super::world::World;
use super::world::component::{HostId, JobId};
use super::world::timeline::{Period, Scale};
use crate::model::source::{Role, Source};
use crate::model::time::{HOUR, MINUTE};

/// After a longer silence, the same trouble is another failure.
pub const EPISODE_GAP: i64 = 6 * HOUR;
/// A job's ranks have all given up by then: PyTorch once waited for 30 minutes.
pub const JOB_GAP: i64 = 35 * MINUTE;
/// How many earlier episodes an item is held against.
const MAX_LOOKS_BACK: usize = 64;

/// Parts `items` where `gap` passes with none, or `longest` since an episode began. An item whose
/// time does not compare joins the last episode that it may lie in.
pub fn split<'a, T>(
    mut items: Vec<T>,
    period: impl Fn(&T) -> Option<Period<'a>>,
    (gap, longest): (i64, i64),
) -> Vec<Vec<T>> {
    let period = |item: &T| period(item).filter(|it| !matches!(it.scale, Scale::Uptime(_)));
    items.sort_by_key(|item| (period(item).is_none(), period(item).map(|it| it.first)));
    let mut episodes: Vec<(Option<Period<'a>>, Vec<T>)> = Vec::new();
    for item in items {
        let own = period(&item);
        let fits = |known: &Option<Period<'_>>| {
            known.zip(own).is_none_or(|(known, own)| {
                own.first - known.first <= longest
                    && known.is_followed_by(own, (-gap, gap)) != Some(false)
            })
        };
        match episodes.iter_mut().rev().take(MAX_LOOKS_BACK).find(|(known, _)| fits(known)) {
            Some((known, members)) => {
                if let Some((known, own)) = known.as_mut().zip(own) {
                    known.extend(own);
                }
                members.push(item);
            }
            None => episodes.push((own, vec![item])),
        }
    }
    episodes.into_iter().map(|(_, members)| members).collect()
}

/// What names the output of the job that wrote `input`. A file with several hosts' lines is a job,
/// and files of one host each are pooled by their folder.
pub fn job_output(input: &str, has_several_hosts: bool) -> &str {
    if has_several_hosts { input } else { input.rsplit_once('/').map_or("", |(folder, _)| folder) }
}

/// Who took part in a job, as far as its log shows.
#[derive(Default)]
pub struct Job<'a> {
    /// The hosts whose lines are in the log.
    pub writers: BTreeSet<HostId<'a>>,
    /// Those, and the peers that they name.
    pub hosts: BTreeSet<HostId<'a>>,
}

pub struct Jobs<'a>(Vec<Job<'a>>);

/// Whose output a record is. A file of one host may be one of a job's many, so those of one
/// program are pooled.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Output<'a> {
    program: Option<Source>,
    shared_file: Option<&'a str>,
    /// The job whose first failure, which is no RDMA error, the record shows.
    failed_job: Option<usize>,
}

fn outputs<'a>(records: &[Record<'a>], world: &'a World<'a>) -> BTreeMap<&'a str, Output<'a>> {
    let mut by_input: BTreeMap<&str, Vec<&Record<'a>>> = BTreeMap::new();
    for record in records {
        by_input.entry(record.input()).or_default().push(record);
    }
    let output = |input: &'a str, records: &[&Record<'a>]| {
        let mut hosts =
            world.facts.writers(input).chain(records.iter().filter_map(|it| it.host_name()));
        let first = hosts.next();
        let sources = records.iter().map(|record| record.signature.source);
        Output {
            program: sources.filter(|source| source.role() == Role::Job).min(),
            shared_file: hosts.any(|host| Some(host) != first).then_some(input),
            failed_job: None,
        }
    };
    by_input.into_iter().map(|(input, records)| (input, output(input, &records))).collect()
}

impl<'a> Jobs<'a> {
    /// Gives each record its job.
    pub fn assign(records: &mut [Record<'a>], world: &'a World<'a>) -> Self {
        let outputs = outputs(records, world);
        let mut by_output: BTreeMap<Output<'_>, Vec<&mut Record<'a>>> = BTreeMap::new();
        for record in records {
            let failed_job =
                if let InJob::First(job, _) = record.in_job { Some(job) } else { None };
            by_output
                .entry(Output { failed_job, ..outputs[record.input()] })
                .or_default()
                .push(record);
        }
        let mut jobs = Vec::new();
        for (output, records) in by_output {
            let gap = if output.program.is_some() { JOB_GAP } else { EPISODE_GAP };
            for run in split(records, |record| record.period, (gap, i64::MAX)) {
                let (mut job, mut inputs) = (Job::default(), BTreeSet::new());
                for record in run {
                    record.job = JobId(jobs.len() as u32);
                    job.writers.insert(record.host);
                    job.hosts.extend(record.peer);
                    inputs.insert(record.input());
                }
                let started = inputs.into_iter().flat_map(|input| world.facts.writers(input));
                job.writers.extend(started.map(HostId::Named));
                job.hosts.extend(&job.writers);
                jobs.push(job);
            }
        }
        Self(jobs)
    }

    pub fn get(&self, id: JobId) -> &Job<'a> {
        &self.0[id.0 as usize]
    }
}
