//! The kinds of symptom that logs show.

use super::causes::link::{HOT_MODULE, PORT_DISABLED, WEAK_SIGNAL};
use super::causes::{
    benign::*, function::*, hardware::*, network::*, peer::*, program::*, setting::*,
};
use super::job::Failure;
use super::kind::Nature::{Background, Changed, Damage, Death, Down, Slow, Traffic};
use super::kind::{Explains, Kind, kind, likely, possible, rare, rows};
use super::tag::Tag;
use crate::model::event::{Outcome, Signature};
use crate::model::source::{Role, Source};
use crate::model::topic::Topic;
use crate::wire::async_event::AsyncEvent;
use crate::wire::errno::Errno;
use crate::wire::mad::subnet::SM_INFO;
use crate::wire::opensm::{SmError, Trap};
use crate::wire::status::WcStatus;
use crate::wire::xid::{NONFATAL, Xid, XidClass};

const BEFORE_TRAFFIC: &str =
    "This happened while the program was setting up, before it sent anything.";
const NOT_RDMA: &str = "This is no RDMA error, but it can explain one that points at this host.";
const NO_BROADCAST: &str = "IPoIB does not work on a port that cannot join its broadcast group.";
const IF_ZERO_GUID: Explains = rare(&FUNCTION_WITHOUT_GUID).if_tagged(Tag::ZeroGuid);
const IF_EFA: Explains = likely(&SECURITY_GROUP).if_tagged(Tag::Efa);
const LINK_LOST: &[Explains] = &[
    likely(&BAD_CABLE),
    possible(&DEAD_SWITCH),
    possible(&HOST_REBOOTED).if_witnessed(),
    likely(&MODULE_POWER).if_witnessed(),
];

/// What a link's rising counters amount to, taken together.
#[rustfmt::skip]
pub mod rise {
    use super::*;

    const OF_ANY_FAULT: &[Explains] = &[likely(&BAD_CABLE), likely(&SLOW_LINK)];

    pub const DAMAGE: Kind = kind("a link's error counters rose", "", &[likely(&BAD_CABLE)]).of(Damage);
    pub const CONGESTION: Kind = kind("ports are congested, and drop packets", "Discards alone say nothing against a cable.", OF_ANY_FAULT).of(Background).otherwise(&super::CONGESTION);
    pub const RESTART: Kind = kind("a link retrained or went down once or twice, as at a reboot", "", OF_ANY_FAULT).of(Background).otherwise(&ROUTINE);
}

