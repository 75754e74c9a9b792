//! A host's ports in one form, whether the host or a topology lists them.

use std::collections::{BTreeMap, BTreeSet};

use super::deviation::Deviation;
use crate::diagnose::catalog::expected::host;
use crate::diagnose::catalog::kind::Kind;
use crate::diagnose::words::after;
use crate::diagnose::world::hosts::View;
use crate::diagnose::world::map::Map;
use crate::model::fabric::{PortId, PortState};
use crate::model::host::{Device, Host, HostPort};
use crate::wire::adapter::LinkLayer;

/// What makes the ports of a host alike.
pub type Model<'a> = (Option<&'a str>, Option<LinkLayer>);

#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub device: &'a str,
    pub number: u8,
    /// A port that waits for a subnet manager is up: that is not its host's fault.
    pub is_up: bool,
    /// In Gb/s.
    pub rate: Option<f64>,
    /// None in a topology.
    pub reading: Option<(&'a Device, &'a HostPort)>,
}

pub struct HostPorts<'a> {
    pub host: &'a str,
    pub slots: Vec<Slot<'a>>,
    /// Whether a port that is not listed is not there.
    pub is_complete: bool,
    /// None in a topology.
    pub reading: Option<&'a Host>,
}

impl<'a> Slot<'a> {
    pub fn model(&self) -> Model<'a> {
        self.reading
            .map_or((None, None), |(device, port)| (device.model.as_deref(), port.link_layer))
    }

    pub fn runs_at(&self, rate: Option<f64>) -> bool {
        self.is_up && self.rate.zip(rate).is_none_or(|(own, wanted)| own >= wanted)
    }

    /// As in `mlx5_3:1 is down, physically Polling`.
    pub fn state(&self) -> String {
        let physical = self.reading.and_then(|(_, port)| port.physical_state.as_ref());
        let state = match (self.is_up, self.rate) {
            (false, _) => format!("is down{}", after(", physically ", physical)),
            (true, Some(rate)) => format!("runs at {rate} Gb/s"),
            (true, None) => "is up".to_owned(),
        };
        format!("{}:{} {state}", self.device, self.number)
    }
}

impl<'a> HostPorts<'a> {
    pub fn deviation(&self, slot: Option<&Slot<'a>>, kind: Kind, text: String) -> Deviation<'a> {
        let device = slot.map(|it| it.device).filter(|name| !name.is_empty());
        Deviation { host: self.host, device, port: slot.map(|it| it.number), kind, text }
    }

    /// That `slot` is down or slow. `reason` says why it should not be.
    pub fn short(&self, slot: &Slot<'a>, reason: &str) -> Deviation<'a> {
        let kind = if slot.is_up { host::SLOW } else { host::PORT_DOWN };
        self.deviation(Some(slot), kind, format!("{}; {reason}", slot.state()))
    }

    pub fn missing(&self, device: &'a str, reason: &str) -> Deviation<'a> {
        let state = if self.reading.is_some() { "is not there" } else { "has no link" };
        let text = format!("{device} {state}; {reason}");
        Deviation { device: Some(device), ..self.deviation(None, host::MISSING, text) }
    }

    /// Whether it lists `device`, if only with a port of unknown state.
    pub fn has(&self, device: &str) -> bool {
        self.slots.iter().any(|slot| slot.device == device)
            || self.reading.is_some_and(|host| host.device(device).is_some())
    }

    pub fn devices_at(&self, rate: Option<f64>) -> BTreeSet<&'a str> {
        self.slots.iter().filter(|slot| slot.runs_at(rate)).map(|slot| slot.device).collect()
    }
}

pub fn of_reading<'a>(view: &'a View<'a>) -> HostPorts<'a> {
    let host = &view.now;
    let slot = |(device, port): (&'a Device, &'a HostPort)| {
        Some(Slot {
            device: &device.name,
            number: port.port,
            is_up: port.state? != PortState::Down,
            rate: port.rate,
            reading: Some((device, port)),
        })
    };
    // A virtual function is no port of the host's.
    let is_physical = |(device, port): &(&Device, &HostPort)| {
        !device.is_smi() && !device.has_zero_guid() && !port.is_held_down()
    };
    let slots: Vec<_> = host.ports().filter(is_physical).filter_map(slot).collect();
    // `grep`, or `ibstat mlx5_0`, may have picked them.
    let is_excerpt = slots.len() < 2 || slots.iter().any(|slot| slot.device.is_empty());
    let is_complete = !host.is_cut_off && (host.is_whole || !is_excerpt);
    HostPorts { host: &host.name, slots, is_complete, reading: Some(host) }
}

/// A link that is gone since the baseline is still listed, as it has a symptom of its own.
pub fn of_topology<'a>(map: &'a Map<'a>, is_complete: bool) -> Vec<HostPorts<'a>> {
    let mut hosts: BTreeMap<&str, Vec<Slot<'a>>> = BTreeMap::new();
    let is_infiniband = |id: &PortId| !map.is_ethernet(id.node);
    let far_ends = map.fabric.links().map(|link| map.oriented(link)[1]);
    for id in far_ends.filter(|id| !map.fabric.is_switch(id.node)) {
        let is_first_plane =
            map.fabric.planes(id).find(|it| map.fabric.peer(*it).is_some()) == Some(id);
        let Some((host, device)) =
            map.host(id.node).filter(|_| is_first_plane && is_infiniband(&id))
        else {
            continue;
        };
        let rates = map.fabric.planes(id).filter_map(|it| map.fabric.rate(map.fabric.link(it)?));
        hosts.entry(host).or_insert_with(|| Vec::with_capacity(1)).push(Slot {
            device: device.unwrap_or_default(),
            number: id.number(),
            is_up: true,
            rate: rates.map(|rate| rate.nominal()).reduce(|one, other| one + other),
            reading: None,
        });
    }
    let ports = |(host, slots)| HostPorts { host, slots, is_complete, reading: None };
    hosts.into_iter().map(ports).collect()
}

/// The devices that two thirds of `hosts` have at `rate`.
pub fn usual_devices<'a>(hosts: &[&HostPorts<'a>], rate: Option<f64>) -> BTreeMap<&'a str, usize> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for device in hosts.iter().flat_map(|host| host.devices_at(rate)) {
        *counts.entry(device).or_default() += 1;
    }
    counts.retain(|device, count| !device.is_empty() && *count * 3 >= hosts.len() * 2);
    counts
}
