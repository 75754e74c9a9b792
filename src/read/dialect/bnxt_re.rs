//! Broadcom RoCE: Linux `hw/bnxt_re`. Its completion statuses are its own.

use super::*;

pub fn dialect() -> Dialect {
    Dialect::new(
        Source::BnxtRe,
        [
            record(CommandRefused, "QPLIB: cmdq[{#}]={call} status {code}"),
            record(CommandTimeout, "QPLIB: cmdq[{#}]={call} timedout"),
            record(FirmwareFault, "FW STALL Detected"),
            record(Completion, "CQ Processed Req {..}with status {vendor_err}"),
            record(ConnectQueue, "Failed to allocate HW AH"),
            record(ConnectQueue, "Failed to modify HW QP"),
            record(CreateQueue, "Failed to create HW QP"),
            record(CreateQueue, "Failed to create HW CQ"),
        ],
    )
    .marks(&["bnxt_re", "QPLIB:"])
    .vocabulary(["infiniband bnxt_re"])
    .vocabulary([".{x}: QPLIB: "])
}
