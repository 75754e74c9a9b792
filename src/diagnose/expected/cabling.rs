//! The hosts of a topology against the ports that they should have.

use std::collections::{BTreeMap, BTreeSet};

use super::deviation::Deviation;
use super::ports::{self, HostPorts};
use super::topology::{self, Planned, Topology};
use super::{layout, majority, site};
use crate::diagnose::alike::stem;
use crate::diagnose::catalog::expected::{cabling, host};
use crate::diagnose::catalog::kind::Nature;
use crate::diagnose::observe::endpoint;
use crate::diagnose::symptom::Symptom;
use crate::diagnose::world::component::HostId;
use crate::model::site::Expectation;

/// The hosts of `entry` that the topology lacks, and whether it has most of the others. If not, it
/// may be of another subnet than theirs.
pub fn absent<'a>(topology: &Topology<'a>, entry: &'a Expectation) -> (Vec<&'a str>, bool) {
    let map = &topology.world.map;
    let hosts = entry.hosts.iter().flatten().filter(|_| entry.port_count().is_some());
    let (absent, present): (Vec<&str>, Vec<&str>) = hosts
        .map(|host| map.host_names.host(host))
        .partition(|host| map.adapters(host, None, None).is_empty());
    let has_most = present.len() > absent.len();
    (absent, has_most)
}

/// Whether some host shows all the ports of `entry`. If none does, its rails may be subnets of
/// their own.
pub fn shows_all_ports(hosts: &[HostPorts<'_>], entry: &Expectation) -> bool {
    let mut covered = hosts.iter().filter(|it| entry.covers(it.host));
    covered.any(|it| it.slots.len() >= entry.port_count().unwrap_or(0))
}

fn symptom<'a>(
    topology: &Topology<'a>,
    seats: &layout::Seats<'a>,
    it: Deviation<'a>,
) -> Symptom<'a> {
    let world = topology.world;
    let own = endpoint::on_host(world, HostId::Named(it.host), it.device, it.port);
    let text = format!("{}: {}", it.host, it.text);
    let port = own.placed_port().and_then(|port| world.map.fabric.peer(port));
    if it.kind.nature == Nature::Slow
        && let Some(slow) = port.and_then(|port| topology::slow(world, port, text.clone()))
    {
        return slow;
    }
    let seat = it.device.and_then(|device| seats.empty_seat(topology, it.host, device));
    let place =
        seat.map(|port| format!(". By its neighbours, it belongs at {}", world.map.end(port)));
    let kind = if it.kind.id() == host::MISSING.id() { cabling::UNLINKED } else { it.kind };
    topology::unlinked(kind, (it.host, it.device), seat, text + &place.unwrap_or_default())
}

fn symptoms<'a>(
    topology: &Topology<'a>,
    planned: &Planned,
    mut found: Vec<Deviation<'a>>,
) -> Vec<Symptom<'a>> {
    found.retain(|it| it.kind.nature == Nature::Slow || !planned.unlinked_hosts.contains(it.host));
    if found.is_empty() {
        return Vec::new();
    }
    let seats = layout::Seats::of(topology);
    found.into_iter().map(|it| symptom(topology, &seats, it)).collect()
}

pub fn of_site<'a>(topology: &Topology<'a>, planned: &Planned) -> Vec<Symptom<'a>> {
    let (world, entries) = (topology.world, &topology.world.evidence.site.expected);
    if entries.is_empty() {
        return Vec::new();
    }
    let hosts = ports::of_topology(&world.map, topology.is_complete);
    let (mut found, mut absent_hosts) = (Vec::new(), BTreeSet::new());
    for checks in site::checks(world, &hosts).chunk_by(|a, b| std::ptr::eq(a.entry, b.entry)) {
        let is_all_shown = shows_all_ports(&hosts, checks[0].entry);
        let deviations = checks.iter().flat_map(site::Check::links);
        found.extend(deviations.filter(|it| is_all_shown || it.kind.nature == Nature::Slow));
        if let (hosts, true) = absent(topology, checks[0].entry) {
            absent_hosts.extend(hosts.into_iter().filter(|_| topology.is_complete));
        }
    }
    absent_hosts.retain(|host| !planned.unlinked_hosts.contains(*host));
    let absent = absent_hosts.into_iter().map(|host| {
        let text =
            format!("{host} is in the site file, and no adapter of the topology has its name");
        topology::unlinked(cabling::ABSENT, (host, None), None, text)
    });
    symptoms(topology, planned, found).into_iter().chain(absent).collect()
}

/// The hosts that lack a rail which most hosts named like them have.
pub fn of_majority<'a>(topology: &Topology<'a>, planned: &Planned) -> Vec<Symptom<'a>> {
    let hosts = ports::of_topology(&topology.world.map, topology.is_complete);
    let mut groups: BTreeMap<String, Vec<&HostPorts<'a>>> = BTreeMap::new();
    for ports in hosts.iter().filter(|it| it.is_complete) {
        groups.entry(stem(ports.host)).or_default().push(ports);
    }
    let found = groups.values().flat_map(|alike| majority::lacking(topology.world, alike));
    symptoms(topology, planned, found.collect())
}
