//! `grep . /sys/class/infiniband/*/ports/*/counters/*`, and the other files of a port.

use super::found::Found;
use super::line::Line;
use super::listing::{Listing, UNNAMED};
use super::parse::{group, lid, parsed, pattern};
use super::reader::{Tool, Trigger};
use crate::model::counters::keep_highest;
use crate::model::fabric::PortState;
use crate::model::host::counter_name;
use crate::wire::adapter::LinkLayer;

pub const TRIGGER: Trigger = Trigger {
    pattern: r"counters/[\w,]+:(\d+:)?\d+\s*$|ports/\d+/(state|phys_state|rate|link_layer):",
    hints: &[
        "/infiniband/",
        "hw_counters/",
        "counters/port_",
        "counters/link_",
        "counters/symbol_",
        "/ports/1/state",
        "/ports/2/state",
    ],
    ..Trigger::PLAIN
};

#[derive(Default)]
pub struct Reader {
    listing: Listing,
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let it = pattern!(concat!(
            r"^(?:(?:\S*/)?(?<device>[A-Za-z0-9_][A-Za-z0-9_.-]*)/ports/(?<port>[0-9]+)/",
            r"|\S*/infiniband/(?<adapter>[A-Za-z0-9_.-]+)/|(?:\./)?(?:ports/(?<only>[0-9]+)/)?)",
            r"(?<file>(?:hw_)?counters/(?<counter>[A-Za-z0-9_,]+)|state|phys_state|rate|link_layer|lid)",
            r":(?:1:)??(?<value>(?:[0-9]: )?[^:]+)$"
        ))
        .captures(line.text)?;
        let port = parsed(&it, "port").or(parsed(&it, "only"));
        let (value, counter) = (&it["value"], group(&it, "counter"));
        // Other tools print `state: 4: ACTIVE` and `rate: 400` too.
        if counter.is_none() && port.is_none() {
            return None;
        }
        let device = group(&it, "device").or(group(&it, "adapter")).unwrap_or(UNNAMED);
        self.listing.open(&format!("{device} {port:?} {}", &it["file"]), device, line, found);
        let device = self.listing.device_mut()?;
        if let Some(counter) = counter {
            let counters = match port {
                Some(port) => &mut device.port_mut(port).counters,
                None => &mut device.counters,
            };
            keep_highest(counters, [(counter_name(counter), value.parse().ok()?)]);
            return Some(());
        }
        let (port, word) = (device.port_mut(port?), value.rsplit(": ").next()?);
        match &it["file"] {
            "state" => port.state = PortState::named(word),
            "phys_state" => port.physical_state = Some(word.into()),
            "rate" => port.rate = value.split(' ').next()?.parse().ok(),
            "link_layer" => port.link_layer = LinkLayer::named(value),
            _ => port.lid = lid(value),
        }
        Some(())
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        self.listing.keep(found);
    }
}
