//! One file for each program that logs. `pattern/template.rs` gives the syntax.

mod beegfs;
mod bnxt_re;
mod ceph;
mod cxgb4;
mod daos;
mod deepspeed;
mod diags;
mod dpdk;
mod flux;
mod gloo;
mod gpfs;
mod gpu;
mod hfi1;
mod ipoib;
mod irdma;
mod iser;
mod jax;
mod kernel;
mod libfabric;
mod lustre;
mod mlx4;
mod mlx5;
mod mooncake;
mod mori;
mod mpich;
mod mthca;
mod mvapich;
mod nccl;
mod nfs;
mod nixl;
mod nvme;
mod nvshmem;
mod ofi_nccl;
mod open_mpi;
mod opensm;
mod perftest;
mod psm;
pub mod python;
mod pytorch;
mod qedr;
mod qib;
mod ray;
mod rdma_core;
mod rdma_tools;
mod runtime;
mod rxe;
mod schedulers;
mod shell;
mod slurm;
mod smb_direct;
mod spdk;
mod srp;
mod switches;
mod torchrun;
mod ucx;
mod unknown;
mod verbs;

use super::pair::{holds, holds_any};
use super::pattern::draft::Draft;
use super::pattern::rule::{
    Dialect, Rule, addition, course, error, facts, harmless, other_dump, record, warning,
};
use crate::model::fact::Claim;
use crate::model::process::TIME_LIMIT;
use crate::model::source::Source;
use crate::model::topic::Topic::{self, *};

/// Those of NCCL, UCX and Open MPI, for messages that any of them may pass on.
const PROCESS_HEADERS: &[&str] = &["[{host}:{pid}", "{host}:{pid}:{#} ["];

/// Where a line has the marks of several, the first has it: a library before the program that
/// quotes it, and a program before the driver that it names.
pub fn all() -> Vec<Dialect> {
    vec![
        ofi_nccl::dialect(),
        nccl::dialect(),
        daos::dialect(),
        ucx::dialect(),
        libfabric::dialect(),
        psm::dialect(),
        open_mpi::dialect(),
        mvapich::dialect(),
        nvshmem::dialect(),
        gloo::dialect(),
        mooncake::dialect(),
        nixl::dialect(),
        mori::dialect(),
        rdma_tools::dialect(),
        perftest::dialect(),
        spdk::dialect(),
        ceph::dialect(),
        dpdk::dialect(),
        opensm::dialect(),
        diags::dialect(),
        switches::dialect(),
        ipoib::dialect(),
        nvme::dialect(),
        iser::dialect(),
        srp::dialect(),
        nfs::dialect(),
        lustre::dialect(),
        smb_direct::dialect(),
        beegfs::dialect(),
        gpfs::dialect(),
        mlx5::dialect(),
        mlx4::dialect(),
        mthca::dialect(),
        hfi1::dialect(),
        qib::dialect(),
        qedr::dialect(),
        irdma::dialect(),
        bnxt_re::dialect(),
        cxgb4::dialect(),
        rxe::dialect(),
        rdma_core::dialect(),
        verbs::dialect(),
        kernel::dialect(),
        slurm::dialect(),
        pytorch::dialect(),
        torchrun::dialect(),
        deepspeed::dialect(),
        mpich::dialect(),
        flux::dialect(),
        ray::dialect(),
        jax::dialect(),
        schedulers::pbs(),
        schedulers::lsf(),
        schedulers::kubernetes(),
        gpu::cuda(),
        gpu::rocm(),
        gpu::amdgpu(),
        python::dialect(),
        runtime::dialect(),
        shell::dialect(),
        unknown::dialect(),
    ]
}

/// A record in words that others print too.
fn own(topic: Topic, template: &str) -> Rule {
    record(topic, template).if_marked()
}

/// A `word` that is one byte too short to look for, with each letter or digit that may follow it.
fn before_any_word(word: &str) -> impl Iterator<Item = String> {
    ('g'..='z').map(move |next| format!("{word}{next}")).chain([format!("{word}{{x}}")])
}

fn driver_start(draft: &Draft) -> Vec<Claim> {
    Vec::from_iter(draft.time.map(|time| Claim::DriverStart { time: time.minute() }))
}

fn launch(draft: &Draft) -> Option<Claim> {
    Some(Claim::Launch { ranks: draft.job.as_ref().and_then(|it| it.ranks) })
}

fn at_time_limit(draft: &mut Draft) {
    draft.about = Some(TIME_LIMIT.into());
}

fn in_system_log(draft: &mut Draft) {
    draft.in_system_log = Some(true);
}

/// A negative index leaves the choice to the library.
fn gid_index(draft: &Draft) -> Vec<Claim> {
    let index = draft.code.and_then(|it| it.try_into().ok());
    Vec::from_iter(index.map(|index| Claim::GidIndex { index }))
}

fn gpu_memory(_: &Draft) -> Vec<Claim> {
    vec![Claim::GpuMemory]
}
