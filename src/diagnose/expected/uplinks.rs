//! The leaves that have fewer links to other switches than most leaves like them.

use std::collections::{BTreeMap, BTreeSet};

use super::topology::{self, Planned, Topology};
use crate::diagnose::alike::{majority, stem};
use crate::diagnose::catalog::expected::cabling;
use crate::diagnose::symptom::Symptom;
use crate::model::fabric::PortId;
use crate::wire::id::Guid;
use crate::wire::number::counted;

/// Of fewer like leaves, none is the odd one.
const LEAST_LEAVES: usize = 3;
/// A leaf that lacks more than one, and more than one in so many, was built that way.
const MISSING_ONE_IN: usize = 4;

struct Leaf {
    switch: Guid,
    uplinks: BTreeSet<u16>,
}

fn of_alike<'a>(topology: &Topology<'a>, planned: &Planned, leaves: &[Leaf]) -> Vec<Symptom<'a>> {
    let (map, mut symptoms) = (&topology.world.map, Vec::new());
    let Some((usual, count)) = majority(leaves.iter().map(|leaf| leaf.uplinks.len())) else {
        return symptoms;
    };
    let full = leaves.iter().filter(|leaf| leaf.uplinks.len() == usual);
    let usual_ports = majority(full.map(|leaf| &leaf.uplinks)).map(|(ports, _)| ports);
    for Leaf { switch, uplinks } in
        leaves.iter().filter(|it| !planned.switches.contains(&it.switch))
    {
        let lack = usual.saturating_sub(uplinks.len());
        if lack == 0 || uplinks.is_empty() || lack > (usual / MISSING_ONE_IN).max(1) {
            continue;
        }
        let has = counted(uplinks.len(), "uplink");
        let text =
            format!("{} has {has}, and {count} leaves like it have {usual}", map.node(*switch));
        let lacked = usual_ports.into_iter().flat_map(|ports| ports.difference(uplinks));
        let ports: Vec<PortId> = lacked.map(|port| PortId { node: *switch, port: *port }).collect();
        if ports.len() == lack && ports.iter().all(|port| map.fabric.peer(*port).is_none()) {
            let at_port = |port| {
                let text = format!("{} has no link. {text}", map.end(port));
                topology::at_switch(cabling::NO_UPLINK, port, text)
            };
            symptoms.extend(ports.into_iter().map(at_port));
        } else {
            symptoms.push(topology::at_switch(cabling::NO_UPLINK, PortId::new(*switch, 0), text));
        }
    }
    symptoms
}

pub fn symptoms<'a>(topology: &Topology<'a>, planned: &Planned) -> Vec<Symptom<'a>> {
    let map = &topology.world.map;
    let mut groups: BTreeMap<_, Vec<Leaf>> = BTreeMap::new();
    for (switch, _) in topology.leaves().filter(|_| topology.is_complete) {
        let trunks = map.fabric.cables(switch).filter(|(_, far)| map.fabric.is_switch(far.node));
        let likeness = (map.fabric.nodes[&switch].device_id, stem(map.name(switch)));
        let uplinks = trunks.map(|(near, _)| near.port).collect();
        groups.entry(likeness).or_default().push(Leaf { switch, uplinks });
    }
    let groups = groups.values().filter(|leaves| leaves.len() >= LEAST_LEAVES);
    groups.flat_map(|leaves| of_alike(topology, planned, leaves)).collect()
}
