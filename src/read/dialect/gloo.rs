//! Gloo's ibverbs transport. The LID and QPN after a timeout are the peer's.

use super::*;

pub fn dialect() -> Dialect {
    Dialect::new(
        Source::Gloo,
        [
            record(Completion, "status == IBV_WC_SUCCESS. {status} vs 0"),
            own(PeerTimeout, "Read timeout LID:"),
            own(PeerTimeout, "Send timeout LID:"),
            own(PeerTimeout, "Timeout waiting for memory region from"),
            own(PeerTimeout, "Timed out waiting {#}ms for {_} operation to complete"),
            own(PostRequest, "ibv_post_send: {errno}"),
            own(PostRequest, "ibv_post_recv: {errno}"),
            record(OpenDevice, "No ibverbs devices present"),
            own(OpenDevice, "Unable to find device named: {device}"),
        ],
    )
    .marks(&["gloo/transport/ibverbs"])
    .prefixes(&["QPN: {qpn} PSN: {#}->"])
    .vocabulary(["transport/ibverbs"])
}
