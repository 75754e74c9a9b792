//! The errors that Open MPI's components print with their source file, and their meanings.

use super::*;

/// `BTL_ERROR` prints the file, the line and the function.
#[rustfmt::skip]
const BTL_FILES: &[&str] = &[
    "btl_openib.c", "btl_openib_{_}", "btl_base_am_rdma.c", "btl_base_select.c",
    "btl_tcp_component.c", "btl_tcp_endpoint.c", "btl_tcp_frag.c", "btl_tcp_proc.c",
    "btl_ofi_atomics.c", "btl_ofi_component.c", "btl_ofi_context.c", "btl_ofi_frag.c",
    "btl_ofi_module.c", "btl_ofi_rdma.c", "btl_uct_component.c", "btl_uct_endpoint.c",
    "btl_uct_module.c", "btl_uct_tl.c",
];
const UCX_FILES: &[&str] =
    &["pml_ucx_datatype.c:", "osc_ucx_component.c:", "common_ucx.", "common_ucx_wpool."];
const OTHERS: &[&str] = &[
    "mca_btl_tcp_send_blocking]",
    "mca_btl_tcp_create_listen: ",
    "mca_btl_tcp_component: IPv6 listening socket failed",
    "mca_btl_tcp_proc: unknown af_family",
    "bml:r2: ft_event(Restart): Failed",
    "does not have enough bits for source rank in its tag",
    "mtl_ofi.h:{#}: Error returned ",
    "PSM2 EP connect error",
    "PSM2 returned unhandled/unknown connect error",
    "Open MPI detected an unexpected PSM2 error",
    "Open MPI couldn't send PSM2 epid",
    "Error in psm2_",
];

pub fn alerts() -> impl Iterator<Item = String> {
    let of_btl = BTL_FILES.iter().map(|file| format!("{file}:{{#}}:{{_}}]"));
    // The last name is too short without a digit of the line's number.
    let of_ucx = (UCX_FILES.iter().chain(&["pml_ucx.c:{x}"]))
        .flat_map(|file| ["Error", "Warning"].map(|level| format!("{file}{{_}} {level}:")));
    of_btl.chain(of_ucx).chain(OTHERS.iter().map(|text| text.to_string()))
}

pub fn rules() -> Vec<Rule> {
    vec![
        // btl/openib. It goes on without a device that it cannot prepare.
        warning(CreateQueue, "error allocating protection domain"),
        warning(CreateQueue, "error creating cq"),
        warning(CreateQueue, "cannot resize completion queue"),
        error(CreateQueue, "error creating qp"),
        error(RegisterMemory, "Failed to reg mr"),
        error(PostRequest, "error posting"),
        error(ResolveFailed, "Failed to resolve the {..} with"),
        error(ConnectQueue, "error creating address handle"),
        harmless("could not prepare openib"),
        // btl/tcp. Another process answers where hosts share an address, as on a container's bridge.
        error(Rendezvous, "received unexpected process identifier"),
        error(Rendezvous, "Unable to connect to the peer {peer} on port"),
        warning(NoTransport, "Unable to find reachable pairing"),
        warning(ListenFailed, "bind() failed"),
        error(PeerLost, "send_blocking] send() failed"),
        // btl/ofi, mtl/ofi
        error(CommunicationFailed, "fi_cq_readerr"),
        harmless("BTL OFI will now abort"),
        // mtl/psm2
        error(OpenDevice, "PSM2 error in opening an endpoint"),
        warning(ConnectFailed, "PSM2 EP connect error"),
        // pml/ucx. A peer that could not start UCX has published no address.
        error(NoTransport, "Failed to receive UCX worker address"),
        error(NoTransport, "ucp_ep_create(proc={#}) failed: Destination is unreachable"),
        warning(LibraryMismatch, "UCX version {_} is too old"),
        warning(LibraryMismatch, "UCP worker does not support MPI_THREAD_MULTIPLE"),
        error(CommunicationFailed, "Error: ucx {..} failed").then(|it| it.errno = None),
        harmless("Failed to resolve UCX endpoint for rank"),
        // coll/hcoll, coll/ucc. Other components take over their collectives.
        harmless("Hcol library init failed"),
        harmless("UCC lib init failed"),
        harmless("UCC context create failed"),
    ]
}
