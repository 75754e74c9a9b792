//! The kernel's RDMA core: Linux `drivers/infiniband/core`, read in 6.1 and 7.3.

use super::*;

/// How its messages about a device start. Drivers put the same prefix before theirs.
#[rustfmt::skip]
const OF_DEVICE: &[&str] = &[
    "Couldn't ", "{_} Couldn't re", "ib_", "{_} - ib_modify_qp", "query_gid failed",
    "add_roce_gid ", "Unable to find port agent", "Port {#} not found", "Error updating sgid",
    "RDMA CMA: ", "Fail to rename", "Invalid directed route", "OPA Invalid d", "All OUI slots",
    "No receive ", "Failed to request completion", "Failed to send RDMA monitor",
    "Setup of uverbs_api", "{_} rq_psn overflow", "{_} sq_psn overflow",
];
/// Its other messages have no prefix in common.
#[rustfmt::skip]
const OTHERS: &[&str] = &[
    "infiniband_mad umad{#}: ", "user_verbs: couldn't", "rdma_ucm: couldn't", "iw_cm: couldn't",
    "ib_core: Method", "ib_core: MAD received", "ib_core: Couldn't", "RDMA CMA: got different",
    "RDMA CMA: unexpected", "ib_cache_gid_add: unable", "cm_destroy_id_wait_timeout: cm_id=",
    "Couldn't create InfiniBand device class", "Couldn't init IB ", "Couldn't init RoCE GID",
    "Couldn't find index for default PKey", "Couldn't create new SM AH", "Couldn't register ib_sa",
    "changed security contexts after opening", "enabling unsafe global rkey", "Down level iwpmd",
    "rdma_rw_init_mrs: failed", "bytes left from uverb cmd", "SG count too large: sg_cnt",
    "Couldn't init compat dev", "Couldn't initialize multicast handling", "RDMA CMA: in the future",
];

pub fn dialect() -> Dialect {
    let port_state = |topic, state: &str| {
        record(topic, &format!("Port: {{port}} Link {state}"))
            .starting([format!("Port: {{x}} Link {state}")])
    };
    Dialect::new(
        Source::RdmaCore,
        [
            // cache.c
            port_state(LinkDown, "DOWN"),
            port_state(LinkUp, "ACTIVE"),
            warning(NoGid, "unable to add gid {gid}"),
            warning(NoGid, "GID add failed port={port}"),
            warning(DriverError, "query_{_} failed ({errno})"),
            // device.c
            error(ProbeFailed, "Couldn't query the device attributes"),
            error(ProbeFailed, "Couldn't set up InfiniBand P_Key/GID cache"),
            error(ProbeFailed, "Couldn't register device with driver model"),
            // mad.c. Without its management queues, a port makes no connections through the CM.
            error(ProbeFailed, "Couldn't open port {port}"),
            warning(DriverError, "Couldn't create ib_mad"),
            warning(DriverError, "Couldn't change QP{#} state"),
            harmless("Couldn't start port"),
            record(Async, "Fatal error ({event}) on MAD QP"),
            warning(PostRequest, "ib_post_{_} failed: {errno}"),
            // user_mad.c, ucma.c and uverbs_main.c
            warning(Exhausted, "Max Agents ({#}) reached"),
            harmless("did not enable P_Key index support"),
            harmless("has info on the new ABI"),
            warning(OpenDevice, "changed security contexts"),
            // cm.c, cma.c and sa_query.c
            warning(DriverTimeout, "cm_id={_} timed out"),
            warning(NoPartition, "Couldn't retrieve pkey for incoming request"),
            warning(NoPartition, "Couldn't find index for default PKey"),
            warning(PeerMismatch, "got different BTH P_Key"),
            harmless("in the future this may cause"),
            // verbs.c
            harmless("psn overflow, masking"),
            harmless("enabling unsafe global rkey"),
        ],
    )
    .alerts(OF_DEVICE.iter().map(|start| format!("infiniband {{_}}: {start}")))
    .alerts(before_any_word("user_mad: "))
    .alerts(OTHERS)
}
