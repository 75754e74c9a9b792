//! What the site file expects, and the inputs cannot show.

use std::collections::BTreeSet;

use super::ports::{self, Slot};
use super::topology::Topology;
use super::{cabling, plan, site};
use crate::diagnose::words::few;
use crate::diagnose::world::World;
use crate::model::omission::OmissionKind::{Optional, Unchecked};
use crate::model::omission::{Omission, OmissionKind};
use crate::model::site::Expectation;
use crate::wire::number::counted;

fn of_hosts(kind: OmissionKind, hosts: BTreeSet<&str>, why: &str) -> Option<Omission> {
    let text = format!(
        "Not checked against the site file: {}, {why}.",
        few(hosts.iter().copied(), "host")?
    );
    Some(Omission { kind, count: hosts.len() as u64, text })
}

/// Whether `entry` expects something that the reading of `slot` lacks.
fn lacks_value(entry: &Expectation, slot: &Slot<'_>) -> bool {
    slot.reading.is_some_and(|(device, port)| {
        entry.rate.is_some() && slot.is_up && slot.rate.is_none()
            || !entry.firmware.is_empty() && device.firmware.is_none()
            || entry.has_pcie() && device.pcie_link.is_none()
            || entry.mtu.is_some() && port.netdev_mtu.is_none()
    })
}

fn of_readings(world: &World<'_>) -> Vec<Omission> {
    let hosts: Vec<_> = world.hosts.values().map(ports::of_reading).collect();
    let (mut excerpts, mut unread, mut unlisted) = Default::default();
    for check in site::checks(world, &hosts) {
        let (ports, entry) = (check.ports, check.entry);
        let is_short = entry.port_count().is_some_and(|count| ports.slots.len() < count);
        let set: &mut BTreeSet<&str> = if is_short && !ports.is_complete {
            &mut excerpts
        } else if !check.meant().iter().any(|slot| lacks_value(entry, slot)) {
            continue;
        } else if ports.reading.is_some_and(|host| host.is_whole) {
            &mut unread
        } else {
            &mut unlisted
        };
        set.insert(ports.host);
    }
    let is_covered = |host: &str| world.evidence.site.expected.iter().any(|it| it.covers(host));
    let others = || hosts.iter().filter(|it| !it.slots.is_empty() && !is_covered(it.host));
    let is_named = |it: &&ports::HostPorts<'_>| it.reading.is_some_and(|host| host.is_named());
    let nameless = others().filter(|it| !is_named(it)).map(|it| it.host).collect();
    let omissions = [
        of_hosts(Unchecked, excerpts, "of whose adapters only some are listed"),
        of_hosts(Unchecked, unread, "where a rate, firmware, PCIe link or MTU could not be read"),
        of_hosts(
            Optional,
            unlisted,
            "in so far as the listing lacks a rate, firmware, PCIe link or MTU",
        ),
        of_hosts(Unchecked, nameless, "which names no host"),
        of_hosts(
            Optional,
            others().filter(is_named).map(|it| it.host).collect(),
            "which no entry names",
        ),
    ];
    omissions.into_iter().flatten().collect()
}

fn of_topology(topology: &Topology<'_>) -> Vec<Omission> {
    let (world, mut unseen) = (topology.world, BTreeSet::new());
    let entries = &world.evidence.site.expected;
    let hosts = ports::of_topology(&world.map, topology.is_complete);
    for entry in entries {
        if let (absent, false) = cabling::absent(topology, entry) {
            unseen.extend(absent);
        }
        if !cabling::shows_all_ports(&hosts, entry) {
            unseen.extend(hosts.iter().map(|it| it.host).filter(|host| entry.covers(host)));
        }
    }
    unseen.retain(|host| !world.hosts.contains_key(host));
    let why = "whose ports are not in this topology, or not all";
    Vec::from_iter(of_hosts(Unchecked, unseen, why))
}

pub fn of(world: &World<'_>) -> Vec<Omission> {
    let (site, topology) = (&world.evidence.site, Topology::of(world));
    let mut omissions = Vec::new();
    if !site.expected.is_empty() {
        omissions.extend(of_readings(world));
        omissions.extend(topology.iter().filter(|it| it.is_complete).flat_map(of_topology));
    }
    let unchecked = |it: Topology<'_>| {
        plan::placed(world).iter().filter(|cable| cable.is_unchecked(&it)).count()
    };
    let count = topology.map_or(0, unchecked) as u64;
    if count > 0 {
        let text =
            format!("The topology cannot show {} of the site file.", counted(count, "cable"));
        omissions.push(Omission { kind: Unchecked, count, text });
    }
    omissions
}
