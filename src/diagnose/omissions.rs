//! What a diagnosis could not check.

use std::collections::BTreeSet;

use super::words::{after, few};
use super::world::World;
use super::world::map::Map;
use crate::model::counters::{Count, Counters, errors};
use crate::model::fabric::{Fabric, Port, Scan};
use crate::model::omission::OmissionKind::{Optional, OverLimit, Unchecked};
use crate::model::omission::{Omission, OmissionKind};
use crate::model::unread::is_optional;
use crate::wire::counter::Sign;
use crate::wire::number::{counted, grouped};

fn omission(kind: OmissionKind, count: usize, text: String) -> Omission {
    Omission { kind, count: count as u64, text }
}

fn of_hosts(world: &World<'_>, kind: OmissionKind) -> Omission {
    let mut entries = Vec::new();
    for (name, view) in &world.hosts {
        let of_kind = view.now.unread.iter().filter(|it| is_optional(it) == (kind == Optional));
        entries.extend(of_kind.map(|entry| (*name, entry)));
    }
    let names = after("", few(entries.iter().map(|(name, _)| *name), "host"));
    let first = after("", entries.first().map(|(_, entry)| entry));
    let text = match entries.len() {
        0 | 1 => format!("Not read on {names}: {first}."),
        count => format!("Not read on {names}: {first}; and {} more.", count - 1),
    };
    omission(kind, entries.len(), text)
}

/// The planes of a scan's local port that neither it nor another scan went through.
fn of_planes(map: &Map<'_>, view: &Fabric, scan: &Scan) -> Omission {
    let is_unseen = |plane: &&u8| {
        let id = view.origin.map(|origin| origin.sibling(**plane));
        !map.latest_scans()
            .any(|other| id.is_some_and(|id| other.is_local(id) && other.peer(id).is_some()))
    };
    let unseen = Vec::from_iter(scan.unused_planes.iter().filter(is_unseen).map(u8::to_string));
    let text =
        format!("The scan did not see the switches and links of plane {}.", unseen.join(", "));
    omission(Unchecked, unseen.len(), text)
}

fn unknown_modes(modes: &BTreeSet<u16>) -> Option<String> {
    let numbers = Vec::from_iter(modes.iter().map(u16::to_string));
    (!modes.is_empty()).then(|| format!("FEC mode {} is not known", numbers.join(", ")))
}

fn of_scan(map: &Map<'_>, view: &Fabric, scan: &Scan) -> [Omission; 5] {
    let is_unread = |port: &Port| {
        port.counters.is_none() || scan.seconds.is_some() && port.counters_before.is_none()
    };
    let unread: Vec<_> = view.linked_ports().filter(|(_, port)| is_unread(port)).collect();
    let nodes: Vec<String> = unread.iter().map(|(id, _)| map.node(id.node).to_string()).collect();
    let mut counters = format!(
        "The scan could not read the error counters of {} of {}{}.",
        grouped(unread.len() as u64),
        counted(view.linked_ports().count(), "port"),
        after(", on ", few(nodes.iter().map(String::as_str), "node"))
    );
    if scan.pathless_lids > 0 {
        counters += &format!(
            " The subnet manager knows no path to {}: such a node has left, or shares no partition with this port. Scan from the manager's host.",
            counted(scan.pathless_lids, "LID")
        );
    }
    let ports =
        format!("The scan could not read the state of {}.", counted(scan.unread_ports, "port"));
    let fec = format!(
        "The scan could not read the FEC counters of {}{}.",
        counted(scan.unread_fec, "port"),
        after(": ", unknown_modes(&scan.unknown_fec_modes))
    );
    let untested = format!(
        "The scan tested the worst links again, and not {}.",
        counted(scan.untested_links, "more suspect link")
    );
    [
        of_planes(map, view, scan),
        omission(Unchecked, unread.len(), counters),
        omission(Unchecked, scan.unread_ports, ports),
        omission(Optional, scan.unread_fec, fec),
        omission(OverLimit, scan.untested_links, untested),
    ]
}

fn of_phy(scan: &Scan) -> impl Iterator<Item = Omission> {
    scan.phy_gaps.iter().map(|(gap, count)| {
        let ports = counted(*count, "port");
        let text = format!("The scan lacks {} of {ports}: {}.", gap.what(), gap.why());
        omission(Optional, *count, text)
    })
}

/// Discards alarm only when they rise, which a full counter cannot show.
fn of_full_counters(map: &Map<'_>) -> Omission {
    let hides_rise = |count: &Count<'_>| {
        count.counter.sign == Sign::Congestion && count.counter.status.is_some() && count.is_stuck()
    };
    let timed = map.fabric.ports().filter(|_| map.seconds.is_some());
    let is_full = |counters: &Counters| errors(counters, None).iter().any(hides_rise);
    let count = timed
        .filter(|(_, port)| port.counters.iter().chain(&port.counters_before).any(is_full))
        .count();
    let text =
        format!("{} of discards cannot show a rise until reset.", counted(count, "full counter"));
    omission(Unchecked, count, text)
}

/// The Ethernet listings that go by their paths, and so are joined with nothing.
fn of_unnamed_nodes(map: &Map<'_>) -> Omission {
    let nodes =
        map.ethernet.nodes.iter().filter(|it| it.sources.iter().any(|it| it.host.is_none()));
    let unnamed: Vec<&str> =
        nodes.clone().map(|it| &*it.name).filter(|it| it.contains('/')).collect();
    let text = format!(
        "Could not tell whose ports these are: {}. Name the file or its folder for the switch or host.",
        after("", few(unnamed.iter().copied(), "listing"))
    );
    // Alone, it has nothing to be joined with.
    omission(if nodes.count() > 1 { Unchecked } else { Optional }, unnamed.len(), text)
}

pub fn of(world: &World<'_>) -> Vec<Omission> {
    let map = &world.map;
    let mut omissions = vec![of_hosts(world, Unchecked), of_hosts(world, Optional)];
    for view in map.latest_scans() {
        omissions.extend(view.scan.iter().flat_map(|scan| of_scan(map, view, scan)));
        omissions.extend(view.scan.iter().flat_map(of_phy));
    }
    omissions.extend([of_full_counters(map), of_unnamed_nodes(map)]);
    omissions.retain(|omission| omission.count > 0);
    omissions
}
