//! UFM's telemetry in CSV: a row for each port and sample. The names of its columns are those that
//! the scripts in Mellanox/ufm_sdk_3.0 use.

use std::collections::BTreeMap;

use super::end::End;
use super::found::Found;
use super::line::Line;
use super::parse::{lid, pattern};
use super::reader::{Tool, Trigger};
use super::table::Column::*;
use super::table::{Cells, Row, Table, quality};
use crate::model::fabric::{Fabric, NodeKind, PortId};
use crate::model::time::Stamp;
use crate::read::carrier::clock;
use crate::read::cursor::Cursor;

pub const TRIGGER: Trigger = Trigger {
    pattern: r#"(?i)\b(node|port)_guid"? ?[,;\t].*\bport_num(ber)?\b|\bport_num(ber)?"? ?[,;\t].*\bnode_guid\b"#,
    hints: &["port_number", "source_id,tag", "port_guid,port_num", "node_guid,port_num"],
    ..Trigger::PLAIN
};
/// No adapter has more ports, with planes too.
const MOST_ADAPTER_PORTS: u8 = 8;

/// The times of a port's first and last sample.
struct Sampled {
    first: Option<Stamp>,
    last: Option<Stamp>,
}

#[derive(Default)]
pub struct Reader {
    table: Option<Table>,
    samples: Samples,
}

#[derive(Default)]
struct Samples {
    fabric: Fabric,
    sampled: BTreeMap<PortId, Sampled>,
}

impl Samples {
    fn add_ends(&mut self, id: PortId, row: &Row<'_>) {
        let description = row.text(Description);
        End { port: id.number(), description, ..End::default() }.add_to(&mut self.fabric, id.node);
        let node = self.fabric.node_mut(id.node);
        node.device_id = row.number(DeviceId);
        // The column may give a model's name.
        if row.text(DeviceId).is_some_and(|it| pattern!("Quantum|Switch").is_match(it)) {
            node.kind = Some(NodeKind::Switch);
        }
        let port = self.fabric.port_mut(id);
        (port.rate, port.lid) = (quality::rate(row), row.text(Lid).and_then(lid));
        if let Some(far) = row.far_port().filter(|far| far.port > 0) {
            let description = row.text(FarDescription);
            End { port: far.number(), description, ..End::default() }
                .add_to(&mut self.fabric, far.node);
            self.fabric.connect(id, far);
        }
    }

    /// The last sample gives a port's state, and the first tells how its counters rose.
    fn add(&mut self, id: PortId, row: &Row<'_>) {
        let time = row.text(Time).and_then(|text| {
            let cursor = || Cursor(text.as_bytes());
            clock::iso(&mut cursor()).or_else(|| clock::epoch(&mut cursor()))
        });
        self.fabric.taken = self.fabric.taken.max(time);
        let sampled = self.sampled.entry(id).or_insert(Sampled { first: time, last: time });
        let port = self.fabric.port_mut(id);
        if time < sampled.first {
            (sampled.first, port.counters_before) = (time, row.counters());
        } else if time >= sampled.last {
            if time > sampled.last && port.counters_before.is_none() {
                port.counters_before = port.counters.take();
            }
            (sampled.last, port.counters, port.quality) = (time, row.counters(), None);
            quality::add_to(row, id.number(), port);
            self.add_ends(id, row);
        } else if port.counters_before.is_none() {
            port.counters_before = row.counters();
        }
    }

    fn keep(mut self, found: &mut Found<'_>) {
        for (_, node) in self.fabric.nodes.unordered_mut() {
            let is_managed = node.description.as_ref().is_some_and(|it| it.starts_with("MF0;"));
            let has_many_ports = node.ports.keys().any(|port| *port > MOST_ADAPTER_PORTS.into());
            if node.is_switch() || is_managed || has_many_ports {
                let lid = node.ports.values_mut().filter_map(|port| port.lid.take()).last();
                (node.kind, node.ports.get_or_add(0).lid) = (Some(NodeKind::Switch), lid);
            }
        }
        found.keep(&mut self.fabric);
    }
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        found.has_room(&self.samples.fabric)?;
        if line.is_sighted {
            // Programs and their documents list such names too.
            self.table = Some(Table::csv(line.text)).filter(Table::has_readings);
            return self.table.as_ref().map(drop);
        }
        let row = self.table.as_mut().filter(|it| it.fits(line.text))?.row(line.text);
        let Some(id) = row.port() else {
            if row.is_whole() && row.text(PortNumber).is_some() {
                let reason = "a row has no GUID or port number; such rows were skipped";
                found.flaw(reason, || format!("line {}: {reason}", line.number));
            }
            return None;
        };
        self.samples.add(id, &row);
        Some(())
    }

    fn pause(&mut self) {
        self.table = None;
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        std::mem::take(&mut self.samples).keep(found);
    }
}
