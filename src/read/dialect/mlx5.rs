//! Linux's mlx5_ib and mlx5_core, and rdma-core's mlx5 provider.

use super::*;
use crate::read::pair::holds;
use crate::wire::async_event::AsyncEvent;
use crate::wire::cqe::Side;

const CQE: &str = "cqe";
const HEALTH: &str = "health";

/// What stands beside the syndrome of a health report, old and new.
const SYNDROME_LINES: &[&str] = &[
    "print_health_info",
    "firmware internal error",
    "irisc not responding",
    "unrecoverable hardware error",
    "firmware CRC error",
    "ICM fetch PCI",
    "HW fatal error",
    "async EQ buffer",
    "Invalid EQ referenced",
    "FFSER error",
    "High temperature",
    "unrecognized error",
];

/// The driver looks the raw syndrome up in its table of statuses, so the text names the syndrome.
fn text_is_syndrome(draft: &mut Draft) {
    draft.syndrome = draft.status.take().map(|status| status.0.into());
}

fn completions() -> Vec<Rule> {
    vec![
        record(Completion, "WC error: {status}, Message:")
            .starting((1..10).map(|digit| format!("WC error: {digit}")))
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

fn device() -> Vec<Rule> {
    vec![
        record(FirmwareFault, "device's health compromised").step(HEALTH, 0),
        record(FirmwareFault, "Health issue observed").step(HEALTH, 1),
        record(FirmwareFault, "irisc_index").step(HEALTH, 2),
        addition(HEALTH, 3, "synd 0x{syndrome:x}:").near(SYNDROME_LINES),
        own(FirmwareFault, "Fatal error {#} detected"),
        own(FirmwareFault, "health recovery failed"),
        own(SlotLost, "PCI slot is unavailable"),
        record(CommandRefused, "op_mod(0x{_}) failed, status {..}({code}), syndrome ({syndrome})")
            .with(&["err({errno})"]),
        record(CommandTimeout, "timeout. Will cause a leak of a command resource")
            .step("command", 1),
        own(ProbeFailed, "probe of {pci} failed with error {errno}"),
        own(ProbeFailed, "probe with driver {_} failed with error {errno}"),
        // The driver goes on without its crash dumps and its sensors.
        own(ProbeFailed, "failed with error code {errno}")
            .when(|_, line| !holds(line, b"_crdump_") && !holds(line, b"_hwmon_")),
        own(ProbeFailed, "MS in pre-initializing state, aborting"),
        own(ProbeFailed, "MS in initializing state, aborting"),
        own(SlotLost, "PCI reads still not working"),
        own(CommandTimeout, "No done completion").step("command", 0),
        own(SlotPower, "Detected insufficient power on the PCIe slot"),
        own(Overheating, "High temperature on sensors"),
        own(TransmitTimeout, "TX timeout detected"),
        own(RegisterMemory, "reg umr failed"),
        own(Async, "CQ error on CQN").then(|it| it.event = Some(AsyncEvent::CQ_ERROR)),
        record(CableUnplugged, "Port module event: module {#}, Cable unplugged"),
        record(ModuleFault, "Port module event[error]: module {#}, {about}"),
        own(LinkDown, ": Link down"),
        own(LinkUp, ": Link up").near(link_ups()),
        facts("E-Switch: Total vports", driver_start),
    ]
}

/// The words alone are too short to look for, so they come after the ends of interfaces' names:
/// `ib0`, `ens1f0`, `enp94s0np0`, `eth0`, `ibs1` and `eno1`.
fn link_ups() -> impl Iterator<Item = String> {
    "bfphso"
        .chars()
        .flat_map(|letter| (0..10).map(move |digit| format!("{letter}{digit}: Link up")))
}

pub fn dialect() -> Dialect {
    Dialect::new(Source::Mlx5, completions().into_iter().chain(device()))
        .marks(&["mlx5_core", "mlx5_ib", "infiniband mlx5", "mlx5_poll_one", "mlx5r_"])
        .quiet(&["print_health_info", "health_care", "[mlx5_core]", "[mlx5_ib]"])
        .headers(&["mlx5: {host}: "])
        .prefixes(&["): {call}(0x", "]: {call}(0x", "/{port}: QP {qpn} "])
        // Its warnings and errors name a function after the PCI address; its other lines do not.
        .vocabulary_after_pci("mlx5")
        .vocabulary(["infiniband mlx5", "cmd_work_handler", "poll_health:", "mlx5_core: probe"])
}