#[rustfmt::skip]
pub fn of_topic(topic: Topic) -> Kind {
    use Topic::*;
    match topic {
        Completion | IpoibConnected => kind("a work request failed", "The log does not hold a status that is known.", rows![likely(&BAD_REQUEST), possible(&DRIVER_BUG)]),
        EthernetQueue => kind("an Ethernet queue failed", "The adapter refused a packet of a network interface. No RDMA connection is involved.", rows![likely(&DRIVER_BUG), possible(&BAD_REQUEST), rare(&FIRMWARE_FAULT)]),
        Async => kind("the adapter reported an event", "", rows![likely(&BAD_REQUEST), possible(&FIRMWARE_FAULT)]),
        OpenDevice => kind("the RDMA device could not be opened", BEFORE_TRAFFIC, rows![likely(&DEVICE_ACCESS), possible(&MISSING_MODULES), rare(&RESOURCE_LIMIT)]),
        OpenManagement => kind("the management device could not be opened", "The tool sent nothing.", rows![likely(&DEVICE_ACCESS), possible(&MISSING_MODULES), rare(&NOT_INFINIBAND)]),
        RegisterMemory => kind("memory could not be registered", "The driver could not pin the buffer or map it for the adapter. The network plays no part in it.", rows![likely(&MEMLOCK_LIMIT), possible(&NO_PEER_MEMORY), rare(&BAD_LOCAL_BUFFER)]),
        CreateQueue => kind("a queue could not be created", BEFORE_TRAFFIC, rows![likely(&MEMLOCK_LIMIT), possible(&RESOURCE_LIMIT), rare(&BAD_PARAMETER), rare(&VERSION_MISMATCH)]),
        ConnectQueue => kind("a connection could not be set up", "The peer's address is resolved at this step, and the adapter checks the connection's parameters.", rows![likely(&WRONG_GID_INDEX), possible(&UNCONNECTED_RAILS), rare(&BAD_PARAMETER), rare(&NO_INTERFACE), IF_ZERO_GUID]),
        PostRequest => kind("a request could not be posted", "The queue was full or had failed, or the request was invalid.", rows![likely(&BAD_REQUEST), possible(&EARLIER_ERROR)]),
        AttachMulticast => kind("a queue could not be attached to a multicast group", "This host's own driver refused; the subnet manager was not involved.", rows![likely(&RESOURCE_LIMIT), possible(&DRIVER_BUG)]),
        OtherCall => kind("an RDMA call failed", "", rows![likely(&BAD_PARAMETER), possible(&VERSION_MISMATCH), rare(&FIRMWARE_FAULT)]),
        LowMemlock => kind("too little memory may be locked", "RDMA pins its buffers and queues, and this process may pin very little.", rows![likely(&MEMLOCK_LIMIT)]),
        DeviceUnused => kind("a program does not use an RDMA port", "It goes on by other means, which may be much slower.", rows![likely(&DEVICE_ACCESS), possible(&MISSING_MODULES), rare(&BAD_CABLE)]),
        MixedLinkLayers => kind("an InfiniBand port was paired with a RoCE port", BEFORE_TRAFFIC, rows![likely(&MIXED_ADAPTERS)]),
        ModuleMismatch => kind("a kernel module does not fit the RDMA stack", "", rows![likely(&STALE_MODULE)]),
        NoTransport => kind("a library found no way to reach a peer", BEFORE_TRAFFIC, rows![likely(&NO_TRANSPORT), possible(&DEVICE_ACCESS), rare(&MISSING_MODULES)]),
        NoGid => kind("a port lacks the GID that a program needs", BEFORE_TRAFFIC, rows![likely(&WRONG_GID_INDEX), possible(&NO_INTERFACE)]),
        NoGuid => kind("an adapter has no GUID", "Its address on the fabric is made from that.", rows![likely(&FUNCTION_WITHOUT_GUID)]),
        NoPartition => kind("a port is not in the partition that a program needs", BEFORE_TRAFFIC, rows![likely(&NOT_IN_PARTITION), possible(&NO_SM)]),
        NoInterface => kind("a network interface is missing, is down or has no address", BEFORE_TRAFFIC, rows![likely(&NO_INTERFACE), possible(&STARTED_TOO_EARLY)]),
        NoGpuDirect => kind("the adapter and the GPU cannot reach each other's memory", BEFORE_TRAFFIC, rows![likely(&NO_PEER_MEMORY), possible(&GPU_ALLOCATOR), rare(&PCIE_ACS)]),
        NoContext => kind("the adapter gave a process no context", BEFORE_TRAFFIC, rows![likely(&RESOURCE_LIMIT), possible(&DEVICE_ACCESS)]),
        MapDevice => kind("the adapter's pages could not be mapped", BEFORE_TRAFFIC, rows![likely(&MEMLOCK_LIMIT), possible(&VERSION_MISMATCH), rare(&DEVICE_ACCESS)]),
        Exhausted => kind("queues, regions or buffers ran out", "", rows![likely(&RESOURCE_LIMIT), possible(&MEMLOCK_LIMIT)]),
        LibraryMismatch => kind("a library does not fit the driver, or another library", BEFORE_TRAFFIC, rows![likely(&VERSION_MISMATCH), possible(&MISSING_MODULES)]),
        BadSetting => kind("a setting was refused", "The network plays no part in it.", rows![likely(&BAD_SETTING)]),
        ListenFailed => kind("a program could not listen on its address", BEFORE_TRAFFIC, rows![likely(&ADDRESS_TAKEN), possible(&NO_INTERFACE)]),
        PeerMismatch => kind("two ends of a connection disagree", "They reached each other, so the network works.", rows![likely(&UNEQUAL_ENDS)]),
        BadMessage => kind("a message broke the program's protocol", "The adapters check each packet, so the network is seldom the reason.", rows![likely(&UNEQUAL_ENDS), possible(&DRIVER_BUG)]),
        Reconnecting => kind("a service lost its connection", "This follows from whatever broke the connection.", rows![likely(&EARLIER_ERROR), possible(&PEER_DIED).at_peer()]).of(Traffic),
        PortInactive => kind("a port was not active", "The log does not say that it ever was.", rows![likely(&INACTIVE_PORT), possible(&NO_SM), possible(&FUNCTION_LINK_DOWN), rare(&BAD_CABLE), rare(&SM_WITHOUT_VIRTUALIZATION), IF_ZERO_GUID]),
        DriverCrash => kind("the kernel crashed or warned in an RDMA module", "", rows![likely(&DRIVER_BUG), rare(&FIRMWARE_FAULT)]),
        DriverError => kind("a driver failed a request", "", rows![likely(&DRIVER_BUG), possible(&FIRMWARE_FAULT), rare(&VERSION_MISMATCH)]),
        DeviceRemoved => kind("an adapter was taken from a service", "", rows![likely(&HOST_REBOOTED).at_reporter(), possible(&FIRMWARE_FAULT)]),
        Unclassified => Failure::Unclassified.kind(),
        Notice => kind("a warning that needs no action", "", &[]).of(Background),
        ConnectFailed => kind("a connection attempt failed", "", rows![likely(&PEER_NOT_LISTENING).at_peer(), possible(&PEER_DIED).at_peer(), rare(&WRONG_GID_INDEX), rare(&MTU_MISMATCH)]).of(Traffic),
        ConnectRejected => kind("the peer rejected a connection", "The request reached the peer, so the network works.", rows![likely(&PEER_NOT_LISTENING).at_peer(), possible(&VERSION_MISMATCH)]).of(Traffic),
        PeerRefused => kind("this host refused a peer's connection", "The request arrived, so the network works. The two ends disagree on what the record names.", rows![likely(&UNEQUAL_LNET_SETTINGS), possible(&VERSION_MISMATCH)]),
        ResolveFailed => kind("the peer's address could not be resolved", "", rows![likely(&NO_ROUTE), possible(&PEER_DIED).at_peer(), rare(&NO_SM), IF_ZERO_GUID]).of(Traffic),
        PeerTimeout => kind("a peer stopped answering", "The program's own timer ran out. The peer is gone or stuck, or packets do not get through.", rows![likely(&PEER_DIED).at_peer(), possible(&BAD_CABLE), rare(&CONGESTION), rare(&DEAD_SWITCH), rare(&HOST_REBOOTED).at_peer(), IF_EFA]).of(Traffic),
        Disconnected => kind("a peer closed its connection", "This follows from whatever stopped the peer.", rows![likely(&PEER_DIED).at_peer()]).of(Traffic),
        LinkDown => kind("a link went down", "", LINK_LOST).of(Down).otherwise(&UNUSED_PORT),
        LinkUp => kind("a link came up", "", rows![likely(&BAD_CABLE)]),
        PortClosed => kind("a port was switched off by command", "", rows![likely(&BAD_CABLE)]).of(Down).otherwise(&PORT_DISABLED).finer(&PORT_DISABLED),
        LowLight => super::measured::quality::DIM.finer(&WEAK_SIGNAL),
        LowLightOver => kind("enough light arrives again", "", &[]),
        PauseStorm => super::ethernet::LOGGED_STORM,
        PauseStormOver => kind("a pause storm ended", "", &[]),
        LinkDegraded => kind("a link lost lanes", "It still works, at a lower rate.", rows![likely(&SLOW_LINK), possible(&BAD_CABLE)]).of(Slow),
        CableUnplugged => kind("a cable is unplugged", "", rows![likely(&BAD_CABLE)]).of(Down).otherwise(&UNUSED_PORT),
        ModuleFault => kind("a cable's module is faulty", "The adapter could not read the module, or refuses it.", rows![likely(&BAD_CABLE), possible(&OVERHEATING)]).of(Down),
        ModuleHeat => kind("a cable's module is too hot", "", rows![likely(&BAD_CABLE)]).of(Down).finer(&HOT_MODULE),
        ModulePower => kind("a cable's module was switched off for lack of power", "The module may be sound.", rows![likely(&MODULE_POWER)]).of(Down),
        CommandRefused => kind("the firmware refused a command", "The adapter works, and turned down what it was asked.", rows![likely(&BAD_PARAMETER), possible(&DRIVER_BUG), rare(&VERSION_MISMATCH), likely(&FIRMWARE_FAULT).if_tagged(Tag::InternalError), likely(&RESOURCE_LIMIT).if_tagged(Tag::OutOfResources)]),
        CommandTimeout => kind("the firmware did not answer a command", "", rows![likely(&FIRMWARE_FAULT), possible(&PCIE_FAULT)]).of(Death),
        FirmwareFault => kind("the adapter's firmware failed", "Every connection on the adapter fails with it.", rows![likely(&FIRMWARE_FAULT), possible(&PCIE_FAULT), rare(&OVERHEATING)]).of(Death),
        FirmwareWarning => kind("the adapter's firmware warns of a problem", "It grades the report as a warning, and not as an error.", rows![likely(&FIRMWARE_FAULT), rare(&OVERHEATING)]),
        HardwareError => kind("the adapter reported a hardware error", "", rows![likely(&FIRMWARE_FAULT), possible(&BAD_CABLE), rare(&PCIE_FAULT)]).of(Death),
        ProbeFailed => kind("the driver could not start the adapter", "", rows![likely(&FIRMWARE_FAULT), possible(&PCIE_FAULT), rare(&VERSION_MISMATCH)]),
        SlotLost => kind("the adapter dropped off the PCIe bus", "", rows![likely(&PCIE_FAULT), possible(&OVERHEATING), rare(&FIRMWARE_FAULT)]).of(Death),
        SlotPower => kind("the PCIe slot offers little power", "", rows![likely(&SLOT_POWER)]).otherwise(&SLOT_POWER),
        Overheating => kind("the adapter is too hot", "", rows![likely(&OVERHEATING)]).of(Death),
        TransmitTimeout => kind("an interface stopped sending", "Packets were queued and never completed.", rows![likely(&CONGESTION), possible(&FIRMWARE_FAULT), rare(&DRIVER_BUG)]),
        DriverTimeout => kind("a driver's timer ran out", "", rows![likely(&DRIVER_BUG), possible(&PEER_DIED).at_peer(), rare(&BAD_CABLE)]),
        Request => kind("management requests got no answer", "The node at the end of the route is silent, or something on the way drops packets.", rows![likely(&SILENT_NODE), possible(&BAD_CABLE), possible(&TOOL_ROUTING).if_tagged(Tag::BehindSecondPort), rare(&M_KEY)]),
        SendFailed => kind("management requests could not be sent", "They never left this host.", rows![likely(&NOT_INFINIBAND), possible(&BAD_CABLE), rare(&DEVICE_ACCESS)]),
        JoinRefused => kind("the subnet manager refused multicast joins", NO_BROADCAST, rows![likely(&PARTITION), possible(&GROUP_RATE)]),
        JoinFailed => kind("a multicast join failed", NO_BROADCAST, rows![likely(&PARTITION), possible(&GROUP_RATE), rare(&NO_SM)]),
        SendOnlyJoinFailed => kind("a send-only multicast join failed", "Nobody listens to that group.", rows![likely(&PARTITION)]),
        Topic::Trap => kind("the subnet manager got a trap", "", rows![likely(&BAD_CABLE)]),
        PortRemoved => kind("a port left the subnet", "The port may be healthy, and lie behind the fault.", rows![likely(&HOST_REBOOTED), possible(&BAD_CABLE), rare(&DEAD_SWITCH)]),
        PortAdded => kind("a port joined the subnet", "", rows![likely(&BAD_CABLE)]),
        SmState => kind("the subnet manager changed state", "", rows![likely(&SM_CONFIG)]),
        SmPortDown => kind("the subnet manager's own port is down or unknown", "It can manage nothing until that port is up.", rows![likely(&BAD_CABLE), possible(&SM_CONFIG)]),
        DuplicateGuid => kind("one GUID was found in two places", "", rows![likely(&DUPLICATE_GUID), possible(&LOOPBACK_PLUG)]),
        SelfLink => kind("a port is linked to itself", "OpenSM calls this a duplicate GUID.", rows![likely(&LOOPBACK_PLUG), possible(&DUPLICATE_GUID)]),
        UnknownRemote => kind("the node behind a port does not answer", "The link is up.", rows![likely(&SILENT_NODE), possible(&BAD_CABLE)]),
        SweepFailed => kind("a sweep of the subnet failed", "The subnet manager starts it again.", rows![likely(&SILENT_NODE), possible(&SM_CONFIG)]),
        CounterRose => kind("counters rose that say nothing against their own link", "", rows![likely(&CONGESTION)]),
        OtherSmError => kind("the subnet manager logged an error", "", rows![likely(&SM_CONFIG), possible(&BAD_CABLE)]),
        GpuXid => kind("a GPU reported an error", NOT_RDMA, rows![likely(&GPU_FAULT), possible(&GPU_PROGRAM_ERROR)]).of(Death),
        OutOfMemory => kind("a process was killed for lack of memory", NOT_RDMA, rows![likely(&JOB_LIMIT)]).of(Death),
        PcieError => kind("a PCIe error", NOT_RDMA, rows![likely(&PCIE_FAULT)]),
        IommuFault => kind("an IOMMU fault", NOT_RDMA, rows![likely(&IOMMU_MODE)]),
        JobCancelled => kind("the job was cancelled", NOT_RDMA, rows![likely(&JOB_LIMIT)]),
        NodeFailure => kind("a node of the job failed", NOT_RDMA, rows![likely(&HOST_REBOOTED)]).of(Death),
        Watchdog => Failure::Hang.kind(),
        GpuFault => Failure::GpuFault.kind(),
        GpuOutOfMemory => Failure::GpuOutOfMemory.kind(),
        GpuError => Failure::GpuError.kind(),
        AllocationFailed => Failure::HostOutOfMemory.kind(),
        Exception => Kind { title: "a program logged an error", ..Failure::Exception.kind() },
        Abort => Failure::Abort.kind(),
        Crash => Failure::Crash.kind(),
        ProcessKilled => Failure::Killed.kind(),
        ProcessExited => Failure::Exit.kind(),
        PeerLost | CommunicationFailed => Failure::Unknown.kind(),
        CollectiveMismatch => Failure::Mismatch.kind(),
        Rendezvous => Failure::Setup.kind(),
    }
}

