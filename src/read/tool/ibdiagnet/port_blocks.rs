//! `ibdiagnet2.pm` and `ibdiagnet2.cables`: a heading for each port, then a value on each line.

use std::collections::BTreeMap;

use crate::model::Name;
use crate::model::counters::keep_highest;
use crate::model::fabric::{Fabric, PortId};
use crate::read::cursor::name;
use crate::read::tool::found::Found;
use crate::read::tool::line::Line;
use crate::read::tool::parse::{parsed, pattern};
use crate::read::tool::reader::{Tool, Trigger};
use crate::read::tool::table::counters::error_counter;
use crate::read::tool::table::{Column, count, quality};

pub const TRIGGER: Trigger = Trigger {
    pattern: r"Port=\d+ Lid=0x[0-9a-f]+ GUID=0x[0-9a-f]+ .*Port Name=",
    hints: &[" port name="],
    ..Trigger::PLAIN
};
/// More than a block has lines.
const MAX_KEYS: usize = 1024;

#[derive(Clone)]
enum Key {
    Counter(Name),
    Column(Column),
    Other,
}

#[derive(Default)]
pub struct Reader {
    fabric: Fabric,
    port: Option<PortId>,
    cells: BTreeMap<Column, Name>,
    /// Every block has the same, so each is looked up once.
    keys: BTreeMap<Name, Key>,
}

impl Reader {
    fn key(&mut self, text: &str) -> Key {
        if let Some(key) = self.keys.get(text) {
            return key.clone();
        }
        let key = error_counter(text).map(Key::Counter);
        let key = key.or_else(|| Column::named(text).map(Key::Column)).unwrap_or(Key::Other);
        if self.keys.len() < MAX_KEYS {
            self.keys.insert(name(text.as_bytes()), key.clone());
        }
        key
    }

    fn end_block(&mut self) {
        let cells = std::mem::take(&mut self.cells);
        if let Some(id) = self.port.take() {
            quality::add_to(&cells, id.number(), self.fabric.port_mut(id));
        }
    }
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        found.has_room(&self.fabric)?;
        if line.is_sighted {
            self.end_block();
            let heading = pattern!(r"^Port=(?<port>[0-9]+) \S+ GUID=(?<guid>0x[0-9a-f]+)");
            let it = heading.captures(line.text)?;
            self.port = Some(PortId::new(parsed(&it, "guid")?, parsed(&it, "port")?));
            return Some(());
        }
        let (id, (key, value)) = self.port.zip(line.text.split_once([':', '=']))?;
        match self.key(key.trim()) {
            Key::Counter(counter) => {
                let value = count(value.trim())?;
                let counters = self.fabric.port_mut(id).counters.get_or_insert_default();
                keep_highest(counters, (value > 0).then_some((counter, value)));
            }
            Key::Column(column) => _ = self.cells.entry(column).or_insert(name(value.as_bytes())),
            Key::Other => return None,
        }
        Some(())
    }

    fn pause(&mut self) {
        self.end_block();
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        self.end_block();
        found.keep(&mut self.fabric);
    }
}
