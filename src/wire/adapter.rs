//! Adapter families. Vendor codes and vendor tools belong to one family each.

use serde::{Deserialize, Serialize};

/// The driver that serves an adapter.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Family {
    Mlx5,
    Mlx4,
    Mthca,
    Hfi1,
    Qib,
    Irdma,
    BnxtRe,
    Cxgb4,
    Efa,
    Rxe,
}

/// The prefixes of a family's driver and device names.
const PREFIXES: &[(&str, Family)] = &[
    ("mlx5", Family::Mlx5),
    ("mlx4", Family::Mlx4),
    ("mthca", Family::Mthca),
    ("hfi1", Family::Hfi1),
    ("qib", Family::Qib),
    ("irdma", Family::Irdma),
    ("i40iw", Family::Irdma),
    ("bnxt", Family::BnxtRe),
    ("cxgb4", Family::Cxgb4),
    ("efa", Family::Efa),
    ("rxe", Family::Rxe),
];

impl Family {
    /// The family behind a driver's or a device's name. A renamed device (`rocep8s0f0`) has none.
    pub fn from_name(name: &str) -> Option<Self> {
        let (_, family) = PREFIXES.iter().find(|(prefix, _)| name.starts_with(prefix))?;
        Some(*family)
    }

    /// The driver's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mlx5 => "mlx5",
            Self::Mlx4 => "mlx4",
            Self::Mthca => "mthca",
            Self::Hfi1 => "hfi1",
            Self::Qib => "qib",
            Self::Irdma => "irdma",
            Self::BnxtRe => "bnxt_re",
            Self::Cxgb4 => "cxgb4",
            Self::Efa => "efa",
            Self::Rxe => "rxe",
        }
    }

    /// Whether NVIDIA's tools, such as `mlxlink`, apply.
    pub fn is_mellanox(self) -> bool {
        matches!(self, Self::Mlx5 | Self::Mlx4 | Self::Mthca)
    }
}

/// What a port's cable speaks.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum LinkLayer {
    /// Omni-Path ports report this too.
    InfiniBand,
    /// RoCE or iWARP.
    Ethernet,
}

impl LinkLayer {
    /// The layer that a program or sysfs names.
    /// By the kernel's and udev's names for network interfaces. A bond may be of either.
    pub fn of_interface(name: &[u8]) -> Option<Self> {
        match name {
            [b'i', b'b', ..] => Some(Self::InfiniBand),
            [b'e', ..] => Some(Self::Ethernet),
            _ => None,
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        match name {
            "IB" | "InfiniBand" | "Infiniband" => Some(Self::InfiniBand),
            "RoCE" | "Ethernet" => Some(Self::Ethernet),
            _ => None,
        }
    }
}

/// The kinds of name by which a log calls an adapter, the most telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceName {
    /// `mlx5_0`, `rocep8s0f0`.
    Rdma,
    /// `0000:3b:00.0`.
    Pci,
    /// `ib0`, `enp4s0np0`.
    Netdev,
    /// `mlx5`, `mlx5_core`: a driver, and no one device.
    Driver,
}

impl DeviceName {
    /// What `word` names, going by how drivers and udev name things.
    pub fn classify(word: &[u8]) -> Option<Self> {
        // Most words are ruled out by their first letter.
        match word {
            [b'0'..=b'9' | b'b' | b'c' | b'e', .., b':', _, _, b':', _, _, b'.', b'0'..=b'7'] => {
                let domain = &word[..word.len() - ":00:00.0".len()];
                let is_hex = domain.len() >= 4 && domain.iter().all(u8::is_ascii_hexdigit);
                return is_hex.then_some(Self::Pci);
            }
            [b'b' | b'c' | b'e' | b'h' | b'i' | b'm' | b'o' | b'q' | b'r' | b's', ..] => {}
            _ => return None,
        }
        let numbered = |prefixes: &[&str]| {
            let rest = prefixes.iter().filter_map(|prefix| word.strip_prefix(prefix.as_bytes()));
            rest.into_iter().any(|rest| rest.first().is_some_and(u8::is_ascii_digit))
        };
        // udev's names: the protocol, the kind of location, and its number.
        let is_renamed = || {
            let mut rests = ["roce", "iw", "opa", "rdma"]
                .iter()
                .filter_map(|protocol| word.strip_prefix(protocol.as_bytes()));
            rests.any(|rest| matches!(rest, [b'o' | b's' | b'p' | b'P' | b'x', b'0'..=b'9', ..]))
        };
        let is_driver = |(driver, _): &(&str, Family)| word.starts_with(driver.as_bytes());
        let has_own_number = word.last().is_some_and(u8::is_ascii_digit)
            && !PREFIXES.iter().any(|(driver, _)| driver.as_bytes() == word);
        match word {
            _ if PREFIXES.iter().any(is_driver) => {
                Some(if has_own_number { Self::Rdma } else { Self::Driver })
            }
            _ if numbered(&["mcxnex", "hermon", "siw"]) || is_renamed() => Some(Self::Rdma),
            _ if numbered(&[
                "ib", "ibp", "ibP", "ibs", "ibo", "eth", "enp", "enP", "ens", "eno", "bond",
            ]) =>
            {
                Some(Self::Netdev)
            }
            _ => None,
        }
    }
}
