//! UCX 1.15 and 1.22: its transports in `src/uct`, and the set-up in `src/ucp`.

mod caught;

use super::*;
use crate::wire::async_event::AsyncEvent;

const REMOTE: &[&str] = &["rlid {lid}", "dlid={lid}", "dgid={peer_gid}", "dgid {peer_gid}"];

/// How the messages of `ucs_fatal` start. It names no program, and "Fatal" is too short to look for.
const FATAL: &str =
    "fail invalid unexpected unsupported unable could endpoint iface ibv_ mlx5 req send wireup";

fn alerts() -> impl Iterator<Item = String> {
    // Pasting often leaves one space of several.
    let pasted = ["{x} UCX ERROR", "{x} UCX WARN "].map(String::from);
    let fatal = FATAL.split(' ').map(|word| format!(":{{#}}] {{_}}:{{#}} Fatal: {word}"));
    ["UCX  ERROR ".into(), "UCX  WARN  ".into()].into_iter().chain(pasted).chain(fatal)
}

pub fn dialect() -> Dialect {
    Dialect::new(
        Source::Ucx,
        [
            record(Completion, "(synd 0x{syndrome:x} vend {vendor_err:x}")
                .starting(["(synd 0x{x} vend", "(synd 0x{x}{x} vend"])
                .with(&["hw_synd {#}/{hw_syndrome}"])
                .step("ucx", 0),
            addition("ucx", 1, "{_} QP {qpn} wqe[{wqe_counter}]")
                .starting(["RC QP 0x", "DCI QP 0x", "UD QP 0x", "SRQ QP 0x", "DCT QP 0x"])
                .near(["ib_mlx5_log.c"])
                .with(REMOTE),
            // Here "syndrome" is the vendor error.
            own(Completion, "completion with error{..}: {status_text}")
                .with(&[
                    "qpn {qpn}",
                    "on qp {qpn}",
                    "vendor_err {vendor_err:x}",
                    "syndrome {vendor_err:x}",
                ])
                .with(REMOTE)
                .step("verbs", 0),
            addition("verbs", 1, "ERROR [rqpn {#}").with(REMOTE),
            record(Async, "IB Async event on {device}: SRQ-attached QP {qpn} was flushed")
                .then(|it| it.event = Some(AsyncEvent::LAST_WQE_REACHED)),
            record(Async, "IB Async event on {device}:").with(&[
                "{event_text}",
                "on QPN {qpn}",
                "on DCTN {qpn}",
                "on port {port}",
            ]),
            record(PeerTimeout, "UD endpoint {_} to {..}unhandled timeout error")
                .with(&["to {peer}"]),
            own(ConnectFailed, "got error event {word}").with(&["event status {errno_text}"]),
            facts("UCX_IB_GID_INDEX={code}", gid_index),
            // UCX only holds the handler.
            record(Crash, "] Caught signal {signal} ("),
        ]
        .into_iter()
        .chain(caught::rules()),
    )
    .marks(&[
        "UCX  ",
        "UCX ERROR",
        "UCX WARN",
        "ib_mlx5_log.c",
        "rc_verbs_iface.c",
        "ib_iface.c",
        "ib_device.c",
    ])
    .quiet(&[
        "UCX  DEBUG",
        "UCX  DIAG",
        "UCX  TRACE",
        "UCX  INFO",
        "UCX  DATA",
        "UCX  REQ",
        // It repeats a transport's error.
        " was not handled for ep ",
    ])
    .headers(&["[{host}:{pid}"])
    .prefixes(&[
        "on {device}:{port}/{link_layer}",
        "Error on {device}:{port} QP",
        "QP {qpn} wqe[{wqe_counter}]",
    ])
    .with(&[
        "on {device} failed",
        "failed on {device},",
        "port={port}",
        "dgid={peer_gid}",
        "syndrome {syndrome:x}",
        "Please set {about}",
    ])
    .alerts(alerts())
    .alerts(["cma_ep.c:{#} process_vm_", "cuda_ipc_cache.c:{#} Fatal:"])
}
