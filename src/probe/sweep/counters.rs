//! Reading error counters. These requests go by LID, so they need a subnet manager's routes.

use std::collections::BTreeMap;
use std::io;

use rustc_hash::FxHashSet;

use super::Sweep;
use crate::model::counters::Counters;
use crate::model::fabric::{PortId, PortState};
use crate::probe::Transport;
use crate::probe::destination::Destination;
use crate::probe::exchange::Request;
use crate::wire::counter::Counter;
use crate::wire::mad::attribute::Attribute;
use crate::wire::mad::field::Field;
use crate::wire::mad::get::Get;
use crate::wire::mad::performance::{
    self, CLASS_PORT_INFO, FIRE_CODE_COUNTERS, PORT_COUNTERS, REED_SOLOMON_COUNTERS,
};
use crate::wire::mad::subnet::{EXTENDED_CAPABILITIES, FEC_MODE, PORT_INFO_EXTENDED};
use crate::wire::rate::Speed;

/// As a port's number, it asks for the sum of all ports, where ClassPortInfo has this bit.
const ALL_PORTS: u8 = 0xff;
const SUMS_ALL_PORTS: u64 = 1 << 8;

/// In ClassPortInfo: a port that runs Reed-Solomon has counters of that layout.
const HAS_REED_SOLOMON_COUNTERS: u64 = 1 << 14;

/// The layout of a port's FEC counters, by its PortInfoExtended and its node's ClassPortInfo. It is
/// uncertain for a Reed-Solomon mode that perfquery does not take for one.
pub fn fec_layout(extended: &[u8], class: &[u8]) -> Option<&'static Attribute> {
    let has_layout = performance::CAPABILITIES.get(class) & HAS_REED_SOLOMON_COUNTERS != 0;
    match (EXTENDED_CAPABILITIES.get(extended) & 1, FEC_MODE.get(extended)) {
        (0, _) | (_, 0 | 1) => Some(&FIRE_CODE_COUNTERS),
        (_, 2 | 4) if has_layout => Some(&REED_SOLOMON_COUNTERS),
        _ => None,
    }
}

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
    fields
        .iter()
        .map(|field| (field.name, field.get(data)))
        .filter(|(_, value)| *value > 0)
        .map(|(name, value)| (name.into(), value))
}

impl<T: Transport> Sweep<'_, T> {
    fn counter_gets(
        &self,
        ports: impl IntoIterator<Item = PortId>,
        attribute: &Attribute,
    ) -> (Vec<PortId>, Vec<Request>) {
        let request = |id: PortId| {
            let get = Get::counters(self.fabric.lid(id)?, attribute, id.port);
            Some((id, Request { get, to: Destination::Node(id.node) }))
        };
        ports.into_iter().filter_map(request).unzip()
    }

    /// Returns the ports that answered.
    fn read_into(&mut self, ports: Vec<PortId>, attribute: &Attribute) -> io::Result<Vec<PortId>> {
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

    /// Most switches have no errors at all, which one request shows.
    fn read_clean_switches(&mut self, ports: &[PortId]) -> io::Result<()> {
        let switches = ports
            .chunk_by(|a, b| a.node == b.node)
            .filter(|ports| ports.len() > 2)
            .map(|ports| PortId { port: 0, ..ports[0] });
        let (switches, gets) = self.counter_gets(switches, &CLASS_PORT_INFO);
        let mut summing = Vec::new();
        self.exchange.all(&gets, |index, reply| {
            summing.extend(
                reply
                    .data()
                    .filter(|data| performance::CAPABILITIES.get(data) & SUMS_ALL_PORTS != 0)
                    .map(|_| PortId { port: ALL_PORTS, ..switches[index] }),
            );
        })?;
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

    /// No bit says whether a device has FEC counters at all, so two of each model are tried first.
    fn read_fec(&mut self, ports: &[PortId]) -> io::Result<()> {
        let mut models: BTreeMap<Option<u16>, Vec<PortId>> = BTreeMap::new();
        let has_fec = |id: &&PortId| {
            self.fabric.port(**id).is_some_and(|port| {
                port.counters.is_some() && port.rate.is_some_and(|rate| rate.speed >= Speed::Fdr)
            })
        };
        ports.iter().filter(has_fec).for_each(|id| {
            models.entry(self.fabric.nodes[&id.node].device_id).or_default().push(*id)
        });
        for ports in models.into_values() {
            let others = ports.iter().copied().filter(|id| Some(*id) != self.fabric.origin);
            let (_, trials) = self.counter_gets(
                [others.clone().next(), others.clone().next_back()].into_iter().flatten(),
                &FIRE_CODE_COUNTERS,
            );
            let mut is_supported = false;
            self.exchange.once(&trials, |_, reply| is_supported |= reply.data().is_some())?;
            let (_, class) = self.counter_gets(others.take(1), &CLASS_PORT_INFO);
            let Some(class) = class.first().filter(|_| is_supported) else { continue };
            self.unread_fec.extend(&ports);
            let class = self.exchange.one(&class.get)?;
            let Some(class) = class.data() else { continue };
            let is_extended = |id: &&PortId| {
                self.traits[&id.node].capabilities.is_some_and(|it| it.has_port_info_extended())
            };
            let (asked, gets): (Vec<PortId>, Vec<Request>) = ports
                .iter()
                .filter(is_extended)
                .filter_map(|id| Some((*id, self.get(*id, PORT_INFO_EXTENDED.id, id.port.into())?)))
                .unzip();
            let (mut fire_code, mut reed_solomon) = (
                ports.iter().filter(|id| !is_extended(id)).copied().collect::<Vec<_>>(),
                Vec::new(),
            );
            self.ask(&gets, |_, index, data| match fec_layout(data, class) {
                Some(layout) if layout.name == FIRE_CODE_COUNTERS.name => {
                    fire_code.push(asked[index])
                }
                Some(_) => reed_solomon.push(asked[index]),
                None => {}
            })?;
            for (ports, layout) in
                [(fire_code, &FIRE_CODE_COUNTERS), (reed_solomon, &REED_SOLOMON_COUNTERS)]
            {
                for id in self.read_into(ports, layout)? {
                    self.unread_fec.remove(&id);
                }
            }
        }
        Ok(())
    }

    /// Reads the counters of `ports`. A port's first reading is kept, to tell what rises.
    pub fn read_counters(&mut self, ports: &[PortId]) -> io::Result<()> {
        if self.fabric.origin.and_then(|origin| self.fabric.port(origin)?.state)
            != Some(PortState::Active)
        {
            return Ok(());
        }
        let former: Vec<Option<Counters>> =
            ports.iter().map(|id| self.fabric.port_mut(*id).counters.take()).collect();
        self.read_clean_switches(ports)?;
        let unread = ports
            .iter()
            .copied()
            .filter(|id| self.fabric.port(*id).is_some_and(|port| port.counters.is_none()));
        self.read_into(unread.collect(), &PORT_COUNTERS)?;
        self.read_fec(ports)?;
        for (id, former) in ports.iter().zip(former) {
            let port = self.fabric.port_mut(*id);
            match port.counters {
                Some(_) => port.counters_before = port.counters_before.take().or(former),
                None => port.counters = former,
            }
        }
        Ok(())
    }
}
