//! One view of each host, from all its readings.

use std::collections::BTreeMap;

use super::View;
use crate::model::counters::{Counters, keep_highest};
use crate::model::evidence::Evidence;
use crate::model::fabric::PortState;
use crate::model::host::{Host, HostPort, short};

/// Which of two readings of a value stays.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Keep {
    /// The host's own, which is from sysfs and the one that the user asks about.
    Own,
    /// Tools print no time, so neither may hide the other's fault.
    Worse,
}

fn add_counters(own: &mut Counters, other: &Counters, keep: Keep) {
    let mut other = other.clone();
    other.retain(|name, _| keep == Keep::Worse || !own.contains_key(name));
    keep_highest(own, other);
}

fn add_port(port: &mut HostPort, new: &HostPort, keep: Keep) {
    if keep == Keep::Worse {
        port.is_active_elsewhere |= [port.state, new.state].contains(&Some(PortState::Active));
        if new.state.is_some() && new.state < port.state {
            (port.state, port.physical_state) = (new.state, new.physical_state.clone());
        }
        // A port that is down shows a rate that it never ran at.
        if new.state == port.state && new.rate.is_some() && new.rate < port.rate {
            port.rate = new.rate;
        }
    }
    (port.state, port.rate) = (port.state.or(new.state), port.rate.or(new.rate));
    (port.lid, port.guid) = (port.lid.or(new.lid), port.guid.or(new.guid));
    port.link_layer = port.link_layer.or(new.link_layer);
    port.netdev = port.netdev.take().or_else(|| new.netdev.clone());
    for gid in &new.gids {
        if !port.gids.contains(gid) {
            port.gids.push(gid.clone());
        }
    }
    for fault in &new.faults {
        if !port.faults.contains(fault) {
            port.faults.push(fault.clone());
        }
    }
    add_counters(&mut port.counters, &new.counters, keep);
}

/// Adds what a tool's output tells.
fn add_listing(host: &mut Host, other: &Host) {
    let keep = if host.is_whole { Keep::Own } else { Keep::Worse };
    for new in &other.devices {
        let device = host.device_mut(&new.name);
        device.model = device.model.take().or_else(|| new.model.clone());
        device.firmware = device.firmware.take().or_else(|| new.firmware.clone());
        add_counters(&mut device.counters, &new.counters, keep);
        new.ports.iter().for_each(|new| add_port(device.port_mut(new.port), new, keep));
    }
}

fn by_host(evidence: &Evidence) -> BTreeMap<&str, Vec<&Host>> {
    let mut readings: BTreeMap<&str, Vec<&Host>> = BTreeMap::new();
    for (_, host) in &evidence.hosts {
        let name = if host.is_named() { short(&host.name) } else { &host.name };
        readings.entry(name).or_default().push(host);
    }
    readings
}

pub fn views(evidence: &Evidence) -> BTreeMap<&str, View<'_>> {
    let mut views = BTreeMap::new();
    for (name, mut readings) in by_host(evidence) {
        // A copy of sysfs has no time, and is what the user asks about.
        readings.sort_by_key(|host| (host.is_whole, host.taken.is_none(), host.taken));
        let Some(latest) = readings.pop() else { continue };
        let mut now = Host { name: name.to_owned(), ..latest.clone() };
        readings
            .iter()
            .filter(|host| !host.is_whole)
            .for_each(|other| add_listing(&mut now, other));
        // A reading of the same moment cannot show that a counter has stopped rising.
        let is_earlier =
            |host: &&Host| host.is_whole && (host.taken.is_none() || host.taken != latest.taken);
        views.insert(name, View { now, before: readings.into_iter().rev().find(is_earlier) });
    }
    views
}
