//! The directed routes of a sweep, which keep off the links where requests were lost.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::tally::Tally;
use crate::model::fabric::{Fabric, Link, PortId};
use crate::wire::id::{DrPath, Guid};

/// A link that loses every request costs as much as this many sound ones.
const DETOUR: u64 = 1000;
const USUAL_HOPS: usize = 8;

#[derive(Default)]
pub struct Paths {
    /// For the origin and each switch, the cost of the best routes, and the ports they come from.
    best: FxHashMap<Guid, (u64, Vec<PortId>)>,
    turn: Cell<usize>,
}

impl Paths {
    /// Finds the best routes anew, around `avoided` where another path exists.
    pub fn plan(&mut self, fabric: &Fabric, tally: &Tally, avoided: Option<Link>) {
        let Some(origin) = fabric.origin else { return };
        let losses = tally.by_link(fabric).into_iter();
        let mut penalties: FxHashMap<Link, u64> =
            losses.map(|(link, it)| (link, DETOUR * it.lost / it.sent)).collect();
        penalties.extend(avoided.map(|link| (link, 100 * DETOUR)));
        self.best = FxHashMap::from_iter([(origin.node, (0, Vec::new()))]);
        let mut frontier = BinaryHeap::from([Reverse((0, origin.node))]);
        while let Some(Reverse((cost, node))) = frontier.pop() {
            if cost > self.cost(node) {
                continue;
            }
            let is_switch = fabric.is_switch(node);
            let cables =
                fabric.cables(node).filter(|(exit, _)| is_switch || fabric.is_local(*exit));
            for (exit, entry) in cables.filter(|(_, entry)| fabric.is_switch(entry.node)) {
                let cost = cost + 1 + penalties.get(&Link::new(exit, entry)).unwrap_or(&0);
                let (known, exits) = self.best.entry(entry.node).or_insert((u64::MAX, Vec::new()));
                if cost < *known {
                    (*known, *exits) = (cost, vec![exit]);
                    frontier.push(Reverse((cost, entry.node)));
                } else if cost == *known {
                    exits.push(exit);
                }
            }
        }
    }

    pub fn cost(&self, node: Guid) -> u64 {
        self.best.get(&node).map_or(u64::MAX, |(cost, _)| *cost)
    }

    /// One of the best routes, another each time, so that the sweep tries every link for free.
    /// An adapter is reached through the port that is asked about.
    pub fn to(&self, fabric: &Fabric, port: PortId) -> Option<DrPath> {
        let is_on_a_path = self.best.contains_key(&port.node)
            && (fabric.is_switch(port.node) || fabric.is_local(port));
        let last = if is_on_a_path {
            None
        } else {
            Some(fabric.peer(port).filter(|_| !fabric.is_switch(port.node))?)
        };
        let mut ports = Vec::with_capacity(USUAL_HOPS);
        ports.extend(last.map(PortId::number));
        let (mut node, mut turn) =
            (last.unwrap_or(port).node, self.turn.replace(self.turn.get() + 1));
        while let Some(exits) = Some(&self.best.get(&node)?.1).filter(|exits| !exits.is_empty()) {
            let exit = exits[turn % exits.len()];
            ports.push(exit.number());
            (node, turn) = (exit.node, turn / exits.len() + turn);
        }
        ports.reverse();
        DrPath::of(ports)
    }
}
