//! Which inputs are of one job: its `.out` and `.err`, its ranks' files, its dumps and its sacct.

use std::collections::{BTreeMap, BTreeSet};

use super::run::{Part, Run};
use super::{parts, path};
use crate::diagnose::episode::JOB_GAP;
use crate::diagnose::record::Record;
use crate::diagnose::world::World;
use crate::model::account::{Account, State};
use crate::model::evidence::Evidence;
use crate::model::flight::FlightDump;
use crate::model::job_log::Note;
use crate::model::time::{MAX_ZONE_OFFSET, Stamp};
use crate::model::topic::Topic;

/// Parts that are known to be of one run, with what speaks against adding others.
#[derive(Default)]
struct Bundle<'a> {
    run: Run<'a>,
    ranks: BTreeSet<u32>,
    hosts: BTreeSet<&'a str>,
    time: Option<Stamp>,
    /// Whether its input goes on with a later run, so that the input's name is not its own.
    is_earlier: bool,
}

impl<'a> Bundle<'a> {
    fn of(part: Part<'a>, is_earlier: bool, records: &[Record<'a>]) -> Self {
        let records = || part.records.iter().map(|index| &records[*index]);
        let named = path::job_id(part.input).map(str::to_owned);
        let logged = part.notes().find_map(Note::job_id).map(|id| id.to_string());
        // The task of an array has a number of its own, which only its lines give.
        let is_task = named.as_ref().is_some_and(|id| id.contains('_'));
        let id = if is_task { named } else { logged.or(named) };
        Self {
            ranks: part.notes().filter_map(|note| note.process.rank).collect(),
            hosts: records().filter_map(Record::host_name).collect(),
            time: records().find_map(|record| record.tally.sample.instance.time),
            is_earlier,
            run: Run { id, parts: vec![part], ..Run::default() },
        }
    }

    fn input(&self) -> &'a str {
        self.run.parts[0].input
    }

    fn family(&self) -> Option<String> {
        let rank = self.ranks.first().filter(|_| self.ranks.len() == 1).map(u32::to_string);
        let host = self.hosts.first().copied().filter(|_| self.hosts.len() == 1);
        path::family(self.input(), [rank.as_deref(), host])
    }

    /// Whether nothing shows `other` to be another job, though their files are named alike.
    fn admits(&self, other: &Self) -> bool {
        let ids = self.run.id.as_ref().zip(other.run.id.as_ref());
        let apart = self.time.zip(other.time).and_then(|(one, other)| one.since(other));
        ids.is_none_or(|(one, other)| one == other)
            && apart.is_none_or(|(micros, slack)| micros.abs() <= JOB_GAP + slack)
            && other.ranks.is_disjoint(&self.ranks)
    }

    fn absorb(&mut self, other: Self) {
        self.run.parts.extend(other.run.parts);
        self.run.id = self.run.id.take().or(other.run.id);
        self.ranks.extend(other.ranks);
        self.hosts.extend(other.hosts);
        self.time = self.time.or(other.time);
    }
}

/// Joins each bundle to the last one before it that has its key, if they `fit`.
fn join<'a>(
    bundles: Vec<Bundle<'a>>,
    key: impl Fn(&Bundle<'a>) -> Option<String>,
    fit: impl Fn(&Bundle<'a>, &Bundle<'a>) -> bool,
) -> Vec<Bundle<'a>> {
    let (mut joined, mut last): (Vec<Bundle<'a>>, BTreeMap<String, usize>) = Default::default();
    for bundle in bundles {
        let key = key(&bundle).filter(|_| !bundle.is_earlier);
        match key.as_ref().and_then(|key| last.get(key)).filter(|it| fit(&joined[**it], &bundle)) {
            Some(index) => joined[*index].absorb(bundle),
            None => {
                last.extend(key.map(|key| (key, joined.len())));
                joined.push(bundle);
            }
        }
    }
    joined
}

fn of_outputs<'a>(world: &World<'a>, records: &[Record<'a>]) -> Vec<Run<'a>> {
    let (mut parts, mut bundles) = (parts::all(world, records).into_iter().peekable(), Vec::new());
    while let Some(part) = parts.next() {
        let is_earlier = parts.peek().is_some_and(|next| next.input == part.input);
        bundles.push(Bundle::of(part, is_earlier, records));
    }
    let mut bundles = join(bundles, |it| Some(path::stem(it.input())), |_, _| true);
    // A site's own pattern of names puts the job's number anywhere.
    let ids: BTreeSet<String> = bundles.iter().filter_map(|it| it.run.id.clone()).collect();
    for bundle in bundles.iter_mut().filter(|it| it.run.id.is_none()) {
        let known = path::long_numbers(bundle.input()).find(|number| ids.contains(*number));
        bundle.run.id = known.map(str::to_owned);
    }
    let bundles = join(bundles, |it| it.run.id.clone(), |_, _| true);
    join(bundles, Bundle::family, Bundle::admits).into_iter().map(|it| it.run).collect()
}

/// The runs, by their indices, that a folder's dumps may be of.
#[derive(Default)]
struct Owners<'a> {
    by_id: BTreeMap<String, Vec<usize>>,
    /// Those whose watchdog fired, and the same by their inputs' folders.
    waited: Vec<usize>,
    waited_in: BTreeMap<&'a str, Vec<usize>>,
}

