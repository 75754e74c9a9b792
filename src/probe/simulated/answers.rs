//! What a simulated node says of itself and of its counters.

use super::Subnet;
use crate::model::fabric::PortId;
use crate::wire::mad::codes::MgmtClass;
use crate::wire::mad::get::Get;
use crate::wire::mad::performance;
use crate::wire::mad::subnet::*;

impl Subnet {
    fn answer_counters(&self, asked: PortId, get: &Get, data: &mut [u8]) {
        if get.attribute == performance::CLASS_PORT_INFO.id {
            performance::CAPABILITIES.set(data, self.counter_capabilities[0]);
            performance::CAPABILITIES2.set(data, self.counter_capabilities[1]);
        }
        let Some(counters) = self.counters.get(&asked) else { return };
        let layouts = performance::ALL.iter().filter(|it| it.id == get.attribute);
        for field in layouts.flat_map(|it| it.fields()) {
            if let Some(count) = counters.get(field.name) {
                field.set(data, field.max().min(*count));
            }
        }
    }

    fn fec_mode(&self, id: PortId) -> u16 {
        let of_peer = || self.fec_modes.get(&self.fabric.peer(id)?);
        self.fec_modes.get(&id).or_else(of_peer).copied().unwrap_or(4)
    }

    pub(super) fn answer(&self, entry: PortId, get: &Get, data: &mut [u8]) {
        let node = &self.fabric.nodes[&entry.node];
        let asked = entry.sibling(get.argument as u8);
        let is_up = asked.port == 0 || self.fabric.peer(asked).is_some();
        let is_manager = self.fabric.is_local(entry);
        let fields = match get.attribute.0 {
            _ if get.class == MgmtClass::PERFORMANCE => {
                return self.answer_counters(asked, get, data);
            }
            0x10 => {
                return data
                    .iter_mut()
                    .zip(node.description.iter().flat_map(|it| it.bytes()))
                    .for_each(|(to, byte)| *to = byte);
            }
            0x11 => vec![
                (NODE_TYPE, 1 + u64::from(node.is_switch())),
                (NUM_PORTS, node.ports.keys().max().map_or(0, |last| (*last).into())),
                (NODE_GUID, entry.node.0),
                (PORT_GUID, entry.node.0),
                (DEVICE_ID, 0x1021),
                (VENDOR_ID, self.registers.vendor()),
                (ENTRY_PORT, entry.port.into()),
            ],
            0x15 => vec![
                (LID, self.fabric.lid(entry).map_or(0, |lid| lid.0.into())),
                (CAPABILITIES, 0xc000 | u64::from(is_manager) << 1),
                (CAPABILITIES2, 0x0802),
                (STATE, if is_up { 4 } else { 1 }),
                (WIDTH_ACTIVE, 2),
                (SPEED_ACTIVE, 4),
                (SPEED_EXT_ACTIVE, 8),
            ],
            0x20 => vec![(SM_STATE, 3)],
            0x33 => vec![(EXTENDED_CAPABILITIES, 1), (FEC_MODE, self.fec_mode(asked).into())],
            _ => Vec::new(),
        };
        fields.iter().for_each(|(field, value)| field.set(data, *value));
    }
}
