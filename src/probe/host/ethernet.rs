//! What a running host tells of the Ethernet under its RoCE ports.

use std::path::Path;

use super::files::text;
use super::live::output_of;

/// As JSON, in which a neighbour's words cannot pass for lines of their own.
const LISTINGS: [&[&str]; 4] =
    [&["address"], &["route", "show", "table", "all"], &["neighbour"], &["rule"]];

fn add(session: &mut Vec<u8>, program: &str, args: &[&str]) -> bool {
    let Some(output) = output_of(program, args) else { return false };
    session.extend(format!("root@host:~# {program} {}\n", args.join(" ")).bytes());
    session.extend(output.into_iter().chain([b'\n']));
    true
}

/// Its interfaces, routes and neighbours, as a terminal would show them. None without `ip`.
pub fn interfaces() -> Option<Vec<u8>> {
    let mut session = Vec::new();
    for listing in LISTINGS {
        add(&mut session, "ip", &[&["-json", "-pretty"], listing].concat()).then_some(())?;
    }
    // Few hosts run lldpd.
    add(&mut session, "lldpctl", &["-f", "json0"]);
    Some(session)
}

/// The PFC and the DSCPs of these ports, where their drivers have DCB.
pub fn priorities<'a>(ports: impl IntoIterator<Item = &'a str>) -> Vec<u8> {
    let mut session = Vec::new();
    for port in ports {
        if add(&mut session, "dcb", &["pfc", "show", "dev", port]) {
            add(&mut session, "dcb", &["-N", "app", "show", "dev", port]);
        }
    }
    session
}

/// Whether the interface answers ARP only for its own addresses.
pub fn has_strict_arp(interface: &str) -> Option<bool> {
    let folder = Path::new("/proc/sys/net/ipv4/conf").join(interface);
    let is_set = |name| Some(text(&folder.join(name))? != "0");
    Some(is_set("arp_ignore")? || is_set("arp_filter")?)
}

/// The DSCP that MLNX_OFED forces on a port's traffic, if one is set.
pub fn forced_dscp(device: &str, port: u8) -> Option<u8> {
    let path = format!("/sys/class/infiniband/{device}/tc/{port}/traffic_class");
    let rules = text(Path::new(&path))?;
    let class: u8 = rules.lines().find_map(|it| it.strip_prefix("Global tclass="))?.parse().ok()?;
    Some(class / 4)
}
