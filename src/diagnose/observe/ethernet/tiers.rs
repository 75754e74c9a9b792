//! Which switches carry RoCE, and how far each is from the hosts.

use std::collections::{BTreeSet, VecDeque};

use crate::diagnose::world::ethernet::{Network, Port};

/// For each node that is such a switch, 0 if it has RoCE hosts, 1 above that, and so on.
pub struct Tiers {
    levels: Vec<Option<u32>>,
    /// Whether any host says which of its ports have RDMA.
    knows_rdma: bool,
}

pub fn of(network: &Network<'_>) -> Tiers {
    let knows_rdma = network.ports.iter().any(|it| it.device.is_some() && it.far.is_some());
    let mut tiers = Tiers { levels: vec![None; network.nodes.len()], knows_rdma };
    let mut frontier = VecDeque::new();
    for port in network
        .ports
        .iter()
        .filter(|it| !network.is_on_switch(it) && (it.device.is_some() || !knows_rdma))
    {
        if let Some(leaf) = network.far(port).filter(|it| network.is_on_switch(it)) {
            frontier.extend(tiers.levels[leaf.node].replace(0).is_none().then_some(leaf.node));
        }
    }
    let switches = |node: usize| {
        let far_ends =
            network.nodes[node].ports.iter().filter_map(|it| network.far(&network.ports[*it]));
        far_ends.filter(|it| network.is_on_switch(it)).map(|it| it.node)
    };
    while let Some(node) = frontier.pop_front() {
        for next in switches(node) {
            if tiers.levels[next].is_none() {
                tiers.levels[next] = tiers.levels[node].map(|level| level + 1);
                frontier.push_back(next);
            }
        }
    }
    // No path between hosts leads through a switch that has only one neighbour.
    for node in 0..network.nodes.len() {
        let is_dead_end = || {
            BTreeSet::from_iter(switches(node)).len() < 2 && !network.nodes[node].sources.is_empty()
        };
        tiers.levels[node].take_if(|level| *level > 0 && is_dead_end());
    }
    tiers
}

impl Tiers {
    pub fn leads_up(&self, network: &Network<'_>, port: &Port<'_>) -> bool {
        let far = network.far(port).and_then(|it| self.levels[it.node]);
        self.levels[port.node].zip(far).is_some_and(|(own, far)| far > own)
    }

    /// Whether RoCE may use `port`: a host's own, or one whose cable leads toward such hosts.
    pub fn carries_roce(&self, network: &Network<'_>, port: &Port<'_>) -> bool {
        let has_no_hosts = !self.knows_rdma && self.levels[port.node].is_none();
        let is_used = |end: &Port<'_>| match network.is_on_switch(end) {
            true => self.levels[end.node].is_some() || has_no_hosts,
            false => end.device.is_some() || !end.is_foreign && !self.knows_rdma,
        };
        network.far(port).map_or(!network.is_on_switch(port), is_used)
            && is_used(port)
            && port.is_up() != Some(false)
    }
}
