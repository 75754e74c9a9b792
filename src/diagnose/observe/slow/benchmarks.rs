//! From many runs of one benchmark, the host or the link that makes some of them slow.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnose::catalog::cost::FITS;
use crate::diagnose::catalog::slow::{SLOW_CROSSING, SLOW_MEMBER, SLOW_RUNS, WRONG_VALUES};
use crate::diagnose::observe::endpoint;
use crate::diagnose::symptom::{Reading, Site, Symptom};
use crate::diagnose::world::World;
use crate::diagnose::world::benchmarks::{Member, Run};
use crate::diagnose::world::component::{Component, HostId};
use crate::diagnose::world::graph::LinkId;
use crate::model::benchmark::Benchmark;
use crate::model::incident::{Observation, Severity::Warning};
use crate::wire::number::counted;

/// Of what a good run reaches. Sound runs differ by some percent.
const SLOW_SHARE: f64 = 0.8;
/// Fewer runs have no norm.
const LEAST_RUNS: usize = 3;
/// Small messages measure the processor.
const LEAST_BYTES: u64 = 4096;

/// The best run between some members.
struct Trial<'a> {
    members: Vec<Member<'a>>,
    bandwidth: f64,
    benchmark: &'a Benchmark,
}

fn name(member: &Member<'_>) -> String {
    let host = match member.host {
        HostId::Named(name) => name.to_owned(),
        HostId::Address(address) => address.to_string(),
        HostId::Lid(lid) => format!("LID {lid}"),
        HostId::Node(_) | HostId::WriterOf(_) => "an adapter".to_owned(),
    };
    member.device.map_or(host.clone(), |device| format!("{host} {device}"))
}

fn at(benchmark: &Benchmark, text: String) -> Observation {
    Observation { text, file: Some(benchmark.input.to_string()), line: Some(benchmark.line) }
}

fn reading<'a>(trials: &[&Trial<'a>], usual: f64) -> Reading<'a> {
    let line = |it: &&Trial<'_>| {
        let who = match &it.members[..] {
            [] => "A run".to_owned(),
            few if few.len() <= 4 => Vec::from_iter(few.iter().map(name)).join(" with "),
            many => format!("A run on {}", counted(many.len(), "host")),
        };
        let (unit, scale) =
            if it.benchmark.is_perftest { ("Gb/s", 1.0) } else { ("GB/s on the bus", 8.0) };
        at(
            it.benchmark,
            format!(
                "{who} reached {:.1} {unit}; good runs reach {:.1}",
                it.bandwidth / scale,
                usual / scale
            ),
        )
    };
    Reading {
        lines: trials.iter().map(line).collect(),
        count: trials.len() as u64,
        ..Reading::default()
    }
}

/// The links between switches that all of a pair's packets cross.
fn trunks(world: &World<'_>, trial: &Trial<'_>) -> BTreeSet<LinkId> {
    let [one, other] = trial.members[..] else { return BTreeSet::new() };
    let paths = one
        .port
        .zip(other.port)
        .and_then(|(one, other)| world.router().round_trip(&world.map.fabric, one, other));
    paths
        .into_iter()
        .flat_map(|it| it.shares)
        .filter(|(_, share)| *share > 0.99)
        .map(|(link, _)| link)
        .collect()
}

