//! Incidents from hosts' adapters and settings.

mod checks;
mod counts;
mod odd;
mod readings;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::cause::{Cause, Subject};
use super::counters::Badness;
use super::words::{capped, few};
use crate::model::counters::{Count, errors};
use crate::model::evidence::Evidence;
use crate::model::host::{Device, Host};
use crate::model::incident::{Confidence, Incident, Severity, Suspect};
use crate::model::time::SECOND;

/// A host's latest state, and the reading before it.
pub struct View<'a> {
    pub now: Host,
    pub before: Option<&'a Host>,
}

/// Something that one check found on one host.
pub struct Finding {
    pub severity: Severity,
    /// Ranks findings of one title.
    pub badness: Badness,
    /// The same on every host, so that a cluster's findings make one incident.
    pub title: String,
    pub text: String,
    pub host: String,
    pub device: Option<String>,
    pub port: Option<u8>,
    pub causes: &'static [&'static Cause],
}

#[derive(Default)]
pub struct Hosts<'a> {
    pub views: BTreeMap<&'a str, View<'a>>,
    pub findings: Vec<Finding>,
}

impl View<'_> {
    pub fn seconds(&self) -> Option<f64> {
        let (micros, _) = self.now.taken?.since(self.before?.taken?)?;
        Some(micros as f64 / SECOND as f64)
    }

    /// The error counters of a device and its ports. After a reboot, all that they hold is new.
    pub fn counts<'d>(&self, device: &'d Device) -> Vec<(Option<u8>, Count<'d>)> {
        let earlier = self.before.and_then(|host| host.device(&device.name));
        let (has_rebooted, zeros) =
            (self.before.is_some_and(|host| host.boot_id != self.now.boot_id), Default::default());
        let ports = device.ports.iter().map(|port| {
            (
                Some(port.port),
                &port.counters,
                earlier.and_then(|it| {
                    Some(&it.ports.iter().find(|it| it.port == port.port)?.counters)
                }),
            )
        });
        let sets =
            [(None, &device.counters, earlier.map(|it| &it.counters))].into_iter().chain(ports);
        let counts = sets.flat_map(|(port, now, before)| {
            // One that could not be read before has not risen from zero.
            let was_read = move |count: &Count<'_>| {
                has_rebooted || before.is_some_and(|before| before.contains_key(count.name))
            };
            let counts = errors(now, if has_rebooted { Some(&zeros) } else { before });
            counts.into_iter().map(move |count| {
                (port, Count { rise: count.rise.filter(|_| was_read(&count)), ..count })
            })
        });
        counts.collect()
    }
}

/// What the checks for an adapter are aimed at.
pub fn subject(device: Option<&Device>, port: Option<u8>) -> Subject {
    let ports = device.iter().flat_map(|device| &device.ports);
    let port = ports.clone().find(|it| Some(it.port) == port).or(ports.clone().next());
    Subject::of(device.and_then(|it| it.family))
        .with("device", device.map(|it| &it.name))
        .with("pci", device.and_then(|it| it.pci.as_ref()))
        .with("netdev", port.and_then(|it| it.netdev.as_ref()))
        .with("port", port.map(|it| it.port))
}

impl<'a> Hosts<'a> {
    pub fn of(evidence: &'a Evidence) -> Self {
        let mut hosts = Self { views: readings::views(evidence), findings: Vec::new() };
        hosts.findings = hosts
            .views
            .values()
            .flat_map(|view| counts::findings(view).into_iter().chain(checks::findings(view)))
            .collect();
        hosts.findings.extend(odd::findings(&hosts.views));
        hosts
    }

    /// The host that a record is from. One that names none is from the only host, if there is but one.
    pub fn view(&self, host: Option<&str>) -> Option<&View<'a>> {
        host.map_or_else(
            || self.views.values().next().filter(|_| self.views.len() == 1),
            |host| self.views.get(host),
        )
    }

    fn incident(&self, findings: &[&Finding]) -> Incident {
        let first = findings[0];
        let suspect =
            |it: &&Finding| Suspect::Host { host: it.host.clone(), device: it.device.clone() };
        let mut suspects: Vec<Suspect> = findings.iter().map(suspect).collect();
        let mut seen = BTreeSet::new();
        suspects.retain(|suspect| seen.insert(suspect.clone()));
        let hosts = few(findings.iter().map(|it| it.host.as_str()), "host").unwrap_or_default();
        let place = match (
            &suspects[..],
            few(findings.iter().filter_map(|it| it.device.as_deref()), "adapter"),
        ) {
            ([only], _) => only.to_string(),
            (_, Some(devices)) => format!("{hosts} {devices}"),
            _ => hosts,
        };
        let subject = subject(
            first.device.as_ref().and_then(|name| self.views[first.host.as_str()].now.device(name)),
            first.port,
        );
        let text = |it: &&Finding| {
            if self.views.len() > 1 { format!("{}: {}", it.host, it.text) } else { it.text.clone() }
        };
        let hosts: BTreeSet<&String> = findings.iter().map(|it| &it.host).collect();
        Incident {
            hosts: hosts.into_iter().cloned().collect(),
            suspects: if first.severity > Severity::Info { suspects } else { Vec::new() },
            causes: first.causes.iter().map(|cause| cause.suggest(&subject)).collect(),
            evidence: capped(findings.iter().map(text)),
            ..Incident::new(first.severity, Confidence::Medium, format!("{place}: {}", first.title))
        }
    }

    /// The fewer adapters have a fault, the sooner it comes.
    pub fn incidents(&self) -> Vec<Incident> {
        let mut alike: BTreeMap<(Severity, &str), Vec<&Finding>> = BTreeMap::new();
        self.findings.iter().for_each(|finding| {
            alike.entry((finding.severity, &finding.title)).or_default().push(finding)
        });
        alike.values_mut().for_each(|findings| findings.sort_by_key(|it| Reverse(it.badness)));
        let mut incidents: Vec<Incident> =
            alike.values().map(|findings| self.incident(findings)).collect();
        incidents.sort_by_key(|incident| incident.suspects.len());
        incidents
    }
}
