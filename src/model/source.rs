//! The programs whose records we read.

use serde::{Deserialize, Serialize};

use super::program::Program;
use crate::wire::adapter::Family;

/// The program that wrote a record.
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
pub enum Source {
    Nccl,
    Ucx,
    OpenMpi,
    Mvapich,
    Libfabric,
    Psm,
    Perftest,
    Nvshmem,
    Gloo,
    Mooncake,
    Dpdk,
    Unknown,
    Spdk,
    Ceph,
    Ipoib,
    Nvme,
    Iser,
    Srp,
    Nfs,
    Lustre,
    Mlx5,
    Mlx4,
    Mthca,
    Hfi1,
    Qib,
    Irdma,
    BnxtRe,
    Cxgb4,
    Rxe,
    Qedr,
    Verbs,
    Opensm,
    Diags,
    Kernel,
    Slurm,
    Pytorch,
    Python,
    Cuda,
    Rocm,
    Amdgpu,
    Runtime,
    Shell,
    Torchrun,
    Deepspeed,
    Mpich,
    Flux,
    Ray,
    Jax,
    Kubernetes,
    Pbs,
    Lsf,
    Nixl,
    Mori,
    RdmaTools,
    Daos,
    Beegfs,
    Gpfs,
    SmbDirect,
    RdmaCore,
    EthernetSwitch,
    /// One that a rule of the site file names.
    #[serde(untagged)]
    Site(Program),
}

/// What a program's failure means to its users.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A job, which ends when a connection fails.
    Job,
    /// Storage or networking, which reconnects.
    Service,
    /// A driver, which speaks for whoever uses it.
    Driver,
    /// It manages or inspects the subnet.
    Manager,
    /// It knows nothing of RDMA, but may tell why a peer died.
    Bystander,
}

impl Source {
    fn row(self) -> (&'static str, Role) {
        match self {
            Self::Nccl => ("NCCL", Role::Job),
            Self::Ucx => ("UCX", Role::Job),
            Self::OpenMpi => ("Open MPI", Role::Job),
            Self::Mvapich => ("MVAPICH", Role::Job),
            Self::Libfabric => ("libfabric", Role::Job),
            Self::Psm => ("PSM", Role::Job),
            Self::Perftest => ("perftest", Role::Job),
            Self::Nvshmem => ("NVSHMEM", Role::Job),
            Self::Gloo => ("Gloo", Role::Job),
            Self::Mooncake => ("Mooncake", Role::Job),
            Self::Nixl => ("NIXL", Role::Job),
            Self::Mori => ("MoRI", Role::Job),
            Self::RdmaTools => ("a tool of rdma-core", Role::Job),
            Self::Dpdk => ("DPDK", Role::Job),
            Self::Unknown => ("an unknown program", Role::Job),
            Self::Site(program) => (program.name(), Role::Service),
            Self::Spdk => ("SPDK", Role::Service),
            Self::Ceph => ("Ceph", Role::Service),
            Self::Ipoib => ("IPoIB", Role::Service),
            Self::Nvme => ("NVMe over RDMA", Role::Service),
            Self::Iser => ("iSER", Role::Service),
            Self::Srp => ("SRP", Role::Service),
            Self::Nfs => ("NFS over RDMA", Role::Service),
            Self::Lustre => ("Lustre", Role::Service),
            Self::Daos => ("DAOS or Mercury", Role::Service),
            Self::Beegfs => ("BeeGFS", Role::Service),
            Self::Gpfs => ("GPFS", Role::Service),
            Self::SmbDirect => ("SMB Direct", Role::Service),
            Self::RdmaCore => ("the kernel's RDMA core", Role::Driver),
            Self::Mlx5 => ("the mlx5 driver", Role::Driver),
            Self::Mlx4 => ("the mlx4 driver", Role::Driver),
            Self::Mthca => ("the mthca driver", Role::Driver),
            Self::Hfi1 => ("the hfi1 driver", Role::Driver),
            Self::Qib => ("the qib driver", Role::Driver),
            Self::Irdma => ("the irdma driver", Role::Driver),
            Self::BnxtRe => ("the bnxt_re driver", Role::Driver),
            Self::Cxgb4 => ("the cxgb4 driver", Role::Driver),
            Self::Qedr => ("the qedr driver", Role::Driver),
            Self::Rxe => ("Soft-RoCE", Role::Driver),
            Self::Verbs => ("libibverbs", Role::Driver),
            Self::Opensm => ("OpenSM", Role::Manager),
            Self::Diags => ("infiniband-diags", Role::Manager),
            Self::EthernetSwitch => ("the switch", Role::Manager),
            Self::Kernel => ("the kernel", Role::Bystander),
            Self::Slurm => ("Slurm", Role::Bystander),
            Self::Pytorch => ("PyTorch", Role::Bystander),
            Self::Python => ("Python", Role::Bystander),
            Self::Cuda => ("CUDA", Role::Bystander),
            Self::Rocm => ("ROCm", Role::Bystander),
            Self::Amdgpu => ("the amdgpu driver", Role::Bystander),
            Self::Runtime => ("the program", Role::Bystander),
            Self::Shell => ("the shell", Role::Bystander),
            Self::Torchrun => ("torchrun", Role::Bystander),
            Self::Deepspeed => ("DeepSpeed", Role::Bystander),
            Self::Mpich => ("MPICH or Intel MPI", Role::Bystander),
            Self::Flux => ("Flux", Role::Bystander),
            Self::Ray => ("Ray", Role::Bystander),
            Self::Jax => ("JAX", Role::Bystander),
            Self::Kubernetes => ("Kubernetes", Role::Bystander),
            Self::Pbs => ("PBS", Role::Bystander),
            Self::Lsf => ("LSF", Role::Bystander),
        }
    }

    /// Its name within a sentence.
    pub fn title(self) -> &'static str {
        self.row().0
    }

    pub fn role(self) -> Role {
        self.row().1
    }

    /// Whether it connects the ranks of a parallel job.
    pub fn connects_ranks(self) -> bool {
        use Source::*;
        matches!(self, Nccl | Ucx | OpenMpi | Mvapich | Libfabric | Psm | Nvshmem | Gloo)
    }

    /// Whether it uses RDMA from within the kernel.
    pub fn is_kernel_user(self) -> bool {
        use Source::*;
        matches!(self, Ipoib | Nvme | Iser | Srp | Nfs | Lustre | SmbDirect)
    }

    /// The adapters that a driver serves.
    pub fn family(self) -> Option<Family> {
        Some(match self {
            Self::Mlx5 | Self::Dpdk => Family::Mlx5,
            Self::Mlx4 => Family::Mlx4,
            Self::Mthca => Family::Mthca,
            Self::Hfi1 => Family::Hfi1,
            Self::Qib => Family::Qib,
            Self::Irdma => Family::Irdma,
            Self::BnxtRe => Family::BnxtRe,
            Self::Cxgb4 => Family::Cxgb4,
            Self::Rxe => Family::Rxe,
            _ => return None,
        })
    }
}
