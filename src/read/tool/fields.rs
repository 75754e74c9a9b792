//! `perfquery` and `smpquery`: a heading, then `Name:.....value` lines.

use super::end::{End, kind};
use super::found::{Found, MAX_LISTINGS};
use super::line::Line;
use super::listing::Listing;
use super::parse::{group, lid, parsed, pattern};
use super::reader::{Tool, Trigger};
use crate::model::fabric::{Fabric, Port, PortState, Reading};
use crate::wire::adapter::DeviceName;
use crate::wire::counter::Counter;
use crate::wire::id::Lid;
use crate::wire::number;
use crate::wire::rate::{Rate, Speed};

pub const TRIGGER: Trigger = Trigger {
    pattern: r"# [A-Za-z ]+(counters|info): (Lid \d|DR path)|(Counter|Errors|Discards):\.{3,}\d+\s*$",
    hints: &[
        "counters: lid ",
        "counters: dr path",
        " info: lid ",
        " info: dr path",
        "counter:....",
        "errors:....",
        "discards:....",
    ],
    ..Trigger::PLAIN
};

#[derive(Default)]
pub struct Reader {
    heading: Option<(Option<Lid>, u8)>,
    fields: Vec<(String, String)>,
    /// Whether other output has come since the heading.
    is_over: bool,
    /// Counters whose heading was cut off, and with it their port's LID.
    headless: Listing,
}

impl Reader {
    fn read_headless(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let (name, value) = line.text.split_once(":.")?;
        let value = number::parse(value.trim_start_matches('.'))?;
        Counter::named(name)?;
        if self.headless.device_mut().is_none_or(|it| it.counters.contains_key(name)) {
            self.headless.open_headless(DeviceName::Rdma, line, found);
        }
        self.headless.device_mut()?.counters.insert(name.into(), value);
        Some(())
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.fields.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    fn rate(&self) -> Option<Rate> {
        let speed = |name| Speed::named(self.get(name)?.split(' ').next()?);
        let lanes = self.get("LinkWidthActive")?.strip_suffix('X')?.parse().ok()?;
        Some(Rate {
            lanes,
            speed: ["LinkSpeedExtActive2", "LinkSpeedExtActive", "LinkSpeedActive"]
                .into_iter()
                .find_map(speed)?,
        })
    }

    fn node(&self, lid: Option<Lid>) -> Option<Fabric> {
        let mut fabric = Fabric::default();
        let end = End {
            port: self.get("LocalPort")?.parse().ok()?,
            kind: kind(self.get("NodeType")?),
            port_guid: self.get("PortGuid")?.parse().ok(),
            lid,
            ..End::default()
        };
        let id = end.add_to(&mut fabric, self.get("Guid")?.parse().ok()?);
        fabric.node_mut(id.node).device_id = self.get("DevId").and_then(number::parse);
        Some(fabric)
    }
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        if let Some(it) = pattern!(
            r"^# [A-Za-z ]+: (?:Lid (?<lid>[0-9]+)|DR path .*?)(?: port (?<port>[0-9]+).*)?$"
        )
        .captures(line.text)
        // The command line stands for the heading that `grep` drops.
        .or_else(|| {
            pattern!(r"perfquery (?:-[xXrT] )*(?<lid>[0-9]+) (?<port>[0-9]+) *\|")
                .captures(line.text)
        }) {
            self.finish(found);
            self.heading =
                Some((group(&it, "lid").and_then(lid), parsed(&it, "port").unwrap_or(0)));
            return Some(());
        }
        let (name, value) = line.text.split_once(":.")?;
        if self.heading.is_none() || self.is_over {
            return self.read_headless(line, found);
        } else if self.fields.len() >= 200 {
            return None;
        }
        self.fields.push((name.to_owned(), value.trim_start_matches('.').to_owned()));
        Some(())
    }

    fn pause(&mut self) {
        (self.is_over, self.headless.device) = (true, None);
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        self.headless.keep(found);
        let block = std::mem::take(self);
        let Some((addressed, number)) = block.heading.filter(|_| !block.fields.is_empty()) else {
            return;
        };
        if let Some(mut fabric) = block.node(addressed) {
            return found.keep(&mut fabric);
        }
        // libibmad reads QP1Dropped from VL15Dropped's offset.
        let is_copy = |name: &str, value: &str| {
            name == "QP1Dropped" && block.get("VL15Dropped") == Some(value)
        };
        let counts = block
            .fields
            .iter()
            .filter(|(name, value)| Counter::named(name).is_some() && !is_copy(name, value));
        let counters =
            counts.filter_map(|(name, value)| Some((name.into(), number::parse(value)?))).collect();
        let state = block.get("LinkState").and_then(PortState::named);
        let port = Port {
            state,
            rate: block.rate(),
            counters: state.is_none().then_some(counters),
            ..Port::default()
        };
        let has_room =
            found.within(found.evidence.readings.len(), MAX_LISTINGS, "readings of ports");
        let lid = has_room.and(addressed.or_else(|| lid(block.get("Lid")?)));
        found.evidence.readings.extend(lid.map(|lid| Reading {
            input: found.input.clone(),
            lid,
            number,
            port,
        }));
    }
}
