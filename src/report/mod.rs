//! Results as text and JSON.

pub mod event;
pub mod fabric;
mod history;
pub mod host;
pub mod html;
mod job;
pub mod json;
mod layout;
pub mod lookup;
pub mod metrics;
pub mod phy;
pub mod redact;
pub mod site;
pub mod stored;
pub mod terminal;
pub mod text;
mod unknown;
pub mod verification;

use crate::diagnose::Diagnosis;
use crate::diagnose::world::World;
use crate::model::evidence::{Evidence, NAMED_INPUTS};
use crate::model::history::History;
use crate::model::incident::{Incident, Severity};
use crate::model::job::Job;
use crate::model::omission::{Omission, OmissionKind};

/// A diagnosis, with what it was made from.
pub struct Report<'a> {
    pub evidence: &'a Evidence,
    pub world: World<'a>,
    pub incidents: Vec<Incident>,
    pub jobs: Vec<Job>,
    pub history: History,
    pub left_out: Vec<Omission>,
    pub is_verbose: bool,
    pub lists_links: bool,
}

impl<'a> Report<'a> {
    pub fn of(evidence: &'a Evidence) -> Self {
        let world = World::of(evidence);
        let Diagnosis { incidents, jobs, history, left_out } = crate::diagnose::examine(&world);
        let left_out = [evidence.omissions(), left_out].concat();
        Self {
            evidence,
            world,
            incidents,
            jobs,
            history,
            left_out,
            is_verbose: false,
            lists_links: false,
        }
    }

    /// With `-v`, all unknown inputs, if they are more than their sentence names.
    pub fn listed_inputs(&self) -> Vec<&str> {
        let unknown = self.evidence.unknown_inputs();
        if self.is_verbose && unknown.len() > NAMED_INPUTS { unknown } else { Vec::new() }
    }

    /// What to say in place of a headline, if no incident is above `info`.
    pub fn quiet_verdict(&self) -> Option<&'static str> {
        if self.incidents.iter().any(|incident| incident.severity > Severity::Info) {
            None
        } else if self.left_out.iter().any(|omission| omission.kind == OmissionKind::Unsettled) {
            Some("Cannot tell: there are warnings, and no sure failure")
        } else if self.left_out.iter().any(|omission| omission.kind.may_hide_failure()) {
            Some("Cannot tell: not everything could be read, and the rest shows no failure")
        } else if self.incidents.iter().any(|incident| incident.known.is_some()) {
            Some("Only known faults were found")
        } else if !self.history.parts.is_empty()
            || self.incidents.iter().any(|it| it.closed.is_some())
        {
            Some("Only past faults were found")
        } else {
            Some("No RDMA failure found")
        }
    }
}
