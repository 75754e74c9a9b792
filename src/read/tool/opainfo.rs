//! `opainfo`, for Omni-Path. `PrintStlPortSummary` in opa-ff's `IbPrint/stl_sma.c`.

use super::found::Found;
use super::line::Line;
use super::listing::Listing;
use super::parse::{lid, parsed, pattern};
use super::reader::{Tool, Trigger};
use crate::model::fabric::PortState;
use crate::model::host::HostPort;
use crate::wire::adapter::{DeviceName, LinkLayer};

pub const TRIGGER: Trigger = Trigger {
    pattern: r"\w:\d+ +PortGU?ID:0x|PortState: {5}[A-Z]|Link Quality: [0-5] \(",
    hints: &["portgid:0xf", "portgid:0x0", "portguid:0x", "portstate:     ", "link quality: "],
    ..Trigger::PLAIN
};
/// From 1 to 5. opa-ff's `opamon.conf` reports a link below this.
const LEAST_QUALITY: u8 = 4;
/// One for each line that can show one.
const MAX_FAULTS: usize = 3;

#[derive(Default)]
pub struct Reader {
    listing: Listing,
    /// Of the port at hand: the Gb/s of a lane, and the lanes that the link came up with.
    speed: Option<f64>,
    lanes: Option<u8>,
    /// Those of its lines so far that can stand without a heading.
    keys: Vec<String>,
}

fn add_fault(port: &mut HostPort, text: String) {
    if port.faults.len() < MAX_FAULTS {
        port.faults.push(format!("opainfo says that {text}"));
    }
}

impl Reader {
    /// Starts a port that has lost its heading. A port has each of these lines once.
    fn open_after_grep(&mut self, key: &str, line: &Line<'_>, found: &mut Found<'_>) {
        if self.listing.device.is_none() || self.keys.iter().any(|it| it == key) {
            self.listing.open_headless(DeviceName::Rdma, line, found);
            (self.listing.port, self.speed, self.lanes) = (Some(1), None, None);
            self.keys.clear();
        }
        self.keys.push(key.to_owned());
    }

    fn field(&mut self, key: &str, value: &str) -> Option<()> {
        let number = self.listing.port?;
        let port = self.listing.device_mut()?.port_mut(number);
        match key {
            "PortState:" => port.state = PortState::named(value),
            // It stands in place of the state of a port that is down.
            "PhysicalState:" => {
                let words: Vec<&str> = value.split_whitespace().take(12).collect();
                (port.state, port.physical_state) = (Some(PortState::Down), Some(words.join(" ")));
            }
            "LID:" => port.lid = lid(value.split('-').next()?),
            "LinkSpeed" => {
                self.speed = parsed(&pattern!(r"Act: (?<it>[0-9.]+)Gb").captures(value)?, "it")
            }
            "LinkWidth" => {
                let it =
                    pattern!(r"Act: (?<active>[1-4]) +En: (?<enabled>[1-4,]+)").captures(value)?;
                let lanes = parsed::<u8>(&it, "active")?;
                let enabled =
                    it["enabled"].split(',').filter_map(|it| it.parse::<u8>().ok()).max()?;
                if lanes < enabled {
                    add_fault(port, format!("the link came up with {lanes} of {enabled} lanes"));
                }
                (self.lanes, port.rate) = (Some(lanes), self.speed.map(|it| it * f64::from(lanes)));
            }
            // A link stays up on the lanes that still work.
            "LinkWidthDnGrd" => {
                let it = pattern!(r"ActTx: (?<tx>[1-4]) +Rx: (?<rx>[1-4])").captures(value)?;
                let (tx, rx, lanes) = (parsed::<u8>(&it, "tx")?, parsed(&it, "rx")?, self.lanes?);
                if tx.min(rx) < lanes {
                    add_fault(port, format!("of {lanes} lanes, {tx} still send and {rx} receive"));
                    port.rate = self.speed.map(|it| it * f64::from(tx.min(rx)));
                }
            }
            "Link" => {
                let it = pattern!(r"^Quality: (?<level>[0-5]) \(\w+\)").captures(value)?;
                if (1..LEAST_QUALITY).contains(&parsed(&it, "level")?) {
                    add_fault(port, format!("the link's quality is {} of 5", &it["level"]));
                }
            }
            _ => return None,
        }
        Some(())
    }
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        if !line.is_sighted || !line.text.contains("PortG") {
            let (key, value) = line.text.split_once(char::is_whitespace)?;
            if line.is_sighted {
                self.open_after_grep(key, line, found);
            }
            return self.field(key, value.trim_start());
        }
        let it = pattern!(
            r"^(?<place>(?<device>[A-Za-z0-9_.-]+):(?<port>[0-9]+)) +PortGU?ID:0x(?:[0-9a-f]+:)?(?<guid>[0-9a-f]+)"
        )
        .captures(line.text)?;
        self.keys.clear();
        self.listing.open(&it["place"], &it["device"], line, found);
        (self.listing.port, self.speed, self.lanes) = (parsed(&it, "port"), None, None);
        let port = self.listing.device_mut()?.port_mut(parsed(&it, "port")?);
        (port.guid, port.link_layer) = (parsed(&it, "guid"), Some(LinkLayer::InfiniBand));
        Some(())
    }

    fn pause(&mut self) {
        self.listing.device = None;
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        self.listing.keep(found);
    }
}
