//! Laying the views of a fabric over each other, the latest last.

use super::{LIVE, Map};
use crate::diagnose::world::names::Names;
use crate::diagnose::world::quality;
use crate::model::Name;
use crate::model::counters::keep_highest;
use crate::model::evidence::Evidence;
use crate::model::fabric::{Fabric, Link, Port, PortId, PortState};
use crate::model::quality::LinkState;
use crate::model::time::{SECOND, Stamp};
use crate::wire::id::{Guid, Lid};

/// When a view was taken, beside those that were laid down before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Age {
    Unknown,
    /// It has a time, and none before it has an earlier one.
    Dated,
    Later,
}

/// Of two readings in no known order, neither may hide the other's fault.
fn keep_worse_link(port: &mut Port, new: &Port) {
    let is_stuck = |state| matches!(state, Some(PortState::Init | PortState::Armed));
    if !is_stuck(port.state) {
        port.state = new.state.or(port.state);
    }
    port.rate = port.rate.into_iter().chain(new.rate).min_by_key(|rate| rate.megabits());
}

impl<'a> Map<'a> {
    pub fn of(evidence: &'a Evidence) -> Self {
        let mut views: Vec<&Fabric> = evidence.fabrics.iter().collect();
        views.sort_by_key(|view| (*view.input == *LIVE, view.taken.map(|time| time.micros)));
        let mut map = Self { host_names: Names::of(evidence), ..Self::default() };
        for (id, guid) in views
            .iter()
            .flat_map(|view| view.ports())
            .filter_map(|(id, port)| Some((id, port.guid?)))
        {
            // A view that knows the node's own GUID overrules one that goes by the port's.
            let known = map.by_port_guid.entry(guid).or_insert(id);
            *known = if known.node == guid { id } else { *known };
        }
        let mut previous: Option<&Fabric> = None;
        // Beside a live scan they are baselines. Else they may be the latest, so nothing overrules them.
        let mut undated: Vec<&Fabric> = Vec::new();
        let has_live = views.last().is_some_and(|view| *view.input == *LIVE);
        for view in views {
            let is_later = *view.input == *LIVE
                || previous.is_some_and(|it| {
                    (it.taken.is_some() || view.scan.is_some()) && it.taken != view.taken
                });
            if view.is_whole && is_later && previous.is_some() {
                map.compare(view);
            }
            let age = match view.taken {
                None if *view.input != *LIVE => Age::Unknown,
                _ if is_later => Age::Later,
                _ => Age::Dated,
            };
            map.scans.extend(view.scan.is_some().then_some(view));
            if age == Age::Unknown && !view.is_whole && !has_live {
                map.merge(view);
                undated.push(view);
            } else if !map.adopt(view) {
                map.merge(view);
                map.merge_all_readings(view, age);
            }
            map.merge_course(view);
            let since = view
                .taken
                .zip(previous.and_then(|it| it.taken))
                .and_then(|(now, then)| now.since(then));
            let between = since
                .filter(|(_, doubt)| *doubt == 0)
                .map(|(micros, _)| micros as f64 / SECOND as f64);
            map.seconds =
                view.scan.as_ref().and_then(|scan| scan.seconds).or(between).or(map.seconds);
            previous = Some(view)
                .filter(|view| view.links().next().is_some() || view.taken.is_some())
                .or(previous);
        }
        undated.into_iter().for_each(|view| map.merge_all_readings(view, Age::Unknown));
        map.index(evidence);
        map
    }

    /// `id` under its node's own GUID.
    fn canonical(&self, id: PortId) -> PortId {
        PortId { node: self.by_port_guid.get(&id.node).map_or(id.node, |known| known.node), ..id }
    }

