//! One record of a log.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Name;
use super::logged_link::LoggedLink;
use super::process::Process;
use super::source::{Role, Source};
use super::time::Stamp;
use super::topic::Topic;
use crate::wire::adapter::{Family, LinkLayer};
use crate::wire::async_event::AsyncEvent;
use crate::wire::cqe::{Side, WqeOpcode};
use crate::wire::errno::Errno;
use crate::wire::id::{DrPath, Guid, Lid, Qpn};
use crate::wire::mad::codes::{AttrId, MadStatus, Method, MgmtClass};
use crate::wire::opensm::{SmError, Trap};
use crate::wire::status::WcStatus;

/// A decoded record, which may span lines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Event {
    #[serde(flatten)]
    pub signature: Signature,
    #[serde(flatten)]
    pub instance: Instance,
}

/// What tells a record from its repeats.
#[skip_serializing_none]
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
pub struct Instance {
    /// Where the record starts, from 1.
    pub line: u64,
    pub time: Option<Stamp>,
    /// The process's rank in its job: the program's own, else the launcher's task number.
    pub rank: Option<u32>,
    /// The number that its host gives a job's process.
    pub pid: Option<u32>,
    /// Given where the record tells how a process or a job ended.
    pub process: Option<Box<Process>>,
    pub qpn: Option<Qpn>,
    pub wqe_counter: Option<u32>,
    /// The half of a transaction ID that the kernel leaves alone.
    pub tid: Option<u32>,
    /// Its first line, cut to a few hundred bytes, with secrets masked.
    pub text: String,
    /// Whether it was read from an event line.
    #[serde(skip)]
    pub is_relayed: bool,
    /// How many more records of its signature and minute it stands for, on its way to a summary.
    #[serde(skip)]
    pub repeats: u64,
}

/// What a record shares with its repeats. Names are as printed.
#[skip_serializing_none]
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema,
)]
pub struct Signature {
    pub source: Source,
    pub topic: Topic,
    #[serde(flatten)]
    pub detail: Detail,
    #[schemars(with = "Option<String>")]
    pub host: Option<Name>,
    /// The RDMA name, else the PCI address, else the netdev.
    #[schemars(with = "Option<String>")]
    pub device: Option<Name>,
    pub family: Option<Family>,
    pub port: Option<u8>,
    #[schemars(with = "Option<String>")]
    pub peer: Option<Name>,
}

/// What each kind of record can tell.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Detail {
    CompletionError(Completion),
    AsyncEvent {
        #[serde(skip_serializing_if = "Option::is_none")]
        event: Option<AsyncEvent>,
    },
    VerbsError(Failure),
    CmError(Failure),
    LinkEvent(Failure),
    DeviceError(Failure),
    HostEvent(Failure),
    MadError(Management),
    SmEvent(Management),
}

/// A work request that failed.
#[skip_serializing_none]
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
pub struct Completion {
    pub status: Option<WcStatus>,
    /// The status that the log printed, where the CQE's bytes say otherwise.
    pub printed_status: Option<WcStatus>,
    pub vendor_err: Option<u32>,
    pub syndrome: Option<u32>,
    pub hw_syndrome: Option<u8>,
    pub side: Option<Side>,
    pub wqe_opcode: Option<WqeOpcode>,
    /// The peer's LID.
    pub lid: Option<Lid>,
    #[serde(flatten)]
    pub addresses: Addresses,
}

/// The RDMA addresses of a connection.
#[skip_serializing_none]
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
pub struct Addresses {
    pub link_layer: Option<LinkLayer>,
    pub gid: Option<std::net::Ipv6Addr>,
    pub peer_gid: Option<std::net::Ipv6Addr>,
}

impl Addresses {
    pub fn is_roce(&self) -> bool {
        self.link_layer == Some(LinkLayer::Ethernet)
            || self.gid.or(self.peer_gid).is_some_and(|gid| gid.to_ipv4_mapped().is_some())
    }
}

/// A call, a link, a device or a process that failed.
#[skip_serializing_none]
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
pub struct Failure {
    /// The function, or the firmware command.
    #[schemars(with = "Option<String>")]
    pub call: Option<Name>,
    pub errno: Option<Errno>,
    /// The firmware's code for the exact check that failed.
    pub syndrome: Option<u32>,
    /// The topic's own code: a firmware status, a reject reason, an Xid, a signal, an exit status.
    pub code: Option<u32>,
    /// The record's own words for what failed.
    #[schemars(with = "Option<String>")]
    pub about: Option<Name>,
    /// Whether the program may go on after it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_warning: bool,
    #[serde(flatten)]
    pub addresses: Addresses,
}

/// How a MAD failed.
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
pub enum Outcome {
    Timeout,
    Cancelled,
    Refused,
}

/// A MAD that failed, or something that the subnet manager saw.
#[skip_serializing_none]
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
pub struct Management {
    pub sm_error: Option<SmError>,
    pub trap: Option<Trap>,
    pub outcome: Option<Outcome>,
    pub mgmt_class: Option<MgmtClass>,
    pub method: Option<Method>,
    pub attr_id: Option<AttrId>,
    pub attr_mod: Option<u32>,
    pub mad_status: Option<MadStatus>,
    pub errno: Option<Errno>,
    pub lid: Option<Lid>,
    pub guid: Option<Guid>,
    pub dr_path: Option<DrPath>,
    /// The source of a packet that had a wrong key.
    pub sender_lid: Option<Lid>,
    /// How far a counter rose.
    pub rise: Option<u64>,
    /// The cable of the port whose counter rose.
    pub link: Option<Box<LoggedLink>>,
    /// A node's description, a multicast group, or an SM's state.
    #[schemars(with = "Option<String>")]
    pub about: Option<Name>,
}

impl Signature {
    pub fn completion(&self) -> Option<&Completion> {
        match &self.detail {
            Detail::CompletionError(completion) => Some(completion),
            _ => None,
        }
    }

    pub fn status(&self) -> Option<WcStatus> {
        self.completion()?.status
    }

    /// Whether libfabric failed a transfer, and gave no verbs status.
    pub fn is_failed_transfer(&self) -> bool {
        self.source == Source::Libfabric
            && self.topic == Topic::Completion
            && self.status().is_none()
    }

    /// Whether it matters only if its program then failed.
    pub fn is_lead(&self) -> bool {
        self.topic == Topic::Unclassified || self.failure().is_some_and(|it| it.is_warning)
    }

    /// Whether an RDMA library, service or driver is what it tells of.
    pub fn is_of_rdma_stack(&self) -> bool {
        self.source.role() != Role::Bystander || self.topic == Topic::DriverCrash
    }

    pub fn async_event(&self) -> Option<AsyncEvent> {
        match self.detail {
            Detail::AsyncEvent { event } => event,
            _ => None,
        }
    }

    pub fn failure(&self) -> Option<&Failure> {
        use Detail::*;
        match &self.detail {
            VerbsError(it) | CmError(it) | LinkEvent(it) | DeviceError(it) | HostEvent(it) => {
                Some(it)
            }
            _ => None,
        }
    }

    pub fn management(&self) -> Option<&Management> {
        match &self.detail {
            Detail::MadError(management) | Detail::SmEvent(management) => Some(management),
            _ => None,
        }
    }

    pub fn errno(&self) -> Option<Errno> {
        self.failure().and_then(|failure| failure.errno).or_else(|| self.management()?.errno)
    }

    pub fn addresses(&self) -> Option<&Addresses> {
        self.completion().map(|it| &it.addresses).or_else(|| self.failure().map(|it| &it.addresses))
    }
}
