//! What each symptom means, and its causes in the order in which they usually turn out true.

use crate::diagnose::cause::Cause;
use crate::diagnose::cause::benign::*;
use crate::diagnose::cause::hardware::*;
use crate::diagnose::cause::network::*;
use crate::diagnose::cause::peer::*;
use crate::diagnose::cause::program::*;
use crate::diagnose::cause::setting::*;
use crate::model::event::{Outcome, Signature};
use crate::model::source::{Role, Source};
use crate::model::topic::Topic;
use crate::wire::async_event::AsyncEvent;
use crate::wire::errno::Errno;
use crate::wire::opensm::{SmError, Trap};
use crate::wire::status::WcStatus;

#[derive(Clone, Copy)]
pub struct Profile {
    /// What happened, as it stands within a sentence.
    pub title: &'static str,
    pub meaning: &'static str,
    pub causes: &'static [&'static Cause],
}

const fn row(
    title: &'static str,
    meaning: &'static str,
    causes: &'static [&'static Cause],
) -> Profile {
    Profile { title, meaning, causes }
}

const BEFORE_TRAFFIC: &str =
    "This happened while the program was setting up, before it sent anything.";
const NOT_RDMA: &str = "This is no RDMA error, but it can explain one that points at this host.";

#[rustfmt::skip]
pub fn of_topic(topic: Topic) -> Profile {
    use Topic::*;
    match topic {
        Completion | IpoibConnected => row("a work request failed", "The log does not hold a status that is known.", &[&BAD_REQUEST, &DRIVER_BUG]),
        EthernetQueue => row("an Ethernet queue failed", "The adapter refused a packet of a network interface. No RDMA connection is involved.", &[&DRIVER_BUG, &BAD_REQUEST, &FIRMWARE_FAULT]),
        Async => row("the adapter reported an event", "", &[&BAD_REQUEST, &FIRMWARE_FAULT]),
        OpenDevice => row("the RDMA device could not be opened", BEFORE_TRAFFIC, &[&DEVICE_ACCESS, &MISSING_MODULES, &RESOURCE_LIMIT]),
        OpenManagement => row("the management device could not be opened", "The tool sent nothing.", &[&DEVICE_ACCESS, &MISSING_MODULES, &NOT_INFINIBAND]),
        RegisterMemory => row("memory could not be registered", "The driver could not pin the buffer or map it for the adapter. The network plays no part in it.", &[&MEMLOCK_LIMIT, &NO_PEER_MEMORY, &BAD_LOCAL_BUFFER]),
        CreateQueue => row("a queue could not be created", BEFORE_TRAFFIC, &[&MEMLOCK_LIMIT, &RESOURCE_LIMIT, &BAD_PARAMETER, &VERSION_MISMATCH]),
        ConnectQueue => row("a connection could not be set up", "The peer's address is resolved at this step, and the adapter checks the connection's parameters.", &[&WRONG_GID_INDEX, &UNCONNECTED_RAILS, &BAD_PARAMETER]),
        PostRequest => row("a request could not be posted", "The queue was full or had failed, or the request was invalid.", &[&BAD_REQUEST, &EARLIER_ERROR]),
        AttachMulticast => row("a queue could not be attached to a multicast group", "This host's own driver refused; the subnet manager was not involved.", &[&DRIVER_BUG, &RESOURCE_LIMIT]),
        OtherCall => row("an RDMA call failed", "", &[&BAD_PARAMETER, &VERSION_MISMATCH, &FIRMWARE_FAULT]),
        LowMemlock => row("too little memory may be locked", "RDMA pins its buffers and queues, and this process may pin very little.", &[&MEMLOCK_LIMIT]),
        DeviceUnused => row("a program does not use an RDMA port", "It goes on by other means, which may be much slower.", &[&DEVICE_ACCESS, &MISSING_MODULES, &LOCAL_CABLE]),
        MixedLinkLayers => row("an InfiniBand port was paired with a RoCE port", BEFORE_TRAFFIC, &[&MIXED_ADAPTERS]),
        ModuleMismatch => row("a kernel module does not fit the RDMA stack", "", &[&STALE_MODULE]),
        ConnectFailed => row("a connection attempt failed", "", &[&PEER_NOT_LISTENING, &PEER_DIED, &WRONG_GID_INDEX, &MTU_MISMATCH]),
        ConnectRejected => row("the peer rejected a connection", "The request reached the peer, so the network works.", &[&PEER_NOT_LISTENING, &VERSION_MISMATCH]),
        PeerRefused => row("this host refused a peer's connection", "The request arrived, so the network works. The two ends disagree on what the record names.", &[&UNEQUAL_LNET_SETTINGS, &VERSION_MISMATCH]),
        ResolveFailed => row("the peer's address could not be resolved", "", &[&NO_ROUTE, &PEER_DIED, &NO_SM]),
        PeerTimeout => row("a peer stopped answering", "The program's own timer ran out. The peer is gone or stuck, or packets do not get through.", &[&PEER_DIED, &BAD_CABLE, &CONGESTION]),
        Disconnected => row("a peer closed its connection", "This follows from whatever stopped the peer.", &[&PEER_DIED]),
        LinkDown => row("a link went down", "", &[&LOCAL_CABLE, &SWITCH_DOWN, &UNUSED_PORT]),
        LinkUp => row("a link came up", "", &[&LOCAL_CABLE]),
        LinkDegraded => row("a link lost lanes", "It still works, at a lower rate.", &[&LOCAL_CABLE]),
        CableUnplugged => row("a cable is unplugged", "", &[&LOCAL_CABLE, &UNUSED_PORT]),
        ModuleFault => row("a cable's module is faulty", "The adapter could not read the module, or refuses it.", &[&LOCAL_CABLE, &OVERHEATING]),
        CommandRefused => row("the firmware refused a command", "The adapter works, and turned down what it was asked.", &[&BAD_PARAMETER, &DRIVER_BUG, &VERSION_MISMATCH]),
        CommandTimeout => row("the firmware did not answer a command", "", &[&FIRMWARE_FAULT, &PCIE_FAULT]),
        FirmwareFault => row("the adapter's firmware failed", "Every connection on the adapter fails with it.", &[&FIRMWARE_FAULT, &PCIE_FAULT, &OVERHEATING]),
        HardwareError => row("the adapter reported a hardware error", "", &[&FIRMWARE_FAULT, &LOCAL_CABLE, &PCIE_FAULT]),
        ProbeFailed => row("the driver could not start the adapter", "", &[&FIRMWARE_FAULT, &PCIE_FAULT, &VERSION_MISMATCH]),
        SlotLost => row("the adapter dropped off the PCIe bus", "", &[&PCIE_FAULT, &OVERHEATING, &FIRMWARE_FAULT]),
        SlotPower => row("the PCIe slot offers little power", "", &[&SLOT_POWER]),
        Overheating => row("the adapter is too hot", "", &[&OVERHEATING]),
        TransmitTimeout => row("an interface stopped sending", "Packets were queued and never completed.", &[&CONGESTION, &FIRMWARE_FAULT, &DRIVER_BUG]),
        DriverTimeout => row("a driver's timer ran out", "", &[&DRIVER_BUG, &PEER_DIED, &BAD_CABLE]),
        Request => row("management requests got no answer", "The node at the end of the route is silent, or something on the way drops packets.", &[&SILENT_NODE, &BAD_CABLE, &M_KEY]),
        SendFailed => row("management requests could not be sent", "They never left this host.", &[&NOT_INFINIBAND, &LOCAL_CABLE, &DEVICE_ACCESS]),
        JoinRefused => row("the subnet manager refused multicast joins", "IPoIB does not work on a port that cannot join its broadcast group.", &[&PARTITION, &GROUP_RATE]),
        JoinFailed => row("a multicast join failed", "IPoIB does not work on a port that cannot join its broadcast group.", &[&PARTITION, &GROUP_RATE, &NO_SM]),
        SendOnlyJoinFailed => row("a send-only multicast join failed", "Nobody listens to that group.", &[&PARTITION]),
        Topic::Trap => row("the subnet manager got a trap", "", &[&BAD_CABLE]),
        PortRemoved => row("a port left the subnet", "The port may be healthy, and lie behind the fault.", &[&HOST_REBOOTED, &BAD_CABLE, &SWITCH_DOWN]),
        PortAdded => row("a port joined the subnet", "", &[&BAD_CABLE]),
        SmState => row("the subnet manager changed state", "", &[&SM_CONFIG]),
        SmPortDown => row("the subnet manager's own port is down or unknown", "It can manage nothing until that port is up.", &[&LOCAL_CABLE, &SM_CONFIG]),
        DuplicateGuid => row("one GUID was found in two places", "", &[&DUPLICATE_GUID, &LOOPBACK_PLUG]),
        SelfLink => row("a port is linked to itself", "OpenSM calls this a duplicate GUID.", &[&LOOPBACK_PLUG, &DUPLICATE_GUID]),
        UnknownRemote => row("the node behind a port does not answer", "The link is up.", &[&SILENT_NODE, &BAD_CABLE]),
        SweepFailed => row("a sweep of the subnet failed", "The subnet manager starts it again.", &[&SILENT_NODE, &SM_CONFIG]),
        OtherSmError => row("the subnet manager logged an error", "", &[&SM_CONFIG, &BAD_CABLE]),
        GpuXid => row("a GPU reported an error", NOT_RDMA, &[&GPU_FAULT]),
        OutOfMemory => row("a process was killed for lack of memory", NOT_RDMA, &[&JOB_LIMIT]),
        PcieError => row("a PCIe error", NOT_RDMA, &[&PCIE_FAULT]),
        IommuFault => row("an IOMMU fault", NOT_RDMA, &[&IOMMU_MODE]),
        JobCancelled => row("the job was cancelled", NOT_RDMA, &[&JOB_LIMIT]),
        NodeFailure => row("a node of the job failed", NOT_RDMA, &[&HOST_REBOOTED]),
        Watchdog => row("a collective timed out", "Every rank that waited reports this. No RDMA error in these logs explains it.", &[&STUCK_RANK]),
    }
}

