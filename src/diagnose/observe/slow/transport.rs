//! Jobs that send over TCP, and hosts that do without GPUDirect.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnose::catalog::slow::{FELL_BACK, NO_GPU_DIRECT, OVER_TCP};
use crate::diagnose::episode::job_output;
use crate::diagnose::observe::endpoint;
use crate::diagnose::record::Record;
use crate::diagnose::symptom::{Reading, Site, Symptom};
use crate::diagnose::words::fold;
use crate::diagnose::world::World;
use crate::diagnose::world::component::HostId;
use crate::model::fact::Claim;
use crate::model::incident::{Observation, Severity};
use crate::model::source::Source;
use crate::model::topic::Topic;
use crate::wire::number::counted;

/// The hosts of one job, each with an input that says so.
type Hosts<'a> = BTreeMap<&'a str, &'a str>;

#[derive(Default)]
struct Transports<'a> {
    sockets: Hosts<'a>,
    direct: Hosts<'a>,
    indirect: Hosts<'a>,
}

fn jobs<'a>(world: &'a World<'a>) -> impl Iterator<Item = Transports<'a>> {
    let mut jobs: BTreeMap<&str, Transports<'a>> = BTreeMap::new();
    let (log, mut originals) = (&world.evidence.log, BTreeMap::new());
    let mut inputs = Vec::from_iter(&log.fingerprints);
    inputs.sort_by_key(|(input, _)| (input.len(), *input));
    for (input, fingerprint) in inputs {
        originals.entry(fingerprint).or_insert(&**input);
    }
    // The records of a log's copies were dropped, so their jobs would seem not to have failed.
    let is_copy =
        |input: &str| log.fingerprints.get(input).is_some_and(|it| originals[it] != input);
    for (fact, input) in &log.facts {
        let is_of_transport = matches!(fact.claim, Claim::Sockets | Claim::GpuDirect { .. });
        let Some(host) = fact.host.as_deref().filter(|_| is_of_transport && !is_copy(input)) else {
            continue;
        };
        let job =
            jobs.entry(job_output(input, world.facts.has_several_writers(input))).or_default();
        let hosts = match fact.claim {
            Claim::GpuDirect { is_on: true } => &mut job.direct,
            Claim::GpuDirect { is_on: false } => &mut job.indirect,
            _ => &mut job.sockets,
        };
        hosts.entry(world.map.host_names.host(host)).or_insert(input);
    }
    jobs.into_values()
}

fn reading<'a>(text: String, input: &str) -> Reading<'a> {
    Reading::of(Observation { file: Some(input.to_owned()), ..text.into() })
}

fn is_vain_search(record: &Record<'_>) -> bool {
    record.signature.source == Source::Nccl && record.signature.topic == Topic::DeviceUnused
}

pub fn observe<'a>(world: &'a World<'a>, records: &[Record<'a>], symptoms: &mut Vec<Symptom<'a>>) {
    // Whoever brings a failed job asks about that.
    let failed = records.iter().filter(|it| it.severity == Severity::Error);
    let failed: BTreeSet<&str> = failed.map(Record::input).collect();
    let searched: BTreeSet<&str> =
        records.iter().filter(|it| is_vain_search(it)).map(Record::input).collect();
    let mut fell_back = BTreeSet::new();
    for mut job in jobs(world) {
        let all = [&job.sockets, &job.direct, &job.indirect];
        if all.into_iter().flat_map(Hosts::values).any(|it| failed.contains(it)) {
            continue;
        }
        // One host needs no network.
        let is_spread = job.sockets.len() > 1
            || job.sockets.values().any(|it| world.facts.has_several_writers(it));
        if is_spread && job.sockets.values().any(|it| searched.contains(it)) {
            fell_back.extend(job.sockets.values().copied());
        } else if let Some(input) = job.sockets.values().next().filter(|_| is_spread) {
            let text = format!("NCCL on {} uses sockets", fold(job.sockets.keys().copied()));
            symptoms.push(Symptom::measured(
                OVER_TCP,
                Site::Unplaced,
                Severity::Info,
                reading(text, input),
            ));
        }
        job.indirect.retain(|host, _| !job.direct.contains_key(host));
        for (host, input) in job.indirect.iter().filter(|_| job.indirect.len() <= job.direct.len())
        {
            let others = counted(job.direct.len(), "other host");
            let text = format!("NCCL on {host} receives without GDRDMA, and on {others} with it");
            let site = Site::At(endpoint::on_host(world, HostId::Named(host), None, None));
            symptoms.push(Symptom::measured(
                NO_GPU_DIRECT,
                site,
                Severity::Warning,
                reading(text, input),
            ));
        }
    }
    for symptom in symptoms {
        if symptom
            .records
            .first()
            .is_some_and(|it| is_vain_search(it) && fell_back.contains(it.input()))
        {
            (symptom.kind, symptom.severity, symptom.tolerance) =
                (FELL_BACK, Severity::Warning, None);
            symptom.site = Site::Unplaced;
        }
    }
}
