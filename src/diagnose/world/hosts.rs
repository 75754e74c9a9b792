//! One view of each host, from all its readings.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::names::Names;
use super::quality;
use crate::model::counters::{Count, Counters, errors, keep_highest};
use crate::model::evidence::Evidence;
use crate::model::fabric::PortState;
use crate::model::host::{Device, Host, HostPort};
use crate::model::time::SECOND;

/// A host's latest state, and the reading before it.
pub struct View<'a> {
    pub now: Cow<'a, Host>,
    pub before: Option<&'a Host>,
}

impl View<'_> {
    pub fn seconds(&self) -> Option<f64> {
        let (micros, _) = self.now.taken?.since(self.before?.taken?)?;
        Some(micros as f64 / SECOND as f64)
    }

    /// The error counters of a device and its ports. After a reboot, all that they hold is new.
    pub fn counts<'d>(&self, device: &'d Device) -> Vec<(Option<u8>, Count<'d>)> {
        let earlier = self.before.and_then(|host| host.device(&device.name));
        let (has_rebooted, zeros) =
            (self.before.is_some_and(|host| host.boot_id != self.now.boot_id), Default::default());
        let ports = device.ports.iter().map(|port| {
            (
                Some(port.port),
                &port.counters,
                earlier.and_then(|it| {
                    Some(&it.ports.iter().find(|it| it.port == port.port)?.counters)
                }),
            )
        });
        let sets =
            [(None, &device.counters, earlier.map(|it| &it.counters))].into_iter().chain(ports);
        let counts = sets.flat_map(|(port, now, before)| {
            // One that could not be read before has not risen from zero.
            let was_read = move |count: &Count<'_>| {
                has_rebooted || before.is_some_and(|before| before.contains_key(count.name))
            };
            let counts = errors(now, if has_rebooted { Some(&zeros) } else { before });
            counts.into_iter().map(move |count| {
                (port, Count { rise: count.rise.filter(|_| was_read(&count)), ..count })
            })
        });
        counts.collect()
    }
}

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
    port.quality = match (port.quality.take(), &new.quality) {
        (Some(own), Some(new)) => Some(Box::new(quality::worse(&own, new))),
        (own, new) => own.or_else(|| new.clone()),
    };
    add_counters(&mut port.counters, &new.counters, keep);
}

/// Adds what a tool's output tells.
fn add_listing(host: &mut Host, other: &Host) {
    let keep = if host.is_whole { Keep::Own } else { Keep::Worse };
    for new in &other.devices {
        // It may be any of the host's devices, or none of them.
        if new.known_name().is_none() {
            host.devices.push(new.clone());
            continue;
        }
        let device = host.device_mut(&new.name);
        device.model = device.model.take().or_else(|| new.model.clone());
        device.firmware = device.firmware.take().or_else(|| new.firmware.clone());
        add_counters(&mut device.counters, &new.counters, keep);
        new.ports.iter().for_each(|new| add_port(device.port_mut(new.port), new, keep));
    }
}

/// An SMI device repeats its parent. All that it can add is a plane that is down while others are up.
fn drop_smi_devices(host: &mut Host) {
    if host.devices.iter().all(Device::is_smi) {
        return;
    }
    let is_down = |port: &HostPort| port.state == Some(PortState::Down);
    for device in Vec::from_iter(host.devices.extract_if(.., |device| device.is_smi())) {
        let (down, up): (Vec<_>, Vec<_>) = device.ports.into_iter().partition(is_down);
        if !down.is_empty() && !up.is_empty() {
            host.devices.push(Device { name: device.name, ports: down, ..Device::default() });
        }
    }
}

fn by_host<'a>(evidence: &'a Evidence, names: &Names<'_>) -> BTreeMap<&'a str, Vec<&'a Host>> {
    let mut readings: BTreeMap<&str, Vec<&Host>> = BTreeMap::new();
    for (_, host) in &evidence.hosts {
        let name = if host.is_named() { names.host(&host.name) } else { &host.name };
        readings.entry(name).or_default().push(host);
    }
    readings
}

pub fn views<'a>(evidence: &'a Evidence, names: &Names<'_>) -> BTreeMap<&'a str, View<'a>> {
    let mut views = BTreeMap::new();
    for (name, mut readings) in by_host(evidence, names) {
        // A copy of sysfs has no time, and is what the user asks about.
        readings.sort_by_key(|host| (host.is_whole, host.taken.is_none(), host.taken));
        let Some(latest) = readings.pop() else { continue };
        let mut now = Host { name: name.to_owned(), ..latest.clone() };
        readings
            .iter()
            .filter(|host| !host.is_whole)
            .for_each(|other| add_listing(&mut now, other));
        drop_smi_devices(&mut now);
        // Earlier readings seldom add anything, and a fabric has thousands of hosts.
        let now = if now == *latest { Cow::Borrowed(latest) } else { Cow::Owned(now) };
        // A reading of the same moment cannot show that a counter has stopped rising.
        let is_earlier =
            |host: &&Host| host.is_whole && (host.taken.is_none() || host.taken != latest.taken);
        views.insert(name, View { now, before: readings.into_iter().rev().find(is_earlier) });
    }
    views
}
