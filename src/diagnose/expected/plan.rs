//! A topology against the site file's `[[cables]]`.

use std::collections::{BTreeMap, BTreeSet};

use super::topology::{self, Planned, Topology};
use crate::diagnose::catalog::expected::cabling;
use crate::diagnose::catalog::kind::Kind;
use crate::diagnose::parts::Parts;
use crate::diagnose::symptom::Symptom;
use crate::diagnose::world::World;
use crate::model::fabric::PortId;
use crate::model::part::is_same_host;
use crate::model::site::PlannedCable;

/// A planned cable, with the ports of the topology that its ends name.
pub struct Placed<'a> {
    cable: &'a PlannedCable,
    from: Option<PortId>,
    to: Vec<PortId>,
}

pub fn placed<'a>(world: &'a World<'a>) -> Vec<Placed<'a>> {
    let cables = &world.evidence.site.cables;
    if cables.is_empty() {
        return Vec::new();
    }
    let index = Parts::of(&world.map).index();
    let place = |cable: &'a PlannedCable| {
        let from = if let [only] = index.ports(&cable.from)[..] { Some(only) } else { None };
        Placed { cable, from, to: index.ports(&cable.to) }
    };
    cables.iter().map(place).collect()
}

impl<'a> Placed<'a> {
    /// The host and the adapter that it should lead to, unless that is a switch's port.
    fn adapter(&self) -> Option<(&'a str, Option<&'a str>)> {
        match self.cable.to.split() {
            Some((_, port)) if port.starts_with(|c: char| c.is_ascii_digit()) => None,
            Some((host, device)) => Some((host, Some(device))),
            None => Some((self.cable.to.text(), None)),
        }
    }

    /// Whether the topology cannot show if it is in place: it is of another subnet, leads to an
    /// adapter whose host has not named it, or is absent from a listing that may be partial.
    pub fn is_unchecked(&self, topology: &Topology<'_>) -> bool {
        let map = &topology.world.map;
        let mut ends = self.from.iter().chain(&self.to).peekable();
        match self.from.and_then(|from| map.fabric.peer(from)) {
            Some(far) => {
                self.to.is_empty()
                    && !map.fabric.is_switch(far.node)
                    && map.host(far.node).is_none()
            }
            None => {
                ends.peek().is_none()
                    || !topology.is_complete
                    || ends.any(|it| map.is_ethernet(it.node))
            }
        }
    }

    fn slow(&self, world: &'a World<'a>, from: PortId) -> Option<Symptom<'a>> {
        let cable =
            world.map.fabric.link(from).filter(|it| !world.map.changes.gone.contains(it))?;
        let (rate, wanted) = (world.map.fabric.rate(cable)?, self.cable.rate?);
        let text = format!("It runs at {rate}; the site file expects {wanted} Gb/s");
        topology::slow(world, from, text).filter(|_| rate.nominal() < wanted)
    }

    /// Nothing is at the planned port.
    fn missing(&self, world: &'a World<'a>) -> Option<Symptom<'a>> {
        let PlannedCable { from, to, .. } = self.cable;
        let text = match self.from {
            Some(_) => format!("{from} has no link; it should lead to {to}"),
            None => format!("{to} should be linked to {from}, whose switch is not in the fabric"),
        };
        let is_linked = self.to.iter().any(|it| world.map.fabric.peer(*it).is_some());
        match self.adapter() {
            // It is elsewhere, and that port's entry or `strays` tells of it.
            Some((_, Some(_))) if is_linked => None,
            Some((host, device)) => {
                let host = world.map.host_names.host(host);
                Some(topology::unlinked(cabling::UNLINKED, (host, device), self.from, text))
            }
            None => {
                let port = self.from.or(self.to.first().copied().filter(|_| !is_linked))?;
                Some(topology::at_switch(cabling::NO_UPLINK, port, text))
            }
        }
    }
}

/// What to call it that the port of `it` leads to `far`.
fn kind_of_mistake(topology: &Topology<'_>, it: &Placed<'_>, home: Option<&Placed<'_>>) -> Kind {
    let found = it.from.and_then(|from| topology.adapter_behind(from));
    let is_same = found.zip(it.adapter()).is_some_and(|(a, b)| is_same_host(a.0, b.0));
    let in_home = home.and_then(|home| topology.world.map.fabric.peer(home.from?));
    match in_home.is_some_and(|other| it.to.contains(&other)) {
        true if is_same => cabling::RAILS_SWAPPED,
        true => cabling::HOSTS_SWAPPED,
        false => cabling::MISPLACED,
    }
}

/// The adapters that are linked at a port of which the plan says nothing, and not at their own.
fn strays<'a>(topology: &Topology<'a>, all: &[Placed<'a>]) -> Vec<Symptom<'a>> {
    let map = &topology.world.map;
    let listed: BTreeSet<PortId> = all.iter().filter_map(|it| it.from).collect();
    let stray = |it: &Placed<'a>| {
        let is_adapter = it.adapter()?.1.is_some() && it.from.is_some();
        let mut ports = it.to.iter().filter_map(|to| map.fabric.peer(*to));
        let port = ports.clone().next().filter(|_| !ports.any(|it| listed.contains(&it)))?;
        let text =
            format!("{} is at {}; it should be at {}", it.cable.to, map.end(port), it.cable.from);
        is_adapter.then(|| topology.misplaced(cabling::MISPLACED, port, text))
    };
    all.iter().filter_map(stray).collect()
}

pub fn symptoms<'a>(topology: &Topology<'a>) -> (Vec<Symptom<'a>>, Planned) {
    let (world, all) = (topology.world, placed(topology.world));
    let homes: BTreeMap<PortId, &Placed<'a>> =
        all.iter().flat_map(|it| it.to.iter().map(move |to| (*to, it))).collect();
    let (mut symptoms, mut planned) = (strays(topology, &all), Planned::default());
    for it in all.iter().filter(|it| !it.is_unchecked(topology)) {
        planned.ports.extend(it.from.iter().chain(&it.to));
        planned.switches.extend(it.from.iter().chain(&it.to).map(|port| port.node));
        match it.from.and_then(|from| Some((from, world.map.fabric.peer(from)?))) {
            Some((from, far)) if it.to.contains(&far) => symptoms.extend(it.slow(world, from)),
            Some((from, far)) => {
                let PlannedCable { from: port, to, .. } = it.cable;
                let text =
                    format!("{port} leads to {}; it should lead to {to}", world.map.end(far));
                let kind = kind_of_mistake(topology, it, homes.get(&far).copied());
                symptoms.push(topology.misplaced(kind, from, text));
                symptoms.extend(it.slow(world, from));
            }
            None => {
                let missing = it.missing(world);
                let host = it.adapter().filter(|_| missing.is_some()).map(|(host, _)| host);
                planned.unlinked_hosts.extend(host.map(|it| world.map.host_names.host(it).into()));
                symptoms.extend(missing);
            }
        }
    }
    (symptoms, planned)
}
