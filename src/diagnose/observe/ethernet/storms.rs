//! Following pauses from the ports that they hold up, back to where they start.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnose::world::World;
use crate::diagnose::world::component::Component;
use crate::diagnose::world::ethernet::Network;

/// The ports that are held paused, by their nodes.
pub struct Paused<'a> {
    network: &'a Network<'a>,
    by_node: BTreeMap<usize, Vec<usize>>,
    /// By the node at their far ends, which sends the pauses.
    by_sender: BTreeMap<usize, Vec<usize>>,
}

impl<'a> Paused<'a> {
    pub fn new(network: &'a Network<'a>, ports: impl IntoIterator<Item = usize>) -> Self {
        let mut it = Self { network, by_node: BTreeMap::new(), by_sender: BTreeMap::new() };
        for index in ports {
            let port = &network.ports[index];
            it.by_node.entry(port.node).or_default().push(index);
            if let Some(far) = network.far(port) {
                it.by_sender.entry(far.node).or_default().push(index);
            }
        }
        it
    }

    /// Whether the pauses at this port come from a host, from an unknown neighbour, or from a switch
    /// that is not paused itself.
    pub fn is_first(&self, index: usize) -> bool {
        let Some(far) = self.network.ports[index].far else { return true };
        let sender = &self.network.ports[far];
        let others = self.by_node.get(&sender.node).into_iter().flatten();
        !self.network.is_on_switch(sender) || others.copied().all(|other| other == far)
    }

    /// `first` and the ports that are paused because it is, but for those already `taken`.
    pub fn behind(&self, first: usize, taken: &mut BTreeSet<usize>) -> Vec<usize> {
        let (mut ports, mut switches) = (vec![first], BTreeSet::new());
        taken.insert(first);
        let mut next = 0;
        while let Some(port) = ports.get(next).map(|it| &self.network.ports[*it]) {
            next += 1;
            if self.network.is_on_switch(port) && switches.insert(port.node) {
                let held = self.by_sender.get(&port.node).into_iter().flatten().copied();
                ports.extend(held.filter(|it| taken.insert(*it)));
            }
        }
        ports
    }
}

pub fn links(world: &World<'_>, ports: &[usize]) -> Vec<Component<'static>> {
    ports.iter().filter_map(|it| world.link_at(world.map.ethernet.ports[*it].id?)).collect()
}

/// What to call the sender of the pauses that the port of this index receives.
pub fn sender(network: &Network<'_>, index: usize) -> String {
    let port = &network.ports[index];
    match network.far(port) {
        None => format!("the neighbour at {}", network.end(port)),
        Some(far) if network.is_on_switch(far) => {
            format!("{}, or from behind it", network.end(far))
        }
        Some(far) => network.end(far).to_string(),
    }
}
