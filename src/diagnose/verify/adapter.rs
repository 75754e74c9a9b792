//! An adapter of this host, by two readings of it.

use super::checks;
use crate::diagnose::catalog::expected::{host, is_among};
use crate::diagnose::catalog::measured;
use crate::diagnose::symptom::{Site, Symptom};
use crate::diagnose::words::after;
use crate::diagnose::world::World;
use crate::diagnose::world::hosts::View;
use crate::model::fabric::PortState;
use crate::model::host::{Device, Host, HostPort};
use crate::model::part::PartName;
use crate::model::verification::{Aspect, Check, Checked, Grade};
use crate::wire::counter::{Counter, Sign};

/// The ports of `host` that `part` names, as `mlx5_0` or `mlx5_0:1`.
pub fn ports<'h>(host: &'h Host, part: &PartName) -> Vec<(&'h Device, &'h HostPort)> {
    let is_named = |(device, port): &(&Device, &HostPort)| {
        let names = [
            Some(&device.name),
            device.pci.as_ref(),
            port.netdev.as_ref(),
            Some(&device.place(Some(port.port))),
        ]
        .map(|it| it.cloned());
        names.iter().flatten().any(|name| part.is(&PartName::new(name)))
    };
    host.ports().filter(is_named).collect()
}

fn counters(view: &View<'_>, device: &Device, port: &HostPort) -> Check {
    let own = view
        .counts(device)
        .into_iter()
        .filter(|(number, _)| number.is_none_or(|it| it == port.port));
    let counts = own.map(|(number, count)| (device.place(number), count)).collect();
    let check = checks::errors(counts, view.seconds().unwrap_or(0.0));
    let mut names = port.counters.keys().chain(device.counters.keys());
    let counts_damage =
        names.any(|name| Counter::named(name).is_some_and(|it| it.sign == Sign::Damage));
    if counts_damage || check.result == Grade::Fail {
        return check;
    }
    Check::new(Aspect::Errors, Grade::Unknown, "No counter of link errors could be read")
}

fn of_port(
    view: &View<'_>,
    device: &Device,
    port: &HostPort,
    faults: &[&Symptom<'_>],
) -> Vec<Check> {
    if port.state != Some(PortState::Active) {
        let result = if port.state == Some(PortState::Down) { Grade::Fail } else { Grade::Unknown };
        let state = port.state.map_or("Of unknown state".to_owned(), |state| format!("{state:?}"));
        let text = format!("{state}{}", after(", physically ", port.physical_state.as_ref()));
        return vec![Check::new(Aspect::Link, result, text)];
    }
    let settings = [host::FIRMWARE, host::PCIE, host::MTU, measured::host::SLOW_PCIE];
    let modules = Vec::from_iter(port.quality.as_ref().and_then(|it| it.module.as_ref()));
    let mut all = vec![checks::rate(faults, port.rate.map(|rate| format!("{rate} Gb/s")))];
    all.extend(checks::failed(Aspect::Settings, faults, |it| is_among(it.kind, &settings)));
    all.push(Check::new(
        Aspect::Probes,
        Grade::Skipped,
        "Only a link that is named as in the subnet gets them",
    ));
    all.extend([counters(view, device, port), checks::light(faults, &modules)]);
    all
}

/// `world` has one host. Empty if that has no such adapter.
pub fn judge(world: &World<'_>, part: &PartName) -> Vec<Checked> {
    let Some(view) = world.hosts.values().next() else { return Vec::new() };
    let faults = checks::faults(world);
    let checked = |(device, port): (&Device, &HostPort)| {
        let is_there = |it: &&Symptom<'_>| {
            let number = it.reading.as_ref().and_then(|reading| reading.port_number);
            matches!(&it.site, Site::At(own) if own.device == Some(&device.name))
                && number.is_none_or(|number| number == port.port)
        };
        let faults: Vec<_> = faults.iter().filter(is_there).collect();
        let part = format!("{} {}", view.now.name, device.place(Some(port.port)));
        Checked { part, checks: of_port(view, device, port, &faults) }
    };
    let mut all: Vec<_> = ports(&view.now, part).into_iter().map(checked).collect();
    if all.is_empty() && view.before.is_some_and(|before| !ports(before, part).is_empty()) {
        let checks = vec![Check::new(Aspect::Link, Grade::Fail, "The adapter went away")];
        all.push(Checked { part: part.to_string(), checks });
    }
    all
}
