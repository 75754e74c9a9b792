//! The parts that a pair of hosts' traffic crosses.

use rustc_hash::FxHashMap;

use crate::diagnose::catalog::cost::{ANYWHERE, FITS};
use crate::diagnose::symptom::Endpoint;
use crate::diagnose::world::World;
use crate::diagnose::world::component::Component;
use crate::diagnose::world::routes::Router;

#[derive(Default)]
pub struct Crossing<'a> {
    /// Links and switches, each with the share of the pair's packets that cross it.
    pub shares: FxHashMap<Component<'a>, f64>,
    /// Whether the path is known, and not one of several that the packets can take.
    pub is_exact: bool,
}

impl<'a> Crossing<'a> {
    pub fn of(
        world: &'a World<'a>,
        router: &mut Router<'_>,
        own: &Endpoint<'_>,
        peer: &Endpoint<'_>,
    ) -> Self {
        let mut crossing = Self::default();
        let mut links = Vec::new();
        for ports in [&own.ports, &peer.ports] {
            let own_links = ports.iter().filter_map(|port| world.graph.link_at(*port));
            links.extend(own_links.map(|link| (link, 1.0 / ports.len() as f64)));
        }
        if let ([one], [other]) = (&own.ports[..], &peer.ports[..]) {
            let paths = router.paths(*one, *other);
            links.extend(paths.shares);
            crossing.is_exact = paths.is_exact;
        }
        // With a smaller share, a part explains the pair no better than one that is not known.
        let least = (FITS - ANYWHERE).exp();
        for (link, share) in links.into_iter().filter(|(_, share)| *share > least) {
            let switches = world.graph.switches_of(link).map(Component::Switch);
            for part in switches.chain([Component::Link(link)]) {
                let known = crossing.shares.entry(part).or_default();
                *known = known.max(share);
            }
        }
        crossing
    }
}
