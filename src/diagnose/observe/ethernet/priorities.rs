//! Ports whose PFC, trust or mapping of DSCPs keeps RoCE from being lossless there. Lossy RoCE is a
//! supported mode, so only disagreement counts.

use super::seen::Scene;
use super::tiers::Tiers;
use crate::diagnose::alike::majority;
use crate::diagnose::catalog::ethernet::{HALF_LOSSLESS, NO_PFC, OTHER_PRIORITY};
use crate::diagnose::symptom::{Reading, Symptom};
use crate::diagnose::world::ethernet::{Moved, Network, Port};
use crate::model::ethernet::{Interface, Priorities, Trust};
use crate::model::incident::Severity::{Info, Warning};
use crate::wire::counter::Metric::{PriorityBytes, PriorityDrops, RdmaBytes, RxDrops};
use crate::wire::interface::System;
use crate::wire::number::counted;

/// A host's other traffic does not come to so many bytes, or to this share of a RoCE port's.
const LEAST_BYTES: u64 = 1 << 30;
const MOST_SHARE: f64 = 0.9;
/// So many links that disagree alike, and most of all, are so by design.
const LEAST_BY_DESIGN: usize = 4;
/// What NVIDIA's and Broadcom's guides send RoCE with.
const USUAL_DSCP: u8 = 26;

/// A port's own setting, or else that of its whole switch.
fn setting<'a, T>(
    network: &Network<'a>,
    port: &Port<'a>,
    pick: fn(&'a Interface) -> Option<T>,
) -> Option<T> {
    let node = network.node_with(port);
    let of_switch = || node.defaults.iter().rev().copied().find_map(pick);
    port.latest(pick).or_else(|| (node.system == Some(System::Cumulus)).then(of_switch)?)
}

pub fn lossless<'a>(network: &Network<'a>, port: &Port<'a>) -> Option<Priorities> {
    setting(network, port, |it| it.lossless)
}

/// The priority that nearly all of a host port's bytes leave in.
fn busiest<'a>(port: &Port<'a>) -> Option<(u8, Moved<'a>)> {
    let all = port.counted(PriorityBytes).filter(|it| it.amount() >= LEAST_BYTES)?;
    let counts = port.readings.iter().flat_map(|it| &*it.counts);
    let used: Priorities = counts
        .filter(|it| it.metric == PriorityBytes && it.value > 0)
        .filter_map(|it| it.priority)
        .collect();
    (0..Priorities::COUNT).rev().filter(|it| used.has(*it)).find_map(|priority| {
        let own = port.count_in(PriorityBytes, |it| it == Some(priority))?;
        (own.amount() as f64 >= MOST_SHARE * all.amount() as f64).then_some((priority, own))
    })
}

fn priority_of(port: &Port<'_>, dscp: u8) -> u8 {
    let map = port
        .latest(|it| Some(&it.dscp_priorities).filter(|map| !map.is_empty() || it.trust.is_some()));
    map.into_iter()
        .flatten()
        .find(|(own, _)| *own == dscp)
        .map_or(dscp / 8, |(_, priority)| *priority)
}

/// What most of the fabric's ports do.
struct Norms {
    /// Those that are lossless at most ports.
    lossless: Priorities,
    /// The one of them that most hosts send in, and how many ports those are.
    carrying: Option<(u8, usize)>,
    /// How many hosts' ports trust DSCP, if most do.
    trusting: usize,
    /// The priority that most hosts give RoCE's usual DSCP.
    mapped: Option<u8>,
}

impl Norms {
    fn of<'a>(network: &Network<'a>, ports: &[&Port<'a>]) -> Self {
        let all: Vec<Priorities> = ports.iter().filter_map(|it| lossless(network, it)).collect();
        let is_usual = |priority: &u8| {
            majority(all.iter().map(|it| it.has(*priority))).is_some_and(|(is_on, _)| is_on)
        };
        let lossless: Priorities = (0..Priorities::COUNT).filter(is_usual).collect();
        let hosts = || ports.iter().filter(|it| !network.is_on_switch(it));
        let carrying = majority(hosts().filter_map(|it| Some(busiest(it)?.0)))
            .filter(|(it, _)| lossless.has(*it));
        let trusting = majority(hosts().filter_map(|it| it.latest(|it| it.trust)))
            .filter(|(it, _)| *it == Trust::Dscp);
        let mapping = hosts().filter(|it| it.latest(|it| it.trust) == Some(Trust::Dscp));
        let mapped = majority(mapping.map(|it| priority_of(it, USUAL_DSCP))).map(|(it, _)| it);
        Self {
            lossless,
            carrying,
            trusting: trusting.map_or(0, |(_, count)| count),
            mapped: mapped.filter(|it| lossless.has(*it)),
        }
    }
}

