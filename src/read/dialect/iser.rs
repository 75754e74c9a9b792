//! iSER, initiator and target: Linux `ulp/iser` and `ulp/isert`, read in 6.1 and 7.3.

use super::*;

pub fn dialect() -> Dialect {
    Dialect::new(
        Source::Iser,
        [
            // libiscsi's, and older kernels'.
            record(Completion, "wr id {_} status {status} vend_err {vendor_err:x}")
                .near(["status {x} vend_err", "status {x}{x} vend_err"]),
            own(PostRequest, "failed to post beacon"),
            // Both ends.
            record(Completion, "failure: {..}({status}) vend_err {vendor_err:x}"),
            warning(PostRequest, "ib_post_{..}failed"),
            // iser_verbs.c
            record(Async, "async event {..}({event}) on device {device} port {port}"),
            error(Async, "qp event {..}({event})"),
            error(LibraryMismatch, "does not support memory registrations"),
            error(RegisterMemory, "Failed to allocate {_}_mr err="),
            error(CreateQueue, "unable to alloc mem or create resource"),
            error(ResolveFailed, "resolve route failed: {errno}"),
            error(ConnectFailed, "failure connecting: {errno}"),
            harmless("connection isn't bound"),
            harmless("Failed to disconnect"),
            harmless("continue without T10-PI"),
            // iscsi_iser.c and iser_initiator.c
            harmless("teardown started"),
            harmless("max_sectors was reduced"),
            error(BadSetting, "wasn't negotiated to No"),
            error(BadMessage, "Bogus remote invalidation"),
            error(BadMessage, "unexpected remote invalidation"),
            // ib_isert.c
            record(Async, "isert_qp_event_callback: {..}({event})"),
            error(CreateQueue, "Unable to allocate cq"),
            error(ListenFailed, "setup id failed: {errno}"),
            warning(ConnectFailed, "failed handle connect request {errno}"),
            warning(ConnectFailed, "interrupted before got login req"),
            error(BadMessage, "Got unknown iSCSI OpCode"),
            harmless("terminating in state"),
        ],
    )
    .marks(&["iser: ", "isert: "])
    // Each line names its function. Unless debug_level is raised, they print only errors.
    .alerts(["iser: iser_", "iser: iscsi_iser_", "isert: isert_"])
}
