//! PSM, PSM2 and PSM3. `err=23` and the like are their own codes.

use bstr::ByteSlice;

use super::*;

fn follows_digit(line: &[u8], words: &[u8]) -> bool {
    line.find(words).is_some_and(|start| line[..start].last().is_some_and(u8::is_ascii_digit))
}

pub fn dialect() -> Dialect {
    let on_device =
        |topic, template| record(topic, template).with(&["on {device}:", "{errno_text}"]);
    let posting = |template| record(PostRequest, template).with(&["port {port}:", "{errno_text}"]);
    let opening = |template| record(OpenDevice, template).step("open", 1);
    let assigning = |template| {
        record(OpenDevice, template).starting(["hfi_userinit", "ipath_userinit"]).step("open", 0)
    };
    Dialect::new(
        Source::Psm,
        [
            assigning("{call}: {_} command failed: {errno_text}"),
            assigning("{call}: Warning: {_} command failed: {errno_text}"),
            record(OpenDevice, "Unable to initialize verbs NIC /sys/class/infiniband/{device}")
                .step("open", 0),
            opening("can't open hfi unit: {_} (err="),
            opening("can't open nic unit: {_} (err="),
            own(LinkDown, "no {_} units are active"),
            on_device(CreateQueue, "Unable to create send CQ of size"),
            on_device(CreateQueue, "Unable to create recv CQ of size"),
            on_device(CreateQueue, "Unable to create UD QP"),
            on_device(CreateQueue, "Unable to alloc PD on"),
            on_device(CreateQueue, "Unable to create RC QP on"),
            on_device(CreateQueue, "Unable to create SRQ on"),
            on_device(ConnectQueue, "Failed to modify RC QP to {word} on"),
            on_device(ConnectQueue, "Failed to modify UD QP to {word} on"),
            on_device(RegisterMemory, "Unable to alloc {_} buffer MR on"),
            posting("failed to post SQ on {device}"),
            posting("failed to post RC SQ on {device}"),
            posting("failed to post RQ on {device}"),
            posting("failed to post SRQ on {device}"),
            record(RegisterMemory, "reg_mr failed: 0x{..}) access {#}: {errno_text}"),
            record(ConnectQueue, "Unable to create AH for {device}: {errno_text}"),
            own(OpenDevice, "mmap of {..}failed: {errno_text}")
                .near(["map_hfi_mem", "hfi_userinit"]),
            record(OpenDevice, "no nic units are available"),
            record(OpenDevice, "PSM2 and driver version mismatch"),
            // Others say this too, but not straight after a process's number.
            record(LinkDown, "Network down (err=")
                .when(|_, line| follows_digit(line, b"Network down")),
            record(LinkDown, "Port state is not active for {device} port {port}"),
            record(Async, "Async Event on {device} port {port}: {event_text}"),
            record(Completion, "failed recv '{..}' ({status}) on {device} port {port}")
                .with(&["QP {qpn}"]),
            record(Completion, "failed rv recv RDMA '{..}' ({status}) on {device} port {port}"),
            record(ConnectFailed, "Trying to connect from {device} port {port} (subnet")
                .with(&["(IP={peer}/", ") on {about}"]),
            record(PeerTimeout, "Detected connection timeout"),
        ],
    )
    .marks(&["PSM2", "PSM3", "psm3_", "psmi_", " epid ", "map_hfi_mem", "hfi_userinit"])
    .headers(&["{host}:pid{pid}", "{host}:rank{rank}", "{host}.{pid}"])
    .prefixes(&["on {device} port {port}"])
    .with(&["QP {qpn}"])
    .vocabulary(["PSM2 can't open", "PSM3 can't open", "hfi_userinit"])
}
