//! iSER, initiator and target: Linux `ulp/iser` and `ulp/isert`.

use super::*;

pub fn dialect() -> Dialect {
    Dialect::new(
        Source::Iser,
        [
            // libiscsi's, and older kernels'.
            record(Completion, "wr id {_} status {status} vend_err {vendor_err:x}")
                .near((1..24).map(|status| format!("status {status} vend_err"))),
            record(Completion, "failure: {..}({status}) vend_err {vendor_err:x}"),
            own(PostRequest, "failed to post beacon"),
            record(Async, "async event {..}({event}) on device {device} port {port}"),
            record(Async, "isert_qp_event_callback: {..}({event})"),
        ],
    )
    .marks(&["iser: ", "isert: "])
    .vocabulary(["iser: iser_", "isert: isert_"])
}
