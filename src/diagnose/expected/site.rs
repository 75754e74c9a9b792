//! Hosts against the site file's `[[expect]]` entries.

use std::collections::{BTreeMap, BTreeSet};

use super::deviation::Deviation;
use super::ports::{HostPorts, Slot, usual_devices};
use crate::diagnose::catalog::expected::host;
use crate::diagnose::words::{after, fold};
use crate::diagnose::world::World;
use crate::model::part::is_same_host;
use crate::model::site::Expectation;
use crate::wire::number::counted;

/// One host, held to one entry.
pub struct Check<'c, 'a> {
    pub entry: &'a Expectation,
    pub ports: &'c HostPorts<'a>,
    /// The adapters that likely make up the entry's `ports`, where it does not name them.
    likely: BTreeSet<&'a str>,
    /// The adapters that the site file lists as faulty, and that the host lacks.
    known_absent: Vec<&'a str>,
}

fn goes_by(slot: &Slot<'_>, name: &str) -> bool {
    slot.device == name || slot.reading.is_some_and(|(device, _)| device.goes_by(name))
}

impl<'a> Check<'_, 'a> {
    fn reason(&self) -> String {
        let rate = self.entry.rate.map(|rate| format!("{rate} Gb/s"));
        match (self.entry.port_count(), rate) {
            (Some(count), rate) => {
                format!(
                    "the site file expects {}{}",
                    counted(count, "active port"),
                    after(" at ", rate)
                )
            }
            (None, rate) => format!("the site file expects{}", after(" ", rate)),
        }
    }

    /// Whether the entry's `devices` are names that this listing uses. A topology may say `HCA-1`.
    fn goes_by_names(&self) -> bool {
        let mut names = self.entry.devices.iter();
        names.len() > 0 && (self.ports.reading.is_some() || names.any(|it| self.ports.has(it)))
    }

    fn candidates(&self) -> Vec<&Slot<'a>> {
        let is_named = |slot: &&Slot<'_>| self.entry.devices.iter().any(|it| goes_by(slot, it));
        self.ports.slots.iter().filter(|slot| !self.goes_by_names() || is_named(slot)).collect()
    }

    /// Each of `names` that has no port at the expected rate.
    fn lacking(&self, names: impl Iterator<Item = &'a str>) -> Vec<Deviation<'a>> {
        let of_device = |name: &'a str| {
            let own = self.ports.slots.iter().filter(|slot| goes_by(slot, name));
            match own.max_by_key(|slot| (slot.runs_at(self.entry.rate), slot.is_up)) {
                Some(best) if best.runs_at(self.entry.rate) => None,
                Some(best) => Some(self.ports.short(best, &self.reason())),
                None if self.ports.is_complete && !self.ports.has(name) => {
                    Some(self.ports.missing(name, &self.reason()))
                }
                None => None,
            }
        };
        names.filter_map(of_device).collect()
    }

    /// Too few ports run at the rate. Spare ones are not blamed for that: a port is named only if
    /// the others leave no choice.
    fn shortfall(&self, wanted: usize) -> Vec<Deviation<'a>> {
        let (good, mut poor): (Vec<&Slot<'a>>, Vec<_>) =
            self.candidates().into_iter().partition(|slot| slot.runs_at(self.entry.rate));
        let lack = wanted.saturating_sub(good.len());
        let likely = self.lacking(self.likely.iter().copied());
        if lack == 0 || !self.ports.is_complete {
            return Vec::new();
        } else if likely.len() == lack {
            return likely;
        }
        poor.retain(|slot| good.is_empty() || good.iter().any(|it| it.model() == slot.model()));
        if poor.len() == lack {
            return poor.into_iter().map(|slot| self.ports.short(slot, &self.reason())).collect();
        }
        // A known fault may be of a spare adapter, so it accounts for no port that is seen to be down.
        if poor.is_empty() && self.known_absent.len() == lack {
            return self.lacking(self.known_absent.iter().copied());
        }
        let names = fold(good.iter().map(|slot| slot.device).filter(|name| !name.is_empty()));
        let names = if names.is_empty() { names } else { format!(" ({names})") };
        let lines = [format!("It has {}{names}, and {}", good.len(), self.reason())].into_iter();
        let text = Vec::from_iter(lines.chain(poor.iter().map(|slot| slot.state()))).join("; ");
        let kind = if poor.is_empty() { host::MISSING } else { host::FEW_PORTS };
        vec![self.ports.deviation(None, kind, text)]
    }

    pub fn links(&self) -> Vec<Deviation<'a>> {
        let Expectation { devices, ports, rate, .. } = self.entry;
        if self.goes_by_names() && ports.is_none_or(|ports| ports >= devices.len()) {
            let lacking = self.lacking(devices.iter().map(String::as_str));
            if !lacking.is_empty() {
                return lacking;
            }
        }
        match self.entry.port_count() {
            Some(wanted) => self.shortfall(wanted),
            None => {
                let slow = self.ports.slots.iter().filter(|it| it.is_up && !it.runs_at(*rate));
                slow.map(|slot| self.ports.short(slot, &self.reason())).collect()
            }
        }
    }

    /// The ports whose adapters the entry's firmware, PCIe link and MTU are meant for.
    pub fn meant(&self) -> Vec<&Slot<'a>> {
        let mut slots = self.candidates();
        let Some(wanted) = self.entry.port_count().filter(|_| !self.goes_by_names()) else {
            return slots;
        };
        slots.retain(|slot| slot.runs_at(self.entry.rate));
        let mut counts = BTreeMap::new();
        slots.iter().for_each(|slot| *counts.entry(slot.model()).or_insert(0) += 1);
        // Beside enough of one model, the others are for storage or management.
        if slots.len() > wanted && counts.values().any(|count| *count >= wanted) {
            slots.retain(|slot| counts[&slot.model()] >= wanted);
        }
        slots
    }

    fn settings_of(&self, slot: &Slot<'a>) -> Vec<Deviation<'a>> {
        let Some((device, port)) = slot.reading else { return Vec::new() };
        let (entry, mut found) = (self.entry, Vec::new());
        let mut add = |kind, has: String, wanted: String| {
            let text = format!("{} has {has}; the site file expects {wanted}", slot.device);
            found.push(self.ports.deviation(Some(slot), kind, text));
        };
        if let Some(firmware) = &device.firmware
            && !entry.firmware.is_empty()
            && !entry.firmware.contains(firmware)
        {
            add(host::FIRMWARE, format!("firmware {firmware}"), entry.firmware.join(" or "));
        }
        if let Some(link) = device.pcie_link {
            let speed = entry.pcie_speed.unwrap_or(link.speed);
            let lanes = entry.pcie_width.unwrap_or(link.lanes);
            if link.speed < speed || link.lanes < lanes {
                let has = format!("a PCIe link of {} GT/s x{}", link.speed, link.lanes);
                add(host::PCIE, has, format!("{speed} GT/s x{lanes}"));
            }
        }
        if let Some((mtu, wanted)) = port.netdev_mtu.zip(entry.mtu).filter(|(a, b)| a != b) {
            add(host::MTU, format!("an MTU of {mtu}"), wanted.to_string());
        }
        found
    }

    fn settings(&self) -> Vec<Deviation<'a>> {
        let mut each: Vec<_> = self.meant().into_iter().map(|it| self.settings_of(it)).collect();
        let sound = each.iter().filter(|found| found.is_empty()).count();
        // Where enough ports are as expected, the rest are for something else.
        if self.entry.devices.is_empty() && self.entry.ports.is_some_and(|wanted| sound >= wanted) {
            each.clear();
        }
        each.into_iter().flatten().collect()
    }
}

