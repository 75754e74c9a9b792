//! An Ethernet switch, or a host with Ethernet ports.

use std::borrow::Cow;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::port::{Port, Reading};
use super::source::{Source, put_in_order};
use crate::model::Name;
use crate::model::ethernet::{ALL_INTERFACES, Count, Interface};
use crate::model::fabric::PortState;
use crate::model::host::{Device, HostPort};
use crate::wire::adapter::LinkLayer;
use crate::wire::interface::{InterfaceKind, System};

/// A VLAN may lie on a bond, which lies on ports.
const MAX_LAYERS: usize = 3;
/// A host's interfaces and its counters, each read twice.
const USUAL_READINGS: usize = 4;

static NOTHING: LazyLock<Interface> = LazyLock::new(Interface::default);

#[derive(Default)]
pub struct Node<'a> {
    /// Of a neighbour that gives no name, its MAC address.
    pub name: Cow<'a, str>,
    pub is_anonymous: bool,
    pub is_switch: bool,
    pub system: Option<System>,
    /// The oldest first.
    pub sources: Vec<Source<'a>>,
    /// The indices of its ports, by their names and aliases.
    pub by_name: FxHashMap<Name, usize>,
    pub ports: Vec<usize>,
    /// What its sources say of all its interfaces at once, the oldest first.
    pub defaults: Vec<&'a Interface>,
}

fn is_roce((_, port): &(&Device, &HostPort)) -> bool {
    port.link_layer == Some(LinkLayer::Ethernet)
}