/// Why PFC should be on at `port` for a priority that it is off for.
fn lacks_pfc<'a>(scene: Scene<'a>, port: &Port<'a>, norms: &Norms) -> Option<String> {
    let (network, own) = (scene.network, lossless(scene.network, port)?);
    let far = network.far(port).and_then(|far| Some((far, lossless(network, far)?)));
    let needed =
        norms.carrying.map_or(norms.lossless, |(priority, _)| Priorities::from_iter([priority]));
    let is_odd = !needed.is_empty() && !own.overlaps(needed);
    let text = format!("PFC is on for {own} at {}", scene.place(port));
    match far {
        // Of two ends that have nothing in common, the host is the likelier to be wrong.
        Some((far, theirs))
            if !theirs.is_empty()
                && !own.overlaps(theirs)
                && (is_odd
                    || needed.is_empty()
                        && (own.is_empty()
                            || network.is_on_switch(far) && !network.is_on_switch(port))) =>
        {
            Some(format!("{text}, and for {theirs} at {}", scene.place(far)))
        }
        _ => is_odd.then(|| format!("{text}; most ports have it on for {needed}")),
    }
}

fn wrong_setting<'a>(
    scene: Scene<'a>,
    port: &Port<'a>,
    norms: &Norms,
    lossless: Priorities,
) -> Option<String> {
    let (network, place) = (scene.network, || scene.place(port));
    let far_trust = network.far(port).and_then(|far| setting(network, far, |it| it.trust));
    let has_vlan =
        || network.node_with(port).interfaces().any(|it| it.parent.as_ref() == Some(&port.name));
    let is_right = || busiest(port).is_some_and(|(priority, _)| lossless.has(priority));
    match setting(network, port, |it| it.trust)? {
        Trust::Pcp if is_right() || has_vlan() => None,
        Trust::Pcp if norms.trusting > 1 => Some(format!(
            "{} trusts pcp; {} of hosts trust dscp",
            place(),
            counted(norms.trusting, "port")
        )),
        Trust::Pcp => (far_trust == Some(Trust::Dscp))
            .then(|| format!("{} trusts pcp, and its far end dscp", place())),
        Trust::Dscp if network.is_on_switch(port) || is_right() => None,
        Trust::Dscp => {
            let set = port.latest(|it| it.dscp).filter(|dscp| *dscp > 0);
            let dscp = set.or(norms.mapped.map(|_| USUAL_DSCP))?;
            let priority = Some(priority_of(port, dscp)).filter(|it| !lossless.has(*it))?;
            Some(format!(
                "{} gives DSCP {dscp} priority {priority}, and PFC is on for {lossless}",
                place()
            ))
        }
    }
}

fn wrong_priority<'a>(scene: Scene<'a>, port: &Port<'a>, norms: &Norms) -> Option<Reading<'a>> {
    let lossless = lossless(scene.network, port).unwrap_or(norms.lossless);
    if lossless.is_empty() {
        return None;
    }
    let stray = busiest(port).filter(|(priority, _)| !lossless.has(*priority));
    let by_traffic = || {
        let (priority, moved) = stray?;
        // TCP belongs in another priority.
        let is_rdma = match port.count(RdmaBytes) {
            Some(rdma) => 2 * rdma.amount() >= moved.amount(),
            None => norms.carrying.is_some_and(|(_, count)| count > 1) && port.device.is_some(),
        };
        is_rdma.then(|| {
            format!(
                "{} sends in priority {priority}, and PFC is on for {lossless}",
                scene.place(port)
            )
        })
    };
    let text = wrong_setting(scene, port, norms, lossless).or_else(by_traffic)?;
    Some(scene.told(port, text, &Vec::from_iter(stray.map(|(_, moved)| moved))))
}

pub fn symptoms<'a>(scene: Scene<'a>, tiers: &Tiers) -> Vec<Symptom<'a>> {
    let network = scene.network;
    let ports: Vec<&Port<'a>> =
        network.ports.iter().filter(|it| tiers.carries_roce(network, it)).collect();
    let norms = Norms::of(network, &ports);
    let mut symptoms = Vec::new();
    let mut lacking = Vec::new();
    for port in ports.iter().copied() {
        if let Some(text) = lacks_pfc(scene, port, &norms) {
            lacking.push((port, text));
        } else if let Some(reading) = wrong_priority(scene, port, &norms) {
            symptoms.push(scene.faulty(OTHER_PRIORITY, port, reading));
        }
    }
    for is_switch in [false, true] {
        let is_alike = |it: &Port<'_>| network.is_on_switch(it) == is_switch;
        let known =
            ports.iter().filter(|it| is_alike(it) && lossless(network, it).is_some()).count();
        let alike: Vec<_> = lacking.extract_if(.., |(it, _)| is_alike(it)).collect();
        let is_by_design = alike.len() >= LEAST_BY_DESIGN && 3 * alike.len() >= 2 * known;
        let drops = |port: &Port<'_>| {
            [RxDrops, PriorityDrops]
                .iter()
                .any(|it| port.counted(*it).is_some_and(|it| it.rise.is_some()))
        };
        let severity = if alike.iter().any(|(port, _)| drops(port)) { Warning } else { Info };
        for (port, text) in alike {
            let reading = scene.told(port, text, &[]);
            symptoms.push(if is_by_design {
                scene.unplaced(HALF_LOSSLESS, severity, reading)
            } else {
                scene.faulty(NO_PFC, port, reading)
            });
        }
    }
    symptoms
}
