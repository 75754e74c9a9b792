//! `iblinkinfo`, plain or with `-l`, and the same lines in `ibqueryerrors --report-port`.

use std::collections::BTreeMap;

use super::end::{End, kind};
use super::found::Found;
use super::line::Line;
use super::parse::{group, lid, parsed, pattern};
use super::reader::{Tool, Trigger};
use crate::model::fabric::{Fabric, NodeKind, PortId, PortState};
use crate::wire::id::{Guid, Lid};
use crate::wire::rate::{Rate, Speed};

pub const TRIGGER: Trigger =
    Trigger { pattern: r"\d\[ *\d*\] ==\(", hints: &["==("], ..Trigger::PLAIN };

#[derive(Default)]
pub struct Reader {
    fabric: Fabric,
    /// What the last heading said: a kind, a GUID and a name.
    heading: (Option<NodeKind>, Option<Guid>, String),
    /// The plain form gives a link's far end only by LID and port.
    loose: Vec<(PortId, Lid, u8)>,
    /// Who has each LID, of the ports that have a line.
    owners: BTreeMap<Lid, Guid>,
}

impl Reader {
    /// One run lists a port once, and one subnet gives a LID to one node.
    fn is_of_another_run(&self, id: PortId, lid: Option<Lid>) -> bool {
        self.fabric.port(id).is_some_and(|port| port.state.is_some())
            || lid.and_then(|lid| self.owners.get(&lid)).is_some_and(|owner| *owner != id.node)
    }
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        found.has_room(&self.fabric)?;
        if let Some(it) = pattern!(r"^(?<kind>CA|Switch):? (?:(?<guid>0x[0-9a-f]{16}) )?(?<name>.*):$|^GUID (?<port>0x[0-9a-f]+) port").captures(line.text) {
            self.heading = (group(&it, "kind").and_then(kind), parsed(&it, "guid").or(parsed(&it, "port")), group(&it, "name").unwrap_or_default().to_owned());
            return Some(());
        }
        let it = pattern!(concat!(
            r#"^(?:Link info:\s*)?(?:(?<guid>0x[0-9a-f]{16})\s+)?(?:"(?<name>.*?)"\s+)?(?:(?<lid>[0-9]+)\s+)?(?<port>[0-9]+)\[[ 0-9]*\]\s*==\(\s*"#,
            r#"(?:(?<lanes>[0-9]+)X\s+(?<speed>[0-9.]+) Gbps\s*(?<fdr10>\(FDR10\))?)?.*?(?<state>[A-Za-z]+)/.*?\)==>"#,
            r#"\s*(?:(?<guid2>0x[0-9a-f]{16})\s+)?(?:(?<lid2>[0-9]+)\s+(?<port2>[0-9]+)\[[ 0-9]*\]\s*"(?<name2>.*)")?"#
        ))
        .captures(line.text)?;
        let state = PortState::named(&it["state"]);
        let speed =
            it.name("fdr10").map(|_| Speed::Fdr10).or_else(|| Speed::named(group(&it, "speed")?));
        let rate = parsed(&it, "lanes")
            .zip(speed)
            .map(|(lanes, speed)| Rate { lanes, speed })
            .filter(|_| state != Some(PortState::Down));
        let id = PortId::new(parsed(&it, "guid").or(self.heading.1)?, parsed(&it, "port")?);
        let own_lid = group(&it, "lid").and_then(lid);
        if self.is_of_another_run(id, own_lid) {
            self.finish(found);
        }
        self.owners.extend(own_lid.map(|lid| (lid, id.node)));
        let (kind, _, name) = &self.heading;
        let description =
            group(&it, "name").or(Some(name.as_str())).filter(|name| !name.is_empty());
        let near = End {
            port: id.number(),
            kind: *kind,
            description,
            port_guid: None,
            lid: own_lid,
            rate,
        };
        let near = near.add_to(&mut self.fabric, id.node);
        self.fabric.port_mut(near).state = state;
        let (far_lid, Some(port)) = (group(&it, "lid2").and_then(lid), parsed(&it, "port2")) else {
            return Some(());
        };
        if let Some(guid) = parsed(&it, "guid2") {
            let far = End {
                port,
                description: group(&it, "name2"),
                lid: far_lid,
                rate,
                ..End::default()
            }
            .add_to(&mut self.fabric, guid);
            self.fabric.connect(near, far);
        } else {
            self.loose.extend(far_lid.map(|lid| (near, lid, port)));
        }
        Some(())
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        // `-l` gives no kinds. Only a switch has one GUID on several ports, or a port above 2.
        for (_, node) in self.fabric.nodes.unordered_mut().filter(|(_, node)| node.kind.is_none()) {
            if node.ports.keys().len() > 1 || node.ports.keys().any(|port| *port > 2) {
                let lid = node.ports.values_mut().filter_map(|port| port.lid.take()).last();
                (node.kind, node.ports.get_or_add(0).lid) = (Some(NodeKind::Switch), lid);
            }
        }
        let nodes: BTreeMap<Lid, Guid> =
            self.fabric.ports().filter_map(|(id, port)| Some((port.lid?, id.node))).collect();
        for (near, lid, port) in self.loose.drain(..) {
            if let Some(node) = nodes.get(&lid) {
                self.fabric.connect(near, PortId::new(*node, port));
            }
        }
        self.owners.clear();
        found.keep(&mut self.fabric);
    }
}
