//! Tool output, snapshots and event lines that were given more than once.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::model::InputName;
use crate::model::ethernet::Listing;
use crate::model::event::Event;
use crate::model::evidence::Evidence;
use crate::model::fabric::Fabric;
use crate::model::host::Host;

/// Their hashes take 9 MiB.
const MAX_RELAYED: usize = 900_000;

/// Two nodes do not reach such a count alike.
const LARGE: u64 = 1000;

/// The event lines so far. Each names its record's file and line, so one that comes again is a copy.
#[derive(Default)]
pub struct Relayed(FxHashSet<u64>);

impl Relayed {
    pub fn is_copy(&mut self, input: &InputName, event: &Event) -> bool {
        let hash = FxBuildHasher.hash_one((input, &event.signature, &event.instance));
        if self.0.len() < MAX_RELAYED { !self.0.insert(hash) } else { self.0.contains(&hash) }
    }
}

/// Keeps the first of the `items` that have one `hash` and are `same`, and counts the others.
fn drop_repeats<T>(
    items: &mut Vec<T>,
    hash: impl Fn(&T) -> Option<u64>,
    same: impl Fn(&T, &T) -> bool,
) -> u64 {
    let given = items.len();
    let mut firsts: FxHashMap<u64, usize> = FxHashMap::default();
    for item in std::mem::take(items) {
        let first = hash(&item).map(|hash| *firsts.entry(hash).or_insert(items.len()));
        if !first.and_then(|first| items.get(first)).is_some_and(|first| same(first, &item)) {
            items.push(item);
        }
    }
    (given - items.len()) as u64
}

fn fabric_hash(fabric: &Fabric) -> Option<u64> {
    let ports = fabric
        .ports()
        .map(|(id, port)| (id, port.peer, port.state.map(|it| it as u8), &port.counters));
    let ports = ports.fold(0, |hash, port| FxBuildHasher.hash_one((hash, port)));
    Some(FxBuildHasher.hash_one((fabric.taken, fabric.nodes.keys().next(), ports)))
}

fn are_same_fabric(a: &Fabric, b: &Fabric) -> bool {
    let Fabric { input: _, taken, origin, is_whole, nodes, probes, scan, superseded_bers } = a;
    (taken, origin, is_whole, nodes, probes, scan, superseded_bers)
        == (&b.taken, &b.origin, &b.is_whole, &b.nodes, &b.probes, &b.scan, &b.superseded_bers)
}

/// Hosts that are built alike print alike, so a listing that names no host is known for a copy only
/// by an address or a large count.
fn host_hash(host: &Host) -> Option<u64> {
    let is_full = |value: u64| value.checked_add(1).is_none_or(u64::is_power_of_two);
    let mut counters = host.devices.iter().flat_map(|device| {
        device.ports.iter().map(|port| &port.counters).chain([&device.counters])
    });
    let is_distinct = host.ports().any(|(_, port)| port.guid.is_some() || !port.gids.is_empty())
        || host.devices.iter().any(|device| device.guid.is_some())
        || counters.any(|it| it.values().any(|value| *value > LARGE && !is_full(*value)));
    if !host.is_named() && !is_distinct {
        return None;
    }
    let name = Some(&host.name).filter(|_| host.is_named());
    let guid = host.devices.first().and_then(|device| device.guid);
    let ports = host
        .ports()
        .map(|(_, it)| (it.guid, it.state.map(|it| it as u8), it.gids.len(), &it.counters));
    let ports = ports.fold(0, |hash, port| FxBuildHasher.hash_one((hash, port)));
    Some(FxBuildHasher.hash_one((name, host.taken, guid, host.devices.len(), ports)))
}

fn are_same_host(a: &Host, b: &Host) -> bool {
    if a.is_named() { a == b } else { a.devices == b.devices }
}

/// Settings that stay the same are no copy, and tell when they held. Counts of traffic never stay.
fn ethernet_hash(listing: &Listing) -> Option<u64> {
    let counts = listing.content.interfaces.iter().flat_map(|it| &it.counts);
    let total = counts.fold(0, |total: u64, count| total.wrapping_add(count.value));
    let name = Some(&listing.node).filter(|_| listing.is_named());
    (total > LARGE).then(|| FxBuildHasher.hash_one((name, listing.taken, total)))
}

/// Leaves one of each listing that was read more than once.
pub fn drop_copied_listings(evidence: &mut Evidence) {
    if evidence.fabrics.len() > 1 {
        evidence.repeated_listings +=
            drop_repeats(&mut evidence.fabrics, fabric_hash, are_same_fabric);
    }
    evidence.repeated_listings += drop_repeats(&mut evidence.ethernet, ethernet_hash, |a, b| {
        (a.is_plan, a.taken, &a.content) == (b.is_plan, b.taken, &b.content)
            && (a.node == b.node || !a.is_named() && !b.is_named())
    });
    evidence.repeated_listings += drop_repeats(
        &mut evidence.hosts,
        |(_, host)| host_hash(host),
        |(_, a), (_, b)| are_same_host(a, b),
    );
}
