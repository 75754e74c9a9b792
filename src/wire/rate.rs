//! The width and speed of a link. rdma-core `libibmad/dump.c`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::mad::subnet::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Speed {
    Sdr,
    Ddr,
    Qdr,
    Fdr10,
    Fdr,
    Edr,
    Hdr,
    Ndr,
    Xdr,
}

/// The slowest first: its name, the Gb/s signalled on a lane, and the Gb/s of data.
const SPEEDS: [(Speed, &str, f64, f64); 9] = [
    (Speed::Sdr, "SDR", 2.5, 2.0),
    (Speed::Ddr, "DDR", 5.0, 4.0),
    (Speed::Qdr, "QDR", 10.0, 8.0),
    (Speed::Fdr10, "FDR10", 10.3125, 10.0),
    (Speed::Fdr, "FDR", 14.0625, 13.64),
    (Speed::Edr, "EDR", 25.78125, 25.0),
    (Speed::Hdr, "HDR", 53.125, 50.0),
    (Speed::Ndr, "NDR", 106.25, 100.0),
    (Speed::Xdr, "XDR", 212.5, 200.0),
];
/// The lanes of each bit of PortInfo's widths.
const LANES: [u8; 5] = [1, 4, 8, 12, 2];

impl Speed {
    pub fn name(self) -> &'static str {
        SPEEDS[self as usize].1
    }

    /// The speed of a name, or of a lane's rate as tools round it.
    pub fn named(text: &str) -> Option<Self> {
        let signalled = text.parse::<f64>().ok();
        let is_it = |(_, name, rate, _): &&(Self, &str, f64, f64)| {
            name.eq_ignore_ascii_case(text)
                || signalled.is_some_and(|it| (it / rate - 1.0).abs() < 0.07)
        };
        SPEEDS.iter().find(is_it).map(|(speed, ..)| *speed)
    }
}

/// Written as `4xHDR`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(into = "String", try_from = "String")]
pub struct Rate {
    pub lanes: u8,
    pub speed: Speed,
}

impl Rate {
    /// In Gb/s, as `ibstat` and data sheets give it.
    pub fn nominal(self) -> f64 {
        let (_, _, signalled, data) = SPEEDS[self.speed as usize];
        f64::from(self.lanes) * if self.speed <= Speed::Qdr { signalled } else { data.round() }
    }

    /// Data, in Mb/s.
    pub fn megabits(self) -> u64 {
        (f64::from(self.lanes) * SPEEDS[self.speed as usize].3 * 1000.0) as u64
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.lanes, SPEEDS[self.speed as usize].1)
    }
}

impl FromStr for Rate {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let rate = text.split_once(['x', 'X']).and_then(|(lanes, speed)| {
            Some(Self { lanes: lanes.parse().ok()?, speed: Speed::named(speed.trim())? })
        });
        rate.ok_or("no rate such as 4xHDR")
    }
}

impl From<Rate> for String {
    fn from(rate: Rate) -> Self {
        rate.to_string()
    }
}

impl TryFrom<String> for Rate {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// The capability masks that say which fields of a PortInfo count. A switch's are in its port 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct Capabilities(u64, u64);

impl Capabilities {
    pub fn of(port_info: &[u8]) -> Self {
        let first = CAPABILITIES.get(port_info);
        Self(first, if first & 0x8000 != 0 { CAPABILITIES2.get(port_info) } else { 0 })
    }

    pub fn is_manager(self) -> bool {
        self.0 & 0x2 != 0
    }

    pub fn has_port_info_extended(self) -> bool {
        self.1 & 0x2 != 0
    }

    /// One bit for each [`Speed`], from PortInfo's three fields.
    fn speeds(self, plain: u64, extended: u64, second: u64) -> u16 {
        let extended = if self.0 & 0x4000 != 0 { extended & 0xf } else { 0 };
        let second = if self.1 & 0x800 != 0 { second & 1 } else { 0 };
        (plain & 7 | extended << Speed::Fdr as u8 | second << Speed::Xdr as u8) as u16
    }
}

/// Sets of widths and speeds: PortInfo's bits for widths, and one bit for each speed from SDR up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rates {
    widths: u8,
    speeds: u16,
}

impl Rates {
    pub fn active(info: &[u8], capabilities: Capabilities) -> Self {
        let speeds = capabilities.speeds(
            SPEED_ACTIVE.get(info),
            SPEED_EXT_ACTIVE.get(info),
            SPEED_EXT2_ACTIVE.get(info),
        );
        Self { widths: WIDTH_ACTIVE.get(info) as u8, speeds }
    }

