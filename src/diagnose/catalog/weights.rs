//! What speaks for and against each cause.

use super::cause::Cause;
use super::causes::{
    ethernet::*, function::*, hardware::*, network::*, peer::*, program::*, setting::*,
};
use super::cost::{Cost, EXCLUDED};
use super::tag::{Tag, Tags};

/// A link of a switch or a host that shows nothing. A dead node shows on all its links.
pub const QUIET_LINK: Cost = 4.0;
/// A job leaves most links unused, so beside its failures their silence says little.
pub const MOST_QUIET_IN_JOB: Cost = 10.0;
pub const MOST_QUIET: Cost = 60.0;
/// A cable whose ends count no errors after the failure. It is no proof, as counters get reset.
pub const CLEAN_COUNTERS: Cost = 4.0;
/// A subnet manager that cancelled no request is hardly overloaded.
pub const NONE_CANCELLED: Cost = 90.0;

/// Putting a failure down to a logged event whose time cannot be compared with it.
pub const UNTIMED_EVENT: Cost = 2.0;

pub struct Weight {
    pub tag: Tag,
    pub cause: &'static Cause,
    /// Negative where it speaks for the cause.
    pub cost: Cost,
    pub reason: &'static str,
}

const fn weight(tag: Tag, cause: &'static Cause, cost: Cost, reason: &'static str) -> Weight {
    Weight { tag, cause, cost, reason }
}

const HAS_WORKED: &str = "the job had run for a while, so it had right addresses and a path";
const ACROSS_RAILS: &str = "every failure is between different rails";
const OUTLIVES_PROCESSES: &str = "the kernel's connections outlive any process";
const LINK_IS_UP: &str = "the port is down though its link is up";
const PORT_WENT_DOWN: &str = "a port of the job went down just before";
const UNPROVEN: &str = "nothing shows that these hosts ever reached each other over RoCE";
const ON_INFINIBAND: &str = "the fabric is InfiniBand";
const NO_MANAGER: &str = "RoCE has no subnet manager";
const ON_EFA: &str = "EFA has no such part or setting that its users can reach";
const NO_GPU: &str = "nothing shows that it uses GPU memory";
const PEER_ALIVE: &str = "the peer logged afterwards";

