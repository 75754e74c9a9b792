//! One path across an Ethernet fabric. A switch's hash is not known, so each shortest path may be it.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::World;
use super::component::Component;
use crate::model::fabric::PortId;
use crate::wire::id::Guid;

/// The ports by which a packet leaves and enters.
type Hops = Vec<(PortId, PortId)>;

/// The best of the shortest paths to a node.
#[derive(Clone, Copy)]
struct Reached {
    length: usize,
    paths: u64,
    last_hop: Option<(PortId, PortId)>,
    crosses_part: bool,
}

/// A shortest path between two ports, and how many there are. It crosses `part` if any does; with
/// none given, links that are down are left out.
pub fn path(
    world: &World<'_>,
    [from, to]: [PortId; 2],
    part: Option<Component<'_>>,
) -> Option<(Hops, u64)> {
    let (fabric, network) = (&world.map.fabric, &world.map.ethernet);
    let start = Reached { length: 0, paths: 1, last_hop: None, crosses_part: false };
    let mut reached: FxHashMap<Guid, Reached> = FxHashMap::from_iter([(from.node, start)]);
    let mut frontier = VecDeque::from([from.node]);
    let is_open =
        |exit: PortId| part.is_some() || network.at(exit).is_some_and(|it| !network.is_down(it));
    while let Some(node) = frontier.pop_front().filter(|it| *it != to.node) {
        let here = reached[&node];
        for (exit, entry) in fabric.cables(node) {
            if entry.node != to.node && !fabric.is_switch(entry.node) || !is_open(exit) {
                continue;
            }
            let crosses_part = here.crosses_part
                || part.is_some() && [world.link_at(exit), world.node_at(entry)].contains(&part);
            let next = Reached {
                length: here.length + 1,
                paths: 0,
                last_hop: Some((exit, entry)),
                crosses_part,
            };
            let known = reached.entry(entry.node).or_insert_with(|| {
                frontier.push_back(entry.node);
                next
            });
            if known.length == next.length {
                let paths = known.paths.saturating_add(here.paths);
                *known = Reached {
                    paths,
                    ..if crosses_part && !known.crosses_part { next } else { *known }
                };
            }
        }
    }
    let end = reached.get(&to.node)?;
    let mut hops: Hops =
        std::iter::successors(end.last_hop, |(exit, _)| reached[&exit.node].last_hop).collect();
    hops.reverse();
    Some((hops, end.paths))
}
