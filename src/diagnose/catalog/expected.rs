//! The kinds of symptom that show beside what the site file, or the majority, says should be.

use super::causes::{hardware::*, network::*, peer::*, setting::*, site::*};
use super::kind::Nature::{Background, Down, Slow};
use super::kind::{Explains, Kind, kind, likely, possible};

const CABLE: &[Explains] = &[likely(&BAD_CABLE)];
const CABLE_OR_ADAPTER: &[Explains] = &[likely(&BAD_CABLE), possible(&MISSING_ADAPTER)];
const WIRING: &[Explains] = &[likely(&MISCABLED)];

#[rustfmt::skip]
pub mod host {
    use super::*;

    pub const PORT_DOWN: Kind = kind("a port that should be active is down", "", CABLE).of(Down);
    pub const SLOW: Kind = kind("a port runs below its expected rate", "", &[likely(&SLOW_LINK), possible(&BAD_CABLE)]).of(Slow);
    pub const MISSING: Kind = kind("an adapter is missing", "", &[likely(&MISSING_ADAPTER), possible(&PCIE_FAULT)]).of(Down);
    pub const FEW_PORTS: Kind = kind("fewer ports are active than expected", "", CABLE_OR_ADAPTER).of(Down);
    pub const FIRMWARE: Kind = kind("the firmware is not the expected one", "", &[likely(&VERSION_MISMATCH)]);
    pub const PCIE: Kind = kind("the PCIe link is slower or narrower than expected", "", &[likely(&PCIE_FAULT)]);
    pub const MTU: Kind = kind("the MTU is not the expected one", "", &[likely(&MTU_MISMATCH)]);
    /// Several ports may be spares, so this drains no host.
    pub const SOME_DOWN: Kind = kind("ports are down, though most like them are active", "", CABLE).of(Down);
    pub const LEFT_OUT: Kind = kind("the job runs without an adapter that its other hosts use", "The slowest host sets the pace of every collective.", &[likely(&ADAPTER_LEFT_OUT), possible(&BAD_CABLE), possible(&MISSING_ADAPTER)]).of(Slow);

    /// A host that shows one of these is not fit for jobs.
    pub const UNFIT: [Kind; 7] = [PORT_DOWN, SLOW, MISSING, FEW_PORTS, FIRMWARE, PCIE, MTU];
}

#[rustfmt::skip]
pub mod cabling {
    use super::*;

    pub const UNLINKED: Kind = kind("an adapter has no link in the fabric", "", &[likely(&MISSING_LINK), possible(&MISSING_ADAPTER)]).of(Down);
    pub const ABSENT: Kind = kind("the host has no link in the fabric", "", &[likely(&HOST_REBOOTED), possible(&MISSING_LINK)]).of(Down);
    pub const GAP: Kind = kind("a row of hosts has a gap at {switch port}", "", &[]).of(Background).otherwise(&HOST_REBOOTED);
    pub const RAILS_SWAPPED: Kind = kind("adapters are cabled to each other's rails", "", WIRING);
    pub const HOSTS_SWAPPED: Kind = kind("hosts are cabled to each other's switch ports", "", WIRING);
    pub const MISPLACED: Kind = kind("an adapter is cabled to the wrong switch port", "", WIRING);
    pub const WRONG_PEER: Kind = kind("the cabling differs from the site file at {switch port}", "", WIRING);
    pub const NO_UPLINK: Kind = kind("a link between switches is missing at {place}", "", &[likely(&MISSING_LINK)]).of(Down);

    /// These lie at a switch's port, which may have no link for the solver to blame.
    pub const AT_SWITCH_PORT: [Kind; 2] = [WRONG_PEER, NO_UPLINK];
}

pub fn is_among(kind: Kind, kinds: &[Kind]) -> bool {
    kinds.iter().any(|it| it.id() == kind.id())
}
