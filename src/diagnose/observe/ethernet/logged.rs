//! What switches log of their links and their watchdogs, as symptoms.

use std::collections::{BTreeMap, BTreeSet};

use super::seen::Scene;
use super::storms::{self, Paused};
use crate::diagnose::catalog::cost::FITS;
use crate::diagnose::catalog::ethernet::{
    CAME_BACK, DEADLOCK, FLAPPING, LOGGED_DOWN, LOGGED_STORM,
};
use crate::diagnose::catalog::kind::Kind;
use crate::diagnose::catalog::logged;
use crate::diagnose::episode;
use crate::diagnose::observe::host::IDLE_TOLERANCE;
use crate::diagnose::record::Record;
use crate::diagnose::symptom::{Reading, Site, Symptom, Testimony};
use crate::diagnose::world::World;
use crate::diagnose::world::ethernet::{Port, logging_switch};
use crate::model::counters::LEAST_FLAPS;
use crate::model::incident::Severity::{Error, Info, Warning};
use crate::model::source::Source;
use crate::model::time::{HOUR, MINUTE, Span};
use crate::model::topic::Topic;

/// A watchdog fires again within seconds for as long as a storm lasts.
const STORM_GAP: i64 = 10 * MINUTE;
/// No server or switch restarts in less.
const QUICKEST_RESTART: i64 = MINUTE;

type Records<'a> = Vec<&'a Record<'a>>;

/// The index of the port that a switch's record tells of.
pub fn port_of(world: &World<'_>, record: &Record<'_>) -> Option<usize> {
    let it = Some(record.signature)
        .filter(|it| it.source == Source::EthernetSwitch && it.topic != Topic::Notice)?;
    let switch = logging_switch(it.host.as_deref(), record.input(), &world.map.host_names);
    world.map.ethernet.named(&switch)?.by_name.get(it.device.as_deref()?).copied()
}

fn is(topic: Topic) -> impl Fn(&&Record<'_>) -> bool {
    move |record| record.signature.topic == topic
}

fn count(records: &Records<'_>, topic: Topic) -> u64 {
    records.iter().copied().filter(is(topic)).map(|it| it.tally.count).sum()
}

fn routine(records: Records<'_>) -> Symptom<'_> {
    Symptom {
        severity: Info,
        ..Symptom::logged(logged::routine(records[0].signature), Site::Unplaced, records)
    }
}

/// How often the link went down. Both ends log that, and SONiC does so twice.
fn downs(records: &Records<'_>) -> u64 {
    let mut by_line: BTreeMap<_, u64> = BTreeMap::new();
    for it in records.iter().copied().filter(is(Topic::LinkDown)) {
        *by_line
            .entry((it.host, it.signature.failure().and_then(|it| it.call.as_ref())))
            .or_default() += it.tally.count;
    }
    by_line.into_values().max().unwrap_or(0)
}

/// Whether a reading shows the link up after `last`, or at a time that is not known.
fn is_read_up<'a>(scene: Scene<'a>, port: &Port<'a>, last: &Record<'_>) -> bool {
    let ends = [Some(port), scene.network.far(port)].into_iter().flatten();
    let mut readings =
        ends.filter_map(|it| it.latest_or_least(|it| it.is_up)).filter(|(is_up, _)| *is_up);
    let timeline = &scene.world.timeline;
    readings.any(|(_, source)| {
        let taken = source.taken.map(|it| timeline.period(Span::at(it), source.input));
        taken
            .zip(last.period)
            .is_none_or(|(taken, down)| down.is_followed_by(taken, (0, i64::MAX)) != Some(false))
    })
}

/// One stretch of a link's changes. `is_last` if nothing of it was logged later.
fn changes<'a>(
    scene: Scene<'a>,
    port: &'a Port<'a>,
    records: Records<'a>,
    is_last: bool,
) -> Symptom<'a> {
    let end = |topic| {
        records
            .iter()
            .copied()
            .filter(is(topic))
            .max_by_key(|it| (it.period.map(|it| it.last), it.tally.sample.instance.line))
    };
    let (Some(down), up) = (end(Topic::LinkDown).or(end(Topic::PortClosed)), end(Topic::LinkUp))
    else {
        return routine(records);
    };
    let closed = end(Topic::PortClosed);
    let count = |topic| count(&records, topic);
    let is_back = match up.and_then(|up| up.period.zip(down.period)) {
        Some((up, down)) => up.last >= down.last,
        None => up.is_some() && count(Topic::LinkUp) >= count(Topic::LinkDown),
    };
    let is_back = is_back || !is_last || is_read_up(scene, port, down);
    let is_stale = down.period.is_some_and(|it| scene.world.timeline.is_stale(it));
    let flaps = downs(&records).saturating_sub(count(Topic::PortClosed));
    let (kind, severity) = match closed {
        _ if flaps >= LEAST_FLAPS => (FLAPPING, Warning),
        Some(record) => (logged::of(record.signature), Info),
        None if is_back => (CAME_BACK, Info),
        // The map has no cable there, so it was unplugged for good.
        None if is_stale && port.far.is_none() && scene.world.graph.link_count() > 0 => {
            (LOGGED_DOWN, Info)
        }
        None => (LOGGED_DOWN, Warning),
    };
    let mut site = scene.site(port);
    if let (Site::Among(parts), Some(far)) =
        (&mut site, scene.network.far(port).and_then(|it| it.id))
    {
        let has_logged = records.iter().any(|it| port_of(scene.world, it) == port.far);
        let is_brief = up
            .and_then(|up| up.period.zip(down.period))
            .is_some_and(|(up, down)| down.is_followed_by(up, (0, QUICKEST_RESTART)) == Some(true));
        parts.extend(
            scene.world.node_at(far).filter(|_| !has_logged && !is_brief).map(|node| (node, FITS)),
        );
    }
    Symptom {
        severity,
        signs: if port.far.is_some() { 2 } else { 1 },
        tolerance: (severity == Info).then_some(IDLE_TOLERANCE),
        testimony: if severity == Info { Testimony::IfTimed } else { Testimony::Firm },
        ..Symptom::logged(kind, site, records)
    }
}

