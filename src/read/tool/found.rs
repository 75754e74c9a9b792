//! What the tools' readers have found, within limits.

use super::Line;
use crate::model::InputName;
use crate::model::evidence::{Evidence, Problem};
use crate::model::fabric::{Fabric, MAX_NODES};
use crate::model::host::Host;
use crate::wire::number::grouped;

/// More than a host has, virtual functions included.
pub const MAX_DEVICES: usize = 2048;
/// Of fabrics, of hosts and of single ports, each over all inputs.
pub const MAX_LISTINGS: usize = 200_000;

/// Where the tools put what they read.
pub struct Found<'a> {
    pub input: InputName,
    pub evidence: &'a mut Evidence,
    is_past_limit: bool,
}

impl<'a> Found<'a> {
    pub fn new(evidence: &'a mut Evidence) -> Self {
        Self { input: InputName::default(), evidence, is_past_limit: false }
    }

    pub fn begin(&mut self, input: &InputName) {
        (self.input, self.is_past_limit) = (input.clone(), false);
    }

    pub fn problem(&mut self, reason: String) {
        self.evidence.problems.push(Problem {
            file: self.input.to_string(),
            reason,
            skipped: false,
        });
    }

    /// Whether `count` is still within `limit`. If not, that is said, once.
    pub fn within(&mut self, count: usize, limit: usize, what: &str) -> Option<()> {
        if count >= limit && !std::mem::replace(&mut self.is_past_limit, true) {
            self.problem(format!(
                "more than {} {what}; the rest were skipped",
                grouped(limit as u64)
            ));
        }
        (count < limit).then_some(())
    }

    pub fn keep(&mut self, fabric: &mut Fabric) {
        let fabric = std::mem::take(fabric);
        if !fabric.nodes.is_empty()
            && self.within(self.evidence.fabrics.len(), MAX_LISTINGS, "listings").is_some()
        {
            self.evidence.fabrics.push(Fabric { input: self.input.clone(), ..fabric });
        }
    }

    pub fn keep_host(&mut self, host: Host) {
        if self.within(self.evidence.hosts.len(), MAX_LISTINGS, "readings of hosts").is_some() {
            self.evidence.hosts.push((self.input.clone(), host));
        }
    }

    /// Whether `fabric` may still grow.
    pub fn has_room(&mut self, fabric: &Fabric) -> Option<()> {
        self.within(fabric.nodes.len(), MAX_NODES, "nodes, which no subnet has")
    }
}

/// The device and the port that the lines of a host's output are about.
pub type Place = (Option<String>, Option<u8>);

/// The hosts in one tool's output, whose lines `pdsh` may have mixed.
#[derive(Default)]
pub struct HostList(std::collections::BTreeMap<String, (Host, Place)>);

impl HostList {
    /// Output that names no host goes under the name of its input.
    pub fn of(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<&mut (Host, Place)> {
        let name = match line.host {
            Some(host) => host.to_owned(),
            None if found.input.contains('/') => found.input.to_string(),
            None => format!("./{}", found.input),
        };
        found.within(self.0.len(), MAX_LISTINGS, "hosts")?;
        let entry = self
            .0
            .entry(name.clone())
            .or_insert_with(|| (Host { name, ..Host::default() }, Place::default()));
        found.within(entry.0.devices.len(), MAX_DEVICES, "devices in one host").map(|()| entry)
    }

    pub fn keep(&mut self, found: &mut Found<'_>) {
        let hosts = std::mem::take(&mut self.0).into_values().map(|(host, _)| host);
        hosts.filter(|host| !host.devices.is_empty()).for_each(|host| found.keep_host(host));
    }
}
