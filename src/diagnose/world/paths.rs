//! A route as a set of paths, each link with its share of the packets.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::graph::{Graph, LinkId};
use super::map::Map;
use super::switches::{Length, Switches, Trunk};
use crate::model::fabric::adaptive::Choice;
use crate::model::fabric::{Fabric, PortId};
use crate::wire::id::Lid;

/// Tables that take so many hops more than the shortest path are taken to loop.
const MAX_DETOUR: u16 = 16;

/// How well a route is known, the best first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Routing {
    /// It is one path, which is known.
    Exact,
    /// It is one of the paths, and no table says which.
    #[default]
    Guessed,
    /// Its packets may take all of them.
    Adaptive,
}

pub struct PathSet {
    /// The cables between switches, each with the share of the packets that cross it.
    pub shares: Vec<(LinkId, f64)>,
    pub routing: Routing,
    /// How many paths lead one way.
    pub count: u64,
    /// Whether a switch was taken to use all its shortest paths, as no table said more.
    pub is_assumed: bool,
}

/// The packets that reach a switch, and on how many paths.
#[derive(Clone, Copy, Default)]
struct Flow {
    share: f64,
    paths: u64,
}

/// Where packets are sent.
struct Target {
    switch: usize,
    /// None if the tables are to be ignored.
    lid: Option<Lid>,
    lengths: Rc<[Option<Length>]>,
}

/// The cables by which a switch sends toward a target.
struct Exits {
    trunks: Vec<Trunk>,
    routing: Routing,
    is_assumed: bool,
}

pub struct Router {
    switches: Switches,
    /// For each switch that was a target, how far the others are from it.
    lengths: RefCell<FxHashMap<usize, Rc<[Option<Length>]>>>,
}

/// Leaves one entry for each link.
pub fn combine(shares: &mut Vec<(LinkId, f64)>, both: impl Fn(f64, f64) -> f64) {
    shares.sort_by_key(|(link, _)| *link);
    shares.dedup_by(|(link, share), (kept_link, kept)| {
        let is_same = link == kept_link;
        if is_same {
            *kept = both(*kept, *share);
        }
        is_same
    });
}

impl Router {
    pub fn new(map: &Map<'_>, graph: &Graph) -> Self {
        Self { switches: Switches::of(map, graph), lengths: RefCell::default() }
    }

    fn target(&self, fabric: &Fabric, to: PortId) -> Option<Target> {
        let switch = self.switches.at(fabric, to)?;
        let mut known = self.lengths.borrow_mut();
        let lengths =
            known.entry(switch).or_insert_with(|| self.switches.lengths_to(switch).into());
        Some(Target { switch, lid: fabric.lid(to), lengths: Rc::clone(lengths) })
    }

    fn shortest_exits(&self, index: usize, target: &Target) -> Vec<Trunk> {
        let leads_nearer = |trunk: &&Trunk| {
            let length =
                target.lengths[trunk.far].map(|rest| self.switches.through(trunk.far, rest));
            length.is_some() && length == target.lengths[index]
        };
        self.switches.all[index].trunks.iter().filter(leads_nearer).copied().collect()
    }

    fn exits(&self, fabric: &Fabric, index: usize, target: &Target) -> Exits {
        let switch = &self.switches.all[index];
        let node = &fabric.nodes[&switch.guid];
        let static_port = target.lid.and_then(|lid| node.static_port(lid));
        let listed = |group: &[u8], routing| {
            let is_listed = |it: &&Trunk| {
                static_port.iter().chain(group).any(|port| it.port == u16::from(*port))
            };
            let trunks = switch.trunks.iter().filter(is_listed).copied().collect();
            Exits { trunks, routing, is_assumed: false }
        };
        let assumed = |routing| Exits {
            trunks: self.shortest_exits(index, target),
            routing,
            is_assumed: true,
        };
        let entry = target.lid.and_then(|lid| node.adaptive.as_ref()?.get(lid));
        match entry.map(|entry| entry.choice) {
            Some(Choice::Static) => listed(&[], Routing::Exact),
            Some(Choice::Among(group)) => listed(group, Routing::Adaptive),
            Some(Choice::Unknown) => assumed(Routing::Adaptive),
            None if switch.may_adapt => assumed(Routing::Adaptive),
            None if static_port.is_some() => listed(&[], Routing::Exact),
            None => assumed(Routing::Guessed),
        }
    }

    /// Each switch spreads its packets evenly over its exits. None if some never arrive.
    fn spread(&self, fabric: &Fabric, start: usize, target: &Target) -> Option<PathSet> {
        let mut set =
            PathSet { shares: Vec::new(), routing: Routing::Exact, count: 0, is_assumed: false };
        let mut level = BTreeMap::from([(start, Flow { share: 1.0, paths: 1 })]);
        for _ in 0..target.lengths[start]?.hops.saturating_add(MAX_DETOUR) {
            if let Some(arrived) = level.remove(&target.switch) {
                set.count = set.count.saturating_add(arrived.paths);
            }
            if level.is_empty() {
                combine(&mut set.shares, |one, other| (one + other).min(1.0));
                return Some(set);
            }
            for (index, flow) in std::mem::take(&mut level) {
                let exits = self.exits(fabric, index, target);
                if exits.trunks.is_empty() {
                    return None;
                }
                set.routing = set.routing.max(exits.routing);
                set.is_assumed |= exits.is_assumed;
                let share = flow.share / exits.trunks.len() as f64;
                for trunk in exits.trunks {
                    set.shares.push((trunk.link, share));
                    let next = level.entry(trunk.far).or_default();
                    next.share += share;
                    next.paths = next.paths.saturating_add(flow.paths);
                }
            }
        }
        None
    }

    /// The paths one way: by the tables where they bind and arrive, else all the shortest.
    pub fn one_way(&self, fabric: &Fabric, from: PortId, to: PortId) -> Option<PathSet> {
        let (start, target) = (self.switches.at(fabric, from)?, self.target(fabric, to)?);
        let by_tables = self.spread(fabric, start, &target);
        by_tables.or_else(|| self.spread(fabric, start, &Target { lid: None, ..target }))
    }

    /// The paths out and back, since a request fails as well if its answer is lost.
    pub fn round_trip(&self, fabric: &Fabric, one: PortId, other: PortId) -> Option<PathSet> {
        let (mut set, back) =
            (self.one_way(fabric, one, other)?, self.one_way(fabric, other, one)?);
        set.shares.extend(back.shares);
        combine(&mut set.shares, f64::max);
        set.routing = set.routing.max(back.routing);
        set.is_assumed |= back.is_assumed;
        Some(set)
    }

    /// The ports by which the switch of `from` can send toward `to` on a shortest path.
    pub fn exits_toward(&self, fabric: &Fabric, from: PortId, to: PortId) -> Vec<PortId> {
        let Some((index, target)) = self.switches.at(fabric, from).zip(self.target(fabric, to))
        else {
            return Vec::new();
        };
        let node = self.switches.all[index].guid;
        self.shortest_exits(index, &target)
            .iter()
            .map(|it| PortId { node, port: it.port })
            .collect()
    }
}
