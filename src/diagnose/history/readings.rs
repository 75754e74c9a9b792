//! The states of a part in the readings that have a time.

use std::collections::{BTreeMap, BTreeSet};

use super::state::{Errors, State};
use crate::diagnose::world::World;
use crate::diagnose::world::component::{Component, HostId};
use crate::model::counters::Counters;
use crate::model::fabric::{Fabric, Link, PortId, PortState};
use crate::model::host::{Host, HostPort};
use crate::model::incident::{End, Suspect};
use crate::model::time::{Clock, Stamp};
use crate::wire::counter::{Counter, Sign};

struct DatedFabric<'a> {
    time: Stamp,
    fabric: &'a Fabric,
    /// The links on the routes that lost requests.
    lossy: BTreeSet<Link>,
}

pub struct Readings<'a> {
    world: &'a World<'a>,
    /// Each list has the earliest first.
    fabrics: Vec<DatedFabric<'a>>,
    hosts: BTreeMap<&'a str, Vec<(Stamp, &'a Host)>>,
}

fn dated(time: Option<Stamp>) -> Option<Stamp> {
    time.filter(|time| matches!(time.clock, Clock::Utc | Clock::Local))
}

fn lossy_links(fabric: &Fabric) -> BTreeSet<Link> {
    let lost = fabric.probes.iter().filter(|probes| probes.lost > 0);
    let hops = lost.filter_map(|probes| Some(fabric.follow(fabric.origin?.node, &probes.path)));
    hops.flatten().map(|(exit, entry)| Link::new(exit, entry)).collect()
}

fn port_id(end: &End) -> Option<PortId> {
    Some(PortId::new(end.guid?, end.port?))
}

fn counts_damage(counters: &Counters) -> bool {
    counters.keys().any(|name| Counter::named(name).is_some_and(|it| it.sign == Sign::Damage))
}

