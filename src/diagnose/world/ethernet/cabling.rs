//! The cables, from what LLDP heard at either end and from the plan.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Network;
use super::node::Node;
use crate::diagnose::world::names::Names;
use crate::model::Name;
use crate::model::ethernet::Neighbour;
use crate::model::host::is_default_name;
use crate::wire::interface::{self, InterfaceKind};
use crate::wire::mac::Mac;

/// The far end of a cable, as well as one neighbour tells it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum End {
    /// A node's index, and a name that its own listings do not give to a port.
    Told(usize, Name),
    Port(usize),
}

struct Claim {
    port: usize,
    far: End,
    /// The later overrules the earlier.
    time: Option<i64>,
}

/// What several have names none.
type Owners = FxHashMap<Mac, Option<usize>>;

fn claim(owners: &mut Owners, mac: Mac, owner: usize) {
    owners.entry(mac).or_insert(Some(owner)).take_if(|known| *known != owner);
}

/// The name of a neighbour's system, unless it tells none apart. CDP adds a serial number.
fn system(far: &Neighbour) -> Option<&str> {
    let name = far.system.as_deref()?.split('(').next()?;
    let is_name = !name.is_empty() && !name.contains(['/', ' ']) && name.parse::<Mac>().is_err();
    (is_name && !is_default_name(name)).then_some(name)
}

fn is_port_name(text: &&str) -> bool {
    let is_port =
        matches!(InterfaceKind::of(text), InterfaceKind::SwitchPort | InterfaceKind::HostPort);
    interface::is_name(text) && is_port
}

struct Resolver<'n, 'a> {
    network: &'n mut Network<'a>,
    names: &'n Names<'a>,
    ports_by_mac: Owners,
    nodes_by_chassis: Owners,
}

impl<'a> Resolver<'_, 'a> {
    fn index_macs(&mut self) {
        let Network { nodes, ports, .. } = &*self.network;
        for (index, port) in ports.iter().enumerate() {
            port.latest(|it| it.mac)
                .into_iter()
                .for_each(|mac| claim(&mut self.ports_by_mac, mac, index));
        }
        for node in nodes {
            for (_, port) in node.sources.iter().filter_map(|it| it.host).flat_map(|it| it.ports())
            {
                let mac = port.gids.iter().find_map(|it| Mac::within(it.gid));
                let own = port.netdev.as_deref().and_then(|it| node.by_name.get(it));
                mac.zip(own)
                    .into_iter()
                    .for_each(|(mac, own)| claim(&mut self.ports_by_mac, mac, *own));
            }
        }
    }

    fn far_node(&mut self, far: &'a Neighbour, mac: Option<Mac>) -> Option<usize> {
        if let Some(name) = system(far) {
            let node = self.network.node(self.names.host(name).into());
            far.chassis.into_iter().for_each(|mac| claim(&mut self.nodes_by_chassis, mac, node));
            return Some(node);
        }
        let chassis = far.chassis.or_else(|| far.system.as_ref()?.parse().ok()).or(mac)?;
        let by_port = self
            .ports_by_mac
            .get(&chassis)
            .copied()
            .flatten()
            .map(|it| self.network.ports[it].node);
        by_port.or_else(|| *self.nodes_by_chassis.get(&chassis)?).or_else(|| {
            let node = self.network.node(Cow::Owned(chassis.to_string()));
            self.network.nodes[node].is_anonymous = true;
            Some(node)
        })
    }

    /// None for a management port, and where nothing tells the neighbour from others.
    fn far_end(&mut self, far: &'a Neighbour) -> Option<End> {
        let mac = far.port.as_deref().and_then(|it| it.parse::<Mac>().ok());
        if let Some(port) = mac.and_then(|mac| *self.ports_by_mac.get(&mac)?) {
            return Some(End::Port(port));
        }
        let id = far.port.as_deref().filter(|_| mac.is_none()).map(interface::in_full);
        let described = far.description.as_deref().filter(is_port_name).map(interface::in_full);
        // Junos numbers its ports, and lldpd gives their MAC addresses.
        let is_opaque = id.as_deref().is_none_or(|it| it.parse::<u32>().is_ok());
        let name =
            described.filter(|_| is_opaque).or(id).or_else(|| Some(mac?.to_string().into()))?;
        if !InterfaceKind::of(&name).may_have_cable() {
            return None;
        }
        let node = self.far_node(far, mac)?;
        let Node { by_name, is_switch, .. } = &self.network.nodes[node];
        if *is_switch && InterfaceKind::of(&name) == InterfaceKind::HostPort {
            return None;
        }
        Some(by_name.get(&name).map_or(End::Told(node, name), |port| End::Port(*port)))
    }

    /// Of a port's several neighbours, the best known. An adapter's firmware speaks beside its host.
    fn best_end(&mut self, neighbours: &'a [Neighbour]) -> Option<End> {
        let mut ends: Vec<End> = neighbours.iter().filter_map(|it| self.far_end(it)).collect();
        ends.sort_by_key(|end| match end {
            End::Told(node, _) => (false, !self.network.nodes[*node].is_anonymous),
            End::Port(_) => (true, true),
        });
        let best = ends.pop()?;
        let is_other_named = |other: &End| {
            let node = self.network.node_of(other);
            node != self.network.node_of(&best) && !self.network.nodes[node].is_anonymous
        };
        // Something that passes LLDP on lies between them.
        (!ends.iter().any(is_other_named)).then_some(best)
    }

    fn heard(&mut self) -> Vec<Claim> {
        let mut claims: Vec<Claim> = Vec::new();
        for port in 0..self.network.ports.len() {
            let readings = &self.network.ports[port].readings;
            let last = readings.iter().rfind(|it| !it.interface.neighbours.is_empty());
            let Some((interface, taken)) = last.map(|it| (it.interface, it.source.taken)) else {
                continue;
            };
            let far = self.best_end(&interface.neighbours);
            claims.extend(far.map(|far| Claim { port, far, time: taken.map(|it| it.micros) }));
        }
        claims
    }

    fn planned(&mut self) -> Vec<[usize; 2]> {
        let mut planned = Vec::new();
        for node in 0..self.network.nodes.len() {
            let plans = self.network.nodes[node].sources.iter().filter(|it| it.is_plan);
            for interface in
                Vec::from_iter(plans.filter_map(|it| it.content).flat_map(|it| &it.interfaces))
            {
                let is_management = self.network.nodes[node].is_switch
                    && InterfaceKind::of(&interface.name) == InterfaceKind::HostPort;
                if InterfaceKind::of(&interface.name).may_have_cable()
                    && !is_management
                    && let Some(far) = self.best_end(&interface.neighbours)
                {
                    planned.push([
                        self.network.port(node, &interface.name),
                        self.network.port_of(&far),
                    ]);
                }
            }
        }
        planned
    }
}

