//! The hosts of a job that run on fewer adapters than its others, and so slow all of it.

use std::collections::{BTreeMap, BTreeSet};

use super::topology;
use crate::diagnose::alike::majority;
use crate::diagnose::catalog::expected::host;
use crate::diagnose::episode::{self, JOB_GAP};
use crate::diagnose::symptom::Symptom;
use crate::diagnose::world::World;
use crate::model::job_adapters::AdapterList;
use crate::model::time::Span;
use crate::wire::number::counted;

/// Of fewer hosts, none is the odd one.
const LEAST_HOSTS: usize = 3;

#[derive(Clone, Copy)]
struct Said<'a> {
    input: &'a str,
    line: u64,
    list: &'a AdapterList,
}

fn of_job<'a>(world: &'a World<'a>, lists: &[Said<'a>]) -> Vec<Symptom<'a>> {
    // Each rank may be given adapters of its own.
    let mut hosts: BTreeMap<&str, (Said<'a>, BTreeSet<&str>)> = BTreeMap::new();
    for said in lists {
        let name = world.map.host_names.host(&said.list.host);
        hosts
            .entry(name)
            .or_insert((*said, BTreeSet::new()))
            .1
            .extend(said.list.devices.split(','));
    }
    let usual = majority(hosts.values().map(|(_, devices)| devices));
    let Some((usual, count)) = usual.filter(|_| hosts.len() >= LEAST_HOSTS) else {
        return Vec::new();
    };
    let mut symptoms = Vec::new();
    // A host with half of them or fewer was likely given only part of the job.
    let is_short =
        |devices: &BTreeSet<&str>| devices.is_subset(usual) && devices.len() * 2 > usual.len();
    for (name, (said, devices)) in hosts.iter().filter(|(_, (_, devices))| is_short(devices)) {
        for device in usual.difference(devices) {
            let (own, others) = (counted(devices.len(), "adapter"), counted(count, "other host"));
            let text = format!("NCCL on {name} uses {own}; on {others} it also uses {device}");
            let mut symptom = topology::unlinked(host::LEFT_OUT, (name, Some(device)), None, text);
            for line in symptom.reading.iter_mut().flat_map(|reading| &mut reading.lines) {
                (line.file, line.line) = (Some(said.input.to_owned()), Some(said.line));
            }
            symptoms.push(symptom);
        }
    }
    symptoms
}

pub fn symptoms<'a>(world: &'a World<'a>) -> Vec<Symptom<'a>> {
    let lists = world.evidence.job_adapters.lists.iter();
    let all: Vec<_> =
        lists.map(|((input, list), line)| Said { input, line: *line, list }).collect();
    let mut outputs: BTreeMap<&str, Vec<Said<'a>>> = BTreeMap::new();
    for of_input in all.chunk_by(|one, next| one.input == next.input) {
        let Said { input, list, .. } = of_input[0];
        let is_shared = of_input.iter().any(|it| it.list.host != list.host);
        outputs.entry(episode::job_output(input, is_shared)).or_default().extend(of_input);
    }
    let period = |it: &Said<'a>| Some(world.timeline.period(Span::at(it.list.time?), it.input));
    let jobs =
        outputs.into_values().flat_map(|lists| episode::split(lists, period, (JOB_GAP, JOB_GAP)));
    jobs.flat_map(|lists| of_job(world, &lists)).collect()
}
