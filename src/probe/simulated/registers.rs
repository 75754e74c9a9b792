//! NVIDIA's registers in the in-process subnet. It reads requests and writes answers by the byte
//! offsets of mstflint's layouts, and not through `wire::register`, so that each checks the other.

use std::collections::BTreeMap;

use crate::model::fabric::{Fabric, PortId};
use crate::wire::mad::packet::MAD_BYTES;

const NOT_SUPPORTED: u16 = 0x14;
const BAD_PARAMETER: u16 = 0x1c;
/// Where the register starts in the MAD, and a page in the register.
pub const REGISTER: usize = 36;
const PAGE: usize = 8;

/// One port's physical layer. The default is a sound NDR link with a twin-port transceiver.
#[derive(Clone)]
pub struct Phy {
    /// The coefficient and the magnitude.
    pub raw_ber: [u8; 2],
    pub effective_ber: [u8; 2],
    pub symbol_ber: [u8; 2],
    pub status_opcode: u16,
    pub cable_type: u8,
    pub cable_technology: u8,
    /// Of the port's own four lanes. The module's other four are dark.
    pub rx_microwatts: [u16; 4],
    pub tx_microwatts: [u16; 4],
    pub has_only_dbm: bool,
}

impl Default for Phy {
    fn default() -> Self {
        Self {
            raw_ber: [4, 9],
            effective_ber: [15, 255],
            symbol_ber: [15, 255],
            status_opcode: 0,
            cable_type: 2,
            cable_technology: 6,
            rx_microwatts: [1000, 1259, 1122, 1000],
            tx_microwatts: [1585; 4],
            has_only_dbm: false,
        }
    }
}

#[derive(Default)]
pub struct Registers {
    /// Whether the nodes are NVIDIA's.
    pub are_offered: bool,
    /// The ports that differ from the default.
    pub ports: BTreeMap<PortId, Phy>,
    /// Every request of the vendor class as it was on the wire.
    pub requests: Vec<[u8; MAD_BYTES]>,
}

fn put(data: &mut [u8], offset: usize, bytes: &[u8]) {
    data[offset..][..bytes.len()].copy_from_slice(bytes);
}

fn put_words(data: &mut [u8], offset: usize, words: &[u16]) {
    put(data, offset, &Vec::from_iter(words.iter().flat_map(|word| word.to_be_bytes())));
}

/// Even ports take the upper half of their module.
fn first_lane(port: PortId) -> usize {
    if port.port.is_multiple_of(2) { 4 } else { 0 }
}

impl Phy {
    fn statistics(&self, page: &mut [u8]) {
        put(page, 0, &600_000u64.to_be_bytes());
        let rates = [(0x62, self.raw_ber), (0x66, self.effective_ber), (0x6a, self.symbol_ber)];
        for (offset, [coefficient, magnitude]) in rates {
            put(page, offset, &[magnitude, coefficient]);
        }
        for (offset, [_, magnitude]) in [(0x10, self.symbol_ber), (0x7c, self.effective_ber)] {
            put(page, offset, &(if magnitude == 255 { 0u64 } else { 24_000 }).to_be_bytes());
        }
    }

    fn module(&self, port: PortId, wants_microwatts: bool, page: &mut [u8]) {
        let in_unit = |microwatts: u16| match microwatts {
            _ if wants_microwatts && !self.has_only_dbm => microwatts,
            0 => -40i16 as u16,
            _ => (10.0 * (f64::from(microwatts) / 1000.0).log10()).round() as i16 as u16,
        };
        put(page, 0, &[self.cable_technology, 0, 0, 0, self.cable_type << 4, 0, 8]);
        put(page, 0x14, b"ACME OPTICS     TWIN-800G       ");
        put(page, 0x3c, format!("{:16}", format!("SN{}P{}", port.node.0, port.port)).as_bytes());
        put_words(page, 0x4c, &[45 * 256, 32_750]);
        put_words(page, 0x50, &[in_unit(0); 16]);
        put_words(page, 0x50 + 2 * first_lane(port), &self.rx_microwatts.map(in_unit));
        put_words(page, 0x60 + 2 * first_lane(port), &self.tx_microwatts.map(in_unit));
        put_words(page, 0x70 + 2 * first_lane(port), &[20_000; 4]);
        put_words(page, 0x80, &[80 * 256, (-5i16 * 256) as u16, 36_000, 30_000]);
        put_words(page, 0x88, &[5012, 100, 5012, 200].map(in_unit));
        put_words(page, 0x90, &[30_000, 5000]);
        // Currents count double, and all five monitors are there.
        (page[0x9a], page[0x9e]) = (1 << 2, 0x1f);
    }
}

