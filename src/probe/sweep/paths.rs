//! The directed routes of a sweep, which keep off the links where requests were lost.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::model::fabric::{Fabric, Link, PortId, Probes};
use crate::wire::id::{DrPath, Guid};

/// A link that loses every request costs as much as this many sound ones.
const DETOUR: u64 = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Answered,
    Lost,
    /// Lost on the path to a node that was not yet known.
    LostExploring,
}

/// How many requests on one route had each outcome.
#[derive(Default)]
struct Tally {
    answered: u32,
    lost: u32,
    lost_exploring: u32,
}

#[derive(Default)]
pub struct Paths {
    fared: FxHashMap<DrPath, Tally>,
    /// For the origin and each switch, the cost of the best routes, and the ports they come from.
    best: FxHashMap<Guid, (u64, Vec<PortId>)>,
    turn: Cell<usize>,
    has_losses: bool,
}

impl Paths {
    pub fn count(&mut self, path: &DrPath, fate: Fate) {
        self.has_losses |= fate != Fate::Answered;
        let tally = self.fared.entry(path.clone()).or_default();
        match fate {
            Fate::Answered => tally.answered += 1,
            Fate::Lost => tally.lost += 1,
            Fate::LostExploring => tally.lost_exploring += 1,
        }
    }

    pub fn has_losses(&self) -> bool {
        self.has_losses
    }

    /// Losses while exploring count on the routes that `counts_all` picks.
    pub fn probes(&self, counts_all: impl Fn(&DrPath) -> bool) -> Vec<Probes> {
        let of_route = |(path, tally): (&DrPath, &Tally)| {
            let is_counted = tally.lost_exploring > 0 && counts_all(path);
            let lost = tally.lost + if is_counted { tally.lost_exploring } else { 0 };
            Probes { path: path.clone(), answered: tally.answered, lost }
        };
        let mut probes: Vec<_> =
            self.fared.iter().map(of_route).filter(|it| it.answered + it.lost > 0).collect();
        probes.sort_by(|a, b| a.path.cmp(&b.path));
        probes
    }

    fn penalties(&self, fabric: &Fabric, origin: Guid) -> FxHashMap<Link, u64> {
        let mut totals: FxHashMap<Link, (u64, u64)> = FxHashMap::default();
        for (path, tally) in self.fared.iter().take_while(|_| self.has_losses) {
            let (answered, lost) = (tally.answered, tally.lost + tally.lost_exploring);
            let hops = fabric.follow(origin, path);
            // A route whose last hop has never answered says nothing of the hops before.
            for (exit, entry) in hops.iter().filter(|_| hops.len() == path.exits().len()) {
                let total = totals.entry(Link::new(*exit, *entry)).or_default();
                *total = (total.0 + u64::from(lost), total.1 + u64::from(answered + lost));
            }
        }
        totals.into_iter().map(|(link, (lost, all))| (link, DETOUR * lost / all)).collect()
    }

    /// Finds the best routes anew, around `avoided` where another path exists.
    pub fn plan(&mut self, fabric: &Fabric, avoided: Option<Link>) {
        let Some(origin) = fabric.origin else { return };
        let mut penalties = self.penalties(fabric, origin.node);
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
        let mut ports = Vec::from_iter(last.map(PortId::number));
        let (mut node, mut turn) =
            (last.unwrap_or(port).node, self.turn.replace(self.turn.get() + 1));
        while let Some(exits) = Some(&self.best.get(&node)?.1).filter(|exits| !exits.is_empty()) {
            let exit = exits[turn % exits.len()];
            ports.push(exit.number());
            (node, turn) = (exit.node, turn / exits.len() + turn);
        }
        ports.push(0);
        ports.reverse();
        ports.try_into().ok()
    }
}
