//! A subnet as one scan or one tool saw it.

pub mod adaptive;
mod node;
mod phy_gap;
mod port;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use self::adaptive::NO_ROUTE;
use self::node::Nodes;
pub use self::node::{Node, NodeKind};
pub use self::phy_gap::PhyGap;
pub use self::port::{Port, PortId, PortState};
use super::InputName;
use super::time::Stamp;
use crate::wire::id::{DrPath, Guid, Lid};
use crate::wire::rate::Rate;

/// A subnet has fewer unicast LIDs than this, and so fewer nodes.
pub const MAX_NODES: usize = 0xc000;

/// A cable. Its ends are in order, so that it is the same from both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Link([PortId; 2]);

impl Link {
    pub fn new(a: PortId, b: PortId) -> Self {
        Self([a.min(b), a.max(b)])
    }

    pub fn ends(self) -> [PortId; 2] {
        self.0
    }
}

/// How the requests on one directed route fared.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Probes {
    pub path: DrPath,
    pub answered: u32,
    pub lost: u32,
}

/// A port that offers a subnet manager.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manager {
    pub port: PortId,
    /// Unknown if it did not answer.
    pub is_master: Option<bool>,
}

/// What only a scan can tell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scan {
    pub managers: Vec<Manager>,
    /// A node's GUID, and a second route on which another node gave it.
    pub duplicates: Vec<(Guid, DrPath)>,
    /// From a port's `counters_before` to its `counters`.
    pub seconds: Option<f64>,
    /// How many requests were given up, and the first few of them with their outcomes.
    pub failed: u64,
    pub failures: Vec<String>,
    /// Why it is incomplete.
    pub cut_short: Option<String>,
    /// How many ports never gave their PortInfo, so that nothing is known of their links.
    #[serde(skip_serializing_if = "is_zero")]
    pub unread_ports: usize,
    /// How many ports have FEC counters that were not read.
    #[serde(skip_serializing_if = "is_zero")]
    pub unread_fec: usize,
    /// How many linked ports' registers were wanted and not all read, by reason.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub phy_gaps: BTreeMap<PhyGap, usize>,
    /// How many suspect links were left when the limit on tests was reached.
    #[serde(skip_serializing_if = "is_zero")]
    pub untested_links: usize,
    /// The values of FECModeActive whose meaning is not known.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub unknown_fec_modes: BTreeSet<u16>,
    /// To how many silent LIDs the subnet administrator knows no path.
    #[serde(skip_serializing_if = "is_zero")]
    pub pathless_lids: usize,
    /// The local device, where other tools must be told it to ask the same subnet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    /// The P_Key index of its counter queries, if that is not 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pkey_index: Option<u16>,
    /// The planes of the local port that it was not sent through.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub unused_planes: BTreeSet<u8>,
    /// The ports whose links changed while it ran.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub came_up: BTreeSet<PortId>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub went_down: BTreeSet<PortId>,
    /// The nodes that it found at first, and no longer at its end.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub lost_nodes: BTreeSet<Guid>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fabric {
    pub input: InputName,
    pub taken: Option<Stamp>,
    /// The port from which it was seen.
    pub origin: Option<PortId>,
    /// Whether it lists every link that was up, so that one that it lacks was not.
    pub is_whole: bool,
    pub nodes: Nodes,
    pub probes: Vec<Probes>,
    pub scan: Option<Scan>,
    /// The raw bit error rates of the ports that later readings supersede. They change daily, so
    /// they stand apart from the nodes, which such readings share.
    pub superseded_bers: FxHashMap<PortId, f64>,
}

impl Fabric {
    pub fn node_mut(&mut self, guid: Guid) -> &mut Node {
        self.nodes.get_or_add(guid)
    }

    pub fn port(&self, id: PortId) -> Option<&Port> {
        self.nodes.get(&id.node)?.ports.get(&id.port)
    }

    pub fn port_mut(&mut self, id: PortId) -> &mut Port {
        self.node_mut(id.node).ports.get_or_add(id.port)
    }

    pub fn ports(&self) -> impl Iterator<Item = (PortId, &Port)> {
        self.nodes.iter().flat_map(|(node, it)| {
            it.ports.iter().map(|(port, it)| (PortId { node: *node, port: *port }, it))
        })
    }

