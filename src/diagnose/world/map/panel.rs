//! How a switch's ports are numbered on its front panel, which is how mlxlink takes them.
//! mstflint's `calculatePanelPort`.

use super::Map;
use crate::model::fabric::{Node, PortId, Reading};

const QUANTUM: u16 = 0xd2f0;
const QUANTUM_2: u16 = 0xd2f2;
const QUANTUM_3: u16 = 0xd2f4;

/// Ports with cables, unsplit. One more leads to the switch's own aggregation node.
fn panel_ports(node: &Node) -> u16 {
    if node.device_id == Some(QUANTUM_2) { 64 } else { 40 }
}

/// Whether it has more ports than its panel. If its model is unknown, a cage may have two.
fn is_split(node: &Node) -> bool {
    node.ports.keys().any(|port| *port > panel_ports(node) + 1)
}

impl Map<'_> {
    /// The port's place on the panel, as `5/1`, on a model where that is not its number.
    pub fn cage_of(&self, id: PortId) -> Option<String> {
        let node = self.fabric.nodes.get(&id.node)?;
        let is_split = is_split(node);
        let number = if is_split { id.port.div_ceil(2) } else { id.port };
        // mlxlink refuses a first half that is spelled out.
        let half = if is_split && id.port.is_multiple_of(2) { "/2" } else { "" };
        match node.device_id? {
            _ if !(1..=panel_ports(node)).contains(&number) => None,
            QUANTUM if is_split => Some(format!("{number}{half}")),
            QUANTUM_2 => Some(format!("{}/{}{half}", number.div_ceil(2), 2 - number % 2)),
            _ => None,
        }
    }

    /// What `mlxlink -p` takes for the port.
    pub fn mlxlink_port(&self, id: PortId) -> Option<String> {
        if self.fabric.nodes.get(&id.node)?.device_id != Some(QUANTUM_3) {
            return Some(self.cage_of(id).unwrap_or_else(|| id.port.to_string()));
        }
        // Only the switch knows. ibdiagnet's labels start with the chip, and so have more parts.
        let label = self.fabric.port(id)?.label.as_deref()?;
        let is_cage = label.split('/').count() <= 2 && label.starts_with(char::is_numeric);
        is_cage.then(|| label.to_owned())
    }

    /// Where a port is on the front panel, if that counts otherwise and no input gives its label.
    pub fn cage(&self, id: PortId) -> Option<String> {
        let cage = self
            .cage_of(id)
            .filter(|_| self.fabric.port(id).is_none_or(|it| it.label.is_none()))?;
        Some(format!("{} is cage {cage} on the front panel and for mlxlink.", self.end(id)))
    }

    /// The port that a tool named by a LID, and by its number or its label.
    pub fn port_of(&self, reading: &Reading) -> Option<PortId> {
        let id = self.by_lid(reading.lid, None)?;
        let Some(node) = self.fabric.nodes.get(&id.node).filter(|it| it.is_switch()) else {
            // The planes of an adapter's port share its LID.
            let plane = id.sibling(reading.number);
            return Some(if self.fabric.is_same_port(id, plane) { plane } else { id });
        };
        let Some(label) = reading.port.label.as_deref() else {
            return Some(id.sibling(reading.number));
        };
        let is_unsplit = !is_split(node);
        let has_label = |id: &PortId| {
            let known = self.fabric.port(*id).and_then(|port| port.label.as_deref());
            // The label on the front may start with the number of the chip.
            let is_known =
                known.is_some_and(|it| it == label || it.strip_prefix("1/") == Some(label));
            match self.cage_of(*id) {
                Some(cage) => is_known || cage == label,
                None => is_known || known.is_none() && is_unsplit && label.parse() == Ok(id.port),
            }
        };
        (1..u8::MAX).map(|port| id.sibling(port)).find(has_label)
    }
}
