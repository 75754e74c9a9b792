//! The ranks and process groups of a job, put together from its dumps.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::flight::{DEFAULT_GROUP, FlightDump};

pub struct Job<'a> {
    /// The latest dump of each rank.
    pub dumps: BTreeMap<u32, &'a FlightDump>,
    /// Dumps whose rank is not known.
    pub unranked: Vec<&'a FlightDump>,
    pub groups: BTreeMap<&'a str, Members>,
    /// How many ranks there are at least.
    pub size: usize,
    pub world_size: Option<u32>,
    /// The ranks below `size` that have no dump.
    pub missing: Vec<u32>,
}

#[derive(Default)]
pub struct Members {
    pub ranks: BTreeSet<u32>,
    /// Whether a dump lists them. If not, they are those seen to use the group, and may be more.
    pub are_listed: bool,
    /// The last collective that any of them finished.
    pub finished: u64,
}

impl<'a> Job<'a> {
    pub fn of(given: &[&'a FlightDump]) -> Self {
        let mut given = given.to_vec();
        given.sort_by_key(|dump| (dump.last_time, *dump));
        let dumps: BTreeMap<_, _> = given.iter().filter_map(|it| Some((it.rank?, *it))).collect();
        given.retain(|dump| dump.rank.is_none());

        let mut groups: BTreeMap<&str, Members> = BTreeMap::new();
        for dump in dumps.values().chain(&given) {
            for group in &dump.groups {
                let members = groups.entry(&group.name).or_default();
                members.finished = members.finished.max(group.finished);
                members.ranks.extend(dump.rank);
                if let Some(ranks) = group.ranks.as_ref().filter(|_| !members.are_listed) {
                    members.ranks.extend(ranks.iter());
                    members.are_listed = true;
                }
            }
        }
        let highest = groups.values().filter_map(|members| members.ranks.last());
        let size = highest.chain(dumps.keys()).max().map_or(0, |rank| rank + 1);
        let mut world_size = None;
        if let Some(world) = groups.get_mut(DEFAULT_GROUP) {
            if world.are_listed {
                world_size = Some(size);
            } else {
                world.ranks = (0..size).collect();
            }
        }
        let missing = (0..size).filter(|rank| !dumps.contains_key(rank)).collect();
        Self { dumps, unranked: given, groups, size: size as usize, world_size, missing }
    }
}
