//! Whether failed pairs of hosts gather on a part more than chance would have them. A spine that
//! most pairs cross anyway, or a host in a job that failed everywhere, is not to blame.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::mem::discriminant;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::crossing::{Crossing, is_slight};
use super::level::{Concentration, Concentrations};
use super::narrow;
use super::places::Places;
use crate::diagnose::catalog::cost::{Cost, SURE};
use crate::diagnose::catalog::tag::Tag;
use crate::diagnose::episode::Jobs;
use crate::diagnose::observe::endpoint;
use crate::diagnose::symptom::{Endpoint, Symptom};
use crate::diagnose::world::component::{Component, HostId};

/// Rates are estimated from no more pairs than this.
const MAX_FAILED_SAMPLE: usize = 1024;
const MAX_CHANCE_SAMPLE: usize = 512;
/// A part that only failed pairs speak of must lie on this share of them.
const LEAST_SHARE: f64 = 0.25;
/// A link near the top of a tree has a slight share of most pairs, whatever failed them.
const LEAST_SHARE_IF_SLIGHT: f64 = 0.75;
/// The log-likelihood ratio against chance that a part needs if it lies on all failed pairs.
const LEAST_FOR_HOST: Cost = 1.0;
const LEAST_FOR_PATH: Cost = 2.0;

/// The peer, both ends' own links, and what lies between, each with its share of the packets.
fn crossed<'a>(
    places: &Places<'a>,
    own: &Endpoint<'a>,
    peer: &Endpoint<'a>,
) -> impl Iterator<Item = (Component<'a>, f64)> {
    let ends = narrow::ends(own, peer).map(|part| (part, 1.0));
    Crossing::of(places, own, peer).shares.into_iter().chain(ends)
}

/// The share of all pairs that could have failed which each place lies on.
fn chances<'a>(
    places: &Places<'a>,
    jobs: &Jobs<'a>,
    failed: &[&Symptom<'a>],
) -> impl Fn(Component<'a>) -> f64 + use<'a> {
    let ids: BTreeSet<_> = failed.iter().filter_map(|symptom| symptom.job()).collect();
    let members = || ids.iter().map(|id| jobs.get(*id));
    let writers = Vec::from_iter(members().flat_map(|job| &job.writers).collect::<BTreeSet<_>>());
    let hosts = Vec::from_iter(members().flat_map(|job| &job.hosts).collect::<BTreeSet<_>>());
    let device = failed[0].pair().and_then(|(own, _)| own.device);
    let endpoint = |host: &HostId<'a>| match failed[0].tags.has(Tag::Ethernet) {
        true => endpoint::on_ethernet(places.world, *host, device),
        false => endpoint::on_host(places.world, *host, device, None),
    };

    let all = writers.len() * hosts.len();
    let (mut counts, mut sampled) = (FxHashMap::<_, f64>::default(), 0.0);
    for number in 0..all.min(MAX_CHANCE_SAMPLE) {
        let is_sample = all > MAX_CHANCE_SAMPLE;
        let index =
            if is_sample { (FxBuildHasher.hash_one(number) >> 8) as usize % all } else { number };
        let (own, peer) = (writers[index / hosts.len()], hosts[index % hosts.len()]);
        if own != peer {
            sampled += 1.0;
            for (place, _) in crossed(places, &endpoint(own), &endpoint(peer)) {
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
pub fn of<'a>(places: &Places<'a>, jobs: &Jobs<'a>, failed: &[&Symptom<'a>]) -> Concentrations<'a> {
    // Repeats between two hosts are not independent.
    let mut pairs: Vec<_> = failed.iter().filter_map(|symptom| symptom.pair()).collect();
    pairs.sort_by_cached_key(|(own, peer)| FxBuildHasher.hash_one((own.host, peer.host)));
    pairs.dedup_by_key(|(own, peer)| (own.host, peer.host));
    pairs.truncate(MAX_FAILED_SAMPLE);
    let mut hits: FxHashMap<Component<'a>, f64> = FxHashMap::default();
    let mut well_used = FxHashSet::default();
    for (place, share) in pairs.iter().flat_map(|(own, peer)| crossed(places, own, peer)) {
        *hits.entry(place).or_default() += 1.0;
        if !is_slight(share) {
            well_used.insert(place);
        }
    }
    if pairs.len() < 2 {
        return hits.into_keys().map(|place| (place, Concentration::Weak)).collect();
    }
    let mut competitors = FxHashMap::<_, f64>::default();
    hits.keys().for_each(|place| *competitors.entry(discriminant(place)).or_default() += 1.0);
    let (tries, chance) = (pairs.len() as f64, chances(places, jobs, failed));
    let judge = |place: Component<'a>, hits: f64| {
        let surprise = surprise(hits, tries, chance(place));
        let least = match place.host() {
            // The best of many places stands out by chance.
            _ if hits < tries => LEAST_FOR_PATH + competitors[&discriminant(&place)].ln(),
            Some(_) => LEAST_FOR_HOST,
            None => LEAST_FOR_PATH,
        };
        if !well_used.contains(&place) {
            let fits = hits >= LEAST_SHARE_IF_SLIGHT * tries || surprise >= least;
            return if fits { Concentration::Weak } else { Concentration::Chance };
        }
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
    let ids: BTreeSet<_> = failed.iter().filter_map(|symptom| symptom.job()).collect();
    let hosts = ids.into_iter().flat_map(|id| &jobs.get(id).hosts).copied().collect();
    narrow::narrow(places, failed, &hosts, &mut levels);
    levels
}
