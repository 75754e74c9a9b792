//! Evidence of every kind into symptoms.

mod adapter;
mod alerts;
mod counters;
pub mod endpoint;
mod ethernet;
mod host;
mod links;
mod log;
mod manager;
mod perfmgr;
mod planes;
mod probes;
pub mod quality;
mod slow;
mod subnet;
mod tags;
mod traps;
mod usual_rate;

use super::echo;
use super::record::Record;
use super::symptom::{Observed, Symptom};
use super::world::World;
use super::world::benchmarks::Run;
use crate::model::omission::Omission;
use crate::model::topic::Topic;

fn of_logs<'a>(
    world: &'a World<'a>,
    records: &'a [Record<'a>],
    left_out: &mut Vec<Omission>,
) -> Vec<Symptom<'a>> {
    let subjects: Vec<_> = records.iter().map(|record| manager::subject(world, record)).collect();
    let is_rise = |record: &&Record<'_>| record.signature.topic == Topic::CounterRose;
    let is_placed: Vec<bool> = subjects
        .iter()
        .zip(records)
        .map(|(subject, it)| {
            subject.is_some() || is_rise(&it) || ethernet::logged::port_of(world, it).is_some()
        })
        .collect();
    let heads = echo::heads(records, &world.timeline, |record| is_placed[record.index]);

    let placed = subjects.into_iter().zip(records).filter_map(|(subject, it)| Some((subject?, it)));
    let mut symptoms = manager::symptoms(world, placed.collect());
    symptoms.extend(perfmgr::symptoms(world, records.iter().filter(is_rise).collect()));
    symptoms.extend(ethernet::logged::symptoms(world, records));
    let leads = records.iter().filter(|it| heads[it.index] == it.index && !is_placed[it.index]);
    symptoms.extend(log::symptoms(world, records, leads, left_out));

    let mut owners = vec![0; records.len()];
    for (index, symptom) in symptoms.iter().enumerate() {
        symptom.records.iter().chain(&symptom.echoes).for_each(|it| owners[it.index] = index);
    }
    for record in records.iter().filter(|it| heads[it.index] != it.index) {
        symptoms[owners[heads[record.index]]].echoes.push(record);
    }
    symptoms
}

pub fn all<'a>(
    world: &'a World<'a>,
    records: &'a [Record<'a>],
    runs: &[Run<'a>],
    left_out: &mut Vec<Omission>,
) -> Observed<'a> {
    let mut observed =
        Observed { symptoms: of_logs(world, records, left_out), ..Observed::default() };
    for view in world.map.latest_scans() {
        probes::observe(world, view, &mut observed);
    }
    for observer in [links::symptoms, counters::symptoms, subnet::symptoms, host::symptoms] {
        observed.symptoms.extend(observer(world));
    }
    observed.symptoms.extend(ethernet::symptoms(world, records, left_out));
    observed.symptoms.extend(planes::symptoms(world));
    observed.symptoms.extend(quality::symptoms(world));
    slow::observe(world, records, runs, &mut observed.symptoms);
    alerts::observe(world, &mut observed.symptoms);
    observed
}
