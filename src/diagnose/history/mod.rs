//! Incidents and dated readings into the history of each part. `docs/history.md` gives the rules.

mod failures;
mod merge;
mod readings;
mod state;
mod trend;
pub mod words;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use self::readings::Readings;
use super::world::World;
use crate::model::history::{History, PartHistory};
use crate::model::incident::{Incident, Severity, Suspect};
use crate::model::job::Job;
use crate::model::part_failure::Occurrence;
use crate::model::time::Stamp;

type Parts = BTreeMap<Suspect, PartHistory>;

/// When all that `incident` may lie in was seen to have recovered.
fn closed(
    world: &World<'_>,
    readings: &Readings<'_>,
    parts: &Parts,
    it: &Incident,
) -> Option<Stamp> {
    let mut times = Vec::new();
    for occurrence in &it.occurrences {
        let (part, occurrence) = occurrence.as_ref()?;
        if !it.has_ties {
            times.push(parts[part].closed?);
        }
        for other in it.suspects.iter().filter(|_| it.has_ties) {
            times.push(failures::recovery(world, &readings.of(other), &[*occurrence])?);
        }
    }
    times.into_iter().max_by_key(|time| time.micros)
}

/// Tells `incident` of its part's other failures, and of its recovery.
fn annotate(incident: &mut Incident, parts: &Parts) {
    let own = incident.suspects.first().filter(|_| merge::key(incident).is_some());
    if let Some(history) = own.and_then(|part| parts.get(part)).filter(|_| !incident.has_ties) {
        incident.failures.clone_from(&history.failures);
        for sentence in words::of_incident(history).iter().rev() {
            incident.explain(sentence);
        }
    }
    if let Some(time) = incident.closed {
        incident.explain(&words::closed(time));
    }
}

/// Makes one incident of each part's, closes those that are over, and points `jobs` at them anew.
pub fn apply(world: &World<'_>, incidents: &mut Vec<Incident>, jobs: &mut [Job]) -> History {
    let readings = Readings::new(world);
    let mut occurrences: BTreeMap<Suspect, Vec<Occurrence>> = BTreeMap::new();
    // One of several parts that fit as well is not known to have failed.
    for incident in incidents.iter().filter(|it| !it.has_ties) {
        for (part, occurrence) in incident.occurrences.iter().flatten() {
            occurrences.entry(part.clone()).or_default().push(*occurrence);
        }
    }
    let (mut parts, mut growing) = (Parts::new(), Vec::new());
    let mut states = readings.eventful();
    for part in occurrences.keys() {
        states.entry(part.clone()).or_insert_with(|| readings.of(part));
    }
    for (part, states) in states {
        growing.extend(trend::of(&part, &states));
        let own = occurrences.get(&part).map_or(&[][..], Vec::as_slice);
        parts.insert(part.clone(), failures::history(world, part, &states, own));
    }
    for incident in incidents.iter_mut() {
        incident.closed = closed(world, &readings, &parts, incident);
        // A job that failed stays failed.
        if incident.closed.is_some() && incident.anchors.is_empty() {
            incident.severity = Severity::Info;
        }
    }
    let new_indices = merge::by_part(world, incidents);
    jobs.iter_mut().for_each(|job| job.incident = job.incident.map(|index| new_indices[index]));
    incidents.iter_mut().for_each(|incident| annotate(incident, &parts));

    let is_listed = |it: &PartHistory| it.failures.len() > usize::from(it.closed.is_none());
    let mut parts: Vec<_> = parts.into_values().filter(is_listed).collect();
    parts.sort_by_key(|it| (Reverse(it.failures.len()), it.closed.is_some()));
    growing.sort_by(|a, b| trend::growth(b).total_cmp(&trend::growth(a)));
    History { parts, growing }
}
