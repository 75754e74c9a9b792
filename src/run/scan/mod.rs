//! A sweep, then a second look at whatever it found suspect.

use std::io;
use std::ops::RangeInclusive;
use std::time::Duration;

use crate::diagnose::world::map::LIVE;
use crate::model::counters::errors;
use crate::model::evidence::Evidence;
use crate::model::fabric::{Fabric, Link, PortId};
use crate::model::incident::Suspect;
use crate::probe::Transport;
use crate::probe::sweep::Sweep;
use crate::wire::counter::Sign;

/// At 2% loss each way, this many requests lose eight, and all get through once in 3,000 tests.
const TEST_REQUESTS: usize = 200;
const MAX_TESTED_LINKS: usize = 24;
/// Testing one link can reveal another on the path to it.
const MAX_ROUNDS: usize = 3;
/// A sweep may cross a link between switches only twice, which a loss of one in ten mostly survives.
/// So this many more requests are shared among those links, and more once any was lost.
const SPARE_REQUESTS: usize = 2048;
const SPARE_REQUESTS_AFTER_LOSS: usize = 16_384;
/// Fewer for each link add little, and more find only what `--probes` is for.
const USEFUL_CROSSINGS: RangeInclusive<usize> = 4..=24;

#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub routes: bool,
    /// Whether to read each port's error rates and module.
    pub phy: bool,
    pub interval: Option<Duration>,
    /// How many more requests to send across every link.
    pub probes: usize,
    /// The links that other evidence speaks against, the worst first.
    pub suspects: Vec<Link>,
}

/// The cables that logs speak against.
pub fn logged_suspects(evidence: &Evidence) -> Vec<Link> {
    if evidence.log.records() == 0 {
        return Vec::new();
    }
    let incidents = crate::diagnose(evidence);
    let logged = incidents.iter().filter(|incident| incident.count > 0);
    let link = |suspect: &Suspect| {
        let Suspect::Link { ends } = suspect else { return None };
        let [near, far] = ends.each_ref().map(|end| Some(PortId::new(end.guid?, end.port?)));
        Some(Link::new(near?, far?))
    };
    logged.flat_map(|incident| &incident.suspects).filter_map(link).collect()
}

/// The untested suspects: up to `limit` each of the plan's, of those with the highest share of
/// losses, and of those with the most errors.
fn suspects<T: Transport>(
    sweep: &Sweep<'_, T>,
    plan: &Plan,
    tested: &[Link],
    limit: usize,
) -> Vec<Link> {
    let fabric = &sweep.fabric;
    let damaged = fabric.ports().filter_map(|(id, port)| {
        let counts = errors(port.counters.as_ref().filter(|it| !it.is_empty())?, None)
            .into_iter()
            .filter(|count| count.counter.sign == Sign::Damage);
        Some((fabric.link(id)?, counts.map(|count| count.value).max()? as f64))
    });
    let is_up = |link: &&Link| fabric.link(link.ends()[0]) == Some(**link);
    let planned = plan.suspects.iter().filter(is_up).filter(|link| !tested.contains(link));
    let mut links: Vec<Link> = planned.take(limit).copied().collect();
    for mut ranked in [Vec::from_iter(sweep.loss_rates()), damaged.collect()] {
        ranked.retain(|(link, score)| *score > 0.0 && !tested.contains(link));
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        links.extend(ranked.into_iter().take(limit).map(|(link, _)| link));
    }
    links.sort();
    links.dedup();
    links
}

fn cross_links<T: Transport>(sweep: &mut Sweep<'_, T>, plan: &Plan) -> io::Result<()> {
    let fabric = &sweep.fabric;
    // Suspects get a test of their own, which ends early, as each loss costs a timeout.
    let suspects = suspects(sweep, plan, &[], MAX_TESTED_LINKS);
    let is_trunk = |link: &Link| {
        link.ends().iter().all(|end| fabric.is_switch(end.node)) && !suspects.contains(link)
    };
    let (trunks, others): (Vec<Link>, Vec<Link>) = fabric.links().partition(is_trunk);
    let spare = if sweep.has_losses() { SPARE_REQUESTS_AFTER_LOSS } else { SPARE_REQUESTS };
    let share = (spare / trunks.len().max(1)).min(*USEFUL_CROSSINGS.end());
    let crossings = if USEFUL_CROSSINGS.contains(&share) { share } else { 0 };
    for (links, times) in [(trunks, plan.probes.max(crossings)), (others, plan.probes)] {
        if times > 0 {
            sweep.cross(&links, times)?;
        }
    }
    Ok(())
}

/// `wait` lets the time between two readings of the counters pass.
pub fn scan<T: Transport>(
    mut sweep: Sweep<'_, T>,
    plan: &Plan,
    wait: impl FnOnce(Duration),
) -> io::Result<Fabric> {
    sweep.discover(None)?;
    if sweep.scan.cut_short.is_none() {
        let ports: Vec<PortId> = sweep.fabric.linked_ports().map(|(id, _)| id).collect();
        let start = sweep.exchange.transport.now();
        sweep.read_counters(&ports)?;
        cross_links(&mut sweep, plan)?;
        let mut tested = Vec::new();
        for _ in 0..MAX_ROUNDS {
            let links = suspects(&sweep, plan, &tested, MAX_TESTED_LINKS);
            if links.is_empty() {
                break;
            }
            sweep.test(&links, TEST_REQUESTS)?;
            tested.extend(links);
        }
        if !tested.is_empty() {
            sweep.scan.untested_links = suspects(&sweep, plan, &tested, usize::MAX).len();
        }
        if plan.routes {
            sweep.read_routes(None)?;
        }
        if let Some(interval) = plan.interval {
            wait(interval.saturating_sub(sweep.exchange.transport.now() - start));
            sweep.scan.seconds = Some((sweep.exchange.transport.now() - start).as_secs_f64());
        }
        let mut ends: Vec<_> = tested.iter().flat_map(|link| link.ends()).collect();
        ends.sort();
        sweep.read_counters(if plan.interval.is_some() { &ports } else { &ends })?;
        sweep.look_for_changes(&tested)?;
        // Last, so that a node which drops these requests cannot upset the pace of the others.
        if plan.phy {
            sweep.read_phy()?;
        }
    }
    Ok(Fabric { input: LIVE.into(), ..sweep.finish() })
}

#[cfg(test)]
mod tests;