impl Registers {
    pub fn vendor(&self) -> u64 {
        if self.are_offered { 0x02c9 } else { 0 }
    }

    pub fn note(&mut self, request: [u8; MAD_BYTES]) {
        if request[1] == 0x0a {
            self.requests.push(request);
        }
    }

    /// A switch's port N is its local port 2N - 1.
    fn port(fabric: &Fabric, entry: PortId, local: u8, plane: u8) -> Option<PortId> {
        let node = &fabric.nodes[&entry.node];
        let (port, is_valid) = match plane {
            _ if node.is_switch() => {
                let last = node.ports.keys().max().copied().unwrap_or(0);
                (local.div_ceil(2), local % 2 == 1 && u16::from(local.div_ceil(2)) <= last)
            }
            0 => (local, node.ports.get(&local.into()).is_some()),
            _ => (plane, local == 1),
        };
        is_valid.then_some(entry.sibling(port))
    }

    fn register(&self, fabric: &Fabric, entry: PortId, id: u16, data: &mut [u8]) -> Option<u16> {
        let plane = if id == 0x5008 { data[6] } else { data[2] } & 0xf;
        let Some(port) = Self::port(fabric, entry, data[1], plane) else {
            return Some(BAD_PARAMETER);
        };
        let phy = self.ports.get(&port).cloned().unwrap_or_default();
        let is_switch = fabric.is_switch(entry.node);
        match (id, data[3], data[7]) {
            (0x5008, 0x16, _) => phy.statistics(&mut data[PAGE..]),
            // Active and linked, with interleaved RS(544,514) and PLR.
            (0x5031, _, 0) => {
                put(data, PAGE + 4, &[3, 0, 7]);
                put_words(data, PAGE + 0x1c, &[11]);
            }
            (0x5031, _, 1) => put_words(data, PAGE + 6, &[phy.status_opcode]),
            (0x5031, _, 3) => phy.module(port, data[4] == 1 << 5, &mut data[PAGE..]),
            (0x5002, ..) => {
                data[3] = 4;
                (0..4).for_each(|lane| data[5 + 4 * lane] = (first_lane(port) + lane) as u8);
            }
            (0x500a, ..) if is_switch => data[3] = port.number(),
            (0x504a, ..) if is_switch => {
                put(data, 3, &[port.number().div_ceil(2), 1, 0, 2 - port.number() % 2])
            }
            _ => return Some(NOT_SUPPORTED),
        }
        None
    }

    /// Turns a request of the vendor class into its answer.
    pub fn answer(&self, fabric: &Fabric, entry: PortId, mad: &mut [u8; MAD_BYTES]) {
        let word = |offset: usize| u16::from_be_bytes([mad[offset], mad[offset + 1]]);
        let refusal = match (word(16), word(22)) {
            (0x17, _) => {
                put(mad, 32 + 0x80, &(1u32 << 20).to_be_bytes());
                None
            }
            (0x51, id) => self.register(fabric, entry, id, &mut mad[REGISTER..]),
            _ => Some(NOT_SUPPORTED),
        };
        put_words(mad, 4, &[refusal.unwrap_or(0)]);
    }
}
