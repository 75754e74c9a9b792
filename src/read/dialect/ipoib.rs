//! IPoIB: Linux `ulp/ipoib`. The vendor error is hex, with or without `0x`.

use super::*;
use crate::read::pair::holds;

pub fn dialect() -> Dialect {
    let completion = |topic, start: &str| {
        record(topic, &format!("{start} (status={{status}}, wrid={{_}} vend_err {{vendor_err:x}})"))
    };
    let join = |topic, template| record(topic, template).with(&["status {errno}"]);
    Dialect::new(
        Source::Ipoib,
        [
            completion(Completion, "failed send event"),
            completion(Completion, "failed recv event"),
            completion(IpoibConnected, "failed cm send event"),
            completion(IpoibConnected, "cm recv error"),
            join(SendOnlyJoinFailed, "sendonly multicast join failed for {word}"),
            join(JoinFailed, "multicast join failed for {word}"),
            record(AttachMulticast, "failed to attach to multicast group, ret = {errno}")
                .step("attach", 0),
            record(AttachMulticast, "couldn't attach QP to multicast group {word}")
                .step("attach", 1),
            record(ConnectQueue, "failed to modify QP to {word}: {errno}"),
            // perftest prints the same, with no spaces around its "=".
            record(ConnectQueue, "failed to modify QP to {word}, ret = {errno}")
                .when(|_, line| !holds(line, b"ret=")),
            record(JoinFailed, "P_Key {word} is not found").near(["is not found"]),
            record(TransmitTimeout, "transmit timeout: latency {#} msecs"),
            record(ResolveFailed, "PathRec status {errno} for GID {peer_gid}"),
            record(DriverTimeout, "timing out; {#} sends {about}"),
        ],
    )
    .marks(&["ipoib_"])
    .prefixes(&["{device}: ipoib_"])
    .vocabulary(["ipoib_cm_handle", "ipoib_ib_dev", "ipoib_mcast"])
}
