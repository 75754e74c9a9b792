//! Adds the Ethernet under its RoCE ports to the reading of this host.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::Name;
use crate::model::ethernet::{ALL_INTERFACES, Ethernet, Interface, Trust};
use crate::model::host::Host;
use crate::model::unread::ETHERNET_INTERFACES;
use crate::probe::host::ethernet as probe;
use crate::wire::adapter::{Family, LinkLayer};

fn read(session: &[u8]) -> Ethernet {
    let mut all = Ethernet::default();
    for listing in crate::read_stream("host", session).ethernet {
        all.interfaces.extend(listing.content.interfaces);
        all.routes_by_source = all.routes_by_source.max(listing.content.routes_by_source);
    }
    all
}

/// `names`, with the ports under them and the VLANs and bonds on those. A host may have thousands
/// of other interfaces, and their addresses are nobody's business.
fn related(mut names: BTreeSet<Name>, interfaces: &[Interface]) -> BTreeSet<Name> {
    loop {
        let count = names.len();
        for it in interfaces {
            for other in it.parent.iter().chain(&it.master) {
                if names.contains(&it.name) || names.contains(other) {
                    names.extend([it.name.clone(), other.clone()]);
                }
            }
        }
        if names.len() == count {
            return names;
        }
    }
}

pub fn add(host: &mut Host) {
    let ports = host.ports().filter(|(_, port)| port.link_layer == Some(LinkLayer::Ethernet));
    let by_netdev: BTreeMap<&str, _> = ports
        .filter_map(|(device, port)| Some((port.netdev.as_deref()?, (device, port.port))))
        .collect();
    if by_netdev.is_empty() {
        return;
    }
    let Some(mut ethernet) = probe::interfaces().map(|it| read(&it)) else {
        return host.unread.push(format!("{ETHERNET_INTERFACES}, which need iproute2"));
    };
    let names = related(by_netdev.keys().copied().map(Name::from).collect(), &ethernet.interfaces);
    ethernet.has_all_routes = true;
    ethernet.interfaces.retain(|it| names.contains(&it.name));
    ethernet.interfaces.push(Interface { name: ALL_INTERFACES.into(), ..Interface::default() });
    for it in &mut ethernet.interfaces {
        it.has_strict_arp = probe::has_strict_arp(&it.name);
    }
    for mut it in read(&probe::priorities(names.iter().map(Name::as_str))).interfaces {
        if let Some((device, port)) = by_netdev.get(it.name.as_str()) {
            it.dscp = probe::forced_dscp(&device.name, *port);
            // mlx5 lists DSCPs for as long as it trusts them.
            it.trust = it.trust.or((device.family == Some(Family::Mlx5)).then_some(Trust::Pcp));
        }
        ethernet.interfaces.push(it);
    }
    host.ethernet = Some(Box::new(ethernet));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_layers_of_an_rdma_port_are_kept() {
        let session = br#"[
            {"ifname":"eth0","flags":["UP"],"mtu":1500,"operstate":"UP"},
            {"ifname":"ens1","flags":["UP"],"mtu":9000,"operstate":"UP","master":"bond0"},
            {"ifname":"ens2","flags":["UP"],"mtu":9000,"operstate":"UP","master":"bond0"},
            {"ifname":"bond0","flags":["UP"],"mtu":9000,"operstate":"UP"},
            {"ifname":"vlan7","link":"bond0","flags":["UP"],"mtu":9000,"operstate":"UP"}
        ]"#;
        let names = related(BTreeSet::from(["vlan7".into()]), &read(session).interfaces);
        assert_eq!(Vec::from_iter(names), ["bond0", "ens1", "ens2", "vlan7"]);
    }
}
