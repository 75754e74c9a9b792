//! What only a running host can tell.

use std::net::IpAddr;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use serde::Deserialize;

use super::files::text;
use super::sysfs::verbs_file;
use crate::model::host::{Host, Obstacle};
use crate::model::unread::{ACS_SETTINGS, ETHERNET_COUNTERS, QUEUE_PAIR_OWNERS};
use crate::wire::adapter::LinkLayer;
use crate::wire::counter::Counter;
use crate::wire::id::Qpn;

const MAX_QUEUE_PAIRS: usize = 4096;

/// What a program prints, if it is installed and succeeds.
pub fn output_of(program: &str, args: &[&str]) -> Option<Vec<u8>> {
    let output = Command::new(program).args(args).stdin(Stdio::null()).output().ok()?;
    output.status.success().then_some(output.stdout)
}

fn addresses() -> Vec<IpAddr> {
    let all = nix::ifaddrs::getifaddrs().into_iter().flatten().filter_map(|interface| {
        let address = interface.address?;
        address
            .as_sockaddr_in()
            .map(|it| IpAddr::from(it.ip()))
            .or_else(|| address.as_sockaddr_in6().map(|it| it.ip().into()))
    });
    all.filter(|address| !address.is_loopback()).collect()
}

#[derive(Deserialize)]
struct QueuePair {
    ifname: String,
    lqpn: u32,
    pid: Option<u32>,
    /// Absent if the owner is dead, or in another namespace.
    comm: Option<String>,
}

/// `listing` is what `rdma -j resource show qp` prints.
fn add_queue_pairs(host: &mut Host, listing: &[u8]) {
    let Ok(pairs) = serde_json::from_slice::<Vec<QueuePair>>(listing) else {
        return host.unread.push(format!("{QUEUE_PAIR_OWNERS}, which need iproute2's rdma"));
    };
    if pairs.len() > MAX_QUEUE_PAIRS {
        let all = pairs.len();
        host.unread.push(format!("{QUEUE_PAIR_OWNERS}, past the first {MAX_QUEUE_PAIRS} of {all}"));
    }
    for pair in pairs.into_iter().take(MAX_QUEUE_PAIRS) {
        let owner = match (pair.comm, pair.pid) {
            (Some(program), Some(pid)) => format!("{program} (pid {pid})"),
            (Some(module), None) => format!("the kernel's {module}"),
            (None, _) => continue,
        };
        host.devices
            .iter_mut()
            .filter(|device| device.name == pair.ifname)
            .for_each(|device| device.queue_pairs.push((Qpn(pair.lqpn), owner.clone())));
    }
}

/// Pause and discard counters belong to the Ethernet driver, and are not in sysfs.
fn add_ethernet_counters(host: &mut Host) {
    let mut is_missed = false;
    for port in host
        .devices
        .iter_mut()
        .flat_map(|device| &mut device.ports)
        .filter(|port| port.link_layer == Some(LinkLayer::Ethernet))
    {
        let printed = port
            .netdev
            .as_deref()
            .filter(|name| !name.starts_with('-'))
            .and_then(|netdev| output_of("ethtool", &["-S", netdev]));
        is_missed |= printed.is_none();
        let printed = String::from_utf8_lossy(printed.as_deref().unwrap_or_default());
        let known = printed
            .lines()
            .filter_map(|line| line.trim().split_once(": "))
            .filter(|(name, _)| Counter::named(name).is_some());
        for (name, value) in known.filter_map(|(name, value)| Some((name, value.parse().ok()?))) {
            port.counters.entry(name.into()).or_insert(value);
        }
    }
    if is_missed {
        host.unread.push(format!("{ETHERNET_COUNTERS}, which need ethtool"));
    }
}

/// `process` is a folder of `/proc`.
pub fn add(host: &mut Host, process: &Path) {
    host.boot_id = text(Path::new("/proc/sys/kernel/random/boot_id"));
    host.addresses = addresses();
    let limits = text(&process.join("limits")).unwrap_or_default();
    host.memlock = limits.lines().find_map(|line| {
        line.strip_prefix("Max locked memory")?.split_whitespace().next()?.parse().ok()
    });
    if host.devices.is_empty() {
        return;
    }
    for device in &mut host.devices {
        let Some(file) = verbs_file(&process.join("root/sys"), &device.name) else { continue };
        device.obstacle = match process.join("root/dev/infiniband").join(file).metadata() {
            Ok(file) => {
                (file.permissions().mode() & 0o006 != 0o006).then_some(Obstacle::NotForAllUsers)
            }
            Err(_) => Some(Obstacle::NoDeviceFile),
        };
    }
    add_ethernet_counters(host);
    let listing = output_of("rdma", &["-j", "resource", "show", "qp"]);
    add_queue_pairs(host, &listing.unwrap_or_default());
    let mut addresses = host.devices.iter().filter_map(|device| device.pci.as_deref());
    if host.has_gpu_direct.is_some() && addresses.any(super::pci::is_config_hidden) {
        host.unread.push(format!("{ACS_SETTINGS}, which need root with CAP_SYS_ADMIN"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::host::Device;

    #[test]
    fn a_queue_pair_with_no_owner_hides_no_other() {
        let mut host = Host {
            devices: vec![Device { name: "mlx5_0".into(), ..Device::default() }],
            ..Host::default()
        };
        let listing = br#"[{"ifname":"mlx5_0","lqpn":7},{"ifname":"mlx5_0","lqpn":8,"pid":41,"comm":"train"}]"#;
        add_queue_pairs(&mut host, listing);
        assert_eq!(host.devices[0].queue_pairs, [(Qpn(8), "train (pid 41)".into())]);
    }

    #[test]
    fn queue_pairs_past_the_limit_are_said_to_be_unread() {
        let pairs = vec![r#"{"ifname":"mlx5_0","lqpn":7}"#; MAX_QUEUE_PAIRS + 1];
        let mut host = Host::default();
        add_queue_pairs(&mut host, format!("[{}]", pairs.join(",")).as_bytes());
        assert_eq!(host.unread, ["the owners of queue pairs, past the first 4096 of 4097"]);
    }
}
