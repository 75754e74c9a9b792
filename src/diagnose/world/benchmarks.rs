//! Who took part in each run of a benchmark. perftest prints only its ends' addresses.

use std::collections::{BTreeMap, BTreeSet};

use super::World;
use super::component::HostId;
use crate::model::benchmark::{Benchmark, Party};
use crate::model::fabric::PortId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Member<'a> {
    pub host: HostId<'a>,
    pub device: Option<&'a str>,
    pub port: Option<PortId>,
}

pub struct Run<'a> {
    pub benchmark: &'a Benchmark,
    /// One for each of its parties, where anything tells who that is.
    pub members: Vec<Option<Member<'a>>>,
}

/// What all runs say of one address.
#[derive(Default)]
struct Known<'a> {
    host: Option<&'a str>,
    device: Option<&'a str>,
    /// The names in the paths and headings of all its runs.
    words: Option<BTreeSet<&'a str>>,
}

fn address(party: &Party) -> Option<HostId<'static>> {
    let routable = party.gid.filter(|it| !it.is_unicast_link_local());
    let of_gid = |gid: std::net::Ipv6Addr| HostId::Address(gid.to_canonical());
    routable.map(of_gid).or(party.lid.map(HostId::Lid)).or(party.gid.map(of_gid))
}

fn known<'a>(benchmarks: &'a [Benchmark]) -> BTreeMap<HostId<'static>, Known<'a>> {
    let mut all: BTreeMap<_, Known<'a>> = BTreeMap::new();
    for (run, party) in
        benchmarks.iter().flat_map(|it| it.parties.iter().map(move |party| (it, party)))
    {
        let Some(known) = address(party).map(|it| all.entry(it).or_default()) else { continue };
        known.host = known.host.or(party.host.as_deref());
        known.device = known.device.or(party.device.as_deref());
        let words = || run.words.iter().map(|it| it.as_str());
        known
            .words
            .get_or_insert_with(|| words().collect())
            .retain(|it| words().any(|word| word == *it));
    }
    all
}

impl<'a> World<'a> {
    fn port_of(&self, party: &Party) -> Option<PortId> {
        let network = &self.map.ethernet;
        let by_gid = |gid: std::net::Ipv6Addr| {
            network
                .with_address(gid.into())
                .map_or_else(|| self.by_gid(gid), |it| network.ports[it].id)
        };
        party.gid.and_then(by_gid).or_else(|| self.map.by_lid(party.lid?, None))
    }

    fn member(
        &'a self,
        run: &'a Benchmark,
        party: &'a Party,
        known: Option<&Known<'a>>,
        shared: &BTreeSet<&str>,
    ) -> Option<Member<'a>> {
        let (port, input) = (self.port_of(party), &*run.input);
        let by_address = address(party).map(|it| match it {
            HostId::Address(address) => self.host_with(address, input),
            HostId::Lid(lid) => self.addresses.lid_owner(lid).map_or(it, HostId::Named),
            _ => it,
        });
        let told =
            party.host.as_deref().or(known.and_then(|it| it.host)).map(|it| self.host(it, input));
        let mut words = known
            .into_iter()
            .flat_map(|it| it.words.iter().flatten())
            .filter(|it| !shared.contains(**it));
        let by_word =
            words.next().filter(|_| words.next().is_none()).map(|it| self.host(it, input));
        let hosts = [port.and_then(|it| self.host_at(it)), by_address, told, by_word];
        let mut hosts = hosts.into_iter().flatten();
        let host =
            hosts.clone().find(|it| matches!(it, HostId::Named(_))).or_else(|| hosts.next())?;
        let mapped = port.and_then(|it| self.map.host(it.node)?.1);
        let device = known.and_then(|it| it.device).or(party.device.as_deref()).or(mapped);
        Some(Member { host, device, port })
    }

    pub fn runs(&'a self) -> Vec<Run<'a>> {
        let benchmarks = &self.evidence.benchmarks;
        let known = known(benchmarks);
        // A word in every run's path names the folder, or the one server that all ran against.
        let mut all = benchmarks
            .iter()
            .filter(|it| it.is_perftest)
            .map(|it| BTreeSet::from_iter(it.words.iter().map(|it| it.as_str())));
        let first = all.next().unwrap_or_default();
        let shared = all.fold(first, |shared, words| &shared & &words);
        let run = |benchmark: &'a Benchmark| {
            let member = |party| {
                self.member(benchmark, party, address(party).and_then(|it| known.get(&it)), &shared)
            };
            Run { benchmark, members: benchmark.parties.iter().map(member).collect() }
        };
        benchmarks.iter().map(run).collect()
    }
}