#[rustfmt::skip]
fn of_status(status: WcStatus, source: Source) -> Option<Kind> {
    // In the kernel, the buffers and requests are the driver's and the protocol's own.
    let in_kernel = source.is_kernel_user();
    Some(match status {
        WcStatus::LOCAL_LENGTH => kind("a message did not fit its buffer", "", rows![likely(&BAD_REQUEST), possible(&MTU_MISMATCH)]),
        WcStatus::LOCAL_QP_OPERATION if in_kernel => kind("the adapter could not carry out a request", "", rows![likely(&DRIVER_BUG), possible(&PCIE_FAULT), rare(&FIRMWARE_FAULT)]),
        WcStatus::LOCAL_QP_OPERATION => kind("the adapter could not carry out a request", "", rows![likely(&BAD_REQUEST), possible(&DRIVER_BUG), rare(&PCIE_FAULT)]),
        WcStatus::LOCAL_PROTECTION if in_kernel => kind("the adapter could not use a local buffer", "", rows![likely(&DRIVER_BUG), possible(&IOMMU_MODE)]),
        WcStatus::LOCAL_PROTECTION => kind("the adapter could not use a local buffer", "", rows![likely(&BAD_LOCAL_BUFFER), possible(&DRIVER_BUG), rare(&PCIE_ACS), rare(&IOMMU_MODE)]),
        WcStatus::FLUSHED => kind("requests were flushed after an error that these logs lack", "", rows![likely(&EARLIER_ERROR), possible(&PEER_DIED).at_peer()]).of(Traffic),
        WcStatus::MEMORY_MANAGEMENT => kind("the adapter refused a memory registration", "", rows![likely(&DRIVER_BUG), possible(&BAD_LOCAL_BUFFER), rare(&FIRMWARE_FAULT)]),
        WcStatus::BAD_RESPONSE => kind("a peer's answer did not fit the request", "", rows![likely(&MTU_MISMATCH), possible(&FIRMWARE_FAULT)]),
        WcStatus::LOCAL_ACCESS => kind("a peer's write was refused", "", rows![likely(&BAD_REMOTE_KEY), possible(&MTU_MISMATCH)]),
        WcStatus::REMOTE_INVALID_REQUEST => kind("the peer found a request invalid", "", rows![likely(&MTU_MISMATCH), possible(&BAD_REQUEST)]).of(Traffic),
        WcStatus::REMOTE_ACCESS if source.role() == Role::Service => kind("the peer refused access to its memory", "", rows![likely(&PEER_FREED_MEMORY).at_peer(), possible(&BAD_REMOTE_KEY), rare(&DRIVER_BUG)]).of(Traffic),
        WcStatus::REMOTE_ACCESS => kind("the peer refused access to its memory", "", rows![likely(&BAD_REMOTE_KEY), possible(&PEER_FREED_MEMORY).at_peer(), rare(&PCIE_ACS)]).of(Traffic),
        WcStatus::REMOTE_OPERATION | WcStatus::REMOTE_ABORT => kind("the peer failed to carry out a request", "", rows![likely(&PEER_LOCAL_ERROR).at_peer(), possible(&BAD_REMOTE_KEY), rare(&PCIE_ACS)]).of(Traffic),
        WcStatus::RETRY_EXCEEDED | WcStatus::RESPONSE_TIMEOUT => kind("a peer never answered", "", rows![
            likely(&PEER_DIED).at_peer(), possible(&WRONG_GID_INDEX), possible(&UNCONNECTED_RAILS), possible(&ROCE_PACKET_LOSS), possible(&BAD_CABLE),
            rare(&CONGESTION), rare(&DEAD_SWITCH), rare(&HOST_REBOOTED).at_peer(), likely(&WRONG_PAIRING).if_tagged(Tag::AcrossRails), IF_EFA
        ]).of(Traffic),
        WcStatus::RNR_RETRY_EXCEEDED => kind("the receiver was not ready", "", rows![likely(&NO_RECEIVE_POSTED).at_peer(), possible(&PEER_DIED).at_peer()]).of(Traffic),
        _ => return None,
    })
}

