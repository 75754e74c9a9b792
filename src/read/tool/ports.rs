//! `ibnetdiscover --ports`, which names adapters by their ports' GUIDs.

use super::end::{End, kind};
use super::found::Found;
use super::line::Line;
use super::parse::{group, lid, parsed, pattern};
use super::reader::{Tool, Trigger};
use crate::model::fabric::{Fabric, PortId};

pub const TRIGGER: Trigger = Trigger {
    pattern: r"(CA|SW|RT) +\d+ +\d+ 0x[0-9a-f]{16} |; 0 -> new (Channel Adapter|Switch) \{",
    hints: &["CA ", "SW ", "; 0 -> new "],
    ..Trigger::PLAIN
};

#[derive(Default)]
pub struct Reader {
    fabric: Fabric,
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        found.has_room(&self.fabric)?;
        if line.text.starts_with("DR path ") {
            let start = pattern!(r"; 0 -> new .*\{(?<guid>[0-9a-f]{16})\} portnum (?<port>[0-9]+)")
                .captures(line.text);
            self.fabric.origin =
                self.fabric.origin.or(start
                    .and_then(|it| Some(PortId::new(parsed(&it, "guid")?, parsed(&it, "port")?))));
            return Some(());
        }
        let it = pattern!(concat!(
            r"^(?<kind>CA|SW|RT)\s+(?<lid>[0-9]+)\s+(?<port>[0-9]+)\s+(?<guid>0x[0-9a-f]{16})\s+(?<rate>\S+\s+\S+)\s+",
            r"(?:-\s+(?<kind2>CA|SW|RT)\s+(?<lid2>[0-9]+)\s+(?<port2>[0-9]+)\s+(?<guid2>0x[0-9a-f]{16})\s+\(\s*'(?<name>.*?)'\s+-\s+'(?<name2>.*)'\s*\)|'(?<alone>.*)')"
        ))
        .captures(line.text)?;
        let mut add = |suffix: &str, rate| {
            let part = |name: &str| group(&it, &format!("{name}{suffix}"));
            let guid = part("guid")?.parse().ok()?;
            let end = End {
                port: part("port")?.parse().ok()?,
                kind: kind(part("kind")?),
                description: part("name").or(part("alone")),
                port_guid: Some(guid),
                lid: lid(part("lid")?),
                rate,
            };
            Some(end.add_to(&mut self.fabric, guid))
        };
        // An unused port shows a rate too.
        let rate = parsed(&it, "rate").filter(|_| it.name("guid2").is_some());
        if let (near, Some(far)) = (add("", rate)?, add("2", rate)) {
            self.fabric.connect(near, far);
        }
        Some(())
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        self.fabric.origin =
            self.fabric.origin.filter(|origin| self.fabric.port(*origin).is_some());
        found.keep(&mut self.fabric);
    }
}
