//! A blamed part as an incident.

mod evidence;
mod finding;

use self::finding::suspect;
use super::clue::{Clue, Part, Sign};
use crate::diagnose::counters::Badness;
use crate::diagnose::fabric::subject;
use crate::diagnose::identity::Identities;
use crate::diagnose::log::{Record, observe};
use crate::model::fabric::PortId;
use crate::model::incident::{Confidence, Incident, Suspect};

/// Odds of 100 to 1.
const SURE: f64 = 4.6;
const MAX_SUSPECTS: usize = 32;

/// A blamed part, with all that belongs to it.
pub struct Verdict<'a> {
    pub part: Part,
    pub ties: Vec<Part>,
    pub margin: f64,
    pub clues: Vec<Clue<'a>>,
    pub followers: Vec<Record<'a>>,
    pub notes: Vec<String>,
}

impl<'a> Verdict<'a> {
    fn with(&self, is_wanted: impl Fn(Sign) -> bool) -> impl Iterator<Item = &Clue<'a>> {
        self.clues.iter().filter(move |clue| is_wanted(clue.sign))
    }

    fn has(&self, is_wanted: impl Fn(Sign) -> bool) -> bool {
        self.with(is_wanted).next().is_some()
    }

    fn records(&self, is_wanted: impl Fn(Sign) -> bool) -> Vec<Record<'a>> {
        self.with(is_wanted).flat_map(|clue| clue.records.iter().copied()).collect()
    }

    pub fn has_timeouts(&self) -> bool {
        self.has(|sign| matches!(sign, Sign::Timeout { .. }))
    }

    pub fn loses_requests(&self) -> bool {
        self.has(|sign| matches!(sign, Sign::Lost | Sign::Probed { .. }))
    }

    /// Ranks parts that are blamed with like confidence: by the percentage of a scan's requests
    /// that were lost, then by the worst counter.
    pub fn harm(&self) -> (u64, Option<Badness>) {
        let (mut all_lost, mut all_sent) = (0, 0);
        for clue in &self.clues {
            if let Sign::Probed { answered, lost } = clue.sign {
                all_lost += u64::from(lost);
                all_sent += u64::from(lost) + u64::from(answered);
            }
        }
        (100 * all_lost / all_sent.max(1), self.clues.iter().filter_map(|clue| clue.badness).max())
    }

    fn confidence(&self) -> Confidence {
        let weight = |clue: &Clue<'_>| match clue.sign {
            Sign::Lost => observe::count(&clue.records),
            Sign::Probed { lost, .. } => lost.into(),
            Sign::Timeout { is_routed: false } | Sign::Removed { is_back: true } => 0,
            Sign::Changed | Sign::Timeout { .. } | Sign::Removed { .. } => 1,
            Sign::Errors | Sign::Down | Sign::Slow => 2,
        };
        match self.ties.len() {
            0 if self.margin >= SURE && self.clues.iter().map(weight).sum::<u64>() >= 2 => {
                Confidence::High
            }
            0..=3 => Confidence::Medium,
            _ => Confidence::Low,
        }
    }

    pub fn incident(&self, identities: &Identities<'_>) -> Incident {
        let map = &identities.map;
        let (mut summary, severity, mut suspects, causes) = self.finding(map);
        let rivals: Vec<Suspect> = self
            .ties
            .iter()
            .filter_map(|tie| suspect(map, *tie))
            .filter(|it| !suspects.contains(it))
            .take(MAX_SUSPECTS)
            .collect();
        let mut notes = self.notes.clone();
        if !rivals.is_empty() {
            summary += &match self.ties.len() {
                1 => " (or another part that fits as well)".to_owned(),
                count => format!(" (or one of {count} other parts that fit as well)"),
            };
            notes.push("The evidence cannot tell these parts apart; `ibwhy scan` with the same inputs can.".to_owned());
        }
        if self.ties.len() > MAX_SUSPECTS {
            notes.push(format!("The likeliest {MAX_SUSPECTS} of the others are listed."));
        }
        suspects.extend(rivals);
        let port = match self.part {
            Part::Link(link) => Some(map.oriented(link)[0]),
            Part::Switch(node) => Some(PortId { node, port: 0 }),
            Part::Host(port) => map.fabric.peer(port),
            Part::Manager => None,
        };
        notes.extend(
            port.into_iter()
                .flat_map(|port| [Some(port), map.fabric.peer(port)])
                .filter_map(|port| map.cage(port?)),
        );
        let mut incident = Incident {
            explanation: notes.join(" "),
            suspects,
            has_one_culprit: true,
            causes: causes.iter().map(|cause| cause.suggest(&subject(map, port))).collect(),
            evidence: self.evidence(identities),
            consequences: self.consequences(identities),
            ..Incident::new(severity, self.confidence(), summary)
        };
        incident.exhibits.paths = self.failed_paths(identities);
        observe::claim(
            &mut incident,
            self.clues.iter().flat_map(|clue| &clue.records).chain(&self.followers),
        );
        incident
    }
}
