//! Which names, addresses, LIDs and routes are one thing. Never by DNS.

use std::collections::{BTreeMap, BTreeSet};
use std::net::Ipv6Addr;

use super::fabric::map::Map;
use super::host::Hosts;
use super::log::Record;
use crate::model::Name;
use crate::model::event::Signature;
use crate::model::evidence::Evidence;
use crate::model::fabric::PortId;
use crate::model::fact::Claim;
use crate::model::host::short;
use crate::model::incident::{Confidence, Incident, Severity};
use crate::model::source::Source;
use crate::wire::adapter::DeviceName;
use crate::wire::id::Guid;

/// IPv6 sets this bit of a GUID when it makes an address of it.
const UNIVERSAL_BIT: u64 = 0x02 << 56;

pub struct Identities<'a> {
    pub map: Map<'a>,
    pub hosts: Hosts<'a>,
    /// An address that several hosts claim names none.
    owners: BTreeMap<Name, Option<Name>>,
    /// Where the directed routes of each input's subnet manager start. None if they do not fit.
    managers: BTreeMap<&'a str, Option<PortId>>,
}

impl<'a> Identities<'a> {
    pub fn of(evidence: &'a Evidence) -> Self {
        let mut it = Self {
            map: Map::of(evidence),
            hosts: Hosts::of(evidence),
            owners: BTreeMap::new(),
            managers: BTreeMap::new(),
        };
        for (fact, _) in &evidence.log.facts {
            if let (Some(host), Claim::Address { address }) = (&fact.host, &fact.claim) {
                it.claim(address, host);
            }
        }
        for (_, host) in &evidence.hosts {
            let gids =
                host.ports().flat_map(|(_, port)| &port.gids).map(|it| it.gid.to_canonical());
            gids.chain(host.addresses.iter().copied())
                .for_each(|address| it.claim(&address.to_string(), &host.name));
        }
        if it.map.has_links() {
            it.find_managers(evidence);
        }
        it
    }

    fn claim(&mut self, address: &str, host: &str) {
        let host = Some(Name::from(short(host)));
        self.owners
            .entry(short(address).into())
            .or_insert_with(|| host.clone())
            .take_if(|owner| Some(&*owner) != host.as_ref());
    }

    /// Tries the port that the user names, else the one in the log, else those that topologies
    /// were taken from, and keeps the first from which the log's routes can be followed.
    fn find_managers(&mut self, evidence: &'a Evidence) {
        let mut routes: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for (key, tally) in evidence
            .log
            .groups()
            .into_iter()
            .filter(|(key, _)| key.signature.source == Source::Opensm)
        {
            let management = key.signature.management().filter(|it| it.dr_path.is_some());
            routes.entry(&tally.sample.input).or_default().extend(management);
        }
        let claims = evidence.log.facts.iter().filter_map(|(fact, input)| {
            if let Claim::SmPort { guid } = fact.claim { Some((&**input, guid)) } else { None }
        });
        let claims: Vec<(&str, Guid)> = claims.collect();
        for (input, routes) in routes {
            let fits = |origin: &PortId| {
                let fitting = routes.iter().filter(|it| {
                    let Some(path) = &it.dr_path else { return false };
                    let hops = self.map.fabric.follow(origin.node, path);
                    let end = hops.last().map_or(origin.node, |(_, entry)| entry.node);
                    // The last hop may lead to a node that was already silent when the topology was taken.
                    hops.len() + 1 >= path.exits().len()
                        && it
                            .guid
                            .and_then(|guid| self.map.by_guid(guid))
                            .is_none_or(|named| named.node == end)
                });
                fitting.count() * 5 >= routes.len() * 4
            };
            // A rotated log lacks its start, which another of the same manager may have.
            let own: Vec<_> = claims.iter().filter(|(of, _)| *of == input).collect();
            let logged = if own.is_empty() { claims.iter().collect() } else { own };
            let candidates: Vec<PortId> = match &evidence.manager {
                Some(node) => self.map.find(node),
                None if !logged.is_empty() => {
                    logged.iter().filter_map(|(_, guid)| self.map.by_guid(*guid)).collect()
                }
                None => evidence
                    .fabrics
                    .iter()
                    .filter_map(|view| self.map.by_guid(view.origin?.node))
                    .collect(),
            };
            self.managers.insert(input, candidates.into_iter().find(fits));
        }
    }

    /// Says which logs' routes could not be placed.
    pub fn misfits(&self, evidence: &Evidence) -> Option<Incident> {
        const MAX_NAMED: usize = 8;
        if self.managers.values().all(Option::is_some) {
            return None;
        }
        let groups = evidence.log.groups().into_iter();
        let routed = groups
            .filter(|(key, _)| key.signature.management().is_some_and(|it| it.dr_path.is_some()));
        let inputs: BTreeSet<&str> = routed
            .map(|(_, tally)| &*tally.sample.input)
            .filter(|input| self.managers.get(input) == Some(&None))
            .collect();
        let mut named = Vec::from_iter(inputs.iter().take(MAX_NAMED).copied()).join(", ");
        if inputs.len() > MAX_NAMED {
            named += &format!(" and {} more", inputs.len() - MAX_NAMED);
        }
        let summary = format!(
            "The routes in {named} do not fit the topology, so no part is named from them. Give the subnet manager's node with --sm"
        );
        (!inputs.is_empty()).then(|| Incident::new(Severity::Info, Confidence::High, summary))
    }

