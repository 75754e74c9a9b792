//! `ibdiagnet2.net_dump`: each switch, and a table of its ports. The layout is that of the sample
//! in Mellanox/ufm_sdk_3.0.

use std::collections::BTreeMap;

use super::message::{self, Alerts};
use crate::model::Name;
use crate::model::alert::{Alert, Issue, PartName};
use crate::model::fabric::{Fabric, NodeKind, PortId, PortState};
use crate::read::cursor::name;
use crate::read::tool::end::End;
use crate::read::tool::found::Found;
use crate::read::tool::line::Line;
use crate::read::tool::parse::{group, lid, parsed, pattern};
use crate::read::tool::reader::{Tool, Trigger};
use crate::read::tool::table::Column::*;
use crate::read::tool::table::{Cells, Table, quality};
use crate::wire::id::{self, Guid};
use crate::wire::rate::Rate;

pub const TRIGGER: Trigger =
    Trigger { pattern: r"IB# *: Sta.*Neighbor Guid", hints: &["neighbor guid"], ..Trigger::PLAIN };

/// A link's far end, which goes by its label.
struct Neighbour {
    guid: Guid,
    label: Name,
    lid: Option<id::Lid>,
    description: Option<Name>,
    rate: Option<Rate>,
}

#[derive(Default)]
pub struct Reader {
    fabric: Fabric,
    switch: Option<Guid>,
    /// With its heading, which each switch repeats.
    table: Option<(String, Table)>,
    neighbours: BTreeMap<PortId, Neighbour>,
    alerts: Alerts,
}

impl Neighbour {
    /// Of one that has no table. In an excerpt it may still be a switch.
    fn kind(&self) -> Option<NodeKind> {
        let description = self.description.as_deref().unwrap_or_default();
        if pattern!(r"^MF0;|Quantum|Switch").is_match(description) {
            Some(NodeKind::Switch)
        } else {
            let is_low =
                self.label.parse::<u8>().map_or(!self.label.starts_with('1'), |it| it <= 4);
            is_low.then_some(NodeKind::Adapter)
        }
    }
}

impl Reader {
    fn row(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let row = self.table.as_mut()?.1.row(line.text);
        let id = PortId::new(self.switch?, row.number(PortNumber)?);
        let state = row.text(State).and_then(PortState::named)?;
        let port = self.fabric.port_mut(id);
        (port.state, port.rate) = (Some(state), quality::rate(&row));
        port.rate.take_if(|_| state == PortState::Down);
        quality::add_to(&row, id.number(), port);
        if let Some((guid, label)) = row.guid(FarGuid).zip(row.name(FarLabel)) {
            let description = row.free_text(FarDescription).map(|it| name(it.as_bytes()));
            let (lid, rate) = (row.text(FarLid).and_then(lid), port.rate);
            self.neighbours.insert(id, Neighbour { guid, label, lid, description, rate });
        } else if state == PortState::Init && row.is_whole() && !is_internal(port.label.as_ref()) {
            let text = "the link is up, and nothing behind it answers";
            let parts = vec![PartName::Numbered { node: id.node, port: Some(id.number()) }];
            let alert = message::alert(text, false, line, found);
            self.alerts.add(Alert { issue: Issue::NoAnswer, parts, ..alert }, found);
        }
        Some(())
    }

    /// The number of a neighbour's port. `mentions` counts the links that lead to each node.
    fn far_port(&self, far: &Neighbour, mentions: &BTreeMap<Guid, usize>) -> Option<u8> {
        let mut ports = self.fabric.nodes.get(&far.guid).into_iter().flat_map(|it| it.ports.iter());
        let labelled = ports.find(|(_, port)| port.label.as_ref() == Some(&far.label));
        // An adapter's label may give its PCI address. With planes it has a port for each link.
        let is_only_port = mentions[&far.guid] == 1 && far.kind() == Some(NodeKind::Adapter);
        labelled
            .map(|(number, _)| *number as u8)
            .or(far.label.parse().ok())
            .or(is_only_port.then_some(1))
    }
}

/// The ports by which the chips of one switch manage each other.
fn is_internal(label: Option<&Name>) -> bool {
    label.is_some_and(|label| label.starts_with("FNM"))
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        found.has_room(&self.fabric)?;
        if line.is_sighted {
            if self.table.as_ref().is_none_or(|(heading, _)| heading != line.text) {
                self.table = Some((line.text.to_owned(), Table::new(line.text, b':')));
            }
        } else if line.text.starts_with('"') {
            let start =
                pattern!(r#"^"(?<name>.*)",[^"]*, (?<guid>0x[0-9a-f]+), LID (?<lid>[0-9]+)"#);
            self.switch = None;
            let it = start.captures(line.text)?;
            let guid = parsed(&it, "guid")?;
            // One run lists a switch once.
            if self.fabric.nodes.contains_key(&guid) {
                self.finish(found);
            }
            let (kind, description) = (Some(NodeKind::Switch), group(&it, "name"));
            let end = End { kind, description, lid: lid(&it["lid"]), ..End::default() };
            self.switch = Some(end.add_to(&mut self.fabric, guid).node);
        } else {
            self.row(line, found)?;
        }
        Some(())
    }

    fn pause(&mut self) {
        self.switch = None;
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        let neighbours = std::mem::take(&mut self.neighbours);
        let mut mentions = BTreeMap::new();
        neighbours.values().for_each(|far| *mentions.entry(far.guid).or_default() += 1);
        for (near, far) in &neighbours {
            let Some(port) = found.has_room(&self.fabric).and(self.far_port(far, &mentions)) else {
                continue;
            };
            let (description, lid, rate) = (far.description.as_deref(), far.lid, far.rate);
            let end = End { port, kind: far.kind(), description, port_guid: None, lid, rate };
            let id = end.add_to(&mut self.fabric, far.guid);
            if far.label.parse() != Ok(port) {
                self.fabric.port_mut(id).label = Some(far.label.clone());
            }
            self.fabric.connect(*near, id);
        }
        std::mem::take(&mut self.alerts).keep(found);
        found.keep(&mut self.fabric);
    }
}
