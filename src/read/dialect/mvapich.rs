//! MVAPICH2 2.3.7, with some messages of earlier releases. The error text that ends its report may
//! be a stale `errno`. MVAPICH 4.0 is built on MPICH's netmods, and prints what they do.

use super::*;

const ALERTS: &[&str] = &[
    // `ibv_error_abort` adds its source file.
    "[{host}:mpi_rank_{rank}][{_}] {..}src/mpid/ch3/",
    "[Rank {rank}][{..}src/mpid/ch3/channels/",
    "[Performance Impact Warning]:",
    "Error in initializing MVAPICH2 ptmalloc",
    "Warning: RDMA CM Initialization failed",
    "Set MV2_SMP_USE_CMA=0 to disable CMA",
    "QLogic IB cards or Intel Omni-Path detected",
    "No HCAs found on the system",
    "No HCA on the node has an IP address",
    "Disabling RDMA_CM based multicast",
    "the user requested for is not available on the system",
    "either does not exist on this machine or is deemed unusable",
    "MVAPICH2 only has support for",
    "Try increasing the MV2_DEFAULT_MTU",
    "Dreg register for vbuf DMA buffers",
    "Got unknown event {#} ... continuing ...",
    "DPM functionality requires an active HCA",
    "Disabling rdma_cm multicast",
    "configure option for best performance and functionality",
    "rendezvous threshold was not set correctly by PSM",
    "MV2_MT_DEGREE must be",
];

/// Lines of every level start so.
const LABELS: [&str; 3] = ["[{host}:mpi_rank_{x}", "[{host}:mpispawn_{x}", "[{host}:mpirun_rsh]"];

fn without_errno(draft: &mut Draft) {
    draft.errno = None;
}

pub fn dialect() -> Dialect {
    Dialect::new(
        Source::Mvapich,
        [
            // ibv_channel_manager.c
            record(Completion, "send desc error").step("mvapich", 0),
            record(Completion, "recv desc error").step("mvapich", 0),
            record(Completion, "wc.status={status}{..}vbuf->phead->type").step("mvapich", 1),
            record(Completion, "_print_wc_status_error] {status_text}").step("mvapich", 2),
            record(Completion, "Got completion with error {status}, vendor code={vendor_err:x}")
                .step("mvapich", 3),
            record(Async, "Got FATAL event {event_text}")
                .with(&["on QP {qpn}", "port error on port {port}"]),
            record(Async, "Got FATAL event {event}"),
            harmless("Got unknown event {#} ... continuing"),
            // cm.c, ibv_ud.c, ibv_ud_zcopy.c
            record(Completion, "]Failed status {status} for wr_id"),
            record(Completion, "got completion with error code {status}"),
            record(Completion, "RNDV UD recv error. code: {status}"),
            record(PeerTimeout, "UD reliability error. Exceeded max retries"),
            error(ConnectQueue, "Cannot create ah"),
            error(PeerMismatch, "mismatch in number of rails"),
            // rdma_iba_priv.c, ring_startup.c, ibv_param.c
            record(PortInactive, "No active HCAs found on the system"),
            record(PortInactive, "Not enough ports are in active state"),
            own(PortInactive, "could not find active port"),
            own(OpenDevice, "No IB device found"),
            own(OpenDevice, "Failed to open HCA"),
            warning(OpenDevice, "Failed to open the HCA context"),
            warning(DeviceUnused, "No HCAs found on the system"),
            warning(DeviceUnused, "QLogic IB cards or Intel Omni-Path detected"),
            warning(BadSetting, "the user requested for is not available"),
            warning(BadSetting, "either does not exist on this machine or is deemed unusable"),
            own(CreateQueue, "cannot create cq"),
            own(CreateQueue, "Couldn't create CQ"),
            own(CreateQueue, "Error creating SRQ"),
            record(NoPartition, "Can't find PKEY INDEX according to given PKEY"),
            harmless("Disabling RDMA_CM"),
            // vbuf.c, dreg.c, ibv_priv.c
            record(RegisterMemory, "Cannot register vbuf region"),
            record(RegisterMemory, "Cannot reregister vbuf region"),
            error(RegisterMemory, "Dreg register for vbuf DMA buffers"),
            error(Exhausted, "vbuf pool allocation failed").then(without_errno),
            error(Exhausted, "VBUF region allocation failed").then(without_errno),
            harmless("[Performance Impact Warning]"),
            harmless("Error in initializing MVAPICH2 ptmalloc"),
            // rdma_cm.c
            record(ResolveFailed, "RDMA CM Address error: rdma cma event {#}, error {errno}"),
            record(ResolveFailed, "RDMA CM Route error: rdma cma event {#}, error {errno}")
                .as_warning(),
            record(ConnectFailed, "RDMA CM Connect error: rdma cma event {#}, error {errno}"),
            record(ConnectFailed, "RDMA CM Unreachable error: rdma cma event {#}, error {errno}"),
            error(CreateQueue, "Error creating qp on hca"),
            // psm_entry.c
            warning(OpenDevice, "Failed to open an end-point"),
            // error_handling.c, and the launcher's mpispawn.c and pmi_tree.c
            error(Crash, "Caught error: {..}(signal {signal})"),
            record(
                ProcessKilled,
                "MPI process (rank: {rank}, pid: {pid}) terminated with signal {signal}",
            ),
            record(
                ProcessExited,
                "MPI process (rank: {rank}, pid: {pid}) exited with status {code}",
            ),
            harmless("MPI process died?"),
            harmless("mpispawn_{#} from node {_} aborted"),
        ],
    )
    .marks(&[
        ":mpi_rank_",
        "channels/mrail",
        "rdma_open_hca",
        "rdma_iba_hca_init",
        "MPICM_Init_UD",
        "rdma_setup_startup_ring",
    ])
    .headers(&["[{host}:mpi_rank_{rank}]", "[{host}:mpispawn_{#}]", "[{host}:mpirun_rsh]"])
    .with(&[":mpi_rank_{rank}]"])
    .alerts(ALERTS)
    .vocabulary(LABELS)
    .vocabulary(["channels/mrail"])
}