    pub fn enabled(info: &[u8], capabilities: Capabilities) -> Self {
        // 30 asks for no extended speeds at all.
        let extended = Some(SPEED_EXT_ENABLED.get(info)).filter(|bits| *bits != 30).unwrap_or(0)
            & SPEED_EXT_SUPPORTED.get(info);
        let speeds = capabilities.speeds(
            SPEED_ENABLED.get(info) & SPEED_SUPPORTED.get(info),
            extended,
            SPEED_EXT2_ENABLED.get(info),
        );
        Self { widths: (WIDTH_ENABLED.get(info) & WIDTH_SUPPORTED.get(info)) as u8, speeds }
    }

    /// `IBLinkSpeed` in ibutils2's `ibdm/Fabric.h` has a byte each for PortInfo's speeds, its
    /// extended ones, Mellanox's FDR10, and the second extended ones.
    pub fn of_ibdiagnet(widths: u8, speeds: u32) -> Self {
        let [plain, extended, vendors, second] = speeds.to_le_bytes().map(u16::from);
        let speeds = plain & 7
            | (vendors & 1) << Speed::Fdr10 as u8
            | (extended & 0xf) << Speed::Fdr as u8
            | (second & 1) << Speed::Xdr as u8;
        Self { widths, speeds }
    }

    pub fn with_fdr10(self) -> Self {
        Self { speeds: self.speeds | 1 << Speed::Fdr10 as u8, ..self }
    }

    pub fn shared_with(self, other: Self) -> Self {
        Self { widths: self.widths & other.widths, speeds: self.speeds & other.speeds }
    }

    /// Of the greatest width.
    pub fn lanes(self) -> Option<u8> {
        let widths = LANES.iter().enumerate().filter(|(bit, _)| self.widths >> bit & 1 == 1);
        widths.map(|(_, lanes)| *lanes).max()
    }

    pub fn best(self) -> Option<Rate> {
        let lanes = self.lanes()?;
        let (speed, ..) =
            SPEEDS.iter().rfind(|(speed, ..)| self.speeds >> *speed as u8 & 1 == 1)?;
        Some(Rate { lanes, speed: *speed })
    }
}

/// Whether a device is known to take 0xff90 for MlnxExtPortInfo. Another may read it otherwise.
pub fn speaks_mepi(vendor: u32, device: u16) -> bool {
    const BULL: u32 = 0x119f;
    let [high, low] = device.to_be_bytes();
    matches!(device, 0x1003..=0x101b | 0xa2d2 | 0xc738..=0xc73b | 0xc839 | 0xcb20 | 0xcf08 | 0xcf09 | 0xd2f0)
        || (vendor, high) == (BULL, 0x1b)
            && matches!(low, 0x02 | 0x33 | 0x40 | 0x41 | 0x50 | 0x60 | 0x61 | 0x73 | 0x83 | 0x93 | 0x94 | 0xa0 | 0xb4 | 0xb5 | 0xc4..=0xc6 | 0xd0..=0xd5 | 0xf0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lanes_rate_names_its_speed() {
        let speeds = ["2.5", "10.0", "14.0625", "25", "53.125", "fdr10", "7"].map(Speed::named);
        use Speed::*;
        assert_eq!(
            speeds,
            [Some(Sdr), Some(Qdr), Some(Fdr), Some(Edr), Some(Hdr), Some(Fdr10), None]
        );
    }

    #[test]
    fn ibdiagnets_masks_name_the_fastest_speed() {
        let best = |speeds| Rates::of_ibdiagnet(2, speeds).best().unwrap().to_string();
        let masks = [4, 2048, 2052, 0x1_0004, 0x100_0000];
        assert_eq!(masks.map(best), ["4xQDR", "4xNDR", "4xNDR", "4xFDR10", "4xXDR"]);
    }

    #[test]
    fn an_extended_speed_counts_only_where_the_mask_says_so() {
        let mut info = [0; 64];
        (info[31], info[35], info[62]) = (16, 0x40, 0x80);
        let active =
            |info: &[u8]| Rates::active(info, Capabilities::of(info)).best().unwrap().to_string();
        assert_eq!(active(&info), "2xQDR");
        info[22] = 0x40;
        assert_eq!(active(&info), "2xNDR");
        (info[22], info[56], info[60]) = (0xc0, 0x20, 0x08);
        assert_eq!(active(&info), "2xXDR");
    }
}
