//! What topologies and scans show that is not one part's fault, as symptoms.

use std::collections::BTreeSet;

use crate::diagnose::catalog::kind::Kind;
use crate::diagnose::catalog::measured::subnet;
use crate::diagnose::symptom::{Reading, Site, Symptom};
use crate::diagnose::world::World;
use crate::diagnose::world::map::Map;
use crate::model::fabric::{Fabric, Manager, PortId, PortState, Scan};
use crate::model::incident::Severity::{self, Error, Info, Warning};
use crate::wire::number::counted;

fn note<'a>(kind: Kind, severity: Severity, port: Option<PortId>, text: String) -> Symptom<'a> {
    Symptom::measured(kind, Site::Unplaced, severity, Reading { port, ..Reading::of(text) })
}

fn managers<'a>(map: &Map<'_>, view: &Fabric, scan: &Scan) -> Vec<Symptom<'a>> {
    // A manager shows on each plane of its port.
    let mut offered: Vec<&Manager> = scan.managers.iter().collect();
    offered.sort_by_key(|it| (it.port.node, it.is_master != Some(true)));
    offered.dedup_by(|a, b| view.is_same_port(a.port, b.port));
    let masters: Vec<_> = offered.iter().filter(|it| it.is_master == Some(true)).collect();
    // A manager may be on a node or a plane that the scan did not reach.
    let is_all_seen = view.is_whole
        && scan.failed == 0
        && scan.unused_planes.is_empty()
        && scan.managers.iter().all(|it| it.is_master.is_some());
    match masters.len() {
        0 if is_all_seen => {
            let (ports, nodes) =
                (counted(offered.len(), "port"), counted(view.nodes.len(), "node"));
            let text = format!("{ports} of {nodes} offer one, and none is master");
            vec![note(subnet::NO_MASTER, Error, None, text)]
        }
        0 | 1 => Vec::new(),
        _ => {
            let master = |port| {
                note(subnet::MASTERS, Error, Some(port), format!("{} is master", map.end(port)))
            };
            masters.iter().map(|it| master(it.port)).collect()
        }
    }
}

fn shared_lids<'a>(map: &Map<'_>, view: &Fabric) -> Vec<Symptom<'a>> {
    let mut owners = Vec::from_iter(view.ports().filter_map(|(id, port)| Some((port.lid?, id))));
    owners.sort_unstable();
    let mut symptoms = Vec::new();
    // No packet passes from one plane's switches to another's.
    let are_apart = |a: PortId, b: PortId| {
        map.subnet(a) != map.subnet(b)
            && [a, b].iter().all(|id| view.is_switch(id.node) && map.is_plane(*id))
    };
    for ports in owners.chunk_by(|a, b| a.0 == b.0) {
        let (lid, one) = ports[0];
        let clashes = |other: &PortId| !view.is_same_port(one, *other) && !are_apart(one, *other);
        if let Some(other) = ports[1..].iter().map(|(_, id)| *id).find(clashes) {
            let text = format!("{} and {} both have LID {lid}", map.end(one), map.end(other));
            symptoms.push(note(subnet::SHARED_LIDS, Error, Some(one), text));
        }
    }
    symptoms
}

/// The switches whose PortInfo was read, as their LMC shows, and held no LID.
fn switches_without_lid<'a>(map: &Map<'_>, view: &Fabric) -> Vec<Symptom<'a>> {
    let lacks_lid = |id: &PortId| {
        view.is_switch(id.node)
            && view.port(*id).is_some_and(|port| port.lmc.is_some() && port.lid.is_none())
    };
    let symptom = |id: PortId| {
        let text = format!("{} ({}) has no LID", map.node(id.node), id.node);
        note(subnet::NO_LID, Warning, Some(id), text)
    };
    view.nodes
        .keys()
        .map(|node| PortId { node: *node, port: 0 })
        .filter(lacks_lid)
        .map(symptom)
        .collect()
}

