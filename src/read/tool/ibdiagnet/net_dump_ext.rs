//! `ibdiagnet2.net_dump_ext`: one table of all ports, with their error rates. Its layout is known
//! from public parsers.

use std::collections::BTreeMap;

use crate::model::Name;
use crate::model::fabric::{Fabric, PortId, PortState};
use crate::read::cursor::name;
use crate::read::tool::end::{End, kind};
use crate::read::tool::found::Found;
use crate::read::tool::line::Line;
use crate::read::tool::parse::lid;
use crate::read::tool::reader::{Tool, Trigger};
use crate::read::tool::table::Column::{Description, FarLid, Lid as OwnLid, NodeType, State};
use crate::read::tool::table::{Cells, Table, quality};
use crate::wire::id::Lid;

pub const TRIGGER: Trigger =
    Trigger { pattern: r"Ty *:.*#IB *:.*Conn LID", hints: &["conn lid (#)"], ..Trigger::PLAIN };

#[derive(Default)]
pub struct Reader {
    fabric: Fabric,
    table: Option<Table>,
    /// By their own LIDs, and those of their far ends, each with its far end's label.
    linked: BTreeMap<[Lid; 2], BTreeMap<PortId, Option<Name>>>,
}

/// Of `12 (0xc)`.
fn first_lid(cell: &str) -> Option<Lid> {
    lid(cell.split([' ', '(']).next()?)
}

impl Reader {
    fn row(&mut self, text: &str) -> Option<()> {
        let row = self.table.as_mut()?.row(text);
        let (id, state) = (row.port()?, row.text(State).and_then(PortState::named));
        let (lid, description) = (row.text(OwnLid).and_then(first_lid), row.free_text(Description));
        let end = End {
            port: id.number(),
            kind: row.text(NodeType).and_then(kind),
            description: description.as_deref(),
            port_guid: None,
            lid,
            rate: quality::rate(&row).filter(|_| state != Some(PortState::Down) && id.port > 0),
        };
        end.add_to(&mut self.fabric, id.node);
        let port = self.fabric.port_mut(id);
        port.state = state;
        quality::add_to(&row, id.number(), port);
        let far = row.text(FarLid).filter(|_| state != Some(PortState::Down)).unwrap_or_default();
        if let Some((own, other)) = lid.zip(first_lid(far)) {
            let label = far.split(['(', ')']).nth(1).map(|it| name(it.trim().as_bytes()));
            self.linked.entry([own, other]).or_default().insert(id, label);
        }
        Some(())
    }

    /// The far end of a port, among the ports that lead back to its node. Parallel cables and
    /// planes give several, which only a label tells apart.
    fn far_end(&self, lids: [Lid; 2], label: Option<&Name>) -> Option<PortId> {
        let back = self.linked.get(&[lids[1], lids[0]])?;
        let has_label = |id: &&PortId| match self.fabric.port(**id).and_then(|it| it.label.as_ref())
        {
            Some(own) => Some(own) == label,
            None => label.is_some_and(|it| it.parse() == Ok(id.port)),
        };
        let is_only_cable = back.len() == 1 && self.linked[&lids].len() == 1;
        let mut fitting =
            back.keys().take(u8::MAX.into()).filter(|id| is_only_cable || has_label(id));
        fitting.next().filter(|_| fitting.next().is_none()).copied()
    }
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        found.has_room(&self.fabric)?;
        if !line.is_sighted {
            return self.row(line.text);
        }
        self.finish(found);
        self.table = Some(Table::new(line.text, b':'));
        Some(())
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        let mut links = Vec::new();
        for (lids, ports) in &self.linked {
            for (near, label) in ports {
                let far = self.far_end(*lids, label.as_ref()).filter(|far| far != near);
                links.extend(far.map(|far| (*near, far)));
            }
        }
        links.into_iter().for_each(|(near, far)| self.fabric.connect(near, far));
        self.linked.clear();
        found.keep(&mut self.fabric);
    }
}