impl<'a> Node<'a> {
    /// Its interfaces of every kind, as each source tells of them.
    pub fn interfaces(&self) -> impl DoubleEndedIterator<Item = &'a Interface> + Clone {
        self.sources
            .iter()
            .filter(|it| !it.is_plan)
            .filter_map(|it| it.content)
            .flat_map(|it| &it.interfaces)
    }

    /// The index of the port of this name, which is added to `ports` if it is new.
    pub fn port(&mut self, index: usize, name: &str, ports: &mut Vec<Port<'a>>) -> usize {
        if let Some(known) = self.by_name.get(name) {
            return *known;
        }
        self.is_switch |= InterfaceKind::of(name) == InterfaceKind::SwitchPort;
        self.system = self.system.or(System::of_port(name));
        self.by_name.insert(name.into(), ports.len());
        self.ports.push(ports.len());
        let readings = Vec::with_capacity(self.sources.len().min(USUAL_READINGS));
        ports.push(Port { node: index, name: name.into(), readings, ..Port::default() });
        ports.len() - 1
    }

    /// The ports that the interface `name` sends through.
    pub fn ports_under(&self, name: &str) -> Vec<usize> {
        let mut names = vec![name];
        let mut found = Vec::new();
        for _ in 0..MAX_LAYERS {
            for name in std::mem::take(&mut names) {
                let own = self.by_name.get(name).copied();
                if own.is_none() || InterfaceKind::of(name) == InterfaceKind::Unknown {
                    let parents = self
                        .interfaces()
                        .filter(|it| it.name == name)
                        .filter_map(|it| it.parent.as_deref());
                    let members = self.interfaces().filter(|it| it.master.as_deref() == Some(name));
                    let count = names.len();
                    names.extend(parents.chain(members.map(|it| it.name.as_str())));
                    names.extend(name.rsplit_once('.').map(|(parent, _)| parent));
                    if names.len() > count {
                        continue;
                    }
                }
                found.extend(own);
            }
            names.sort_unstable();
            names.dedup();
        }
        found
    }

    fn add_interfaces(&mut self, index: usize, source: Source<'a>, ports: &mut Vec<Port<'a>>) {
        for interface in source.content.iter().flat_map(|it| &it.interfaces) {
            let kind = InterfaceKind::of(&interface.name);
            // A switch's `eth0` is for management, and its other Linux names are no ports.
            let is_port = kind == InterfaceKind::SwitchPort
                || !self.is_switch
                || interface.name.starts_with('(');
            if kind.may_have_cable()
                && is_port
                && interface.parent.is_none()
                && interface.name != ALL_INTERFACES
            {
                let port = self.port(index, &interface.name, ports);
                self.by_name.extend(interface.alias.clone().map(|alias| (alias, port)));
                let Interface { counts, is_up, mtu, .. } = interface;
                ports[port].readings.push(Reading {
                    source,
                    interface,
                    counts: counts.into(),
                    is_up: *is_up,
                    mtu: *mtu,
                });
            }
        }
    }

    fn add_adapters(&mut self, index: usize, source: Source<'a>, ports: &mut Vec<Port<'a>>) {
        for (number, (device, port)) in
            source.host.iter().flat_map(|it| it.ports()).filter(is_roce).enumerate()
        {
            let counts =
                port.counters.iter().filter_map(|(name, value)| Count::of_host(name, *value));
            let counts: Vec<Count> = counts.collect();
            let netdev = port.netdev.as_deref().filter(|it| InterfaceKind::of(it).may_have_cable());
            let name = match (netdev, device.known_name()) {
                (Some(netdev), _) => Name::from(netdev),
                _ if counts.is_empty() => continue,
                (None, Some(_)) => device.place(Some(port.port)).into(),
                (None, None) => format!("(port {})", number + 1).into(),
            };
            let own = self.port(index, &name, ports);
            let is_up = port.state.map(|state| state != PortState::Down);
            let reading = Reading {
                source,
                interface: &NOTHING,
                counts: counts.to_vec().into(),
                is_up,
                mtu: port.netdev_mtu,
            };
            ports[own].readings.push(reading);
            if netdev.is_none() {
                ports[own].device = device.known_name();
            }
        }
    }

    fn add_devices(&self, ports: &mut [Port<'a>]) {
        let listed = || self.sources.iter().filter_map(|it| it.host).flat_map(|it| it.ports());
        let named = listed().filter(is_roce).filter_map(|(device, port)| {
            Some((
                port.netdev.as_deref().filter(|netdev| *netdev != device.name)?,
                device.known_name()?,
            ))
        });
        let paired =
            self.interfaces().filter_map(|it| Some((it.name.as_str(), it.device.as_deref()?)));
        let mut pairs: Vec<_> = named.chain(paired).collect();
        pairs.sort_unstable();
        pairs.dedup();
        let mut is_complete = !pairs.is_empty();
        for (netdev, device) in pairs {
            let under = self.ports_under(netdev);
            is_complete &= !under.is_empty() || netdev.starts_with("ib");
            under.into_iter().for_each(|port| ports[port].device = Some(device));
        }
        let has_only_infiniband = listed().next().is_some()
            && listed().all(|(_, it)| it.link_layer == Some(LinkLayer::InfiniBand));
        for port in &self.ports {
            ports[*port].is_foreign =
                (is_complete || has_only_infiniband) && ports[*port].device.is_none();
        }
    }

    /// Gives `ports` what its sources tell. It is the node of this `index`.
    pub fn add_readings(&mut self, index: usize, ports: &mut Vec<Port<'a>>) {
        put_in_order(&mut self.sources);
        self.system = self.sources.iter().find_map(|it| it.system);
        self.defaults = self.interfaces().filter(|it| it.name == ALL_INTERFACES).collect();
        let mut names =
            self.sources.iter().filter_map(|it| it.content).flat_map(|it| &it.interfaces);
        self.is_switch = self.system.is_some()
            || names.any(|it| InterfaceKind::of(&it.name) == InterfaceKind::SwitchPort);
        for source in self.sources.clone().into_iter().filter(|it| !it.is_plan) {
            self.add_interfaces(index, source, ports);
            self.add_adapters(index, source, ports);
        }
        self.add_devices(ports);
    }
}
