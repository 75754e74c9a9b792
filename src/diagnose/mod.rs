//! Evidence into incidents. No I/O, and no clock.

mod blame;
mod cause;
pub mod counters;
pub mod fabric;
pub mod host;
pub mod identity;
pub mod log;
mod omissions;
pub mod words;

use std::cmp::Reverse;

use self::identity::Identities;
use crate::model::evidence::Evidence;
use crate::model::incident::Incident;
use crate::model::omission::Omission;

/// The incidents in `evidence`, most severe first.
pub fn diagnose(evidence: &Evidence) -> Vec<Incident> {
    examine(evidence, &Identities::of(evidence)).incidents
}

pub(crate) struct Diagnosis {
    pub incidents: Vec<Incident>,
    pub left_out: Vec<Omission>,
}

pub(crate) fn examine(evidence: &Evidence, identities: &Identities<'_>) -> Diagnosis {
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
    Diagnosis { incidents, left_out: [omissions::of(identities), blame.left_out].concat() }
}
