//! Multi-plane ports that lack a plane.

use std::collections::BTreeMap;

use crate::diagnose::catalog::measured::subnet;
use crate::diagnose::symptom::{Reading, Site, Symptom};
use crate::diagnose::world::World;
use crate::diagnose::world::map::Map;
use crate::model::fabric::{Fabric, Node, PortId, PortState};
use crate::model::incident::Severity;
use crate::wire::number::counted;

/// A port with several planes.
struct Aggregate {
    first: PortId,
    model: Option<u16>,
    linked: usize,
    /// The planes that are known to be down, and that no input has a link for.
    down: Vec<PortId>,
}

fn may_have_planes(node: &Node) -> bool {
    !node.is_switch() && node.ports.keys().len() > 1
}

fn aggregates(fabric: &Fabric) -> Vec<Aggregate> {
    let mut aggregates = Vec::new();
    for (guid, node) in fabric.nodes.iter().filter(|(_, node)| may_have_planes(node)) {
        for first in node.ports.keys().map(|port| PortId { node: *guid, port: *port }) {
            let planes: Vec<PortId> = fabric.planes(first).collect();
            if planes.len() < 2 || planes[0] != first {
                continue;
            }
            let (linked, mut down): (Vec<PortId>, Vec<PortId>) =
                planes.iter().partition(|id| fabric.peer(**id).is_some());
            down.retain(|id| fabric.port(*id).and_then(|it| it.state) == Some(PortState::Down));
            aggregates.push(Aggregate { first, model: node.device_id, linked: linked.len(), down });
        }
    }
    aggregates
}

/// What `port` lacks, where others of its model have up to `most` planes.
fn lack(map: &Map<'_>, port: &Aggregate, most: usize) -> Option<String> {
    let name = map.node(port.first.node);
    if !port.down.is_empty() {
        let numbers = Vec::from_iter(port.down.iter().map(|id| id.port.to_string()));
        return Some(format!("{name} is down on plane {}", numbers.join(", ")));
    }
    // A port may be set up with half of the planes.
    let is_short = port.linked < most && port.linked * 2 > most;
    is_short.then(|| {
        format!("{name} has links on {}; ports like it have {most}", counted(port.linked, "plane"))
    })
}

pub fn symptoms<'a>(world: &'a World<'a>) -> Vec<Symptom<'a>> {
    let ports = aggregates(&world.map.fabric);
    let mut most: BTreeMap<Option<u16>, usize> = BTreeMap::new();
    // An excerpt may lack any link.
    if world.evidence.fabrics.iter().all(|view| view.is_whole || view.links().next().is_none()) {
        for port in &ports {
            let known = most.entry(port.model).or_default();
            *known = port.linked.max(*known);
        }
    }
    let symptom = |port: &Aggregate| {
        let text = lack(&world.map, port, most.get(&port.model).copied().unwrap_or(0))?;
        let planes = (1..=u8::MAX).map(|number| port.first.sibling(number));
        let lacking =
            port.down.iter().copied().chain(planes).find(|it| world.map.fabric.peer(*it).is_none());
        let reading = Reading { port: lacking, ..Reading::of(text) };
        Some(Symptom::measured(subnet::FEW_PLANES, Site::Unplaced, Severity::Warning, reading))
    };
    ports.iter().filter_map(symptom).collect()
}
