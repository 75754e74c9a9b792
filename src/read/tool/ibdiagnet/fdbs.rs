//! `ibdiagnet2.fdbs`: forwarding tables, laid out as in `dump_ucast_routes` of OpenSM's `osm_dump.c`.

use crate::model::fabric::{Fabric, NodeKind};
use crate::read::cursor::Cursor;
use crate::read::tool::forwarding::MAX_TABLES;
use crate::read::tool::found::Found;
use crate::read::tool::line::Line;
use crate::read::tool::parse::pattern;
use crate::read::tool::reader::{Tool, Trigger};
use crate::wire::id::{Guid, Lid};

pub const TRIGGER: Trigger = Trigger {
    pattern: r"LID +: Port : Hops : Optimal",
    hints: &["hops : optimal"],
    ..Trigger::PLAIN
};

#[derive(Default)]
pub struct Reader {
    fabric: Fabric,
    /// The switch that was named last, until its table begins.
    named: Option<Guid>,
    switch: Option<Guid>,
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let mut cursor = Cursor(line.text.as_bytes());
        if cursor.expect("0x").is_some() {
            let lid = cursor.digits(16).map(Lid).filter(|lid| lid.is_unicast())?;
            cursor.spaces().expect(":")?;
            let node = self.fabric.node_mut(self.switch?);
            // In place of a port, a row may say UNREACHABLE.
            cursor.spaces().decimal().into_iter().for_each(|port| node.set_route(lid, port));
        } else if line.is_sighted {
            // A switch's further tables are private ones, for some of its ports.
            self.switch = None;
            let guid = self.named.take()?;
            found.within(found.tables, MAX_TABLES, "forwarding tables")?;
            found.tables += 1;
            self.fabric.node_mut(guid).kind = Some(NodeKind::Switch);
            self.switch = Some(guid);
        } else {
            let it = pattern!(r"(?:^|routes: )Switch (0x[0-9a-f]{16})").captures(line.text)?;
            (self.named, self.switch) = (it[1].parse().ok(), None);
        }
        Some(())
    }

    fn pause(&mut self) {
        (self.named, self.switch) = (None, None);
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        found.keep(&mut self.fabric);
    }
}
