//! What the commands that a finding suggests are aimed at.

use std::net::IpAddr;

use super::naming::switch_port;
use crate::diagnose::catalog::kind::Nature;
use crate::diagnose::catalog::local_port::LocalOptions;
use crate::diagnose::catalog::subject::{Subject, Target};
use crate::diagnose::catalog::switch_commands::Console;
use crate::diagnose::catalog::tag::Tag;
use crate::diagnose::finding::Finding;
use crate::diagnose::record::Record;
use crate::diagnose::symptom::Site;
use crate::diagnose::world::World;
use crate::diagnose::world::component::{Component, HostId};
use crate::model::fabric::PortId;
use crate::model::source::Source;
use crate::model::topic::Topic;
use crate::wire::adapter::{DeviceName, Family};
use crate::wire::fec::Fec;
use crate::wire::rate::Speed;

/// A value that these do not give, the rest hardly will.
const MAX_SYMPTOMS: usize = 16;

/// Aims commands through the local port of the scan that reaches `target`, or of the only scan.
fn with_scan(mut subject: Subject, world: &World<'_>, target: Option<PortId>) -> Subject {
    let map = &world.map;
    let mut senders = Vec::new();
    for view in map.latest_scans() {
        let Some((scan, origin)) = view.scan.as_ref().zip(view.origin) else { continue };
        senders.extend(view.planes(origin).map(|port| (scan, port)));
    }
    let sender = match target.and_then(|id| map.subnet(id)) {
        Some(subnet) => senders.iter().find(|(_, port)| map.subnet(*port) == Some(subnet)),
        None => senders.first().filter(|_| map.latest_scans().count() == 1),
    };
    let Some((scan, port)) = sender else { return subject };
    subject.local = LocalOptions {
        names_port: scan.device.is_some(),
        names_partition: scan.pkey_index.is_some(),
    };
    subject
        .with("local_device", scan.device.as_ref())
        .with("local_port", Some(port.port))
        .with("pkey_index", scan.pkey_index)
}

/// Aims commands at both ends of an Ethernet link, first at `id`.
fn with_ethernet(mut subject: Subject, world: &World<'_>, id: PortId) -> Subject {
    let network = &world.map.ethernet;
    let near =
        network.at(id).or_else(|| network.at(id.sibling(1))).filter(|_| subject.ends.is_empty());
    let far =
        near.and_then(|port| network.far(port)).filter(|it| !network.node_with(it).is_anonymous);
    for (port, [node_key, port_key]) in
        near.into_iter().chain(far).zip([["node", "interface"], ["far_node", "far_interface"]])
    {
        let node = network.node_with(port);
        let name = Some(&node.name).filter(|it| !it.contains('/') && !node.is_anonymous);
        subject.is_ethernet = true;
        subject.ends.push(if node.is_switch {
            Console::Switch(node.system)
        } else {
            Console::Host
        });
        subject = subject
            .with(node_key, name)
            .with(port_key, Some(&port.name))
            .with(if node.is_switch { "switch" } else { "peer" }, name);
    }
    subject
}

fn with_port(mut subject: Subject, world: &World<'_>, id: PortId) -> Subject {
    if world.map.is_ethernet(id.node) {
        return with_ethernet(subject, world, id);
    }
    let fabric = &world.map.fabric;
    let far = fabric.peer(id);
    let rate = fabric.link(id).and_then(|link| fabric.rate(link));
    subject.has_fec |= rate.is_some_and(|rate| rate.speed >= Speed::Fdr);
    let quality = fabric.port(id).and_then(|port| port.quality.as_deref());
    subject.has_rare_fec |= quality.is_some_and(|it| {
        matches!(it.fec, Some(Fec::LowLatencyRs | Fec::Other))
            || it.has_retransmission == Some(true)
    });
    subject.has_planes |= world.map.is_plane(id);
    subject
        .with("host", world.map.host(id.node).map(|(host, _)| host))
        .with("guid", Some(id.node))
        .with("lid", fabric.lid(id))
        .with("port", Some(id.port))
        .with("cage", world.map.mlxlink_port(id))
        .with("far_lid", far.and_then(|far| fabric.lid(far)))
        .with("far_port", far.map(|far| far.port))
        .with("peer", far.and_then(|far| world.map.host(far.node)).map(|(host, _)| host))
}