/// The adapters of `host` that the site file lists as faulty.
fn known_devices<'a>(world: &'a World<'a>, host: &str) -> Vec<&'a str> {
    let parts = world.evidence.site.known.iter().filter_map(|known| known.part.split());
    parts.filter(|(node, _)| is_same_host(node, host)).map(|(_, device)| device).collect()
}

/// Each of `hosts` with each entry that covers it.
pub fn checks<'c, 'a>(world: &'a World<'a>, hosts: &'c [HostPorts<'a>]) -> Vec<Check<'c, 'a>> {
    let mut checks = Vec::new();
    for entry in &world.evidence.site.expected {
        let covered: Vec<_> = hosts.iter().filter(|it| entry.covers(it.host)).collect();
        let usual = usual_devices(&covered, entry.rate);
        for ports in covered {
            let mut known_absent = known_devices(world, ports.host);
            known_absent.retain(|device| !ports.has(device));
            checks.push(Check {
                entry,
                ports,
                likely: usual.keys().copied().collect(),
                known_absent,
            });
        }
    }
    checks
}

pub fn deviations<'a>(world: &'a World<'a>, hosts: &[HostPorts<'a>]) -> Vec<Deviation<'a>> {
    let of_host = |check: &Check<'_, 'a>| check.links().into_iter().chain(check.settings());
    checks(world, hosts).iter().flat_map(of_host).collect()
}

/// Whether the site file says how many ports `host` has, so that no majority has a say.
pub fn counts_ports(world: &World<'_>, host: &str) -> bool {
    world.evidence.site.expected.iter().any(|it| it.port_count().is_some() && it.covers(host))
}
