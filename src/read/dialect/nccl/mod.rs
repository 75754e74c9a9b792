//! NCCL 2.18 to 2.30, and RCCL of ROCm 6.2.
//!
//! PyTorch repeats NCCL's last warning with no prefix, under "Last error:". People paste that line
//! alone, so the messages that end a job are `record`s.

mod net_ib;
mod setup;

use super::*;

/// The peers in NCCL's errors are these out-of-band addresses.
fn start(draft: &Draft) -> Vec<Claim> {
    let address = draft
        .peer
        .clone()
        .filter(|_| draft.host.is_some())
        .map(|address| Claim::Address { address });
    let layer = draft.link_layer.map(|link_layer| Claim::Uses { link_layer });
    let time = draft.time.map(|time| Claim::JobStart { time: time.minute() });
    [address, layer, time].into_iter().flatten().collect()
}

fn gpu_direct(draft: &Draft) -> Vec<Claim> {
    // A line that is cut off lacks the adapter's number too.
    let network = draft.about.as_deref().filter(|it| it.contains('/') && !it.starts_with("Socket"));
    Vec::from_iter(network.map(|it| Claim::GpuDirect { is_on: it.contains("/GDRDMA") }))
}

fn rank(draft: &Draft) -> Option<Claim> {
    Some(Claim::Rank {
        rank: draft.group_rank?,
        ranks: draft.job.as_ref()?.ranks?,
        pid: draft.pid?,
    })
}

pub fn dialect() -> Dialect {
    let progress = [
        course("comm {#} rank {group_rank} nranks {ranks}", rank).near(["- Init COMPLETE"]),
        course("NCCL version {#}.{#}.{#}+", launch),
        facts("NET/IB : Using", start).with(&[":{#}/{link_layer}", "OOB {device}:{peer}"]),
        facts("NCCL_IB_GID_INDEX set by environment to {code}", gid_index),
        facts("NCCL INFO Using network Socket", |_| vec![Claim::Sockets]),
        // Each host of a ring receives on every channel, so the first stands for all.
        facts("Channel 00/0 : {#}[{..}[receive] via NET/{about}", gpu_direct).varying_up_to(b']'),
        facts("GPU Direct RDMA Disabled for HCA", |_| vec![Claim::GpuDirect { is_on: false }]),
        facts("GPU Direct RDMA Enabled", gpu_memory),
    ];
    let rules = [net_ib::rules(), setup::sockets(), setup::start(), setup::notices()];
    Dialect::new(Source::Nccl, rules.into_iter().flatten().chain(progress))
        .marks(&[
            "NCCL WARN",
            "NCCL INFO",
            "NET/IB",
            "Call to ibv_",
            "Call to mlx5dv_",
            "socketProgress",
            "ncclOsSocket",
        ])
        .quiet(&["NCCL INFO"])
        .headers(&["{host}:{pid}:{#} ["])
        .prefixes(&["NET/IB : {device}:{port} "])
        .with(&[
            "failed with {errno} ",
            "on dev {device}:{port}",
            "local GID {gid}",
            "remote GID {peer_gid}",
        ])
        .alerts(before_any_word("NCCL WARN "))
        .alerts(["NCCL WARN ["])
        .alerts_below("Last error:")
}