#[rustfmt::skip]
fn of_status(status: WcStatus, source: Source) -> Option<(&'static str, &'static [&'static Cause])> {
    // In the kernel, the buffers and requests are the driver's and the protocol's own.
    let in_kernel = source.role() == Role::Service && !matches!(source, Source::Spdk | Source::Ceph);
    Some(match status {
        WcStatus::LOCAL_LENGTH => ("a message did not fit its buffer", &[&BAD_REQUEST, &MTU_MISMATCH]),
        WcStatus::LOCAL_QP_OPERATION if in_kernel => ("the adapter could not carry out a request", &[&DRIVER_BUG, &PCIE_FAULT, &FIRMWARE_FAULT]),
        WcStatus::LOCAL_QP_OPERATION => ("the adapter could not carry out a request", &[&BAD_REQUEST, &DRIVER_BUG, &PCIE_FAULT]),
        WcStatus::LOCAL_PROTECTION if in_kernel => ("the adapter could not use a local buffer", &[&DRIVER_BUG, &IOMMU_MODE]),
        WcStatus::LOCAL_PROTECTION => ("the adapter could not use a local buffer", &[&BAD_LOCAL_BUFFER, &DRIVER_BUG, &PCIE_ACS, &IOMMU_MODE]),
        WcStatus::FLUSHED => ("requests were flushed after an error that these logs lack", &[&EARLIER_ERROR, &PEER_DIED]),
        WcStatus::MEMORY_MANAGEMENT => ("the adapter refused a memory registration", &[&DRIVER_BUG, &BAD_LOCAL_BUFFER, &FIRMWARE_FAULT]),
        WcStatus::BAD_RESPONSE => ("a peer's answer did not fit the request", &[&MTU_MISMATCH, &FIRMWARE_FAULT]),
        WcStatus::LOCAL_ACCESS => ("a peer's write was refused", &[&BAD_REMOTE_KEY, &MTU_MISMATCH]),
        WcStatus::REMOTE_INVALID_REQUEST => ("the peer found a request invalid", &[&MTU_MISMATCH, &BAD_REQUEST]),
        WcStatus::REMOTE_ACCESS if source.role() == Role::Service => ("the peer refused access to its memory", &[&PEER_FREED_MEMORY, &BAD_REMOTE_KEY, &DRIVER_BUG]),
        WcStatus::REMOTE_ACCESS => ("the peer refused access to its memory", &[&BAD_REMOTE_KEY, &PEER_FREED_MEMORY, &PCIE_ACS]),
        WcStatus::REMOTE_OPERATION | WcStatus::REMOTE_ABORT => ("the peer failed to carry out a request", &[&PEER_LOCAL_ERROR, &BAD_REMOTE_KEY, &PCIE_ACS]),
        WcStatus::RETRY_EXCEEDED | WcStatus::RESPONSE_TIMEOUT => ("a peer never answered", &[&PEER_DIED, &WRONG_GID_INDEX, &UNCONNECTED_RAILS, &BAD_CABLE, &ROCE_PACKET_LOSS, &CONGESTION, &WRONG_PAIRING]),
        WcStatus::RNR_RETRY_EXCEEDED => ("the receiver was not ready", &[&NO_RECEIVE_POSTED, &PEER_DIED]),
        _ => return None,
    })
}

#[rustfmt::skip]
fn of_event(event: AsyncEvent) -> (&'static str, &'static [&'static Cause]) {
    match event {
        AsyncEvent::CQ_ERROR => ("a completion queue overran", &[&CQ_TOO_SMALL, &FIRMWARE_FAULT]),
        AsyncEvent::QP_REQUEST_ERROR => ("a peer's request was invalid", &[&MTU_MISMATCH, &BAD_REQUEST]),
        AsyncEvent::QP_ACCESS_ERROR => ("a peer's request was refused", &[&MTU_MISMATCH, &BAD_REMOTE_KEY, &PCIE_ACS]),
        AsyncEvent::QP_FATAL | AsyncEvent::SRQ_ERROR | AsyncEvent::WQ_FATAL => ("a queue failed", &[&BAD_REQUEST, &FIRMWARE_FAULT, &PCIE_ACS]),
        AsyncEvent::DEVICE_FATAL => ("the adapter failed", &[&FIRMWARE_FAULT, &PCIE_FAULT]),
        AsyncEvent::PORT_ERROR | AsyncEvent::PATH_MIGRATION_ERROR => ("a port went down", &[&LOCAL_CABLE, &SWITCH_DOWN]),
        _ => (event.text(), &[&BAD_CABLE, &SM_CONFIG]),
    }
}

#[rustfmt::skip]
fn of_errno(topic: Topic, errno: Errno) -> Option<&'static [&'static Cause]> {
    use Topic::*;
    let is_call = matches!(topic, OpenDevice | RegisterMemory | CreateQueue | ConnectQueue | OtherCall);
    Some(match (topic, errno) {
        (_, Errno::INTERRUPTED) if is_call => &[&INTERRUPTED_CALL],
        (_, Errno::NOT_PERMITTED | Errno::DENIED) if is_call => &[&DEVICE_ACCESS, &MEMLOCK_LIMIT],
        (_, Errno::NOT_SUPPORTED) if is_call => &[&VERSION_MISMATCH, &BAD_PARAMETER],
        (RegisterMemory | CreateQueue, Errno::NO_MEMORY | Errno::AGAIN) => &[&MEMLOCK_LIMIT, &RESOURCE_LIMIT],
        (RegisterMemory | CreateQueue, Errno::REMOTE_IO) => &[&VERSION_MISMATCH, &RESOURCE_LIMIT, &BAD_PARAMETER],
        (OpenDevice, Errno::BUSY) => &[&RESOURCE_LIMIT, &DEVICE_ACCESS],
        (ProbeFailed, Errno::INVALID) => &[&VERSION_MISMATCH, &FIRMWARE_FAULT],
        (RegisterMemory, Errno::BAD_ADDRESS) => &[&NO_PEER_MEMORY, &GPU_ALLOCATOR, &BAD_LOCAL_BUFFER],
        (RegisterMemory | CreateQueue, Errno::INVALID) => &[&BAD_PARAMETER, &VERSION_MISMATCH],
        (RegisterMemory | CreateQueue | OtherCall, Errno::TIMED_OUT | Errno::CANCELLED) => &[&FIRMWARE_FAULT, &PCIE_FAULT],
        (ConnectQueue, Errno::NETWORK_UNREACHABLE | Errno::HOST_UNREACHABLE) => &[&WRONG_GID_INDEX, &NO_ROUTE, &UNCONNECTED_RAILS],
        (ConnectQueue, Errno::NO_DEVICE | Errno::NO_DATA) => &[&WRONG_GID_INDEX, &DEVICE_ACCESS],
        (JoinFailed, Errno::TIMED_OUT | Errno::AGAIN) => &[&NO_SM, &SM_OVERLOADED],
        _ => return None,
    })
}

#[rustfmt::skip]
fn of_management(signature: &Signature) -> Option<Profile> {
    let it = signature.management()?;
    let is_vendors = it.attr_id.is_some_and(|id| id.is_vendors());
    Some(match (signature.topic, it.outcome, it.trap) {
        (Topic::Request, Some(Outcome::Cancelled), _) => row("management requests were cancelled", "The subnet manager pushed them out of its own full table. That says nothing about their paths.", &[&SM_OVERLOADED]),
        (Topic::Request, Some(Outcome::Refused), _) => row("management requests were refused", "The node answered, so it and its path work. It lacks the attribute, or rejects the value.", &[&UNSUPPORTED_ATTRIBUTE, &SM_STOPPED, &SM_CONFIG]),
        (Topic::Request, ..) if is_vendors => row("a vendor attribute got no answer", "Firmware answers or refuses an attribute. Silence means that a driver dropped it, or that the node or its path is down.", &[&VENDOR_MAD_DROPPED, &SILENT_LID]),
        (Topic::Request, ..) if it.dr_path.is_none() && it.lid.is_some() => Profile { causes: &[&SILENT_LID, &BAD_CABLE, &M_KEY], ..of_topic(Topic::Request) },
        (Topic::Request, ..) if signature.source == Source::Diags => Profile { causes: &[&SILENT_NODE, &BAD_CABLE, &TOOL_ROUTING, &M_KEY], ..of_topic(Topic::Request) },
        (Topic::JoinRefused, ..) if it.sm_error == Some(SmError(0x1b12)) => Profile { causes: &[&GROUP_RATE, &PARTITION], ..of_topic(Topic::JoinRefused) },
        (_, _, Some(Trap::LINK_STATE)) => row("a switch's link went down or up", "The trap names the switch, and not its port.", &[&BAD_CABLE, &HOST_REBOOTED]),
        (_, _, Some(Trap::LINK_INTEGRITY)) => row("a port has too many link errors", "", &[&BAD_CABLE]),
        (_, _, Some(Trap::BUFFER_OVERRUN | Trap::FLOW_CONTROL)) => row("flow control failed on a link", "", &[&QOS_TABLES, &BAD_CABLE]),
        (_, _, Some(Trap::BAD_M_KEY)) => row("a request had a wrong M_Key", "", &[&M_KEY]),
        (_, _, Some(trap)) if trap.tells_of_fault() => row("packets had a wrong P_Key or Q_Key", "", &[&PARTITION]),
        _ => return None,
    })
}

pub fn of(signature: &Signature) -> Profile {
    let base = of_topic(signature.topic);
    if let Some(status) = signature.status().filter(|_| signature.topic != Topic::EthernetQueue) {
        let (title, causes) =
            of_status(status, signature.source).unwrap_or((base.title, base.causes));
        row(title, status.meaning().unwrap_or(base.meaning), causes)
    } else if let Some(event) = signature.async_event() {
        let (title, causes) = of_event(event);
        row(title, event.meaning().unwrap_or_default(), causes)
    } else {
        let causes = signature.errno().and_then(|errno| of_errno(signature.topic, errno));
        causes
            .map(|causes| Profile { causes, ..base })
            .or_else(|| of_management(signature))
            .unwrap_or(base)
    }
}
