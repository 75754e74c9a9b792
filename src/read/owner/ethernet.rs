//! Whose Ethernet listing it is, where no prompt or label says: by its path, or else by what its
//! neighbours say of their own ports.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::HostnameFiles;
use super::census::Census;
use crate::model::ethernet::Listing;
use crate::model::evidence::Evidence;
use crate::model::host::{is_default_name, short};
use crate::read::node_name;
use crate::wire::interface;

/// A node's name has no more words than this, between hyphens, dots and underscores.
const MAX_WORDS: usize = 8;
const SONIC_ARCHIVE: &str = "sonic_dump_";

fn neighbours(listing: &Listing) -> impl Iterator<Item = &str> {
    listing.neighbours().filter_map(|(_, far)| far.system.as_deref()).map(short)
}

/// The host in `sonic_dump_HOST_DATE_TIME`. If that is a default name, the archive stands for it.
fn of_archive(path: &str) -> Option<String> {
    let start = path.rfind(SONIC_ARCHIVE)?;
    let folder = path[start..].split('/').next()?;
    let host = folder.strip_prefix(SONIC_ARCHIVE)?.rsplitn(3, '_').nth(2)?;
    let is_named = node_name::is_valid(host) && !is_default_name(host);
    Some(if is_named { host.to_owned() } else { format!("{}/", &path[..start + folder.len()]) })
}

/// The one known name among the words of a file's or a folder's name.
fn name_within(part: &str, is_known: impl Fn(&str) -> bool) -> Option<&str> {
    let breaks = part.match_indices(['-', '_', '.', ' ', '@']).map(|(offset, _)| offset);
    let ends: Vec<usize> = breaks.chain([part.len()]).collect();
    let mut found: Vec<&str> = Vec::new();
    let mut first = 0;
    while first < ends.len() {
        let start = first.checked_sub(1).map_or(0, |before| ends[before] + 1);
        let name = |last: &usize| &part[start..ends[*last]];
        let mut lasts = (first..ends.len().min(first + MAX_WORDS)).rev();
        let last = lasts.find(|last| short(name(last)) == name(last) && is_known(name(last)));
        found.extend(last.as_ref().map(name));
        first = last.unwrap_or(first) + 1;
    }
    found.dedup();
    found.first().copied().filter(|_| found.len() == 1)
}

struct Namer<'a> {
    known: FxHashSet<&'a str>,
    files: &'a HostnameFiles,
    census: &'a Census,
}

impl Namer<'_> {
    fn by_path(&self, listing: &Listing) -> Option<String> {
        // A further listing's line follows its file's path.
        let path = listing.node.rsplit_once(':').filter(|(_, line)| line.parse::<u64>().is_ok());
        let path = path.map_or(listing.node.as_str(), |(path, _)| path);
        let is_known = |name: &str| {
            let is_node = self.known.contains(name)
                || node_name::is_possible(name) && self.census.knows(name);
            // `to-spine01.txt` is not that neighbour's. A switch may be cabled to itself, both ways.
            let ports = || {
                listing
                    .neighbours()
                    .filter(|(_, far)| far.system.as_deref().map(short) == Some(name))
            };
            let is_own_port =
                |port: &str| ports().any(|(own, _)| own.name == interface::in_full(port));
            let is_loop =
                |own: &str, port: &str| is_own_port(port) && own != interface::in_full(port);
            is_node
                && ports()
                    .all(|(own, far)| far.port.as_deref().is_some_and(|it| is_loop(&own.name, it)))
        };
        let mut parts = path.rsplit('/').take(3);
        let by_name = || parts.find_map(|part| name_within(part, is_known)).map(str::to_owned);
        of_archive(path).or_else(by_name).or_else(|| {
            let folder = path.rsplit('/').nth(1).filter(|it| node_name::is_switch(it));
            let words = || path.rsplit('/').take(1).flat_map(|it| it.split(['.', '_']));
            let first = words().next().filter(|it| node_name::is_certain(it));
            let switch = words().find(|it| node_name::is_switch(it)).or(first).or(folder);
            let switch = switch.filter(|name| !neighbours(listing).any(|it| it == *name));
            switch.map(str::to_owned).or_else(|| Some(self.files.owner(path, self.census)?.into()))
        })
    }
}

/// The node that each port of a named node leads to.
fn far_nodes(listings: &[Listing]) -> FxHashMap<(&str, &str), &str> {
    let mut far_nodes = FxHashMap::default();
    for listing in listings.iter().filter(|it| it.is_named()) {
        for (own, far) in listing.neighbours() {
            let Some(system) =
                far.system.as_deref().filter(|it| node_name::is_valid(it) && !is_default_name(it))
            else {
                continue;
            };
            far_nodes.insert((short(&listing.node), own.name.as_str()), system);
        }
    }
    far_nodes
}

fn by_neighbours(listing: &Listing, far_nodes: &FxHashMap<(&str, &str), &str>) -> Option<String> {
    let said = listing.neighbours().filter_map(|(_, far)| {
        let port = interface::in_full(far.port.as_deref()?);
        far_nodes.get(&(short(far.system.as_deref()?), port.as_str())).copied()
    });
    let said: BTreeSet<&str> = said.collect();
    said.first().filter(|_| said.len() == 1).map(|it| (*it).to_owned())
}

/// Hosts' listings in the same files go by the same paths.
fn rename(evidence: &mut Evidence, names: BTreeMap<String, String>) {
    let of_hosts = evidence.hosts.iter_mut().map(|(_, host)| &mut host.name);
    for node in evidence.ethernet.iter_mut().map(|it| &mut it.node).chain(of_hosts) {
        if let Some(name) = names.get(node) {
            node.clone_from(name);
        }
    }
}

fn names(
    listings: &[Listing],
    name: impl Fn(&Listing) -> Option<String>,
) -> BTreeMap<String, String> {
    let unnamed = listings.iter().filter(|it| !it.is_named());
    unnamed.filter_map(|it| Some((it.node.clone(), name(it)?))).collect()
}

pub fn name_listings(evidence: &mut Evidence, files: &HostnameFiles, census: &Census) {
    let listings = &evidence.ethernet;
    let own = listings.iter().filter(|it| it.is_named()).map(|it| short(&it.node));
    let known = own.chain(listings.iter().flat_map(neighbours));
    let known = known.filter(|it| node_name::is_possible(it) && !is_default_name(it)).collect();
    let namer = Namer { known, files, census };
    let by_path = names(listings, |it| namer.by_path(it));
    rename(evidence, by_path);
    if evidence.ethernet.iter().any(|it| !it.is_named()) {
        let far_nodes = far_nodes(&evidence.ethernet);
        let by_neighbours = names(&evidence.ethernet, |it| by_neighbours(it, &far_nodes));
        rename(evidence, by_neighbours);
    }
}
