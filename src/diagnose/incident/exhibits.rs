//! What an incident keeps so that it can be drawn.

use std::collections::BTreeSet;

use super::group::Group;
use crate::diagnose::catalog::kind::Nature;
use crate::diagnose::record::Record;
use crate::diagnose::symptom::Symptom;
use crate::diagnose::world::component::{Component, HostId};
use crate::diagnose::world::routes::routed;
use crate::diagnose::world::{World, ecmp};
use crate::model::exhibit::{Exhibits, MAX_EXHIBITS};
use crate::model::fabric::PortId;

type Hops = Vec<(PortId, PortId)>;

fn paths(world: &World<'_>, symptom: &Symptom<'_>, part: Component<'_>) -> Vec<Hops> {
    let fabric = &world.map.fabric;
    let mut paths = Vec::new();
    if let Some((own, peer)) = symptom.pair()
        && let Some((one, other)) = own.ports.first().zip(peer.ports.first())
    {
        if world.map.is_ethernet(one.node) {
            paths.extend(ecmp::path(world, [*one, *other], Some(part)).map(|(hops, _)| hops));
        } else {
            paths.extend([routed(fabric, *one, *other).0, routed(fabric, *other, *one).0]);
        }
    }
    if let Some((probed, origin)) = symptom.probed().zip(fabric.origin) {
        paths.push(fabric.follow(origin.node, &probed.path));
    }
    if symptom.kind.nature == Nature::Loss {
        paths.extend(symptom.records.first().and_then(|record| record.hops(world)));
    }
    paths
}

pub fn of(world: &World<'_>, group: &Group<'_, '_>, records: &[&Record<'_>]) -> Exhibits {
    let mut exhibits = Exhibits::default();
    if let Some(part) = group.first().part() {
        let crosses = |hops: &Hops| {
            hops.iter().any(|(_, entry)| {
                [world.link_at(*entry), world.node_at(*entry)].contains(&Some(part))
            })
        };
        let failed =
            group.symptoms().filter_map(|it| paths(world, it, part).into_iter().find(crosses));
        exhibits.suspect = match part {
            Component::Link(link) => world.ends(link).to_vec(),
            Component::Switch(node) | Component::Host(HostId::Node(node)) => {
                vec![PortId::new(world.graph.guid(node), 0)]
            }
            // Its own cable is the next suspect.
            Component::Host(_) => match world.ports_of(part)[..] {
                [only] => Vec::from_iter(world.map.fabric.peer(only).into_iter().chain([only])),
                _ => Vec::new(),
            },
            _ => Vec::new(),
        };
        exhibits.paths = failed.take(MAX_EXHIBITS).collect();
    }
    let mut kinds = BTreeSet::new();
    for Record { signature, tally, .. } in records {
        exhibits.times.extend(tally.span.map(|span| (span, tally.count)));
        let codes = signature.completion().map(|it| (it.status, it.vendor_err));
        if exhibits.samples.len() < MAX_EXHIBITS
            && kinds.insert((signature.source, signature.topic, codes))
        {
            exhibits.samples.push((tally.sample.clone(), signature.completion().cloned()));
        }
    }
    exhibits
}
