//! Open MPI's openib transport and its help texts.

use super::*;

pub fn dialect() -> Dialect {
    let help = |topic, template| {
        record(topic, template).spans(14).with(&["Local host: {host}", "Hostname: {host}"])
    };
    Dialect::new(
        Source::OpenMpi,
        [
            record(Completion, "error polling {_} CQ with status {..}status number {status}")
                .with(&["vendor error {vendor_err}"]),
            help(Async, "The OpenFabrics stack has reported a network error")
                .with(&["Error number: {event}"]),
            help(CreateQueue, "Failed to create a completion queue (CQ)")
                .with(&["Error: {errno_text}"]),
            help(CreateQueue, "Failed to create a queue pair (QP)").with(&["Error: {errno_text}"]),
            help(CreateQueue, "A process failed to create a queue pair")
                .with(&["Local device: {device}"]),
            help(LowMemlock, "allocate some locked memory").with(&["Device: {device}"]),
            help(CreateQueue, "create an internal queue. This typically")
                .starting(["create an internal queue"])
                .with(&["Function: {call}()", "(errno={errno})", "Device: {device}"]),
            help(RegisterMemory, "The OpenFabrics (openib) BTL failed to register memory")
                .with(&["Device: {device}", "(errno={errno})"]),
            help(ConnectFailed, "The RDMA CM returned an event error").with(&[
                "Local device: {device}",
                "Error name: {word}",
                "Peer: {peer}",
            ]),
            help(OpenDevice, "Open MPI failed to open an OpenFabrics device")
                .with(&["Device name: {device}", "Error ({errno})"]),
            help(OpenDevice, "PSM2 was unable to open an endpoint"),
            own(OpenDevice, "error obtaining device {_} for {device} errno says {errno_text}"),
            // The spelling is Open MPI's.
            own(ConnectQueue, "error modifing QP to {word}").with(&["errno says {errno_text}"]),
            own(Completion, "send failed with verbs status {status}"),
            own(Completion, "recv work request for buffer {#} failed, code = {status}"),
            own(RegisterMemory, "failed to register memory. errno = {errno}"),
            own(PostRequest, "error posting send request error {errno}"),
            record(PeerTimeout, "too many retries sending message to {lid}:{#}, giving up"),
            help(DeviceUnused, "No OpenFabrics connection schemes reported")
                .with(&["Local device: {device}", "Local port: {port}"]),
            help(DeviceUnused, "but there are no active ports detected"),
            help(OtherCall, "Open MPI failed an OFI Libfabric library call ({call})")
                .with(&["Error: {errno_text}"]),
            // It goes on without the device, and says this of each that it leaves to UCX.
            help(DeviceUnused, "There was an error initializing an OpenFabrics device")
                .with(&["Local device: {device}"]),
        ],
    )
    .marks(&["btl_openib", "pml_ucx.c"])
    .quiet(&["The InfiniBand retry count between two MPI", "sent help message"])
    .headers(&[
        "[{host}:{pid}] [[{#},{#}],{rank}]",
        "[{host}:{pid}]",
        "[{host}][[{#},{#}],{rank}]",
        "[[{#},{#}],{rank}][",
    ])
    .prefixes(&["from {host} to: {peer}", "handle_wc] from {host}"])
    .boundary("-----")
    .vocabulary(["btl_openib_"])
}
