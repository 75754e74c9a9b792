//! The names that an operator may give the ports of a topology, and the ports that a name means.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::world::map::Map;
use crate::model::fabric::PortId;
use crate::model::part::PartName;
use crate::wire::id::Guid;

pub struct Parts<'m> {
    map: &'m Map<'m>,
    /// Unmanaged switches all have their model's name, which then means none of them.
    shared_names: BTreeSet<&'m str>,
}

/// Finds ports by name.
pub struct PartIndex {
    ports: FxHashMap<String, Vec<(PartName, PortId)>>,
    switches: FxHashMap<String, Guid>,
}

impl<'m> Parts<'m> {
    pub fn of(map: &'m Map<'m>) -> Self {
        let mut seen = BTreeSet::new();
        let names = map.fabric.nodes.keys().map(|node| map.name(*node));
        Self { map, shared_names: names.filter(|name| !seen.insert(*name)).collect() }
    }

    /// The best one first.
    pub fn node_names(&self, node: Guid) -> Vec<String> {
        let name = self.map.name(node);
        let is_shared = self.shared_names.contains(name) && !self.map.is_ethernet(node);
        let is_telling = !name.is_empty() && !is_shared;
        let own = Some(name.to_owned()).filter(|_| is_telling);
        own.into_iter().chain([node.to_string()]).collect()
    }

    /// Those of a switch's port, or of an adapter's port and of all that it is part of.
    pub fn port_names(&self, id: PortId) -> Vec<PartName> {
        let (map, nodes) = (self.map, self.node_names(id.node));
        let end = map.end(id);
        let label = map.fabric.port(id).and_then(|port| port.label.as_deref());
        let is_ethernet = end.guid.is_none();
        let number = end.interface.unwrap_or_else(|| id.port.to_string());
        let mut names = Vec::new();
        for port in [Some(number.as_str()), label].into_iter().flatten() {
            names.extend(nodes.iter().map(|node| format!("{node}:{port}")));
        }
        if !map.fabric.is_switch(id.node) {
            names.extend(nodes);
        }
        if let Some((host, device)) = map.host(id.node) {
            names.push(host.to_owned());
            if is_ethernet {
                names.push(format!("{host}:{number}"));
            }
            names.extend(device.map(|device| format!("{host}:{device}")));
            names.extend(device.map(|device| format!("{host}:{device}:{number}")));
        }
        names.iter().map(|name| PartName::new(name)).collect()
    }

    pub fn index(&self) -> PartIndex {
        let mut index = PartIndex { ports: FxHashMap::default(), switches: FxHashMap::default() };
        for (id, _) in
            self.map.fabric.ports().filter(|(id, _)| id.port != 0 || self.map.is_ethernet(id.node))
        {
            for name in self.port_names(id) {
                index.ports.entry(name.index_key()).or_default().push((name, id));
            }
        }
        for (guid, _) in self.map.fabric.nodes.iter().filter(|(_, node)| node.is_switch()) {
            let keys = self.node_names(*guid).into_iter().map(|it| PartName::new(&it).index_key());
            index.switches.extend(keys.map(|key| (key, *guid)));
        }
        index
    }
}

impl PartIndex {
    pub fn switch(&self, name: &PartName) -> Option<Guid> {
        self.switches.get(&name.index_key()).copied()
    }

    /// A topology leaves out the ports that have no link, so any number on a switch is taken.
    pub fn ports(&self, name: &PartName) -> Vec<PortId> {
        let listed = self.ports.get(&name.index_key()).into_iter().flatten();
        let ports: BTreeSet<PortId> =
            listed.filter(|(known, _)| known.is(name)).map(|(_, id)| *id).collect();
        let unlisted = || {
            let (switch, number) = name.split()?;
            let number = number.parse().ok().filter(|number| *number > 0)?;
            Some(PortId::new(self.switch(&PartName::new(switch))?, number))
        };
        if ports.is_empty() { Vec::from_iter(unlisted()) } else { Vec::from_iter(ports) }
    }
}
