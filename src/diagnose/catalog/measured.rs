//! The kinds of symptom that hosts' readings, scans, and a topology beside OpenSM's log show.

use super::causes::link::{DARK_MODULE, PORT_DISABLED};
use super::causes::{benign::*, function::*, hardware::*, network::*, peer::*, setting::*};
use super::kind::Nature::*;
use super::kind::{Explains, Kind, kind, likely, possible, rare};

const fn reading(title: &'static str, explains: &'static [Explains]) -> Kind {
    kind(title, "", explains)
}

const CABLE: &[Explains] = &[likely(&BAD_CABLE)];
const ON_ROUTE: &[Explains] =
    &[likely(&BAD_CABLE), likely(&DEAD_SWITCH), likely(&HUNG_ADAPTER), likely(&SM_OVERLOADED)];
const LINK_OR_END: &[Explains] =
    &[likely(&BAD_CABLE), likely(&DEAD_SWITCH), likely(&HOST_REBOOTED)];
const NODE_OR_PATH: &[Explains] =
    &[likely(&HOST_REBOOTED), likely(&HUNG_ADAPTER), likely(&DEAD_SWITCH), possible(&BAD_CABLE)];

#[rustfmt::skip]
pub mod port {
    use super::*;

    pub const DOWN: Kind = reading("a port that is in use is down", &[likely(&BAD_CABLE), possible(&DEAD_SWITCH)]).of(Down);
    /// Nothing shows that it was in use, but it may have been.
    pub const IDLE: Kind = reading("ports that seem unused are down", CABLE).of(Down).otherwise(&UNUSED_PORT);
    pub const FUNCTION_DOWN: Kind = reading("a virtual function's port is down, though the link is up", &[likely(&FUNCTION_LINK_DOWN), possible(&SM_WITHOUT_VIRTUALIZATION)]).otherwise(&FUNCTION_LINK_DOWN);
    pub const NO_GUID: Kind = reading("a virtual function has no GUID", &[likely(&FUNCTION_WITHOUT_GUID)]).otherwise(&FUNCTION_WITHOUT_GUID);
    pub const INACTIVE: Kind = reading("the link is up, and no subnet manager has activated it", &[likely(&NO_SM)]);
    pub const OUT_OF_LIMITS: Kind = reading("the cable or its module is out of its limits", CABLE).of(Damage);
    pub const NO_ROUTABLE_GID: Kind = reading("a RoCE port has no routable GID", &[likely(&WRONG_GID_INDEX)]);
    pub const UNUSED_ROCE: Kind = reading("unused RoCE ports have no address", &[]).of(Background).otherwise(&UNUSED_PORT);
    pub const GIDS: Kind = reading("the GID indices to use for RoCE v2", &[]).of(Background);
    pub const FLAPS: Kind = reading("the link keeps going down", &[likely(&BAD_CABLE), possible(&DEAD_SWITCH)]).of(Damage);
    pub const DAMAGE: Kind = reading("packets arrive damaged", CABLE).of(Damage);
    pub const HARDWARE_ERRORS: Kind = reading("the adapter counts errors of its own", &[likely(&FIRMWARE_FAULT)]);
    pub const FAILING: Kind = reading("requests are failing", &[likely(&EARLIER_ERROR)]);
    pub const DROPS: Kind = reading("the port drops RoCE packets", &[likely(&ROCE_PACKET_LOSS)]);
    /// They follow from any fault, and speak for none.
    pub const RETRIES: Kind = reading("counters of retries and drops are rising", &[]).of(Background).otherwise(&CONGESTION);
    pub const OLD_ERRORS: Kind = reading("small or old error counts", &[]).of(Background).otherwise(&OLD_COUNTS);
    pub const SLOW: Kind = reading("the rate is below that of like adapters", &[likely(&SLOW_LINK), possible(&BAD_CABLE)]).of(Slow);
    pub const ODD_MTU: Kind = reading("the MTU differs from that of like adapters", &[likely(&MTU_MISMATCH)]);
}

#[rustfmt::skip]
pub mod quality {
    use super::*;

    const CABLE_OR_SWITCH: &[Explains] = &[likely(&BAD_CABLE), possible(&DEAD_SWITCH)];

    const fn note(title: &'static str) -> Kind {
        reading(title, CABLE).of(Background).otherwise(&SOUND_LINK)
    }

    pub const BIT_ERRORS: Kind = reading("the link has too many bit errors", CABLE).of(Damage);
    /// It loses no packets yet, so it is no reason for a timeout.
    pub const MARGINAL: Kind = reading("the link has many bit errors, which FEC still corrects", CABLE);
    pub const BAD_SIGNAL: Kind = reading("the firmware finds fault with the link", CABLE).of(Damage);
    pub const DIM: Kind = reading("too little light arrives", CABLE).of(Damage);
    pub const NO_LIGHT: Kind = reading("no light arrives", CABLE_OR_SWITCH).of(Down);
    pub const NO_LINK: Kind = reading("the link does not come up", CABLE_OR_SWITCH).of(Down);
    pub const SLOWED: Kind = reading("the link came up below its speed", &[likely(&SLOW_LINK), possible(&BAD_CABLE)]).of(Slow);
    pub const CLOSED: Kind = reading("a port is switched off by command", CABLE).of(Down).otherwise(&PORT_DISABLED);
    pub const UNLINKED: Kind = reading("a cable with no known far end has no link at {port}", &[]).of(Background).otherwise(&UNUSED_PORT);
    pub const HIGH_RATE: Kind = note("bit error rates are raised, and show no fault of one link");
    pub const TOO_EARLY: Kind = note("bit errors were counted too briefly to tell; read them again in 5 minutes");
    pub const OLD_FLAGS: Kind = note("a module has flags that any restart of its link raises");
    pub const UNLIT_LANES: Kind = note("some lanes are dark, as those are that a split cable leaves unused");
    pub const LASERS_OFF: Kind = reading("a module sends no light, as when its port is switched off", &[]).of(Background).otherwise(&DARK_MODULE);
    pub const GARBLED: Kind = note("a module's readings are garbled, and were not judged");
    pub const REMARK: Kind = note("the firmware tells of trouble with a link that is now up");
}

