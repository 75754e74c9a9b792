//! What is written on a suspect cable's plugs, and beside its ports.

use super::group::Group;
use crate::diagnose::observe::quality::sides::{Origin, Sides};
use crate::diagnose::words::MAX_LINES;
use crate::diagnose::world::World;
use crate::diagnose::world::component::{Component, HostId};
use crate::model::incident::CableEnd;

fn of_part(world: &World<'_>, sides: &Sides<'_>, part: Component<'_>) -> Vec<CableEnd> {
    match part {
        Component::Link(link) => {
            let end = |id| {
                let label = world.map.fabric.port(id).and_then(|port| port.label.as_deref());
                let module = sides.at(id).and_then(|side| side.module());
                CableEnd::of(world.map.end(id).to_string(), label, module)
            };
            world.ends(link).into_iter().filter_map(end).collect()
        }
        Component::Port(id) => Vec::from_iter(sides.at(id).and_then(|side| side.cable_end())),
        Component::HostLink(HostId::Named(host), Some(name)) => {
            let on_adapter = sides.all.iter().filter(|it| match it.origin {
                Origin::Host(target) => {
                    target.view.now.name == host && target.device.is_some_and(|it| it.goes_by(name))
                }
                _ => false,
            });
            on_adapter.filter_map(|it| it.side.cable_end()).collect()
        }
        _ => Vec::new(),
    }
}

pub fn ends(world: &World<'_>, sides: &Sides<'_>, group: &Group<'_, '_>) -> Vec<CableEnd> {
    let mut ends: Vec<CableEnd> = Vec::new();
    for finding in group.0.iter().take(MAX_LINES) {
        let mut own = finding.part().map(|part| of_part(world, sides, part)).unwrap_or_default();
        if own.is_empty()
            && !matches!(finding.part(), Some(Component::Switch(_) | Component::Host(_)))
        {
            own.extend(
                finding
                    .own()
                    .filter_map(|it| it.reading.as_ref()?.cable_end.clone())
                    .take(MAX_LINES),
            );
        }
        for end in own {
            if ends.len() < MAX_LINES && !ends.contains(&end) {
                ends.push(end);
            }
        }
    }
    ends
}
