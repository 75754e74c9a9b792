//! Which failures follow from which, and where.

use super::causes::ethernet::*;
use super::causes::{hardware::*, network::*, peer::*, program::*, setting::*};
use super::kind::{Explains, likely, possible, rare};
use crate::model::event::{Outcome, Signature};
use crate::model::incident::Severity;
use crate::model::source::Source;
use crate::model::time::MINUTE;
use crate::model::topic::Topic;
use crate::wire::async_event::AsyncEvent;
use crate::wire::opensm;
use crate::wire::status::WcStatus;

/// A record's place in a chain of failures. Each can follow only from those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    BrokenAdapter,
    FailedCommand,
    Cable,
    LinkDown,
    LocalError,
    RemoteError,
    QueueError,
    FailedCall,
    /// A library has tried all that it has.
    NoTransport,
    FailedConnect,
    Timeout,
    Flush,
    SmMiswired,
    SmPortDown,
    LinkTrap,
    LostRequest,
    SmAftermath,
    JobEnd,
    Unrelated,
}

/// Where an earlier failure must have been, seen from the later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    SameHost,
    /// At the peer that the later one names.
    Peer,
    /// Where the later one names no peer: on another host, in the same program, known to be before.
    AnyPeer,
    /// On a host that the earlier one names as its peer.
    PointedAt,
    /// In the same job, or known to be at the same time.
    Anywhere,
}

impl Stage {
    pub fn of(signature: &Signature, severity: Severity) -> Self {
        use Topic::*;
        let outcome = signature.management().and_then(|it| it.outcome);
        match (signature.topic, signature.status(), signature.async_event()) {
            (_, Some(WcStatus::FLUSHED), _)
            | (_, _, Some(AsyncEvent::LAST_WQE_REACHED))
            | (Disconnected | Reconnecting, ..) => Self::Flush,
            (JobCancelled | Watchdog | PeerLost | CommunicationFailed, ..) => Self::JobEnd,
            (topic, ..) if topic.is_of_process() || topic == GpuXid => Self::Unrelated,
            _ if signature.source == Source::EthernetSwitch => Self::Unrelated,
            _ if signature.is_failed_transfer() => Self::Timeout,
            _ if severity == Severity::Info => Self::Unrelated,
            (FirmwareFault | SlotLost | HardwareError | Overheating, ..)
            | (_, _, Some(AsyncEvent::DEVICE_FATAL)) => Self::BrokenAdapter,
            (CommandTimeout | CommandRefused, ..) => Self::FailedCommand,
            (CableUnplugged | ModuleFault | ModulePower | ModuleHeat, ..) => Self::Cable,
            (LinkDown | PortInactive, ..) | (_, _, Some(AsyncEvent::PORT_ERROR)) => Self::LinkDown,
            (_, Some(WcStatus::RETRY_EXCEEDED), _) | (PeerTimeout | TransmitTimeout, ..) => {
                Self::Timeout
            }
            (
                _,
                Some(
                    WcStatus::REMOTE_INVALID_REQUEST
                    | WcStatus::REMOTE_ACCESS
                    | WcStatus::REMOTE_OPERATION,
                ),
                _,
            ) => Self::RemoteError,
            (_, Some(WcStatus::RNR_RETRY_EXCEEDED), _) => Self::Unrelated,
            (Completion | IpoibConnected, ..) => Self::LocalError,
            (NoTransport, ..) => Self::NoTransport,
            (Async, ..) => Self::QueueError,
            (
                OpenDevice | RegisterMemory | CreateQueue | ConnectQueue | PostRequest
                | AttachMulticast | OtherCall | ProbeFailed | MixedLinkLayers | NoGid | NoGuid
                | NoPartition | NoInterface | NoGpuDirect | NoContext | MapDevice | Exhausted
                | LibraryMismatch | BadSetting | ListenFailed | DriverError | DriverCrash
                | Unclassified,
                ..,
            ) => Self::FailedCall,
            (
                ConnectFailed | ConnectRejected | PeerRefused | ResolveFailed | JoinFailed
                | PeerMismatch,
                ..,
            ) => Self::FailedConnect,
            (SelfLink | DuplicateGuid, ..) => Self::SmMiswired,
            (SmPortDown, ..) => Self::SmPortDown,
            (Trap, ..)
                if signature
                    .management()
                    .is_some_and(|it| it.trap == Some(opensm::Trap::LINK_STATE)) =>
            {
                Self::LinkTrap
            }
            (Request | SendFailed, ..) if outcome != Some(Outcome::Cancelled) => Self::LostRequest,
            (PortRemoved | UnknownRemote | SweepFailed | OtherSmError, ..) => Self::SmAftermath,
            _ => Self::Unrelated,
        }
    }