fn with_adapter(
    mut subject: Subject,
    world: &World<'_>,
    host: HostId<'_>,
    name: &str,
    port: Option<u8>,
) -> Subject {
    let Some(device) = world.view(host).and_then(|view| view.now.device(name)) else {
        return subject;
    };
    let port = device.ports.iter().find(|it| Some(it.port) == port).or(device.ports.first());
    subject.family = subject.family.or(device.family);
    let is_interface = DeviceName::classify(device.name.as_bytes()) == Some(DeviceName::Netdev);
    subject
        .with("device", Some(&device.name).filter(|_| !is_interface))
        .with("adapter", Some(&device.name))
        .with("pci", device.pci.as_ref())
        .with("netdev", port.and_then(|it| it.netdev.as_ref()))
        .with("port", port.map(|it| it.port))
}

/// The libraries that drive these adapters name no device.
fn omni_path(record: &Record<'_>) -> Option<Family> {
    let text = record.tally.sample.instance.text.to_lowercase();
    // PSM3 also runs on Ethernet, and mostly names itself or an address there.
    let is_psm2 = record.signature.source == Source::Psm
        && record.signature.device.is_none()
        && !["psm3", "ip=", "gid="].iter().any(|it| text.contains(it));
    (is_psm2 || ["hfi", "psm2", ":opx:"].iter().any(|it| text.contains(it))).then_some(Family::Hfi1)
}

/// Lustre's name for the peer, as `192.0.2.7@o2ib1`.
fn nid(record: &Record<'_>) -> Option<String> {
    let (peer, text) = (record.signature.peer.as_ref()?, &record.tally.sample.instance.text);
    let (_, rest) = text.split_once(&format!("{peer}@"))?;
    Some(format!("{peer}@{}", rest.split(|c: char| !c.is_ascii_alphanumeric()).next()?))
}

fn with_record(mut subject: Subject, world: &World<'_>, record: &Record<'_>) -> Subject {
    let (signature, management) = (record.signature, record.signature.management());
    if let Some(name) = signature.device.as_deref() {
        subject = with_adapter(subject, world, record.host, name, signature.port);
        subject = match DeviceName::classify(name.as_bytes()) {
            Some(DeviceName::Pci) => subject.with("pci", Some(name)).with("adapter", Some(name)),
            Some(DeviceName::Netdev) => subject.with("netdev", Some(name)),
            Some(DeviceName::Driver) => subject,
            // A name that says nothing of its kind is an RDMA device that was renamed.
            Some(DeviceName::Rdma) | None => {
                subject.with("device", Some(name)).with("adapter", Some(name))
            }
        };
    }
    subject.family = subject.family.or(signature.family).or_else(|| omni_path(record));
    let path = management.and_then(|it| it.dr_path.as_ref());
    let lid = management.and_then(|it| it.lid);
    if lid.is_some() && path.is_none() && signature.topic == Topic::Request {
        subject.target = subject.target.or(Some(Target::Lid));
    }
    // Standard input and the live kernel log have no file to name.
    let log = Some(record.input()).filter(|input| !input.starts_with('('));
    with_host(subject, record.peer)
        .with("port", signature.port)
        .with("nid", nid(record))
        .with("path", path)
        .with("parent_path", path.map(|path| path.prefix(path.exits().len().saturating_sub(1))))
        .with("lid", lid)
        .with("guid", management.and_then(|it| it.guid))
        .with("attribute", management.and_then(|it| it.attr_id).map(|id| format!("{:#x}", id.0)))
        .with(
            "job",
            signature.failure().and_then(|it| it.code).filter(|_| signature.topic.has_job_id()),
        )
        .with("line", Some(record.tally.sample.instance.line))
        .with("log", log)
        .with("job_log", log)
}

