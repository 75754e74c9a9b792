//! infiniband-diags: libibmad `rpc.c`, libibnetdisc `query_smp.c`.

use super::*;
use crate::model::event::Outcome;
use crate::read::pattern::rule::preamble;
use crate::wire::errno::Errno;
use crate::wire::mad::codes::{Method, MgmtClass};

const CALL: &str = "mad_rpc";
const TARGET: &[&str] = &["DR path slid {#}; dlid {#}; {path}", "Lid {lid}"];

fn timed_out(draft: &mut Draft) {
    draft.outcome = Some(Outcome::Timeout);
}

fn refused(draft: &mut Draft) {
    draft.outcome = Some(Outcome::Refused);
}

pub fn dialect() -> Dialect {
    let sweep =
        |template| record(Request, template).with(TARGET).with(&["Attr {attr_id}:{attr_mod}"]);
    Dialect::new(
        Source::Diags,
        [
            // With -d, each request is announced, whether or not it then fails.
            preamble(CALL, 0, "smp_query_via: attr {attr_id} mod {attr_mod} route")
                .with(TARGET)
                .then(|it| {
                    (it.mgmt_class, it.method) = (Some(MgmtClass::SUBNET), Some(Method::GET))
                }),
            preamble(CALL, 0, "pma_query_via: lid {lid} port {port}").then(|it| {
                (it.mgmt_class, it.method) = (Some(MgmtClass::PERFORMANCE), Some(Method::GET))
            }),
            addition(CALL, 1, "_do_madrpc: retry {#} (timeout").repeats(),
            record(Request, "_do_madrpc: timeout after {#} retries").step(CALL, 2).then(timed_out),
            record(Request, "_do_madrpc: recv failed: Connection timed out")
                .step(CALL, 2)
                .then(timed_out),
            record(SendFailed, "_do_madrpc: send failed").with(&["{errno_text}"]).step(CALL, 2),
            record(Request, "_do_madrpc failed; dport").with(TARGET).step(CALL, 3),
            record(Request, "MAD completed with error status {mad_status}; dport")
                .with(TARGET)
                .step(CALL, 3)
                .then(refused),
            sweep("; umad ({..}) bad status {errno}").then(|it| {
                it.outcome = (it.errno == Some(Errno::TIMED_OUT)).then_some(Outcome::Timeout)
            }),
            sweep("; mad (DR path {..}) bad status {mad_status}").then(refused),
            other_dump("mad_rpc: mad data"),
            record(OpenManagement, "can't open {..}UMAD port")
                .starting(["can't open UMAD", "can't open SMI", "can't open GSI"])
                .with(&["({device}:{port})", "({errno_text})"]),
            record(OpenDevice, "stat of IB device '{device}' failed").with(&["{errno_text}"]),
            record(SendFailed, "client_register for mgmt {..}{class} failed"),
        ],
    )
    .marks(&["ibwarn: ", "iberror: ", "query_smp.c"])
    .quiet(&["iberror: ", "failed, skipping port"])
    .prefixes(&["ibwarn: [{pid}]"])
    .vocabulary((10..100).map(|pid| format!("ibwarn: [{pid}")))
    .vocabulary((1..10).map(|pid| format!("ibwarn: [{pid}]")))
}
