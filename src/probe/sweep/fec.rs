//! Reading each port's FEC mode, and the counters whose layout depends on it.

use std::collections::BTreeMap;
use std::io;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Sweep;
use crate::model::fabric::PortId;
use crate::probe::Transport;
use crate::probe::exchange::{Reply, Request};
use crate::wire::fec::FecMode;
use crate::wire::mad::attribute::Attribute;
use crate::wire::mad::performance::{
    self, CLASS_PORT_INFO, FIRE_CODE_COUNTERS, REED_SOLOMON_COUNTERS,
};
use crate::wire::mad::subnet::{EXTENDED_CAPABILITIES, FEC_MODE, PORT_INFO_EXTENDED};
use crate::wire::rate::Speed;

/// In ClassPortInfo: a port that runs Reed-Solomon has counters of that layout.
const HAS_REED_SOLOMON_COUNTERS: u64 = 1 << 14;

/// FECModeActive, if this PortInfoExtended gives it.
fn mode_code(extended: &[u8]) -> Option<u16> {
    (EXTENDED_CAPABILITIES.get(extended) & 1 == 1).then(|| FEC_MODE.get(extended) as u16)
}

/// The layout of a port's FEC counters, by its PortInfoExtended and its node's ClassPortInfo.
/// None for a reserved mode, and for Reed-Solomon on a node that lacks its counters.
pub fn fec_layout(extended: &[u8], class: &[u8]) -> Option<&'static Attribute> {
    mode_code(extended).map_or(Some(&FIRE_CODE_COUNTERS), |code| layout_of_mode(code, class))
}

fn layout_of_mode(code: u16, class: &[u8]) -> Option<&'static Attribute> {
    if !FecMode::of_code(code)?.is_reed_solomon {
        return Some(&FIRE_CODE_COUNTERS);
    }
    let has_layout = performance::CAPABILITIES.get(class) & HAS_REED_SOLOMON_COUNTERS != 0;
    has_layout.then_some(&REED_SOLOMON_COUNTERS)
}

/// A port whose model has FEC counters, and that model's ClassPortInfo.
#[derive(Clone, Copy)]
struct FecPort<'a> {
    id: PortId,
    class: &'a [u8],
}

/// The ports whose mode is known, by the layout of their counters.
#[derive(Default)]
struct Layouts {
    fire_code: Vec<PortId>,
    reed_solomon: Vec<PortId>,
}

impl Layouts {
    fn add(&mut self, id: PortId, layout: &Attribute) {
        let is_fire_code = layout.name == FIRE_CODE_COUNTERS.name;
        if is_fire_code { self.fire_code.push(id) } else { self.reed_solomon.push(id) }
    }
}

