//! One file for each program that logs. `pattern/template.rs` gives the syntax.

mod bnxt_re;
mod ceph;
mod cxgb4;
mod diags;
mod dpdk;
mod gloo;
mod hfi1;
mod ipoib;
mod irdma;
mod iser;
mod kernel;
mod libfabric;
mod lustre;
mod mlx4;
mod mlx5;
mod mooncake;
mod mthca;
mod mvapich;
mod nccl;
mod nfs;
mod nvme;
mod nvshmem;
mod open_mpi;
mod opensm;
mod perftest;
mod psm;
mod pytorch;
mod qedr;
mod qib;
mod rxe;
mod slurm;
mod spdk;
mod srp;
mod ucx;
mod unknown;
mod verbs;

use super::pattern::draft::Draft;
use super::pattern::rule::{Dialect, Rule, addition, facts, other_dump, record};
use crate::model::fact::Claim;
use crate::model::source::Source;
use crate::model::topic::Topic::{self, *};

/// Where a line has the marks of several, the first has it: a library before the program that
/// quotes it, and a program before the driver that it names.
pub fn all() -> Vec<Dialect> {
    vec![
        nccl::dialect(),
        ucx::dialect(),
        libfabric::dialect(),
        psm::dialect(),
        open_mpi::dialect(),
        mvapich::dialect(),
        nvshmem::dialect(),
        gloo::dialect(),
        mooncake::dialect(),
        perftest::dialect(),
        spdk::dialect(),
        ceph::dialect(),
        dpdk::dialect(),
        opensm::dialect(),
        diags::dialect(),
        ipoib::dialect(),
        nvme::dialect(),
        iser::dialect(),
        srp::dialect(),
        nfs::dialect(),
        lustre::dialect(),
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
        verbs::dialect(),
        kernel::dialect(),
        slurm::dialect(),
        pytorch::dialect(),
        unknown::dialect(),
    ]
}

/// A record in words that others print too.
fn own(topic: Topic, template: &str) -> Rule {
    record(topic, template).if_marked()
}

/// How the kernel starts the lines of `driver`: its name, and the first `digits` of any PCI domain.
/// Its name alone is too short to look for.
fn in_any_domain(driver: &str, digits: usize) -> impl Iterator<Item = String> {
    (0..1 << (4 * digits)).map(move |start| format!("{driver} {start:0digits$x}"))
}

/// The same, for a name so short that the whole domain is needed. Hosts count theirs up from 0.
fn in_first_domains(driver: &str) -> impl Iterator<Item = String> {
    (0..32).map(move |domain| format!("{driver} {domain:04x}:"))
}

fn driver_start(draft: &Draft) -> Vec<Claim> {
    Vec::from_iter(draft.time.map(|time| Claim::DriverStart { time: time.minute() }))
}

fn gpu_memory(_: &Draft) -> Vec<Claim> {
    vec![Claim::GpuMemory]
}