    /// The ports whose links are up.
    pub fn linked_ports(&self) -> impl Iterator<Item = (PortId, &Port)> {
        self.ports().filter(|(_, port)| port.rate.is_some())
    }

    pub fn peer(&self, id: PortId) -> Option<PortId> {
        self.port(id)?.peer
    }

    pub fn link(&self, id: PortId) -> Option<Link> {
        self.peer(id).map(|peer| Link::new(id, peer))
    }

    pub fn links(&self) -> impl Iterator<Item = Link> {
        self.ports().filter_map(|(id, port)| {
            port.peer.filter(|peer| id <= *peer).map(|peer| Link::new(id, peer))
        })
    }

    /// The links of one node, each from that node's side.
    pub fn cables(&self, node: Guid) -> impl Iterator<Item = (PortId, PortId)> {
        let ports = self.nodes.get(&node).into_iter().flat_map(|it| it.ports.iter());
        ports.filter_map(move |(port, it)| Some((PortId { node, port: *port }, it.peer?)))
    }

    /// Connects two ports, and disconnects their former peers.
    pub fn connect(&mut self, a: PortId, b: PortId) {
        for (near, far) in [(a, b), (b, a)] {
            if let Some(former) =
                self.port_mut(near).peer.replace(far).filter(|former| *former != far)
            {
                self.port_mut(former).peer = None;
            }
        }
    }

    pub fn is_switch(&self, node: Guid) -> bool {
        self.nodes.get(&node).is_some_and(Node::is_switch)
    }

    /// Whether both are one port of an adapter, or planes of it. Planes have one GUID and one LID.
    pub fn is_same_port(&self, a: PortId, b: PortId) -> bool {
        if a == b || a.node != b.node || self.is_switch(a.node) {
            return a == b;
        }
        let Some((a, b)) = self.port(a).zip(self.port(b)) else { return false };
        match a.guid.zip(b.guid) {
            Some((one, other)) => one == other && one != Guid(0),
            None => a.lid.is_some() && a.lid == b.lid,
        }
    }

    /// The planes of the port that `id` belongs to. An ordinary port is its only one.
    pub fn planes(&self, id: PortId) -> impl Iterator<Item = PortId> {
        let numbers = self.nodes.get(&id.node).into_iter().flat_map(|node| node.ports.keys());
        numbers
            .map(move |port| PortId { port: *port, ..id })
            .filter(move |it| self.is_same_port(id, *it))
    }

    /// Whether `id` is the origin, or another plane of it.
    pub fn is_local(&self, id: PortId) -> bool {
        self.origin.is_some_and(|origin| self.is_same_port(origin, id))
    }

    /// The port that holds the LID by which `id` is reached.
    pub fn addressed(&self, id: PortId) -> PortId {
        if self.is_switch(id.node) { PortId { port: 0, ..id } } else { id }
    }

    pub fn lid(&self, id: PortId) -> Option<Lid> {
        self.port(self.addressed(id))?.lid
    }

    pub fn rate(&self, link: Link) -> Option<Rate> {
        link.ends().iter().find_map(|end| self.port(*end)?.rate)
    }

    /// The ports by which a directed route leaves and enters, as far as it can be followed.
    pub fn follow(&self, from: Guid, path: &DrPath) -> Vec<(PortId, PortId)> {
        let mut hops: Vec<(PortId, PortId)> = Vec::new();
        for port in path.exits() {
            let node = hops.last().map_or(from, |(_, entry)| entry.node);
            let exit = PortId::new(node, *port);
            match self.peer(exit).filter(|_| hops.is_empty() || self.is_switch(node)) {
                Some(entry) => hops.push((exit, entry)),
                None => break,
            }
        }
        hops
    }
}

/// Counters of a port that a tool named only by its LID.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    pub input: InputName,
    pub lid: Lid,
    /// Of no meaning if the tool went by the port's label.
    pub number: u8,
    pub port: Port,
}

impl Reading {
    /// The port within a sentence.
    pub fn place(&self) -> String {
        let port = self.port.label.as_ref().map_or(self.number.to_string(), ToString::to_string);
        format!("LID {} port {port}", self.lid)
    }
}
