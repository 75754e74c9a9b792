//! Chelsio iWARP: Linux `hw/cxgb4`. Its completion statuses are its own.

use super::*;

pub fn dialect() -> Dialect {
    let neighbours =
        in_first_domains("cxgb4").chain(["iw_cxgb4: AE", "iw_cxgb4: BAD AE"].map(String::from));
    Dialect::new(
        Source::Cxgb4,
        [
            record(Async, "AE qpid {qpn} opcode {#} status").near(neighbours),
            record(Completion, "Unexpected cqe_status {vendor_err} for QPID={qpn}"),
        ],
    )
    .marks(&["iw_cxgb4"])
    .vocabulary(in_any_domain("iw_cxgb4", 2))
}
