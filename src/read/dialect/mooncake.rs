//! Mooncake's transfer engine.

use super::*;
use crate::wire::adapter::LinkLayer;

const ENDPOINT: &[&str] = &["endpoint: {peer}", "endpoint: [{peer}]"];
const REJECTING: &[&str] = &["by peer {peer}", "by peer [{peer}]"];
const HANDSHAKE: &[&str] = &[
    "local={..}@{device},",
    ", peer={peer}",
    ", peer=[{peer}]",
    "local_qp={qpn}",
    "local_gid={gid}",
    "peer_gid={peer_gid}",
    "port_num={port}",
];

pub fn dialect() -> Dialect {
    let call = |topic, template| own(topic, template).with(&["{errno_text}"]);
    Dialect::new(
        Source::Mooncake,
        [
            record(Completion, "Process failed for slice").with(&[
                "local_nic: {device}",
                "peer_nic: {peer}",
                "peer_nic: [{peer}]",
                "): {status_text}",
            ]),
            record(Async, "Received context async event {event_text} for context {device}"),
            call(ConnectQueue, "Failed to modify QP to {word}").with(HANDSHAKE),
            own(ConnectFailed, "Cannot make connection for endpoint:").with(ENDPOINT),
            own(ConnectRejected, "Reject the handshake request by peer").with(REJECTING),
            own(ConnectRejected, "Rejected handshake request by peer").with(REJECTING),
            own(PeerTimeout, "Timed out waiting for RDMA ready ACK").with(ENDPOINT),
            own(PeerTimeout, "CQ stuck transfer group: context={device}, peer_nic={peer}"),
            own(OpenDevice, "No available RNIC"),
            own(OpenDevice, "No matched device found: {device}"),
            // Each reason that it has for this stands in a line before.
            own(DeviceUnused, "Disable device {device}"),
            // The callers of a registration that failed say so again.
            call(RegisterMemory, "Failed to register memory region (chunk").step("register", 1),
            call(RegisterMemory, "Failed to register memory: addr").step("register", 2),
            call(RegisterMemory, "Failed to register memory").step("register", 0),
            call(CreateQueue, "Failed to create QP"),
            call(CreateQueue, "Failed to create completion queue"),
            facts("GID: (GID_Index {#}) fe:80:", |_| vec![Claim::LinkLocalGid]),
            facts("RDMA device: {_} LID: 0,", |_| {
                vec![Claim::Uses { link_layer: LinkLayer::Ethernet }]
            }),
            facts("VRAM is used", gpu_memory),
        ],
    )
    .marks(&[
        "rdma_context.cpp",
        "rdma_endpoint.cpp",
        "rdma_transport.cpp",
        "worker_pool.cpp",
        "[Handshake]",
    ])
    .quiet(&["during beginDestroy"])
    .vocabulary(["rdma_context.cpp", "rdma_endpoint.cpp", "rdma_transport.cpp"])
}
