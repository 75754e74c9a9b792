//! A host's addresses and routes, by the ports that they use.

use std::net::IpAddr;

use super::Network;
use super::port::Port;
use crate::model::ethernet::{Interface, Subnet};

impl<'a> Network<'a> {
    pub(super) fn index_addresses(&mut self) {
        for node in self.nodes.iter().filter(|it| !it.is_switch) {
            let listed = node.sources.iter().filter_map(|it| it.host).flat_map(|it| it.ports());
            let of_gids = listed.flat_map(|(_, port)| {
                port.gids
                    .iter()
                    .filter_map(|it| Some((port.netdev.as_deref()?, it.gid.to_canonical())))
            });
            let set = node
                .interfaces()
                .flat_map(|it| it.addresses.iter().map(|own| (it.name.as_str(), own.address)));
            for (name, address) in of_gids.chain(set) {
                if let [port] = node.ports_under(name)[..] {
                    self.by_address
                        .entry(address)
                        .or_insert(Some(port))
                        .take_if(|known| *known != port);
                }
            }
        }
    }

    /// The index of the one port that has `address`.
    pub fn with_address(&self, address: IpAddr) -> Option<usize> {
        *self.by_address.get(&address.to_canonical())?
    }

    /// The port of this index, and the VLANs and bonds on it, as each source tells of them.
    fn layers(&self, port: usize) -> impl Iterator<Item = &'a Interface> {
        let node = &self.nodes[self.ports[port].node];
        let has_addresses = |it: &&Interface| !it.addresses.is_empty() || !it.routes.is_empty();
        node.interfaces()
            .filter(has_addresses)
            .filter(move |it| node.ports_under(&it.name).contains(&port))
    }

    pub fn subnets(&self, port: usize) -> impl Iterator<Item = Subnet> {
        self.layers(port)
            .flat_map(|it| it.addresses.iter().copied())
            .filter(|it| !it.is_link_local())
    }

    /// Whether its host's routes were read, and none leads from this port to `address`.
    pub fn lacks_route(&self, port: usize, address: IpAddr) -> bool {
        let Port { node, .. } = self.ports[port];
        let contents = || self.nodes[node].sources.iter().filter_map(|it| it.content);
        let has_other_tables = contents().any(|it| it.routes_by_source == Some(true))
            && !contents().any(|it| it.has_all_routes);
        let reaches = |it: &Interface| {
            it.routes.iter().chain(&it.addresses).any(|subnet| subnet.contains(address))
        };
        let has_own_routes = self
            .layers(port)
            .flat_map(|it| &it.routes)
            .any(|it| it.address.is_ipv4() == address.is_ipv4());
        has_own_routes && !has_other_tables && !self.layers(port).any(reaches)
    }
}