/// The links that changed under a scan. One that is known and went down counts as gone.
fn changed_links<'a>(map: &Map<'_>, scan: &Scan) -> Vec<Symptom<'a>> {
    let mut symptoms = Vec::new();
    for id in scan.went_down.iter().filter(|id| map.fabric.peer(**id).is_none()) {
        let text = format!("the link at {} was up, and then down", map.end(*id));
        symptoms.push(note(subnet::WENT_DOWN, Warning, Some(*id), text));
    }
    for id in &scan.came_up {
        if map.fabric.peer(*id).is_none_or(|peer| *id < peer || !scan.came_up.contains(&peer)) {
            let text = format!("the link at {} was down, and then up", map.end(*id));
            symptoms.push(note(subnet::CAME_UP, Info, Some(*id), text));
        }
    }
    symptoms
}

fn of_scan<'a>(map: &Map<'_>, view: &Fabric, scan: &Scan) -> Vec<Symptom<'a>> {
    let mut symptoms = managers(map, view, scan);
    if scan.managers.iter().any(|it| it.is_master == Some(true)) {
        symptoms.extend(switches_without_lid(map, view));
    }
    symptoms.extend(changed_links(map, scan));
    symptoms.extend(scan.cut_short.clone().map(|why| note(subnet::CUT_SHORT, Warning, None, why)));
    for (guid, path) in &scan.duplicates {
        let text = format!("{} ({guid}) also answers on route {path}", map.node(*guid));
        symptoms.push(note(subnet::SHARED_GUID, Error, map.by_guid(*guid), text));
    }
    for (id, port) in view.ports().filter(|(id, _)| view.is_whole && map.fabric.peer(*id).is_none())
    {
        let is_up = port.rate.is_some() && view.is_switch(id.node)
            || view.is_local(id) && id.port > 0 && port.state != Some(PortState::Down);
        if is_up
            && !scan.duplicates.iter().any(|(_, path)| path.exits().last() == Some(&id.number()))
        {
            let text = format!("the link at {} is up, and nothing behind it answers", map.end(id));
            symptoms.push(note(subnet::SILENT, Error, Some(id), text));
        }
    }
    let mut lines: Vec<_> = scan.failures.iter().map(|failure| failure.clone().into()).collect();
    let unnamed = scan.failed.saturating_sub(lines.len() as u64);
    if unnamed > 0 {
        lines.push(format!("and {}", counted(unnamed, "more request")).into());
    }
    if !lines.is_empty() {
        let reading = Reading { lines, count: scan.failed, ..Reading::default() };
        symptoms.push(Symptom::measured(subnet::GIVEN_UP, Site::Unplaced, Info, reading));
    }
    symptoms
}

/// The subnet managers' logs whose routes could not be placed.
fn misfits<'a>(world: &'a World<'a>) -> BTreeSet<&'a str> {
    if world.managers.values().all(Option::is_some) {
        return BTreeSet::new();
    }
    let mut groups = world.evidence.log.groups();
    groups.retain(|(key, _)| key.signature.management().is_some_and(|it| it.dr_path.is_some()));
    let inputs = groups.into_iter().map(|(_, tally)| &*tally.sample.input);
    inputs.filter(|input| world.managers.get(input) == Some(&None)).collect()
}

pub fn symptoms<'a>(world: &'a World<'a>) -> Vec<Symptom<'a>> {
    let (map, mut symptoms) = (&world.map, Vec::new());
    for view in map.latest_scans() {
        symptoms.extend(view.scan.iter().flat_map(|scan| of_scan(map, view, scan)));
    }
    let saved = world.evidence.fabrics.iter().filter(|view| view.is_whole && map.scans.is_empty());
    symptoms.extend(map.latest_scans().chain(saved).flat_map(|view| shared_lids(map, view)));
    if map.scans.is_empty() {
        symptoms.extend(switches_without_lid(map, &map.fabric));
    }
    for (id, former) in &map.changes.moved {
        let now = map.fabric.peer(*id).map(|peer| map.end(peer).to_string()).unwrap_or_default();
        let text = format!("{} led to {}, and now leads to {now}", map.end(*id), map.end(*former));
        symptoms.push(note(subnet::MOVED, Warning, Some(*id), text));
    }
    for input in misfits(world) {
        symptoms.push(note(subnet::MISFIT, Info, None, format!("the routes in {input}")));
    }
    symptoms
}
