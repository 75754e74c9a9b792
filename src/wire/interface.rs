//! The names of Ethernet ports, as switches and hosts spell them.

use compact_str::{CompactString, format_compact};
use serde::{Deserialize, Serialize};

/// No system gives a port a longer name.
const MAX_NAME: usize = 48;

/// What a switch runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum System {
    Sonic,
    Cumulus,
    Eos,
    NxOs,
    Junos,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InterfaceKind {
    /// A port on the front of a switch.
    SwitchPort,
    Management,
    /// A bundle, a VLAN, a tunnel, a loopback or IPoIB: no Ethernet cable ends there.
    Logical,
    /// A host's port, by the kernel's or udev's name.
    HostPort,
    /// Linux lets a site choose any name.
    Unknown,
}

/// The letters that start `name`, and the rest from its first digit on.
fn split(name: &str) -> (&str, &str) {
    name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()))
}

pub fn stem(name: &str) -> &str {
    split(name).0
}

impl InterfaceKind {
    pub fn of(name: &str) -> Self {
        let (word, number) = split(name);
        let kind = match word {
            "mgmt" | "Mgmt" | "Management" | "Ma" | "fxp" | "me" | "vme" | "re" | "oob_net"
            | "tmfifo_net" | "idrac" | "usb" => return Self::Management,
            "lo" | "Lo" | "Loopback" | "loopback" | "Po" | "port-channel" | "Port-Channel"
            | "PortChannel" | "ae" | "bond" | "team" | "peerlink" | "Vlan" | "vlan" | "Vl"
            | "irb" | "Vxlan" | "Vx" | "vxlan" | "vni" | "nve" | "Tunnel" | "tun" | "tunl"
            | "tap" | "br" | "br-" | "br_default" | "bridge" | "Bridge" | "docker" | "virbr"
            | "cni" | "dummy" | "Vethernet" | "Ethernet-BP" | "Ethernet-IB" | "Ethernet-Rec"
            | "CPU" | "gr-" | "ip-" | "ib" | "ibp" | "ibs" | "lt-" | "pfe-" | "pfh-" | "lc-" => {
                return Self::Logical;
            }
            _ if ["veth", "cali", "flannel", "lxc"].iter().any(|it| word.starts_with(it)) => {
                return Self::Logical;
            }
            _ if number.is_empty() => Self::Unknown,
            "Ethernet" | "ethernet" | "Eth" | "Et" | "swp" | "etp" | "ge-" | "xe-" | "et-"
            | "mge-" => Self::SwitchPort,
            _ if number.contains('/') || word.ends_with("GigE") => Self::SwitchPort,
            "eth" | "em" | "p" | "rdma" => Self::HostPort,
            _ if word.starts_with("en") => Self::HostPort,
            _ => Self::Unknown,
        };
        // What follows a dot is a VLAN or a unit.
        if number.contains('.') { Self::Logical } else { kind }
    }

    pub fn may_have_cable(self) -> bool {
        !matches!(self, Self::Management | Self::Logical)
    }
}

/// Whether `word` has the form of an interface's name.
pub fn is_name(word: &str) -> bool {
    word.len() <= MAX_NAME
        && word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/:._-".contains(&byte))
}

/// `name` as its system spells it in full: `Ethernet3/1` for `Et3/1`, `et-0/0/1` for its unit 0.
pub fn in_full(name: &str) -> CompactString {
    match split(name) {
        ("Et" | "Eth", number) if !number.is_empty() => format_compact!("Ethernet{number}"),
        ("ge-" | "xe-" | "et-" | "mge-", _) => name.trim_end_matches(".0").into(),
        _ => name.into(),
    }
}

impl System {
    /// The one system that names its ports so.
    pub fn of_port(name: &str) -> Option<Self> {
        match split(name).0 {
            "swp" => Some(Self::Cumulus),
            "etp" => Some(Self::Sonic),
            "ge-" | "xe-" | "et-" => Some(Self::Junos),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::InterfaceKind::*;
    use super::*;

    #[test]
    fn only_ports_have_cables() {
        for (kind, names) in [
            (SwitchPort, "Ethernet112 Et3/1/1 Eth1/1 swp1s0 et-0/0/1:2 hundredGigE1/29 etp1a"),
            (HostPort, "eth0 ens1np0 enp24s0f0np0 p0"),
            (Management, "mgmt0 Management1 Ma1 fxp0"),
            (Logical, "Po700 ae7 bond1 swp1.100 ens1.7 lo veth3fa9 Vlan10 Ethernet52/1.1963"),
            (Unknown, "rail0 Total"),
        ] {
            names.split(' ').for_each(|name| assert_eq!(InterfaceKind::of(name), kind, "{name}"));
        }
    }

    #[test]
    fn short_spellings_are_completed() {
        let full = ["Et3/1/1", "Eth1/1", "eth1", "xe-0/0/1.0", "xe-0/0/10"].map(in_full);
        assert_eq!(full, ["Ethernet3/1/1", "Ethernet1/1", "eth1", "xe-0/0/1", "xe-0/0/10"]);
    }
}