#[rustfmt::skip]
fn of_event(event: AsyncEvent) -> Kind {
    match event {
        AsyncEvent::CQ_ERROR => kind("a completion queue overran", "", rows![likely(&CQ_TOO_SMALL), possible(&FIRMWARE_FAULT)]),
        AsyncEvent::QP_REQUEST_ERROR => kind("a peer's request was invalid", "", rows![likely(&MTU_MISMATCH), possible(&BAD_REQUEST)]),
        // The specification raises it for a key, a range or a right. A packet of another MTU can overrun the range.
        AsyncEvent::QP_ACCESS_ERROR => kind("a peer's request was refused", "", rows![likely(&BAD_REMOTE_KEY), possible(&MTU_MISMATCH), rare(&PCIE_ACS)]),
        AsyncEvent::QP_FATAL | AsyncEvent::SRQ_ERROR | AsyncEvent::WQ_FATAL => kind("a queue failed", "", rows![likely(&BAD_REQUEST), possible(&FIRMWARE_FAULT), rare(&PCIE_ACS)]),
        AsyncEvent::DEVICE_FATAL => kind("the adapter failed", "", rows![likely(&FIRMWARE_FAULT), possible(&PCIE_FAULT), rare(&OVERHEATING)]).of(Death),
        AsyncEvent::PORT_ERROR | AsyncEvent::PATH_MIGRATION_ERROR => kind("a port went down", "", LINK_LOST).of(Down),
        _ => kind(event.text(), "", rows![likely(&BAD_CABLE), possible(&SM_CONFIG)]),
    }
}

