//! The one name by which each host goes, however an input spells it.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::evidence::Evidence;
use crate::model::fact::Claim;
use crate::model::host::short;
use crate::model::source::Source;

/// What sites put before or after a host's name to name its address on the fabric.
const FABRIC_AFFIXES: [&str; 6] = ["ipoib", "ib", "opa", "roce", "rdma", "hsn"];

/// Who printed a name. Each spells a host in one way, so two spellings by one are two hosts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Speller {
    Program(Source),
    StartLine,
    Reading,
    Topology,
    Lldp,
}

#[derive(Default)]
pub struct Names<'a> {
    /// The short name of every host.
    known: FxHashSet<&'a str>,
    /// The short names that several hosts share, with the full names of those.
    shared: FxHashMap<&'a str, BTreeSet<&'a str>>,
}

/// Whether `name` is `prefix`, or goes on from it with further labels.
fn extends(name: &str, prefix: &str) -> bool {
    name.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

/// What is left of `gpu07-ib0`, `gpu07ib` or `ib-gpu07` without the affix.
fn without_affix<'n>(name: &'n str, affix: &str) -> [Option<&'n str>; 2] {
    let before = name.trim_end_matches(is_digit).strip_suffix(affix);
    let after = name.strip_prefix(affix).map(|rest| rest.trim_start_matches(is_digit));
    [
        before.map(|rest| rest.trim_end_matches(['-', '_'])),
        after.and_then(|rest| rest.strip_prefix(['-', '_'])),
    ]
}

impl<'a> Names<'a> {
    pub fn of(evidence: &'a Evidence) -> Self {
        let mut names = Self::default();
        let mut spellings: FxHashSet<(Speller, &str)> = FxHashSet::default();
        for (key, _) in evidence.log.unordered() {
            let speller = Speller::Program(key.signature.source);
            spellings.extend(key.signature.host.as_deref().map(|host| (speller, host)));
        }
        for (fact, _) in &evidence.log.facts {
            let Some(host) = fact.host.as_deref() else { continue };
            // A hosts file lists one host under a domain for each of its networks.
            if matches!(fact.claim, Claim::Address { .. } | Claim::LogEnd { .. }) {
                names.known.insert(short(host));
            } else {
                spellings.insert((Speller::StartLine, host));
            }
        }
        let readings = evidence.hosts.iter().filter(|(_, host)| host.is_named());
        spellings.extend(readings.map(|(_, host)| (Speller::Reading, host.name.as_str())));
        for (_, node) in evidence.fabrics.iter().flat_map(|fabric| fabric.nodes.iter()) {
            let host = node.description.as_ref().and_then(|text| text.split_whitespace().next());
            spellings.extend(host.filter(|_| !node.is_switch()).map(|it| (Speller::Topology, it)));
        }
        for listing in &evidence.ethernet {
            spellings
                .extend(listing.is_named().then_some((Speller::Reading, listing.node.as_str())));
            let neighbours = listing.neighbours().filter_map(|(_, far)| far.system.as_deref());
            spellings.extend(neighbours.map(|name| (Speller::Lldp, name)));
        }

        let mut full_names: FxHashMap<(Speller, &str), BTreeSet<&str>> = FxHashMap::default();
        for (speller, name) in spellings {
            names.known.insert(short(name));
            if short(name) != name {
                full_names.entry((speller, short(name))).or_default().insert(name);
            }
        }
        for ((_, short_name), full) in full_names {
            if full.iter().zip(full.iter().skip(1)).any(|(one, next)| !extends(next, one)) {
                names.shared.entry(short_name).or_default().extend(full);
            }
        }
        names
    }

    /// The name without its domain, or with as many labels as tell it from its namesakes.
    pub fn distinct<'n>(&self, printed: &'n str) -> &'n str {
        let Some(namesakes) = self.shared.get(short(printed)) else { return short(printed) };
        let is_distinct = |prefix: &&str| {
            let sharing = namesakes.iter().filter(|other| extends(other, prefix));
            sharing.take(2).all(|other| extends(other, printed) || extends(printed, other))
        };
        let mut prefixes = printed.match_indices('.').map(|(dot, _)| &printed[..dot]);
        prefixes.find(is_distinct).unwrap_or(printed)
    }

    /// The host that `printed` names, also if that is the name of its IPoIB address.
    pub fn host<'n>(&self, printed: &'n str) -> &'n str {
        let name = self.distinct(printed);
        let (first, last) = (name.bytes().next(), name.bytes().rfind(|it| !it.is_ascii_digit()));
        let affixes = FABRIC_AFFIXES
            .into_iter()
            .filter(|it| it.bytes().next() == first || it.bytes().next_back() == last);
        let mut stems = affixes.flat_map(|affix| without_affix(name, affix)).flatten();
        stems.find(|stem| self.known.contains(stem)).unwrap_or(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::host::Host;

    fn resolved(hosts: &[&str], printed: &str) -> String {
        let host = |name: &&str| ("".into(), Host { name: (*name).to_owned(), ..Host::default() });
        let evidence = Evidence { hosts: hosts.iter().map(host).collect(), ..Evidence::default() };
        Names::of(&evidence).host(printed).to_owned()
    }

    #[test]
    fn an_ipoib_name_is_its_hosts_if_that_host_is_known() {
        for printed in ["gpu07-ib0", "ib-gpu07", "gpu07ib", "ib1-gpu07", "gpu07-opa.example.org"] {
            assert_eq!(resolved(&["gpu07"], printed), "gpu07");
        }
        assert_eq!(resolved(&["gpu07"], "gpu08-ib0"), "gpu08-ib0");
        assert_eq!(resolved(&["gpu0"], "gpu07"), "gpu07");
    }

    #[test]
    fn only_namesakes_keep_the_labels_that_tell_them_apart() {
        let hosts = ["n1.rack1.example.org", "n1.rack2.example.org", "n2.rack2", "n2.rack2.org"];
        assert_eq!(resolved(&hosts, "n1.rack1.example.org"), "n1.rack1");
        assert_eq!(resolved(&hosts, "n1.rack1"), "n1.rack1");
        assert_eq!(resolved(&hosts, "n2.rack2.org"), "n2");
    }
}
