//! Evidence into incidents. No I/O, and no clock. `docs/blame.md` gives the method.

mod aftermath;
mod alike;
mod candidates;
pub mod catalog;
pub mod counters;
pub mod describe;
mod echo;
mod episode;
mod expected;
mod finding;
pub mod flight;
pub mod history;
mod incident;
pub mod job;
mod observe;
mod omissions;
pub mod parts;
mod record;
mod solve;
mod symptom;
pub mod verify;
mod warnings;
pub mod words;
pub mod world;

use self::episode::Jobs;
use self::job::Analyses;
use self::world::World;
use crate::model::evidence::Evidence;
use crate::model::history::History;
use crate::model::incident::{Incident, Severity};
use crate::model::job::Job;
use crate::model::omission::Omission;

/// The incidents in `evidence`, most severe first.
pub fn diagnose(evidence: &Evidence) -> Vec<Incident> {
    examine(&World::of(evidence)).incidents
}

pub(crate) struct Diagnosis {
    pub incidents: Vec<Incident>,
    pub jobs: Vec<Job>,
    pub history: History,
    pub left_out: Vec<Omission>,
}

pub(crate) fn examine(world: &World<'_>) -> Diagnosis {
    let mut left_out = omissions::of(world);
    let runs = world.runs();
    let mut records = record::all(world, &runs);
    warnings::promote_reasons(&mut records);
    let analyses = Analyses::of(world, &mut records, &mut left_out);
    left_out.extend(warnings::unsettled(world, &records));
    let jobs = Jobs::assign(&mut records, world);
    let mut observed = observe::all(world, &records, &runs, &mut left_out);
    observed.symptoms.extend(analyses.unlogged(world));
    let has_failure = records.iter().any(|record| record.severity > Severity::Info);
    expected::add_to(world, &mut observed.symptoms, has_failure);
    left_out.extend(expected::unchecked::of(world));
    let faults = candidates::all(world, &jobs, &observed);
    let findings = aftermath::fold(world, finding::find(&faults, &observed.symptoms));
    let mut incidents = incident::ranked(world, findings);
    // A job's verdict rests on the failure of its own day, and not on its part's others.
    let mut jobs = analyses.verdicts(&records, &incidents);
    let history = history::apply(world, &mut incidents, &mut jobs);
    Diagnosis { incidents, jobs, history, left_out }
}
