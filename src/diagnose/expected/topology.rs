//! A topology that can be held to what it should be, and the symptoms that it then shows.

use std::collections::BTreeSet;

use crate::diagnose::catalog::cost::FITS;
use crate::diagnose::catalog::expected::cabling;
use crate::diagnose::catalog::kind::{Kind, Nature};
use crate::diagnose::catalog::measured::link;
use crate::diagnose::observe::endpoint;
use crate::diagnose::symptom::{Endpoint, Reading, Site, Symptom, Testimony};
use crate::diagnose::world::World;
use crate::diagnose::world::component::HostId;
use crate::model::fabric::{Fabric, PortId};
use crate::model::incident::Severity;
use crate::wire::id::Guid;

pub struct Topology<'a> {
    pub world: &'a World<'a>,
    /// Whether an InfiniBand link that it lacks is not up.
    pub is_complete: bool,
}

/// What the site file's `[[cables]]` have settled, so that no guess is needed.
#[derive(Default)]
pub struct Planned {
    pub switches: BTreeSet<Guid>,
    pub ports: BTreeSet<PortId>,
    /// The hosts of which they have shown a link to be missing.
    pub unlinked_hosts: BTreeSet<String>,
}

/// Whether a scan met a link behind which it could not look.
fn has_blind_spot(view: &Fabric) -> bool {
    let has_silent_port = view.linked_ports().any(|(id, port)| id.port != 0 && port.peer.is_none());
    has_silent_port || view.scan.as_ref().is_some_and(|scan| scan.unread_ports > 0)
}

impl<'a> Topology<'a> {
    pub fn of(world: &'a World<'a>) -> Option<Self> {
        let is_complete = world.evidence.fabrics.iter().any(|it| it.is_whole)
            && !world.map.latest_scans().any(|it| !it.is_whole || has_blind_spot(it));
        world.map.fabric.links().next().is_some().then_some(Self { world, is_complete })
    }

    /// The adapter at the far end of a switch's port: its host, and its name there.
    pub fn adapter_behind(&self, port: PortId) -> Option<(&'a str, Option<&'a str>)> {
        self.world.map.host(self.world.map.fabric.peer(port)?.node)
    }

    /// The InfiniBand switches that have hosts, each with its ports that lead to those.
    pub fn leaves(&self) -> impl Iterator<Item = (Guid, Vec<PortId>)> {
        let map = &self.world.map;
        let is_switch = |node: &Guid| map.fabric.is_switch(*node) && !map.is_ethernet(*node);
        let with_ports = |switch: Guid| {
            let ports = map.fabric.cables(switch).map(|(near, _)| near);
            (switch, Vec::from_iter(ports.filter(|port| self.adapter_behind(*port).is_some())))
        };
        let switches = map.fabric.nodes.keys().copied().filter(is_switch);
        switches.map(with_ports).filter(|(_, ports)| !ports.is_empty())
    }

    /// Of the adapter behind the switch port `port`.
    pub fn misplaced(&self, kind: Kind, port: PortId, text: String) -> Symptom<'a> {
        let far = self.world.map.fabric.peer(port);
        match self.adapter_behind(port).zip(far) {
            Some(((host, device), far)) => {
                let site = Site::At(endpoint::at_port(HostId::Named(host), device, far));
                symptom(kind, site, Some(port), text)
            }
            None => at_switch(cabling::WRONG_PEER, port, text),
        }
    }
}

/// A job never used a link that was missing all along, so these explain no failure.
fn symptom(kind: Kind, site: Site<'_>, port: Option<PortId>, text: String) -> Symptom<'_> {
    let reading = Reading { port, ..Reading::of(text) };
    Symptom {
        testimony: Testimony::IfTimed,
        ..Symptom::measured(kind, site, Severity::Warning, reading)
    }
}

/// That the link at `port` runs below its rate.
pub fn slow<'a>(world: &World<'_>, port: PortId, text: String) -> Option<Symptom<'a>> {
    let site = Site::Among(vec![(world.link_at(port)?, FITS)]);
    Some(Symptom {
        signs: 2,
        testimony: Testimony::Firm,
        ..symptom(link::SLOW, site, Some(port), text)
    })
}

pub fn at_switch<'a>(kind: Kind, port: PortId, text: String) -> Symptom<'a> {
    symptom(kind, Site::Unplaced, Some(port), text)
}

/// Of a host or an adapter that the topology lacks. `port` is where it should be.
pub fn unlinked<'a>(
    kind: Kind,
    (host, device): (&'a str, Option<&'a str>),
    port: Option<PortId>,
    text: String,
) -> Symptom<'a> {
    let endpoint =
        Endpoint { host: HostId::Named(host), device, ports: Vec::new(), is_placed: false };
    symptom(kind, Site::At(endpoint), port, text)
}

/// The same words, with no alarm and no part in any fault.
pub fn as_note(symptom: Symptom<'_>) -> Symptom<'_> {
    let otherwise = symptom.kind.explains.first().map(|row| row.cause).or(symptom.kind.otherwise);
    let kind = Kind { explains: &[], nature: Nature::Background, otherwise, ..symptom.kind };
    Symptom { kind, severity: Severity::Info, ..symptom }
}
