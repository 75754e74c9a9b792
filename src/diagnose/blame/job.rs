//! Clues from a job's log: pairs of hosts that could not reach each other.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::clue::{Clue, FAULT, FITS, Part, Sign, node_part};
use crate::diagnose::fabric::map::Map;
use crate::diagnose::fabric::route::{ShortestWays, routed};
use crate::diagnose::identity::Identities;
use crate::diagnose::log::echo::Stage;
use crate::diagnose::log::{Record, observe};
use crate::model::fabric::{Link, PortId};
use crate::model::omission::{Omission, OmissionKind};
use crate::wire::number::counted;

/// One pair blames nothing, as any part on its way fits. Two that share a part just do.
const UNEXPLAINED: f64 = 4.5;
/// Of more pairs than this, the rest are judged only by their hosts and their first switches.
const MAX_ROUTED_PAIRS: usize = 4000;
/// Switch-IB and later. NVIDIA's subnet manager lets them route around the tables by default.
const FIRST_ADAPTIVE_SWITCHES: [u16; 2] = [0xcb20, 0xcf08];
const FIRST_QUANTUM: u16 = 0xd2f0;

/// The ports that the two ends may have been.
type Pair = [Vec<PortId>; 2];

#[derive(Default)]
pub struct Pairs<'a> {
    timeouts: BTreeMap<Pair, Vec<Record<'a>>>,
    downs: BTreeMap<Link, Vec<Record<'a>>>,
}

impl<'a> Pairs<'a> {
    /// Takes `record` if it can be a clue.
    pub fn take(&mut self, record: Record<'a>, identities: &Identities<'_>) -> Option<()> {
        let own = identities.own_ports(&record);
        match (Stage::of(&record), &own[..]) {
            (Stage::Timeout, [_, ..]) => {
                let mut pair = [
                    Some(identities.peer_ports(&record))
                        .filter(|ports| !ports.is_empty() && *ports != own)?,
                    own,
                ];
                pair.sort();
                self.timeouts.entry(pair).or_default().push(record);
            }
            (Stage::LinkDown | Stage::Cable, [port]) if !identities.is_ethernet(&record) => {
                self.downs.entry(identities.map.fabric.link(*port)?).or_default().push(record)
            }
            _ => return None,
        }
        Some(())
    }

    /// Says so if there are too many pairs to follow the routes of all.
    pub fn omission(&self) -> Option<Omission> {
        let count = self.timeouts.len().saturating_sub(MAX_ROUTED_PAIRS) as u64;
        (count > 0).then(|| Omission {
            kind: OmissionKind::OverLimit,
            count,
            text: format!(
                "Routes were followed for the host pairs that failed most, and not for {}.",
                counted(count, "more pair")
            ),
        })
    }

    pub fn clues(self, map: &Map<'_>) -> Vec<Clue<'a>> {
        let fabric = &map.fabric;
        let mut ids = fabric
            .nodes
            .iter()
            .filter(|(_, node)| node.is_switch())
            .filter_map(|(_, node)| node.device_id);
        let may_adapt = ids.any(|id| FIRST_ADAPTIVE_SWITCHES.contains(&id) || id >= FIRST_QUANTUM);
        let mut ways = ShortestWays::default();
        let mut clues = Vec::new();
        let mut timeouts = Vec::from_iter(self.timeouts);
        if timeouts.len() > MAX_ROUTED_PAIRS {
            // Among equals the hash decides, or only the hosts with the lowest GUIDs would count.
            timeouts.sort_by_cached_key(|(pair, records)| {
                (Reverse(observe::count(records)), FxBuildHasher.hash_one(pair))
            });
        }
        for (place, ([ones, others], records)) in timeouts.into_iter().enumerate() {
            // The chance that the pair's packets crossed each part.
            let mut chances: BTreeMap<Part, f64> = BTreeMap::new();
            let mut cross = |link: Link, chance: f64| {
                for part in link
                    .ends()
                    .into_iter()
                    .filter_map(|end| node_part(map, end))
                    .chain([Part::Link(link)])
                {
                    let known = chances.entry(part).or_default();
                    *known = known.max(chance);
                }
            };
            for ports in [&ones, &others] {
                ports
                    .iter()
                    .filter_map(|port| fabric.link(*port))
                    .for_each(|link| cross(link, 1.0 / ports.len() as f64));
            }
            let mut is_routed = false;
            if let ([one], [other], ..MAX_ROUTED_PAIRS) = (&ones[..], &others[..], place) {
                let walks = [routed(fabric, *one, *other), routed(fabric, *other, *one)];
                walks
                    .iter()
                    .flat_map(|(hops, _)| hops)
                    .for_each(|(exit, entry)| cross(Link::new(*exit, *entry), 1.0));
                is_routed = !may_adapt && walks.iter().all(|(_, why)| why.is_none());
                if let Some((from, to)) =
                    fabric.peer(*one).zip(fabric.peer(*other)).filter(|_| !is_routed)
                {
                    ways.shares(fabric, from.node, to.node)
                        .into_iter()
                        .for_each(|(link, share)| cross(link, share));
                }
            }
            // Whichever of its adapters it was, the host took part.
            chances.extend(
                [ones[0], others[0]]
                    .into_iter()
                    .filter_map(|port| node_part(map, port))
                    .map(|host| (host, 1.0)),
            );
            let candidates = chances
                .into_iter()
                .map(|(part, chance)| (part, FITS - chance.ln()))
                .filter(|(_, cost)| *cost < UNEXPLAINED);
            clues.push(Clue::new(
                Sign::Timeout { is_routed },
                candidates.collect(),
                UNEXPLAINED,
                records,
            ));
        }
        for (link, records) in self.downs {
            let parts = link
                .ends()
                .into_iter()
                .filter_map(|end| node_part(map, end))
                .chain([Part::Link(link)]);
            clues.push(Clue::new(
                Sign::Down,
                parts.map(|part| (part, FITS)).collect(),
                2.0 * FAULT,
                records,
            ));
        }
        clues
    }
}
