//! Lustre's o2iblnd: `lnet/klnds/o2iblnd`.

use super::*;

pub fn dialect() -> Dialect {
    let failing = |topic, template| own(topic, template).with(&["rc = {errno}", ": -{errno}"]);
    Dialect::new(
        Source::Lustre,
        [
            own(Completion, "Rx from {peer}@{_} failed: {status}").near(["kiblnd_rx_complete"]),
            own(Completion, "complete()) Tx -> {peer}@{..}failed {status}"),
            own(Completion, "RDMA (tx: {_} failed: {status}")
                .near(["kiblnd_complete", "kiblnd_tx_complete"]),
            own(Completion, "FastReg failed: {status}"),
            own(PeerTimeout, "Timed out RDMA with {peer}"),
            own(PeerTimeout, "Timed out tx for {peer}"),
            own(ConnectRejected, "rejected: {about}").near(["kiblnd_rejected"]),
            own(ResolveFailed, "ADDR ERROR {errno}"),
            own(ResolveFailed, "ROUTE ERROR {errno}"),
            own(ConnectFailed, "UNREACHABLE {errno}"),
            own(ConnectFailed, "CONNECT ERROR {errno}"),
            own(Async, "Async QP event type {event}"),
            own(Async, "async CQ event type {event}"),
            own(PeerTimeout, "Timed out for RDMA connect request with {peer}"),
            own(PeerRefused, "Can't accept conn from {peer}@{..}, {about}"),
            own(PeerRefused, "Can't accept conn from {peer}@{..}): {about}"),
            own(PeerRefused, "has incompatible {about}"),
            own(ConnectRejected, ": REJECTED {code}"),
            failing(CreateQueue, "Can't create QP"),
            failing(CreateQueue, "Failed to create CQ with {#} CQEs"),
            failing(ResolveFailed, "Can't resolve {_} for {peer}@"),
            failing(ConnectFailed, "Can't connect to {peer}@"),
            failing(PostRequest, "posting transmit to {peer}@"),
            failing(PostRequest, "Can't post rx for {peer}@"),
            failing(RegisterMemory, "Failed to map mr"),
            failing(RegisterMemory, "Failed to allocate ib_fast_reg_mr"),
            failing(OpenDevice, "Failed to bind {..}to device("),
            // It says this of a port's error and of the adapter's alike.
            own(LinkDown, "Fatal device error for NI")
                .then(|it| it.about = Some("Fatal device error".into())),
            own(LinkUp, "Port reactivated for NI"),
        ],
    )
    .marks(&["o2iblnd", "kiblnd_"])
    .quiet(&["previous similar message"])
    .prefixes(&[") {peer}@o2ib", ") Error {errno} "])
    .vocabulary(["o2iblnd_cb.c", "(o2iblnd.c:"])
}
