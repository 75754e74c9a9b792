//! What the rows of each section of `ibdiagnet2.db_csv` say.

use std::collections::BTreeMap;

use super::message::{self, Alerts};
use crate::model::alert::{Alert, Issue, PartName};
use crate::model::fabric::{Fabric, NodeKind, PortId, PortState};
use crate::read::tool::end::End;
use crate::read::tool::found::Found;
use crate::read::tool::line::Line;
use crate::read::tool::parse::lid;
use crate::read::tool::table::Column::{self, *};
use crate::read::tool::table::{Cells, Row, quality};
use crate::wire::rate::Rates;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Nodes,
    Ports,
    Links,
    Counters,
    Labels,
    ErrorRates,
    Cables,
    PowerSupplies,
    Errors,
    Warnings,
    Other,
}

impl Section {
    pub fn named(name: &str) -> Self {
        match name {
            "NODES" => Self::Nodes,
            "PORTS" => Self::Ports,
            "LINKS" => Self::Links,
            "PM_INFO" => Self::Counters,
            "PORT_HIERARCHY_INFO" => Self::Labels,
            "PHY_DB16" => Self::ErrorRates,
            "CABLE_INFO" => Self::Cables,
            "POWER_SUPPLIES" => Self::PowerSupplies,
            _ if name.starts_with("ERRORS_") => Self::Errors,
            _ if name.starts_with("WARNINGS_") => Self::Warnings,
            _ => Self::Other,
        }
    }

    pub fn comes_once(self) -> bool {
        matches!(self, Self::Nodes | Self::Ports | Self::Links | Self::Counters)
    }
}

/// The states of a power supply, and what each is when all is well.
const SUPPLY_STATES: [(Column, &str, &[&str]); 4] = [
    (DcState, "DCState", &["ok"]),
    (AlertState, "AlertState", &["no", "ok"]),
    (FanState, "FanState", &["ok"]),
    (TemperatureState, "TemperatureState", &["ok", "normal"]),
];

/// A port whose link has a width and no known speed, and so no rate.
struct Widths {
    active: Rates,
    enabled: Rates,
    line: u64,
}

/// What one run's sections have said so far.
#[derive(Default)]
pub struct Database {
    pub fabric: Fabric,
    alerts: Alerts,
    widths: BTreeMap<PortId, Widths>,
}

impl Database {
    fn node(&mut self, row: &Row<'_>) -> Option<()> {
        const KINDS: [NodeKind; 3] = [NodeKind::Adapter, NodeKind::Switch, NodeKind::Router];
        let node = self.fabric.node_mut(row.guid(NodeGuid)?);
        let kind = row.number::<usize>(NodeType).and_then(|code| KINDS.get(code.checked_sub(1)?));
        node.kind = kind.copied();
        (node.description, node.device_id) = (row.name(Description), row.number(DeviceId));
        Some(())
    }

    fn port(&mut self, row: &Row<'_>, line: u64) -> Option<()> {
        let id = row.port()?;
        let (port_guid, lid) = (row.guid(PortGuid), row.text(Lid).and_then(lid));
        End { port: id.number(), port_guid, lid, ..End::default() }
            .add_to(&mut self.fabric, id.node);
        let has_address = self.fabric.addressed(id) == id;
        let port = self.fabric.port_mut(id);
        port.lmc = row.number(Lmc).filter(|_| has_address);
        port.state = row.number(State).and_then(PortState::of_code);
        // A switch's port 0 has no link, and a port that is down still shows a rate.
        if id.port == 0 || port.state == Some(PortState::Down) {
            return Some(());
        }
        quality::add_to(row, id.number(), port);
        let rates = |widths, speeds| {
            Some(Rates::of_ibdiagnet(row.number(widths)?, row.number(speeds).unwrap_or(0)))
        };
        let active = rates(WidthsActive, SpeedsActive)?;
        port.rate = active.best();
        let enabled = rates(WidthsEnabled, SpeedsEnabled)?;
        let supported = Rates::of_ibdiagnet(
            row.number(WidthsSupported).unwrap_or(u8::MAX),
            row.number(SpeedsSupported).unwrap_or(u32::MAX),
        );
        let enabled = enabled.shared_with(supported);
        port.enabled = Some(enabled).filter(|it| it.best().is_some());
        if port.rate.is_none() || port.enabled.is_none() {
            self.widths.insert(id, Widths { active, enabled, line });
        }
        Some(())
    }

