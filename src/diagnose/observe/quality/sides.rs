//! Every port whose link quality was read, on a host or in the fabric, and its place in the topology.

use std::collections::BTreeMap;

use super::verdict::Side;
use crate::diagnose::observe::host::Target;
use crate::diagnose::world::World;
use crate::model::fabric::{Port, PortId, PortState, Reading};
use crate::model::host::{Device, HostPort};
use crate::model::quality::LinkState;
use crate::wire::adapter::LinkLayer;

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Fabric(PortId),
    Host(Target<'a>),
    /// A tool named it by a LID that no topology has.
    Lid(&'a Reading),
}

pub struct Measured<'a> {
    pub side: Side<'a>,
    pub origin: Origin<'a>,
    /// The port of the topology that it is.
    pub port: Option<PortId>,
}

pub struct Sides<'a> {
    pub all: Vec<Measured<'a>>,
    /// Indices in `all`. Of two readings of a port, that with its module.
    by_port: BTreeMap<PortId, usize>,
}

fn of_fabric<'a>(port: &'a Port, place: impl Fn() -> String) -> Option<Side<'a>> {
    let quality = port.quality.as_deref()?;
    let rate = quality.rate.or(port.rate);
    Some(Side { quality, place: place(), rate, is_ethernet: false, link: quality.link })
}

fn of_host<'a>(
    world: &'a World<'a>,
    target: Target<'a>,
    device: &Device,
    port: &'a HostPort,
) -> Option<Measured<'a>> {
    let quality = port.quality.as_deref()?;
    let endpoint = target.endpoint(world);
    let id = endpoint.placed_port();
    let in_topology = id.and_then(|id| world.map.fabric.rate(world.map.fabric.link(id)?));
    let host = &target.view.now;
    let place = match (host.is_named() || world.hosts.len() > 1, device.known_name()) {
        (true, Some(_)) => format!("{} {}", host.name, device.place(Some(port.port))),
        (true, None) => format!("a port of {}", host.name),
        (false, _) => device.place(Some(port.port)),
    };
    let listed =
        port.state.map(|it| if it == PortState::Down { LinkState::Down } else { LinkState::Up });
    let side = Side {
        quality,
        place,
        rate: quality.rate.or(in_topology),
        is_ethernet: port.link_layer == Some(LinkLayer::Ethernet),
        link: quality.link.or(listed),
    };
    Some(Measured { side, origin: Origin::Host(target), port: id })
}

impl<'a> Sides<'a> {
    pub fn of(world: &'a World<'a>) -> Self {
        let (map, mut all) = (&world.map, Vec::new());
        for id in map.measured_in.keys().copied() {
            let side = map.fabric.port(id).and_then(|it| of_fabric(it, || map.end(id).to_string()));
            let Some(mut side) = side else { continue };
            side.is_ethernet = map.is_ethernet(id.node);
            side.rate = side.rate.or_else(|| map.fabric.rate(map.fabric.link(id)?));
            all.push(Measured { side, origin: Origin::Fabric(id), port: Some(id) });
        }
        for it in world.evidence.readings.iter().filter(|it| map.port_of(it).is_none()) {
            let side = of_fabric(&it.port, || it.place());
            all.extend(side.map(|side| Measured { side, origin: Origin::Lid(it), port: None }));
        }
        for view in world.hosts.values() {
            for (device, port) in view.now.ports() {
                let target = Target { view, device: Some(device), port: Some(port) };
                all.extend(of_host(world, target, device, port));
            }
        }
        let mut by_port = BTreeMap::new();
        for (index, it) in all.iter().enumerate() {
            let Some(port) = it.port else { continue };
            let known = by_port.entry(port).or_insert(index);
            if it.side.module().is_some() {
                *known = index;
            }
        }
        Self { all, by_port }
    }

    pub fn at(&self, port: PortId) -> Option<&Side<'a>> {
        self.by_port.get(&port).map(|index| &self.all[*index].side)
    }
}
