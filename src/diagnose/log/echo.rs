//! Which failures follow from which, and where.

use super::Record;
use crate::model::event::Outcome;
use crate::model::incident::Severity;
use crate::model::time::{MINUTE, SECOND};
use crate::model::topic::Topic;
use crate::wire::async_event::AsyncEvent;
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
    FailedConnect,
    Timeout,
    Flush,
    SmMiswired,
    SmPortDown,
    LinkTrap,
    LostRequest,
    SmAftermath,
    /// The IOMMU or the PCIe link, beside an adapter's error.
    Bus,
    /// Why a process died, beside errors that point at its host.
    Death,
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
    /// In the same log, or known to be at the same time.
    Anywhere,
}

impl Stage {
    pub fn of(record: &Record<'_>) -> Self {
        use Topic::*;
        let signature = record.signature;
        let outcome = signature.management().and_then(|it| it.outcome);
        match (signature.topic, signature.status(), signature.async_event()) {
            (_, Some(WcStatus::FLUSHED), _)
            | (_, _, Some(AsyncEvent::LAST_WQE_REACHED))
            | (Disconnected, ..) => Self::Flush,
            (PcieError | IommuFault, ..) => Self::Bus,
            (GpuXid | OutOfMemory | NodeFailure, ..) => Self::Death,
            (JobCancelled | Watchdog, ..) => Self::JobEnd,
            _ if record.severity == Severity::Info => Self::Unrelated,
            (FirmwareFault | SlotLost | HardwareError | Overheating, ..)
            | (_, _, Some(AsyncEvent::DEVICE_FATAL)) => Self::BrokenAdapter,
            (CommandTimeout | CommandRefused, ..) => Self::FailedCommand,
            (CableUnplugged | ModuleFault, ..) => Self::Cable,
            (LinkDown, ..) | (_, _, Some(AsyncEvent::PORT_ERROR)) => Self::LinkDown,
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
            (Async, ..) => Self::QueueError,
            (
                OpenDevice | RegisterMemory | CreateQueue | ConnectQueue | PostRequest
                | AttachMulticast | OtherCall | ProbeFailed | MixedLinkLayers,
                ..,
            ) => Self::FailedCall,
            (ConnectFailed | ConnectRejected | PeerRefused | ResolveFailed | JoinFailed, ..) => {
                Self::FailedConnect
            }
            (SelfLink | DuplicateGuid, ..) => Self::SmMiswired,
            (SmPortDown, ..) => Self::SmPortDown,
            (Trap, ..)
                if signature
                    .management()
                    .is_some_and(|it| it.trap == Some(crate::wire::opensm::Trap::LINK_STATE)) =>
            {
                Self::LinkTrap
            }
            (Request | SendFailed, ..) if outcome != Some(Outcome::Cancelled) => Self::LostRequest,
            (PortRemoved | UnknownRemote | SweepFailed | OtherSmError, ..) => Self::SmAftermath,
            _ => Self::Unrelated,
        }
    }

    /// What a record at this stage may follow from, the closest tie first.
    pub fn sources(self) -> &'static [(Reach, &'static [Self])] {
        use Reach::*;
        use Stage::*;
        const ADAPTER: &[Stage] = &[BrokenAdapter, Cable, LinkDown];
        const FATAL: &[Stage] =
            &[BrokenAdapter, Cable, LinkDown, LocalError, RemoteError, QueueError, FailedCall];
        const ANY: &[Stage] = &[
            BrokenAdapter,
            Cable,
            LinkDown,
            LocalError,
            RemoteError,
            QueueError,
            FailedCall,
            FailedConnect,
            Timeout,
        ];
        const OF_PEER: &[Stage] = &[RemoteError, FailedConnect, Timeout, Flush];
        match self {
            FailedCommand => &[(SameHost, &[BrokenAdapter])],
            LinkDown => &[(SameHost, &[BrokenAdapter, Cable])],
            LocalError => &[(SameHost, &[BrokenAdapter])],
            RemoteError => &[(Peer, &[BrokenAdapter, LocalError]), (AnyPeer, &[LocalError])],
            QueueError => &[
                (SameHost, &[BrokenAdapter, LocalError, RemoteError]),
                (PointedAt, &[RemoteError]),
            ],
            FailedCall => &[(SameHost, &[BrokenAdapter, FailedCommand])],
            FailedConnect => &[
                (SameHost, &[BrokenAdapter, FailedCommand, Cable, LinkDown, FailedCall]),
                (Peer, ADAPTER),
            ],
            Timeout => &[
                (SameHost, ADAPTER),
                (Peer, FATAL),
                (AnyPeer, &[LocalError, RemoteError, QueueError]),
            ],
            Flush | JobEnd => &[(SameHost, ANY), (Peer, ANY), (Anywhere, ANY)],
            SmPortDown => &[(SameHost, &[SmMiswired])],
            LostRequest => &[(SameHost, &[SmPortDown])],
            SmAftermath => &[(SameHost, &[SmMiswired, SmPortDown, LinkTrap, LostRequest])],
            Bus => &[(SameHost, &[BrokenAdapter, FailedCommand, LocalError, QueueError])],
            Death => &[(PointedAt, OF_PEER), (SameHost, &[LocalError])],
            BrokenAdapter | Cable | SmMiswired | LinkTrap | Unrelated => &[],
        }
    }

    /// Whether its records explain the failure that they join, and so come before it.
    pub fn is_witness(self) -> bool {
        matches!(self, Self::Bus | Self::Death)
    }

    /// The least and the most time from the other record to one at this stage.
    pub fn delay(self) -> (i64, i64) {
        // Hosts' clocks differ a little, and lines are not written in the order of their events.
        const SKEW: i64 = 15 * SECOND;
        match self {
            Self::Bus | Self::Death => (-10 * MINUTE, SKEW),
            // PyTorch waits for 10 minutes, and once waited for 30.
            Self::JobEnd => (-SKEW, 35 * MINUTE),
            Self::Timeout | Self::Flush => (-SKEW, 10 * MINUTE),
            _ => (-SKEW, 2 * MINUTE),
        }
    }
}
