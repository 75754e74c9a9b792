//! ibdiagnet's own errors and warnings as symptoms: one for each place and kind.

use std::collections::{BTreeMap, BTreeSet};

use super::endpoint::on_host;
use super::links::{faulty, incidental};
use crate::diagnose::catalog::causes::link::HOT_MODULE;
use crate::diagnose::catalog::cost::FITS;
use crate::diagnose::catalog::kind::{Kind, KindId};
use crate::diagnose::catalog::measured::{link, subnet};
use crate::diagnose::catalog::reported::*;
use crate::diagnose::symptom::{Reading, Site, Symptom};
use crate::diagnose::words::after;
use crate::diagnose::world::World;
use crate::diagnose::world::component::Component;
use crate::diagnose::world::printed::{Part, PrintedNames, spelled};
use crate::model::alert::{Alert, Issue, PartName};
use crate::model::counters::LEAST_FLAPS;
use crate::model::fabric::PortId;
use crate::model::incident::Observation;
use crate::model::incident::Severity::{self, Error, Info, Warning};
use crate::wire::adapter::DeviceName;
use crate::wire::counter::{Counter, Sign};

/// What an alert shows.
#[derive(Clone, Copy)]
enum Meaning {
    /// A fault of the link that it names. Where that is not found, it is of the second kind.
    OfLink(Kind, Kind),
    OfSwitch(Kind),
    OfAdapter(Kind),
    /// No fault of the link that it names.
    Aside(Kind, Severity),
    OfSubnet(Kind, Severity),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place<'a> {
    /// A link, by its switch's end.
    Link(PortId),
    Switch(Component<'a>),
    /// A host's name as printed, and its device.
    Adapter(&'a str, Option<&'a str>),
    Unknown,
}

const DAMAGE: Meaning = Meaning::OfLink(LINK_ERRORS, UNNAMED_ERRORS);

/// Counts are judged as any tool's are: `-P all=1` has ibdiagnet report every reboot.
fn of_counter(name: &str, amount: u64, has_risen: bool, severity: Severity) -> Meaning {
    let Some(counter) = Counter::named(name) else { return Meaning::Aside(SMALL_COUNTS, severity) };
    match counter.sign {
        Sign::Damage | Sign::Flap if amount >= counter.notable => DAMAGE,
        Sign::Damage if has_risen => DAMAGE,
        Sign::Flap if has_risen && amount >= LEAST_FLAPS => DAMAGE,
        Sign::Congestion => Meaning::Aside(DROPS, severity),
        _ => Meaning::Aside(SMALL_COUNTS, severity),
    }
}

fn meaning(alert: &Alert, is_loop: bool) -> Meaning {
    use Meaning::*;
    let severity = if alert.is_error { Warning } else { Info };
    match &alert.issue {
        Issue::BitErrors => DAMAGE,
        Issue::CounterRose { name, amount } => of_counter(name, *amount, true, severity),
        Issue::CounterHigh { name, value } => of_counter(name, *value, false, severity),
        Issue::SlowLink if !is_loop => OfLink(SLOW_RATE, UNNAMED_SLOW_RATE),
        Issue::HotModule => OfLink(HEAT, UNNAMED_HEAT),
        Issue::PowerSupply => OfSwitch(POWER),
        Issue::SlowPcie => OfAdapter(PCIE),
        Issue::InactiveLink => OfSubnet(INACTIVE, Warning),
        Issue::Firmware => OfSubnet(FIRMWARE, severity),
        Issue::NoManager => OfSubnet(subnet::NO_MASTER, Error),
        Issue::SeveralManagers => OfSubnet(MASTERS, Error),
        Issue::SharedLid => OfSubnet(SHARED_LIDS, Error),
        Issue::SharedGuid => OfSubnet(subnet::SHARED_GUID, Error),
        Issue::Routing => OfSubnet(ROUTING, severity),
        Issue::NoAnswer => OfSubnet(NO_ANSWER, Warning),
        Issue::Aborted => OfSubnet(ABORTED, severity),
        Issue::SlowLink | Issue::Total | Issue::Other if alert.is_error => {
            Aside(OTHER_ERRORS, Warning)
        }
        Issue::SlowLink | Issue::Total | Issue::Other => OfSubnet(REMARKS, Info),
    }
}

/// Whether a link leads from an adapter to itself, as a management device's does. It has no cable.
fn is_loop(alert: &Alert) -> bool {
    let [PartName::Printed(one), PartName::Printed(other)] = &alert.parts[..] else { return false };
    one.contains("HCA") && one.split('/').next() == other.split('/').next()
}

/// The link of `parts`, unless the topology has them on different ones.
fn link_of<'a>(world: &World<'_>, parts: &[Option<Part>]) -> Option<Place<'a>> {
    let link = parts.iter().flatten().find_map(|part| world.map.fabric.link(part.port?))?;
    let is_end = |part: &Part| link.ends().iter().any(|end| end.node == part.node);
    parts.iter().flatten().all(is_end).then(|| Place::Link(world.map.oriented(link)[0]))
}

