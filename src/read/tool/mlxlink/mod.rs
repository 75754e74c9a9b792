//! `mlxlink` and `mstlink`, as text and with `--json`.

mod rows;

use self::rows::{Read, Rows};
use super::found::{Found, MAX_LISTINGS};
use super::line::Line;
use super::members::Members;
use super::parse::{group, lid, pattern};
use super::port_rows::PortRows;
use super::reader::{Tool, Trigger};
use crate::model::counters::keep_highest;
use crate::model::fabric::{Port, Reading};
use crate::wire::adapter::DeviceName;
use crate::wire::id::Lid;

pub const TRIGGER: Trigger = Trigger {
    pattern: concat!(
        r"Operational Info\s*$|Physical Counters and BER Info|Troubleshooting Info|Cable DDM Information",
        r"|PCIe Operational \(Enabled\) Info",
        r#"|"(Operational|Module) Info" ?:|Recommendation[ "]+:.*(signal integrity|No issue was)"#,
        r"|(Digital Diagnostic Monitoring|Status Opcode|((Effective|Raw) Physical|Symbol) BER",
        r"|Link (Down|Error Recovery) Counter|[RT]x Power Current \[dBm\]|Bias Current \[mA\]",
        r#"|Temperature \[C\]|Voltage \[mV\]|(Rx LOS|Tx Fault) \[per lane\])[ "]+:"#,
    ),
    hints: &[
        "operational info",
        "pcie operational",
        "and ber info",
        "troubleshooting info",
        "cable ddm information",
        "\"module info\"",
        "signal integrity",
        "no issue was observed",
        "diagnostic monitoring",
        "status opcode",
        "physical ber",
        "symbol ber ",
        "\"symbol ber\"",
        "link down counter",
        "link error recovery counter",
        "x power current",
        "bias current [ma]",
        "temperature [c]",
        "voltage [mv]",
        " [per lane]",
    ],
    ..Trigger::PLAIN
};

#[derive(Default)]
pub struct Reader {
    ports: PortRows,
    rows: Rows,
    json: Members,
    section: String,
    /// The LID and the port's label, where the command line asked another node.
    remote: Option<(Lid, String)>,
    /// What was read of such ports, until it can be handed on.
    of_remotes: Vec<(Lid, Port)>,
}

fn is_title(text: &str) -> bool {
    pattern!(r"^[A-Z][A-Za-z0-9() ]* (?:Info|Information|Thresholds|Flags)(?: \(PRBS\))?$")
        .is_match(text)
}

impl Reader {
    fn close(&mut self) {
        let Read { quality, counters, link_layer, pcie } = std::mem::take(&mut self.rows).finish();
        let (quality, has_rows) = (Some(Box::new(quality)), self.ports.has_rows());
        if let Some([link, enabled]) = pcie
            && let Some(device) = self.ports.device_mut()
        {
            (device.pcie_link, device.pcie_capability) = (Some(link), Some(enabled));
        }
        let own = self.ports.close();
        if let Some((lid, label)) = self.remote.take().filter(|_| has_rows) {
            let (label, counters) =
                (Some(label.into()), Some(counters).filter(|it| !it.is_empty()));
            self.of_remotes.push((lid, Port { label, counters, quality, ..Port::default() }));
        } else if let Some((port, _)) = own {
            keep_highest(&mut port.counters, counters);
            (port.quality, port.link_layer) = (quality, link_layer);
        }
    }

    fn hand_on(&mut self, found: &mut Found<'_>) {
        for (lid, port) in self.of_remotes.drain(..) {
            if found
                .within(found.evidence.readings.len(), MAX_LISTINGS, "readings of ports")
                .is_some()
            {
                found.evidence.readings.push(Reading {
                    input: found.input.clone(),
                    lid,
                    number: 0,
                    port,
                });
            }
        }
    }

    /// The command line alone names the port.
    fn command(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let command = pattern!(
            r"m(?:lx|st)link (?:[^|;]* )?(?:-d|--device)[ =](?:\S*/)?(?<device>[A-Za-z0-9_.:-]+)[^|;]*"
        );
        let it = command.captures(line.text)?;
        let port = pattern!(r" (?:-p|--port)[ =](?<port>[0-9]{1,3}(?:/[0-9]{1,2}){0,2})\b")
            .captures(&it[0]);
        let port = port.as_ref().and_then(|it| group(it, "port")).unwrap_or("1");
        self.pause();
        let device = &it["device"];
        match (device.rsplit_once("lid-").and_then(|(_, number)| lid(number)), port.parse()) {
            (Some(lid), _) => self.remote = Some((lid, port.to_owned())),
            (None, Ok(number)) => self.ports.name(device, number, line, found),
            (None, Err(_)) => self.ports.name(&format!("{device}-{port}"), 1, line, found),
        }
        Some(())
    }

    /// Each run prints `Operational Info` first or, in JSON, starts its `output`.
    fn begin(&mut self) {
        if self.ports.has_rows() {
            self.close();
        }
    }

    fn row(
        &mut self,
        section: &str,
        key: &str,
        value: &str,
        line: &Line<'_>,
        found: &mut Found<'_>,
    ) -> Option<()> {
        if self.ports.has(key) {
            Rows::default().take(section, key, value)?;
            self.close();
        }
        self.rows.take(section, key, value)?;
        self.ports.add(key.to_owned());
        // Every row under one of its titles is the tool's.
        if (line.is_sighted || !section.is_empty()) && self.remote.is_none() {
            self.ports.confirm(DeviceName::Rdma, line, found);
        }
        Some(())
    }

    fn read_json(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let (mut json, mut is_own) = (std::mem::take(&mut self.json), false);
        json.read(line.text, |member| match &member.value {
            None if member.key == "output" => self.begin(),
            None => is_own |= line.is_sighted,
            Some(value) => {
                let section = if is_title(&member.section) { &member.section } else { "" };
                is_own |= self.row(section, &member.key, value.trim(), line, found).is_some();
            }
        });
        self.json = json;
        (is_own || self.ports.has_rows() && line.text.starts_with(['{', '}'])).then_some(())
    }

    fn read(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        if self.command(line, found).is_some() {
            return Some(());
        } else if self.json.may_read(line.text) {
            return self.read_json(line, found);
        } else if is_title(line.text) && (line.is_sighted || self.ports.has_rows()) {
            if line.text == "Operational Info" {
                self.begin();
            }
            self.section = line.text.to_owned();
            return Some(());
        }
        let (key, value) = line.text.split_once(':')?;
        // Its keys are padded, unless one fills the column.
        if !key.ends_with([' ', ']']) {
            return None;
        }
        let (section, key) = (self.section.clone(), key.trim_end());
        let is_read = self.row(&section, key, value.trim(), line, found).is_some();
        (is_read || key == "Digital Diagnostic Monitoring").then_some(())
    }
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let is_own = self.read(line, found);
        self.hand_on(found);
        is_own
    }

    fn pause(&mut self) {
        self.close();
        (self.json, self.section) = Default::default();
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        self.close();
        self.hand_on(found);
        self.ports.keep(found);
    }
}
