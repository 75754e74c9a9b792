//! Context that healthy lines give.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Name;
use super::time::Stamp;
use crate::wire::adapter::LinkLayer;
use crate::wire::id::Guid;

/// Something that holds of a host, or of whoever wrote the input. Facts are not counted.
#[skip_serializing_none]
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema,
)]
pub struct Fact {
    #[schemars(with = "Option<String>")]
    pub host: Option<Name>,
    #[serde(flatten)]
    pub claim: Claim,
}

#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(tag = "fact", rename_all = "snake_case")]
pub enum Claim {
    /// The host has this IP address.
    Address {
        #[schemars(with = "String")]
        address: Name,
    },
    /// The job uses ports of this kind.
    Uses { link_layer: LinkLayer },
    /// A job began in this minute.
    JobStart { time: Stamp },
    /// The host booted, or loaded an adapter's driver, in this minute.
    DriverStart { time: Stamp },
    /// The log goes on until this minute, long after its last record.
    LogEnd { time: Stamp },
    /// The job's buffers are on a GPU.
    GpuMemory,
    /// Whether the host's adapters write to its GPUs directly, as NCCL says of a connection.
    GpuDirect { is_on: bool },
    /// The job sends over TCP.
    Sockets,
    /// The job uses AWS's Elastic Fabric Adapter.
    Efa,
    /// The job uses a link-local GID.
    LinkLocalGid,
    /// The job was told to use the GID of this index.
    GidIndex { index: u16 },
    /// The subnet manager that wrote the log sits on this port.
    SmPort { guid: Guid },
    /// The host's process `pid` has this rank in a communicator of so many ranks.
    Rank { rank: u32, ranks: u32, pid: u32 },
    /// A launcher or a library starts up, perhaps saying for how many ranks.
    Launch {
        #[serde(skip_serializing_if = "Option::is_none")]
        ranks: Option<u32>,
    },
    /// The program goes on working, after a record that might have ended it.
    Progress,
    /// The rank's last collectives in the default group, when another rank had timed out.
    Work { rank: u32, enqueued: u64, completed: u64 },
    /// PyTorch lists these ranks as missing from a collective.
    Absent {
        #[schemars(with = "String")]
        ranks: Name,
    },
}

impl Claim {
    /// Whether it tells of the course of one job, so that its line matters and a repeat is news.
    pub fn is_of_course(&self) -> bool {
        use Claim::*;
        matches!(self, Rank { .. } | Launch { .. } | Progress | Work { .. } | Absent { .. })
    }

    pub fn time(&self) -> Option<Stamp> {
        match self {
            Self::JobStart { time } | Self::DriverStart { time } | Self::LogEnd { time } => {
                Some(*time)
            }
            _ => None,
        }
    }
}
