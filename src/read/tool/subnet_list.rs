//! OpenSM's `opensm-subnet.lst`. Its numbers are hex.

use super::end::{End, kind};
use super::found::Found;
use super::line::Line;
use super::parse::{group, lid, parsed, pattern};
use super::reader::{Tool, Trigger};
use crate::model::fabric::{Fabric, PortState};

pub const TRIGGER: Trigger = Trigger {
    pattern: r"\{ [A-Za-z-]+ Ports:[0-9A-Fa-f]+ SystemGUID:",
    hints: &[" systemguid:"],
    ..Trigger::PLAIN
};

#[derive(Default)]
pub struct Reader {
    fabric: Fabric,
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        found.has_room(&self.fabric)?;
        let link =
            pattern!(r"\} PHY=(?<lanes>[0-9]+x) LOG=(?<state>[A-Z]+) SPD=(?<speed>[A-Z0-9.]+)")
                .captures(line.text)?;
        let rate = format!("{}{}", &link["lanes"], &link["speed"]).parse().ok();
        let end = pattern!(
            r"\{ (?<kind>[A-Za-z-]+) Ports:.*? NodeGUID:(?<node>[0-9a-f]+) PortGUID:(?<guid>[0-9a-f]+) .*?DevID:(?<device>[0-9A-F]{4}).*? \{(?<name>.*?)\} LID:(?<lid>[0-9A-F]+) PN:(?<port>[0-9A-F]+) \}"
        );
        let mut ends = Vec::new();
        for it in end.captures_iter(line.text).take(2) {
            let port = u8::from_str_radix(&it["port"], 16).ok()?;
            let end = End {
                port,
                kind: kind(&it["kind"]),
                description: group(&it, "name"),
                port_guid: parsed(&it, "guid"),
                lid: lid(&format!("0x{}", &it["lid"])),
                rate,
            };
            let id = end.add_to(&mut self.fabric, parsed(&it, "node")?);
            // The far end's ID is padded on the right, so only the near end's can be trusted.
            if ends.is_empty() {
                self.fabric.node_mut(id.node).device_id =
                    u16::from_str_radix(&it["device"], 16).ok();
                self.fabric.port_mut(id).state = PortState::named(&link["state"]);
            }
            self.fabric.origin = self
                .fabric
                .origin
                .or(it["kind"].ends_with("-SM").then(|| self.fabric.addressed(id)));
            ends.push(id);
        }
        self.fabric.connect(*ends.first()?, *ends.get(1)?);
        Some(())
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        found.keep(&mut self.fabric);
    }
}
