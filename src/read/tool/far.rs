//! Adaptive routing tables: `ibdiagnet2.far`, and `.far_flid` for the LIDs of other subnets.
//!
//! The layout is that of CrackedPoly/Rapimt's parser (`ibfar.pest`), and was not checked against a
//! file. Any state but `Static` is taken to allow every port of the group.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::forwarding::MAX_TABLES;
use super::found::Found;
use super::line::Line;
use super::parse::{parsed, pattern};
use super::reader::{Tool, Trigger};
use crate::model::fabric::adaptive::{AdaptiveTable, Choice, Entry};
use crate::model::fabric::{Fabric, NO_ROUTE, NodeKind};
use crate::read::cursor::Cursor;
use crate::wire::id::{Guid, Lid};

pub const TRIGGER: Trigger = Trigger {
    pattern: r"(Groups|LFT) Definition:|File version: ?[0-9]",
    hints: &["groups definition:", "lft definition:", "file version:"],
    ..Trigger::PLAIN
};

/// One of these takes as much memory as so many plain forwarding tables.
const TABLES_EACH: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Settings,
    Groups,
    Lids,
}

/// The switch whose lines are being read.
struct Switch {
    guid: Guid,
    section: Section,
    /// By number, each with the ports of all its subgroups, in order.
    groups: FxHashMap<u16, Vec<u8>>,
    table: AdaptiveTable,
}

impl Switch {
    /// A group, a subgroup, a flag for weights, and ports with a comma after each.
    fn group_row(&mut self, text: &str) -> Option<()> {
        let mut cells = text.split([' ', '\t', ',']).filter(|cell| !cell.is_empty());
        let mut number = || cells.next()?.parse::<u16>().ok();
        let [group, _, _] = [number()?, number()?, number()?];
        let ports: Vec<u8> = cells.map(|cell| cell.parse().ok()).collect::<Option<_>>()?;
        let known = self.groups.entry(group).or_default();
        known.extend(ports);
        known.sort_unstable();
        known.dedup();
        known.shrink_to_fit();
        Some(())
    }

    /// A LID, its static port, its state and its group.
    fn lid_row(&mut self, text: &str) -> Option<()> {
        let mut cursor = Cursor(text.as_bytes());
        cursor.expect("0x")?;
        let lid = Lid(cursor.digits(16)?);
        let static_port = cursor.spaces().decimal()?;
        // The rows of `dump_fts` start alike, and have no word here.
        let state = cursor.spaces().word(|byte| byte.is_ascii_alphabetic())?;
        if !lid.is_unicast() || static_port == NO_ROUTE {
            return Some(());
        }
        let group = cursor.spaces().decimal().and_then(|number: u16| self.groups.get(&number));
        let choice = match group {
            _ if state.eq_ignore_ascii_case(b"static") => Choice::Static,
            Some(ports) if !ports.is_empty() => Choice::Among(ports),
            _ => Choice::Unknown,
        };
        let mut entry = Entry { static_port, choice };
        // A switch with several private tables picks one by the port that the packet entered.
        if let Some(first) = self.table.get(lid).filter(|first| *first != entry) {
            entry = Entry { static_port: first.static_port, choice: Choice::Unknown };
        }
        self.table.set(lid, entry);
        Some(())
    }
}

#[derive(Default)]
pub struct Reader {
    fabric: Fabric,
    switch: Option<Switch>,
}

/// Many programs print a `File version`, and on a single subnet `.far_flid` may hold no more.
fn is_named_so(line: &Line<'_>, found: &Found<'_>) -> bool {
    pattern!(r"\.far(_flid)?\b").is_match(line.file.unwrap_or(&found.input))
}

impl Reader {
    fn end_switch(&mut self) {
        let Some(Switch { guid, mut table, .. }) = self.switch.take() else { return };
        if table.routed_lids() > 0 {
            table.shrink_to_fit();
            let node = self.fabric.node_mut(guid);
            node.kind = Some(NodeKind::Switch);
            node.keep_fuller_table(&Arc::new(table));
        }
    }

    fn heading(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        if let Some(it) = pattern!(r"^Switch\s+(?<guid>0x[0-9a-fA-F]+)\b").captures(line.text) {
            self.end_switch();
            self.switch = Some(Switch {
                guid: parsed(&it, "guid")?,
                section: Section::Settings,
                groups: FxHashMap::default(),
                table: AdaptiveTable::default(),
            });
            return Some(());
        }
        let section = match line.text {
            text if text.starts_with("File version:") => {
                return is_named_so(line, found).then_some(());
            }
            text if text.starts_with("Groups Definition:") => Section::Groups,
            text if text.starts_with("LFT Definition:") => Section::Lids,
            _ => return None,
        };
        let switch = self.switch.as_mut()?;
        if switch.section == Section::Settings {
            found.within(found.tables, MAX_TABLES, "forwarding tables")?;
            found.tables += TABLES_EACH;
        } else if section == Section::Groups {
            // Another switch's, whose heading is lost.
            self.end_switch();
            return None;
        }
        switch.section = section;
        Some(())
    }
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        if !line.text.starts_with(|c: char| c.is_ascii_digit()) {
            return self.heading(line, found);
        }
        let switch = self.switch.as_mut()?;
        match switch.section {
            Section::Settings => None,
            Section::Groups => switch.group_row(line.text),
            Section::Lids => switch.lid_row(line.text),
        }
    }

    fn pause(&mut self) {
        self.end_switch();
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        self.end_switch();
        found.keep(&mut self.fabric);
    }
}
