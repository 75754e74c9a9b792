//! A site file that describes the hosts and the fabric as they are.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::terminal::is_unprintable;
use crate::diagnose::parts::Parts;
use crate::diagnose::words::fold;
use crate::diagnose::world::World;
use crate::model::fabric::{Link, PortId, PortState};
use crate::model::host::{Device, Host, HostPort};

/// The lines of an entry, after its hosts.
type Keys = Vec<String>;

fn key(name: &str, text: &str) -> String {
    format!("{name} = {}", toml::Value::from(text))
}

/// Whether a list gives it back as it is.
fn is_plain(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

fn settings(device: &Device, port: &HostPort) -> Keys {
    let firmware = device.firmware.as_ref().filter(|it| !it.contains(is_unprintable));
    let keys = [
        port.rate.filter(|rate| *rate > 0.0).map(|rate| format!("rate = {rate}")),
        firmware.map(|firmware| key("firmware", firmware)),
        device.pcie_link.filter(|it| it.speed > 0.0).map(|it| format!("pcie_speed = {}", it.speed)),
        device.pcie_link.filter(|it| it.lanes > 0).map(|it| format!("pcie_width = {}", it.lanes)),
        port.netdev_mtu.filter(|mtu| *mtu > 0).map(|mtu| format!("mtu = {mtu}")),
    ];
    keys.into_iter().flatten().collect()
}

/// One entry for each set of like adapters.
fn entries(host: &Host) -> Vec<Keys> {
    // Virtual functions come and go, and have no PCIe link of their own.
    let has_pcie = host.devices.iter().any(|device| device.pcie_link.is_some());
    let is_meant = |(device, port): &(&Device, &HostPort)| {
        port.state == Some(PortState::Active)
            && is_plain(&device.name)
            && !device.is_smi()
            && device.pcie_link.is_some() == has_pcie
    };
    let mut alike: BTreeMap<Keys, Vec<&str>> = BTreeMap::new();
    for (device, port) in host.ports().filter(is_meant) {
        alike.entry(settings(device, port)).or_default().push(&device.name);
    }
    let entry = |(settings, names): (Keys, Vec<&str>)| {
        let ports = format!("ports = {}", names.len());
        [vec![key("devices", &fold(names)), ports], settings].concat()
    };
    alike.into_iter().map(entry).collect()
}

fn write_table(out: &mut dyn Write, table: &str, keys: &[String]) -> io::Result<()> {
    writeln!(out, "\n[[{table}]]\n{}", keys.join("\n"))
}

/// One end of a cable: a node, and a port or an adapter on it.
#[derive(Clone, PartialEq)]
struct End {
    node: String,
    port: Option<String>,
}

/// Whether `next` is `name` with its last number raised by one.
fn follows(name: &str, next: &str) -> bool {
    let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let digits = &name[prefix.len()..];
    let raised =
        digits.parse::<u16>().map(|it| format!("{prefix}{:01$}", u32::from(it) + 1, digits.len()));
    is_plain(name) && !name.starts_with("0x") && raised.is_ok_and(|raised| raised == next)
}

impl End {
    fn new(world: &World<'_>, parts: &Parts<'_>, id: PortId) -> Self {
        let map = &world.map;
        if let Some((host, device)) = map.host(id.node)
            && is_plain(host)
            && device.is_none_or(|it| is_plain(it) && !it.starts_with(|c: char| c.is_ascii_digit()))
        {
            return Self { node: host.to_owned(), port: device.map(str::to_owned) };
        }
        let is_safe = |name: &String| !name.contains(['[', ']']) && !name.contains(is_unprintable);
        let node = parts.node_names(id.node).into_iter().find(is_safe).unwrap_or_default();
        Self { node, port: Some(map.end(id).interface.unwrap_or_else(|| id.port.to_string())) }
    }

    fn has_next_port(&self, next: &Self) -> bool {
        let ports = self.port.as_ref().zip(next.port.as_ref());
        self.node == next.node && ports.is_some_and(|(port, next)| follows(port, next))
    }

    fn has_next_node(&self, next: &Self) -> bool {
        self.port == next.port && follows(&self.node, &next.node)
    }
}

/// A run of ends, of one node or of one port, as a list.
fn list<'e>(ends: impl Iterator<Item = &'e End> + Clone) -> String {
    let nodes = fold(ends.clone().map(|end| end.node.as_str()));
    let ports = Vec::from_iter(ends.filter_map(|end| end.port.as_deref()));
    match ports[..] {
        [] => nodes,
        [first, .., last] if first != last && first.parse::<u16>().is_ok() => {
            format!("{nodes}:[{first}-{last}]")
        }
        _ => format!("{nodes}:{}", fold(ports)),
    }
}

struct Cable {
    from: End,
    to: End,
    rate: Option<f64>,
}

fn write_cables(out: &mut dyn Write, world: &World<'_>) -> io::Result<()> {
    let (map, parts) = (&world.map, Parts::of(&world.map));
    let is_cable = |link: &Link| {
        let [near, far] = map.oriented(*link);
        // An adapter that names no host may be a switch's own, and a GUID outlives no repair.
        let is_named = map.fabric.is_switch(far.node) || map.host(far.node).is_some();
        map.fabric.is_switch(near.node) && is_named && !map.changes.gone.contains(link)
    };
    let mut links: Vec<_> =
        map.fabric.links().filter(is_cable).map(|it| (map.oriented(it), it)).collect();
    links.sort_by_key(|([near, _], _)| (map.name(near.node), *near));
    let cable = |([near, far], link): ([PortId; 2], Link)| Cable {
        from: End::new(world, &parts, near),
        to: End::new(world, &parts, far),
        rate: map.fabric.rate(link).map(|rate| rate.nominal()),
    };
    let cables: Vec<Cable> = links.into_iter().map(cable).collect();
    let mut rest = &cables[..];
    while !rest.is_empty() {
        let length = |goes_on: fn(&End, &End) -> bool| {
            let is_run = |pair: &&[Cable]| {
                let [one, next] = [&pair[0], &pair[1]];
                one.rate == next.rate
                    && one.from.has_next_port(&next.from)
                    && goes_on(&one.to, &next.to)
            };
            1 + rest.windows(2).take_while(is_run).count()
        };
        let run;
        (run, rest) = rest.split_at(length(End::has_next_node).max(length(End::has_next_port)));
        let mut keys = vec![
            key("from", &list(run.iter().map(|it| &it.from))),
            key("to", &list(run.iter().map(|it| &it.to))),
        ];
        keys.extend(run[0].rate.map(|rate| format!("rate = {rate}")));
        write_table(out, "cables", &keys)?;
    }
    Ok(())
}

/// Whether there is anything to write.
pub fn has_subject(world: &World<'_>) -> bool {
    world.map.fabric.links().next().is_some()
        || world.hosts.values().any(|view| !entries(&view.now).is_empty())
}

pub fn write(out: &mut dyn Write, world: &World<'_>) -> io::Result<()> {
    writeln!(out, "# What ibwhy holds this cluster to. Run `ibwhy site check` after an edit.")?;
    let mut hosts: BTreeMap<Keys, Vec<&str>> = BTreeMap::new();
    for (name, view) in &world.hosts {
        entries(&view.now).into_iter().for_each(|keys| hosts.entry(keys).or_default().push(name));
    }
    for (keys, names) in hosts {
        // Output that names no host stands for every host.
        let is_named = names.iter().all(|name| is_plain(name));
        let hosts = Vec::from_iter(is_named.then(|| key("hosts", &fold(names))));
        write_table(out, "expect", &[hosts, keys].concat())?;
    }
    write_cables(out, world)
}
