//! OpenSM's error codes, and the traps that it logs. Read from its sources, 3.2 to 3.3.24.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::counter::Counter;
use super::id::Guid;

/// The four hex digits after `ERR`. The first two name the source file.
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
#[serde(into = "String", try_from = "String")]
pub struct SmError(pub u16);

#[rustfmt::skip]
const ERRORS: &[(&[u16], &str)] = &[
    (&[0x0307], "no LID is free for a port"),
    (&[0x0507], "a switch's P_Key table is too small, so it does not enforce partitions"),
    (&[0x0512], "a port's P_Key table is full"),
    (&[0x0a03, 0x0a04, 0x0a06], "a multicast group has no route to a member"),
    (&[0x0a17], "no spanning tree could be built for a multicast group"),
    (&[0x0d01], "one node GUID was found in two places"),
    (&[0x0d15], "one port GUID was found on two directed routes"),
    (&[0x0d17], "a port reported a GUID of zero"),
    (&[0x0f04], "a port reported an invalid LID"),
    (&[0x1a04], "an SA request had a wrong SM_Key"),
    (&[0x1b10], "a port that is no full member tried to create a multicast group"),
    (&[0x1b11], "a port tried to join a multicast group that does not exist"),
    (&[0x1b12], "a join was refused: the request, or the port's rate or MTU, does not fit the group"),
    (&[0x1b13], "a change of multicast membership was refused"),
    (&[0x1b14], "a join was refused: the port is not in the group's partition"),
    (&[0x1b19], "no multicast LID is free"),
    (&[0x1b26], "a multicast group with the requested rate or MTU cannot be made"),
    (&[0x1f02, 0x1f03, 0x1f07], "a path that was asked for has no route"),
    (&[0x1f1a, 0x1f1b], "two ports between which a path was asked for share no suitable partition"),
    (&[0x2f18], "another subnet manager has a different SM_Key"),
    (&[0x3111], "a node answered with a bad MAD status"),
    (&[0x3113], "a request failed; it repeats the 5410, 5411 or 5430 before it"),
    (&[0x3118], "OpenSM could not bind to its port"),
    (&[0x3119], "a Set failed, so the sweep is redone"),
    (&[0x3120], "a Get timed out; its hint about the M_Key follows every timeout and is no evidence"),
    (&[0x3207], "the SM's state machine got a signal that does not fit its state"),
    (&[0x3308, 0x3309], "the SM does not know its own port"),
    (&[0x3315], "a port is up, but the node at its far end is unknown"),
    (&[0x3319], "a node has not told its description"),
    (&[0x331d], "a switch's forwarding table is not up to date"),
    (&[0x3809], "a trap came from an unknown port"),
    (&[0x3a04], "a port has LID 0, so it cannot be routed to"),
    (&[0x3e03], "a request could not be sent"),
    (&[0x3e04], "names the request that 3E03 could not send"),
    (&[0x4c05], "an SA query for one record matched several"),
    (&[0x5401, 0x5402], "a request was pushed out of the full table of open requests; PerfMgr uses these codes for other things"),
    (&[0x5409], "up to 3.3.3, a send failed; later versions use the code for other things"),
    (&[0x5410], "a LID-routed request failed; in PerfMgr, a query could not be sent"),
    (&[0x5411], "a directed-route request failed; in PerfMgr, counters could not be cleared"),
    (&[0x5412], "a request that timed out is no longer on record; in PerfMgr, a node is not monitored"),
    (&[0x5413], "a reply came for a request that is no longer on record; in PerfMgr, a port's number is invalid"),
    (&[0x5424], "OpenSM could not open its port"),
    (&[0x5426], "OpenSM could not register for a class of MADs"),
    (&[0x542c], "OpenSM could not open the management device"),
    (&[0x542d], "the adapter is no InfiniBand node"),
    (&[0x5430], "the kernel refused to send a MAD"),
    (&[0x5431], "in PerfMgr, a port's symbol errors rose; elsewhere, OpenSM could not open the issm device"),
    (&[0x5432], "in PerfMgr, a link recovered from errors; elsewhere, OpenSM could not close the issm device"),
    (&[0x5433], "in PerfMgr, a link went down; elsewhere, the timeout was set to 0"),
    (&[0x5434, 0x5435, 0x5436, 0x5437, 0x5438, 0x5439, 0x543a, 0x543b, 0x543c], "PerfMgr saw an error counter of a port rise"),
    (&[0x543d], "PerfMgr saw a port wait long to send"),
    (&[0xab09, 0xab0a, 0xab0b, 0xab0c, 0xab0d, 0xab14], "the topology does not fit fat-tree routing"),
];

