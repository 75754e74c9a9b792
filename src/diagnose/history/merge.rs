//! One incident of all those that one part had for one reason.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::diagnose::words::MAX_LINES;
use crate::diagnose::world::World;
use crate::model::exhibit::MAX_EXHIBITS;
use crate::model::incident::{Incident, Suspect};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    suspects: Vec<Suspect>,
    /// None for a cable: which of its parts is at fault is a guess that may change.
    cause: Option<&'static str>,
    is_known: bool,
}

/// None for an incident of several parts, or of none. One that a job's verdict stands in for must
/// not take others with it.
pub fn key(incident: &Incident) -> Option<Key> {
    let (_, occurrence) = incident.occurrences.first()?.as_ref()?;
    let is_of_one =
        incident.has_one_culprit || incident.suspects.len() == 1 && incident.anchors.is_empty();
    let count = if incident.has_ties { incident.suspects.len() } else { 1 };
    let mut suspects = incident.suspects.get(..count).filter(|_| is_of_one)?.to_vec();
    suspects.sort();
    let cause = incident.causes.first().filter(|_| !occurrence.is_of_cable).map(|it| it.id);
    Some(Key { suspects, cause, is_known: incident.known.is_some() })
}

fn add_new<T: PartialEq>(own: &mut Vec<T>, more: Vec<T>, limit: usize) {
    for item in more {
        if own.len() < limit && !own.contains(&item) {
            own.push(item);
        }
    }
}

fn absorb(world: &World<'_>, lead: &mut Incident, other: Incident) {
    let clock = lead.first.or(other.first).map(|time| time.clock);
    let times = [lead.first, lead.last, other.first, other.last].into_iter().flatten();
    let times = times.filter(|time| Some(time.clock) == clock);
    lead.first = times.clone().min_by_key(|time| world.timeline.micros(*time));
    lead.last = times.max_by_key(|time| world.timeline.micros(*time));
    lead.count += other.count;
    lead.closed = lead.closed.zip(other.closed).map(|(one, other)| one.max(other));
    lead.is_unfit |= other.is_unfit;
    lead.is_outage |= other.is_outage && other.severity == lead.severity;
    lead.hosts.extend(other.hosts);
    lead.hosts.sort();
    lead.hosts.dedup();
    let mut causes = other.causes.into_iter().take(1);
    lead.causes.extend(causes.find(|cause| lead.causes.iter().all(|own| own.id != cause.id)));
    add_new(&mut lead.cable_ends, other.cable_ends, MAX_LINES);
    add_new(&mut lead.evidence, other.evidence, MAX_LINES);
    add_new(&mut lead.consequences, other.consequences, MAX_LINES);
    add_new(&mut lead.exhibits.samples, other.exhibits.samples, MAX_EXHIBITS);
    lead.exhibits.times.extend(other.exhibits.times);
    lead.occurrences.extend(other.occurrences);
}

/// The worst of each part's incidents takes in the others. Returns the new index of each.
pub fn by_part(world: &World<'_>, incidents: &mut Vec<Incident>) -> Vec<usize> {
    let mut new_indices = vec![0; incidents.len()];
    let mut ranked: Vec<_> = incidents.drain(..).enumerate().collect();
    ranked.sort_by_key(|(_, incident)| Reverse(incident.severity));
    let mut leads = BTreeMap::new();
    for (old, incident) in ranked {
        let next = incidents.len();
        new_indices[old] = key(&incident).map_or(next, |key| *leads.entry(key).or_insert(next));
        match incidents.get_mut(new_indices[old]) {
            Some(lead) => absorb(world, lead, incident),
            None => incidents.push(incident),
        }
    }
    new_indices
}
