//! Chelsio iWARP: Linux `hw/cxgb4`. Its completion statuses are its own.

use super::*;

pub fn dialect() -> Dialect {
    let neighbours = ["cxgb4 {x}{x}{x}{x}:", "iw_cxgb4: AE", "iw_cxgb4: BAD AE"];
    Dialect::new(
        Source::Cxgb4,
        [
            record(Async, "AE qpid {qpn} opcode {#} status").near(neighbours),
            record(Completion, "Unexpected cqe_status {vendor_err} for QPID={qpn}"),
        ],
    )
    .marks(&["iw_cxgb4"])
    .vocabulary(["iw_cxgb4 {x}{x}"])
}