impl<T: Transport> Sweep<'_, T> {
    fn learn_mode(&mut self, id: PortId, code: u16) {
        let Some(mode) = FecMode::of_code(code) else {
            self.scan.unknown_fec_modes.insert(code);
            return;
        };
        let quality = self.fabric.port_mut(id).quality.get_or_insert_default();
        quality.fec = Some(mode.fec);
        if mode.has_plr {
            quality.has_retransmission = Some(true);
        }
    }

    /// Asks `ports` for their PortInfoExtended, and returns the modes' codes.
    fn ask_modes(
        &mut self,
        ports: Vec<FecPort<'_>>,
        layouts: &mut Layouts,
    ) -> io::Result<FxHashMap<PortId, u16>> {
        let (asked, gets): (Vec<FecPort<'_>>, Vec<Request>) = ports
            .into_iter()
            .filter_map(|it| Some((it, self.get(it.id, PORT_INFO_EXTENDED.id, it.id.port.into())?)))
            .unzip();
        let mut codes = FxHashMap::default();
        self.ask(&gets, |sweep, index, extended| {
            let FecPort { id, class } = asked[index];
            if let Some(code) = mode_code(extended) {
                sweep.learn_mode(id, code);
                codes.insert(id, code);
            }
            if let Some(layout) = fec_layout(extended, class) {
                layouts.add(id, layout);
            }
        })?;
        Ok(codes)
    }

    /// A link comes up only if both ends run the same FEC, so one end is asked. The other is
    /// asked too if that does not settle the layout of its counters.
    fn find_layouts(&mut self, ports: Vec<FecPort<'_>>) -> io::Result<Layouts> {
        let (extended, plain): (Vec<FecPort<'_>>, Vec<FecPort<'_>>) =
            ports.iter().partition(|it| {
                self.traits[&it.id.node].capabilities.is_some_and(|it| it.has_port_info_extended())
            });
        let fire_code = plain.iter().map(|it| it.id).collect();
        let mut layouts = Layouts { fire_code, ..Layouts::default() };
        let can_tell: FxHashSet<PortId> = extended.iter().map(|it| it.id).collect();
        let (second_ends, first_ends) = extended.into_iter().partition::<Vec<_>, _>(|it| {
            self.fabric.peer(it.id).is_some_and(|peer| peer < it.id && can_tell.contains(&peer))
        });
        let codes = self.ask_modes(first_ends, &mut layouts)?;
        let mut unsettled = Vec::new();
        for port in second_ends {
            let code = self.fabric.peer(port.id).and_then(|peer| codes.get(&peer).copied());
            match code.and_then(|code| Some((code, layout_of_mode(code, port.class)?))) {
                Some((code, layout)) => {
                    self.learn_mode(port.id, code);
                    layouts.add(port.id, layout);
                }
                None => unsettled.push(port),
            }
        }
        self.ask_modes(unsettled, &mut layouts)?;
        Ok(layouts)
    }

    /// No bit says whether a device has FEC counters at all, so two of each model are tried first.
    /// Returns the ClassPortInfo of a model that has them.
    fn try_model(&mut self, ports: &[PortId]) -> io::Result<Option<Vec<u8>>> {
        let others = ports.iter().copied().filter(|id| !self.fabric.is_local(*id));
        let (_, trials) = self.counter_gets(
            [others.clone().next(), others.clone().next_back()].into_iter().flatten(),
            &FIRE_CODE_COUNTERS,
        );
        let (_, class) = self.counter_gets(others.take(1), &CLASS_PORT_INFO);
        let Some(class) = class.first() else { return Ok(None) };
        let (mut is_supported, mut is_lacking) = (false, false);
        self.exchange.once(&trials, |_, reply| {
            is_supported |= reply.data().is_some();
            is_lacking |= matches!(reply, Reply::Refused(status) if !status.is_busy());
        })?;
        if is_supported || !is_lacking {
            self.unread_fec.extend(ports);
        }
        if !is_supported {
            return Ok(None);
        }
        Ok(self.exchange.one(&class.get)?.data().map(<[u8]>::to_vec))
    }

    pub(super) fn read_fec(&mut self, ports: &[PortId]) -> io::Result<()> {
        let mut models: BTreeMap<Option<u16>, Vec<PortId>> = BTreeMap::new();
        for id in ports {
            let has_fec = self.fabric.port(*id).is_some_and(|port| {
                port.counters.is_some() && port.rate.is_some_and(|rate| rate.speed >= Speed::Fdr)
            });
            if has_fec {
                models.entry(self.fabric.nodes[&id.node].device_id).or_default().push(*id);
            }
        }
        let mut supported = Vec::new();
        for ports in models.into_values() {
            if let Some(class) = self.try_model(&ports)? {
                supported.push((ports, class));
            }
        }
        let ports = supported
            .iter()
            .flat_map(|(ports, class)| ports.iter().map(move |id| FecPort { id: *id, class }));
        let Layouts { fire_code, reed_solomon } = self.find_layouts(ports.collect())?;
        for (ports, layout) in
            [(fire_code, &FIRE_CODE_COUNTERS), (reed_solomon, &REED_SOLOMON_COUNTERS)]
        {
            for id in self.read_into(ports, layout)? {
                self.unread_fec.remove(&id);
            }
        }
        Ok(())
    }
}