#[rustfmt::skip]
fn of_errno(topic: Topic, errno: Errno) -> Option<&'static [Explains]> {
    use Topic::*;
    let is_call = matches!(topic, OpenDevice | RegisterMemory | CreateQueue | ConnectQueue | OtherCall);
    Some(match (topic, errno) {
        (_, Errno::INTERRUPTED) if is_call => rows![likely(&INTERRUPTED_CALL)],
        (_, Errno::NOT_PERMITTED | Errno::DENIED) if is_call => rows![likely(&DEVICE_ACCESS), possible(&MEMLOCK_LIMIT)],
        (_, Errno::NOT_SUPPORTED) if is_call => rows![likely(&VERSION_MISMATCH), possible(&BAD_PARAMETER)],
        (RegisterMemory, Errno::NO_MEMORY | Errno::AGAIN) => rows![likely(&MEMLOCK_LIMIT), possible(&UNPINNABLE_MEMORY), possible(&RESOURCE_LIMIT)],
        // hfi1 refuses to map its pages as executable.
        (MapDevice, Errno::NOT_PERMITTED) => rows![likely(&EXECUTABLE_STACK), possible(&DEVICE_ACCESS)],
        (ConnectFailed, Errno::NO_MEMORY) => rows![likely(&RESOURCE_LIMIT), possible(&MEMLOCK_LIMIT)],
        (ListenFailed, Errno::NO_DEVICE | Errno::NO_ADDRESS) => rows![likely(&NO_INTERFACE), possible(&STARTED_TOO_EARLY), IF_ZERO_GUID],
        (CreateQueue, Errno::NO_MEMORY | Errno::AGAIN) => rows![likely(&MEMLOCK_LIMIT), possible(&RESOURCE_LIMIT)],
        (RegisterMemory | CreateQueue, Errno::REMOTE_IO) => rows![likely(&VERSION_MISMATCH), possible(&RESOURCE_LIMIT), rare(&BAD_PARAMETER)],
        (OpenDevice, Errno::BUSY) => rows![likely(&RESOURCE_LIMIT), possible(&DEVICE_ACCESS)],
        (ProbeFailed, Errno::INVALID) => rows![likely(&VERSION_MISMATCH), possible(&FIRMWARE_FAULT)],
        (RegisterMemory, Errno::BAD_ADDRESS) => rows![likely(&NO_PEER_MEMORY), possible(&GPU_ALLOCATOR), rare(&BAD_LOCAL_BUFFER)],
        (RegisterMemory | CreateQueue, Errno::INVALID) => rows![likely(&BAD_PARAMETER), possible(&VERSION_MISMATCH)],
        // A full table gives ENOMEM. Either the request is wrong, or the driver's check of it.
        (AttachMulticast, Errno::INVALID) => rows![likely(&BAD_PARAMETER), possible(&DRIVER_BUG)],
        (RegisterMemory | CreateQueue | OtherCall, Errno::TIMED_OUT | Errno::CANCELLED) => rows![likely(&FIRMWARE_FAULT), possible(&PCIE_FAULT)],
        (ConnectQueue, Errno::NETWORK_UNREACHABLE | Errno::HOST_UNREACHABLE) => rows![likely(&WRONG_GID_INDEX), possible(&NO_ROUTE), rare(&UNCONNECTED_RAILS), rare(&NO_INTERFACE)],
        (ConnectQueue, Errno::NO_DEVICE | Errno::NO_DATA) => rows![likely(&WRONG_GID_INDEX), possible(&NO_INTERFACE), possible(&DEVICE_ACCESS)],
        (JoinFailed, Errno::TIMED_OUT | Errno::AGAIN) => rows![likely(&NO_SM), possible(&SM_OVERLOADED)],
        _ => return None,
    })
}

