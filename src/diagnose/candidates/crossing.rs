//! The parts that a pair of hosts' traffic crosses.

use rustc_hash::FxHashMap;

use super::places::Places;
use crate::diagnose::catalog::cost::{ANYWHERE, FITS};
use crate::diagnose::symptom::Endpoint;
use crate::diagnose::world::World;
use crate::diagnose::world::component::Component;
use crate::diagnose::world::graph::LinkId;
use crate::diagnose::world::map::rail;
use crate::diagnose::world::paths::{Routing, combine};
use crate::model::fabric::PortId;

/// Of two hosts with more rails, and no word of which failed, no path is followed.
const MAX_RAILS: usize = 16;

/// Whether a part has so small a share of a pair's packets that it explains their failure no
/// better than one that is not known. It then counts only if it shows a fault itself.
pub fn is_slight(share: f64) -> bool {
    share <= (FITS - ANYWHERE).exp()
}

/// The ports between which the traffic may have run. Jobs pair adapters of one rail, as a rule.
fn port_pairs(world: &World<'_>, own: &Endpoint<'_>, peer: &Endpoint<'_>) -> Vec<[PortId; 2]> {
    if own.ports.len().max(peer.ports.len()) > MAX_RAILS {
        return Vec::new();
    }
    let rail_of = |port: PortId| {
        let device = world.map.host(port.node)?.1?;
        // An Ethernet port may be known only by its interface.
        rail(device).map(Ok).or_else(|| world.map.is_ethernet(port.node).then_some(Err(device)))
    };
    let is_of_one_rail =
        |[one, other]: &[PortId; 2]| rail_of(*one).is_some() && rail_of(*one) == rail_of(*other);
    let with_each = |one: &PortId| Vec::from_iter(peer.ports.iter().map(|other| [*one, *other]));
    let mut pairs: Vec<_> = own.ports.iter().flat_map(with_each).collect();
    if pairs.iter().any(is_of_one_rail) {
        pairs.retain(is_of_one_rail);
    }
    if pairs.len() > MAX_RAILS { Vec::new() } else { pairs }
}

/// The cables between switches that a pair's packets may cross, each with its share.
pub struct Trunks {
    pub shares: Vec<(LinkId, f64)>,
    pub routing: Routing,
}

impl Trunks {
    pub fn of(world: &World<'_>, own: &Endpoint<'_>, peer: &Endpoint<'_>) -> Self {
        let pairs = port_pairs(world, own, peer);
        let paths =
            |[one, other]: &[PortId; 2]| world.router().round_trip(&world.map.fabric, *one, *other);
        let is_one_pair = own.ports.len() == 1 && peer.ports.len() == 1;
        let (mut shares, mut routing) = (Vec::new(), None);
        for set in pairs.iter().filter_map(paths) {
            shares
                .extend(set.shares.iter().map(|(link, share)| (*link, share / pairs.len() as f64)));
            routing = routing.max(Some(set.routing));
        }
        let least = if is_one_pair { Routing::Exact } else { Routing::Guessed };
        combine(&mut shares, |one, other| one + other);
        Self { shares, routing: routing.unwrap_or_default().max(least) }
    }
}

#[derive(Default)]
pub struct Crossing<'a> {
    /// Links and switches, each with the share of the pair's packets that cross it.
    pub shares: FxHashMap<Component<'a>, f64>,
    /// Whether the path is known, and not one of several that the packets can take.
    pub is_exact: bool,
}

impl<'a> Crossing<'a> {
    pub fn of(places: &Places<'a>, own: &Endpoint<'_>, peer: &Endpoint<'_>) -> Self {
        Self::over(places, [own, peer], &Trunks::of(places.world, own, peer))
    }

    pub fn over(places: &Places<'a>, ends: [&Endpoint<'_>; 2], trunks: &Trunks) -> Self {
        let graph = &places.world.graph;
        let mut crossing = Self { is_exact: trunks.routing == Routing::Exact, ..Self::default() };
        let mut links = Vec::new();
        for Endpoint { ports, .. } in ends {
            let own_links = ports.iter().filter_map(|port| graph.link_at(*port));
            links.extend(own_links.map(|link| (link, 1.0 / ports.len() as f64)));
        }
        for (link, share) in links.iter().chain(&trunks.shares) {
            let mut add = |part| {
                let known = crossing.shares.entry(part).or_default();
                *known = known.max(*share);
            };
            if !is_slight(*share) {
                graph.switches_of(*link).map(Component::Switch).for_each(&mut add);
            }
            if !is_slight(*share) || places.may_show(Component::Link(*link)) {
                add(Component::Link(*link));
            }
        }
        crossing
    }
}
