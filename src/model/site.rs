//! What a site says of its cluster: what should be there, and what is known to be broken.

use std::collections::BTreeSet;
use std::fmt;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::host::short;
use super::part::PartName;

#[derive(Clone, Debug, Default)]
pub struct SiteFile {
    pub expected: Vec<Expectation>,
    pub cables: Vec<PlannedCable>,
    pub known: Vec<KnownFault>,
}

/// What some hosts should have.
#[derive(Clone, Debug, Default)]
pub struct Expectation {
    /// None for every host.
    pub hosts: Option<BTreeSet<String>>,
    /// The adapters that it is about. With none, any of a host's may count.
    pub devices: Vec<String>,
    pub ports: Option<usize>,
    /// In Gb/s.
    pub rate: Option<f64>,
    /// Any of these will do.
    pub firmware: Vec<String>,
    /// In GT/s.
    pub pcie_speed: Option<f64>,
    pub pcie_width: Option<u8>,
    /// Of the network interface.
    pub mtu: Option<u32>,
}

impl Expectation {
    pub fn covers(&self, host: &str) -> bool {
        self.hosts.as_ref().is_none_or(|hosts| {
            let domain = format!("{host}.");
            let longer = hosts.range(domain.clone()..).next();
            hosts.contains(host)
                || hosts.contains(short(host))
                || longer.is_some_and(|it| it.starts_with(&domain))
        })
    }

    /// How many ports should be active, if it says so.
    pub fn port_count(&self) -> Option<usize> {
        self.ports.or(Some(self.devices.len()).filter(|count| *count > 0))
    }

    pub fn has_pcie(&self) -> bool {
        self.pcie_speed.is_some() || self.pcie_width.is_some()
    }
}

#[derive(Clone, Debug)]
pub struct PlannedCable {
    /// A switch's port.
    pub from: PartName,
    /// Another switch's port, an adapter or a host.
    pub to: PartName,
    /// In Gb/s.
    pub rate: Option<f64>,
}

/// What is wrong with a part, as the last word of an incident's key says it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultFamily {
    Down,
    Errors,
    Rate,
    Setting,
}

impl FaultFamily {
    pub fn name(self) -> &'static str {
        ["down", "errors", "rate", "setting"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub struct KnownFault {
    pub part: PartName,
    /// None for every fault of the part.
    pub family: Option<FaultFamily>,
    pub note: KnownNote,
}

/// Why a fault raises no alarm.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub struct KnownNote {
    pub reason: String,
    /// The last day on which it holds.
    #[schemars(with = "String")]
    pub until: Date,
}

impl KnownNote {
    pub fn holds_on(&self, today: Option<Date>) -> bool {
        today.is_some_and(|today| today <= self.until)
    }
}

impl fmt::Display for KnownNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Known until {}: {}.", self.until, self.reason.trim_end_matches('.'))
    }
}