#[rustfmt::skip]
pub mod host {
    use super::*;

    pub const SLOW_PCIE: Kind = reading("the PCIe link is below the adapter's capability", &[likely(&PCIE_FAULT)]);
    pub const ACS: Kind = reading("ACS redirects peer-to-peer transfers", &[likely(&PCIE_ACS)]);
    pub const NO_VERBS_MODULE: Kind = reading("programs cannot open the adapter", &[likely(&MISSING_MODULES)]);
    pub const NO_ACCESS: Kind = reading("programs cannot open the adapter", &[likely(&DEVICE_ACCESS)]);
    pub const LOW_MEMLOCK: Kind = reading("little memory may be locked", &[likely(&MEMLOCK_LIMIT)]);
    pub const NO_GPU_DIRECT: Kind = reading("GPU memory cannot be registered", &[likely(&NO_PEER_MEMORY)]);
    pub const NO_DEVICE: Kind = reading("no RDMA device", &[likely(&MISSING_MODULES), possible(&PCIE_FAULT)]);
    pub const ADAPTER_GONE: Kind = reading("an adapter is gone", &[likely(&PCIE_FAULT), possible(&FIRMWARE_FAULT)]).of(Death);
    pub const UNREAD: Kind = reading("some things could not be read", &[]).of(Background);
    pub const ODD_FIRMWARE: Kind = reading("the firmware differs from that of like adapters", &[likely(&VERSION_MISMATCH)]);
    pub const FEW_PORTS: Kind = reading("fewer ports are active than on similar hosts", &[likely(&BAD_CABLE), possible(&MISSING_MODULES)]);
}

#[rustfmt::skip]
pub mod link {
    use super::*;

    pub const LOST_REQUESTS: Kind = reading("management requests were lost", ON_ROUTE).of(Loss);
    pub const LOST_PROBES: Kind = reading("the scan lost stray requests on {route}", ON_ROUTE).of(Loss).otherwise(&ROUTINE);
    pub const CHANGED: Kind = kind("a switch's link went down or up", "The trap names the switch, and not its port.", LINK_OR_END).of(Changed).otherwise(&ROUTINE);
    pub const FLAPPING: Kind = CHANGED.of(Flapping);
    pub const REMOVED: Kind = reading("a port left the subnet", NODE_OR_PATH).of(Left);
    pub const RETURNED: Kind = reading("a port left the subnet and came back", NODE_OR_PATH).of(Background).otherwise(&HOST_REBOOTED);
    pub const GONE: Kind = reading("a link of the baseline is down", LINK_OR_END).of(Down);
    pub const ERRORS: Kind = reading("a link has errors", CABLE).of(Damage);
    pub const SLOW: Kind = reading("a link is slow", &[likely(&SLOW_LINK), possible(&BAD_CABLE)]).of(Slow);
    pub const OLD_ERRORS: Kind = reading("small or old counts in {error counter}", &[likely(&BAD_CABLE), likely(&SLOW_LINK), likely(&DEAD_SWITCH)]).of(Background).otherwise(&OLD_COUNTS);
    pub const SEEMS_SLOW: Kind = reading("the rate of {link} seems low", &[]).of(Background).otherwise(&SLOW_LINK);
    pub const CONGESTED: Kind = Kind { title: "ports are congested, and drop packets. No cable is at fault", ..OLD_ERRORS }.otherwise(&CONGESTION);
    pub const INACTIVE: Kind = Kind { title: "no subnet manager has activated {link}", ..OLD_ERRORS }.otherwise(&NO_SM);
}

#[rustfmt::skip]
pub mod subnet {
    use super::*;

    pub const ERRORS: Kind = reading("ports have link errors; a topology would name their cables", CABLE);
    pub const SILENT: Kind = kind("nothing answers behind {port}", "An earlier topology would name the nodes there.", &[likely(&HUNG_ADAPTER), possible(&BAD_CABLE), rare(&M_KEY)]);
    pub const NO_MASTER: Kind = reading("no subnet manager is in charge", &[likely(&NO_SM)]);
    pub const MASTERS: Kind = reading("{subnet manager} are master at once", &[likely(&SM_CONFIG)]);
    pub const SHARED_LIDS: Kind = reading("ports share {LID}", &[likely(&DUPLICATE_LID)]);
    pub const NO_LID: Kind = reading("no LID was given to {switch}", &[likely(&SWITCH_WITHOUT_LID)]);
    pub const FEW_PLANES: Kind = reading("a plane is missing at {multi-plane port}", &[likely(&PLANE_DOWN)]);
    pub const WENT_DOWN: Kind = reading("{link} went down during the scan", CABLE);
    pub const CAME_UP: Kind = reading("{link} came up during the scan", &[]).of(Background);
    pub const SHARED_GUID: Kind = reading("two nodes share a GUID", &[likely(&DUPLICATE_GUID)]);
    pub const MOVED: Kind = reading("the cabling differs from the baseline at {port}", &[likely(&RECABLED)]);
    pub const CUT_SHORT: Kind = reading("the scan is incomplete", &[]);
    pub const GIVEN_UP: Kind = reading("the scan gave up {request}", &[]).of(Background);
    pub const MISFIT: Kind = reading("the routes in {log} do not fit the topology, so no part is named from them. Give the subnet manager's node with --sm", &[]).of(Background);
}
