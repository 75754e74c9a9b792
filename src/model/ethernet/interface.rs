//! One interface of a switch or a host.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::priorities::Priorities;
use super::subnet::Subnet;
use crate::model::Name;
use crate::model::quality::Quality;
use crate::wire::counter::{Metric, Spelling};
use crate::wire::mac::Mac;

/// Which field of a packet gives its priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trust {
    /// The VLAN tag's, if there is one.
    Pcp,
    Dscp,
}

/// What LLDP heard from the far end.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Neighbour {
    pub system: Option<Name>,
    pub chassis: Option<Mac>,
    /// A name, an alias, a number or a MAC address.
    pub port: Option<Name>,
    /// Often the port's name, where `port` is none.
    pub description: Option<Name>,
    /// The longest frame that it takes.
    pub frame_size: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Count {
    pub metric: Metric,
    /// As its system calls it, with `#` for the priority.
    pub name: &'static str,
    pub priority: Option<u8>,
    pub value: u64,
}

impl Count {
    /// Of a counter that `ethtool -S` prints.
    pub fn of_host(name: &str, value: u64) -> Option<Self> {
        let Spelling { counter, name, priority } = Spelling::of(name)?;
        Some(Self { metric: counter.metric?, name, priority, value })
    }
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Interface {
    pub name: Name,
    /// The name by which SONiC's neighbours know it.
    pub alias: Option<Name>,
    /// The RDMA device that sends through it.
    pub device: Option<Name>,
    /// The interface that this VLAN is on.
    pub parent: Option<Name>,
    /// The bond that it is in.
    pub master: Option<Name>,
    pub mac: Option<Mac>,
    pub is_up: Option<bool>,
    /// Whether it is set to be up.
    pub is_enabled: Option<bool>,
    /// Whether its link has not changed for a day or more.
    pub is_steady: Option<bool>,
    pub mtu: Option<u32>,
    /// In Mb/s.
    pub speed: Option<u32>,
    /// Those that PFC is on for.
    pub lossless: Option<Priorities>,
    pub trust: Option<Trust>,
    /// The priority of each DSCP that is not listed is an eighth of it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dscp_priorities: Vec<(u8, u8)>,
    /// The DSCP that RDMA sends with.
    pub dscp: Option<u8>,
    /// Whether the watchdog holds one of its queues to be in a storm now.
    pub is_stormed: Option<bool>,
    /// Whether it answers ARP only for its own addresses.
    pub has_strict_arp: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub neighbours: Vec<Neighbour>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub addresses: Vec<Subnet>,
    /// The destinations that are routed through it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub routes: Vec<Subnet>,
    /// What ARP has learnt through it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub arp: Vec<(IpAddr, Mac)>,
    /// A host's are stored with its adapters.
    #[serde(skip)]
    pub counts: Vec<Count>,
    pub quality: Option<Box<Quality>>,
}
