//! `ibnetdiscover`, plain or grouped. Terminals lose its tabs, so no space is relied on.

use std::collections::BTreeSet;

use bstr::ByteSlice;

use super::end::{End, kind};
use super::found::Found;
use super::line::Line;
use super::parse::{group, lid, parsed, pattern};
use super::reader::{Tool, Trigger};
use crate::model::fabric::{Fabric, PortId};
use crate::read::carrier::clock;
use crate::read::cursor::Cursor;
use crate::wire::id::Guid;

pub const TRIGGER: Trigger = Trigger {
    pattern: r#"(Switch|Ca|Rt)\s*\d+\s*"[SHR]-\w+"|# Topology file: generated on "#,
    hints: &["\"S-", "\"H-", "# topology file"],
    ..Trigger::PLAIN
};

#[derive(Default)]
pub struct Reader {
    fabric: Fabric,
    node: Option<Guid>,
    device_id: Option<u16>,
    origin: Option<(Guid, Guid)>,
    /// The nodes that have a record of their own.
    listed: BTreeSet<Guid>,
    /// As one is whose port goes by its label.
    has_unread_link: bool,
}

impl Reader {
    fn node(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        let start = pattern!(r#"^(?:Switch|Ca|Rt)\s*[0-9]+\s*"[SHR]-"#);
        if !start.is_match(line.text) {
            return None;
        }
        self.node = None;
        let it = pattern!(r#"^(?<kind>Switch|Ca|Rt)\s*[0-9]+\s*"[SHR]-(?<guid>[0-9a-fA-F]{16})"(?:\s*#\s*"(?<name>.*)"(?:.*? lid (?<lid>[0-9]+) lmc (?<lmc>[0-7]))?)?"#).captures(line.text);
        let Some(it) = it else {
            let reason = "a node's GUID is not 16 hex digits; such nodes were skipped";
            found.flaw(reason, || format!("line {}: {reason}", line.number));
            return Some(());
        };
        let guid = parsed(&it, "guid")?;
        let device_id = self.device_id.take();
        // One run lists a node once.
        if self.listed.contains(&guid) {
            self.finish(found);
        }
        let node = self.fabric.node_mut(guid);
        (node.kind, node.device_id) = (kind(&it["kind"]), device_id);
        node.description =
            group(&it, "name").map(|name| crate::read::cursor::name(name.trim().as_bytes()));
        if node.is_switch() {
            let port = node.ports.get_or_add(0);
            (port.lid, port.lmc) = (group(&it, "lid").and_then(lid), parsed(&it, "lmc"));
        }
        self.node = Some(guid);
        self.listed.insert(guid);
        Some(())
    }

    fn link(&mut self, text: &str) -> Option<()> {
        // Read by hand, as large fabrics have a great many of these.
        let port_of = |cursor: &mut Cursor<'_>| {
            let port = cursor
                .expect("[")
                .and_then(|()| cursor.decimal::<u8>())
                .filter(|_| cursor.expect("]").is_some())?;
            cursor.attempt(|it| it.expect("[ext").and_then(|()| it.until(b']', 8)));
            let guid = cursor.attempt(|it| {
                it.expect("(").and_then(|()| it.digits(16)).filter(|_| it.expect(")").is_some())
            });
            Some((port, guid.map(Guid)))
        };
        let (ends, comment) = text.split_once('#').unwrap_or((text, ""));
        let mut cursor = Cursor(ends.as_bytes());
        let (port, port_guid) = port_of(&mut cursor)?;
        let far_kind = cursor
            .spaces()
            .expect("\"")
            .and_then(|()| cursor.until(b'-', 2))
            .and_then(|word| kind(word.to_str().ok()?));
        let far_guid = Guid(cursor.digits(16).filter(|_| cursor.expect("\"").is_some())?);
        let (far_port, far_port_guid) = port_of(&mut cursor)?;

        let (own, rest) = comment.split_once('"').unwrap_or((comment, ""));
        let (description, far) = rest.rsplit_once('"').unzip();
        let after =
            |text, word| str::split_whitespace(text).skip_while(move |it| *it != word).nth(1);
        let rate = far.and_then(|far| far.split_whitespace().find_map(|word| word.parse().ok()));
        let near =
            End { port, port_guid, rate, lid: after(own, "lid").and_then(lid), ..End::default() }
                .add_to(&mut self.fabric, self.node?);
        self.fabric.port_mut(near).lmc = after(own, "lmc").and_then(|lmc| lmc.parse().ok());
        let far = End {
            port: far_port,
            kind: far_kind,
            description,
            port_guid: far_port_guid,
            rate,
            lid: far.and_then(|far| after(far, "lid")).and_then(lid),
        };
        let far = far.add_to(&mut self.fabric, far_guid);
        self.fabric.connect(near, far);
        Some(())
    }
}

impl Tool for Reader {
    fn line(&mut self, line: &Line<'_>, found: &mut Found<'_>) -> Option<()> {
        found.has_room(&self.fabric)?;
        if line.text.starts_with('[') {
            let link = self.link(line.text);
            let has_far_end = || pattern!(r#"^\[[^\]]*\].*"[SHR]-[0-9a-f]+""#).is_match(line.text);
            self.has_unread_link |= link.is_none() && has_far_end();
            return link;
        } else if let Some(id) = line.text.strip_prefix("devid=") {
            self.device_id = crate::wire::number::parse(id);
        } else if let Some(time) = line.text.strip_prefix("# Topology file: generated on ") {
            self.finish(found);
            self.fabric.taken = clock::ctime(&mut Cursor(time.as_bytes()));
        } else if let Some(ends) = line.text.strip_prefix("# Initiated from node ") {
            self.origin = ends
                .split_once(" port ")
                .and_then(|(node, port)| node.parse().ok().zip(port.parse().ok()));
        } else {
            return self.node(line, found);
        }
        Some(())
    }

    fn finish(&mut self, found: &mut Found<'_>) {
        let Self { mut fabric, origin, listed, has_unread_link, .. } = std::mem::take(self);
        fabric.origin = origin.and_then(|(node, guid)| {
            let (port, _) = fabric
                .nodes
                .get(&node)?
                .ports
                .iter()
                .find(|(port, it)| **port == 0 || it.guid == Some(guid))?;
            Some(PortId { node, port: *port })
        });
        // An excerpt names neighbours that have no record.
        fabric.is_whole = listed.len() == fabric.nodes.len() && !has_unread_link;
        found.keep(&mut fabric);
    }
}
