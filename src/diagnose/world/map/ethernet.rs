//! The Ethernet fabric within the one graph. Its nodes have no GUIDs, and so get stand-ins, which
//! no report shows.

use super::Map;
use crate::diagnose::world::ethernet::{Network, Node, Port};
use crate::diagnose::world::quality;
use crate::model::evidence::Evidence;
use crate::model::fabric::{NodeKind, PortId};
use crate::model::quality::{LinkState, Quality};
use crate::wire::id::Guid;

/// A real GUID is a unicast address, and so has an even first byte.
const FIRST_STAND_IN: u64 = 0xff << 56;

/// Its module and error rates, with the state of its link.
fn measured(port: &Port<'_>) -> Option<Quality> {
    let mut all =
        port.readings.iter().filter_map(|it| Some((it.interface.quality.as_deref()?, it.source)));
    let (first, mut last) = all.next().map(|(it, source)| (it.clone(), source))?;
    let mut both = all.fold(first, |known, (next, source)| {
        let is_later = source.follows(&std::mem::replace(&mut last, source));
        if is_later { quality::latest(&known, next.clone()) } else { quality::worse(&known, next) }
    });
    both.link = match (port.latest(|it| it.is_enabled), port.is_up()) {
        (Some(false), _) => Some(LinkState::Disabled),
        (_, is_up) => is_up.map(|it| if it { LinkState::Up } else { LinkState::Down }),
    };
    both.forget_rates_if_down();
    Some(both)
}

impl<'a> Map<'a> {
    /// The map of InfiniBand and Ethernet.
    pub fn with_ethernet(evidence: &'a Evidence) -> Self {
        let mut map = Self::of(evidence);
        let mut network = Network::of(evidence, &map.host_names);
        // Stand-ins follow the order of the names, so that ties break by content.
        let mut nodes: Vec<&Node<'_>> = network.nodes.iter().collect();
        nodes.sort_by_key(|node| &node.name);
        let mut guids = (FIRST_STAND_IN..).map(Guid);
        for node in nodes {
            let mut ports = node.ports.clone();
            ports.sort_by_key(|index| {
                (network.ports[*index].name.len(), &network.ports[*index].name)
            });
            ports.retain(|index| node.is_switch || network.ports[*index].far.is_some());
            // A host has an adapter for each port, as on InfiniBand.
            for (ports, guid) in
                ports.chunks(if node.is_switch { usize::MAX } else { 1 }).zip(&mut guids)
            {
                map.fabric.node_mut(guid).kind =
                    Some(if node.is_switch { NodeKind::Switch } else { NodeKind::Adapter });
                for (number, index) in (1..=u16::MAX).zip(ports) {
                    let id = PortId { node: guid, port: number };
                    network.ports[*index].id = Some(id);
                    network.by_id.insert(id, *index);
                }
            }
        }
        for (port, id) in network.ports.iter().filter_map(|port| Some((port, port.id?))) {
            let own = map.fabric.port_mut(id);
            (own.peer, own.quality) =
                (network.far(port).and_then(|far| far.id), measured(port).map(Box::new));
            if let Some(it) = port.readings.iter().rfind(|it| it.interface.quality.is_some()) {
                map.measured_in.insert(id, (it.source.input, it.source.taken));
            }
        }
        Self { ethernet: network, ..map }
    }

    /// The first port of an Ethernet node.
    pub(super) fn ethernet_node(&self, node: Guid) -> Option<(&Node<'a>, &Port<'a>)> {
        let port = self.ethernet.at(PortId::new(node, 1))?;
        Some((self.ethernet.node_with(port), port))
    }

    pub fn is_ethernet(&self, node: Guid) -> bool {
        node.0 >= FIRST_STAND_IN && self.ethernet_node(node).is_some()
    }

    /// The linked Ethernet ports of `host`, narrowed to `device` if that is found.
    pub fn ethernet_ports(&self, host: &str, device: Option<&str>) -> Vec<PortId> {
        let network = &self.ethernet;
        let Some(node) = network.named(host).filter(|it| !it.is_switch) else { return Vec::new() };
        let named = device.map(|it| network.ports_of(host, it)).filter(|it| !it.is_empty());
        named
            .as_ref()
            .unwrap_or(&node.ports)
            .iter()
            .filter_map(|it| network.ports[*it].id)
            .collect()
    }

    /// The Ethernet ports that a user's name, `node:port` or address may mean.
    pub(super) fn find_on_ethernet(&self, text: &str) -> Vec<PortId> {
        let network = &self.ethernet;
        let indices = match (text.parse(), text.split_once([':', ' '])) {
            (Ok(address), _) => Vec::from_iter(network.with_address(address)),
            (_, Some((node, port))) => network.ports_of(self.host_names.host(node), port),
            (_, None) => {
                let Some(node) = network.named(self.host_names.host(text)) else {
                    return Vec::new();
                };
                node.ports
                    .iter()
                    .copied()
                    .take(if node.is_switch { 1 } else { usize::MAX })
                    .collect()
            }
        };
        indices.into_iter().filter_map(|it| network.ports[it].id).collect()
    }
}