    /// What a record at this stage is a mere echo of, whatever the cause, the closest tie first.
    pub fn sources(self) -> &'static [(Reach, &'static [Self])] {
        use Reach::*;
        use Stage::*;
        const ANY: &[Stage] = &[
            BrokenAdapter,
            Cable,
            LinkDown,
            LocalError,
            RemoteError,
            QueueError,
            FailedCall,
            NoTransport,
            FailedConnect,
            Timeout,
        ];
        match self {
            FailedCommand | LocalError => &[(SameHost, &[BrokenAdapter])],
            LinkDown => &[(SameHost, &[BrokenAdapter])],
            RemoteError => &[(Peer, &[BrokenAdapter, LocalError]), (AnyPeer, &[LocalError])],
            QueueError => &[
                (SameHost, &[BrokenAdapter, LocalError, RemoteError]),
                (PointedAt, &[RemoteError]),
            ],
            FailedCall => &[(SameHost, &[BrokenAdapter, FailedCommand])],
            NoTransport => &[(SameHost, &[BrokenAdapter, LinkDown, FailedCommand, FailedCall])],
            FailedConnect => &[(SameHost, &[FailedCommand, FailedCall])],
            Timeout => &[
                (Peer, &[LocalError, RemoteError, QueueError, FailedCall]),
                (AnyPeer, &[LocalError, RemoteError, QueueError]),
            ],
            Flush | JobEnd => &[(SameHost, ANY), (Peer, ANY), (Anywhere, ANY)],
            SmPortDown => &[(SameHost, &[SmMiswired])],
            LostRequest => &[(SameHost, &[SmPortDown])],
            SmAftermath => &[(SameHost, &[SmMiswired, SmPortDown, LinkTrap, LostRequest])],
            BrokenAdapter | Cable | SmMiswired | LinkTrap | Unrelated => &[],
        }
    }

    /// The longest time from an earlier failure to a record at this stage.
    pub fn delay(self) -> i64 {
        match self {
            // PyTorch waits for 10 minutes, and once waited for 30.
            Self::JobEnd => 35 * MINUTE,
            Self::Timeout | Self::Flush => 10 * MINUTE,
            _ => 2 * MINUTE,
        }
    }

    /// The causes that explain every kind of symptom at this stage, once they show themselves.
    pub fn witnessed(self) -> &'static [Explains] {
        match self {
            Self::FailedConnect | Self::Timeout | Self::Flush => UNREACHABLE,
            Self::RemoteError => PEER_KILLED,
            Self::LocalError => LOST_ACCESS,
            Self::BrokenAdapter | Self::FailedCommand | Self::QueueError => &LOST_ACCESS[..2],
            _ => &[],
        }
    }
}

const UNREACHABLE: &[Explains] = &[
    likely(&GPU_FAULT).at_peer().if_witnessed(),
    likely(&FIRMWARE_FAULT).if_witnessed(),
    likely(&MODULE_POWER).if_witnessed(),
    likely(&PCIE_FAULT).if_witnessed(),
    likely(&OVERHEATING).if_witnessed(),
    likely(&HUNG_ADAPTER).at_peer().if_witnessed(),
    // The process that was killed may be none of the job's.
    rare(&JOB_LIMIT).at_peer().if_witnessed().dearer_by(1.0),
    possible(&HOST_REBOOTED).at_peer().if_witnessed(),
    possible(&BAD_CABLE).if_witnessed(),
    possible(&DEAD_SWITCH).if_witnessed(),
    rare(&GPU_PROGRAM_ERROR).at_peer().if_witnessed(),
    possible(&PAUSE_STORM).if_witnessed(),
    possible(&SMALL_MTU).if_witnessed(),
    possible(&ARP_FLUX).if_witnessed(),
    // Lost packets are sent again, as a rule.
    rare(&PFC_MISMATCH).if_witnessed(),
    rare(&WRONG_PRIORITY).if_witnessed(),
];

const PEER_KILLED: &[Explains] = &[
    likely(&GPU_FAULT).at_peer().if_witnessed(),
    possible(&JOB_LIMIT).at_peer().if_witnessed(),
    rare(&GPU_PROGRAM_ERROR).at_peer().if_witnessed(),
];

/// Why an adapter cannot reach memory.
const LOST_ACCESS: &[Explains] = &[
    likely(&PCIE_FAULT).at_reporter().if_witnessed(),
    likely(&IOMMU_MODE).at_reporter().if_witnessed(),
    likely(&GPU_FAULT).at_reporter().if_witnessed(),
    possible(&JOB_LIMIT).at_reporter().if_witnessed(),
];
