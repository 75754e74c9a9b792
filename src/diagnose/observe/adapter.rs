//! What the listings and a record's own fields say of the adapter that it is about.

use crate::diagnose::catalog::tag::{Tag, Tags};
use crate::diagnose::record::Record;
use crate::diagnose::world::World;
use crate::diagnose::world::component::HostId;
use crate::diagnose::world::ethernet::Port;
use crate::model::host::HostPort;
use crate::model::source::Source;
use crate::model::topic::Topic;
use crate::wire::adapter::{DeviceName, LinkLayer};

/// With listings of more hosts, they were not pasted for one message.
const MAX_PASTED_HOSTS: usize = 4;

fn is_pci(device: Option<&str>) -> bool {
    device.is_some_and(|name| DeviceName::classify(name.as_bytes()) == Some(DeviceName::Pci))
}

pub fn printed_link_layer(record: &Record<'_>) -> Option<LinkLayer> {
    let signature = record.signature;
    let has_lid = signature.completion().is_some_and(|it| it.lid.is_some_and(|lid| lid.0 != 0));
    match signature.addresses() {
        Some(addresses) if addresses.link_layer.is_some() => addresses.link_layer,
        Some(addresses) if addresses.is_roce() => Some(LinkLayer::Ethernet),
        // Unless it names an IPoIB interface, the driver logs a link by PCI address only for Ethernet.
        _ if signature.topic == Topic::LinkDown && is_pci(signature.device.as_deref()) => {
            Some(LinkLayer::Ethernet)
        }
        _ => (has_lid || signature.source == Source::Ipoib).then_some(LinkLayer::InfiniBand),
    }
}

/// The Ethernet ports that a record's adapter sends through.
fn ethernet_ports(world: &World<'_>, record: &Record<'_>) -> Vec<usize> {
    let network = &world.map.ethernet;
    let by_gid = record.signature.addresses().and_then(|it| network.with_address(it.gid?.into()));
    match (by_gid, record.host, record.device) {
        (Some(port), ..) => vec![port],
        (_, HostId::Named(host), Some(device)) => network.ports_of(host, device),
        _ => Vec::new(),
    }
}

/// A host's only cables may be for management, so one of them must be known to carry RDMA.
fn has_only_roce(world: &World<'_>, host: HostId<'_>) -> bool {
    let (map, HostId::Named(host)) = (&world.map, host) else { return false };
    let network = &map.ethernet;
    let has_pfc = |port: &Port<'_>| port.latest(|it| it.lossless).is_some_and(|it| !it.is_empty());
    let mut ports = map.ethernet_ports(host, None).into_iter().filter_map(|id| network.at(id));
    map.adapters(host, None, None).is_empty()
        && ports.any(|it| it.device.is_some() || network.far(it).is_some_and(has_pfc))
}

pub fn is_mapped_to_ethernet(world: &World<'_>, record: &Record<'_>) -> bool {
    let mut ends =
        [Some(record.host).filter(|_| record.device.is_none()), record.peer].into_iter().flatten();
    !ethernet_ports(world, record).is_empty() || ends.any(|host| has_only_roce(world, host))
}

pub fn has_routable_gid(world: &World<'_>, record: &Record<'_>) -> bool {
    let Some(host) = world.view(record.host).map(|it| &it.now) else { return false };
    let Some(index) = world.facts.gid_index(record.input(), &host.name) else { return false };
    let mut ports =
        host.ports().filter(|(it, _)| record.device.is_none_or(|name| it.goes_by(name))).peekable();
    ports.peek().is_some()
        && ports.all(|(_, port)| port.gids.iter().any(|it| it.index == index && it.is_routable()))
}

pub fn lacks_route(world: &World<'_>, record: &Record<'_>) -> bool {
    let gid = record.signature.addresses().and_then(|it| it.peer_gid);
    let Some(peer) = gid.filter(|it| !it.is_unicast_link_local() && !it.is_unspecified()) else {
        return false;
    };
    let ports = ethernet_ports(world, record);
    !ports.is_empty()
        && ports.iter().all(|port| world.map.ethernet.lacks_route(*port, peer.to_canonical()))
}

/// A message that names no host may be of any whose listing was given with it.
pub fn add_functions(tags: &mut Tags, world: &World<'_>, record: &Record<'_>) {
    let is_named = record.host_name().is_some();
    let any = world.hosts.values().take(if is_named { 0 } else { MAX_PASTED_HOSTS });
    let devices = world.view(record.host).into_iter().chain(any).flat_map(|it| &it.now.devices);
    for device in devices.filter(|it| record.device.is_none_or(|name| it.goes_by(name))) {
        tags.set(Tag::ZeroGuid, device.has_zero_guid());
        let is_held_down = device.ports.iter().any(HostPort::is_held_down);
        tags.set(Tag::FunctionDown, is_held_down && record.signature.topic == Topic::PortInactive);
    }
}
