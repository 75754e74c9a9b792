//! The fabric's nodes and links by number, so that the engine does not depend on how a kind of
//! fabric names them.

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::model::fabric::{Fabric, Link, PortId};
use crate::wire::id::Guid;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkId(u32);

/// Numbers follow the order of the names, so that ties break by content.
#[derive(Default)]
pub struct Graph {
    nodes: Vec<Guid>,
    links: Vec<Link>,
    /// For each link, those of its ends that are switches.
    switches: Vec<[Option<NodeId>; 2]>,
    by_port: FxHashMap<PortId, LinkId>,
}

impl Graph {
    pub fn of(fabric: &Fabric) -> Self {
        let links: Vec<Link> = fabric.links().collect();
        let mut by_port = FxHashMap::with_capacity_and_hasher(2 * links.len(), FxBuildHasher);
        for (id, link) in (0..).zip(&links) {
            by_port.extend(link.ends().map(|end| (end, LinkId(id))));
        }
        let nodes = fabric.nodes.keys().copied().collect();
        let mut graph = Self { nodes, by_port, links, switches: Vec::new() };
        let switch = |end: PortId| graph.node_id(end.node).filter(|_| fabric.is_switch(end.node));
        graph.switches = graph.links.iter().map(|link| link.ends().map(switch)).collect();
        graph
    }

    pub fn link_count(&self) -> usize {
        self.links.len()
    }

    pub fn link_at(&self, port: PortId) -> Option<LinkId> {
        self.by_port.get(&port).copied()
    }

    pub fn link(&self, id: LinkId) -> Link {
        self.links[id.0 as usize]
    }

    pub fn switches_of(&self, link: LinkId) -> impl Iterator<Item = NodeId> {
        self.switches[link.0 as usize].into_iter().flatten()
    }

    pub fn node_id(&self, guid: Guid) -> Option<NodeId> {
        self.nodes.binary_search(&guid).ok().map(|index| NodeId(index as u32))
    }

    pub fn guid(&self, id: NodeId) -> Guid {
        self.nodes[id.0 as usize]
    }
}
