//! mlx5_core's modules and sensors, and the links and queues of its network interfaces.

use super::*;

/// The words alone are too short to look for, so they come after the ends of interfaces' names:
/// `ib0`, `ens1f0`, `enp94s0np0`, `eth0`, `ibs1` and `eno1`.
fn link_ups() -> impl Iterator<Item = String> {
    "bfphso".chars().map(|letter| format!("{letter}{{x}}: Link up"))
}

pub fn rules() -> Vec<Rule> {
    vec![
        // events.c
        own(SlotPower, "Detected insufficient power on the PCIe slot"),
        own(Overheating, "High temperature on sensors"),
        record(CableUnplugged, "Port module event: module {#}, Cable unplugged"),
        record(PortInactive, "Port module event: module {#}, Cable disabled").as_warning(),
        record(ModuleHeat, "Port module event[error]: module {#}, Cable error, High Temperature"),
        record(
            ModulePower,
            "Port module event[error]: module {#}, Cable error, Power budget exceeded",
        ),
        record(
            ModulePower,
            "Port module event[error]: module {#}, Cable error, One or more network ports have been powered down",
        ),
        record(ModuleFault, "Port module event[error]: module {#}, {about}"),
        // port.c. Reading an empty cage gives it.
        harmless("query_mcia_reg failed"),
        // en_main.c and en/reporter_*.c
        own(LinkDown, ": Link down"),
        own(LinkUp, ": Link up").near(link_ups()),
        own(TransmitTimeout, "TX timeout detected").step("transmit", 0),
        own(TransmitTimeout, "TX timeout on queue:").step("transmit", 1).repeats(),
        warning(DriverTimeout, "RX timeout on channel"),
        warning(DriverTimeout, "Failed to get min RX wqes"),
        warning(DriverTimeout, "SQ 0x{_} flush timeout"),
        error(DriverError, "failed recovering from a tx_timeout"),
        // The queue had its completions, and their interrupt was lost.
        own(DriverTimeout, "Recovered {#} eqes on EQ").as_warning(),
        harmless("ERR CQE on {_}: 0x"),
    ]
}
