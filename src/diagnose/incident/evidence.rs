//! Why an incident is believed, and what followed from it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::group::Group;
use super::lines;
use crate::diagnose::catalog::causes::ethernet::PAUSE_STORM;
use crate::diagnose::catalog::kind::Nature;
use crate::diagnose::catalog::measured::link;
use crate::diagnose::counters::{self, Badness};
use crate::diagnose::describe;
use crate::diagnose::record::{Record, count};
use crate::diagnose::symptom::Symptom;
use crate::diagnose::words::{after, capped, few};
use crate::diagnose::world::World;
use crate::diagnose::world::component::Component;
use crate::model::incident::Observation;
use crate::model::source::Role;
use crate::model::topic::Topic;
use crate::wire::number::counted;

fn is_presence(record: &Record<'_>) -> bool {
    matches!(record.signature.topic, Topic::PortRemoved | Topic::PortAdded)
}

fn failed_pairs(group: &Group<'_, '_>) -> Option<Observation> {
    let records = group.records(|symptom| symptom.pair().is_some());
    let first = records.first()?;
    let pairs: BTreeSet<_> =
        records.iter().map(|it| (Some(it.host).min(it.peer), Some(it.host).max(it.peer))).collect();
    let finding = group.first();
    let is_exact = |(index, symptom): &(usize, &Symptom<'_>)| {
        symptom.pair().is_none()
            || finding.fault.and_then(|it| it.offer(*index)).is_some_and(|it| it.is_on_known_path)
    };
    let how = match finding.symptoms.iter().all(is_exact) {
        _ if finding.cause() == Some(&PAUSE_STORM) => "each can take a path that it holds up",
        true => "all their routes cross it",
        false => "each can take a path through it",
    };
    let hosts = after(" on ", few(records.iter().filter_map(|it| it.host_name()), "host"));
    let (source, what) = (first.signature.source.title(), describe::what(first.signature));
    Some(lines::at(
        first,
        format!("{} failed ({source}{hosts}: {what}); {how}", counted(pairs.len(), "host pair")),
    ))
}

fn is_lost_request(symptom: &Symptom<'_>) -> bool {
    symptom.kind.nature == Nature::Loss && !symptom.records.is_empty()
}

fn lost_requests(world: &World<'_>, group: &Group<'_, '_>) -> Option<Observation> {
    let lost = group.records(is_lost_request);
    let length = |it: &Record<'_>| Some(it.signature.management()?.dr_path.as_ref()?.exits().len());
    let shortest = lost.iter().min_by_key(|record| length(record).unwrap_or(usize::MAX))?;
    let is_overload = group.first().place() == Some(Component::Manager);
    let text = format!(
        "{} lost {} on {} {}, such as: {}",
        shortest.signature.source.title(),
        counted(count(&lost), "request"),
        counted(group.symptoms().filter(|it| is_lost_request(it)).count(), "route"),
        if is_overload { "all over the subnet" } else { "through it" },
        lines::what(world, shortest)
    );
    Some(lines::at(shortest, text))
}

fn lost_probes(group: &Group<'_, '_>) -> Option<Observation> {
    let routes = || group.symptoms().filter_map(Symptom::probed);
    let worst = &routes().max_by_key(|route| route.lost)?.path;
    let lost: u64 = routes().map(|route| u64::from(route.lost)).sum();
    let sent = lost + routes().map(|route| u64::from(route.answered)).sum::<u64>();
    let through = if group.first().place().is_some() { " through it" } else { "" };
    let routes = counted(routes().count(), "route");
    Some(
        format!("The scan lost {lost} of {sent} requests on {routes}{through}, such as {worst}")
            .into(),
    )
}

fn readings(group: &Group<'_, '_>) -> Vec<Observation> {
    let mut readings: Vec<_> =
        group.symptoms().filter_map(|it| Some((it.kind.nature, it.reading.as_ref()?))).collect();
    readings.sort_by_key(|(nature, it)| {
        (*nature == Nature::Background, it.badness.is_some(), Reverse(it.badness))
    });
    capped(readings.into_iter().flat_map(|(_, reading)| reading.lines.iter().cloned()))
}

/// The counters that go with the records' statuses, and the processes that own their queue pairs.
fn on_hosts(world: &World<'_>, records: &[&Record<'_>]) -> Vec<Observation> {
    let (mut lines, mut seen) = (BTreeSet::new(), BTreeSet::new());
    for record in records {
        let Some(view) = world.view(record.host) else { continue };
        let Some(device) = record.device.and_then(|name| view.now.device(name)) else { continue };
        let status = record.signature.status();
        if status.is_some() && seen.insert((&view.now.name, &device.name, status)) {
            let place = format!("{} {}", view.now.name, device.name);
            let counts = view.counts(device).into_iter().map(|(_, count)| count);
            for count in counts.filter(|it| it.rise != Some(0) && it.counter.status == status) {
                lines.insert((
                    Reverse(Badness::of(&count)),
                    counters::describe(&count, &place, view.seconds()),
                ));
            }
        }
        let own = record.tally.sample.instance.qpn;
        for (qpn, owner) in device.queue_pairs.iter().filter(|(qpn, _)| Some(*qpn) == own) {
            lines.insert((
                Reverse(Badness::default()),
                format!("QP {qpn} on {} belongs to {owner}", device.name),
            ));
        }
    }
    capped(lines.into_iter().map(|(_, text)| text))
}