    fn power_supply(
        &mut self,
        row: &Row<'_>,
        line: &Line<'_>,
        found: &mut Found<'_>,
    ) -> Option<()> {
        let parts = vec![PartName::Numbered { node: row.guid(NodeGuid)?, port: None }];
        let supply = format!("power supply {}", row.text(SupplyIndex).unwrap_or("?"));
        let mut faults = Vec::new();
        for (column, name, healthy) in SUPPLY_STATES {
            // What a number would mean is not known.
            let state = row.text(column).filter(|it| it.starts_with(char::is_alphabetic));
            if let Some(state) = state.filter(|it| !healthy.contains(&&*it.to_lowercase())) {
                faults.push(format!("{name} {state}"));
            }
        }
        let (issue, text) = match row.text(IsPresent) {
            // Some switches are sold with one.
            Some(it) if it.eq_ignore_ascii_case("no") => {
                (Issue::Other, format!("{supply} is not fitted"))
            }
            _ if faults.is_empty() => return Some(()),
            _ => (Issue::PowerSupply, format!("{supply} has {}", faults.join(", "))),
        };
        self.alerts.add(Alert { issue, parts, ..message::alert(&text, false, line, found) }, found);
        Some(())
    }

    /// Every row is kept, whatever its columns.
    fn alert(&mut self, name: &str, row: &Row<'_>, line: &Line<'_>, found: &mut Found<'_>) {
        let summary = row.free_text(Summary).unwrap_or(line.text.into());
        let mut alert = message::alert(&summary, name.starts_with("ERRORS"), line, found);
        let is_of_port = row.text(Scope).is_none_or(|scope| scope == "PORT");
        let port = row.number(PortNumber).filter(|_| is_of_port);
        alert.parts.extend(row.guid(NodeGuid).map(|node| PartName::Numbered { node, port }));
        // Other sections are named for a check, and hold its failures to run too.
        let check = Some(name).filter(|it| it.contains("PCI_DEGRADATION")).unwrap_or_default();
        let context = format!("{check} {}", row.text(Event).unwrap_or_default());
        alert.issue = message::issue(&alert.text, &context);
        self.alerts.add(alert, found);
    }

    fn reading(&mut self, section: Section, row: &Row<'_>) -> Option<()> {
        let id = row.port()?;
        let port = self.fabric.port_mut(id);
        match section {
            Section::Counters => port.counters = row.counters(),
            Section::ErrorRates => quality::add_numbered_rates(row, port),
            Section::Labels => quality::add_label(row, id.number(), port),
            _ => quality::add_to(row, id.number(), port),
        }
        Some(())
    }

    pub fn add(
        &mut self,
        section: Section,
        name: &str,
        row: &Row<'_>,
        line: &Line<'_>,
        found: &mut Found<'_>,
    ) {
        match section {
            Section::Errors | Section::Warnings => return self.alert(name, row, line, found),
            Section::Nodes => self.node(row),
            Section::Ports => self.port(row, line.number),
            Section::Links => {
                row.port().zip(row.far_port()).map(|(near, far)| self.fabric.connect(near, far))
            }
            Section::PowerSupplies => self.power_supply(row, line, found),
            _ => self.reading(section, row),
        };
        if row.guid(NodeGuid).or_else(|| row.guid(PortGuid)).is_none() {
            let reason = || {
                format!("line {}: a row of {name} has no GUID; such rows were skipped", line.number)
            };
            found.flaw("row without GUID", reason);
        }
    }

    /// A link without a rate can still be seen to be narrow.
    fn narrow_link(&self, id: PortId, found: &Found<'_>) -> Option<Alert> {
        let far = self.fabric.peer(id).filter(|far| id < *far)?;
        let (near, far) = (&self.widths[&id], self.widths.get(&far)?);
        let (lanes, enabled) =
            (near.active.lanes()?, near.enabled.shared_with(far.enabled).lanes()?);
        (lanes < enabled).then(|| Alert {
            input: found.input.clone(),
            line: near.line,
            is_error: false,
            issue: Issue::SlowLink,
            parts: vec![PartName::Numbered { node: id.node, port: Some(id.number()) }],
            text: format!("the link is {lanes}x wide; both ends enable {enabled}x"),
        })
    }

    pub fn keep(mut self, found: &mut Found<'_>) {
        for id in self.widths.keys() {
            if let Some(alert) = self.narrow_link(*id, found) {
                self.alerts.add(alert, found);
            }
        }
        self.alerts.keep(found);
        found.keep(&mut self.fabric);
    }
}
