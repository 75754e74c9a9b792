//! A fault on `Tree`, and the evidence that it leaves.

use jiff::ToSpan;
use jiff::civil::{DateTime, datetime};
use proptest::prelude::*;

use super::logs::{Job, Logs, host_name};

pub const FAILED_AT: DateTime = datetime(2026, 4, 15, 12, 0, 0, 0);

/// Leaves and spines are numbered from 1.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    TrunkCable {
        leaf: u16,
        spine: u16,
    },
    DeadHost(u16),
    GpuOffBus(u16),
    HostLinkDown(u16),
    /// A trunk cable that only OpenSM, on the first host, has noticed.
    ManagerLosses {
        leaf: u16,
        spine: u16,
    },
}

pub fn any_host() -> impl Strategy<Value = u16> {
    1..=16u16
}

pub fn any_fault() -> impl Strategy<Value = Fault> {
    prop_oneof![
        (1..=4u16, 1..=2u16).prop_map(|(leaf, spine)| Fault::TrunkCable { leaf, spine }),
        any_host().prop_map(Fault::DeadHost),
        any_host().prop_map(Fault::GpuOffBus),
        any_host().prop_map(Fault::HostLinkDown),
        (2..=4u16, 1..=2u16).prop_map(|(leaf, spine)| Fault::ManagerLosses { leaf, spine }),
    ]
}

/// The hosts that exchange data with `host`: one on each leaf.
pub fn partners(host: u16) -> [u16; 4] {
    [1, 5, 10, 15].map(|step| (host - 1 + step) % 16 + 1)
}

/// Whether the tables send packets from `host` to `peer` over the cable.
fn crosses(host: u16, peer: u16, leaf: u16, spine: u16) -> bool {
    let leaves = [host, peer].map(|it| it.div_ceil(4));
    leaves[0] != leaves[1] && leaves.contains(&leaf) && spine == 2 - peer % 2
}

fn lose_requests(logs: &mut Logs, leaf: u16, spine: u16, most: usize) {
    for beyond in ["", ",1", ",2", "", ",4"].into_iter().take(most) {
        logs.manager(
            FAILED_AT,
            &[
                "log_send_error: ERR 5411: DR SMP Send completed with error (IB_TIMEOUT) -- dropping\n\t\t\tMethod 0x1, Attr 0x15, TID 0x1",
                &format!(
                    "Received SMP on a {} hop path: Initial path = 0,1,{},{leaf}{beyond}, Return path  = 0",
                    3 + beyond.len() / 2,
                    4 + spine
                ),
            ],
        );
    }
}

impl Fault {
    pub fn host(self) -> Option<u16> {
        match self {
            Self::DeadHost(host) | Self::GpuOffBus(host) | Self::HostLinkDown(host) => Some(host),
            Self::TrunkCable { .. } | Self::ManagerLosses { .. } => None,
        }
    }

    /// What the name of the true suspect holds. A host's is in that of its cable too.
    pub fn part(self) -> String {
        match self {
            Self::DeadHost(host) | Self::GpuOffBus(host) | Self::HostLinkDown(host) => {
                host_name(host)
            }
            Self::TrunkCable { leaf, spine } | Self::ManagerLosses { leaf, spine } => {
                format!("leaf{leaf}:{} <-> spine{spine}:{leaf}", 4 + spine)
            }
        }
    }

    /// Of the requests that it may lose, only the first `most` are lost.
    pub fn write(self, logs: &mut Logs, has_times: bool, most: usize) {
        let just_before = FAILED_AT - 15.seconds();
        match self {
            Self::ManagerLosses { leaf, spine } => return lose_requests(logs, leaf, spine, most),
            Self::GpuOffBus(host) => logs.xid(just_before, host, 79),
            Self::HostLinkDown(host) => {
                logs.kernel(just_before, host, "mlx5_core 0000:5e:00.0 ib0: Link down")
            }
            Self::TrunkCable { .. } | Self::DeadHost(_) => {}
        }
        let job = Job { file: "job.out".to_owned(), has_times };
        let mut lost = Vec::new();
        for host in 1..=16 {
            logs.start(&job, FAILED_AT - 30.minutes(), host);
            for peer in partners(host) {
                let is_lost = match self {
                    Self::TrunkCable { leaf, spine } => crosses(host, peer, leaf, spine),
                    _ => self.host() == Some(peer),
                };
                if is_lost {
                    lost.push((host, peer));
                }
            }
        }
        for (host, peer) in lost.into_iter().take(most) {
            logs.timeout(&job, FAILED_AT, host, peer);
        }
    }
}
