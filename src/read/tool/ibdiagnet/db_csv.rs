//! `ibdiagnet2.db_csv`: tables from `START_NAME` to `END_NAME`, each with a row of headings.

use super::sections::{Database, Section};
use crate::model::time::Stamp;
use crate::read::carrier::clock;
use crate::read::cursor::Cursor;
use crate::read::tool::found::Found;
use crate::read::tool::line::Line;
use crate::read::tool::parse::pattern;
use crate::read::tool::reader::{Tool, Trigger};
use crate::read::tool::table::Table;

pub const TRIGGER: Trigger = Trigger {
    pattern: concat!(
        r"\bSTART_(NODES|PORTS|LINKS|PM_INFO|PHY_DB16|CABLE_INFO|POWER_SUPPLIES|RUN_INFO",
        r#"|INDEX_TABLE|(ERRORS|WARNINGS)_[^\s,;]+)[\s,;"]*$"#
    ),
    hints: &[
        "start_nodes",
        "start_ports",
        "start_links",
        "start_pm_info",
        "start_phy_db16",
        "start_cable_info",
        "start_power_supplies",
        "start_run_info",
        "start_index_table",
        "start_errors_",
        "start_warnings_",
    ],
    ..Trigger::PLAIN
};

struct Open {
    name: String,
    section: Section,
    table: Option<Table>,
}

#[derive(Default)]
pub struct Reader {
    database: Database,
    open: Option<Open>,
    /// A section that comes again belongs to another run.
    seen: Vec<Section>,
    /// The time of the run whose sections follow.
    next_time: Option<Stamp>,
}

/// Of `# Running timestamp : 2022-08-25 17:45:38 UTC +0000`.
fn time(text: &str) -> Option<Stamp> {
    let it = pattern!(r"^# Running timestamp *: (\S+ \S+) \S+ ([+-][0-9]{4})").captures(text)?;
    clock::iso(&mut Cursor(format!("{}{}", &it[1], &it[2]).as_bytes()))
}

impl Reader {
    fn close_early(&mut self, found: &mut Found<'_>) {
        if let Some(Open { name, .. }) = self.open.take() {
            let reason = || format!("the section {name} is cut off; what it holds was read");
            found.flaw("cut section", reason);
        }
    }

    fn start(&mut self, name: &str, found: &mut Found<'_>) {
        self.close_early(found);
        let section = Section::named(name);
        if self.seen.contains(&section) || self.next_time.is_some() {
            self.finish(found);
        }
        if let Some(time) = self.next_time.take() {
            self.database.fabric.taken = Some(time);
        }
        if section.comes_once() {
            self.seen.push(section);
        }
        self.open = Some(Open { name: name.to_owned(), section, table: None });
    }
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        found.has_room(&self.database.fabric)?;
        // A spreadsheet fills short lines up.
        let bare = line.text.trim_matches([',', ';', '\t', '"']);
        let is_name = |name: &&str| pattern!(r"^[A-Z][^\s,;=]{0,120}$").is_match(name);
        if let Some(name) = bare.strip_prefix("START_").filter(is_name) {
            self.start(name, found);
        } else if bare.strip_prefix("END_").filter(is_name).is_some() {
            self.open = None;
        } else if bare.starts_with('#') {
            self.next_time = Some(time(bare)?);
        } else {
            let Open { name, section, table } = self.open.as_mut().filter(|_| !bare.is_empty())?;
            match table {
                _ if *section == Section::Other => line.text.find([',', ';', '\t']).map(drop)?,
                None => *table = Some(Table::csv(line.text)),
                Some(table) if table.fits(line.text) => {
                    self.database.add(*section, name, &table.row(line.text), line, found)
                }
                Some(_) => return None,
            }
        }
        Some(())
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        self.close_early(found);
        self.seen.clear();
        std::mem::take(&mut self.database).keep(found);
    }
}
