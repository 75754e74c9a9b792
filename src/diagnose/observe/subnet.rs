//! What topologies and scans show that is not one part's fault, as symptoms.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnose::catalog::kind::Kind;
use crate::diagnose::catalog::measured::subnet;
use crate::diagnose::symptom::{Reading, Site, Symptom};
use crate::diagnose::world::World;
use crate::diagnose::world::map::Map;
use crate::model::fabric::{Fabric, PortId, Scan};
use crate::model::incident::Severity::{self, Error, Info, Warning};
use crate::wire::number::counted;

fn note<'a>(kind: Kind, severity: Severity, port: Option<PortId>, text: String) -> Symptom<'a> {
    Symptom::measured(kind, Site::Unplaced, severity, Reading { port, ..Reading::of(text) })
}

fn managers<'a>(map: &Map<'_>, view: &Fabric, scan: &Scan) -> Vec<Symptom<'a>> {
    let masters: Vec<_> = scan.managers.iter().filter(|it| it.is_master == Some(true)).collect();
    // A manager may be on a node that the scan did not reach.
    let is_all_seen =
        view.is_whole && scan.failed == 0 && scan.managers.iter().all(|it| it.is_master.is_some());
    match masters.len() {
        0 if is_all_seen => {
            let (ports, nodes) =
                (counted(scan.managers.len(), "port"), counted(view.nodes.len(), "node"));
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
    let mut owners: BTreeMap<_, Vec<PortId>> = BTreeMap::new();
    for (lid, id) in view.ports().filter_map(|(id, port)| Some((port.lid?, id))) {
        owners.entry(lid).or_default().push(id);
    }
    let mut symptoms = Vec::new();
    for (lid, ports) in owners {
        if let [one, other, ..] = ports[..] {
            let text = format!("{} and {} both have LID {lid}", map.end(one), map.end(other));
            symptoms.push(note(subnet::SHARED_LIDS, Error, Some(one), text));
        }
    }
    symptoms
}

fn of_scan<'a>(map: &Map<'_>, view: &Fabric, scan: &Scan) -> Vec<Symptom<'a>> {
    let mut symptoms = managers(map, view, scan);
    symptoms.extend(scan.cut_short.clone().map(|why| note(subnet::CUT_SHORT, Warning, None, why)));
    for (guid, path) in &scan.duplicates {
        let text = format!("{} ({guid}) also answers on route {path}", map.node(*guid));
        symptoms.push(note(subnet::SHARED_GUID, Error, map.by_guid(*guid), text));
    }
    for (id, port) in view.ports().filter(|(id, _)| view.is_whole && map.fabric.peer(*id).is_none())
    {
        let is_up = port.rate.is_some() && view.is_switch(id.node)
            || Some(id) == view.origin && id.port > 0;
        if is_up && !scan.duplicates.iter().any(|(_, path)| path.exits().last() == Some(&id.port)) {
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
