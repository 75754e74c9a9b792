//! One run of a tool that lists a host's adapters.

use std::collections::BTreeSet;

use super::found::{Found, MAX_DEVICES, MAX_LISTINGS};
use super::line::Line;
use crate::model::host::{Device, Host};
use crate::wire::adapter::DeviceName;

/// The name of a device that the lines do not name.
pub const UNNAMED: &str = "";

#[derive(Default)]
pub struct Listing {
    host: Host,
    /// The host that its lines named.
    speaker: Option<String>,
    /// The headings of its sections. One that comes again belongs to another run.
    headings: BTreeSet<String>,
    /// How many listings before it named no host.
    unnamed: usize,
    /// What the lines are about.
    pub device: Option<String>,
    pub port: Option<u8>,
}

fn named<'h>(host: &'h mut Host, name: &str) -> &'h mut Device {
    match host.devices.iter().rposition(|device| device.name == name) {
        Some(index) => &mut host.devices[index],
        None => host.device_mut(name),
    }
}

impl Listing {
    /// Starts a section about `device`, and a new listing if it cannot belong to this one.
    pub fn open(&mut self, heading: &str, device: &str, line: &Line<'_>, found: &mut Found<'_>) {
        let is_later = self.host.taken != line.time;
        if self.speaker.as_deref() != line.host || is_later || self.headings.contains(heading) {
            self.keep(found);
        }
        if self.headings.is_empty() {
            self.speaker = line.host.map(str::to_owned);
            self.host.name = match line.host {
                Some(host) => host.to_owned(),
                None => found.unnamed_node(self.unnamed, line.label, line.file, line.number),
            };
            self.host.taken = line.time;
        }
        let has_room = found.within(self.host.devices.len(), MAX_DEVICES, "devices in one host");
        (self.device, self.port) = (has_room.map(|()| device.to_owned()), None);
        if self.headings.len() < MAX_LISTINGS {
            self.headings.insert(heading.to_owned());
        }
    }

    /// Starts a section whose heading was cut off. Its file's name may give the device.
    pub fn open_headless(&mut self, kind: DeviceName, line: &Line<'_>, found: &mut Found<'_>) {
        let named = found.device_in_name(line, kind).filter(|it| self.host.device(it).is_none());
        let device = named.as_deref().unwrap_or(UNNAMED);
        self.open(&format!("line {}", line.number), device, line, found);
        if self.device.is_some() && named.is_none() {
            self.host.devices.push(Device::default());
        }
    }

    pub fn is_unnamed(&self) -> bool {
        self.device.as_deref() == Some(UNNAMED)
    }

    pub fn device_mut(&mut self) -> Option<&mut Device> {
        Some(named(&mut self.host, self.device.as_ref()?))
    }

    /// Ends the section, and returns the device that it was about.
    pub fn close(&mut self) -> Option<&mut Device> {
        Some(named(&mut self.host, &self.device.take()?))
    }

    pub fn keep(&mut self, found: &mut Found<'_>) {
        let Self { host, speaker, unnamed, .. } = std::mem::take(self);
        self.unnamed = unnamed;
        if !host.devices.is_empty() {
            self.unnamed += usize::from(speaker.is_none());
            found.keep_host(host);
        }
    }
}
