//! A link of the subnet, by a test of it.

use std::collections::{BTreeMap, BTreeSet};

use super::checks;
use crate::diagnose::catalog::causes::site::MISCABLED;
use crate::diagnose::catalog::expected::{cabling, is_among};
use crate::diagnose::parts::Parts;
use crate::diagnose::symptom::{Site, Symptom};
use crate::diagnose::words::after;
use crate::diagnose::world::World;
use crate::diagnose::world::component::HostId;
use crate::diagnose::world::map::Map;
use crate::model::counters::errors;
use crate::model::fabric::{Fabric, Link, PortId, PortState};
use crate::model::part::PartName;
use crate::model::verification::{Aspect, Check, Checked, Crossings, Grade};
use crate::wire::number::grouped;

/// If another link on the route lost them, so many in a row all fall on the requests that cross this
/// one, and none on those that stop short of it, once in 32 tests.
const SURE_LOSSES: usize = 5;

/// One port of each link that `part` names, a switch's where there is one.
pub fn ports(map: &Map<'_>, part: &PartName) -> Vec<PortId> {
    let near = |port| map.fabric.link(port).map_or(port, |link| map.oriented(link)[0]);
    let named = Parts::of(map).index().ports(part).into_iter();
    // An adapter's spare port has no link, and never had.
    let is_meant =
        |port: &PortId| map.fabric.is_switch(port.node) || map.fabric.peer(*port).is_some();
    Vec::from_iter(BTreeSet::from_iter(named.filter(is_meant).map(near)))
}

fn probes(crossings: Crossings) -> Check {
    let Crossings { sent, lost, lost_before } = crossings;
    let (result, text) = match (sent, lost, lost_before) {
        (0, ..) => (Grade::Unknown, "None could be sent".to_owned()),
        (_, 0, _) => (Grade::Pass, format!("{} sent, none lost", grouped(sent as u64))),
        (_, SURE_LOSSES.., 0) => (Grade::Fail, format!("{lost} of {} lost", grouped(sent as u64))),
        (_, _, 0) => (
            Grade::Unknown,
            format!(
                "{lost} of {} lost, perhaps on the way to it; more --probes would tell",
                grouped(sent as u64)
            ),
        ),
        _ => (
            Grade::Unknown,
            format!(
                "{lost} of {} lost, but so were {lost_before} that stop short of it; `ibwhy scan` finds where",
                grouped(sent as u64)
            ),
        ),
    };
    Check::new(Aspect::Probes, result, text)
}

fn counters(map: &Map<'_>, now: &Fabric, link: Link) -> Check {
    let (mut counts, mut unread) = (Vec::new(), Vec::new());
    for end in link.ends() {
        let place = map.end(end).to_string();
        match now.port(end).and_then(|it| it.counters.as_ref().zip(it.counters_before.as_ref())) {
            Some((now, before)) => {
                counts.extend(errors(now, Some(before)).into_iter().map(|it| (place.clone(), it)))
            }
            None => unread.push(place),
        }
    }
    let check = checks::errors(counts, now.scan.as_ref().and_then(|it| it.seconds).unwrap_or(0.0));
    if unread.is_empty() || check.result == Grade::Fail {
        return check;
    }
    let text = format!("The counters of {} could not be read twice", unread.join(" and "));
    Check::new(Aspect::Errors, Grade::Unknown, text)
}

/// Why the link at `port` cannot be tested, if it cannot.
fn unusable(now: &Fabric, port: PortId) -> Option<Check> {
    let state = now.port(port).and_then(|it| it.state);
    let far_state = now.peer(port).and_then(|far| now.port(far)?.state);
    let (result, text) = match (state.into_iter().chain(far_state).min(), now.peer(port)) {
        (None, _) if now.nodes.contains_key(&port.node) => {
            (Grade::Unknown, "The switch has no such port, or did not answer for it")
        }
        (None, _) => (Grade::Unknown, "Its switch was not reached"),
        (Some(PortState::Down), _) => (Grade::Fail, "Down"),
        (Some(_), None) => (Grade::Fail, "Up, but nothing behind it answers"),
        (Some(PortState::Active), Some(_)) => return None,
        (Some(_), Some(_)) => (Grade::Unknown, "Up, but no subnet manager has activated it yet"),
    };
    Some(Check::new(Aspect::Link, result, text))
}

fn of_link(
    world: &World<'_>,
    now: &Fabric,
    link: Link,
    faults: &[&Symptom<'_>],
    crossings: Crossings,
) -> Vec<Check> {
    let is_miscabled =
        |it: &Symptom<'_>| it.kind.explains.first().is_some_and(|row| row.cause == &MISCABLED);
    let qualities = link.ends().into_iter().filter_map(|end| now.port(end)?.quality.as_deref());
    let modules: Vec<_> = qualities.filter_map(|quality| quality.module.as_ref()).collect();
    let mut all = vec![checks::rate(faults, now.rate(link).map(|rate| rate.to_string()))];
    all.extend(checks::failed(Aspect::Cabling, faults, is_miscabled));
    all.extend([
        probes(crossings),
        counters(&world.map, now, link),
        checks::light(faults, &modules),
    ]);
    all
}

/// The adapters of `part` that should be in the subnet, and are not.
fn unlinked(faults: &[Symptom<'_>], part: &PartName, ports: &[PortId]) -> Vec<Checked> {
    let of_symptom = |it: &Symptom<'_>| {
        let Site::At(own) = &it.site else { return None };
        let HostId::Named(host) = own.host else { return None };
        let name = format!("{host}{}", after(" ", own.device));
        let is_named = [host, &name].iter().any(|name| part.is(&PartName::new(name)));
        let is_told = it.reading.as_ref()?.port.is_some_and(|port| ports.contains(&port));
        let is_unlinked =
            |it: &Symptom<'_>| is_among(it.kind, &[cabling::UNLINKED, cabling::ABSENT]);
        let check =
            checks::failed(Aspect::Link, &[it], is_unlinked).filter(|_| is_named && !is_told)?;
        Some(Checked { part: name, checks: vec![check] })
    };
    faults.iter().filter_map(of_symptom).collect()
}

/// `now` is the test's own view, and the latest of `world`. Empty if `part` names no link.
pub fn judge(
    world: &World<'_>,
    now: &Fabric,
    part: &PartName,
    tested: &BTreeMap<Link, Crossings>,
) -> Vec<Checked> {
    let (map, faults) = (&world.map, checks::faults(world));
    let ports = ports(map, part);
    let checked = |port: &PortId| {
        let ends = [Some(*port), map.fabric.peer(*port)];
        let is_there = |it: &&Symptom<'_>| {
            it.reading.as_ref().is_some_and(|it| it.port.is_some() && ends.contains(&it.port))
        };
        let faults: Vec<_> = faults.iter().filter(is_there).collect();
        let checks = match (unusable(now, *port), now.link(*port)) {
            (None, Some(link)) => {
                of_link(world, now, link, &faults, tested.get(&link).copied().unwrap_or_default())
            }
            (check, _) => Vec::from_iter(check),
        };
        let name = map
            .fabric
            .link(*port)
            .map_or_else(|| map.end(*port).to_string(), |it| map.cable(it).to_string());
        Checked { part: name, checks }
    };
    ports.iter().map(checked).chain(unlinked(&faults, part, &ports)).collect()
}
