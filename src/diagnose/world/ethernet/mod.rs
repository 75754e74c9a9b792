//! The Ethernet fabric: its switches, hosts and cables, and each port's readings.

mod cabling;
mod node;
mod port;
mod routing;
mod source;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::net::IpAddr;

use rustc_hash::FxHashMap;

pub use self::node::Node;
pub use self::port::{Moved, Port};
pub use self::source::Source;
use super::names::Names;
use crate::model::evidence::Evidence;
use crate::model::fabric::PortId;
use crate::model::incident::End;
use crate::model::source::Source as Program;
use crate::model::topic::Topic;
use crate::wire::adapter::LinkLayer;
use crate::wire::interface;

#[derive(Default)]
pub struct Network<'a> {
    pub nodes: Vec<Node<'a>>,
    pub ports: Vec<Port<'a>>,
    /// The ports whose cables lead elsewhere than planned, each with its planned far end.
    pub unplanned: Vec<[usize; 2]>,
    by_name: FxHashMap<Cow<'a, str>, usize>,
    by_address: FxHashMap<IpAddr, Option<usize>>,
    pub(super) by_id: FxHashMap<PortId, usize>,
}

/// A log that names no switch goes by its path, as a listing does.
pub fn logging_switch<'a>(
    host: Option<&'a str>,
    input: &'a str,
    names: &Names<'a>,
) -> Cow<'a, str> {
    match host {
        Some(host) => names.host(host).into(),
        None if input.contains('/') => input.into(),
        None => format!("./{input}").into(),
    }
}

impl<'a> Network<'a> {
    pub fn of(evidence: &'a Evidence, names: &Names<'a>) -> Self {
        let known = |name: &'a str| if name.contains('/') { name } else { names.host(name) };
        let mut sources: BTreeMap<&str, Vec<Source<'a>>> = BTreeMap::new();
        for listing in &evidence.ethernet {
            sources.entry(known(&listing.node)).or_default().push(Source::of_listing(listing));
        }
        for (input, host) in &evidence.hosts {
            let has_roce =
                host.ports().any(|(_, port)| port.link_layer == Some(LinkLayer::Ethernet));
            if has_roce || sources.contains_key(known(&host.name)) {
                sources.entry(known(&host.name)).or_default().push(Source::of_host(input, host));
            }
        }
        let mut network = Self::default();
        for (name, sources) in sources {
            let index = network.node(name.into());
            network.nodes[index].sources = sources;
            network.nodes[index].add_readings(index, &mut network.ports);
        }
        network.add_logged_ports(evidence, names);
        network.lay_cables(names);
        network.index_addresses();
        network
    }

    fn add_logged_ports(&mut self, evidence: &'a Evidence, names: &Names<'a>) {
        let mut logged = Vec::new();
        for (key, tally) in evidence.log.unordered() {
            let it = &key.signature;
            if it.source == Program::EthernetSwitch && it.topic != Topic::Notice {
                let switch = logging_switch(it.host.as_deref(), &tally.sample.input, names);
                logged.extend(it.device.as_deref().map(|port| (switch, port)));
            }
        }
        logged.sort_unstable();
        for (switch, port) in logged {
            let node = self.node(switch);
            self.nodes[node].is_switch = true;
            self.port(node, port);
        }
    }

    /// The index of the node of this name, which is added if it is new.
    fn node(&mut self, name: Cow<'a, str>) -> usize {
        *self.by_name.entry(name).or_insert_with_key(|name| {
            self.nodes.push(Node { name: name.clone(), ..Node::default() });
            self.nodes.len() - 1
        })
    }

    fn port(&mut self, node: usize, name: &str) -> usize {
        self.nodes[node].port(node, name, &mut self.ports)
    }

    pub fn named(&self, name: &str) -> Option<&Node<'a>> {
        self.by_name.get(name).map(|index| &self.nodes[*index])
    }

    pub fn index_at(&self, id: PortId) -> Option<usize> {
        self.by_id.get(&id).copied()
    }

    pub fn at(&self, id: PortId) -> Option<&Port<'a>> {
        self.index_at(id).map(|index| &self.ports[index])
    }

    pub fn far(&self, port: &Port<'_>) -> Option<&Port<'a>> {
        port.far.map(|index| &self.ports[index])
    }

    pub fn node_with(&self, port: &Port<'_>) -> &Node<'a> {
        &self.nodes[port.node]
    }

    /// Whether all that was handed over is the ports of one module, none of them up. Of many ports
    /// some are spare, but these were asked for because they are meant to be up.
    pub fn is_one_idle_module(&self) -> bool {
        let module = |port: &Port<'a>| {
            port.name
                .rsplit_once('/')
                .filter(|(it, _)| it.contains('/'))
                .map(|(it, _)| it.to_owned())
        };
        let Some(first) =
            self.ports.first().filter(|it| self.nodes.len() == 1 && self.is_on_switch(it))
        else {
            return false;
        };
        let is_one = self.ports.len() == 1
            || module(first).is_some() && self.ports.iter().all(|it| module(it) == module(first));
        is_one
            && self
                .ports
                .iter()
                .all(|it| it.is_up() != Some(true) && it.latest(|it| it.is_enabled) != Some(false))
    }

    pub fn is_on_switch(&self, port: &Port<'_>) -> bool {
        self.node_with(port).is_switch
    }

    /// The indices of the ports that `device`, an RDMA device or an interface, sends through.
    pub fn ports_of(&self, node: &str, device: &str) -> Vec<usize> {
        let Some(node) = self.named(node) else { return Vec::new() };
        let of_device =
            node.ports.iter().copied().filter(|it| self.ports[*it].device == Some(device));
        let of_device: Vec<usize> = of_device.collect();
        if of_device.is_empty() { node.ports_under(&interface::in_full(device)) } else { of_device }
    }

    pub fn end(&self, port: &Port<'_>) -> End {
        let name = self.node_with(port).name.to_string();
        let interface = Some(port.name.to_string()).filter(|it| *it != name);
        End { guid: None, port: None, name, interface }
    }

    /// Whether its cable's link is down, as the end that was read last says.
    pub fn is_down(&self, port: &Port<'a>) -> bool {
        let ends = [Some(port), self.far(port)].map(|end| end?.latest_or_least(|it| it.is_up));
        match ends {
            [Some((false, down)), Some((true, up))] | [Some((true, up)), Some((false, down))] => {
                !up.is_later_than(&down)
            }
            _ => ends.iter().flatten().any(|(is_up, _)| !is_up),
        }
    }
}