/// The adapter in a name such as `gpu05/mlx5_0/P1`. `leaf1/U1` may as well be a switch.
fn adapter_of<'a>(world: &World<'_>, name: &'a PartName) -> Option<Place<'a>> {
    let PartName::Printed(name) = name else { return None };
    let mut pieces = name.split('/');
    let (host, device) = (pieces.next()?, pieces.next()?);
    let device = Some(device).filter(|it| DeviceName::classify(it.as_bytes()).is_some());
    let known = world.map.host_names.host(host);
    let is_host =
        world.hosts.contains_key(known) || !world.map.adapters(known, None, None).is_empty();
    (device.is_some() || is_host).then_some(Place::Adapter(host, device))
}

fn place<'a>(
    world: &'a World<'a>,
    alert: &'a Alert,
    parts: &[Option<Part>],
    meaning: Meaning,
) -> Option<Place<'a>> {
    let node = parts.first().copied().flatten().map(|part| part.node);
    let printed_adapter = || alert.parts.iter().find_map(|name| adapter_of(world, name));
    match meaning {
        Meaning::OfLink(..) => link_of(world, parts).or_else(printed_adapter),
        Meaning::Aside(..) => link_of(world, parts),
        Meaning::OfSwitch(_) => {
            let switch = node.filter(|it| world.map.fabric.is_switch(*it))?;
            Some(Place::Switch(Component::Switch(world.graph.node_id(switch)?)))
        }
        Meaning::OfAdapter(_) => {
            let mapped = node.and_then(|it| world.map.host(it));
            mapped.map(|(host, device)| Place::Adapter(host, device)).or_else(printed_adapter)
        }
        Meaning::OfSubnet(..) => None,
    }
}

/// The alerts of one kind at one place.
struct Gathered<'a> {
    meaning: Meaning,
    reading: Reading<'a>,
    /// The parts that they name, and what they say of each. The log and the database both do.
    said: BTreeMap<String, BTreeSet<String>>,
}

impl Gathered<'_> {
    fn add(&mut self, world: &World<'_>, alert: &Alert, parts: &[Option<Part>]) {
        let name = |(name, part): (&PartName, &Option<Part>)| match part {
            Some(Part { port: Some(port), .. }) => world.map.end(*port).to_string(),
            Some(part) if matches!(name, PartName::Numbered { .. }) => {
                world.map.node(part.node).to_string()
            }
            _ => spelled(name),
        };
        let names: Vec<String> = alert.parts.iter().zip(parts).map(name).collect();
        let first = names.first().cloned().unwrap_or_default();
        let words = alert.text.chars().filter(char::is_ascii_alphanumeric).collect();
        if self.said.entry(first).or_default().insert(words) {
            let at = after(" at ", Some(names.join(" <-> ")).filter(|it| !it.is_empty()));
            let (file, line) = (Some(alert.input.to_string()), Some(alert.line));
            let text = format!("ibdiagnet{at}: {}", alert.text);
            self.reading.lines.push(Observation { text, file, line });
            self.reading.count = self.said.len() as u64;
            self.reading.port = self.reading.port.or(parts.iter().flatten().find_map(|it| it.port));
        }
    }
}

