//! `ethtool -m`, as text and with `--json`. The keys are those of its `sfpdiag.c` (SFF-8472),
//! `qsfp.c` (SFF-8636), `cmis.c` and the files that they share.

use super::found::Found;
use super::line::Line;
use super::members::Members;
use super::module_keys::take;
use super::parse::{parsed, pattern};
use super::port_rows::PortRows;
use super::reader::{Tool, Trigger};
use crate::model::quality::{Module, Quality};
use crate::wire::adapter::{DeviceName, LinkLayer};

pub const TRIGGER: Trigger = Trigger {
    pattern: concat!(
        r"(Identifier|Module [Ss]tate) +: 0x[0-9a-f]{2} \(|Vendor SN +: |: -?\d+\.\d+ degrees C / |: \d+\.\d+ mW / ",
        r"|Laser [a-z ]+ alarm( +\(Chan \d+\))? +: O|Laser (tx )?bias current.* : \d+\.\d+ mA",
        r#"|"(identifier_description|vendor_sn)": ?""#,
    ),
    hints: &[
        "identifier ",
        "vendor sn  ",
        "vendor sn :",
        "(modulefault)",
        " degrees c / ",
        "optical power",
        "laser output power",
        "laser tx power",
        "laser rx power",
        "receiver signal oma",
        "bias current",
        "\"identifier_description\"",
        "\"vendor_sn\"",
    ],
    ..Trigger::PLAIN
};

/// mlxlink has these keys. Its `Identifier` has no code.
const OF_MLXLINK: [&str; 4] = ["Identifier", "Vendor Name", "RX Power", "Module State"];

#[derive(Default)]
pub struct Reader {
    ports: PortRows,
    module: Module,
    json: Members,
}

impl Reader {
    fn close(&mut self) {
        let module = Some(std::mem::take(&mut self.module));
        let Some((port, netdev)) = self.ports.close() else { return };
        port.link_layer = LinkLayer::of_interface(netdev.as_bytes()).or(Some(LinkLayer::Ethernet));
        port.netdev = Some(netdev).filter(|it| !it.is_empty());
        port.quality = Some(Box::new(Quality { module, ..Quality::default() }));
    }

    fn row(
        &mut self,
        key: &str,
        value: &str,
        line: &Line<'_>,
        found: &mut Found<'_>,
    ) -> Option<()> {
        let whole = key.to_ascii_lowercase().replace('_', " ");
        let it = pattern!(
            r"^(?<key>[a-z ]+?)(?: description)? *(?:\(chan(?:nel)? (?<lane>[0-9]{1,2})\))?$"
        )
        .captures(&whole)?;
        let (key, lane) = (&it["key"], parsed(&it, "lane"));
        // JSON has a code, and then its description.
        let id = format!("{key} {lane:?} {}", whole.ends_with("description"));
        let is_first = whole == "identifier" && line.text.starts_with('I') && self.ports.has_rows();
        if is_first || self.ports.has(&id) {
            take(&mut Module::default(), key, lane, value)?;
            self.close();
        }
        take(&mut self.module, key, lane, value)?;
        self.ports.add(id);
        if line.is_sighted {
            self.ports.confirm(DeviceName::Netdev, line, found);
        }
        Some(())
    }

    fn read_json(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let (mut json, mut is_own) = (std::mem::take(&mut self.json), false);
        json.read(line.text, |member| {
            let Some(value) = &member.value else { return };
            let is_limit = member.key.ends_with("_threshold");
            let key =
                if is_limit { format!("{} {}", member.section, member.key) } else { member.key };
            is_own |= self.row(&key, value, line, found).is_some();
        });
        self.json = json;
        (is_own || self.ports.has_rows() && line.text.starts_with(['{', '}'])).then_some(())
    }
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let command = pattern!(
            r"ethtool (?:--json |-j )?(?:-m|--module-info|--dump-module-eeprom) (?:--json )?(?<netdev>[A-Za-z0-9][A-Za-z0-9_.-]*)"
        );
        if let Some(it) = command.captures(line.text) {
            self.pause();
            self.ports.name(&it["netdev"], 1, line, found);
            return Some(());
        } else if self.json.may_read(line.text) {
            return self.read_json(line, found);
        }
        let (key, value) = line.text.split_once(" :")?;
        let key = key.trim_end();
        if OF_MLXLINK.contains(&key) && !line.is_sighted {
            return None;
        }
        self.row(key, value.trim(), line, found).or(line.is_sighted.then_some(()))
    }

    fn pause(&mut self) {
        self.close();
        self.json = Members::default();
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        self.close();
        self.ports.keep(found);
    }
}