impl<'a> Owners<'a> {
    fn among(runs: &[Run<'a>]) -> Self {
        let mut owners = Self::default();
        for (index, run) in runs.iter().enumerate() {
            if let Some(id) = &run.id {
                owners.by_id.entry(id.clone()).or_default().push(index);
            }
            if run.parts.iter().flat_map(Part::notes).any(|it| it.topic == Topic::Watchdog) {
                owners.waited.push(index);
                for folder in BTreeSet::from_iter(run.parts.iter().map(|it| path::folder(it.input)))
                {
                    owners.waited_in.entry(folder).or_default().push(index);
                }
            }
        }
        owners
    }

    /// Those that `folder` is named for, or else those that waited in it.
    fn of(&self, folder: &str) -> Option<Vec<usize>> {
        let ids = BTreeSet::from_iter(path::long_numbers(folder));
        let named = ids.into_iter().filter_map(|id| self.by_id.get(id)).flatten().copied();
        let named = Some(Vec::from_iter(named)).filter(|it| !it.is_empty());
        named.or_else(|| self.waited_in.get(folder).cloned())
    }
}

/// A folder's dumps are of one job.
fn add_dumps<'a>(runs: &mut Vec<Run<'a>>, dumps: &'a [FlightDump]) {
    if dumps.is_empty() {
        return;
    }
    let mut by_folder: BTreeMap<&str, Vec<&FlightDump>> = BTreeMap::new();
    for dump in dumps {
        by_folder.entry(path::folder(&dump.input)).or_default().push(dump);
    }
    let owners = Owners::among(runs);
    let left = match (by_folder.len(), runs.len()) {
        (1, 1) => vec![0],
        (1, _) => owners.waited.clone(),
        _ => Vec::new(),
    };
    for (folder, dumps) in by_folder {
        match *owners.of(folder).as_deref().unwrap_or(&left) {
            [only] if runs[only].dumps.is_empty() => runs[only].dumps = dumps,
            _ => runs.push(Run { dumps, ..Run::default() }),
        }
    }
}

/// Whether `rows` may be of `run`, whose number is not known.
fn may_be_of(run: &Run<'_>, rows: &[Account]) -> bool {
    let time = run.parts.iter().flat_map(Part::notes).find_map(|note| note.time);
    let is_apart = |(start, end, time): (Stamp, Stamp, Stamp)| {
        let is_after = |later: Stamp, earlier| {
            later.since(earlier).is_some_and(|(micros, _)| micros > MAX_ZONE_OFFSET)
        };
        is_after(start, time) || is_after(time, end)
    };
    rows.iter().any(|row| row.state > State::Completed)
        && !rows.iter().filter_map(|row| Some((row.start?, row.end?, time?))).any(is_apart)
}

/// Beside jobs' output, the rows of other jobs are somebody else's business. Returns how many
/// such jobs there were.
fn add_accounts<'a>(runs: &mut Vec<Run<'a>>, evidence: &'a Evidence) -> usize {
    let by_id = evidence.accounts.chunk_by(|one, next| one.id == next.id);
    let jobs: BTreeMap<&str, &[Account]> = by_id.map(|rows| (rows[0].id.as_str(), rows)).collect();
    if let ([run], [rows]) = (&mut runs[..], &Vec::from_iter(jobs.values())[..])
        && may_be_of(run, rows)
    {
        run.id.get_or_insert_with(|| rows[0].id.to_string());
    }
    let mut unused = jobs.clone();
    for run in runs.iter_mut() {
        let Some(id) = run.id.as_deref() else { continue };
        run.accounts = jobs.get(id).copied().unwrap_or_default().iter().collect();
        unused.remove(id);
    }
    // An output that shows no trouble is still that of its job.
    let given: BTreeSet<&str> =
        evidence.log.fingerprints.keys().filter_map(|it| path::job_id(it)).collect();
    let are_alone = runs.is_empty() && given.is_empty();
    for (id, rows) in unused.extract_if(.., |id, _| are_alone || given.contains(id)) {
        runs.push(Run {
            id: Some(id.to_owned()),
            accounts: rows.iter().collect(),
            ..Run::default()
        });
    }
    unused.len()
}

pub struct Gathered<'a> {
    pub runs: Vec<Run<'a>>,
    /// How many jobs sacct lists whose output was not given, where others' was.
    pub unused_accounts: usize,
}

pub fn runs<'a>(world: &World<'a>, records: &[Record<'a>]) -> Gathered<'a> {
    let mut runs = of_outputs(world, records);
    add_dumps(&mut runs, &world.evidence.flight_dumps);
    let unused_accounts = add_accounts(&mut runs, world.evidence);
    Gathered { runs, unused_accounts }
}
