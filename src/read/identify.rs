//! Which of the tools' listings are of one host, going by their adapters' GUIDs.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::tool::name_by_path;
use crate::model::host::{Device, Host, short};
use crate::model::{InputName, Name};
use crate::wire::adapter::Family;
use crate::wire::id::Guid;

/// Some adapters report zero.
fn guids(device: &Device) -> impl Iterator<Item = Guid> {
    let of_ports = device.ports.iter().filter_map(|port| port.guid);
    device.guid.into_iter().chain(of_ports).filter(|guid| guid.0 != 0)
}

fn are_different(a: &Device, b: &Device) -> bool {
    let differ = |a: Option<Guid>, b: Option<Guid>| a.zip(b).is_some_and(|(a, b)| a != b);
    let mut pairs = a.ports.iter().zip(&b.ports).filter(|(a, b)| a.port == b.port);
    differ(a.guid, b.guid) || pairs.any(|(a, b)| differ(a.guid, b.guid))
}

/// The adapters of the hosts that listings name.
pub struct Claims {
    owners: BTreeMap<Guid, String>,
    devices: BTreeMap<(String, String), Device>,
}

impl Claims {
    pub fn of(listings: &[(InputName, Host)]) -> Self {
        let (mut owners, mut devices) = (BTreeMap::new(), BTreeMap::new());
        for (_, host) in listings.iter().filter(|(_, host)| host.is_named()) {
            let name = short(&host.name).to_owned();
            for device in host.devices.iter().filter(|device| guids(device).next().is_some()) {
                owners.extend(guids(device).map(|guid| (guid, name.clone())));
                devices.insert((name.clone(), device.name.clone()), device.clone());
            }
        }
        Self { owners, devices }
    }

    /// Whether `listing` may be of the host `name`, going by its GUIDs.
    pub fn allow(&self, listing: &Host, name: &str) -> bool {
        listing.devices.iter().all(|device| {
            let known = self.devices.get(&(short(name).to_owned(), device.name.clone()));
            guids(device).filter_map(|guid| self.owners.get(&guid)).all(|it| it == short(name))
                && !known.is_some_and(|known| are_different(known, device))
        })
    }
}

/// Hosts may share a name, and a prompt may have been missed. A listing that gives a host's device
/// another GUID is of another host, and goes by its file.
fn part_namesakes(listings: &mut [&mut (InputName, Host)]) {
    let mut known: BTreeMap<(String, String), Device> = BTreeMap::new();
    let mut parted: BTreeMap<InputName, usize> = BTreeMap::new();
    for (input, host) in listings.iter_mut().map(|it| &mut **it).filter(|it| it.1.is_named()) {
        let key = |device: &Device| (short(&host.name).to_owned(), device.name.clone());
        let is_another =
            |device| known.get(&key(device)).is_some_and(|it| are_different(it, device));
        if host.devices.iter().any(is_another) {
            let count = parted.entry(input.clone()).or_insert(1);
            *count += 1;
            host.name = format!("{}#{count}", name_by_path(input));
        } else {
            for device in host.devices.iter().filter(|device| guids(device).next().is_some()) {
                known.entry(key(device)).or_insert_with(|| device.clone());
            }
        }
    }
}

/// A listing that names no host takes the name of another that shows one of its adapters.
fn join_unnamed(listings: &mut [&mut (InputName, Host)]) {
    listings.sort_by_key(|(_, host)| !host.is_named());
    let mut owners: BTreeMap<Guid, String> = BTreeMap::new();
    let mut aliases: BTreeMap<String, String> = BTreeMap::new();
    for (_, host) in listings.iter().map(|it| &**it) {
        let own = || host.devices.iter().flat_map(guids);
        let owner = own().find_map(|guid| owners.get(&guid)).filter(|_| !host.is_named());
        if let Some(owner) = owner {
            aliases.entry(host.name.clone()).or_insert_with(|| owner.clone());
        }
        let name = aliases.get(&host.name).unwrap_or(&host.name);
        own().for_each(|guid| _ = owners.entry(guid).or_insert_with(|| name.clone()));
    }
    for (_, host) in listings.iter_mut().map(|it| &mut **it) {
        if let Some(alias) = aliases.get(&host.name) {
            host.name.clone_from(alias);
        }
    }
}

/// `ethtool` calls an adapter by its interface. Another listing of its host may give its RDMA name.
fn name_interfaces(listings: &mut [&mut (InputName, Host)]) {
    let is_interface = |device: &Device| matches!(&device.ports[..], [only] if only.netdev.as_ref() == Some(&device.name));
    let mut names: FxHashMap<(Name, Name), (String, u8)> = FxHashMap::default();
    for (_, host) in listings.iter().map(|it| &**it) {
        for (device, port) in
            host.ports().filter(|(it, _)| !is_interface(it) && it.known_name().is_some())
        {
            let key = port.netdev.as_ref().map(|netdev| (host.name.as_str().into(), netdev.into()));
            names.extend(key.map(|key| (key, (device.name.clone(), port.port))));
        }
    }
    for (_, host) in listings.iter_mut().map(|it| &mut **it) {
        for device in host.devices.iter_mut().filter(|it| is_interface(it)) {
            if let Some((name, port)) =
                names.get(&(host.name.as_str().into(), device.name.as_str().into()))
            {
                (device.family, device.ports[0].port) = (Family::from_name(name), *port);
                device.name.clone_from(name);
            }
        }
    }
}

/// Gives the listings of one host one name, and those of different hosts different names.
pub fn identify_hosts(hosts: &mut [(InputName, Host)]) {
    let mut listings: Vec<_> = hosts.iter_mut().filter(|(_, host)| !host.is_whole).collect();
    part_namesakes(&mut listings);
    join_unnamed(&mut listings);
    name_interfaces(&mut listings);
}