    /// The one name by which the host that a log calls `printed` goes.
    pub fn host<'b>(&'b self, printed: &'b str) -> &'b str {
        let by_guid =
            || self.map.host(self.by_gid(printed.parse().ok()?)?.node).map(|(host, _)| host);
        self.owners
            .get(short(printed))
            .and_then(Option::as_deref)
            .or_else(by_guid)
            .unwrap_or_else(|| short(printed))
    }

    /// The adapter that a record names, whether by its PCI address, its interface or its own name.
    pub fn device(
        &self,
        signature: &Signature,
        host: Option<&str>,
    ) -> Option<&crate::model::host::Device> {
        self.hosts.view(host)?.now.device(signature.device.as_ref()?)
    }

    /// On InfiniBand, a GID and a link-local address end in the port's GUID.
    fn by_gid(&self, gid: Ipv6Addr) -> Option<PortId> {
        let tail = gid.to_bits() as u64;
        [tail, tail ^ UNIVERSAL_BIT].into_iter().find_map(|guid| self.map.by_guid(Guid(guid)))
    }

    /// The port of a record's peer, where it gives an RDMA address.
    pub fn addressed_peer(&self, signature: &Signature, host: Option<&str>) -> Option<PortId> {
        let by_lid = || {
            let lid = signature.completion()?.lid?;
            self.map.by_lid(
                lid,
                host.and_then(|host| {
                    self.map
                        .adapters(host, signature.device.as_deref(), signature.port)
                        .first()
                        .copied()
                }),
            )
        };
        signature.addresses()?.peer_gid.and_then(|gid| self.by_gid(gid)).or_else(by_lid)
    }

    /// The host at the other end of a record.
    pub fn peer<'b>(&'b self, signature: &'b Signature, host: Option<&str>) -> Option<&'b str> {
        let addressed =
            self.addressed_peer(signature, host).and_then(|port| self.map.host(port.node));
        let by_address = || {
            self.owners
                .get(signature.addresses()?.peer_gid?.to_canonical().to_string().as_str())?
                .as_deref()
        };
        addressed
            .map(|(host, _)| host)
            .or_else(by_address)
            .or_else(|| Some(self.host(signature.peer.as_ref()?)))
    }

    /// The ports that may have been this end of a record.
    pub fn own_ports(&self, record: &Record<'_>) -> Vec<PortId> {
        let signature = record.signature;
        let by_gid = signature.addresses().and_then(|it| self.by_gid(it.gid?));
        let by_name = || {
            record
                .host
                .map(|host| self.map.adapters(host, record.device, signature.port))
                .unwrap_or_default()
        };
        if self.is_ethernet(record) {
            Vec::new()
        } else {
            by_gid.map_or_else(by_name, |port| vec![port])
        }
    }

    /// The ports that may have been its other end. Jobs pair adapters of one rail, as a rule.
    pub fn peer_ports(&self, record: &Record<'_>) -> Vec<PortId> {
        let by_name = || {
            record.peer.map(|peer| self.map.adapters(peer, record.device, None)).unwrap_or_default()
        };
        self.addressed_peer(record.signature, record.host).map_or_else(by_name, |port| vec![port])
    }

    /// Whether a record is of RoCE or of a plain interface, which an InfiniBand topology does not show.
    pub fn is_ethernet(&self, record: &Record<'_>) -> bool {
        let signature = record.signature;
        let is_roce = signature.addresses().is_some_and(|it| it.is_roce());
        // The driver logs links by PCI address only for its Ethernet ports.
        is_roce
            || signature.topic == crate::model::topic::Topic::LinkDown
                && signature
                    .device
                    .as_ref()
                    .is_some_and(|it| DeviceName::classify(it.as_bytes()) == Some(DeviceName::Pci))
    }

    /// The port that a management request was sent from.
    fn origin(&self, record: &Record<'_>) -> Option<PortId> {
        match self
            .managers
            .get(&*record.tally.sample.input)
            .filter(|_| record.signature.source == Source::Opensm)
        {
            Some(origin) => *origin,
            None if record.host.is_some() => self.own_ports(record).first().copied(),
            None => self.map.fabric.origin,
        }
    }

    /// The hops of a record's directed route, as far as the topology has them.
    pub fn hops(&self, record: &Record<'_>) -> Option<Vec<(PortId, PortId)>> {
        Some(
            self.map.fabric.follow(
                self.origin(record)?.node,
                record.signature.management()?.dr_path.as_ref()?,
            ),
        )
    }

    /// The port that a management record names by GUID or by LID.
    pub fn node(&self, record: &Record<'_>) -> Option<PortId> {
        let it = record.signature.management()?;
        it.guid.map_or_else(
            || self.map.by_lid(it.lid?, self.origin(record)),
            |guid| self.map.by_guid(guid),
        )
    }

    /// What a management record's GUID, LID or route is, by name.
    pub fn place(&self, record: &Record<'_>) -> Option<String> {
        if let Some(port) = self.node(record) {
            return Some(
                crate::model::incident::End {
                    port: record.signature.port,
                    ..self.map.node(port.node)
                }
                .to_string(),
            );
        }
        let (hops, exits) =
            (self.hops(record)?, record.signature.management()?.dr_path.as_ref()?.exits());
        let (exit, entry) = hops.last()?;
        Some(match exits.get(hops.len()) {
            None => format!("{}, from {}", self.map.end(*entry), self.map.end(*exit)),
            Some(port) => format!("behind {}", self.map.end(PortId { port: *port, ..*entry })),
        })
    }
}