impl<'a> Network<'a> {
    fn node_of(&self, end: &End) -> usize {
        match end {
            End::Told(node, _) => *node,
            End::Port(port) => self.ports[*port].node,
        }
    }

    fn port_of(&mut self, end: &End) -> usize {
        match end {
            End::Told(node, name) => self.port(*node, name),
            End::Port(port) => *port,
        }
    }

    /// Drops the claims that only repeat another, and know their far ends less well.
    fn drop_vague(&self, claims: &mut Vec<Claim>) {
        let mut heard_by: Vec<Option<usize>> = vec![None; self.ports.len()];
        let mut vague: BTreeMap<[usize; 2], Vec<usize>> = BTreeMap::new();
        for Claim { port, far, .. } in claims.iter() {
            match far {
                End::Port(far) => heard_by[*far] = Some(*port),
                End::Told(node, _) => {
                    vague.entry([self.ports[*port].node, *node]).or_default().push(*port)
                }
            }
        }
        vague.values_mut().for_each(|ports| ports.retain(|port| heard_by[*port].is_none()));
        claims.retain_mut(|claim| {
            let End::Told(node, _) = claim.far else { return true };
            if let Some(other) = heard_by[claim.port] {
                return self.ports[other].node != node && !self.nodes[node].is_anonymous;
            }
            // Each end knows the other by an alias.
            let own = self.ports[claim.port].node;
            match (&vague[&[own, node]][..], vague.get(&[node, own]).map(Vec::as_slice)) {
                ([_], Some([far])) if own != node => claim.far = End::Port(*far),
                (_, Some([_, ..])) => return own <= node,
                _ => {}
            }
            true
        });
    }

    fn connect(&mut self, one: usize, other: usize) {
        if one == other || self.ports[one].is_foreign || self.ports[other].is_foreign {
            return;
        }
        for (near, far) in [(one, other), (other, one)] {
            if let Some(former) = self.ports[near].far.replace(far).filter(|it| *it != far) {
                self.ports[former].far = None;
            }
        }
    }

    /// Whether `port` is known well enough to say that it is not `planned`.
    fn is_other_than(&self, port: usize, planned: usize) -> bool {
        let [port, planned] = [port, planned].map(|it| &self.ports[it]);
        let is_comparable = match (port.readings.is_empty(), planned.readings.is_empty()) {
            (false, false) => true,
            // One may be an alias, or a MAC address.
            _ => {
                interface::stem(&port.name) == interface::stem(&planned.name)
                    && interface::is_name(&port.name)
            }
        };
        !self.nodes[port.node].is_anonymous && (port.node != planned.node || is_comparable)
    }

    fn lay_plan(&mut self, planned: Vec<[usize; 2]>) {
        let heard: Vec<Option<usize>> = self.ports.iter().map(|port| port.far).collect();
        for [one, other] in planned.into_iter().filter(|[one, other]| heard[*one] != Some(*other)) {
            if heard[one].or(heard[other]).is_none() {
                self.connect(one, other);
                (self.ports[one].is_only_planned, self.ports[other].is_only_planned) = (true, true);
            }
            let is_astray = |[near, far]: &[usize; 2]| {
                heard[*near].is_some_and(|it| self.is_other_than(it, *far))
            };
            let astray = [[one, other], [other, one]].into_iter().find(is_astray);
            self.unplanned.extend(astray);
        }
    }

    pub(super) fn lay_cables(&mut self, names: &Names<'a>) {
        let mut resolver = Resolver {
            network: self,
            names,
            ports_by_mac: Owners::default(),
            nodes_by_chassis: Owners::default(),
        };
        resolver.index_macs();
        let mut claims = resolver.heard();
        resolver.network.drop_vague(&mut claims);
        claims.sort_by_key(|it| (it.time, matches!(it.far, End::Port(_))));
        for Claim { port, far, .. } in claims {
            let far = resolver.network.port_of(&far);
            resolver.network.connect(port, far);
        }
        let planned = resolver.planned();
        self.lay_plan(planned);
    }
}
