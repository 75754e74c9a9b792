//! Causes that only an Ethernet fabric has.

use crate::diagnose::catalog::cause::{Cause, Scope};
use crate::model::incident::CauseClass::{Adapter, Config, Fabric};

pub const PAUSE_STORM: Cause = Cause {
    id: "pause-storm",
    class: Adapter,
    scope: Scope::Link,
    summary: "A pause storm: an adapter has stopped taking frames, and its pauses hold up others' traffic",
    check: "{show pauses}",
    variants: &[],
    advice: "Run it twice. If a host sends the pauses, drain it, and look at its PCIe link and its adapter's firmware. If a switch does, read that switch too: the origin is behind its port that receives pauses.",
};

pub const PFC_DEADLOCK: Cause = Cause {
    id: "pfc-deadlock",
    class: Fabric,
    scope: Scope::Usage,
    summary: "Switches pause each other in a circle, so that no lossless traffic moves",
    check: "{show pauses}",
    variants: &[],
    advice: "No part is broken. Look for routes that go down and then up again, as after a link failed, and keep the PFC watchdog on.",
};

pub const PFC_MISMATCH: Cause = Cause {
    id: "pfc-mismatch",
    class: Config,
    scope: Scope::Link,
    summary: "PFC is off for RoCE's priority at one end of a link, so that hop is not lossless",
    check: "{show priorities}",
    variants: &[],
    advice: "Turn PFC on for the same priority at both ends, and make that last across a restart. If the fabric is meant to be lossy, turn it off everywhere.",
};

pub const WRONG_PRIORITY: Cause = Cause {
    id: "wrong-priority",
    class: Config,
    scope: Scope::Link,
    summary: "RoCE travels in a priority that is not lossless: the trust mode, the DSCP or its mapping is wrong",
    check: "{show priorities}",
    variants: &[],
    advice: "Trust DSCP, and map RoCE's DSCP to the lossless priority. A job's DSCP is a quarter of its traffic class, as 26 is of 106.",
};

pub const SMALL_MTU: Cause = Cause {
    id: "small-mtu",
    class: Config,
    scope: Scope::Link,
    summary: "One port's MTU is too small for RoCE's packets: small messages pass, and large ones never do",
    check: "{show state}",
    variants: &[],
    advice: "Raise it to that of the other ports. Every hop needs RoCE's MTU and its headers: about 4,200 bytes for 4,096.",
};

pub const MISCABLED: Cause = Cause {
    id: "miscabled",
    class: Config,
    scope: Scope::Usage,
    summary: "Cables are swapped, or plugged in elsewhere than planned",
    check: "{show neighbours}",
    variants: &[],
    advice: "Move them to the ports named above. If they are meant to be so, correct the plan.",
};

pub const ARP_FLUX: Cause = Cause {
    id: "arp-flux",
    class: Config,
    scope: Scope::Usage,
    summary: "ARP flux: several adapters of a host share a subnet, and one answers ARP for the others",
    check: "ssh {node} 'sysctl -a 2>/dev/null | grep -E \"arp_(ignore|announce|filter)\"; ip rule'",
    variants: &[],
    advice: "Set arp_ignore to 1 or 2 and arp_announce to 2, route each address by its own table, then flush the neighbours. A subnet for each rail avoids it.",
};

pub const DAMAGED_UPSTREAM: Cause = Cause {
    id: "damaged-upstream",
    class: Fabric,
    scope: Scope::Usage,
    summary: "A cable further back corrupts frames, and cut-through switches pass them on",
    check: "{show errors}",
    variants: &[],
    advice: "These links are sound. Read the counters of the switches that send the frames, and go on back to the port that counts FEC or symbol errors.",
};

pub const UNEVEN_ECMP: Cause = Cause {
    id: "uneven-ecmp",
    class: Config,
    scope: Scope::Usage,
    summary: "ECMP hashes a few large flows onto the same uplink; no part is broken",
    check: "{show errors}",
    variants: &[],
    advice: "Use more queue pairs for each connection, hash on the UDP port and the queue pair, or turn on the switch's adaptive load balancing.",
};

pub const FULL_BUFFERS: Cause = Cause {
    id: "full-buffers",
    class: Fabric,
    scope: Scope::Usage,
    summary: "More traffic arrives than a link can carry; no part is broken",
    check: "{show pauses}",
    variants: &[],
    advice: "Pauses alone are healthy, and lossy RoCE sends again what is dropped. Pauses with no ECN marks call for a lower ECN threshold, and drops in a lossless priority for more headroom.",
};
