//! Clues from the state of the fabric: a scan's losses, counters, rates, and changes.

use std::collections::BTreeMap;

use super::clue::{Clue, FAULT, FITS, Inquiry, Part, Sign, node_part};
use crate::diagnose::counters::{Badness, describe};
use crate::diagnose::fabric::map::{LIVE, Map};
use crate::model::counters::errors;
use crate::model::fabric::{Fabric, Link};
use crate::model::incident::Observation;
use crate::wire::counter;
use crate::wire::rate::Rate;

/// The cost of a request that is lost for no reason: once in about 8,000.
const STRAY_LOSS: f64 = 9.0;
/// A link is unlike its kind if there are this many, and only one, or one in ten, differs.
const LEAST_ALIKE: usize = 8;
const ODD_ONE_IN: usize = 10;

fn direct<'a>(sign: Sign, candidates: Vec<Part>, is_sure: bool, words: Observation) -> Clue<'a> {
    // A clue that is not sure opens no incident, and joins one that others open.
    let unexplained = if is_sure { 2.0 * FAULT } else { 2.0 * FITS };
    Clue {
        words: Some(words),
        ..Clue::new(
            sign,
            candidates.into_iter().map(|part| (part, FITS)).collect(),
            unexplained,
            Vec::new(),
        )
    }
}

/// A part's price gains the likelihood of all that crossed it, were it the one that loses them.
fn add_probes(inquiry: &mut Inquiry<'_>, map: &Map<'_>, view: &Fabric) {
    let Some(origin) =
        view.origin.filter(|_| view.is_whole && view.probes.iter().any(|probes| probes.lost > 0))
    else {
        return;
    };
    let parts_on = |probes: &crate::model::fabric::Probes| {
        let hops = Some(map.fabric.follow(origin.node, &probes.path))
            .filter(|hops| hops.len() == probes.path.exits().len());
        let parts = hops.into_iter().flatten().flat_map(|(exit, entry)| {
            node_part(map, entry).into_iter().chain([Part::Link(Link::new(exit, entry))])
        });
        parts.collect::<std::collections::BTreeSet<Part>>()
    };
    let mut totals: BTreeMap<Part, (f64, f64)> = BTreeMap::new();
    for probes in &view.probes {
        for part in parts_on(probes) {
            let total = totals.entry(part).or_default();
            *total = (total.0 + f64::from(probes.answered), total.1 + f64::from(probes.lost));
        }
    }
    for (part, (answered, lost)) in
        totals.iter().filter(|(_, (answered, lost))| *answered > 0.0 && *lost > 0.0)
    {
        *inquiry.doubts.entry(*part).or_default() -= answered * (answered / (answered + lost)).ln();
    }
    for probes in view.probes.iter().filter(|probes| probes.lost > 0) {
        let cost = |part: &Part| {
            FITS - f64::from(probes.lost)
                * (totals[part].1 / (totals[part].0 + totals[part].1)).ln()
        };
        let candidates = parts_on(probes).into_iter().map(|part| (part, cost(&part))).collect();
        inquiry.entered.extend(
            map.fabric.follow(origin.node, &probes.path).into_iter().map(|(_, entry)| entry),
        );
        let sign = Sign::Probed { answered: probes.answered, lost: probes.lost };
        let path = Some(probes.path.clone());
        inquiry.clues.push(Clue {
            path,
            ..Clue::new(sign, candidates, STRAY_LOSS * f64::from(probes.lost), Vec::new())
        });
    }
}

fn add_counters(inquiry: &mut Inquiry<'_>, map: &Map<'_>) {
    for (id, port) in map.fabric.ports() {
        let (Some(now), Some(link)) = (&port.counters, map.fabric.link(id)) else { continue };
        for count in errors(now, port.counters_before.as_ref()) {
            let is_of_link =
                matches!(count.counter.sign, counter::Sign::Damage | counter::Sign::Flap);
            // A scan's second look comes at once, so a large count that stands still is not cleared.
            let is_large = count.value >= count.counter.notable && map.seconds.is_none();
            // One reboot of either end takes a link down.
            let is_reboot = count.counter.sign == counter::Sign::Flap
                && count.rise.is_some_and(|rise| rise < 3)
                && !count.is_stuck();
            let file = map
                .counted_in
                .get(&id)
                .filter(|input| **input != LIVE)
                .map(|input| (*input).to_owned());
            let words = Observation {
                file,
                ..describe(&count, &map.end(id).to_string(), map.seconds).into()
            };
            let is_sure = is_of_link && (is_large || count.matters() && !is_reboot);
            inquiry.clues.push(Clue {
                badness: Some(if is_of_link { Badness::of(&count) } else { Badness::default() }),
                ..direct(Sign::Errors, vec![Part::Link(link)], is_sure, words)
            });
        }
    }
}

