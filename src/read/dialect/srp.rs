//! SRP, initiator and target: Linux `ulp/srp` and `ulp/srpt`.

use super::*;

pub fn dialect() -> Dialect {
    Dialect::new(
        Source::Srp,
        [
            record(Completion, "ib_srp: failed {..} status {..}({status})"),
            record(Completion, "ib_srp: failed {..} status {status}"),
            own(Completion, "receiving failed for {..} with status {status}"),
            own(Completion, "failed with status {status}"),
            record(ResolveFailed, "Got failed path rec status {errno}"),
            record(ConnectRejected, "REJ reason {code}").starting(["REJ reason 0x"]),
            record(ConnectRejected, "REJ reason: {about}"),
            own(RegisterMemory, "Failed to map data ({errno})"),
        ],
    )
    .marks(&["ib_srp"])
    .vocabulary(["ib_srp: Connection", "ib_srp: Sending", "ib_srpt Rejected"])
}
