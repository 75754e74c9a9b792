//! What speaks against a fault: links of a node that show nothing, and counters that stay clean.

use std::collections::BTreeSet;

use super::offer::Offer;
use crate::diagnose::catalog::causes::{network, peer};
use crate::diagnose::catalog::cost::{Cost, FITS};
use crate::diagnose::catalog::kind::Nature;
use crate::diagnose::catalog::weights::{
    CLEAN_COUNTERS, MOST_QUIET, MOST_QUIET_IN_JOB, NONE_CANCELLED, QUIET_LINK,
};
use crate::diagnose::symptom::{Site, Symptom};
use crate::diagnose::world::World;
use crate::diagnose::world::component::Component;
use crate::diagnose::world::graph::LinkId;
use crate::diagnose::world::map::LIVE;
use crate::model::counters::errors;
use crate::model::fabric::PortId;
use crate::model::time::Span;
use crate::wire::counter::Sign;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Objection {
    /// So many of the node's links show nothing.
    QuietLinks(usize),
    CleanCounters,
    NoneCancelled,
    /// A scan's requests got through it.
    Answers,
}

pub type Objections = Vec<(Objection, Cost)>;

/// The links on which `symptom` shows.
fn links_shown<'a>(world: &'a World<'a>, symptom: &Symptom<'a>) -> Vec<Component<'a>> {
    let mut ports = symptom.entered.clone();
    let mut links = Vec::new();
    match &symptom.site {
        _ if symptom.kind.nature == Nature::Background && symptom.reading.is_some() => {}
        Site::At(endpoint) => ports.extend(&endpoint.ports),
        Site::Between(own, peer) => {
            ports.extend(own.ports.iter().chain(peer.iter().flat_map(|it| &it.ports)))
        }
        // A loss on the way out of a node says nothing of that node, so losses count by `entered`.
        Site::Among(parts) if symptom.kind.nature != Nature::Loss => {
            links.extend(
                parts.iter().filter(|(_, cost)| *cost <= 2.0 * FITS).map(|(part, _)| *part),
            );
        }
        Site::Among(_) | Site::Unplaced => {}
    }
    links.extend(ports.into_iter().filter_map(|port| world.link_at(port)));
    links
}

fn quiet_links<'a>(
    world: &'a World<'a>,
    node: Component<'a>,
    symptoms: &[&Symptom<'a>],
) -> (Objection, Cost) {
    let shown: BTreeSet<_> = symptoms.iter().flat_map(|it| links_shown(world, it)).collect();
    let is_quiet = |port: &PortId| {
        !world.map.changes.absent.contains(&port.node)
            && world.link_at(*port).is_some_and(|link| !shown.contains(&link))
    };
    let quiet = world.ports_of(node).into_iter().filter(is_quiet).count();
    let is_of_hosts = symptoms
        .iter()
        .all(|it| !matches!(it.site, Site::Among(_)) || it.kind.nature == Nature::Background);
    let most = if is_of_hosts { MOST_QUIET_IN_JOB } else { MOST_QUIET };
    // A node that fits no better than one of its links is the lesser suspect.
    (Objection::QuietLinks(quiet), FITS + (QUIET_LINK * quiet as f64).min(most))
}

/// Whether both ends' counters were read after `symptom`, and count no damage.
fn has_clean_counters(world: &World<'_>, link: LinkId, symptom: &Symptom<'_>) -> bool {
    world.ends(link).into_iter().all(|end| {
        let is_later = world.map.counted_in(end).is_some_and(|(input, taken)| match taken {
            Some(taken) if input != LIVE => {
                let read = world.timeline.period(Span::at(taken), input);
                symptom
                    .period
                    .is_some_and(|it| read.is_followed_by(it, (0, i64::MAX)) == Some(false))
            }
            _ => true,
        });
        let counters = world.map.fabric.port(end).and_then(|port| port.counters.as_ref());
        let is_clean = counters.is_some_and(|now| {
            !errors(now, None)
                .iter()
                .any(|count| matches!(count.counter.sign, Sign::Damage | Sign::Flap))
        });
        is_later && is_clean
    })
}

/// What speaks against the fault that `offers` share.
pub fn objections<'a>(
    world: &'a World<'a>,
    symptoms: &[Symptom<'a>],
    offers: &[Offer<'a>],
) -> Objections {
    let Offer { cause, at, .. } = offers[0];
    let symptoms: Vec<&Symptom<'a>> = offers.iter().map(|offer| &symptoms[offer.symptom]).collect();
    let shows = |nature| symptoms.iter().any(|symptom| symptom.kind.nature == nature);
    let takes_all_links =
        [&network::DEAD_SWITCH, &peer::HOST_REBOOTED, &peer::HUNG_ADAPTER].contains(&cause);
    let is_only_traffic =
        || symptoms.iter().all(|it| matches!(it.kind.nature, Nature::Traffic | Nature::Background));
    match at {
        Component::Switch(_) | Component::Host(_) if takes_all_links && !shows(Nature::Death) => {
            vec![quiet_links(world, at, &symptoms)]
        }
        Component::Link(link)
            if cause == &network::BAD_CABLE
                && shows(Nature::Traffic)
                && is_only_traffic()
                && has_clean_counters(world, link, symptoms[0]) =>
        {
            vec![(Objection::CleanCounters, CLEAN_COUNTERS)]
        }
        Component::Manager if !shows(Nature::Local) => {
            vec![(Objection::NoneCancelled, NONE_CANCELLED)]
        }
        _ => Vec::new(),
    }
}
