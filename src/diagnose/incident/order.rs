//! Which incident leads.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::group::Group;
use crate::diagnose::catalog::kind::Nature;
use crate::diagnose::counters::Badness;
use crate::diagnose::record::InJob;
use crate::diagnose::symptom::Symptom;
use crate::diagnose::world::timeline::{STALE, Scale};
use crate::model::incident::{Confidence, Incident, Severity};
use crate::model::source::Role;
use crate::model::time::MINUTE;

/// Incidents that ended within this time of each other are equally new.
const SIMULTANEOUS: i64 = 30 * MINUTE;

/// What ranks an incident, beyond its own fields.
pub struct Standing {
    /// None for what holds now, or has no time of day.
    last: Option<i64>,
    has_failed_work: bool,
    percent_lost: u64,
    badness: Option<Badness>,
}

impl Standing {
    pub fn of(group: &Group<'_, '_>) -> Self {
        let periods = group.symptoms().filter_map(|symptom| symptom.period);
        let last =
            periods.filter(|it| !matches!(it.scale, Scale::Uptime(_))).map(|it| it.last).max();
        let holds_now = group.symptoms().any(|it| {
            it.reading.as_ref().is_some_and(|it| it.job.is_none())
                && it.kind.nature != Nature::Background
        });
        let mut records = group.symptoms().flat_map(|it| it.records.iter().chain(&it.echoes));
        let routes = || group.symptoms().filter_map(Symptom::probed);
        let lost: u64 = routes().map(|route| u64::from(route.lost)).sum();
        let answered: u64 = routes().map(|route| u64::from(route.answered)).sum();
        let damage = group.symptoms().filter(|symptom| symptom.kind.nature != Nature::Background);
        Self {
            last: last.filter(|_| !holds_now),
            has_failed_work: records.any(|it| {
                let is_of_work = matches!(it.signature.source.role(), Role::Job | Role::Service);
                it.severity == Severity::Error && (is_of_work || it.in_job != InJob::None)
            }),
            percent_lost: 100 * lost / (lost + answered).max(1),
            badness: damage.filter_map(|symptom| symptom.reading.as_ref()?.badness).max(),
        }
    }
}

/// The greater leads. The first field that differs decides.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    severity: Severity,
    is_recent: bool,
    has_failed_work: bool,
    age: Reverse<i64>,
    /// The fewer adapters have a fault, the more it stands out.
    adapters: Reverse<usize>,
    confidence: Confidence,
    records: u64,
    percent_lost: u64,
    badness: Option<Badness>,
}

pub fn ranked(mut incidents: Vec<(Incident, Standing)>) -> Vec<Incident> {
    let mut newest: BTreeMap<(Severity, bool), i64> = BTreeMap::new();
    for (incident, standing) in &incidents {
        let known = newest.entry((incident.severity, standing.has_failed_work)).or_insert(i64::MIN);
        *known = standing.last.unwrap_or(i64::MIN).max(*known);
    }
    incidents.sort_by_cached_key(|(incident, standing)| {
        let Standing { last, has_failed_work, percent_lost, badness } = *standing;
        let age = |has_failed_work| {
            let newest = newest.get(&(incident.severity, has_failed_work));
            last.zip(newest).map_or(0, |(last, newest)| newest.saturating_sub(last))
        };
        let is_of_readings = incident.count == 0 && !incident.has_one_culprit;
        Reverse(Rank {
            severity: incident.severity,
            is_recent: age(true).max(age(false)) <= STALE,
            has_failed_work,
            age: Reverse(age(has_failed_work) / SIMULTANEOUS),
            adapters: Reverse(if is_of_readings { incident.suspects.len() } else { 0 }),
            confidence: incident.confidence,
            records: incident.count,
            percent_lost,
            badness,
        })
    });
    incidents.into_iter().map(|(incident, _)| incident).collect()
}
