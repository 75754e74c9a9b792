//! Reading error counters. These requests go by LID, so they need a subnet manager's routes.

use std::io;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Sweep;
use crate::model::counters::Counters;
use crate::model::fabric::{PortId, PortState};
use crate::probe::Transport;
use crate::probe::destination::Destination;
use crate::probe::exchange::Request;
use crate::wire::counter::Counter;
use crate::wire::id::Guid;
use crate::wire::mad::attribute::Attribute;
use crate::wire::mad::field::Field;
use crate::wire::mad::get::Get;
use crate::wire::mad::performance::{self, CLASS_PORT_INFO, PORT_COUNTERS};

/// As a port's number, it asks for the sum of all ports, where ClassPortInfo has this bit.
const ALL_PORTS: u8 = 0xff;
const SUMS_ALL_PORTS: u64 = 1 << 8;

const LINK_DOWNED: &str = "LinkDownedCounter";

fn error_fields(attribute: &Attribute) -> Vec<Field> {
    attribute
        .fields()
        .iter()
        .filter(|field| Counter::named(field.name).is_some_and(Counter::is_error))
        .copied()
        .collect()
}

fn counts<'a>(
    fields: &'a [Field],
    data: &'a [u8],
) -> impl Iterator<Item = (crate::model::Name, u64)> + 'a {
    let has_bits =
        |field: &&Field| data.get(field.bytes()).is_none_or(|it| it.iter().any(|it| *it != 0));
    fields
        .iter()
        .filter(has_bits)
        .map(|field| (field.name, field.get(data)))
        .filter(|(_, value)| *value > 0)
        .map(|(name, value)| (name.into(), value))
}

impl<T: Transport> Sweep<'_, T> {
    pub(super) fn counter_gets(
        &self,
        ports: impl IntoIterator<Item = PortId>,
        attribute: &Attribute,
    ) -> (Vec<PortId>, Vec<Request>) {
        let request = |id: PortId| {
            let get = Get::counters(self.fabric.lid(id)?, attribute, id.number());
            Some((id, Request { get, to: Destination::Node(id.node) }))
        };
        ports.into_iter().filter_map(request).unzip()
    }

    /// Returns the ports that answered.
    pub(super) fn read_into(
        &mut self,
        ports: Vec<PortId>,
        attribute: &Attribute,
    ) -> io::Result<Vec<PortId>> {
        let ((ports, gets), fields) =
            (self.counter_gets(ports, attribute), error_fields(attribute));
        let mut answered = Vec::new();
        self.ask(&gets, |sweep, index, data| {
            let port = sweep.fabric.port_mut(ports[index]);
            port.counters.get_or_insert_default().extend(counts(&fields, data));
            answered.push(ports[index]);
        })?;
        Ok(answered)
    }

    /// Asks the `switches` that have not yet told whether they can sum their ports' counters.
    fn learn_summing(&mut self, switches: &[PortId]) -> io::Result<()> {
        let unasked = switches.iter().filter(|id| self.traits[&id.node].sums_all_ports.is_none());
        let (asked, gets) = self.counter_gets(unasked.copied(), &CLASS_PORT_INFO);
        self.exchange.all(&gets, |index, reply| {
            self.traits.entry(asked[index].node).or_default().sums_all_ports = reply
                .data()
                .map(|class| performance::CAPABILITIES.get(class) & SUMS_ALL_PORTS != 0);
        })
    }

    /// Most switches have no errors at all, which one request shows.
    fn read_clean_switches(&mut self, ports: &[PortId]) -> io::Result<()> {
        let switches: Vec<PortId> = ports
            .chunk_by(|a, b| a.node == b.node)
            .filter(|ports| ports.len() > 2)
            .map(|ports| ports[0].sibling(0))
            .collect();
        self.learn_summing(&switches)?;
        let summing = switches
            .iter()
            .filter(|id| self.traits[&id.node].sums_all_ports == Some(true))
            .map(|id| id.sibling(ALL_PORTS));
        let ((switches, gets), fields) =
            (self.counter_gets(summing, &PORT_COUNTERS), error_fields(&PORT_COUNTERS));
        let mut clean = FxHashSet::default();
        self.exchange.all(&gets, |index, reply| {
            if reply.data().is_some_and(|data| counts(&fields, data).next().is_none()) {
                clean.insert(switches[index].node);
            }
        })?;
        // The switch's other ports keep what was read before, as the sum leaves FEC counters out.
        for id in ports.iter().filter(|id| clean.contains(&id.node)) {
            self.fabric.port_mut(*id).counters = Some(Counters::new());
        }
        Ok(())
    }

    /// The nodes that have another node's LID. Whose counters such a LID gives is not known.
    pub(super) fn nodes_with_shared_lids(&self) -> FxHashSet<Guid> {
        let (mut owners, mut sharing) = (FxHashMap::default(), FxHashSet::default());
        for (lid, node) in self.fabric.ports().filter_map(|(id, it)| Some((it.lid?, id.node))) {
            if let Some(other) = owners.insert(lid, node).filter(|other| *other != node) {
                sharing.extend([node, other]);
            }
        }
        sharing
    }

    pub(super) fn can_send_by_lid(&self) -> bool {
        let is_active =
            |id| self.fabric.port(id).and_then(|it| it.state) == Some(PortState::Active);
        self.fabric.origin.is_some_and(|origin| self.fabric.planes(origin).any(is_active))
    }

    /// Reads the counters of `ports`. A port's first reading is kept, to tell what rises.
    pub fn read_counters(&mut self, ports: &[PortId]) -> io::Result<()> {
        if !self.can_send_by_lid() {
            return Ok(());
        }
        let sharing = self.nodes_with_shared_lids();
        let ports = &Vec::from_iter(ports.iter().copied().filter(|id| !sharing.contains(&id.node)));
        let take_former = |id: &PortId| {
            self.fabric.port(*id)?.counters.as_ref()?;
            Some((*id, self.fabric.port_mut(*id).counters.take()?))
        };
        let former = Vec::from_iter(ports.iter().filter_map(take_former));
        self.read_clean_switches(ports)?;
        let unread = ports
            .iter()
            .copied()
            .filter(|id| self.fabric.port(*id).is_some_and(|port| port.counters.is_none()));
        self.read_into(unread.collect(), &PORT_COUNTERS)?;
        self.read_wide(ports)?;
        self.read_fec(ports)?;
        for (id, former) in former {
            let port = self.fabric.port_mut(id);
            self.may_have_changed |= (port.counters.as_ref())
                .is_none_or(|now| now.get(LINK_DOWNED) > former.get(LINK_DOWNED));
            match port.counters {
                Some(_) => _ = port.counters_before.get_or_insert(former),
                None => port.counters = Some(former),
            }
        }
        Ok(())
    }
}