/// The rate that nearly all links between the same models of device have.
fn usual_rates(
    map: &Map<'_>,
    models: impl Fn(Link) -> [Option<u16>; 2],
) -> BTreeMap<[Option<u16>; 2], Rate> {
    let mut rates: BTreeMap<_, Vec<Rate>> = BTreeMap::new();
    map.fabric
        .links()
        .for_each(|link| rates.entry(models(link)).or_default().extend(map.fabric.rate(link)));
    let usual = rates.into_iter().filter(|(_, rates)| rates.len() >= LEAST_ALIKE).filter_map(
        |(models, mut rates)| {
            rates.sort_by_key(|rate| rate.megabits());
            let median = rates[rates.len() / 2];
            let odd = rates.iter().filter(|rate| **rate != median).count();
            (odd <= (rates.len() / ODD_ONE_IN).max(1)).then_some((models, median))
        },
    );
    usual.collect()
}

fn add_rates(inquiry: &mut Inquiry<'_>, map: &Map<'_>) {
    let models = |link: Link| map.oriented(link).map(|end| map.fabric.nodes[&end.node].device_id);
    let usual = usual_rates(map, models);
    for link in map.fabric.links().filter(|link| !map.changes.gone.contains(link)) {
        let Some(rate) = map.fabric.rate(link) else { continue };
        let [one, other] =
            link.ends().map(|end| map.fabric.port(end).and_then(|port| port.enabled));
        // With the models unknown, an older adapter may be slower, but hardly narrower.
        let like = usual
            .get(&models(link))
            .filter(|like| !models(link).contains(&None) || rate.lanes == 1 && like.lanes > 1);
        let better = [
            (map.changes.slowed.get(&link).copied(), "it ran at", " before"),
            (
                one.zip(other).and_then(|(one, other)| one.shared_with(other).best()),
                "both ends enable",
                "",
            ),
            (like.copied(), "links like it run at", ""),
        ];
        let reasons = better.into_iter().filter_map(|(other, before, after)| {
            Some(format!("{before} {}{after}", other.filter(|it| it.megabits() > rate.megabits())?))
        });
        let reasons: Vec<String> = reasons.collect();
        if !reasons.is_empty() {
            inquiry.clues.push(direct(
                Sign::Slow,
                vec![Part::Link(link)],
                true,
                format!("It runs at {rate}; {}", reasons.join("; ")).into(),
            ));
        }
    }
}

/// The inquiry into the fabric as it is, or was last saved.
pub fn inquiry<'a>(map: &Map<'_>) -> Inquiry<'a> {
    let mut inquiry = Inquiry { gone: map.changes.absent.clone(), ..Inquiry::default() };
    map.latest_scans().for_each(|view| add_probes(&mut inquiry, map, view));
    for link in &map.changes.gone {
        let absent = link.ends().into_iter().filter(|end| map.changes.absent.contains(&end.node));
        let parts = absent.filter_map(|end| node_part(map, end)).chain([Part::Link(*link)]);
        inquiry.clues.push(direct(
            Sign::Down,
            parts.collect(),
            true,
            format!("{} was up in the baseline, and is down", map.cable(*link)).into(),
        ));
    }
    add_counters(&mut inquiry, map);
    add_rates(&mut inquiry, map);
    // Answers speak against a link losing packets, and not against its rate or its counters.
    for clue in &mut inquiry.clues {
        if let (Sign::Errors | Sign::Slow, [(link, _)]) = (clue.sign, &clue.candidates[..])
            && clue.unexplained > FAULT
        {
            clue.unexplained += inquiry.doubts.get(link).unwrap_or(&0.0);
        }
    }
    inquiry
}