/// The counters that PerfMgr logs, from ERR 5431 on. `osm_perfmgr.c`.
const FIRST_COUNTER: u16 = 0x5431;
const COUNTERS: &[&str] = &[
    "SymbolErrorCounter",
    "LinkErrorRecoveryCounter",
    "LinkDownedCounter",
    "PortRcvErrors",
    "PortRcvRemotePhysicalErrors",
    "PortRcvSwitchRelayErrors",
    "PortXmitDiscards",
    "PortXmitConstraintErrors",
    "PortRcvConstraintErrors",
    "LocalLinkIntegrityErrors",
    "ExcessiveBufferOverrunErrors",
    "VL15Dropped",
    "PortXmitWait",
];

/// The GUID after PerfMgr's "connected to". `osm_perfmgr.c` prints it in network byte order, so
/// backwards on most hosts. It is left alone if it already looks like a GUID.
pub fn far_guid(printed: Guid, near: Guid) -> Guid {
    let (bytes, near) = (printed.0.to_be_bytes(), near.0.to_be_bytes());
    // Mellanox puts 03 00 after the vendor's three bytes.
    let is_in_order = bytes[..3] == near[..3] || bytes[3..5] == [3, 0];
    if is_in_order { printed } else { Guid(printed.0.swap_bytes()) }
}

impl SmError {
    pub const LINK_DOWNED: Self = Self(0x5433);

    /// The counter that rose, if the code is PerfMgr's.
    pub fn counter(self) -> Option<&'static Counter> {
        Counter::named(COUNTERS.get(usize::from(self.0.checked_sub(FIRST_COUNTER)?))?)
    }

    pub fn meaning(self) -> Option<&'static str> {
        ERRORS.iter().find(|(codes, _)| codes.contains(&self.0)).map(|(_, meaning)| *meaning)
    }
}

impl fmt::Display for SmError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04X}", self.0)
    }
}

impl FromStr for SmError {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u16::from_str_radix(text.trim_start_matches("0x"), 16).map(Self)
    }
}

impl From<SmError> for String {
    fn from(code: SmError) -> Self {
        code.to_string()
    }
}

impl TryFrom<String> for SmError {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// The number of a generic notice.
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
pub struct Trap(pub u16);

impl Trap {
    pub const LINK_STATE: Self = Self(128);
    pub const LINK_INTEGRITY: Self = Self(129);
    pub const BUFFER_OVERRUN: Self = Self(130);
    pub const FLOW_CONTROL: Self = Self(131);
    pub const BAD_M_KEY: Self = Self(256);
    pub const BAD_P_KEY: Self = Self(257);
    pub const BAD_Q_KEY: Self = Self(258);

    /// Whether it reports a fault, and not a change that is part of normal life.
    pub fn tells_of_fault(self) -> bool {
        matches!(self.0, 128..=131 | 256..=259)
    }

    pub fn meaning(self) -> Option<&'static str> {
        Some(match self.0 {
            64 => "a port came into service",
            65 => "a port went out of service",
            66 => "a multicast group was created",
            67 => "a multicast group was deleted",
            68 => "a path is no longer valid",
            69 => "a path was recomputed",
            128 => "a link of the switch went up or down",
            129 => "a port's link errors passed their threshold",
            130 => "a port's buffer overruns passed their threshold",
            131 => "a port got no flow-control updates in time",
            144 => "a port's capabilities, description or enabled rates changed",
            145 => "a node's system image GUID changed",
            256 => "a request came with a wrong M_Key",
            257 => "a packet came with a wrong P_Key",
            258 => "a packet came with a wrong Q_Key",
            259 => "a switch port saw a wrong P_Key",
            _ => return None,
        })
    }
}

impl fmt::Display for Trap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "trap {}, {}", self.0, self.meaning().unwrap_or("unknown"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_of_perfmgrs_codes_and_no_other_has_a_counter() {
        for code in 0x5420..0x5450 {
            assert_eq!(SmError(code).counter().is_some(), (0x5431..=0x543d).contains(&code));
        }
    }

    #[test]
    fn the_far_guid_is_read_in_either_byte_order() {
        let near = Guid(0x0011_7501_0200_0007);
        for far in [0x0011_7501_0100_0042, 0xb859_9f03_00aa_0010_u64] {
            assert_eq!(far_guid(Guid(far), near), Guid(far));
            assert_eq!(far_guid(Guid(far.swap_bytes()), near), Guid(far));
        }
    }
}
