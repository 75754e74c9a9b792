//! `ibdiagnet2.db_csv`: the sections of nodes, ports, links and counters. NVIDIA publishes no
//! layout, so columns are found by the names that public parsers use.

use super::end::End;
use super::found::Found;
use super::line::Line;
use super::parse::lid;
use super::reader::{Tool, Trigger};
use crate::model::fabric::{Fabric, NodeKind, PortId, PortState};
use crate::wire::counter::Counter;
use crate::wire::id::Guid;
use crate::wire::number;

pub const TRIGGER: Trigger = Trigger {
    pattern: r"\bSTART_(NODES|PORTS|LINKS|PM_INFO)\s*$",
    hints: &["start_nodes", "start_ports", "start_links", "start_pm_info"],
};

#[derive(Default)]
pub struct Reader {
    fabric: Fabric,
    section: Option<String>,
    /// A section that comes again belongs to another run.
    sections: Vec<String>,
    columns: Option<csv::StringRecord>,
}

impl Reader {
    fn row(&mut self, row: &csv::StringRecord) -> Option<()> {
        let columns = self.columns.as_ref()?;
        let cell = |name: &str| {
            row.get(columns.iter().position(|column| column.eq_ignore_ascii_case(name))?)
        };
        let number = |name: &str| cell(name).and_then(number::parse::<u64>);
        let port = |node: &str, port: &str| {
            Some(PortId { node: Guid(number(node)?), port: number::parse(cell(port)?)? })
        };
        match self.section.as_deref()? {
            "NODES" => {
                let node = self.fabric.node_mut(Guid(number("NodeGUID")?));
                node.kind = [NodeKind::Adapter, NodeKind::Switch, NodeKind::Router]
                    .get(number("NodeType")?.wrapping_sub(1) as usize)
                    .copied();
                (node.description, node.device_id) =
                    (cell("NodeDesc").map(Into::into), cell("DeviceID").and_then(number::parse));
            }
            "PORTS" => {
                let id = port("NodeGuid", "PortNum")?;
                End {
                    port: id.port,
                    port_guid: number("PortGuid").map(Guid),
                    lid: cell("LID").and_then(lid),
                    ..End::default()
                }
                .add_to(&mut self.fabric, id.node);
                self.fabric.port_mut(id).state = number("PortState").and_then(PortState::of_code);
            }
            "LINKS" => {
                self.fabric.connect(port("NodeGuid1", "PortNum1")?, port("NodeGuid2", "PortNum2")?)
            }
            _ => {
                let counts = columns
                    .iter()
                    .zip(row)
                    .filter(|(name, _)| Counter::named(name).is_some_and(Counter::is_error));
                let counts = counts.filter_map(|(name, value)| {
                    Some((name.into(), number::parse(value).filter(|value| *value > 0)?))
                });
                self.fabric.port_mut(port("NodeGUID", "PortNumber")?).counters =
                    Some(counts.collect());
            }
        }
        Some(())
    }
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        found.has_room(&self.fabric)?;
        if line.text.starts_with("START_") || line.text.starts_with("END_") {
            let section = line
                .text
                .strip_prefix("START_")
                .filter(|name| ["NODES", "PORTS", "LINKS", "PM_INFO"].contains(name));
            if section.is_some_and(|section| self.sections.iter().any(|seen| seen == section)) {
                self.finish(found);
            }
            (self.section, self.columns) = (section.map(str::to_owned), None);
            self.sections.extend(self.section.clone());
        } else {
            self.section.as_ref()?;
            let mut reader = csv::ReaderBuilder::new()
                .has_headers(false)
                .buffer_capacity(1024)
                .trim(csv::Trim::All)
                .from_reader(line.text.as_bytes());
            let row = reader.records().next()?.ok()?;
            if self.columns.is_some() { self.row(&row)? } else { self.columns = Some(row) }
        }
        Some(())
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        found.keep(&mut std::mem::take(self).fabric);
    }
}
