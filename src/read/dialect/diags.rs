//! infiniband-diags, libibmad, libibumad and libibnetdisc, of rdma-core 48 and 64.

use super::*;
use crate::model::event::Outcome;
use crate::read::pattern::rule::preamble;
use crate::wire::errno::Errno;
use crate::wire::mad::codes::{Method, MgmtClass};

const CALL: &str = "mad_rpc";
const TARGET: &[&str] = &["DR path slid {#}; dlid {#}; {path}", "Lid {lid}"];
/// A line that repeats another, then those that -d adds, which start as warnings do.
#[rustfmt::skip]
const QUIET: &[&str] = &[
    "failed, skipping port",
    "_via: attr ", "_via: lid ", "_via: route ", "] sa_rpc_call: attr ", ": data offs ",
    ": >>> sending: ", ": rcv buf:", ": redirected to lid ", "] resolve_ca_", "] dev_to_umad_id: ",
    "umad_open_port: ", "] umad_init: umad_init", "] umad_done: ", "] umad_get_", "] umad_release_",
    "] umad_set_addr", "] umad_send: ", "] umad_recv: ", "] umad_poll: ", "] umad_register",
    "] umad_unregister: ", "] umad_close_port: ",
];

fn timed_out(draft: &mut Draft) {
    draft.outcome = Some(Outcome::Timeout);
}

fn refused(draft: &mut Draft) {
    draft.outcome = Some(Outcome::Refused);
}

/// For a line with no `ibwarn: [pid]`. A launcher's pid would part it from the lines that have one.
fn without_pid(draft: &mut Draft) {
    draft.pid = None;
}

/// libibmad's `rpc.c` and `sa.c`, and libibnetdisc's `query_smp.c`.
fn requests() -> Vec<Rule> {
    let sweep =
        |template| record(Request, template).with(TARGET).with(&["Attr {attr_id}:{attr_mod}"]);
    vec![
        // With -d, each request is announced, whether or not it then fails.
        preamble(CALL, 0, "smp_query_{_} attr {attr_id} mod {attr_mod} route")
            .starting(["smp_query_via:", "smp_query_status_via:"])
            .with(TARGET)
            .then(|it| (it.mgmt_class, it.method) = (Some(MgmtClass::SUBNET), Some(Method::GET))),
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
        error(SendFailed, "; send failed;"),
        error(SendFailed, "umad_send failed"),
        error(Request, "umad_recv failed: attr {attr_id}"),
        // The callers repeat the failure.
        error(Request, "sa call {_} failed").step(CALL, 4),
        error(Request, "query failed on {..}port {port}").with(TARGET).step(CALL, 4),
    ]
}

/// libibumad's `umad.c`, then libibmad's `rpc.c` and libibnetdisc, which repeat its failure.
fn opening() -> Vec<Rule> {
    vec![
        error(OpenManagement, "can't read ABI version from").step(CALL, 2),
        error(OpenManagement, "can't init UMAD library").step(CALL, 3),
        record(OpenManagement, "can't open {..}UMAD port")
            .starting(["can't open UMAD", "can't open SMI", "can't open GSI"])
            .with(&["({device}:{port})", "({errno_text})"])
            .step(CALL, 3),
        record(SendFailed, "client_register for mgmt {..}{class} failed").step(CALL, 3),
        error(SendFailed, "Failed to register SMI{..}agent")
            .with(&["({device}:{port})"])
            .step(CALL, 3)
            .then(without_pid),
        error(OpenManagement, "umad_open_port on port {device}:{port} failed").step(CALL, 3),
        error(OpenManagement, "can't open MAD port")
            .with(&["({device}:{port})"])
            .step(CALL, 4)
            .then(without_pid),
        error(OpenManagement, "Failed to open '{_} port '").step(CALL, 5).then(without_pid).ends(),
    ]
}

fn tools() -> Vec<Rule> {
    vec![
        // ibstat.c
        record(OpenDevice, "stat of IB device '{device}' failed").with(&["{errno_text}"]),
        error(OpenDevice, "'{device}' IB device can't be found"),
        error(OpenDevice, "can't list IB device names"),
        error(BadSetting, "has no port number {#} - max"),
        // ibdiag_sa.c: no subnet manager has given the port its LID.
        error(PortInactive, "No SM/SA found on port").with(&["port {device}:{port}"]).step(CALL, 0),
        // ibportstate.c
        warning(LinkDegraded, "Peer ports operating at {about}"),
        // iblinkinfo.c, ibqueryerrors.c
        harmless("; attempting full scan"),
        // The last line of a tool that fails is a record only where the reason was not read.
        error(Unclassified, "iberror: ").step(CALL, 5).then(without_pid).ends(),
    ]
}

/// `[{pid}]` after a `word` that is too short to look for alone.
fn before_any_pid(word: &str) -> impl Iterator<Item = String> {
    ["{x}{x}", "{x}]"].map(|start| format!("{word}: [{start}")).into_iter()
}

pub fn dialect() -> Dialect {
    Dialect::new(Source::Diags, requests().into_iter().chain(opening()).chain(tools()))
        .marks(&["ibwarn: ", "ibpanic: ", "iberror: ", "query_smp.c", "ibnetdisc.c"])
        .quiet(QUIET)
        .prefixes(&["ibwarn: [{pid}]"])
        .alerts([
            "iberror: failed:",
            "iberror: [pid",
            "Duplicate Node: Node with guid",
            "Duplicate Port: Port with guid",
            "ERROR: Query result returned 0x",
            "Query SA failed: ",
            "failed; MAD status 0x",
            "FT) failed on switch",
        ])
        .alerts(before_any_pid("ibpanic").chain(before_any_pid("ibwarn")))
        .vocabulary(["ibnetdisc.c:{#};", "query_smp.c:{#};"])
}