#[rustfmt::skip]
fn of_management(signature: &Signature) -> Option<Kind> {
    let it = signature.management()?;
    let is_vendors = it.attr_id.is_some_and(|id| id.is_vendors());
    Some(match (signature.topic, it.outcome, it.trap) {
        (Topic::Request, Some(Outcome::Cancelled), _) => kind("management requests were cancelled", "The subnet manager pushed them out of its own full table. That says nothing about their paths.", rows![likely(&SM_OVERLOADED)]),
        // Only a running manager answers SMInfo, and only managers are asked for it.
        (Topic::Request, Some(Outcome::Refused), _) if it.attr_id == Some(SM_INFO.id) => kind("another subnet manager's port refused to be polled", "The node answered, so it and its path work.", rows![likely(&SM_STOPPED), rare(&SM_CONFIG)]),
        (Topic::Request, Some(Outcome::Refused), _) => kind("management requests were refused", "The node answered, so it and its path work. It lacks the attribute, or rejects the value.", rows![likely(&UNSUPPORTED_ATTRIBUTE), possible(&SM_STOPPED).if_tagged(Tag::UnknownAttribute), possible(&SM_CONFIG)]),
        (Topic::Request, ..) if is_vendors => kind("a vendor attribute got no answer", "Firmware answers or refuses an attribute. Silence means that a driver dropped it, or that the node or its path is down.", rows![likely(&VENDOR_MAD_DROPPED), possible(&SILENT_NODE)]),
        (Topic::JoinRefused, ..) if it.sm_error == Some(SmError(0x1b12)) => Kind { explains: rows![likely(&GROUP_RATE), possible(&PARTITION)], ..of_topic(Topic::JoinRefused) },
        (_, _, Some(Trap::LINK_STATE)) => kind("a switch's link went down or up", "The trap names the switch, and not its port.", rows![likely(&BAD_CABLE), possible(&HOST_REBOOTED)]).of(Changed),
        (_, _, Some(Trap::LINK_INTEGRITY)) => kind("a port has too many link errors", "", rows![likely(&BAD_CABLE)]).of(Damage),
        // Credits get lost on a bad link far more often than its ends are set up differently.
        (_, _, Some(Trap::BUFFER_OVERRUN | Trap::FLOW_CONTROL)) => kind("flow control failed on a link", "", rows![likely(&BAD_CABLE), possible(&QOS_TABLES)]).of(Damage),
        (_, _, Some(Trap::BAD_M_KEY)) => kind("a request had a wrong M_Key", "", rows![likely(&M_KEY)]),
        (_, _, Some(Trap::BAD_Q_KEY)) => kind("packets had a wrong Q_Key", "They arrived, so the network works. The sender's Q_Key is not that of the queue that it sent to.", rows![likely(&UNEQUAL_ENDS)]),
        (_, _, Some(trap)) if trap.tells_of_fault() => kind("packets had a wrong P_Key", "The sender used a partition that the port which dropped them is not in, or both are limited members.", rows![likely(&NOT_IN_PARTITION), possible(&PARTITION)]),
        _ => return None,
    })
}

