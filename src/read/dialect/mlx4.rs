//! Linux's mlx4 drivers, rdma-core's mlx4 provider, and Solaris's driver for the same adapters.

use super::*;
use crate::wire::async_event::AsyncEvent;
use crate::wire::status::WcStatus;

pub fn dialect() -> Dialect {
    let overrun = |it: &mut Draft| it.event = Some(AsyncEvent::CQ_ERROR);
    Dialect::new(Source::Mlx4, [
        // The library prints the WQE index with its bytes swapped, so it is left out.
        record(Completion, "local QP operation err (QPN {qpn:x}, WQE index {_} vendor syndrome {vendor_err:x}")
            .step("mlx4", 0)
            .then(|it| it.status = Some(WcStatus::LOCAL_QP_OPERATION)),
        record(Completion, "CQE contents {mlx4_cqe}").step("mlx4", 1),
        record(Completion, "CQE ERR: cqe {_} QPN {qpn} indx {wqe_counter} status {syndrome} vendor syndrome {vendor_err}"),
        own(CommandRefused, "command {call} failed: fw status = {code}"),
        own(CommandTimeout, "command {call} timed out (go bit"),
        own(FirmwareFault, "Internal error detected:").step("reset", 0),
        own(FirmwareFault, "Internal error detected, restarting").step("reset", 1),
        own(FirmwareFault, "Internal error detected on the communication"),
        own(FirmwareFault, "Internal error mark was detected"),
        own(FirmwareFault, "device is going to be reset"),
        own(ProbeFailed, "probe of {pci} failed with error {errno}"),
        own(ProbeFailed, "probe with driver {_} failed with error {errno}"),
        own(Async, "CQ overrun on CQN").then(overrun),
        own(Async, "CQ access violation on CQN").then(overrun),
        own(LinkDown, ": Link Down"),
        facts("Mellanox ConnectX core driver", driver_start),
    ])
    .marks(&["mlx4_core", "mlx4_en", "mlx4_ib"])
    .quiet(&["mcxnex", "[mlx4_core]", "[mlx4_ib]"])
    .vocabulary(["mlx4_core {x}", "<mlx4_ib> destroy", "<mlx4_ib> mlx4_"])
}
