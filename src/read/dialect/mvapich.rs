//! MVAPICH. The error text that ends its report is a stale `errno`.

use super::*;

pub fn dialect() -> Dialect {
    Dialect::new(
        Source::Mvapich,
        [
            record(Completion, "send desc error").step("mvapich", 0),
            record(Completion, "recv desc error").step("mvapich", 0),
            record(Completion, "wc.status={status}{..}vbuf->phead->type").step("mvapich", 1),
            record(Completion, "_print_wc_status_error] {status_text}").step("mvapich", 2),
            record(Completion, "Got completion with error {status}, vendor code={vendor_err:x}")
                .step("mvapich", 3),
            record(Completion, "]Failed status {status} for wr_id"),
            record(Completion, "got completion with error code {status}"),
            record(Completion, "RNDV UD recv error. code: {status}"),
            record(PeerTimeout, "UD reliability error. Exceeded max retries"),
            record(LinkDown, "No active HCAs found on the system"),
            own(OpenDevice, "No IB device found"),
            own(OpenDevice, "Failed to open HCA"),
            own(CreateQueue, "cannot create cq"),
            own(CreateQueue, "Couldn't create CQ"),
            own(CreateQueue, "Error creating SRQ"),
            record(ConnectQueue, "Can't find PKEY INDEX according to given PKEY"),
            record(RegisterMemory, "Cannot reregister vbuf region"),
            record(ResolveFailed, "RDMA CM Address error: rdma cma event {#}, error {errno}"),
            record(ConnectFailed, "RDMA CM Connect error: rdma cma event {#}, error {errno}"),
            record(ConnectFailed, "RDMA CM Unreachable error: rdma cma event {#}, error {errno}"),
            record(Async, "Got FATAL event {event_text}")
                .with(&["on QP {qpn}", "port error on port {port}"]),
            record(Async, "Got FATAL event {event}"),
            record(RegisterMemory, "Cannot register vbuf region"),
        ],
    )
    .marks(&[":mpi_rank_", "channels/mrail", "rdma_open_hca", "rdma_iba_hca_init", "MPICM_Init_UD"])
    .headers(&["[{host}:mpi_rank_{rank}]"])
    .vocabulary(["channels/mrail"])
}
