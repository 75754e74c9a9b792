//! Cables that lead to another rail's switch, or elsewhere than the plan says.

use rustc_hash::FxHashMap;

use super::seen::Scene;
use crate::diagnose::alike::majority;
use crate::diagnose::catalog::ethernet::{SWAPPED, UNPLANNED};
use crate::diagnose::symptom::Symptom;
use crate::diagnose::world::ethernet::{Network, Node, Port};
use crate::model::incident::Severity::Warning;
use crate::wire::interface;
use crate::wire::number::counted;

/// The interface that nearly all of a switch's hosts reach it by, and how many those are.
fn rail_of<'a>(network: &'a Network<'a>, switch: &Node<'_>) -> Option<(&'a str, usize)> {
    let far_ends = switch.ports.iter().filter_map(|it| network.far(&network.ports[*it]));
    let hosts = far_ends.filter(|it| {
        !network.is_on_switch(it) && interface::is_name(&it.name) && !it.name.contains(':')
    });
    majority(hosts.map(|it| it.name.as_str())).filter(|(_, count)| *count > 1)
}

fn swapped(scene: Scene<'_>) -> Vec<Symptom<'_>> {
    let network = scene.network;
    let switches = network.nodes.iter().enumerate().filter(|(_, it)| it.is_switch);
    let rails: FxHashMap<usize, _> =
        switches.filter_map(|(index, it)| Some((index, rail_of(network, it)?))).collect();
    let rail =
        |port: &Port<'_>| rails.get(&network.far(port).filter(|_| !port.is_only_planned)?.node);
    let mut symptoms = Vec::new();
    for port in network.ports.iter().filter(|it| !network.is_on_switch(it)) {
        let Some(((name, count), leaf)) =
            rail(port).filter(|(name, _)| port.name != *name).zip(network.far(port))
        else {
            continue;
        };
        // A host of another model has other names, and a plan knows better.
        let namesake = network.node_with(port).by_name.get(*name).map(|it| &network.ports[*it]);
        let is_rail = rails.values().any(|(other, _)| port.name == *other);
        let is_planned = network.node_with(leaf).sources.iter().any(|it| it.is_plan);
        if namesake.is_some_and(|it| it.far.is_some()) && is_rail && !is_planned {
            let text = format!(
                "{} leads to {}; {} reach that switch by {name}",
                scene.place(port),
                scene.place(leaf),
                counted(*count, "host")
            );
            symptoms.push(scene.symptom(
                SWAPPED,
                scene.at_host(port),
                Warning,
                scene.told(port, text, &[]),
            ));
        }
    }
    symptoms
}

pub fn symptoms(scene: Scene<'_>) -> Vec<Symptom<'_>> {
    let (network, mut symptoms) = (scene.network, swapped(scene));
    for [port, planned] in network.unplanned.iter().map(|it| it.map(|index| &network.ports[index]))
    {
        let Some(far) = network.far(port) else { continue };
        let text = format!(
            "{} leads to {}; the plan has {}",
            scene.place(port),
            scene.place(far),
            scene.place(planned)
        );
        symptoms.push(scene.unplaced(UNPLANNED, Warning, scene.told(port, text, &[])));
    }
    symptoms
}
