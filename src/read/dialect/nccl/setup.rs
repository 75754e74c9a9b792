//! Everything but verbs: sockets, the bootstrap, the topology and the GPUs.

use super::*;

const CONNECTORS: [&str; 4] = [
    "socketStartConnect",
    "socketPollConnect",
    "ncclOsSocketStartConnect",
    "ncclOsSocketPollConnect",
];

/// What `NCCL_NET` may name. Container engines miss networks in the same words.
const NETWORKS: [&str; 6] = ["IB", "IBext", "Socket", "AWS Libfabric", "Libfabric", "OFI"];

/// At INFO, it will try again.
fn connect(template: &str) -> Rule {
    record(Rendezvous, template).when(|_, line| !holds(line, b"NCCL INFO")).with(&[
        "failed : {errno_text}",
        "returned {errno}(",
        "returned {errno_text}",
        "with error {errno_text}",
    ])
}

/// A GPU's error with an `about` is not laid at the program's door.
fn of_gpu_fabric(template: &str) -> Rule {
    record(GpuError, template).then(|it| it.about = Some("GPU fabric not working".into()))
}

pub fn sockets() -> Vec<Rule> {
    vec![
        // misc/socket.cc, os/linux.cc
        own(Disconnected, "Connection closed by remote peer {peer}"),
        own(Disconnected, "Call to recv from {peer}<{#}> failed : {errno_text}"),
        own(Disconnected, "Call to send to {peer}<{#}> failed : {errno_text}"),
        error(Disconnected, "Call to recv failed"),
        connect("{_}: connect to {peer}").starting(CONNECTORS),
        connect("{_}: connect returned").starting(CONNECTORS),
        connect("{_}: exceeded ").starting(CONNECTORS),
        connect("socketPollConnect poll()"),
        connect("ncclOsSocketPollConnect to {peer}"),
        connect("Net : Connect to {peer}"),
        // Of releases with include/socket.h.
        connect("NCCL WARN Connect to {peer}"),
        error(Rendezvous, "Call to bind failed"),
        error(Rendezvous, "socketTryAccept: "),
        error(Rendezvous, "ncclOsSocketTryAccept: "),
        error(Rendezvous, "Socket creation failed"),
        error(Rendezvous, "error encountered when getting address info"),
        error(Rendezvous, "No interface found in the same subnet"),
        // It drops the stranger's connection, and waits for the next.
        harmless("wrong magic"),
        // transport/net_socket.cc
        record(Rendezvous, "NET/Socket : no interface found"),
        record(CollectiveMismatch, "NET/Socket : peer {peer}<{#}> message truncated"),
        harmless("socket progress error"),
        // bootstrap.cc
        record(Rendezvous, "Bootstrap : no socket interface found"),
        record(Rendezvous, "NET/Socket : No usable listening interface"),
        record(Rendezvous, "Bootstrap Root : mismatch in"),
        record(Rendezvous, "Bootstrap Root : rank {#} of {#} ranks has already"),
        record(CollectiveMismatch, "Message truncated : received {_} bytes instead of"),
        record(BadSetting, "Invalid NCCL_COMM_ID"),
        record(BadSetting, "verify NCCL_OOB_NET_IFNAME"),
    ]
}

pub fn start() -> Vec<Rule> {
    vec![
        // init.cc
        record(GpuError, "Duplicate GPU detected : rank"),
        record(GpuError, "Multiple Ranks are using the same GPU/Partition"),
        record(PeerMismatch, "Mismatched NCCL version detected"),
        record(PeerMismatch, "Detected mixed local {_} device counts across ranks{..}to continue"),
        error(BadSetting, "Invalid config {..} attribute value"),
        // plugin/net.cc, transport.cc
        record(NoTransport, "Failed to initialize any NET plugin"),
        record(NoTransport, "Error: network {..} not found.")
            .starting(NETWORKS.map(|name| format!("Error: network {name} not"))),
        error(NoTransport, "Error: network {..} not found"),
        record(NoTransport, "No transport found for rank {#}["),
        warning(LibraryMismatch, "plugin has incompatible version"),
        // graph/
        record(NoTransport, "Could not find any local path from gpu"),
        warning(BadSetting, "Could not open XML"),
        error(BadSetting, "XML Parse"),
        error(BadSetting, "XML {_} has wrong version"),
        error(BadSetting, "Unrecognized {_} token"),
        error(BadSetting, "valid NCCL_NET_FORCE_MERGE"),
        of_gpu_fabric("P2P is disabled between NVLINK connected GPUs")
            .when(|_, line| !holds(line, b"NCCL INFO")),
        // transport/nvls.cc, mnnvl.cc
        of_gpu_fabric("Failed to bind NVLink SHARP (NVLS)")
            .when(|_, line| !holds(line, b"NCCL INFO")),
        of_gpu_fabric("MNNVL (cliqueSize {#}) is available but not"),
        // misc/shmutils.cc, include/alloc.h
        record(Exception, "Error while creating shared memory segment"),
        record(Exception, "Error while attaching to shared memory segment"),
        record(GpuOutOfMemory, "Failed to CUDA malloc {#} bytes"),
        error(AllocationFailed, "Failed to malloc"),
    ]
}

pub fn notices() -> Vec<Rule> {
    vec![
        // These pass on an earlier warning, or tell of a communicator that is being closed.
        harmless("Error: failed to extend"),
        harmless("Failed to execute operation"),
        harmless("Error encountered progressing operation"),
        harmless("Socket recv failed while polling"),
        harmless("Could not receive type from localRank"),
        harmless("Accept failed Resource temporarily unavailable"),
        harmless("is in abort state"),
        harmless("commReclaim: "),
        // It goes on with another value, or by other means.
        harmless("is greater than the maximum allowed"),
        harmless("is being ignored because"),
        harmless("User asked for a"),
        harmless("channels upper limit"),
        harmless("falling back to"),
        harmless("using point-to-point network instead"),
        harmless("disabling CollNet"),
        harmless("Skipping nvlink detection"),
        harmless("Failed to open libgdrapi"),
        harmless("due to old driver, disabling"),
        // RCCL's advice, which it gives at every start.
        harmless("NUMA auto balancing enabled"),
        harmless("Missing \"iommu=pt\""),
        harmless("Missing \"HSA_FORCE_FINE_GRAIN_PCIE"),
    ]
}
