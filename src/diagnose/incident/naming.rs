//! A component as a suspect, as a key, and as what a command is aimed at.

use crate::diagnose::catalog::cause::Scope;
use crate::diagnose::catalog::kind::Nature;
use crate::diagnose::catalog::subject::Subject;
use crate::diagnose::catalog::tag::Tag;
use crate::diagnose::finding::Finding;
use crate::diagnose::record::Record;
use crate::diagnose::symptom::Site;
use crate::diagnose::world::World;
use crate::diagnose::world::component::{Component, HostId};
use crate::model::fabric::PortId;
use crate::model::incident::Suspect;
use crate::model::source::Source;
use crate::wire::adapter::DeviceName;

fn host_suspect(world: &World<'_>, host: HostId<'_>, device: Option<&str>) -> Option<Suspect> {
    Some(match host {
        HostId::Named(name) => {
            Suspect::Host { host: name.to_owned(), device: device.map(str::to_owned) }
        }
        HostId::Node(node) => Suspect::Node { ends: [world.map.node(world.graph.guid(node))] },
        HostId::Address(address) => Suspect::Address { lid: None, address: Some(address) },
        HostId::Lid(lid) => Suspect::Address { lid: Some(lid.0), address: None },
        HostId::WriterOf(_) => return None,
    })
}

pub fn suspect(world: &World<'_>, component: Component<'_>) -> Option<Suspect> {
    match component {
        Component::Link(link) => Some(world.map.cable(world.graph.link(link))),
        Component::Switch(node) => host_suspect(world, HostId::Node(node), None),
        Component::Host(host) => host_suspect(world, host, None),
        Component::Adapter(host, device) | Component::HostLink(host, device) => {
            host_suspect(world, host, device)
        }
        Component::Manager | Component::Job(_) | Component::Unplaced(_) => None,
    }
}

pub fn host_label(world: &World<'_>, host: HostId<'_>) -> Option<String> {
    host_suspect(world, host, None).map(|suspect| suspect.to_string())
}

/// The switch port by which a component is reached.
pub fn switch_port(world: &World<'_>, component: Component<'_>) -> Option<PortId> {
    match component {
        Component::Link(link) => Some(world.ends(link)[0]),
        Component::Switch(node) => Some(PortId { node: world.graph.guid(node), port: 0 }),
        Component::Host(_) => world.map.fabric.peer(*world.ports_of(component).first()?),
        _ => None,
    }
}

/// What is wrong, in a word that stays the same when the guess at the cause changes.
pub fn family(finding: &Finding<'_, '_>) -> &'static str {
    let is_setting = finding.cause().is_none_or(|cause| cause.scope == Scope::Usage);
    match finding.lead().kind.nature {
        _ if is_setting && finding.part().is_some() => "setting",
        Nature::Death | Nature::Flapping | Nature::Down | Nature::Changed | Nature::Left => "down",
        Nature::Slow => "rate",
        Nature::Loss | Nature::Damage | Nature::Local | Nature::Traffic | Nature::Background => {
            "errors"
        }
    }
}

/// Names a fault from one report to the next. It holds no display name, as those get edited.
pub fn key(finding: &Finding<'_, '_>, suspect: Option<&Suspect>) -> String {
    let part = match suspect {
        Some(Suspect::Link { ends }) => {
            let mut ports =
                ends.each_ref().map(|end| format!("{}:{}", end.guid, end.port.unwrap_or(0)));
            ports.sort();
            format!("link/{}", ports.join("-"))
        }
        Some(Suspect::Node { ends: [node] }) => format!("node/{}", node.guid),
        Some(Suspect::Host { host, device: Some(device) }) => format!("adapter/{host}:{device}"),
        Some(Suspect::Host { host, device: None }) => format!("host/{host}"),
        Some(address @ Suspect::Address { .. }) => {
            format!("address/{}", address.to_string().replace(' ', "-"))
        }
        None => {
            let words = finding.lead().kind.title.split(|c: char| !c.is_alphanumeric());
            let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
            return format!("symptom/{}", words.join("-").to_lowercase());
        }
    };
    format!("{part}/{}", family(finding))
}

fn with_port(subject: Subject, world: &World<'_>, id: PortId) -> Subject {
    let fabric = &world.map.fabric;
    let far = fabric.peer(id);
    subject
        .with("guid", Some(id.node))
        .with("lid", fabric.lid(id))
        .with("port", Some(id.port))
        .with("far_lid", far.and_then(|far| fabric.lid(far)))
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
    subject
        .with("device", Some(&device.name))
        .with("pci", device.pci.as_ref())
        .with("netdev", port.and_then(|it| it.netdev.as_ref()))
        .with("port", port.map(|it| it.port))
}

