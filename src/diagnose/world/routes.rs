//! The paths that packets take between two ports.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;

use super::graph::{Graph, LinkId};
use crate::model::fabric::{Fabric, NO_ROUTE, PortId};
use crate::wire::id::Guid;

/// Switch-IB and later. NVIDIA's subnet manager lets them route around the tables by default.
const FIRST_ADAPTIVE_SWITCHES: [u16; 2] = [0xcb20, 0xcf08];
const FIRST_QUANTUM: u16 = 0xd2f0;

/// Why a walk did not arrive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Break {
    NoLid,
    NoTable,
    NoRoute,
    /// Nothing is known behind this port of the last node.
    NoLink(u8),
    NotSwitch,
    Loop,
}

/// The ports by which a packet leaves and enters, and why it stops short, if it does.
pub type Walk = (Vec<(PortId, PortId)>, Option<Break>);

/// The path to `to` by the forwarding tables.
pub fn routed(fabric: &Fabric, from: PortId, to: PortId) -> Walk {
    let mut hops: Vec<(PortId, PortId)> = Vec::new();
    loop {
        let here = hops.last().map_or(from, |(_, entry)| *entry);
        if fabric.addressed(here) == fabric.addressed(to) {
            return (hops, None);
        }
        let exit =
            match (fabric.nodes.get(&here.node).filter(|node| node.is_switch()), fabric.lid(to)) {
                (_, None) => Err(Break::NoLid),
                _ if hops
                    .iter()
                    .any(|(exit, _)| exit.node == here.node && fabric.is_switch(here.node)) =>
                {
                    Err(Break::Loop)
                }
                (None, _) => hops.is_empty().then_some(here.port).ok_or(Break::NotSwitch),
                (Some(switch), _) if switch.routes.is_empty() => Err(Break::NoTable),
                (Some(switch), Some(lid)) => switch
                    .routes
                    .get(usize::from(lid.0))
                    .copied()
                    .filter(|port| *port != NO_ROUTE)
                    .ok_or(Break::NoRoute),
            };
        let hop = exit
            .map(|port| PortId { port, ..here })
            .and_then(|exit| Ok((exit, fabric.peer(exit).ok_or(Break::NoLink(exit.port))?)));
        match hop {
            Ok(hop) => hops.push(hop),
            Err(why) => return (hops, Some(why)),
        }
    }
}

/// The links that packets between two ports cross, each with its share of them.
pub struct PathSet {
    pub shares: Vec<(LinkId, f64)>,
    /// Whether it is the one path that the tables prescribe.
    pub is_exact: bool,
}

pub struct Router<'a> {
    fabric: &'a Fabric,
    graph: &'a Graph,
    is_adaptive: bool,
    /// For each switch asked about, how far the others are from it.
    distances: FxHashMap<Guid, FxHashMap<Guid, u8>>,
}

fn distances_to(fabric: &Fabric, to: Guid) -> FxHashMap<Guid, u8> {
    let mut distances = FxHashMap::from_iter([(to, 0u8)]);
    let mut frontier = VecDeque::from([(to, 0u8)]);
    while let Some((switch, distance)) = frontier.pop_front() {
        for (_, far) in fabric.cables(switch) {
            if !distances.contains_key(&far.node) && fabric.is_switch(far.node) {
                distances.insert(far.node, distance.saturating_add(1));
                frontier.push_back((far.node, distance.saturating_add(1)));
            }
        }
    }
    distances
}

impl<'a> Router<'a> {
    pub fn new(fabric: &'a Fabric, graph: &'a Graph) -> Self {
        let switches = fabric.nodes.iter().filter(|(_, node)| node.is_switch());
        let is_adaptive = switches
            .filter_map(|(_, node)| node.device_id)
            .any(|id| FIRST_ADAPTIVE_SWITCHES.contains(&id) || id >= FIRST_QUANTUM);
        Self { fabric, graph, is_adaptive, distances: FxHashMap::default() }
    }

    fn switch_at(&self, port: PortId) -> Option<Guid> {
        let is_switch = self.fabric.is_switch(port.node);
        if is_switch { Some(port.node) } else { self.fabric.peer(port).map(|far| far.node) }
    }

    /// The ports by which `switch` can send toward `to` on a shortest path.
    pub fn exits_toward(&mut self, switch: Guid, to: PortId) -> Vec<PortId> {
        let Some(goal) = self.switch_at(to) else { return Vec::new() };
        let fabric = self.fabric;
        let distances = self.distances.entry(goal).or_insert_with(|| distances_to(fabric, goal));
        let nearer = distances.get(&switch).and_then(|distance| distance.checked_sub(1));
        let leads_nearer =
            |far: &PortId| nearer.is_some() && distances.get(&far.node) == nearer.as_ref();
        fabric.cables(switch).filter(|(_, far)| leads_nearer(far)).map(|(near, _)| near).collect()
    }

    /// The shortest paths, if every switch spreads its packets evenly over them.
    fn shortest(&mut self, from: PortId, to: PortId) -> Vec<(LinkId, f64)> {
        let own_links = [from, to].into_iter().filter_map(|port| self.graph.link_at(port));
        let mut shares: Vec<_> = own_links.map(|link| (link, 1.0)).collect();
        let mut level = BTreeMap::from_iter(self.switch_at(from).map(|switch| (switch, 1.0)));
        while !level.is_empty() {
            for (switch, share) in std::mem::take(&mut level) {
                let exits = self.exits_toward(switch, to);
                for exit in &exits {
                    let share = share / exits.len() as f64;
                    if let Some((link, far)) =
                        self.graph.link_at(*exit).zip(self.fabric.peer(*exit))
                    {
                        shares.push((link, share));
                        *level.entry(far.node).or_default() += share;
                    }
                }
            }
        }
        shares
    }

    /// The paths out and back: by the tables where they are known and binding, else all shortest.
    pub fn paths(&mut self, one: PortId, other: PortId) -> PathSet {
        if !self.is_adaptive
            && let (out, None) = routed(self.fabric, one, other)
            && let (back, None) = routed(self.fabric, other, one)
        {
            let links = out.iter().chain(&back).filter_map(|(exit, _)| self.graph.link_at(*exit));
            return PathSet { shares: links.map(|link| (link, 1.0)).collect(), is_exact: true };
        }
        PathSet { shares: self.shortest(one, other), is_exact: false }
    }
}
