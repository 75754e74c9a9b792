//! perftest 23.07 and 26.04. Its "syndrom" is the vendor error. `rdma_tools.rs` has the messages
//! that it shares with the pingpongs.

use std::net::Ipv6Addr;

use super::rdma_tools::{bare, cause, cm_event, is_bare, opens_with, sequel};
use super::*;
use crate::read::pattern::rule::preamble;
use crate::wire::errno::Errno;

const CONNECT: &str = "perftest's connect";
/// `RDMA_CM_EVENT_REJECTED`.
const REJECTED: u32 = 8;
/// What the two ends compare in `negotiate_params`.
const NEGOTIATED: &str = "test_method connection_type verb tst atomicType test_type report_fmt \
    size iters aes_xts num_of_qps duration use_rdma_cm use_write_with_imm \
    no_enhanced_reorder sig_offload data_validation attr";

fn has_zero_gid(draft: &mut Draft) {
    draft.gid = Some(Ipv6Addr::UNSPECIFIED);
    draft.about = Some("the local GID is all zeros".into());
}

fn if_rejected(draft: &mut Draft) {
    if draft.code == Some(REJECTED) {
        draft.topic = Some(ConnectRejected);
    }
}

/// `perftest_parameters.c`, `perftest_resources.c` and `*_memory.c`.
fn resources() -> Vec<Rule> {
    vec![
        cause(BadSetting, "Parser function exited with Error").ends(),
        bare(OpenDevice, "Did not detect devices"),
        sequel(OpenDevice, "Unable to find the Infiniband/RoCE device").ends(),
        cause(PortInactive, "Port number {port} state is {word}")
            .starting(["Port number {x} state is"]),
        sequel(OpenDevice, "Couldn't get context for the device").ends(),
        cause(BadSetting, "Max message size in {_} cannot be greater than"),
        cause(BadSetting, "verb is not supported with this EFA device"),
        cause(BadSetting, "The device does not support On-Demand Paging."),
        cause(BadSetting, "Failed to allocate hugepages. Please configure"),
        bare(BadSetting, "No such device ID ({#}) exists in system"),
        cause(NoGpuDirect, "DMA-BUF is not supported on this GPU"),
        cause(NoGpuDirect, "OFED stack does not support DMA-BUF"),
        cause(NoGpuDirect, "cuMemGetHandleForAddressRange error={code}"),
        bare(NoGpuDirect, "Couldn't get data direct sysfs path"),
        sequel(Unclassified, "Couldn't init GPU context: {#}"),
        cause(RegisterMemory, "Couldn't allocate MR").with(&["error={errno}"]),
        cause(CreateQueue, "Couldn't create CQ"),
        bare(CreateQueue, "Couldn't create a receiver CQ"),
        cause(CreateQueue, "Couldn't allocate PD"),
        bare(CreateQueue, "Couldn't create rdma {_} QP").with(&["{errno_text}"]),
        cause(CreateQueue, "Requested QP size might be too big")
            .then(|it| it.errno = Some(Errno::NO_MEMORY)),
        sequel(CreateQueue, "Unable to create QP."),
        sequel(CreateQueue, "Failed to create QP.").when(is_bare),
        cause(ConnectQueue, "Failed to modify QP to {word}, ret={errno}"),
        bare(AttachMulticast, "Couldn't attach QP to MultiCast group"),
        sequel(Unclassified, "Couldn't create IB resources").ends(),
        facts("allocated GPU buffer", gpu_memory),
        facts("initializing CUDA", gpu_memory),
        facts("GID index       : {code}", gid_index),
    ]
}

