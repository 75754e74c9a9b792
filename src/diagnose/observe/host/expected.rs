//! A host's deviations from what it should be, in the place of the general checks that they settle.

use super::check::{Found, Target};
use crate::diagnose::catalog::expected::{self as kinds, is_among};
use crate::diagnose::catalog::kind::Kind;
use crate::diagnose::catalog::measured::{host, port};
use crate::diagnose::expected::deviation::Deviation;
use crate::diagnose::symptom::{Site, Symptom, Testimony};
use crate::diagnose::world::World;
use crate::model::incident::Severity;
use crate::model::site::Expectation;

/// Whether `entry` says what a general check of `kind` can only guess.
fn settles(entry: &Expectation, kind: Kind) -> bool {
    let checks = [
        (host::FEW_PORTS, entry.port_count().is_some()),
        (port::SLOW, entry.rate.is_some()),
        (host::ODD_FIRMWARE, !entry.firmware.is_empty()),
        (host::SLOW_PCIE, entry.has_pcie()),
        (port::ODD_MTU, entry.mtu.is_some()),
    ];
    checks.iter().any(|(check, is_said)| *is_said && check.id() == kind.id())
}

/// Whether `deviation` tells more of what a general check found at `target`.
fn refines(deviation: &Deviation<'_>, target: &Target<'_>, kind: Kind) -> bool {
    let pairs = [
        (kinds::host::PORT_DOWN, port::IDLE),
        (kinds::host::SOME_DOWN, port::IDLE),
        (kinds::host::SLOW, port::SLOW),
        (kinds::host::PCIE, host::SLOW_PCIE),
    ];
    let is_there = deviation.device == target.device.map(|it| it.name.as_str())
        && target.port.is_none_or(|it| deviation.port == Some(it.port));
    let is_port = is_among(deviation.kind, &[kinds::host::PORT_DOWN, kinds::host::MISSING]);
    is_port && kind.id() == host::FEW_PORTS.id()
        || is_there
            && pairs.iter().any(|(a, b)| (a.id(), b.id()) == (deviation.kind.id(), kind.id()))
}

fn symptom<'a>(world: &'a World<'a>, it: Deviation<'a>, testimony: Testimony) -> Symptom<'a> {
    let view = &world.hosts[it.host];
    let device = it.device.and_then(|name| view.now.device(name));
    let port =
        device.and_then(|device| device.ports.iter().find(|port| Some(port.port) == it.port));
    let found = Found { testimony, ..Found::new(it.kind, Severity::Warning, it.text) };
    let mut symptom = Target { view, device, port }.symptom(world, found);
    // The host's other adapters must not stand in for one that it lacks.
    if let (Site::At(own), None) = (&mut symptom.site, device) {
        (own.device, own.is_placed) = (it.device, false);
        own.ports.clear();
    }
    symptom
}

/// Takes out of `found` what the site file or the deviations settle, and returns those as symptoms.
pub fn symptoms<'a>(
    world: &'a World<'a>,
    found: &mut Vec<(Target<'a>, Found)>,
) -> Vec<Symptom<'a>> {
    let mut deviations = crate::diagnose::expected::of_hosts(world);
    deviations.sort_by_key(|it| it.host);
    // A job never used a port that was down all along.
    let mut testimonies = vec![Testimony::IfNamed; deviations.len()];
    found.retain(|(target, general)| {
        let name = target.view.now.name.as_str();
        let start = deviations.partition_point(|it| it.host < name);
        let mut own = deviations[start..].iter().take_while(|it| it.host == name);
        if let Some(index) = own.position(|it| refines(it, target, general.kind)) {
            if target.port.is_some() {
                testimonies[start + index] = general.testimony;
            }
            return false;
        }
        let is_meant = |entry: &Expectation| {
            let mut names = entry.devices.iter();
            names.len() == 0 || target.device.is_none_or(|it| names.any(|name| it.goes_by(name)))
        };
        let mut entries = world.evidence.site.expected.iter();
        !entries.any(|it| settles(it, general.kind) && it.covers(name) && is_meant(it))
    });
    let all = deviations.into_iter().zip(testimonies);
    all.map(|(it, testimony)| symptom(world, it, testimony)).collect()
}
