//! An incident in one line: what broke, if that is known, else what was seen.

use super::group::{Group, is_pinpointed};
use super::naming::{host_label, suspect, switch_port};
use crate::diagnose::catalog::headlines::{self, OVERLOADED_MANAGER};
use crate::diagnose::catalog::kind::Nature;
use crate::diagnose::record::count;
use crate::diagnose::symptom::{Site, Symptom};
use crate::diagnose::words::{after, capitalised, few, filled};
use crate::diagnose::world::World;
use crate::diagnose::world::component::Component;
use crate::diagnose::world::graph::NodeId;
use crate::model::incident::Suspect;
use crate::model::source::Source;
use crate::model::topic::Topic;
use crate::wire::number::{counted, grouped};
use crate::wire::xid::Xid;

/// The switch that several links, and no other parts, all end at.
fn shared_switch(world: &World<'_>, part: Component<'_>, ties: &[Component<'_>]) -> Option<NodeId> {
    let ends_at = |part: &Component<'_>, switch| matches!(part, Component::Link(link) if world.graph.switches_of(*link).any(|it| it == switch));
    let Component::Link(link) = part else { return None };
    let mut switches =
        world.graph.switches_of(link).filter(|it| ties.iter().all(|tie| ends_at(tie, *it)));
    // Parallel cables share both their switches, and the first is as good a name as any.
    switches.next().filter(|_| switches.next().is_none())
}

/// How often the link changed, by the switch that told most.
fn changes(group: &Group<'_, '_>) -> u64 {
    let flaps = group.symptoms().filter(|symptom| symptom.kind.nature == Nature::Flapping);
    flaps.map(|it| it.reading.as_ref().map_or(count(&it.records), |it| it.count)).max().unwrap_or(0)
}

/// Which Xid it was, or which process was killed.
fn particular(symptom: &Symptom<'_>) -> Option<String> {
    let signature = symptom.records.first()?.signature;
    let failure = signature.failure()?;
    match signature.topic {
        Topic::GpuXid => {
            failure.code.map(|code| format!("Xid {code}{}", after(", ", Xid(code).meaning())))
        }
        Topic::OutOfMemory | Topic::Exception if signature.source != Source::Slurm => {
            failure.about.as_ref().map(ToString::to_string)
        }
        _ => None,
    }
}

fn of_part(world: &World<'_>, group: &Group<'_, '_>, ties: &[Component<'_>]) -> Option<String> {
    let finding = Some(group.first()).filter(|finding| is_pinpointed(finding))?;
    let (part, cause) = (finding.part()?, finding.cause()?);
    if part == Component::Manager {
        return Some(OVERLOADED_MANAGER.to_owned());
    }
    // A switch through which some requests got is not silent.
    let is_lossy_switch = matches!(part, Component::Switch(_))
        && group.symptoms().filter_map(Symptom::probed).any(|route| route.answered > 0);
    let template = headlines::of(cause, |nature| group.shows(nature) && !is_lossy_switch)?;
    let (name, port) = (suspect(world, part)?.to_string(), switch_port(world, part));
    let switch = shared_switch(world, part, ties).filter(|_| !ties.is_empty());
    let cable = match (part, switch) {
        (_, Some(switch)) => format!("A cable of {}", world.map.node(world.graph.guid(switch))),
        (Component::Link(_) | Component::LoggedLink(_), None) => format!("Cable {name}"),
        (Component::Port(_), None) => format!("The cable at {name}"),
        _ => format!("The link of {name}"),
    };
    let rate = port.and_then(|port| world.map.fabric.rate(world.map.fabric.link(port)?));
    let value = |placeholder: &str| match placeholder {
        "cable" => cable.clone(),
        "port" => port.map_or_else(|| "its switch".to_owned(), |it| world.map.end(it).to_string()),
        "end" => {
            let reading = finding.lead().reading.as_ref();
            let read =
                || reading?.culprit.clone().or(Some(world.map.end(reading?.port?).to_string()));
            read().unwrap_or_else(|| name.clone())
        }
        "changes" => grouped(changes(group)),
        "rate" => rate.map_or_else(|| "part of its rate".to_owned(), |it| it.to_string()),
        _ => name.clone(),
    };
    let others = match ties.len() {
        0 => String::new(),
        count if switch.is_some() => format!(" ({} of its cables fit)", count + 1),
        1 => " (or another part that fits as well)".to_owned(),
        count => format!(" (or one of {count} other parts that fit as well)"),
    };
    Some(filled(template, value) + &after(": ", particular(finding.lead())) + &others)
}

fn of_records(group: &Group<'_, '_>) -> String {
    let lead = group.first().lead();
    let records = group.records(|symptom| symptom.kind.id() == lead.kind.id());
    let signature = lead.records[0].signature;
    let title = match records.iter().any(|record| record.is_flood) {
        true => format!("A flood of routine records: {}", lead.kind.title),
        false => capitalised(lead.kind.title),
    };
    let devices = || few(records.iter().filter_map(|record| record.device), "device");
    let hosts =
        few(records.iter().filter_map(|record| record.host_name()), "host").or_else(devices);
    let status = after(", status ", signature.status().map(|status| status.0));
    let is_uniform = group.symptoms().all(|symptom| particular(symptom) == particular(lead));
    let which = after(": ", particular(lead).filter(|_| is_uniform));
    format!("{title} ({}{}{status}){which}", signature.source.title(), after(" on ", hosts))
}

fn of_readings(world: &World<'_>, group: &Group<'_, '_>) -> String {
    let kind = group.first().lead().kind;
    let alike = || group.symptoms().filter(|symptom| symptom.kind.id() == kind.id());
    let endpoints =
        alike().filter_map(|it| if let Site::At(own) = &it.site { Some(own) } else { None });
    let hosts: Vec<String> =
        endpoints.clone().filter_map(|own| host_label(world, own.host)).collect();
    match few(hosts.iter().map(String::as_str), "host") {
        Some(hosts) => {
            let devices = few(endpoints.filter_map(|own| own.device), "adapter");
            format!("{hosts}{}: {}", after(" ", devices), kind.title)
        }
        None => {
            let count: u64 = alike().filter_map(|it| it.reading.as_ref()).map(|it| it.count).sum();
            capitalised(&filled(kind.title, |noun| counted(count, noun)))
        }
    }
}

pub fn of(
    world: &World<'_>,
    group: &Group<'_, '_>,
    ties: &[Component<'_>],
    suspects: &[Suspect],
) -> String {
    let finding = group.first();
    of_part(world, group, ties).unwrap_or_else(|| {
        let seen = if finding.lead().reading.is_some() {
            of_readings(world, group)
        } else {
            of_records(group)
        };
        match suspects.first().filter(|_| is_pinpointed(finding)).map(Suspect::to_string) {
            Some(name) if !seen.contains(&name) => format!("{name}: {seen}"),
            _ => seen,
        }
    })
}