/// Takes from `slow` the trials that one of their `candidates` explains: it is their only one, or
/// more slow trials have it than have any other.
fn explain<'t, 'a, T: Ord + Copy>(
    slow: &mut Vec<&'t Trial<'a>>,
    candidates: impl Fn(&Trial<'a>) -> Vec<T>,
) -> BTreeMap<T, Vec<&'t Trial<'a>>> {
    let mut counts: BTreeMap<T, usize> = BTreeMap::new();
    slow.iter().flat_map(|it| candidates(it)).for_each(|it| *counts.entry(it).or_default() += 1);
    let mut explained: BTreeMap<T, Vec<_>> = BTreeMap::new();
    slow.retain(|trial| {
        let mut own = candidates(trial);
        own.sort_by_key(|it| counts[it]);
        let best =
            own.pop().filter(|best| own.last().is_none_or(|next| counts[next] < counts[best]));
        best.map(|it| explained.entry(it).or_default().push(*trial)).is_none()
    });
    explained
}

fn judge<'a>(world: &'a World<'a>, trials: &[Trial<'a>]) -> Vec<Symptom<'a>> {
    let mut bandwidths: Vec<f64> = trials.iter().map(|it| it.bandwidth).collect();
    bandwidths.sort_by(f64::total_cmp);
    // Of few hosts, a slow one is in most runs.
    let usual = bandwidths[bandwidths.len() * 3 / 4];
    let (mut slow, fast): (Vec<_>, Vec<_>) =
        trials.iter().partition(|it| it.bandwidth < SLOW_SHARE * usual);
    let cleared: BTreeSet<Member<'a>> =
        fast.iter().flat_map(|it| it.members.iter().copied()).collect();
    let uncleared = |it: &Trial<'a>| {
        Vec::from_iter(it.members.iter().copied().filter(|it| !cleared.contains(it)))
    };
    let mut symptoms = Vec::new();
    for (Member { host, device, port }, trials) in explain(&mut slow, uncleared) {
        let end = port.map_or_else(
            || endpoint::on_host(world, host, device, None),
            |it| endpoint::at_port(host, device, it),
        );
        let symptom =
            Symptom::measured(SLOW_MEMBER, Site::At(end), Warning, reading(&trials, usual));
        symptoms.push(Symptom { signs: trials.len() as u64, ..symptom });
    }
    if slow.len() > 1 {
        let sound: BTreeSet<LinkId> = fast.iter().flat_map(|it| trunks(world, it)).collect();
        let suspect = |it: &Trial<'a>| {
            Vec::from_iter(
                trunks(world, it).difference(&sound).copied().filter(|_| uncleared(it).is_empty()),
            )
        };
        for (link, trials) in explain(&mut slow, suspect) {
            // One slow run may have met other traffic.
            if let [only] = trials[..] {
                slow.push(only);
                continue;
            }
            let site = Site::Among(vec![(Component::Link(link), FITS)]);
            symptoms.push(Symptom::measured(SLOW_CROSSING, site, Warning, reading(&trials, usual)));
        }
    }
    symptoms.extend(
        (!slow.is_empty())
            .then(|| Symptom::measured(SLOW_RUNS, Site::Unplaced, Warning, reading(&slow, usual))),
    );
    symptoms
}

/// Both ends of perftest print a run, and a pair that was fast once has no lasting fault.
fn trials<'a>(runs: &[&Run<'a>]) -> Vec<Trial<'a>> {
    let mut trials = Vec::new();
    for Run { benchmark, members } in runs {
        let mut members: Vec<_> =
            members.iter().copied().collect::<Option<_>>().unwrap_or_default();
        members.sort_unstable();
        members.dedup();
        trials.extend(benchmark.result.map(|(_, bandwidth)| Trial {
            members,
            bandwidth,
            benchmark,
        }));
    }
    trials.sort_by(|a, b| a.members.cmp(&b.members).then(b.bandwidth.total_cmp(&a.bandwidth)));
    trials.dedup_by(|next, best| next.members == best.members && !best.members.is_empty());
    trials
}

pub fn symptoms<'a>(world: &'a World<'a>, runs: &[Run<'a>]) -> Vec<Symptom<'a>> {
    let mut symptoms = Vec::new();
    let mut by_test: BTreeMap<_, BTreeMap<Option<&str>, Vec<&Run<'a>>>> = BTreeMap::new();
    for run in runs {
        let it = run.benchmark;
        if it.has_wrong_values {
            let reading = Reading::of(at(it, "Its check of the values failed".to_owned()));
            symptoms.push(Symptom::measured(WRONG_VALUES, Site::Unplaced, Warning, reading));
        } else if let Some((bytes @ LEAST_BYTES.., _)) = it.result {
            let hosts = BTreeSet::from_iter(run.members.iter().map(|it| it.map(|it| it.host)));
            let device = it.parties.first().and_then(|it| it.device.as_deref());
            by_test
                .entry((&it.test, bytes, hosts.len()))
                .or_default()
                .entry(device)
                .or_default()
                .push(run);
        }
    }
    for by_device in by_test.into_values() {
        // A host's adapters may be of different rates, so like ones are compared where there are enough.
        let mut few = Vec::new();
        for runs in by_device.into_values() {
            match trials(&runs) {
                trials if trials.len() >= LEAST_RUNS => symptoms.extend(judge(world, &trials)),
                _ => few.extend(runs),
            }
        }
        let trials = trials(&few);
        if trials.len() >= LEAST_RUNS {
            symptoms.extend(judge(world, &trials));
        }
    }
    symptoms
}