#[rustfmt::skip]
const WEIGHTS: &[Weight] = &[
    weight(Tag::InfiniBand, &ROCE_PACKET_LOSS, EXCLUDED, ON_INFINIBAND),
    weight(Tag::InfiniBand, &PAUSE_STORM, EXCLUDED, ON_INFINIBAND),
    weight(Tag::InfiniBand, &SMALL_MTU, EXCLUDED, ON_INFINIBAND),
    weight(Tag::InfiniBand, &ARP_FLUX, EXCLUDED, ON_INFINIBAND),
    weight(Tag::InfiniBand, &PFC_MISMATCH, EXCLUDED, ON_INFINIBAND),
    weight(Tag::InfiniBand, &WRONG_PRIORITY, EXCLUDED, ON_INFINIBAND),
    weight(Tag::HasWorked, &ARP_FLUX, 3.0, HAS_WORKED),
    weight(Tag::NoRoute, &UNCONNECTED_RAILS, -5.0, "the host has no route from that adapter to the peer's address"),
    weight(Tag::InfiniBand, &WRONG_GID_INDEX, EXCLUDED, "InfiniBand routes by LID"),
    weight(Tag::Ethernet, &CONGESTION, EXCLUDED, "on RoCE, congestion shows as packet loss"),
    weight(Tag::Ethernet, &NO_SM, EXCLUDED, NO_MANAGER),
    weight(Tag::InKernel, &MEMLOCK_LIMIT, EXCLUDED, "the kernel has no limit on locked memory"),
    weight(Tag::HostMemory, &NO_PEER_MEMORY, EXCLUDED, NO_GPU),
    weight(Tag::HostMemory, &GPU_ALLOCATOR, EXCLUDED, NO_GPU),
    weight(Tag::HostMemory, &PCIE_ACS, EXCLUDED, NO_GPU),
    weight(Tag::InKernel, &JOB_LIMIT, EXCLUDED, OUTLIVES_PROCESSES),
    weight(Tag::InKernel, &GPU_FAULT, EXCLUDED, OUTLIVES_PROCESSES),
    weight(Tag::InKernel, &GPU_PROGRAM_ERROR, EXCLUDED, OUTLIVES_PROCESSES),
    weight(Tag::InKernel, &BAD_PARAMETER, 2.0, "the kernel's callers are the same everywhere"),
    weight(Tag::AtStart, &WRONG_GID_INDEX, -3.0, "it failed at the start"),
    weight(Tag::AtStart, &UNCONNECTED_RAILS, -2.0, "it failed at the start"),
    weight(Tag::HasWorked, &WRONG_GID_INDEX, EXCLUDED, HAS_WORKED),
    weight(Tag::HasWorked, &UNCONNECTED_RAILS, EXCLUDED, HAS_WORKED),
    weight(Tag::RoutableGid, &WRONG_GID_INDEX, 4.0, "the job's GID is RoCE v2, and routable"),
    weight(Tag::LinkLocalGid, &WRONG_GID_INDEX, -3.5, "the job uses a link-local GID on RoCE"),
    weight(Tag::AcrossRails, &UNCONNECTED_RAILS, -4.0, ACROSS_RAILS),
    weight(Tag::AcrossRails, &WRONG_PAIRING, -2.5, ACROSS_RAILS),
    weight(Tag::PeerRunning, &PEER_DIED, 3.0, "the peer's ranks went on running"),
    weight(Tag::PeerRunning, &JOB_LIMIT, 3.0, "the peer's ranks went on running"),
    weight(Tag::PeerUp, &HOST_REBOOTED, EXCLUDED, PEER_ALIVE),
    weight(Tag::PeerAlive, &HUNG_ADAPTER, 2.0, PEER_ALIVE),
    weight(Tag::PeerAlive, &GPU_PROGRAM_ERROR, 10.0, PEER_ALIVE),
    // The host's other ranks outlive one GPU.
    weight(Tag::PeerAlive, &GPU_FAULT, 1.0, PEER_ALIVE),
    weight(Tag::PeerRestarted, &HOST_REBOOTED, -4.0, "the peer booted soon afterwards"),
    weight(Tag::DownTogether, &DEAD_SWITCH, -3.0, "the links of several hosts went down at once"),
    weight(Tag::AcsCode, &PCIE_ACS, -4.5, "vendor error 0x51 with GPU memory"),
    weight(Tag::BusError, &PCIE_FAULT, -4.5, "on mlx4, vendor error 0x67 is a bus error"),
    weight(Tag::DriversRequest, &DRIVER_BUG, -2.0, "the driver builds these requests itself"),
    weight(Tag::LowMemlock, &MEMLOCK_LIMIT, -4.0, "the library read the limit and found it low"),
    weight(Tag::GpuMemory, &NO_PEER_MEMORY, -1.0, "the job uses GPU memory"),
    weight(Tag::OutOfResources, &RESOURCE_LIMIT, -4.0, "the firmware says that a limit was reached"),
    weight(Tag::ZeroGid, &NO_INTERFACE, -4.0, "its GID is zero"),
    weight(Tag::FunctionDown, &FUNCTION_LINK_DOWN, -4.0, LINK_IS_UP),
    weight(Tag::FunctionDown, &SM_WITHOUT_VIRTUALIZATION, -4.0, LINK_IS_UP),
    weight(Tag::FunctionDown, &BAD_CABLE, EXCLUDED, LINK_IS_UP),
    weight(Tag::ZeroGuid, &FUNCTION_WITHOUT_GUID, -5.0, "an adapter of that host has a GUID of zero"),
    weight(Tag::Ethernet, &SM_WITHOUT_VIRTUALIZATION, EXCLUDED, NO_MANAGER),
    weight(Tag::Efa, &BAD_CABLE, EXCLUDED, ON_EFA),
    weight(Tag::Efa, &DEAD_SWITCH, EXCLUDED, ON_EFA),
    weight(Tag::Efa, &CONGESTION, EXCLUDED, ON_EFA),
    weight(Tag::Efa, &ROCE_PACKET_LOSS, EXCLUDED, ON_EFA),
    weight(Tag::Efa, &WRONG_GID_INDEX, EXCLUDED, ON_EFA),
    weight(Tag::Efa, &UNCONNECTED_RAILS, EXCLUDED, ON_EFA),
    weight(Tag::Efa, &SECURITY_GROUP, -0.5, "the job uses EFA"),
    weight(Tag::HasWorked, &SECURITY_GROUP, EXCLUDED, HAS_WORKED),
    weight(Tag::PairsAllAdapters, &UNCONNECTED_RAILS, -2.0, "this library pairs all adapters unless told otherwise"),
    weight(Tag::PortWentDown, &BAD_CABLE, -3.0, PORT_WENT_DOWN),
    weight(Tag::PortWentDown, &DEAD_SWITCH, -3.0, PORT_WENT_DOWN),
    weight(Tag::UnprovenRoce, &WRONG_GID_INDEX, -1.5, UNPROVEN),
    weight(Tag::UnprovenRoce, &UNCONNECTED_RAILS, -1.3, UNPROVEN),
    weight(Tag::TooHot, &OVERHEATING, -6.0, "the health report says so"),
    weight(Tag::InternalError, &FIRMWARE_FAULT, -2.0, "the command's status is an internal error"),
];

/// The weights that `tags` put on `cause`.
pub fn on(cause: &Cause, tags: Tags) -> impl Iterator<Item = &'static Weight> {
    WEIGHTS.iter().filter(move |weight| tags.has(weight.tag) && weight.cause == cause)
}