/// A module warns whenever its far end restarts, and then clears the warning.
fn low_light<'a>(scene: Scene<'a>, port: &'a Port<'a>, mut records: Records<'a>) -> Symptom<'a> {
    records.sort_by_key(|it| it.signature.topic != Topic::LowLight);
    if count(&records, Topic::LowLight) <= count(&records, Topic::LowLightOver) {
        return routine(records);
    }
    Symptom {
        severity: Warning,
        ..Symptom::logged(logged::of(records[0].signature), scene.site(port), records)
    }
}

/// The storms behind one stretch of watchdogs' records.
fn watchdogs<'a>(scene: Scene<'a>, records: Vec<(usize, &'a Record<'a>)>) -> Vec<Symptom<'a>> {
    let mut by_port: BTreeMap<usize, Records<'a>> = BTreeMap::new();
    records.into_iter().for_each(|(port, record)| by_port.entry(port).or_default().push(record));
    let network = scene.network;
    let paused = Paused::new(network, by_port.keys().copied());
    let mut firsts: Vec<usize> =
        by_port.keys().copied().filter(|it| paused.is_first(*it)).collect();
    firsts.sort_by_key(|it| {
        network.far(&network.ports[*it]).is_none_or(|far| network.is_on_switch(far))
    });
    let (mut taken, mut symptoms) = (BTreeSet::new(), Vec::new());
    for first in firsts {
        let Some(records) = by_port.remove(&first) else { continue };
        let (held, port) = (paused.behind(first, &mut taken), &network.ports[first]);
        let reading = Reading {
            port: network.far(port).and_then(|it| it.id).or(port.id),
            culprit: Some(storms::sender(network, first)),
            held_links: storms::links(scene.world, &held),
            ..Reading::default()
        };
        symptoms.push(Symptom {
            echoes: held.iter().filter_map(|it| by_port.remove(it)).flatten().collect(),
            reading: Some(Box::new(reading)),
            ..Symptom::logged(LOGGED_STORM, scene.site(port), records)
        });
    }
    for records in by_port.into_values() {
        let kind = Kind { title: "switches hold each other paused", ..DEADLOCK };
        symptoms
            .push(Symptom { severity: Error, ..Symptom::logged(kind, Site::Unplaced, records) });
    }
    symptoms
}

pub fn symptoms<'a>(world: &'a World<'a>, records: &'a [Record<'a>]) -> Vec<Symptom<'a>> {
    let (scene, mut symptoms) = (Scene::of(world), Vec::new());
    let (mut by_link, mut stormed, mut over) =
        (BTreeMap::<usize, Records<'a>>::new(), Vec::new(), Vec::new());
    let mut by_module = BTreeMap::<usize, Records<'a>>::new();
    for (port, record) in records.iter().filter_map(|it| Some((port_of(world, it)?, it))) {
        match record.signature.topic {
            Topic::PauseStorm => stormed.push((port, record)),
            Topic::PauseStormOver => over.push(record),
            Topic::LowLight | Topic::LowLightOver => {
                by_module.entry(port).or_default().push(record)
            }
            _ => by_link
                .entry(scene.network.ports[port].far.unwrap_or(port).min(port))
                .or_default()
                .push(record),
        }
    }
    for records in by_link.into_values() {
        let stretches = episode::split(records, |it| it.period, (HOUR, i64::MAX));
        let count = stretches.len();
        for (index, stretch) in stretches.into_iter().enumerate() {
            let Some(port) = port_of(world, stretch[0]) else { continue };
            symptoms.push(changes(scene, &scene.network.ports[port], stretch, index + 1 == count));
        }
    }
    for stretch in episode::split(stormed, |(_, it)| it.period, (STORM_GAP, i64::MAX)) {
        symptoms.extend(watchdogs(scene, stretch));
    }
    symptoms.extend(
        by_module.into_iter().map(|(port, it)| low_light(scene, &scene.network.ports[port], it)),
    );
    symptoms.extend((!over.is_empty()).then(|| routine(over)));
    symptoms
}
