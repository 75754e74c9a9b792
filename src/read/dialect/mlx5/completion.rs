//! Failed completions, and the dumps of their CQEs.

use super::*;
use crate::wire::cqe::Side;

const CQE: &str = "cqe";

/// The driver looks the raw syndrome up in its table of statuses, so the text names the syndrome.
fn text_is_syndrome(draft: &mut Draft) {
    draft.syndrome = draft.status.take().map(|status| status.0.into());
}

pub fn rules() -> Vec<Rule> {
    vec![
        record(Completion, "WC error: {status}, Message:")
            .starting(["WC error: {x}"])
            .step(CQE, 0)
            .dump(),
        record(Completion, "dump error cqe").step(CQE, 1).dump(),
        record(Completion, "got completion with error:").dump(),
        record(Completion, "Requestor error cqe on cqn")
            .step("poll", 0)
            .then(|it| it.side = Some(Side::Requester)),
        record(Completion, "Responder error cqe on cqn")
            .step("poll", 0)
            .then(|it| it.side = Some(Side::Responder)),
        record(EthernetQueue, "Error cqe on cqn {#}, ci {..}qn {qpn}, {..}syndrome {syndrome}, vendor syndrome {vendor_err}")
            .dump(),
        own(Completion, "syndrome 0x{syndrome:x}, vendor syndrome {vendor_err}")
            .step("poll", 1),
        record(Completion, "error: {status_text} ({vendor_err} {#} {hw_syndrome})")
            .starting([
                "error: local",
                "error: memory",
                "error: oper",
                "error: invalid",
                "error: fatal",
                "error: resp",
                "error: general",
                "error: WR flushed",
            ])
            .then(text_is_syndrome),
        record(Completion, "error: unrecognized status ({vendor_err} {#} {hw_syndrome})"),
        other_dump("WQE DUMP: WQ"),
    ]
}
