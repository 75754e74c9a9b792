//! Whose file it is, where only its path says so: in a sosreport, or in a folder for each host.

mod census;
mod ethernet;
mod path;

use std::collections::{BTreeMap, BTreeSet};

use self::census::Census;
use self::path::Place;
use super::identify::Claims;
use super::log::Item;
use super::node_name;
use super::tool::name_by_path;
use crate::model::evidence::Evidence;
use crate::model::fact::Claim;
use crate::model::host::short;
use crate::model::log::LogEvidence;
use crate::model::source::{Role, Source};
use crate::model::{InputName, Name};

/// So many records wait for the end of the reading. Later ones go by what is known by then.
const MAX_WAITING: usize = 20_000;

/// The hosts that `hostname` files name, by their folders. Of several, the lowest rank counts.
#[derive(Default)]
pub struct HostnameFiles(BTreeMap<String, (usize, Name)>);

impl HostnameFiles {
    /// Takes an input that starts with `head`, and says whether it is such a file.
    pub fn see(&mut self, input: &str, head: &[u8]) -> bool {
        let Some((root, rank)) = path::of_hostname_file(input) else { return false };
        let name = str::from_utf8(head).unwrap_or_default().trim();
        if node_name::is_valid(name) {
            let new = (rank, Name::from(name));
            let known = self.0.entry(root).or_insert_with(|| new.clone());
            *known = new.min(known.clone());
        }
        node_name::is_valid(name) || name.starts_with("localhost")
    }

    fn host(&self, root: &str) -> Option<Name> {
        self.0.get(root).map(|(_, host)| host.clone())
    }

    /// The host of the file at `path`.
    fn owner(&self, path: &str, census: &Census) -> Option<Name> {
        match Place::of(path) {
            Place::Sosreport { root, title } => self.host(&root).or_else(|| {
                // A label may follow the host, after a hyphen like those within its name.
                let title = title?;
                let mut starts = title.rmatch_indices('-').map(|(end, _)| &title[..end]);
                let known = starts.find(|start| !census.knows(title) && census.knows(start));
                Some(known.unwrap_or(title).into())
            }),
            Place::Folders(folders) => {
                let host = folders.iter().find_map(|(root, name)| {
                    self.host(root).or_else(|| census.is_host(name).then(|| Name::from(*name)))
                })?;
                // `login1/dmesg-gpu07.txt` was only gathered there.
                let is_another = |word| census.is_host(word) && !short(&host).contains(word);
                (!path::words_of_name(path).any(is_another)).then_some(host)
            }
        }
    }
}

/// Whether a kernel logged it, and named no host. A job's output may be that of many hosts.
fn lacks_host(item: &Item) -> bool {
    match item {
        Item::Event(event) if event.signature.host.is_none() => {
            let source = event.signature.source;
            source.role() == Role::Driver && source != Source::Verbs
                || source.is_kernel_user()
                || matches!(source, Source::Kernel | Source::Amdgpu)
        }
        Item::Fact { fact, .. } if fact.host.is_none() => {
            matches!(fact.claim, Claim::DriverStart { .. } | Claim::LogEnd { .. })
        }
        _ => false,
    }
}

fn add(log: &mut LogEvidence, input: &InputName, item: Item, host: Option<Name>) {
    match item {
        Item::Event(mut event) => {
            if event.signature.host.is_none() {
                event.signature.host = host;
            }
            log.add(input, *event);
        }
        Item::Fact { mut fact, .. } => {
            fact.host = fact.host.or(host);
            log.add_fact(input, fact);
        }
        Item::Unknown { .. } | Item::Relayed(..) => unreachable!("only records and facts come"),
    }
}

/// The records whose host a path may give. That is known once all is read: a `hostname` file may
/// come last, and another input may show that a folder's name is a host's.
#[derive(Default)]
pub struct Unowned {
    waiting: Vec<(InputName, Item)>,
    /// What was known when there was no more room.
    census: Option<Census>,
    owners: BTreeMap<InputName, Option<Name>>,
}

fn owner_of_log(input: &InputName, files: &HostnameFiles, census: &Census) -> Option<Name> {
    files.owner(input, census).filter(|owner| census.allows(input, owner))
}

impl Unowned {
    /// Adds a record or a fact to `log`, now or at the end.
    pub fn add(
        &mut self,
        log: &mut LogEvidence,
        input: &InputName,
        item: Item,
        files: &HostnameFiles,
    ) {
        if !lacks_host(&item) {
            return add(log, input, item, None);
        } else if self.waiting.len() < MAX_WAITING {
            return self.waiting.push((input.clone(), item));
        }
        let census = self.census.get_or_insert_with(|| Census::of_log(log));
        let owner = self.owners.entry(input.clone());
        add(log, input, item, owner.or_insert_with(|| owner_of_log(input, files, census)).clone());
    }

    /// Gives the waiting records, and the listings that name no host, the host of their path.
    pub fn settle(mut self, evidence: &mut Evidence, files: &HostnameFiles) {
        evidence.ethernet.sort_by(|a, b| (&a.input, a.line).cmp(&(&b.input, b.line)));
        let are_named = evidence.hosts.iter().all(|(_, host)| host.is_named())
            && evidence.ethernet.iter().all(|listing| listing.is_named());
        if self.waiting.is_empty() && are_named {
            return;
        }
        let census = Census::of(evidence);
        for (input, item) in self.waiting {
            let owner = self.owners.entry(input.clone());
            let owner = owner.or_insert_with(|| owner_of_log(&input, files, &census)).clone();
            add(&mut evidence.log, &input, item, owner);
        }
        ethernet::name_listings(evidence, files, &census);
        name_listings(evidence, files, &census);
    }
}

fn name_listings(evidence: &mut Evidence, files: &HostnameFiles, census: &Census) {
    let claims = Claims::of(&evidence.hosts);
    // A file with several listings of one tool, or with another host's, is a paste of many hosts.
    let is_further = |input: &InputName, name: &str| {
        name.strip_prefix(&name_by_path(input)).is_some_and(|rest| rest.starts_with(':'))
    };
    let pastes: BTreeSet<InputName> = (evidence.hosts.iter())
        .filter(|(input, host)| is_further(input, &host.name))
        .map(|(input, _)| input.clone())
        .collect();
    for (input, host) in &mut evidence.hosts {
        if host.is_named() || host.is_whole || pastes.contains(input) {
            continue;
        }
        match (files.owner(&host.name, census), Place::of(&host.name)) {
            (Some(owner), _) if census.allows(input, &owner) && claims.allow(host, &owner) => {
                host.name = owner.into()
            }
            (None, Place::Sosreport { root, .. }) => host.name = name_by_path(&root),
            _ => {}
        }
    }
}
