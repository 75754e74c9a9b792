//! SPDK's NVMe over RDMA, host and target.

use super::*;

pub fn dialect() -> Dialect {
    Dialect::new(
        Source::Spdk,
        [
            record(Completion, "Error on CQ {..}status: ({status})"),
            record(Completion, "WC error, qp {..}status: ({status})"),
            record(Completion, "CQ error on Queue Pair {..}({status}): "),
            record(
                ConnectRejected,
                "Expected RDMA_CM_EVENT_{_} but received RDMA_CM_EVENT_REJECTED",
            )
            .with(&["(status = {code})"])
            .step("connect", 0),
            record(ConnectFailed, "Expected RDMA_CM_EVENT_{_} but received {word}")
                .with(&["(status = {code})"])
                .step("connect", 0),
            own(ConnectFailed, "RDMA connect error").step("connect", 1),
            own(Async, "Async event: {event_text}"),
        ],
    )
    .marks(&["*ERROR*:", "*NOTICE*:", "*WARNING*:"])
    // It prints this after any failed completion.
    .quiet(&["abort requests after transport retry counter exceeded"])
    .vocabulary(["nvme_rdma.c", "nvmf_rdma_poller", "nvmf_rdma_qpair"])
}
