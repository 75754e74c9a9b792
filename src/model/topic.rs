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
    /// A library has no transport, provider or component that reaches a peer.
    NoTransport,
    /// The GID that a program needs is not in the port's table, or is zero.
    NoGid,
    /// The adapter's GUID is zero.
    NoGuid,
    /// The partition that a program needs is not in the port's table.
    NoPartition,
    /// The network interface that a program needs is missing or down, or has no address.
    NoInterface,
    /// The adapter cannot reach a GPU's memory, or the GPU the adapter's.
    NoGpuDirect,
    /// The adapter has no hardware context left for a process.
    NoContext,
    /// The adapter's pages could not be mapped into a process.
    MapDevice,
    /// The adapter or a library's pool has no queue, region or entry left.
    Exhausted,
    /// A user-space library does not fit the driver, the firmware or another library.
    LibraryMismatch,
    /// A variable, an option or a parameter has a value that the program refuses.
    BadSetting,
    ListenFailed,
    /// The two ends of a connection disagree on a version or a setting.
    PeerMismatch,
    /// A message arrived that breaks the program's own protocol.
    BadMessage,
    /// A service tries its connection again, or has given that up.
    Reconnecting,
    ConnectFailed,
    ConnectRejected,
    /// This host turned a peer away.
    PeerRefused,
    ResolveFailed,
    /// A program's own timer for its peer ran out.
    PeerTimeout,
    Disconnected,
    LinkDown,
    /// A port that a program needs was not active when it looked.
    PortInactive,
    LinkUp,
    /// A switch's port was switched off by command.
    PortClosed,
    /// A switch's watchdog found a queue that its neighbour kept paused.
    PauseStorm,
    PauseStormOver,
    /// A module receives less light than its own limit.
    LowLight,
    LowLightOver,
    LinkDegraded,
    CableUnplugged,
    ModuleFault,
    /// A module was switched off, as the adapter or its slot cannot power it.
    ModulePower,
    /// A module was switched off, as it is too hot.
    ModuleHeat,
    CommandRefused,
    CommandTimeout,
    FirmwareFault,
    /// A health report that the firmware grades as a warning.
    FirmwareWarning,
    HardwareError,
    ProbeFailed,
    SlotLost,
    SlotPower,
    Overheating,
    TransmitTimeout,
    DriverTimeout,
    /// A driver could not do what it was asked.
    DriverError,
    /// The kernel crashed or warned in an RDMA module.
    DriverCrash,
    /// A service's adapter was taken away.
    DeviceRemoved,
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
    /// A port's error counter, as the performance manager logs it.
    CounterRose,
    OtherSmError,
    GpuXid,
    OutOfMemory,
    PcieError,
    IommuFault,
    JobCancelled,
    NodeFailure,
    /// A collective timed out.
    Watchdog,
    /// A GPU's runtime reports broken hardware.
    GpuFault,
    GpuOutOfMemory,
    /// A GPU's runtime reports an error that programs cause.
    GpuError,
    /// The host refused a process more memory.
    AllocationFailed,
    Exception,
    /// A process asked MPI to end the job.
    Abort,
    /// A process says that it got a signal.
    Crash,
    /// A launcher or a shell says that a process died of a signal.
    ProcessKilled,
    /// A launcher says that a process exited with an error.
    ProcessExited,
    /// A library gave up on a peer, and does not say why.
    PeerLost,
    /// A communication library failed, and does not say why.
    CommunicationFailed,
    CollectiveMismatch,
    /// A rendezvous, or a TCP connection between a job's processes, could not be set up.
    Rendezvous,
    /// A warning or an error of a known program, in words that no rule knows.
    Unclassified,
    /// A warning that is known to do no harm, or to repeat another.
    Notice,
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
    ("rdma_bind", Topic::ListenFailed),
    ("rdma_listen", Topic::ListenFailed),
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
            | MixedLinkLayers | NoTransport | NoGid | NoGuid | NoPartition | NoInterface
            | NoGpuDirect | NoContext | MapDevice | Exhausted | LibraryMismatch | BadSetting
            | Unclassified | Notice => Kind::VerbsError,
            ConnectFailed | ConnectRejected | PeerRefused | ResolveFailed | PeerTimeout
            | Disconnected | Rendezvous | ListenFailed | PeerMismatch | BadMessage
            | Reconnecting => Kind::CmError,
            LinkDown | PortInactive | LinkUp | LinkDegraded | CableUnplugged | ModuleFault
            | ModulePower | ModuleHeat | PortClosed | PauseStorm | PauseStormOver | LowLight
            | LowLightOver => Kind::LinkEvent,
            CommandRefused | CommandTimeout | FirmwareFault | FirmwareWarning | HardwareError
            | ProbeFailed | ModuleMismatch | SlotLost | SlotPower | Overheating
            | TransmitTimeout | DriverTimeout | DriverError | DriverCrash | DeviceRemoved => {
                Kind::DeviceError
            }
            Request | SendFailed | JoinRefused | JoinFailed | SendOnlyJoinFailed => Kind::MadError,
            Trap | PortRemoved | PortAdded | SmState | SmPortDown | DuplicateGuid | SelfLink
            | UnknownRemote | SweepFailed | CounterRose | OtherSmError => Kind::SmEvent,
            GpuXid | OutOfMemory | PcieError | IommuFault | JobCancelled | NodeFailure
            | Watchdog | GpuFault | GpuOutOfMemory | GpuError | AllocationFailed | Exception
            | Abort | Crash | ProcessKilled | ProcessExited | PeerLost | CommunicationFailed
            | CollectiveMismatch => Kind::HostEvent,
        }
    }

    /// Whether it tells how a process or a job ended.
    pub fn is_of_process(self) -> bool {
        use Topic::*;
        match self {
            GpuXid | PcieError | IommuFault => false,
            Disconnected | Rendezvous => true,
            _ => self.kind() == Kind::HostEvent,
        }
    }

    /// Whether programs also print it as a warning, and go on.
    pub fn may_be_warning(self) -> bool {
        use Topic::*;
        match self {
            GpuFault | GpuOutOfMemory | GpuError | AllocationFailed | Rendezvous | Disconnected => {
                true
            }
            Completion => false,
            _ => !self.is_of_process(),
        }
    }

    /// Whether a launcher or a scheduler says it, once a process or the job is over.
    pub fn is_ending(self) -> bool {
        use Topic::*;
        matches!(self, ProcessKilled | ProcessExited | JobCancelled | NodeFailure | OutOfMemory)
    }

    /// Whether its code is Slurm's number for the job.
    pub fn has_job_id(self) -> bool {
        matches!(self, Self::JobCancelled | Self::NodeFailure | Self::OutOfMemory)
    }
}
