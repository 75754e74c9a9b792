//! Forwarding tables: `ibroute`, `dump_fts`, and OpenSM's `opensm-lfts.dump`.

use super::end::End;
use super::found::Found;
use super::line::Line;
use super::parse::{group, lid, parsed, pattern};
use super::reader::{Tool, Trigger};
use crate::model::fabric::{Fabric, NodeKind};
use crate::read::cursor::Cursor;
use crate::wire::id::{Guid, Lid};

pub const TRIGGER: Trigger =
    Trigger { pattern: r"Unicast lids \[", hints: &["unicast lids ["], ..Trigger::PLAIN };

/// A table takes up to 48 KiB, however few lines gave it.
pub const MAX_TABLES: usize = 8192;

#[derive(Default)]
pub struct Reader {
    fabric: Fabric,
    switch: Option<Guid>,
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let mut cursor = Cursor(line.text.as_bytes());
        if cursor.expect("0x").is_some() {
            let lid = cursor.digits(16).map(Lid).filter(|lid| lid.is_unicast())?;
            self.fabric.node_mut(self.switch?).set_route(lid, cursor.spaces().decimal()?);
            return Some(());
        }
        let it = pattern!(r"^(?<cast>Uni|Multi)cast m?lids .*? of switch (?:Lid (?<lid>[0-9]+)|.*?) guid (?<guid>0x[0-9a-f]+) \('?(?<name>.*?)'?\):").captures(line.text)?;
        self.switch = None;
        found.within(found.tables, MAX_TABLES, "forwarding tables")?;
        let guid = parsed(&it, "guid")?;
        let is_unicast = &it["cast"] == "Uni";
        if is_unicast && self.fabric.nodes.get(&guid).is_none_or(|node| node.routes.is_empty()) {
            found.tables += 1;
        }
        let end = End {
            kind: Some(NodeKind::Switch),
            description: group(&it, "name"),
            lid: group(&it, "lid").and_then(lid),
            ..End::default()
        };
        self.switch = Some(end.add_to(&mut self.fabric, guid).node).filter(|_| is_unicast);
        Some(())
    }

    fn pause(&mut self) {
        self.switch = None;
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        found.keep(&mut self.fabric);
    }
}
