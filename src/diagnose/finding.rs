//! The solver's choices, each with the symptoms that it explains.

use std::cmp::Reverse;

use super::candidates::Fault;
use super::catalog::cause::Cause;
use super::catalog::causes::link::{FINER_CAUSES, PORT_DISABLED};
use super::catalog::causes::network::{BAD_CABLE, POWER_SUPPLY};
use super::catalog::cost::Cost;
use super::catalog::kind::Nature;
use super::record::Record;
use super::solve::{self, Candidate};
use super::symptom::Symptom;
use super::world::component::Component;
use super::world::timeline::Period;
use crate::model::incident::Severity;

pub struct Finding<'f, 'a> {
    /// None for a symptom that chance explains, or that has no cause.
    pub fault: Option<&'f Fault<'a>>,
    /// With their indices. The first is the one that says most of what broke.
    pub symptoms: Vec<(usize, &'f Symptom<'a>)>,
    /// How much more it would cost to do without the fault.
    pub gain: Cost,
    /// How much more each other fault would cost in its place, the least first.
    pub rivals: Vec<(&'f Fault<'a>, Cost)>,
    /// What followed from it and was found apart.
    pub aftermath: Vec<&'f Symptom<'a>>,
}

impl<'f, 'a> Finding<'f, 'a> {
    pub fn lead(&self) -> &'f Symptom<'a> {
        self.symptoms[0].1
    }

    pub fn own(&self) -> impl Iterator<Item = &'f Symptom<'a>> + Clone {
        self.symptoms.iter().map(|(_, symptom)| *symptom)
    }

    pub fn shows(&self, nature: Nature) -> bool {
        self.own().any(|symptom| symptom.kind.nature == nature)
    }

    pub fn cause(&self) -> Option<&'static Cause> {
        self.fault.map(|fault| self.refined(fault.cause)).or(self.lead().kind.otherwise)
    }

    /// `cause` or, for a bad cable, the part of the link that its readings point at.
    pub fn refined(&self, cause: &'static Cause) -> &'static Cause {
        let is_shown = |finer: &&'static Cause| {
            // A link that had errors was closed because of them.
            let is_consequence = *finer == &PORT_DISABLED
                && (self.shows(Nature::Damage) || self.shows(Nature::Flapping));
            let mut readings = self.own().filter_map(|it| it.reading.as_ref());
            let is_logged = self.own().any(|it| it.kind.finer_cause == Some(finer));
            !is_consequence && (is_logged || readings.any(|it| it.finer_cause == Some(finer)))
        };
        if cause == &BAD_CABLE {
            FINER_CAUSES.into_iter().find(is_shown).unwrap_or(cause)
        } else {
            cause
        }
    }

    /// The component, if it is one that can be pointed at.
    pub fn place(&self) -> Option<Component<'a>> {
        self.fault
            .map(|fault| fault.at)
            .filter(|at| !matches!(at, Component::Job(_) | Component::Unplaced(_)))
    }

    /// The component, if it is a suspect.
    pub fn part(&self) -> Option<Component<'a>> {
        let names_part =
            |(index, _): &(usize, _)| self.fault?.offer(*index).map(|it| it.names_part);
        self.place().filter(|_| self.symptoms.iter().filter_map(names_part).any(|names| names))
    }

    /// The records that only followed from it.
    pub fn echoes(&self) -> impl Iterator<Item = &'a Record<'a>> {
        let later = self.aftermath.iter().flat_map(|it| it.records.iter().chain(&it.echoes));
        self.own().flat_map(|symptom| &symptom.echoes).chain(later).copied()
    }

    pub fn period(&self) -> Option<Period<'a>> {
        let mut periods: Vec<_> = self.own().filter_map(|symptom| symptom.period).collect();
        periods.sort_unstable();
        let mut period = *periods.first()?;
        periods.into_iter().for_each(|other| period.extend(other));
        Some(period)
    }

    pub fn severity(&self) -> Severity {
        let place = self.place();
        let least = |symptom: &Symptom<'_>| match place {
            Some(Component::Manager) | None => symptom.severity,
            // The switch runs on its other supply.
            Some(Component::Switch(_)) if self.cause() == Some(&POWER_SUPPLY) => symptom.severity,
            Some(Component::Switch(_)) => Severity::Error,
            Some(_) => symptom.severity.max(symptom.kind.nature.least_severity()),
        };
        let echoes = self.echoes().map(|record| record.severity);
        self.own().map(least).chain(echoes).max().unwrap_or(Severity::Info)
    }

    /// Puts first the symptom that says most of what broke.
    pub fn sort(&mut self) {
        let has_traffic = self.shows(Nature::Traffic);
        self.symptoms.sort_by_key(|(_, it)| {
            let is_incidental = it.tolerance.is_some()
                && it.severity == Severity::Info
                && it.reading.is_some()
                && it.probed().is_none()
                && !has_traffic;
            let badness = it.reading.as_ref().and_then(|reading| reading.badness);
            let first = it.records.first().map(|record| record.index);
            // A setting that a reading shows is the cause of a logged error, and not its headline.
            let directness = it.kind.nature.min(Nature::Local);
            (
                is_incidental,
                directness,
                Reverse(it.severity),
                it.kind.nature,
                first.is_none(),
                first,
                Reverse(badness),
            )
        });
    }
}

/// Every symptom is in exactly one finding.
pub fn find<'f, 'a>(faults: &'f [Fault<'a>], symptoms: &'f [Symptom<'a>]) -> Vec<Finding<'f, 'a>> {
    let candidate =
        |fault: &Fault<'_>| Candidate { price: fault.price(), costs: fault.costs(symptoms) };
    let candidates: Vec<_> = faults.iter().map(candidate).collect();
    let tolerances: Vec<_> = symptoms.iter().map(|symptom| symptom.tolerance).collect();
    let mut is_explained = vec![false; symptoms.len()];
    let mut findings = Vec::new();
    for choice in solve::solve(&candidates, &tolerances) {
        choice.symptoms.iter().for_each(|index| is_explained[*index] = true);
        let mut finding = Finding {
            fault: Some(&faults[choice.fault]),
            symptoms: choice.symptoms.into_iter().map(|index| (index, &symptoms[index])).collect(),
            gain: choice.gain,
            rivals: choice.rivals.into_iter().map(|(index, cost)| (&faults[index], cost)).collect(),
            aftermath: Vec::new(),
        };
        finding.sort();
        findings.push(finding);
    }
    for symptom in symptoms.iter().enumerate().filter(|(index, _)| !is_explained[*index]) {
        let (rivals, aftermath) = (Vec::new(), Vec::new());
        findings.push(Finding {
            fault: None,
            symptoms: vec![symptom],
            gain: 0.0,
            rivals,
            aftermath,
        });
    }
    findings
}
