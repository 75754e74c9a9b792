//! Which host has which address or LID. Never by DNS.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::names::Names;
use crate::model::Name;
use crate::model::evidence::Evidence;
use crate::model::fact::Claim;
use crate::model::host::short;
use crate::wire::id::Lid;

/// What several hosts claim names none.
type Owners<'a, K> = FxHashMap<K, Option<&'a str>>;

#[derive(Default)]
pub struct Addresses<'a> {
    owners: Owners<'a, Name>,
    /// A job's own start lines hold for it, though the address was another host's at another time.
    in_input: Owners<'a, (&'a str, &'a str)>,
    lids: Owners<'a, Lid>,
}

fn claim<'a, K: Eq + Hash>(owners: &mut Owners<'a, K>, key: K, host: &'a str) {
    owners.entry(key).or_insert(Some(host)).take_if(|owner| *owner != host);
}

impl<'a> Addresses<'a> {
    pub fn of(evidence: &'a Evidence, names: &Names<'a>) -> Self {
        let mut it = Self::default();
        for (fact, input) in &evidence.log.facts {
            if let (Some(host), Claim::Address { address }) = (&fact.host, &fact.claim) {
                claim(&mut it.owners, short(address).into(), names.host(host));
                claim(&mut it.in_input, (input, short(address)), names.host(host));
            }
        }
        for (_, host) in &evidence.hosts {
            let name = if host.is_named() { names.host(&host.name) } else { &host.name };
            let gids = host.ports().flat_map(|(_, port)| &port.gids);
            for address in gids.map(|it| it.gid.to_canonical()).chain(host.addresses.clone()) {
                claim(&mut it.owners, address.to_string().into(), name);
            }
            for lid in host.ports().filter_map(|(_, port)| port.lid) {
                claim(&mut it.lids, lid, name);
            }
        }
        for listing in &evidence.ethernet {
            let name = if listing.is_named() { names.host(&listing.node) } else { &listing.node };
            let own = listing.content.interfaces.iter().flat_map(|it| &it.addresses);
            for address in own.map(|it| it.address).filter(|it| !it.is_loopback()) {
                claim(&mut it.owners, address.to_string().into(), name);
            }
        }
        it
    }

    pub fn owner(&self, address: &str, input: &str) -> Option<&'a str> {
        let owners: &Owners<'a, (&str, &str)> = &self.in_input;
        let own = owners.get(&(input, short(address))).copied().flatten();
        own.or_else(|| *self.owners.get(short(address))?)
    }

    pub fn lid_owner(&self, lid: Lid) -> Option<&'a str> {
        *self.lids.get(&lid)?
    }
}
