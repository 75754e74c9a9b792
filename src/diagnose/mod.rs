//! Evidence into incidents. No I/O, and no clock.

mod blame;
mod cause;
pub mod counters;
pub mod fabric;
pub mod host;
pub mod identity;
pub mod log;
pub mod omissions;
pub mod words;

use std::cmp::Reverse;

use self::identity::Identities;
use crate::model::evidence::Evidence;
use crate::model::incident::Incident;

/// The incidents in `evidence`, most severe first.
pub fn diagnose(evidence: &Evidence) -> Vec<Incident> {
    incidents(evidence, &Identities::of(evidence))
}

pub(crate) fn incidents(evidence: &Evidence, identities: &Identities<'_>) -> Vec<Incident> {
    let records = log::records(evidence, identities);
    let mut blame = blame::blame(log::case::gather(&records), identities);
    let mut incidents = std::mem::take(&mut blame.incidents);
    incidents.extend(log::incidents(&blame.left, evidence, identities));
    incidents.extend(identities.hosts.incidents());
    incidents.extend(identities.misfits(evidence));
    incidents.extend(fabric::incidents(&identities.map, evidence, &|port| {
        blame.covers(&identities.map, port)
    }));
    incidents.sort_by_key(|incident| Reverse(incident.severity));
    incidents
}
