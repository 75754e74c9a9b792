//! The nodes and ports that ibdiagnet's messages name.
//!
//! It calls a node `leaf1/U1`, `gpu05/mlx5_0` or, if the description gives no name,
//! `S<system GUID>/N<node GUID>`. A port adds `/P4`, or its label, as in `/P1/27/2`.

use std::collections::BTreeMap;

use super::map::Map;
use crate::model::alert::PartName;
use crate::model::fabric::PortId;
use crate::wire::id::Guid;

/// A node, and its port if that was named and found.
#[derive(Clone, Copy)]
pub struct Part {
    pub node: Guid,
    pub port: Option<PortId>,
}

pub struct PrintedNames<'m, 'a> {
    map: &'m Map<'a>,
    /// None for a name that several nodes have.
    nodes: BTreeMap<String, Option<Guid>>,
}

/// What ibdiagnet may call a node with this description.
fn names_of(description: &str) -> Vec<String> {
    if let Some((system, rest)) = description.strip_prefix("MF0;").and_then(|it| it.split_once(':'))
    {
        // The model gives way to the chip's place, as `L02/U1`.
        return vec![format!("{system}/{}", rest.split_once('/').map_or("U1", |(_, chip)| chip))];
    }
    let words: Vec<&str> = description.split_whitespace().collect();
    match words[..] {
        [host, device] => {
            let unit = format!("{host}/U{}", device.strip_prefix("HCA-").unwrap_or("1"));
            vec![format!("{host}/{device}"), unit]
        }
        _ => vec![format!("{}/U1", words.join(" "))],
    }
}

/// The GUID in `S<GUID>/N<GUID>` or `S<GUID>/U1`.
fn guid_in(name: &str) -> Option<Guid> {
    let (system, node) = name.strip_prefix('S')?.split_once('/')?;
    let digits = if node == "U1" { system } else { node.strip_prefix('N')? };
    digits.parse().ok().filter(|_| digits.len() == 16)
}

impl<'m, 'a> PrintedNames<'m, 'a> {
    pub fn of(map: &'m Map<'a>) -> Self {
        let mut nodes = BTreeMap::new();
        for (guid, node) in map.fabric.nodes.iter() {
            for name in node.description.iter().flat_map(|it| names_of(it)) {
                nodes.entry(name).and_modify(|known| *known = None).or_insert(Some(*guid));
            }
        }
        Self { map, nodes }
    }

    /// A topology may know as a port's GUID what ibdiagnet gives as a node's.
    fn known(&self, guid: Guid) -> Option<Guid> {
        let of_port = self.map.by_guid(guid).map(|port| port.node);
        of_port.or(self.map.fabric.nodes.contains_key(&guid).then_some(guid))
    }

    fn port(&self, node: Guid, printed: &str) -> Option<PortId> {
        let (map, label) = (self.map, printed.strip_prefix('P').unwrap_or(printed));
        let ports = || map.fabric.nodes[&node].ports.iter();
        let id = |port: u16| PortId { node, port };
        let labelled = ports().find(|(_, it)| it.label.as_deref() == Some(label));
        if let Some(number) =
            labelled.map(|(number, _)| *number).or(label.parse::<u8>().ok().map(u16::from))
        {
            return Some(id(number));
        }
        // A label starts with the chip's number.
        let cage = label.strip_prefix("1/");
        let mut cables = map.fabric.cables(node).map(|(near, _)| near);
        if map.fabric.is_switch(node) {
            cables.find(|it| cage.is_some() && map.cage_of(*it).as_deref() == cage)
        } else {
            cables.next().filter(|_| cables.next().is_none())
        }
    }

    fn printed(&self, name: &str) -> Option<Part> {
        let mut ends = name.match_indices('/').map(|(offset, _)| offset).chain([name.len()]);
        ends.find_map(|end| {
            let by_name = || *self.nodes.get(&name[..end])?;
            let node = guid_in(&name[..end]).map_or_else(by_name, |guid| self.known(guid))?;
            Some(Part { node, port: name.get(end + 1..).and_then(|it| self.port(node, it)) })
        })
    }

    pub fn find(&self, name: &PartName) -> Option<Part> {
        match name {
            PartName::Printed(name) => self.printed(name),
            PartName::Numbered { node, port } => {
                let node = self.known(*node)?;
                Some(Part { node, port: port.map(|port| PortId::new(node, port)) })
            }
        }
    }
}

/// The node and port in `name`, written alike whichever file gave them.
pub fn spelled(name: &PartName) -> String {
    match name {
        PartName::Numbered { node, port: Some(port) } => format!("{node}:{port}"),
        PartName::Numbered { node, port: None } => node.to_string(),
        PartName::Printed(name) => {
            let numbered = name.rsplit_once("/P").and_then(|(node, port)| {
                Some(format!("{}:{}", guid_in(node)?, port.parse::<u8>().ok()?))
            });
            numbered.unwrap_or_else(|| name.to_string())
        }
    }
}