#[rustfmt::skip]
fn of_host_event(signature: &Signature) -> Option<Kind> {
    let it = signature.failure()?;
    let is_corrected = it.about.as_ref().is_some_and(|severity| severity.starts_with("Correct"));
    let is_nonfatal = it.about.as_deref() == Some(NONFATAL);
    let class = |code| if is_nonfatal { XidClass::Harmless } else { Xid(code).class() };
    Some(match (signature.topic, it.code.map(class)) {
        (Topic::GpuXid, Some(XidClass::Hardware)) => kind("a GPU failed", NOT_RDMA, rows![likely(&GPU_FAULT)]).of(Death),
        (Topic::GpuXid, Some(XidClass::Program)) => kind("a program failed on a GPU", NOT_RDMA, rows![likely(&GPU_PROGRAM_ERROR)]).of(Death),
        (Topic::GpuXid, Some(XidClass::Harmless)) => kind("a GPU logged an event that is no fault of its own", "", &[]).of(Background),
        (Topic::PcieError, _) if is_corrected => kind("a PCIe error was corrected", "No data was lost.", &[]).of(Background).otherwise(&PCIE_FAULT),
        _ => return None,
    })
}

pub fn of(signature: &Signature) -> Kind {
    let base = of_topic(signature.topic);
    if let Some(status) = signature.status().filter(|_| signature.topic != Topic::EthernetQueue) {
        let meaning = status.meaning().unwrap_or(base.meaning);
        Kind { meaning, ..of_status(status, signature.source).unwrap_or(base) }
    } else if signature.is_failed_transfer() {
        kind(
            "a transfer failed",
            "libfabric gives no verbs status. The peer is gone, or packets do not get through.",
            of_topic(Topic::PeerTimeout).explains,
        )
        .of(Traffic)
    } else if let Some(event) = signature.async_event() {
        Kind { meaning: event.meaning().unwrap_or_default(), ..of_event(event) }
    } else if let Some(explains) = signature.errno().and_then(|it| of_errno(signature.topic, it)) {
        Kind { explains, ..base }
    } else {
        of_management(signature).or_else(|| of_host_event(signature)).unwrap_or(base)
    }
}

/// The kind of a record that is part of normal life, or a mere lead.
pub fn routine(signature: &Signature) -> Kind {
    let usual = of(signature);
    let likeliest = usual.explains.first().filter(|_| signature.is_lead()).map(|row| row.cause);
    let is_flush = signature.status() == Some(WcStatus::FLUSHED);
    Kind {
        title: if is_flush { "requests were flushed as a connection closed" } else { usual.title },
        explains: &[],
        nature: Background,
        otherwise: likeliest.or(usual.otherwise).or(Some(&ROUTINE)),
        ..usual
    }
}