impl<'a> Readings<'a> {
    pub fn new(world: &'a World<'a>) -> Self {
        let of_fabric = |fabric: &'a Fabric| {
            Some(DatedFabric { time: dated(fabric.taken)?, fabric, lossy: lossy_links(fabric) })
        };
        let mut fabrics: Vec<_> = world.evidence.fabrics.iter().filter_map(of_fabric).collect();
        fabrics.sort_by_key(|it| it.time.micros);
        let mut hosts: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for (_, host) in &world.evidence.hosts {
            if let Some(time) = dated(host.taken) {
                hosts.entry(world.map.host_names.host(&host.name)).or_default().push((time, host));
            }
        }
        hosts.values_mut().for_each(|all| all.sort_by_key(|(time, _)| time.micros));
        Self { world, fabrics, hosts }
    }

    /// Whether `view` lacks the switch or the host of `port`, which has other links too. Then it
    /// is that node which is down.
    fn lacks_node(&self, view: &Fabric, port: PortId) -> bool {
        let ports =
            self.world.node_at(port).map(|node| self.world.ports_of(node)).unwrap_or_default();
        ports.len() > 1 && ports.iter().all(|it| !view.nodes.contains_key(&it.node))
    }

    fn is_up(&self, view: &Fabric, [near, far]: [PortId; 2]) -> Option<bool> {
        let state = view.port(near).and_then(|port| port.state);
        let went_down = view.scan.as_ref().is_some_and(|scan| scan.went_down.contains(&near));
        match view.peer(near) {
            Some(peer) if peer == far => Some(!went_down && state != Some(PortState::Down)),
            None if view.is_whole && view.nodes.contains_key(&near.node) => {
                let is_down = state.map_or(view.scan.is_none(), |it| it == PortState::Down);
                (is_down && !self.lacks_node(view, far)).then_some(false)
            }
            _ => None,
        }
    }

    fn of_link(&self, link: Link) -> Vec<State> {
        let ends = self.world.map.oriented(link);
        let (mut states, mut best, mut before) = (Vec::new(), 0, [None; 2]);
        let mut was_up = false;
        for DatedFabric { time, fabric, lossy } in &self.fabrics {
            // A link is not down before it was first plugged in.
            let is_up = self.is_up(fabric, ends).filter(|is_up| *is_up || was_up);
            was_up |= is_up.is_some();
            let mut state = State { has_losses: lossy.contains(&link), ..State::new(*time, is_up) };
            if let Some(rate) = fabric.rate(link).filter(|_| is_up == Some(true)) {
                best = rate.megabits().max(best);
                state.is_slow = rate.megabits() < best;
            }
            // The port may have led elsewhere then.
            let is_own = fabric.peer(ends[0]).is_none_or(|peer| peer == ends[1]);
            let mut errors = Vec::new();
            for (end, before) in ends.iter().zip(&mut before).filter(|_| is_own) {
                let Some(port) = fabric.port(*end) else { continue };
                state.add_quality(port.quality.as_deref());
                state.add_raw_ber(fabric.superseded_bers.get(end).copied());
                errors
                    .extend(port.counters.as_ref().map(|now| Errors::of(now, before.replace(now))));
            }
            let has_both = errors.len() == ends.len();
            let errors = errors.into_iter().reduce(Errors::with);
            state.errors = errors.filter(|it| has_both || !it.are_clean);
            if state.is_up.is_some() || state.errors.is_some() || state.raw_ber.is_some() {
                states.push(state);
            }
        }
        states
    }

    /// A switch or a host is up when all its links are. Their counters say nothing of the node.
    fn of_node(&self, node: Option<Component<'_>>) -> Vec<State> {
        let map = &self.world.map;
        let ports = node.map(|node| self.world.ports_of(node)).unwrap_or_default();
        let links: Vec<_> = ports.iter().filter_map(|port| map.fabric.link(*port)).collect();
        let state = |it: &DatedFabric<'_>| {
            let is_up = |link: &Link| self.is_up(it.fabric, map.oriented(*link)) == Some(true);
            let has_losses = links.iter().any(|link| it.lossy.contains(link));
            let errors =
                it.fabric.scan.as_ref().map(|_| Errors { are_clean: true, ..Errors::default() });
            let is_up = links.iter().all(is_up).then_some(true);
            State { has_losses, errors, ..State::new(it.time, is_up) }
        };
        self.fabrics
            .iter()
            .filter(|it| it.fabric.is_whole && !links.is_empty())
            .map(state)
            .collect()
    }

    /// The ports of an adapter that were ever active count, and the others are spares.
    fn of_adapter(&self, host: &str, name: &str) -> Vec<State> {
        let (mut states, mut best) = (Vec::new(), BTreeMap::<u8, f64>::new());
        let mut before: Option<&Host> = None;
        let zeros = Counters::new();
        for (time, reading) in self.hosts.get(host).into_iter().flatten() {
            let ports = reading.device(name).map_or(&[][..], |device| &device.ports);
            let is_active = |port: &&HostPort| port.state == Some(PortState::Active);
            let mut state = State::new(*time, None);
            for port in ports.iter().filter(is_active) {
                let (best, rate) = (best.entry(port.port).or_default(), port.rate.unwrap_or(0.0));
                state.is_slow |= port.rate.is_some() && rate < *best;
                *best = rate.max(*best);
            }
            let is_linked = |number: &u8| {
                ports.iter().any(|it| it.port == *number && it.state > Some(PortState::Down))
            };
            let is_told = reading.is_whole && !reading.is_cut_off && !best.is_empty();
            state.is_up = is_told.then(|| best.keys().all(is_linked));
            let of_port = |port: &HostPort| {
                let earlier = before
                    .and_then(|it| it.device(name)?.ports.iter().find(|it| it.port == port.port));
                let has_rebooted = before.is_some_and(|it| it.boot_id != reading.boot_id);
                Errors::of(
                    &port.counters,
                    if has_rebooted { Some(&zeros) } else { earlier.map(|it| &it.counters) },
                )
            };
            let counted = ports.iter().filter(|port| counts_damage(&port.counters));
            state.errors = counted.map(of_port).reduce(Errors::with);
            ports.iter().for_each(|port| state.add_quality(port.quality.as_deref()));
            before = Some(reading);
            states.push(state);
        }
        states
    }

    /// The earliest first.
    pub fn of(&self, part: &Suspect) -> Vec<State> {
        let world = self.world;
        match part {
            Suspect::Link { ends: [near, far] } => {
                let ends = port_id(near).zip(port_id(far));
                ends.map(|(near, far)| self.of_link(Link::new(near, far))).unwrap_or_default()
            }
            Suspect::Node { ends: [node] } => {
                self.of_node(node.guid.and_then(|guid| world.node_at(PortId::new(guid, 0))))
            }
            Suspect::Host { host, device: Some(device) } => self.of_adapter(host, device),
            Suspect::Host { host, device: None } => {
                self.of_node(Some(Component::Host(HostId::Named(host))))
            }
            _ => Vec::new(),
        }
    }

    /// The parts that were faulty or had errors in some reading, of several.
    pub fn eventful(&self) -> BTreeMap<Suspect, Vec<State>> {
        let is_eventful = |states: &[State]| {
            let has_errors = |it: &State| it.errors.is_some_and(|it| it.rise > Some(0));
            states.iter().any(|it| it.is_faulty() || has_errors(it) || it.raw_ber.is_some())
        };
        let (map, mut parts) = (&self.world.map, BTreeMap::new());
        for link in map.fabric.links().take_while(|_| self.fabrics.len() > 1) {
            let states = self.of_link(link);
            if is_eventful(&states) {
                parts.insert(map.cable(link), states);
            }
        }
        for (host, readings) in self.hosts.iter().filter(|(_, all)| all.len() > 1) {
            let devices = readings.iter().flat_map(|(_, it)| &it.devices).filter(|it| !it.is_smi());
            for name in BTreeSet::from_iter(devices.filter_map(|device| device.known_name())) {
                let states = self.of_adapter(host, name);
                let part =
                    Suspect::Host { host: (*host).to_owned(), device: Some(name.to_owned()) };
                if is_eventful(&states) {
                    parts.insert(part, states);
                }
            }
        }
        parts
    }
}