/// The hosts that a scan could not reach behind `part`.
fn hidden<'w>(world: &'w World<'_>, part: Option<Component<'_>>) -> Vec<&'w str> {
    let map = &world.map;
    let mut frontier = match part {
        Some(Component::Switch(node)) => vec![world.graph.guid(node)],
        Some(Component::Link(link)) => {
            world.graph.switches_of(link).map(|it| world.graph.guid(it)).collect()
        }
        _ => Vec::new(),
    };
    let mut seen = BTreeSet::new();
    while let Some(node) = frontier.pop() {
        if map.changes.absent.contains(&node) && seen.insert(node) && map.fabric.is_switch(node) {
            frontier.extend(map.fabric.cables(node).map(|(_, far)| far.node));
        }
    }
    seen.into_iter().filter_map(|node| Some(map.host(node)?.0)).collect()
}

fn presences(world: &World<'_>, records: &[&Record<'_>]) -> Vec<Observation> {
    let (map, mut lines) = (&world.map, Vec::new());
    for (topic, verb) in [(Topic::PortRemoved, "removed"), (Topic::PortAdded, "found")] {
        let mut records =
            records.iter().filter(|record| record.signature.topic == topic).peekable();
        let Some(first) = records.peek().copied() else { continue };
        let nodes = records.filter_map(|record| record.node(world)).map(|port| port.node);
        let names =
            few(nodes.map(|it| map.host(it).map_or(map.name(it), |(host, _)| host)), "node");
        let names = names.as_deref().unwrap_or("ports that the topology lacks");
        lines.push(lines::at(first, format!("OpenSM {verb} {names}")));
    }
    lines
}

pub struct Account {
    pub evidence: Vec<Observation>,
    pub consequences: Vec<Observation>,
}

pub fn of(world: &World<'_>, group: &Group<'_, '_>) -> Account {
    let place = group.first().place();
    let is_on_paths = matches!(place, Some(Component::Link(_) | Component::Switch(_)));
    let is_summed_up = |it: &Symptom<'_>| is_on_paths && it.pair().is_some() || is_lost_request(it);
    let is_traffic = |it: &Symptom<'_>| it.kind.nature == Nature::Traffic;
    let mut own = group.records(|it| !is_summed_up(it) && !is_traffic(it));
    own.extend(group.records(|it| !is_summed_up(it) && is_traffic(it)));
    // A driver's line on the same error is more of the same.
    let stages: BTreeSet<_> = own.iter().map(|record| record.stage()).collect();
    let (twins, mut echoes): (Vec<&Record<'_>>, Vec<_>) = group
        .echoes()
        .into_iter()
        .partition(|it| stages.contains(&it.stage()) && it.signature.source.role() == Role::Driver);
    own.extend(twins);
    let mut port_changes = Vec::new();
    if place.is_some() && world.graph.link_count() > 0 {
        port_changes.extend(
            own.extract_if(.., |it| is_presence(it))
                .chain(echoes.extract_if(.., |it| is_presence(it))),
        );
    }

    let mut evidence = Vec::from_iter(failed_pairs(group).filter(|_| is_on_paths));
    evidence.extend(lost_requests(world, group));
    evidence.extend(lost_probes(group));
    evidence.extend([readings(group), lines::of(world, &own), on_hosts(world, &own)].concat());

    let read = group.symptoms().filter_map(|it| it.reading.as_ref());
    let mut consequences = capped(read.flat_map(|it| it.consequences.iter().cloned()));
    if let Some(hosts) = few(hidden(world, place), "host") {
        consequences.push(
            format!("The scan could not reach {hosts} behind it; they may be healthy").into(),
        );
    }
    let aftermath = group.0.iter().flat_map(|finding| &finding.aftermath);
    let inactive = aftermath.filter(|symptom| symptom.kind.id() == link::INACTIVE.id()).count();
    if inactive > 0 {
        let links = counted(inactive, "link");
        consequences.push(
            format!("The subnet manager has not activated {links}, perhaps because of it").into(),
        );
    }
    let target = if evidence.is_empty() { &mut evidence } else { &mut consequences };
    target.extend(presences(world, &port_changes));
    consequences.extend(lines::of(world, &echoes));
    Account { evidence, consequences }
}
