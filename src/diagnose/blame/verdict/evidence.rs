//! What speaks against a blamed part, and what followed from it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::Verdict;
use crate::diagnose::blame::clue::{Part, Sign};
use crate::diagnose::fabric::map::Map;
use crate::diagnose::fabric::route::routed;
use crate::diagnose::identity::Identities;
use crate::diagnose::log::{Record, describe, observe};
use crate::diagnose::words::{after, capped, few};
use crate::model::exhibit::MAX_EXHIBITS;
use crate::model::fabric::{Link, PortId};
use crate::model::incident::Observation;
use crate::model::topic::Topic;
use crate::wire::number::counted;

impl Verdict<'_> {
    pub(super) fn evidence(&self, identities: &Identities<'_>) -> Vec<Observation> {
        let mut lines = Vec::new();
        let is_timeout = |sign| matches!(sign, Sign::Timeout { .. });
        let timeouts = self.records(is_timeout);
        if let Some(first) = timeouts.first() {
            let is_routed = !self.has(|sign| sign == Sign::Timeout { is_routed: false });
            let how = if is_routed {
                "all their routes cross it"
            } else {
                "it lies on the ways that they can take"
            };
            let hosts = after(" on ", few(timeouts.iter().filter_map(|it| it.host), "host"));
            let pairs = counted(self.with(is_timeout).count(), "host pair");
            lines.push(observe::at(
                first,
                format!(
                    "{pairs} failed ({}{hosts}: {}); {how}",
                    first.signature.source.title(),
                    describe::what(first.signature)
                ),
            ));
        }
        let lost = self.records(|sign| sign == Sign::Lost);
        if let Some(first) = lost.iter().min_by_key(|it| {
            it.signature
                .management()
                .and_then(|it| Some(it.dr_path.as_ref()?.exits().len()))
                .unwrap_or(usize::MAX)
        }) {
            let routes = counted(self.with(|sign| sign == Sign::Lost).count(), "route");
            let how = if self.part == Part::Manager { "all over the subnet" } else { "through it" };
            let text = format!(
                "{} lost {} on {routes} {how}, such as: {}",
                first.signature.source.title(),
                counted(observe::count(&lost), "request"),
                observe::what(first, identities)
            );
            lines.push(observe::at(first, text));
        }
        let probed: Vec<_> = self
            .clues
            .iter()
            .filter_map(|clue| {
                if let Sign::Probed { answered, lost } = clue.sign {
                    Some((answered, lost, &clue.path))
                } else {
                    None
                }
            })
            .collect();
        if let Some((.., Some(route))) = probed.iter().max_by_key(|(_, lost, _)| *lost) {
            let (answered, lost) = probed
                .iter()
                .fold((0, 0), |sum, (answered, lost, _)| (sum.0 + answered, sum.1 + lost));
            lines.push(
                format!(
                    "The scan lost {lost} of {} requests on {} through it, such as {}",
                    answered + lost,
                    counted(probed.len(), "route"),
                    route
                )
                .into(),
            );
        }
        let mut others: Vec<_> =
            self.with(|sign| matches!(sign, Sign::Errors | Sign::Down | Sign::Slow)).collect();
        others.sort_by_key(|clue| (clue.badness.is_some(), Reverse(clue.badness)));
        lines.extend(capped(others.iter().filter_map(|clue| clue.words.clone())));
        lines.extend(observe::lines(
            &self.records(|sign| matches!(sign, Sign::Changed | Sign::Errors | Sign::Down)),
            identities,
        ));
        lines
    }

    /// The hosts that a scan could not reach behind this part.
    fn hidden<'m>(&self, map: &'m Map<'_>) -> Vec<&'m str> {
        let mut frontier = match self.part {
            Part::Switch(node) => vec![node],
            Part::Link(link) => link
                .ends()
                .map(|end| end.node)
                .into_iter()
                .filter(|node| map.fabric.is_switch(*node))
                .collect(),
            _ => Vec::new(),
        };
        let mut seen = BTreeSet::new();
        while let Some(node) = frontier.pop() {
            if map.changes.absent.contains(&node) && seen.insert(node) && map.fabric.is_switch(node)
            {
                frontier.extend(map.fabric.cables(node).map(|(_, far)| far.node));
            }
        }
        seen.into_iter().filter_map(|node| Some(map.host(node)?.0)).collect()
    }

    pub(super) fn consequences(&self, identities: &Identities<'_>) -> Vec<Observation> {
        let map = &identities.map;
        let is_coming = |record: &Record<'_>| {
            matches!(record.signature.topic, Topic::PortRemoved | Topic::PortAdded)
        };
        let (comings, others): (Vec<_>, Vec<_>) = self
            .records(|sign| matches!(sign, Sign::Removed { .. }))
            .into_iter()
            .chain(self.followers.iter().copied())
            .partition(is_coming);
        let mut lines = Vec::from_iter(few(self.hidden(map), "host").map(|hosts| {
            format!("The scan could not reach {hosts} behind it; they may be healthy").into()
        }));
        for (topic, verb) in [(Topic::PortRemoved, "removed"), (Topic::PortAdded, "found")] {
            let records: Vec<_> =
                comings.iter().filter(|record| record.signature.topic == topic).collect();
            let nodes = records.iter().filter_map(|record| identities.node(record));
            let names = few(
                nodes.map(|port| {
                    map.host(port.node).map_or_else(|| map.name(port.node), |(host, _)| host)
                }),
                "node",
            );
            lines.extend(records.first().map(|first| {
                observe::at(
                    first,
                    format!(
                        "OpenSM {verb} {}",
                        names.as_deref().unwrap_or("ports that the topology lacks")
                    ),
                )
            }));
        }
        lines.extend(observe::lines(&others, identities));
        lines
    }

    /// Some of the paths that failed through this part, as hops.
    pub(super) fn failed_paths(&self, identities: &Identities<'_>) -> Vec<Vec<(PortId, PortId)>> {
        let map = &identities.map;
        let crosses = |hops: &Vec<(PortId, PortId)>| {
            hops.iter().any(|(exit, entry)| {
                [Part::Link(Link::new(*exit, *entry)), Part::Switch(entry.node)]
                    .contains(&self.part)
            })
        };
        let paths = self.clues.iter().flat_map(|clue| {
            let record = clue.records.first();
            let ends = record.and_then(|it| {
                Some((*identities.own_ports(it).first()?, *identities.peer_ports(it).first()?))
            });
            let trips = ends
                .into_iter()
                .flat_map(|(a, b)| [routed(&map.fabric, a, b).0, routed(&map.fabric, b, a).0]);
            let probed = clue
                .path
                .as_ref()
                .zip(map.fabric.origin)
                .map(|(path, origin)| map.fabric.follow(origin.node, path));
            record
                .filter(|_| clue.sign == Sign::Lost)
                .and_then(|it| identities.hops(it))
                .into_iter()
                .chain(probed)
                .chain(trips)
                .find(crosses)
        });
        paths.take(MAX_EXHIBITS).collect()
    }
}