fn symptom<'a>(world: &'a World<'a>, place: Place<'a>, gathered: Gathered<'a>) -> Symptom<'a> {
    let Gathered { meaning, mut reading, .. } = gathered;
    if kind_of(meaning).id() == HEAT.id() {
        reading.finer_cause = Some(&HOT_MODULE);
    }
    match (meaning, place) {
        (Meaning::OfLink(kind, _), Place::Link(port)) => faulty(world, kind, port, reading),
        (Meaning::OfLink(kind, _) | Meaning::OfAdapter(kind), Place::Adapter(host, device)) => {
            let endpoint = on_host(world, world.host(host, ""), device, None);
            Symptom::measured(kind, Site::At(endpoint), Warning, reading)
        }
        (Meaning::OfSwitch(kind), Place::Switch(switch)) => {
            let site = Site::Among(vec![(switch, FITS)]);
            Symptom { signs: 2, ..Symptom::measured(kind, site, Warning, reading) }
        }
        (Meaning::OfLink(_, kind) | Meaning::OfAdapter(kind) | Meaning::OfSwitch(kind), _) => {
            Symptom::measured(kind, Site::Unplaced, Warning, reading)
        }
        (Meaning::Aside(kind, severity), Place::Link(port)) => {
            incidental(world, kind, severity, Some(port), reading)
        }
        (Meaning::Aside(kind, severity), _) => incidental(world, kind, severity, None, reading),
        (Meaning::OfSubnet(kind, severity), _) => {
            Symptom::measured(kind, Site::Unplaced, severity, reading)
        }
    }
}

fn kind_of(meaning: Meaning) -> Kind {
    use Meaning::*;
    let (OfLink(kind, _) | OfSwitch(kind) | OfAdapter(kind) | Aside(kind, _) | OfSubnet(kind, _)) =
        meaning;
    kind
}

/// The reading in which a topology shows the same as ibdiagnet's alerts of `kind`.
fn twin<'s, 'a>(kind: KindId, symptoms: &'s mut [Symptom<'a>]) -> Option<&'s mut Reading<'a>> {
    const TWINS: [(Kind, Kind); 3] = [
        (INACTIVE, link::INACTIVE),
        (SHARED_LIDS, subnet::SHARED_LIDS),
        (MASTERS, subnet::MASTERS),
    ];
    let (_, twin) = TWINS.iter().find(|(own, _)| own.id() == kind)?;
    symptoms.iter_mut().find(|it| it.kind.id() == twin.id())?.reading.as_deref_mut()
}

pub fn observe<'a>(world: &'a World<'a>, symptoms: &mut Vec<Symptom<'a>>) {
    let alerts = &world.evidence.alerts;
    if alerts.is_empty() {
        return;
    }
    let names = PrintedNames::of(&world.map);
    let has_details = alerts.iter().any(|it| it.is_error && it.issue != Issue::Total);
    let mut all: BTreeMap<(KindId, bool, Place<'a>), Gathered<'a>> = BTreeMap::new();
    for alert in alerts.iter().filter(|it| it.issue != Issue::Total || !has_details) {
        let parts: Vec<_> = alert.parts.iter().map(|name| names.find(name)).collect();
        let meaning = meaning(alert, is_loop(alert));
        let place = place(world, alert, &parts, meaning).unwrap_or(Place::Unknown);
        let is_note = matches!(meaning, Meaning::Aside(_, Info) | Meaning::OfSubnet(_, Info));
        let new = || Gathered { meaning, reading: Reading::default(), said: BTreeMap::new() };
        let key = (kind_of(meaning).id(), is_note, place);
        all.entry(key).or_insert_with(new).add(world, alert, &parts);
    }
    for ((kind, _, place), gathered) in all {
        match twin(kind, symptoms) {
            Some(reading) => reading.lines.extend(gathered.reading.lines),
            None => symptoms.push(symptom(world, place, gathered)),
        }
    }
}
