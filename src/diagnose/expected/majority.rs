//! Hosts against the other hosts, and adapters against the others of their host.

use std::collections::{BTreeMap, BTreeSet};

use super::deviation::Deviation;
use super::ports::{HostPorts, Model, Slot, usual_devices};
use super::site::counts_ports;
use crate::diagnose::alike::majority;
use crate::diagnose::catalog::expected::host;
use crate::diagnose::world::World;
use crate::wire::number::counted;

/// Of fewer similar hosts, none is the odd one.
const LEAST_HOSTS: usize = 3;
/// So many adapters must agree, for one to be slower than it should be.
const LEAST_AT_SPEED: usize = 3;
/// And so many, for a port that is down to be no spare. Two cards of two ports often have one.
const LEAST_ACTIVE: usize = 4;

/// The adapters that most of `alike` have up, on those that have fewer ports up than most.
pub fn lacking<'a>(world: &World<'_>, alike: &[&HostPorts<'a>]) -> Vec<Deviation<'a>> {
    let up = |ports: &HostPorts<'_>| ports.slots.iter().filter(|slot| slot.is_up).count();
    let usual_count =
        majority(alike.iter().map(|it| up(it))).filter(|_| alike.len() >= LEAST_HOSTS);
    let Some((usual_count, _)) = usual_count else { return Vec::new() };
    let (usual, mut found) = (usual_devices(alike, None), Vec::new());
    for ports in alike.iter().filter(|it| up(it) < usual_count && !counts_ports(world, it.host)) {
        let own = ports.devices_at(None);
        let lacked: Vec<_> = usual.iter().filter(|(device, _)| !own.contains(*device)).collect();
        // Else its adapters have other names, and these tell nothing.
        if lacked.len() != usual_count - up(ports) {
            continue;
        }
        for (device, count) in lacked {
            let reason = format!("it is active on {}", counted(*count, "similar host"));
            match ports.slots.iter().find(|slot| slot.device == *device) {
                Some(slot) => found.push(ports.short(slot, &reason)),
                None if !ports.has(device) => found.push(ports.missing(device, &reason)),
                None => {}
            }
        }
    }
    found
}

pub fn among_hosts<'a>(world: &World<'_>, hosts: &[HostPorts<'a>]) -> Vec<Deviation<'a>> {
    let mut groups: BTreeMap<BTreeSet<_>, Vec<&HostPorts<'a>>> = BTreeMap::new();
    for ports in hosts.iter().filter(|it| it.is_complete) {
        groups
            .entry(ports.slots.iter().map(|slot| slot.model().0).collect())
            .or_default()
            .push(ports);
    }
    groups.values().flat_map(|alike| lacking(world, alike)).collect()
}

/// The only one of `slots` whose `amount` differs, if that is less.
fn lone_laggard<'s, 'a>(
    slots: &[&'s Slot<'a>],
    amount: impl Fn(&Slot<'a>) -> Option<f64>,
) -> Option<(&'s Slot<'a>, &'s Slot<'a>, usize)> {
    let mut measured: Vec<_> = slots.iter().filter_map(|it| Some((amount(it)?, *it))).collect();
    measured.sort_by(|a, b| a.0.total_cmp(&b.0));
    let ((least, laggard), others) = measured.split_first()?;
    let ((usual, other), (most, _)) = (others.first()?, others.last()?);
    let is_lone = least < usual && usual == most && others.len() >= LEAST_AT_SPEED;
    is_lone.then_some((laggard, other, others.len()))
}

fn of_model<'a>(ports: &HostPorts<'a>, slots: &[&Slot<'a>]) -> Vec<Deviation<'a>> {
    let (up, down): (Vec<&Slot<'a>>, Vec<_>) = slots.iter().partition(|slot| slot.is_up);
    let mut found = Vec::new();
    if up.len() >= LEAST_ACTIVE && up.len() >= 2 * down.len() {
        let reason = format!("{} of its model are active", counted(up.len(), "port"));
        let kind = if down.len() == 1 { host::PORT_DOWN } else { host::SOME_DOWN };
        found.extend(down.iter().map(|slot| Deviation { kind, ..ports.short(slot, &reason) }));
    }
    if let Some((slot, other, count)) = lone_laggard(&up, |slot| slot.rate) {
        let rate = other.rate.unwrap_or_default();
        found.push(ports.short(slot, &format!("the other {count} of its model run at {rate}")));
    }
    found
}

fn pcie_of_model<'a>(ports: &HostPorts<'a>, slots: &[&Slot<'a>]) -> Option<Deviation<'a>> {
    let link = |slot: &Slot<'a>| slot.reading?.0.pcie_link;
    let bandwidth = |slot: &Slot<'a>| link(slot).map(|it| it.speed * f64::from(it.lanes));
    let (slot, other, count) = lone_laggard(slots, bandwidth)?;
    let [own, usual] =
        [link(slot)?, link(other)?].map(|it| format!("{} GT/s x{}", it.speed, it.lanes));
    let text = format!(
        "{} has a PCIe link of {own}; the other {count} of its model have {usual}",
        slot.device
    );
    Some(ports.deviation(Some(slot), host::PCIE, text))
}

/// What one host alone shows. An adapter that is the same on most other hosts is meant to be so.
pub fn within_hosts<'a>(world: &World<'_>, hosts: &[HostPorts<'a>]) -> Vec<Deviation<'a>> {
    let mut found = Vec::new();
    for ports in hosts {
        let mut models: BTreeMap<Model<'_>, Vec<&Slot<'a>>> = BTreeMap::new();
        for slot in ports.slots.iter().filter(|slot| slot.model().0.is_some()) {
            models.entry(slot.model()).or_default().push(slot);
        }
        let mut entries = world.evidence.site.expected.iter().filter(|it| it.covers(ports.host));
        let has_pcie = entries.any(|entry| entry.has_pcie());
        for slots in models.values() {
            if !counts_ports(world, ports.host) {
                found.extend(of_model(ports, slots));
            }
            found.extend(pcie_of_model(ports, slots).filter(|_| !has_pcie));
        }
    }
    let mut alike = BTreeMap::new();
    found.iter().for_each(|it| *alike.entry((it.device, it.kind.id())).or_insert(0) += 1);
    found.retain(|it| {
        let count = alike[&(it.device, it.kind.id())];
        count < 2 || count * 3 < hosts.len() * 2
    });
    found
}
