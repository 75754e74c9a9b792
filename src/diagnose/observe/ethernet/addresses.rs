//! Hosts that answer ARP on the wrong adapter, and jobs whose GIDs cannot cross a router.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use super::seen::Scene;
use crate::diagnose::catalog::ethernet::{FLUX, SHARED_SUBNET, UNROUTABLE_GID};
use crate::diagnose::catalog::kind::Kind;
use crate::diagnose::observe::host::IDLE_TOLERANCE;
use crate::diagnose::record::Record;
use crate::diagnose::symptom::{Reading, Symptom};
use crate::diagnose::world::ethernet::{Node, Port};
use crate::model::host::Gid;
use crate::model::incident::Severity::{self, Info, Warning};
use crate::wire::mac::Mac;

/// A setting that is harmless in some networks, and explains a failure in others.
fn weak_spot<'a>(scene: Scene<'a>, kind: Kind, port: &'a Port<'a>, text: String) -> Symptom<'a> {
    let reading = Reading { names_adapter: true, ..scene.told(port, text, &[]) };
    Symptom {
        tolerance: Some(IDLE_TOLERANCE),
        ..scene.symptom(kind, scene.at_host(port), Info, reading)
    }
}

/// The ports whose addresses a neighbour has learnt under the MAC address of a sibling.
fn answered_by_sibling(scene: Scene<'_>) -> BTreeMap<usize, String> {
    let (network, mut found) = (scene.network, BTreeMap::new());
    for node in &network.nodes {
        let latest = node
            .sources
            .iter()
            .rev()
            .filter_map(|it| it.content)
            .find(|it| it.interfaces.iter().any(|it| !it.arp.is_empty()));
        let mut first: BTreeMap<Mac, (IpAddr, usize)> = BTreeMap::new();
        for (address, mac) in
            latest.into_iter().flat_map(|it| &it.interfaces).flat_map(|it| &it.arp)
        {
            let Some(index) =
                network.with_address(*address).filter(|it| network.ports[*it].device.is_some())
            else {
                continue;
            };
            let port = &network.ports[index];
            let (other_address, other) = *first.entry(*mac).or_insert((*address, index));
            let own_mac = |index: &usize| network.ports[*index].latest(|it| it.mac);
            let sibling = network.node_with(port).ports.iter().find(|it| own_mac(it) == Some(*mac));
            let text = match sibling {
                _ if own_mac(&index) == Some(*mac) => continue,
                Some(sibling) => format!("the MAC address of {}", network.ports[*sibling].name),
                None if other != index
                    && network.ports[other].node == port.node
                    && own_mac(&index).is_none() =>
                {
                    format!("the same MAC address as {other_address}")
                }
                None => continue,
            };
            found.insert(
                index,
                format!(
                    "{} has learnt {address}, which is on {}, under {text}",
                    node.name,
                    scene.place(port)
                ),
            );
        }
    }
    found
}

fn shared_subnet<'a>(scene: Scene<'a>, node: &Node<'a>) -> Option<Symptom<'a>> {
    let network = scene.network;
    let ports: Vec<usize> =
        node.ports.iter().copied().filter(|it| network.ports[*it].device.is_some()).collect();
    let strictness = |name: &str| {
        node.interfaces().rev().filter(|it| it.name == name).find_map(|it| it.has_strict_arp)
    };
    let everywhere =
        node.defaults.iter().rev().find_map(|it| it.has_strict_arp).filter(|it| !it)?;
    let is_lax = |it: &&usize| {
        !strictness(&network.ports[**it].name).unwrap_or(everywhere)
            && network.ports[**it].latest(|it| it.master.as_ref()).is_none()
    };
    let subnets: Vec<_> = ports
        .iter()
        .filter(is_lax)
        .flat_map(|it| network.subnets(*it).map(|subnet| (*it, subnet)))
        .collect();
    subnets.iter().find_map(|(index, subnet)| {
        let (other, _) = subnets.iter().find(|(other, it)| {
            other != index && it.address != subnet.address && subnet.contains(it.address)
        })?;
        let (port, other) = (&network.ports[*index], &network.ports[*other]);
        let text = format!(
            "{} and {} are both in {subnet}, and arp_ignore is 0",
            scene.place(port),
            other.name
        );
        Some(weak_spot(scene, SHARED_SUBNET, port, text))
    })
}

fn describe(gid: Option<&Gid>) -> String {
    match gid {
        None => "is not in its table".to_owned(),
        Some(it) if !it.is_roce_v2 => format!("is RoCE v1 ({})", it.gid.to_canonical()),
        Some(it) => format!("is link-local ({})", it.gid),
    }
}

/// The adapters that failed, or their peers, on which the job's GID is not one that routers pass.
fn wrong_gids<'a>(scene: Scene<'a>, records: &[Record<'a>]) -> Vec<Symptom<'a>> {
    let (world, mut found) = (scene.world, BTreeMap::new());
    let mut seen = BTreeSet::new();
    for record in records
        .iter()
        .filter(|it| it.severity == Severity::Error && !scene.network.ports.is_empty())
    {
        let ends = [
            (Some(record.host), record.signature.addresses().and_then(|it| it.gid)),
            (record.peer, None),
        ];
        for (host, used) in ends {
            let Some(view) = host
                .and_then(|it| world.view(it))
                .filter(|_| seen.insert((host, record.device, record.input())))
            else {
                continue;
            };
            let name = view.now.name.as_str();
            let told = world.facts.gid_index(record.input(), name);
            for (device, port) in
                view.now.ports().filter(|(it, _)| record.device.is_none_or(|name| it.goes_by(name)))
            {
                let Some(right) = port
                    .gids
                    .iter()
                    .filter(|it| it.is_routable())
                    .max_by_key(|it| it.gid.to_ipv4_mapped().is_some())
                else {
                    continue;
                };
                let by_address =
                    || port.gids.iter().rfind(|it| Some(it.gid) == used).map(|it| it.index);
                let Some(index) = told.or_else(by_address) else { continue };
                let gid = port.gids.iter().find(|it| it.index == index);
                // A list of one GID was picked from the table.
                if gid.map_or(view.now.is_whole || port.gids.len() > 1, |it| !it.is_routable()) {
                    let text = format!(
                        "The job uses GID index {index}, which on {name} {} {}; index {} is RoCE v2 with {}",
                        device.name,
                        describe(gid),
                        right.index,
                        right.gid.to_canonical()
                    );
                    found.extend(
                        scene
                            .network
                            .ports_of(name, &device.name)
                            .first()
                            .map(|port| (*port, text)),
                    );
                }
            }
        }
    }
    found
        .into_iter()
        .map(|(port, text)| weak_spot(scene, UNROUTABLE_GID, &scene.network.ports[port], text))
        .collect()
}

pub fn symptoms<'a>(scene: Scene<'a>, records: &[Record<'a>]) -> Vec<Symptom<'a>> {
    let mut symptoms = wrong_gids(scene, records);
    let mut shown = BTreeSet::new();
    for (index, text) in answered_by_sibling(scene) {
        let port = &scene.network.ports[index];
        shown.insert(port.node);
        symptoms.push(scene.symptom(
            FLUX,
            scene.at_host(port),
            Warning,
            scene.told(port, text, &[]),
        ));
    }
    let others = scene
        .network
        .nodes
        .iter()
        .enumerate()
        .filter(|(index, it)| !it.is_switch && !shown.contains(index));
    symptoms.extend(others.filter_map(|(_, node)| shared_subnet(scene, node)));
    symptoms
}
