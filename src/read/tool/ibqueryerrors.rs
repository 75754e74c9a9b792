//! `ibqueryerrors`.

use super::end::End;
use super::found::Found;
use super::line::Line;
use super::parse::{parsed, pattern};
use super::reader::{Tool, Trigger};
use crate::model::fabric::{Fabric, NodeKind, PortId};

pub const TRIGGER: Trigger = Trigger {
    pattern: r#"GUID 0x[0-9a-f]+ port \w+: \[|Errors for (0x[0-9a-f]+ )?""#,
    hints: &[
        "errors for 0x",
        "errors for \"",
        "[symbolerror",
        "[linkerrorrec",
        "[linkdowned",
        "[portrcverrors",
        "[portxmitdisc",
        "[locallinkint",
        "[excessivebuf",
    ],
    ..Trigger::PLAIN
};

#[derive(Default)]
pub struct Reader {
    fabric: Fabric,
    heading: Option<(NodeKind, String)>,
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        found.has_room(&self.fabric)?;
        if let Some(it) =
            pattern!(r#"^Errors for (?<guid>0x[0-9a-f]+ )?"(?<name>.*)""#).captures(line.text)
        {
            self.heading = Some((
                if it.name("guid").is_some() { NodeKind::Switch } else { NodeKind::Adapter },
                it["name"].to_owned(),
            ));
            return Some(());
        }
        let it =
            pattern!(r"^GUID (?<guid>0x[0-9a-f]+) port (?<port>[0-9]+):").captures(line.text)?;
        let (node, port) = (parsed(&it, "guid")?, parsed::<u8>(&it, "port")?);
        // One run lists a port once.
        if self.fabric.port(PortId::new(node, port)).is_some_and(|port| port.counters.is_some())
            || self.fabric.taken != line.time
        {
            self.finish(found);
        }
        self.fabric.taken = line.time;
        let (kind, description) =
            self.heading.as_ref().map(|(kind, name)| (*kind, name.as_str())).unzip();
        let id = End { port, kind, description, ..End::default() }.add_to(&mut self.fabric, node);
        let counts =
            pattern!(r"\[(?<name>[A-Za-z0-9]{1,64}) == (?<value>[0-9]+)").captures_iter(line.text);
        self.fabric.port_mut(id).counters = Some(
            counts.filter_map(|it| Some((it["name"].into(), parsed(&it, "value")?))).collect(),
        );
        Some(())
    }

    fn pause(&mut self) {
        self.heading = None;
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        found.keep(&mut self.fabric);
    }
}