fn with_record(mut subject: Subject, world: &World<'_>, record: &Record<'_>) -> Subject {
    let (signature, management) = (record.signature, record.signature.management());
    if let Some(name) = signature.device.as_deref() {
        subject = with_adapter(subject, world, record.host, name, signature.port);
        subject = match DeviceName::classify(name.as_bytes()) {
            Some(DeviceName::Pci) => subject.with("pci", Some(name)),
            Some(DeviceName::Netdev) => subject.with("netdev", Some(name)),
            Some(DeviceName::Driver) => subject,
            // A name that says nothing of its kind is an RDMA device that was renamed.
            Some(DeviceName::Rdma) | None => subject.with("device", Some(name)),
        };
    }
    subject.family = subject.family.or(signature.family);
    let path = management.and_then(|it| it.dr_path.as_ref());
    let lid = management.and_then(|it| it.lid);
    // Standard input and the live kernel log have no file to name.
    let log = Some(record.input()).filter(|input| !input.starts_with('('));
    with_host(subject, record.peer)
        .with("port", signature.port)
        .with("path", path)
        .with("parent_path", path.map(|path| path.prefix(path.exits().len().saturating_sub(1))))
        .with("lid", lid)
        .with("silent_lid", lid.filter(|_| path.is_none()))
        .with("guid", management.and_then(|it| it.guid))
        .with("attribute", management.and_then(|it| it.attr_id).map(|id| format!("{:#x}", id.0)))
        .with(
            "job",
            signature
                .failure()
                .and_then(|it| it.code)
                .filter(|_| signature.source == Source::Slurm),
        )
        .with("log", log)
        .with("job_log", log)
}

fn with_host(subject: Subject, peer: Option<HostId<'_>>) -> Subject {
    match peer {
        Some(HostId::Named(name)) => subject.with("peer", Some(name)),
        Some(HostId::Address(address)) => subject.with("peer", Some(address)),
        _ => subject,
    }
}

/// What the check of a cause at `component` is aimed at.
pub fn subject(
    world: &World<'_>,
    finding: &Finding<'_, '_>,
    component: Option<Component<'_>>,
) -> Subject {
    const MAX_SYMPTOMS: usize = 16;
    let (mut subject, fabric) = (Subject::default(), &world.map.fabric);
    let host = component.and_then(Component::host);
    let is_own =
        |host| finding.own().any(|it| matches!(&it.site, Site::At(own) if own.host == host));
    let is_peer =
        |host| finding.own().any(|it| it.pair().is_some_and(|(_, peer)| peer.host == host));
    if let Some(port) = component.and_then(|it| switch_port(world, it)) {
        subject = with_port(subject, world, port);
        let is_down =
            [Nature::Down, Nature::Changed, Nature::Left].iter().any(|it| finding.shows(*it));
        subject = match component {
            Some(Component::Link(_)) if is_down && !finding.shows(Nature::Flapping) => {
                subject.with("down_at", Some(port.node))
            }
            Some(Component::Link(_)) => {
                subject.with("far_port", fabric.peer(port).map(|far| far.port))
            }
            Some(Component::Switch(_)) => subject.with("switch_lid", fabric.lid(port)),
            _ => subject,
        };
    }
    subject = match host {
        Some(HostId::Lid(lid)) => subject.with("peer_lid", Some(lid)),
        Some(host) if is_own(host) => with_host(
            subject,
            Some(host).filter(|it| is_peer(*it) || matches!(component, Some(Component::Host(_)))),
        )
        .with("own_port", Some("")),
        Some(host) => with_host(subject, Some(host)).with("lost_host", host_label(world, host)),
        None => subject,
    };
    for symptom in finding.own().take(MAX_SYMPTOMS) {
        let reading = symptom.reading.as_ref();
        if let Some(port) = reading.and_then(|it| it.port) {
            subject = with_port(subject, world, port);
        }
        if let Site::At(own) = &symptom.site {
            let number = reading.and_then(|it| it.port_number);
            subject =
                with_adapter(subject, world, own.host, own.device.unwrap_or_default(), number);
        }
        if let Some(record) = symptom.records.first() {
            subject = with_record(subject, world, record);
        }
        subject = subject.with("ethernet", symptom.tags.has(Tag::Ethernet).then_some(""));
    }
    let mut records = finding.own().filter_map(|symptom| symptom.records.first());
    let of_traffic = finding.own().find(|it| it.kind.nature == Nature::Traffic);
    subject.program =
        of_traffic.map(|it| &it.records[0]).or(records.next()).map(|it| it.signature.source);
    subject
}