fn with_host(subject: Subject, peer: Option<HostId<'_>>) -> Subject {
    match peer {
        Some(HostId::Named(name)) => subject.with("peer", Some(name)),
        // A link-local address is of no use without its interface.
        Some(HostId::Address(IpAddr::V6(address))) if address.is_unicast_link_local() => subject,
        Some(HostId::Address(address)) => subject.with("peer", Some(address)),
        _ => subject,
    }
}

fn target(finding: &Finding<'_, '_>, component: Component<'_>) -> Option<Target> {
    let is_own =
        |host| finding.own().any(|it| matches!(&it.site, Site::At(own) if own.host == host));
    let is_down =
        matches!(finding.lead().kind.nature, Nature::Down | Nature::Changed | Nature::Left);
    Some(match (component, component.host()) {
        (Component::Link(_) | Component::Port(_), _) if is_down => Target::DownLink,
        (Component::Link(_) | Component::Port(_), _) => Target::Link,
        (Component::LoggedLink(_), _) => Target::LoggedLink,
        (Component::Switch(_), _) => Target::Switch,
        (_, Some(HostId::Lid(_))) => Target::Lid,
        (Component::Host(_), _) if finding.shows(Nature::Traffic) => Target::LostHost,
        (_, Some(host)) if is_own(host) => Target::OwnPort,
        (_, Some(_)) => Target::LostHost,
        (_, None) => return None,
    })
}

/// What the check of a cause at `component` is aimed at.
pub fn of(
    world: &World<'_>,
    finding: &Finding<'_, '_>,
    component: Option<Component<'_>>,
) -> Subject {
    let mut subject = Subject::default();
    if let Some(component) = component {
        subject.target = target(finding, component);
        let is_host =
            matches!(component, Component::Host(_)) || subject.target == Some(Target::LostHost);
        subject = match component.host() {
            Some(HostId::Lid(lid)) => subject.with("lid", Some(lid)),
            host => with_host(subject, host.filter(|_| is_host)),
        };
        // On Ethernet, the end that a reading points at comes first.
        let read = finding.lead().reading.as_ref().and_then(|it| it.port);
        let read = read
            .filter(|it| world.map.is_ethernet(it.node) && world.link_at(*it) == Some(component));
        if let Some(port) = read.or_else(|| switch_port(world, component)) {
            subject = with_port(subject, world, port);
        }
    }
    let mut peers = finding.own().filter_map(|symptom| Some(symptom.pair()?.1.host));
    if let (None, Some(HostId::Lid(lid))) = (subject.target, peers.next())
        && peers.all(|peer| peer == HostId::Lid(lid))
    {
        subject = subject.with("lid", Some(lid));
        subject.target = Some(Target::Lid);
    }
    for symptom in finding.own().take(MAX_SYMPTOMS) {
        let reading = symptom.reading.as_ref();
        if let Some(port) = reading.and_then(|it| it.port) {
            subject = with_port(subject, world, port);
        }
        if let Site::At(own) = &symptom.site {
            let number = reading.and_then(|it| it.port_number);
            subject =
                with_adapter(subject, world, own.host, own.device.unwrap_or_default(), number);
            if let HostId::Named(host) = own.host {
                let network = &world.map.ethernet;
                let ports = network.ports_of(host, own.device.unwrap_or_default());
                let netdev = ports.first().map(|it| &network.ports[*it].name);
                subject = subject
                    .with("netdev", netdev)
                    .with("node", Some(host).filter(|it| !it.contains('/')));
            }
        }
        if let Some(record) = symptom.records.first() {
            subject = with_record(subject, world, record);
        }
        subject.has_quality |= reading.is_some_and(|it| it.is_of_quality);
        subject.is_ethernet |= symptom.tags.has(Tag::Ethernet);
    }
    // The advice is for the program that failed, and not for the kernel that saw why.
    let logged = || finding.own().filter(|symptom| !symptom.records.is_empty());
    let failed = logged().find(|it| it.kind.nature == Nature::Traffic).or(logged().next());
    subject.program = failed.map(|symptom| symptom.records[0].signature.source);
    let read = || finding.own().find_map(|symptom| symptom.reading.as_ref()?.port);
    with_scan(subject, world, component.and_then(|it| switch_port(world, it)).or_else(read))
}
