//! Causes of a job that runs, and runs slowly.

use crate::diagnose::catalog::cause::{Cause, Scope};
use crate::model::incident::CauseClass::{Adapter, Config, Fabric};

pub const SLOW_HOST: Cause = Cause {
    id: "slow-host",
    class: Adapter,
    scope: Scope::Adapter,
    summary: "The host cannot keep up with its link: a narrow or slow PCIe link, ACS, or memory on the far NUMA node",
    check: "ssh {node} ibwhy host",
    variants: &[],
    advice: "If that shows nothing, test the adapter against itself with ib_write_bw, and compare with another host. If many send to it at once, it is only busy.",
};

pub const SLOW_PATH: Cause = Cause {
    id: "slow-path",
    class: Fabric,
    scope: Scope::Link,
    summary: "A link on the path is slow, retransmits, or carried other traffic during the test",
    check: "ibwhy scan --phy --interval 60",
    variants: &[],
    advice: "Run the slow pairs again while the fabric is quiet. If they stay slow, look at that link's rate and error rates.",
};

pub const SLOW_PAIR: Cause = Cause {
    id: "slow-pair",
    class: Fabric,
    scope: Scope::Usage,
    summary: "One of the hosts is slow, or the path between them is; these runs do not tell which",
    check: "ib_write_bw -d {device} {peer}",
    variants: &[],
    advice: "Run each of them against a host that was fast, and give ibwhy all the runs, with a topology.",
};

pub const HOT_SPOT: Cause = Cause {
    id: "hot-spot",
    class: Fabric,
    scope: Scope::Usage,
    summary: "More traffic meets in a switch than its links can carry away; no part is broken",
    check: "ibwhy scan --interval 10",
    variants: &[],
    advice: "If it stays in one place, look there for a missing or slow uplink, or for many senders to one host. Adaptive routing spreads the rest.",
};

pub const TCP_FALLBACK: Cause = Cause {
    id: "tcp-fallback",
    class: Config,
    scope: Scope::Usage,
    summary: "NCCL found no RDMA device that it may use, and sends over TCP sockets",
    check: "ibv_devinfo -l; env | grep -E '^NCCL_(IB_|NET)'",
    variants: &[],
    advice: "Run it where the job runs. A container needs /dev/infiniband and rdma-core, and NCCL_IB_HCA must match an active port. NCCL_NET=IB makes such a job fail at once.",
};

pub const GPU_DIRECT_OFF: Cause = Cause {
    id: "gpu-direct-off",
    class: Config,
    scope: Scope::Host,
    summary: "GPUDirect RDMA is off on this host, so its traffic is copied through the host's memory",
    check: "ssh {node} 'lsmod | grep -E \"peermem|peer_mem\"; nvidia-smi topo -m'",
    variants: &[],
    advice: "Compare with a host that has it on: load nvidia-peermem, or use the open driver with DMA-BUF, and look at NCCL_NET_GDR_LEVEL.",
};
