//! Omni-Path: Linux `hw/hfi1`.

use super::*;

pub fn dialect() -> Dialect {
    let blocks = ["CCE", "Receive", "SDMA", "Egress", "DCC", "LCB", "PIO", "Misc", "Send"];
    Dialect::new(
        Source::Hfi1,
        [
            own(LinkDown, "8051: Link down"),
            own(LinkDown, "Unexpected link down"),
            own(LinkDown, "logical state changed to PORT_DOWN"),
            own(LinkUp, "8051: Link up"),
            own(LinkDegraded, "8051: Link width downgrade"),
            own(CableUnplugged, "QSFP module removed"),
            own(ModuleFault, "QSFP chain {#} can't {about}: {errno}"),
            own(ModuleFault, "QSFP not responding"),
            own(Overheating, "QSFP cable temperature too high"),
            own(Overheating, "Critical temperature reached"),
            own(FirmwareFault, "Lost 8051 heartbeat"),
            own(CommandTimeout, "8051 host command {call} timeout"),
            own(DriverTimeout, "hfi1_tid_timeout").then(|it| it.about = Some("TID RDMA".into())),
            own(DriverTimeout, "hfi1_tid_retry_timeout")
                .then(|it| it.about = Some("TID RDMA".into())),
            own(HardwareError, "engine error: {about}"),
            own(HardwareError, "Send Context {_} Error: {about}"),
            own(HardwareError, "{_} Error: {about}")
                .starting(blocks.map(|block| format!("{block} Error: "))),
        ],
    )
    .marks(&["hfi1"])
    .prefixes(&["port {port}:", "[QP{qpn}]"])
    .vocabulary_after_pci("hfi1")
}
