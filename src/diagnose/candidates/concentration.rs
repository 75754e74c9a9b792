//! Whether failed pairs of hosts gather on a part more than chance would have them. A spine that
//! most pairs cross anyway, or a host in a job that failed everywhere, is not to blame.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::mem::discriminant;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::crossing::Crossing;
use crate::diagnose::catalog::cost::{Cost, SURE};
use crate::diagnose::episode::Jobs;
use crate::diagnose::observe::endpoint;
use crate::diagnose::symptom::{Endpoint, Symptom};
use crate::diagnose::world::World;
use crate::diagnose::world::component::{Component, HostId};
use crate::diagnose::world::routes::Router;

/// Rates are estimated from no more pairs than this.
const MAX_FAILED_SAMPLE: usize = 1024;
const MAX_CHANCE_SAMPLE: usize = 512;
/// A part that only failed pairs speak of must lie on this share of them.
const LEAST_SHARE: f64 = 0.25;
/// The log-likelihood ratio against chance that a part needs if it lies on all failed pairs.
const LEAST_FOR_HOST: Cost = 1.0;
const LEAST_FOR_PATH: Cost = 2.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concentration {
    #[default]
    Chance,
    /// Enough to take a fault that the part shows itself for their cause.
    Weak,
    /// Enough to blame the part.
    Clear,
    Sure,
}

pub type Concentrations<'a> = FxHashMap<Component<'a>, Concentration>;

/// The peer, both ends' own links, and what lies between.
fn places<'a>(
    world: &'a World<'a>,
    router: &mut Router<'_>,
    own: &Endpoint<'a>,
    peer: &Endpoint<'a>,
) -> impl Iterator<Item = Component<'a>> {
    let ends = [
        Component::Host(peer.host),
        Component::HostLink(peer.host, None),
        Component::HostLink(own.host, None),
    ];
    Crossing::of(world, router, own, peer).shares.into_keys().chain(ends)
}

/// The share of all pairs that could have failed which each place lies on.
fn chances<'a>(
    world: &'a World<'a>,
    router: &mut Router<'_>,
    jobs: &Jobs<'a>,
    failed: &[&Symptom<'a>],
) -> impl Fn(Component<'a>) -> f64 + use<'a> {
    let ids: BTreeSet<_> = failed.iter().filter_map(|symptom| symptom.job()).collect();
    let members = || ids.iter().map(|id| jobs.get(*id));
    let writers = Vec::from_iter(members().flat_map(|job| &job.writers).collect::<BTreeSet<_>>());
    let hosts = Vec::from_iter(members().flat_map(|job| &job.hosts).collect::<BTreeSet<_>>());
    let device = failed[0].pair().and_then(|(own, _)| own.device);
    let endpoint = |host: &HostId<'a>| endpoint::on_host(world, *host, device, None);

    let all = writers.len() * hosts.len();
    let (mut counts, mut sampled) = (FxHashMap::<_, f64>::default(), 0.0);
    for number in 0..all.min(MAX_CHANCE_SAMPLE) {
        let is_sample = all > MAX_CHANCE_SAMPLE;
        let index =
            if is_sample { (FxBuildHasher.hash_one(number) >> 8) as usize % all } else { number };
        let (own, peer) = (writers[index / hosts.len()], hosts[index % hosts.len()]);
        if own != peer {
            sampled += 1.0;
            for place in places(world, router, &endpoint(own), &endpoint(peer)) {
                *counts.entry(place).or_default() += 1.0;
            }
        }
    }
    // A place that the sample missed is rare, and not impossible.
    move |place| counts.get(&place).map_or(0.5 / (sampled + 1.0), |count| count / sampled)
}

/// The log-likelihood ratio of `hits` in `tries` at their own rate against at `chance`.
fn surprise(hits: f64, tries: f64, chance: f64) -> Cost {
    let term = |count: f64, chance: f64| {
        if count > 0.0 { count * (count / tries / chance).ln() } else { 0.0 }
    };
    if hits / tries > chance { term(hits, chance) + term(tries - hits, 1.0 - chance) } else { 0.0 }
}

/// How much `failed`, which are all between two hosts, gather on each place.
pub fn of<'a>(
    world: &'a World<'a>,
    router: &mut Router<'_>,
    jobs: &Jobs<'a>,
    failed: &[&Symptom<'a>],
) -> Concentrations<'a> {
    // Repeats between two hosts are not independent.
    let mut pairs: Vec<_> = failed.iter().filter_map(|symptom| symptom.pair()).collect();
    pairs.sort_by_cached_key(|(own, peer)| FxBuildHasher.hash_one((own.host, peer.host)));
    pairs.dedup_by_key(|(own, peer)| (own.host, peer.host));
    pairs.truncate(MAX_FAILED_SAMPLE);
    let mut hits: FxHashMap<Component<'a>, f64> = FxHashMap::default();
    for (own, peer) in &pairs {
        places(world, router, own, peer).for_each(|place| *hits.entry(place).or_default() += 1.0);
    }
    if pairs.len() < 2 {
        return hits.into_keys().map(|place| (place, Concentration::Weak)).collect();
    }
    let mut competitors = FxHashMap::<_, f64>::default();
    hits.keys().for_each(|place| *competitors.entry(discriminant(place)).or_default() += 1.0);
    let (tries, chance) = (pairs.len() as f64, chances(world, router, jobs, failed));
    let judge = |place: Component<'a>, hits: f64| {
        let surprise = surprise(hits, tries, chance(place));
        let least = match place.host() {
            // The best of many places stands out by chance.
            _ if hits < tries => LEAST_FOR_PATH + competitors[&discriminant(&place)].ln(),
            Some(_) => LEAST_FOR_HOST,
            None => LEAST_FOR_PATH,
        };
        let has_share = hits >= LEAST_SHARE * tries;
        match has_share && hits >= 2.0 && surprise >= least {
            true if surprise >= SURE => Concentration::Sure,
            true => Concentration::Clear,
            false if has_share || surprise >= least => Concentration::Weak,
            false => Concentration::Chance,
        }
    };
    let mut levels: Concentrations<'a> =
        hits.iter().map(|(place, hits)| (*place, judge(*place, *hits))).collect();
    // Beside a part that nearly all pairs share, one that a few of them cross is on their way by chance.
    let clear = hits.iter().filter(|(place, _)| levels[place] >= Concentration::Clear);
    let most = clear.map(|(_, hits)| *hits).fold(0.0, f64::max);
    levels.retain(|place, level| *level != Concentration::Weak || hits[place] > most / 2.0);
    levels
}
