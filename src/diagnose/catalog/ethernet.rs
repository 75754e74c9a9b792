//! The kinds of symptom that the readings of an Ethernet fabric show.

use super::causes::link::PORT_DISABLED;
use super::causes::{benign::*, ethernet::*, network::*, peer::*, setting::*};
use super::kind::Nature::*;
use super::kind::{Explains, Kind, kind, likely, possible};

const CABLE: &[Explains] = &[likely(&BAD_CABLE)];
const LINK_OR_END: &[Explains] =
    &[likely(&BAD_CABLE), likely(&DEAD_SWITCH), likely(&HOST_REBOOTED)];
/// A host's link is the likelier to fail alone, as on InfiniBand.
const LOGGED: &[Explains] = &[likely(&BAD_CABLE), likely(&DEAD_SWITCH), possible(&HOST_REBOOTED)];
const ANY_AT_LINK: &[Explains] = &[
    likely(&BAD_CABLE),
    likely(&PFC_MISMATCH),
    likely(&WRONG_PRIORITY),
    likely(&SMALL_MTU),
    likely(&PAUSE_STORM),
];

#[rustfmt::skip]
mod kinds {
    use super::*;

    pub const DOWN: Kind = kind("a link that was up is down", "", LINK_OR_END).of(Down);
    pub const CLOSED: Kind = kind("a port that was up is switched off by command", "", CABLE).of(Down).finer(&PORT_DISABLED);
    pub const LOGGED_DOWN: Kind = kind("a switch's link went down", "", LOGGED).of(Down).otherwise(&UNUSED_PORT);
    pub const CAME_BACK: Kind = kind("a switch's link went down and came back", "", LOGGED).of(Down).otherwise(&ROUTINE);
    pub const FLAPPING: Kind = kind("the link is flapping", "", CABLE).of(Flapping);
    pub const OLD_COUNTS_AT_LINK: Kind = kind("small or old counts in {Ethernet counter}", "", CABLE).of(Background).otherwise(&OLD_COUNTS);
    pub const FORWARDED: Kind = kind("frames arrive damaged at {port}, from a bad link further back", "", &[likely(&DAMAGED_UPSTREAM)]);
    pub const STORM: Kind = kind("the port sends a storm of pauses", "", &[likely(&PAUSE_STORM)]).of(Blocked);
    pub const LOGGED_STORM: Kind = Kind { title: "a storm of pauses arrives", ..STORM };
    pub const PAST_STORM: Kind = kind("a watchdog has seen pause storms, and sees none now", "", &[likely(&PAUSE_STORM)]).of(Blocked).otherwise(&PAUSE_STORM);
    pub const DEADLOCK: Kind = kind("switches hold each other paused, at {port}", "", &[likely(&PFC_DEADLOCK)]);
    pub const PAUSED: Kind = kind("congestion pauses {port} for long. No part is at fault", "", &[]).of(Background).otherwise(&FULL_BUFFERS);
    pub const LOSSLESS_DROPS: Kind = kind("full buffers drop lossless traffic at {port}. No cable is at fault", "", ANY_AT_LINK).of(Background).otherwise(&FULL_BUFFERS);
    pub const HEAVY_DROPS: Kind = kind("a large share of the frames is dropped at {port}. No cable is at fault", "", ANY_AT_LINK).of(Background).otherwise(&FULL_BUFFERS);
    pub const DROPS: Kind = kind("frames are dropped at {port}, which shows no fault of a part", "", ANY_AT_LINK).of(Background).otherwise(&FULL_BUFFERS);
    pub const NO_PFC: Kind = kind("PFC is off for RoCE's priority", "", &[likely(&PFC_MISMATCH)]).of(Blocked);
    pub const HALF_LOSSLESS: Kind = kind("PFC is on at only one end of {link}", "It is so all over the fabric, which therefore is lossy.", &[likely(&PFC_MISMATCH)]).otherwise(&PFC_MISMATCH);
    pub const OTHER_PRIORITY: Kind = kind("RoCE is not sent in the lossless priority", "", &[likely(&WRONG_PRIORITY)]).of(Blocked);
    pub const LOW_MTU: Kind = kind("the MTU is too small for RoCE's packets", "", &[likely(&SMALL_MTU)]).of(Blocked);
    pub const SWAPPED: Kind = kind("cables lead to the switches of other rails", "", &[likely(&MISCABLED)]);
    pub const UNPLANNED: Kind = kind("the cabling differs from the plan at {port}", "", &[likely(&MISCABLED)]);
    pub const FLUX: Kind = kind("one adapter answers ARP for the others", "", &[likely(&ARP_FLUX)]);
    pub const SHARED_SUBNET: Kind = kind("adapters share a subnet, and any may answer ARP for the others", "", &[likely(&ARP_FLUX)]).otherwise(&ARP_FLUX);
    pub const UNROUTABLE_GID: Kind = kind("the job's GID cannot cross a router", "", &[likely(&WRONG_GID_INDEX)]).otherwise(&WRONG_GID_INDEX);
    pub const UNEVEN: Kind = kind("the uplinks of {switch} carry very unequal loads. No part is at fault", "", &[likely(&UNEVEN_ECMP)]);
}
pub use self::kinds::*;
