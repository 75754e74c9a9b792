//! The switches and the cables between them, by index, so that many paths are quick to follow.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Graph, LinkId};
use super::map::Map;
use crate::model::fabric::{Fabric, Node, PortId};
use crate::wire::id::Guid;
use crate::wire::rate::Speed;

/// Switch-IB and later. NVIDIA's subnet manager lets them route around the tables by default.
const FIRST_ADAPTIVE_SWITCHES: [u16; 2] = [0xcb20, 0xcf08];
const FIRST_QUANTUM: u16 = 0xd2f0;
/// No switch before Switch-IB runs at this speed.
const FIRST_ADAPTIVE_SPEED: Speed = Speed::Edr;

/// A cable to another switch.
#[derive(Clone, Copy)]
pub struct Trunk {
    pub port: u16,
    pub link: LinkId,
    /// The index of the switch at its other end.
    pub far: usize,
}

pub struct Switch {
    pub guid: Guid,
    pub trunks: Vec<Trunk>,
    /// Whether its packets may leave the static route, unless its own table says otherwise.
    pub may_adapt: bool,
    /// Whether it is at the bottom of a fat tree.
    is_leaf: bool,
}

/// Of a path. Of two with as many hops, a fat tree uses the one that goes up and then down, and so
/// passes no leaf on its way.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Length {
    pub hops: u16,
    leaves: u16,
}

pub struct Switches {
    pub all: Vec<Switch>,
    indices: FxHashMap<Guid, usize>,
}

fn fastest(fabric: &Fabric, switch: Guid) -> Option<Speed> {
    let rates = fabric.cables(switch).filter_map(|(near, _)| fabric.rate(fabric.link(near)?));
    rates.map(|rate| rate.speed).max()
}

/// Simulators print a device id of zero.
fn model(node: &Node) -> Option<u16> {
    node.device_id.filter(|id| *id != 0)
}

fn shows_adaptive_routing(fabric: &Fabric, switch: Guid) -> bool {
    let node = &fabric.nodes[&switch];
    model(node).is_some_and(|id| FIRST_ADAPTIVE_SWITCHES.contains(&id) || id >= FIRST_QUANTUM)
        || fastest(fabric, switch).is_some_and(|speed| speed >= FIRST_ADAPTIVE_SPEED)
        || node.adaptive.as_ref().is_some_and(|table| table.is_in_use())
}

impl Switches {
    pub fn of(map: &Map<'_>, graph: &Graph) -> Self {
        let fabric = &map.fabric;
        let guids: Vec<Guid> =
            fabric.nodes.keys().copied().filter(|it| fabric.is_switch(*it)).collect();
        let indices: FxHashMap<Guid, usize> = guids.iter().copied().zip(0..).collect();
        let subnet = |node: Guid| map.subnet(PortId { node, port: 0 });
        let adaptive: FxHashSet<Guid> =
            guids.iter().copied().filter(|it| shows_adaptive_routing(fabric, *it)).collect();
        let adaptive_subnets: FxHashSet<_> = adaptive.iter().map(|it| subnet(*it)).collect();
        let switch = |guid: &Guid| {
            let trunk = |(near, far): (PortId, PortId)| {
                Some(Trunk {
                    port: near.port,
                    link: graph.link_at(near)?,
                    far: *indices.get(&far.node)?,
                })
            };
            // Of a switch of unknown model, only slow links all over its subnet show that it is old.
            let may_be_new = model(&fabric.nodes[guid]).is_none()
                && !map.is_ethernet(*guid)
                && (adaptive_subnets.contains(&subnet(*guid)) || fastest(fabric, *guid).is_none());
            Switch {
                guid: *guid,
                trunks: fabric.cables(*guid).filter_map(trunk).collect(),
                may_adapt: adaptive.contains(guid) || may_be_new,
                is_leaf: false,
            }
        };
        let mut switches = Self { all: guids.iter().map(switch).collect(), indices };
        switches.mark_leaves(fabric);
        switches
    }

    /// Upper switches have a few adapters too, for management and for SHARP. Taking one of those
    /// for a leaf would hide real paths, so a leaf must be well filled.
    fn mark_leaves(&mut self, fabric: &Fabric) {
        let adapters = |it: &Switch| fabric.cables(it.guid).count() - it.trunks.len();
        let counts: Vec<usize> = self.all.iter().map(adapters).collect();
        let most = counts.iter().copied().max().unwrap_or(0);
        for (switch, own) in self.all.iter_mut().zip(&counts) {
            switch.is_leaf =
                2 * own >= most && switch.trunks.iter().all(|trunk| *own > 2 * counts[trunk.far]);
        }
    }

    /// The index of the switch that `port` is in, or is linked to.
    pub fn at(&self, fabric: &Fabric, port: PortId) -> Option<usize> {
        self.indices.get(&port.node).or_else(|| self.indices.get(&fabric.peer(port)?.node)).copied()
    }

    /// The length of a path that enters the switch at `index`, and goes on for `rest`.
    pub fn through(&self, index: usize, rest: Length) -> Length {
        Length {
            hops: rest.hops.saturating_add(1),
            leaves: rest.leaves.saturating_add(self.all[index].is_leaf.into()),
        }
    }

    /// For each switch, the length of its shortest paths to `goal`.
    pub fn lengths_to(&self, goal: usize) -> Vec<Option<Length>> {
        let mut lengths = vec![None; self.all.len()];
        lengths[goal] = Some(Length { hops: 0, leaves: 0 });
        let mut frontier = VecDeque::from([goal]);
        while let Some(index) = frontier.pop_front() {
            let Some(length) = lengths[index].map(|rest| self.through(index, rest)) else {
                continue;
            };
            for trunk in &self.all[index].trunks {
                let known = &mut lengths[trunk.far];
                if known.is_none() {
                    frontier.push_back(trunk.far);
                }
                *known = Some(known.map_or(length, |other: Length| other.min(length)));
            }
        }
        lengths
    }
}
