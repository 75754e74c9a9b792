//! A component as a suspect, and as a key.

use crate::diagnose::catalog::cause::Scope;
use crate::diagnose::catalog::kind::Nature;
use crate::diagnose::finding::Finding;
use crate::diagnose::world::World;
use crate::diagnose::world::component::{Component, HostId};
use crate::diagnose::world::map::short_name;
use crate::model::Name;
use crate::model::fabric::PortId;
use crate::model::incident::{CauseClass, End, Suspect};
use crate::model::logged_link::LoggedEnd;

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

pub fn logged_end(world: &World<'_>, end: &LoggedEnd) -> End {
    let name =
        world.evidence.names.get(&end.guid).map_or(short_name(&end.description), Name::as_str);
    End { guid: Some(end.guid), port: Some(end.port), name: name.to_owned(), interface: None }
}

pub fn suspect(world: &World<'_>, component: Component<'_>) -> Option<Suspect> {
    match component {
        Component::Link(link) => Some(world.map.cable(world.graph.link(link))),
        Component::LoggedLink(link) => {
            Some(Suspect::Link { ends: link.ends.each_ref().map(|end| logged_end(world, end)) })
        }
        Component::Port(port) => Some(Suspect::Port { ends: [world.map.end(port)] }),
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
        Component::Port(port) => Some(port),
        Component::Switch(node) => Some(PortId { node: world.graph.guid(node), port: 0 }),
        Component::Host(_) => world.map.fabric.peer(*world.ports_of(component).first()?),
        _ => None,
    }
}

/// What is wrong, in a word that stays the same when the guess at the cause changes.
pub fn family(finding: &Finding<'_, '_>) -> &'static str {
    let is_setting = finding.cause().is_none_or(|cause| {
        cause.scope == Scope::Usage
            || cause.class == CauseClass::Config && finding.shows(Nature::Blocked)
    });
    match finding.lead().kind.nature {
        _ if is_setting && finding.part().is_some() => "setting",
        Nature::Death | Nature::Flapping | Nature::Down | Nature::Changed | Nature::Left => "down",
        Nature::Slow => "rate",
        Nature::Loss
        | Nature::Blocked
        | Nature::Damage
        | Nature::Local
        | Nature::Traffic
        | Nature::Background => "errors",
    }
}

/// Names a fault from one report to the next. It holds no display name, as those get edited.
pub fn key(finding: &Finding<'_, '_>, suspect: Option<&Suspect>) -> String {
    let part = match suspect {
        Some(Suspect::Link { ends }) => {
            let mut ports = ends.each_ref().map(End::key);
            ports.sort();
            format!("link/{}", ports.join("-"))
        }
        Some(Suspect::Node { ends: [node] }) => format!("node/{}", node.key()),
        Some(Suspect::Port { ends: [port] }) => format!("port/{}", port.key()),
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
