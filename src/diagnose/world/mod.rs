//! Who is who, and when: what the inputs say of the cluster, before anything is judged.

mod addresses;
pub mod benchmarks;
pub mod component;
pub mod ecmp;
pub mod ethernet;
pub mod facts;
pub mod graph;
pub mod hosts;
mod managers;
pub mod map;
mod names;
pub mod paths;
pub mod printed;
mod quality;
pub mod routes;
mod switches;
pub mod timeline;
pub mod trace;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv6Addr};

use self::addresses::Addresses;
use self::component::{Component, HostId};
use self::facts::Facts;
use self::graph::{Graph, LinkId};
use self::hosts::View;
use self::managers::Managers;
use self::map::Map;
use self::paths::Router;
use self::timeline::Timeline;
use crate::model::evidence::Evidence;
use crate::model::fabric::PortId;
use crate::wire::id::Guid;

/// IPv6 sets this bit of a GUID when it makes an address of it.
const UNIVERSAL_BIT: u64 = 0x02 << 56;

pub struct World<'a> {
    pub evidence: &'a Evidence,
    pub map: Map<'a>,
    pub graph: Graph,
    pub hosts: BTreeMap<&'a str, View<'a>>,
    pub addresses: Addresses<'a>,
    pub managers: Managers<'a>,
    pub facts: Facts<'a>,
    pub timeline: Timeline,
    router: OnceCell<Router>,
}

impl<'a> World<'a> {
    pub fn of(evidence: &'a Evidence) -> Self {
        let map = Map::with_ethernet(evidence);
        let names = &map.host_names;
        let addresses = Addresses::of(evidence, names);
        Self {
            evidence,
            graph: Graph::of(&map.fabric),
            hosts: hosts::views(evidence, names),
            managers: managers::find(evidence, &map),
            facts: Facts::of(evidence, |host| {
                addresses.owner(host, "").unwrap_or(names.host(host))
            }),
            timeline: Timeline::of(evidence, |host| names.host(host).to_owned()),
            addresses,
            map,
            router: OnceCell::new(),
        }
    }

    pub fn router(&self) -> &Router {
        self.router.get_or_init(|| Router::new(&self.map, &self.graph))
    }

    /// The host that `input` calls `printed`, which may be a name or an address.
    pub fn host(&'a self, printed: &'a str, input: &str) -> HostId<'a> {
        match (self.addresses.owner(printed, input), printed.parse()) {
            (Some(owner), _) => HostId::Named(owner),
            (None, Ok(address)) => self.host_with(address, input),
            (None, Err(_)) => HostId::Named(self.map.host_names.host(printed)),
        }
    }

    pub fn host_with(&self, address: IpAddr, input: &str) -> HostId<'_> {
        let address = address.to_canonical();
        let in_topology = || match address {
            IpAddr::V6(gid) => self.host_at(self.by_gid(gid)?),
            IpAddr::V4(_) => None,
        };
        let owner = self.addresses.owner(&address.to_string(), input).map(HostId::Named);
        owner.or_else(in_topology).unwrap_or(HostId::Address(address))
    }

    /// The host of an adapter's port.
    pub fn host_at(&self, port: PortId) -> Option<HostId<'_>> {
        match self.map.host(port.node) {
            Some((name, _)) => Some(HostId::Named(name)),
            None if self.map.fabric.is_switch(port.node) => None,
            None => self.graph.node_id(port.node).map(HostId::Node),
        }
    }

    /// The reading of `host`. A log that names no host is of the only one, if there is but one.
    pub fn view(&self, host: HostId<'_>) -> Option<&View<'a>> {
        match host {
            HostId::Named(name) => self.hosts.get(name),
            HostId::WriterOf(_) if self.hosts.len() == 1 => self.hosts.values().next(),
            _ => None,
        }
    }

    /// On InfiniBand, a GID and a link-local address end in the port's GUID.
    pub fn by_gid(&self, gid: Ipv6Addr) -> Option<PortId> {
        let tail = gid.to_bits() as u64;
        [tail, tail ^ UNIVERSAL_BIT].into_iter().find_map(|guid| self.map.by_guid(Guid(guid)))
    }

    pub fn link_at(&self, port: PortId) -> Option<Component<'static>> {
        self.graph.link_at(port).map(Component::Link)
    }

    /// The cable at `port`, which on an Ethernet switch need not be in the topology.
    pub fn cable_at(&self, port: PortId) -> Option<Component<'static>> {
        self.link_at(port).or_else(|| self.map.ethernet.at(port).map(|_| Component::Port(port)))
    }

    /// The switch or the host that `port` is in.
    pub fn node_at(&self, port: PortId) -> Option<Component<'_>> {
        match self.host_at(port) {
            Some(host) => Some(Component::Host(host)),
            None => self.graph.node_id(port.node).map(Component::Switch),
        }
    }

    /// The linked ports of a switch or a host.
    pub fn ports_of(&self, node: Component<'_>) -> Vec<PortId> {
        match node {
            Component::Switch(id) | Component::Host(HostId::Node(id)) => {
                self.map.fabric.cables(self.graph.guid(id)).map(|(near, _)| near).collect()
            }
            Component::Host(HostId::Named(name)) => {
                [self.map.adapters(name, None, None), self.map.ethernet_ports(name, None)].concat()
            }
            _ => Vec::new(),
        }
    }

    /// The host that a component is in, or whose own link it is.
    pub fn host_of(&'a self, component: Component<'a>) -> Option<HostId<'a>> {
        match component {
            Component::Link(link) => self.host_at(self.ends(link)[1]),
            other => other.host(),
        }
    }

    /// A link's ends, a switch's first.
    pub fn ends(&self, link: LinkId) -> [PortId; 2] {
        self.map.oriented(self.graph.link(link))
    }
}