    fn compare(&mut self, view: &Fabric) {
        for (near, far) in view
            .nodes
            .iter()
            .filter(|(_, node)| node.is_switch())
            .flat_map(|(guid, _)| self.fabric.cables(*guid))
        {
            let (link, port) = (Link::new(near, far), view.port(near));
            let is_down = port.map_or(view.scan.is_none(), |port| {
                port.state.is_none_or(|state| state == PortState::Down)
            });
            match view.peer(near) {
                None if is_down => drop(self.changes.gone.insert(link)),
                Some(peer) if peer != far => {
                    self.changes.gone.remove(&link);
                    // A cable that is back where it first was has not moved.
                    if *self.changes.moved.entry(near).or_insert(far) == peer {
                        self.changes.moved.remove(&near);
                    }
                }
                _ => drop(self.changes.gone.remove(&link)),
            }
            let rates = self
                .fabric
                .rate(link)
                .zip(port.filter(|port| port.peer == Some(far)).and_then(|port| port.rate));
            self.changes.slowed.extend(
                rates
                    .filter(|(former, now)| now.megabits() < former.megabits())
                    .map(|(former, _)| (link, former)),
            );
        }
        let mut frontier: Vec<Guid> =
            view.nodes.keys().copied().filter(|node| view.is_switch(*node)).collect();
        frontier.extend(view.origin.map(|origin| origin.node));
        // The local adapter's other ports lead where the view did not look.
        let is_missed = |(near, far): &(PortId, PortId)| {
            !view.nodes.contains_key(&far.node)
                && (self.fabric.is_switch(near.node) || view.port(*near).is_some())
        };
        while let Some(node) = frontier.pop() {
            for (_, far) in self.fabric.cables(node).filter(is_missed) {
                frontier.extend(
                    (self.changes.absent.insert(far.node) && self.fabric.is_switch(far.node))
                        .then_some(far.node),
                );
            }
        }
        self.changes.absent.retain(|node| !view.nodes.contains_key(node));
    }

