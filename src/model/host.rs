//! A host's adapters and settings, as one reading saw them.

use std::net::{IpAddr, Ipv6Addr};

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Name;
use super::counters::Counters;
use super::ethernet::Ethernet;
use super::fabric::PortState;
use super::quality::Quality;
use super::time::Stamp;
use crate::wire::adapter::{Family, LinkLayer};
use crate::wire::id::{Guid, Lid, Qpn};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Gid {
    pub index: u16,
    pub gid: Ipv6Addr,
    pub is_roce_v2: bool,
}

impl Gid {
    /// Whether RoCE packets with it can cross a router.
    pub fn is_routable(&self) -> bool {
        self.is_roce_v2 && !self.gid.is_unicast_link_local()
    }
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct HostPort {
    pub port: u8,
    pub state: Option<PortState>,
    pub physical_state: Option<String>,
    /// Whether another listing, which may be the later one, shows it active.
    #[serde(skip)]
    pub is_active_elsewhere: bool,
    /// In Gb/s.
    pub rate: Option<f64>,
    pub link_layer: Option<LinkLayer>,
    pub lid: Option<Lid>,
    pub guid: Option<Guid>,
    pub gids: Vec<Gid>,
    pub pkeys: Vec<u16>,
    pub netdev: Option<String>,
    pub netdev_mtu: Option<u32>,
    /// Whether the interface is set to be up.
    pub is_enabled: Option<bool>,
    /// Faults of the link or its module, in words. Only stored readings have them.
    pub faults: Vec<String>,
    pub quality: Option<Box<Quality>>,
    #[schemars(with = "std::collections::BTreeMap<String, u64>")]
    pub counters: Counters,
}

/// The speed of a PCIe link in GT/s, and its lanes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct PcieLink {
    pub speed: f64,
    pub lanes: u8,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct Device {
    /// Empty, and left out, if a tool's output does not give it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// The node's, where a tool printed it. It tells whether two listings are of one host.
    #[serde(skip)]
    pub guid: Option<Guid>,
    pub family: Option<Family>,
    /// Adapters of one model should be alike.
    pub model: Option<String>,
    pub firmware: Option<String>,
    pub pci: Option<String>,
    pub pcie_link: Option<PcieLink>,
    pub pcie_capability: Option<PcieLink>,
    /// The bridges above it that redirect peer-to-peer transfers.
    pub acs_bridges: Vec<String>,
    /// Why programs cannot open it.
    pub obstacle: Option<Obstacle>,
    /// Queue pairs, and the processes that own them.
    pub queue_pairs: Vec<(Qpn, String)>,
    #[schemars(with = "std::collections::BTreeMap<String, u64>")]
    pub counters: Counters,
    pub ports: Vec<HostPort>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    NoVerbsModule,
    NoDeviceFile,
    NotForAllUsers,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct Host {
    pub name: String,
    pub taken: Option<Stamp>,
    /// Differs after a reboot.
    pub boot_id: Option<String>,
    /// Whether it was read from sysfs, and so lists every device.
    pub is_whole: bool,
    /// Whether its snapshot ends early, so that devices may be missing.
    #[serde(skip)]
    pub is_cut_off: bool,
    pub addresses: Vec<IpAddr>,
    /// In bytes, if there is a limit.
    pub memlock: Option<u64>,
    /// The process whose limit and GIDs these are, if not ibwhy's own.
    pub pid: Option<u32>,
    /// Known only where there are NVIDIA GPUs: whether their memory can be registered.
    pub has_gpu_direct: Option<bool>,
    /// What could not be read, each said once.
    pub unread: Vec<String>,
    /// Its neighbours, addresses and priorities, if it has RoCE ports.
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    pub ethernet: Option<Box<Ethernet>>,
    pub devices: Vec<Device>,
}

impl HostPort {
    /// A port whose link is up is at least in Init, unless it is a virtual function's.
    pub fn is_held_down(&self) -> bool {
        self.state == Some(PortState::Down)
            && self
                .physical_state
                .as_ref()
                .is_some_and(|it| it.replace('_', "").eq_ignore_ascii_case("LinkUp"))
    }
}

impl Device {
    pub fn has_zero_guid(&self) -> bool {
        self.guid == Some(Guid(0))
    }

    /// Whether it only carries the SMPs of a multi-plane adapter, with a port for each plane.
    /// Those have one GUID; where a tool prints none, the customary name must do.
    pub fn is_smi(&self) -> bool {
        let has_name = self.name.strip_prefix("smi").is_some_and(|it| it.parse::<u32>().is_ok());
        let has_planes = matches!(&self.ports[..], [one, other, ..]
            if one.guid.is_some_and(|guid| guid != Guid(0))
                && one.guid == other.guid
                && one.link_layer != Some(LinkLayer::Ethernet));
        has_name || has_planes
    }

    pub fn known_name(&self) -> Option<&str> {
        Some(self.name.as_str()).filter(|name| !name.is_empty())
    }

    /// The device or one of its ports within a sentence, as `mlx5_0:1`.
    pub fn place(&self, port: Option<u8>) -> String {
        match (self.known_name(), port) {
            (Some(name), Some(port)) => format!("{name}:{port}"),
            (Some(name), None) => name.to_owned(),
            (None, _) => "an unnamed port".to_owned(),
        }
    }

    pub fn port_mut(&mut self, port: u8) -> &mut HostPort {
        let index = self.ports.iter().position(|it| it.port == port).unwrap_or(self.ports.len());
        if index == self.ports.len() {
            self.ports.push(HostPort { port, ..HostPort::default() });
        }
        &mut self.ports[index]
    }

    /// Whether a log may call it `name`. The IOMMU leaves out the PCI domain.
    pub fn goes_by(&self, name: &str) -> bool {
        let is_address = self
            .pci
            .as_ref()
            .is_some_and(|pci| pci == name || pci.strip_prefix("0000:") == Some(name));
        self.name == name
            || is_address
            || self.ports.iter().any(|port| port.netdev.as_deref() == name.split('.').next())
    }
}

impl Host {
    /// Output that names no host goes by its file's path.
    pub fn is_named(&self) -> bool {
        !self.name.contains('/')
    }

    pub fn device(&self, name: &str) -> Option<&Device> {
        self.devices.iter().find(|device| device.goes_by(name))
    }

    pub fn device_mut(&mut self, name: &str) -> &mut Device {
        let index = self
            .devices
            .iter()
            .position(|device| device.goes_by(name))
            .unwrap_or(self.devices.len());
        if index == self.devices.len() {
            self.devices.push(Device {
                name: name.to_owned(),
                family: Family::from_name(name),
                ..Device::default()
            });
        }
        &mut self.devices[index]
    }

    pub fn ports(&self) -> impl Iterator<Item = (&Device, &HostPort)> {
        self.devices.iter().flat_map(|device| device.ports.iter().map(move |port| (device, port)))
    }
}

/// Whether it is what a host or a switch is called until it is set up, and so tells none apart.
pub fn is_default_name(name: &str) -> bool {
    name.starts_with("localhost") || ["sonic", "cumulus", "switch"].contains(&name)
}

/// `node7.example.org` as `node7`. An address stays whole.
pub fn short(host: &str) -> &str {
    let Some(dot) = host.bytes().position(|byte| byte == b'.') else { return host };
    let is_address = host.contains(':')
        || host.starts_with(|c: char| c.is_ascii_digit()) && host.parse::<IpAddr>().is_ok();
    if is_address { host } else { &host[..dot] }
}

/// A counter's name as reports give it: hfi1's `,32` says only how wide its source is.
pub fn counter_name(name: &str) -> Name {
    name.trim_end_matches(",32").into()
}
