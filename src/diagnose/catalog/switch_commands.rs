//! The command that shows something of an Ethernet port, on each system.

use crate::wire::interface::System::{self, *};

/// What runs at one end of a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Console {
    Host,
    Switch(Option<System>),
}

/// For `{show WHAT}` in a check. `PORT` stands for the port.
#[rustfmt::skip]
fn command(what: &str, console: Console) -> &'static str {
    let Console::Switch(system) = console else {
        return match what {
            "errors" => "ethtool -S PORT",
            "pauses" => "ethtool -S PORT | grep -E 'pause|pfc|xoff|stalled'",
            "priorities" => "mlnx_qos -i PORT",
            "optics" => "ethtool -m PORT",
            "neighbours" => "lldpctl",
            _ => "ip link show PORT",
        };
    };
    match (what, system) {
        ("errors", Some(Sonic)) => "'show interfaces counters -i PORT; show interfaces counters fec-stats'",
        ("errors", Some(Cumulus)) => "nv show interface PORT counters",
        ("errors", Some(Junos)) => "show interfaces PORT extensive",
        ("errors", _) => "show interface PORT counters errors",
        ("pauses", Some(Sonic)) => "'show pfc counters; show pfcwd stats'",
        ("pauses", Some(Cumulus)) => "nv show interface PORT counters qos pfc-stats",
        ("pauses", Some(Eos)) => "show priority-flow-control counters",
        ("priorities", Some(Sonic)) => "show pfc priority PORT",
        ("priorities", Some(Cumulus)) => "nv show interface PORT qos roce status",
        ("priorities", Some(Eos)) => "show priority-flow-control status",
        ("pauses", Some(Junos)) => "show interfaces PORT extensive",
        ("priorities", Some(Junos)) => "show class-of-service interface PORT",
        ("pauses" | "priorities", _) => "show interface PORT priority-flow-control",
        ("optics", Some(Sonic)) => "show interfaces transceiver eeprom --dom PORT",
        ("optics", Some(Cumulus)) => "sudo ethtool -m PORT",
        ("optics", Some(Junos)) => "show interfaces diagnostics optics PORT",
        ("optics", _) => "show interface PORT transceiver detail",
        ("neighbours", Some(Sonic)) => "show lldp table",
        ("neighbours", Some(Cumulus)) => "sudo lldpctl",
        ("neighbours", _) => "show lldp neighbors",
        (_, Some(Sonic)) => "show interfaces status PORT",
        (_, Some(Cumulus)) => "nv show interface PORT link",
        (_, Some(Junos)) => "show interfaces PORT",
        _ => "show interface PORT",
    }
}

/// `check`, or the commands for the `ends` of a link if it is `{show WHAT}`.
pub fn for_ends(check: &str, ends: &[Console]) -> String {
    let Some(what) = check.strip_prefix("{show ").and_then(|it| it.strip_suffix('}')) else {
        return check.to_owned();
    };
    if ends.is_empty() {
        return command(what, Console::Host).replace("PORT", "{netdev}");
    }
    let on_end = |(console, side): (&Console, &str)| {
        let command = command(what, *console).replace("PORT", &format!("{{{side}interface}}"));
        format!("ssh {{{side}node}} {command}")
    };
    Vec::from_iter(ends.iter().zip(["", "far_"]).map(on_end)).join("; ")
}
