//! What healthy lines say of each host and input.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::model::evidence::Evidence;
use crate::model::fact::Claim;

type Claims<'a> = BTreeSet<&'a Claim>;

#[derive(Default)]
pub struct Facts<'a> {
    by_input: FxHashMap<&'a str, Claims<'a>>,
    /// By the input where a line names no host.
    by_host: FxHashMap<&'a str, Claims<'a>>,
    /// The hosts whose start lines each input holds.
    writers: FxHashMap<&'a str, BTreeSet<&'a str>>,
}

impl<'a> Facts<'a> {
    pub fn of(evidence: &'a Evidence, resolve: impl Fn(&'a str) -> &'a str) -> Self {
        let mut facts = Self::default();
        for (fact, input) in &evidence.log.facts {
            if matches!(fact.claim, Claim::Address { .. } | Claim::LogEnd { .. }) {
                continue;
            }
            let host = fact.host.as_deref().map(&resolve);
            facts.by_input.entry(input).or_default().insert(&fact.claim);
            facts.by_host.entry(host.unwrap_or(input)).or_default().insert(&fact.claim);
            facts.writers.entry(input).or_default().extend(host);
        }
        facts
    }

    pub fn of_host(&self, host: &str) -> impl Iterator<Item = &'a Claim> {
        self.by_host.get(host).into_iter().flatten().copied()
    }

    /// The values that `pick` finds in an input's own claims or, if it has none, in its host's.
    /// The host's may be of another job.
    pub fn around<T>(
        &self,
        input: &str,
        host: Option<&str>,
        pick: impl Fn(&'a Claim) -> Option<T>,
    ) -> Vec<T> {
        let own = self.by_input.get(input).into_iter().flatten().copied();
        let found: Vec<T> = own.filter_map(&pick).collect();
        match host {
            Some(host) if found.is_empty() => self.of_host(host).filter_map(pick).collect(),
            _ => found,
        }
    }

    /// The GID index that the job of `input` uses on `host`, if the logs give just one.
    pub fn gid_index(&self, input: &str, host: &str) -> Option<u16> {
        let index =
            |it: &Claim| if let Claim::GidIndex { index } = it { Some(*index) } else { None };
        if let [only] = self.around(input, Some(host), index)[..] { Some(only) } else { None }
    }

    pub fn has_several_writers(&self, input: &str) -> bool {
        self.writers(input).nth(1).is_some()
    }

    pub fn writers(&self, input: &str) -> impl Iterator<Item = &'a str> {
        self.writers.get(input).into_iter().flatten().copied()
    }
}
