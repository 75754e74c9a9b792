//! The fabric's links that are gone, slow or not active, as symptoms.

use super::usual_rate::{UsualRates, is_internal};
use crate::diagnose::catalog::cost::FITS;
use crate::diagnose::catalog::kind::Kind;
use crate::diagnose::catalog::measured::link;
use crate::diagnose::symptom::{Reading, Site, Symptom};
use crate::diagnose::world::World;
use crate::diagnose::world::map::Map;
use crate::model::fabric::{Link, PortId, PortState};
use crate::model::incident::Severity;
use crate::wire::rate::Rate;

/// A reading that shows a fault of the link at `port`.
pub fn faulty<'a>(
    world: &'a World<'a>,
    kind: Kind,
    port: PortId,
    reading: Reading<'a>,
) -> Symptom<'a> {
    let site = Site::Among(Vec::from_iter(world.link_at(port).map(|link| (link, FITS))));
    let reading = Reading { port: Some(port), ..reading };
    Symptom { signs: 2, ..Symptom::measured(kind, site, Severity::Warning, reading) }
}

/// A reading that shows no fault of the link at `port`, and belongs to one that others show.
pub fn incidental<'a>(
    world: &'a World<'a>,
    kind: Kind,
    severity: Severity,
    port: Option<PortId>,
    reading: Reading<'a>,
) -> Symptom<'a> {
    let ends =
        port.into_iter().flat_map(|port| [Some(port), world.map.fabric.peer(port)]).flatten();
    let switches = ends.filter(|end| world.map.fabric.is_switch(end.node));
    let parts =
        switches.filter_map(|end| world.node_at(end)).chain(port.and_then(|it| world.link_at(it)));
    let parts = parts.map(|part| (part, FITS));
    let reading = Reading { port, ..reading };
    let symptom = Symptom::measured(kind, Site::Among(Vec::from_iter(parts)), severity, reading);
    Symptom { tolerance: Some(2.0 * FITS), signs: 0, ..symptom }
}

fn gone<'a>(world: &'a World<'a>, gone: Link) -> Symptom<'a> {
    let map = &world.map;
    let mut scans = map.latest_scans().filter_map(|view| view.scan.as_ref());
    let text = if scans.any(|scan| gone.ends().iter().any(|end| scan.went_down.contains(end))) {
        format!("{} went down during the scan", map.cable(gone))
    } else {
        format!("{} was up in the baseline, and is down", map.cable(gone))
    };
    let mut symptom = faulty(world, link::GONE, map.oriented(gone)[0], Reading::of(text));
    if let Site::Among(parts) = &mut symptom.site {
        let absent = gone.ends().into_iter().filter(|end| map.changes.absent.contains(&end.node));
        parts.extend(absent.filter_map(|end| world.node_at(end)).map(|node| (node, FITS)));
    }
    symptom
}

/// Why `link` should be faster than `rate`.
fn reasons_for_more(map: &Map<'_>, link: Link, rate: Rate, usual: &UsualRates) -> Vec<String> {
    let [one, other] = link.ends().map(|end| map.fabric.port(end).and_then(|port| port.enabled));
    let enabled = one.zip(other).and_then(|(one, other)| one.shared_with(other).best());
    let faster = |other: Option<Rate>| other.filter(|it| it.megabits() > rate.megabits());
    let reasons = [
        faster(map.changes.slowed.get(&link).copied()).map(|it| format!("it ran at {it} before")),
        faster(enabled).map(|it| format!("both ends enable {it}")),
        usual.of_like_models(map, link, rate).map(|it| format!("links like it run at {it}")),
    ];
    reasons.into_iter().flatten().collect()
}

pub fn symptoms<'a>(world: &'a World<'a>) -> Vec<Symptom<'a>> {
    let map = &world.map;
    let mut symptoms: Vec<_> = map.changes.gone.iter().map(|link| gone(world, *link)).collect();
    let usual = UsualRates::of(map);
    for link in map.fabric.links().filter(|link| !map.changes.gone.contains(link)) {
        let port = map.oriented(link)[0];
        let mut states = link.ends().into_iter().filter_map(|end| map.fabric.port(end)?.state);
        if let Some(state) =
            states.find(|state| matches!(state, PortState::Init | PortState::Armed))
        {
            let reading = Reading::of(format!("{} is in {state:?}", map.cable(link)));
            symptoms.push(incidental(
                world,
                link::INACTIVE,
                Severity::Warning,
                Some(port),
                reading,
            ));
        }
        let Some(rate) = map.fabric.rate(link).filter(|_| !is_internal(map, link)) else {
            continue;
        };
        let reasons = reasons_for_more(map, link, rate, &usual);
        if !reasons.is_empty() {
            let reading = Reading::of(format!("It runs at {rate}; {}", reasons.join("; ")));
            symptoms.push(faulty(world, link::SLOW, port, reading));
        } else if let Some(guess) = usual.guess_at_more(map, link, rate) {
            let reading = Reading {
                count: 1,
                ..Reading::of(format!("{} runs at {rate}; {guess}", map.cable(link)))
            };
            // It becomes a fault if the logs show no failure.
            symptoms.push(incidental(world, link::SEEMS_SLOW, Severity::Info, Some(port), reading));
        }
    }
    symptoms
}
