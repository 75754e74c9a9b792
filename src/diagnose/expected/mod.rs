//! How the cluster differs from what it should be: by the site file or, where that is silent, by
//! the majority. `docs/site-file.md` and `docs/accept-a-rack.md` give the rules.

mod cabling;
pub mod deviation;
mod jobs;
mod layout;
mod majority;
mod plan;
mod ports;
mod site;
mod topology;
pub mod unchecked;
mod uplinks;

use self::deviation::Deviation;
use self::topology::{Planned, Topology};
use super::catalog::measured::{link, subnet};
use super::symptom::Symptom;
use super::world::World;

/// How the hosts' own readings differ.
pub fn of_hosts<'a>(world: &'a World<'a>) -> Vec<Deviation<'a>> {
    let hosts: Vec<_> = world.hosts.values().map(ports::of_reading).collect();
    let mut deviations = site::deviations(world, &hosts);
    deviations.extend(majority::among_hosts(world, &hosts));
    deviations.extend(majority::within_hosts(world, &hosts));
    // The first reason for each is the strongest.
    let mut seen = std::collections::BTreeSet::new();
    deviations.retain(|it| {
        seen.insert((it.host, it.device, it.kind.nature, it.kind.explains[0].cause.id))
    });
    deviations
}

fn guesses<'a>(topology: &Topology<'a>, planned: &Planned) -> Vec<Symptom<'a>> {
    let observers = [cabling::of_majority, layout::symptoms, uplinks::symptoms];
    observers.into_iter().flat_map(|observer| observer(topology, planned)).collect()
}

/// Adds how the jobs and the topology differ. Whoever brings a failure asks about that, so beside one, what
/// only the majority suggests is a note: it has likely long been so.
pub fn add_to<'a>(world: &'a World<'a>, symptoms: &mut Vec<Symptom<'a>>, has_failure: bool) {
    for symptom in symptoms.iter_mut().filter(|it| it.kind.id() == link::SEEMS_SLOW.id()) {
        let port = symptom.reading.as_ref().and_then(|reading| reading.port);
        let slow = port
            .filter(|_| !has_failure)
            .and_then(|port| topology::slow(world, port, String::new()));
        if let Some(slow) = slow {
            *symptom = Symptom { reading: symptom.reading.take(), ..slow };
        }
    }
    symptoms.extend(jobs::symptoms(world));
    let Some(topology) = Topology::of(world) else { return };
    let (of_plan, planned) = plan::symptoms(&topology);
    // The plan says where a cable belongs, wherever it was in the baseline.
    symptoms.retain(|it| {
        let port = it.reading.as_ref().and_then(|reading| reading.port);
        it.kind.id() != subnet::MOVED.id() || port.is_none_or(|port| !planned.ports.contains(&port))
    });
    symptoms.extend(of_plan);
    symptoms.extend(cabling::of_site(&topology, &planned));
    let guesses = guesses(&topology, &planned).into_iter();
    symptoms.extend(guesses.map(|it| if has_failure { topology::as_note(it) } else { it }));
}