    fn merge_quality(
        &mut self,
        id: PortId,
        new: &Port,
        source: (&'a str, Option<Stamp>),
        age: Age,
    ) {
        let port = self.fabric.port_mut(id);
        let Some(read) = new.quality.as_deref().map(|it| quality::with_state(it, new.state)) else {
            let was_down = |link| link != LinkState::Up;
            let has_come_up = age == Age::Later && new.state > Some(PortState::Down);
            port.quality.take_if(|it| has_come_up && it.link.is_some_and(was_down));
            return;
        };
        port.quality = Some(Box::new(match port.quality.as_deref() {
            Some(known) if age == Age::Later => quality::latest(known, read),
            Some(known) => quality::worse(known, &read),
            None => read,
        }));
        // The evidence names the file that has the rates.
        if age == Age::Later || new.quality.as_ref().is_some_and(|it| it.has_rates()) {
            self.measured_in.remove(&id);
        }
        self.measured_in.entry(id).or_insert(source);
    }

    fn merge_readings(
        &mut self,
        id: PortId,
        new: &Port,
        source: (&'a str, Option<Stamp>),
        age: Age,
    ) {
        self.merge_quality(id, new, source, age);
        let port = self.fabric.port_mut(id);
        if age == Age::Unknown {
            keep_worse_link(port, new);
        } else {
            (port.state, port.rate) = (new.state.or(port.state), new.rate.or(port.rate));
        }
        let Some(counters) = &new.counters else { return };
        self.counted_in.insert(id, source);
        if age == Age::Later {
            port.counters_before = port.counters.replace(counters.clone());
        } else {
            // Their order is unknown, so no rise is claimed.
            keep_highest(port.counters.get_or_insert_default(), counters.clone());
        }
        let is_interval = self
            .scans
            .last()
            .is_some_and(|view| view.scan.as_ref().is_some_and(|scan| scan.seconds.is_some()));
        if new.counters_before.is_some() && (is_interval || port.counters_before.is_none()) {
            port.counters_before = new.counters_before.clone();
        }
    }

    fn merge_addresses(&mut self, id: PortId, new: &Port) {
        let port = self.fabric.port_mut(id);
        (port.guid, port.lid, port.lmc) =
            (new.guid.or(port.guid), new.lid.or(port.lid), new.lmc.or(port.lmc));
        port.enabled = new.enabled.or(port.enabled);
        port.label = new.label.clone().or(port.label.take());
        self.index_lids(id, new);
    }

    pub(super) fn index_lids(&mut self, id: PortId, port: &Port) {
        if let Some(lid) = port.lid {
            let lids = (0..1u16 << port.lmc.unwrap_or(0).min(7))
                .map(|offset| Lid(lid.0.saturating_add(offset)));
            lids.for_each(|lid| self.by_lid.entry(lid).or_default().push(id));
        }
    }

    pub(super) fn merge_all_readings(&mut self, view: &'a Fabric, age: Age) {
        let counted = view.ports().filter(|(_, port)| port.counters.is_some()).count();
        self.counted_in.reserve(counted.saturating_sub(self.counted_in.len()));
        for (id, port) in view.ports() {
            self.merge_readings(self.canonical(id), port, (&view.input, view.taken), age);
        }
    }

    pub(super) fn merge(&mut self, view: &Fabric) {
        for (guid, new) in view.nodes.iter() {
            let node =
                self.fabric.node_mut(self.by_port_guid.get(guid).map_or(*guid, |known| known.node));
            (node.kind, node.device_id) =
                (new.kind.or(node.kind), new.device_id.or(node.device_id));
            node.description = new.description.clone().or(node.description.take());
            node.ports.reserve(new.ports.keys().len());
            if !new.routes.is_empty() {
                node.routes.clone_from(&new.routes);
            }
            if let Some(table) = &new.adaptive {
                node.keep_fuller_table(table);
            }
        }
        for (id, port) in view.ports() {
            self.merge_addresses(self.canonical(id), port);
            if let Some(peer) = port.peer {
                self.fabric.connect(self.canonical(id), self.canonical(peer));
            }
        }
    }

    /// Takes in where the view was taken from, and what was lost meanwhile.
    fn merge_course(&mut self, view: &Fabric) {
        if let Some(scan) = &view.scan {
            self.changes.gone.extend(scan.went_down.iter().filter_map(|id| self.fabric.link(*id)));
            self.changes.absent.extend(&scan.lost_nodes);
        }
        self.fabric.origin =
            view.origin.map(|origin| self.canonical(origin)).or(self.fabric.origin);
    }

    fn index(&mut self, evidence: &'a Evidence) {
        for (guid, node) in self.fabric.nodes.iter() {
            let name = evidence.names.get(guid).or_else(|| {
                node.ports.iter().find_map(|(_, port)| evidence.names.get(&port.guid?))
            });
            self.names.extend(name.map(|name| (*guid, name.clone())));
            let mut frontier = Vec::from_iter(
                (!self.subnets.contains_key(guid) && node.is_switch()).then_some(*guid),
            );
            while let Some(switch) = frontier.pop() {
                if self.subnets.insert(switch, *guid).is_none() {
                    frontier.extend(self.fabric.cables(switch).map(|(_, far)| far.node).filter(
                        |far| self.fabric.is_switch(*far) && !self.subnets.contains_key(far),
                    ));
                }
            }
        }
        self.has_links = !self.subnets.is_empty() && self.fabric.links().next().is_some();
        let has_planes = |id: &PortId| {
            !self.fabric.is_switch(id.node) && self.fabric.planes(*id).nth(1).is_some()
        };
        let planes = self.fabric.ports().map(|(id, _)| id).filter(has_planes);
        self.planes = planes.filter_map(|id| self.subnet(id)).collect();
        for (_, host) in evidence.hosts.iter().filter(|(_, host)| host.is_named()) {
            let own =
                host.ports().filter(|(device, _)| !device.is_smi()).filter_map(|(device, port)| {
                    Some((
                        self.by_port_guid.get(&port.guid?)?.node,
                        (self.host_names.host(&host.name), device.name.as_str()),
                    ))
                });
            self.claimed.extend(own);
        }
        let adapters = self
            .fabric
            .ports()
            .filter(|(_, port)| port.peer.is_some())
            .filter_map(|(id, _)| Some((Name::from(self.host(id.node)?.0), id)));
        for (host, id) in adapters.collect::<Vec<_>>() {
            self.by_host.entry(host).or_default().push(id);
        }
        for reading in &evidence.readings {
            // Port 255 is the sum of all.
            if let Some(id) = self.port_of(reading).filter(|id| id.number() != u8::MAX) {
                self.merge_readings(id, &reading.port, (&reading.input, None), Age::Unknown);
            }
        }
    }
}
