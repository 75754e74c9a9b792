//! All that the inputs say of the fabric, as one graph with its changes.

mod adopt;
mod ethernet;
mod merge;
mod panel;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::ethernet::Network;
use super::names::Names;
use crate::model::Name;
use crate::model::fabric::{Fabric, Link, NodeKind, PortId};
use crate::model::incident::{End, Suspect};
use crate::model::time::Stamp;
use crate::wire::id::{Guid, Lid};
use crate::wire::number;
use crate::wire::rate::Rate;

/// The name of a scan that this run made, which is later than any input.
pub const LIVE: &str = "(live)";

/// What differs between the latest whole view and the earlier ones.
#[derive(Default)]
pub struct Changes {
    pub gone: BTreeSet<Link>,
    /// A port, and where it used to lead.
    pub moved: BTreeMap<PortId, PortId>,
    /// Links that are slower, with their former rates.
    pub slowed: BTreeMap<Link, Rate>,
    pub absent: BTreeSet<Guid>,
}

#[derive(Default)]
pub struct Map<'a> {
    /// Links that are gone stay in it, as earlier records may speak of them.
    pub fabric: Fabric,
    pub changes: Changes,
    pub scans: Vec<&'a Fabric>,
    /// The time between the two readings of counters, if known.
    pub seconds: Option<f64>,
    /// The input that last gave each port's link quality, and when it was taken.
    pub measured_in: BTreeMap<PortId, (&'a str, Option<Stamp>)>,
    pub host_names: Names<'a>,
    pub ethernet: Network<'a>,
    /// The first view, if `fabric` began as its nodes.
    adopted: Option<&'a Fabric>,
    /// Of the ports that the other views count.
    counted_in: FxHashMap<PortId, (&'a str, Option<Stamp>)>,
    by_port_guid: FxHashMap<Guid, PortId>,
    /// The latest owner comes last. Each subnet has its own.
    by_lid: FxHashMap<Lid, Vec<PortId>>,
    by_host: FxHashMap<Name, Vec<PortId>>,
    subnets: FxHashMap<Guid, Guid>,
    /// Whether a topology of InfiniBand switches is known.
    has_links: bool,
    /// Those of the subnets that are planes of one fabric.
    planes: BTreeSet<Guid>,
    names: FxHashMap<Guid, Name>,
    /// The adapters that hosts have said are theirs.
    claimed: FxHashMap<Guid, (&'a str, &'a str)>,
}

/// The host and the device in an adapter's description, such as `node7 mlx5_0`.
fn host_and_device(description: &str) -> Option<(&str, Option<&str>)> {
    let mut words = description.split_whitespace();
    let (host, device) = (words.next()?, words.next());
    // An adapter that its host never named gives its maker and model.
    (words.next().is_none() && !host.starts_with("localhost")).then_some((host, device))
}

/// Mellanox switches describe themselves as `MF0;name:model/U1`.
pub fn short_name(description: &str) -> &str {
    let managed = description
        .strip_prefix("MF0;")
        .filter(|rest| rest.ends_with("/U1") && rest.matches('/').count() == 1);
    managed.and_then(|rest| rest.split_once(':')).map_or(description, |(name, _)| name)
}

/// A device's index in its host, whether it is called `HCA-1`, `mlx5_0` or `mlx5_ib0`. A name
/// such as `rocep24s0` gives a PCI slot, which says nothing of the rail.
pub fn rail(device: &str) -> Option<u32> {
    match device.strip_prefix("HCA-") {
        Some(number) => number.parse::<u32>().ok()?.checked_sub(1),
        None => device.rsplit_once('_')?.1.trim_start_matches(char::is_alphabetic).parse().ok(),
    }
}

impl Map<'_> {
    pub fn has_links(&self) -> bool {
        self.has_links
    }

    /// The input that last gave a port's counters, and when it was taken.
    pub fn counted_in(&self, id: PortId) -> Option<(&str, Option<Stamp>)> {
        let counts = |view: &&Fabric| view.port(id).is_some_and(|it| it.counters.is_some());
        let first = || self.adopted.filter(counts).map(|view| (&*view.input, view.taken));
        self.counted_in.get(&id).copied().or_else(first)
    }

    /// The latest scan of each subnet.
    pub fn latest_scans(&self) -> impl Iterator<Item = &Fabric> {
        let is_latest = |(index, view): &(usize, &&Fabric)| {
            // An adapter may be in several subnets or planes.
            let has_switch = view.nodes.iter().any(|(_, node)| node.is_switch());
            let is_shared = |node: &Guid| {
                view.nodes.get(node).is_some_and(|node| node.is_switch() || !has_switch)
            };
            let overlaps = |later: &&Fabric| later.nodes.keys().any(is_shared);
            !self.scans[index + 1..].iter().any(overlaps)
        };
        self.scans.iter().enumerate().filter(is_latest).map(|(_, view)| *view)
    }

    /// A switch that stands for the subnet of `port`.
    pub fn subnet(&self, port: PortId) -> Option<Guid> {
        self.subnets
            .get(&port.node)
            .or_else(|| self.subnets.get(&self.fabric.peer(port)?.node))
            .copied()
    }

    /// Whether the subnet of `port` is one plane of several.
    pub fn is_plane(&self, port: PortId) -> bool {
        self.subnet(port).is_some_and(|subnet| self.planes.contains(&subnet))
    }

    /// The port of `lid` in the subnet of `seen_from`. With no such port, only a LID that one subnet has.
    pub fn by_lid(&self, lid: Lid, seen_from: Option<PortId>) -> Option<PortId> {
        let owners = self.by_lid.get(&lid)?;
        match seen_from.and_then(|port| self.subnet(port)) {
            Some(subnet) => {
                owners.iter().rfind(|owner| self.subnet(**owner) == Some(subnet)).copied()
            }
            None => owners.last().copied().filter(|last| {
                owners.iter().all(|owner| {
                    self.subnet(*owner) == self.subnet(*last)
                        || self.fabric.is_same_port(*owner, *last)
                })
            }),
        }
    }

    /// The port of a port GUID, or the first port of a node GUID.
    pub fn by_guid(&self, guid: Guid) -> Option<PortId> {
        let first = || {
            Some(self.fabric.addressed(PortId {
                node: guid,
                port: *self.fabric.nodes.get(&guid)?.ports.keys().next()?,
            }))
        };
        self.by_port_guid.get(&guid).copied().or_else(first)
    }

    /// The linked ports of `host`, narrowed to `device` and `port` as far as those are found.
    pub fn adapters(&self, host: &str, device: Option<&str>, port: Option<u8>) -> Vec<PortId> {
        let mut ports = self.by_host.get(host).cloned().unwrap_or_default();
        let named = |id: &PortId| self.host(id.node).and_then(|(_, device)| device);
        let filters: [&dyn Fn(&PortId) -> bool; 3] = [
            &|id| device.is_some() && named(id) == device,
            &|id| device.and_then(rail).is_some_and(|own| named(id).and_then(rail) == Some(own)),
            &|id| Some(id.number()) == port,
        ];
        for fits in filters {
            if ports.len() > 1 && ports.iter().any(fits) {
                ports.retain(fits);
            }
        }
        ports
    }

    /// The ports that a user's GUID, LID or name may mean.
    pub fn find(&self, text: &str) -> Vec<PortId> {
        if let Some(value) = number::parse::<u64>(text) {
            let by_lid =
                u16::try_from(value).ok().and_then(|lid| self.by_lid(Lid(lid), self.fabric.origin));
            return Vec::from_iter(by_lid.or_else(|| self.by_guid(Guid(value))));
        }
        let is_named = |guid: &&Guid| {
            self.name(**guid) == text && !self.is_ethernet(**guid)
                || self.fabric.nodes[guid].description.as_deref() == Some(text)
        };
        let named: Vec<PortId> = self
            .fabric
            .nodes
            .keys()
            .filter(is_named)
            .filter_map(|guid| self.by_guid(*guid))
            .collect();
        let named = if named.is_empty() {
            self.adapters(self.host_names.host(text), None, None)
        } else {
            named
        };
        if named.is_empty() { self.find_on_ethernet(text) } else { named }
    }

    /// The host that an adapter is in, and its name there.
    pub fn host(&self, node: Guid) -> Option<(&str, Option<&str>)> {
        if let Some((host, port)) = self.ethernet_node(node) {
            let is_host = !host.is_switch && !host.is_anonymous;
            return is_host.then(|| (&*host.name, port.device.or(Some(&port.name))));
        }
        let it = self
            .fabric
            .nodes
            .get(&node)
            .filter(|it| it.kind.is_none_or(|kind| kind == NodeKind::Adapter))?;
        let claimed = self.claimed.get(&node).map(|(host, device)| (*host, Some(*device)));
        let described = || {
            let (host, device) = (it.description.as_deref().and_then(host_and_device))
                .or_else(|| host_and_device(self.names.get(&node)?))?;
            Some((self.host_names.host(host), device))
        };
        claimed.or_else(described)
    }

    /// What people call a node.
    pub fn name(&self, node: Guid) -> &str {
        if let Some((node, _)) = self.ethernet_node(node) {
            return &node.name;
        }
        let description = || self.fabric.nodes.get(&node)?.description.as_deref().map(short_name);
        self.names.get(&node).map(Name::as_str).or_else(description).unwrap_or_default()
    }

    pub fn node(&self, guid: Guid) -> End {
        let name = self.name(guid).to_owned();
        End {
            guid: Some(guid).filter(|_| !self.is_ethernet(guid)),
            port: None,
            name,
            interface: None,
        }
    }

    pub fn end(&self, id: PortId) -> End {
        match self.ethernet.at(id) {
            Some(port) => self.ethernet.end(port),
            None if self.is_ethernet(id.node) => self.node(id.node),
            None => End { port: Some(id.number()), ..self.node(id.node) },
        }
    }

    /// A link with a switch's end first.
    pub fn oriented(&self, link: Link) -> [PortId; 2] {
        let [a, b] = link.ends();
        if self.fabric.is_switch(a.node) { [a, b] } else { [b, a] }
    }

    pub fn cable(&self, link: Link) -> Suspect {
        Suspect::Link { ends: self.oriented(link).map(|id| self.end(id)) }
    }
}
