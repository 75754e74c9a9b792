//! What one check found on one host.

use crate::diagnose::catalog::cost::Cost;
use crate::diagnose::catalog::kind::Kind;
use crate::diagnose::catalog::tag::{Tag, Tags};
use crate::diagnose::counters::Badness;
use crate::diagnose::observe::endpoint;
use crate::diagnose::symptom::{Endpoint, Reading, Site, Symptom, Testimony};
use crate::diagnose::world::World;
use crate::diagnose::world::component::HostId;
use crate::diagnose::world::hosts::View;
use crate::model::fabric::PortId;
use crate::model::host::{Device, HostPort};
use crate::model::incident::Severity;
use crate::model::time::Span;
use crate::wire::adapter::LinkLayer;

pub struct Found {
    pub kind: Kind,
    pub severity: Severity,
    pub lines: Vec<String>,
    pub badness: Option<Badness>,
    pub tolerance: Option<Cost>,
    pub testimony: Testimony,
}

impl Found {
    pub fn new(kind: Kind, severity: Severity, line: String) -> Self {
        Self {
            kind,
            severity,
            lines: vec![line],
            badness: None,
            tolerance: None,
            testimony: Testimony::Firm,
        }
    }
}

/// A host, one of its adapters, or one of that adapter's ports.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub view: &'a View<'a>,
    pub device: Option<&'a Device>,
    pub port: Option<&'a HostPort>,
}

impl<'a> Target<'a> {
    /// The port in the topology, if its GUID is there and it has a link.
    pub fn linked_port(&self, world: &World<'_>) -> Option<PortId> {
        world.map.by_guid(self.port?.guid?).filter(|port| world.map.fabric.peer(*port).is_some())
    }

    fn is_ethernet(&self) -> bool {
        self.port.is_some_and(|port| port.link_layer == Some(LinkLayer::Ethernet))
    }

    pub fn endpoint(&self, world: &World<'_>) -> Endpoint<'a> {
        let (host, device) =
            (HostId::Named(&self.view.now.name), self.device.and_then(Device::known_name));
        match self.linked_port(world) {
            _ if self.is_ethernet() => endpoint::on_ethernet(world, host, device),
            Some(port) => endpoint::at_port(host, device, port),
            None => endpoint::on_host(world, host, device, self.port.map(|port| port.port)),
        }
    }

    pub fn symptom(&self, world: &World<'_>, found: Found) -> Symptom<'a> {
        let host = &self.view.now;
        let line = |text: String| match world.hosts.len() {
            1 => text.into(),
            _ => format!("{}: {text}", host.name).into(),
        };
        let reading = Reading {
            lines: found.lines.into_iter().map(line).collect(),
            count: 1,
            port_number: self.port.map(|port| port.port),
            badness: found.badness,
            taken: host.taken.map(|time| world.timeline.period(Span::at(time), &host.name)),
            ..Reading::default()
        };
        let (site, mut tags) = (Site::At(self.endpoint(world)), Tags::default());
        tags.set(Tag::Ethernet, self.is_ethernet());
        Symptom {
            tolerance: found.tolerance,
            testimony: found.testimony,
            tags,
            ..Symptom::measured(found.kind, site, found.severity, reading)
        }
    }
}
