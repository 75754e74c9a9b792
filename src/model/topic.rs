//! What a record can be about.

use serde::{Deserialize, Serialize};

/// What happened, whichever program tells it.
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
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Completion,
    /// A completion in IPoIB's connected mode, which asks for no retries.
    IpoibConnected,
    /// A completion on an Ethernet queue, which is no RDMA queue pair.
    EthernetQueue,
    Async,
    OpenDevice,
    /// Opening the management (umad) device.
    OpenManagement,
    RegisterMemory,
    CreateQueue,
    /// Moving a queue pair on, or making an address handle.
    ConnectQueue,
    PostRequest,
    AttachMulticast,
    OtherCall,
    LowMemlock,
    /// A program goes on without an adapter or port.
    DeviceUnused,
    /// The two ends of a connection are InfiniBand and RoCE.
    MixedLinkLayers,
    /// A kernel module does not fit the RDMA modules that are loaded.
    ModuleMismatch,
    ConnectFailed,
    ConnectRejected,
    /// This host turned a peer away.
    PeerRefused,
    ResolveFailed,
    /// A program's own timer for its peer ran out.
    PeerTimeout,
    Disconnected,
    LinkDown,
    LinkUp,
    LinkDegraded,
    CableUnplugged,
    ModuleFault,
    CommandRefused,
    CommandTimeout,
    FirmwareFault,
    HardwareError,
    ProbeFailed,
    SlotLost,
    SlotPower,
    Overheating,
    TransmitTimeout,
    DriverTimeout,
    /// A MAD that was lost, cancelled or refused.
    Request,
    /// A MAD that never left the host.
    SendFailed,
    /// A multicast join, as the SM's log has it.
    JoinRefused,
    /// A multicast join, as the host's log has it.
    JoinFailed,
    SendOnlyJoinFailed,
    Trap,
    PortRemoved,
    PortAdded,
    SmState,
    SmPortDown,
    DuplicateGuid,
    SelfLink,
    UnknownRemote,
    SweepFailed,
    OtherSmError,
    GpuXid,
    OutOfMemory,
    PcieError,
    IommuFault,
    JobCancelled,
    NodeFailure,
    Watchdog,
}

/// Topics whose records have the same fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    CompletionError,
    AsyncEvent,
    VerbsError,
    CmError,
    LinkEvent,
    DeviceError,
    MadError,
    SmEvent,
    HostEvent,
}

/// Parts of the names of calls, and what such a call is for. The first that fits counts.
const CALLS: &[(&str, Topic)] = &[
    ("reg_", Topic::RegisterMemory),
    ("alloc_mr", Topic::RegisterMemory),
    ("resolve_", Topic::ResolveFailed),
    ("rdma_connect", Topic::ConnectFailed),
    ("rdma_accept", Topic::ConnectFailed),
    ("modify", Topic::ConnectQueue),
    ("create_ah", Topic::ConnectQueue),
    ("_mcast", Topic::AttachMulticast),
    ("open_device", Topic::OpenDevice),
    ("get_device", Topic::OpenDevice),
    ("event_channel", Topic::OpenDevice),
    ("userinit", Topic::OpenDevice),
    ("create", Topic::CreateQueue),
    ("alloc_", Topic::CreateQueue),
    ("post_", Topic::PostRequest),
];

impl Topic {
    /// What the failure of the function `call` is about.
    pub fn of_call(call: &str) -> Self {
        let is_undoing = call.contains("dereg") || call.contains("dealloc");
        CALLS
            .iter()
            .find(|(part, _)| !is_undoing && call.contains(part))
            .map_or(Self::OtherCall, |(_, topic)| *topic)
    }

    pub fn kind(self) -> Kind {
        use Topic::*;
        match self {
            Completion | IpoibConnected | EthernetQueue => Kind::CompletionError,
            Async => Kind::AsyncEvent,
            OpenDevice | OpenManagement | RegisterMemory | CreateQueue | ConnectQueue
            | PostRequest | AttachMulticast | OtherCall | LowMemlock | DeviceUnused
            | MixedLinkLayers => Kind::VerbsError,
            ConnectFailed | ConnectRejected | PeerRefused | ResolveFailed | PeerTimeout
            | Disconnected => Kind::CmError,
            LinkDown | LinkUp | LinkDegraded | CableUnplugged | ModuleFault => Kind::LinkEvent,
            CommandRefused | CommandTimeout | FirmwareFault | HardwareError | ProbeFailed
            | ModuleMismatch | SlotLost | SlotPower | Overheating | TransmitTimeout
            | DriverTimeout => Kind::DeviceError,
            Request | SendFailed | JoinRefused | JoinFailed | SendOnlyJoinFailed => Kind::MadError,
            Trap | PortRemoved | PortAdded | SmState | SmPortDown | DuplicateGuid | SelfLink
            | UnknownRemote | SweepFailed | OtherSmError => Kind::SmEvent,
            GpuXid | OutOfMemory | PcieError | IommuFault | JobCancelled | NodeFailure
            | Watchdog => Kind::HostEvent,
        }
    }
}
