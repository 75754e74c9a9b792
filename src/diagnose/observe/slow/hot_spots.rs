//! Ports that wait for credits, followed on to where the traffic stands.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnose::catalog::slow::{BACKS_UP, MEETS};
use crate::diagnose::counters::in_words;
use crate::diagnose::observe::endpoint;
use crate::diagnose::symptom::{Reading, Site, Symptom};
use crate::diagnose::words::few;
use crate::diagnose::world::World;
use crate::diagnose::world::map::LIVE;
use crate::model::fabric::{Port, PortId};
use crate::model::incident::{Observation, Severity};
use crate::wire::counter::Counter;
use crate::wire::id::Guid;
use crate::wire::number::counted;

const XMIT_WAIT: &str = "PortXmitWait";
/// A tick's length is the device's own, of some nanoseconds. So many are some percent of a second.
const LEAST_PER_SECOND: f64 = 1e7;
/// Where the time between two readings is not known.
const LEAST_RISE: f64 = 1e9;
/// A hot port waits so many times as long as the median port.
const OVER_MEDIAN: u64 = 10;
/// If more than one host in so many backs traffic up, they are all only busy.
const HOSTS_PER_SLOW_ONE: usize = 4;

#[derive(Clone, Copy)]
struct Wait {
    value: u64,
    rise: u64,
}

fn wait(port: &Port, xmit_wait: &Counter) -> Option<Wait> {
    let before = port.counters_before.as_ref()?;
    let is_wait = |name: &str| Counter::named(name).is_some_and(|it| std::ptr::eq(it, xmit_wait));
    let (name, value) = port.counters.as_ref()?.iter().find(|(name, _)| is_wait(name))?;
    Some(Wait { value: *value, rise: xmit_wait.rise(*before.get(name)?, *value) })
}

/// Where traffic stands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    /// At this port of a host.
    Host(PortId),
    Switch(Guid),
}

struct Search<'a> {
    world: &'a World<'a>,
    hot: BTreeMap<PortId, Wait>,
}

impl<'a> Search<'a> {
    /// A port waits because the node at its far end cannot pass packets on.
    fn origin(&self, mut port: PortId) -> Option<Origin> {
        let (fabric, mut seen) = (&self.world.map.fabric, BTreeSet::new());
        loop {
            let entry = fabric.peer(port)?;
            if !fabric.is_switch(entry.node) {
                return Some(Origin::Host(entry));
            }
            let exits =
                self.hot.range(PortId { port: 0, ..entry }..=PortId { port: u16::MAX, ..entry });
            match exits.filter(|(exit, _)| **exit != entry).max_by_key(|(_, it)| it.rise) {
                Some((exit, _)) if seen.insert(entry.node) => port = *exit,
                _ => return Some(Origin::Switch(entry.node)),
            }
        }
    }

    fn line(&self, port: PortId) -> Observation {
        let (map, Wait { value, rise }) = (&self.world.map, self.hot[&port]);
        let file = map.counted_in(port).map(|(input, _)| input).filter(|it| *it != LIVE);
        let text = in_words(XMIT_WAIT, value, Some(rise), &map.end(port).to_string(), map.seconds);
        Observation { file: file.map(str::to_owned), ..text.into() }
    }

    fn symptom(&self, origin: Origin, mut ports: Vec<PortId>, is_odd: bool) -> Option<Symptom<'a>> {
        let (world, map) = (self.world, &self.world.map);
        let is_next_to_it = |port: &PortId| {
            map.fabric
                .peer(*port)
                .is_some_and(|it| [Origin::Host(it), Origin::Switch(it.node)].contains(&origin))
        };
        ports.sort_by_key(|it| (is_next_to_it(it), self.hot[it].rise));
        let mut reading = Reading::of(self.line(ports.pop()?));
        if let Some(nodes) = few(ports.iter().map(|it| map.name(it.node)), "node") {
            reading.consequences.push(
                format!("Behind it, {} of {nodes} wait", counted(ports.len(), "more port")).into(),
            );
        }
        let place = match origin {
            Origin::Host(port) if is_odd && !ports.is_empty() => {
                let end = endpoint::at_port(
                    world.host_at(port)?,
                    map.host(port.node).and_then(|it| it.1),
                    port,
                );
                return Some(Symptom::measured(
                    BACKS_UP,
                    Site::At(end),
                    Severity::Warning,
                    reading,
                ));
            }
            Origin::Host(port) => map.end(port).to_string(),
            Origin::Switch(node) => map.name(node).to_owned(),
        };
        reading.lines.insert(0, format!("Traffic stands at {place}").into());
        Some(Symptom::measured(MEETS, Site::Unplaced, Severity::Info, reading))
    }
}

pub fn symptoms<'a>(world: &'a World<'a>) -> Vec<Symptom<'a>> {
    let fabric = &world.map.fabric;
    let xmit_wait = Counter::named(XMIT_WAIT).expect("a standard counter");
    let mut hot: BTreeMap<PortId, Wait> =
        fabric.ports().filter_map(|(id, port)| Some((id, wait(port, xmit_wait)?))).collect();
    let mut rises: Vec<u64> = hot.values().map(|it| it.rise).collect();
    rises.sort_unstable();
    // `ibqueryerrors` lists only the ports that have waited.
    let is_of_most = rises.len() >= world.graph.link_count();
    let median = rises.get(rises.len() / 2).copied().filter(|_| is_of_most).unwrap_or(0);
    let least = world.map.seconds.map_or(LEAST_RISE, |it| LEAST_PER_SECOND * it.max(1.0));
    hot.retain(|_, it| it.rise as f64 >= least && it.rise / OVER_MEDIAN >= median);
    let (search, mut by_origin) = (Search { world, hot }, BTreeMap::<Origin, Vec<PortId>>::new());
    for (port, origin) in search.hot.keys().filter_map(|it| Some((*it, search.origin(*it)?))) {
        by_origin.entry(origin).or_default().push(port);
    }
    let slow_hosts = by_origin.keys().filter(|it| matches!(it, Origin::Host(_))).count();
    let hosts = fabric.nodes.keys().filter(|it| !fabric.is_switch(**it)).count();
    let is_odd = slow_hosts == 1 || slow_hosts * HOSTS_PER_SLOW_ONE <= hosts;
    by_origin
        .into_iter()
        .filter_map(|(origin, ports)| search.symptom(origin, ports, is_odd))
        .collect()
}