/// `perftest_communication.c`.
fn connection() -> Vec<Rule> {
    vec![
        // By TCP.
        sequel(ConnectFailed, "Unable to open file descriptor for socket connection"),
        sequel(Unclassified, "Unable to init the socket connection").ends(),
        cause(PeerMismatch, "{about} mismatch: local=")
            .starting(NEGOTIATED.split_whitespace().map(|name| format!("{name} mismatch:")))
            .when(|it, line| it.about.as_deref().is_some_and(|name| opens_with(line, &[name]))),
        cause(PeerMismatch, "implementation is not compatible with versions older than 5.70"),
        sequel(ConnectFailed, "Unable to read {_} socket/rdma_cm"),
        sequel(ConnectFailed, "Unable to write {_} socket/rdma_cm"),
        sequel(ConnectFailed, "Failed to exchange {..} between server and client").ends(),
        sequel(Unclassified, "Failed to negotiate parameters").when(is_bare).ends(),
        sequel(Unclassified, "Failed to close connection between server and client").ends(),
        sequel(Unclassified, "Failed to sync between {..} and").when(is_bare),
        // By the RDMA CM.
        bare(OpenDevice, "Failed to create RDMA CM event channel."),
        cause(ResolveFailed, "times ADDR_ERROR"),
        cause(ConnectFailed, "Unexpected CM event bl blka {code}").then(if_rejected),
        cm_event("Event: {word}; error:").starting(["Event: RDMA_CM_EVENT_"]),
        bare(ResolveFailed, "Failed to resolve RDMA CM"),
        bare(ConnectFailed, "Failed to connect through RDMA CM."),
        sequel(Unclassified, "Failed to handle RDMA CM event."),
        sequel(Unclassified, "Unable to create RDMA_CM resources").ends(),
        sequel(Unclassified, "Unable to perform rdma_{_} function"),
        sequel(Unclassified, "Failed to create RDMA CM connection with resources.").ends(),
        // Only releases that print the addresses before they connect give the GID. The rule is
        // generic so that it yields the peer's GID, which follows "remote address", to the next.
        preamble(CONNECT, 0, "GID: 00:00:00:00:00:00:00:00:00:00:00:00:00:00:00:00")
            .generic()
            .then(has_zero_gid),
        addition(CONNECT, 1, "remote address: LID {#} QPN").spans(1).with(&["GID: "]),
        record(ConnectQueue, "Failed to modify QP {qpn} to {word}").step(CONNECT, 2),
        record(ConnectQueue, "Unable to Connect the HCA's through the link")
            .step(CONNECT, 3)
            .ends(),
        record(ConnectQueue, "Found Incompatibility issue with GID types")
            .then(|it| it.about = Some("one end's GID is IPv4, the other's IPv6".into())),
    ]
}

/// `perftest_resources.h`, and the loops of the tests.
fn traffic() -> Vec<Rule> {
    // It prints these for a wrong opcode too.
    let status = |template| {
        cause(Completion, template)
            .when(|it, line| is_bare(it, line) && it.status.is_some_and(|status| status.0 != 0))
    };
    vec![
        cause(Completion, "Failed status {status}: wr_id {_} syndrom {vendor_err:x}"),
        cause(Completion, "Failed status-{..}({status}): wr_id {_} syndrom {vendor_err:x}"),
        status("Bad wc status {status}"),
        status("Bad wc status {..}-- {status} --"),
        cause(Completion, "Poll send CQ error status={status} qp"),
        bare(PeerTimeout, "Did not get Message for {#} Seconds"),
        sequel(Unclassified, "Failed to complete run_iter_").ends(),
        sequel(Unclassified, "Error occurred in run_iter function").ends(),
    ]
}

pub fn dialect() -> Dialect {
    Dialect::new(Source::Perftest, resources().into_iter().chain(connection()).chain(traffic()))
        .alerts([
            "Error: BW result is below bw limit",
            "bad event waiting for connect request",
            "A completion with Error in run_infinitely",
            "is below msg_rate limit",
            "error(s), first at QP",
            "Couldn't Register the Mcast group on the SM",
            "Completion with wc_flags mismatch at",
            "The QP failed to accept HW rate limit",
            "margin is not long enough (taking samples",
        ])
}
