//! The fabric's error counters as symptoms: one for each port and kind.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::links::{faulty, incidental};
use crate::diagnose::catalog::measured::{link, subnet};
use crate::diagnose::counters::{Badness, describe};
use crate::diagnose::symptom::{Reading, Site, Symptom};
use crate::diagnose::world::World;
use crate::diagnose::world::map::LIVE;
use crate::model::counters::{Count, LEAST_FLAPS, errors};
use crate::model::fabric::{Fabric, Port, PortId};
use crate::model::incident::{Observation, Severity};
use crate::model::time::Span;
use crate::wire::counter::Sign;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Damage,
    Congestion,
    Old,
}

/// The time between the two readings of a port's counters. A port that the baseline lacks, or whose
/// counters it lacks, was only read again at once.
fn seconds(world: &World<'_>, id: Option<PortId>) -> Option<f64> {
    let (map, views) = (&world.map, world.evidence.fabrics.iter());
    let Some(id) = id else { return map.seconds };
    let of_scan = |view: &Fabric| view.port(id).and(view.scan.as_ref()?.seconds);
    let guids = [Some(id.node), map.fabric.port(id).and_then(|port| port.guid)];
    let has_counters = |view: &&Fabric| {
        let mut ports = guids.iter().filter_map(|guid| view.port(PortId { node: (*guid)?, ..id }));
        ports.any(|port| port.counters.is_some())
    };
    let was_read_before = views.filter(has_counters).nth(1).is_some();
    map.latest_scans().find_map(of_scan).or(map.seconds.filter(|_| was_read_before))
}

fn judge(seconds: Option<f64>, count: &Count<'_>) -> Verdict {
    let sign = count.counter.sign;
    // A scan's second look comes at once, so a large count that stands still is not cleared.
    let is_large = count.value >= count.counter.notable && seconds.is_none();
    let is_reboot = sign == Sign::Flap
        && count.rise.is_some_and(|rise| rise < LEAST_FLAPS)
        && !count.is_stuck();
    let is_dropping = count.has_risen() && count.counter.status.is_some() && seconds.is_some();
    match sign {
        Sign::Damage | Sign::Flap if is_large || count.matters() && !is_reboot => Verdict::Damage,
        Sign::Congestion if is_dropping => Verdict::Congestion,
        _ => Verdict::Old,
    }
}

fn of_port<'a>(
    world: &'a World<'a>,
    id: Option<PortId>,
    port: &Port,
    place: impl Fn() -> String,
) -> Vec<Symptom<'a>> {
    let map = &world.map;
    let mut by_verdict: BTreeMap<Verdict, Vec<Count<'_>>> = BTreeMap::new();
    let before = port.counters_before.as_ref();
    let counts = port.counters.as_ref().map(|now| errors(now, before)).unwrap_or_default();
    let seconds = if counts.is_empty() { None } else { seconds(world, id) };
    for count in counts {
        by_verdict.entry(judge(seconds, &count)).or_default().push(count);
    }
    let source = id.and_then(|id| map.counted_in(id)).filter(|(input, _)| *input != LIVE);
    let line = |count: &Count<'_>| Observation {
        file: source.map(|(input, _)| input.to_owned()),
        ..describe(count, &place(), seconds).into()
    };
    let symptom = |(verdict, mut counts): (Verdict, Vec<Count<'_>>)| {
        counts.sort_by_key(|count| Reverse(Badness::of(count)));
        let reading = Reading {
            lines: counts.iter().map(line).collect(),
            count: counts.len() as u64,
            badness: Some(Badness::of(&counts[0])),
            taken: source
                .and_then(|(input, taken)| Some(world.timeline.period(Span::at(taken?), input))),
            port: id,
            ..Reading::default()
        };
        match (verdict, id.filter(|id| map.fabric.peer(*id).is_some())) {
            (Verdict::Damage, Some(id)) => faulty(world, link::ERRORS, id, reading),
            (Verdict::Damage, None) => {
                Symptom::measured(subnet::ERRORS, Site::Unplaced, Severity::Warning, reading)
            }
            (Verdict::Congestion, _) => {
                incidental(world, link::CONGESTED, Severity::Warning, id, reading)
            }
            (Verdict::Old, _) => incidental(world, link::OLD_ERRORS, Severity::Info, id, reading),
        }
    };
    by_verdict.into_iter().map(symptom).collect()
}

pub fn symptoms<'a>(world: &'a World<'a>) -> Vec<Symptom<'a>> {
    let (map, mut symptoms) = (&world.map, Vec::new());
    let has_counts = |port: &Port| port.counters.as_ref().is_some_and(|it| !it.is_empty());
    for (id, port) in map.fabric.ports().filter(|(_, port)| has_counts(port)) {
        symptoms.extend(of_port(world, Some(id), port, || map.end(id).to_string()));
    }
    for it in world.evidence.readings.iter().filter(|it| map.port_of(it).is_none()) {
        symptoms.extend(of_port(world, None, &it.port, || it.place()));
    }
    symptoms
}
