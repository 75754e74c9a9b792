//! The adapters that records and readings speak of.

use std::net::Ipv6Addr;

use crate::diagnose::record::{Record, addressed_peer};
use crate::diagnose::symptom::Endpoint;
use crate::diagnose::world::World;
use crate::diagnose::world::component::{Component, HostId};
use crate::diagnose::world::map::rail;
use crate::model::fabric::PortId;
use crate::wire::adapter::DeviceName;

/// Whether the adapter that a host calls `device` is the topology's at `port`.
fn is_same_adapter(world: &World<'_>, port: PortId, device: &str) -> bool {
    let mapped = world.map.host(port.node).and_then(|(_, device)| device);
    match DeviceName::classify(device.as_bytes()) {
        Some(DeviceName::Pci) => false,
        Some(DeviceName::Netdev) => device.starts_with("ib"),
        _ => mapped.and_then(rail).zip(rail(device)).is_none_or(|(one, other)| one == other),
    }
}

pub fn on_host<'a>(
    world: &World<'_>,
    host: HostId<'a>,
    device: Option<&'a str>,
    port: Option<u8>,
) -> Endpoint<'a> {
    let ports = match host {
        HostId::Named(name) => world.map.adapters(name, device, port),
        _ => world.ports_of(Component::Host(host)),
    };
    let is_placed =
        matches!(ports[..], [only] if device.is_none_or(|it| is_same_adapter(world, only, it)));
    Endpoint { host, device, ports, is_placed }
}

pub fn at_port<'a>(host: HostId<'a>, device: Option<&'a str>, port: PortId) -> Endpoint<'a> {
    Endpoint { host, device, ports: vec![port], is_placed: true }
}

pub fn on_ethernet<'a>(
    world: &World<'_>,
    host: HostId<'a>,
    device: Option<&'a str>,
) -> Endpoint<'a> {
    let HostId::Named(name) = host else {
        return Endpoint { host, device, ports: Vec::new(), is_placed: false };
    };
    let ports = world.map.ethernet_ports(name, device);
    let is_found = |device| !world.map.ethernet.ports_of(name, device).is_empty();
    Endpoint { host, device, is_placed: ports.len() == 1 && device.is_none_or(is_found), ports }
}

/// The Ethernet port that has `gid`, or else those that `device` may be.
fn by_address<'a>(
    world: &World<'_>,
    host: HostId<'a>,
    device: Option<&'a str>,
    gid: Option<Ipv6Addr>,
) -> Endpoint<'a> {
    let network = &world.map.ethernet;
    match gid.and_then(|gid| network.ports[network.with_address(gid.into())?].id) {
        Some(port) => at_port(host, device, port),
        None => on_ethernet(world, host, device),
    }
}

pub fn reporter<'a>(world: &World<'_>, record: &Record<'a>, is_roce: bool) -> Endpoint<'a> {
    match record.signature.addresses().and_then(|it| world.by_gid(it.gid?)) {
        _ if is_roce => by_address(
            world,
            record.host,
            record.device,
            record.signature.addresses().and_then(|it| it.gid),
        ),
        Some(port) => at_port(record.host, record.device, port),
        None => on_host(world, record.host, record.device, record.signature.port),
    }
}

/// Jobs pair adapters of one rail, as a rule, so the reporter's device stands for the peer's.
pub fn peer<'a>(world: &World<'_>, record: &Record<'a>, is_roce: bool) -> Option<Endpoint<'a>> {
    let host = record.peer?;
    let device = record.device.filter(|it| rail(it).is_some());
    Some(match addressed_peer(world, record.signature, record.host) {
        _ if is_roce => {
            by_address(world, host, device, record.signature.addresses().and_then(|it| it.peer_gid))
        }
        Some(port) => at_port(host, device, port),
        None => on_host(world, host, device, None),
    })
}
